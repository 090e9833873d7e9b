#include "analysis/legal/overwrite.h"

#include "analysis/legal/reuse.h"
#include "analysis/memory/address.h"
#include "analysis/memory/paths.h"
#include "support/search.h"

/// Whether the effect is a free by an op that does nothing else.
static bool is_plain_free(const struct snapshot *s,
                          const struct effect *effect) {
  return effect->does == DOES_FREE && effect->value != NONE &&
         !(op_at(s, effect->op)->all & DOES_READ);
}

/// The list that the effect's op is in, or NONE.
static uint32_t list_of(const struct overwrites *o,
                        const struct effect *effect) {
  if (is_plain_free(o->s, effect))
    return o->s->accesses.count + effect->value;
  return effect->access != NONE && is_plain_store(o->s, effect->op)
             ? o->elements[effect->access]
             : NONE;
}

static bool find_elements(struct overwrites *o) {
  const struct snapshot *s = o->s;
  struct table firsts = {0};
  bool found = true;
  for (uint32_t i = 0; found && i < s->effects.count; i++) {
    const struct effect *store = effect_at(s, i);
    if (store->access == NONE || store->does != DOES_WRITE)
      continue;
    uint32_t hash = hash_element(s, store), first = i;
    TABLE_EACH (&firsts, hash, k)
      if (same_element(s, effect_at(s, k), store))
        first = k;
    o->elements[store->access] = effect_at(s, first)->access;
    found = first != i || table_insert(&firsts, hash, i);
  }
  table_free(&firsts);
  return found;
}

bool overwrites_find(struct overwrites *o, const struct snapshot *s) {
  *o = (struct overwrites){.s = s};
  size_t lists = s->accesses.count + s->values.count;
  o->elements = ARENA_NEW(&o->arena, uint32_t, s->accesses.count);
  if (!o->elements || !find_elements(o) ||
      !(o->starts = ARENA_NEW(&o->arena, uint32_t, lists + 2)))
    return false;
  for (uint32_t i = 0, list; i < s->effects.count; i++)
    if ((list = list_of(o, effect_at(s, i))) != NONE)
      o->starts[list + 2]++;
  for (size_t i = 0; i < lists; i++)
    o->starts[i + 2] += o->starts[i + 1];
  o->skips = ARENA_NEW(&o->arena, uint32_t, o->starts[lists + 1]);
  if (o->skips)
    o->ops = ARENA_NEW(&o->arena, uint32_t, o->starts[lists + 1]);
  for (uint32_t i = 0, list; o->ops && i < s->effects.count; i++)
    if ((list = list_of(o, effect_at(s, i))) != NONE)
      o->ops[o->starts[list + 1]++] = effect_at(s, i)->op;
  return o->ops;
}

void overwrites_free(struct overwrites *o) { arena_free(&o->arena); }

struct write_walk {
  struct walk walk;
  const struct overwrites *o;
  const struct effect *write;
  /// The stores to its element, the frees of its memory and those of the whole
  /// buffer, as places in `o->ops`.
  struct span stores, frees, buffer_frees;
  struct verdict verdict;
  /// Whether a store that is itself dead ends a path. It may, since nothing
  /// reads its element until that is overwritten again.
  bool stops_at_erased;
};

static struct span list_at(const struct overwrites *o, uint32_t list) {
  return (struct span){o->starts[list], o->starts[list + 1]};
}

/// The first place in the list whose op is not erased, or its end.
static uint32_t skip_erased(const struct overwrites *o, struct span list) {
  uint32_t found = list.first;
  while (found < list.end && is_erased(o->s, o->ops[found]))
    found += 1 + o->skips[found];
  for (uint32_t at = list.first, next; at < found; at = next) {
    next = at + 1 + o->skips[at];
    o->skips[at] = found - at - 1;
  }
  return found;
}

/// The first op of the list at or after `from`, if that is before `best`.
static uint32_t first_from(const struct write_walk *w, struct span list,
                           uint32_t from, uint32_t best) {
  const uint32_t *ops = w->o->ops;
  list.first = lower_bound(ops, list.first, list.end, from);
  uint32_t at = w->stops_at_erased ? list.first : skip_erased(w->o, list);
  return at < list.end && ops[at] < best ? ops[at] : best;
}

static uint32_t next_stop(struct walk *walk, uint32_t from,
                          enum staleness staleness) {
  const struct write_walk *w = (struct write_walk *)walk;
  uint32_t stop = NONE;
  if (staleness == FRESH)
    stop = first_from(w, w->stores, from, first_from(w, w->frees, from, stop));
  return staleness == STALE_BUFFER ? stop
                                   : first_from(w, w->buffer_frees, from, stop);
}

