// `when` conditions, and the lines that earlier ones make unreachable.

#include "declare/parser.h"

#include "mlir-c/BuiltinAttributes.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#define CONDITION_HINT                                                         \
  "a condition is '[not] .attr', '.attr = LITERAL', '[not] label' or "         \
  "'label is memref|tensor'"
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
          !(token_is(next, "is") &&
            lexer_peek(p->lexer, 2).kind == TOKEN_WORD));
}

static bool parse_attribute_test(struct parser *p,
                                 struct condition *condition) {
  condition->subject.kind = SUBJECT_ATTRIBUTE;
  if (!parser_name(p, lexer_take(&p->lexer), &condition->subject.attribute))
    return false;
  if (!parser_accept(p, '='))
    return true;
  condition->test = TEST_EQUAL;
  return parse_literal(p, &condition->literal);
}

static bool parse_label_test(struct parser *p, struct condition *condition) {
  MlirStringRef at = p->lexer.token.text;
  if (p->lexer.token.kind != TOKEN_WORD)
    return parser_expected(p, "a condition", CONDITION_HINT);
  if (!find_label(p, at) && lexer_peek(p->lexer, 1).kind == '=')
    return source_mistake(p->source, at,
                          "unknown label '%.*s'\n"
                          "an attribute starts with a dot: '.%.*s'",
                          WORD_ARG(at), WORD_ARG(at));
  const struct label *label = parse_label(p, CONDITION_HINT);
  if (!label)
    return false;
  condition->subject = label_subject(label);
  if (!parser_accept_word(p, "is"))
    return label->arity != ARITY_ONE ||
           source_mistake(p->source, at,
                          "'%.*s' is always present\n"
                          "if it is optional, write '%.*s?' in the signature",
                          WORD_ARG(at), WORD_ARG(at));
  condition->test =
      token_is(p->lexer.token, "memref") ? TEST_MEMREF : TEST_TENSOR;
  return parser_accept_word(p, "memref") || parser_accept_word(p, "tensor") ||
         parser_expected(p, "'memref' or 'tensor'", CONDITION_HINT);
}

bool parse_condition(struct parser *p) {
  struct condition *condition = PARSER_NEW(p, struct condition);
  if (!condition)
    return false;
  MlirStringRef start = p->lexer.token.text;
  bool negated = at_negation(p) && parser_accept(p, TOKEN_WORD);
  condition->test = negated ? TEST_ABSENT : TEST_PRESENT;
  if (!(p->lexer.token.kind == TOKEN_ATTRIBUTE
            ? parse_attribute_test(p, condition)
            : parse_label_test(p, condition)))
    return false;
  if (negated && condition->test != TEST_ABSENT)
    return source_mistake(p->source, start,
                          "'not' cannot go with '=' or 'is'\nleave it out, and "
                          "describe the other ops on a later line");
  p->line->condition = condition;
  return true;
}

//===----------------------------------------------------------------------===//
// Reachability
//===----------------------------------------------------------------------===//

/// Equal for two lines of an op if they make `test` of the same subject. Labels
/// count by position, as their names may differ from line to line.
static void add_key(struct text *key, const struct parser *p,
                    const struct parsed_op *op, enum test test) {
  const struct subject *subject = &p->line->condition->subject;
  const struct literal *literal = &p->line->condition->literal;
  text_printf(key, "%td %d ", op - p->ops.items, (int)test);
  if (subject->kind == SUBJECT_SLOT) {
    const struct shape *shape = &p->line->shapes[subject->side];
    text_printf(key, "%d %u ", (int)subject->side, subject->slot);
    text_add(key, (MlirStringRef){shape->arities, shape->slots});
    return;
  }
  text_printf(key, ".%zu ", subject->attribute.length);
  text_add(key, subject->attribute);
  if (test != TEST_EQUAL)
    return;
  text_printf(key, " %d %" PRIu64 " %a %p ", (int)literal->kind,
              literal->magnitude, literal->real, literal->attribute.ptr);
  text_add(key, literal->string);
}

/// The earlier line of `op` that makes `test` of this line's subject, or zero.
/// With `remember`, later lines find this one if there is none.
static uint32_t earlier_line(struct parser *p, const struct parsed_op *op,
                             enum test test, bool remember) {
  struct text text = {0};
  add_key(&text, p, op, test);
  MlirStringRef key = text_get(&text);
  uint32_t hash = hash_bytes(key.data, key.length), found = 0;
  TABLE_EACH(&p->condition_index, hash, i)
  if (str_equal(p->conditions.items[i].key, key))
    found = p->conditions.items[i].line_number;
  bool ok = !text.failed;
  if (ok && remember && !found) {
    key.data = arena_copy(&p->scratch, key.data, key.length);
    ok = key.data &&
         VECTOR_PUSH(&p->conditions,
                     (struct seen_condition){key, p->line_number}) &&
         table_insert(&p->condition_index, hash,
                      (uint32_t)p->conditions.count - 1);
  }
  if (!ok)
    source_out_of_memory(p->source);
  text_free(&text);
  return found;
}

/// The test of presence that holds whenever `condition` does, or its own test.
static enum test implied_test(const struct condition *condition) {
  const struct literal *literal = &condition->literal;
  if (condition->test == TEST_MEMREF || condition->test == TEST_TENSOR)
    return TEST_PRESENT;
  if (condition->test != TEST_EQUAL)
    return condition->test;
  if (literal->kind == LITERAL_BOOL && !literal->magnitude)
    return TEST_ABSENT;
  // Zero matches both `false` and other integers.
  return literal->kind == LITERAL_INTEGER && !literal->magnitude ? TEST_EQUAL
                                                                 : TEST_PRESENT;
}

bool check_reachable(struct parser *p, struct parsed_op *op, MlirStringRef at) {
  const struct condition *condition = p->line->condition;
  if (op->closed_by[1])
    return source_mistake(
        p->source, at,
        "this line is unreachable: lines %u and %u cover every '%.*s'\n"
        "the first line that holds counts, so move this one up or remove it",
        op->closed_by[0], op->closed_by[1], WORD_ARG(op->name));
  if (op->closed_by[0])
    return source_mistake(
        p->source, at,
        "this line is unreachable: line %u covers every '%.*s'\n%s",
        op->closed_by[0], WORD_ARG(op->name),
        condition ? "the line with no condition must come last"
                  : "put all of the clauses on one line, or give the earlier "
                    "one a condition with 'when'");
  if (!condition) {
    op->closed_by[0] = p->line_number;
    return true;
  }

  uint32_t earlier = earlier_line(p, op, implied_test(condition), false);
  if (!earlier)
    earlier = earlier_line(p, op, condition->test, true);
  if (earlier)
    return source_mistake(
        p->source, at,
        "this line is unreachable: line %u holds whenever it does\n"
        "the first line that holds counts, so move this one up or remove it",
        earlier);
  if (condition->test == TEST_PRESENT || condition->test == TEST_ABSENT) {
    op->closed_by[0] = earlier_line(
        p, op, condition->test == TEST_PRESENT ? TEST_ABSENT : TEST_PRESENT,
        false);
    op->closed_by[1] = op->closed_by[0] ? p->line_number : 0;
  }
  return true;
}
