#include "passes/tracer.h"

#include "analysis/ir/reach.h"
#include "analysis/legal/hoist.h"
#include "analysis/legal/reuse.h"
#include "analysis/legal/speculation.h"

enum {
  /// A search may take this many steps, and all together so many more for each
  /// op.
  OWN_STEPS = 96,
  SPARE_STEPS = 16,
  /// The accesses of a loop that are asked whether one is certain to run.
  MOST_WITNESSES = 8,
};

/// What a memo is of: the start of a block or a region, or the end of an op.
/// The `UNSEEN` kinds are merges whose first value nothing may look at.
enum memo_kind { MEMO_START, MEMO_END, MEMO_UNSEEN_START, MEMO_KIND_COUNT };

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
  s->derived->out_of_memory |= !locations_find(&t->locations, s, gives_value);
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
                             t->answered.count, t->loads_left};
}

void tracer_roll_back(struct tracer *t, struct checkpoint to) {
  t->a->all.count = to.additions;
  t->a->inputs.count = to.inputs;
  t->loads_left = to.loads_left;
  while (t->answered.count > to.answered)
    t->memos.items[t->answered.items[--t->answered.count]].ref = NONE;
}

static uint32_t fail(struct tracer *t, enum reason reason, uint32_t blocker) {
  t->verdict = refuse(reason, blocker);
  t->blamed = NONE;
  return NONE;
}

static bool may_step(struct tracer *t) {
  const struct derived *derived = t->s->derived;
  if (!derived->out_of_memory && !derived->provider_failed &&
      (t->steps-- > 0 || t->spare_steps-- > 0))
    return true;
  fail(t, REASON_BUDGET, NONE);
  return false;
}

//===----------------------------------------------------------------------===//
// Questions
//===----------------------------------------------------------------------===//

static uint32_t position_of_sought(const struct tracer *t,
                                   const struct sought *sought) {
  return address_position(t->s, &sought->probe);
}

/// The arguments of a block have the position of its first op, as have that
/// op's results.
static bool is_defined_before(const struct tracer *t,
                              const struct sought *sought, uint32_t op) {
  const struct snapshot *s = t->s;
  struct span results = results_of(s, op);
  uint32_t position = position_of_sought(t, sought);
  return position < op ||
         (position == op &&
          !span_has(results, t->locations.all.items[sought->location].mask) &&
          !has_any_of(s, sought->probe.address, results));
}

/// The last of `ops` that may change the location; or NONE.
static uint32_t last_change(const struct tracer *t, const struct sought *sought,
                            struct span ops) {
  uint32_t found = last_overlap(t->s, &t->s->writers, &sought->probe,
                                SAME_VALUES, effects_in(t->s, ops));
  return found == NONE ? NONE : effect_at(t->s, found)->op;
}

/// The last of `ops` that gives the location's value; or NONE.
static uint32_t last_access(const struct tracer *t, const struct sought *sought,
                            struct span ops) {
  struct span found = accesses_among(&t->locations, sought->location, ops);
  return span_size(found) ? t->locations.ops[found.end - 1] : NONE;
}

static uint32_t fail_at(struct tracer *t, const struct sought *sought,
                        uint32_t changer) {
  const struct snapshot *s = t->s;
  t->blamed = NONE;
  t->verdict =
      verdict_of_overlap(s, &sought->probe, SAME_VALUES,
                         last_overlap(s, &s->writers, &sought->probe,
                                      SAME_VALUES, effects_of(s, changer)));
  return is_legal(t->verdict) ? fail(t, REASON_BUDGET, NONE) : NONE;
}

/// Whether the load is certain to run from `position`, which is in `loop`, and
/// no less often than control gets there.
static bool is_anticipated(const struct tracer *t, const struct sought *sought,
                           uint32_t position, uint32_t loop) {
  const struct snapshot *s = t->s;
  return sought->anchor != NONE &&
         certain_from(s, sought->anchor) <= position &&
         (loop == NONE ||
          loop_has_loop(s, loop, loop_around(s, sought->anchor)));
}

