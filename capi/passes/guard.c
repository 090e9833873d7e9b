// opfx-guard: a loop that may not run gets a test before it, if that lets
// opfx-licm or opfx-promote move something out.

#include "interfaces/layout.h"
#include "passes/plan.h"

void guards_free(struct guards *g) {
  VECTOR_FREE(&g->all);
  VECTOR_FREE(&g->live_outs);
  VECTOR_FREE(&g->uses);
  mem_free(g->gains);
}

//===----------------------------------------------------------------------===//
// Loop ops
//===----------------------------------------------------------------------===//

struct loop_reply {
  MlirContext context;
  struct guard *guard;
};

static void take_loop(const void *part, void *user) {
  const OpfxLoop *loop = part;
  const struct loop_reply *r = user;
  struct guard *guard = r->guard;
  if (!loop->guard.length || loop->numRanges != 1 ||
      !bridge_can_create(r->context, loop->guard) ||
      !bridge_can_create(r->context, loop->guardTerminator))
    return;
  guard->name = mlirIdentifierGet(r->context, loop->guard);
  guard->terminator = mlirIdentifierGet(r->context, loop->guardTerminator);
  guard->is_inclusive = loop->isInclusive;
  guard->is_unsigned = loop->isUnsigned;
  guard->range = loop->ranges[0];
}

/// Whether the bounds are both maps, or else integers that can be compared.
static bool is_testable(const struct snapshot *s, uint32_t op,
                        const struct guard *guard) {
  OpfxRange range = guard->range;
  if (range.lowerMap.ptr || range.upperMap.ptr)
    return range.lowerMap.ptr && range.upperMap.ptr && !guard->counts_down;
  MlirType type = {NULL};
  const OpfxTerm bounds[] = {range.lower, range.upper};
  for (size_t i = 0; i < 2; i++) {
    if (is_constant_term(bounds[i]))
      continue;
    uint32_t value = operand_of(s, op, bounds[i].operand);
    if (!definition_of(s, value).width ||
        (type.ptr && type_of(s, value).ptr != type.ptr))
      return false;
    type = type_of(s, value);
  }
  return type.ptr && bridge_has_arithmetic(mlirTypeGetContext(type), type);
}

/// Whether the loop is in an op like its guard that is not known to be a branch
/// on a condition. Another guard would not be understood either.
static bool is_in_guard(const struct snapshot *s, uint32_t op,
                        const struct guard *guard) {
  const struct region *region = region_at(s, region_of(s, op));
  return name_of(s, region->op)->identifier.ptr == guard->name.ptr &&
         !(region->flow == FLOW_BRANCH && region->is_alternative);
}

static bool plan_around(const struct snapshot *s, struct guard *guard) {
  uint32_t op = loop_at(s, guard->loop)->op;
  const struct op *loop = op_at(s, op);
  const struct control *control = control_of(s, op);
  uint32_t results = span_size(results_of(s, op));
  // If it does not run, it must do nothing but give back the carried values.
  if (!span_size(control->tests) || (loop->flags & OP_PINNED) ||
      span_size(effects_of(s, op)) || (loop->all & DOES_JUMP) ||
      !is_ordered(s, loop->block) ||
      (results &&
       (!control->passes_values || results != control->carried.count)))
    return false;
  SPAN_EACH (control->tests, i)
    if (s->tests.items[i].terms == NONE && s->tests.items[i].constant < 0)
      return false;
  struct loop_reply r = {mlirOperationGetContext(loop->handle), guard};
  enum answer answer =
      ask(loop->handle, &name_of(s, op)->by, SLOT_LOOP, take_loop, &r);
  s->derived->provider_failed |= answer == ANSWER_FAILED;
  guard->counts_down = guard->is_inclusive && control->step < 0;
  return answer == ANSWER_KNOWN && guard->name.ptr &&
         is_testable(s, op, guard) && !is_in_guard(s, op, guard);
}

//===----------------------------------------------------------------------===//
// Cycles of blocks
//===----------------------------------------------------------------------===//

