// There is one seat for each CPU, and a seat has a deque. A thread needs a seat
// to take tasks, and leaves it when it runs out of work or blocks. A thread
// that has blocked finishes its task without one. So threads outnumber the CPUs
// only while tasks block.
//
// No wake-up is lost: whoever queues a task then reads `searching` and
// `vacant`, and whoever changes those for the worse then reads the queues, all
// in one sequentially consistent order.

#include "async/pool.h"

#include "async/clock.h"
#include "async/deque.h"
#include "support/memory.h"

#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <time.h>

enum {
  MAX_CPUS = 8192,
  /// The most tasks that a worker moves from the shared queue to its own.
  BATCH = 64,
  /// Once in so many tasks a worker takes an old one before its newest, so that
  /// a task that keeps queuing itself starves nothing.
  FAIRNESS_PERIOD = 512,
  /// An idle worker looks for tasks this often, so many nanoseconds apart,
  /// before it sleeps. That costs about as much as sleeping and being woken.
  SEARCH_ROUNDS = 16,
  SEARCH_PAUSE = 2000,
};

/// How long a thread beyond the number of seats is kept without work.
#define SPARE_LIFETIME (2 * SECONDS)

struct seat {
  struct deque tasks;
  struct seat *next_vacant;
  unsigned turns;
};

/// A thread of the pool that waits, with no deadline, for a bit of `done`.
struct sleeper {
  struct sleeper *next, **link;
  _Atomic uintptr_t *word;
  uintptr_t done;
};

struct pool {
  /// Tasks from threads without a seat. `shared_lock` makes them one owner.
  struct deque shared;
  alignas(CACHE_LINE) pthread_mutex_t shared_lock;

  /// Threads that have, or were promised, a seat and are looking for a task.
  alignas(CACHE_LINE) atomic_int searching;
  /// Seats that are neither taken nor promised. Changes under `lock`.
  atomic_int vacant;
  int size;

  /// Guards the rest. No task runs under it.
  alignas(CACHE_LINE) pthread_mutex_t lock;
  pthread_cond_t summoned, quiet;
  /// The vacant and the promised seats, the one left last on top.
  struct seat *empty_seats;
  int threads;
  /// Threads that wait for a promise, less the promises.
  int idle;
  /// Seats promised to whichever idle or new thread comes first.
  int promises;
  struct sleeper *sleepers;
  int sleeping;

  /// In the child of a fork, the parent's pool, whose locks may be held.
  struct pool *abandoned;
  struct seat seats[];
};

struct worker {
  /// Null unless this is a thread of the pool.
  struct pool *pool;
  struct seat *seat;
  bool searching;
};

static _Atomic(struct pool *) the_pool;
static struct pool *abandoned_pool;
static _Thread_local struct worker this_worker;

static int count_cpus(void) {
  cpu_set_t mask[MAX_CPUS / CPU_SETSIZE];
  return sched_getaffinity(0, sizeof mask, mask)
             ? 1
             : CPU_COUNT_S(sizeof mask, mask);
}

static void abandon_pool(void) {
  struct pool *pool = atomic_exchange(&the_pool, NULL);
  if (pool)
    abandoned_pool = pool;
  this_worker = (struct worker){0};
}

static void watch_forks(void) { pthread_atfork(NULL, NULL, abandon_pool); }

static struct pool *start_pool(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, watch_forks);

  int size = count_cpus();
  size_t bytes = sizeof(struct pool) + (size_t)size * sizeof(struct seat);
  struct pool *pool = mem_aligned(alignof(struct pool), bytes);
  if (!pool)
    return NULL;
  memset(pool, 0, bytes);
  pthread_mutex_init(&pool->shared_lock, NULL);
  pthread_mutex_init(&pool->lock, NULL);
  pthread_condattr_t monotonic;
  pthread_condattr_init(&monotonic);
  pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
  pthread_cond_init(&pool->summoned, &monotonic);
  pthread_cond_init(&pool->quiet, &monotonic);
  pthread_condattr_destroy(&monotonic);
  pool->size = size;
  pool->abandoned = abandoned_pool;
  atomic_init(&pool->vacant, size);
  for (int i = 0; i < size; i++) {
    pool->seats[i].next_vacant = pool->empty_seats;
    pool->empty_seats = &pool->seats[i];
  }

  struct pool *first = NULL;
  if (atomic_compare_exchange_strong(&the_pool, &first, pool))
    return pool;
  mem_free(pool);
  return first;
}

/// Null if memory ran out.
static struct pool *get_pool(void) {
  struct pool *pool = atomic_load_explicit(&the_pool, memory_order_acquire);
  return pool ? pool : start_pool();
}

static bool has_tasks(struct pool *pool) {
  for (int i = 0; i < pool->size; i++)
    if (!deque_is_empty(&pool->seats[i].tasks))
      return true;
  return !deque_is_empty(&pool->shared);
}

/// Under the lock. False at the deadline.
static bool wait_for(struct pool *pool, pthread_cond_t *event,
                     int64_t deadline) {
  struct timespec until = {deadline / SECONDS, deadline % SECONDS};
  return !(deadline == NEVER
               ? pthread_cond_wait(event, &pool->lock)
               : pthread_cond_timedwait(event, &pool->lock, &until));
}

