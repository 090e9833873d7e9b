// The tests that a plan puts before loops.

#ifndef OPFX_PASSES_GUARDS_H
#define OPFX_PASSES_GUARDS_H

#include "analysis/ir/loops.h"
#include "mlir-c/Opfx/Loop.h"

/// The header of a cycle is copied only if it is no larger than this.
enum { MOST_HEADER_OPS = 16 };

enum guard_kind {
  /// A branch op around a loop op.
  GUARD_AROUND,
  /// One block that leads into a cycle, and nowhere else.
  GUARD_PREHEADER,
  /// A copy of a cycle's header in its preheader.
  GUARD_HEADER,
};

struct guard {
  enum guard_kind kind;
  uint32_t loop;
  /// The names of the branch and its terminator, or of the jump.
  MlirIdentifier name, terminator;
  /// For a loop op.
  OpfxRange range;
  bool is_inclusive, is_unsigned, counts_down;
  /// For a header: the edge by which it leaves the cycle.
  uint32_t exit;
  bool is_refused;
};

/// A value of a header that is used after its cycle. It reaches the exit block
/// in a new argument.
struct live_out {
  uint32_t value, guard;
  MlirValue argument;
};

/// An operand that is to be such an argument.
struct late_use {
  uint32_t op, position, live_out;
};

struct guards {
  VECTOR(struct guard) all;
  VECTOR(struct live_out) live_outs;
  VECTOR(struct late_use) uses;
  /// As in additions.
  uint32_t *gains;
};

void guards_free(struct guards *g);

/// Changes the IR. Cannot fail.
void guards_apply(struct guards *g, const struct snapshot *s);

#endif