/// Whether the header can be copied, and its copy be recognised.
static bool is_only_a_test(const struct snapshot *s,
                           const struct block *header) {
  uint8_t depths[MOST_HEADER_OPS] = {0};
  if (span_size(header->ops) > MOST_HEADER_OPS ||
      !only_branches(s, header->last))
    return false;
  for (uint32_t op = header->ops.first; op < header->last; op++) {
    uint8_t *depth = &depths[op - header->ops.first];
    if (!only_computes(s, op))
      return false;
    SPAN_EACH (operands_of(s, op), i) {
      const struct value *operand = value_at(s, s->operands.items[i]);
      if (!operand->is_argument && span_has(header->ops, operand->owner) &&
          depths[operand->owner - header->ops.first] > *depth)
        *depth = depths[operand->owner - header->ops.first];
    }
    if (++*depth > MOST_TEST_DEPTH &&
        op_at(s, op)->first_result == header->condition)
      return false;
  }
  return true;
}

static bool plan_preheader(const struct snapshot *s, struct guard *guard) {
  uint32_t header = loop_at(s, guard->loop)->header;
  guard->kind = GUARD_PREHEADER;
  SPAN_EACH (block_at(s, header)->predecessors, i) {
    const struct edge *edge = entry_at(s, i);
    uint32_t last = block_at(s, edge->from)->last;
    if (block_dominates(s, header, edge->from))
      continue;
    if (edge->first_operand == NONE || !only_branches(s, last))
      return false;
    if (!guard->name.ptr)
      guard->name = jump_beside(s, last);
  }
  return guard->name.ptr;
}

static bool plan_cycle(const struct snapshot *s, struct guard *guard,
                       bool needs_test) {
  const struct loop *loop = loop_at(s, guard->loop);
  const struct block *header = block_at(s, loop->header);
  uint32_t inward = edge_into_body(s, guard->loop);
  if (needs_test && (inward == NONE || !is_only_a_test(s, header) ||
                     !only_entry(s, edge_at(s, inward)->to) ||
                     edge_at(s, inward)->first_operand == NONE))
    return false;
  if (!has_preheader(s, guard->loop))
    return plan_preheader(s, guard);
  guard->kind = GUARD_HEADER;
  guard->exit = header->successors.first + (inward == header->successors.first);
  return needs_test && edge_at(s, loop->entry)->first_operand != NONE;
}

/// Which of the two ways from a guarded header a block lies on.
enum side { SIDE_LOOP, SIDE_EXIT, SIDE_BOTH };

static enum side side_of(const struct snapshot *s, const struct guard *guard,
                         uint32_t block) {
  uint32_t header = loop_at(s, guard->loop)->header;
  if (block == header || !block_at(s, block)->reachable ||
      block_dominates(s, edge_at(s, edge_into_body(s, guard->loop))->to, block))
    return SIDE_LOOP;
  uint32_t exit = edge_at(s, guard->exit)->to;
  return exit > header && block_dominates(s, exit, block) ? SIDE_EXIT
                                                          : SIDE_BOTH;
}

static bool exit_takes_values(const struct snapshot *s,
                              const struct guard *guard) {
  const struct block *exit = block_at(s, edge_at(s, guard->exit)->to);
  SPAN_EACH (exit->predecessors, i)
    if (!entry_at(s, i)->is_variadic ||
        name_of(s, block_at(s, entry_at(s, i)->from)->last)
            ->has_uniform_groups ||
        side_of(s, guard, entry_at(s, i)->from) == SIDE_BOTH)
      return false;
  return !exit->has_dead_entry;
}

/// `numbers` has, for each value, one more than its live-out; or 0.
static bool note_use(struct guards *g, const struct snapshot *s, uint32_t guard,
                     struct late_use use, uint32_t *numbers) {
  struct guard *at = &g->all.items[guard];
  uint32_t value = operand_of(s, use.op, use.position);
  uint32_t depth = region_around(s, loop_at(s, at->loop))->depth;
  enum side side =
      side_of(s, at, op_at(s, ancestor_at_depth(s, use.op, depth))->block);
  if (side == SIDE_LOOP || at->is_refused)
    return true;
  // A user may need to see that its operand is a constant.
  at->is_refused =
      side == SIDE_BOTH ||
      (!value_at(s, value)->is_argument &&
       (op_at(s, value_at(s, value)->owner)->flags & OP_CONSTANT)) ||
      (!numbers[value] && !exit_takes_values(s, at));
  if (!numbers[value] &&
      VECTOR_PUSH(&g->live_outs, (struct live_out){value, guard}))
    numbers[value] = g->live_outs.count;
  use.live_out = numbers[value] - 1;
  return numbers[value] && VECTOR_PUSH(&g->uses, use);
}

