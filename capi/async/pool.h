// The process's work-stealing pool. It starts on first use, and again in the
// child of a fork, which inherits none of the parent's tasks. Its threads are
// detached and use nothing that `exit` destroys.

#ifndef OPFX_ASYNC_POOL_H
#define OPFX_ASYNC_POOL_H

#include <stdbool.h>
#include <stdint.h>

/// How many tasks run at once: the number of CPUs in the affinity mask when the
/// pool started.
int pool_size(void);

/// Runs `run(argument)` on a thread of the pool. For want of memory or threads,
/// the caller runs it instead.
void pool_submit(void (*run)(void *argument), void *argument);

bool pool_owns_this_thread(void);

/// Whether this thread is the pool's and has queued tasks of its own.
bool pool_has_own_tasks(void);

/// Call before sleeping. A thread of the pool hands its queue to another, so
/// that blocked tasks never starve queued ones. False if tasks are queued and
/// no thread could be started for them: run them with pool_run_one.
bool pool_before_blocking(void);

/// sleep_on, for a thread that cannot go on until `*word` has a bit of `done`.
void pool_sleep_on(_Atomic uintptr_t *word, uintptr_t seen, uintptr_t done,
                   int64_t deadline);

/// Runs one queued task on this thread; false if there was none.
bool pool_run_one(void);

/// Waits until no task is queued, running or blocked. False at the deadline,
/// and at once if called from a task.
bool pool_drain(int64_t deadline);

/// Waits for all tasks but the caller. False at the deadline, and once those
/// that are left have all been blocked for `patience` nanoseconds.
bool pool_finish(int64_t patience, int64_t deadline);

#endif
