#include "cache/cache.h"

#include "support/memory.h"

#include <pthread.h>

enum { FIRST_CAPACITY = 16, MAX_ATTEMPTS = 2 };

struct cache_entry {
  uint64_t hash;
  void *key;
  /// `attempt`, once that is known to be done or failed for good.
  _Atomic(struct build *) settled;
  /// Null while the entry is initial. Holds a reference.
  struct build *attempt;
  /// An entry beyond the limit is temporary. It is listed while it has users,
  /// so that they share one build, and a build that asks for it is noticed.
  bool is_temporary;
  size_t users;
  struct cache_entry *next_temporary;
};

/// Open addressing, at most half full. A slot is written once.
struct slots {
  /// Kept because a reader may still be in it.
  struct slots *outgrown;
  size_t capacity;
  _Atomic(struct cache_entry *) at[];
};

struct cache {
  _Atomic(struct slots *) slots;
  struct cache_ops ops;
  void *user;
  size_t limit;
  int64_t timeout;
  /// Guards all that changes. Of the callbacks, only `matches` runs under it.
  pthread_mutex_t lock;
  size_t count;
  struct cache_entry *temporaries;
};

/// One thread's way through a miss.
struct cache_query {
  struct cache *cache;
  uint64_t hash;
  const void *probe;
  struct cache_entry *entry;
  /// The attempt that the query has joined. Holds a reference.
  struct build *build;
};

//===----------------------------------------------------------------------===//
// Entries
//===----------------------------------------------------------------------===//

static struct cache_entry *find_kept(struct cache *cache, uint64_t hash,
                                     const void *probe) {
  struct slots *slots =
      atomic_load_explicit(&cache->slots, memory_order_acquire);
  if (!slots)
    return NULL;
  for (uint64_t i = hash;; i++) {
    struct cache_entry *entry = atomic_load_explicit(
        &slots->at[i & (slots->capacity - 1)], memory_order_acquire);
    if (!entry || (entry->hash == hash &&
                   cache->ops.matches(entry->key, probe, cache->user)))
      return entry;
  }
}

static void place(struct slots *slots, struct cache_entry *entry) {
  uint64_t i = entry->hash;
  while (atomic_load(&slots->at[i & (slots->capacity - 1)]))
    i++;
  atomic_store_explicit(&slots->at[i & (slots->capacity - 1)], entry,
                        memory_order_release);
}

/// Under the lock. False past the limit, or if memory ran out.
static bool keep(struct cache *cache, struct cache_entry *entry) {
  if (cache->count >= cache->limit)
    return false;
  struct slots *slots = atomic_load(&cache->slots);
  if (!slots || cache->count >= slots->capacity / 2) {
    struct slots *old = slots;
    size_t capacity = old ? old->capacity * 2 : FIRST_CAPACITY;
    slots = mem_calloc(1, sizeof *slots + capacity * sizeof slots->at[0]);
    if (!slots)
      return false;
    slots->outgrown = old;
    slots->capacity = capacity;
    for (size_t i = 0; old && i < old->capacity; i++)
      if (atomic_load(&old->at[i]))
        place(slots, atomic_load(&old->at[i]));
    atomic_store(&cache->slots, slots);
  }
  place(slots, entry);
  cache->count++;
  return true;
}

/// Under the lock.
static struct cache_entry *find_any(const struct cache_query *query) {
  struct cache *cache = query->cache;
  for (struct cache_entry *entry = cache->temporaries; entry;
       entry = entry->next_temporary)
    if (entry->hash == query->hash &&
        cache->ops.matches(entry->key, query->probe, cache->user))
      return entry;
  return find_kept(cache, query->hash, query->probe);
}

static void free_entry(struct cache *cache, struct cache_entry *entry) {
  if (entry->attempt)
    build_release(entry->attempt);
  cache->ops.free_key(entry->key);
  mem_free(entry);
}

/// Finds or adds the query's entry; false if memory ran out.
static bool enter(struct cache_query *query) {
  struct cache *cache = query->cache;
  if (query->entry)
    return true;
  struct cache_entry *fresh = mem_calloc(1, sizeof *fresh);
  if (!fresh)
    return false;
  fresh->hash = query->hash;
  fresh->key = cache->ops.make_key(query->probe, cache->user);
  if (!fresh->key) {
    mem_free(fresh);
    return false;
  }

  pthread_mutex_lock(&cache->lock);
  struct cache_entry *found = find_any(query);
  if (!found && !keep(cache, fresh)) {
    fresh->is_temporary = true;
    fresh->next_temporary = cache->temporaries;
    cache->temporaries = fresh;
  }
  query->entry = found ? found : fresh;
  query->entry->users += query->entry->is_temporary;
  pthread_mutex_unlock(&cache->lock);
  if (found)
    free_entry(cache, fresh);
  return true;
}

static void leave(struct cache_query *query) {
  struct cache *cache = query->cache;
  struct cache_entry *entry = query->entry;
  if (!entry || !entry->is_temporary)
    return;
  pthread_mutex_lock(&cache->lock);
  bool last = !--entry->users;
  if (last) {
    struct cache_entry **link = &cache->temporaries;
    while (*link != entry)
      link = &(*link)->next_temporary;
    *link = entry->next_temporary;
  }
  pthread_mutex_unlock(&cache->lock);
  if (last)
    free_entry(cache, entry);
}

