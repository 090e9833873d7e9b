#include "mlir-c/Opfx/Loop.h"

#include "interfaces/layout.h"
#include "interfaces/list.h"
#include "mlir-c/AffineMap.h"
#include "mlir-c/BuiltinAttributes.h"

static MlirBlock entry_block(MlirOperation op, intptr_t region) {
  return mlirRegionGetFirstBlock(mlirOperationGetRegion(op, region));
}

static bool is_bound(MlirOperation op, OpfxTerm term, MlirAttribute map) {
  if (!map.ptr)
    return is_simple_term(term);
  return mlirAttributeIsAAffineMap(map) && term.operand >= 0 &&
         mlirAffineMapGetNumInputs(mlirAffineMapAttrGetValue(map)) <=
             mlirOperationGetNumOperands(op) - term.operand;
}

static const char *check_carried(MlirOperation op, const OpfxLoop *loop) {
  MlirBlock body = entry_block(op, 0);
  intptr_t count = loop->carried.count,
           results = mlirOperationGetNumResults(op);
  intptr_t first = mlirBlockGetNumArguments(body) - count;
  if (first < loop->numRanges)
    return "a carried value with no argument of the region";
  if (!loop->isWhile && results < count)
    return "a carried value with no result";
  for (intptr_t i = 0; i < count; i++) {
    MlirType type =
        mlirValueGetType(mlirOperationGetOperand(op, loop->carried.first + i));
    if (mlirValueGetType(mlirBlockGetArgument(body, first + i)).ptr !=
            type.ptr ||
        (!loop->isWhile &&
         mlirValueGetType(mlirOperationGetResult(op, results - count + i))
                 .ptr != type.ptr))
      return "a carried value whose argument or result is of another type";
  }
  return NULL;
}

static const char *check_loop(MlirOperation op, void *part) {
  const OpfxLoop *loop = part;
  if (mlirOperationGetNumRegions(op) != 1 + loop->isWhile)
    return loop->isWhile
               ? "a `while` loop, but the op does not have two regions"
               : "a loop, but the op does not have one region";
  if (!entry_block(op, 0).ptr)
    return loop->numRanges || loop->carried.count
               ? "a range or a carried value for an empty region"
               : NULL;
  if (loop->numRanges >
      (loop->isWhile ? 0 : mlirBlockGetNumArguments(entry_block(op, 0))))
    return "a range with no induction variable";
  for (intptr_t i = 0; i < loop->numRanges; i++) {
    const OpfxRange *range = &loop->ranges[i];
    if (!is_bound(op, range->lower, range->lowerMap) ||
        !is_bound(op, range->upper, range->upperMap) ||
        !is_simple_term(range->step))
      return "a bound that is no constant, operand or affine map of operands";
  }
  if (!loop->guard.length != !loop->guardTerminator.length)
    return "a guard with no terminator, or a terminator with no guard";
  return loop->carries ? check_carried(op, loop) : NULL;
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
                                          .topic = "loop",
                                          .two_parts = "two loops",
                                          .layout = LAYOUT(OpfxLoop, fields),
                                          .check = check_loop,
                                          .native = native_loop};

EXPORT_INTERFACE(Loop, loop_interface)
EXPORT_QUERY(Loop)