static bool may_cross(struct walk *walk, struct span ops,
                      enum staleness staleness) {
  struct write_walk *w = (struct write_walk *)walk;
  const struct snapshot *s = walk->s;
  uint32_t jump = first_jump(s, ops);
  if (jump != NONE) {
    w->verdict = refuse(REASON_UNKNOWN_EFFECTS, jump);
    return false;
  }
  enum precision precision = staleness == FRESH ? BY_ELEMENT : BY_BUFFER;
  w->verdict = verdict_of_overlap(
      s, w->write, precision,
      last_overlap(s, &s->readers, w->write, precision, effects_in(s, ops)));
  return is_legal(w->verdict);
}

/// Drops the frees unless they are in a resource that the write may be in.
static struct span frees_of(const struct overwrites *o, uint32_t value,
                            const struct effect *write) {
  const struct snapshot *s = o->s;
  struct span none = {0, 0};
  if (value == NONE)
    return none;
  struct span frees = list_at(o, s->accesses.count + value);
  if (write->resource)
    SPAN_EACH (frees, i)
      SPAN_EACH (effects_of(s, o->ops[i]), k)
        if (effect_at(s, k)->value == value &&
            !may_overlap(s, write, effect_at(s, k), BY_BUFFER))
          return none;
  return frees;
}

static struct verdict is_never_read(const struct overwrites *o,
                                    const struct effect *write) {
  const struct snapshot *s = o->s;
  const struct buffer *buffer = buffer_at(s, write->buffer);
  struct write_walk w = {{.s = s,
                          .direction = FORWARD,
                          .next_stop = next_stop,
                          .may_cross = may_cross,
                          .lifetime = {0, NONE},
                          .address_position = address_position(s, write)},
                         o,
                         write,
                         {0, 0},
                         frees_of(o, write->value, write),
                         frees_of(o, buffer->root, write),
                         LEGAL,
                         true};
  if (write->access != NONE)
    w.stores = list_at(o, o->elements[write->access]);
  if (buffer->root != NONE)
    w.walk.buffer_position = position_of(s, buffer->root);
  if (buffer->kind == BUFFER_PRIVATE) {
    // Where its allocation does not dominate, nothing can name the buffer.
    w.walk.lifetime = dominated_by(s, value_at(s, buffer->root)->owner);
    w.walk.may_leave = true;
  }
  uint32_t end = op_at(s, write->op)->end;
  uint32_t later = next_stop(&w.walk, end, FRESH);
  const struct region *domain =
      region_at(s, region_at(s, region_of(s, write->op))->domain);
  if (!span_has(domain->ops, later))
    later = NONE;
  if (later == NONE && !w.walk.may_leave &&
      next_stop(&w.walk, domain->ops.first, FRESH) >= write->op)
    return refuse(REASON_NOT_OVERWRITTEN, NONE);

  enum walk_result result = walk_all_paths(&w.walk, write->op);
  // Dead stores make paths short, but each under a condition is a branch.
  if (result == WALK_TOO_LONG) {
    w.stops_at_erased = false;
    result = walk_all_paths(&w.walk, write->op);
  }
  if (result == WALK_CLEAR)
    return LEGAL;
  if (later == NONE)
    return refuse(REASON_NOT_OVERWRITTEN, NONE);
  struct verdict verdict = result == WALK_BLOCKED ? w.verdict
                           : result == WALK_LEFT
                               ? refuse(REASON_VISIBLE_OUTSIDE, domain->op)
                               : refuse(REASON_BUDGET, NONE);
  verdict.second = later;
  return verdict;
}

static bool only_writes(const struct snapshot *s, uint32_t op) {
  const struct op *writer = op_at(s, op);
  struct span results = results_of(s, op);
  if (!op || (writer->flags & OP_PINNED) || results.first < results.end ||
      !is_ordered(s, writer->block) ||
      (writer->all & (DOES_EFFECT & ~DOES_READ)) != DOES_WRITE ||
      !(writer->own & DOES_WRITE) || (writer->all & DOES_STOP))
    return false;
  // A linalg op computes in its region, and writes by its own effects.
  for (uint32_t at = op + 1; at < writer->end; at = op_at(s, at)->end)
    if (op_at(s, at)->all & DOES_MATTER)
      return false;
  return true;
}

struct verdict may_drop_write(const struct overwrites *o, uint32_t op) {
  const struct snapshot *s = o->s;
  if (!only_writes(s, op))
    return refuse(REASON_MUST_STAY, op);
  SPAN_EACH (effects_of(s, op), i) {
    const struct effect *write = effect_at(s, i);
    if (write->does != DOES_WRITE)
      continue;
    struct verdict verdict = write->value == NONE
                                 ? refuse(REASON_NOT_OVERWRITTEN, NONE)
                                 : is_never_read(o, write);
    if (!is_legal(verdict))
      return verdict;
  }
  return LEGAL;
}
