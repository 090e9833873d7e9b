// Bytecode holds some attributes and types, affine maps among them, as text.

#ifndef OPFX_MLIR_BYTECODE_H
#define OPFX_MLIR_BYTECODE_H

#include "mlir-c/Support.h"

bool is_bytecode(MlirStringRef source);

/// Calls `callback` with each such text. Stops early in a malformed file, which
/// MLIR's reader refuses before it parses any.
void bytecode_each_text(MlirStringRef bytecode, MlirStringCallback callback,
                        void *user);

#endif
