// A flat picture of one op and all that is in it, with what the providers said
// about each op. The passes and the reports ask their questions of this, and
// never of the IR. docs/memory-model.md goes through an example.
//
// Ops are numbered in preorder, the root being 0, and the blocks of a region
// come in a preorder of its dominator tree, the unreachable ones last. So what
// an op, a block or a region contains is a range of numbers, and so is what an
// op dominates. A number also names the position just before its op.
//
// A snapshot is stale once the IR changes. Questions change only `derived`.

#ifndef OPFX_ANALYSIS_SNAPSHOT_H
#define OPFX_ANALYSIS_SNAPSHOT_H

#include "analysis/ir/span.h"
#include "bridge/bridge.h"
#include "interfaces/forms.h"
#include "support/arena.h"
#include "support/table.h"
#include "support/vector.h"

/// The effects of one sort, listed by buffer, by kind of buffer and by address.
struct effect_index {
  /// Lists of buffers come first, then those of addresses.
  uint32_t *starts, list_count;
  /// A bit for each kind of buffer whose list is not empty.
  uint32_t kinds;
  /// The lists twice: sorted by position; and by resource, then by position.
  /// With one resource, the two are the same arrays.
  struct effect_lists {
    uint32_t *entries;
    /// For each entry, where the run of entries of its family starts.
    uint32_t *runs;
  } in_order, by_resource;
};

enum direction { BACKWARD, FORWARD };

/// What is worked out when it is first needed. The questions of the public
/// analysis need none that is new, so they are thread-safe.
struct derived {
  VECTOR(struct definition) definitions;
  VECTOR(struct term) terms;
  VECTOR(struct address) addresses;
  struct table term_numbers, address_numbers;
  /// The ops before this one have their operands numbered.
  uint32_t swept;
  /// These last for the whole run.
  struct forms forms;
  struct known_type {
    MlirType type;
    uint32_t traits;
  } types[16];
  const volatile int *interrupt_flag;
  /// After any of these, answers mean nothing, and must be thrown away.
  bool out_of_memory, provider_failed, was_interrupted;
};

/// A zeroed snapshot is empty. The headers in ir/ and memory/ define its items.
struct snapshot {
  /// `ops` has one more item past its count, which ends the last op's ranges.
  VECTOR(struct op) ops;
  VECTOR(struct op_name) names;
  VECTOR(struct block) blocks;
  VECTOR(struct region) regions;
  VECTOR(struct value) values;
  VECTOR(struct edge) edges;
  VECTOR(uint32_t) operands, entries;
  VECTOR(struct control) controls;
  VECTOR(struct sum) tests;
  VECTOR(struct loop) loops;
  VECTOR(struct buffer) buffers;
  VECTOR(uint32_t) choices;
  VECTOR(struct effect) effects;
  VECTOR(struct access) accesses;
  VECTOR(MlirSideEffectResource) resources;
  /// For each named resource: itself, its ancestors and its descendants.
  uint32_t *relative_starts, *relatives;
  /// In order, the ops that may jump, that may throw, and that may keep the
  /// next from running.
  VECTOR(uint32_t) jumps, throws, stops;
  /// The symbols of the functions that it calls and whose bodies count.
  VECTOR(uint32_t) callees;
  /// A free is in both.
  struct effect_index readers, writers;
  /// For each direction, a segment tree over the blocks; null with no edges.
  struct reach *reach[2];
  struct table name_numbers;
  struct arena arena;

  /// Points to `derived_storage` of the snapshot that this one is a copy of.
  struct derived *derived, derived_storage;
  /// Null, but in the copy of this struct that a plan asks its questions of.
  const struct changes *changes;

  // Only a detailed snapshot has these.

  /// Each effect as its op reported it.
  VECTOR(struct effect_instance) instances;
  struct table op_numbers, value_numbers;
};

enum snapshot_detail {
  SNAPSHOT_LEAN,
  /// Lean, and without the bodies of the program's functions.
  SNAPSHOT_OUTLINE,
  /// Ops and values can be found by handle, and every value has a buffer.
  SNAPSHOT_DETAILED,
};

struct program;

/// Makes `s`, which is empty or an earlier snapshot of this run, one of `root`,
/// which must be valid IR. A call has the effects that the program knows of its
/// callee so far. False, with an error emitted,
/// if one failed or memory ran out. Free `s` either way.
bool snapshot_take_in(struct snapshot *s, struct program *program,
                      MlirOperation root, enum snapshot_detail detail);

/// The same for a program that is just `root`, whose callees are summarised.
bool snapshot_take(struct snapshot *s, MlirOperation root,
                   enum snapshot_detail detail);

/// Whether the user wants the work to stop. Every long loop asks, and ends if
/// so.
static inline bool is_interrupted(const struct snapshot *s) {
  if (__atomic_load_n(s->derived->interrupt_flag, __ATOMIC_RELAXED))
    s->derived->was_interrupted = true;
  return s->derived->was_interrupted;
}

/// Whether the answers so far can be trusted. If not, an error was emitted or
/// the user interrupted.
bool snapshot_is_sound(const struct snapshot *s);

/// Writes the snapshot to standard error.
void snapshot_print(const struct snapshot *s);

void snapshot_free(struct snapshot *s);

#endif
