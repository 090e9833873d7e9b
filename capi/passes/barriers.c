// opfx-barriers: a barrier goes if it orders nothing that the others do not.

#include "analysis/legal/ordering.h"
#include "passes/plan.h"

#include <stdlib.h>

struct barrier {
  uint32_t scope, spaces, depth, op;
};

/// Where either of two barriers would be enough, the one that is tried first is
/// removed. So narrow barriers come first, then those in deeper regions, which
/// run more often.
static int compare(const void *first, const void *second) {
  const struct barrier *a = first, *b = second;
  if (a->scope != b->scope)
    return a->scope < b->scope ? -1 : 1;
  if (a->spaces != b->spaces)
    return a->spaces < b->spaces ? -1 : 1;
  if (a->depth != b->depth)
    return a->depth > b->depth ? -1 : 1;
  return (a->op > b->op) - (a->op < b->op);
}

/// Tries the barriers from `*at` on that have the scope and spaces of the
/// first.
static bool drop_in_scope(struct plan *plan, const struct barrier *barriers,
                          size_t count, size_t *at) {
  uint32_t scope = barriers[*at].scope, spaces = barriers[*at].spaces;
  struct ordering o;
  bool found = ordering_find(&o, plan->s, scope, spaces);
  for (; found && *at < count && barriers[*at].scope == scope &&
         barriers[*at].spaces == spaces;
       ++*at) {
    uint32_t op = barriers[*at].op;
    found = !is_interrupted(plan->s);
    if (plan_allows(plan, CHANGE_DROP_BARRIER, op, NONE,
                    may_drop_barrier(&o, op))) {
      plan_erase(plan, op, PASS_BARRIERS);
      ordering_drop(&o, op);
    }
  }
  ordering_free(&o);
  return found;
}

bool plan_barriers(struct plan *plan) {
  const struct snapshot *s = plan->s;
  VECTOR(struct barrier) barriers = {0};
  bool planned = true;
  for (uint32_t op = 1; planned && op < s->ops.count; op++)
    if (barrier_scope(s, op))
      planned = VECTOR_PUSH(
          &barriers,
          (struct barrier){barrier_scope(s, op), barrier_spaces(s, op),
                           region_at(s, region_of(s, op))->depth, op});
  if (barriers.count)
    qsort(barriers.items, barriers.count, sizeof *barriers.items, compare);
  for (size_t at = 0; planned && at < barriers.count;)
    planned = drop_in_scope(plan, barriers.items, barriers.count, &at);
  VECTOR_FREE(&barriers);
  return planned;
}
