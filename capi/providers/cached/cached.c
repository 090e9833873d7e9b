#include "providers/cached/cached.h"

#include "async/clock.h"
#include "cache/cache.h"
#include "interfaces/ask.h"
#include "mlir-c/Opfx/Deferred.h"
#include "providers/cached/key.h"
#include "providers/cached/record.h"
#include "registry/statistics.h"
#include "support/arena.h"

enum { DEFAULT_LIMIT = 1 << 16 };
#define DEFAULT_DEFERRED_TIMEOUT (30 * SECONDS)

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
  /// Holds the shape's names.
  struct arena arena;
};

/// What the cache gets as its probe.
struct cached_lookup {
  struct key_probe probe;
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

struct cached_call {
  struct frame frame;
  OpfxFailureKind failure_kind;
};

/// The innermost call of a cached provider on this thread.
static _Thread_local struct cached_call *current_call;

/// For a failure that the host knows of already.
static void fail_silently(void) {
  struct frame *frame = frame_current();
  if (frame)
    frame->answer = ANSWER_FAILED;
}

void opfxAnswerFailWithKind(OpfxFailureKind kind, MlirStringRef message) {
  struct cached_call *call = current_call;
  if (call && &call->frame == frame_current() &&
      call->frame.answer != ANSWER_FAILED)
    call->failure_kind = kind;
  if (kind == OpfxFailureKindInterrupted && !message.length)
    fail_silently();
  else
    opfxAnswerFail(message);
}

static void take_part(const void *part, void *user) {
  struct record *record = user;
  struct any_part recorded;
  if (record->descriptor->record)
    record->descriptor->record(part, &recorded);
  record_add(record, record->descriptor->record ? &recorded : part);
}

static void ask_for_later(struct frame *frame, struct record *record) {
  typedef void (*request)(MlirOperation, OpfxDeferredAnswer, void *);
  record->parties++;
  ((request)frame->provider->methods[0])(
      frame->op, (OpfxDeferredAnswer){record}, frame->provider->user_data);
}

static struct answer_status call_provider(const struct cached *self,
                                          const struct entry *entry,
                                          MlirOperation stand_in,
                                          struct record *record) {
  struct cached_call call = {.failure_kind = OpfxFailureKindPermanent};
  struct cached_call *outer = current_call;
  current_call = &call;
  bool called = frame_begin(&call.frame, stand_in, entry, self->inner);
  call.frame.is_recording = true;
  if (called && self->deferred)
    ask_for_later(&call.frame, record);
  else if (called)
    ask_in_frame(&call.frame, take_part, record);
  current_call = outer;

  struct answer_status status = {frame_end_quietly(&call.frame),
                                 call.failure_kind, call.frame.message};
  // A failure with no message comes from an enclosing or a nested query, and
  // not from this signature, so the cache must not remember it.
  bool silent = !status.message.length && !status.message.failed;
  if (status.answer == ANSWER_FAILED && (silent || !called))
    status.kind = OpfxFailureKindInterrupted;
  return status;
}

static void build_answer(struct build *build, const void *pointer, void *user) {
  const struct cached *self = user;
  const struct cached_lookup *lookup = pointer;
  const struct key_probe *probe = &lookup->probe;
  *lookup->missed = true;
  count(self->misses);
  struct record *record =
      record_create(descriptor_of(self->inner->interface), build);
  if (!record) {
    MlirStringRef message = STR("out of memory");
    build_fail(build, BUILD_TRANSIENT, message.data, message.length);
    return;
  }
  MlirOperation stand_in = bridge_signature_op_create(
      probe->op, self->shape.names, probe->attributes.items, self->shape.count);
  record->callback_status =
      call_provider(self, entry_of(probe->op), stand_in, record);
  bridge_signature_op_destroy(stand_in);
  record_leave(record);
}

static bool matches(const void *key, const void *lookup, void *user) {
  return key_matches(key, &((const struct cached_lookup *)lookup)->probe);
}

static void *make_key(const void *lookup, void *user) {
  return key_create(&((const struct cached_lookup *)lookup)->probe);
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
  struct cached_lookup lookup;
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
  else if (record->status.answer == ANSWER_KNOWN)
    return record;
  else if (record->status.answer == ANSWER_ABSENT)
    answer_absent();
  else
    opfxAnswerUnknown();
  return NULL;
}

static void start(MlirOperation op, void *user) {
  const struct cached *self = user;
  bool missed = false;
  struct cached_lookup lookup;
  lookup.missed = &missed;
  if (probe_begin(&lookup.probe, &self->shape, op))
    cache_start(self->cache, lookup.probe.hash, &lookup);
  probe_end(&lookup.probe);
}

static void replay_part(const struct descriptor *descriptor, MlirOperation op,
                        const void *recorded, part_sink sink, void *user) {
  struct any_part part;
  struct text scratch = {0};
  const char *fault = descriptor->replay(op, recorded, &part, &scratch);
  if (!fault) {
    sink(&part, user);
    return;
  }
  frame_fail(frame_current(), "it reported %s", fault);
  text_free(&scratch);
}

static void replay(MlirOperation op, part_sink sink, void *user, void *self) {
  struct cache_answer answer;
  const struct record *record = look_up(self, op, &answer);
  for (size_t i = 0; record && i < record->parts.count; i++)
    if (record->descriptor->replay)
      replay_part(record->descriptor, op, &record->parts.items[i], sink, user);
    else
      sink(&record->parts.items[i], user);
  cache_answer_release(&answer);
}

//===----------------------------------------------------------------------===//
// Lifetime
//===----------------------------------------------------------------------===//

static void cached_free(struct cached *self) {
  if (self->cache)
    cache_destroy(self->cache);
  mem_free(self->inner);
  arena_free(&self->arena);
  mem_free(self);
}

static void construct(void *user) {
  struct cached *self = user;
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

static int64_t timeout_of(const OpfxAttachOptions *options, bool deferred) {
  if (options->timeoutSeconds == 0)
    return deferred ? DEFAULT_DEFERRED_TIMEOUT : NEVER;
  double nanoseconds = options->timeoutSeconds * (double)SECONDS;
  return nanoseconds < (double)NEVER ? (int64_t)nanoseconds : NEVER;
}

/// Null if memory ran out.
static struct cached *cached_create(MlirContext context,
                                    const struct change *change,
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
      (self->inner = provider_create(change)))
    return self;
  cached_free(self);
  return NULL;
}

/// Why the provider cannot be cached, or null.
static const char *check(const struct change *change,
                         const OpfxAttachOptions *options) {
  if (!descriptor_of(change->interface))
    return "only a provider of a built-in interface can be cached or deferred";
  struct answer_callbacks given;
  memcpy(&given, change->callbacks, sizeof given);
  if (!given.method)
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
  const char *fault = check(change, options);
  struct cached *self =
      fault ? NULL : cached_create(context, change, options, deferred);
  if (!self) {
    emit_error(mlirLocationUnknownGet(context), "cannot attach to '%.*s': %s",
               STR_ARG(change->op_name), fault ? fault : "out of memory");
    return false;
  }
  struct answer_callbacks wrapper = {construct, destruct, (any_method)replay,
                                     self};
  struct change wrapped = *change;
  wrapped.callbacks = &wrapper;
  wrapped.is_internal = true;
  wrapped.start = deferred ? start : NULL;
  if (registry_apply(context, &wrapped, 1))
    return true;
  cached_free(self);
  return false;
}
