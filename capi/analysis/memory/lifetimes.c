// Each buffer is followed on its own, through the effects that target it. Ops
// are numbered so that a path without a cycle only goes up in number, so a
// buffer whose first free is its last effect needs no more thought.

#include "analysis/memory/lifetimes.h"

#include "support/search.h"

#include <stdlib.h>

/// An effect on a buffer, or an op that may give the buffer a new life.
struct event {
  uint32_t buffer, op;
  /// NONE for such an op.
  uint32_t effect;
};

struct life {
  const struct snapshot *s;
  late_use_sink sink;
  void *user;
  bool out_of_memory;
  struct arena arena;
  VECTOR(struct event) events;
  /// By block: the op that has freed the buffer by its end, or NONE; and
  /// whether the buffer may be alive at its start. Both hold only where
  /// `stamps` has the buffer.
  struct visit {
    uint32_t stamp, freer;
    bool alive;
  } *visits;
  VECTOR(uint32_t) work;
  uint32_t buffer;
  bool reported_use, reported_free;
};

static const struct effect *effect_of(const struct life *l, uint32_t event) {
  return effect_at(l->s, l->events.items[event].effect);
}

static bool is_free(const struct life *l, uint32_t event) {
  return l->events.items[event].effect != NONE &&
         effect_of(l, event)->does == DOES_FREE;
}

/// The events from `events.first` on that are before the position `end`.
static struct span events_before(const struct life *l, struct span events,
                                 uint32_t end) {
  uint32_t at;
  PARTITION_POINT(at, events.first, events.end, l->events.items[at].op < end);
  return (struct span){events.first, at};
}

static void report_event(struct life *l, uint32_t event, uint32_t freer) {
  const struct effect *effect = effect_of(l, event);
  bool *reported =
      effect->does == DOES_FREE ? &l->reported_free : &l->reported_use;
  if (*reported || !instance_of(l->s, effect))
    return;
  *reported = true;
  l->sink(effect, freer, l->user);
}

static void report_all(struct life *l, struct span events, uint32_t freer) {
  SPAN_EACH (events, event)
    if (l->events.items[event].effect != NONE)
      report_event(l, event, freer);
}

// The three functions below follow the buffer through a part of the IR that it
// may enter alive. They return an op that frees it if it is certain to be freed
// when the part ends, and otherwise NONE.

static uint32_t follow_region(struct life *l, uint32_t region, uint32_t start,
                              struct span events);

// NOLINTBEGIN(misc-no-recursion): as deep as regions nest, like MLIR's
// verifier.

static uint32_t follow_op(struct life *l, uint32_t op, struct span events) {
  const struct snapshot *s = l->s;
  struct span own = events_before(l, events, op + 1);
  uint32_t freer = NONE;
  bool in_all = true;
  events.first = own.end;
  SPAN_EACH (regions_of(s, op), i) {
    const struct region *region = region_at(s, i);
    struct span inside = events_before(l, events, region->ops.end);
    events.first = inside.end;
    uint32_t found = inside.first < inside.end
                         ? follow_region(l, i, region->blocks.first, inside)
                         : NONE;
    if (freer != NONE && region->flow == FLOW_WHILE)
      report_all(l, inside, freer);
    in_all &= found != NONE;
    if (found == NONE)
      continue;
    if (region->flow == FLOW_FOR && region->repeats)
      SPAN_EACH (inside, event)
        if (l->events.items[event].op == found && is_free(l, event))
          report_event(l, event, found);
    if (region->flow == FLOW_BRANCH ||
        (region->flow != FLOW_OTHER && region->runs))
      freer = found;
  }
  if (freer != NONE &&
      (!in_all || region_at(s, op_at(s, op)->first_region)->may_be_skipped) &&
      region_at(s, op_at(s, op)->first_region)->flow == FLOW_BRANCH)
    freer = NONE;
  SPAN_EACH (own, event)
    if (is_free(l, event))
      freer = op;
  return freer;
}

