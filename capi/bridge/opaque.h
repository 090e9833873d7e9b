// Ops that have the name of one of this MLIR's ops, but not its definition.

#ifndef OPFX_BRIDGE_OPAQUE_H
#define OPFX_BRIDGE_OPAQUE_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Whether the reader kept the op as it came, because it has a property that
/// this MLIR does not know or does not fit this MLIR's definition. Nothing that
/// is known of its name holds for it. A function or a module keeps its traits
/// and interfaces. Any other op has an identifier of its own and no claim, and
/// `is_opaque` in its name_info.
bool bridge_op_is_opaque(MlirOperation op);

#ifdef __cplusplus
}
#endif

#endif
