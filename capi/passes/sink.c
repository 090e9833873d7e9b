// Moving the stores of a loop to its exits, with its loads replaced.

#include "passes/sink.h"

#include "analysis/legal/hoist.h"
#include "analysis/legal/overwrite.h"
#include "analysis/legal/speculation.h"

#include <stdlib.h>

enum {
  /// The stores to one location leave a loop by at most so many ways.
  MOST_EXITS = 8,
  /// They are tried against so many of the loops around them at a time.
  MOST_LEVELS = 8,
  MOST_BLOCKS_OUTSIDE = 64,
};

/// A way out of a loop: where the value is wanted, and where the store goes.
struct exit {
  uint32_t block, position;
  struct site site;
};

/// A loop, and a store in it whose address the loop does not change.
struct candidate {
  uint32_t start, depth, loop, location, store;
};

struct sinker {
  struct plan *plan;
  struct tracer *t;
  VECTOR(struct candidate) candidates;
  struct table seen;
  /// The exits of this loop. There are none if they cannot all take a store.
  uint32_t loop, exit_count;
  struct exit exits[MOST_EXITS];
};

static bool may_move_store(const struct snapshot *s, uint32_t op) {
  const struct op *store = op_at(s, op);
  return (store->own & ~(DOES_TRAP | DOES_TRAP_UNSEEN | DOES_MATTER |
                         DOES_SHOW)) == DOES_WRITE &&
         !(store->flags & OP_PINNED) && span_size(effects_of(s, op)) == 1 &&
         !span_size(results_of(s, op));
}

//===----------------------------------------------------------------------===//
// Exits
//===----------------------------------------------------------------------===//

static bool add_exit(struct sinker *p, uint32_t number) {
  const struct snapshot *s = p->t->s;
  const struct edge *edge = edge_at(s, number);
  const struct block *from = block_at(s, edge->from),
                     *to = block_at(s, edge->to);
  bool is_own = only_entry(s, edge->to) && span_size(to->ops);
  if (p->exit_count == MOST_EXITS || !only_branches(s, from->last) ||
      !(is_own || additions_can_split(p->t->a, s, number)))
    return false;
  p->exits[p->exit_count++] =
      (struct exit){edge->from, from->ops.end,
                    is_own ? (struct site){AT_OP, to->ops.first}
                           : (struct site){ON_EDGE, number}};
  return true;
}

static bool find_exits(struct sinker *p, uint32_t number) {
  const struct snapshot *s = p->t->s;
  const struct loop *loop = loop_at(s, number);
  if (loop->op != NONE) {
    const struct op *op = op_at(s, loop->op);
    p->exits[p->exit_count++] =
        (struct exit){op->block, op->end, {AT_OP, op->end}};
    return op->end < block_at(s, op->block)->ops.end;
  }
  for (uint32_t i = loop->header; i < region_around(s, loop)->blocks.end &&
                                  block_at(s, i)->ops.first < loop->ops.end;
       i++)
    if (loop_has_loop(s, number, block_at(s, i)->loop))
      SPAN_EACH (block_at(s, i)->successors, edge)
        if (!loop_has_loop(s, number,
                           block_at(s, edge_at(s, edge)->to)->loop) &&
            !add_exit(p, edge))
          return false;
  return true;
}

//===----------------------------------------------------------------------===//
// Stores
//===----------------------------------------------------------------------===//

/// Whether all that the loop does to the candidate's memory is to load and
/// store its location, in ways that can go.
static struct verdict is_alone(const struct tracer *t, struct candidate c) {
  const struct snapshot *s = t->s;
  const struct effect *probe = exact_effect_of(s, c.store);
  uint32_t domain = region_around(s, loop_at(s, c.loop))->domain;
  const struct effect_index *indexes[] = {&s->writers, &s->readers};
  for (size_t i = 0; i < 2; i++)
    for (uint32_t at = NONE; (at = last_overlap_in_loop(s, indexes[i], probe,
                                                        c.loop, at)) != NONE;) {
      const struct effect *effect = effect_at(s, at);
      uint32_t its = region_at(s, region_of(s, effect->op))->domain;
      if (effect->access == NONE ||
          t->locations.of_access[effect->access] != c.location)
        return verdict_of_overlap(s, probe, SAME_VALUES, at);
      if (its != domain)
        return refuse(REASON_NOT_SEQUENTIAL, region_at(s, its)->op);
      if (!(may_replace_load(s, effect->op) || may_move_store(s, effect->op)))
        return refuse(REASON_MUST_STAY, effect->op);
    }
  return LEGAL;
}

static struct verdict is_unseen(const struct snapshot *s, struct candidate c) {
  struct span ops = extent_of_loop(loop_at(s, c.loop));
  for (int passed = 0;; passed++) {
    struct verdict verdict = stays_unseen(s, exact_effect_of(s, c.store), ops);
    if (is_legal(verdict) || passed == MOST_BLOCKS_OUTSIDE ||
        skip_outside(s, c.loop, verdict.blocker) == NONE)
      return verdict;
    ops.first = block_at(s, op_at(s, verdict.blocker)->block)->ops.end;
  }
}

