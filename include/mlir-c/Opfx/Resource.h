// Named resources and state.
//
// A resource is memory that values may point into. State is a resource that no
// value points into, such as a random generator or a log. Effects in two of
// them never overlap unless one is an ancestor of the other.
//
// One name is one resource in a process, and lasts as long as the process.
// These functions are thread-safe.

#ifndef OPFX_MLIR_C_OPFX_RESOURCE_H
#define OPFX_MLIR_C_OPFX_RESOURCE_H

#include "mlir-c/Interfaces.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The resource called `name`, defined by the first call. `parent` is null or a
/// named resource; `addressable` is false for state, and everything in state is
/// state. If the name is empty, or was defined in another way, the result is
/// null and `onError` (which may be null) receives the reason.
MLIR_CAPI_EXPORTED MlirSideEffectResource
opfxResourceGet(MlirStringRef name, MlirSideEffectResource parent,
                bool addressable, MlirStringCallback onError, void *userData);

/// The resource called `name`, or null if none is defined.
MLIR_CAPI_EXPORTED MlirSideEffectResource
opfxResourceLookup(MlirStringRef name);

// These three take MLIR's own resources too, which have no parent and are
// addressable.

MLIR_CAPI_EXPORTED MlirStringRef
opfxResourceGetName(MlirSideEffectResource resource);
MLIR_CAPI_EXPORTED MlirSideEffectResource
opfxResourceGetParent(MlirSideEffectResource resource);
MLIR_CAPI_EXPORTED bool
opfxResourceIsAddressable(MlirSideEffectResource resource);

#ifdef __cplusplus
}
#endif

#endif // OPFX_MLIR_C_OPFX_RESOURCE_H
