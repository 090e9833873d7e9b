#include "providers/declare/parser.h"

#include "mlir-c/BuiltinAttributes.h"

#define STATEMENT_HINT "a declaration reads like 'my.add(a, b) -> r : pure'"
#define ONE_LINE_HINT "a statement cannot go on over several lines"

//===----------------------------------------------------------------------===//
// What every part of the parser uses
//===----------------------------------------------------------------------===//

void *parser_alloc(struct parser *p, size_t count, size_t size) {
  void *memory = arena_alloc(&p->unit->arena, count, size);
  if (!memory)
    source_out_of_memory(p->source);
  return memory;
}

bool parser_accept(struct parser *p, int kind) {
  if (p->lexer.token.kind != kind)
    return false;
  lexer_take(&p->lexer);
  return true;
}

bool parser_accept_word(struct parser *p, const char *keyword) {
  return token_is(p->lexer.token, keyword) && parser_accept(p, TOKEN_WORD);
}

bool parser_expected(struct parser *p, const char *what, const char *hint) {
  struct token token = p->lexer.token;
  switch (token.kind) {
  case TOKEN_END:
    return source_mistake(p->source, token.text,
                          "expected %s, but the line ends\n%s", what, hint);
  case TOKEN_OPEN_STRING:
    return source_mistake(p->source, token.text,
                          "this string does not end\n"
                          "close it with a quote, on the same line");
  case TOKEN_OPEN_TYPE:
    return source_mistake(p->source, token.text,
                          "this type does not end\n"
                          "close each '<'; '...' stands for any text");
  case '\\':
    hint = ONE_LINE_HINT;
    break;
  case '/':
    hint = "a comment starts with '#'";
    break;
  case ';':
    hint = "part clauses with commas, and give each statement its own line";
    break;
  case '%':
    hint = "a label has no '%'";
    break;
  default:
    break;
  }
  if (token.kind == TOKEN_STRAY) {
    int character = bridge_code_point(token.text);
    if (character < 0)
      return source_mistake(p->source, token.text,
                            "expected %s, found the byte 0x%02X\n"
                            "remove it, or save the file as UTF-8",
                            what, (unsigned char)*token.text.data);
    return source_mistake(
        p->source, token.text, "expected %s, found the character U+%04X\n%s",
        what, (unsigned)character,
        character == 0x1B ? "it starts a terminal's colour code; remove those"
                          : "remove it, or type it again in plain ASCII");
  }
  return source_mistake(p->source, token.text, "expected %s, found '%.*s'\n%s",
                        what, WORD_ARG(token.text), hint);
}

static int hex_digit(char c) {
  static const char digits[] = "0123456789abcdef0123456789ABCDEF";
  const char *digit = memchr(digits, c, sizeof digits - 1);
  return digit ? (int)(digit - digits) % 16 : -1;
}

bool parser_name(struct parser *p, struct token token, MlirStringRef *name) {
  char *out = parser_alloc(p, token.name.length + 1, 1);
  if (!out)
    return false;
  *name = (MlirStringRef){out, 0};
  const char *at = token.name.data, *end = at + token.name.length;
  while (at < end) {
    char c = *at++;
    // The lexer has seen to it that a character follows a backslash.
    if (c == '\\') {
      c = *at++;
      if (at < end && hex_digit(c) >= 0 && hex_digit(*at) >= 0)
        c = (char)(16 * hex_digit(c) + hex_digit(*at++));
      else if (c == 'n' || c == 't')
        c = c == 'n' ? '\n' : '\t';
      else if (c != '\\' && c != '"' && c != '\'')
        return source_mistake(p->source, (MlirStringRef){at - 2, 1},
                              "unknown escape\nthe escapes are MLIR's: \\\\, "
                              "\\\", \\n, \\t and two hexadecimal digits");
    }
    out[name->length++] = c;
  }
  return name->length || token.kind == TOKEN_STRING ||
         source_mistake(p->source, token.text,
                        "this name is empty\nput the name between the quotes");
}

MlirStringRef parser_since(const struct parser *p, MlirStringRef start) {
  return (MlirStringRef){start.data,
                         (size_t)(p->lexer.previous_end - start.data)};
}

