// The synchronisation interface: how an op orders memory between threads, and
// whether it depends on which threads run it. See Answer.h.
//
// An op that synchronises also reads and writes all memory, for MLIR's own
// passes too.

#ifndef OPFX_MLIR_C_OPFX_SYNC_H
#define OPFX_MLIR_C_OPFX_SYNC_H

#include "mlir-c/Opfx/Answer.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Scopes compare by value, from narrow to wide. The gaps are for more.
typedef enum OpfxSyncScope {
  OpfxSyncScopeNone = 0,
  OpfxSyncScopeThread = 10,
  OpfxSyncScopeSubgroup = 20,
  OpfxSyncScopeWorkgroup = 30,
  OpfxSyncScopeCluster = 40,
  OpfxSyncScopeDevice = 50,
  OpfxSyncScopeSystem = 60,
} OpfxSyncScope;

typedef struct OpfxSync {
  /// sizeof(OpfxSync), so that the struct can grow.
  size_t size;
  /// The op orders memory in this scope for certain. None stands for thread if
  /// there is a maximum.
  OpfxSyncScope minScope;
  /// It possibly does so up to this one. None: the op does not synchronise.
  OpfxSyncScope maxScope;
  /// A whole barrier, which may be removed when redundant. Its scopes are
  /// equal. Fences, waits and half barriers are not this.
  bool barrier;
  /// The op's result depends on which threads run it.
  bool convergent;
  /// If there are any, the op is a whole barrier of `maxScope` for these memory
  /// spaces alone, as MLIR prints them. `barrier` is then false.
  intptr_t numMemorySpaces;
  const MlirStringRef *memorySpaces;
} OpfxSync;

/// `sync` lasts until this returns.
typedef void (*OpfxSyncCallback)(const OpfxSync *sync, void *userData);

typedef struct OpfxSyncCallbacks {
  /// As in MlirMemoryEffectsOpInterfaceCallbacks; both may be null.
  void (*construct)(void *userData);
  void (*destruct)(void *userData);
  /// Calls `callback` once before it returns, or not at all if `op` neither
  /// synchronises nor is convergent.
  void (*getSync)(MlirOperation op, OpfxSyncCallback callback,
                  void *callbackUserData, void *userData);
  void *userData;
} OpfxSyncCallbacks;

MLIR_CAPI_EXPORTED OpfxInterface opfxSyncInterfaceGet(void);

/// opfxAttach, with the struct's type checked.
MLIR_CAPI_EXPORTED MlirLogicalResult
opfxSyncAttach(MlirContext context, MlirStringRef opName,
               OpfxSyncCallbacks callbacks, const OpfxAttachOptions *options);

/// Calls `callback` if the outcome is known and `op` synchronises or is
/// convergent.
MLIR_CAPI_EXPORTED OpfxOutcome opfxSyncQuery(MlirOperation op,
                                             OpfxSyncCallback callback,
                                             void *userData);

#ifdef __cplusplus
}
#endif

#endif // OPFX_MLIR_C_OPFX_SYNC_H
