// The functions that code lowered by `convert-async-to-llvm` calls. Their names
// and types are MLIR's, the misspelt one included.

#ifndef OPFX_ASYNC_RUNTIME_H
#define OPFX_ASYNC_RUNTIME_H

#include <stdbool.h>
#include <stdint.h>

struct async_value;
typedef void (*coroutine_resume)(void *handle);

#pragma GCC visibility push(default)

void mlirAsyncRuntimeAddRef(struct async_value *object, int64_t count);
void mlirAsyncRuntimeDropRef(struct async_value *object, int64_t count);

struct async_value *mlirAsyncRuntimeCreateToken(void);
struct async_value *mlirAsyncRuntimeCreateValue(int64_t size);
struct async_value *mlirAsyncRuntimeCreateGroup(int64_t size);
int64_t mlirAsyncRuntimeAddTokenToGroup(struct async_value *token,
                                        struct async_value *group);
void *mlirAsyncRuntimeGetValueStorage(struct async_value *value);

void mlirAsyncRuntimeEmplaceToken(struct async_value *token);
void mlirAsyncRuntimeEmplaceValue(struct async_value *value);
void mlirAsyncRuntimeSetTokenError(struct async_value *token);
void mlirAsyncRuntimeSetValueError(struct async_value *value);

bool mlirAsyncRuntimeIsTokenError(struct async_value *token);
bool mlirAsyncRuntimeIsValueError(struct async_value *value);
bool mlirAsyncRuntimeIsGroupError(struct async_value *group);

void mlirAsyncRuntimeAwaitToken(struct async_value *token);
void mlirAsyncRuntimeAwaitValue(struct async_value *value);
void mlirAsyncRuntimeAwaitAllInGroup(struct async_value *group);

void mlirAsyncRuntimeExecute(void *handle, coroutine_resume resume);
void mlirAsyncRuntimeAwaitTokenAndExecute(struct async_value *token,
                                          void *handle,
                                          coroutine_resume resume);
void mlirAsyncRuntimeAwaitValueAndExecute(struct async_value *value,
                                          void *handle,
                                          coroutine_resume resume);
void mlirAsyncRuntimeAwaitAllInGroupAndExecute(struct async_value *group,
                                               void *handle,
                                               coroutine_resume resume);

int64_t mlirAsyncRuntimGetNumWorkerThreads(void);
void mlirAsyncRuntimePrintCurrentThreadId(void);

/// MLIR's execution engine calls these when it loads the library, and before it
/// unmaps the compiled code.
void __mlir_execution_engine_init(void *symbols);
void __mlir_execution_engine_destroy(void);

#pragma GCC visibility pop

#endif
