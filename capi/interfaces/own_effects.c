// How an op's answers about effects, access and synchronisation combine.

#include "interfaces/effects.h"

#include "interfaces/access.h"

void report_untargeted(enum effect_kind kind, part_sink sink, void *user) {
  sink(&(struct effect_instance){.kind = kind,
                                 .resource = bridge_default_resource()},
       user);
}

void report_sync_effects(const OpfxSync *sync, part_sink sink, void *user) {
  if (!sync->maxScope)
    return;
  report_untargeted(EFFECT_READ, sink, user);
  report_untargeted(EFFECT_WRITE, sink, user);
}

void report_unknown_effects(part_sink sink, void *user) {
  report_untargeted(EFFECT_READ, sink, user);
  report_untargeted(EFFECT_WRITE, sink, user);
  report_untargeted(EFFECT_FREE, sink, user);
}

bool entry_has_effects(const struct entry *entry) {
  return entry->providers[SLOT_EFFECTS] || entry->providers[SLOT_ACCESS] ||
         entry->providers[SLOT_SYNC] ||
         ((entry->traits | entry->implied_traits) & ~entry->native.traits &
          OpfxTraitRecursive);
}

/// Adds the `role` bits that a user's providers give the op. False if one of
/// them failed, as it does when its answer does not fit.
static bool ask_roles(MlirOperation op, const struct describers *by,
                      unsigned *roles) {
  for (enum slot slot = 0; slot < SLOT_COUNT; slot++) {
    const struct provider *provider = by->user->providers[slot];
    if (!provider || !provider->interface->role)
      continue;
    struct any_part part;
    enum answer answer = ask_one(op, by, slot, &part);
    if (answer == ANSWER_FAILED)
      return false;
    if (*(size_t *)&part)
      *roles |= provider->interface->role;
    else if (answer == ANSWER_UNKNOWN)
      *roles |= provider->interface->role & ROLE_CALL;
  }
  return true;
}

static bool has_recursive_trait(MlirOperation op, const struct describers *by) {
  if (by->built_in && (by->built_in->traits & OpfxTraitRecursive))
    return true;
  return by->user
             ? (by->user->traits | by->user->native.traits) & OpfxTraitRecursive
             : bridge_op_has_recursive_effects(op);
}

static enum answer ask_effects_alone(MlirOperation op,
                                     const struct describers *by,
                                     part_sink sink, void *user) {
  unsigned roles = 0;
  if (by->user && by->user->roles && !ask_roles(op, by, &roles))
    return ANSWER_FAILED;
  enum answer answer = ask_describer(
      op, by, by->user, user_provider(by, SLOT_EFFECTS), sink, user);
  if (answer != ANSWER_ABSENT)
    return answer;
  const struct provider *built_in = built_in_provider(by, SLOT_EFFECTS);
  if (built_in && (built_in->overrides_native || !by->is_for_mlir))
    answer = ask_describer(op, by, by->built_in, built_in, sink, user);
  if (answer == ANSWER_ABSENT || (answer == ANSWER_UNKNOWN && by->is_for_mlir))
    answer = effects_interface.native(op, sink, user);
  return answer == ANSWER_ABSENT && !(roles & ROLE_CALL) &&
                 ((roles & ROLE_CONTROL) || has_recursive_trait(op, by))
             ? ANSWER_KNOWN
             : answer;
}

/// Passes answers on, and adds the effects of an access that are not among
/// them.
struct effect_union {
  MlirOperation op;
  const struct effect_sinks *to;
  OpfxSync *sync;
  /// The access's write and read. A resource is null once its effect is seen.
  struct effect_instance implied[2];
  bool has_access, has_effect;
};

static void take_sync(const void *part, void *user) {
  struct effect_union *u = user;
  *u->sync = *(const OpfxSync *)part;
  u->sync->numMemorySpaces = 0;
  if (u->to->on_sync)
    u->to->on_sync(part, u->to->user);
}

static void imply(struct effect_union *u, const OpfxAccess *access,
                  enum effect_kind kind, intptr_t operand) {
  u->implied[kind == EFFECT_READ] = (struct effect_instance){
      .kind = kind,
      .target_kind = TARGET_OPERAND,
      .target.operand = mlirOperationGetOpOperand(u->op, operand),
      .resource = access->resource};
}

static void take_access(const void *part, void *user) {
  struct effect_union *u = user;
  const OpfxAccess *access = part;
  u->has_access = true;
  imply(u, access,
        access->kind == OpfxAccessKindLoad ? EFFECT_READ : EFFECT_WRITE,
        access->memory);
  if (access->kind == OpfxAccessKindCopy)
    imply(u, access, EFFECT_READ, access->value);
  if (u->to->on_access && access_is_exact(u->op, access))
    u->to->on_access(access, u->to->user);
}

