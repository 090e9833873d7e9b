// The state and the budget of a search, and what it asks of the snapshot.

#include "passes/trace/steps.h"

#include "analysis/legal/reuse.h"

/// A search may take this many steps, and all together so many more for each
/// op.
enum { OWN_STEPS = 96, SPARE_STEPS = 16 };

bool is_traced_load(const struct snapshot *s, uint32_t op) {
  const struct effect *load = exact_effect_of(s, op);
  return load && load->does == DOES_READ && span_size(effects_of(s, op)) == 1 &&
         !access_at(s, load->access)->is_scattered &&
         !(op_at(s, op)->own & (DOES_CONVERGE | DOES_DEPEND_ON_THREAD));
}

bool may_replace_load(const struct snapshot *s, uint32_t op) {
  if (!is_traced_load(s, op) || (op_at(s, op)->flags & OP_PINNED))
    return false;
  const struct value *loaded = value_at(s, op_at(s, op)->first_result);
  return !loaded->must_be_dynamic && !loaded->must_be_positive;
}

static bool gives_value(const struct snapshot *s, uint32_t op) {
  return is_traced_load(s, op) || is_plain_store(s, op);
}

bool tracer_begin(struct tracer *t, const struct snapshot *s,
                  struct additions *a) {
  t->s = s;
  t->a = a;
  t->spare_steps = (int64_t)SPARE_STEPS * s->ops.count;
  t->new_arguments = ARENA_NEW(&a->arena, uint32_t, s->blocks.count);
  s->derived->out_of_memory |=
      !t->new_arguments || !locations_find(&t->locations, s, gives_value);
  return !s->derived->out_of_memory;
}

void tracer_end(struct tracer *t) {
  locations_free(&t->locations);
  VECTOR_FREE(&t->memos);
  VECTOR_FREE(&t->answered);
  table_free(&t->memo_numbers);
  table_free(&t->constants);
}

struct sought tracer_search(struct tracer *t, uint32_t op) {
  const struct effect *effect = exact_effect_of(t->s, op);
  t->search++;
  t->steps = OWN_STEPS;
  t->loads_left = 1;
  t->blamed = NONE;
  t->verdict = refuse(REASON_MUST_STAY, op);
  return (struct sought){*effect, t->locations.of_access[effect->access], NONE};
}

struct checkpoint tracer_checkpoint(const struct tracer *t) {
  return (struct checkpoint){t->a->all.count, t->a->inputs.count,
                             t->answered.count, t->loads_left, t->uniform_type};
}

void tracer_roll_back(struct tracer *t, struct checkpoint to) {
  t->a->all.count = to.additions;
  t->a->inputs.count = to.inputs;
  t->loads_left = to.loads_left;
  t->uniform_type = to.uniform_type;
  while (t->answered.count > to.answered)
    t->memos.items[t->answered.items[--t->answered.count]].ref = NONE;
}

uint32_t search_fail(struct tracer *t, enum reason reason, uint32_t blocker) {
  t->verdict = refuse(reason, blocker);
  t->blamed = NONE;
  return NONE;
}

bool search_may_step(struct tracer *t) {
  const struct derived *derived = t->s->derived;
  if (!derived->out_of_memory && !derived->provider_failed &&
      (t->steps-- > 0 || t->spare_steps-- > 0))
    return true;
  search_fail(t, REASON_BUDGET, NONE);
  return false;
}

uint32_t position_of_sought(const struct tracer *t,
                            const struct sought *sought) {
  return address_position(t->s, &sought->probe);
}

bool is_defined_before(const struct tracer *t, const struct sought *sought,
                       uint32_t op) {
  const struct snapshot *s = t->s;
  struct span results = results_of(s, op);
  uint32_t position = position_of_sought(t, sought);
  return position < op ||
         (position == op &&
          !span_has(results, t->locations.all.items[sought->location].mask) &&
          !has_any_of(s, sought->probe.address, results));
}

uint32_t last_change(const struct tracer *t, const struct sought *sought,
                     struct span ops) {
  uint32_t found = last_overlap(t->s, &t->s->writers, &sought->probe,
                                SAME_VALUES, effects_in(t->s, ops));
  return found == NONE ? NONE : effect_at(t->s, found)->op;
}

uint32_t last_access(const struct tracer *t, const struct sought *sought,
                     struct span ops) {
  struct span found = accesses_among(&t->locations, sought->location, ops);
  return span_size(found) ? t->locations.ops[found.end - 1] : NONE;
}

uint32_t search_fail_at(struct tracer *t, const struct sought *sought,
                        uint32_t changer) {
  const struct snapshot *s = t->s;
  t->blamed = NONE;
  t->verdict =
      verdict_of_overlap(s, &sought->probe, SAME_VALUES,
                         last_overlap(s, &s->writers, &sought->probe,
                                      SAME_VALUES, effects_of(s, changer)));
  return is_legal(t->verdict) ? search_fail(t, REASON_BUDGET, NONE) : NONE;
}

bool is_anticipated(const struct tracer *t, const struct sought *sought,
                    uint32_t position, uint32_t loop) {
  const struct snapshot *s = t->s;
  return sought->anchor != NONE &&
         certain_from(s, sought->anchor) <= position &&
         (loop == NONE ||
          loop_has_loop(s, loop, loop_around(s, sought->anchor)));
}
