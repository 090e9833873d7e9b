#include "async/value.h"

#include "async/block.h"
#include "async/clock.h"
#include "async/pool.h"
#include "support/memory.h"

#include <stdalign.h>
#include <string.h>

enum {
  /// The low bits of a state word. The others point to the newest waiter.
  STATE_BITS = 3,
  HAS_SLEEPERS = 4,
  TAG_BITS = 7,

  MAX_NESTING = 32,
  /// A blocking wait polls this often, so many nanoseconds apart, first.
  POLL_ROUNDS = 8,
  POLL_PAUSE = 1000,
  WIDEST_REGISTER = 64,
  SMALL_STORAGE = alignof(max_align_t),
  /// From this size, calloc can give pages that need no clearing.
  LARGE_STORAGE = 4096,
};

struct waiter {
  alignas(TAG_BITS + 1) struct waiter *next;
  /// Null if `argument` is a group that the value is a member of.
  void (*resume)(void *argument);
  void *argument;
};

struct async_value {
  _Atomic int64_t references;
  _Atomic uintptr_t word;
  void *storage;
  void (*destroy)(void *storage);
  /// Most values have one waiter at most, which then needs no allocation.
  struct waiter own_waiter;
  atomic_bool own_waiter_taken;
  bool is_small;
  /// While the value is in a thread's backlog: its waiters and its successor.
  struct waiter *due;
  struct async_value *next_due;
};

/// A token, or a value whose storage fits in a block.
struct small_value {
  struct async_value value;
  alignas(SMALL_STORAGE) char storage[SMALL_STORAGE];
};

_Static_assert(sizeof(struct small_value) <= BLOCK_SIZE,
               "a block is too small");

/// The storage of a group.
struct members {
  _Atomic int64_t added, missing;
  atomic_bool failed;
};

/// The continuations that are running on a thread, and the complete values
/// whose own would have nested too deep.
struct continuations {
  int depth;
  struct async_value *first_due, *last_due;
};

static _Thread_local struct continuations this_nesting;

//===----------------------------------------------------------------------===//
// Lifetime
//===----------------------------------------------------------------------===//

static struct async_value *initialize(struct async_value *value, void *storage,
                                      void (*destroy)(void *)) {
  atomic_init(&value->references, 2);
  atomic_init(&value->word, ASYNC_UNAVAILABLE);
  atomic_init(&value->own_waiter_taken, false);
  value->is_small = false;
  value->storage = storage;
  value->destroy = destroy;
  return value;
}

static struct async_value *create_small(void (*destroy)(void *)) {
  struct small_value *small = block_alloc();
  if (!small)
    return NULL;
  memset(small->storage, 0, sizeof small->storage);
  initialize(&small->value, small->storage, destroy)->is_small = true;
  return &small->value;
}

struct async_value *async_token_create(void) { return create_small(NULL); }

struct async_value *async_value_create_aligned(size_t size, size_t alignment,
                                               void (*destroy)(void *)) {
  struct async_value *value;
  size_t padding = alignment > alignof(struct async_value)
                       ? alignment - alignof(struct async_value)
                       : 0;
  size_t bytes;
  if (__builtin_add_overflow(sizeof *value + padding, size, &bytes))
    return NULL;
  bool large = size >= LARGE_STORAGE;
  value = large ? mem_calloc(1, bytes) : mem_alloc(bytes);
  if (!value)
    return NULL;
  char *storage = (char *)(value + 1);
  storage += -(uintptr_t)storage & (alignment - 1);
  if (!large)
    memset(storage, 0, size);
  return initialize(value, storage, destroy);
}

struct async_value *async_value_create(size_t size, void (*destroy)(void *)) {
  if (size <= SMALL_STORAGE)
    return create_small(destroy);
  // A type's alignment divides its size. A size without its tail padding is
  // provided for too, up to the widest register.
  size_t alignment = size & -size;
  while (alignment < size && alignment < WIDEST_REGISTER)
    alignment *= 2;
  return async_value_create_aligned(size, alignment, destroy);
}

