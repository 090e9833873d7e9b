// A flat picture of one op and all that is in it, with what the providers said
// about each op. The passes and the reports ask their questions of this, and
// never of the IR.
//
// Ops are numbered in preorder, the root being 0, and the blocks of a region
// come in a preorder of its dominator tree, the unreachable ones last. So what
// an op, a block or a region contains is a range of numbers, and so is what an
// op dominates. A number also names the position just before its op.
//
// A snapshot is stale once the IR changes. Questions do not change it.

#ifndef OPFX_ANALYSIS_SNAPSHOT_H
#define OPFX_ANALYSIS_SNAPSHOT_H

#include "bridge/bridge.h"
#include "support/arena.h"
#include "support/table.h"
#include "support/vector.h"

/// No op, value, block, region, buffer or the like.
#define NONE UINT32_MAX

/// From `first` up to, and not including, `end`.
struct span {
  uint32_t first, end;
};

static inline bool span_has(struct span span, uint32_t at) {
  return span.first <= at && at < span.end;
}

#define SPAN_EACH(span, i)                                                     \
  for (uint32_t i = (span).first, i##_end = (span).end; i < i##_end; i++)

/// What running an op may do.
enum does {
  DOES_READ = 1 << 0,
  DOES_WRITE = 1 << 1,
  DOES_FREE = 1 << 2,
  DOES_ALLOCATE = 1 << 3,
  DOES_CHANGE = DOES_WRITE | DOES_FREE,
  DOES_ACCESS = DOES_READ | DOES_CHANGE,
  DOES_EFFECT = DOES_ACCESS | DOES_ALLOCATE,
  /// With these two come a read and a write.
  DOES_UNKNOWN = 1 << 4,
  DOES_SYNC = 1 << 5,
  /// Something that matters even if its results are unused.
  DOES_MATTER = 1 << 6,
  /// The same, even if nothing reads any buffer that has not escaped.
  DOES_SHOW = 1 << 7,
  DOES_CONVERGE = 1 << 8,
  /// Not speculatable.
  DOES_TRAP = 1 << 9,
  /// Not speculatable, whatever the ops around it say.
  DOES_TRAP_UNSEEN = 1 << 10,
  /// It may end the program, or do something that must be seen before a trap.
  DOES_STOP = 1 << 11,
  DOES_LOOP_FOR_EVER = 1 << 12,
  /// It may leave the ops around it early, as `break` and `return` do.
  DOES_JUMP = 1 << 13,
  /// Its results hold only for one run of a region that is not sequential.
  DOES_DEPEND_ON_THREAD = 1 << 14,
};

enum op_flag {
  /// It must stay where it is: a terminator, a symbol, part of a sealed region.
  OP_PINNED = 1 << 0,
  /// It has the effects of its nested ops.
  OP_RECURSIVE = 1 << 1,
  /// It is speculatable only if its nested ops are.
  OP_TRAPS_RECURSIVELY = 1 << 2,
  /// A whole barrier.
  OP_BARRIER = 1 << 3,
  /// A pass has decided to erase it. Its effects no longer count.
  OP_ERASED = 1 << 4,
};

/// What the ops of one name share.
struct op_name {
  MlirIdentifier identifier;
  /// `trait` and `native_fact` bits.
  uint32_t traits, facts;
  /// Whether its effects and speculatability come from providers.
  bool described_effects, described_speculatability;
  /// Whether a provider or opfx made it recursive, rather than MLIR.
  bool described_recursive;
  /// Whether MLIR's two models say all that there is to say: no provider and no
  /// fact adds to them, and it is no view. Most ops are so, and quick to ask.
  bool is_plain;
};

/// The ranges that start at the `first_` fields end where the next op's start.
struct op {
  MlirOperation handle;
  /// Its place in `names`, and `op_flag` bits.
  uint32_t name : 24, flags : 8;
  /// NONE for the root.
  uint32_t block;
  /// Past its nested ops.
  uint32_t end;
  uint32_t first_operand, first_result, first_region, first_effect;
  /// `does` bits: its own, and those with its nested ops'.
  uint16_t own, all;
};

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
  bool is_kernel, has_cycle;
  /// Whether it is, or is within, a sequential region of its function; and one
  /// whose op may catch what a call throws.
  bool in_sequence, in_handler;
};

struct value {
  MlirValue handle;
  /// Its op. For a block argument, its block. NONE if it is from outside.
  uint32_t owner;
  /// What it refers to; NONE unless something depends on that.
  uint32_t buffer;
  /// The value that a pass has decided to replace it by, or itself.
  uint32_t replacement;
  bool is_argument;
};

