#include "analysis/memory/locations.h"

#include "support/search.h"

struct location location_of(const struct snapshot *s,
                            const struct effect *effect) {
  const struct access *access = access_at(s, effect->access);
  uint32_t planned = s->changes ? s->changes->addresses[effect->access] : 0;
  return (struct location){
      access->type, planned ? planned - 1 : effect->address, effect->resource,
      access->mask == NONE ? NONE : resolve(s, access->mask)};
}

uint32_t locations_look_up(const struct locations *l,
                           struct location location) {
  TABLE_EACH (&l->numbers, hash_location(location), i)
    if (is_same_location(l->all.items[i], location))
      return i;
  return NONE;
}

uint32_t locations_add(struct locations *l, struct location location) {
  uint32_t found = locations_look_up(l, location), fresh = l->all.count;
  if (found != NONE)
    return found;
  return VECTOR_PUSH(&l->all, location) &&
                 table_insert(&l->numbers, hash_location(location), fresh)
             ? fresh
             : NONE;
}

bool locations_find(struct locations *l, const struct snapshot *s,
                    bool (*is_listed)(const struct snapshot *s, uint32_t op)) {
  size_t count = s->accesses.count;
  *l = (struct locations){0};
  l->of_access = ARENA_NEW(&l->arena, uint32_t, 3 * count + 2);
  if (!l->of_access)
    return false;
  l->ops = l->of_access + count;
  l->starts = l->ops + count;
  for (uint32_t i = 0; i < s->effects.count; i++) {
    const struct effect *effect = effect_at(s, i);
    if (effect->access == NONE)
      continue;
    uint32_t *location = &l->of_access[effect->access];
    *location = NONE;
    if (!is_listed(s, effect->op))
      continue;
    if ((*location = locations_add(l, location_of(s, effect))) == NONE)
      return false;
    l->starts[*location + 2]++;
  }
  l->listed = l->all.count;
  for (size_t i = 0; i < l->listed; i++)
    l->starts[i + 2] += l->starts[i + 1];
  for (uint32_t i = 0; i < s->effects.count; i++) {
    const struct effect *effect = effect_at(s, i);
    if (effect->access != NONE && l->of_access[effect->access] != NONE)
      l->ops[l->starts[l->of_access[effect->access] + 1]++] = effect->op;
  }
  return true;
}

void locations_free(struct locations *l) {
  VECTOR_FREE(&l->all);
  table_free(&l->numbers);
  arena_free(&l->arena);
}

struct span accesses_among(const struct locations *l, uint32_t location,
                           struct span ops) {
  struct span all = accesses_of(l, location);
  uint32_t first = lower_bound(l->ops, all.first, all.end, ops.first);
  return (struct span){first, lower_bound(l->ops, first, all.end, ops.end)};
}
