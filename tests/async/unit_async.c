// Async values and the pool, under stress. Free of MLIR, for ThreadSanitizer.

#include "check.h"

#include "async/clock.h"
#include "async/deque.h"
#include "async/pool.h"
#include "async/value.h"
#include "support/memory.h"

#include <pthread.h>
#include <sched.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef __SANITIZE_THREAD__
#define UNDER_TSAN 1
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define UNDER_TSAN 1
#endif
#endif
#ifndef UNDER_TSAN
#define UNDER_TSAN 0
#endif

typedef struct async_value *value_ref;

static void emplace(void *value) {
  CHECK(async_complete(value, ASYNC_AVAILABLE));
}

/// Fails instead of hanging.
static void await_and_release(value_ref value) {
  CHECK_EQ(async_wait(value, clock_after(120 * SECONDS)), ASYNC_AVAILABLE);
  async_release(value, 1);
}

static void increment(void *counter) { ++*(atomic_long *)counter; }

static atomic_long destroyed;
static void note_destruction(void *storage) { destroyed++; }

static void test_states_are_final(void) {
  destroyed = 0;
  value_ref value = async_value_create(8, note_destruction);
  CHECK_EQ(async_state(value), ASYNC_UNAVAILABLE);
  CHECK(async_complete(value, ASYNC_ERROR));
  CHECK(!async_complete(value, ASYNC_AVAILABLE));
  CHECK_EQ(async_wait(value, NEVER), ASYNC_ERROR);
  async_retain(value, 3);
  async_release(value, 3);
  CHECK_EQ(destroyed, 0);
  async_release(value, 1);
  CHECK_EQ(destroyed, 1);
}

static void test_storage_is_zeroed_and_aligned(void) {
  static const size_t cases[][2] = {{0, 1},     {1, 1},       {12, 16},
                                    {48, 64},   {64, 64},     {384, 128},
                                    {512, 512}, {8192, 8192}, {5000, 64}};
  for (int round = 0; round < 20; round++)
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
      value_ref value = async_value_create(cases[i][0], NULL);
      unsigned char *bytes = async_storage(value);
      CHECK_EQ((uintptr_t)bytes % cases[i][1], 0);
      for (size_t k = 0; k < cases[i][0]; k++)
        CHECK_EQ(bytes[k], 0);
      memset(bytes, 0xFF, cases[i][0]);
      async_release(value, 2);
    }
  CHECK(!async_value_create(SIZE_MAX - 8, NULL));
}

static char order[8];
static void append(void *letter) { strncat(order, letter, 1); }

static void test_continuations_run_in_order(void) {
  value_ref token = async_token_create();
  async_then(token, append, "a");
  async_then(token, append, "b");
  async_then(token, append, "c");
  CHECK_EQ(order[0], 0);
  emplace(token);
  async_then(token, append, "d");
  CHECK_CONTAINS(order, "abcd");
  async_release(token, 1);
}

static void test_wait_with_a_deadline(void) {
  value_ref token = async_token_create();
  int64_t deadline = clock_after(20 * MILLISECONDS);
  CHECK_EQ(async_wait(token, deadline), ASYNC_UNAVAILABLE);
  CHECK(clock_now() >= deadline);
  CHECK_EQ(clock_after(NEVER), NEVER);
  pool_submit(emplace, token);
  await_and_release(token);
}

static void test_groups(void) {
  value_ref empty = async_group_create(0);
  CHECK_EQ(async_state(empty), ASYNC_AVAILABLE);
  async_release(empty, 1);

  value_ref group = async_group_create(3), tokens[3];
  for (int i = 0; i < 3; i++)
    tokens[i] = async_token_create();
  emplace(tokens[0]);
  for (int i = 0; i < 3; i++)
    CHECK_EQ(async_group_add(group, tokens[i]), i);
  CHECK(!async_group_has_error(group));
  async_complete(tokens[1], ASYNC_ERROR);
  CHECK(async_group_has_error(group));
  CHECK_EQ(async_state(group), ASYNC_UNAVAILABLE);

  // Its last member keeps it alive.
  atomic_long calls = 0;
  async_then(group, increment, &calls);
  async_release(group, 1);
  emplace(tokens[2]);
  CHECK_EQ(calls, 1);
  for (int i = 0; i < 3; i++)
    async_release(tokens[i], 1);
}

