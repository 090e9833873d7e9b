#include "analysis/memory/conflict.h"

#include "analysis/build.h"
#include "registry/resource.h"
#include "support/search.h"

enum {
  MOST_NEAR_MISSES = 256,
  /// A resource with more relatives is looked for among the effects on all.
  MOST_RELATIVES = 16,
};

#define KIND(name) (1u << BUFFER_##name)

enum {
  SYNCHRONISING = KIND(BARRIER) | KIND(SYNC),
  ALL_KINDS = (1 << BUFFER_KIND_COUNT) - 1,
  /// These may be anything that has escaped.
  UNPLACED = KIND(POINTEE) | KIND(CHOICE) | KIND(CALLED) | KIND(UNTARGETED) |
             KIND(STATE) | SYNCHRONISING,
  /// No pointer of unknown origin reaches these.
  UNESCAPED = KIND(PRIVATE) | KIND(EXCLUSIVE) | KIND(NAMED) | KIND(CONSTANT),
  PARAMETERS = KIND(ARGUMENT) | KIND(DISTINCT_ARGUMENT),
  GLOBALS = KIND(GLOBAL) | KIND(ANY_GLOBAL),
  /// Two buffers of one of these kinds are distinct.
  IDENTIFIED = UNESCAPED | KIND(ESCAPED) | KIND(CAPTURED) |
               KIND(DISTINCT_ARGUMENT) | KIND(GLOBAL),
};

/// The kinds of the other buffers that one of each kind may overlap, resources
/// aside. Nothing writes a constant, so nothing is in the way of reading one.
static const uint32_t overlapping_kinds[BUFFER_KIND_COUNT] = {
    [BUFFER_PRIVATE] = SYNCHRONISING,
    [BUFFER_ESCAPED] = UNPLACED,
    [BUFFER_ARGUMENT] = UNPLACED | KIND(ARGUMENT) | GLOBALS,
    [BUFFER_DISTINCT_ARGUMENT] = UNPLACED | GLOBALS,
    [BUFFER_EXCLUSIVE] = SYNCHRONISING | KIND(UNTARGETED),
    [BUFFER_CAPTURED] = UNPLACED,
    [BUFFER_GLOBAL] = UNPLACED | PARAMETERS | KIND(ANY_GLOBAL),
    [BUFFER_NAMED] =
        SYNCHRONISING | KIND(UNTARGETED) | KIND(CALLED) | KIND(ANY_GLOBAL),
    [BUFFER_CONSTANT] = 0,
    [BUFFER_ANY_GLOBAL] = UNPLACED | PARAMETERS | GLOBALS | KIND(NAMED),
    [BUFFER_POINTEE] = ALL_KINDS & ~UNESCAPED,
    [BUFFER_CHOICE] = ALL_KINDS & ~UNESCAPED,
    [BUFFER_CALLED] = (ALL_KINDS & ~UNESCAPED) | KIND(NAMED),
    [BUFFER_UNTARGETED] =
        (ALL_KINDS & ~UNESCAPED) | KIND(NAMED) | KIND(EXCLUSIVE),
    [BUFFER_STATE] = ALL_KINDS & ~UNESCAPED,
    [BUFFER_BARRIER] = ALL_KINDS & ~KIND(CONSTANT),
    [BUFFER_SYNC] = ALL_KINDS & ~KIND(CONSTANT),
};

bool kinds_may_overlap(enum buffer_kind a, enum buffer_kind b) {
  return overlapping_kinds[a] >> b & 1;
}

static bool is_identified(enum buffer_kind kind) {
  return IDENTIFIED >> kind & 1;
}

