// The build-once cache, under stress. Free of MLIR, for ThreadSanitizer.

#include "check.h"

#include "async/clock.h"
#include "async/pool.h"
#include "cache/cache.h"
#include "support/memory.h"

#include <pthread.h>
#include <time.h>

enum { KEYS = 500, THREADS = 6 };

/// A cache from ints to their squares.
static struct subject {
  struct cache *cache;
  void (*build)(struct build *build, int key);
  atomic_int builds[KEYS], live_keys, live_results;
  atomic_bool interrupt;
  /// The build that `hold` was given last.
  struct build *held;
} s;

static bool matches(const void *key, const void *probe, void *user) {
  return *(const int *)key == *(const int *)probe;
}

static void *make_key(const void *probe, void *user) {
  int *key = mem_alloc(sizeof *key);
  if (key) {
    *key = *(const int *)probe;
    s.live_keys++;
  }
  return key;
}

static void free_key(void *key) {
  s.live_keys--;
  mem_free(key);
}

static void count_and_build(struct build *build, const void *probe,
                            void *user) {
  int key = *(const int *)probe;
  s.builds[key]++;
  s.build(build, key);
}

static void release(void *result) {
  s.live_results--;
  free(result);
}

static bool interrupted(void *user) { return s.interrupt; }

static void open_cache(void (*build)(struct build *, int), size_t limit,
                       int64_t timeout) {
  static const struct cache_ops ops = {matches,         make_key, free_key,
                                       count_and_build, release,  interrupted};
  s = (struct subject){cache_create(&ops, NULL, limit, timeout), build};
}

static void close_cache(void) {
  cache_destroy(s.cache);
  CHECK_EQ(s.live_keys, 0);
  CHECK_EQ(s.live_results, 0);
}

/// Few distinct hashes, so that keys collide.
static uint64_t hash_of(int key) { return (uint64_t)key % 97; }

static struct cache_answer get(int key) {
  return cache_get(s.cache, hash_of(key), &key);
}

static void start(int key) { cache_start(s.cache, hash_of(key), &key); }

static void expect_square(int key) {
  struct cache_answer answer = get(key);
  CHECK_EQ(answer.outcome, BUILD_DONE);
  CHECK_EQ(*(const int *)answer.result, key * key);
  cache_answer_release(&answer);
}

static void expect_failure(int key, enum build_outcome outcome,
                           const char *message) {
  struct cache_answer answer = get(key);
  CHECK_EQ(answer.outcome, outcome);
  CHECK_CONTAINS(answer.message, message);
  cache_answer_release(&answer);
}

static void fail(struct build *build, enum build_outcome outcome,
                 const char *message) {
  build_fail(build, outcome, message, strlen(message));
}

static void square(struct build *build, int key) {
  int *result = malloc(sizeof *result);
  CHECK(result);
  *result = key * key;
  s.live_results++;
  build_succeed(build, result);
}

static void hold(struct build *build, int key) { s.held = build; }

static void nap(void) {
  nanosleep(&(struct timespec){0, 20 * MILLISECONDS}, NULL);
}

static void on_threads(void *(*body)(void *number), int count) {
  pthread_t threads[THREADS];
  int numbers[THREADS];
  for (int i = 0; i < count; i++) {
    numbers[i] = i;
    CHECK(!pthread_create(&threads[i], NULL, body, &numbers[i]));
  }
  for (int i = 0; i < count; i++)
    pthread_join(threads[i], NULL);
}

static void *ask_for_all(void *number) {
  for (int i = 0; i < 3 * KEYS; i++) {
    int key = (*(int *)number % 2 ? i : i * 7) % KEYS;
    if (i % 5 == 0)
      start((key + 3) % KEYS);
    expect_square(key);
  }
  return NULL;
}

struct job {
  struct build *build;
  int key;
};

static void run_job(void *pointer) {
  struct job *job = pointer;
  square(job->build, job->key);
  free(job);
}

static void square_somewhere(struct build *build, int key) {
  if (key % 2) {
    square(build, key);
    return;
  }
  struct job *job = malloc(sizeof *job);
  CHECK(job);
  *job = (struct job){build, key};
  pool_submit(run_job, job);
}

