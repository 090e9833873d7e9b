// Accesses to `top` and `bottom` are sequentially consistent. The algorithm
// needs that between a pop and a steal, and the pool needs it between a push
// and a worker that goes to sleep.

#include "async/deque.h"

#include "support/memory.h"

enum { FIRST_CAPACITY = 256 };

/// Atomic, as a thief that is about to lose its race may read a cell while the
/// owner reuses it.
struct cell {
  _Atomic(void (*)(void *)) run;
  _Atomic(void *) argument;
};

struct ring {
  /// Kept because a thief may still be reading it. All of them together are
  /// smaller than this one.
  struct ring *outgrown;
  int64_t capacity;
  struct cell cells[];
};

static struct task ring_get(struct ring *ring, int64_t index) {
  struct cell *cell = &ring->cells[index & (ring->capacity - 1)];
  return (struct task){
      atomic_load_explicit(&cell->run, memory_order_relaxed),
      atomic_load_explicit(&cell->argument, memory_order_relaxed)};
}

static void ring_set(struct ring *ring, int64_t index, struct task task) {
  struct cell *cell = &ring->cells[index & (ring->capacity - 1)];
  atomic_store_explicit(&cell->run, task.run, memory_order_relaxed);
  atomic_store_explicit(&cell->argument, task.argument, memory_order_relaxed);
}

bool deque_reserve(struct deque *deque, size_t count) {
  struct ring *old = atomic_load_explicit(&deque->ring, memory_order_relaxed);
  int64_t bottom = atomic_load_explicit(&deque->bottom, memory_order_relaxed);
  int64_t end = bottom + (int64_t)count;
  if (old && end - deque->known_top <= old->capacity)
    return true;
  int64_t top = deque->known_top = atomic_load(&deque->top);
  if (old && end - top <= old->capacity)
    return true;

  int64_t capacity = old ? old->capacity : FIRST_CAPACITY;
  while (capacity < end - top)
    capacity *= 2;
  struct ring *ring =
      mem_calloc(1, sizeof *ring + (size_t)capacity * sizeof(struct cell));
  if (!ring)
    return false;
  ring->outgrown = old;
  ring->capacity = capacity;
  for (int64_t i = top; old && i < bottom; i++)
    ring_set(ring, i, ring_get(old, i));
  atomic_store_explicit(&deque->ring, ring, memory_order_release);
  return true;
}

void deque_push(struct deque *deque, const struct task *tasks, size_t count) {
  struct ring *ring = atomic_load_explicit(&deque->ring, memory_order_relaxed);
  int64_t bottom = atomic_load_explicit(&deque->bottom, memory_order_relaxed);
  for (size_t i = 0; i < count; i++)
    ring_set(ring, bottom++, tasks[i]);
  atomic_store(&deque->bottom, bottom);
}

bool deque_pop(struct deque *deque, struct task *task) {
  if (deque_is_empty(deque))
    return false;
  int64_t last = atomic_load_explicit(&deque->bottom, memory_order_relaxed) - 1;
  atomic_store(&deque->bottom, last);
  int64_t top = atomic_load(&deque->top);
  *task =
      ring_get(atomic_load_explicit(&deque->ring, memory_order_relaxed), last);
  if (top < last)
    return true;
  bool won =
      top == last && atomic_compare_exchange_strong(&deque->top, &top, top + 1);
  atomic_store(&deque->bottom, last + 1);
  return won;
}

size_t deque_steal(struct deque *deque, struct task *tasks, size_t limit) {
  for (;;) {
    int64_t top = atomic_load(&deque->top);
    int64_t available = atomic_load(&deque->bottom) - top;
    if (available <= 0)
      return 0;
    size_t count = (size_t)(available + 1) / 2;
    if (count > limit)
      count = limit;
    struct ring *ring =
        atomic_load_explicit(&deque->ring, memory_order_acquire);
    for (size_t i = 0; i < count; i++)
      tasks[i] = ring_get(ring, top + (int64_t)i);
    if (atomic_compare_exchange_strong(&deque->top, &top, top + (int64_t)count))
      return count;
  }
}