/// Whether `other`, as the op `user` has it, was got before `buffer` escaped.
static bool precedes_escape(const struct snapshot *s,
                            const struct buffer *buffer,
                            const struct buffer *other, uint32_t user) {
  if (buffer->kind != BUFFER_ESCAPED && buffer->kind != BUFFER_CAPTURED)
    return false;
  if (other->kind == BUFFER_POINTEE && other->root != NONE) {
    const struct value *root = value_at(s, other->root);
    return (root->is_argument || root->owner == NONE
                ? position_of(s, other->root)
                : op_at(s, root->owner)->end - 1) < buffer->escape_from;
  }
  return user < buffer->escape_from &&
         (other->kind == BUFFER_CALLED || other->kind == BUFFER_POINTEE ||
          (other->kind == BUFFER_UNTARGETED && buffer->kind == BUFFER_ESCAPED));
}

/// Each buffer comes with an op that uses it, or NONE.
// NOLINTNEXTLINE(misc-no-recursion): a choice is never among choices
static bool buffers_overlap(const struct snapshot *s, uint32_t a, uint32_t at,
                            uint32_t b, uint32_t bt) {
  const struct buffer *x = buffer_at(s, a), *y = buffer_at(s, b);
  if (a == b)
    return true;
  if (x->kind == BUFFER_CHOICE) {
    SPAN_EACH (x->choices, i)
      if (buffers_overlap(s, b, bt, s->choices.items[i], at))
        return true;
    return false;
  }
  if (y->kind == BUFFER_CHOICE)
    return buffers_overlap(s, b, bt, a, at);
  return (overlapping_kinds[x->kind] >> y->kind & 1) &&
         !precedes_escape(s, x, y, bt) && !precedes_escape(s, y, x, at);
}

static bool may_be_constant(const struct snapshot *s, uint32_t buffer) {
  SPAN_EACH (buffer_at(s, buffer)->choices, i)
    if (buffer_at(s, s->choices.items[i])->kind == BUFFER_CONSTANT)
      return true;
  return buffer_at(s, buffer)->kind == BUFFER_CONSTANT;
}

/// Whether memory that nobody writes may be in the buffer, whatever its name
/// promises about memory that changes.
static bool may_be_read_only(const struct snapshot *s, uint32_t buffer) {
  const struct buffer *b = buffer_at(s, buffer);
  return !is_allocation(b) && (b->symbol == NONE || b->is_external);
}

bool may_alias(const struct snapshot *s, uint32_t a, uint32_t b) {
  return buffers_overlap(s, a, NONE, b, NONE) ||
         (may_be_constant(s, a) && may_be_read_only(s, b)) ||
         (may_be_constant(s, b) && may_be_read_only(s, a));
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
                 const struct effect *b, uint32_t same_before) {
  return ((a->spaces & b->spaces) || (a->buffer == b->buffer && !is_sync(a))) &&
         buffers_overlap(s, a->buffer, a->op, b->buffer, b->op) &&
         resources_overlap(s, a, b) && !are_apart(s, a, b, same_before);
}

//===----------------------------------------------------------------------===//
// Searching an index
//===----------------------------------------------------------------------===//

struct search {
  const struct snapshot *s;
  const struct effect_index *index;
  const struct effect *probe;
  uint32_t same_before;
  /// The family to pass over, or NONE.
  uint32_t family;
  /// Narrows as effects are found.
  struct span effects;
  uint32_t found;
};

static bool is_in_the_way(const struct search *q, uint32_t number) {
  const struct snapshot *s = q->s;
  const struct effect *effect = effect_at(s, number);
  if (is_erased(s, effect->op) ||
      !may_overlap(s, q->probe, effect, q->same_before))
    return false;
  if (effect->access == NONE)
    return true;
  struct effect planned = as_planned(s, effect);
  return planned.address == effect->address ||
         !are_apart(s, q->probe, &planned, q->same_before);
}

