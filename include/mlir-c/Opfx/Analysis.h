// The questions that opfx's passes ask, for passes of your own. The answers
// take in providers, MLIR's models and opfx's corrections to those. When in
// doubt, they are the ones that allow no change.
//
// An analysis is of one op and all that is in it, as it was when the analysis
// was created. It must not be asked anything once that IR has changed.
//
// Threads: an analysis may be asked from several threads at once. Asking calls
// no provider and takes no lock.

#ifndef OPFX_MLIR_C_OPFX_ANALYSIS_H
#define OPFX_MLIR_C_OPFX_ANALYSIS_H

#include "mlir-c/Opfx/Query.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct OpfxAnalysis {
  void *ptr;
} OpfxAnalysis;

/// Analyses `root`, which must be valid IR, in time and memory linear in its
/// size. Analyse a whole function for its arguments and allocations to be told
/// apart, and a module for calls to have the effects of their callees. Null,
/// with an error emitted, if a provider failed or memory ran out.
MLIR_CAPI_EXPORTED OpfxAnalysis opfxAnalysisCreate(MlirOperation root);

/// Null is allowed. The IR may be gone.
MLIR_CAPI_EXPORTED void opfxAnalysisDestroy(OpfxAnalysis analysis);

// The functions below take a null analysis, and an op or value that it does not
// cover, as unknown.

/// Calls `callback` once, with the effects of `op` and of the nested ops whose
/// effects it has. Where some are unknown, so is the outcome, and they are
/// given as a read, a write and a free with no target.
MLIR_CAPI_EXPORTED OpfxOutcome opfxAnalysisGetRecursiveEffects(
    OpfxAnalysis analysis, MlirOperation op,
    MlirMemoryEffectInstancesCallback callback, void *userData);

/// Whether `op` cannot trap and ends, wherever it is run. It may still have
/// effects, or be convergent.
MLIR_CAPI_EXPORTED bool opfxAnalysisIsSpeculatable(OpfxAnalysis analysis,
                                                   MlirOperation op);

/// Whether `op` is speculatable and has no effects, nested ops included.
MLIR_CAPI_EXPORTED bool opfxAnalysisIsPure(OpfxAnalysis analysis,
                                           MlirOperation op);

/// Whether `op` may be erased: its results are unused, it is no terminator or
/// symbol, and it at most reads and allocates its results.
MLIR_CAPI_EXPORTED bool opfxAnalysisIsDead(OpfxAnalysis analysis,
                                           MlirOperation op);

/// Whether the two values may refer to overlapping memory.
MLIR_CAPI_EXPORTED bool opfxAnalysisMayAlias(OpfxAnalysis analysis, MlirValue a,
                                             MlirValue b);

/// Whether one op, with its nested ops, may write or free what the other reads,
/// writes or frees, on one thread, in the same iteration of a loop or not.
MLIR_CAPI_EXPORTED bool opfxAnalysisMayConflict(OpfxAnalysis analysis,
                                                MlirOperation a,
                                                MlirOperation b);

/// Whether the two ops are exact loads or stores of one location, whenever the
/// values that they use are the same.
MLIR_CAPI_EXPORTED bool opfxAnalysisIsSameLocation(OpfxAnalysis analysis,
                                                   MlirOperation a,
                                                   MlirOperation b);

#ifdef __cplusplus
}
#endif

#endif // OPFX_MLIR_C_OPFX_ANALYSIS_H
