// A growing Chase-Lev deque of tasks. One thread at a time pushes and pops at
// the bottom; any thread steals from the top.

#ifndef OPFX_ASYNC_DEQUE_H
#define OPFX_ASYNC_DEQUE_H

#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CACHE_LINE = 64 };

struct task {
  void (*run)(void *argument);
  void *argument;
};

/// A zeroed deque is empty. It is never freed.
struct deque {
  alignas(CACHE_LINE) _Atomic int64_t top;
  alignas(CACHE_LINE) _Atomic int64_t bottom;
  _Atomic(struct ring *) ring;
  /// The owner's last sight of `top`, which spares it the thieves' cache line.
  int64_t known_top;
};

/// Makes room for `count` more tasks; false if memory ran out.
bool deque_reserve(struct deque *deque, size_t count);

/// Needs reserved room. The last of `tasks` becomes the newest.
void deque_push(struct deque *deque, const struct task *tasks, size_t count);

/// Takes the newest task.
bool deque_pop(struct deque *deque, struct task *task);

/// Takes the oldest tasks, oldest first: half of them, but at least one and at
/// most `limit`. A limit above one is safe only if the deque is never popped.
/// Returns zero only if the deque was empty.
size_t deque_steal(struct deque *deque, struct task *tasks, size_t limit);

static inline bool deque_is_empty(struct deque *deque) {
  return atomic_load(&deque->top) >= atomic_load(&deque->bottom);
}

#endif
