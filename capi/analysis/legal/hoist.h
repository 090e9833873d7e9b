// Whether an op may move to just before a loop around it.

#ifndef OPFX_ANALYSIS_LEGAL_HOIST_H
#define OPFX_ANALYSIS_LEGAL_HOIST_H

#include "analysis/ir/loops.h"
#include "analysis/legal/verdict.h"

/// The moves that are planned so far.
struct hoisting {
  const struct snapshot *s;
  /// For each op, the op that it will stand before; 0 if it stays.
  uint32_t *homes;
};

/// Whether every value that `op` and its nested ops use from outside `op` is
/// defined outside `loop`, or will be.
struct verdict is_invariant(const struct hoisting *h, uint32_t op,
                            uint32_t loop);

/// `loop` is a loop around `op` in its scope, at any distance. An op that is
/// refused may not be invariant either, whatever the reason given.
struct verdict may_hoist(const struct hoisting *h, uint32_t op, uint32_t loop);

/// The last of the effects before `end` that is in the loop and in `index`, and
/// may overlap `probe`, whose values the loop does not define; or NONE.
uint32_t last_overlap_in_loop(const struct snapshot *s,
                              const struct effect_index *index,
                              const struct effect *probe, uint32_t loop,
                              uint32_t end);

/// Why an op is not certain to run from before `certain_from` it.
struct verdict why_uncertain(const struct snapshot *s, uint32_t op);

#endif
