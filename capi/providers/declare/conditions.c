// Reading conditions.

#include "providers/declare/parser.h"

#include "mlir-c/BuiltinAttributes.h"

#include <errno.h>
#include <stdlib.h>

#define CONDITION_HINT                                                         \
  "a test is '[not] X', 'X = LITERAL', 'X is [not] KIND' or 'X has [no] "      \
  "WORD', where X is a label or a .attr"
#define KIND_HINT                                                              \
  "a value is a memref, tensor, vector, integer, float, buffer or "            \
  "!dialect.type; an affine map is identity or partial"
#define LITERAL_HINT                                                           \
  "a literal is a number, true, false, a \"string\" in quotes, a @symbol or "  \
  "a #dialect.attribute<...>"

/// MLIR's parser recurses, so what it is given must be short.
enum { LITERAL_LIMIT = 512 };

//===----------------------------------------------------------------------===//
// Literals
//===----------------------------------------------------------------------===//

static MlirLogicalResult swallow(MlirDiagnostic diagnostic, void *user) {
  (void)diagnostic;
  *(bool *)user = true;
  return mlirLogicalResultSuccess();
}

/// Null if MLIR cannot parse it. The attribute's dialect may be one that this
/// very text is about to describe.
static MlirAttribute parse_with_mlir(MlirContext context, const char *text) {
  bool failed = false;
  bool allowed = mlirContextGetAllowUnregisteredDialects(context);
  mlirContextSetAllowUnregisteredDialects(context, true);
  MlirDiagnosticHandlerID handler =
      mlirContextAttachDiagnosticHandler(context, swallow, &failed, NULL);
  MlirAttribute attribute =
      mlirAttributeParseGet(context, mlirStringRefCreateFromCString(text));
  mlirContextDetachDiagnosticHandler(context, handler);
  mlirContextSetAllowUnregisteredDialects(context, allowed);
  return failed ? (MlirAttribute){NULL} : attribute;
}

static bool read_number(MlirContext context, const char *text,
                        struct literal *literal) {
  bool minus = *text == '-';
  const char *digits = text + (minus || *text == '+');
  if (strchr(digits, '.')) {
    // Unlike strtod, MLIR does not depend on the locale.
    MlirAttribute real = parse_with_mlir(context, digits);
    if (!real.ptr || !mlirAttributeIsAFloat(real))
      return false;
    literal->kind = LITERAL_FLOAT;
    literal->real = mlirFloatAttrGetValueDouble(real);
  } else {
    char *end;
    errno = 0;
    literal->kind = LITERAL_INTEGER;
    literal->magnitude =
        strtoull(digits, &end, (digits[1] | 0x20) == 'x' ? 16 : 10);
    if (errno || *end)
      return false;
    literal->negative = minus && literal->magnitude;
    literal->real = (double)literal->magnitude;
  }
  if (minus)
    literal->real = 0 - literal->real;
  return true;
}

static bool parse_literal(struct parser *p, struct literal *literal) {
  struct token token = p->lexer.token;
  if (parser_accept_word(p, "true") || parser_accept_word(p, "false")) {
    literal->kind = LITERAL_BOOL;
    literal->magnitude = token_is(token, "true");
    return true;
  }
  if (parser_accept(p, TOKEN_STRING)) {
    literal->kind = LITERAL_STRING;
    return parser_name(p, token, &literal->string);
  }
  literal->kind = LITERAL_ATTRIBUTE;
  if (token.kind == TOKEN_SYMBOL)
    return parse_symbol(p, &literal->attribute);
  if (!parser_accept(p, TOKEN_NUMBER) &&
      !parser_accept(p, TOKEN_DIALECT_ATTRIBUTE))
    return parser_expected(p, "a literal", LITERAL_HINT);

  char text[LITERAL_LIMIT + 1] = {0};
  if (token.text.length > LITERAL_LIMIT)
    return source_mistake(p->source, token.text,
                          "this literal is longer than %d bytes\n"
                          "test a shorter attribute, or attach a callback",
                          LITERAL_LIMIT);
  memcpy(text, token.text.data, token.text.length);
  if (token.kind == TOKEN_NUMBER)
    return read_number(p->context, text, literal) ||
           source_mistake(p->source, token.text,
                          "'%.*s' is not a number\nwrite an integer of up to "
                          "64 bits, or a float such as 1.5 or 1.0e-3",
                          WORD_ARG(token.text));
  literal->attribute = parse_with_mlir(p->context, text);
  return literal->attribute.ptr ||
         source_mistake(p->source, token.text,
                        "MLIR cannot read the attribute '%.*s'\n"
                        "write it as it stands in the IR, not by an alias",
                        WORD_ARG(token.text));
}

