// Merging the values that come to a join by its several ways.

#include "passes/trace/steps.h"

/// NONE if memory ran out.
static uint32_t find_memo(struct tracer *t, const struct sought *sought,
                          enum memo_kind kind, uint32_t at) {
  struct memo key = {kind + (t->needs_stores ? MEMO_KIND_COUNT : 0), at,
                     sought->location, NONE};
  uint32_t hash = hash_word(key.kind, (uint64_t)at << 32 | key.location);
  TABLE_EACH (&t->memo_numbers, hash, i) {
    const struct memo *memo = &t->memos.items[i];
    if (memo->kind == key.kind && memo->at == at &&
        memo->location == key.location)
      return i;
  }
  if (VECTOR_PUSH(&t->memos, key) &&
      table_insert(&t->memo_numbers, hash, t->memos.count - 1))
    return t->memos.count - 1;
  t->s->derived->out_of_memory = true;
  return NONE;
}

void remember(struct tracer *t, uint32_t memo, uint32_t ref) {
  if (memo != NONE && VECTOR_PUSH(&t->answered, memo))
    t->memos.items[memo].ref = ref;
  else
    t->s->derived->out_of_memory = true;
}

bool begin_merge(struct tracer *t, struct sought *sought, enum memo_kind kind,
                 uint32_t at, struct merge *m) {
  *m = (struct merge){tracer_checkpoint(t), find_memo(t, sought, kind, at),
                      NONE, t->a->inputs.count};
  if (m->memo == NONE)
    return false;
  m->ref = t->memos.items[m->memo].ref;
  if (m->ref != NONE || t->memos.items[m->memo].search == t->search)
    return false;
  if (sought->joins++ < MOST_JOINS)
    return true;
  search_fail(t, REASON_BUDGET, NONE);
  return false;
}

uint32_t add_merge(struct tracer *t, const struct sought *sought,
                   uint32_t block, uint32_t op, uint32_t inputs) {
  struct addition added = {block == NONE ? ADD_RESULT : ADD_ARGUMENT,
                           block == NONE ? op : block,
                           t->locations.all.items[sought->location].type,
                           .stands_for = sought->probe.op};
  uint32_t ref = additions_add(t->a, t->s, added, inputs);
  if (ref == NONE || block == NONE || op == NONE)
    return ref;
  added = *addition_at(t->a, t->s, ref);
  added.kind = ADD_RESULT;
  added.owner = op;
  return additions_add(t->a, t->s, added, 0) == NONE ? NONE : ref;
}

bool set_input(struct tracer *t, const struct merge *m, uint32_t index,
               struct site site, uint32_t ref) {
  if (ref != NONE)
    t->a->inputs.items[m->inputs + index] = (struct input){ref, site};
  return ref != NONE;
}

uint32_t end_merge(struct tracer *t, const struct merge *m, bool is_done) {
  if (is_done)
    return m->ref;
  tracer_roll_back(t, m->before);
  t->memos.items[m->memo].search = t->search;
  return NONE;
}

bool fits_uniform_group(struct tracer *t, const struct sought *sought,
                        struct span values) {
  MlirType type = t->locations.all.items[sought->location].type;
  // The values of a group that is uniform already have the type of its first.
  if ((t->uniform_type.ptr && t->uniform_type.ptr != type.ptr) ||
      (span_size(values) && type_of(t->s, values.first).ptr != type.ptr))
    return false;
  t->uniform_type = type;
  return true;
}

bool cross_join(struct tracer *t, struct sought *sought,
                struct crossing crossing) {
  const struct snapshot *s = t->s;
  struct location location = t->locations.all.items[sought->location];
  uint32_t address = address_bind(s, location.address, &crossing.binding);
  if (address == NONE ||
      (location.mask != NONE &&
       position_of(s, location.mask) >= crossing.binding.defined_from)) {
    search_fail(t, REASON_NOT_INVARIANT, sought->probe.op);
    return false;
  }
  t->crossings[sought->crossed++] = crossing;
  sought->is_first_only = sought->is_after_iteration = false;
  if (address == location.address)
    return true;
  location.address = address;
  sought->probe.window = NONE;
  effect_place(s, &sought->probe, address);
  sought->location = locations_add(&t->locations, location);
  s->derived->out_of_memory |= sought->location == NONE;
  return sought->location != NONE;
}

bool goes_round(struct tracer *t, const struct sought *inside,
                const struct sought *before, struct span ops) {
  if (inside->location == before->location ||
      last_access(t, before, ops) != NONE)
    return true;
  search_fail(t, REASON_NOT_INVARIANT, inside->probe.op);
  return false;
}
