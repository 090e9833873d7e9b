// The call interface: an op that runs a function. See Answer.h.
//
// Unless a provider of effects says otherwise, a call does what its callee
// does. Its results are those of the callee. MLIR's call ops answer natively.
// LLVM's attributes count as they do on a function. A call with operand
// bundles, which may do more than its callee, is unknown. So is a `musttail`
// call, since nothing may come between it and the return.

#ifndef OPFX_MLIR_C_OPFX_CALL_H
#define OPFX_MLIR_C_OPFX_CALL_H

#include "mlir-c/Opfx/Function.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct OpfxCallInfo {
  size_t size;
  /// A symbol reference; null if the callee is not known.
  MlirAttribute callee;
  OpfxOperands arguments;
  /// OpfxPromise bits, besides those of the callee.
  uint32_t promises;
  /// It may return again later. So it may if the callee says so.
  bool returnsTwice;
} OpfxCallInfo;

typedef void (*OpfxCallCallback)(const OpfxCallInfo *call, void *userData);

typedef struct OpfxCallCallbacks {
  void (*construct)(void *userData);
  void (*destruct)(void *userData);
  /// Calls `callback` once, or not at all if `op` is no call.
  void (*getCall)(MlirOperation op, OpfxCallCallback callback,
                  void *callbackUserData, void *userData);
  void *userData;
} OpfxCallCallbacks;

MLIR_CAPI_EXPORTED OpfxInterface opfxCallInterfaceGet(void);

MLIR_CAPI_EXPORTED MlirLogicalResult
opfxCallAttach(MlirContext context, MlirStringRef opName,
               OpfxCallCallbacks callbacks, const OpfxAttachOptions *options);

MLIR_CAPI_EXPORTED OpfxOutcome opfxCallQuery(MlirOperation op,
                                             OpfxCallCallback callback,
                                             void *userData);

#ifdef __cplusplus
}
#endif

#endif // OPFX_MLIR_C_OPFX_CALL_H