//===----------------------------------------------------------------------===//
// Depth
//===----------------------------------------------------------------------===//

enum { MILLION = 1000000 };

static void test_a_million_continuations_in_a_chain(void) {
  value_ref first = async_token_create(), last = first;
  for (int i = 0; i < MILLION; i++) {
    value_ref next = i % 3 ? async_token_create() : async_group_create(1);
    if (i % 3)
      async_then(last, emplace, next);
    else
      async_group_add(next, last);
    async_release(last, 1);
    last = next;
  }
  emplace(first);
  CHECK_EQ(async_state(last), ASYNC_AVAILABLE);
  async_release(last, 1);
}

static int awaits_left;
static void await_again(void *token) {
  if (--awaits_left)
    async_then(token, await_again, token);
  // Keeps the call above from being a jump.
  CHECK_EQ(async_state(token), ASYNC_AVAILABLE);
}

static void test_a_million_awaits_of_a_ready_token(void) {
  value_ref token = async_token_create();
  awaits_left = MILLION;
  async_then(token, await_again, token);
  emplace(token);
  CHECK_EQ(awaits_left, 0);
  async_release(token, 1);
}

/// Blocks on what a continuation completes, at every depth.
static void block_on_continuation(void *ready) {
  value_ref done = async_token_create();
  async_then(ready, emplace, done);
  await_and_release(done);
  if (--awaits_left)
    async_then(ready, block_on_continuation, ready);
}

static void test_blocking_runs_postponed_continuations(void) {
  value_ref ready = async_token_create();
  emplace(ready);
  awaits_left = 200;
  async_then(ready, block_on_continuation, ready);
  CHECK_EQ(awaits_left, 0);
  async_release(ready, 1);
}

//===----------------------------------------------------------------------===//
// Races
//===----------------------------------------------------------------------===//

enum { RACERS = 4, RACES = 5000 };
static value_ref raced[RACES];
static atomic_long resumed;

static void check_payload(void *value) {
  CHECK_EQ(*(int *)async_storage(value), 42);
  resumed++;
}

static void *race(void *number) {
  int self = *(int *)number;
  for (int i = 0; i < RACES; i++) {
    async_then(raced[i], check_payload, raced[i]);
    if (i % RACERS == self) {
      *(int *)async_storage(raced[i]) = 42;
      emplace(raced[i]);
    } else if (i % 3 == 0) {
      async_wait(raced[i], NEVER);
      check_payload(raced[i]);
      resumed--;
    }
    async_release(raced[i], 1);
  }
  return NULL;
}

static void test_awaiting_races_with_completing(void) {
  destroyed = 0;
  for (int i = 0; i < RACES; i++) {
    raced[i] = async_value_create(sizeof(int), note_destruction);
    async_retain(raced[i], RACERS - 1);
  }
  pthread_t threads[RACERS];
  int numbers[RACERS] = {0, 1, 2, 3};
  for (int i = 0; i < RACERS; i++)
    CHECK(!pthread_create(&threads[i], NULL, race, &numbers[i]));
  for (int i = 0; i < RACERS; i++)
    pthread_join(threads[i], NULL);
  CHECK_EQ(resumed, RACES * RACERS);
  CHECK_EQ(destroyed, RACES);
}

enum { DEQUE_TASKS = 200000 };
static struct deque deque;
static atomic_long taken[DEQUE_TASKS];
static atomic_bool pushing_ended;

static void *thief(void *unused) {
  struct task task;
  while (!pushing_ended || !deque_is_empty(&deque))
    if (deque_steal(&deque, &task, 1))
      task.run(task.argument);
    else
      sched_yield();
  return NULL;
}

static void test_deque_gives_each_task_once(void) {
  pthread_t thieves[2];
  for (int i = 0; i < 2; i++)
    CHECK(!pthread_create(&thieves[i], NULL, thief, NULL));
  for (int i = 0; i < DEQUE_TASKS; i++) {
    struct task task = {increment, &taken[i]};
    CHECK(deque_reserve(&deque, 1));
    deque_push(&deque, &task, 1);
    if (i % 4096 < 3000 && deque_pop(&deque, &task))
      task.run(task.argument);
  }
  pushing_ended = true;
  for (int i = 0; i < 2; i++)
    pthread_join(thieves[i], NULL);
  for (int i = 0; i < DEQUE_TASKS; i++)
    CHECK_EQ(taken[i], 1);
}

