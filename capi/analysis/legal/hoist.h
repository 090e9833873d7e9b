// Whether an op may move to just before a loop around it.

#ifndef OPFX_ANALYSIS_LEGAL_HOIST_H
#define OPFX_ANALYSIS_LEGAL_HOIST_H

#include "analysis/legal/verdict.h"

/// The moves that are planned so far.
struct hoisting {
  const struct snapshot *s;
  /// For each op, the loop that it will stand before; 0 if it stays.
  uint32_t *homes;
};

/// Whether every value that `op` and its nested ops use from outside `op` is
/// defined outside `loop`, or will be.
struct verdict is_invariant(const struct hoisting *h, uint32_t op,
                            uint32_t loop);

/// `loop` is a loop around `op` in its scope, at any distance. What holds for a
/// loop holds for those between it and the op. An op that is refused may not be
/// invariant either, whatever the reason given.
struct verdict may_hoist(const struct hoisting *h, uint32_t op, uint32_t loop);

/// The nearest loop around `op` in its scope, or NONE.
uint32_t loop_around(const struct snapshot *s, uint32_t op);

#endif
