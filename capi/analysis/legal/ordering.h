// Whether a barrier orders anything that no other does.

#ifndef OPFX_ANALYSIS_LEGAL_ORDERING_H
#define OPFX_ANALYSIS_LEGAL_ORDERING_H

#include "analysis/legal/verdict.h"

/// The ops that order memory for certain in one scope and some memory spaces,
/// and so can stand in for a barrier of that scope and those spaces.
struct ordering {
  const struct snapshot *s;
  uint16_t spaces;
  uint32_t count;
  /// Sorted. Item 0 and the item past the last are NONE.
  uint32_t *ops;
  /// For each direction and place in `ops`, a place on the way to the nearest
  /// op that is not dropped.
  uint32_t *links[2];
};

/// False if memory ran out. Free it either way.
bool ordering_find(struct ordering *o, const struct snapshot *s, uint8_t scope,
                   uint16_t spaces);
void ordering_free(struct ordering *o);

/// The scope of a whole barrier that does nothing else; 0 for any other op.
uint8_t barrier_scope(const struct snapshot *s, uint32_t op);

/// The memory spaces that such a barrier orders.
uint16_t barrier_spaces(const struct snapshot *s, uint32_t op);

/// For a barrier of the ordering's scope and spaces: whether no access since
/// the stand-ins before it conflicts with one up to the stand-ins after it.
struct verdict may_drop_barrier(const struct ordering *o, uint32_t op);

/// The barrier no longer stands in for others.
void ordering_drop(struct ordering *o, uint32_t op);

#endif
