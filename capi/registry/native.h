// What opfx knows of MLIR's own ops beyond what they say themselves.

#ifndef OPFX_REGISTRY_NATIVE_H
#define OPFX_REGISTRY_NATIVE_H

#include "mlir-c/Opfx/Access.h"
#include "mlir-c/Opfx/Sync.h"

enum native_fact {
  /// Exactly `load memory[indices]`, its operands in that order.
  NATIVE_LOAD = 1 << 0,
  /// Exactly `store memory[indices] = value`, the value first.
  NATIVE_STORE = 1 << 1,
  /// Its result is a view of the global in its attribute `name`, or in its
  /// attribute `global_name`.
  NATIVE_VIEW_OF_NAME = 1 << 2,
  NATIVE_VIEW_OF_GLOBAL_NAME = 1 << 10,
  NATIVE_GLOBAL_VIEW = NATIVE_VIEW_OF_NAME | NATIVE_VIEW_OF_GLOBAL_NAME,
  NATIVE_WORKGROUP_BARRIER = 1 << 3,
  NATIVE_CONVERGENT = 1 << 4,
  /// Allocates its result, whatever MLIR says.
  NATIVE_ALLOCATES = 1 << 5,
  /// May trap, whatever MLIR says; so may an op that contains it.
  NATIVE_MAY_TRAP = 1 << 6,
  /// The same, if one of its affine maps or sets divides by a non-constant.
  NATIVE_AFFINE_DIVISION = 1 << 7,
  /// The same, if its basis is dynamic.
  NATIVE_DYNAMIC_BASIS = 1 << 8,
  /// Its regions run one at a time, and end before it does.
  NATIVE_SEQUENTIAL = 1 << 9,
};

/// The native_fact bits of the ops with this name.
uint32_t native_facts(MlirStringRef op_name);

static inline uint32_t native_facts_of(MlirOperation op) {
  return native_facts(mlirIdentifierStr(mlirOperationGetName(op)));
}

#endif
