// opfx-promote: a location is kept in a value across loops and joins. First the
// stores of each loop move to its exits, then the other loads are traced.

#include "passes/sink.h"

/// Whether some path may bring a value for the load: from another access of its
/// location, by an address that changes at a join, or from itself.
static bool may_be_available(const struct tracer *t,
                             const struct effect *load) {
  const struct snapshot *s = t->s;
  if (span_size(
          accesses_of(&t->locations, t->locations.of_access[load->access])) > 1)
    return true;
  uint32_t loop = loop_around(s, load->op);
  return has_merged_value(s, load->address) ||
         (loop != NONE &&
          address_position(s, load) < loop_at(s, loop)->ops.first);
}

static void promote_load(struct plan *plan, struct tracer *t, uint32_t op) {
  const struct snapshot *s = t->s;
  struct sought sought = tracer_search(t, op);
  struct checkpoint before = tracer_checkpoint(t);
  sought.anchor = t->load = op;
  t->loop = loop_around(s, op);
  if (trace_load(t, sought, op)) {
    plan_erase(plan, op, PASS_PROMOTE);
    return;
  }
  tracer_roll_back(t, before);
  if (t->blamed != NONE)
    plan_allows_in(plan, CHANGE_PROMOTE, op, t->blamed, t->verdict);
}

bool plan_promote(struct plan *plan) {
  const struct snapshot *s = plan->base;
  if (!s->accesses.count)
    return true;
  struct tracer t = {0};
  bool planned = additions_begin(&plan->additions, s) &&
                 tracer_begin(&t, s, &plan->additions) && sink_stores(plan, &t);
  for (uint32_t i = 0; planned && i < s->effects.count && !is_interrupted(s);
       i++) {
    uint32_t op = effect_at(s, i)->op;
    if (effect_at(s, i)->access != NONE && op && may_replace_load(s, op) &&
        !is_erased(plan->s, op) && may_be_available(&t, effect_at(s, i)))
      promote_load(plan, &t, op);
  }
  tracer_end(&t);
  return planned &&
         (!plan->counts[PASS_PROMOTE] || additions_settle(&plan->additions, s));
}
