// opfx-forward: a load gives way to the value of a store that dominates it.

#include "passes/plan.h"

bool plan_forward(struct plan *plan) {
  return plan_reuse(plan, /*merges=*/plan->is_combined, /*forwards=*/true);
}