//===----------------------------------------------------------------------===//
// Seats
//===----------------------------------------------------------------------===//

static void *work(void *argument);

static bool start_thread(struct pool *pool) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, work, pool))
    return false;
  pthread_detach(thread);
  return true;
}

static bool wants_searcher(struct pool *pool) {
  return !atomic_load(&pool->searching) && atomic_load(&pool->vacant);
}

/// Under the lock, with a seat vacant.
static void promise_seat(struct pool *pool) {
  pool->vacant--;
  pool->searching++;
  pool->promises++;
  pool->idle--;
}

/// Sees to it that some thread will look at the queues. False if none will,
/// because no thread could be started.
static bool summon(struct pool *pool) {
  if (!wants_searcher(pool))
    return true;
  pthread_mutex_lock(&pool->lock);
  if (!pool->idle && wants_searcher(pool) && start_thread(pool)) {
    pool->threads++;
    pool->idle++;
  }
  bool promised = pool->idle && wants_searcher(pool);
  if (promised)
    promise_seat(pool);
  bool attended = pool->vacant < pool->size;
  pthread_mutex_unlock(&pool->lock);
  if (promised)
    pthread_cond_signal(&pool->summoned);
  return attended;
}

/// Under the lock.
static void leave_seat(struct worker *self) {
  struct pool *pool = self->pool;
  if (self->seat) {
    self->seat->next_vacant = pool->empty_seats;
    pool->empty_seats = self->seat;
    pool->vacant++;
  }
  if (self->searching)
    pool->searching--;
  self->seat = NULL;
  self->searching = false;
}

/// Under the lock, and counted as idle. False if the thread is not needed.
static bool await_seat(struct worker *self) {
  struct pool *pool = self->pool;
  while (!pool->promises) {
    int64_t deadline =
        pool->threads > pool->size ? clock_after(SPARE_LIFETIME) : NEVER;
    if (!wait_for(pool, &pool->summoned, deadline) && !pool->promises &&
        pool->threads > pool->size) {
      pool->threads--;
      pool->idle--;
      return false;
    }
  }
  pool->promises--;
  self->seat = pool->empty_seats;
  pool->empty_seats = self->seat->next_vacant;
  self->searching = true;
  return true;
}

/// Under the lock.
static void announce_if_quiet(struct pool *pool) {
  if (pool->idle + pool->sleeping == pool->threads)
    pthread_cond_broadcast(&pool->quiet);
}

/// Under the lock.
static void become_idle(struct worker *self) {
  struct pool *pool = self->pool;
  leave_seat(self);
  pool->idle++;
  if (wants_searcher(pool) && has_tasks(pool))
    promise_seat(pool);
  else
    announce_if_quiet(pool);
}

//===----------------------------------------------------------------------===//
// Finding tasks
//===----------------------------------------------------------------------===//

static bool take_shared(struct pool *pool, struct seat *seat,
                        struct task *task) {
  if (deque_is_empty(&pool->shared))
    return false;
  struct task batch[BATCH];
  size_t count = deque_steal(&pool->shared, batch,
                             deque_reserve(&seat->tasks, BATCH) ? BATCH : 1);
  if (!count)
    return false;
  *task = batch[0];
  if (count > 1) {
    // Newest first, so that they are popped in the order of their submission.
    struct task rest[BATCH];
    for (size_t i = 1; i < count; i++)
      rest[i - 1] = batch[count - i];
    deque_push(&seat->tasks, rest, count - 1);
    summon(pool);
  }
  return true;
}

static bool steal(struct pool *pool, unsigned first, struct task *task) {
  unsigned size = (unsigned)pool->size;
  for (unsigned i = 0; i < size; i++)
    if (deque_steal(&pool->seats[(first + i) % size].tasks, task, 1))
      return true;
  return false;
}

/// Goes round all the queues, one on each call.
static bool take_old(struct pool *pool, unsigned round, struct task *task) {
  unsigned index = round % ((unsigned)pool->size + 1);
  return deque_steal(index ? &pool->seats[index - 1].tasks : &pool->shared,
                     task, 1);
}

static bool find_task(struct worker *self, struct task *task) {
  struct pool *pool = self->pool;
  struct seat *seat = self->seat;
  if (++seat->turns % FAIRNESS_PERIOD == 0 &&
      take_old(pool, seat->turns / FAIRNESS_PERIOD, task))
    return true;
  if (deque_pop(&seat->tasks, task))
    return true;
  for (int round = 0; round < SEARCH_ROUNDS; round++) {
    if (take_shared(pool, seat, task) || steal(pool, seat->turns, task))
      return true;
    if (!self->searching) {
      // One searcher is enough to hear of new work.
      if (atomic_load(&pool->searching))
        return false;
      self->searching = true;
      pool->searching++;
    }
    linger(SEARCH_PAUSE);
  }
  return false;
}

