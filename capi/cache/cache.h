// A cache that builds each entry once, however many threads ask.
//
// An entry is initial, in progress, done or failed. The first thread to find it
// initial builds it, outside any lock, and the others wait. A hit takes no lock
// and writes to no shared memory, which is why entries last as long as the
// cache.

#ifndef OPFX_CACHE_CACHE_H
#define OPFX_CACHE_CACHE_H

#include "cache/build.h"

/// A query brings a *probe*; an entry keeps a *key* made from one.
struct cache_ops {
  /// May run under the cache's lock.
  bool (*matches)(const void *key, const void *probe, void *user);
  /// Null if memory ran out.
  void *(*make_key)(const void *probe, void *user);
  void (*free_key)(void *key);
  /// Finishes `build`, now or later and from any thread.
  void (*build)(struct build *build, const void *probe, void *user);
  /// Runs once for each result, after its last user: perhaps on another thread,
  /// and perhaps after the cache is gone.
  void (*release)(void *result);
  /// May be null. Polled before and during a wait, which ends if it returns
  /// true.
  bool (*interrupted)(void *user);
};

struct cache_answer {
  enum build_outcome outcome;
  /// For BUILD_DONE.
  const void *result;
  /// For any other outcome. Empty if the wait was interrupted.
  const char *message;
  /// What keeps those two alive, if the cache does not.
  struct build *held;
};

struct cache;

/// Keeps up to `limit` entries. `timeout` is the nanoseconds that a build may
/// take, or NEVER. `ops` is copied. Null if memory ran out.
struct cache *cache_create(const struct cache_ops *ops, void *user,
                           size_t limit, int64_t timeout);

/// No query may be in progress, but builds may be.
void cache_destroy(struct cache *cache);

/// Answers, with at most two attempts. Release the answer, before the cache.
struct cache_answer cache_get(struct cache *cache, uint64_t hash,
                              const void *probe);

static inline void cache_answer_release(const struct cache_answer *answer) {
  if (answer->held)
    build_release(answer->held);
}

/// Begins the build of an initial entry, if the cache can keep it, and does not
/// wait. That is the first attempt of the query that follows.
void cache_start(struct cache *cache, uint64_t hash, const void *probe);

#endif
