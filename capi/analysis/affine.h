// Reading affine expressions whose operands may be constants.

#ifndef OPFX_ANALYSIS_AFFINE_H
#define OPFX_ANALYSIS_AFFINE_H

#include "mlir-c/AffineMap.h"
#include "mlir-c/IR.h"

/// A map applied to the operands of `op` from `first_operand` on.
struct application {
  MlirAffineMap map;
  MlirOperation op;
  intptr_t first_operand;
};

/// The map in that attribute of the op; its `map` is null if there is none.
struct application affine_application(MlirOperation op, MlirStringRef attribute,
                                      intptr_t first_operand);

/// Whether result `index` is a constant, given the operands that are.
bool affine_constant(struct application applied, intptr_t index,
                     int64_t *result);

/// The position of the operand that result `index` simply is; or -1.
intptr_t affine_operand(struct application applied, intptr_t index);

/// Whether a map or set of an op of the affine dialect divides by anything but
/// a positive constant.
bool affine_may_divide_by_zero(MlirOperation op);

/// Whether an affine.for runs at least once.
bool affine_loop_runs(MlirOperation op);

#endif
