// Where things lie in memory.
//
// Sizes follow the data layout nearest to the op `at`: an `llvm.data_layout` or
// a `dlti.dl_spec`. What that leaves open has the value that all common 64-bit
// targets agree on, or is unknown. All of this is thread-safe.

#ifndef OPFX_BRIDGE_LAYOUT_H
#define OPFX_BRIDGE_LAYOUT_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The bytes that a load or a store of the type touches. Zero if unknown, as
/// for a foreign type, a scalable vector, a vector whose lanes are not whole
/// elements of an array, or an index whose width no layout gives.
int64_t bridge_type_size(MlirOperation at, MlirType type);

/// Whether the ops in `op` may have another data layout than those beside it.
bool bridge_may_give_layout(MlirOperation op);

/// The distance in bytes between the elements of an array; zero if unknown.
int64_t bridge_type_stride(MlirOperation at, MlirType type);

/// The type of an array's or a fixed vector's elements. Null for other types,
/// and for a vector whose lanes do not lie as in an array.
MlirType bridge_element_type(MlirOperation at, MlirType type);

/// The type of a struct's field, and its offset in bytes. Null if there is no
/// such field, or if the offset is unknown.
MlirType bridge_struct_field(MlirOperation at, MlirType type, int64_t field,
                             int64_t *offset);

/// False for a memref whose layout is neither an affine map nor strided, or
/// whose memory space is foreign. True for all other types.
bool bridge_has_plain_layout(MlirType type);

/// Whether the attribute, which may be null, is kept as text because this MLIR
/// does not know it.
bool bridge_is_foreign_attribute(MlirAttribute attribute);

#ifdef __cplusplus
}
#endif

#endif