/// What an effect acts on. The first buffers of a snapshot are one of each
/// kind, in this order, each standing for the kind as a whole.
enum buffer_kind {
  /// An allocation that has not escaped.
  BUFFER_PRIVATE,
  BUFFER_ESCAPED,
  BUFFER_ARGUMENT,
  BUFFER_NOALIAS,
  BUFFER_GLOBAL,
  BUFFER_ANY_GLOBAL,
  /// What a value of unknown origin refers to.
  BUFFER_POINTEE,
  BUFFER_UNTARGETED,
  BUFFER_STATE,
  /// All memory, escaped or not: for whole barriers, and for other ops that
  /// synchronise.
  BUFFER_BARRIER,
  BUFFER_SYNC,
  BUFFER_KIND_COUNT,
};

struct storage {
  enum buffer_kind kind;
  /// The value that all others are views of; NONE if there is no one value.
  uint32_t root;
  /// For an escaped allocation, the first op that lets it escape.
  uint32_t escape;
};

/// An effect, as the analysis sees it.
struct touch {
  uint32_t op, buffer;
  /// The value that it targets, or NONE.
  uint32_t value;
  /// Its place in `resources`; 0 for any of MLIR's own.
  uint32_t resource;
  /// Set if it is an exact access, which is then its op's first effect.
  uint32_t access;
  /// DOES_EFFECT bits. More than one only if unknown or synchronising.
  uint8_t does;
  /// The minimum scope of a synchronisation, which is its op's last effect.
  uint8_t scope;
};

/// All of an exact access's address but its memory and its subscripts.
struct form {
  MlirType memory_type, value_type;
  MlirAttribute attributes;
  /// Its affine map, if a subscript is neither a constant nor an operand.
  MlirAttribute map;
  uint32_t resource;
  /// The same form with no map.
  uint32_t base;
  /// Whether different subscripts are different elements.
  bool is_injective;
};

/// A subscript is a value, this bit and a constant, or NONE if the form's map
/// computes it. The operands of such a map follow the subscripts.
#define SUBSCRIPT_CONSTANT 0x80000000u

struct access {
  /// The value that is loaded or stored.
  uint32_t data;
  uint32_t form;
  struct span subscripts;
  /// The first access to the same memory, in the same form, with constants in
  /// the same places; and the first with the same constants too. Two accesses
  /// of one family and different slots are different elements. Both are NONE if
  /// constants tell nothing.
  uint32_t family, slot;
};

/// The effects of one sort, listed by buffer, by kind of buffer and by slot.
/// Each list is sorted by resource, then by position.
struct effect_index {
  /// Lists of buffers come first, then those of slots.
  uint32_t *starts;
  uint32_t *entries;
  /// For each entry, where the run of entries of its family starts.
  uint32_t *runs;
};

/// The least and the greatest block that some blocks have edges to.
struct reach {
  uint32_t least, greatest;
};

enum direction { BACKWARD, FORWARD };

/// A zeroed snapshot is empty.
struct snapshot {
  /// `ops` has one more item past its count, which ends the last op's ranges.
  VECTOR(struct op) ops;
  VECTOR(struct op_name) names;
  VECTOR(struct block) blocks;
  VECTOR(struct region) regions;
  VECTOR(struct value) values;
  VECTOR(uint32_t) operands, edges, subscripts;
  VECTOR(struct storage) buffers;
  VECTOR(struct touch) effects;
  VECTOR(struct access) accesses;
  VECTOR(struct form) forms;
  VECTOR(MlirSideEffectResource) resources;
  /// The ops whose own doing is DOES_JUMP, in order.
  VECTOR(uint32_t) jumps;
  /// A free is in both.
  struct effect_index readers, writers;
  /// For each direction, a segment tree over the blocks; null with no edges.
  struct reach *reach[2];
  struct arena arena;

  // Only a detailed snapshot has these.

  /// Each effect as its op reported it.
  VECTOR(struct effect) instances;
  struct table op_numbers, value_numbers;
};

enum snapshot_detail {
  SNAPSHOT_LEAN,
  /// Ops and values can be found by handle, and every value has a buffer.
  SNAPSHOT_DETAILED,
};

/// Makes `s`, which is empty or an earlier snapshot, one of `root`, which must
/// be valid IR. Asks each provider once per op. False, with an error emitted,
/// if one failed or memory ran out. Free `s` either way.
bool snapshot_take(struct snapshot *s, MlirOperation root,
                   enum snapshot_detail detail);

void snapshot_free(struct snapshot *s);

