// What MLIR's own passes and verifier are told about a described op. Those
// passes know less than opfx's, so they are told more where that keeps them
// right.

#include "interfaces/effects.h"
#include "interfaces/signature.h"
#include "interfaces/speculatability.h"
#include "mlir/guards.h"
#include "mlir/models.h"
#include "mlir/placement.h"
#include "registry/resource.h"
#include "registry/state.h"

#include "mlir-c/Opfx/IR.h"

/// Sets of effect kinds.
enum {
  ALLOCATES = 1 << EFFECT_ALLOCATE,
  FREES = 1 << EFFECT_FREE,
  READS = 1 << EFFECT_READ,
  WRITES = 1 << EFFECT_WRITE,
};

struct translation {
  part_sink sink;
  void *user;
  /// Bits by effect_kind: of all effects so far, and of those that may access
  /// any buffer.
  unsigned kinds, untargeted;
};

static void translate(const void *part, void *user) {
  const struct effect_instance *effect = part;
  struct translation *to = user;
  to->kinds |= 1u << effect->kind;
  if (effect->target_kind == TARGET_NONE &&
      opfxResourceIsAddressable(effect->resource))
    to->untargeted |= 1u << effect->kind;
  to->sink(effect, to->user);
  // MLIR takes any two resources as disjoint, the default one included.
  if (effect->kind != EFFECT_ALLOCATE && resource_is_named(effect->resource)) {
    struct effect_instance in_default = *effect;
    in_default.resource = bridge_default_resource();
    to->sink(&in_default, to->user);
  }
}

/// The kinds of effect that the ops in the regions of `op` have; once they
/// write, reading and writing. MLIR asks again at each level, so the depth is
/// bounded to keep its work from becoming cubic.
static unsigned nested_kinds(MlirOperation op, int depth) {
  enum { DEEPEST = 64 };
  unsigned kinds = 0;
  for (intptr_t i = 0, n = mlirOperationGetNumRegions(op); i < n; i++)
    for (MlirBlock block =
             mlirRegionGetFirstBlock(mlirOperationGetRegion(op, i));
         block.ptr; block = mlirBlockGetNextInRegion(block))
      for (MlirOperation nested = mlirBlockGetFirstOperation(block); nested.ptr;
           nested = mlirOperationGetNextInBlock(nested)) {
        OpfxSync sync;
        struct describers by = for_mlir(describers_of(nested));
        if (depth == DEEPEST ||
            ask_own_effects(
                nested, &by,
                &(struct effect_sinks){note_effect_kind, .user = &kinds},
                &sync) != ANSWER_KNOWN ||
            sync.maxScope)
          return READS | WRITES;
        if (leaves_parent(nested, &by))
          return READS | WRITES;
        kinds |= sync.convergent || is_pinned(nested, &by) ? READS : 0;
        if (!(kinds & WRITES) && mlirOperationGetNumRegions(nested) &&
            (opfxOperationGetTraits(nested) & OpfxTraitRecursive))
          kinds |= nested_kinds(nested, depth + 1);
        if (kinds & WRITES)
          return READS | WRITES;
      }
  return kinds;
}

/// Several of MLIR's passes take an op's interface as its whole answer, and
/// look into the regions only of an op that has none.
static void tell_nested(MlirOperation op, struct translation *to) {
  unsigned nested = nested_kinds(op, 0);
  if (nested & READS)
    report_untargeted(EFFECT_READ, translate, to);
  // An op that only reads may be merged, which one that allocates must not be.
  if ((nested & (WRITES | FREES)) ||
      ((nested & ALLOCATES) && to->kinds == READS))
    report_untargeted(EFFECT_WRITE, translate, to);
}

