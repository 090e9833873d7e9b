// The orders that must hold between ops with effects, less those that follow
// from the others.

#ifndef OPFX_ANALYSIS_DEPENDENCES_DEPENDENCES_H
#define OPFX_ANALYSIS_DEPENDENCES_DEPENDENCES_H

#include "analysis/memory/effects.h"

struct dependence {
  /// Places in the list of nodes.
  uint32_t source, target;
  /// The two effects that conflict.
  const struct effect *earlier, *later;
  /// Whether the target is in a later iteration of a loop.
  bool carried;
};

typedef VECTOR(struct dependence) dependence_list;

/// `nodes` are ops with effects, other than the root. Time and memory grow with
/// the ops and the dependences, by a logarithmic factor. False if memory ran
/// out. An interruption leaves the list unfinished, and the snapshot unsound.
bool find_dependences(const struct snapshot *s, const uint32_t *nodes,
                      uint32_t count, dependence_list *found);

#endif
