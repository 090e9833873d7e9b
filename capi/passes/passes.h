// Running the passes, and hearing what they refuse to do.
//
// To learn why opfx-optimize leaves each op, optimise the IR (or a clone), take
// a snapshot of the result, and give that to passes_explain.

#ifndef OPFX_PASSES_PASSES_H
#define OPFX_PASSES_PASSES_H

#include "analysis/legal/verdict.h"

/// Each comment says what a refusal's `op` and `other` are.
enum change_kind {
  /// A read or a pure op, and the earlier op that is equivalent.
  CHANGE_MERGE,
  /// A load, and the store before it.
  CHANGE_FORWARD,
  /// An invariant op, and the nearest loop that it stays in.
  CHANGE_HOIST,
  /// A load or store that a value could stand for, and the same.
  CHANGE_PROMOTE,
  /// A write, and the later store or free.
  CHANGE_DROP_WRITE,
  /// An allocation that is written and not read. There is no other.
  CHANGE_DROP_BUFFER,
  /// A barrier. There is no other.
  CHANGE_DROP_BARRIER,
};

/// A change that was plausible and is not legal. Ops are those of a snapshot.
struct refusal {
  enum change_kind change;
  uint32_t op, other;
  struct verdict verdict;
  /// The loop that `other` starts, for a change that leaves one; or NONE.
  uint32_t loop;
};

typedef void (*refusal_sink)(const struct snapshot *s,
                             const struct refusal *refusal, void *user);

/// Runs opfx-optimize on valid IR in a prepared context. On failure an error
/// was emitted, and the IR is valid and means the same.
enum pass_outcome passes_optimize(MlirOperation root);

/// The same within a run, and adding nothing to the context's statistics.
enum pass_outcome passes_rehearse(MlirOperation root);

/// Lets each pass of opfx-optimize decide on the snapshot, and tells `sink` of
/// each refusal, pass by pass. An op may be refused several changes. Neither
/// the IR nor the snapshot changes. False, with an error emitted, if memory ran
/// out.
bool passes_explain(const struct snapshot *s, refusal_sink sink, void *user);

#endif
