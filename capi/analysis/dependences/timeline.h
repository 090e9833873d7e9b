// The ops of a snapshot in an order in which they may run, and what repeats.
//
// Each op has a *slot* on the timeline, and each of its effects one after that.
// The order is the snapshot's, except that the blocks of a cycle stay together,
// before those that the cycle leaves for. So whatever repeats is one span of
// slots, and control goes back only within such a span.

#ifndef OPFX_ANALYSIS_DEPENDENCES_TIMELINE_H
#define OPFX_ANALYSIS_DEPENDENCES_TIMELINE_H

#include "analysis/ir/control.h"

/// The regions of an op that may run them many times, or a cycle of blocks.
/// Unlike a `struct loop`, it may be a cycle with several ways in.
struct repetition {
  struct span slots;
  /// The position from which on values may differ between its iterations.
  uint32_t first_op;
  /// A cycle's first block; NONE for the regions of an op.
  uint32_t header;
  /// The repetition around it in its scope, or NONE; and as for regions.
  uint32_t parent, depth, jump;
  /// It has several ways in. It stands for the irreducible cycles directly in
  /// it too, since which of those is the outer one is arbitrary.
  bool is_irreducible;
};

struct timeline {
  const struct snapshot *s;
  uint32_t slot_count;
  VECTOR(struct repetition) repetitions;
  /// By block: its first slot, and the innermost repetition around it or NONE.
  uint32_t *starts, *innermost;
};

/// The arrays are in `arena`; the caller frees `repetitions`. False if memory
/// ran out.
bool timeline_build(struct timeline *t, const struct snapshot *s,
                    struct arena *arena);

/// The slots of an op other than the root and of its own effects.
struct span slots_of_op(const struct timeline *t, uint32_t op);

/// Those of the ops nested in it too.
struct span slots_of_block(const struct timeline *t, uint32_t block);

static inline const struct repetition *repetition_at(const struct timeline *t,
                                                     uint32_t repetition) {
  return &t->repetitions.items[repetition];
}

/// The innermost; or NONE.
static inline uint32_t repetition_around(const struct timeline *t,
                                         uint32_t op) {
  return op ? t->innermost[op_at(t->s, op)->block] : NONE;
}

/// The outermost of `inner` and the repetitions around it that does not have
/// the slot; or NONE. Either argument may be NONE.
uint32_t outermost_without(const struct timeline *t, uint32_t inner,
                           uint32_t slot);

#endif
