// The constraints interface: what passes must respect about an op, besides its
// effects. See Answer.h.
//
// Whoever answers, the attributes `gpu.kernel`, `nvvm.kernel` and
// `rocdl.kernel` make a function a kernel.

#ifndef OPFX_MLIR_C_OPFX_CONSTRAINTS_H
#define OPFX_MLIR_C_OPFX_CONSTRAINTS_H

#include "mlir-c/Opfx/Answer.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct OpfxConstraints {
  size_t size;
  /// The ops directly in its regions mean something else there, or must be
  /// there, and stay as they are.
  bool isSealed;
  /// Its regions run a finite number of times.
  bool isFinite;
  /// Its result differs between threads, or between the runs of a region that
  /// is not sequential, so it neither enters nor leaves such a region.
  bool isPerThread;
  /// Its regions are a GPU kernel: they have threads and ids of their own, and
  /// nothing is in flight when they start or end.
  bool isKernel;
  /// The operands that its verifier may refuse if they become constants.
  OpfxOperands dynamic;
  /// The same, for constants that are not positive.
  OpfxOperands positive;
} OpfxConstraints;

typedef void (*OpfxConstraintsCallback)(const OpfxConstraints *constraints,
                                        void *userData);

typedef struct OpfxConstraintsCallbacks {
  void (*construct)(void *userData);
  void (*destruct)(void *userData);
  /// Calls `callback` once, or not at all if there are none.
  void (*getConstraints)(MlirOperation op, OpfxConstraintsCallback callback,
                         void *callbackUserData, void *userData);
  void *userData;
} OpfxConstraintsCallbacks;

MLIR_CAPI_EXPORTED OpfxInterface opfxConstraintsInterfaceGet(void);

MLIR_CAPI_EXPORTED MlirLogicalResult opfxConstraintsAttach(
    MlirContext context, MlirStringRef opName,
    OpfxConstraintsCallbacks callbacks, const OpfxAttachOptions *options);

MLIR_CAPI_EXPORTED OpfxOutcome opfxConstraintsQuery(
    MlirOperation op, OpfxConstraintsCallback callback, void *userData);

#ifdef __cplusplus
}
#endif

#endif // OPFX_MLIR_C_OPFX_CONSTRAINTS_H
