// Tracing into and out of the regions of loops and branches.

#include "passes/trace/steps.h"

/// For an op that passes values.
static bool fits_groups(struct tracer *t, const struct sought *sought,
                        uint32_t op) {
  const struct snapshot *s = t->s;
  SPAN_EACH (regions_of(s, op), region) {
    if (!span_size(region_at(s, region)->blocks) ||
        !(name_of(s, op)->has_uniform_groups ||
          name_of(s, entry_block(s, region)->last)->has_uniform_groups))
      continue;
    struct handover to = handover_of(s, region);
    if (!fits_uniform_group(t, sought, to.arguments) ||
        !fits_uniform_group(t, sought, to.results))
      return false;
  }
  return true;
}

/// Whether the op can hand one more value on. If not, says why.
static bool can_carry(struct tracer *t, const struct sought *sought,
                      uint32_t op) {
  const struct snapshot *s = t->s;
  const struct control *control = control_of(s, op);
  if (last_change(t, sought, (struct span){op, op + 1}) != NONE)
    search_fail_at(t, sought, op);
  else if (region_at(s, op_at(s, op)->first_region)->flow == FLOW_OTHER)
    search_fail(t, REASON_NOT_SEQUENTIAL, op);
  else if (!control || !control->passes_values || !control->is_variadic ||
           !fits_groups(t, sought, op))
    search_fail(t, REASON_CANNOT_CARRY, op);
  else
    return true;
  return false;
}

static struct site end_site(const struct snapshot *s, uint32_t region) {
  return span_size(region_at(s, region)->blocks)
             ? (struct site){AT_OP, entry_block(s, region)->last}
             : (struct site){IN_REGION, region};
}

static uint32_t trace_end(struct tracer *t, struct sought sought,
                          uint32_t region) {
  const struct region *at = region_at(t->s, region);
  return span_size(at->blocks)
             ? trace(t, sought, at->blocks.first, at->ops.end)
             : trace(t, sought, op_at(t->s, at->op)->block, at->op);
}

static uint32_t merge_branch(struct tracer *t, struct sought sought,
                             uint32_t op) {
  const struct snapshot *s = t->s;
  struct span regions = regions_of(s, op);
  struct merge m;
  if (!begin_merge(t, &sought, MEMO_END, op, &m))
    return m.ref;
  bool is_certain =
      is_anticipated(t, &sought, op_at(s, op)->end, loop_around(s, op)) &&
      !sought.is_first_only;
  m.ref = add_merge(t, &sought, NONE, op, span_size(regions));
  bool is_done = m.ref != NONE;
  if (is_done)
    remember(t, m.memo, m.ref);
  for (uint32_t i = regions.first; is_done && i < regions.end; i++) {
    struct site site = end_site(s, i);
    sought.anchor = is_certain && site.kind == AT_OP ? site.at : NONE;
    uint32_t ref = trace_end(t, sought, i);
    if (ref == NONE && is_certain && span_size(regions) > 1)
      ref = add_load(t, &sought, site, false);
    is_done = set_input(t, &m, i - regions.first, site, ref);
  }
  return end_merge(t, &m, is_done);
}

/// The way into a loop op, or round it.
static struct crossing crossing_of_loop(const struct snapshot *s, uint32_t op,
                                        bool is_round) {
  const struct control *control = control_of(s, op);
  uint32_t body = op_at(s, op)->first_region, count = control->carried.count;
  uint32_t last = entry_block(s, regions_of(s, op).end - 1)->last;
  struct crossing crossing = {
      {entry_block(s, body)->arguments,
       s->operands.items +
           (is_round ? operands_of(s, last).end - count
                     : operands_of(s, op).first + control->carried.first),
       count, op + 1, control->counter != NONE, control->counter,
       control->start},
      is_round ? NONE : control->start_value};
  struct binding *binding = &crossing.binding;
  if (is_round && binding->has_counter) {
    binding->counted = index_of(s, control->counter);
    binding->has_counter =
        control->step &&
        sum_add(s, &binding->counted, constant_sum(control->step), 1);
  }
  return crossing;
}

static uint32_t trace_entrance(struct tracer *t, const struct sought *sought,
                               uint32_t op) {
  const struct snapshot *s = t->s;
  uint32_t loop = entry_block(s, op_at(s, op)->first_region)->loop;
  struct sought there = *sought;
  if (!cross_join(t, &there, crossing_of_loop(s, op, false)))
    return NONE;
  there.anchor = is_anticipated(t, sought, op, loop) ? op : NONE;
  uint32_t ref = trace(t, there, op_at(s, op)->block, op);
  return ref != NONE ? ref
                     : load_before_loop(t, sought, &there, loop,
                                        (struct site){AT_OP, op});
}

