// Who answers for an op, and how the answers of its providers combine.

#include "registry/ask.h"
#include "registry/native.h"
#include "registry/state.h"

#include "mlir-c/BuiltinAttributes.h"

static enum answer worse(enum answer a, enum answer b) { return a > b ? a : b; }

static uint32_t facts_of(MlirOperation op, const struct entry *entry) {
  return entry ? entry->facts : native_facts_of(op);
}

static const struct provider *provider_of(const struct entry *entry,
                                          enum builtin builtin) {
  return entry ? entry->builtin[builtin] : NULL;
}

/// MLIR would delete such an op without looking for references to it.
static bool is_hidden_symbol(MlirOperation op, const struct entry *entry) {
  return entry && bridge_op_is_hidden_symbol(op, entry->claim);
}

//===----------------------------------------------------------------------===//
// Synchronisation
//===----------------------------------------------------------------------===//

static const OpfxSync no_sync = {.size = sizeof(OpfxSync)};

static enum answer native_sync(MlirOperation op, uint32_t facts,
                               OpfxSync *sync) {
  if (facts & NATIVE_WORKGROUP_BARRIER) {
    // One that is limited to some address spaces promises nothing for others.
    sync->barrier = !bridge_op_attribute(op, STR("address_spaces")).ptr;
    sync->minScope =
        sync->barrier ? OpfxSyncScopeWorkgroup : OpfxSyncScopeThread;
    sync->maxScope = OpfxSyncScopeWorkgroup;
  }
  sync->convergent = facts & NATIVE_CONVERGENT;
  return sync->maxScope || sync->convergent ? ANSWER_KNOWN : ANSWER_ABSENT;
}

static enum answer sync_of(MlirOperation op, const struct entry *entry,
                           uint32_t facts, OpfxSync *sync) {
  const struct provider *provider = provider_of(entry, BUILTIN_SYNC);
  *sync = no_sync;
  if (provider) {
    struct frame frame;
    if (frame_begin(&frame, op, entry, provider))
      ask_sync(&frame, sync);
    enum answer answer = frame_end(&frame);
    if (answer != ANSWER_KNOWN)
      *sync = no_sync;
    if (answer != ANSWER_ABSENT)
      return answer;
  }
  return native_sync(op, facts, sync);
}

enum answer query_sync(MlirOperation op, OpfxSync *sync) {
  const struct entry *entry = entry_of(op);
  return sync_of(op, entry, facts_of(op, entry), sync);
}

//===----------------------------------------------------------------------===//
// Exact access
//===----------------------------------------------------------------------===//

struct access_reply {
  MlirOperation op;
  OpfxAccessCallback on_exact;
  void *user;
  /// Its resource is null until an access is reported.
  struct effect effect;
};

static bool mentions_every_operand(MlirOperation op, const OpfxAccess *access) {
  // Indices are nearly always in order, so the search resumes where it stopped.
  intptr_t next = 0, count = access->numIndices;
  for (intptr_t i = 0, n = mlirOperationGetNumOperands(op); i < n; i++) {
    if (i == access->memory || i == access->value)
      continue;
    intptr_t tried = 0;
    while (tried < count && access->indices[(next + tried) % count] != i)
      tried++;
    if (tried == count)
      return false;
    next += tried + 1;
  }
  return true;
}

static void take_access(const OpfxAccess *access, void *user) {
  struct access_reply *reply = user;
  reply->effect = (struct effect){
      .kind = access->kind == OpfxAccessKindLoad ? EFFECT_READ : EFFECT_WRITE,
      .target_kind = TARGET_OPERAND,
      .target.operand = mlirOperationGetOpOperand(reply->op, access->memory),
      .resource = access->resource};
  if (reply->on_exact && mentions_every_operand(reply->op, access))
    reply->on_exact(access, reply->user);
}