//===----------------------------------------------------------------------===//
// Conditions
//===----------------------------------------------------------------------===//

/// `not` may be a label too, as in `when not :` and `when not is memref`.
static bool at_negation(const struct parser *p) {
  if (!token_is(p->lexer.token, "not"))
    return false;
  struct token next = lexer_peek(p->lexer, 1);
  return next.kind == TOKEN_ATTRIBUTE ||
         (next.kind == TOKEN_WORD &&
          !((token_is(next, "is") || token_is(next, "has") ||
             token_is(next, "and")) &&
            lexer_peek(p->lexer, 2).kind != ':'));
}

bool parse_integer(struct parser *p, int64_t *value) {
  struct token token = p->lexer.token;
  struct literal literal = {0};
  if (token.kind != TOKEN_NUMBER)
    return parser_expected(p, "an integer", "write one such as 4 or -1");
  if (!parse_literal(p, &literal))
    return false;
  if (literal.kind != LITERAL_INTEGER || literal.magnitude > INT64_MAX)
    return source_mistake(
        p->source, token.text,
        "'%.*s' is not an integer of up to 63 bits\nwrite one such as 4 or -1",
        WORD_ARG(token.text));
  *value = literal.negative ? -(int64_t)literal.magnitude
                            : (int64_t)literal.magnitude;
  return true;
}

static bool parse_subject(struct parser *p, struct subject *subject) {
  MlirStringRef at = p->lexer.token.text;
  if (p->lexer.token.kind == TOKEN_ATTRIBUTE) {
    subject->kind = SUBJECT_ATTRIBUTE;
    return parser_name(p, lexer_take(&p->lexer), &subject->attribute);
  }
  if (p->lexer.token.kind != TOKEN_WORD)
    return parser_expected(p, "a condition", CONDITION_HINT);
  if (!find_label(p, at) && lexer_peek(p->lexer, 1).kind == '=')
    return source_mistake(
        p->source, at,
        "unknown label '%.*s'\nan attribute starts with a dot: '.%.*s'",
        WORD_ARG(at), WORD_ARG(at));
  const struct label *label = parse_label(p, CONDITION_HINT);
  if (label)
    *subject = label_subject(label);
  return label;
}

static bool parse_kind(struct parser *p, struct condition *condition) {
  static const struct {
    const char *word;
    enum test test;
    enum subject_kind of;
  } kinds[] = {{"memref", TEST_MEMREF, SUBJECT_SLOT},
               {"tensor", TEST_TENSOR, SUBJECT_SLOT},
               {"vector", TEST_VECTOR, SUBJECT_SLOT},
               {"integer", TEST_INTEGER, SUBJECT_SLOT},
               {"float", TEST_FLOAT, SUBJECT_SLOT},
               {"buffer", TEST_BUFFER, SUBJECT_SLOT},
               {"identity", TEST_IDENTITY, SUBJECT_ATTRIBUTE},
               {"partial", TEST_PARTIAL, SUBJECT_ATTRIBUTE}};
  condition->is_negated = parser_accept_word(p, "not");
  struct token token = p->lexer.token;
  if (parser_accept(p, TOKEN_TYPE)) {
    condition->test = TEST_TYPE;
    condition->literal.string = (MlirStringRef){
        arena_copy(&p->unit->arena, token.text.data, token.text.length),
        token.text.length};
    return condition->literal.string.data || source_out_of_memory(p->source);
  }
  for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
    if (kinds[i].of == condition->subject.kind &&
        parser_accept_word(p, kinds[i].word)) {
      condition->test = kinds[i].test;
      return true;
    }
  return parser_expected(p,
                         condition->subject.kind == SUBJECT_SLOT
                             ? "a kind of value"
                             : "a kind of map, or a type",
                         KIND_HINT);
}

