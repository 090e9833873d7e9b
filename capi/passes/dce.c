// opfx-dce: the ops that nothing needs go, all in one sweep.

#include "analysis/legal/liveness.h"
#include "passes/plan.h"

bool plan_sweep(struct plan *plan, uint32_t dispensable) {
  const struct snapshot *s = plan->s;
  bool *live = find_live_ops(s, dispensable);
  if (!live)
    return false;
  for (uint32_t op = 1; op < s->ops.count;
       op = live[op] ? op + 1 : op_at(s, op)->end)
    if (!live[op] && !is_erased(s, op))
      plan_erase(plan, op,
                 (dispensable & UNUSED_OPS) && is_removable(s, op) ? PASS_DCE
                                                                   : PASS_DSE);
  mem_free(live);
  return true;
}

bool plan_dce(struct plan *plan) { return plan_sweep(plan, UNUSED_OPS); }
