// A stretch of work during which the registry must not change, and which fails
// if a provider does.

#ifndef OPFX_REGISTRY_RUN_H
#define OPFX_REGISTRY_RUN_H

#include "registry/registry.h"

struct run {
  struct registry *registry;
  uint64_t failures_before;
};

/// Runs nest, and may overlap on several threads; each then notices the other's
/// failures too. False, with an error emitted and nothing to end, if the
/// context does not fit. Thread-safe.
bool run_begin(struct run *run, MlirContext context);

/// run_begin, for a caller from outside any pass who is about to run passes on
/// `op`. Also refused from a callback.
bool run_begin_passes(struct run *run, MlirOperation op);

/// Whether no provider has failed since the run began.
bool run_end(struct run *run);

/// What opfxContextSetInterruptFlag was given, or else a flag that stays zero.
const volatile int *interrupt_flag_of(MlirContext context);

#endif