//===----------------------------------------------------------------------===//
// The pool
//===----------------------------------------------------------------------===//

static void run_tasks(int count) {
  value_ref group = async_group_create(count);
  for (int i = 0; i < count; i++) {
    value_ref token = async_token_create();
    pool_submit(emplace, token);
    async_group_add(group, token);
    async_release(token, 1);
  }
  await_and_release(group);
}

static void *submit_bursts(void *unused) {
  // The pauses catch workers at every stage of going to sleep.
  for (int i = 0; i < 300; i++) {
    run_tasks(i % 50 ? 1 + i % 3 : 3000);
    nanosleep(&(struct timespec){0, i % 100 * 1000}, NULL);
  }
  return NULL;
}

static void test_many_submitters(void) {
  cpu_set_t cpus;
  if (!sched_getaffinity(0, sizeof cpus, &cpus))
    CHECK_EQ(pool_size(), CPU_COUNT(&cpus));
  pthread_t threads[3];
  for (int i = 0; i < 3; i++)
    CHECK(!pthread_create(&threads[i], NULL, submit_bursts, NULL));
  for (int i = 0; i < 3; i++)
    pthread_join(threads[i], NULL);
  submit_bursts(NULL);
}

/// Replaces the value's int with that Fibonacci number, blocking on subtasks.
static void fibonacci(void *value) {
  int *n = async_storage(value);
  if (*n >= 2) {
    value_ref parts[2];
    for (int i = 0; i < 2; i++) {
      parts[i] = async_value_create(sizeof(int), NULL);
      *(int *)async_storage(parts[i]) = *n - 1 - i;
      pool_submit(fibonacci, parts[i]);
    }
    *n = 0;
    for (int i = 0; i < 2; i++) {
      async_wait(parts[i], NEVER);
      *n += *(int *)async_storage(parts[i]);
      async_release(parts[i], 1);
    }
  }
  emplace(value);
}

static void test_tasks_block_on_subtasks(void) {
  value_ref value = async_value_create(sizeof(int), NULL);
  *(int *)async_storage(value) = 16;
  pool_submit(fibonacci, value);
  CHECK_EQ(async_wait(value, clock_after(120 * SECONDS)), ASYNC_AVAILABLE);
  CHECK_EQ(*(int *)async_storage(value), 987);
  async_release(value, 1);
}

static value_ref gate, all_arrived;

static void arrive_and_block(void *done) {
  async_group_add(all_arrived, done);
  async_wait(gate, NEVER);
}

static void test_every_worker_blocks_on_a_queued_task(void) {
  int count = 2 * pool_size() + 30;
  value_ref ready = async_token_create();
  emplace(ready);
  gate = async_token_create();
  all_arrived = async_group_create(count);
  for (int i = 0; i < count; i++)
    pool_submit(arrive_and_block, ready);
  CHECK_EQ(async_wait(all_arrived, clock_after(120 * SECONDS)),
           ASYNC_AVAILABLE);
  CHECK(!pool_drain(clock_after(MILLISECONDS)));
  pool_submit(emplace, gate);
  CHECK(pool_drain(clock_after(120 * SECONDS)));
  await_and_release(gate);
  await_and_release(all_arrived);
  await_and_release(ready);
}

static void requeue_until_ready(void *token) {
  if (async_state(token) == ASYNC_UNAVAILABLE)
    pool_submit(requeue_until_ready, token);
}

static void test_polling_tasks_starve_nothing(void) {
  value_ref token = async_token_create();
  for (int i = 0; i < 2 * pool_size(); i++)
    pool_submit(requeue_until_ready, token);
  pool_submit(emplace, token);
  CHECK(pool_drain(clock_after(120 * SECONDS)));
  await_and_release(token);
}

static void wait_at_the_gate(void *counter) {
  async_wait(gate, NEVER);
  increment(counter);
}

/// Takes longer than pool_finish's patience, and then starts another task.
static void dawdle_and_open_the_gate(void *unused) {
  nanosleep(&(struct timespec){0, 50 * MILLISECONDS}, NULL);
  pool_submit(emplace, gate);
}

