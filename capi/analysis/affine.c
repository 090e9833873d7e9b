#include "analysis/affine.h"

#include "bridge/bridge.h"
#include "support/text.h"

#include "mlir-c/AffineExpr.h"
#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/IntegerSet.h"

/// How many nodes of one expression are looked at. Of a larger one, nothing is
/// known.
enum { MOST_NODES = 256 };

struct application affine_application(MlirOperation op, MlirStringRef attribute,
                                      intptr_t first_operand) {
  MlirAttribute map = bridge_op_attribute(op, attribute);
  struct application applied = {{NULL}, op, first_operand};
  if (map.ptr && mlirAttributeIsAAffineMap(map))
    applied.map = mlirAffineMapAttrGetValue(map);
  return applied;
}

static intptr_t operand_of(struct application applied, MlirAffineExpr expr) {
  intptr_t at = applied.first_operand;
  if (mlirAffineExprIsADim(expr))
    at += mlirAffineDimExprGetPosition(expr);
  else if (mlirAffineExprIsASymbol(expr))
    at += mlirAffineMapGetNumDims(applied.map) +
          mlirAffineSymbolExprGetPosition(expr);
  else
    return -1;
  return at < mlirOperationGetNumOperands(applied.op) ? at : -1;
}

intptr_t affine_operand(struct application applied, intptr_t index) {
  return operand_of(applied, mlirAffineMapGetResult(applied.map, index));
}

static bool combine(MlirAffineExpr expr, int64_t left, int64_t right,
                    int64_t *result) {
  if (mlirAffineExprIsAAdd(expr))
    return !__builtin_add_overflow(left, right, result);
  if (mlirAffineExprIsAMul(expr))
    return !__builtin_mul_overflow(left, right, result);
  if (right <= 0)
    return false;
  int64_t quotient = left / right, rest = left % right;
  *result = mlirAffineExprIsAMod(expr)        ? rest + (rest < 0 ? right : 0)
            : mlirAffineExprIsAFloorDiv(expr) ? quotient - (rest < 0)
                                              : quotient + (rest > 0);
  return true;
}

static bool evaluate(struct application applied, MlirAffineExpr expr,
                     int *budget, int64_t *result) {
  if (--*budget < 0)
    return false;
  if (mlirAffineExprIsAConstant(expr)) {
    *result = mlirAffineConstantExprGetValue(expr);
    return true;
  }
  if (!mlirAffineExprIsABinary(expr)) {
    intptr_t at = operand_of(applied, expr);
    return at >= 0 && bridge_constant_integer(
                          mlirOperationGetOperand(applied.op, at), result);
  }
  int64_t left, right;
  return evaluate(applied, mlirAffineBinaryOpExprGetLHS(expr), budget, &left) &&
         evaluate(applied, mlirAffineBinaryOpExprGetRHS(expr), budget,
                  &right) &&
         combine(expr, left, right, result);
}

bool affine_constant(struct application applied, intptr_t index,
                     int64_t *result) {
  int budget = MOST_NODES;
  return evaluate(applied, mlirAffineMapGetResult(applied.map, index), &budget,
                  result);
}

static bool divides_badly(MlirAffineExpr expr, int *budget) {
  if (!mlirAffineExprIsABinary(expr))
    return false;
  MlirAffineExpr right = mlirAffineBinaryOpExprGetRHS(expr);
  bool divides = !mlirAffineExprIsAAdd(expr) && !mlirAffineExprIsAMul(expr);
  return --*budget < 0 ||
         (divides && !(mlirAffineExprIsAConstant(right) &&
                       mlirAffineConstantExprGetValue(right) > 0)) ||
         divides_badly(mlirAffineBinaryOpExprGetLHS(expr), budget) ||
         divides_badly(right, budget);
}

static bool is_unsafe(MlirAffineExpr expr) {
  int budget = MOST_NODES;
  return divides_badly(expr, &budget);
}

bool affine_may_divide_by_zero(MlirOperation op) {
  const MlirStringRef maps[] = {STR("map"), STR("lowerBoundMap"),
                                STR("upperBoundMap"), STR("lowerBoundsMap"),
                                STR("upperBoundsMap")};
  for (size_t k = 0; k < sizeof maps / sizeof *maps; k++) {
    MlirAffineMap map = affine_application(op, maps[k], 0).map;
    for (intptr_t i = 0; map.ptr && i < mlirAffineMapGetNumResults(map); i++)
      if (is_unsafe(mlirAffineMapGetResult(map, i)))
        return true;
  }
  MlirIntegerSet set =
      bridge_integer_set(bridge_op_attribute(op, STR("condition")));
  for (intptr_t i = 0; set.ptr && i < mlirIntegerSetGetNumConstraints(set); i++)
    if (is_unsafe(mlirIntegerSetGetConstraint(set, i)))
      return true;
  return false;
}

bool affine_loop_runs(MlirOperation op) {
  struct application lower = affine_application(op, STR("lowerBoundMap"), 0);
  if (!lower.map.ptr)
    return false;
  struct application upper = affine_application(
      op, STR("upperBoundMap"), mlirAffineMapGetNumInputs(lower.map));
  if (!upper.map.ptr)
    return false;
  int64_t start = INT64_MIN, bound;
  for (intptr_t i = 0; i < mlirAffineMapGetNumResults(lower.map); i++) {
    if (!affine_constant(lower, i, &bound))
      return false;
    start = bound > start ? bound : start;
  }
  for (intptr_t i = 0; i < mlirAffineMapGetNumResults(upper.map); i++)
    if (!affine_constant(upper, i, &bound) || bound <= start)
      return false;
  return true;
}
