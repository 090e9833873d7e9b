// Adding a load on a path that brings no value.

#include "passes/trace/steps.h"

#include "analysis/legal/hoist.h"
#include "analysis/legal/speculation.h"

/// So many accesses of a loop are asked whether one is certain to run.
enum { MOST_WITNESSES = 8 };

/// For a location that is the same throughout the loop: an access in the loop
/// which shows that it can be read from before it, or else one that would if
/// the loop were known to run, or else NONE.
static uint32_t find_witness(const struct tracer *t,
                             const struct sought *sought, uint32_t number,
                             bool *is_safe) {
  const struct snapshot *s = t->s;
  const struct loop *loop = loop_at(s, number);
  struct span all = accesses_among(&t->locations, sought->location, loop->ops);
  uint32_t found = NONE;
  for (uint32_t i = all.first; i < all.end && i < all.first + MOST_WITNESSES;
       i++) {
    uint32_t op = t->locations.ops[i], from = certain_from(s, op);
    if (skip_outside(s, number, op) != NONE ||
        alignment_of(s, op) < alignment_of(s, t->load))
      continue;
    *is_safe = from <= start_of(loop) || is_in_known_memory(s, op);
    if (*is_safe)
      return op;
    if (from == body_start(s, number))
      found = op;
  }
  return found;
}

uint32_t add_load(struct tracer *t, const struct sought *sought,
                  struct site site, bool is_speculative) {
  if (t->load == NONE || t->needs_stores || !t->loads_left)
    return NONE;
  struct checkpoint before = tracer_checkpoint(t);
  uint32_t ref =
      copy_access(t, t->load, NONE, site, sought->crossed, is_speculative);
  if (ref == NONE)
    tracer_roll_back(t, before);
  t->loads_left -= ref != NONE;
  return ref;
}

uint32_t load_before_loop(struct tracer *t, const struct sought *inside,
                          const struct sought *outside, uint32_t number,
                          struct site site) {
  const struct snapshot *s = t->s;
  const struct loop *loop = loop_at(s, number);
  if (t->load == NONE || t->needs_stores ||
      (t->is_sinking ? number != t->loop : !loop_has_loop(s, number, t->loop)))
    return NONE;
  bool is_certain = is_anticipated(t, inside, start_of(loop), number);
  bool is_safe = is_certain;
  uint32_t witness = !is_safe && inside->location == outside->location
                         ? find_witness(t, inside, number, &is_safe)
                         : NONE;
  if (witness == t->load)
    is_certain = certain_from(s, witness) <= start_of(loop);
  if (is_safe) {
    uint32_t ref = add_load(t, outside, site, !is_certain);
    if (ref != NONE || loop->op != NONE || has_preheader(s, number))
      return ref;
    search_fail(t, REASON_NO_PREHEADER, start_of(loop));
  } else {
    if (witness == NONE &&
        is_anticipated(t, inside, body_start(s, number), number))
      witness = inside->anchor;
    if (witness == NONE)
      return NONE;
    t->verdict = why_uncertain(s, witness);
  }
  t->blamed = number;
  return NONE;
}
