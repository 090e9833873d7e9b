#include "mlir-c/Opfx/Loop.h"

#include "interfaces/arithmetic.h"
#include "interfaces/layout.h"
#include "interfaces/regions.h"
#include "mlir-c/AffineMap.h"
#include "mlir-c/BuiltinAttributes.h"

static bool is_bound(MlirOperation op, OpfxTerm term, MlirAttribute attribute) {
  if (!attribute.ptr)
    return is_simple_term(term);
  if (!mlirAttributeIsAAffineMap(attribute) || term.operand < 0)
    return false;
  MlirAffineMap map = mlirAffineMapAttrGetValue(attribute);
  return mlirAffineMapGetNumResults(map) &&
         mlirAffineMapGetNumInputs(map) <=
             mlirOperationGetNumOperands(op) - term.operand;
}

static bool is_integer(MlirOperation op, OpfxTerm term) {
  return is_constant_term(term) || operand_width(op, term.operand);
}

/// A loop over floats, or with a step that leads nowhere, is still a loop.
static bool is_countable(MlirOperation op, const OpfxLoop *loop, intptr_t i) {
  const OpfxRange *range = &loop->ranges[i];
  int64_t step = is_constant_term(range->step) ? range->step.factor : 1;
  return is_integer(op, range->lower) && is_integer(op, range->upper) &&
         is_integer(op, range->step) &&
         bridge_integer_width(
             mlirValueGetType(mlirBlockGetArgument(entry_block(op, 0), i))) &&
         (step > 0 || (step && loop->isInclusive));
}

static const char *check_carried(MlirOperation op, const OpfxLoop *loop) {
  MlirBlock body = entry_block(op, 0);
  MlirOperation yield = described_yield(op, loop->isWhile);
  intptr_t count = loop->carried.count,
           argument = mlirBlockGetNumArguments(body) - count,
           result = mlirOperationGetNumResults(op) - count,
           yielded = yield.ptr ? mlirOperationGetNumOperands(yield) - count : 0;
  if (argument < loop->numRanges)
    return "a carried value with no argument of the region";
  if (!loop->isWhile && result < 0)
    return "a carried value with no result";
  if (yielded < 0)
    return "a carried value that the terminator does not yield";
  for (intptr_t i = 0; i < count; i++) {
    MlirValue first = mlirOperationGetOperand(op, loop->carried.first + i);
    if (!have_one_type(first, mlirBlockGetArgument(body, argument + i)) ||
        (!loop->isWhile &&
         !have_one_type(first, mlirOperationGetResult(op, result + i))) ||
        (yield.ptr &&
         !have_one_type(first, mlirOperationGetOperand(yield, yielded + i))))
      return "a carried value that changes its type";
  }
  return NULL;
}

static const char *check_loop(MlirOperation op, void *part) {
  OpfxLoop *loop = part;
  if (mlirOperationGetNumRegions(op) != 1 + loop->isWhile)
    return loop->isWhile
               ? "a `while` loop, but the op does not have two regions"
               : "a loop, but the op does not have one region; `recursive` "
                 "fits any number";
  if (!loop->guard.length != !loop->guardTerminator.length)
    return "a guard with no terminator, or a terminator with no guard";
  loop->carries |= loop->carried.count > 0;
  if (!entry_block(op, 0).ptr) {
    loop->carries = false;
    return loop->numRanges || loop->carried.count
               ? "a range or a carried value for an empty region"
               : NULL;
  }
  if (loop->numRanges >
      (loop->isWhile ? 0 : mlirBlockGetNumArguments(entry_block(op, 0))))
    return "a range with no induction variable";
  bool are_countable = true;
  for (intptr_t i = 0; i < loop->numRanges; i++) {
    const OpfxRange *range = &loop->ranges[i];
    if (!is_bound(op, range->lower, range->lowerMap) ||
        !is_bound(op, range->upper, range->upperMap) ||
        !is_simple_term(range->step))
      return "a bound that is no constant, operand or affine map of operands";
    are_countable &= is_countable(op, loop, i);
  }
  const char *fault = loop->carries ? check_carried(op, loop) : NULL;
  if (!are_countable)
    loop->numRanges = 0;
  return fault;
}

static enum answer native_loop(MlirOperation op, part_sink sink, void *user) {
  OpfxRange ranges[16];
  OpfxLoop loop = {.size = sizeof loop, .isParallel = true, .ranges = ranges};
  loop.numRanges =
      bridge_loop_ranges(op, ranges, sizeof ranges / sizeof *ranges);
  if (loop.numRanges < 0)
    return ANSWER_ABSENT;
  sink(&loop, user);
  return ANSWER_KNOWN;
}

#define ANSWER OpfxRange
static const OpfxField range_fields[] = {
    STRUCT_FIELD(lower, term_layout), STRUCT_FIELD(upper, term_layout),
    STRUCT_FIELD(step, term_layout), FIELD(lowerMap, Attribute),
    FIELD(upperMap, Attribute)};
#undef ANSWER
static const OpfxLayout range_layout = LAYOUT(OpfxRange, range_fields);

#define ANSWER OpfxLoop
static const OpfxField fields[] = {
    FIELD(isWhile, Bool),
    FIELD(isParallel, Bool),
    FIELD(isFinite, Bool),
    FIELD(isInclusive, Bool),
    FIELD(isUnsigned, Bool),
    ARRAY_FIELD(ranges, numRanges, Struct, &range_layout),
    FIELD(carries, Bool),
    STRUCT_FIELD(carried, operands_layout),
    FIELD(guard, StringRef),
    FIELD(guardTerminator, StringRef)};

const struct descriptor loop_interface = {INTERFACE(LOOP, Loop, getLoop),
                                          .interface.model = MODEL_LOOP,
                                          .interface.implied_traits =
                                              OpfxTraitRecursive,
                                          .interface.role = ROLE_CONTROL,
                                          .topic = "loop",
                                          .two_parts = "two loops",
                                          .layout = LAYOUT(OpfxLoop, fields),
                                          .check = check_loop,
                                          .native = native_loop};

EXPORT_INTERFACE(Loop, loop_interface)
EXPORT_QUERY(Loop)
