// The phases of taking a snapshot, in order. Each is false if memory ran out or
// a provider failed.

#ifndef OPFX_ANALYSIS_BUILD_H
#define OPFX_ANALYSIS_BUILD_H

#include "analysis/calls/program.h"
#include "analysis/ir/loops.h"
#include "analysis/memory/address.h"
#include "mlir-c/Opfx/Constraints.h"

/// How an op uses an operand. With none of these, it may do anything with it.
enum use {
  USE_TARGET = 1 << 0,
  USE_BASE = 1 << 1,
  USE_SHAPE = 1 << 2,
  /// It becomes a block argument or a result that has the same buffer.
  USE_MERGE = 1 << 3,
  /// This overrules the others.
  USE_CAPTURE = 1 << 4,
  /// Beside that: the op does nothing with it but to store it.
  USE_STORED = 1 << 5,
};

/// A view of a memref that maps subscripts to those of its source.
struct window {
  uint32_t source;
  struct span dimensions;
};

/// One for each dimension of a window's source.
struct window_dimension {
  struct sum offset;
  /// Zero if it is not a constant.
  int64_t stride;
  /// The dimension of the window that runs along it; -1 if its size is one.
  intptr_t along;
};

/// An op, and the places in `s->operands` of the values that it chooses from.
struct select {
  uint32_t op, first, second;
};

enum { MOST_SPACES = 15, MEMO_COUNT = 16 };

/// What is needed only while a snapshot is being taken.
struct builder {
  struct snapshot *s;
  struct program *program;
  enum snapshot_detail detail;
  /// Whether some call may return twice, so that control goes back unseen.
  bool has_second_return;
  struct table resources, globals, symbol_views;
  /// `use` bits for each item of `s->operands`.
  VECTOR(uint8_t) uses;
  /// The ops that choose between two values which may refer to memory.
  VECTOR(struct select) selects;
  VECTOR(struct window) windows;
  VECTOR(struct window_dimension) window_dimensions;
  /// The memory spaces that have been seen, as MLIR prints them.
  MlirStringRef spaces[MOST_SPACES];
  uint32_t space_count;
  /// What was last found out about a type, by its hash.
  struct type_memo {
    MlirType type;
    uint32_t function, size;
    uint16_t spaces;
    bool is_injective;
  } type_memos[MEMO_COUNT];
};

/// Numbers the ops, blocks, regions and values.
bool build_structure(struct builder *b, MlirOperation root);

/// Asks about every op, and records its operands, effects, views and uses.
bool build_answers(struct builder *b);

/// Lists the ops that may jump or throw.
bool build_jumps(struct snapshot *s);

/// Marks the blocks that exit, and indexes the edges.
bool build_reach(struct snapshot *s);

/// Finds the buffers of the values that may be one of several others.
bool build_merges(struct builder *b);

bool build_relatives(struct builder *b);

/// Finds where each buffer escapes, and gives it its final kind.
void settle_escapes(struct builder *b);

bool build_loops(struct snapshot *s);

/// Works out what each op does with its nested ops.
void summarise_ops(struct snapshot *s);

bool build_certainty(struct snapshot *s);
bool build_indexes(struct snapshot *s);

// For build_structure.

/// The place in `s->names` of the op's name; NONE if memory ran out.
uint32_t number_name(struct snapshot *s, MlirOperation op);

static inline struct block new_block(MlirBlock handle, uint32_t region,
                                     uint32_t last_dominated) {
  return (struct block){.handle = handle,
                        .region = region,
                        .last = NONE,
                        .dominator = NONE,
                        .last_dominated = last_dominated,
                        .condition = NONE,
                        .loop = NONE,
                        .reachable = true};
}

/// Appends the blocks of a region that has several, with their edges and
/// dominance, and none of their ops.
bool build_control_flow(struct snapshot *s, MlirRegion handle, uint32_t region);

// For build_answers.

/// The number of a value, which is added if it is from outside; NONE if memory
/// ran out.
uint32_t number_value(struct snapshot *s, MlirValue value);

/// Asks where a terminator goes, and with which operands.
void note_terminator(struct snapshot *s, uint32_t op);

/// Settles how control enters the regions of `op`, once its own doing is known.
bool classify_regions(struct snapshot *s, uint32_t op,
                      const OpfxConstraints *constraints);

/// These four give a buffer, or NONE if memory ran out. `number` is a symbol,
/// or NONE.
uint32_t buffer_add(struct snapshot *s, enum buffer_kind kind, uint32_t root);
uint32_t buffer_of_value(struct snapshot *s, uint32_t value);
uint32_t buffer_of_global(struct builder *b, uint32_t op, uint32_t number);
uint32_t buffer_allocate(struct snapshot *s, uint32_t result);

/// Asks whether `op` is a function, and if so gives its parameters their
/// buffers.
bool note_function(struct builder *b, uint32_t op);

/// Takes in that no other name reaches a parameter's or a global's memory.
void buffer_make_exclusive(struct buffer *buffer);

#endif
