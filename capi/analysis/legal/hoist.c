#include "analysis/legal/hoist.h"

uint32_t loop_around(const struct snapshot *s, uint32_t op) {
  for (uint32_t at = op ? region_of(s, op) : NONE; at != NONE;) {
    const struct region *region = region_at(s, at);
    if (region->is_loop_body)
      return region->op;
    at = region->scope == at ? NONE : region->parent;
  }
  return NONE;
}

struct verdict is_invariant(const struct hoisting *h, uint32_t op,
                            uint32_t loop) {
  const struct snapshot *s = h->s;
  uint32_t end = op_at(s, op)->end;
  struct span in_loop = {loop + 1, op_at(s, loop)->end}, in_op = {op + 1, end};
  struct span uses = {op_at(s, op)->first_operand,
                      op_at(s, end)->first_operand};
  SPAN_EACH (uses, i) {
    uint32_t number = s->operands.items[i], position = position_of(s, number);
    const struct value *value = value_at(s, number);
    if (!value->is_argument && h->homes[position])
      position = h->homes[position];
    if (span_has(in_loop, position) && !span_has(in_op, position))
      return refuse(REASON_NOT_INVARIANT,
                    value->is_argument
                        ? region_at(s, block_at(s, value->owner)->region)->op
                        : value->owner);
  }
  return LEGAL;
}

/// Whether an op in `region` is certain to run once the region has started.
static struct verdict is_reached(const struct snapshot *s,
                                 const struct region *region, uint32_t op) {
  if (region->first_stop < op)
    return refuse(
        REASON_MAY_NOT_BE_REACHED,
        first_that_does(s, region->first_stop, DOES_STOP | DOES_LOOP_FOR_EVER));
  if (op_at(s, op)->block != region->blocks.first)
    return refuse(
        REASON_MAY_NOT_BE_REACHED,
        ancestor_at_depth(s, block_at(s, region->blocks.first)->ops.end - 1,
                          region->depth));
  return LEGAL;
}

/// Whether `op` runs in the first iteration of every loop up to `depth`, and
/// those iterations do.
static struct verdict is_certain(const struct snapshot *s, uint32_t op,
                                 uint32_t depth) {
  const struct region *region = region_at(s, region_of(s, op));
  const struct region *limit = region_at(s, region->certain_nest);
  if (limit->depth <= depth)
    return is_reached(s, region, op);
  if (!limit->runs)
    return refuse(REASON_LOOP_MAY_NOT_RUN, limit->op);
  struct verdict reached =
      is_reached(s, limit, ancestor_at_depth(s, op, limit->depth));
  return is_legal(reached) ? refuse(REASON_MAY_NOT_BE_REACHED, limit->op)
                           : reached;
}

struct verdict may_hoist(const struct hoisting *h, uint32_t op, uint32_t loop) {
  const struct snapshot *s = h->s;
  uint32_t does = op_at(s, op)->all;
  const struct region *region = region_at(s, region_of(s, op));
  const struct region *target = region_at(s, region_of(s, loop));
  struct verdict verdict = may_move(s, op);
  if (!is_legal(verdict))
    return verdict;
  if (!block_at(s, op_at(s, op)->block)->reachable)
    return refuse(REASON_MUST_STAY, op);
  if (does & DOES_CONVERGE)
    return refuse(REASON_CONVERGENT, first_that_does(s, op, DOES_CONVERGE));
  const struct region *nest = region_at(s, region->nest);
  if (nest->depth > target->depth)
    return refuse(REASON_NOT_DIRECTLY_IN_LOOP, nest->op);
  if (!is_legal(verdict = is_invariant(h, op, loop)))
    return verdict;
  if (does & (DOES_READ | DOES_DEPEND_ON_THREAD)) {
    if (region->domain != target->domain)
      return refuse(REASON_NOT_SEQUENTIAL, region_at(s, region->domain)->op);
    if (!is_legal(verdict = reads_survive(s, op, extent_of(s, loop))))
      return verdict;
  }
  return does & DOES_TRAP ? is_certain(s, op, target->depth) : LEGAL;
}
