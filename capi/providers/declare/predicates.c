// Whether an op meets a condition.

#include "providers/declare/match.h"

#include "interfaces/arithmetic.h"
#include "interfaces/conventions.h"
#include "interfaces/types.h"
#include "mlir-c/AffineMap.h"
#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/BuiltinTypes.h"
#include "providers/declare/lexer.h"

#include <ctype.h>

static enum truth truth_of(bool holds) { return holds ? TRUTH_YES : TRUTH_NO; }

static enum truth integer_equals(MlirAttribute attribute,
                                 const struct literal *literal) {
  MlirType type = mlirAttributeGetType(attribute);
  bool is_index = !mlirTypeIsAInteger(type);
  unsigned width = is_index ? 64 : mlirIntegerTypeGetWidth(type);
  if (width > 64 || !width)
    return TRUTH_DOUBTFUL;
  uint64_t mask = UINT64_MAX >> (64 - width), bits;
  bool may_be_signed = true, may_be_unsigned = true;
  if (!is_index && mlirIntegerTypeIsUnsigned(type)) {
    bits = mlirIntegerAttrGetValueUInt(attribute);
    may_be_signed = false;
  } else if (!is_index && mlirIntegerTypeIsSigned(type)) {
    bits = (uint64_t)mlirIntegerAttrGetValueSInt(attribute) & mask;
    may_be_unsigned = false;
  } else {
    bits = (uint64_t)mlirIntegerAttrGetValueInt(attribute) & mask;
  }
  bool top_bit = bits >> (width - 1);
  if (literal->negative)
    return truth_of(may_be_signed && top_bit &&
                    ((0 - bits) & mask) == literal->magnitude);
  return truth_of((may_be_unsigned || !top_bit) && bits == literal->magnitude);
}

static enum truth float_equals(MlirAttribute attribute, double wanted) {
  MlirType type = mlirAttributeGetType(attribute);
  double value = mlirFloatAttrGetValueDouble(attribute);
  if (mlirTypeIsAF32(type))
    return truth_of((float)value == (float)wanted);
  if (value == wanted || mlirTypeIsAF64(type))
    return truth_of(value == wanted);
  // A narrow type may hold the literal rounded, which C cannot repeat.
  return value / wanted > 0.75 && value / wanted < 1.5 ? TRUTH_DOUBTFUL
                                                       : TRUTH_NO;
}

static enum truth equals(MlirAttribute attribute,
                         const struct literal *literal) {
  switch (literal->kind) {
  case LITERAL_BOOL:
    if (mlirAttributeIsAUnit(attribute))
      return truth_of(literal->magnitude);
    return truth_of(mlirAttributeIsABool(attribute) &&
                    mlirBoolAttrGetValue(attribute) == literal->magnitude);
  case LITERAL_INTEGER:
  case LITERAL_FLOAT:
    if (mlirAttributeIsAFloat(attribute))
      return float_equals(attribute, literal->real);
    return literal->kind == LITERAL_INTEGER &&
                   mlirAttributeIsAInteger(attribute)
               ? integer_equals(attribute, literal)
               : TRUTH_NO;
  case LITERAL_STRING:
    return truth_of(
        mlirAttributeIsAString(attribute) &&
        str_equal(mlirStringAttrGetValue(attribute), literal->string));
  case LITERAL_ATTRIBUTE:
    break;
  }
  return truth_of(attribute.ptr == literal->attribute.ptr);
}

static bool joins(char a, char b) {
  return (isalnum((unsigned char)a) || a == '_') &&
         (isalnum((unsigned char)b) || b == '_');
}

/// Whether `words` stand in the text, and not as part of a longer word.
static bool has_words(MlirStringRef text, MlirStringRef words) {
  const char *end = text.data + text.length;
  for (const char *at = text.data;
       (at = memmem(at, end - at, words.data, words.length)); at++) {
    const char *after = at + words.length;
    if ((at == text.data || !joins(at[-1], *at)) &&
        (after == end || !joins(after[-1], *after)))
      return true;
  }
  return false;
}

/// A pattern with no parameters fits any. Spaces do not count, since an opaque
/// type keeps those that it was written with.
static bool fits_pattern(MlirStringRef text, MlirStringRef pattern) {
  if (!memchr(pattern.data, '<', pattern.length))
    return str_equal(printed_name(text), pattern);
  // After a mismatch, the last gap takes one more character.
  size_t in_pattern = 0, after_gap = 0, gap_end = 0;
  for (size_t in_text = 0; in_text < text.length;) {
    int wanted = in_pattern < pattern.length ? pattern.data[in_pattern] : 0;
    if (isspace((unsigned char)text.data[in_text])) {
      in_text++;
    } else if (wanted == COMPACT_GAP) {
      after_gap = ++in_pattern;
      gap_end = in_text;
    } else if (wanted && wanted == text.data[in_text]) {
      in_pattern++;
      in_text++;
    } else if (after_gap) {
      in_pattern = after_gap;
      in_text = ++gap_end;
    } else {
      return false;
    }
  }
  return in_pattern == pattern.length;
}