static enum answer provided_access(const struct entry *entry,
                                   struct access_reply *reply) {
  const struct provider *provider = provider_of(entry, BUILTIN_ACCESS);
  if (!provider)
    return ANSWER_ABSENT;
  struct frame frame;
  if (frame_begin(&frame, reply->op, entry, provider))
    ask_access(&frame, take_access, reply);
  return frame_end(&frame);
}

static enum answer native_access(MlirOperation op, uint32_t facts,
                                 OpfxAccessCallback callback, void *user) {
  enum { MOST_INDICES = 32 };
  if (!(facts & (NATIVE_LOAD | NATIVE_STORE)))
    return ANSWER_ABSENT;
  bool store = facts & NATIVE_STORE;
  intptr_t indices[MOST_INDICES];
  OpfxAccess access = {.size = sizeof access,
                       .kind = store ? OpfxAccessKindStore : OpfxAccessKindLoad,
                       .memory = store,
                       .value = store ? 0 : -1,
                       .numIndices =
                           mlirOperationGetNumOperands(op) - 1 - store,
                       .indices = indices,
                       .resource = bridge_default_resource()};
  if (access.numIndices < 0 || access.numIndices > MOST_INDICES)
    return ANSWER_KNOWN;
  for (intptr_t i = 0; i < access.numIndices; i++)
    indices[i] = access.memory + 1 + i;
  callback(&access, user);
  return ANSWER_KNOWN;
}

enum answer query_access(MlirOperation op, OpfxAccessCallback callback,
                         void *user) {
  const struct entry *entry = entry_of(op);
  if (provider_of(entry, BUILTIN_ACCESS) && is_hidden_symbol(op, entry))
    return ANSWER_UNKNOWN;
  struct access_reply reply = {op, callback, user, {0}};
  enum answer answer = provided_access(entry, &reply);
  // Overriding an op's effects also takes back that they are a plain access.
  if (answer != ANSWER_ABSENT || provider_of(entry, BUILTIN_EFFECTS))
    return answer;
  return native_access(op, facts_of(op, entry), callback, user);
}

//===----------------------------------------------------------------------===//
// Effects
//===----------------------------------------------------------------------===//

/// Passes effects on, and notices whether `awaited` is among them.
struct effect_filter {
  effect_sink sink;
  void *user;
  const struct effect *awaited;
};

static void filter_effect(const struct effect *effect, void *user) {
  struct effect_filter *filter = user;
  const struct effect *awaited = filter->awaited;
  if (awaited && effect->kind == awaited->kind &&
      effect->target_kind == TARGET_OPERAND &&
      effect->target.operand.ptr == awaited->target.operand.ptr &&
      effect->resource.ptr == awaited->resource.ptr)
    filter->awaited = NULL;
  filter->sink(effect, filter->user);
}

static enum answer provided_effects(MlirOperation op, const struct entry *entry,
                                    effect_sink sink, void *user) {
  const struct provider *provider = provider_of(entry, BUILTIN_EFFECTS);
  if (!provider)
    return ANSWER_ABSENT;
  struct frame frame;
  if (frame_begin(&frame, op, entry, provider))
    ask_effects(&frame, sink, user);
  return frame_end(&frame);
}

static enum answer native_effects(MlirOperation op, const struct entry *entry,
                                  uint32_t facts, effect_sink sink,
                                  void *user) {
  if ((facts & NATIVE_ALLOCATES) && mlirOperationGetNumResults(op)) {
    struct effect effect = {.kind = EFFECT_ALLOCATE,
                            .target_kind = TARGET_RESULT,
                            .target.value = mlirOperationGetResult(op, 0),
                            .resource = bridge_default_resource()};
    sink(&effect, user);
    return ANSWER_KNOWN;
  }
  if (bridge_native_effects(op, sink, user))
    return ANSWER_KNOWN;
  uint32_t traits =
      entry ? entry->traits | entry->native.traits : bridge_op_info(op).traits;
  return traits & OpfxTraitRecursive ? ANSWER_KNOWN : ANSWER_ABSENT;
}

