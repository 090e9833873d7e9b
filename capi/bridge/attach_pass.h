// A pass that changes its context before its pipeline starts.

#ifndef OPFX_BRIDGE_ATTACH_PASS_H
#define OPFX_BRIDGE_ATTACH_PASS_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Each emits its own errors, and fails the pipeline by returning false.
struct attach_pass_hooks {
  /// Gets the pass's `file` option. Runs once for each pass in a pipeline,
  /// after parsing and before any pass or thread starts.
  bool (*load)(MlirContext context, const MlirStringRef *paths, size_t count);
  bool (*run)(MlirOperation op);
};

/// Registers opfx-attach. `hooks` must last as long as the process.
void bridge_register_attach_pass(const struct attach_pass_hooks *hooks);

#ifdef __cplusplus
}
#endif

#endif