//===----------------------------------------------------------------------===//
// Attempts
//===----------------------------------------------------------------------===//

static void call_builder(void *argument) {
  struct cache_query *query = argument;
  query->cache->ops.build(query->build, query->probe, query->cache->user);
}

/// An attempt that was begun ahead may be interrupted with no query to record
/// that.
static bool was_interrupted(const struct build *build) {
  return async_state(build->value) != ASYNC_UNAVAILABLE &&
         build->outcome == BUILD_INTERRUPTED;
}

/// Joins the entry's attempt, which this thread makes if the entry is initial.
/// Returns whether it did. `query->build` is null if memory ran out.
static bool join(struct cache_query *query) {
  struct cache *cache = query->cache;
  struct cache_entry *entry = query->entry;
  pthread_mutex_lock(&cache->lock);
  struct build *previous = entry->attempt;
  bool initial = !previous || was_interrupted(previous);
  if (initial)
    entry->attempt = build_create(cache->timeout, cache->ops.release);
  query->build = entry->attempt;
  if (query->build)
    build_retain(query->build);
  pthread_mutex_unlock(&cache->lock);
  if (initial && previous)
    build_release(previous);
  if (initial && query->build)
    build_run(query->build, call_builder, query);
  return initial;
}

/// Makes the entry show how the finished attempt went.
static void record(struct cache_query *query) {
  struct cache_entry *entry = query->entry;
  struct build *build = query->build;
  if (build->outcome == BUILD_DONE || build->outcome == BUILD_FAILED) {
    atomic_store_explicit(&entry->settled, build, memory_order_release);
    return;
  }
  pthread_mutex_lock(&query->cache->lock);
  bool current = entry->attempt == build;
  if (current)
    entry->attempt = NULL;
  pthread_mutex_unlock(&query->cache->lock);
  if (current)
    build_release(build);
}

static struct cache_answer answer_of(const struct build *build) {
  return (struct cache_answer){
      .outcome = build->outcome,
      .result = build->result,
      .message = build->outcome == BUILD_DONE ? NULL : build_message(build)};
}

static struct cache_answer attempt(struct cache_query *query) {
  struct cache *cache = query->cache;
  struct cache_answer answer = {BUILD_TRANSIENT, NULL, "out of memory", NULL};
  if (!enter(query))
    return answer;
  bool built_here = join(query);
  if (!query->build)
    return answer;

  switch (build_wait(query->build, cache->ops.interrupted, cache->user)) {
  case WAIT_FINISHED:
    record(query);
    answer = answer_of(query->build);
    // Another thread's interruption is no reason for this one to stop.
    if (answer.outcome == BUILD_INTERRUPTED && !built_here)
      answer.outcome = BUILD_TRANSIENT;
    break;
  case WAIT_CYCLE:
    answer.outcome = BUILD_FAILED;
    answer.message = "the answer depends on itself: computing it asked for the "
                     "same cache key";
    break;
  case WAIT_INTERRUPTED:
    answer.outcome = BUILD_INTERRUPTED;
    answer.message = "";
    break;
  }
  answer.held = query->build;
  return answer;
}

//===----------------------------------------------------------------------===//
// The interface
//===----------------------------------------------------------------------===//

struct cache *cache_create(const struct cache_ops *ops, void *user,
                           size_t limit, int64_t timeout) {
  struct cache *cache = mem_calloc(1, sizeof *cache);
  if (!cache)
    return NULL;
  cache->ops = *ops;
  cache->user = user;
  cache->limit = limit;
  cache->timeout = timeout;
  pthread_mutex_init(&cache->lock, NULL);
  return cache;
}

void cache_destroy(struct cache *cache) {
  struct slots *slots = atomic_load(&cache->slots);
  for (size_t i = 0; slots && i < slots->capacity; i++)
    if (atomic_load(&slots->at[i]))
      free_entry(cache, atomic_load(&slots->at[i]));
  while (slots) {
    struct slots *outgrown = slots->outgrown;
    mem_free(slots);
    slots = outgrown;
  }
  pthread_mutex_destroy(&cache->lock);
  mem_free(cache);
}

struct cache_answer cache_get(struct cache *cache, uint64_t hash,
                              const void *probe) {
  struct cache_entry *entry = find_kept(cache, hash, probe);
  const struct build *settled =
      entry ? atomic_load_explicit(&entry->settled, memory_order_acquire)
            : NULL;
  if (settled)
    return answer_of(settled);

  struct cache_query query = {cache, hash, probe, entry, NULL};
  struct cache_answer answer = attempt(&query);
  for (int i = 1; i < MAX_ATTEMPTS && answer.outcome == BUILD_TRANSIENT; i++) {
    cache_answer_release(&answer);
    answer = attempt(&query);
  }
  leave(&query);
  return answer;
}

void cache_start(struct cache *cache, uint64_t hash, const void *probe) {
  struct cache_query query = {cache, hash, probe, find_kept(cache, hash, probe),
                              NULL};
  if (query.entry && atomic_load(&query.entry->settled))
    return;
  if (enter(&query) && !query.entry->is_temporary)
    join(&query);
  if (query.build)
    build_release(query.build);
  leave(&query);
}
