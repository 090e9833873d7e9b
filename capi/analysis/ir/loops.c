// Finding the loops.

#include "analysis/ir/loops.h"

#include "analysis/build.h"
#include "analysis/ir/facts.h"
#include "interfaces/arithmetic.h"

static struct loop *editable_loop(struct snapshot *s, uint32_t loop) {
  return &s->loops.items[loop];
}

static bool is_back_edge(const struct snapshot *s, const struct edge *edge) {
  return block_dominates(s, edge->to, edge->from);
}

//===----------------------------------------------------------------------===//
// Whether a cycle ends
//===----------------------------------------------------------------------===//

/// Whether the value goes through all numbers, were the cycle to go on: it is a
/// constant away from an argument of the header that moves by an odd step.
static bool visits_all_numbers(const struct snapshot *s, uint32_t value,
                               const struct edge *back) {
  uint32_t terms = value == NONE ? NONE : sum_of(s, value, READ_MODULAR).terms;
  if (terms == NONE)
    return false;
  struct term term = *term_at(s, terms);
  struct binding binding = binding_of_edge(s, back);
  if (term.rest != NONE || term.factor != 1 ||
      !span_has(binding.arguments, term.value) || !binding.count ||
      type_of(s, term.value).ptr != type_of(s, value).ptr)
    return false;
  struct sum next = sum_of(s, input_for(&binding, term.value), READ_MODULAR);
  return next.terms == terms && (next.constant & 1);
}

/// Whether the block leaves the cycle unless a counter differs from a bound.
static bool counts_down(const struct snapshot *s, uint32_t loop,
                        uint32_t number, const struct edge *back) {
  const struct block *block = block_at(s, number);
  if (block->condition == NONE || block->loop != loop)
    return false;
  struct definition test = definition_of(s, block->condition);
  bool if_equal = test.kind == OpfxOperatorEq || test.kind == OpfxOperatorSle ||
                  test.kind == OpfxOperatorUle;
  if (!if_equal && test.kind != OpfxOperatorNe &&
      test.kind != OpfxOperatorSlt && test.kind != OpfxOperatorUlt)
    return false;
  uint32_t next = edge_at(s, block->successors.first + !if_equal)->to;
  if (loop_has_loop(s, loop, block_at(s, next)->loop))
    return false;
  for (int i = 0; i < 2; i++) {
    uint32_t bound = i ? test.a : test.b;
    if ((bound == NONE || position_of(s, skip_arguments(s, bound)) <
                              loop_at(s, loop)->ops.first) &&
        visits_all_numbers(s, i ? test.b : test.a, back))
      return true;
  }
  return false;
}

static bool cycle_ends(const struct snapshot *s, uint32_t loop) {
  const struct edge *back = NULL;
  uint32_t header = loop_at(s, loop)->header, count = 0;
  bool is_promised = true;
  SPAN_EACH (block_at(s, header)->predecessors, i)
    if (is_back_edge(s, entry_at(s, i))) {
      back = entry_at(s, i);
      count++;
      is_promised =
          is_promised &&
          (op_at(s, block_at(s, back->from)->last)->flags & OP_FINITE);
    }
  if (is_promised || count != 1)
    return is_promised;
  const struct edge *before = only_entry(s, back->from);
  return counts_down(s, loop, header, back) ||
         counts_down(s, loop, back->from, back) ||
         (before && counts_down(s, loop, before->from, back));
}

//===----------------------------------------------------------------------===//
// The forest
//===----------------------------------------------------------------------===//

/// Until the forest is complete, `jump` leads towards the outermost loop that
/// is known to be around a loop.
static uint32_t outermost_known(struct snapshot *s, uint32_t loop) {
  for (uint32_t up; (up = loop_at(s, loop)->jump) != loop; loop = up)
    editable_loop(s, loop)->jump = loop_at(s, up)->jump;
  return loop;
}

/// Walks back from the edges that close the cycle. The cycles inside it are
/// complete, and each is passed in one step. `pending` has room for all edges.
static void fill_cycle(struct snapshot *s, uint32_t number, uint32_t *pending) {
  struct loop *loop = editable_loop(s, number);
  uint32_t count = 0, entries = 0;
  block_at(s, loop->header)->loop = number;
  SPAN_EACH (block_at(s, loop->header)->predecessors, i)
    if (is_back_edge(s, entry_at(s, i)))
      pending[count++] = entry_at(s, i)->from;
    else
      loop->entry = entries++ ? NONE : s->entries.items[i];
  while (count) {
    struct block *block = block_at(s, pending[--count]);
    uint32_t end = block->ops.end;
    if (block->loop == NONE) {
      block->loop = number;
    } else {
      uint32_t inner = outermost_known(s, block->loop);
      if (inner == number)
        continue;
      editable_loop(s, inner)->parent = editable_loop(s, inner)->jump = number;
      end = loop_at(s, inner)->ops.end;
      block = block_at(s, loop_at(s, inner)->header);
    }
    if (end > loop->ops.end)
      loop->ops.end = end;
    SPAN_EACH (block->predecessors, i)
      if (!is_back_edge(s, entry_at(s, i)))
        pending[count++] = entry_at(s, i)->from;
  }
}

