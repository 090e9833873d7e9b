// Reading affine expressions whose operands may be constants.

#ifndef OPFX_ANALYSIS_IR_AFFINE_H
#define OPFX_ANALYSIS_IR_AFFINE_H

#include "mlir-c/AffineMap.h"
#include "mlir-c/IR.h"

/// A map applied to the operands of `op` from `first_operand` on.
struct application {
  MlirAffineMap map;
  MlirOperation op;
  intptr_t first_operand;
};

/// `map` is an affine map attribute.
struct application affine_application(MlirOperation op, MlirAttribute map,
                                      intptr_t first_operand);

/// Whether result `index` is a constant, given the operands that are.
bool affine_constant(struct application applied, intptr_t index,
                     int64_t *result);

/// The position of the operand that result `index` simply is; or -1.
intptr_t affine_operand(struct application applied, intptr_t index);

#endif
