// Which memory may be the same, and which effects in a stretch of ops may
// overlap a given one.

#ifndef OPFX_ANALYSIS_MEMORY_CONFLICT_H
#define OPFX_ANALYSIS_MEMORY_CONFLICT_H

#include "analysis/memory/address.h"

/// Whether two different buffers of these kinds, neither a choice, may overlap.
bool kinds_may_overlap(enum buffer_kind a, enum buffer_kind b);

/// For two buffers of one run of one function.
bool may_alias(const struct snapshot *s, uint32_t a, uint32_t b);

/// See address.h for `same_before`.
bool may_overlap(const struct snapshot *s, const struct effect *a,
                 const struct effect *b, uint32_t same_before);

/// The last of `effects` that is in `index` and may overlap `probe`; or NONE.
/// Takes logarithmic time. After passing over a few hundred near misses, it
/// gives the next as if it overlapped.
uint32_t last_overlap(const struct snapshot *s,
                      const struct effect_index *index,
                      const struct effect *probe, uint32_t same_before,
                      struct span effects);

/// The same, for any effect that may overlap `probe` where one of the two
/// writes or frees.
uint32_t last_conflict(const struct snapshot *s, const struct effect *probe,
                       uint32_t same_before, struct span effects);

/// The last of `effects` that synchronises, or NONE.
uint32_t last_sync(const struct snapshot *s, struct span effects);

/// The places in `s->writers.in_order.entries` of the writes and frees of an
/// allocation.
struct span writers_of(const struct snapshot *s, uint32_t buffer);

#endif
