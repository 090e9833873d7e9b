// The function interface: a symbol whose first region runs when it is called.
// See Answer.h.
//
// Its name is its `sym_name`, its parameters are the arguments of its first
// block, and with no block it is a declaration. A terminator with no successors
// returns its operands. MLIR's function-like ops answer natively.
//
// Whoever answers, `sym_visibility` counts as well, and so do LLVM's
// attributes: `llvm.noalias`, `llvm.readonly`, `llvm.readnone` and
// `llvm.nocapture` in `arg_attrs`; `llvm.noalias` in `res_attrs`;
// `memory_effects`, `no_unwind`, `will_return`, `llvm.readnone`, and their like
// in `passthrough`. With `convergent` or `returns_twice` they give no
// OpfxPromise.

#ifndef OPFX_MLIR_C_OPFX_FUNCTION_H
#define OPFX_MLIR_C_OPFX_FUNCTION_H

#include "mlir-c/Opfx/Answer.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Bits for what a call is certain not to do, whatever the body.
typedef enum OpfxPromise {
  /// Of the memory that its arguments point into.
  OpfxPromiseNoArgumentReads = 1,
  OpfxPromiseNoArgumentWrites = 2,
  /// Of all other memory that a value may point into.
  OpfxPromiseNoOtherReads = 4,
  OpfxPromiseNoOtherWrites = 8,
  /// Of state, which no value points into.
  OpfxPromiseNoStateReads = 16,
  OpfxPromiseNoStateWrites = 32,
  /// It does not run for ever, throw, or end the program.
  OpfxPromiseReturns = 64,
  /// Its one result is null, or memory that nothing else refers to.
  OpfxPromiseReturnsNew = 128,
} OpfxPromise;

typedef struct OpfxFunctionInfo {
  size_t size;
  /// The linker may replace its body.
  bool isWeak;
  /// Nothing outside its symbol table calls it.
  bool isPrivate;
  /// OpfxPromise bits.
  uint32_t promises;
  /// The parameters whose memory, if it changes during a call, is reached in no
  /// other way.
  intptr_t numNoalias;
  const intptr_t *noalias;
  /// A call may return again later, as one of `setjmp` does.
  bool returnsTwice;
  /// The parameters that it does not write through. It may write their memory
  /// under another name.
  intptr_t numReadonly;
  const intptr_t *readonly;
  /// The parameters that it neither keeps past its end nor returns.
  intptr_t numNocapture;
  const intptr_t *nocapture;
} OpfxFunctionInfo;

typedef void (*OpfxFunctionCallback)(const OpfxFunctionInfo *function,
                                     void *userData);

typedef struct OpfxFunctionCallbacks {
  void (*construct)(void *userData);
  void (*destruct)(void *userData);
  /// Calls `callback` once, or not at all if `op` is no function.
  void (*getFunction)(MlirOperation op, OpfxFunctionCallback callback,
                      void *callbackUserData, void *userData);
  void *userData;
} OpfxFunctionCallbacks;

MLIR_CAPI_EXPORTED OpfxInterface opfxFunctionInterfaceGet(void);

MLIR_CAPI_EXPORTED MlirLogicalResult opfxFunctionAttach(
    MlirContext context, MlirStringRef opName, OpfxFunctionCallbacks callbacks,
    const OpfxAttachOptions *options);

MLIR_CAPI_EXPORTED OpfxOutcome opfxFunctionQuery(MlirOperation op,
                                                 OpfxFunctionCallback callback,
                                                 void *userData);

#ifdef __cplusplus
}
#endif

#endif // OPFX_MLIR_C_OPFX_FUNCTION_H
