#include "analysis/legal/overwrite.h"

#include "analysis/legal/reuse.h"
#include "analysis/memory/paths.h"
#include "support/search.h"

/// So many frees, fills or copies are tried from one position.
enum { MOST_TRIED = 8 };

/// Whether the effect is a free by an op that does nothing else.
static bool is_plain_free(const struct snapshot *s,
                          const struct effect *effect) {
  return effect->does == DOES_FREE && effect->value != NONE &&
         !(op_at(s, effect->op)->all & DOES_READ);
}

/// The list that the effect is in, or NONE.
static uint32_t list_of(const struct snapshot *s, const struct effect *effect) {
  return is_plain_free(s, effect) ? effect->value
         : effect->is_whole && effect->does == DOES_WRITE
             ? s->values.count + effect->buffer
             : NONE;
}

static bool is_kept_store(const struct snapshot *s, uint32_t op) {
  return !is_erased(s, op) && only_stores(s, op);
}

bool overwrites_find(struct overwrites *o, const struct snapshot *s) {
  *o = (struct overwrites){.s = s};
  size_t lists = s->values.count + s->buffers.count;
  struct arena *arena = &o->stores.arena;
  if (!locations_find(&o->stores, s, is_kept_store) ||
      !(o->skips = ARENA_NEW(arena, uint32_t, s->accesses.count)) ||
      !(o->starts = ARENA_NEW(arena, uint32_t, lists + 2)))
    return false;
  for (uint32_t i = 0, list; i < s->effects.count; i++)
    if ((list = list_of(s, effect_at(s, i))) != NONE)
      o->starts[list + 2]++;
  for (size_t i = 0; i < lists; i++)
    o->starts[i + 2] += o->starts[i + 1];
  o->effects = ARENA_NEW(arena, uint32_t, o->starts[lists + 1]);
  for (uint32_t i = 0, list; o->effects && i < s->effects.count; i++)
    if ((list = list_of(s, effect_at(s, i))) != NONE)
      o->effects[o->starts[list + 1]++] = i;
  return o->effects;
}

void overwrites_free(struct overwrites *o) { locations_free(&o->stores); }

struct write_walk {
  struct walk walk;
  const struct overwrites *o;
  const struct effect *write;
  /// The frees of its memory and those of the whole buffer, as places in
  /// `o->effects`.
  struct span frees, buffer_frees;
  /// The stores to its location, and those with no mask.
  struct span stores, unmasked_stores;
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
  while (found < list.end && is_erased(o->s, o->stores.ops[found]))
    found += 1 + o->skips[found];
  for (uint32_t at = list.first, next; at < found; at = next) {
    next = at + 1 + o->skips[at];
    o->skips[at] = found - at - 1;
  }
  return found;
}

// These three give the first such op at or after `from`, if that is before
// `best`.

static uint32_t first_store(const struct write_walk *w, struct span list,
                            uint32_t from, uint32_t best) {
  const uint32_t *ops = w->o->stores.ops;
  list.first = lower_bound(ops, list.first, list.end, from);
  uint32_t at = w->stops_at_erased ? list.first : skip_erased(w->o, list);
  return at < list.end && ops[at] < best ? ops[at] : best;
}

static struct span list_from(const struct overwrites *o, struct span list,
                             uint32_t from) {
  list.first = lower_bound(o->effects, list.first, list.end,
                           op_at(o->s, from)->first_effect);
  return list;
}

/// A free counts only in a resource that the write may be in.
static uint32_t first_free(const struct write_walk *w, struct span list,
                           uint32_t from, uint32_t best) {
  const struct snapshot *s = w->o->s;
  list = list_from(w->o, list, from);
  for (int i = 0; i < MOST_TRIED && list.first < list.end; i++) {
    const struct effect *free = effect_at(s, w->o->effects[list.first++]);
    if (!w->write->resource || may_overlap(s, w->write, free, AT_ANY_TIME))
      return free->op < best ? free->op : best;
  }
  return best;
}

static uint32_t first_cover(const struct write_walk *w, uint32_t from,
                            uint32_t best) {
  const struct snapshot *s = w->o->s;
  struct span list =
      list_from(w->o, list_at(w->o, s->values.count + w->write->buffer), from);
  for (int i = 0; i < MOST_TRIED && list.first < list.end; i++) {
    const struct effect *whole = effect_at(s, w->o->effects[list.first++]);
    if (whole->op >= best)
      break;
    if (covers(s, whole, w->write) &&
        last_overlap(s, &s->readers, w->write, SAME_VALUES,
                     effects_in(s, extent_of(s, whole->op))) == NONE &&
        !is_erased(s, whole->op))
      return whole->op;
  }
  return best;
}

static uint32_t next_stop(struct walk *walk, uint32_t from,
                          enum staleness staleness) {
  const struct write_walk *w = (struct write_walk *)walk;
  uint32_t stop = NONE;
  if (staleness == FRESH) {
    stop = first_store(w, w->stores, from, stop);
    stop = first_store(w, w->unmasked_stores, from, stop);
    stop = first_cover(w, from, first_free(w, w->frees, from, stop));
  }
  return staleness == STALE_BUFFER ? stop
                                   : first_free(w, w->buffer_frees, from, stop);
}

struct verdict stays_unseen(const struct snapshot *s,
                            const struct effect *write, struct span ops) {
  uint32_t leaves = first_jump(s, ops);
  const struct buffer *buffer = buffer_at(s, write->buffer);
  if (is_allocation(buffer) && buffer->escape_from > ops.first)
    ops.first = buffer->escape_from;
  if (leaves == NONE)
    leaves = first_throw(s, ops);
  if (leaves == NONE)
    return LEGAL;
  return refuse((op_at(s, leaves)->flags & OP_CALL) &&
                        !(op_at(s, leaves)->own & DOES_UNKNOWN)
                    ? REASON_MAY_NOT_RETURN
                    : REASON_UNKNOWN_EFFECTS,
                leaves);
}

static bool may_cross(struct walk *walk, struct span ops,
                      enum staleness staleness) {
  struct write_walk *w = (struct write_walk *)walk;
  const struct snapshot *s = walk->s;
  uint32_t same_before = staleness == FRESH ? SAME_VALUES
                         : staleness == STALE_ADDRESS
                             ? walk->buffer_position + 1
                             : AT_ANY_TIME;
  w->verdict = verdict_of_overlap(
      s, w->write, same_before,
      last_overlap(s, &s->readers, w->write, same_before, effects_in(s, ops)));
  if (is_legal(w->verdict))
    w->verdict = stays_unseen(s, w->write, ops);
  return is_legal(w->verdict);
}

static struct span frees_of(const struct overwrites *o, uint32_t value) {
  return value == NONE ? (struct span){0, 0} : list_at(o, value);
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
                         frees_of(o, write->value),
                         frees_of(o, buffer->root),
                         .verdict = LEGAL,
                         .stops_at_erased = true};
  if (write->access != NONE) {
    w.stores = accesses_of(&o->stores, o->stores.of_access[write->access]);
    struct location whole = location_of(s, write);
    if (whole.mask != NONE) {
      whole.mask = NONE;
      w.unmasked_stores =
          accesses_of(&o->stores, locations_look_up(&o->stores, whole));
    }
  }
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