/// `entries` are sorted by position.
static void search_entries(struct search *q, const struct effect_lists *lists,
                           struct span entries) {
  const uint32_t *all = lists->entries;
  if (all[entries.first] >= q->effects.end ||
      all[entries.end - 1] < q->effects.first)
    return;
  uint32_t at = lower_bound(all, entries.first, entries.end, q->effects.end);
  for (int misses = 0; at > entries.first && all[at - 1] >= q->effects.first;
       misses++) {
    at--;
    if (misses < MOST_NEAR_MISSES) {
      if (q->family != NONE && effect_at(q->s, all[at])->family == q->family) {
        at = lists->runs[at];
        continue;
      }
      if (!is_in_the_way(q, all[at]))
        continue;
    }
    q->found = all[at];
    q->effects.first = q->found + 1;
    return;
  }
}

static void search_resource(struct search *q, struct span list,
                            uint32_t resource) {
  const uint32_t *all = q->index->by_resource.entries;
  struct span found;
  PARTITION_POINT(found.first, list.first, list.end,
                  effect_at(q->s, all[found.first])->resource < resource);
  PARTITION_POINT(found.end, found.first, list.end,
                  effect_at(q->s, all[found.end])->resource == resource);
  if (span_size(found) &&
      resources_overlap(q->s, q->probe, effect_at(q->s, all[found.first])))
    search_entries(q, &q->index->by_resource, found);
}

static void search_list(struct search *q, uint32_t number) {
  const struct snapshot *s = q->s;
  struct span list = {q->index->starts[number], q->index->starts[number + 1]};
  uint32_t own = q->probe->resource;
  if (!span_size(list))
    return;
  struct span relatives = {0, 0};
  if (own)
    relatives =
        (struct span){s->relative_starts[own], s->relative_starts[own + 1]};
  if (own && span_size(relatives) <= MOST_RELATIVES) {
    search_resource(q, list, 0);
    SPAN_EACH (relatives, i)
      search_resource(q, list, s->relatives[i]);
    return;
  }
  // Without a resource of its own, the probe is apart from a whole list or from
  // none of it.
  const struct effect_lists *lists = &q->index->in_order;
  if (own ||
      resources_overlap(s, q->probe, effect_at(s, lists->entries[list.first])))
    search_entries(q, lists, list);
}

uint32_t last_overlap(const struct snapshot *s,
                      const struct effect_index *index,
                      const struct effect *probe, uint32_t same_before,
                      struct span effects) {
  if (effects.first >= effects.end)
    return NONE;
  struct search q = {s, index, probe, same_before, NONE, effects, NONE};
  // Of the probe's family, only those at its address can overlap it.
  if (probe->family != NONE &&
      address_at(s, probe->address)->position < same_before) {
    if (s->buffers.count + probe->address < index->list_count)
      search_list(&q, s->buffers.count + probe->address);
    q.family = probe->family;
  }
  enum buffer_kind kind = kind_of(s, probe);
  if (is_identified(kind))
    search_list(&q, probe->buffer);
  uint32_t kinds = overlapping_kinds[kind];
  if (same_before == BETWEEN_THREADS)
    kinds = kind == BUFFER_BARRIER ? 0 : kinds & ~KIND(BARRIER);
  for (kinds &= index->kinds; kinds; kinds &= kinds - 1)
    search_list(&q, __builtin_ctz(kinds));
  return q.found;
}

uint32_t last_conflict(const struct snapshot *s, const struct effect *probe,
                       uint32_t same_before, struct span effects) {
  if (!(probe->does & DOES_ACCESS))
    return NONE;
  uint32_t found = last_overlap(s, &s->writers, probe, same_before, effects);
  if (!(probe->does & DOES_CHANGE))
    return found;
  if (found != NONE)
    effects.first = found + 1;
  uint32_t read = last_overlap(s, &s->readers, probe, same_before, effects);
  return read != NONE ? read : found;
}

uint32_t last_sync(const struct snapshot *s, struct span effects) {
  struct effect anything = effect_on(BUFFER_SYNC, NONE, DOES_READ);
  struct search q = {s,    &s->writers, &anything, AT_ANY_TIME,
                     NONE, effects,     NONE};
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
  if (effect->family != NONE)
    lists[count++] = s->buffers.count + effect->address;
  return count;
}

