// One attempt to build a cache entry. It shares nothing with its cache, so it
// may be finished from any thread, even after the cache is gone.

#ifndef OPFX_CACHE_BUILD_H
#define OPFX_CACHE_BUILD_H

#include "async/value.h"

#include <stdatomic.h>

enum build_outcome {
  BUILD_DONE,
  /// Remembered.
  BUILD_FAILED,
  /// Tried again, and not remembered.
  BUILD_TRANSIENT,
  /// Ends the builder's own query, and is not remembered.
  BUILD_INTERRUPTED,
};

/// The storage of `value`.
struct build {
  struct async_value *value;
  int64_t timeout, deadline;
  void (*release)(void *result);
  /// The thread that is in the builder's callback, if any.
  _Atomic(struct building_thread *) builder;
  /// Whoever sets this writes the fields below, and completes `value`.
  atomic_bool decided;
  enum build_outcome outcome;
  void *result;
  /// Null if memory ran out.
  char *message;
};

/// Has two references: the caller's, and one for build_succeed or build_fail.
/// `timeout` is in nanoseconds, or NEVER. Null if memory ran out.
struct build *build_create(int64_t timeout, void (*release)(void *result));

void build_retain(struct build *build);
void build_release(struct build *build);

/// Exactly one of these two must be called, once. If it comes too late, the
/// result is released at once. `message` is copied.
void build_succeed(struct build *build, void *result);
void build_fail(struct build *build, enum build_outcome outcome,
                const char *message, size_t length);

/// Why a finished build failed.
const char *build_message(const struct build *build);

/// Runs `run(argument)`, during which this thread is the builder.
void build_run(struct build *build, void (*run)(void *argument),
               void *argument);

enum wait_result { WAIT_FINISHED, WAIT_CYCLE, WAIT_INTERRUPTED };

/// Waits until the build is finished, which its time-out also does. Gives up
/// at once if the builder is this thread or is waiting for it. `interrupted`,
/// which may be null, is polled.
enum wait_result build_wait(struct build *build,
                            bool (*interrupted)(void *user), void *user);

#endif
