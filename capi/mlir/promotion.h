// What MLIR's mem2reg may keep in values. See `model_hooks`.

#ifndef OPFX_MLIR_PROMOTION_H
#define OPFX_MLIR_PROMOTION_H

#include "mlir-c/IR.h"

MlirType slot_type(MlirOperation op);
bool is_slot_access(MlirOperation op, MlirValue slot, MlirType type);
bool may_synchronise(MlirOperation op);

#endif
