#include "cache/build.h"

#include "async/clock.h"
#include "support/memory.h"

#include <pthread.h>
#include <stdalign.h>
#include <stdio.h>
#include <string.h>

#define POLL_PERIOD (50 * MILLISECONDS)

/// A thread, as a node of the graph of who waits for whom. The graph has no
/// cycle, since the wait that would close one is refused.
struct building_thread {
  /// How many builds are running on the thread. Only it uses this.
  int running;
  struct build *awaited;
};

static _Thread_local struct building_thread this_builder;

/// Guards `awaited`, and keeps a build's builder from leaving while it is read.
static pthread_mutex_t graph_lock = PTHREAD_MUTEX_INITIALIZER;

static void lock_graph(void) { pthread_mutex_lock(&graph_lock); }
static void unlock_graph(void) { pthread_mutex_unlock(&graph_lock); }
static void watch_forks(void) {
  pthread_atfork(lock_graph, unlock_graph, unlock_graph);
}

static void destroy(void *storage) {
  struct build *build = storage;
  if (build->outcome == BUILD_DONE)
    build->release(build->result);
  mem_free(build->message);
}

struct build *build_create(int64_t timeout, void (*release)(void *)) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, watch_forks);

  struct async_value *value = async_value_create_aligned(
      sizeof(struct build), alignof(struct build), destroy);
  if (!value)
    return NULL;
  // A third reference, as a time-out may complete the value before the builder
  // has let go of it.
  async_retain(value, 1);
  struct build *build = async_storage(value);
  build->value = value;
  build->timeout = timeout;
  build->deadline = clock_after(timeout);
  build->release = release;
  return build;
}

void build_retain(struct build *build) { async_retain(build->value, 1); }

void build_release(struct build *build) { async_release(build->value, 1); }

/// Does nothing if the build is decided already.
static void decide_failure(struct build *build, enum build_outcome outcome,
                           const char *message, size_t length) {
  if (atomic_exchange(&build->decided, true))
    return;
  build->outcome = outcome;
  build->message = mem_calloc(length + 1, 1);
  if (build->message && length)
    memcpy(build->message, message, length);
  if (!build->message && outcome == BUILD_FAILED)
    build->outcome = BUILD_TRANSIENT;
  async_complete(build->value, ASYNC_ERROR);
}

static bool is_overdue(const struct build *build) {
  return build->deadline != NEVER && clock_now() >= build->deadline;
}

static void time_out_if_overdue(struct build *build) {
  if (!is_overdue(build))
    return;
  char message[64];
  (void)snprintf(message, sizeof message, "timed out after %g s",
                 (double)build->timeout / (double)SECONDS);
  decide_failure(build, BUILD_FAILED, message, strlen(message));
}

void build_succeed(struct build *build, void *result) {
  time_out_if_overdue(build);
  if (atomic_exchange(&build->decided, true)) {
    build->release(result);
  } else {
    build->outcome = BUILD_DONE;
    build->result = result;
    async_complete(build->value, ASYNC_AVAILABLE);
  }
  build_release(build);
}

void build_fail(struct build *build, enum build_outcome outcome,
                const char *message, size_t length) {
  if (outcome != BUILD_INTERRUPTED)
    time_out_if_overdue(build);
  decide_failure(build, outcome, message, length);
  build_release(build);
}

const char *build_message(const struct build *build) {
  return build->message ? build->message : "out of memory";
}

void build_run(struct build *build, void (*run)(void *), void *argument) {
  struct building_thread *self = &this_builder;
  self->running++;
  atomic_store(&build->builder, self);
  run(argument);
  lock_graph();
  atomic_store(&build->builder, NULL);
  unlock_graph();
  self->running--;
}

static bool is_finished(struct build *build) {
  return async_state(build->value) != ASYNC_UNAVAILABLE;
}

/// Records that `self` waits for `build`, or with null for nothing. False if it
/// would then wait for itself.
static bool set_awaited(struct building_thread *self, struct build *build) {
  if (!self->running)
    return true;
  lock_graph();
  struct building_thread *holder = NULL;
  for (struct build *link = build; link && !is_finished(link);
       link = holder->awaited) {
    holder = atomic_load(&link->builder);
    if (!holder || holder == self)
      break;
  }
  self->awaited = holder == self ? NULL : build;
  unlock_graph();
  return holder != self;
}

enum wait_result build_wait(struct build *build, bool (*interrupted)(void *),
                            void *user) {
  if (is_finished(build))
    return WAIT_FINISHED;
  struct building_thread *self = &this_builder;
  if (!set_awaited(self, build))
    return WAIT_CYCLE;
  enum wait_result result = WAIT_FINISHED;
  for (;;) {
    if (interrupted && interrupted(user)) {
      result = is_finished(build) ? WAIT_FINISHED : WAIT_INTERRUPTED;
      break;
    }
    time_out_if_overdue(build);
    // A decided build is about to be finished, whatever the time.
    int64_t until = atomic_load(&build->decided) ? NEVER : build->deadline;
    if (interrupted && clock_after(POLL_PERIOD) < until)
      until = clock_after(POLL_PERIOD);
    if (async_wait(build->value, until) != ASYNC_UNAVAILABLE)
      break;
  }
  set_awaited(self, NULL);
  return result;
}
