// Which names an op can be described by.

#ifndef OPFX_REGISTRY_OP_NAMES_H
#define OPFX_REGISTRY_OP_NAMES_H

#include "mlir-c/Support.h"

/// The part before the first dot; empty unless the whole is an op name.
MlirStringRef dialect_of_op_name(MlirStringRef name);

#endif
