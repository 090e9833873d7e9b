// The global interface: a symbol that defines memory. See Answer.h.
//
// Its name is its `sym_name`. An op gives out its address by being a view of
// the symbol; see Aliasing.h.

#ifndef OPFX_MLIR_C_OPFX_GLOBAL_H
#define OPFX_MLIR_C_OPFX_GLOBAL_H

#include "mlir-c/Opfx/Answer.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct OpfxGlobal {
  size_t size;
  /// Nothing writes it.
  bool isConstant;
  /// It is defined elsewhere, so it may be another global under another name.
  /// Ignored if the op has a region with a block, which initialises it.
  bool isExternal;
  /// Nothing outside its symbol table refers to it.
  bool isPrivate;
  /// The type of its contents; may be null.
  MlirType type;
} OpfxGlobal;

typedef void (*OpfxGlobalCallback)(const OpfxGlobal *global, void *userData);

typedef struct OpfxGlobalCallbacks {
  void (*construct)(void *userData);
  void (*destruct)(void *userData);
  /// Calls `callback` once, or not at all if `op` is no global.
  void (*getGlobal)(MlirOperation op, OpfxGlobalCallback callback,
                    void *callbackUserData, void *userData);
  void *userData;
} OpfxGlobalCallbacks;

MLIR_CAPI_EXPORTED OpfxInterface opfxGlobalInterfaceGet(void);

MLIR_CAPI_EXPORTED MlirLogicalResult opfxGlobalAttach(
    MlirContext context, MlirStringRef opName, OpfxGlobalCallbacks callbacks,
    const OpfxAttachOptions *options);

MLIR_CAPI_EXPORTED OpfxOutcome opfxGlobalQuery(MlirOperation op,
                                               OpfxGlobalCallback callback,
                                               void *userData);

#ifdef __cplusplus
}
#endif

#endif // OPFX_MLIR_C_OPFX_GLOBAL_H
