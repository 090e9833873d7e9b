// Knowing which pass is running, whoever started it.

#ifndef OPFX_BRIDGE_WATCH_H
#define OPFX_BRIDGE_WATCH_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Has each later pass in the context ask `may_run` first, with its name in a
/// pipeline, and skips it on false. The pass sees the models that `models_for`
/// gives; see external.h. A context has one handler of MLIR's actions, so
/// nothing is watched if a debugger has installed its own.
void bridge_watch_passes(MlirContext context,
                         bool (*may_run)(MlirStringRef pass,
                                         MlirOperation root),
                         uint32_t (*models_for)(MlirStringRef pass));

/// While passes run on the ops in a symbol table, looks the name up among those
/// for which `is_listed` holds, in constant time; `*found` may become null.
/// False at any other time, and if nothing is watched.
bool bridge_find_in_fixed_table(MlirOperation table, MlirStringRef name,
                                bool (*is_listed)(MlirOperation op),
                                MlirOperation *found);

/// The name of the innermost watched pass that this thread runs; or empty.
MlirStringRef bridge_running_pass(void);

/// Fails that pass, if opfx-attach has loaded into its context. The pass still
/// runs to its end.
void bridge_fail_running_pass(void);

/// Whether affine-loop-invariant-code-motion looks at what ops of other
/// dialects do to a memref operand.
bool bridge_affine_hoisting_asks_effects(void);

#ifdef __cplusplus
}
#endif

#endif
