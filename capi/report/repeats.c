#include "report/repeats.h"

#include "analysis/legal/reuse.h"

uint32_t find_repeated(struct report *r, struct repeats *repeats, uint32_t op) {
  const struct snapshot *s = repeats->s;
  uint32_t hash = hash_expression(s, op), earlier = NONE;
  TABLE_EACH (&repeats->latest, hash, candidate)
    if (are_equivalent(s, op, candidate))
      earlier = candidate;
  bool dominates = earlier != NONE && span_has(dominated_by(s, earlier), op);
  // The earlier op stays if it dominates more of what is to come.
  if (dominates && dominated_by(s, earlier).end > dominated_by(s, op).end)
    return earlier;
  if (earlier != NONE)
    table_remove(&repeats->latest, hash, earlier);
  report_has(r, table_insert(&repeats->latest, hash, op));
  return dominates ? earlier : NONE;
}

bool may_lead_to(const struct snapshot *s, uint32_t op, uint32_t later) {
  if (span_has(extent_of(s, op), later))
    return true;
  if (!climb_to_meet(s, &op, &later))
    return region_at(s, region_of(s, op))->flow != FLOW_BRANCH;
  return span_has(dominated_by(s, op), later) ||
         span_size(block_at(s, op_at(s, later)->block)->predecessors) > 1;
}