static bool parse_word(struct parser *p, struct condition *condition) {
  struct token next = lexer_peek(p->lexer, 1);
  condition->test = TEST_HAS;
  condition->is_negated =
      (next.kind == TOKEN_STRING ||
       (next.kind == TOKEN_WORD && !token_is(next, "and"))) &&
      parser_accept_word(p, "no");
  struct token token = p->lexer.token;
  if ((token.kind != TOKEN_WORD && token.kind != TOKEN_STRING) ||
      !token.name.length)
    return parser_expected(
        p, "a word, or some text in quotes",
        "write 'p has volatile' or '.flags has no \"fast math\"'");
  return parser_name(p, lexer_take(&p->lexer), &condition->literal.string);
}

static bool parse_comparison(struct parser *p, struct condition *condition) {
  condition->test =
      lexer_take(&p->lexer).kind == '=' ? TEST_EQUAL : TEST_GREATER;
  if (condition->test == TEST_EQUAL &&
      condition->subject.kind == SUBJECT_ATTRIBUTE)
    return parse_literal(p, &condition->literal);
  condition->literal.kind = LITERAL_INTEGER;
  return parse_integer(p, &condition->literal.integer);
}

static bool parse_test(struct parser *p, struct condition *condition) {
  if (token_is(p->lexer.token, "natively") &&
      token_is(lexer_peek(p->lexer, 1), "pure")) {
    condition->test = TEST_NATIVELY_PURE;
    return parser_accept(p, TOKEN_WORD) && parser_accept(p, TOKEN_WORD);
  }
  MlirStringRef start = p->lexer.token.text;
  bool negated = at_negation(p) && parser_accept(p, TOKEN_WORD);
  MlirStringRef at = p->lexer.token.text;
  if (!parse_subject(p, &condition->subject))
    return false;
  const struct subject *subject = &condition->subject;
  int next = p->lexer.token.kind;
  bool parsed;
  if (next == '=' || (next == '>' && subject->kind == SUBJECT_SLOT)) {
    parsed = parse_comparison(p, condition);
  } else if (parser_accept_word(p, "is")) {
    parsed = parse_kind(p, condition);
  } else if (parser_accept_word(p, "has")) {
    parsed = parse_word(p, condition);
  } else {
    condition->is_negated = negated;
    return subject->kind != SUBJECT_SLOT ||
           p->line->shapes[subject->side].arities[subject->slot] != ARITY_ONE ||
           source_mistake(p->source, at,
                          "'%.*s' is always present\nif it is optional, write "
                          "'%.*s?' in the signature",
                          WORD_ARG(at), WORD_ARG(at));
  }
  return parsed && (!negated ||
                    source_mistake(
                        p->source, start,
                        "'not' cannot go with '=' or 'is'\nwrite 'is not' or "
                        "'has no', or describe the other ops on a later line"));
}

const struct condition *parse_condition(struct parser *p) {
  struct condition *first = NULL, **next = &first;
  do {
    *next = PARSER_NEW(p, struct condition);
    if (!*next || !parse_test(p, *next))
      return NULL;
    next = &(*next)->next;
  } while (parser_accept_word(p, "and"));
  return first;
}
