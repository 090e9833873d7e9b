// Whether an op computes what an earlier one did.

#ifndef OPFX_ANALYSIS_LEGAL_REUSE_H
#define OPFX_ANALYSIS_LEGAL_REUSE_H

#include "analysis/legal/verdict.h"

/// Whether the op is an exact access with no other effect that matters to its
/// element: a load that only loads, or a store whose value then stays there.
bool is_plain_load(const struct snapshot *s, uint32_t op);
bool is_plain_store(const struct snapshot *s, uint32_t op);

/// Whether the two would give the same results in the same state of memory:
/// they are plain accesses of one element, or equal in every way. Looks through
/// planned replacements.
bool are_equivalent(const struct snapshot *s, uint32_t a, uint32_t b);
uint32_t hash_expression(const struct snapshot *s, uint32_t op);

/// Whether `op` may give way to its twin `earlier`, which dominates it in its
/// scope. may_move holds for `op`.
struct verdict may_reuse(const struct snapshot *s, uint32_t op,
                         uint32_t earlier);

/// The value that result `index` of a twin of `earlier` is replaced by.
uint32_t value_offered(const struct snapshot *s, uint32_t earlier,
                       uint32_t index);

#endif