static uint32_t follow_block(struct life *l, uint32_t depth,
                             struct span events) {
  const struct snapshot *s = l->s;
  while (events.first < events.end) {
    uint32_t op = ancestor_at_depth(s, l->events.items[events.first].op, depth);
    struct span inside = events_before(l, events, op_at(s, op)->end);
    events.first = inside.end;
    uint32_t freer = follow_op(l, op, inside);
    if (freer != NONE) {
      report_all(l, events, freer);
      return freer;
    }
  }
  return NONE;
}

static struct visit *visit_of(struct life *l, uint32_t block) {
  if (l->visits[block].stamp != l->buffer)
    l->visits[block] = (struct visit){l->buffer, NONE, false};
  return &l->visits[block];
}

/// Marks the blocks that the buffer may enter alive from `start`. Returns
/// whether it may leave the region alive.
static bool spread_life(struct life *l, uint32_t start) {
  const struct snapshot *s = l->s;
  bool leaves = false;
  visit_of(l, start)->alive = true;
  for (uint32_t at = start;; at = l->work.items[--l->work.count]) {
    const struct block *block = block_at(s, at);
    bool survives = visit_of(l, at)->freer == NONE;
    leaves |= survives && block->exits;
    for (uint32_t i = 0; survives && i < span_size(block->successors); i++) {
      uint32_t next = edge_at(s, block->successors.first + i)->to;
      if (!visit_of(l, next)->alive)
        l->out_of_memory |= !VECTOR_PUSH(&l->work, next);
      visit_of(l, next)->alive = true;
    }
    if (!l->work.count)
      return leaves;
  }
}

/// The block in the region at that depth that holds the first of `events`, and
/// the events in it.
static uint32_t next_block(const struct life *l, uint32_t depth,
                           struct span events, struct span *inside) {
  const struct snapshot *s = l->s;
  uint32_t block =
      op_at(s, ancestor_at_depth(s, l->events.items[events.first].op, depth))
          ->block;
  *inside = events_before(l, events, block_at(s, block)->ops.end);
  return block;
}

static uint32_t follow_region(struct life *l, uint32_t region, uint32_t start,
                              struct span events) {
  const struct snapshot *s = l->s;
  uint32_t depth = region_at(s, region)->depth, freer = NONE;
  struct span inside;
  if (region_at(s, region)->order != ORDER_CONTROL_FLOW)
    return NONE;
  for (struct span rest = events; rest.first < rest.end;
       rest.first = inside.end) {
    uint32_t block = next_block(l, depth, rest, &inside);
    if (block_at(s, block)->reachable)
      visit_of(l, block)->freer = follow_block(l, depth, inside);
  }
  bool leaves = spread_life(l, start);
  for (struct span rest = events; rest.first < rest.end;
       rest.first = inside.end) {
    uint32_t block = next_block(l, depth, rest, &inside);
    const struct visit *visit = visit_of(l, block);
    if (block_at(s, block)->reachable && !visit->alive && freer != NONE)
      report_all(l, inside, freer);
    if (visit->alive && visit->freer != NONE)
      freer = visit->freer;
  }
  return leaves ? NONE : freer;
}

// NOLINTEND(misc-no-recursion)

static void follow_buffer(struct life *l, struct span events) {
  const struct snapshot *s = l->s;
  while (events.first < events.end && !is_free(l, events.first))
    events.first++;
  SPAN_EACH (events, event)
    if (l->events.items[event].effect == NONE && event < events.end)
      events.end = event;
  if (events.first == events.end)
    return;
  l->buffer = l->events.items[events.first].buffer;
  l->reported_use = l->reported_free = false;
  const struct value *root = value_at(s, buffer_at(s, l->buffer)->root);
  if (root->owner == NONE || (!root->is_argument && !root->owner))
    return;
  uint32_t block =
      root->is_argument ? root->owner : op_at(s, root->owner)->block;
  uint32_t region = block_at(s, block)->region;
  // An op may name a result or a block argument of its own as a target.
  events.first = events_before(l, events, region_at(s, region)->ops.first).end;
  if (events.end - events.first > 1 ||
      (events.first < events.end &&
       region_of(s, l->events.items[events.first].op) != region))
    follow_region(l, region, block, events);
}

