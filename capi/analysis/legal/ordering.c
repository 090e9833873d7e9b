#include "analysis/legal/ordering.h"

#include "analysis/memory/paths.h"
#include "support/search.h"

enum {
  /// Past this many, the stretches of a side are widened to make room.
  MOST_STRETCHES = 32,
  /// If both sides have more accesses than this, the barrier stays.
  MOST_PROBES = 1 << 14,
  FEW_PROBES = 16,
};

static const struct effect *sync_of(const struct snapshot *s, uint32_t op) {
  return op && (op_at(s, op)->own & DOES_SYNC) && op_at(s, op)->end == op + 1
             ? effect_at(s, effects_of(s, op).end - 1)
             : NULL;
}

uint8_t barrier_scope(const struct snapshot *s, uint32_t op) {
  const struct effect *sync = sync_of(s, op);
  struct span results = results_of(s, op);
  return sync && sync == effect_at(s, effects_of(s, op).first) &&
                 (op_at(s, op)->flags & (OP_BARRIER | OP_PINNED)) ==
                     OP_BARRIER &&
                 results.first == results.end &&
                 is_ordered(s, op_at(s, op)->block)
             ? sync->scope
             : 0;
}

uint16_t barrier_spaces(const struct snapshot *s, uint32_t op) {
  return sync_of(s, op)->spaces;
}

static bool stands_in(const struct ordering *o, uint32_t op, uint8_t scope) {
  const struct effect *sync = sync_of(o->s, op);
  return sync && sync->scope >= scope && !(o->spaces & ~sync->spaces) &&
         !is_erased(o->s, op);
}

bool ordering_find(struct ordering *o, const struct snapshot *s, uint8_t scope,
                   uint16_t spaces) {
  *o = (struct ordering){.s = s, .spaces = spaces};
  for (uint32_t op = 0; op < s->ops.count; op++)
    o->count += stands_in(o, op, scope);
  size_t room = (size_t)o->count + 2;
  o->ops = mem_calloc(room, 3 * sizeof *o->ops);
  if (!o->ops)
    return false;
  o->links[BACKWARD] = o->ops + room;
  o->links[FORWARD] = o->ops + 2 * room;
  for (uint32_t i = 0; i < room; i++) {
    o->ops[i] = NONE;
    o->links[BACKWARD][i] = o->links[FORWARD][i] = i;
  }
  for (uint32_t op = 0, i = 1; op < s->ops.count; op++)
    if (stands_in(o, op, scope))
      o->ops[i++] = op;
  return true;
}

void ordering_free(struct ordering *o) { mem_free(o->ops); }

/// The place of the first op at or after `position`.
static uint32_t place_of(const struct ordering *o, uint32_t position) {
  return lower_bound(o->ops, 1, o->count + 1, position);
}

void ordering_drop(struct ordering *o, uint32_t op) {
  uint32_t place = place_of(o, op);
  o->links[BACKWARD][place] = place - 1;
  o->links[FORWARD][place] = place + 1;
}

/// What may run on one side of a barrier with no stand-in between.
struct side {
  struct walk walk;
  const struct ordering *o;
  /// Whether that includes whatever is outside the barrier's domain.
  bool is_open;
  /// Of effects; sorted and apart.
  struct span stretches[MOST_STRETCHES + 1];
  uint32_t count;
};

static uint32_t next_stop(struct walk *walk, uint32_t from,
                          enum staleness staleness) {
  (void)staleness;
  const struct ordering *o = ((struct side *)walk)->o;
  uint32_t *links = o->links[walk->direction];
  uint32_t place = place_of(o, from) - (walk->direction == BACKWARD);
  while (links[place] != place)
    place = links[place] = links[links[place]];
  return o->ops[place];
}

static void merge_with_next(struct side *side, uint32_t at) {
  struct span *all = side->stretches;
  if (all[at + 1].end > all[at].end)
    all[at].end = all[at + 1].end;
  for (side->count--, at++; at < side->count; at++)
    all[at] = all[at + 1];
}

static void add_stretch(struct side *side, struct span effects) {
  struct span *all = side->stretches;
  if (effects.first >= effects.end)
    return;
  uint32_t at = side->count++;
  for (; at && all[at - 1].first > effects.first; at--)
    all[at] = all[at - 1];
  all[at] = effects;
  if (at && all[at - 1].end >= effects.first)
    merge_with_next(side, --at);
  while (at + 1 < side->count && all[at].end >= all[at + 1].first)
    merge_with_next(side, at);
  if (side->count <= MOST_STRETCHES)
    return;
  uint32_t nearest = 0;
  for (uint32_t i = 1; i + 1 < side->count; i++)
    if (all[i + 1].first - all[i].end <
        all[nearest + 1].first - all[nearest].end)
      nearest = i;
  merge_with_next(side, nearest);
}

