// Whether an op computes what an earlier one did.

#ifndef OPFX_ANALYSIS_LEGAL_REUSE_H
#define OPFX_ANALYSIS_LEGAL_REUSE_H

#include "analysis/legal/verdict.h"

/// Whether the op is an exact load that gives just what is in its location, and
/// does nothing else.
bool is_plain_load(const struct snapshot *s, uint32_t op);

/// Whether the op is an exact store, and does nothing else to its location.
bool only_stores(const struct snapshot *s, uint32_t op);

/// The same, if a load would then give the value back.
bool is_plain_store(const struct snapshot *s, uint32_t op);

/// Whether the two would give the same results in the same state of memory:
/// they are plain accesses of one location, or equal in every way. Looks
/// through planned replacements.
bool are_equivalent(const struct snapshot *s, uint32_t a, uint32_t b);
uint32_t hash_expression(const struct snapshot *s, uint32_t op);

/// Whether `op` may give way to the equivalent op `earlier`, which dominates it
/// in its scope. may_move holds for `op`, or it is a plain store.
struct verdict may_reuse(const struct snapshot *s, uint32_t op,
                         uint32_t earlier);

/// Whether nothing between `earlier` and `op`, which it dominates, may change
/// what the effects read. The values that they use are defined before
/// `earlier`.
struct verdict is_unchanged(const struct snapshot *s,
                            const struct effect *reads, size_t count,
                            uint32_t earlier, uint32_t op);

/// What replaces result `index` of an op that is equivalent to `earlier`.
uint32_t value_offered(const struct snapshot *s, uint32_t earlier,
                       uint32_t index);

#endif