/// The value at the start of a loop's first region. If the loop has just one,
/// the next ref is the value after it.
static uint32_t merge_iterations(struct tracer *t, struct sought sought,
                                 uint32_t op, bool is_unseen) {
  const struct snapshot *s = t->s;
  struct span regions = regions_of(s, op);
  uint32_t block = region_at(s, regions.first)->blocks.first;
  if (loop_at(s, block_at(s, block)->loop)->height > MOST_HEIGHT)
    return search_fail(t, REASON_BUDGET, NONE);
  struct merge m;
  if (!begin_merge(t, &sought, is_unseen ? MEMO_UNSEEN_START : MEMO_START,
                   block, &m))
    return m.ref;
  m.ref = add_merge(t, &sought, block, span_size(regions) == 1 ? op : NONE, 2);
  if (m.ref != NONE)
    remember(t, m.memo, m.ref);
  struct sought before = sought;
  before.anchor = NONE;
  struct site entrance = {AT_OP, op};
  return end_merge(
      t, &m,
      m.ref != NONE && cross_join(t, &before, crossing_of_loop(s, op, true)) &&
          goes_round(t, &sought, &before, extent_of(s, op)) &&
          set_input(t, &m, 1, end_site(s, regions.end - 1),
                    trace_end(t, before, regions.end - 1)) &&
          set_input(t, &m, 0, entrance,
                    is_unseen ? any_value(t, sought.probe.op, entrance)
                              : trace_entrance(t, &sought, op)));
}

/// The value that the first region of a `while` hands to the second. The next
/// ref is the value after the loop.
static uint32_t merge_test(struct tracer *t, struct sought sought,
                           uint32_t op) {
  const struct snapshot *s = t->s;
  uint32_t first = op_at(s, op)->first_region;
  uint32_t block = region_at(s, first + 1)->blocks.first;
  struct merge m;
  if (!begin_merge(t, &sought, MEMO_START, block, &m))
    return m.ref;
  m.ref = add_merge(t, &sought, block, op, 1);
  if (m.ref != NONE)
    remember(t, m.memo, m.ref);
  sought.anchor = NONE;
  return end_merge(t, &m,
                   m.ref != NONE && set_input(t, &m, 0, end_site(s, first),
                                              trace_end(t, sought, first)));
}

uint32_t merge_after(struct tracer *t, struct sought sought, uint32_t op) {
  const struct region *region = region_at(t->s, op_at(t->s, op)->first_region);
  if (!is_defined_before(t, &sought, op))
    return search_fail(t, REASON_NOT_INVARIANT, op);
  if (!can_carry(t, &sought, op))
    return NONE;
  if (region->flow == FLOW_BRANCH)
    return merge_branch(t, sought, op);
  sought.anchor = NONE;
  uint32_t ref = region->flow == FLOW_WHILE
                     ? merge_test(t, sought, op)
                     : merge_iterations(t, sought, op, false);
  if (ref == NONE && region->flow == FLOW_FOR && region->runs)
    ref = merge_iterations(t, sought, op, true);
  return ref == NONE ? NONE : ref + 1;
}

uint32_t leave_region(struct tracer *t, struct sought *sought, uint32_t number,
                      bool *goes_on) {
  const struct snapshot *s = t->s;
  const struct region *region = region_at(s, number);
  uint32_t op = region->op, position = position_of_sought(t, sought);
  if (region->flow == FLOW_OTHER)
    return search_fail(t, REASON_MUST_STAY, op);
  struct span others = region->flow == FLOW_BRANCH ? (struct span){op, op + 1}
                                                   : extent_of(s, op);
  sought->is_first_only = sought->is_after_iteration = false;
  *goes_on = position <= op && last_change(t, sought, others) == NONE;
  if (*goes_on || !can_carry(t, sought, op))
    return NONE;
  if (region->flow != FLOW_BRANCH && number == op_at(s, op)->first_region)
    return merge_iterations(t, *sought, op, false);
  return region->flow == FLOW_WHILE && position <= op
             ? merge_test(t, *sought, op)
             : search_fail(t, REASON_NOT_INVARIANT, op);
}