static enum answer united_effects(MlirOperation op, const struct entry *entry,
                                  effect_sink on_effect,
                                  OpfxAccessCallback on_access, void *user,
                                  OpfxSync *sync) {
  uint32_t facts = facts_of(op, entry);
  if (entry && !facts && !entry->builtin[BUILTIN_ACCESS] &&
      !entry->builtin[BUILTIN_SYNC]) {
    // The common case, on MLIR's hot path: there is nothing to unite.
    enum answer answer = provided_effects(op, entry, on_effect, user);
    return answer == ANSWER_ABSENT
               ? native_effects(op, entry, facts, on_effect, user)
               : answer;
  }
  enum answer synced = sync_of(op, entry, facts, sync);
  struct access_reply access = {op, on_access, user, {0}};
  enum answer accessed = provided_access(entry, &access);
  if (worse(synced, accessed) >= ANSWER_UNKNOWN)
    return worse(synced, accessed);

  bool has_access = accessed == ANSWER_KNOWN && access.effect.resource.ptr;
  struct effect_filter filter = {on_effect, user, &access.effect};
  effect_sink sink = has_access ? filter_effect : on_effect;
  void *sink_user = has_access ? &filter : user;
  enum answer answer = provided_effects(op, entry, sink, sink_user);
  if (answer == ANSWER_ABSENT) {
    answer = native_effects(op, entry, facts, sink, sink_user);
    if (accessed == ANSWER_ABSENT && on_access)
      native_access(op, facts, on_access, user);
  }
  if (has_access && filter.awaited)
    on_effect(&access.effect, user);
  return answer == ANSWER_ABSENT && (has_access || sync->maxScope)
             ? ANSWER_KNOWN
             : answer;
}

/// Passes an answer on, and notices whether it has an effect.
struct watch {
  effect_sink on_effect;
  OpfxAccessCallback on_access;
  void *user;
  bool seen;
};

static void watch_effect(const struct effect *effect, void *user) {
  struct watch *watch = user;
  watch->seen = true;
  watch->on_effect(effect, watch->user);
}

static void watch_access(const OpfxAccess *access, void *user) {
  struct watch *watch = user;
  watch->on_access(access, watch->user);
}

enum answer entry_own_effects(MlirOperation op, const struct entry *entry,
                              effect_sink on_effect,
                              OpfxAccessCallback on_access, void *user,
                              OpfxSync *sync) {
  *sync = no_sync;
  if (is_hidden_symbol(op, entry))
    return ANSWER_UNKNOWN;
  if (!entry || !bridge_op_looks_like_terminator(op, entry->claim))
    return united_effects(op, entry, on_effect, on_access, user, sync);
  // Such an op fails verification, but a pass may have come first.
  if (mlirOperationGetNumSuccessors(op) || bridge_op_must_terminate(op))
    return ANSWER_UNKNOWN;
  // A yield whose description forgot `terminator` still verifies, and deleting
  // it would take along all that its region computes.
  struct watch watch = {on_effect, on_access, user, false};
  enum answer answer = united_effects(
      op, entry, watch_effect, on_access ? watch_access : NULL, &watch, sync);
  return answer == ANSWER_KNOWN && !watch.seen && !sync->maxScope
             ? ANSWER_UNKNOWN
             : answer;
}

enum answer query_own_effects(MlirOperation op, effect_sink on_effect,
                              OpfxAccessCallback on_access, void *user,
                              OpfxSync *sync) {
  return entry_own_effects(op, entry_of(op), on_effect, on_access, user, sync);
}

void report_untargeted(enum effect_kind kind, effect_sink sink, void *user) {
  struct effect effect = {.kind = kind, .resource = bridge_default_resource()};
  sink(&effect, user);
}

