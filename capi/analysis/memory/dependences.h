// The orders that must hold between ops with effects, less those that follow
// from the others.

#ifndef OPFX_ANALYSIS_MEMORY_DEPENDENCES_H
#define OPFX_ANALYSIS_MEMORY_DEPENDENCES_H

#include "analysis/ir/changes.h"
#include "analysis/memory/effects.h"

struct dependence {
  /// Places in the list of nodes.
  uint32_t source, target;
  /// The two effects that conflict.
  const struct effect *earlier, *later;
  /// Whether the target is in a later iteration of a loop.
  bool carried;
  /// Another with the same target, or NONE.
  uint32_t next;
};

typedef VECTOR(struct dependence) dependence_list;

/// `nodes` are ops with effects, in order. Takes a bit of memory for each pair
/// of nodes in one function. False if memory ran out.
bool find_dependences(const struct snapshot *s, const uint32_t *nodes,
                      uint32_t count, dependence_list *found);

#endif
