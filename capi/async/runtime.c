#include "async/runtime.h"

#include "async/clock.h"
#include "async/pool.h"
#include "async/value.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/// How long `exit` waits when every task is blocked, in case a thread outside
/// the pool is about to wake one.
#define EXIT_GRACE (1 * SECONDS)

/// How long a task's `exit` waits in all. Another task may be blocked where the
/// pool cannot see it: on a lock of the caller's, or in the C library's `exit`.
#define TASK_EXIT_LIMIT (10 * SECONDS)

/// Compiled code does not check for null, and has no way to hear of a failure.
static struct async_value *or_die(struct async_value *created) {
  if (created)
    return created;
  (void)fputs("opfx async runtime: out of memory\n", stderr);
  abort();
}

void mlirAsyncRuntimeAddRef(struct async_value *object, int64_t count) {
  async_retain(object, count);
}

void mlirAsyncRuntimeDropRef(struct async_value *object, int64_t count) {
  async_release(object, count);
}

struct async_value *mlirAsyncRuntimeCreateToken(void) {
  return or_die(async_token_create());
}

struct async_value *mlirAsyncRuntimeCreateValue(int64_t size) {
  return or_die(async_value_create(size > 0 ? (size_t)size : 0, NULL));
}

struct async_value *mlirAsyncRuntimeCreateGroup(int64_t size) {
  return or_die(async_group_create(size));
}

int64_t mlirAsyncRuntimeAddTokenToGroup(struct async_value *token,
                                        struct async_value *group) {
  return async_group_add(group, token);
}

void *mlirAsyncRuntimeGetValueStorage(struct async_value *value) {
  return async_storage(value);
}

void mlirAsyncRuntimeEmplaceToken(struct async_value *token) {
  async_complete(token, ASYNC_AVAILABLE);
}

void mlirAsyncRuntimeSetTokenError(struct async_value *token) {
  async_complete(token, ASYNC_ERROR);
}

bool mlirAsyncRuntimeIsTokenError(struct async_value *token) {
  return async_state(token) == ASYNC_ERROR;
}

void mlirAsyncRuntimeEmplaceValue(struct async_value *value) {
  async_complete(value, ASYNC_AVAILABLE);
}

void mlirAsyncRuntimeSetValueError(struct async_value *value) {
  async_complete(value, ASYNC_ERROR);
}

bool mlirAsyncRuntimeIsValueError(struct async_value *value) {
  return async_state(value) == ASYNC_ERROR;
}

bool mlirAsyncRuntimeIsGroupError(struct async_value *group) {
  return async_group_has_error(group);
}

void mlirAsyncRuntimeAwaitToken(struct async_value *token) {
  async_wait(token, NEVER);
}

void mlirAsyncRuntimeAwaitTokenAndExecute(struct async_value *token,
                                          void *handle,
                                          coroutine_resume resume) {
  async_then(token, resume, handle);
}

void mlirAsyncRuntimeAwaitValue(struct async_value *value) {
  async_wait(value, NEVER);
}

void mlirAsyncRuntimeAwaitValueAndExecute(struct async_value *value,
                                          void *handle,
                                          coroutine_resume resume) {
  async_then(value, resume, handle);
}

void mlirAsyncRuntimeAwaitAllInGroup(struct async_value *group) {
  async_wait(group, NEVER);
}

void mlirAsyncRuntimeAwaitAllInGroupAndExecute(struct async_value *group,
                                               void *handle,
                                               coroutine_resume resume) {
  async_then(group, resume, handle);
}

void mlirAsyncRuntimeExecute(void *handle, coroutine_resume resume) {
  pool_submit(resume, handle);
}

int64_t mlirAsyncRuntimGetNumWorkerThreads(void) { return pool_size(); }

void mlirAsyncRuntimePrintCurrentThreadId(void) {
  printf("Current thread id: %lu\n", (unsigned long)pthread_self());
  (void)fflush(stdout);
}

/// `symbols` is a C++ map, and needs no entries: the engine has loaded this
/// library globally, and searches the process. It calls the other hook only if
/// this one exists.
void __mlir_execution_engine_init(void *symbols) { (void)symbols; }

/// Even an awaited task may still be in compiled code, on its way out.
void __mlir_execution_engine_destroy(void) { pool_drain(NEVER); }

static _Thread_local bool is_exiting;

/// Keeps `main` from returning, with another status, while a task's `exit`
/// waits. Before version 2.41, glibc lets a second `exit` overtake the first.
static void block_later_exit(void) {
  if (is_exiting)
    return;
  (void)atexit(block_later_exit);
  async_wait(mlirAsyncRuntimeCreateToken(), NEVER);
}

__attribute__((destructor)) static void finish_tasks(void) {
  is_exiting = true;
  if (!pool_owns_this_thread())
    pool_finish(EXIT_GRACE, NEVER);
  else if (!atexit(block_later_exit))
    pool_finish(EXIT_GRACE, clock_after(TASK_EXIT_LIMIT));
}
