// The answer to a question about legality: yes, or why not and because of what.

#ifndef OPFX_ANALYSIS_LEGAL_VERDICT_H
#define OPFX_ANALYSIS_LEGAL_VERDICT_H

#include "analysis/memory/conflict.h"

/// Each comment says what the verdict's `blocker` is.
enum reason {
  /// The change is legal. There is no blocker.
  REASON_NONE,

  /// An op with unknown effects, which may be the op in question or in it.
  REASON_UNKNOWN_EFFECTS,
  /// An op that may write the memory, read it, or free it.
  REASON_WRITTEN,
  REASON_READ,
  REASON_FREED,
  /// An op that synchronises.
  REASON_SYNCHRONISES,

  /// The op whose region is in the way: it is not known to be sequential, or it
  /// is a graph region or may be one.
  REASON_NOT_SEQUENTIAL,
  REASON_GRAPH_REGION,
  /// A convergent op: the op in question, or one in it.
  REASON_CONVERGENT,

  /// The loop. The op may trap, and the loop is not certain to run.
  REASON_LOOP_MAY_NOT_RUN,
  /// An op that runs first, and that may end the program or not end, or the
  /// branch that leads to the op. The op may trap.
  REASON_MAY_NOT_BE_REACHED,
  /// An op that is neither a loop nor a branch, between the op and the loop.
  REASON_NOT_DIRECTLY_IN_LOOP,
  /// An op at the start of a cycle of blocks that no one block leads only to.
  REASON_NO_PREHEADER,
  /// A call that may throw or never return.
  REASON_MAY_NOT_RETURN,

  /// The op at the loop's start. Some way through the loop stores nothing.
  REASON_NOT_ALWAYS_STORED,
  /// A loop, a branch or a terminator that cannot be given one more value.
  REASON_CANNOT_CARRY,
  /// The op at the loop's start. It has no exit, or too many, or one that
  /// cannot be given a store.
  REASON_TOO_MANY_EXITS,
  /// A loop op that may never end, and that only the store keeps from going.
  REASON_MAY_NOT_END,

  /// The function, or other op, after whose region the stored value may be
  /// read.
  REASON_VISIBLE_OUTSIDE,
  /// The op through which the buffer escapes. The allocation itself if it is
  /// outside the default memory space or in a graph region.
  REASON_ESCAPES,

  /// An op before the barrier that conflicts with the op `second` after it.
  /// Either is the op around the barrier's region if it stands for the callers.
  REASON_ORDERS_ACCESSES,

  /// A search was cut short. There is no blocker.
  REASON_BUDGET,

  // With these three the change was never plausible, and a pass tells no
  // listener.

  /// The op that defines, in the loop, a value that the op uses; for a block
  /// argument, the op that has the block.
  REASON_NOT_INVARIANT,
  /// The op itself, or one in it: it does more than the change allows, or is a
  /// terminator or a symbol.
  REASON_MUST_STAY,
  /// Nothing overwrites the store or frees its buffer. There is no blocker.
  REASON_NOT_OVERWRITTEN,
};

struct verdict {
  enum reason reason;
  /// Ops of the snapshot, or NONE.
  uint32_t blocker, second;
};

#define LEGAL ((struct verdict){REASON_NONE, NONE, NONE})

static inline bool is_legal(struct verdict verdict) {
  return verdict.reason == REASON_NONE;
}

/// Whether the change was worth a thought, so that its refusal is worth a
/// remark.
static inline bool is_plausible(struct verdict verdict) {
  return verdict.reason != REASON_NOT_INVARIANT &&
         verdict.reason != REASON_MUST_STAY &&
         verdict.reason != REASON_NOT_OVERWRITTEN;
}

static inline struct verdict refuse(enum reason reason, uint32_t blocker) {
  return (struct verdict){reason, blocker, NONE};
}

/// The verdict on `probe` given what last_overlap found for it, or NONE.
struct verdict verdict_of_overlap(const struct snapshot *s,
                                  const struct effect *probe,
                                  uint32_t same_before, uint32_t found);

/// Whether the op may be merged or moved at all: with all that is in it, it
/// at most reads.
struct verdict may_move(const struct snapshot *s, uint32_t op);

/// An op that reads more than this stays where it is.
enum { MOST_READS = 256 };

/// Whether nothing in `ops` may change what the effects read.
struct verdict reads_survive(const struct snapshot *s,
                             const struct effect *reads, size_t count,
                             struct span ops);

#endif
