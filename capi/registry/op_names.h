// Which names an op can be described by.

#ifndef OPFX_REGISTRY_OP_NAMES_H
#define OPFX_REGISTRY_OP_NAMES_H

#include "mlir-c/Support.h"

/// The part before the first dot; empty unless the whole is an op name.
MlirStringRef dialect_of_op_name(MlirStringRef name);

/// Whether opfx has a dialect of that name itself. Describing an op loads a
/// dialect for its prefix, and MLIR aborts if two have one name.
bool dialect_is_reserved(MlirStringRef dialect);

#endif