static bool collect(struct walk *walk, struct span ops,
                    enum staleness staleness) {
  (void)staleness;
  add_stretch((struct side *)walk, effects_in(walk->s, ops));
  return true;
}

/// What else a stand-in does may be on either side of its ordering.
static void arrive(struct walk *walk, uint32_t stop) {
  struct span effects = effects_of(walk->s, stop);
  add_stretch((struct side *)walk,
              (struct span){effects.first, effects.end - 1});
}

/// Each attempt is coarser than the one before.
static void find_side(struct side *side, const struct ordering *o, uint32_t op,
                      enum direction direction, const struct region *domain) {
  side->walk = (struct walk){.s = o->s,
                             .direction = direction,
                             .next_stop = next_stop,
                             .may_cross = collect,
                             .arrive = arrive,
                             .may_leave = domain->is_kernel,
                             .lifetime = {0, NONE}};
  side->o = o;
  enum walk_result result = WALK_TOO_LONG;
  for (int leap = 0; result == WALK_TOO_LONG && leap < 2; leap++) {
    side->count = 0;
    result = walk_paths(&side->walk, op, leap);
  }
  if (result == WALK_TOO_LONG)
    collect(&side->walk, domain->ops, FRESH);
  side->is_open = result != WALK_CLEAR && !domain->is_kernel;
}

/// The last op on the side that conflicts with `probe`, or NONE.
static uint32_t conflict_in(const struct side *side,
                            const struct effect *probe) {
  const struct snapshot *s = side->walk.s;
  struct effect ordered = *probe;
  ordered.spaces &= side->o->spaces;
  for (uint32_t i = side->count; ordered.spaces && i-- > 0;) {
    uint32_t found =
        last_conflict(s, &ordered, BETWEEN_THREADS, side->stretches[i]);
    if (found != NONE)
      return effect_at(s, found)->op;
  }
  return NONE;
}

/// An op on the side that conflicts with some access that does this, or NONE.
static uint32_t any_in(const struct side *side, uint8_t does) {
  struct effect access = effect_on(BUFFER_SYNC, NONE, does);
  return conflict_in(side, &access);
}

static uint32_t size_of(const struct side *side) {
  uint32_t size = 0;
  for (uint32_t i = 0; i < side->count; i++)
    size += side->stretches[i].end - side->stretches[i].first;
  return size;
}

static struct verdict orders(uint32_t before, uint32_t after) {
  return before == NONE || after == NONE
             ? LEGAL
             : (struct verdict){REASON_ORDERS_ACCESSES, before, after};
}

/// The last op on the side that conflicts with `op`, or NONE.
static uint32_t conflict_with_op(const struct side *side, uint32_t op) {
  uint32_t found = NONE;
  if (op != NONE)
    SPAN_EACH (effects_of(side->walk.s, op), i)
      if (found == NONE && !is_sync(effect_at(side->walk.s, i)))
        found = conflict_in(side, effect_at(side->walk.s, i));
  return found;
}

/// Looks each access of the smaller side up in the other.
static struct verdict compare(const struct side *before,
                              const struct side *after, uint32_t budget) {
  const struct snapshot *s = before->walk.s;
  // A conflict needs a write, and the last on either side is a likely one.
  uint32_t early = any_in(before, DOES_READ), late = any_in(after, DOES_READ);
  struct verdict verdict = orders(early, conflict_with_op(after, early));
  if (is_legal(verdict))
    verdict = orders(conflict_with_op(before, late), late);
  if (!is_legal(verdict) || (early == NONE && late == NONE))
    return verdict;

  bool flip = size_of(after) < size_of(before);
  const struct side *few = flip ? after : before, *many = flip ? before : after;
  for (uint32_t i = 0; i < few->count; i++)
    SPAN_EACH (few->stretches[i], k) {
      if (!budget--)
        return refuse(REASON_BUDGET, NONE);
      uint32_t op = effect_at(s, k)->op;
      uint32_t other = conflict_in(many, effect_at(s, k));
      if (other != NONE)
        return flip ? orders(other, op) : orders(op, other);
    }
  return LEGAL;
}

struct verdict may_drop_barrier(const struct ordering *o, uint32_t op) {
  const struct snapshot *s = o->s;
  const struct region *domain =
      region_at(s, region_at(s, region_of(s, op))->domain);
  struct side before, after;
  find_side(&before, o, op, BACKWARD, domain);
  find_side(&after, o, op, FORWARD, domain);
  if (!before.is_open && !after.is_open)
    return compare(&before, &after, MOST_PROBES);
  // Two accesses explain more than the callers do, if they are quickly found.
  struct verdict verdict = compare(&before, &after, FEW_PROBES);
  return verdict.reason == REASON_ORDERS_ACCESSES
             ? verdict
             : orders(before.is_open ? domain->op : any_in(&before, DOES_WRITE),
                      after.is_open ? domain->op : any_in(&after, DOES_WRITE));
}
