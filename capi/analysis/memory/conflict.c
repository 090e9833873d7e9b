#include "analysis/memory/conflict.h"

#include "analysis/build.h"
#include "analysis/memory/address.h"
#include "registry/resource.h"
#include "support/search.h"

enum { MOST_NEAR_MISSES = 256 };

#define KIND(name) (1u << BUFFER_##name)

enum {
  SYNCHRONISING = KIND(BARRIER) | KIND(SYNC),
  ALL_KINDS = (1 << BUFFER_KIND_COUNT) - 1,
  /// These may be anything but a private allocation.
  UNPLACED = KIND(POINTEE) | KIND(UNTARGETED) | KIND(STATE) | SYNCHRONISING,
  /// Two buffers of one of these kinds are distinct.
  IDENTIFIED = KIND(PRIVATE) | KIND(ESCAPED) | KIND(NOALIAS) | KIND(GLOBAL),
};

/// The kinds of the other buffers that one of each kind may overlap, resources
/// aside.
static const uint16_t overlapping_kinds[BUFFER_KIND_COUNT] = {
    [BUFFER_PRIVATE] = SYNCHRONISING,
    [BUFFER_ESCAPED] = UNPLACED,
    [BUFFER_ARGUMENT] =
        UNPLACED | KIND(ARGUMENT) | KIND(GLOBAL) | KIND(ANY_GLOBAL),
    [BUFFER_NOALIAS] = UNPLACED | KIND(GLOBAL) | KIND(ANY_GLOBAL),
    [BUFFER_GLOBAL] =
        UNPLACED | KIND(ARGUMENT) | KIND(NOALIAS) | KIND(ANY_GLOBAL),
    [BUFFER_ANY_GLOBAL] = UNPLACED | KIND(ARGUMENT) | KIND(NOALIAS) |
                          KIND(GLOBAL) | KIND(ANY_GLOBAL),
    [BUFFER_POINTEE] = ALL_KINDS & ~KIND(PRIVATE),
    [BUFFER_UNTARGETED] = ALL_KINDS & ~KIND(PRIVATE),
    [BUFFER_STATE] = ALL_KINDS & ~KIND(PRIVATE),
    [BUFFER_BARRIER] = ALL_KINDS,
    [BUFFER_SYNC] = ALL_KINDS,
};

static enum buffer_kind kind_of(const struct snapshot *s,
                                const struct effect *effect) {
  return buffer_at(s, effect->buffer)->kind;
}

static bool is_identified(enum buffer_kind kind) {
  return IDENTIFIED >> kind & 1;
}

bool may_alias(const struct snapshot *s, uint32_t a, uint32_t b) {
  return a == b ||
         (overlapping_kinds[buffer_at(s, a)->kind] >> buffer_at(s, b)->kind &
          1);
}

static bool resources_overlap(const struct snapshot *s, const struct effect *a,
                              const struct effect *b) {
  if (a->resource && b->resource)
    return a->resource == b->resource ||
           resources_related(s->resources.items[a->resource],
                             s->resources.items[b->resource]);
  // At most one is state, and no value points into that.
  return (a->buffer != BUFFER_STATE || !is_on_buffer(b)) &&
         (b->buffer != BUFFER_STATE || !is_on_buffer(a));
}

bool may_overlap(const struct snapshot *s, const struct effect *a,
                 const struct effect *b, enum precision precision) {
  return may_alias(s, a->buffer, b->buffer) && resources_overlap(s, a, b) &&
         !(precision == BY_ELEMENT && different_elements(s, a, b));
}

//===----------------------------------------------------------------------===//
// Searching an index
//===----------------------------------------------------------------------===//

static uint32_t family_of(const struct snapshot *s,
                          const struct effect *effect) {
  return effect->access == NONE ? NONE : access_at(s, effect->access)->family;
}

static uint32_t slot_list(const struct snapshot *s,
                          const struct effect *effect) {
  return s->buffers.count + access_at(s, effect->access)->slot;
}

struct search {
  const struct snapshot *s;
  const struct effect_index *index;
  const struct effect *probe;
  bool by_element;
  /// The family to pass over, or NONE.
  uint32_t family;
  /// Narrows as effects are found.
  struct span effects;
  uint32_t found;
};

/// `entries` are of one resource, and so sorted by position.
static void search_entries(struct search *q, struct span entries) {
  const uint32_t *all = q->index->entries;
  if (all[entries.first] >= q->effects.end ||
      all[entries.end - 1] < q->effects.first)
    return;
  uint32_t at = lower_bound(all, entries.first, entries.end, q->effects.end);
  for (int misses = 0; at > entries.first && all[at - 1] >= q->effects.first;
       misses++) {
    const struct effect *effect = effect_at(q->s, all[--at]);
    if (misses < MOST_NEAR_MISSES) {
      if (q->family != NONE && family_of(q->s, effect) == q->family) {
        at = q->index->runs[at];
        continue;
      }
      if (is_erased(q->s, effect->op) ||
          (q->by_element && different_elements(q->s, q->probe, effect)))
        continue;
    }
    q->found = all[at];
    q->effects.first = q->found + 1;
    return;
  }
}

static void search_list(struct search *q, uint32_t list) {
  const uint32_t *all = q->index->entries;
  uint32_t at = q->index->starts[list], last = q->index->starts[list + 1];
  while (at < last) {
    const struct effect *first = effect_at(q->s, all[at]);
    uint32_t end = last;
    if (effect_at(q->s, all[last - 1])->resource != first->resource)
      PARTITION_POINT(end, at, last,
                      effect_at(q->s, all[end])->resource == first->resource);
    if (resources_overlap(q->s, q->probe, first))
      search_entries(q, (struct span){at, end});
    at = end;
  }
}

