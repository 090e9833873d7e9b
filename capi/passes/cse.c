// opfx-cse: a pure op or a read gives way to a twin that dominates it.

#include "passes/plan.h"

bool plan_cse(struct plan *plan) {
  return plan_reuse(plan, /*merge=*/true, /*forward=*/plan->is_combined);
}
