#include "registry/cached.h"

#include "async/clock.h"
#include "cache/cache.h"
#include "registry/ask.h"
#include "registry/cached_key.h"
#include "registry/cached_record.h"
#include "registry/statistics.h"
#include "support/arena.h"

enum { DEFAULT_LIMIT = 1 << 16 };
#define DEFAULT_DEFERRED_TIMEOUT (30 * SECONDS)

/// The shape of every built-in interface's struct, and of the deferred one.
struct callbacks {
  void (*construct)(void *user_data);
  void (*destruct)(void *user_data);
  any_method method;
  void *user_data;
};

struct cached {
  MlirContext context;
  /// The user's provider.
  struct provider *inner;
  bool deferred;
  bool (*is_interrupted)(void *user_data);
  struct key_shape shape;
  struct cache *cache;
  /// Null if memory ran out.
  _Atomic int64_t *hits, *misses;
  /// Holds `inner` and the shape's names.
  struct arena arena;
};

/// What the cache gets as its probe.
struct lookup {
  struct probe probe;
  /// Where to note that the provider was asked.
  bool *missed;
};

static void count(_Atomic int64_t *counter) {
  if (counter)
    atomic_fetch_add_explicit(counter, 1, memory_order_relaxed);
}

//===----------------------------------------------------------------------===//
// A miss
//===----------------------------------------------------------------------===//

struct call {
  struct frame frame;
  OpfxFailureKind failure_kind;
};

/// The innermost call of a cached provider on this thread.
static _Thread_local struct call *current_call;

/// For a failure that the host knows of already.
static void fail_silently(void) {
  struct frame *frame = frame_current();
  if (frame)
    frame->answer = ANSWER_FAILED;
}

void opfxAnswerFailWithKind(OpfxFailureKind kind, MlirStringRef message) {
  struct call *call = current_call;
  if (call && &call->frame == frame_current() &&
      call->frame.answer != ANSWER_FAILED)
    call->failure_kind = kind;
  if (kind == OpfxFailureKindInterrupted && !message.length)
    fail_silently();
  else
    opfxAnswerFail(message);
}

/// The effect is checked, and a stand-in has no blocks, so a target that is a
/// value is an operand or a result.
static void take_effect(const struct effect *effect, void *record) {
  intptr_t position = 0;
  if (effect->target_kind == TARGET_OPERAND)
    position = mlirOpOperandGetOperandNumber(effect->target.operand);
  else if (effect->target_kind == TARGET_RESULT)
    position = mlirOpResultGetResultNumber(effect->target.value);
  record_effect(record, (struct recorded_effect){*effect, position});
}

static void ask_now(struct frame *frame, struct record *record) {
  switch (record->builtin) {
  case BUILTIN_EFFECTS:
    ask_effects(frame, take_effect, record);
    break;
  case BUILTIN_SPECULATABILITY:
    record->speculatability = ask_speculatability(frame);
    break;
  case BUILTIN_ACCESS:
    ask_access(frame, record_access, record);
    break;
  case BUILTIN_ALIASING:
    ask_aliases(frame, record_alias, record);
    break;
  default:
    ask_sync(frame, &record->sync);
  }
}

static void ask_for_later(struct frame *frame, struct record *record) {
  typedef void (*request)(MlirOperation, OpfxDeferredAnswer, void *);
  record->parties++;
  ((request)frame->provider->methods[0])(
      frame->op, (OpfxDeferredAnswer){record}, frame->provider->user_data);
}

static struct verdict call_provider(const struct cached *self,
                                    const struct entry *entry,
                                    MlirOperation stand_in,
                                    struct record *record) {
  struct call call = {.failure_kind = OpfxFailureKindPermanent};
  struct call *outer = current_call;
  current_call = &call;
  bool called = frame_begin(&call.frame, stand_in, entry, self->inner);
  if (called)
    (self->deferred ? ask_for_later : ask_now)(&call.frame, record);
  current_call = outer;

  struct verdict verdict = {frame_end_quietly(&call.frame), call.failure_kind,
                            call.frame.message};
  // What failed is another query, around or inside this one. That says nothing
  // about the signature.
  bool silent = !verdict.message.length && !verdict.message.failed;
  if (verdict.answer == ANSWER_FAILED && (silent || !called))
    verdict.kind = OpfxFailureKindInterrupted;
  return verdict;
}

static void build_answer(struct build *build, const void *pointer, void *user) {
  const struct cached *self = user;
  const struct lookup *lookup = pointer;
  const struct probe *probe = &lookup->probe;
  *lookup->missed = true;
  count(self->misses);
  struct record *record = record_create(self->inner->interface->builtin, build);
  if (!record) {
    MlirStringRef message = STR("out of memory");
    build_fail(build, BUILD_TRANSIENT, message.data, message.length);
    return;
  }
  MlirOperation stand_in = bridge_stand_in_create(
      probe->op, self->shape.names, probe->attributes.items, self->shape.count);
  record->callback_verdict =
      call_provider(self, entry_of(probe->op), stand_in, record);
  bridge_stand_in_destroy(stand_in);
  record_leave(record);
}