/// Affine fusion skips an effect that has no target.
static void tell_operands(MlirOperation op, const struct translation *to) {
  struct effect_instance effect = {.target_kind = TARGET_OPERAND,
                                   .resource = bridge_default_resource()};
  for (intptr_t i = 0, n = mlirOperationGetNumOperands(op); i < n; i++) {
    if (!bridge_type_is_memref(
            mlirValueGetType(mlirOperationGetOperand(op, i))))
      continue;
    effect.target.operand = mlirOperationGetOpOperand(op, i);
    for (effect.kind = 0; (int)effect.kind < EFFECT_KIND_COUNT; effect.kind++)
      if (to->untargeted & (READS | WRITES) & (1u << effect.kind))
        to->sink(&effect, to->user);
  }
}

static void note_operand_alias(const void *part, void *seen) {
  const OpfxAlias *alias = part;
  *(bool *)seen |= alias->kind == OpfxAliasKindCapture ||
                   (alias->kind == OpfxAliasKindView && !alias->symbol.ptr);
}

/// Adds the effect that keeps the running pass from mishandling an op that at
/// most reads. Other passes do not get that effect, which would keep them from
/// merging the op.
static void tell_running_pass(MlirOperation op, const struct describers *by,
                              struct translation *to) {
  MlirStringRef pass = bridge_running_pass();
  if (str_equal(pass, STR("affine-loop-invariant-code-motion"))) {
    // It hoists any op that has no effects.
    MlirSpeculatability result;
    ask_speculatability(op, by, &result);
    if (!to->kinds && result == MlirSpeculatabilityNotSpeculatable)
      report_untargeted(EFFECT_READ, to->sink, to->user);
  } else if (str_equal(pass, STR("gpu-eliminate-barriers"))) {
    // The pass assumes that a buffer has no alias while its users only read. Of
    // the other effects, only an allocation does not itself keep a barrier.
    bool aliases = false;
    if (is_doubtful(ask(op, by, SLOT_ALIASING, note_operand_alias, &aliases)) ||
        aliases)
      report_untargeted(EFFECT_ALLOCATE, to->sink, to->user);
  }
}

static void effects_for_mlir(MlirOperation op, void *data, part_sink sink,
                             void *user) {
  const struct entry *entry = data;
  struct translation to = {sink, user, 0, 0};
  OpfxSync sync;
  struct describers by = for_mlir(describers_with(entry));
  if (ask_own_effects(op, &by, &(struct effect_sinks){translate, .user = &to},
                      &sync) == ANSWER_KNOWN) {
    report_sync_effects(&sync, translate, &to);
    // MLIR expects control to reach the op after the terminator's parent. The
    // code that runs instead may read a store that MLIR takes for overwritten.
    if (leaves_parent(op, &by)) {
      report_untargeted(EFFECT_READ, translate, &to);
      report_untargeted(EFFECT_WRITE, translate, &to);
    }
    // These ops need what MLIR does with a read: it is never hoisted, merged
    // only within a block, and deleted when unused.
    if (!to.kinds && (sync.convergent || is_pinned(op, &by)))
      report_untargeted(EFFECT_READ, translate, &to);
    if (entry_traits(entry) & OpfxTraitRecursive)
      tell_nested(op, &to);
    if (!(to.kinds & ~READS))
      tell_running_pass(op, &by, &to);
  } else {
    sink(NULL, user);
    report_unknown_effects(translate, &to);
  }
  if (to.untargeted & (READS | WRITES))
    tell_operands(op, &to);
  // optimize-allocation-liveness takes a buffer's user that has one free, of
  // anything, for its deallocation, and moves it. It leaves one that has two.
  if ((to.kinds & FREES) && (to.kinds != FREES || to.untargeted))
    report_untargeted(EFFECT_FREE, sink, user);
}

static MlirSpeculatability speculatability_for_mlir(MlirOperation op,
                                                    void *data) {
  const struct entry *entry = data;
  MlirSpeculatability result;
  struct describers by = for_mlir(describers_with(entry));
  ask_speculatability(op, &by, &result);
  // MLIR knows nothing of convergence, and runs such an op wherever it likes.
  OpfxSync sync;
  if (result != MlirSpeculatabilityNotSpeculatable &&
      entry->providers[SLOT_SYNC] &&
      (is_doubtful(ask_one(op, &by, SLOT_SYNC, &sync)) || sync.convergent))
    return MlirSpeculatabilityNotSpeculatable;
  return result;
}