bool parse_symbol(struct parser *p, MlirAttribute *symbol) {
  MlirStringRef root, name;
  VECTOR(MlirAttribute) nested = {0};
  bool ok = parser_name(p, lexer_take(&p->lexer), &root);
  while (ok && parser_accept(p, TOKEN_NESTED)) {
    if (p->lexer.token.kind != TOKEN_SYMBOL)
      ok = parser_expected(p, "a symbol", "write '@outer::@inner'");
    else
      ok = parser_name(p, lexer_take(&p->lexer), &name) &&
           (VECTOR_PUSH(&nested, mlirFlatSymbolRefAttrGet(p->context, name)) ||
            source_out_of_memory(p->source));
  }
  if (ok)
    *symbol = mlirSymbolRefAttrGet(p->context, root, (intptr_t)nested.count,
                                   nested.items);
  VECTOR_FREE(&nested);
  return ok;
}

//===----------------------------------------------------------------------===//
// Statements about ops
//===----------------------------------------------------------------------===//

bool is_op_name(MlirStringRef name) {
  for (size_t i = 0; i < name.length; i++)
    if ((unsigned char)name.data[i] <= ' ')
      return false;
  const char *dot = memchr(name.data, '.', name.length);
  return dot && dot > name.data && dot < name.data + name.length - 1;
}

static bool bad_op_name(struct parser *p, struct token token) {
  struct nearest nearest = {.word = token.text};
  nearest_offer(&nearest, STR("resource"));
  nearest_offer(&nearest, STR("state"));
  nearest_offer(&nearest, STR("dialect"));
  nearest_offer(&nearest, STR("type"));
  nearest_offer(&nearest, STR("space"));
  if (nearest_is_close(&nearest))
    return source_mistake(p->source, token.text,
                          "unknown statement '%.*s'\ndid you mean '%.*s'?",
                          WORD_ARG(token.text), STR_ARG(nearest.best));
  return source_mistake(
      p->source, token.text, "'%.*s' is not the name of an op\n%s",
      WORD_ARG(token.name),
      is_clause_keyword(token)
          ? ONE_LINE_HINT
          : "write the dialect, a dot and the op, as in 'my.add'");
}

/// The op that the line names, new or not; null after a mistake.
static struct parsed_op *parse_op_name(struct parser *p) {
  struct token token = p->lexer.token;
  MlirStringRef name;
  if (!parser_accept(p, TOKEN_WORD) && !parser_accept(p, TOKEN_STRING)) {
    parser_expected(p, "the name of an op, 'resource' or 'state'",
                    STATEMENT_HINT);
    return NULL;
  }
  if (!parser_name(p, token, &name) ||
      !(is_op_name(name) || bad_op_name(p, token)))
    return NULL;

  uint32_t hash = hash_bytes(name.data, name.length);
  TABLE_EACH (&p->op_index, hash, i)
    if (str_equal(p->ops.items[i].name, name))
      return &p->ops.items[i];
  struct parsed_op op = {.name = name,
                         .at = token.text,
                         .declaration = PARSER_NEW(p, struct declaration)};
  if (!op.declaration || !VECTOR_PUSH(&p->ops, op) ||
      !table_insert(&p->op_index, hash, (uint32_t)p->ops.count - 1)) {
    source_out_of_memory(p->source);
    return NULL;
  }
  op.declaration->unit = p->unit;
  op.declaration->dialect = find_dialect(p, name);
  return &p->ops.items[p->ops.count - 1];
}

/// A trait belongs to the op's name. The verifier holds every op to most of
/// them, but `recursive` on an op that it was not meant for would go unseen.
static void check_recursive(struct parser *p, struct parsed_op *op,
                            MlirStringRef at) {
  if (p->line->traits & OpfxTraitRecursive) {
    if (!op->recursive_line)
      op->recursive_line = p->line_number;
  } else if (!(p->line->topics & TOPIC_UNKNOWN) && !op->not_recursive.data) {
    op->not_recursive = at;
  }
  if (op->recursive_line && op->not_recursive.data) {
    source_mistake(p->source, op->not_recursive,
                   "this line is not 'recursive', but line %u of the same op "
                   "is\n'recursive', which a loop or a branch implies, cannot "
                   "depend on a condition: add it here, or make this line "
                   "'unknown'",
                   op->recursive_line);
    op->not_recursive.data = NULL;
  }
}