static bool matches(const void *key, const void *lookup, void *user) {
  return key_matches(key, &((const struct lookup *)lookup)->probe);
}

static void *make_key(const void *lookup, void *user) {
  return key_create(&((const struct lookup *)lookup)->probe);
}

static bool poll_user(void *user) {
  const struct cached *self = user;
  return self->is_interrupted(self->inner->user_data);
}

//===----------------------------------------------------------------------===//
// The provider's methods
//===----------------------------------------------------------------------===//

/// The answer for `op` if it is known. If not, tells the current frame and
/// returns null. Release `*answer` in either case.
static const struct record *look_up(const struct cached *self, MlirOperation op,
                                    struct cache_answer *answer) {
  bool missed = false;
  struct lookup lookup;
  lookup.missed = &missed;
  if (probe_begin(&lookup.probe, &self->shape, op))
    *answer = cache_get(self->cache, lookup.probe.hash, &lookup);
  else
    *answer = (struct cache_answer){BUILD_TRANSIENT, NULL, "out of memory"};
  probe_end(&lookup.probe);
  if (!missed)
    count(self->hits);

  const struct record *record = answer->result;
  if (answer->outcome != BUILD_DONE && !answer->message[0])
    fail_silently();
  else if (answer->outcome != BUILD_DONE)
    opfxAnswerFail(mlirStringRefCreateFromCString(answer->message));
  else if (record->verdict.answer == ANSWER_KNOWN)
    return record;
  else if (record->verdict.answer == ANSWER_ABSENT)
    answer_absent();
  else
    opfxAnswerUnknown();
  return NULL;
}

static void start(MlirOperation op, void *user) {
  const struct cached *self = user;
  bool missed = false;
  struct lookup lookup;
  lookup.missed = &missed;
  if (probe_begin(&lookup.probe, &self->shape, op))
    cache_start(self->cache, lookup.probe.hash, &lookup);
  probe_end(&lookup.probe);
}

/// Turns a position into the operand or result of `op`; false if it has none.
static bool aim(struct effect *effect, MlirOperation op, intptr_t position) {
  bool operand = effect->target_kind == TARGET_OPERAND;
  if (!operand && effect->target_kind != TARGET_RESULT)
    return true;
  if (position < 0 || position >= (operand ? mlirOperationGetNumOperands(op)
                                           : mlirOperationGetNumResults(op))) {
    frame_fail(frame_current(),
               "it reported an effect on %s %ld, which the op does not have",
               operand ? "operand" : "result", (long)position);
    return false;
  }
  if (operand)
    effect->target.operand = mlirOperationGetOpOperand(op, position);
  else
    effect->target.value = mlirOperationGetResult(op, position);
  return true;
}

static void get_effects(MlirOperation op,
                        MlirMemoryEffectInstancesCallback callback,
                        void *callback_data, void *self) {
  struct cache_answer answer;
  const struct record *record = look_up(self, op, &answer);
  for (size_t i = 0; record && i < record->effects.count; i++) {
    struct effect effect = record->effects.items[i].effect;
    if (!aim(&effect, op, record->effects.items[i].position))
      break;
    callback(1, &(MlirMemoryEffectInstance){&effect}, callback_data);
  }
  cache_answer_release(&answer);
}

static MlirSpeculatability get_speculatability(MlirOperation op, void *self) {
  struct cache_answer answer;
  const struct record *record = look_up(self, op, &answer);
  MlirSpeculatability result =
      record ? record->speculatability : MlirSpeculatabilityNotSpeculatable;
  cache_answer_release(&answer);
  return result;
}

static void get_access(MlirOperation op, OpfxAccessCallback callback,
                       void *callback_data, void *self) {
  struct cache_answer answer;
  const struct record *record = look_up(self, op, &answer);
  if (record && record->access)
    callback(record->access, callback_data);
  cache_answer_release(&answer);
}

static void get_aliases(MlirOperation op, OpfxAliasCallback callback,
                        void *callback_data, void *self) {
  struct cache_answer answer;
  const struct record *record = look_up(self, op, &answer);
  for (size_t i = 0; record && i < record->aliases.count; i++)
    callback(&record->aliases.items[i], callback_data);
  cache_answer_release(&answer);
}

static void get_sync(MlirOperation op, OpfxSyncCallback callback,
                     void *callback_data, void *self) {
  struct cache_answer answer;
  const struct record *record = look_up(self, op, &answer);
  if (record && record->sync.size)
    callback(&record->sync, callback_data);
  cache_answer_release(&answer);
}

static const any_method methods[] = {
    [BUILTIN_EFFECTS] = (any_method)get_effects,
    [BUILTIN_SPECULATABILITY] = (any_method)get_speculatability,
    [BUILTIN_ACCESS] = (any_method)get_access,
    [BUILTIN_ALIASING] = (any_method)get_aliases,
    [BUILTIN_SYNC] = (any_method)get_sync,
};

