// The blocks and regions of a snapshot, and how control moves through them.

#ifndef OPFX_ANALYSIS_IR_CONTROL_H
#define OPFX_ANALYSIS_IR_CONTROL_H

#include "analysis/ir/sums.h"
#include "mlir-c/Opfx/Answer.h"

struct edge {
  uint32_t from, to;
  /// The operands of the terminator that become the arguments of `to` start at
  /// this position; NONE if that is not known.
  uint32_t first_operand;
  /// As in OpfxOperands.
  uint16_t segment;
  bool is_variadic;
};

struct block {
  MlirBlock handle;
  uint32_t region;
  struct span ops, arguments;
  /// Its last op; NONE if it has none.
  uint32_t last;
  /// NONE for an entry block and an unreachable one.
  uint32_t dominator;
  /// The last of the blocks that it dominates.
  uint32_t last_dominated;
  /// Places in `edges`, in order; and in `entries`, which holds the edges from
  /// reachable blocks.
  struct span successors, predecessors;
  /// The value that is true for the first of two successors; or NONE.
  uint32_t condition;
  /// The innermost loop around it in its scope; or NONE.
  uint32_t loop;
  /// See certain_from.
  uint32_t certain_from;
  bool reachable;
  /// Whether control may leave its region from here.
  bool exits;
  /// Whether an unreachable block has an edge to it.
  bool has_dead_entry;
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

/// What a loop or a branch says of its operands.
struct control {
  /// The value that is true for a branch's first region; or NONE.
  uint32_t condition;
  /// Places in `tests`: a loop runs if and only if none of these sums is
  /// negative. Empty if that is not known.
  struct span tests;
  /// A loop's one induction variable, or NONE; its first value, and its step,
  /// which is 0 if it is not known.
  uint32_t counter;
  struct sum start;
  int64_t step;
  /// The value that `start` simply is; or NONE.
  uint32_t start_value;
  /// Whether its regions are single blocks whose terminators carry values round
  /// a loop, or yield a branch's results; and whether more can be added.
  bool passes_values, is_variadic;
  /// For a loop that passes values.
  OpfxOperands carried;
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
  /// The outermost region that its ops reach by leaving only loops and
  /// branches.
  uint32_t nest;
  /// The innermost function around it; 0 if there is none.
  uint32_t function;
  /// Its op's place in `controls`, if that is a loop or a branch; or NONE.
  uint32_t control;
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
  bool is_kernel, in_kernel, has_cycle;
  /// Whether it is, or is within, a sequential region of its function; and one
  /// whose op may catch what a call throws.
  bool in_sequence, in_handler;
  /// Its data layout may not be the root's.
  bool has_other_layout;
};

static inline struct block *block_at(const struct snapshot *s, uint32_t block) {
  return &s->blocks.items[block];
}

static inline struct region *region_at(const struct snapshot *s,
                                       uint32_t region) {
  return &s->regions.items[region];
}

static inline struct edge *edge_at(const struct snapshot *s, uint32_t edge) {
  return &s->edges.items[edge];
}

/// The edge at a place of some block's `predecessors`.
static inline struct edge *entry_at(const struct snapshot *s, uint32_t entry) {
  return edge_at(s, s->entries.items[entry]);
}

/// The one edge into the block, or null.
static inline struct edge *only_entry(const struct snapshot *s,
                                      uint32_t block) {
  struct span entries = block_at(s, block)->predecessors;
  return span_size(entries) == 1 ? entry_at(s, entries.first) : NULL;
}

/// Of an op with regions; null unless it is a loop or a branch.
static inline const struct control *control_of(const struct snapshot *s,
                                               uint32_t op) {
  uint32_t control = region_at(s, op_at(s, op)->first_region)->control;
  return control == NONE ? NULL : &s->controls.items[control];
}

/// The first block of a region that has one.
static inline struct block *entry_block(const struct snapshot *s,
                                        uint32_t region) {
  return block_at(s, region_at(s, region)->blocks.first);
}

/// For two blocks of one region.
static inline bool block_dominates(const struct snapshot *s, uint32_t a,
                                   uint32_t b) {
  return a <= b && b <= block_at(s, a)->last_dominated;
}

/// The region that an op other than the root is in.
static inline uint32_t region_of(const struct snapshot *s, uint32_t op) {
  return block_at(s, op_at(s, op)->block)->region;
}

static inline uint32_t parent_of(const struct snapshot *s, uint32_t op) {
  return op ? region_at(s, region_of(s, op))->op : NONE;
}

/// Whether a terminator does nothing but choose where control goes.
static inline bool only_branches(const struct snapshot *s, uint32_t op) {
  return !(op_at(s, op)->own & (DOES_EFFECT | DOES_STOP | DOES_THROW)) &&
         op_at(s, op)->end == op + 1 && !span_size(results_of(s, op));
}

/// Whether the region's blocks may be given more ops and arguments, and be
/// joined by others. An op of unknown kind may prescribe them.
static inline bool has_free_form(const struct snapshot *s,
                                 const struct region *region) {
  return region->flow != FLOW_OTHER || region->is_kernel ||
         region->is_loop_body || (op_at(s, region->op)->flags & OP_FUNCTION);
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

/// The values that the last operands of a region's terminator become.
struct handover {
  struct span arguments, results;
};

/// For a region with a block, of an op that passes values.
struct handover handover_of(const struct snapshot *s, uint32_t region);

/// Whether `op` could use the value.
bool is_visible(const struct snapshot *s, uint32_t value, uint32_t op);

/// The value that a block argument always is, since its block has one way in;
/// for any other value, itself.
uint32_t skip_arguments(const struct snapshot *s, uint32_t value);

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
