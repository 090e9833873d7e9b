// Passes that are written in C.

#ifndef OPFX_BRIDGE_PASS_H
#define OPFX_BRIDGE_PASS_H

#include "mlir-c/Pass.h"

#ifdef __cplusplus
extern "C" {
#endif

enum pass_outcome { PASS_FAILED, PASS_UNCHANGED, PASS_CHANGED };

struct bridge_pass {
  const char *name, *description;
  /// Runs on any op, on several threads at once, in a prepared context.
  enum pass_outcome (*run)(const struct bridge_pass *pass, MlirOperation op);
};

/// `pass` lasts as long as the process; its address is its identity. Does
/// nothing if a pass has that name already. Not thread-safe.
void bridge_pass_register(const struct bridge_pass *pass);

/// Whether a pass that is written in C is anywhere in the pipeline.
bool bridge_pipeline_has_c_pass(MlirPassManager passes);

#ifdef __cplusplus
}
#endif

#endif
