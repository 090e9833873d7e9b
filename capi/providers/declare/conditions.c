// Reading conditions.

#include "providers/declare/parser.h"

#include "interfaces/types.h"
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

/// MLIR's parser recurses, and a search for text may start over at each
/// character, so what they are given must be short.
enum { LITERAL_LIMIT = 512 };

static bool check_length(struct parser *p, struct token token) {
  return token.text.length <= LITERAL_LIMIT ||
         source_mistake(p->source, token.text,
                        "this literal is longer than %d bytes\n"
                        "test something shorter, or attach a callback",
                        LITERAL_LIMIT);
}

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
  if (!check_length(p, token))
    return false;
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
  bool goes_on =
      token_is(next, "is") || token_is(next, "has") || token_is(next, "and");
  return next.kind == TOKEN_ATTRIBUTE ||
         (next.kind == TOKEN_WORD &&
          !(goes_on && find_label(p, p->lexer.token.text) &&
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

static bool parse_pattern(struct parser *p, struct condition *condition) {
  struct token token = lexer_take(&p->lexer);
  MlirStringRef name = printed_name(token.text);
  if (!memchr(name.data, '.', name.length))
    return source_mistake(p->source, token.text,
                          "'%.*s' is not the name of a dialect's type\nwrite "
                          "it in full, as '!my.ref', not by an alias",
                          WORD_ARG(name));
  char *pattern =
      check_length(p, token) ? parser_alloc(p, token.text.length, 1) : NULL;
  if (!pattern)
    return false;
  condition->test = TEST_TYPE;
  condition->literal.string =
      (MlirStringRef){pattern, lexer_compact(token.text, pattern)};
  return true;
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
  if (p->lexer.token.kind == TOKEN_TYPE)
    return parse_pattern(p, condition);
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
  struct token token = p->lexer.token;
  condition->test = TEST_HAS;
  if ((token.kind != TOKEN_WORD && token.kind != TOKEN_STRING) ||
      !token.name.length)
    return parser_expected(
        p, "a word, or some text in quotes",
        "write 'p has volatile' or '.flags has no \"fast math\"'");
  return check_length(p, token) &&
         parser_name(p, lexer_take(&p->lexer), &condition->literal.string);
}

static bool parse_value(struct parser *p, struct condition *condition) {
  condition->test = TEST_EQUAL;
  if (condition->subject.kind == SUBJECT_ATTRIBUTE)
    return parse_literal(p, &condition->literal);
  condition->literal.kind = LITERAL_INTEGER;
  return parse_integer(p, &condition->literal.integer);
}

/// Parses `A or B or C`, each with `parse_one`.
static bool parse_alternatives(struct parser *p, struct condition *condition,
                               bool (*parse_one)(struct parser *,
                                                 struct condition *)) {
  while (parse_one(p, condition)) {
    if (!parser_accept_word(p, "or"))
      return true;
    struct token next = p->lexer.token;
    if (next.kind == TOKEN_ATTRIBUTE || token_is(next, "not") ||
        (next.kind == TOKEN_WORD && find_label(p, next.text)))
      return source_mistake(p->source, next.text,
                            "'or' cannot start another test\nit lists words, "
                            "kinds or values, as in 'x is integer or float'; "
                            "give each other case a line");
    if (!(condition->alternative = PARSER_NEW(p, struct condition)))
      return false;
    condition->alternative->subject = condition->subject;
    condition = condition->alternative;
  }
  return false;
}

static bool parse_comparison(struct parser *p, struct condition *condition,
                             MlirStringRef at) {
  if (condition->subject.kind == SUBJECT_SLOT &&
      condition->subject.side == SIDE_RESULTS)
    return source_mistake(p->source, at,
                          "'%.*s' is a result, so it is no constant yet\n"
                          "compare an operand or a .attr",
                          WORD_ARG(at));
  if (lexer_take(&p->lexer).kind == '=')
    return parse_alternatives(p, condition, parse_value);
  bool parsed = parse_value(p, condition);
  condition->test = TEST_GREATER;
  return parsed;
}

/// `no` may be the word too, as in `when .answer has no :`.
static bool accept_negating_no(struct parser *p) {
  struct token next = lexer_peek(p->lexer, 1);
  return (next.kind == TOKEN_STRING ||
          (next.kind == TOKEN_WORD && !token_is(next, "and") &&
           !token_is(next, "or"))) &&
         parser_accept_word(p, "no");
}

static bool parse_test(struct parser *p, struct condition *condition) {
  if (token_is(p->lexer.token, "natively") &&
      token_is(lexer_peek(p->lexer, 1), "pure")) {
    condition->test = TEST_NATIVELY_PURE;
    lexer_take(&p->lexer);
    return parser_accept(p, TOKEN_WORD);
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
    parsed = parse_comparison(p, condition, at);
  } else if (parser_accept_word(p, "is")) {
    condition->is_negated = parser_accept_word(p, "not");
    parsed = parse_alternatives(p, condition, parse_kind);
  } else if (parser_accept_word(p, "has")) {
    condition->is_negated = accept_negating_no(p);
    parsed = parse_alternatives(p, condition, parse_word);
  } else {
    condition->is_negated = negated;
    return subject->kind != SUBJECT_SLOT ||
           p->line->shapes[subject->side].arities[subject->slot] != ARITY_ONE ||
           source_mistake(p->source, at,
                          "'%.*s' is always present\nif it is optional, write "
                          "'%.*s?' in the signature",
                          WORD_ARG(at), WORD_ARG(at));
  }
  return parsed &&
         (!negated ||
          source_mistake(p->source, start,
                         "'not' cannot go with '=', '>', 'is' or 'has'\nwrite "
                         "'is not' or 'has no', or describe the other ops on a "
                         "later line"));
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
