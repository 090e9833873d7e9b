#include "analysis/ir/affine.h"

#include "interfaces/arithmetic.h"

#include "mlir-c/AffineExpr.h"
#include "mlir-c/BuiltinAttributes.h"

/// How many nodes of one expression are looked at. Of a larger one, nothing is
/// known.
enum { MOST_NODES = 256 };

struct application affine_application(MlirOperation op, MlirAttribute map,
                                      intptr_t first_operand) {
  return (struct application){mlirAffineMapAttrGetValue(map), op,
                              first_operand};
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
    return at >= 0 &&
           integer_constant(mlirOperationGetOperand(applied.op, at), result);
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