void async_retain(struct async_value *value, int64_t count) {
  atomic_fetch_add_explicit(&value->references, count, memory_order_relaxed);
}

void async_release(struct async_value *value, int64_t count) {
  // The holder of all references has nobody to race with.
  if (atomic_load_explicit(&value->references, memory_order_acquire) != count &&
      atomic_fetch_sub_explicit(&value->references, count,
                                memory_order_acq_rel) != count)
    return;
  if (value->destroy)
    value->destroy(value->storage);
  (value->is_small ? block_free : mem_free)(value);
}

void *async_storage(struct async_value *value) { return value->storage; }

enum async_state async_state(struct async_value *value) {
  return (enum async_state)(
      atomic_load_explicit(&value->word, memory_order_acquire) & STATE_BITS);
}

//===----------------------------------------------------------------------===//
// Completion
//===----------------------------------------------------------------------===//

static struct waiter *waiters_of(uintptr_t word) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the word is a tagged pointer.
  return (struct waiter *)(word & ~(uintptr_t)TAG_BITS);
}

static void free_waiter(struct async_value *value, struct waiter *waiter) {
  if (waiter != &value->own_waiter)
    mem_free(waiter);
}

static void member_completed(struct async_value *group, enum async_state state);

/// Takes the waiters newest first, and the completer's reference.
static void run_waiters(struct async_value *value, struct waiter *newest) {
  struct waiter *oldest = NULL;
  while (newest) {
    struct waiter *next = newest->next;
    newest->next = oldest;
    oldest = newest;
    newest = next;
  }
  while (oldest) {
    struct waiter waiter = *oldest;
    free_waiter(value, oldest);
    oldest = waiter.next;
    if (waiter.resume)
      waiter.resume(waiter.argument);
    else
      member_completed(waiter.argument, async_state(value));
  }
  async_release(value, 1);
}

static void run_backlog(struct continuations *nesting) {
  while (nesting->first_due) {
    struct async_value *value = nesting->first_due;
    nesting->first_due = value->next_due;
    run_waiters(value, value->due);
  }
}

static void leave_level(struct continuations *nesting) {
  run_backlog(nesting);
  nesting->depth--;
}

static void dispatch(struct async_value *value, struct waiter *waiters) {
  struct continuations *nesting = &this_nesting;
  if (nesting->depth < MAX_NESTING) {
    nesting->depth++;
    run_waiters(value, waiters);
    leave_level(nesting);
    return;
  }
  value->due = waiters;
  value->next_due = NULL;
  if (nesting->first_due)
    nesting->last_due->next_due = value;
  else
    nesting->first_due = value;
  nesting->last_due = value;
}

bool async_complete(struct async_value *value, enum async_state state) {
  uintptr_t word = ASYNC_UNAVAILABLE;
  while (!atomic_compare_exchange_weak_explicit(
      &value->word, &word, state, memory_order_acq_rel, memory_order_relaxed))
    if (word & STATE_BITS)
      return false;
  if (word & HAS_SLEEPERS)
    wake_all(&value->word);
  if (waiters_of(word))
    dispatch(value, waiters_of(word));
  else
    async_release(value, 1);
  return true;
}

//===----------------------------------------------------------------------===//
// Awaiting
//===----------------------------------------------------------------------===//

/// True if the completer will call the waiter. False if the value is complete,
/// which for want of memory this may have waited for.
static bool add_waiter(struct async_value *value, void (*resume)(void *),
                       void *argument) {
  uintptr_t word = atomic_load_explicit(&value->word, memory_order_acquire);
  if (word & STATE_BITS)
    return false;
  struct waiter *waiter = atomic_exchange_explicit(&value->own_waiter_taken,
                                                   true, memory_order_relaxed)
                              ? mem_alloc(sizeof *waiter)
                              : &value->own_waiter;
  if (!waiter) {
    async_wait(value, NEVER);
    return false;
  }
  waiter->resume = resume;
  waiter->argument = argument;
  do {
    waiter->next = waiters_of(word);
    if (atomic_compare_exchange_weak_explicit(
            &value->word, &word, (uintptr_t)waiter | (word & HAS_SLEEPERS),
            memory_order_acq_rel, memory_order_acquire))
      return true;
  } while (!(word & STATE_BITS));
  free_waiter(value, waiter);
  return false;
}

