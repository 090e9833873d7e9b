// The loop interface: an op that repeats its regions. See Answer.h.
//
// A loop has the effects of its nested ops, and unless a provider of effects
// says more, no others. MLIR's loop-like ops answer natively, as parallel.

#ifndef OPFX_MLIR_C_OPFX_LOOP_H
#define OPFX_MLIR_C_OPFX_LOOP_H

#include "mlir-c/Opfx/Answer.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The values that one induction variable takes: `lower`, `lower + step` and so
/// on, up to `upper`. Each term is a constant or an operand with a factor of 1.
typedef struct OpfxRange {
  OpfxTerm lower, upper, step;
  /// Null, or an affine map whose operands start at that of the term, which
  /// then has a factor of 0. The lower bound is its greatest result, and the
  /// upper bound its least.
  MlirAttribute lowerMap, upperMap;
} OpfxRange;

typedef struct OpfxLoop {
  size_t size;
  /// It has two regions that take turns, and the first starts and ends it.
  /// Otherwise its one region runs any number of times.
  bool isWhile;
  /// Its iterations may run at the same time.
  bool isParallel;
  /// It ends, even if the ranges do not show that.
  bool isFinite;
  /// The ranges include `upper`, and count down if the step is negative.
  /// Otherwise the step is positive.
  bool isInclusive;
  bool isUnsigned;
  /// One for each of the region's first arguments; none if they are not known.
  intptr_t numRanges;
  const OpfxRange *ranges;
  /// Whether values are carried round the loop. `carried` are the first values
  /// of the last arguments of the first region. A terminator's last operands
  /// are those of the region that runs next, or the op's last results.
  bool carries;
  OpfxOperands carried;
  /// The names of the ops that a test around the loop is made of; empty for
  /// none. `guard` has two regions, which end in `guardTerminator` and yield
  /// its results. It takes an i1 or, for bounds that are maps, an integer set
  /// in the attribute `condition` and the set's operands.
  MlirStringRef guard, guardTerminator;
} OpfxLoop;

typedef void (*OpfxLoopCallback)(const OpfxLoop *loop, void *userData);

typedef struct OpfxLoopCallbacks {
  void (*construct)(void *userData);
  void (*destruct)(void *userData);
  /// Calls `callback` once, or not at all if `op` is no loop.
  void (*getLoop)(MlirOperation op, OpfxLoopCallback callback,
                  void *callbackUserData, void *userData);
  void *userData;
} OpfxLoopCallbacks;

MLIR_CAPI_EXPORTED OpfxInterface opfxLoopInterfaceGet(void);

MLIR_CAPI_EXPORTED MlirLogicalResult
opfxLoopAttach(MlirContext context, MlirStringRef opName,
               OpfxLoopCallbacks callbacks, const OpfxAttachOptions *options);

MLIR_CAPI_EXPORTED OpfxOutcome opfxLoopQuery(MlirOperation op,
                                             OpfxLoopCallback callback,
                                             void *userData);

#ifdef __cplusplus
}
#endif

#endif // OPFX_MLIR_C_OPFX_LOOP_H