/// `order` lists the effects as they are to come in each list; null for by
/// position.
static bool fill_lists(struct snapshot *s, const struct effect_index *index,
                       uint32_t does, const uint32_t *order,
                       struct effect_lists *lists) {
  uint32_t *starts = index->starts, in[3];
  uint32_t total = starts[index->list_count];
  // Runs are looked up only in the lists of buffers.
  uint32_t with_runs = starts[s->buffers.count];
  lists->entries = ARENA_NEW(&s->arena, uint32_t, total);
  lists->runs = ARENA_NEW(&s->arena, uint32_t, with_runs);
  if (!lists->entries || !lists->runs)
    return false;
  for (uint32_t i = 0; i < s->effects.count; i++) {
    uint32_t effect = order ? order[i] : i;
    if (effect_at(s, effect)->does & does)
      for (size_t k = lists_of(s, effect_at(s, effect), in); k-- > 0;)
        lists->entries[starts[in[k]]++] = effect;
  }
  // Each start has moved on to the next.
  memmove(starts + 1, starts, index->list_count * sizeof *starts);
  starts[0] = 0;
  for (uint32_t at = 0, previous = NONE; at < with_runs; at++) {
    uint32_t family = effect_at(s, lists->entries[at])->family;
    lists->runs[at] = at && family == previous ? lists->runs[at - 1] : at;
    previous = family;
  }
  return true;
}

/// `order` lists the effects by resource; null if there is only one.
static bool build_index(struct snapshot *s, struct effect_index *index,
                        uint32_t does, const uint32_t *order) {
  size_t list_count = s->buffers.count + s->derived->addresses.count;
  uint32_t *starts = ARENA_NEW(&s->arena, uint32_t, list_count + 1), in[3];
  if (!starts)
    return false;
  for (uint32_t i = 0; i < s->effects.count; i++)
    if (effect_at(s, i)->does & does)
      for (size_t k = lists_of(s, effect_at(s, i), in); k-- > 0;)
        starts[in[k] + 1]++;
  for (size_t i = 0; i < list_count; i++)
    starts[i + 1] += starts[i];
  *index = (struct effect_index){starts, list_count};
  for (int kind = 0; kind < BUFFER_KIND_COUNT; kind++)
    index->kinds |= (uint32_t)(starts[kind] < starts[kind + 1]) << kind;
  if (!fill_lists(s, index, does, NULL, &index->in_order))
    return false;
  index->by_resource = index->in_order;
  return !order || fill_lists(s, index, does, order, &index->by_resource);
}

/// Notes each resource beside each of its ancestors, and those beside it. With
/// no `relatives` yet, only counts.
static void pair_resources(struct snapshot *s, const struct table *numbers) {
  for (uint32_t i = 1; i < s->resources.count; i++)
    for (MlirSideEffectResource at = s->resources.items[i]; at.ptr;
         at = opfxResourceGetParent(at))
      TABLE_EACH (numbers, hash_pointer(at.ptr), k)
        for (int side = 0;
             s->resources.items[k].ptr == at.ptr && side < 1 + (k != i); side++)
          if (s->relatives)
            s->relatives[s->relative_starts[(side ? k : i) + 1]++] =
                side ? i : k;
          else
            s->relative_starts[(side ? k : i) + 2]++;
}

bool build_relatives(struct builder *b) {
  struct snapshot *s = b->s;
  size_t count = s->resources.count;
  s->relatives = NULL;
  if (count == 1)
    return true;
  if (!(s->relative_starts = ARENA_NEW(&s->arena, uint32_t, count + 2)))
    return false;
  pair_resources(s, &b->resources);
  for (size_t i = 0; i < count; i++)
    s->relative_starts[i + 2] += s->relative_starts[i + 1];
  s->relatives = ARENA_NEW(&s->arena, uint32_t, s->relative_starts[count + 1]);
  if (s->relatives)
    pair_resources(s, &b->resources);
  return s->relatives;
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
