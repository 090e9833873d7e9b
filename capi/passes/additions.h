// The values and ops that a plan adds to the IR.
//
// A "ref" is the number of a value of the snapshot or, counting on from those,
// of an addition.

#ifndef OPFX_PASSES_ADDITIONS_H
#define OPFX_PASSES_ADDITIONS_H

#include "analysis/ir/control.h"

/// Where an op goes, or which op gets one more operand.
struct site {
  enum {
    AT_OP,
    /// The end of an edge. An op that goes there gets a block of its own.
    ON_EDGE,
    /// The end of a region that has no block yet.
    IN_REGION,
  } kind;
  uint32_t at;
};

enum addition_kind {
  /// Of the block or op `owner`.
  ADD_ARGUMENT,
  ADD_RESULT,
  /// Of the op `owner`, with other operands.
  ADD_COPY,
  /// These two have the location of the op `owner`.
  ADD_CONSTANT,
  ADD_SELECT,
};

struct addition {
  enum addition_kind kind;
  uint32_t owner;
  /// Null for a copy of a store.
  MlirType type;
  struct site site;
  /// Places in `inputs`. The argument and the result that carry one value round
  /// a loop are adjacent, and have the same.
  struct span inputs;
  int64_t constant;
  /// The ref that has turned out to be the same; or NONE.
  uint32_t same_as;
  /// For an argument, the op whose location it has.
  uint32_t stands_for;
  /// For a live result, the next of its op; or NONE.
  uint32_t next_result;
  /// It is an access that stands for others than the one that it copies.
  bool is_speculative;
  bool is_live;
  MlirValue value;
  MlirOperation op;
};

/// An operand of a new op, or one that a site passes to a new argument or
/// result.
struct input {
  uint32_t ref;
  struct site site;
};

struct additions {
  VECTOR(struct addition) all;
  VECTOR(struct input) inputs;
  /// For each value, one more than the ref that replaces it; or 0.
  uint32_t *replacements;
  /// For each edge, the name of the op that a block on it would end in.
  MlirIdentifier *jumps;
  /// For each edge, then each region: the op that ends the block that it got.
  MlirOperation *ends;
  /// For each edge, how many operands it has gained.
  uint32_t *gains;
  /// Room for the types of one op's new results.
  MlirType *types;
  struct arena arena;
};

static inline bool is_merge(const struct addition *addition) {
  return addition->kind == ADD_ARGUMENT || addition->kind == ADD_RESULT;
}

/// Null for a value of the snapshot.
static inline struct addition *
addition_at(const struct additions *a, const struct snapshot *s, uint32_t ref) {
  return ref < s->values.count ? NULL : &a->all.items[ref - s->values.count];
}

/// The op that a site is just before, or in.
uint32_t op_of_site(const struct snapshot *s, struct site site);

// `a` starts as zero. These note in the snapshot if memory runs out.

bool additions_begin(struct additions *a, const struct snapshot *s);
void additions_free(struct additions *a);

/// Gives it room for that many inputs, and returns its ref; or NONE.
uint32_t additions_add(struct additions *a, const struct snapshot *s,
                       struct addition added, uint32_t inputs);

/// Whether ops can go on the edge.
bool additions_can_split(struct additions *a, const struct snapshot *s,
                         uint32_t edge);

/// Leaves out the merges of one value with itself, and what nothing needs.
bool additions_settle(struct additions *a, const struct snapshot *s);

/// Makes them, and gives them the uses of the values that they replace. Keeps
/// the snapshot's handles valid. Cannot fail.
void additions_apply(struct additions *a, const struct snapshot *s);

/// The name of the op that new blocks beside a terminator end in; null if there
/// is none, or if it cannot be made.
MlirIdentifier jump_beside(const struct snapshot *s, uint32_t terminator);

/// Puts a block with the arguments of `target` just before it, and ends that in
/// a jump that passes them on. Returns the jump.
MlirOperation add_block_before(MlirBlock target, MlirIdentifier jump,
                               MlirLocation location);

/// Gives the terminator that has the edge `number` one more operand for its
/// target. `gains` is as above.
void pass_along(const struct snapshot *s, uint32_t number, uint32_t *gains,
                MlirValue value);

#endif