//===----------------------------------------------------------------------===//
// Lifetime
//===----------------------------------------------------------------------===//

static void cached_free(struct cached *self) {
  if (self->cache)
    cache_destroy(self->cache);
  arena_free(&self->arena);
  mem_free(self);
}

static void construct(void *user) {
  struct cached *self = user;
  bridge_attribute_copies_prepare(self->context);
  self->hits = statistics_counter(self->context, "cache", "hits");
  self->misses = statistics_counter(self->context, "cache", "misses");
  if (self->inner->construct)
    self->inner->construct(self->inner->user_data);
}

static void destruct(void *user) {
  struct cached *self = user;
  if (self->inner->destruct)
    self->inner->destruct(self->inner->user_data);
  cached_free(self);
}

static bool copy_string(struct arena *arena, MlirStringRef text,
                        MlirStringRef *copy) {
  copy->length = text.data ? text.length : 0;
  copy->data = arena_copy(arena, text.data ? text.data : "", copy->length);
  return copy->data;
}

static bool copy_shape(struct cached *self, const OpfxAttachOptions *options) {
  if (!options->keyAttributes)
    return true;
  size_t count = (size_t)options->numKeyAttributes;
  MlirStringRef *names = ARENA_NEW(&self->arena, MlirStringRef, count + 1);
  for (size_t i = 0; names && i < count; i++)
    if (!copy_string(&self->arena, options->keyAttributes[i], &names[i]))
      return false;
  self->shape = (struct key_shape){names, count};
  return names;
}

static bool copy_provider(struct cached *self, const struct change *change,
                          const struct callbacks *given) {
  struct provider *inner = self->inner =
      arena_alloc(&self->arena, 1, sizeof *inner + sizeof(any_method));
  if (!inner)
    return false;
  inner->interface = change->interface;
  inner->construct = given->construct;
  inner->destruct = given->destruct;
  inner->user_data = given->user_data;
  inner->methods[0] = given->method;
  return copy_string(&self->arena, change->source, &inner->source);
}

static int64_t timeout_of(const OpfxAttachOptions *options, bool deferred) {
  if (options->timeoutSeconds == 0)
    return deferred ? DEFAULT_DEFERRED_TIMEOUT : NEVER;
  double nanoseconds = options->timeoutSeconds * (double)SECONDS;
  return nanoseconds < (double)NEVER ? (int64_t)nanoseconds : NEVER;
}

/// Null if memory ran out.
static struct cached *cached_create(MlirContext context,
                                    const struct change *change,
                                    const struct callbacks *given,
                                    const OpfxAttachOptions *options,
                                    bool deferred) {
  struct cached *self = mem_calloc(1, sizeof *self);
  if (!self)
    return NULL;
  self->context = context;
  self->deferred = deferred;
  self->is_interrupted = options->isInterrupted;
  struct cache_ops ops = {.matches = matches,
                          .make_key = make_key,
                          .free_key = mem_free,
                          .build = build_answer,
                          .release = record_destroy,
                          .interrupted =
                              options->isInterrupted ? poll_user : NULL};
  self->cache = cache_create(&ops, self,
                             options->cacheLimit ? (size_t)options->cacheLimit
                                                 : DEFAULT_LIMIT,
                             timeout_of(options, deferred));
  if (self->cache && copy_shape(self, options) &&
      copy_provider(self, change, given))
    return self;
  cached_free(self);
  return NULL;
}

/// Why the provider cannot be cached, or null. Fills in `given` if it can.
static const char *check(const struct change *change,
                         const OpfxAttachOptions *options,
                         struct callbacks *given) {
  if (change->interface->builtin > BUILTIN_SYNC)
    return "only a provider of a built-in interface can be cached or deferred";
  memcpy(given, change->callbacks, sizeof *given);
  if (!given->method)
    return "the provider's method is null";
  if (options->numKeyAttributes < 0 ||
      (options->numKeyAttributes && !options->keyAttributes))
    return "numKeyAttributes is negative, or keyAttributes is null";
  if (options->cacheLimit < 0)
    return "cacheLimit is negative";
  if (!(options->timeoutSeconds >= 0))
    return "timeoutSeconds is negative or not a number";
  return NULL;
}

bool cached_apply(MlirContext context, const struct change *change,
                  const OpfxAttachOptions *options, bool deferred) {
  struct callbacks given;
  const char *fault = check(change, options, &given);
  struct cached *self =
      fault ? NULL : cached_create(context, change, &given, options, deferred);
  if (!self) {
    emit_error(mlirLocationUnknownGet(context), "cannot attach to '%.*s': %s",
               STR_ARG(change->op_name), fault ? fault : "out of memory");
    return false;
  }
  struct callbacks wrapper = {construct, destruct,
                              methods[change->interface->builtin], self};
  struct change wrapped = *change;
  wrapped.callbacks = &wrapper;
  wrapped.start = deferred ? start : NULL;
  if (registry_apply(context, &wrapped, 1))
    return true;
  cached_free(self);
  return false;
}
