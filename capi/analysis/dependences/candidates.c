#include "analysis/dependences/candidates.h"

#include "analysis/memory/conflict.h"

bool candidates_begin(struct candidates *c, const struct snapshot *s,
                      struct sets *sets, struct arena *arena) {
  size_t buffers = s->buffers.count;
  size_t addresses = s->derived->addresses.count;
  set_id *room = ARENA_NEW(arena, set_id,
                           2 * buffers + 3 * addresses + s->resources.count);
  if (!room)
    return false;
  *c = (struct candidates){s, sets};
  c->writers.of_buffer = room;
  c->all.of_buffer = room += buffers;
  c->writers.at_address = room += buffers;
  c->all.at_address = room += addresses;
  c->of_family = room += addresses;
  c->of_resource = room + addresses;
  return true;
}

/// The buffers that an effect is on: its own, or those that it chooses among.
struct buffer_list {
  const uint32_t *items;
  uint32_t count;
};

static struct buffer_list buffers_of(const struct snapshot *s,
                                     const struct effect *effect) {
  struct span choices = buffer_at(s, effect->buffer)->choices;
  return kind_of(s, effect) == BUFFER_CHOICE
             ? (struct buffer_list){&s->choices.items[choices.first],
                                    span_size(choices)}
             : (struct buffer_list){&effect->buffer, 1};
}

static void add_to(struct candidates *c, struct effect_sets *to,
                   const struct effect *effect, uint32_t slot) {
  struct buffer_list buffers = buffers_of(c->s, effect);
  for (uint32_t i = 0; i < buffers.count; i++) {
    uint32_t buffer = buffers.items[i];
    set_insert(c->sets, &to->of_buffer[buffer], slot);
    // An allocation is only in the way of what accesses its buffer.
    if (effect->does & DOES_ACCESS)
      set_insert(c->sets, &to->of_kind[buffer_at(c->s, buffer)->kind], slot);
  }
  if (effect->family != NONE)
    set_insert(c->sets, &to->at_address[effect->address], slot);
}

void candidates_add(struct candidates *c, const struct effect *effect,
                    uint32_t slot) {
  add_to(c, &c->all, effect, slot);
  if (effect->does != DOES_READ)
    add_to(c, &c->writers, effect, slot);
  if (!(effect->does & DOES_ACCESS))
    return;
  if (effect->family != NONE)
    set_insert(c->sets, &c->of_family[effect->family], slot);
  if (__builtin_popcount(effect->spaces) == 1)
    set_insert(c->sets, &c->only_in_space[__builtin_ctz(effect->spaces)], slot);
  if (effect->resource) {
    set_insert(c->sets, &c->with_resource, slot);
    set_insert(c->sets, &c->of_resource[effect->resource], slot);
  } else if (is_on_buffer(effect)) {
    set_insert(c->sets, &c->on_plain_buffer, slot);
  }
}

/// Those on the probe's buffers, or on others that may overlap them.
static set_id on_buffers(const struct candidates *c,
                         const struct effect_sets *among,
                         const struct effect *probe) {
  struct buffer_list buffers = buffers_of(c->s, probe);
  set_id found = SET_EMPTY;
  for (uint32_t i = 0; i < buffers.count; i++)
    for (int kind = 0; kind < BUFFER_KIND_COUNT; kind++)
      if (kinds_may_overlap(kind, buffer_at(c->s, buffers.items[i])->kind))
        found = set_union(c->sets, found, among->of_kind[kind]);
  for (int space = 0; space < 16; space++)
    if (!(probe->spaces >> space & 1))
      found = set_minus(c->sets, found, c->only_in_space[space]);
  for (uint32_t i = 0; i < buffers.count; i++)
    found = set_union(c->sets, found, among->of_buffer[buffers.items[i]]);
  return found;
}

/// Those that their resources keep apart from the probe.
static set_id on_other_resources(const struct candidates *c,
                                 const struct effect *probe) {
  const struct snapshot *s = c->s;
  if (!probe->resource)
    return is_on_buffer(probe) ? c->all.of_kind[BUFFER_STATE] : SET_EMPTY;
  set_id others = c->with_resource;
  if (probe->buffer == BUFFER_STATE)
    others = set_union(c->sets, others, c->on_plain_buffer);
  for (uint32_t i = s->relative_starts[probe->resource];
       i < s->relative_starts[probe->resource + 1]; i++)
    others = set_minus(c->sets, others, c->of_resource[s->relatives[i]]);
  return others;
}

set_id candidates_for(const struct candidates *c, const struct effect *probe,
                      uint32_t same_before) {
  if (!(probe->does & DOES_ACCESS))
    return SET_EMPTY;
  const struct effect_sets *among =
      probe->does & DOES_CHANGE ? &c->all : &c->writers;
  set_id found = set_minus(c->sets, on_buffers(c, among, probe),
                           on_other_resources(c, probe));
  if (probe->family == NONE ||
      address_at(c->s, probe->address)->position >= same_before)
    return found;
  // Of the probe's family, only those at its address can overlap it.
  found = set_minus(c->sets, found, c->of_family[probe->family]);
  return set_union(c->sets, found, among->at_address[probe->address]);
}
