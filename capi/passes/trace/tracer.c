// Following one path back. At a join, blocks.c or regions.c calls `trace` again
// for each way in, at most MOST_JOINS deep.

#include "passes/trace/steps.h"

/// Looks at the last op before `*position` that has to do with the location.
/// Gives the answer, or else moves `*position` back if the search goes on.
static uint32_t look_back(struct tracer *t, const struct sought *sought,
                          uint32_t found, uint32_t change, uint32_t depth,
                          uint32_t *position) {
  const struct snapshot *s = t->s;
  uint32_t op = ancestor_at_depth(s, found, depth), ref = NONE;
  bool is_changed = change != NONE && change >= op;
  if (op_at(s, op)->end == op + 1) {
    if (last_access(t, sought, extent_of(s, op)) != op)
      return search_fail_at(t, sought, op);
    if (is_changed || !t->needs_stores)
      return access_at(s, exact_effect_of(s, op)->access)->data;
  } else if (is_changed ||
             (region_at(s, op_at(s, op)->first_region)->flow == FLOW_BRANCH &&
              !t->needs_stores)) {
    ref = merge_after(t, *sought, op);
  }
  if (ref == NONE && !is_changed)
    *position = op;
  return ref;
}

uint32_t trace(struct tracer *t, struct sought sought, uint32_t number,
               uint32_t position) {
  const struct snapshot *s = t->s;
  // Most searches end sooner than a shortcut would pay.
  enum { NEAR_BLOCKS = 4 };
  uint32_t ref = NONE, passed = 0;
  for (bool goes_on = true; goes_on && search_may_step(t);) {
    const struct block *block = block_at(s, number);
    const struct region *region = region_at(s, block->region);
    struct span ops = {block->ops.first, position};
    if (!is_ordered(s, number))
      return search_fail(t, REASON_MUST_STAY, region->op);
    uint32_t found = last_access(t, &sought, ops);
    uint32_t change = last_change(t, &sought, ops), next = NONE;
    if (change != NONE && (found == NONE || change > found))
      found = change;
    if (found != NONE) {
      ref = look_back(t, &sought, found, change, region->depth, &position);
      goes_on = position != ops.end;
    } else if (number == region->blocks.first) {
      goes_on = false;
      ref = leave_region(t, &sought, block->region, &goes_on);
      position = region->op;
      number = op_at(s, position)->block;
    } else {
      ref = leave_block(t, &sought, number, ++passed > NEAR_BLOCKS, &next);
      goes_on = next != NONE;
      number = next;
      position = goes_on ? block_at(s, next)->ops.end : 0;
    }
  }
  return ref;
}

bool trace_load(struct tracer *t, struct sought sought, uint32_t op) {
  uint32_t ref =
      value_for_load(t, op, trace(t, sought, op_at(t->s, op)->block, op));
  t->a->replacements[op_at(t->s, op)->first_result] = ref + 1;
  return ref != NONE;
}
