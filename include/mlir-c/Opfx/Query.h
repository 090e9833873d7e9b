// Asking about an op, and answering "unknown" or "failed" from a callback.
//
// A failure never reads as "no effects". It counts as unknown, emits an error
// at the op's location, and fails the enclosing query or run.
//
// Threads: queries may run on several threads at once, and take no lock.

#ifndef OPFX_MLIR_C_OPFX_QUERY_H
#define OPFX_MLIR_C_OPFX_QUERY_H

#include "mlir-c/IR.h"
#include "mlir-c/Interfaces.h"

#ifdef __cplusplus
extern "C" {
#endif

/// How a query went.
typedef enum OpfxOutcome {
  OpfxOutcomeKnown = 0,
  /// Nothing answers for the op, or its provider does not know.
  OpfxOutcomeUnknown = 1,
  /// As unknown, and an error was emitted.
  OpfxOutcomeFailed = 2,
} OpfxOutcome;

/// From a provider's callback, on its thread: whatever it reports or returns,
/// the answer is unknown. Anywhere else it does nothing.
MLIR_CAPI_EXPORTED void opfxAnswerUnknown(void);

/// As opfxAnswerUnknown, and the query fails with `message`, which is copied.
MLIR_CAPI_EXPORTED void opfxAnswerFail(MlirStringRef message);

/// mlirMemoryEffectsOpInterfaceGetEffects, with the outcome. The effects are
/// the union of what the op's effects, access and synchronisation providers
/// say.
MLIR_CAPI_EXPORTED OpfxOutcome opfxMemoryEffectsQuery(
    MlirOperation op, MlirMemoryEffectInstancesCallback callback,
    void *userData);

/// mlirConditionallySpeculatableOpInterfaceGetSpeculatability, with the
/// outcome. Always sets `*result`.
MLIR_CAPI_EXPORTED OpfxOutcome
opfxSpeculatabilityQuery(MlirOperation op, MlirSpeculatability *result);

#ifdef __cplusplus
}
#endif

#endif // OPFX_MLIR_C_OPFX_QUERY_H
