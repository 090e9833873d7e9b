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

#include "analysis/ir/span.h"
#include "bridge/bridge.h"
#include "support/arena.h"
#include "support/table.h"
#include "support/vector.h"

/// The effects of one sort, listed by buffer, by kind of buffer and by slot.
/// Each list is sorted by resource, then by position.
struct effect_index {
  /// Lists of buffers come first, then those of slots.
  uint32_t *starts;
  uint32_t *entries;
  /// For each entry, where the run of entries of its family starts.
  uint32_t *runs;
};

enum direction { BACKWARD, FORWARD };

/// A zeroed snapshot is empty. The headers in ir/ and memory/ define its items.
struct snapshot {
  /// `ops` has one more item past its count, which ends the last op's ranges.
  VECTOR(struct op) ops;
  VECTOR(struct op_name) names;
  VECTOR(struct block) blocks;
  VECTOR(struct region) regions;
  VECTOR(struct value) values;
  VECTOR(uint32_t) operands, edges, subscripts;
  VECTOR(struct buffer) buffers;
  VECTOR(struct effect) effects;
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

  /// Null, but in the copy of this struct that a plan asks its questions of.
  const struct changes *changes;

  // Only a detailed snapshot has these.

  /// Each effect as its op reported it.
  VECTOR(struct effect_instance) instances;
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

#endif
