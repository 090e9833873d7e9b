// opfx-cse: a pure op or a read gives way to an equivalent op that dominates
// it.

#include "passes/plan.h"

bool plan_cse(struct plan *plan) {
  return plan_reuse(plan, /*merges=*/true, /*forwards=*/plan->is_combined);
}
