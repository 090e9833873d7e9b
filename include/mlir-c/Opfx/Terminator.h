// The terminator interface: where control goes from the end of a block. See
// Answer.h.
//
// Without an answer, a terminator goes to its successors or, if it has none,
// back to the op around it. If its effects are unknown as well, it may go
// anywhere. MLIR's branch ops answer natively.

#ifndef OPFX_MLIR_C_OPFX_TERMINATOR_H
#define OPFX_MLIR_C_OPFX_TERMINATOR_H

#include "mlir-c/Opfx/Answer.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum OpfxDestination {
  /// One of its successors or, if it has none, the op around it.
  OpfxDestinationNext = 0,
  /// The next iteration of the nearest loop around it, as `continue`.
  OpfxDestinationIteration = 1,
  /// Past the nearest loop around it, as `break`.
  OpfxDestinationLoopEnd = 2,
  /// Out of its function, as `return`.
  OpfxDestinationCaller = 3,
} OpfxDestination;

typedef struct OpfxTerminator {
  size_t size;
  OpfxDestination destination;
  /// For each successor, the operands that become its arguments; or none at
  /// all, if that is not known.
  intptr_t numSuccessors;
  const OpfxOperands *successors;
  /// Whether the operand `condition`, an i1, chooses: the first of two
  /// successors if it is true, and otherwise the second.
  bool hasCondition;
  intptr_t condition;
  /// The loop of blocks that it closes ends.
  bool isFinite;
  /// The name of an op that passes all its operands to its one successor, for
  /// new blocks to end in; empty for none.
  MlirStringRef jump;
} OpfxTerminator;

typedef void (*OpfxTerminatorCallback)(const OpfxTerminator *terminator,
                                       void *userData);

typedef struct OpfxTerminatorCallbacks {
  void (*construct)(void *userData);
  void (*destruct)(void *userData);
  /// Calls `callback` once, or not at all if there is nothing to say.
  void (*getTerminator)(MlirOperation op, OpfxTerminatorCallback callback,
                        void *callbackUserData, void *userData);
  void *userData;
} OpfxTerminatorCallbacks;

MLIR_CAPI_EXPORTED OpfxInterface opfxTerminatorInterfaceGet(void);

MLIR_CAPI_EXPORTED MlirLogicalResult opfxTerminatorAttach(
    MlirContext context, MlirStringRef opName,
    OpfxTerminatorCallbacks callbacks, const OpfxAttachOptions *options);

MLIR_CAPI_EXPORTED OpfxOutcome opfxTerminatorQuery(
    MlirOperation op, OpfxTerminatorCallback callback, void *userData);

#ifdef __cplusplus
}
#endif

#endif // OPFX_MLIR_C_OPFX_TERMINATOR_H
