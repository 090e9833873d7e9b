// Tracing through the edges between blocks.

#include "passes/trace/steps.h"

#include "analysis/ir/reach.h"

/// An argument costs an operand on each way in. So a block with more ways in
/// than this gets no more arguments than this.
enum { WIDE_JOIN = 32 };

static uint32_t trace_edge(struct tracer *t, const struct sought *sought,
                           uint32_t number, bool is_unseen) {
  const struct snapshot *s = t->s;
  const struct edge *edge = edge_at(s, number);
  const struct block *from = block_at(s, edge->from),
                     *to = block_at(s, edge->to);
  bool is_only = span_size(from->successors) == 1,
       is_back = edge->from >= edge->to;
  struct site site = is_only ? (struct site){AT_OP, from->last}
                             : (struct site){ON_EDGE, number};
  uint32_t loop = loop_headed_by(s, edge->to);
  if (is_unseen && !is_back)
    return any_value(t, sought->probe.op, site);
  struct sought there = *sought;
  if (!cross_join(t, &there,
                  (struct crossing){binding_of_edge(s, edge), NONE}) ||
      (is_back && !goes_round(t, sought, &there,
                              (struct span){to->ops.first, from->ops.end})))
    return NONE;
  bool is_certain = is_anticipated(t, sought, to->ops.first, to->loop) &&
                    (is_back ? block_dominates(s, edge->to, edge->from) &&
                                   !sought->is_first_only
                             : loop != NONE || !sought->is_first_only);
  there.anchor = is_certain && is_only ? from->last : NONE;
  // The way round a loop may have a load of its own, if not on every path.
  int loads_left = t->loads_left;
  t->loads_left = is_back ? 1 : loads_left;
  uint32_t ref = trace(t, there, edge->from, from->ops.end);
  if (is_back)
    t->loads_left = loads_left;
  if (ref != NONE || is_back)
    return ref;
  return loop != NONE ? load_before_loop(t, sought, &there, loop, site)
         : is_certain ? add_load(t, &there, site, false)
                      : NONE;
}

/// Whether the edge can be given one more value.
static bool can_pass(struct tracer *t, const struct sought *sought,
                     const struct edge *edge) {
  const struct snapshot *s = t->s;
  const struct block *from = block_at(s, edge->from),
                     *to = block_at(s, edge->to);
  if (!edge->is_variadic || !only_branches(s, from->last) ||
      to->has_dead_entry || !has_free_form(s, region_at(s, to->region)))
    return false;
  // The groups of all its successors may share one constraint.
  if (name_of(s, from->last)->has_uniform_groups)
    SPAN_EACH (from->successors, i)
      if (!fits_uniform_group(t, sought,
                              block_at(s, edge_at(s, i)->to)->arguments))
        return false;
  return true;
}

static uint32_t merge_edges(struct tracer *t, struct sought sought,
                            uint32_t number, bool is_unseen) {
  const struct snapshot *s = t->s;
  const struct block *block = block_at(s, number);
  uint32_t loop = loop_headed_by(s, number);
  if (loop != NONE && loop_at(s, loop)->height > MOST_HEIGHT)
    return search_fail(t, REASON_BUDGET, NONE);
  struct merge m;
  if (!begin_merge(t, &sought, is_unseen ? MEMO_UNSEEN_START : MEMO_START,
                   number, &m))
    return m.ref;
  uint32_t count = span_size(block->predecessors);
  if (count > WIDE_JOIN &&
      span_size(block->arguments) + t->new_arguments[number] >= WIDE_JOIN)
    return search_fail(t, REASON_BUDGET, NONE);
  t->steps -= count;
  m.ref =
      search_may_step(t) ? add_merge(t, &sought, number, NONE, count) : NONE;
  bool is_done = m.ref != NONE;
  if (is_done)
    remember(t, m.memo, m.ref);
  // The ways round a loop come first, so that a load is added for a reason.
  while (is_done && count--) {
    uint32_t edge = s->entries.items[block->predecessors.first + count];
    uint32_t last = block_at(s, edge_at(s, edge)->from)->last;
    is_done = set_input(t, &m, count, (struct site){ON_EDGE, edge},
                        can_pass(t, &sought, edge_at(s, edge))
                            ? trace_edge(t, &sought, edge, is_unseen)
                            : search_fail(t, REASON_CANNOT_CARRY, last));
  }
  t->new_arguments[number] += is_done;
  return end_merge(t, &m, is_done);
}

