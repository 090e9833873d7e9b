// opfx's passes. They run on any op, alone or in a pipeline with MLIR's own,
// and change only what is inside that op.
//
//   opfx-cse       merges equal pure ops and equal reads
//   opfx-licm      hoists invariant pure ops and reads out of loops
//   opfx-forward   replaces a load by the value that was stored
//   opfx-dse       removes stores that nothing reads
//   opfx-dce       removes unused ops
//   opfx-barriers  removes redundant barriers
//   opfx-promote   keeps memory in values across loops and joins
//   opfx-guard     tests whether a loop runs, so that more can leave it
//   opfx-optimize  all of them, until nothing changes
//
// A pass fails if a provider does or memory runs out. The IR is then valid and
// means the same. What the passes did is counted in the context; see
// opfxContextForEachStatistic.

#ifndef OPFX_MLIR_C_OPFX_PASSES_H
#define OPFX_MLIR_C_OPFX_PASSES_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Makes the passes known by name to MLIR's pipeline parser. Thread-safe, and
/// calling it again does nothing.
MLIR_CAPI_EXPORTED void opfxRegisterPasses(void);

/// Verifies `op`, then runs opfx-optimize on what is inside it. Needs no
/// registration. Refused from a provider's callback.
MLIR_CAPI_EXPORTED MlirLogicalResult opfxOptimize(MlirOperation op);

#ifdef __cplusplus
}
#endif

#endif // OPFX_MLIR_C_OPFX_PASSES_H