static uint32_t trace_exit(struct sinker *p, struct sought sought,
                           struct exit exit) {
  const struct snapshot *s = p->t->s;
  sought.is_after_iteration = loop_at(s, p->loop)->op == NONE &&
                              exit.block == loop_at(s, p->loop)->header &&
                              passes_first_test(s, p->loop);
  return trace(p->t, sought, exit.block, exit.position);
}

/// Whether each path to an exit has stored already, with nothing since that
/// could have handed the memory to another thread.
static bool is_always_stored(struct sinker *p, struct candidate c) {
  struct tracer *t = p->t;
  struct checkpoint before = tracer_checkpoint(t);
  struct sought sought = tracer_search(t, c.store);
  bool is_stored = t->needs_stores = true;
  for (uint32_t i = 0; is_stored && i < p->exit_count; i++)
    is_stored = trace_exit(p, sought, p->exits[i]) != NONE;
  t->needs_stores = false;
  tracer_roll_back(t, before);
  return is_stored;
}

/// The accesses of a candidate's location in its loop.
struct group {
  struct span places;
  /// The first load, and the store that promises the least alignment.
  uint32_t load, store;
  bool stores_differ, is_overaligned;
  /// The alignment that the memory is known to have when the loop starts; -1 if
  /// it may not be there.
  int64_t alignment;
  /// A store that would be certain, were the loop known to run; or NONE.
  uint32_t first_in_body;
};

/// Of two accesses; `a` may be NONE.
static uint32_t less_aligned(const struct snapshot *s, uint32_t a, uint32_t b) {
  return a == NONE || alignment_of(s, b) < alignment_of(s, a) ? b : a;
}

static struct group find_group(const struct tracer *t, struct candidate c) {
  const struct snapshot *s = t->s;
  const struct loop *loop = loop_at(s, c.loop);
  struct group g = {accesses_among(&t->locations, c.location, loop->ops), NONE,
                    NONE, .alignment = -1, .first_in_body = NONE};
  SPAN_EACH (g.places, i) {
    uint32_t op = t->locations.ops[i], from = certain_from(s, op);
    if (skip_outside(s, c.loop, op) != NONE)
      continue;
    if ((from <= start_of(loop) || is_in_known_memory(s, op)) &&
        alignment_of(s, op) > g.alignment)
      g.alignment = alignment_of(s, op);
    if (op_at(s, op)->own & DOES_READ) {
      g.load = less_aligned(s, g.load, op);
      continue;
    }
    g.stores_differ |= !bridge_ops_same_attributes(op_at(s, op)->handle,
                                                   op_at(s, c.store)->handle);
    g.store = less_aligned(s, g.store, op);
    if (from == body_start(s, c.loop))
      g.first_in_body = op;
  }
  g.is_overaligned = alignment_of(s, g.store) > size_of_access(s, g.store);
  struct span all = accesses_of(&t->locations, c.location);
  for (uint32_t i = all.first;
       g.load == NONE && i < all.end && i < all.first + MOST_BLOCKS_OUTSIDE;
       i++)
    if (is_traced_load(s, t->locations.ops[i]) &&
        alignment_of(s, t->locations.ops[i]) <= alignment_of(s, g.store))
      g.load = t->locations.ops[i];
  return g;
}

static bool rewrite_group(struct sinker *p, struct candidate c,
                          const struct group *g, bool is_speculative) {
  struct tracer *t = p->t;
  const struct snapshot *s = t->s;
  struct sought sought = tracer_search(t, g->store);
  t->steps *= span_size(g->places);
  t->load = g->load;
  SPAN_EACH (g->places, i) {
    uint32_t op = t->locations.ops[i];
    if ((op_at(s, op)->own & DOES_READ) &&
        skip_outside(s, c.loop, op) == NONE && !trace_load(t, sought, op))
      return false;
  }
  for (uint32_t i = 0; i < p->exit_count; i++) {
    uint32_t data = trace_exit(p, sought, p->exits[i]);
    if (data == NONE || copy_access(t, g->store, data, p->exits[i].site, 0,
                                    is_speculative) == NONE)
      return false;
  }
  return true;
}

