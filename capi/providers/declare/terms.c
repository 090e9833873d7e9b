// The integers that a clause names: reading them, and finding them in an op.

#include "providers/declare/clauses.h"
#include "providers/declare/match.h"

#include "interfaces/layout.h"
#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/BuiltinTypes.h"

static bool parse_atom(struct parser *p, struct declared_term *term,
                       const char *hint) {
  bool has_attribute = p->lexer.token.kind == TOKEN_ATTRIBUTE;
  if (has_attribute && !parser_name(p, lexer_take(&p->lexer), &term->attribute))
    return false;
  if (has_attribute && !parser_accept(p, '('))
    return true;
  if (!has_attribute && p->lexer.token.kind != TOKEN_WORD)
    return parser_expected(p, "a label, a .attr or an integer", hint);
  const struct label *label = parse_operand(p, NULL, hint);
  if (!label)
    return false;
  term->slot = label->slot;
  return !has_attribute || parser_accept(p, ')') ||
         parser_expected(p, "')'", hint);
}

struct declared_term *parse_term(struct parser *p, const char *hint) {
  struct declared_term *term = PARSER_NEW(p, struct declared_term);
  if (!term)
    return NULL;
  term->slot = NO_LABEL;
  term->factor = 1;
  bool parsed =
      p->lexer.token.kind == TOKEN_NUMBER
          ? parse_integer(p, &term->factor) &&
                (!parser_accept(p, '*') || parse_atom(p, term, hint))
          : parse_atom(p, term, hint) &&
                (!parser_accept(p, '*') || parse_integer(p, &term->factor));
  return parsed ? term : NULL;
}

bool parse_terms(struct parser *p, char closing,
                 const struct declared_term **first, const char *hint) {
  for (struct declared_term *last = NULL; !parser_accept(p, closing);) {
    struct declared_term *term = parse_term(p, hint);
    if (!term)
      return false;
    if (last)
      last->next = term;
    else
      *first = term;
    last = term;
    if (p->lexer.token.kind != closing && !parser_accept(p, ','))
      return parser_expected(p, closing == ']' ? "',' or ']'" : "',' or ')'",
                             hint);
  }
  return true;
}

static bool append_term(struct term_list *list, intptr_t operand, int64_t value,
                        int64_t factor) {
  if (list->count == sizeof list->terms / sizeof *list->terms ||
      __builtin_mul_overflow(value, factor, &value))
    return false;
  list->terms[list->count++] = (OpfxTerm){operand, value};
  return true;
}

MlirAttribute map_of_term(const struct match *match,
                          const struct declared_term *term) {
  MlirAttribute map = term->attribute.data
                          ? bridge_op_attribute(match->op, term->attribute)
                          : (MlirAttribute){NULL};
  return map.ptr && mlirAttributeIsAAffineMap(map) ? map
                                                   : (MlirAttribute){NULL};
}

/// Unlike a signless one, an unsigned integer or a bool is never negative.
static bool integer_in(MlirAttribute attribute, int64_t *value) {
  if (!bridge_integer_attribute(attribute, value))
    return false;
  MlirType type = mlirAttributeGetType(attribute);
  unsigned width = bridge_integer_width(type);
  if (*value >= 0 || !mlirTypeIsAInteger(type) ||
      !(width == 1 || mlirIntegerTypeIsUnsigned(type)))
    return true;
  return width < 63 &&
         !__builtin_add_overflow(*value, INT64_C(1) << width, value);
}

/// An entry that is the least integer of its type stands for the next operand.
static bool expand_list(MlirAttribute entries, struct positions operands,
                        int64_t factor, struct term_list *list) {
  bool is_wide = mlirAttributeIsADenseI64Array(entries);
  if (!is_wide && !mlirAttributeIsADenseI32Array(entries))
    return false;
  for (intptr_t i = 0, n = mlirDenseArrayGetNumElements(entries); i < n; i++) {
    int64_t entry = is_wide ? mlirDenseI64ArrayGetElement(entries, i)
                            : mlirDenseI32ArrayGetElement(entries, i);
    if (!(entry != (is_wide ? INT64_MIN : INT32_MIN)
              ? append_term(list, -1, entry, factor)
              : operands.start < operands.end &&
                    append_term(list, operands.start++, 1, factor)))
      return false;
  }
  return operands.start == operands.end;
}

bool expand_term(const struct match *match, const struct declared_term *term,
                 struct term_list *list) {
  struct positions operands =
      term->slot == NO_LABEL ? (struct positions){0, 0}
                             : match_span(match, SIDE_OPERANDS, term->slot);
  MlirAttribute attribute =
      term->attribute.data ? bridge_op_attribute(match->op, term->attribute)
                           : (MlirAttribute){NULL};
  int64_t value = 1;
  if (attribute.ptr &&
      !(term->slot == NO_LABEL && integer_in(attribute, &value)))
    return expand_list(attribute, operands, term->factor, list);
  if (term->slot == NO_LABEL)
    return (attribute.ptr || !term->attribute.data) &&
           append_term(list, -1, value, term->factor);
  // With its attribute left out, a list is all operands.
  for (; operands.start < operands.end; operands.start++)
    if (!append_term(list, operands.start, 1, term->factor))
      return false;
  return true;
}