/// `guards` has, for each loop, one more than its guard; or 0.
static bool find_live_outs(struct guards *g, const struct snapshot *s,
                           const uint32_t *guards) {
  uint32_t *numbers = mem_calloc(s->values.count + 1, sizeof *numbers);
  g->gains = mem_calloc(s->edges.count, sizeof *g->gains);
  bool found = numbers && g->gains;
  for (uint32_t op = 1; found && op < s->ops.count; op++)
    for (uint32_t i = 0; found && i < span_size(operands_of(s, op)); i++) {
      const struct value *value = value_at(s, operand_of(s, op, i));
      uint32_t block = value->is_argument || value->owner == NONE
                           ? value->owner
                           : op_at(s, value->owner)->block;
      uint32_t loop = block == NONE ? NONE : loop_headed_by(s, block);
      if (loop != NONE && guards[loop] &&
          g->all.items[guards[loop] - 1].kind == GUARD_HEADER)
        found =
            note_use(g, s, guards[loop] - 1, (struct late_use){op, i}, numbers);
    }
  mem_free(numbers);
  return found;
}

//===----------------------------------------------------------------------===//
// Which loops
//===----------------------------------------------------------------------===//

/// Adds to the plan's wants those of a pass, and makes none of its changes.
static bool try_out(struct plan *plan, bool (*pass)(struct plan *)) {
  struct plan trial = {.wants = plan->wants};
  bool tried = plan_begin(&trial, plan->base) && pass(&trial);
  plan->wants = trial.wants;
  trial.wants = NULL;
  plan_end(&trial);
  return tried;
}

static bool may_need_guard(const struct snapshot *s, uint32_t loop) {
  uint32_t op = loop_at(s, loop)->op;
  return op != NONE
             ? !region_at(s, op_at(s, op)->first_region)->runs
             : !has_preheader(s, loop) || (edge_into_body(s, loop) != NONE &&
                                           !passes_first_test(s, loop));
}

bool plan_guard(struct plan *plan) {
  const struct snapshot *s = plan->base;
  struct guards *g = &plan->guards;
  if (s->loops.count && !plan->is_combined &&
      !(try_out(plan, plan_licm) && try_out(plan, plan_promote)))
    return false;
  // Once a loop is decided, this is one more than its guard; or 0.
  uint32_t *loops = plan->wants;
  if (!loops)
    return true;
  bool planned = true, has_header = false;
  for (uint32_t loop = 0; planned && loop < s->loops.count; loop++) {
    struct guard guard = {GUARD_AROUND, loop};
    bool is_wanted = loops[loop] && may_need_guard(s, loop) &&
                     (loop_at(s, loop)->op != NONE
                          ? plan_around(s, &guard)
                          : plan_cycle(s, &guard, loops[loop] == WANTS_TEST));
    planned = !is_wanted || VECTOR_PUSH(&g->all, guard);
    loops[loop] = is_wanted ? g->all.count : 0;
    has_header |= is_wanted && guard.kind == GUARD_HEADER;
  }
  planned = planned && (!has_header || find_live_outs(g, s, loops));
  // New preheaders change edges that the copies of headers rely on.
  bool has_preheaders = false;
  for (size_t i = 0; i < g->all.count; i++)
    has_preheaders |= g->all.items[i].kind == GUARD_PREHEADER;
  for (size_t i = 0; i < g->all.count; i++) {
    struct guard *guard = &g->all.items[i];
    guard->is_refused |= has_preheaders && guard->kind == GUARD_HEADER;
    plan->counts[PASS_GUARD] += !guard->is_refused;
  }
  return planned;
}
