// Reading IR, and loading the dialects that it needs.

#ifndef OPFX_BRIDGE_PARSE_H
#define OPFX_BRIDGE_PARSE_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Parses text or bytecode from a buffer called `name`, without verifying it.
/// Null, with an error emitted, if it is ill-formed or if more than `max_depth`
/// regions nest inside its module.
MlirModule bridge_parse(MlirContext context, MlirStringRef source,
                        MlirStringRef name, size_t max_depth);

/// False, with an error emitted, if `path` is no dialect plugin or defines a
/// dialect whose name the context has given to another.
bool bridge_load_dialect_plugin(MlirContext context, MlirStringRef path);

#ifdef __cplusplus
}
#endif

#endif
