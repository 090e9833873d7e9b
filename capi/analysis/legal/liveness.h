// Which ops something needs, found by marking from those that must run. Chains
// and cycles of any length take one sweep.

#ifndef OPFX_ANALYSIS_LEGAL_LIVENESS_H
#define OPFX_ANALYSIS_LEGAL_LIVENESS_H

#include "analysis/legal/verdict.h"

/// What is not needed for its own sake.
enum dispensable {
  /// An op that at most reads, and allocates its own results.
  UNUSED_OPS = 1 << 0,
  /// The allocation, views, writes and frees of a buffer that no live op reads
  /// or lets escape.
  UNREAD_BUFFERS = 1 << 1,
};

/// For each op, whether it is needed; to be freed with mem_free. Ops that are
/// planned to be erased count as gone. Null if memory ran out.
bool *find_live_ops(const struct snapshot *s, uint32_t dispensable);

/// Whether the op could go, were its results unused.
bool is_removable(const struct snapshot *s, uint32_t op);

/// Whether the writes to an allocation could go, were nothing to read it.
struct verdict may_drop_buffer(const struct snapshot *s, uint32_t buffer);

/// Whether the allocation is written, and no op says that it reads it.
bool is_only_written(const struct snapshot *s, uint32_t buffer);

#endif
