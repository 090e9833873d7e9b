// The parts of LLVM's structs and arrays, by the rules of layout.h.

#ifndef OPFX_BRIDGE_AGGREGATES_H
#define OPFX_BRIDGE_AGGREGATES_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The type of an array's or a fixed vector's elements. Null for other types,
/// and for a vector whose lanes do not lie as in an array.
MlirType bridge_element_type(MlirOperation at, MlirType type);

/// The type of a struct's field, and its offset in bytes. Null if there is no
/// such field, or if the offset is unknown.
MlirType bridge_struct_field(MlirOperation at, MlirType type, int64_t field,
                             int64_t *offset);

#ifdef __cplusplus
}
#endif

#endif
