#include "declare/match.h"

#include "declare/source.h"
#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/BuiltinTypes.h"

//===----------------------------------------------------------------------===//
// Signatures
//===----------------------------------------------------------------------===//

static const char *const side_names[] = {"operand", "result"};

static MlirAttribute segments_of(MlirOperation op, enum side side) {
  // IRDL uses the second spelling in MLIR 19.
  bool results = side == SIDE_RESULTS;
  MlirAttribute sizes = bridge_op_attribute(
      op, results ? STR("resultSegmentSizes") : STR("operandSegmentSizes"));
  return sizes.ptr
             ? sizes
             : bridge_op_attribute(op, results ? STR("result_segment_sizes")
                                               : STR("operand_segment_sizes"));
}

static bool allows(char arity, intptr_t size) {
  return size == 1 || (size == 0 && arity != ARITY_ONE) ||
         (size > 1 && arity == ARITY_ANY);
}

__attribute__((noinline)) static enum fit fit_segments(struct match *match,
                                                       enum side side) {
  const struct shape *shape = &match->line->shapes[side];
  MlirAttribute sizes = match->segments[side] = segments_of(match->op, side);
  if (!sizes.ptr || !mlirAttributeIsADenseI32Array(sizes))
    return FIT_NO_SEGMENTS;
  if (mlirDenseArrayGetNumElements(sizes) != (intptr_t)shape->slots)
    return FIT_WRONG_SEGMENTS;
  int64_t total = 0;
  for (uint32_t i = 0; i < shape->slots; i++) {
    int32_t size = mlirDenseI32ArrayGetElement(sizes, i);
    if (!allows(shape->arities[i], size))
      return FIT_WRONG_SEGMENTS;
    total += size;
  }
  return total == match->counts[side] ? FIT_OK : FIT_WRONG_SEGMENTS;
}

__attribute__((always_inline)) static inline bool fit_side(struct match *match,
                                                           enum side side) {
  const struct shape *shape = &match->line->shapes[side];
  if (!shape->arities)
    return true;
  intptr_t count = match->counts[side] =
      side == SIDE_OPERANDS ? mlirOperationGetNumOperands(match->op)
                            : mlirOperationGetNumResults(match->op);
  intptr_t spare = count - (shape->slots - shape->flexible);
  if (!shape->flexible && !spare)
    return true;
  match->misfit = side;
  if (shape->flexible > 1)
    match->fit = fit_segments(match, side);
  else if (!shape->flexible ||
           !allows(shape->arities[shape->last_flexible], spare))
    match->fit = FIT_WRONG_COUNT;
  return match->fit == FIT_OK;
}

__attribute__((always_inline)) static inline bool fits(struct match *match) {
  return fit_side(match, SIDE_OPERANDS) && fit_side(match, SIDE_RESULTS);
}

struct span match_segment(MlirAttribute sizes, uint32_t slot) {
  struct span span = {0, 0};
  for (uint32_t i = 0; i <= slot; i++) {
    span.start = span.end;
    span.end += mlirDenseI32ArrayGetElement(sizes, i);
  }
  return span;
}

void match_explain(const struct match *match, const struct unit *unit,
                   struct text *why) {
  const struct shape *shape = &match->line->shapes[match->misfit];
  const char *side = side_names[match->misfit];
  intptr_t count = match->counts[match->misfit];
  uint32_t fixed = shape->slots - shape->flexible;
  MlirStringRef name = mlirIdentifierStr(mlirOperationGetName(match->op));
  text_printf(why, "'%.*s' ", STR_ARG(name));
  if (match->fit == FIT_NO_SEGMENTS) {
    text_printf(why,
                "needs '%sSegmentSizes = array<i32: ...>', since several "
                "%ss are optional or variadic in its declaration",
                side, side);
  } else {
    text_printf(why, "has %td %s%s", count, side, count == 1 ? "" : "s");
    if (match->fit == FIT_WRONG_SEGMENTS) {
      text_printf(why, " and '%sSegmentSizes = ", side);
      mlirAttributePrint(match->segments[match->misfit], text_sink, why);
      text_add(why, STR("', which do not fit its declaration"));
    } else if (!shape->flexible) {
      text_printf(why, ", but is declared with %u", fixed);
    } else if (shape->arities[shape->last_flexible] == ARITY_OPTIONAL) {
      text_printf(why, ", but is declared with %u or %u", fixed, fixed + 1);
    } else {
      text_printf(why, ", but is declared with at least %u", fixed);
    }
  }
  text_printf(why, " at %.*s:%u: ", STR_ARG(unit->source_name),
              match->line->number);
  bridge_print_escaped(match->line->text, text_sink, why);
}

//===----------------------------------------------------------------------===//
// Conditions
//===----------------------------------------------------------------------===//

/// A doubtful condition makes the op unknown, since a later line may promise
/// more than the one that was meant.
enum truth { TRUTH_NO, TRUTH_YES, TRUTH_DOUBTFUL };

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

static enum truth test_attribute(MlirOperation op,
                                 const struct condition *condition) {
  MlirAttribute value = bridge_op_attribute(op, condition->subject.attribute);
  if (condition->test == TEST_EQUAL)
    return value.ptr ? equals(value, &condition->literal) : TRUTH_NO;
  bool set = value.ptr &&
             (!mlirAttributeIsABool(value) || mlirBoolAttrGetValue(value));
  return truth_of(set == (condition->test == TEST_PRESENT));
}

static enum truth test_values(const struct match *match,
                              const struct condition *condition) {
  enum side side = condition->subject.side;
  struct span span = match_span(match, side, condition->subject.slot);
  if (condition->test == TEST_PRESENT || condition->test == TEST_ABSENT)
    return truth_of((span.start < span.end) ==
                    (condition->test == TEST_PRESENT));
  intptr_t holding = 0;
  for (intptr_t i = span.start; i < span.end; i++) {
    MlirType type = mlirValueGetType(
        side == SIDE_OPERANDS ? mlirOperationGetOperand(match->op, i)
                              : mlirOperationGetResult(match->op, i));
    holding += condition->test == TEST_TENSOR
                   ? mlirTypeIsATensor(type)
                   : mlirTypeIsAMemRef(type) || mlirTypeIsAUnrankedMemRef(type);
  }
  return !holding                           ? TRUTH_NO
         : holding == span.end - span.start ? TRUTH_YES
                                            : TRUTH_DOUBTFUL;
}

/// Out of line, so that an op with one line does not pay for its registers.
__attribute__((noinline)) static bool search_lines(struct match *match) {
  MlirOperation op = match->op;
  for (; match->line; match->line = match->line->next) {
    // A test of an attribute comes before the signature, so that lines for
    // different forms of an op may have different ones.
    const struct condition *condition = match->line->condition;
    bool on_values = condition && condition->subject.kind == SUBJECT_SLOT;
    enum truth truth =
        condition && !on_values ? test_attribute(op, condition) : TRUTH_YES;
    if (truth == TRUTH_YES) {
      if (!fits(match))
        return false;
      if (on_values)
        truth = test_values(match, condition);
    }
    if (truth != TRUTH_NO)
      return truth == TRUTH_YES;
  }
  return false;
}

bool match_op(struct match *match, const struct declaration *declaration,
              MlirOperation op) {
  match->op = op;
  match->fit = FIT_OK;
  match->line = declaration->lines;
  return match->line->condition ? search_lines(match) : fits(match);
}