/// For a location that is the same throughout the loop: an access in the loop
/// which shows that it can be read from before it, or else one that would if
/// the loop were known to run, or else NONE.
static uint32_t find_witness(const struct tracer *t,
                             const struct sought *sought, uint32_t number,
                             bool *is_safe) {
  const struct snapshot *s = t->s;
  const struct loop *loop = loop_at(s, number);
  struct span all = accesses_among(&t->locations, sought->location, loop->ops);
  uint32_t found = NONE;
  for (uint32_t i = all.first; i < all.end && i < all.first + MOST_WITNESSES;
       i++) {
    uint32_t op = t->locations.ops[i], from = certain_from(s, op);
    if (skip_outside(s, number, op) != NONE ||
        alignment_of(s, op) < alignment_of(s, t->load))
      continue;
    *is_safe = from <= start_of(loop) || is_in_known_memory(s, op);
    if (*is_safe)
      return op;
    if (from == body_start(s, number))
      found = op;
  }
  return found;
}

//===----------------------------------------------------------------------===//
// Merges
//===----------------------------------------------------------------------===//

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

static void answer(struct tracer *t, uint32_t memo, uint32_t ref) {
  if (memo != NONE && VECTOR_PUSH(&t->answered, memo))
    t->memos.items[memo].ref = ref;
  else
    t->s->derived->out_of_memory = true;
}

/// A merge that is being worked out.
struct merge {
  struct checkpoint before;
  uint32_t memo, ref;
  /// The place of its first input.
  uint32_t inputs;
};

/// False if the memo has the answer, which may be NONE, and is then in
/// `m->ref`.
static bool begin_merge(struct tracer *t, struct sought *sought,
                        enum memo_kind kind, uint32_t at, struct merge *m) {
  *m = (struct merge){tracer_checkpoint(t), find_memo(t, sought, kind, at),
                      NONE, t->a->inputs.count};
  if (m->memo == NONE)
    return false;
  m->ref = t->memos.items[m->memo].ref;
  if (m->ref != NONE || t->memos.items[m->memo].search == t->search)
    return false;
  if (sought->joins++ < MOST_JOINS)
    return true;
  fail(t, REASON_BUDGET, NONE);
  return false;
}

