// How far the edges of a run of blocks reach, in logarithmic time.

#ifndef OPFX_ANALYSIS_IR_REACH_H
#define OPFX_ANALYSIS_IR_REACH_H

#include "analysis/ir/control.h"

/// The least and the greatest block that some blocks have edges to. Forward, a
/// way out of the region counts as an edge to NONE.
struct reach {
  uint32_t least, greatest;
};

/// For blocks of a region that has several.
struct reach reach_of(const struct snapshot *s, struct span blocks,
                      enum direction direction);

/// Whether every path that leaves block `from` comes to block `to`, which lies
/// ahead. If so, `*ops` holds all the ops on the way.
bool ops_between(const struct snapshot *s, uint32_t from, uint32_t to,
                 enum direction direction, struct span *ops);

/// Places for neighbour_at.
static inline struct span neighbours_of(const struct block *block,
                                        enum direction direction) {
  return direction == FORWARD ? block->successors : block->predecessors;
}

static inline uint32_t neighbour_at(const struct snapshot *s, uint32_t place,
                                    enum direction direction) {
  return direction == FORWARD ? edge_at(s, place)->to
                              : entry_at(s, place)->from;
}

#endif
