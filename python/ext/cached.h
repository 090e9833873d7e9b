// Cached (cached.c) and deferred (deferred.c) Python providers.

#ifndef OPFX_PYTHON_CACHED_H
#define OPFX_PYTHON_CACHED_H

#include "provider.h"

#include "mlir-c/Opfx/Deferred.h"

OpfxFailureKind failure_kind_of(PyObject *exception);

/// Whether the call that this thread works for has an exception, which Ctrl-C
/// may give it here. Sets none itself.
bool wait_must_end(Context *context);

/// The `request` of a deferred provider. Needs no GIL.
void request_answer(MlirOperation signature, OpfxDeferredAnswer answer,
                    void *provider);

/// Starts the context's requests that were held back, and waits without the GIL
/// until all have ended. False if wait_must_end cut that short.
bool requests_finish(Context *context);

#endif