/// In a detailed snapshot, the number of the op or value, or NONE.
uint32_t snapshot_find_op(const struct snapshot *s, MlirOperation op);
uint32_t snapshot_find_value(const struct snapshot *s, MlirValue value);

static inline struct op *op_at(const struct snapshot *s, uint32_t op) {
  return &s->ops.items[op];
}
static inline struct block *block_at(const struct snapshot *s, uint32_t block) {
  return &s->blocks.items[block];
}
static inline struct region *region_at(const struct snapshot *s,
                                       uint32_t region) {
  return &s->regions.items[region];
}
static inline struct value *value_at(const struct snapshot *s, uint32_t value) {
  return &s->values.items[value];
}
static inline struct storage *buffer_at(const struct snapshot *s,
                                        uint32_t buffer) {
  return &s->buffers.items[buffer];
}
static inline struct touch *effect_at(const struct snapshot *s,
                                      uint32_t effect) {
  return &s->effects.items[effect];
}
static inline struct access *access_at(const struct snapshot *s,
                                       uint32_t access) {
  return &s->accesses.items[access];
}

static inline const struct op_name *name_of(const struct snapshot *s,
                                            uint32_t op) {
  return &s->names.items[op_at(s, op)->name];
}

/// Places in `s->operands`, which holds values.
static inline struct span operands_of(const struct snapshot *s, uint32_t op) {
  return (struct span){op_at(s, op)->first_operand,
                       op_at(s, op + 1)->first_operand};
}
static inline struct span results_of(const struct snapshot *s, uint32_t op) {
  return (struct span){op_at(s, op)->first_result,
                       op_at(s, op + 1)->first_result};
}
static inline struct span regions_of(const struct snapshot *s, uint32_t op) {
  return (struct span){op_at(s, op)->first_region,
                       op_at(s, op + 1)->first_region};
}

/// For a sweep that is at `op`: starts loading the IR that it will soon read.
static inline void prefetch_ahead(const struct snapshot *s, uint32_t op) {
  enum { DISTANCE = 12, LINE = 64 };
  if (op + DISTANCE >= s->ops.count)
    return;
  // An op's results lie before it in memory, and its operands after.
  const char *ahead = op_at(s, op + DISTANCE)->handle.ptr;
  for (int line = 0; line < 3; line++)
    __builtin_prefetch(ahead - 16 + line * LINE);
}

/// The op and its nested ops.
static inline struct span extent_of(const struct snapshot *s, uint32_t op) {
  return (struct span){op, op_at(s, op)->end};
}

static inline struct span effects_in(const struct snapshot *s,
                                     struct span ops) {
  return (struct span){op_at(s, ops.first)->first_effect,
                       op_at(s, ops.end)->first_effect};
}

/// The op's own.
static inline struct span effects_of(const struct snapshot *s, uint32_t op) {
  return effects_in(s, (struct span){op, op + 1});
}

/// The op's exact access, or null.
static inline const struct touch *exact_effect_of(const struct snapshot *s,
                                                  uint32_t op) {
  struct span effects = effects_of(s, op);
  return effects.first < effects.end &&
                 effect_at(s, effects.first)->access != NONE
             ? effect_at(s, effects.first)
             : NULL;
}

/// The region that an op other than the root is in.
static inline uint32_t region_of(const struct snapshot *s, uint32_t op) {
  return block_at(s, op_at(s, op)->block)->region;
}

static inline uint32_t parent_of(const struct snapshot *s, uint32_t op) {
  return op ? region_at(s, region_of(s, op))->op : NONE;
}

static inline bool is_erased(const struct snapshot *s, uint32_t op) {
  return op_at(s, op)->flags & OP_ERASED;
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

/// The value that will stand for `value` once the planned changes are made.
static inline uint32_t resolve(const struct snapshot *s, uint32_t value) {
  while (value_at(s, value)->replacement != value)
    value = value_at(s, value)->replacement;
  return value;
}

/// The region around `region`, or itself, at that depth.
uint32_t region_at_depth(const struct snapshot *s, uint32_t region,
                         uint32_t depth);

/// The op that is or contains `op`, in the region at that depth.
uint32_t ancestor_at_depth(const struct snapshot *s, uint32_t op,
                           uint32_t depth);

/// The first of `ops` that may leave the ops around it early, or NONE.
uint32_t first_jump(const struct snapshot *s, struct span ops);

/// The first op in `op`, itself included, whose own doing has one of the bits.
uint32_t first_that_does(const struct snapshot *s, uint32_t op, uint32_t does);

#endif
