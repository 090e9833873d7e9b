// The loops of a snapshot, whether ops or cycles of blocks, as one forest; and
// which ops are certain to run.

#ifndef OPFX_ANALYSIS_IR_LOOPS_H
#define OPFX_ANALYSIS_IR_LOOPS_H

#include "analysis/ir/control.h"

struct loop {
  /// The loop op; NONE for a cycle of blocks that has one way in, its header.
  uint32_t op;
  /// The block that each iteration starts in.
  uint32_t header;
  /// From its first op to its last. In a cycle of blocks that may take in
  /// blocks that are reached by leaving it.
  struct span ops;
  /// What leaves the loop goes just before this op: the loop op, or the end of
  /// the one block that leads into the cycle. NONE if there is no such block.
  uint32_t entrance;
  /// The one edge into a cycle; NONE if there are several.
  uint32_t entry;
  /// The loop around it in its scope, or NONE; and as for regions.
  uint32_t parent, depth, jump;
  /// How deeply loops are nested in it.
  uint32_t height;
  /// The loops in it, itself first, in a preorder of the forest.
  struct span family;
  bool is_finite;
};

static inline const struct loop *loop_at(const struct snapshot *s,
                                         uint32_t loop) {
  return &s->loops.items[loop];
}

/// The innermost loop around the op in its scope; or NONE.
static inline uint32_t loop_around(const struct snapshot *s, uint32_t op) {
  return op ? block_at(s, op_at(s, op)->block)->loop : NONE;
}

/// `inner` may be NONE.
static inline bool loop_has_loop(const struct snapshot *s, uint32_t loop,
                                 uint32_t inner) {
  return inner != NONE &&
         span_has(loop_at(s, loop)->family, loop_at(s, inner)->family.first);
}

/// The loop that the block is the header of; or NONE.
static inline uint32_t loop_headed_by(const struct snapshot *s,
                                      uint32_t block) {
  uint32_t loop = block_at(s, block)->loop;
  return loop != NONE && loop_at(s, loop)->header == block ? loop : NONE;
}

/// The position at which the loop is entered, and the op that stands for the
/// loop in a message.
static inline uint32_t start_of(const struct loop *loop) {
  return loop->op != NONE ? loop->op : loop->ops.first;
}

/// The region that the loop's op or blocks are in.
static inline const struct region *region_around(const struct snapshot *s,
                                                 const struct loop *loop) {
  return region_at(s, region_of(s, start_of(loop)));
}

/// The ops that run while the loop does, the loop op included.
static inline struct span extent_of_loop(const struct loop *loop) {
  return (struct span){start_of(loop), loop->ops.end};
}

/// The loop around `loop`, or itself, at that depth.
uint32_t loop_at_depth(const struct snapshot *s, uint32_t loop, uint32_t depth);

/// For an op in the loop's extent: NONE if it is in the loop. If not, a
/// position before which the search for ops of the loop can go on.
uint32_t skip_outside(const struct snapshot *s, uint32_t loop, uint32_t op);

/// The edge by which a cycle goes on from its header, if the header's other
/// edge leaves it on a known condition; or NONE.
uint32_t edge_into_body(const struct snapshot *s, uint32_t loop);

/// Whether that edge is known to be taken when the cycle is entered.
bool passes_first_test(const struct snapshot *s, uint32_t loop);

/// How deeply the ops that compute a test may be nested, for a copy of the test
/// to be recognised.
enum { MOST_TEST_DEPTH = 4 };

/// Whether the op makes one value of a few operands, and at most traps.
bool only_computes(const struct snapshot *s, uint32_t op);

/// Whether a cycle's entrance leads nowhere else.
bool has_preheader(const struct snapshot *s, uint32_t loop);

/// The position that an iteration comes to if it passes the loop's test.
uint32_t body_start(const struct snapshot *s, uint32_t loop);

/// The earliest position that dominates the op and from which it is certain to
/// run, with nothing before it that may end the program or never end. For an op
/// in a loop that may be in the first iteration only.
uint32_t certain_from(const struct snapshot *s, uint32_t op);

/// The first of `ops` that may keep the ops after it from running; or NONE.
uint32_t first_stop(const struct snapshot *s, struct span ops);

#endif
