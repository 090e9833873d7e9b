// Loading the dialects of an IRDL module, and what must be ruled out first.

#ifndef OPFX_BRIDGE_IRDL_H
#define OPFX_BRIDGE_IRDL_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

bool bridge_irdl_defines_dialect(MlirModule module);

/// The name of a dialect in an IRDL module that its context knows already; its
/// data is null if there is none. Sets `*location` to the definition.
MlirStringRef bridge_irdl_clash(MlirModule module, MlirLocation *location);

/// A constraint in a verified IRDL module that MLIR would crash on, or give up
/// on with the dialect half made: one that it cannot check at run time, or an
/// `irdl.base` with an unknown name. Null if there is none. Loads the dialects
/// that such names refer to.
MlirOperation bridge_irdl_unloadable(MlirModule module);

/// Loads a verified IRDL module with neither fault into a prepared context.
bool bridge_irdl_load(MlirModule module);

#ifdef __cplusplus
}
#endif

#endif
