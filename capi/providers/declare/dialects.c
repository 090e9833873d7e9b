// `dialect`, `type` and `space` statements.

#include "providers/declare/parser.h"

#include "interfaces/types.h"

#define DIALECT_HINT                                                           \
  "write 'dialect my', or 'dialect my : guard my.if with my.yield, jump "      \
  "my.br'"
#define TYPE_HINT "write 'type my.name : plain' or 'type my.name : token'"
#define SPACE_HINT "write 'space my.attribute', with no '#'"

/// Each op looks its dialect up among them.
enum { MOST_DIALECTS = 256 };

bool at_dialect_statement(const struct parser *p) {
  return token_is(p->lexer.token, "dialect") ||
         token_is(p->lexer.token, "type") || token_is(p->lexer.token, "space");
}

const struct declared_dialect *find_dialect(const struct parser *p,
                                            MlirStringRef op_name) {
  const char *dot = memchr(op_name.data, '.', op_name.length);
  MlirStringRef name = {op_name.data,
                        dot ? (size_t)(dot - op_name.data) : op_name.length};
  const struct declared_dialect *dialect = p->dialects;
  while (dialect && !str_equal(dialect->name, name))
    dialect = dialect->next;
  return dialect;
}

static bool parse_dotted_name(struct parser *p, const char *what,
                              const char *hint, MlirStringRef *name) {
  struct token token = p->lexer.token;
  if ((token.kind != TOKEN_WORD && token.kind != TOKEN_STRING) ||
      !is_op_name(token.name))
    return parser_expected(p, what, hint);
  return parser_name(p, lexer_take(&p->lexer), name);
}

static bool parse_end(struct parser *p, const char *hint) {
  return p->lexer.token.kind == TOKEN_END ||
         parser_expected(p, "the end of the line", hint);
}

static bool parse_builder(struct parser *p, struct declared_dialect *dialect) {
  const char *what = "the name of an op";
  struct token token = p->lexer.token;
  if ((token_is(token, "jump") && dialect->jump.data) ||
      (token_is(token, "guard") && dialect->guard.data))
    return source_mistake(p->source, token.text,
                          "'%.*s' is given twice\nkeep one",
                          STR_ARG(token.text));
  if (parser_accept_word(p, "jump"))
    return parse_dotted_name(p, what, DIALECT_HINT, &dialect->jump);
  if (!parser_accept_word(p, "guard"))
    return parser_expected(p, "'guard' or 'jump'", DIALECT_HINT);
  return parse_dotted_name(p, what, DIALECT_HINT, &dialect->guard) &&
         (parser_accept_word(p, "with") ||
          parser_expected(p, "'with' and the guard's terminator",
                          DIALECT_HINT)) &&
         parse_dotted_name(p, what, DIALECT_HINT, &dialect->guard_terminator);
}

static bool parse_dialect(struct parser *p) {
  struct token token = p->lexer.token;
  if (token.kind != TOKEN_WORD ||
      memchr(token.text.data, '.', token.text.length))
    return parser_expected(p, "the name of a dialect", DIALECT_HINT);
  if (find_dialect(p, token.text))
    return source_mistake(p->source, token.text,
                          "the dialect '%.*s' has a statement already\nput all "
                          "of its clauses on one line",
                          WORD_ARG(token.text));
  size_t count = 0;
  for (const struct declared_dialect *other = p->dialects; other;
       other = other->next)
    count++;
  if (count == MOST_DIALECTS)
    return source_mistake(p->source, token.text,
                          "more than %d 'dialect' statements\nsplit the file",
                          MOST_DIALECTS);
  struct declared_dialect *dialect = PARSER_NEW(p, struct declared_dialect);
  if (!dialect || !parser_name(p, lexer_take(&p->lexer), &dialect->name))
    return false;
  dialect->next = p->dialects;
  p->dialects = dialect;
  if (parser_accept(p, ':'))
    do {
      if (!parse_builder(p, dialect))
        return false;
    } while (parser_accept(p, ','));
  return parse_end(p, DIALECT_HINT);
}

static bool add_type(struct parser *p, struct parsed_type type,
                     MlirStringRef at) {
  uint32_t hash = hash_bytes(type.name.data, type.name.length);
  TABLE_EACH (&p->type_index, hash, i)
    if (str_equal(p->types.items[i].name, type.name))
      return p->types.items[i].traits == type.traits ||
             source_mistake(p->source, at,
                            "'%.*s' is described in another way on line %u\n"
                            "a type is plain or a token; keep one",
                            WORD_ARG(at), p->types.items[i].line_number);
  return (VECTOR_PUSH(&p->types, type) &&
          table_insert(&p->type_index, hash, (uint32_t)p->types.count - 1)) ||
         source_out_of_memory(p->source);
}

/// Parses the name of a type or an attribute, and puts `sigil` before it.
static bool parse_type_name(struct parser *p, char sigil, const char *what,
                            const char *hint, MlirStringRef *whole) {
  MlirStringRef name = STR("");
  char *copy = parse_dotted_name(p, what, hint, &name)
                   ? parser_alloc(p, name.length + 2, 1)
                   : NULL;
  if (!copy)
    return false;
  copy[0] = sigil;
  memcpy(copy + 1, name.data, name.length);
  *whole = (MlirStringRef){copy, name.length + 1};
  return true;
}

bool parse_dialect_statement(struct parser *p) {
  if (parser_accept_word(p, "dialect"))
    return parse_dialect(p);
  bool is_space = token_is(lexer_take(&p->lexer), "space");
  MlirStringRef at = p->lexer.token.text;
  struct parsed_type type = {.traits = TYPE_MEMORY_SPACE,
                             .line_number = p->line_number};
  if (is_space)
    return parse_type_name(p, '#', "the name of an attribute", SPACE_HINT,
                           &type.name) &&
           parse_end(p, SPACE_HINT) && add_type(p, type, at);
  if (!parse_type_name(p, '!', "the name of a type, with no '!'", TYPE_HINT,
                       &type.name))
    return false;
  if (!parser_accept(p, ':'))
    return parser_expected(p, "':'", TYPE_HINT);
  type.traits = parser_accept_word(p, "plain")   ? TYPE_PLAIN
                : parser_accept_word(p, "token") ? TYPE_TOKEN
                                                 : 0;
  return (type.traits || parser_expected(p, "'plain' or 'token'", TYPE_HINT)) &&
         parse_end(p, TYPE_HINT) && add_type(p, type, at);
}