/// Whether the location is the same at the start of the block as at the end of
/// its dominator. Sets `*ops` to hold those between.
static bool is_same_as_dominator(const struct tracer *t,
                                 const struct sought *sought, uint32_t number,
                                 struct span *ops) {
  const struct block *block = block_at(t->s, number);
  return position_of_sought(t, sought) < block->ops.first &&
         ops_between(t->s, number, block->dominator, BACKWARD, ops) &&
         last_change(t, sought, *ops) == NONE;
}

static bool find_shortcuts(struct tracer *t) {
  const struct snapshot *s = t->s;
  struct shortcut *all = t->shortcuts =
      ARENA_NEW(&t->a->arena, struct shortcut, s->blocks.count);
  s->derived->out_of_memory |= !all;
  for (uint32_t i = 0; all && i < s->blocks.count; i++) {
    uint32_t up = block_at(s, i)->dominator;
    all[i].to = up == NONE ? i : up;
    if (up == NONE)
      continue;
    all[i].depth = all[up].depth + 1;
    const struct shortcut *far = &all[all[up].to];
    if (all[up].depth - far->depth == far->depth - all[far->to].depth)
      all[i].to = far->to;
  }
  return all;
}

/// A distant dominator of the block, if nothing on the way from its end has to
/// do with the location; or NONE.
static uint32_t take_shortcut(struct tracer *t, const struct sought *sought,
                              uint32_t number) {
  const struct snapshot *s = t->s;
  if (!t->shortcuts && !find_shortcuts(t))
    return NONE;
  uint32_t far = t->shortcuts[number].to;
  struct span ops;
  return far != block_at(s, number)->dominator &&
                 position_of_sought(t, sought) < block_at(s, far)->ops.end &&
                 ops_between(s, number, far, BACKWARD, &ops) &&
                 last_access(t, sought, ops) == NONE &&
                 last_change(t, sought, ops) == NONE
             ? far
             : NONE;
}

/// Goes on from the end of `dominator`.
static uint32_t go_to(const struct snapshot *s, struct sought *sought,
                      uint32_t dominator) {
  sought->is_first_only = loop_headed_by(s, dominator) != NONE &&
                          span_size(block_at(s, dominator)->successors) > 1;
  sought->is_after_iteration = false;
  return dominator;
}

uint32_t leave_block(struct tracer *t, struct sought *sought, uint32_t number,
                     bool is_far, uint32_t *next) {
  const struct snapshot *s = t->s;
  const struct block *block = block_at(s, number);
  struct span between = {0, 0};
  uint32_t ref = NONE, far = is_far ? take_shortcut(t, sought, number) : NONE;
  if (far != NONE) {
    *next = go_to(s, sought, far);
    return NONE;
  }
  if (only_entry(s, number)) {
    if (position_of_sought(t, sought) >= block->ops.first)
      return search_fail(t, REASON_NOT_INVARIANT, sought->probe.op);
  } else if (!is_same_as_dominator(t, sought, number, &between)) {
    ref = merge_edges(t, *sought, number, false);
    return ref == NONE && sought->is_after_iteration
               ? merge_edges(t, *sought, number, true)
               : ref;
  } else if (loop_headed_by(s, number) == NONE && !t->needs_stores &&
             last_access(t, sought, between) != NONE &&
             (ref = merge_edges(t, *sought, number, false)) != NONE) {
    return ref;
  }
  *next = go_to(s, sought, block->dominator);
  return NONE;
}
