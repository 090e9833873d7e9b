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
  NATIVE_VIEW_OF_GLOBAL_NAME = 1 << 3,
  NATIVE_GLOBAL_VIEW = NATIVE_VIEW_OF_NAME | NATIVE_VIEW_OF_GLOBAL_NAME,
  NATIVE_WORKGROUP_BARRIER = 1 << 4,
  NATIVE_CONVERGENT = 1 << 5,
  /// Allocates its result, whatever MLIR says. With NATIVE_VIEW, the result may
  /// be new or the operand's memory.
  NATIVE_ALLOCATES = 1 << 6,

  /// All of the above.
  NATIVE_SHOWN_BY_QUERIES = (1 << 7) - 1,

  // The facts below are for the analysis alone. Queries do not show them.

  /// May trap, whatever MLIR says; so may an op that contains it.
  NATIVE_MAY_TRAP = 1 << 7,
  /// The same, unless each operand after the first is a positive constant.
  NATIVE_DIVISION = 1 << 8,
  /// The same, if one of its affine maps or sets divides by a non-constant.
  NATIVE_AFFINE_DIVISION = 1 << 9,

  // Each of these four says that the op's regions run one at a time, and end
  // before it does.

  /// Exactly one of its regions runs, once.
  NATIVE_BRANCH = 1 << 10,
  /// Its region runs any number of times.
  NATIVE_FOR = 1 << 11,
  /// Its two regions take turns. The first starts and ends the op.
  NATIVE_WHILE = 1 << 12,
  NATIVE_SEQUENTIAL = NATIVE_BRANCH | NATIVE_FOR | NATIVE_WHILE,

  /// Its regions run a finite number of times.
  NATIVE_ENDS = 1 << 13,
  /// Its attribute `map`, or the maps of its bounds, apply to its operands.
  NATIVE_AFFINE = 1 << 14,
  /// It does more than its effects say: it orders memory, or works on after its
  /// end. Its effects count as unknown.
  NATIVE_UNKNOWN = 1 << 15,
  /// The same, if an operand is a buffer or a pointer.
  NATIVE_UNKNOWN_WITH_MEMORY = 1 << 16,
  /// The same, if it reads or writes.
  NATIVE_UNKNOWN_WITH_ACCESS = 1 << 17,
  /// The same, if its attribute `isVolatile` is true.
  NATIVE_UNKNOWN_IF_VOLATILE = 1 << 18,
  /// Reads its last operand if that is a buffer, whatever MLIR says.
  NATIVE_READS_LAST = 1 << 19,
  /// Its result is a view of its first operand, though MLIR may not say so.
  NATIVE_VIEW = 1 << 20,
  /// Looks only at the shape of its operand.
  NATIVE_SHAPE_QUERY = 1 << 21,
  /// The ops in its regions mean something else there, or must be there.
  NATIVE_SEALED = 1 << 22,
  /// Its result differs between threads, or between the runs of a region that
  /// is not sequential, so it neither enters nor leaves such a region.
  NATIVE_PER_THREAD = 1 << 23,
  /// Its region is a GPU kernel.
  NATIVE_KERNEL = 1 << 24,
  /// Defines a global, if it has an initial value or an initialiser region.
  NATIVE_GLOBAL = 1 << 25,
  /// Waits for the tokens among its operands. If there is one, its effects
  /// count as unknown.
  NATIVE_AWAITS = 1 << 26,
  /// Its verifier may refuse a constant in place of another value: any operand,
  /// or a step that is not positive.
  NATIVE_CHECKS_CONSTANTS = 1 << 27,
  NATIVE_CHECKS_STEPS = 1 << 28,
  /// Its effects count as unknown if an `emitc.opaque` is in the type of an
  /// operand or a result: C++ runs code to make, copy and end such a value.
  NATIVE_UNKNOWN_IF_OPAQUE = 1 << 29,
  /// Reads state: which thread runs it. An unknown op may change that, as a
  /// coroutine that suspends does.
  NATIVE_READS_THREAD = 1 << 30,
};

/// The native_fact bits of the ops with this name.
uint32_t native_facts(MlirStringRef op_name);

static inline uint32_t native_facts_of(MlirOperation op) {
  return native_facts(mlirIdentifierStr(mlirOperationGetName(op)));
}

#endif
