// MLIR's printer and bytecode writer, with what the reader has kept beside IR.

#ifndef OPFX_BRIDGE_PRINT_H
#define OPFX_BRIDGE_PRINT_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Whether the text of `op` may have VERBATIM_DIALECT in it, and its bytecode
/// could not be read back.
bool bridge_needs_text(MlirOperation op);

/// Whether MLIR may print an alias after a use that cannot refer forwards. It
/// defines an alias after the op if it sees only locations use it, and does not
/// look in the properties of an op that is not of a C++ dialect.
bool bridge_may_misplace_aliases(MlirOperation op, MlirOpPrintingFlags flags);

/// With `resources`, those of the op follow it even in local scope.
void bridge_print(MlirOperation op, MlirOpPrintingFlags flags, bool resources,
                  MlirStringCallback callback, void *user);

/// `version` is negative for the newest. False, with an error emitted, if that
/// version does not exist or cannot hold `op`.
bool bridge_write_bytecode(MlirOperation op, int64_t version,
                           MlirStringCallback callback, void *user);

/// Writes the bytecode of a module whose one op holds `text`.
bool bridge_write_envelope(MlirOperation op, MlirStringRef text,
                           int64_t version, MlirStringCallback callback,
                           void *user);

/// The text in such a module, which lasts as long as the context; its data is
/// null for any other module.
MlirStringRef bridge_open_envelope(MlirModule module);

#ifdef __cplusplus
}
#endif

#endif
