// What descriptions say of types and memory spaces.

#ifndef OPFX_INTERFACES_TYPES_H
#define OPFX_INTERFACES_TYPES_H

#include "mlir-c/IR.h"

/// The `traits` of an entry whose name is a type's or an attribute's, with its
/// `!` or `#`.
enum type_trait {
  /// A value of it refers to no memory.
  TYPE_PLAIN = 1 << 0,
  /// A value of it stands for work that may still be going on.
  TYPE_TOKEN = 1 << 1,
  /// Different values of the attribute are memory spaces that do not overlap.
  TYPE_MEMORY_SPACE = 1 << 2,
};

/// The `type_trait` bits of a type. A number, and a vector of them, is plain.
uint32_t traits_of_type(MlirType type);

/// Whether the value is a ranked or unranked memref.
bool is_memref(MlirValue value);

static inline bool have_one_type(MlirValue a, MlirValue b) {
  return mlirValueGetType(a).ptr == mlirValueGetType(b).ptr;
}

/// Whether the attribute, as MLIR prints it, is a declared memory space.
bool is_memory_space(MlirContext context, MlirStringRef attribute);

/// The start of a printed type or attribute, up to its parameters.
MlirStringRef printed_name(MlirStringRef text);

#endif
