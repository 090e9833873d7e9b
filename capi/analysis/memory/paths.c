#include "analysis/memory/paths.h"

#include "analysis/ir/reach.h"

enum { MOST_POINTS = 96 };

/// In place of a region: the op around it, before or after its regions run.
#define OUTSIDE NONE

/// A gap between two ops of a block, or at either end of it.
struct point {
  uint32_t block, position;
  enum staleness staleness;
};

struct walker {
  struct walk *walk;
  const struct snapshot *s;
  bool forward, may_leap, leapt;
  enum walk_result result;
  uint32_t count;
  struct point points[MOST_POINTS];
};

static enum staleness after_jump(const struct walker *w, uint32_t position,
                                 enum staleness staleness) {
  if (position <= w->walk->buffer_position)
    return STALE_BUFFER;
  return staleness == FRESH && position <= w->walk->address_position
             ? STALE_ADDRESS
             : staleness;
}

static bool fail(struct walker *w, enum walk_result result) {
  w->result = result;
  return false;
}

static bool push(struct walker *w, uint32_t block, uint32_t position,
                 enum staleness staleness) {
  if (position < w->walk->lifetime.first || position > w->walk->lifetime.end)
    return true;
  staleness = after_jump(w, position, staleness);
  for (uint32_t i = w->count; i-- > 0;)
    if (w->points[i].position == position && w->points[i].block == block &&
        w->points[i].staleness == staleness)
      return true;
  if (w->count == MOST_POINTS)
    return fail(w, WALK_TOO_LONG);
  w->points[w->count++] = (struct point){block, position, staleness};
  return true;
}

static bool push_block(struct walker *w, uint32_t block,
                       enum staleness staleness) {
  struct span ops = block_at(w->s, block)->ops;
  return push(w, block, w->forward ? ops.first : ops.end, staleness);
}

static bool push_past(struct walker *w, uint32_t op, enum staleness staleness) {
  const struct op *past = op_at(w->s, op);
  return push(w, past->block, w->forward ? past->end : op, staleness);
}

static bool offer(struct walker *w, struct span ops, enum staleness staleness) {
  struct span lifetime = w->walk->lifetime;
  ops.first = ops.first > lifetime.first ? ops.first : lifetime.first;
  ops.end = ops.end < lifetime.end ? ops.end : lifetime.end;
  return ops.first >= ops.end || w->walk->may_cross(w->walk, ops, staleness);
}

static bool cross(struct walker *w, struct span ops, enum staleness staleness) {
  return offer(w, ops, staleness) || fail(w, WALK_BLOCKED);
}

/// Crosses from `position` up to `op`, and not the op itself.
static bool cross_to(struct walker *w, struct point from, uint32_t op) {
  return cross(w,
               w->forward ? (struct span){from.position, op}
                          : (struct span){op_at(w->s, op)->end, from.position},
               from.staleness);
}

/// Whether control may pass from one of the op's regions, by index, to another.
static bool may_follow(const struct region *first, uint32_t from, uint32_t to) {
  switch (first->flow) {
  case FLOW_BRANCH:
    return from == OUTSIDE ? to != OUTSIDE || first->may_be_skipped
                           : to == OUTSIDE;
  case FLOW_FOR:
    return from != OUTSIDE || to != OUTSIDE || !first->runs;
  case FLOW_WHILE:
    return (from == 0) != (to == 0);
  default:
    return true;
  }
}

static bool enter_region(struct walker *w, const struct region *region,
                         enum staleness staleness) {
  if (w->forward)
    return push_block(w, region->blocks.first, staleness);
  if (region->blocks.end - region->blocks.first > 16 * MOST_POINTS)
    return fail(w, WALK_TOO_LONG);
  SPAN_EACH (region->blocks, block)
    if (block_at(w->s, block)->exits && block_at(w->s, block)->reachable &&
        !push_block(w, block, staleness))
      return false;
  return true;
}

/// Goes on from the region with index `from` of a sequential op, or into the
/// op.
static bool transfer(struct walker *w, uint32_t op, uint32_t from,
                     enum staleness staleness) {
  struct span regions = regions_of(w->s, op);
  const struct region *first = region_at(w->s, regions.first);
  if (!cross(w, (struct span){op, op + 1}, staleness))
    return false;
  // A path may come from any jump in the op, and so miss the stops after it.
  if (!w->forward && (op_at(w->s, op)->all & DOES_JUMP) &&
      (from == OUTSIDE || first->flow != FLOW_BRANCH))
    return cross(w, extent_of(w->s, op), staleness) &&
           push_past(w, op, staleness);
  bool leaves = w->forward ? may_follow(first, from, OUTSIDE)
                           : may_follow(first, OUTSIDE, from);
  if (first->flow != FLOW_BRANCH || from == OUTSIDE)
    SPAN_EACH (regions, i) {
      const struct region *region = region_at(w->s, i);
      uint32_t to = i - regions.first;
      if (!(w->forward ? may_follow(first, from, to)
                       : may_follow(first, to, from)))
        continue;
      if (region->blocks.first == region->blocks.end)
        leaves = true;
      else if (!enter_region(w, region, staleness))
        return false;
    }
  return !leaves || push_past(w, op, staleness);
}

