// Loading a dialect from one of mlir-opt's plugins.

#ifndef OPFX_BRIDGE_DIALECT_PLUGIN_H
#define OPFX_BRIDGE_DIALECT_PLUGIN_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// False, with an error emitted, if `path` is no dialect plugin or defines a
/// dialect whose name the context has given to another.
bool bridge_load_dialect_plugin(MlirContext context, MlirStringRef path);

#ifdef __cplusplus
}
#endif

#endif
