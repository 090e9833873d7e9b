// Running MLIR so that a provider's failure is noticed, and what the runs did.
//
// MLIR's own entry points obey providers too, but cannot tell that one failed:
// they see "unknown" and go on.

#ifndef OPFX_MLIR_C_OPFX_RUN_H
#define OPFX_MLIR_C_OPFX_RUN_H

#include "mlir-c/IR.h"
#include "mlir-c/Pass.h"

#ifdef __cplusplus
extern "C" {
#endif

/// mlirOperationVerify, and the signatures of declarations besides, also for
/// ops of C++ dialects. Fails if a provider does.
MLIR_CAPI_EXPORTED MlirLogicalResult opfxOperationVerify(MlirOperation op);

/// Runs `passManager` on `op`. With `verify`, the IR is verified first and
/// after each pass. Fails if a pass or a provider does; the IR is valid and
/// means the same after a provider's failure. Refused from a callback.
MLIR_CAPI_EXPORTED MlirLogicalResult opfxPassManagerRunOnOp(
    MlirPassManager passManager, MlirOperation op, bool verify);

/// While `*flag` is not zero, opfx's passes, analyses and reports in the
/// context soon fail, with no diagnostic. The IR is then valid and means the
/// same. A signal handler or another thread may set the flag, and only the
/// caller clears it. It must outlive the runs that begin before the next call,
/// which may pass null. The first call must not race with other users of the
/// context.
MLIR_CAPI_EXPORTED void opfxContextSetInterruptFlag(MlirContext context,
                                                    const volatile int *flag);

/// Receives one counter. `group` is the name of one of opfx's passes, or
/// "cache". A pass's time, summed over threads, is its counter "nanoseconds".
/// The strings last as long as the process.
typedef void (*OpfxStatisticCallback)(MlirStringRef group, MlirStringRef name,
                                      int64_t value, void *userData);

/// Lists the counters of the context, sorted by group and name. Thread-safe.
MLIR_CAPI_EXPORTED void
opfxContextForEachStatistic(MlirContext context, OpfxStatisticCallback callback,
                            void *userData);

/// Sets every counter of the context to zero. Thread-safe.
MLIR_CAPI_EXPORTED void opfxContextResetStatistics(MlirContext context);

#ifdef __cplusplus
}
#endif

#endif // OPFX_MLIR_C_OPFX_RUN_H