/// The outermost op around `region`, within its domain, that does not contain
/// `stop`; `region` does not either.
static uint32_t outermost_without(const struct snapshot *s, uint32_t region,
                                  uint32_t stop) {
  uint32_t top = region_at(s, region_at(s, region)->domain)->depth;
  const struct region *at = region_at(s, region);
  for (;;) {
    const struct region *far = region_at(s, at->jump);
    const struct region *near = region_at(s, at->parent);
    if (far->depth > top && !span_has(extent_of(s, far->op), stop))
      at = far;
    else if (near->depth > top && !span_has(extent_of(s, near->op), stop))
      at = near;
    else
      return at->op;
  }
}

/// Tries to get near `stop` in one step from the far end of a block. Sets
/// `*done` if it did.
static bool leap(struct walker *w, struct point from, uint32_t stop,
                 bool *done) {
  const struct snapshot *s = w->s;
  uint32_t number = block_at(s, from.block)->region;
  const struct region *region = region_at(s, number);
  struct span ops = region->ops;
  uint32_t block = NONE, op = NONE;
  if (span_has(ops, stop)) {
    block = op_at(s, ancestor_at_depth(s, stop, region->depth))->block;
    if (!ops_between(s, from.block, block, w->walk->direction, &ops))
      return true;
  } else if (region->domain == number) {
    if (!w->walk->may_leave)
      return true;
  } else if (span_has(extent_of(s, region->op), stop)) {
    return true;
  } else {
    op = outermost_without(s, number, stop);
    ops = extent_of(s, op);
  }
  // Paths go back into a nest, and never to before it.
  enum staleness staleness =
      after_jump(w, ops.first + (op != NONE), from.staleness);
  if (!offer(w, ops, staleness))
    return true;
  *done = w->leapt = true;
  return block != NONE ? push_block(w, block, staleness)
                       : op == NONE || push_past(w, op, staleness);
}

static bool leave_block(struct walker *w, struct point from, uint32_t stop) {
  const struct snapshot *s = w->s;
  const struct block *block = block_at(s, from.block);
  const struct region *region = region_at(s, block->region);
  bool done = false;
  if (w->may_leap && !leap(w, from, stop, &done))
    return false;
  if (done)
    return true;
  struct span edges = neighbours_of(block, w->walk->direction);
  if (edges.end - edges.first > MOST_POINTS)
    return fail(w, WALK_TOO_LONG);
  SPAN_EACH (edges, edge)
    if (!push_block(w, neighbour_at(s, edge, w->walk->direction),
                    from.staleness))
      return false;
  if (w->forward ? !block->exits : from.block != region->blocks.first)
    return true;
  if (region->domain == block->region)
    return w->walk->may_leave || fail(w, WALK_LEFT);
  return transfer(w, region->op,
                  block->region - op_at(s, region->op)->first_region,
                  from.staleness);
}

static bool step(struct walker *w, struct point from) {
  const struct snapshot *s = w->s;
  const struct block *block = block_at(s, from.block);
  uint32_t stop = w->walk->next_stop(w->walk, from.position, from.staleness);
  if (!span_has(block->ops, stop))
    return cross(w,
                 w->forward ? (struct span){from.position, block->ops.end}
                            : (struct span){block->ops.first, from.position},
                 from.staleness) &&
           leave_block(w, from, stop);
  uint32_t op = ancestor_at_depth(s, stop, region_at(s, block->region)->depth);
  if (!cross_to(w, from, op))
    return false;
  if (op == stop) {
    if (w->walk->arrive)
      w->walk->arrive(w->walk, stop);
    return true;
  }
  if (region_at(s, regions_of(s, op).first)->flow != FLOW_OTHER)
    return transfer(w, op, OUTSIDE, from.staleness);
  return cross(w, extent_of(s, op), from.staleness) &&
         push_past(w, op, from.staleness);
}

static void run(struct walker *w, struct walk *walk, uint32_t op, bool leaps) {
  w->walk = walk;
  w->s = walk->s;
  w->forward = walk->direction == FORWARD;
  w->may_leap = leaps;
  w->leapt = false;
  w->result = WALK_CLEAR;
  w->count = 0;
  push_past(w, op, FRESH);
  for (uint32_t i = 0; i < w->count && step(w, w->points[i]); i++)
    ;
}

enum walk_result walk_paths(struct walk *walk, uint32_t op, bool leap) {
  struct walker w;
  run(&w, walk, op, leap);
  return w.result;
}

enum walk_result walk_all_paths(struct walk *walk, uint32_t op) {
  struct walker w;
  run(&w, walk, op, true);
  if (w.result != WALK_CLEAR && w.leapt)
    run(&w, walk, op, false);
  return w.result;
}
