// The aliasing interface: which results are views, and which operands an op
// keeps past its own end. MLIR's view-like ops answer natively.

#ifndef OPFX_MLIR_C_OPFX_ALIASING_H
#define OPFX_MLIR_C_OPFX_ALIASING_H

#include "mlir-c/Opfx/Query.h"
#include "mlir-c/Opfx/Registry.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum OpfxAliasKind {
  /// `result` refers to the memory of `operand` or `symbol`, at an unknown
  /// offset.
  OpfxAliasKindView = 1,
  /// The op keeps `operand`, as an asynchronous copy or a descriptor does.
  OpfxAliasKindCapture = 2,
} OpfxAliasKind;

/// Operands and results are named by position.
typedef struct OpfxAlias {
  /// sizeof(OpfxAlias), so that the struct can grow.
  size_t size;
  OpfxAliasKind kind;
  /// A capture ignores this.
  intptr_t result;
  /// A view of a symbol ignores this.
  intptr_t operand;
  /// A symbol reference for a view of a symbol; otherwise null.
  MlirAttribute symbol;
} OpfxAlias;

/// `alias` lasts until this returns.
typedef void (*OpfxAliasCallback)(const OpfxAlias *alias, void *userData);

typedef struct OpfxAliasingCallbacks {
  /// As in MlirMemoryEffectsOpInterfaceCallbacks; both may be null.
  void (*construct)(void *userData);
  void (*destruct)(void *userData);
  /// Calls `callback` for each view and each capture before it returns.
  void (*getAliases)(MlirOperation op, OpfxAliasCallback callback,
                     void *callbackUserData, void *userData);
  void *userData;
} OpfxAliasingCallbacks;

MLIR_CAPI_EXPORTED OpfxInterface opfxAliasingInterfaceGet(void);

/// opfxAttach, with the struct's type checked.
MLIR_CAPI_EXPORTED MlirLogicalResult opfxAliasingAttach(
    MlirContext context, MlirStringRef opName, OpfxAliasingCallbacks callbacks,
    const OpfxAttachOptions *options);

/// Calls `callback` for each view and capture of `op`. Discard what it received
/// unless the outcome is known.
MLIR_CAPI_EXPORTED OpfxOutcome opfxAliasingQuery(MlirOperation op,
                                                 OpfxAliasCallback callback,
                                                 void *userData);

#ifdef __cplusplus
}
#endif

#endif // OPFX_MLIR_C_OPFX_ALIASING_H
