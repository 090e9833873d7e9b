// The counters of a context.

#ifndef OPFX_REGISTRY_STATISTICS_H
#define OPFX_REGISTRY_STATISTICS_H

#include "mlir-c/IR.h"

#include <stdatomic.h>

/// The counter of that group and name, which are string literals. It starts at
/// zero and lasts as long as the context, the `destruct` of its providers
/// included. Null if memory ran out or the context is not prepared.
/// Thread-safe.
_Atomic int64_t *statistics_counter(MlirContext context, const char *group,
                                    const char *name);

/// Adds to the counter, if it can be had.
void statistics_add(MlirContext context, const char *group, const char *name,
                    int64_t amount);

#endif
