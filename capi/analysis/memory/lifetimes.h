// Uses and frees of a buffer that has been freed on every path to them.

#ifndef OPFX_ANALYSIS_MEMORY_LIFETIMES_H
#define OPFX_ANALYSIS_MEMORY_LIFETIMES_H

#include "analysis/memory/effects.h"

/// `freer` is the effect's own op if that frees the buffer in every iteration
/// of a loop that repeats.
typedef void (*late_use_sink)(const struct effect *effect, uint32_t freer,
                              void *user);

/// Gives the first such use and the first such free of each buffer of a
/// detailed snapshot. False if memory ran out.
bool find_late_uses(const struct snapshot *s, late_use_sink sink, void *user);

#endif