/// MLIR's own ops also say "free" of things that are not memory, such as the
/// handles of the transform dialect.
static bool concerns_memory(const struct snapshot *s,
                            const struct effect *effect) {
  return effect->value != NONE && buffer_at(s, effect->buffer)->root != NONE &&
         !(op_at(s, effect->op)->flags & OP_CALL) &&
         (name_of(s, effect->op)->described_effects ||
          bridge_type_is_memref(type_of(s, effect->value)));
}

static bool gather_events(struct life *l) {
  const struct snapshot *s = l->s;
  bool *freed = ARENA_NEW(&l->arena, bool, s->buffers.count);
  bool pushed = freed;
  for (uint32_t i = 0; pushed && i < s->effects.count; i++)
    if (effect_at(s, i)->does == DOES_FREE &&
        concerns_memory(s, effect_at(s, i)))
      freed[effect_at(s, i)->buffer] = true;
  for (uint32_t op = 0; pushed && op < s->ops.count; op++) {
    SPAN_EACH (effects_of(s, op), i) {
      const struct effect *effect = effect_at(s, i);
      if (freed[effect->buffer] && effect->value != NONE &&
          instance_of(s, effect))
        pushed &= VECTOR_PUSH(
            &l->events,
            (struct event){effect->buffer, op,
                           effect->does == DOES_ALLOCATE ? NONE : i});
    }
    // No op revives a memref, but an unknown one may revive a handle.
    if (op_at(s, op)->own & DOES_UNKNOWN)
      SPAN_EACH (operands_of(s, op), i) {
        const struct value *operand = value_at(s, s->operands.items[i]);
        if (freed[operand->buffer] &&
            !bridge_type_is_memref(mlirValueGetType(operand->handle)))
          pushed &= VECTOR_PUSH(&l->events,
                                (struct event){operand->buffer, op, NONE});
      }
  }
  return pushed;
}

/// Within one op, a new life comes first.
static int compare_events(const void *left, const void *right) {
  const struct event *a = left, *b = right;
  if (a->buffer != b->buffer)
    return a->buffer < b->buffer ? -1 : 1;
  if (a->op != b->op)
    return a->op < b->op ? -1 : 1;
  uint32_t x = a->effect + 1, y = b->effect + 1;
  return (x > y) - (x < y);
}

/// An op that frees a buffer and allocates it again leaves it alive.
static void drop_revived_frees(struct life *l) {
  for (size_t i = 1; i < l->events.count; i++) {
    struct event *event = &l->events.items[i], *before = event - 1;
    if (before->effect == NONE && before->op == event->op &&
        before->buffer == event->buffer)
      event->effect = NONE;
  }
}

bool find_late_uses(const struct snapshot *s, late_use_sink sink, void *user) {
  struct life l = {s, sink, user};
  l.visits = ARENA_NEW(&l.arena, struct visit, s->blocks.count + 1);
  l.out_of_memory = !l.visits || !gather_events(&l);
  if (!l.out_of_memory && l.events.count) {
    qsort(l.events.items, l.events.count, sizeof *l.events.items,
          compare_events);
    drop_revived_frees(&l);
    for (uint32_t first = 0, end = 0; first < l.events.count; first = end) {
      while (end < l.events.count &&
             l.events.items[end].buffer == l.events.items[first].buffer)
        end++;
      follow_buffer(&l, (struct span){first, end});
    }
  }
  VECTOR_FREE(&l.events);
  VECTOR_FREE(&l.work);
  arena_free(&l.arena);
  return !l.out_of_memory;
}