/// The end of the block that leads into a cycle, if ops may go there.
static uint32_t entrance_of(const struct snapshot *s, const struct loop *loop) {
  if (loop->entry == NONE)
    return NONE;
  const struct block *before = block_at(s, edge_at(s, loop->entry)->from);
  return before->loop == loop->parent && only_branches(s, before->last)
             ? before->last
             : NONE;
}

static bool add_loop(struct snapshot *s, uint32_t op, uint32_t header,
                     struct span ops, uint32_t parent) {
  return VECTOR_PUSH(&s->loops, (struct loop){.op = op,
                                              .header = header,
                                              .ops = ops,
                                              .entrance = op,
                                              .entry = NONE,
                                              .parent = parent,
                                              .jump = s->loops.count});
}

static bool add_cycles(struct snapshot *s, struct span blocks, uint32_t around,
                       uint32_t *pending) {
  uint32_t first = s->loops.count;
  SPAN_EACH (blocks, block)
    SPAN_EACH (block_at(s, block)->predecessors, i)
      if (is_back_edge(s, entry_at(s, i))) {
        if (!add_loop(s, NONE, block, block_at(s, block)->ops, around))
          return false;
        break;
      }
  for (uint32_t loop = s->loops.count; loop-- > first;)
    fill_cycle(s, loop, pending);
  return true;
}

static bool add_loops_of(struct snapshot *s, uint32_t number,
                         uint32_t *pending) {
  struct region *region = region_at(s, number);
  const struct op *owner = op_at(s, region->op);
  uint32_t around = region->scope == number ? NONE : loop_around(s, region->op);
  region->nest = region->is_loop_body || region->flow == FLOW_BRANCH
                     ? region_at(s, region->parent)->nest
                     : number;
  if (!span_size(region->blocks))
    return true;
  if (region->is_loop_body && region->ops.first == region->op + 1) {
    if (!add_loop(s, region->op, region->blocks.first,
                  (struct span){region->op + 1, owner->end}, around))
      return false;
    around = s->loops.count - 1;
  } else if (region->is_loop_body) {
    // The second region of a `while`.
    around = block_at(s, op_at(s, region->op + 1)->block)->loop;
  }
  uint32_t first_cycle = s->loops.count;
  if (region->has_cycle && has_free_form(s, region) &&
      !add_cycles(s, region->blocks, around, pending))
    return false;
  SPAN_EACH (region->blocks, i)
    if (block_at(s, i)->loop == NONE && block_at(s, i)->reachable)
      block_at(s, i)->loop = around;
  for (uint32_t i = first_cycle; i < s->loops.count; i++)
    editable_loop(s, i)->entrance = entrance_of(s, loop_at(s, i));
  return true;
}

/// A loop comes after the one around it.
static void number_forest(struct snapshot *s) {
  uint32_t vacant = 0;
  for (uint32_t i = s->loops.count; i-- > 0;) {
    struct loop *loop = editable_loop(s, i);
    loop->family.end++;
    if (loop->parent == NONE)
      continue;
    struct loop *parent = editable_loop(s, loop->parent);
    parent->family.end += loop->family.end;
    if (parent->height <= loop->height)
      parent->height = loop->height + 1;
  }
  // Until its loops are numbered, a family ends where the next of them starts.
  for (uint32_t i = 0; i < s->loops.count; i++) {
    struct loop *loop = editable_loop(s, i);
    struct loop *parent =
        loop->parent == NONE ? NULL : editable_loop(s, loop->parent);
    uint32_t *next = parent ? &parent->family.end : &vacant;
    uint32_t size = loop->family.end;
    loop->family = (struct span){*next, *next + 1};
    *next += size;
    loop->jump = parent ? loop->parent : i;
    if (!parent)
      continue;
    const struct loop *far = loop_at(s, parent->jump);
    loop->depth = parent->depth + 1;
    if (parent->depth - far->depth == far->depth - loop_at(s, far->jump)->depth)
      loop->jump = far->jump;
  }
}

/// Marks the terminators that close cycles which may not end.
static void mark_endless_cycles(struct snapshot *s) {
  for (uint32_t i = 0; i < s->loops.count; i++)
    editable_loop(s, i)->is_finite =
        loop_at(s, i)->op == NONE && cycle_ends(s, i);
  for (uint32_t i = 0; i < s->edges.count; i++) {
    const struct edge *edge = edge_at(s, i);
    const struct block *from = block_at(s, edge->from);
    if (edge->to > edge->from || !from->reachable ||
        (is_back_edge(s, edge) &&
         has_free_form(s, region_at(s, from->region)) &&
         loop_at(s, block_at(s, edge->to)->loop)->is_finite))
      continue;
    op_at(s, from->last)->own |= DOES_LOOP_FOR_EVER | DOES_TRAP;
  }
}