static bool aliases_for_mlir(MlirOperation op, part_sink sink, void *user) {
  struct describers by = describers_of(op);
  return ask(op, &by, SLOT_ALIASING, sink, user) == ANSWER_KNOWN;
}

static bool verify_no_symbols(MlirOperation op, const struct entry *entry) {
  MlirOperation symbol = {NULL};
  if (entry->native.origin == ORIGIN_UNKNOWN &&
      !(entry_traits(entry) & OpfxTraitSymbolTable))
    symbol = bridge_misplaced_symbol(op);
  if (symbol.ptr)
    emit_error(mlirOperationGetLocation(symbol),
               "this symbol is directly in '%.*s', which is not described as a "
               "symbol table; add the clause `symbol_table`",
               STR_ARG(entry->name));
  return !symbol.ptr;
}

static bool verify_traits(MlirOperation op, const struct entry *entry) {
  if (!(entry_traits(entry) & OpfxTraitTerminator)) {
    bool branches = mlirOperationGetNumSuccessors(op) > 0;
    if (branches || bridge_op_must_terminate(op)) {
      emit_error(mlirOperationGetLocation(op),
                 "'%.*s' %s, but is not described as a terminator; %sadd the "
                 "clause `terminator`",
                 STR_ARG(entry->name),
                 branches ? "has successors"
                          : "is last in a block that needs a terminator",
                 branches ? "" : "if it is one, ");
      return false;
    }
  }
  MlirOperation early = {NULL};
  if (!(entry_traits(entry) & OpfxTraitGraph))
    early = bridge_early_use(op);
  if (early.ptr)
    emit_error(mlirOperationGetLocation(early),
               "this op uses a value before its definition; if the regions of "
               "'%.*s' are graphs, add the clause `graph` to its description",
               STR_ARG(entry->name));
  return !early.ptr;
}

static bool verify_for_mlir(MlirOperation op, void *data) {
  return verify_signature(op) && verify_traits(op, data) &&
         verify_no_symbols(op, data);
}

/// Whether more is attached than interfaces that were defined at run time.
static bool has_meaning(const struct entry *entry) {
  for (size_t slot = 0; slot < SLOT_COUNT; slot++)
    if (entry->providers[slot])
      return true;
  return entry->traits;
}

/// Whether MLIR would move an op that has its native effects, but must stay.
static bool limits_native_effects(const struct entry *entry) {
  return (entry->providers[SLOT_CONSTRAINTS] ||
          entry->providers[SLOT_TERMINATOR]) &&
         (entry->native.models & MODEL_EFFECTS) &&
         !(entry->native.traits & OpfxTraitRecursive);
}

void update_mlir_hooks(MlirContext context, struct entry *entry) {
  static const struct name_hooks hooks = {effects_for_mlir,
                                          speculatability_for_mlir,
                                          aliases_for_mlir, verify_for_mlir};
  if (!entry->claim) {
    entry->claim = bridge_name_claim(context, entry->name, &hooks, entry);
    bridge_watch_passes(context, guards_allow, external_models_for);
  }
  // Describing an op registers it, and MLIR verifies a registered op more
  // strictly. Run-time interfaces tell MLIR nothing, so they alone do not.
  entry->was_ever_described |= has_meaning(entry);
  if (!entry->was_ever_described)
    return;
  bridge_claim_update(
      entry->claim, entry_has_effects(entry) || limits_native_effects(entry),
      entry->providers[SLOT_SPECULATABILITY], entry->providers[SLOT_ALIASING],
      entry->traits | entry->implied_traits);
  update_external_models(entry);
  entry->registry->has_native_signatures |=
      entry->native.origin == ORIGIN_CPP && entry->providers[SLOT_SIGNATURE];
  entry->registry->has_constraints |=
      entry->providers[SLOT_CONSTRAINTS] != NULL;
}
