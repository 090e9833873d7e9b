// What MLIR's inliner may do to described ops. See `model_hooks`.

#ifndef OPFX_MLIR_INLINING_H
#define OPFX_MLIR_INLINING_H

#include "mlir-c/IR.h"

bool may_inline_call(MlirOperation call, MlirOperation callee);
bool may_inline_into(MlirRegion region, MlirRegion body);
bool may_inline_op(MlirOperation op, MlirOperation callee,
                   MlirIdentifier *jump);

#endif
