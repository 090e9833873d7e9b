#include "mlir/placement.h"

#include "interfaces/effects.h"
#include "interfaces/speculatability.h"
#include "mlir-c/Opfx/Loop.h"
#include "registry/state.h"

bool has_answer(MlirOperation op, enum slot slot, void *part) {
  struct describers by = describers_of(op);
  return ask_one(op, &by, slot, part) == ANSWER_KNOWN && *(size_t *)part;
}

uint32_t op_traits(MlirOperation op) {
  struct describers by = describers_of(op);
  return traits_of(op, &by);
}

OpfxConstraints constraints_of(MlirOperation op) {
  OpfxConstraints constraints;
  struct describers by = describers_of(op);
  if (is_doubtful(ask_one(op, &by, SLOT_CONSTRAINTS, &constraints)))
    constraints.isSealed = constraints.isPerThread = true;
  return constraints;
}

bool is_in_sealed_region(MlirOperation op) {
  MlirOperation parent = mlirOperationGetParentOperation(op);
  return parent.ptr && constraints_of(parent).isSealed;
}

void note_effect_kind(const void *effect, void *kinds) {
  *(unsigned *)kinds |= 1u << ((const struct effect_instance *)effect)->kind;
}

unsigned own_effect_kinds(MlirOperation op) {
  unsigned kinds = 0;
  OpfxSync sync;
  struct describers by = describers_of(op);
  enum answer answer = ask_own_effects(
      op, &by, &(struct effect_sinks){note_effect_kind, .user = &kinds}, &sync);
  return answer != ANSWER_KNOWN || sync.maxScope || sync.convergent
             ? EFFECTS_UNKNOWN
             : kinds;
}

bool operands_fit_results(MlirOperation terminator, MlirOperation op) {
  intptr_t count = mlirOperationGetNumResults(op);
  if (mlirOperationGetNumOperands(terminator) != count)
    return false;
  for (intptr_t i = 0; i < count; i++)
    if (mlirValueGetType(mlirOperationGetOperand(terminator, i)).ptr !=
        mlirValueGetType(mlirOperationGetResult(op, i)).ptr)
      return false;
  return true;
}

MlirOperation exit_target(MlirOperation op, OpfxDestination destination) {
  struct any_part part;
  while ((op = mlirOperationGetParentOperation(op)).ptr) {
    if (destination != OpfxDestinationCaller &&
        has_answer(op, SLOT_LOOP, &part))
      return op;
    if (has_answer(op, SLOT_FUNCTION, &part))
      return destination == OpfxDestinationCaller ? op : (MlirOperation){NULL};
  }
  return op;
}

bool leaves_parent(MlirOperation op, const struct describers *by) {
  if (!user_provider(by, SLOT_TERMINATOR))
    return false;
  OpfxTerminator terminator;
  if (is_doubtful(ask_one(op, by, SLOT_TERMINATOR, &terminator)))
    return true;
  MlirOperation parent = mlirOperationGetParentOperation(op);
  struct any_part part;
  return terminator.destination != OpfxDestinationNext && parent.ptr &&
         !has_answer(parent,
                     terminator.destination == OpfxDestinationCaller
                         ? SLOT_FUNCTION
                         : SLOT_LOOP,
                     &part);
}

/// Whether the op's regions run one at a time, on the thread that runs the op.
static bool is_sequential(MlirOperation op) {
  OpfxLoop loop;
  struct any_part branch;
  struct describers by = describers_of(op);
  if (constraints_of(op).isKernel ||
      is_doubtful(ask_one(op, &by, SLOT_LOOP, &loop)))
    return false;
  if (loop.size)
    return !loop.isParallel;
  return has_answer(op, SLOT_BRANCH, &branch) ||
         (by.user && (by.user->traits & OpfxTraitRecursive) &&
          own_effect_kinds(op) != EFFECTS_UNKNOWN);
}

bool is_pinned(MlirOperation op, const struct describers *by) {
  if (!by->user || !by->user->registry->has_constraints)
    return false;
  if (is_in_sealed_region(op))
    return true;
  if (!user_provider(by, SLOT_CONSTRAINTS) || !constraints_of(op).isPerThread)
    return false;
  // MLIR moves nothing out of an isolated op. An unknown one only may be that.
  while ((op = mlirOperationGetParentOperation(op)).ptr) {
    const struct entry *entry = entry_of(op);
    if ((entry ? entry_traits(entry) : bridge_op_info(op).traits) &
        OpfxTraitIsolated)
      return false;
    if (!is_sequential(op))
      return true;
  }
  return false;
}

bool is_open_loop(MlirOperation op) {
  OpfxLoop loop;
  if (!has_answer(op, SLOT_LOOP, &loop) ||
      (op_traits(op) & (OpfxTraitIsolated | OpfxTraitGraph)))
    return false;
  OpfxConstraints constraints = constraints_of(op);
  return !constraints.isSealed && !constraints.isKernel &&
         !is_in_sealed_region(op);
}

struct licm_check {
  bool is_parallel, is_safe;
};

/// MLIR has asked the providers already, but not the built-in descriptions.
static MlirWalkResult check_hoisted(MlirOperation op, void *user) {
  struct licm_check *check = user;
  struct describers by = describers_of(op);
  MlirSpeculatability speculatability = MlirSpeculatabilitySpeculatable;
  if (by.built_in)
    ask_speculatability(op, &by, &speculatability);
  check->is_safe = speculatability != MlirSpeculatabilityNotSpeculatable &&
                   !(by.built_in && own_effect_kinds(op)) &&
                   !(check->is_parallel && constraints_of(op).isPerThread);
  return check->is_safe ? MlirWalkResultAdvance : MlirWalkResultInterrupt;
}

bool licm_may_hoist(MlirOperation loop, MlirOperation op) {
  struct licm_check check = {!is_sequential(loop)};
  mlirOperationWalk(op, check_hoisted, &check, MlirWalkPreOrder);
  return check.is_safe;
}
