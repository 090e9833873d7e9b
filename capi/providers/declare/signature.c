// The signature of a line, and the labels that it gives.

#include "providers/declare/parser.h"

#define LIST_HINT "a list reads like '(mem, mask?, indices...)'"

static uint32_t hash_name(MlirStringRef name) {
  return hash_bytes(name.data, name.length);
}

struct label *find_label(const struct parser *p, MlirStringRef name) {
  TABLE_EACH (&p->label_index, hash_name(name), i)
    if (str_equal(p->labels.items[i].name, name))
      return &p->labels.items[i];
  return NULL;
}

bool unknown_label(struct parser *p, MlirStringRef name, bool or_resource) {
  const char *what = or_resource ? "label or resource" : "label";
  struct nearest nearest = {.word = name};
  for (size_t i = 0; i < p->labels.count && i < SUGGESTION_LIMIT; i++)
    if (p->labels.items[i].name.length)
      nearest_offer(&nearest, p->labels.items[i].name);
  if (or_resource)
    offer_resources(p, &nearest);
  if (nearest_is_close(&nearest))
    return source_mistake(p->source, name,
                          "unknown %s '%.*s'\ndid you mean '%.*s'?", what,
                          WORD_ARG(name), WORD_ARG(nearest.best));
  const char *advice =
      or_resource ? "name it in the signature, or define it with 'resource' or "
                    "'state'"
                  : "name it in the signature";
  if (nearest.best.data)
    return source_mistake(p->source, name,
                          "unknown %s '%.*s'\n%s; the nearest is '%.*s'", what,
                          WORD_ARG(name), advice, WORD_ARG(nearest.best));
  return source_mistake(p->source, name, "unknown %s '%.*s'\n%s", what,
                        WORD_ARG(name), advice);
}

struct label *parse_label(struct parser *p, const char *hint) {
  struct token token = p->lexer.token;
  if (!parser_accept(p, TOKEN_WORD)) {
    parser_expected(p, "a label", hint);
    return NULL;
  }
  struct label *label = find_label(p, token.text);
  if (!label)
    unknown_label(p, token.text, false);
  else if (label->arity != ARITY_ONE)
    parser_accept(p, label->arity == ARITY_ANY ? TOKEN_ELLIPSIS : '?');
  return label;
}

/// Parses `x`, `x?`, `x...` or `...`. A name that is taken is a mistake, but
/// the rest of the line can still be read.
static bool parse_slot(struct parser *p, enum side side) {
  struct label label = {
      .side = side, .slot = p->line->shapes[side].slots++, .arity = ARITY_ONE};
  if (p->lexer.token.kind == TOKEN_WORD)
    label.name = lexer_take(&p->lexer).text;
  else if (p->lexer.token.kind != TOKEN_ELLIPSIS)
    return parser_expected(p, "a label or '...'", LIST_HINT);
  if (parser_accept(p, TOKEN_ELLIPSIS))
    label.arity = ARITY_ANY;
  else if (parser_accept(p, '?'))
    label.arity = ARITY_OPTIONAL;

  // `_` leaves a position without a label, so it may be repeated.
  if (str_equal(label.name, STR("_")))
    label.name.length = 0;
  if (find_label(p, label.name)) {
    source_mistake(p->source, label.name,
                   "the label '%.*s' is given twice\n"
                   "give each position its own label, or '_' if it is unused",
                   WORD_ARG(label.name));
    label.name.length = 0;
  }
  const struct parsed_resource *resource = find_own_resource(p, label.name);
  if (resource)
    source_mistake(p->source, label.name,
                   "the label '%.*s' is also a resource, defined on line %u\n"
                   "a clause could mean either, so rename one of them",
                   WORD_ARG(label.name), resource->line_number);
  return (VECTOR_PUSH(&p->labels, label) &&
          (!label.name.length ||
           table_insert(&p->label_index, hash_name(label.name),
                        (uint32_t)p->labels.count - 1))) ||
         source_out_of_memory(p->source);
}

static bool parse_shape(struct parser *p, enum side side) {
  size_t start = p->labels.count;
  if (parser_accept(p, '(')) {
    while (!parser_accept(p, ')')) {
      if (!parse_slot(p, side))
        return false;
      if (p->lexer.token.kind != ')' && !parser_accept(p, ','))
        return parser_expected(p, "',' or ')'",
                               p->lexer.token.kind == ':'
                                   ? "close the list; it has labels, no types"
                                   : LIST_HINT);
    }
  } else if (!parse_slot(p, side)) {
    return false;
  }

  struct shape *shape = &p->line->shapes[side];
  char *arities = parser_alloc(p, shape->slots, 1);
  for (uint32_t i = 0; arities && i < shape->slots; i++) {
    arities[i] = (char)p->labels.items[start + i].arity;
    shape->has_variadic |= arities[i] == ARITY_ANY;
    if (arities[i] != ARITY_ONE) {
      shape->flexible++;
      shape->last_flexible = i;
    }
  }
  shape->arities = arities;
  return arities != NULL;
}

bool parse_signature(struct parser *p) {
  while (p->labels.count) {
    MlirStringRef name = p->labels.items[--p->labels.count].name;
    if (name.length)
      table_remove(&p->label_index, hash_name(name), (uint32_t)p->labels.count);
  }
  return (p->lexer.token.kind != '(' || parse_shape(p, SIDE_OPERANDS)) &&
         (!parser_accept(p, TOKEN_ARROW) || parse_shape(p, SIDE_RESULTS));
}

const struct label *parse_operand(struct parser *p, const char *single,
                                  const char *hint) {
  MlirStringRef at = p->lexer.token.text;
  const struct label *label = parse_label(p, hint);
  if (label && label->side != SIDE_OPERANDS)
    source_mistake(p->source, at, "'%.*s' is a result, not an operand\n%s",
                   WORD_ARG(at), hint);
  else if (label && single && label->arity != ARITY_ONE)
    source_mistake(p->source, at,
                   "'%.*s' is optional or variadic, so it cannot be %s\n"
                   "give the op a line for each form; 'read' and 'write' take "
                   "any number of operands",
                   WORD_ARG(at), single);
  else
    return label;
  return NULL;
}

struct label *parse_result(struct parser *p, const char *hint) {
  MlirStringRef at = p->lexer.token.text;
  struct label *label = parse_label(p, hint);
  if (!label || label->side == SIDE_RESULTS)
    return label;
  source_mistake(p->source, at, "'%.*s' is an operand, not a result\n%s",
                 WORD_ARG(at), hint);
  return NULL;
}