static void test_finish_waits_for_tasks_that_can_go_on(void) {
  atomic_long passed = 0;
  gate = async_token_create();
  for (int i = 0; i < 10; i++)
    pool_submit(wait_at_the_gate, &passed);
  CHECK(!pool_finish(MILLISECONDS, NEVER));
  CHECK(!pool_finish(120 * SECONDS, clock_after(MILLISECONDS)));
  CHECK_EQ(passed, 0);
  pool_submit(dawdle_and_open_the_gate, NULL);
  CHECK(pool_finish(MILLISECONDS, NEVER));
  CHECK_EQ(passed, 10);
  await_and_release(gate);
}

static void finish_in_a_task(void *done) {
  test_finish_waits_for_tasks_that_can_go_on();
  emplace(done);
}

static void test_a_task_can_finish_the_others(void) {
  value_ref done = async_token_create();
  pool_submit(finish_in_a_task, done);
  await_and_release(done);
}

static int64_t cpu_time(void) {
  struct timespec time;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return time.tv_sec * SECONDS + time.tv_nsec;
}

static void test_idle_pool_sleeps(void) {
  run_tasks(100);
  CHECK(pool_drain(NEVER));
  int64_t before = cpu_time();
  nanosleep(&(struct timespec){0, 200 * MILLISECONDS}, NULL);
  CHECK(cpu_time() - before < 50 * MILLISECONDS);
}

static void in_child(void (*test)(void)) {
  pid_t child = fork();
  if (!child) {
    test();
    _exit(0);
  }
  int status = -1;
  CHECK_EQ(waitpid(child, &status, 0), child);
  CHECK_EQ(status, 0);
}

static void use_one_cpu(void) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  CHECK(!sched_setaffinity(0, sizeof one, &one));
  CHECK_EQ(pool_size(), 1);
  run_tasks(1000);
  test_every_worker_blocks_on_a_queued_task();
  test_a_task_can_finish_the_others();
}

static void use_no_threads(void) {
  pthread_attr_t impossible;
  pthread_attr_init(&impossible);
  CHECK(!pthread_attr_setstacksize(&impossible, SIZE_MAX / 4 + 1));
  CHECK(!pthread_setattr_default_np(&impossible));
  run_tasks(1000);
  test_tasks_block_on_subtasks();
}

static void test_fork(void) {
  // ThreadSanitizer cannot start threads in the child of a threaded process.
  if (UNDER_TSAN)
    return;
  run_tasks(100);
  CHECK(pool_drain(NEVER));
  in_child(use_one_cpu);
  in_child(use_no_threads);
  run_tasks(100);
}

static void test_out_of_memory(void) {
  for (long nth = 1;; nth++) {
    value_ref token = async_token_create(), group = async_group_create(2);
    atomic_long calls = 0;
    mem_fail_nth(nth);
    pool_submit(emplace, token);
    for (int i = 0; i < 2; i++) {
      async_then(token, increment, &calls);
      async_group_add(group, token);
    }
    await_and_release(group);
    await_and_release(token);
    CHECK(pool_drain(NEVER));
    CHECK_EQ(calls, 2);
    if (mem_failure_pending())
      break;
  }
  mem_fail_nth(1);
  CHECK(!async_value_create(100, NULL));
  mem_fail_nth(1);
  CHECK(!async_group_create(1));
}

int main(void) {
  // First, so that starting the pool fails too.
  RUN(test_out_of_memory);
  RUN(test_fork);
  RUN(test_states_are_final);
  RUN(test_storage_is_zeroed_and_aligned);
  RUN(test_continuations_run_in_order);
  RUN(test_wait_with_a_deadline);
  RUN(test_groups);
  RUN(test_a_million_continuations_in_a_chain);
  RUN(test_a_million_awaits_of_a_ready_token);
  RUN(test_blocking_runs_postponed_continuations);
  RUN(test_awaiting_races_with_completing);
  RUN(test_deque_gives_each_task_once);
  RUN(test_idle_pool_sleeps);
  RUN(test_many_submitters);
  RUN(test_tasks_block_on_subtasks);
  RUN(test_every_worker_blocks_on_a_queued_task);
  RUN(test_polling_tasks_starve_nothing);
  RUN(test_finish_waits_for_tasks_that_can_go_on);
  RUN(test_a_task_can_finish_the_others);
  return 0;
}
