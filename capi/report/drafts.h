// What the undescribed ops of each name have in common, from which a
// declaration is drafted.

#ifndef OPFX_REPORT_DRAFTS_H
#define OPFX_REPORT_DRAFTS_H

#include "providers/declare/match.h"
#include "report/lowered_clauses.h"

/// Segments past this many leave their side of the signature out.
enum { MOST_SEGMENTS = 32 };

/// The operands or the results of all ops of one name.
struct side_summary {
  /// One of the ops that have the most.
  MlirOperation widest;
  intptr_t least, most;
  /// How many segments every op has; -1 if they differ, or there are too many.
  intptr_t segments;
  /// A bit for each segment that is ever empty, and that is ever longer than 1.
  uint32_t empty, several;
  /// For each segment, the first 64 positions that it ever has.
  uint64_t positions[MOST_SEGMENTS];
};

/// What an op is seen to be.
enum feature {
  MUST_TERMINATE = 1 << 0,
  IS_LAST = 1 << 1,
  /// It has no results, and ends a block of an op that is not defined in C++.
  MAY_YIELD = 1 << 2,
  USES_EARLY = 1 << 3,
  HAS_SINGLE_BLOCKS = 1 << 4,
  /// MLIR allows some op in it only in a symbol table.
  MUST_BE_TABLE = 1 << 5,
  HAS_NAMED_OPS = 1 << 6,
  COULD_BE_TABLE = 1 << 7,
  LIKE_FUNCTION = 1 << 8,
  LIKE_GLOBAL = 1 << 9,
  LIKE_LOOP = 1 << 10,
  HAS_REGIONS = 1 << 11,
  HAS_NAME = 1 << 12,
  HAS_SUCCESSORS = 1 << 13,
};

struct draft {
  MlirStringRef name;
  MlirOperation first;
  uint32_t order;
  intptr_t count, blocked;
  struct side_summary sides[2];
  bool describable;
  /// `feature` bits that some op has, and that some op lacks.
  unsigned some, not_all;
  struct lowered_clauses lowered;
};

struct drafts {
  struct draft *items;
  size_t count;
  struct table index;
};

/// One draft for each name of the snapshot; those with a count of 0 are unused.
/// False if memory ran out. Free the index either way.
bool gather_drafts(struct report *r, struct drafts *drafts);

/// Null unless the ops of that name have a draft, and can be described.
struct draft *find_draft(const struct drafts *drafts, MlirStringRef name);

static inline bool always(const struct draft *draft, enum feature feature) {
  return !(draft->not_all & feature);
}

static inline intptr_t count_on(MlirOperation op, enum side side) {
  return side == SIDE_OPERANDS ? mlirOperationGetNumOperands(op)
                               : mlirOperationGetNumResults(op);
}

static inline MlirValue value_on(MlirOperation op, enum side side,
                                 intptr_t at) {
  return side == SIDE_OPERANDS ? mlirOperationGetOperand(op, at)
                               : mlirOperationGetResult(op, at);
}

/// The sizes of the op's segments, if they add up; or null.
MlirAttribute segments_on(MlirOperation op, enum side side);

/// A bit for each position from `first` to 63.
static inline uint64_t positions_from(size_t first) {
  return first < 64 ? UINT64_MAX << first : 0;
}

#endif
