// Making a function, and a module, around ops that are taken out of theirs.

#ifndef OPFX_MLIR_STANDALONE_H
#define OPFX_MLIR_STANDALONE_H

#include "mlir-c/IR.h"

/// The names of the ops that define a function and return from it.
struct function_ops {
  MlirStringRef function, exit;
};

/// MLIR's own; their data is null if the context lacks them.
struct function_ops default_function_ops(MlirContext context);

/// A function in no block, which takes over `body` and returns the results of
/// its last op. Null, with `body` destroyed, if memory ran out.
MlirOperation make_function(struct function_ops ops, MlirStringRef name,
                            MlirBlock body);

/// An empty module with the discardable attributes of the module around `op`,
/// such as its data layout, and which prints what the reader kept of that.
MlirModule make_module_like(MlirOperation op);

/// Makes a declaration of a function.
void drop_body(MlirOperation function);

#endif
