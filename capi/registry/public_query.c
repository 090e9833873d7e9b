// The public queries of the built-in interfaces.

#include "registry/query.h"
#include "support/vector.h"

struct collected {
  VECTOR(struct effect) effects;
  bool incomplete;
};

static void collect(const struct effect *effect, void *user) {
  struct collected *all = user;
  all->incomplete |= !VECTOR_PUSH(&all->effects, *effect);
}

static bool usable(MlirOperation op) {
  return op.ptr && context_fits(mlirOperationGetContext(op));
}

OpfxOutcome opfxMemoryEffectsQuery(MlirOperation op,
                                   MlirMemoryEffectInstancesCallback callback,
                                   void *userData) {
  enum { ROOM = 16 };
  struct effect effect_room[ROOM];
  MlirMemoryEffectInstance handle_room[ROOM];
  struct collected all = {VECTOR_IN(effect_room), false};
  VECTOR(MlirMemoryEffectInstance) handles = VECTOR_IN(handle_room);

  enum answer answer =
      usable(op) ? query_effects(op, collect, &all) : ANSWER_FAILED;
  if (answer == ANSWER_KNOWN &&
      (all.incomplete || !VECTOR_RESERVE(&handles, all.effects.count))) {
    emit_error(mlirOperationGetLocation(op), "out of memory");
    answer = ANSWER_FAILED;
  }
  if (answer != ANSWER_KNOWN) {
    all.effects.count = 0;
    report_unknown_effects(collect, &all);
  }
  for (size_t i = 0; i < all.effects.count; i++)
    handles.items[i].ptr = &all.effects.items[i];
  if (callback)
    callback((intptr_t)all.effects.count, handles.items, userData);
  VECTOR_FREE(&handles);
  VECTOR_FREE(&all.effects);
  return outcome_of(answer);
}

void mlirMemoryEffectsOpInterfaceGetEffects(
    MlirOperation op, MlirMemoryEffectInstancesCallback callback,
    void *userData) {
  opfxMemoryEffectsQuery(op, callback, userData);
}

OpfxOutcome opfxSpeculatabilityQuery(MlirOperation op,
                                     MlirSpeculatability *result) {
  MlirSpeculatability found = MlirSpeculatabilityNotSpeculatable;
  enum answer answer =
      usable(op) ? query_speculatability(op, &found) : ANSWER_FAILED;
  if (result)
    *result = found;
  return outcome_of(answer);
}

MlirSpeculatability
mlirConditionallySpeculatableOpInterfaceGetSpeculatability(MlirOperation op) {
  MlirSpeculatability result;
  opfxSpeculatabilityQuery(op, &result);
  return result;
}

OpfxOutcome opfxAccessQuery(MlirOperation op, OpfxAccessCallback callback,
                            void *userData) {
  return callback && usable(op)
             ? outcome_of(query_access(op, callback, userData))
             : OpfxOutcomeFailed;
}

OpfxOutcome opfxAliasingQuery(MlirOperation op, OpfxAliasCallback callback,
                              void *userData) {
  return callback && usable(op)
             ? outcome_of(query_aliases(op, callback, userData))
             : OpfxOutcomeFailed;
}

OpfxOutcome opfxSyncQuery(MlirOperation op, OpfxSyncCallback callback,
                          void *userData) {
  if (!callback || !usable(op))
    return OpfxOutcomeFailed;
  OpfxSync sync;
  enum answer answer = query_sync(op, &sync);
  if (sync.maxScope || sync.convergent)
    callback(&sync, userData);
  return outcome_of(answer);
}

static bool addresses(MlirStringRef name, void *user) {
  const OpfxAccess *access = user;
  for (intptr_t i = 0; access && i < access->numIgnoredAttributes; i++)
    if (str_equal(name, access->ignoredAttributes[i]))
      return false;
  return !str_equal(name, STR("nontemporal")) &&
         !str_equal(name, STR("alignment")) &&
         !str_equal(name, STR("operandSegmentSizes")) &&
         !str_equal(name, STR("resultSegmentSizes"));
}

MlirAttribute opfxAccessGetAddressingAttributes(MlirOperation op,
                                                const OpfxAccess *access) {
  return op.ptr ? bridge_op_attributes(op, addresses, (void *)access)
                : (MlirAttribute){NULL};
}
