// opfx-licm: each op moves once, to before the outermost loop that it can
// leave.

#include "analysis/legal/hoist.h"
#include "passes/plan.h"

/// The loop is NONE if the op can leave none.
static uint32_t outermost_loop(const struct hoisting *h, uint32_t op) {
  const struct snapshot *s = h->s;
  const struct region *region = region_at(s, region_of(s, op));
  uint32_t depth = region_at(s, region->nest)->depth;
  if (depth == region->depth || !is_legal(may_hoist(h, op, region->op)))
    return NONE;
  for (uint32_t high = region->depth - 1; depth < high;) {
    uint32_t middle = depth + (high - depth) / 2;
    if (is_legal(may_hoist(h, op, ancestor_at_depth(s, op, middle))))
      high = middle;
    else
      depth = middle + 1;
  }
  // Leaving an op that is no loop gains nothing by itself.
  while (++depth <= region->depth) {
    const struct region *left =
        region_at(s, region_at_depth(s, region_of(s, op), depth));
    if (left->is_loop_body)
      return left->op;
  }
  return NONE;
}

static void explain(const struct plan *plan, const struct hoisting *h,
                    uint32_t op) {
  if (may_move(h->s, op).reason == REASON_MUST_STAY)
    return;
  uint32_t loop = loop_around(h->s, h->homes[op] ? h->homes[op] : op);
  if (loop != NONE && is_legal(is_invariant(h, op, loop)))
    plan_allows(plan, CHANGE_HOIST, op, loop, may_hoist(h, op, loop));
}

static bool hoist(struct plan *plan, struct hoisting *h, uint32_t op) {
  uint32_t loop = outermost_loop(h, op);
  if (loop != NONE) {
    h->homes[op] = loop;
    plan->counts[PASS_LICM]++;
  }
  if (plan->listener)
    explain(plan, h, op);
  return loop == NONE || VECTOR_PUSH(&plan->moves, (struct move){op, loop});
}

/// In postorder, so that an op's operands and its nested ops go before it does.
bool plan_licm(struct plan *plan) {
  const struct snapshot *s = plan->s;
  struct hoisting h = {s, mem_calloc(s->ops.count, sizeof *h.homes)};
  bool planned = h.homes;
  for (uint32_t last = 1; planned && last < s->ops.count; last++)
    for (uint32_t op = last; planned && op && op_at(s, op)->end == last + 1;
         op = parent_of(s, op))
      planned = hoist(plan, &h, op);
  mem_free(h.homes);
  return planned;
}
