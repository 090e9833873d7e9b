// From where each op is certain to run.

#include "analysis/build.h"
#include "analysis/ir/loops.h"
#include "analysis/ir/reach.h"
#include "support/search.h"

enum { MOST_WIDENINGS = 8 };

uint32_t certain_from(const struct snapshot *s, uint32_t op) {
  const struct block *block = block_at(s, op_at(s, op)->block);
  uint32_t at = lower_bound(s->stops.items, 0, s->stops.count, op);
  if (!at || s->stops.items[at - 1] < block->ops.first)
    return block->certain_from;
  uint32_t depth = region_at(s, block->region)->depth;
  return op_at(s, ancestor_at_depth(s, s->stops.items[at - 1], depth))->end;
}

static uint32_t certain_in_region(const struct snapshot *s,
                                  const struct region *region) {
  return region->runs &&
                 (region->is_loop_body || region->flow == FLOW_BRANCH) &&
                 !(op_at(s, region->op)->own & DOES_STOP)
             ? certain_from(s, region->op)
             : region->ops.first;
}

/// A dominator from whose start all paths come to the block; or NONE. Cycles on
/// the way are taken to end.
static uint32_t leading_dominator(const struct snapshot *s, uint32_t block) {
  uint32_t from = block_at(s, block)->dominator;
  // A way round a cycle that holds the block leads to another iteration.
  uint32_t around = block_at(s, block)->loop;
  if (loop_headed_by(s, block) != NONE)
    around = loop_at(s, around)->parent;
  uint32_t header = around == NONE ? 0 : loop_at(s, around)->header;
  for (int i = 0; i < MOST_WIDENINGS; i++) {
    struct reach reach = reach_of(s, (struct span){from, block}, FORWARD);
    if (reach.greatest > block || (around != NONE && reach.least <= header))
      break;
    if (reach.least >= from)
      return from;
    from = reach.least;
    if (!block_dominates(s, from, block))
      break;
  }
  return NONE;
}

/// Whether the block comes next after a test of a cycle that is known to pass
/// the first time.
static bool starts_first_iteration(const struct snapshot *s, uint32_t block) {
  uint32_t loop = loop_headed_by(s, block_at(s, block)->dominator);
  return loop != NONE && edge_into_body(s, loop) != NONE &&
         edge_at(s, edge_into_body(s, loop))->to == block &&
         passes_first_test(s, loop);
}

static uint32_t certain_in_graph(const struct snapshot *s, uint32_t number) {
  const struct block *block = block_at(s, number);
  if (!block->reachable)
    return block->ops.first;
  bool is_next = starts_first_iteration(s, number);
  uint32_t from = is_next ? block->dominator : leading_dominator(s, number);
  if (from == NONE)
    return block->ops.first;
  const struct block *leader = block_at(s, from);
  struct span way = {leader->ops.first,
                     is_next ? leader->ops.end : block->ops.first};
  uint32_t stop = first_stop(s, way);
  if (stop == NONE)
    return leader->certain_from;
  // Control may still be certain to get here from after the stop.
  return from == block->dominator &&
                 !(op_at(s, leader->last)->all & DOES_STOP) &&
                 loop_headed_by(s, from) == NONE &&
                 first_stop(s, (struct span){leader->last, way.end}) == NONE
             ? certain_from(s, leader->last)
             : block->ops.first;
}

bool build_certainty(struct snapshot *s) {
  for (uint32_t i = 1; i < s->ops.count; i++) {
    const struct op *op = op_at(s, i);
    if ((op->own & op->all &
         (DOES_STOP | DOES_JUMP | DOES_THROW | DOES_LOOP_FOR_EVER)) &&
        !VECTOR_PUSH(&s->stops, i))
      return false;
  }
  // A block comes after its dominators, and after the block that it is in.
  for (uint32_t i = 0; i < s->blocks.count; i++) {
    struct block *block = block_at(s, i);
    const struct region *region = region_at(s, block->region);
    block->certain_from = i == region->blocks.first
                              ? certain_in_region(s, region)
                              : certain_in_graph(s, i);
  }
  return true;
}
