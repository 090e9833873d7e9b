// Deferred providers: cached ones (see Cache.h) that answer later.
//
// The provider gets a signature and an answer to fill in and end. opfx's passes
// make all their distinct requests before they wait for any. An answer that has
// not ended after `timeoutSeconds` (30 by default) is a failure.
//
// Threads: an answer may pass from thread to thread, one at a time. The
// functions that take one never block, never touch the context, copy what they
// are given and use no thread-local state. So they suit a goroutine, and are
// safe after a time-out, a detach or the end of the context, when they have no
// effect.
//
// Errors: junk, such as a position that the op lacks or a part that belongs to
// another interface, makes the answer a failure.

#ifndef OPFX_MLIR_C_OPFX_DEFERRED_H
#define OPFX_MLIR_C_OPFX_DEFERRED_H

#include "mlir-c/Opfx/Access.h"
#include "mlir-c/Opfx/Aliasing.h"
#include "mlir-c/Opfx/Cache.h"
#include "mlir-c/Opfx/Sync.h"

#ifdef __cplusplus
extern "C" {
#endif

/// An answer in the making. Its holder must end it exactly once, however late.
typedef struct OpfxDeferredAnswer {
  void *ptr;
} OpfxDeferredAnswer;

typedef struct OpfxDeferredCallbacks {
  /// As in MlirMemoryEffectsOpInterfaceCallbacks; both may be null. `destruct`
  /// does not wait for answers that have not ended.
  void (*construct)(void *userData);
  void (*destruct)(void *userData);
  /// Takes over `answer`, and should return without waiting. `signature` is the
  /// stand-in op of Cache.h, and lasts only until this returns.
  void (*request)(MlirOperation signature, OpfxDeferredAnswer answer,
                  void *userData);
  void *userData;
} OpfxDeferredCallbacks;

/// As opfxAttach, for any built-in interface. `cache` is implied.
MLIR_CAPI_EXPORTED MlirLogicalResult opfxDeferredAttach(
    MlirContext context, MlirStringRef opName, OpfxInterface iface,
    OpfxDeferredCallbacks callbacks, const OpfxAttachOptions *options);

//===----------------------------------------------------------------------===//
// Filling in an answer
//===----------------------------------------------------------------------===//

typedef enum OpfxTargetKind {
  OpfxTargetKindNone = 0,
  OpfxTargetKindOperand = 1,
  OpfxTargetKindResult = 2,
  OpfxTargetKindSymbol = 3,
} OpfxTargetKind;

/// A memory effect that names its target by position. Zero the struct, set
/// `size` and `effect`, then the fields that you need.
typedef struct OpfxEffect {
  /// sizeof(OpfxEffect), so that the struct can grow.
  size_t size;
  MlirMemoryEffect effect;
  OpfxTargetKind targetKind;
  int stage;
  bool effectOnFullRegion;
  /// Which operand or result.
  intptr_t position;
  /// A symbol reference, for a target that is a symbol.
  MlirAttribute symbol;
  /// May be null.
  MlirAttribute parameters;
  /// Null for the default resource.
  MlirSideEffectResource resource;
} OpfxEffect;

/// An answer to which none is added means no effects.
MLIR_CAPI_EXPORTED void opfxDeferredAnswerAddEffect(OpfxDeferredAnswer answer,
                                                    const OpfxEffect *effect);

/// Without this, the op is not speculatable.
MLIR_CAPI_EXPORTED void
opfxDeferredAnswerSetSpeculatability(OpfxDeferredAnswer answer,
                                     MlirSpeculatability speculatability);

/// Without this, the op is no exact access.
MLIR_CAPI_EXPORTED void opfxDeferredAnswerSetAccess(OpfxDeferredAnswer answer,
                                                    const OpfxAccess *access);

MLIR_CAPI_EXPORTED void opfxDeferredAnswerAddAlias(OpfxDeferredAnswer answer,
                                                   const OpfxAlias *alias);

/// Without this, the op neither synchronises nor is convergent.
MLIR_CAPI_EXPORTED void opfxDeferredAnswerSetSync(OpfxDeferredAnswer answer,
                                                  const OpfxSync *sync);

/// Adds an OpfxX to an answer of the interface X; see Answer.h.
MLIR_CAPI_EXPORTED void opfxDeferredAnswerAdd(OpfxDeferredAnswer answer,
                                              OpfxInterface iface,
                                              const void *part);

//===----------------------------------------------------------------------===//
// Ending an answer
//===----------------------------------------------------------------------===//

/// Ends the answer with what was filled in.
MLIR_CAPI_EXPORTED void opfxDeferredAnswerComplete(OpfxDeferredAnswer answer);

/// Ends the answer as unknown, which is no error.
MLIR_CAPI_EXPORTED void
opfxDeferredAnswerCompleteUnknown(OpfxDeferredAnswer answer);

/// Ends the answer as a failure.
MLIR_CAPI_EXPORTED void opfxDeferredAnswerFail(OpfxDeferredAnswer answer,
                                               OpfxFailureKind kind,
                                               MlirStringRef message);

#ifdef __cplusplus
}
#endif

#endif // OPFX_MLIR_C_OPFX_DEFERRED_H
