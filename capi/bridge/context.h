// Tying data to the life of a context, and emitting diagnostics.

#ifndef OPFX_BRIDGE_CONTEXT_H
#define OPFX_BRIDGE_CONTEXT_H

#include "mlir-c/Diagnostics.h"
#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

enum bridge_fit {
  BRIDGE_FITS,
  /// The context was made by another copy of MLIR. Nothing may be done with it.
  BRIDGE_OTHER_MLIR,
  /// Another copy of opfx has been used on the context.
  BRIDGE_OTHER_OPFX,
  /// The bridge's compiler spells the names of traits unlike MLIR's did.
  BRIDGE_OTHER_COMPILER,
};

enum bridge_fit bridge_context_fit(MlirContext context);

/// Prepares a context that fits for bridge_context_own. Like loading a
/// dialect, the first call must not race with other users of the context.
void bridge_context_prepare(MlirContext context);

/// Makes a prepared context own `data` unless it owns some already, and returns
/// what it owns; null if it is not prepared. `destroy` runs when the context is
/// too far gone to be used. Thread-safe.
void *bridge_context_own(MlirContext context, void *data,
                         void (*destroy)(void *data));

/// What the context owns, or null.
void *bridge_context_data(MlirContext context);

struct bridge_note {
  MlirLocation location;
  MlirStringRef message;
};

void bridge_emit(MlirDiagnosticSeverity severity, MlirLocation location,
                 MlirStringRef message, const struct bridge_note *notes,
                 size_t note_count);

#ifdef __cplusplus
}
#endif

#endif