static enum truth test_attribute(MlirAttribute value,
                                 const struct condition *condition) {
  if (!value.ptr)
    return TRUTH_NO;
  switch (condition->test) {
  case TEST_EQUAL:
    return equals(value, &condition->literal);
  case TEST_HAS:
    return truth_of(has_words(mlirAttributeIsAString(value)
                                  ? mlirStringAttrGetValue(value)
                                  : bridge_attribute_text(value),
                              condition->literal.string));
  case TEST_TYPE:
    return truth_of(
        mlirAttributeIsAType(value) &&
        fits_pattern(bridge_attribute_text(value), condition->literal.string));
  case TEST_IDENTITY:
    return truth_of(
        mlirAttributeIsAAffineMap(value) &&
        mlirAffineMapIsMinorIdentity(mlirAffineMapAttrGetValue(value)));
  case TEST_PARTIAL:
    return truth_of(bridge_may_divide_by_zero(value));
  default:
    return truth_of(is_set(value));
  }
}

static enum truth test_alternatives(MlirAttribute value,
                                    const struct condition *condition) {
  enum truth any = TRUTH_NO;
  for (; condition && any != TRUTH_YES; condition = condition->alternative) {
    enum truth truth = test_attribute(value, condition);
    any = truth == TRUTH_NO ? any : truth;
  }
  return any;
}

/// As for an attribute, the literal may be signed or unsigned.
static bool is_constant(MlirValue value, int64_t literal) {
  int64_t constant;
  unsigned width = bridge_integer_width(mlirValueGetType(value));
  return integer_constant(value, &constant) &&
         constant == (width < 64 && !(literal >> width)
                          ? wrap_to_width(literal, width)
                          : literal);
}

static bool test_value(MlirValue value, const struct condition *condition) {
  MlirType type = mlirValueGetType(value);
  int64_t constant;
  switch (condition->test) {
  case TEST_EQUAL:
    return is_constant(value, condition->literal.integer);
  case TEST_GREATER:
    return integer_constant(value, &constant) &&
           constant > condition->literal.integer;
  case TEST_HAS:
    return has_words(bridge_type_text(type), condition->literal.string);
  case TEST_TYPE:
    return !bridge_type_is_builtin(type) &&
           fits_pattern(bridge_type_text(type), condition->literal.string);
  case TEST_MEMREF:
    return bridge_type_is_memref(type);
  case TEST_TENSOR:
    return mlirTypeIsATensor(type);
  case TEST_VECTOR:
    return mlirTypeIsAVector(type);
  case TEST_INTEGER:
    return mlirTypeIsAInteger(type) || mlirTypeIsAIndex(type);
  case TEST_FLOAT:
    return mlirTypeIsAFloat(type);
  case TEST_BUFFER:
    return !mlirTypeIsATensor(type) && !(traits_of_type(type) & TYPE_PLAIN);
  default:
    return true;
  }
}

static enum truth test_values(const struct match *match,
                              const struct condition *condition) {
  enum side side = condition->subject.side;
  struct positions at = match_span(match, side, condition->subject.slot);
  intptr_t holding = 0, count = at.end - at.start;
  for (intptr_t i = at.start; i < at.end; i++) {
    MlirValue value = side == SIDE_OPERANDS
                          ? mlirOperationGetOperand(match->op, i)
                          : mlirOperationGetResult(match->op, i);
    const struct condition *one = condition;
    while (one && !test_value(value, one))
      one = one->alternative;
    holding += one != NULL;
  }
  if (condition->test == TEST_GREATER)
    return truth_of(holding == count);
  if (!holding || holding == count)
    return truth_of(holding);
  return condition->test == TEST_EQUAL ? TRUTH_NO
         : condition->test == TEST_HAS ? TRUTH_YES
                                       : TRUTH_DOUBTFUL;
}

static void note_effect(const void *effect, void *seen) {
  *(bool *)seen = true;
}

static enum truth test_one(const struct match *match,
                           const struct condition *condition) {
  bool has_effect = false;
  if (condition->test == TEST_NATIVELY_PURE) {
    answer_looks_around();
    return truth_of(
        bridge_native_effects(match->op, note_effect, &has_effect) &&
        !has_effect);
  }
  enum truth truth =
      condition->subject.kind == SUBJECT_SLOT
          ? test_values(match, condition)
          : test_alternatives(
                bridge_op_attribute(match->op, condition->subject.attribute),
                condition);
  return condition->is_negated && truth != TRUTH_DOUBTFUL
             ? truth_of(truth == TRUTH_NO)
             : truth;
}

enum truth test_condition(const struct match *match,
                          const struct condition *condition, enum tests which) {
  enum truth all = TRUTH_YES;
  for (; condition && all != TRUTH_NO; condition = condition->next)
    if ((condition->subject.kind == SUBJECT_SLOT) ==
        (which == TESTS_OF_VALUES)) {
      enum truth truth = test_one(match, condition);
      all = truth == TRUTH_YES ? all : truth;
    }
  return all;
}