/// Adds an argument, or a result, or an argument and then a result; `block` or
/// `op` may be NONE. Returns the ref of the first.
static uint32_t add_merge(struct tracer *t, const struct sought *sought,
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

static bool set_input(struct tracer *t, const struct merge *m, uint32_t index,
                      struct site site, uint32_t ref) {
  if (ref != NONE)
    t->a->inputs.items[m->inputs + index] = (struct input){ref, site};
  return ref != NONE;
}

static uint32_t end_merge(struct tracer *t, const struct merge *m,
                          bool is_done) {
  if (is_done)
    return m->ref;
  tracer_roll_back(t, m->before);
  t->memos.items[m->memo].search = t->search;
  return NONE;
}

/// Restates what is sought as it is on one way into a join.
static bool cross(struct tracer *t, struct sought *sought,
                  struct crossing crossing) {
  const struct snapshot *s = t->s;
  struct location location = t->locations.all.items[sought->location];
  uint32_t address = address_bind(s, location.address, &crossing.binding);
  if (address == NONE ||
      (location.mask != NONE &&
       position_of(s, location.mask) >= crossing.binding.defined_from)) {
    fail(t, REASON_NOT_INVARIANT, sought->probe.op);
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

static uint32_t add_load(struct tracer *t, const struct sought *sought,
                         struct site site, bool is_speculative) {
  if (t->load == NONE || t->needs_stores || !t->loads_left)
    return NONE;
  struct checkpoint before = tracer_checkpoint(t);
  uint32_t ref =
      copy_access(t, t->load, NONE, site, sought->crossed, is_speculative);
  if (ref == NONE)
    tracer_roll_back(t, before);
  t->loads_left -= ref != NONE;
  return ref;
}

/// For a value that is not at hand on the way into a loop. `inside` is what is
/// sought at the loop's start, and `outside` the same on that way.
static uint32_t load_before_loop(struct tracer *t, const struct sought *inside,
                                 const struct sought *outside, uint32_t number,
                                 struct site site) {
  const struct snapshot *s = t->s;
  const struct loop *loop = loop_at(s, number);
  if (t->load == NONE || t->needs_stores ||
      (t->is_sinking ? number != t->loop : !loop_has_loop(s, number, t->loop)))
    return NONE;
  bool is_certain = is_anticipated(t, inside, start_of(loop), number);
  bool is_safe = is_certain;
  uint32_t witness = !is_safe && inside->location == outside->location
                         ? find_witness(t, inside, number, &is_safe)
                         : NONE;
  if (witness == t->load)
    is_certain = certain_from(s, witness) <= start_of(loop);
  if (is_safe) {
    uint32_t ref = add_load(t, outside, site, !is_certain);
    if (ref != NONE || loop->op != NONE || has_preheader(s, number))
      return ref;
    fail(t, REASON_NO_PREHEADER, start_of(loop));
  } else {
    if (witness == NONE &&
        is_anticipated(t, inside, body_start(s, number), number))
      witness = inside->anchor;
    if (witness == NONE)
      return NONE;
    t->verdict = why_uncertain(s, witness);
  }
  t->blamed = number;
  return NONE;
}

/// On a way round a loop, another address is worth following only if the loop
/// accesses it.
static bool goes_round(struct tracer *t, const struct sought *inside,
                       const struct sought *before, struct span ops) {
  if (inside->location == before->location ||
      last_access(t, before, ops) != NONE)
    return true;
  fail(t, REASON_NOT_INVARIANT, inside->probe.op);
  return false;
}

// NOLINTBEGIN(misc-no-recursion): no deeper than MOST_JOINS merges

//===----------------------------------------------------------------------===//
// Blocks
//===----------------------------------------------------------------------===//

static uint32_t trace_edge(struct tracer *t, const struct sought *sought,
                           uint32_t number, bool is_unseen) {
  const struct snapshot *s = t->s;
  const struct edge *edge = edge_at(s, number);
  const struct block *from = block_at(s, edge->from),
                     *to = block_at(s, edge->to);
  bool is_only = span_size(from->successors) == 1,
       is_back = edge->from >= edge->to;
  struct site site = is_only ? (struct site){AT_OP, from->last}
                             : (struct site){ON_EDGE, number};
  uint32_t loop = loop_headed_by(s, edge->to);
  if (is_unseen && !is_back)
    return any_value(t, sought->probe.op, site);
  struct sought there = *sought;
  if (!cross(t, &there, (struct crossing){binding_of_edge(s, edge), NONE}) ||
      (is_back && !goes_round(t, sought, &there,
                              (struct span){to->ops.first, from->ops.end})))
    return NONE;
  bool is_certain = is_anticipated(t, sought, to->ops.first, to->loop) &&
                    (is_back ? block_dominates(s, edge->to, edge->from) &&
                                   !sought->is_first_only
                             : loop != NONE || !sought->is_first_only);
  there.anchor = is_certain && is_only ? from->last : NONE;
  // The way round a loop may have a load of its own, if not on every path.
  int loads_left = t->loads_left;
  t->loads_left = is_back ? 1 : loads_left;
  uint32_t ref = trace(t, there, edge->from, from->ops.end);
  if (is_back)
    t->loads_left = loads_left;
  if (ref != NONE || is_back)
    return ref;
  return loop != NONE ? load_before_loop(t, sought, &there, loop, site)
         : is_certain ? add_load(t, &there, site, false)
                      : NONE;
}

static uint32_t merge_edges(struct tracer *t, struct sought sought,
                            uint32_t number, bool is_unseen) {
  const struct snapshot *s = t->s;
  const struct block *block = block_at(s, number);
  struct merge m;
  if (!begin_merge(t, &sought, is_unseen ? MEMO_UNSEEN_START : MEMO_START,
                   number, &m))
    return m.ref;
  uint32_t count = span_size(block->predecessors);
  t->steps -= count;
  m.ref = may_step(t) ? add_merge(t, &sought, number, NONE, count) : NONE;
  bool is_done = m.ref != NONE;
  if (is_done)
    answer(t, m.memo, m.ref);
  // The ways round a loop come first, so that a load is added for a reason.
  while (is_done && count--) {
    uint32_t edge = s->entries.items[block->predecessors.first + count];
    uint32_t last = block_at(s, edge_at(s, edge)->from)->last;
    is_done =
        set_input(t, &m, count, (struct site){ON_EDGE, edge},
                  edge_at(s, edge)->is_variadic && only_branches(s, last) &&
                          !block->has_dead_entry &&
                          has_free_form(s, region_at(s, block->region))
                      ? trace_edge(t, &sought, edge, is_unseen)
                      : fail(t, REASON_CANNOT_CARRY, last));
  }
  return end_merge(t, &m, is_done);
}

/// Whether the location is the same at the start of the block as at the end of
/// its dominator. Sets `*ops` to hold those between.
static bool is_same_as_dominator(const struct tracer *t,
                                 const struct sought *sought, uint32_t number,
                                 struct span *ops) {
  const struct block *block = block_at(t->s, number);
  return position_of_sought(t, sought) < block->ops.first &&
         ops_between(t->s, number, block->dominator, BACKWARD, ops) &&
         last_change(t, sought, *ops) == NONE;
}

/// From the start of a block that is not the first of its region. Gives the
/// answer, or sets `*next` to the block from whose end the search goes on.
static uint32_t leave_block(struct tracer *t, struct sought *sought,
                            uint32_t number, uint32_t *next) {
  const struct snapshot *s = t->s;
  const struct block *block = block_at(s, number);
  struct span between = {0, 0};
  uint32_t ref = NONE;
  if (only_entry(s, number)) {
    if (position_of_sought(t, sought) >= block->ops.first)
      return fail(t, REASON_NOT_INVARIANT, sought->probe.op);
  } else if (!is_same_as_dominator(t, sought, number, &between)) {
    ref = merge_edges(t, *sought, number, false);
    return ref == NONE && sought->is_after_iteration
               ? merge_edges(t, *sought, number, true)
               : ref;
  } else if (loop_headed_by(s, number) == NONE && !t->needs_stores &&
             last_access(t, sought, between) != NONE &&
             (ref = merge_edges(t, *sought, number, false)) != NONE) {
    return ref;
  }
  *next = block->dominator;
  sought->is_first_only = loop_headed_by(s, *next) != NONE &&
                          span_size(block_at(s, *next)->successors) > 1;
  sought->is_after_iteration = false;
  return NONE;
}

//===----------------------------------------------------------------------===//
// Regions
//===----------------------------------------------------------------------===//

/// Whether the op can hand one more value on. If not, says why.
static bool can_carry(struct tracer *t, const struct sought *sought,
                      uint32_t op) {
  const struct snapshot *s = t->s;
  const struct control *control = control_of(s, op);
  if (last_change(t, sought, (struct span){op, op + 1}) != NONE)
    fail_at(t, sought, op);
  else if (region_at(s, op_at(s, op)->first_region)->flow == FLOW_OTHER)
    fail(t, REASON_NOT_SEQUENTIAL, op);
  else if (!control || !control->passes_values || !control->is_variadic)
    fail(t, REASON_CANNOT_CARRY, op);
  else
    return true;
  return false;
}

static struct site end_site(const struct snapshot *s, uint32_t region) {
  return span_size(region_at(s, region)->blocks)
             ? (struct site){AT_OP, entry_block(s, region)->last}
             : (struct site){IN_REGION, region};
}

static uint32_t trace_end(struct tracer *t, struct sought sought,
                          uint32_t region) {
  const struct region *at = region_at(t->s, region);
  return span_size(at->blocks)
             ? trace(t, sought, at->blocks.first, at->ops.end)
             : trace(t, sought, op_at(t->s, at->op)->block, at->op);
}

static uint32_t merge_branch(struct tracer *t, struct sought sought,
                             uint32_t op) {
  const struct snapshot *s = t->s;
  struct span regions = regions_of(s, op);
  struct merge m;
  if (!begin_merge(t, &sought, MEMO_END, op, &m))
    return m.ref;
  bool is_certain =
      is_anticipated(t, &sought, op_at(s, op)->end, loop_around(s, op)) &&
      !sought.is_first_only;
  m.ref = add_merge(t, &sought, NONE, op, span_size(regions));
  bool is_done = m.ref != NONE;
  if (is_done)
    answer(t, m.memo, m.ref);
  for (uint32_t i = regions.first; is_done && i < regions.end; i++) {
    struct site site = end_site(s, i);
    sought.anchor = is_certain && site.kind == AT_OP ? site.at : NONE;
    uint32_t ref = trace_end(t, sought, i);
    if (ref == NONE && is_certain && span_size(regions) > 1)
      ref = add_load(t, &sought, site, false);
    is_done = set_input(t, &m, i - regions.first, site, ref);
  }
  return end_merge(t, &m, is_done);
}

/// The way into a loop op, or round it.
static struct crossing crossing_of_loop(const struct snapshot *s, uint32_t op,
                                        bool is_round) {
  const struct control *control = control_of(s, op);
  uint32_t body = op_at(s, op)->first_region, count = control->carried.count;
  uint32_t last = entry_block(s, regions_of(s, op).end - 1)->last;
  struct crossing crossing = {
      {entry_block(s, body)->arguments,
       s->operands.items +
           (is_round ? operands_of(s, last).end - count
                     : operands_of(s, op).first + control->carried.first),
       count, op + 1, control->counter != NONE, control->counter,
       control->start},
      is_round ? NONE : control->start_value};
  struct binding *binding = &crossing.binding;
  if (is_round && binding->has_counter) {
    binding->counted = index_of(s, control->counter);
    binding->has_counter =
        control->step &&
        sum_add(s, &binding->counted, constant_sum(control->step), 1);
  }
  return crossing;
}

static uint32_t trace_entrance(struct tracer *t, const struct sought *sought,
                               uint32_t op) {
  const struct snapshot *s = t->s;
  uint32_t loop = entry_block(s, op_at(s, op)->first_region)->loop;
  struct sought there = *sought;
  if (!cross(t, &there, crossing_of_loop(s, op, false)))
    return NONE;
  there.anchor = is_anticipated(t, sought, op, loop) ? op : NONE;
  uint32_t ref = trace(t, there, op_at(s, op)->block, op);
  return ref != NONE ? ref
                     : load_before_loop(t, sought, &there, loop,
                                        (struct site){AT_OP, op});
}

/// The value at the start of a loop's first region. If the loop has just one,
/// the next ref is the value after it.
static uint32_t merge_iterations(struct tracer *t, struct sought sought,
                                 uint32_t op, bool is_unseen) {
  const struct snapshot *s = t->s;
  struct span regions = regions_of(s, op);
  uint32_t block = region_at(s, regions.first)->blocks.first;
  struct merge m;
  if (!begin_merge(t, &sought, is_unseen ? MEMO_UNSEEN_START : MEMO_START,
                   block, &m))
    return m.ref;
  m.ref = add_merge(t, &sought, block, span_size(regions) == 1 ? op : NONE, 2);
  if (m.ref != NONE)
    answer(t, m.memo, m.ref);
  struct sought before = sought;
  before.anchor = NONE;
  struct site entrance = {AT_OP, op};
  return end_merge(
      t, &m,
      m.ref != NONE && cross(t, &before, crossing_of_loop(s, op, true)) &&
          goes_round(t, &sought, &before, extent_of(s, op)) &&
          set_input(t, &m, 1, end_site(s, regions.end - 1),
                    trace_end(t, before, regions.end - 1)) &&
          set_input(t, &m, 0, entrance,
                    is_unseen ? any_value(t, sought.probe.op, entrance)
                              : trace_entrance(t, &sought, op)));
}

/// The value that the first region of a `while` hands to the second. The next
/// ref is the value after the loop.
static uint32_t merge_test(struct tracer *t, struct sought sought,
                           uint32_t op) {
  const struct snapshot *s = t->s;
  uint32_t first = op_at(s, op)->first_region;
  uint32_t block = region_at(s, first + 1)->blocks.first;
  struct merge m;
  if (!begin_merge(t, &sought, MEMO_START, block, &m))
    return m.ref;
  m.ref = add_merge(t, &sought, block, op, 1);
  if (m.ref != NONE)
    answer(t, m.memo, m.ref);
  sought.anchor = NONE;
  return end_merge(t, &m,
                   m.ref != NONE && set_input(t, &m, 0, end_site(s, first),
                                              trace_end(t, sought, first)));
}

static uint32_t merge_after(struct tracer *t, struct sought sought,
                            uint32_t op) {
  const struct region *region = region_at(t->s, op_at(t->s, op)->first_region);
  if (!is_defined_before(t, &sought, op))
    return fail(t, REASON_NOT_INVARIANT, op);
  if (!can_carry(t, &sought, op))
    return NONE;
  if (region->flow == FLOW_BRANCH)
    return merge_branch(t, sought, op);
  sought.anchor = NONE;
  uint32_t ref = region->flow == FLOW_WHILE
                     ? merge_test(t, sought, op)
                     : merge_iterations(t, sought, op, false);
  if (ref == NONE && region->flow == FLOW_FOR && region->runs)
    ref = merge_iterations(t, sought, op, true);
  return ref == NONE ? NONE : ref + 1;
}

/// From the start of a region. Gives the answer, or sets `*goes_on` if the
/// search goes on from before its op.
static uint32_t leave_region(struct tracer *t, struct sought *sought,
                             uint32_t number, bool *goes_on) {
  const struct snapshot *s = t->s;
  const struct region *region = region_at(s, number);
  uint32_t op = region->op, position = position_of_sought(t, sought);
  if (region->flow == FLOW_OTHER)
    return fail(t, REASON_MUST_STAY, op);
  struct span others = region->flow == FLOW_BRANCH ? (struct span){op, op + 1}
                                                   : extent_of(s, op);
  sought->is_first_only = sought->is_after_iteration = false;
  *goes_on = position <= op && last_change(t, sought, others) == NONE;
  if (*goes_on || !can_carry(t, sought, op))
    return NONE;
  if (region->flow != FLOW_BRANCH && number == op_at(s, op)->first_region)
    return merge_iterations(t, *sought, op, false);
  return region->flow == FLOW_WHILE && position <= op
             ? merge_test(t, *sought, op)
             : fail(t, REASON_NOT_INVARIANT, op);
}

//===----------------------------------------------------------------------===//
// Paths
//===----------------------------------------------------------------------===//

/// Looks at the last op before `*position` that has to do with the location.
/// Gives the answer, or else moves `*position` back if the search goes on.
static uint32_t look_back(struct tracer *t, const struct sought *sought,
                          uint32_t found, uint32_t change, uint32_t depth,
                          uint32_t *position) {
  const struct snapshot *s = t->s;
  uint32_t op = ancestor_at_depth(s, found, depth), ref = NONE;
  bool is_changed = change != NONE && change >= op;
  if (op_at(s, op)->end == op + 1) {
    if (last_access(t, sought, extent_of(s, op)) != op)
      return fail_at(t, sought, op);
    if (is_changed || !t->needs_stores)
      return access_at(s, exact_effect_of(s, op)->access)->data;
  } else if (is_changed ||
             (region_at(s, op_at(s, op)->first_region)->flow == FLOW_BRANCH &&
              !t->needs_stores)) {
    ref = merge_after(t, *sought, op);
  }
  if (ref == NONE && !is_changed)
    *position = op;
  return ref;
}

uint32_t trace(struct tracer *t, struct sought sought, uint32_t number,
               uint32_t position) {
  const struct snapshot *s = t->s;
  uint32_t ref = NONE;
  for (bool goes_on = true; goes_on && may_step(t);) {
    const struct block *block = block_at(s, number);
    const struct region *region = region_at(s, block->region);
    struct span ops = {block->ops.first, position};
    if (!is_ordered(s, number))
      return fail(t, REASON_MUST_STAY, region->op);
    uint32_t found = last_access(t, &sought, ops);
    uint32_t change = last_change(t, &sought, ops), next = NONE;
    if (change != NONE && (found == NONE || change > found))
      found = change;
    if (found != NONE) {
      ref = look_back(t, &sought, found, change, region->depth, &position);
      goes_on = position != ops.end;
    } else if (number == region->blocks.first) {
      goes_on = false;
      ref = leave_region(t, &sought, block->region, &goes_on);
      position = region->op;
      number = op_at(s, position)->block;
    } else {
      ref = leave_block(t, &sought, number, &next);
      goes_on = next != NONE;
      number = next;
      position = goes_on ? block_at(s, next)->ops.end : 0;
    }
  }
  return ref;
}

// NOLINTEND(misc-no-recursion)

bool trace_load(struct tracer *t, struct sought sought, uint32_t op) {
  uint32_t ref =
      value_for_load(t, op, trace(t, sought, op_at(t->s, op)->block, op));
  t->a->replacements[op_at(t->s, op)->first_result] = ref + 1;
  return ref != NONE;
}
