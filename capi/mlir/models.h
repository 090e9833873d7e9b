// Which of MLIR's interfaces a described op has, and for which passes.

#ifndef OPFX_MLIR_MODELS_H
#define OPFX_MLIR_MODELS_H

#include "registry/registry.h"

/// Gives the claimed entry the models for what is attached to it now.
void update_external_models(const struct entry *entry);

/// The `external_model` bits that the pass may be trusted with.
uint32_t external_models_for(MlirStringRef pass);

/// Reports the symbols that the op's providers name.
void each_described_symbol(MlirOperation op, symbol_sink sink, void *user);

#endif
