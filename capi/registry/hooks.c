// What MLIR's own passes and verifier are told about a described op. Those
// passes know less than opfx's, so they are told more where that keeps them
// right.

#include "registry/query.h"
#include "registry/resource.h"
#include "registry/state.h"

struct translation {
  effect_sink sink;
  void *user;
  /// A bit for each effect_kind that was passed on.
  unsigned kinds;
};

static void translate(const struct effect *effect, void *user) {
  struct translation *to = user;
  to->kinds |= 1u << effect->kind;
  to->sink(effect, to->user);
  // MLIR takes any two resources as disjoint, the default one included.
  if (effect->kind != EFFECT_ALLOCATE && resource_is_named(effect->resource)) {
    struct effect twin = *effect;
    twin.resource = bridge_default_resource();
    to->sink(&twin, to->user);
  }
}

static void effects_for_mlir(MlirOperation op, void *data, effect_sink sink,
                             void *user) {
  const struct entry *entry = data;
  struct translation to = {sink, user, 0};
  OpfxSync sync;
  if (entry_own_effects(op, entry, translate, NULL, &to, &sync) !=
      ANSWER_KNOWN) {
    report_unknown_effects(sink, user);
    return;
  }
  report_sync_effects(&sync, translate, &to);
  // MLIR treats a read as it must a convergent op: never hoisted, merged only
  // within a block, deleted when unused.
  if (sync.convergent && !to.kinds)
    report_untargeted(EFFECT_READ, translate, &to);
  // Its cse merges ops that only read without looking into their regions.
  if (to.kinds == 1u << EFFECT_READ &&
      ((entry->traits | entry->native.traits) & OpfxTraitRecursive) &&
      !bridge_regions_only_read(op))
    report_untargeted(EFFECT_WRITE, sink, user);
}

static MlirSpeculatability speculatability_for_mlir(MlirOperation op,
                                                    void *data) {
  (void)data;
  MlirSpeculatability result;
  query_speculatability(op, &result);
  return result;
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
  return verify_signature(op) && verify_traits(op, data);
}

const struct name_hooks registry_hooks = {
    effects_for_mlir, speculatability_for_mlir, verify_for_mlir};
