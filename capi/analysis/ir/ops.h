// The ops and values of a snapshot.

#ifndef OPFX_ANALYSIS_IR_OPS_H
#define OPFX_ANALYSIS_IR_OPS_H

#include "analysis/snapshot.h"
#include "interfaces/ask.h"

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
  /// The same, even if nothing reads any buffer that `is_only_stored`.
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
  /// It may throw or never return, so all memory must be up to date before it.
  DOES_THROW = 1 << 15,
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
  OP_FUNCTION = 1 << 4,
  /// The ops directly in it stay as they are.
  OP_SEALED = 1 << 5,
  OP_CONSTANT = 1 << 6,
  /// It uses an operand for its shape alone.
  OP_INSPECTS = 1 << 7,
  /// Its effects are those of the function that it calls.
  OP_CALL = 1 << 8,
  /// A terminator that promises that the cycle which it closes ends.
  OP_FINITE = 1 << 9,
  /// A result of it that is no view may still refer to an operand's memory.
  OP_MAY_LEAK = 1 << 10,
};

/// What the ops of one name share.
struct op_name {
  MlirIdentifier identifier;
  struct describers by;
  /// What MLIR itself knows of them.
  struct name_info native;
  /// OpfxTrait bits, as traits_of gives them.
  uint32_t traits;
  /// A bit for each slot whose interface somebody may answer.
  uint32_t answered;
  /// The same, where the op's form saves work: for calls, and where a
  /// declaration is the first to be asked.
  uint32_t remembered;
  /// Whether its effects and speculatability come from a user.
  bool described_effects, described_speculatability;
  /// Whether a user made it recursive.
  bool described_recursive;
  /// Whether MLIR's two models say all that there is to say of its effects and
  /// its results. Most ops are so, and quick to ask.
  bool is_plain;
  /// IRDL defines it, which gives all values of a variadic group one type.
  bool has_uniform_groups;
};

/// The ranges that start at the `first_` fields end where the next op's start.
struct op {
  MlirOperation handle;
  /// Its place in `names`, and `op_flag` bits.
  uint32_t name : 20, flags : 12;
  /// NONE for the root.
  uint32_t block;
  /// Past its nested ops.
  uint32_t end;
  uint32_t first_operand, first_result, first_region, first_effect;
  /// `does` bits: its own, and those with its nested ops'.
  uint16_t own, all;
};

struct value {
  MlirValue handle;
  /// Its op. For a block argument, its block. NONE if it is from outside.
  uint32_t owner;
  /// What it refers to; NONE unless something depends on that.
  uint32_t buffer;
  /// Where in that buffer it points, and how it is computed if it is an
  /// integer. Each is NONE until it is needed.
  uint32_t address, definition;
  bool is_argument : 1;
  /// Its op says that it is a view, or new.
  bool has_origin : 1;
  /// It overlaps no other such result of its op.
  bool is_distinct : 1;
  /// It is a parameter or the address of a global, or such a value after casts.
  bool is_undeclared_name : 1;
  /// A user's verifier may refuse a constant in its place; or only one that is
  /// not positive.
  bool must_be_dynamic : 1, must_be_positive : 1;
};

static inline struct op *op_at(const struct snapshot *s, uint32_t op) {
  return &s->ops.items[op];
}

static inline struct value *value_at(const struct snapshot *s, uint32_t value) {
  return &s->values.items[value];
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

/// The value of the op's operand at that position.
static inline uint32_t operand_of(const struct snapshot *s, uint32_t op,
                                  intptr_t position) {
  return s->operands.items[op_at(s, op)->first_operand + position];
}

static inline struct span results_of(const struct snapshot *s, uint32_t op) {
  return (struct span){op_at(s, op)->first_result,
                       op_at(s, op + 1)->first_result};
}

static inline struct span regions_of(const struct snapshot *s, uint32_t op) {
  return (struct span){op_at(s, op)->first_region,
                       op_at(s, op + 1)->first_region};
}

/// The op and its nested ops.
static inline struct span extent_of(const struct snapshot *s, uint32_t op) {
  return (struct span){op, op_at(s, op)->end};
}

static inline bool may_answer(const struct op_name *name, enum slot slot) {
  return name->answered >> slot & 1;
}

static inline MlirType type_of(const struct snapshot *s, uint32_t value) {
  return mlirValueGetType(value_at(s, value)->handle);
}

/// The `type_trait` bits of the value's type.
uint32_t type_traits_of(const struct snapshot *s, uint32_t value);

/// Those who answer for the op, with its form if that saves work for one of
/// these slots, which are bits.
struct describers describers_at(const struct snapshot *s, uint32_t op,
                                uint32_t slots);

/// Asks the op an interface with one part, as ask_one does. False if there is
/// no such part. A provider's failure is noted in `s->derived`.
bool ask_about(const struct snapshot *s, uint32_t op, enum slot slot,
               void *part);

/// In a detailed snapshot, the number of the op or value, or NONE.
uint32_t snapshot_find_op(const struct snapshot *s, MlirOperation op);
uint32_t snapshot_find_value(const struct snapshot *s, MlirValue value);

/// The first of `ops` that may leave the ops around it early, or NONE.
uint32_t first_jump(const struct snapshot *s, struct span ops);

/// The first of `ops` that may throw or never return, or NONE.
uint32_t first_throw(const struct snapshot *s, struct span ops);

/// The first op in `op`, itself included, whose own doing has one of the bits.
uint32_t first_that_does(const struct snapshot *s, uint32_t op, uint32_t does);

#endif