/// Until there are no tasks, or one of them has cost the thread its seat.
static void run_tasks(struct worker *self) {
  struct pool *pool = self->pool;
  struct task task;
  while (self->seat && find_task(self, &task)) {
    if (self->searching) {
      self->searching = false;
      pool->searching--;
      if (wants_searcher(pool) && has_tasks(pool))
        summon(pool);
    }
    task.run(task.argument);
  }
}

static void *work(void *argument) {
  struct pool *pool = argument;
  struct worker *self = &this_worker;
  self->pool = pool;
  pthread_setname_np(pthread_self(), "opfx-async");
  pthread_mutex_lock(&pool->lock);
  while (await_seat(self)) {
    pthread_mutex_unlock(&pool->lock);
    run_tasks(self);
    // A task has forked, and this is the child.
    if (!self->pool)
      return NULL;
    pthread_mutex_lock(&pool->lock);
    become_idle(self);
  }
  pthread_mutex_unlock(&pool->lock);
  return NULL;
}

//===----------------------------------------------------------------------===//
// The interface
//===----------------------------------------------------------------------===//

int pool_size(void) {
  struct pool *pool = get_pool();
  return pool ? pool->size : count_cpus();
}

static bool push(struct deque *deque, struct task task) {
  if (!deque_reserve(deque, 1))
    return false;
  deque_push(deque, &task, 1);
  return true;
}

static bool enqueue(struct pool *pool, struct task task) {
  struct seat *seat = this_worker.seat;
  if (seat)
    return push(&seat->tasks, task);
  pthread_mutex_lock(&pool->shared_lock);
  bool pushed = push(&pool->shared, task);
  pthread_mutex_unlock(&pool->shared_lock);
  return pushed;
}

void pool_submit(void (*run)(void *), void *argument) {
  struct pool *pool = get_pool();
  if (!pool || !enqueue(pool, (struct task){run, argument}))
    run(argument);
  else if (!summon(pool))
    while (pool_run_one())
      continue;
}

bool pool_owns_this_thread(void) { return this_worker.pool; }

bool pool_has_own_tasks(void) {
  struct seat *seat = this_worker.seat;
  return seat && !deque_is_empty(&seat->tasks);
}

bool pool_before_blocking(void) {
  struct worker *self = &this_worker;
  struct pool *pool = atomic_load(&the_pool);
  if (self->seat) {
    pthread_mutex_lock(&pool->lock);
    leave_seat(self);
    pthread_mutex_unlock(&pool->lock);
  }
  return !pool || !has_tasks(pool) || summon(pool);
}

void pool_sleep_on(_Atomic uintptr_t *word, uintptr_t seen, uintptr_t done,
                   int64_t deadline) {
  struct pool *pool = this_worker.pool;
  if (!pool || deadline != NEVER) {
    sleep_on(word, seen, deadline);
    return;
  }
  pthread_mutex_lock(&pool->lock);
  struct sleeper self = {pool->sleepers, &pool->sleepers, word, done};
  if (self.next)
    self.next->link = &self.next;
  pool->sleepers = &self;
  pool->sleeping++;
  announce_if_quiet(pool);
  pthread_mutex_unlock(&pool->lock);

  sleep_on(word, seen, NEVER);

  pthread_mutex_lock(&pool->lock);
  *self.link = self.next;
  if (self.next)
    self.next->link = self.link;
  pool->sleeping--;
  pthread_mutex_unlock(&pool->lock);
}

bool pool_run_one(void) {
  struct pool *pool = atomic_load(&the_pool);
  struct task task;
  if (!pool || !(deque_steal(&pool->shared, &task, 1) || steal(pool, 0, &task)))
    return false;
  task.run(task.argument);
  return true;
}

bool pool_drain(int64_t deadline) {
  struct pool *pool = atomic_load(&the_pool);
  if (!pool || this_worker.pool)
    return !pool;
  pthread_mutex_lock(&pool->lock);
  while (pool->idle < pool->threads && wait_for(pool, &pool->quiet, deadline))
    continue;
  bool drained = pool->idle == pool->threads;
  pthread_mutex_unlock(&pool->lock);
  return drained;
}

/// Under the lock. Whether no thread of the pool runs, or is about to.
static bool is_stuck(const struct pool *pool) {
  for (const struct sleeper *s = pool->sleepers; s; s = s->next)
    if (atomic_load(s->word) & s->done)
      return false;
  return pool->idle + pool->sleeping == pool->threads;
}

bool pool_finish(int64_t patience, int64_t deadline) {
  struct pool *pool = atomic_load(&the_pool);
  if (!pool)
    return true;
  while (!pool_before_blocking() && pool_run_one())
    continue;
  int callers = pool_owns_this_thread();
  pthread_mutex_lock(&pool->lock);
  pool->sleeping += callers;
  while (pool->idle + callers < pool->threads) {
    int64_t until = is_stuck(pool) ? clock_after(patience) : NEVER;
    bool is_last_wait = deadline <= until;
    if (!wait_for(pool, &pool->quiet, is_last_wait ? deadline : until) &&
        (is_last_wait || is_stuck(pool)))
      break;
  }
  bool finished = pool->idle + callers == pool->threads;
  pool->sleeping -= callers;
  pthread_mutex_unlock(&pool->lock);
  return finished;
}
