// What MLIR's own passes and verifier are told about a described op. Those
// passes know less than opfx's, so they are told more where that keeps them
// right.

#include "registry/query.h"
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
  effect_sink sink;
  void *user;
  /// The kinds that were passed on, and those that may touch any buffer.
  unsigned kinds, untargeted;
};

static void translate(const struct effect *effect, void *user) {
  struct translation *to = user;
  to->kinds |= 1u << effect->kind;
  if (effect->target_kind == TARGET_NONE &&
      opfxResourceIsAddressable(effect->resource))
    to->untargeted |= 1u << effect->kind;
  to->sink(effect, to->user);
  // MLIR takes any two resources as disjoint, the default one included.
  if (effect->kind != EFFECT_ALLOCATE && resource_is_named(effect->resource)) {
    struct effect twin = *effect;
    twin.resource = bridge_default_resource();
    to->sink(&twin, to->user);
  }
}

static void note_kind(const struct effect *effect, void *kinds) {
  *(unsigned *)kinds |= 1u << effect->kind;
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
        if (depth == DEEPEST ||
            query_own_effects(nested, note_kind, NULL, &kinds, &sync) !=
                ANSWER_KNOWN ||
            sync.maxScope)
          return READS | WRITES;
        kinds |= sync.convergent ? READS : 0;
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
  struct effect effect = {.target_kind = TARGET_OPERAND,
                          .resource = bridge_default_resource()};
  for (intptr_t i = 0, n = mlirOperationGetNumOperands(op); i < n; i++) {
    if (!is_memref(mlirOperationGetOperand(op, i)))
      continue;
    effect.target.operand = mlirOperationGetOpOperand(op, i);
    for (effect.kind = EFFECT_READ; effect.kind <= EFFECT_WRITE; effect.kind++)
      if (to->untargeted & (1u << effect.kind))
        to->sink(&effect, to->user);
  }
}

static void note_operand_alias(const OpfxAlias *alias, void *seen) {
  *(bool *)seen |= alias->kind == OpfxAliasKindCapture || !alias->symbol.ptr;
}

/// For an op that at most reads. Other passes are not told this, since it would
/// keep them from merging the op.
static void tell_running_pass(MlirOperation op, struct translation *to) {
  MlirStringRef pass = bridge_running_pass();
  if (str_equal(pass, STR("affine-loop-invariant-code-motion"))) {
    // It hoists any op that has no effects.
    MlirSpeculatability result;
    query_speculatability(op, &result);
    if (!to->kinds && result == MlirSpeculatabilityNotSpeculatable)
      report_untargeted(EFFECT_READ, to->sink, to->user);
  } else if (str_equal(pass, STR("gpu-eliminate-barriers"))) {
    // It takes a buffer to have no other name while its users only read. An
    // allocation is the one other effect that keeps no barrier itself.
    bool aliases = false;
    if (query_aliases(op, note_operand_alias, &aliases) >= ANSWER_UNKNOWN ||
        aliases)
      report_untargeted(EFFECT_ALLOCATE, to->sink, to->user);
  }
}

static void effects_for_mlir(MlirOperation op, void *data, effect_sink sink,
                             void *user) {
  const struct entry *entry = data;
  struct translation to = {sink, user, 0, 0};
  OpfxSync sync;
  if (entry_own_effects(op, entry, translate, NULL, &to, &sync) ==
      ANSWER_KNOWN) {
    report_sync_effects(&sync, translate, &to);
    // MLIR treats a read as it must a convergent op: never hoisted, merged only
    // within a block, deleted when unused.
    if (sync.convergent && !to.kinds)
      report_untargeted(EFFECT_READ, translate, &to);
    if ((entry->traits | entry->native.traits) & OpfxTraitRecursive)
      tell_nested(op, &to);
    if (!(to.kinds & ~READS))
      tell_running_pass(op, &to);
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
  query_speculatability(op, &result);
  // MLIR knows nothing of convergence, and runs such an op wherever it likes.
  OpfxSync sync;
  if (result != MlirSpeculatabilityNotSpeculatable &&
      entry->builtin[BUILTIN_SYNC] &&
      (query_sync(op, &sync) >= ANSWER_UNKNOWN || sync.convergent))
    return MlirSpeculatabilityNotSpeculatable;
  return result;
}

static bool aliases_for_mlir(MlirOperation op, OpfxAliasCallback callback,
                             void *user) {
  return query_aliases(op, callback, user) == ANSWER_KNOWN;
}

static bool verify_no_symbols(MlirOperation op, const struct entry *entry) {
  MlirOperation symbol = {NULL};
  if (entry->native.origin == ORIGIN_UNKNOWN)
    symbol = bridge_misplaced_symbol(op);
  if (symbol.ptr)
    emit_error(mlirOperationGetLocation(symbol),
               "this symbol is directly in '%.*s'; MLIR allows that only while "
               "the op is not described, since no clause makes it a symbol "
               "table",
               STR_ARG(entry->name));
  return !symbol.ptr;
}

static bool verify_traits(MlirOperation op, const struct entry *entry) {
  if (!(entry->traits & OpfxTraitTerminator)) {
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
  if (!(entry->traits & OpfxTraitGraph))
    early = bridge_early_use(op);
  if (early.ptr)
    emit_error(mlirOperationGetLocation(early),
               "this op uses a value before its definition; if the regions of "
               "'%.*s' are graphs, add the clause `graph` to its description",
               STR_ARG(entry->name));
  return !early.ptr;
}

bool verify_signature(MlirOperation op) {
  struct text why = {0};
  bool fits = query_signature(op, &why);
  if (!fits)
    bridge_emit(MlirDiagnosticError, mlirOperationGetLocation(op),
                text_get(&why), NULL, 0);
  text_free(&why);
  return fits;
}

static bool verify_for_mlir(MlirOperation op, void *data) {
  return verify_signature(op) && verify_traits(op, data) &&
         verify_no_symbols(op, data);
}

const struct name_hooks registry_hooks = {effects_for_mlir,
                                          speculatability_for_mlir,
                                          aliases_for_mlir, verify_for_mlir};