static struct verdict sink(struct sinker *p, struct candidate c) {
  struct tracer *t = p->t;
  const struct snapshot *s = t->s;
  if (loop_at(s, c.loop)->height > MOST_HEIGHT)
    return refuse(REASON_BUDGET, NONE);
  struct verdict verdict = is_alone(t, c);
  if (!is_legal(verdict) || !is_legal(verdict = is_unseen(s, c)))
    return verdict;
  if (p->loop != c.loop) {
    p->loop = t->loop = c.loop;
    p->exit_count = 0;
    if (!find_exits(p, c.loop))
      p->exit_count = 0;
  }
  uint32_t start = start_of(loop_at(s, c.loop));
  if (!p->exit_count)
    return refuse(REASON_TOO_MANY_EXITS, start);
  struct group g = find_group(t, c);
  // Without its stores, a loop op that never ends could be taken for unused.
  if ((op_at(s, start)->all & DOES_LOOP_FOR_EVER) &&
      loop_at(s, c.loop)->op != NONE &&
      !span_has(loop_at(s, c.loop)->ops, g.load))
    return refuse(REASON_MAY_NOT_END, start);
  bool is_stored = is_always_stored(p, c);
  // A store from before the loop vouches for no alignment of those in it.
  is_stored &= !g.is_overaligned || g.alignment >= alignment_of(s, g.store);
  if (!is_stored &&
      (t->verdict.reason == REASON_CANNOT_CARRY &&
       span_has(extent_of_loop(loop_at(s, c.loop)), t->verdict.blocker)))
    return t->verdict;
  if (!is_stored && (g.alignment < alignment_of(s, g.store) ||
                     kind_of(s, exact_effect_of(s, c.store)) != BUFFER_PRIVATE))
    return g.first_in_body != NONE && certain_from(s, g.first_in_body) > start
               ? why_uncertain(s, g.first_in_body)
               : refuse(REASON_NOT_ALWAYS_STORED, start);
  struct checkpoint before = tracer_checkpoint(t);
  bool is_done = rewrite_group(p, c, &g, !is_stored || g.stores_differ);
  SPAN_EACH (g.places, i) {
    uint32_t op = t->locations.ops[i];
    if (skip_outside(s, c.loop, op) != NONE)
      continue;
    if (is_done)
      plan_erase(p->plan, op, PASS_PROMOTE);
    else if (op_at(s, op)->own & DOES_READ)
      t->a->replacements[op_at(s, op)->first_result] = 0;
  }
  if (is_done)
    return LEGAL;
  tracer_roll_back(t, before);
  return t->blamed == c.loop || t->verdict.reason == REASON_CANNOT_CARRY
             ? t->verdict
         : g.first_in_body != NONE && certain_from(s, g.first_in_body) > start
             ? why_uncertain(s, g.first_in_body)
             : refuse(REASON_MUST_STAY, c.store);
}

static int compare_candidates(const void *left, const void *right) {
  const struct candidate *a = left, *b = right;
  return a->start != b->start   ? (a->start > b->start) - (a->start < b->start)
         : a->depth != b->depth ? (a->depth > b->depth) - (a->depth < b->depth)
                                : (a->store > b->store) - (a->store < b->store);
}

static bool has_candidate(const struct sinker *p, uint32_t hash,
                          struct candidate c) {
  TABLE_EACH (&p->seen, hash, i)
    if (p->candidates.items[i].loop == c.loop &&
        p->candidates.items[i].location == c.location)
      return true;
  return false;
}

static bool add_candidates(struct sinker *p, const struct effect *store) {
  const struct snapshot *s = p->t->s;
  uint32_t location = p->t->locations.of_access[store->access];
  uint32_t loop = location == NONE ? NONE : loop_around(s, store->op);
  for (int level = 0; loop != NONE && level < MOST_LEVELS; level++) {
    const struct loop *at = loop_at(s, loop);
    struct candidate c = {start_of(at), at->depth, loop, location, store->op};
    uint32_t hash = hash_word(loop, location);
    if (address_position(s, store) >= at->ops.first ||
        has_candidate(p, hash, c) ||
        (at->op != NONE &&
         region_at(s, op_at(s, at->op)->first_region)->flow == FLOW_OTHER))
      break;
    if (!VECTOR_PUSH(&p->candidates, c) ||
        !table_insert(&p->seen, hash, p->candidates.count - 1))
      return false;
    loop = at->parent;
  }
  return true;
}

/// In the order of the loops, so that the stores after one come before the
/// loads for the next.
static bool sink_all(struct sinker *p) {
  const struct snapshot *s = p->t->s;
  for (uint32_t i = 0; s->loops.count && i < s->effects.count; i++)
    if (effect_at(s, i)->access != NONE &&
        effect_at(s, i)->does == DOES_WRITE &&
        !add_candidates(p, effect_at(s, i)))
      return false;
  if (p->candidates.count)
    qsort(p->candidates.items, p->candidates.count, sizeof *p->candidates.items,
          compare_candidates);
  p->t->is_sinking = true;
  for (size_t i = 0; i < p->candidates.count && !is_interrupted(s); i++) {
    struct candidate c = p->candidates.items[i];
    if (is_erased(p->plan->s, c.store))
      continue;
    struct verdict verdict = sink(p, c);
    if (c.loop == loop_around(s, c.store))
      plan_allows_in(p->plan, CHANGE_PROMOTE, c.store, c.loop, verdict);
  }
  p->t->is_sinking = false;
  return true;
}

bool sink_stores(struct plan *plan, struct tracer *t) {
  struct sinker p = {plan, t, .loop = NONE};
  bool planned = sink_all(&p);
  VECTOR_FREE(&p.candidates);
  table_free(&p.seen);
  return planned;
}