bool build_loops(struct snapshot *s) {
  uint32_t *pending = ARENA_NEW(&s->arena, uint32_t, s->edges.count);
  if (!pending)
    return false;
  uint32_t region = 0;
  while (region < s->regions.count && add_loops_of(s, region, pending))
    region++;
  if (region < s->regions.count)
    return false;
  number_forest(s);
  mark_endless_cycles(s);
  return true;
}

uint32_t loop_at_depth(const struct snapshot *s, uint32_t loop,
                       uint32_t depth) {
  for (const struct loop *l; (l = loop_at(s, loop))->depth > depth;)
    loop = loop_at(s, l->jump)->depth >= depth ? l->jump : l->parent;
  return loop;
}

uint32_t skip_outside(const struct snapshot *s, uint32_t loop, uint32_t op) {
  const struct loop *cycle = loop_at(s, loop);
  if (cycle->op != NONE)
    return NONE;
  op = ancestor_at_depth(s, op, region_around(s, cycle)->depth);
  const struct block *block = block_at(s, op_at(s, op)->block);
  return loop_has_loop(s, loop, block->loop) ? NONE : block->ops.first;
}

uint32_t edge_into_body(const struct snapshot *s, uint32_t loop) {
  const struct block *header = block_at(s, loop_at(s, loop)->header);
  uint32_t inward = NONE, count = 0;
  if (loop_at(s, loop)->op == NONE && header->condition != NONE)
    SPAN_EACH (header->successors, edge)
      if (loop_has_loop(s, loop, block_at(s, edge_at(s, edge)->to)->loop)) {
        inward = edge;
        count++;
      }
  return count == 1 && edge_at(s, inward)->to != loop_at(s, loop)->header
             ? inward
             : NONE;
}

/// Whether `inside`, as the header computes it on entry, is `outside`, because
/// equal ops with no effects compute the two from the same values.
// NOLINTNEXTLINE(misc-no-recursion): no deeper than MOST_TEST_DEPTH
static bool is_same_on_entry(const struct snapshot *s, uint32_t inside,
                             uint32_t outside, const struct binding *entry,
                             int depth) {
  if (span_has(entry->arguments, inside))
    return input_for(entry, inside) != NONE &&
           skip_arguments(s, input_for(entry, inside)) ==
               skip_arguments(s, outside);
  const struct value *a = value_at(s, inside), *b = value_at(s, outside);
  if (position_of(s, inside) < entry->defined_from && inside == outside)
    return true;
  if (a->is_argument || b->is_argument || a->owner == NONE ||
      b->owner == NONE || depth == MOST_TEST_DEPTH ||
      !only_computes(s, a->owner) || !only_computes(s, b->owner))
    return false;
  struct span x = operands_of(s, a->owner), y = operands_of(s, b->owner);
  if (span_size(x) != span_size(y) ||
      type_of(s, inside).ptr != type_of(s, outside).ptr ||
      !bridge_ops_same_attributes(op_at(s, a->owner)->handle,
                                  op_at(s, b->owner)->handle))
    return false;
  for (uint32_t i = 0; i < span_size(x); i++)
    if (!is_same_on_entry(s, s->operands.items[x.first + i],
                          s->operands.items[y.first + i], entry, depth + 1))
      return false;
  return true;
}

bool only_computes(const struct snapshot *s, uint32_t op) {
  enum { MOST_OPERANDS = 4 };
  return !(op_at(s, op)->own & ~DOES_TRAP & ~DOES_TRAP_UNSEEN) &&
         op_at(s, op)->end == op + 1 && span_size(results_of(s, op)) == 1 &&
         span_size(operands_of(s, op)) <= MOST_OPERANDS;
}

/// Whether the one way to the cycle is a test that is a copy of its own.
static bool is_guarded(const struct snapshot *s, const struct edge *entry,
                       uint32_t inward) {
  const struct edge *guard = only_entry(s, entry->from);
  if (!guard || block_at(s, guard->from)->condition == NONE)
    return false;
  const struct block *before = block_at(s, guard->from);
  const struct block *header = block_at(s, entry->to);
  struct binding binding = binding_of_edge(s, entry);
  return guard - edge_at(s, before->successors.first) ==
             inward - header->successors.first &&
         is_same_on_entry(s, header->condition, before->condition, &binding, 0);
}

bool passes_first_test(const struct snapshot *s, uint32_t loop) {
  uint32_t inward = edge_into_body(s, loop), entry = loop_at(s, loop)->entry;
  struct fact fact;
  return inward != NONE && entry != NONE &&
         (is_guarded(s, edge_at(s, entry), inward) ||
          (fact_of_edge(s, inward, edge_at(s, entry), &fact) &&
           fact_holds(s, fact, edge_at(s, entry)->from)));
}

bool has_preheader(const struct snapshot *s, uint32_t loop) {
  uint32_t entrance = loop_at(s, loop)->entrance;
  return entrance != NONE &&
         span_size(block_at(s, op_at(s, entrance)->block)->successors) == 1;
}

uint32_t body_start(const struct snapshot *s, uint32_t loop) {
  uint32_t inward = edge_into_body(s, loop);
  return inward == NONE ? loop_at(s, loop)->ops.first
                        : block_at(s, edge_at(s, inward)->to)->ops.first;
}