static void release_stored(void *storage) {
  async_release(*(struct async_value **)storage, 1);
}

/// Puts a continuation of a complete value in the thread's backlog, and keeps
/// the value until it has run. False if memory ran out.
static bool postpone(struct async_value *value, void (*resume)(void *),
                     void *argument) {
  struct async_value *carrier =
      async_value_create(sizeof(void *), release_stored);
  if (!carrier)
    return false;
  async_retain(value, 1);
  *(struct async_value **)carrier->storage = value;
  atomic_init(&carrier->references, 1);
  carrier->own_waiter = (struct waiter){NULL, resume, argument};
  dispatch(carrier, &carrier->own_waiter);
  return true;
}

void async_then(struct async_value *value, void (*resume)(void *),
                void *argument) {
  if (add_waiter(value, resume, argument))
    return;
  struct continuations *nesting = &this_nesting;
  if (nesting->depth >= MAX_NESTING && postpone(value, resume, argument))
    return;
  nesting->depth++;
  resume(argument);
  leave_level(nesting);
}

static bool is_pending(struct async_value *value) {
  return async_state(value) == ASYNC_UNAVAILABLE;
}

static bool is_past(int64_t deadline) {
  return deadline != NEVER && clock_now() >= deadline;
}

__attribute__((noinline)) static void block(struct async_value *value,
                                            int64_t deadline) {
  // The backlog may hold what completes the value, and other threads may be
  // waiting for the rest of it.
  run_backlog(&this_nesting);
  if (is_past(deadline))
    return;
  for (int i = 0; i < POLL_ROUNDS && is_pending(value); i++) {
    if (pool_has_own_tasks())
      break;
    linger(POLL_PAUSE);
  }
  while (is_pending(value) && !is_past(deadline)) {
    if (!pool_before_blocking() && pool_run_one()) {
      run_backlog(&this_nesting);
      continue;
    }
    uintptr_t word = atomic_fetch_or(&value->word, HAS_SLEEPERS);
    if (!(word & STATE_BITS))
      pool_sleep_on(&value->word, word | HAS_SLEEPERS, STATE_BITS, deadline);
  }
}

enum async_state async_wait(struct async_value *value, int64_t deadline) {
  if (is_pending(value))
    block(value, deadline);
  return async_state(value);
}

//===----------------------------------------------------------------------===//
// Groups
//===----------------------------------------------------------------------===//

struct async_value *async_group_create(int64_t size) {
  struct async_value *group = async_value_create_aligned(
      sizeof(struct members), alignof(struct members), NULL);
  if (!group)
    return NULL;
  struct members *members = group->storage;
  atomic_init(&members->missing, size > 0 ? size : 0);
  atomic_init(&group->references, 1);
  atomic_init(&group->word, size > 0 ? ASYNC_UNAVAILABLE : ASYNC_AVAILABLE);
  return group;
}

bool async_group_has_error(struct async_value *group) {
  struct members *members = group->storage;
  return atomic_load(&members->failed);
}

/// Takes the member's reference to the group.
static void member_completed(struct async_value *group,
                             enum async_state state) {
  struct members *members = group->storage;
  if (state == ASYNC_ERROR)
    atomic_store(&members->failed, true);
  if (atomic_fetch_sub(&members->missing, 1) != 1)
    async_release(group, 1);
  else
    async_complete(group, async_group_has_error(group) ? ASYNC_ERROR
                                                       : ASYNC_AVAILABLE);
}

int64_t async_group_add(struct async_value *group, struct async_value *member) {
  struct members *members = group->storage;
  int64_t rank =
      atomic_fetch_add_explicit(&members->added, 1, memory_order_relaxed);
  async_retain(group, 1);
  if (!add_waiter(member, NULL, group))
    member_completed(group, async_state(member));
  return rank;
}