static void test_each_key_is_built_once(void) {
  for (int round = 0; round < 10; round++) {
    open_cache(square_somewhere, KEYS, NEVER);
    on_threads(ask_for_all, THREADS);
    for (int key = 0; key < KEYS; key++)
      CHECK_EQ(s.builds[key], 1);
    CHECK(pool_drain(NEVER));
    CHECK_EQ(s.live_results, KEYS);
    close_cache();
  }
}

static void test_keys_past_the_limit_are_not_kept(void) {
  open_cache(square_somewhere, 10, NEVER);
  for (int key = 0; key < 10; key++)
    expect_square(key);
  on_threads(ask_for_all, THREADS);
  CHECK(pool_drain(NEVER));
  CHECK_EQ(s.builds[9], 1);
  CHECK(s.builds[10] >= 3);
  CHECK_EQ(s.live_keys, 10);
  CHECK_EQ(s.live_results, 10);

  struct cache_answer answer = get(11);
  CHECK_EQ(s.live_results, 11);
  cache_answer_release(&answer);
  close_cache();
}

static void fail_slowly(struct build *build, int key) {
  nap();
  fail(build, BUILD_FAILED, "no such service");
}

static void *expect_no_service(void *number) {
  expect_failure(1, BUILD_FAILED, "no such service");
  return NULL;
}

static void test_a_failure_is_remembered(void) {
  open_cache(fail_slowly, KEYS, NEVER);
  on_threads(expect_no_service, THREADS);
  expect_no_service(NULL);
  CHECK_EQ(s.builds[1], 1);
  close_cache();
}

/// Key N works at attempt N + 1.
static void be_busy(struct build *build, int key) {
  if (s.builds[key] > key)
    square(build, key);
  else
    fail(build, BUILD_TRANSIENT, "busy");
}

static void test_a_transient_failure_gets_two_attempts(void) {
  open_cache(be_busy, KEYS, NEVER);
  expect_square(1);
  expect_failure(2, BUILD_TRANSIENT, "busy");
  CHECK_EQ(s.builds[2], 2);
  expect_square(2);

  start(5);
  start(5);
  CHECK_EQ(s.builds[5], 1);
  expect_failure(5, BUILD_TRANSIENT, "busy");
  CHECK_EQ(s.builds[5], 2);
  close_cache();
}

static void interrupt_first(struct build *build, int key) {
  nap();
  if (s.builds[key] == 1)
    fail(build, BUILD_INTERRUPTED, "Ctrl-C");
  else
    square(build, key);
}

static atomic_int interruptions;

static void *count_interruptions(void *number) {
  struct cache_answer answer = get(3);
  CHECK(answer.outcome == BUILD_DONE || answer.outcome == BUILD_INTERRUPTED);
  interruptions += answer.outcome == BUILD_INTERRUPTED;
  cache_answer_release(&answer);
  return NULL;
}

static void test_an_interruption_ends_only_its_own_query(void) {
  open_cache(interrupt_first, KEYS, NEVER);
  expect_failure(2, BUILD_INTERRUPTED, "Ctrl-C");
  CHECK_EQ(s.builds[2], 1);
  expect_square(2);
  on_threads(count_interruptions, THREADS);
  CHECK_EQ(interruptions, 1);
  CHECK_EQ(s.builds[3], 2);
  close_cache();
}

static void test_an_interrupted_wait_leaves_the_build(void) {
  open_cache(hold, KEYS, NEVER);
  s.interrupt = true;
  expect_failure(4, BUILD_INTERRUPTED, "");
  square(s.held, 4);
  expect_square(4);
  CHECK_EQ(s.builds[4], 1);
  close_cache();
}

static void *expect_time_out(void *number) {
  expect_failure(4, BUILD_FAILED, "timed out after 0.01 s");
  return NULL;
}

static void test_late_answers_are_dropped(void) {
  open_cache(hold, KEYS, 10 * MILLISECONDS);
  on_threads(expect_time_out, THREADS);
  square(s.held, 4);
  CHECK_EQ(s.live_results, 0);
  expect_time_out(NULL);
  CHECK_EQ(s.builds[4], 1);

  // Late, although nobody was waiting.
  start(5);
  nap();
  square(s.held, 5);
  expect_failure(5, BUILD_FAILED, "timed out");
  close_cache();

  open_cache(hold, KEYS, NEVER);
  start(6);
  close_cache();
  square(s.held, 6);
  CHECK_EQ(s.live_results, 0);
}

