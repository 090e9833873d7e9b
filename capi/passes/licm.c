// opfx-licm: each op moves once, to before the outermost loop that it can
// leave.

#include "analysis/legal/hoist.h"
#include "passes/plan.h"

/// The outermost loop that the op can leave, or NONE. Sets `*refusal` to why it
/// cannot leave the innermost, if it is in one.
static uint32_t outermost_loop(const struct hoisting *h, uint32_t op,
                               enum reason *refusal) {
  const struct snapshot *s = h->s;
  uint32_t inner = loop_around(s, op);
  if (inner == NONE)
    return NONE;
  enum reason reason = *refusal = may_hoist(h, op, inner).reason;
  if (reason != REASON_NONE && reason != REASON_NO_PREHEADER)
    return NONE;
  uint32_t best = reason == REASON_NONE ? inner : NONE;
  for (uint32_t low = 0, high = loop_at(s, inner)->depth; low < high;) {
    uint32_t middle = low + (high - low) / 2;
    uint32_t loop = loop_at_depth(s, inner, middle);
    if (is_legal(may_hoist(h, op, loop))) {
      best = loop;
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return best;
}

static void explain(struct plan *plan, const struct hoisting *h, uint32_t op) {
  uint32_t loop = loop_around(h->s, h->homes[op] ? h->homes[op] : op);
  if (loop != NONE && may_move(h->s, op).reason != REASON_MUST_STAY &&
      is_legal(is_invariant(h, op, loop)))
    plan_allows_in(plan, CHANGE_HOIST, op, loop, may_hoist(h, op, loop));
}

static bool hoist(struct plan *plan, struct hoisting *h, uint32_t op) {
  enum reason refusal = REASON_MUST_STAY;
  uint32_t loop = outermost_loop(h, op, &refusal);
  if (loop != NONE) {
    h->homes[op] = loop_at(h->s, loop)->entrance;
    plan->counts[PASS_LICM]++;
  }
  if (plan->listener || refusal == REASON_NONE ||
      refusal == REASON_LOOP_MAY_NOT_RUN || refusal == REASON_NO_PREHEADER)
    explain(plan, h, op);
  return loop == NONE ||
         VECTOR_PUSH(&plan->moves, (struct move){op, h->homes[op]});
}

/// In postorder, so that an op's operands and its nested ops go before it does.
bool plan_licm(struct plan *plan) {
  const struct snapshot *s = plan->s;
  if (!s->loops.count)
    return true;
  struct hoisting h = {s, mem_calloc(s->ops.count, sizeof *h.homes)};
  bool planned = h.homes;
  for (uint32_t last = 1; planned && last < s->ops.count; last++)
    for (uint32_t op = last; planned && op && op_at(s, op)->end == last + 1;
         op = parent_of(s, op))
      planned = is_erased(s, op) || (!is_interrupted(s) && hoist(plan, &h, op));
  mem_free(h.homes);
  return planned;
}
