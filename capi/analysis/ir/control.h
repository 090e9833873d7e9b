// The blocks and regions of a snapshot, and how control moves through them.

#ifndef OPFX_ANALYSIS_IR_CONTROL_H
#define OPFX_ANALYSIS_IR_CONTROL_H

#include "analysis/ir/ops.h"

struct block {
  MlirBlock handle;
  uint32_t region;
  struct span ops, arguments;
  /// The last of the blocks that it dominates.
  uint32_t last_dominated;
  /// In `edges`: its successors in order, then its reachable predecessors.
  uint32_t first_edge, successor_count;
  uint32_t predecessor_count;
  bool reachable;
  /// Whether control may leave its region from here.
  bool exits;
};

/// How control moves between an op and its regions.
enum flow {
  /// Not known to be sequential.
  FLOW_OTHER,
  FLOW_BRANCH,
  FLOW_FOR,
  FLOW_WHILE,
  /// One at a time, in any order, any number of times.
  FLOW_ANY,
};

struct region {
  uint32_t op;
  struct span blocks, ops;
  /// The region of its op; NONE for the root's regions, whose depth is 0.
  uint32_t parent, depth;
  /// An ancestor, chosen so that any ancestor is a logarithmic search away.
  uint32_t jump;
  /// The outermost region, this one or around it, that its values may come
  /// from; and the outermost that it shares memory facts with.
  uint32_t scope, domain;
  /// The outermost region that its ops reach by leaving only loops; and the
  /// outermost that they reach by leaving only loops that are certain to get to
  /// the start of this region. Within a loop, an op that runs its one region
  /// once is left as a loop is.
  uint32_t nest, certain_nest;
  /// The first op of its entry block that may keep the next from running.
  uint32_t first_stop;
  uint8_t flow, order;
  bool is_loop_body;
  /// It runs at least once whenever its op does.
  bool runs;
  /// It runs at least twice whenever its op does.
  bool repeats;
  /// Its op is a branch that may run none of its regions.
  bool may_be_skipped;
  /// Its op is a branch between a first region and a second, as an `if` is.
  bool is_alternative;
  bool is_kernel, has_cycle;
  /// Whether it is, or is within, a sequential region of its function; and one
  /// whose op may catch what a call throws.
  bool in_sequence, in_handler;
};

/// The least and the greatest block that some blocks have edges to.
struct reach {
  uint32_t least, greatest;
};

static inline struct block *block_at(const struct snapshot *s, uint32_t block) {
  return &s->blocks.items[block];
}

static inline struct region *region_at(const struct snapshot *s,
                                       uint32_t region) {
  return &s->regions.items[region];
}

/// The region that an op other than the root is in.
static inline uint32_t region_of(const struct snapshot *s, uint32_t op) {
  return block_at(s, op_at(s, op)->block)->region;
}

static inline uint32_t parent_of(const struct snapshot *s, uint32_t op) {
  return op ? region_at(s, region_of(s, op))->op : NONE;
}

/// Whether the order of the ops in the block is the order in which they run.
static inline bool is_ordered(const struct snapshot *s, uint32_t block) {
  return block_at(s, block)->reachable &&
         region_at(s, block_at(s, block)->region)->order == ORDER_CONTROL_FLOW;
}

/// The ops that an op other than the root dominates.
static inline struct span dominated_by(const struct snapshot *s, uint32_t op) {
  uint32_t last = block_at(s, op_at(s, op)->block)->last_dominated;
  return (struct span){op_at(s, op)->end, block_at(s, last)->ops.end};
}

/// Where the value is defined; 0 if it is from outside.
static inline uint32_t position_of(const struct snapshot *s, uint32_t value) {
  const struct value *v = value_at(s, value);
  return v->owner == NONE ? 0
         : v->is_argument ? block_at(s, v->owner)->ops.first
                          : v->owner;
}

/// The region around `region`, or itself, at that depth.
uint32_t region_at_depth(const struct snapshot *s, uint32_t region,
                         uint32_t depth);

/// The op that is or contains `op`, in the region at that depth.
uint32_t ancestor_at_depth(const struct snapshot *s, uint32_t op,
                           uint32_t depth);

/// Replaces two ops, neither of which is in the other, by the ops around them
/// that are in one region. If they part at an op's regions instead, stops in
/// those and returns false.
bool climb_to_meet(const struct snapshot *s, uint32_t *a, uint32_t *b);

#endif
