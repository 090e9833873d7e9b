// Making deferred requests before a pipeline runs.

#ifndef OPFX_REGISTRY_DEFERRED_AHEAD_H
#define OPFX_REGISTRY_DEFERRED_AHEAD_H

#include "mlir-c/Pass.h"

/// If the pipeline has a pass of opfx's, which asks about every op, starts the
/// requests for all of `root` now. A pass that is nested on functions could
/// start only one function's, and one of MLIR's before it none.
void deferred_start_ahead(MlirPassManager passes, MlirOperation root);

#endif