static void parse_op_statement(struct parser *p) {
  MlirStringRef at = p->lexer.token.text;
  struct parsed_op *op = parse_op_name(p);
  struct line *line = p->line = op ? PARSER_NEW(p, struct line) : NULL;
  if (!line)
    return;
  line->number = p->line_number;
  if (!parse_signature(p))
    return;

  bool sound =
      !parser_accept_word(p, "when") || (line->condition = parse_condition(p));
  if (sound && p->lexer.token.kind != ':') {
    parser_expected(p, "':' before the clauses",
                    line->condition && p->lexer.token.kind == TOKEN_WORD &&
                            !is_clause_keyword(p->lexer.token)
                        ? "join tests with 'and'; for alternatives, give the "
                          "op a line for each"
                        : STATEMENT_HINT);
    return;
  }
  if (sound)
    check_reachable(p, op, at);
  // The clauses can be checked after a bad condition, as the labels are known.
  while (p->lexer.token.kind != ':' && p->lexer.token.kind != TOKEN_END)
    lexer_take(&p->lexer);
  sound = parser_accept(p, ':') && parse_clauses(p);
  // Even after a mistake, so that refusals are found in the same go.
  op->declaration->topics |= line->topics;
  op->declaration->traits |= line->traits;
  if (!sound)
    return;
  check_recursive(p, op, at);

  line->text = parser_since(p, at);
  line->text.data =
      arena_copy(&p->unit->arena, line->text.data, line->text.length);
  if (!line->text.data)
    source_out_of_memory(p->source);
  *(op->last_line ? &op->last_line->next : &op->declaration->lines) = line;
  op->last_line = line;
}

//===----------------------------------------------------------------------===//
// The text
//===----------------------------------------------------------------------===//

static void parse_statements(struct parser *p, bool definitions) {
  p->line_number = 0;
  for (MlirStringRef rest = p->source->text;
       rest.length && !source_is_hopeless(p->source);) {
    p->lexer = lexer_start(source_take_line(&rest));
    p->line_number++;
    if (p->lexer.token.kind == TOKEN_END ||
        (at_resource_statement(p) || at_dialect_statement(p)) != definitions)
      continue;
    if (!definitions)
      parse_op_statement(p);
    else if (at_resource_statement(p))
      parse_resource_statement(p);
    else
      parse_dialect_statement(p);
  }
}

/// IR would have a mistake on every line, so it gets one for them all.
static bool check_is_not_ir(struct parser *p) {
  const MlirStringRef starts[] = {STR("irdl.dialect @"),
                                  STR("func.func @"),
                                  STR("module {"),
                                  STR("module @"),
                                  STR("module attributes {"),
                                  STR("\"builtin.module\"() ({")};
  for (MlirStringRef rest = p->source->text; rest.length;) {
    MlirStringRef line = source_take_line(&rest);
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
      if (str_starts_with(line, starts[i]))
        return source_mistake(p->source, lexer_start(line).token.text,
                              "this is MLIR, not declarations\n%s",
                              i ? STATEMENT_HINT
                                : "load IRDL with --irdl, or opfx.load_irdl");
  }
  return true;
}

void parse_text(struct parser *p) {
  MlirSideEffectResource *cell = PARSER_NEW(p, MlirSideEffectResource);
  if (!cell || (p->context.ptr && !check_is_not_ir(p)))
    return;
  *cell = bridge_default_resource();
  p->default_resource = cell;
  // Definitions come first, so that they may be used above their statements.
  parse_statements(p, true);
  link_resources(p);
  parse_statements(p, false);
}

void parser_free(struct parser *p) {
  VECTOR_FREE(&p->resources);
  VECTOR_FREE(&p->resource_order);
  VECTOR_FREE(&p->ops);
  VECTOR_FREE(&p->types);
  VECTOR_FREE(&p->conditions);
  VECTOR_FREE(&p->labels);
  table_free(&p->resource_index);
  table_free(&p->op_index);
  table_free(&p->type_index);
  table_free(&p->condition_index);
  table_free(&p->label_index);
  arena_free(&p->scratch);
}
