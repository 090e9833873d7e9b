// Keeps MLIR's passes from running where they would ignore a description.

#ifndef OPFX_MLIR_GUARDS_H
#define OPFX_MLIR_GUARDS_H

#include "mlir-c/IR.h"

/// Whether `pass` is safe on `root`. If not, warns at the op that is why.
bool guards_allow(MlirStringRef pass, MlirOperation root);

#endif