static void *race_with_time_out(void *number) {
  for (int key = 0; key < KEYS; key++) {
    struct cache_answer answer = get(key);
    if (answer.outcome == BUILD_DONE)
      CHECK_EQ(*(const int *)answer.result, key * key);
    else
      CHECK_CONTAINS(answer.message, "timed out");
    cache_answer_release(&answer);
  }
  return NULL;
}

static void test_answers_race_with_time_outs(void) {
  for (int64_t timeout = 2000; timeout < MILLISECONDS; timeout *= 3) {
    open_cache(square_somewhere, KEYS / 2, timeout);
    on_threads(race_with_time_out, THREADS);
    CHECK(pool_drain(NEVER));
    close_cache();
  }
}

static void depend_on(struct build *build, int key, int other) {
  struct cache_answer answer = get(other);
  if (answer.outcome == BUILD_DONE)
    square(build, key);
  else
    fail(build, answer.outcome, answer.message);
  cache_answer_release(&answer);
}

/// Key 0 asks for itself, 1 for nothing, and any other for the one below.
static void recurse(struct build *build, int key) {
  if (key == 1)
    square(build, key);
  else
    depend_on(build, key, key ? key - 1 : 0);
}

static void test_a_build_that_asks_for_its_own_key_fails(void) {
  for (size_t limit = 0; limit <= KEYS; limit += KEYS) {
    open_cache(recurse, limit, NEVER);
    expect_failure(0, BUILD_FAILED, "depends on itself");
    CHECK_EQ(s.builds[0], 1);
    expect_square(40);
    close_cache();
  }
}

static pthread_barrier_t all_building;

static void ask_neighbour(struct build *build, int key) {
  pthread_barrier_wait(&all_building);
  depend_on(build, key, (key + 1) % 3);
}

static void *expect_cycle(void *number) {
  expect_failure(*(int *)number, BUILD_FAILED, "depends on itself");
  return NULL;
}

static void test_a_cycle_across_threads_fails(void) {
  pthread_barrier_init(&all_building, NULL, 3);
  for (int round = 0; round < 50; round++) {
    open_cache(ask_neighbour, KEYS, NEVER);
    on_threads(expect_cycle, 3);
    close_cache();
  }
  pthread_barrier_destroy(&all_building);
}

static void test_out_of_memory_is_transient(void) {
  bool failed = true;
  for (long nth = 1; failed; nth++) {
    mem_fail_nth(nth);
    open_cache(square, KEYS, NEVER);
    for (int key = 0; s.cache && key < 20; key++) {
      if (key % 2)
        start(key);
      expect_square(key);
    }
    failed = !mem_failure_pending();
    mem_fail_nth(0);
    if (s.cache)
      close_cache();
  }
}

static void test_an_interrupted_start_is_forgotten(void) {
  open_cache(hold, KEYS, NEVER);
  start(3);
  fail(s.held, BUILD_INTERRUPTED, "");
  start(3);
  CHECK_EQ(s.builds[3], 2);
  fail(s.held, BUILD_INTERRUPTED, "");
  s.build = square;
  expect_square(3);
  CHECK_EQ(s.builds[3], 3);
  close_cache();
}

int main(void) {
  RUN(test_out_of_memory_is_transient);
  RUN(test_each_key_is_built_once);
  RUN(test_keys_past_the_limit_are_not_kept);
  RUN(test_a_failure_is_remembered);
  RUN(test_a_transient_failure_gets_two_attempts);
  RUN(test_an_interruption_ends_only_its_own_query);
  RUN(test_an_interrupted_wait_leaves_the_build);
  RUN(test_an_interrupted_start_is_forgotten);
  RUN(test_late_answers_are_dropped);
  RUN(test_answers_race_with_time_outs);
  RUN(test_a_build_that_asks_for_its_own_key_fails);
  RUN(test_a_cycle_across_threads_fails);
  return 0;
}
