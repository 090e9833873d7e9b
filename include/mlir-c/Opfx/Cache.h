// Cached providers: those attached with `cache` in their OpfxAttachOptions.
//
// A cached provider is asked once for each signature: the op's name, attributes
// and properties, and operand and result types. Threads that ask meanwhile wait
// for that one answer. Replacing or detaching the provider drops its answers.
//
// The callback gets a stand-in op that holds the signature and nothing else. It
// has no parent op, regions, successors or location, its operands are distinct
// arguments of a scratch block, and its results are unused. Targets on it are
// remembered by position. It need not verify: read it, but do not change,
// verify or keep it.

#ifndef OPFX_MLIR_C_OPFX_CACHE_H
#define OPFX_MLIR_C_OPFX_CACHE_H

#include "mlir-c/Opfx/Query.h"
#include "mlir-c/Opfx/Registry.h"

#ifdef __cplusplus
extern "C" {
#endif

/// What a cache does with a failure.
typedef enum OpfxFailureKind {
  /// Remembers it, and gives its message to all who ask. A time-out and
  /// opfxAnswerFail are this.
  OpfxFailureKindPermanent = 0,
  /// Forgets it and asks again, at most twice for one query. Running out of
  /// memory is this.
  OpfxFailureKindTransient = 1,
  /// Forgets it, and the query that asked ends: for Ctrl-C. With an empty
  /// message, no diagnostic is emitted.
  OpfxFailureKindInterrupted = 2,
} OpfxFailureKind;

/// opfxAnswerFail, with the kind of failure. The kind means nothing to a
/// provider that is not cached.
MLIR_CAPI_EXPORTED void opfxAnswerFailWithKind(OpfxFailureKind kind,
                                               MlirStringRef message);

#ifdef __cplusplus
}
#endif

#endif // OPFX_MLIR_C_OPFX_CACHE_H