void report_sync_effects(const OpfxSync *sync, effect_sink sink, void *user) {
  if (!sync->maxScope)
    return;
  report_untargeted(EFFECT_READ, sink, user);
  report_untargeted(EFFECT_WRITE, sink, user);
}

void report_unknown_effects(effect_sink sink, void *user) {
  report_untargeted(EFFECT_READ, sink, user);
  report_untargeted(EFFECT_WRITE, sink, user);
  report_untargeted(EFFECT_FREE, sink, user);
}

enum answer query_effects(MlirOperation op, effect_sink sink, void *user) {
  OpfxSync sync;
  enum answer answer = query_own_effects(op, sink, NULL, user, &sync);
  report_sync_effects(&sync, sink, user);
  return answer;
}

//===----------------------------------------------------------------------===//
// The others
//===----------------------------------------------------------------------===//

enum answer query_speculatability(MlirOperation op,
                                  MlirSpeculatability *result) {
  const struct entry *entry = entry_of(op);
  const struct provider *provider = provider_of(entry, BUILTIN_SPECULATABILITY);
  *result = MlirSpeculatabilityNotSpeculatable;
  if (provider) {
    if (is_hidden_symbol(op, entry))
      return ANSWER_UNKNOWN;
    struct frame frame;
    if (frame_begin(&frame, op, entry, provider))
      *result = ask_speculatability(&frame);
    if (frame_end(&frame) != ANSWER_ABSENT)
      return frame.answer;
  }
  return bridge_native_speculatability(op, result) ? ANSWER_KNOWN
                                                   : ANSWER_ABSENT;
}

static enum answer native_aliases(MlirOperation op, uint32_t facts,
                                  OpfxAliasCallback callback, void *user) {
  OpfxAlias view = {sizeof view, OpfxAliasKindView, 0, -1, {NULL}};
  if (facts & NATIVE_GLOBAL_VIEW) {
    view.symbol = bridge_op_attribute(
        op, facts & NATIVE_VIEW_OF_NAME ? STR("name") : STR("global_name"));
    if (!view.symbol.ptr || !mlirAttributeIsASymbolRef(view.symbol))
      return ANSWER_ABSENT;
  } else {
    view.operand = bridge_view_source(op);
    if (view.operand < 0)
      return ANSWER_ABSENT;
  }
  callback(&view, user);
  return ANSWER_KNOWN;
}

enum answer query_aliases(MlirOperation op, OpfxAliasCallback callback,
                          void *user) {
  const struct entry *entry = entry_of(op);
  const struct provider *provider = provider_of(entry, BUILTIN_ALIASING);
  if (provider) {
    struct frame frame;
    if (frame_begin(&frame, op, entry, provider))
      ask_aliases(&frame, callback, user);
    if (frame_end(&frame) != ANSWER_ABSENT)
      return frame.answer;
  }
  return native_aliases(op, facts_of(op, entry), callback, user);
}

bool query_signature(MlirOperation op, struct text *why) {
  const struct entry *entry = entry_of(op);
  const struct provider *provider = provider_of(entry, BUILTIN_SIGNATURE);
  if (!provider)
    return true;
  struct frame frame;
  if (frame_begin(&frame, op, entry, provider))
    ((void (*)(MlirOperation, void *))provider->methods[0])(
        op, provider->user_data);
  if (frame_end_quietly(&frame) != ANSWER_FAILED)
    return true;
  text_add(why, text_get(&frame.message));
  text_free(&frame.message);
  return false;
}

void query_start(MlirOperation op) {
  const struct entry *entry = entry_of(op);
  if (!entry || is_hidden_symbol(op, entry))
    return;
  for (size_t k = 0; k < BUILTIN_COUNT; k++) {
    const struct provider *provider = entry->builtin[k];
    if (provider && provider->start)
      provider->start(op, provider->user_data);
  }
}

bool query_start_matters(MlirContext context) {
  const struct registry *registry = registry_of(context);
  return registry && registry->starters;
}