static void take_effect(const void *part, void *user) {
  struct effect_union *u = user;
  const struct effect_instance *effect = part;
  struct effect_instance *implied = &u->implied[effect->kind == EFFECT_READ];
  if (effect->kind == implied->kind && effect->target_kind == TARGET_OPERAND &&
      effect->target.operand.ptr == implied->target.operand.ptr &&
      effect->resource.ptr == implied->resource.ptr)
    implied->resource.ptr = NULL;
  u->has_effect = true;
  u->to->on_effect(effect, u->to->user);
}

static enum answer ask_all_three(const struct describers *by,
                                 struct effect_union *u) {
  enum answer synced = is_provided(by, SLOT_SYNC)
                           ? ask(u->op, by, SLOT_SYNC, take_sync, u)
                           : ANSWER_ABSENT;
  if (synced != ANSWER_KNOWN)
    *u->sync = (OpfxSync){.size = sizeof *u->sync};
  enum answer accessed = ask_any_access(u->op, by, take_access, u);
  enum answer doubt = worse_answer(synced, accessed);
  // A user's unknown access or sync makes the effects unknown. That of a
  // built-in description does not: MLIR's own effects still hold.
  if (doubt == ANSWER_FAILED ||
      (synced == ANSWER_UNKNOWN && user_provider(by, SLOT_SYNC)) ||
      (accessed == ANSWER_UNKNOWN && user_provider(by, SLOT_ACCESS)))
    return doubt;
  enum answer answer = ask_effects_alone(u->op, by, take_effect, u);
  for (size_t i = 0; i < 2; i++)
    if (u->implied[i].resource.ptr)
      take_effect(&(struct effect_instance[]){u->implied[i]}, u);
  return answer == ANSWER_ABSENT && (u->has_access || u->sync->maxScope)
             ? ANSWER_KNOWN
             : answer;
}

enum answer ask_own_effects(MlirOperation op, const struct describers *by,
                            const struct effect_sinks *to, OpfxSync *sync) {
  *sync = (OpfxSync){.size = sizeof *sync};
  if (is_hidden_symbol(op, by->user))
    return ANSWER_UNKNOWN;
  bool may_terminate =
      by->user && bridge_op_looks_like_terminator(op, by->user->claim);
  // The common case, on MLIR's hot path: there is nothing to unite.
  if (!may_terminate && !is_provided(by, SLOT_ACCESS) &&
      !is_provided(by, SLOT_SYNC))
    return ask_effects_alone(op, by, to->on_effect, to->user);
  // Such an op fails verification, but a pass may have come first.
  if (may_terminate &&
      (mlirOperationGetNumSuccessors(op) || bridge_op_must_terminate(op)))
    return ANSWER_UNKNOWN;
  struct effect_union u = {op, to, sync};
  enum answer answer = ask_all_three(by, &u);
  // A yield whose description forgot `terminator` still verifies, and deleting
  // it would take along all that its region computes.
  return may_terminate && answer == ANSWER_KNOWN && !u.has_effect &&
                 !sync->maxScope
             ? ANSWER_UNKNOWN
             : answer;
}

enum answer ask_effects_for_mlir(MlirOperation op, part_sink sink, void *user) {
  struct describers by = for_mlir(describers_of(op));
  OpfxSync sync;
  enum answer answer = ask_own_effects(
      op, &by, &(struct effect_sinks){sink, .user = user}, &sync);
  report_sync_effects(&sync, sink, user);
  return answer;
}

void effect_list_start(struct effect_list *list) {
  list->effects = (__typeof__(list->effects))VECTOR_IN(list->room);
  list->out_of_memory = false;
}

void effect_list_add(const void *effect, void *user) {
  struct effect_list *list = user;
  list->out_of_memory |=
      !VECTOR_PUSH(&list->effects, *(const struct effect_instance *)effect);
}

bool effect_list_deliver(struct effect_list *list, bool are_known,
                         MlirMemoryEffectInstancesCallback callback,
                         void *user) {
  MlirMemoryEffectInstance room[sizeof list->room / sizeof *list->room];
  VECTOR(MlirMemoryEffectInstance) handles = VECTOR_IN(room);
  are_known = are_known && !list->out_of_memory &&
              VECTOR_RESERVE(&handles, list->effects.count);
  if (!are_known) {
    list->effects.count = 0;
    report_unknown_effects(effect_list_add, list);
  }
  for (size_t i = 0; i < list->effects.count; i++)
    handles.items[i].ptr = &list->effects.items[i];
  if (callback)
    callback((intptr_t)list->effects.count, handles.items, user);
  VECTOR_FREE(&handles);
  VECTOR_FREE(&list->effects);
  return are_known;
}
