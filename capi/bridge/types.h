// What MLIR says of types, and the text of types and attributes.

#ifndef OPFX_BRIDGE_TYPES_H
#define OPFX_BRIDGE_TYPES_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Whether the type is an integer, index, float or complex, or a vector of one.
bool bridge_type_is_numeric(MlirType type);

/// Whether the type is one of the builtin dialect's own.
bool bridge_type_is_builtin(MlirType type);

/// Ranked or not.
bool bridge_type_is_memref(MlirType type);

/// Of an integer; 64 for an index; 0 for any other type.
unsigned bridge_integer_width(MlirType type);

/// Whether the type is a memref or an LLVM pointer outside the default memory
/// space.
bool bridge_type_has_memory_space(MlirType type);

/// As MLIR prints it, with no aliases. Lasts as long as the context.
/// Thread-safe, and takes a lock; a prepared context prints each only once.
MlirStringRef bridge_type_text(MlirType type);
MlirStringRef bridge_attribute_text(MlirAttribute attribute);

#ifdef __cplusplus
}
#endif

#endif
