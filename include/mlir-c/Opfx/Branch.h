// The branch interface: an op that runs at most one of its regions, once. See
// Answer.h.
//
// A branch has the effects of its nested ops, and unless a provider of effects
// says more, no others.

#ifndef OPFX_MLIR_C_OPFX_BRANCH_H
#define OPFX_MLIR_C_OPFX_BRANCH_H

#include "mlir-c/Opfx/Answer.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct OpfxBranch {
  size_t size;
  /// One region is always chosen. Choosing an empty one runs nothing.
  bool isExhaustive;
  /// Whether the operand `condition`, an i1, chooses: the first region if it is
  /// true, and otherwise the second if there is one.
  bool hasCondition;
  intptr_t condition;
  /// The op's results are the operands of the terminator that ends the region.
  bool yields;
  /// It stays valid with more results, if its regions yield them.
  bool isVariadic;
} OpfxBranch;

typedef void (*OpfxBranchCallback)(const OpfxBranch *branch, void *userData);

typedef struct OpfxBranchCallbacks {
  void (*construct)(void *userData);
  void (*destruct)(void *userData);
  /// Calls `callback` once, or not at all if `op` is no branch.
  void (*getBranch)(MlirOperation op, OpfxBranchCallback callback,
                    void *callbackUserData, void *userData);
  void *userData;
} OpfxBranchCallbacks;

MLIR_CAPI_EXPORTED OpfxInterface opfxBranchInterfaceGet(void);

MLIR_CAPI_EXPORTED MlirLogicalResult opfxBranchAttach(
    MlirContext context, MlirStringRef opName, OpfxBranchCallbacks callbacks,
    const OpfxAttachOptions *options);

MLIR_CAPI_EXPORTED OpfxOutcome opfxBranchQuery(MlirOperation op,
                                               OpfxBranchCallback callback,
                                               void *userData);

#ifdef __cplusplus
}
#endif

#endif // OPFX_MLIR_C_OPFX_BRANCH_H