uint32_t last_overlap(const struct snapshot *s,
                      const struct effect_index *index,
                      const struct effect *probe, enum precision precision,
                      struct span effects) {
  if (effects.first >= effects.end)
    return NONE;
  struct search q = {s,    index,   probe, precision == BY_ELEMENT,
                     NONE, effects, NONE};
  // Of the probe's family, only those of its slot can be the same element.
  if (q.by_element && family_of(s, probe) != NONE) {
    search_list(&q, slot_list(s, probe));
    q.family = family_of(s, probe);
  }
  enum buffer_kind kind = kind_of(s, probe);
  if (is_identified(kind))
    search_list(&q, probe->buffer);
  uint32_t kinds = overlapping_kinds[kind];
  if (precision == BETWEEN_THREADS)
    kinds = kind == BUFFER_BARRIER ? 0 : kinds & ~KIND(BARRIER);
  for (; kinds; kinds &= kinds - 1)
    search_list(&q, __builtin_ctz(kinds));
  return q.found;
}

uint32_t last_conflict(const struct snapshot *s, const struct effect *probe,
                       enum precision precision, struct span effects) {
  if (!(probe->does & DOES_ACCESS))
    return NONE;
  uint32_t found = last_overlap(s, &s->writers, probe, precision, effects);
  if (!(probe->does & DOES_CHANGE))
    return found;
  if (found != NONE)
    effects.first = found + 1;
  uint32_t read = last_overlap(s, &s->readers, probe, precision, effects);
  return read != NONE ? read : found;
}

uint32_t last_sync(const struct snapshot *s, struct span effects) {
  struct effect anything = {.buffer = BUFFER_SYNC, .access = NONE};
  struct search q = {s, &s->writers, &anything, false, NONE, effects, NONE};
  search_list(&q, BUFFER_BARRIER);
  search_list(&q, BUFFER_SYNC);
  return q.found;
}

struct span writers_of(const struct snapshot *s, uint32_t buffer) {
  return (struct span){s->writers.starts[buffer],
                       s->writers.starts[buffer + 1]};
}

//===----------------------------------------------------------------------===//
// Building an index
//===----------------------------------------------------------------------===//

/// The lists that the effect is in; returns how many.
static size_t lists_of(const struct snapshot *s, const struct effect *effect,
                       uint32_t lists[3]) {
  size_t count = 0;
  lists[count++] = kind_of(s, effect);
  if (is_identified(kind_of(s, effect)))
    lists[count++] = effect->buffer;
  if (family_of(s, effect) != NONE)
    lists[count++] = slot_list(s, effect);
  return count;
}

static void find_runs(const struct snapshot *s, struct effect_index *index,
                      uint32_t count) {
  uint32_t previous = NONE;
  for (uint32_t at = 0; at < count; at++) {
    uint32_t family = family_of(s, effect_at(s, index->entries[at]));
    index->runs[at] = at && family == previous ? index->runs[at - 1] : at;
    previous = family;
  }
}

/// `order` lists the effects by resource; null if there is only one.
static bool build_index(struct snapshot *s, struct effect_index *index,
                        uint32_t does, const uint32_t *order) {
  size_t list_count = s->buffers.count + s->accesses.count;
  uint32_t *starts = ARENA_NEW(&s->arena, uint32_t, list_count + 2), lists[3];
  if (!starts)
    return false;
  for (uint32_t i = 0; i < s->effects.count; i++)
    if (effect_at(s, i)->does & does)
      for (size_t k = lists_of(s, effect_at(s, i), lists); k-- > 0;)
        starts[lists[k] + 2]++;
  for (size_t i = 0; i < list_count; i++)
    starts[i + 2] += starts[i + 1];
  uint32_t total = starts[list_count + 1];
  // Runs are looked up only in the lists of buffers.
  uint32_t with_runs = starts[s->buffers.count + 1];
  *index = (struct effect_index){starts, ARENA_NEW(&s->arena, uint32_t, total),
                                 ARENA_NEW(&s->arena, uint32_t, with_runs)};
  if (!index->entries || !index->runs)
    return false;
  for (uint32_t i = 0; i < s->effects.count; i++) {
    uint32_t effect = order ? order[i] : i;
    if (effect_at(s, effect)->does & does)
      for (size_t k = lists_of(s, effect_at(s, effect), lists); k-- > 0;)
        index->entries[starts[lists[k] + 1]++] = effect;
  }
  find_runs(s, index, with_runs);
  return true;
}

bool build_indexes(struct snapshot *s) {
  uint32_t *order = NULL;
  if (s->resources.count > 1) {
    order =
        mem_calloc(s->effects.count + s->resources.count + 1, sizeof *order);
    if (!order)
      return false;
    uint32_t *starts = order + s->effects.count;
    for (uint32_t i = 0; i < s->effects.count; i++)
      starts[effect_at(s, i)->resource + 1]++;
    for (size_t i = 0; i < s->resources.count; i++)
      starts[i + 1] += starts[i];
    for (uint32_t i = 0; i < s->effects.count; i++)
      order[starts[effect_at(s, i)->resource]++] = i;
  }
  bool built = build_index(s, &s->readers, DOES_READ | DOES_FREE, order) &&
               build_index(s, &s->writers, DOES_CHANGE, order);
  mem_free(order);
  return built;
}
