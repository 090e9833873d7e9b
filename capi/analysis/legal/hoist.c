#include "analysis/legal/hoist.h"

#include "analysis/legal/speculation.h"
#include "support/search.h"

struct verdict is_invariant(const struct hoisting *h, uint32_t op,
                            uint32_t loop) {
  const struct snapshot *s = h->s;
  uint32_t end = op_at(s, op)->end;
  struct span in_loop = loop_at(s, loop)->ops, in_op = {op + 1, end};
  struct span uses = {op_at(s, op)->first_operand,
                      op_at(s, end)->first_operand};
  SPAN_EACH (uses, i) {
    uint32_t number = resolve(s, s->operands.items[i]),
             position = position_of(s, number);
    const struct value *value = value_at(s, number);
    if (!value->is_argument && h->homes[position])
      position = h->homes[position];
    if (!span_has(in_loop, position) || span_has(in_op, position))
      continue;
    if (!value->is_argument)
      return refuse(REASON_NOT_INVARIANT, value->owner);
    const struct block *block = block_at(s, value->owner);
    return refuse(
        REASON_NOT_INVARIANT,
        span_size(block->predecessors)
            ? block_at(s, entry_at(s, block->predecessors.end - 1)->from)->last
            : region_at(s, block->region)->op);
  }
  return LEGAL;
}

uint32_t last_overlap_in_loop(const struct snapshot *s,
                              const struct effect_index *index,
                              const struct effect *probe, uint32_t loop,
                              uint32_t end) {
  enum { MOST_BLOCKS_OUTSIDE = 64 };
  struct span effects = effects_in(s, extent_of_loop(loop_at(s, loop)));
  if (end < effects.end)
    effects.end = end;
  for (int passed = 0;; passed++) {
    uint32_t found = last_overlap(s, index, probe, SAME_VALUES, effects);
    uint32_t before = found == NONE || passed == MOST_BLOCKS_OUTSIDE
                          ? NONE
                          : skip_outside(s, loop, effect_at(s, found)->op);
    if (before == NONE)
      return found;
    effects.end = op_at(s, before)->first_effect;
  }
}

static struct verdict reads_survive_loop(const struct snapshot *s, uint32_t op,
                                         uint32_t loop) {
  struct span reads = effects_in(s, extent_of(s, op));
  if (span_size(reads) > MOST_READS)
    return refuse(REASON_BUDGET, NONE);
  SPAN_EACH (reads, i) {
    const struct effect *read = effect_at(s, i);
    uint32_t found = last_overlap_in_loop(s, &s->writers, read, loop, NONE);
    if (found != NONE)
      return verdict_of_overlap(s, read, SAME_VALUES, found);
  }
  return LEGAL;
}

struct verdict why_uncertain(const struct snapshot *s, uint32_t op) {
  uint32_t from = certain_from(s, op), number = op_at(s, from)->block;
  const struct block *block = block_at(s, number);
  const struct region *region = region_at(s, block->region);
  if (from > block->ops.first) {
    uint32_t last = lower_bound(s->stops.items, 0, s->stops.count, from) - 1;
    return refuse(REASON_MAY_NOT_BE_REACHED, s->stops.items[last]);
  }
  if (block->dominator == NONE)
    return refuse(region->is_loop_body && !region->runs
                      ? REASON_LOOP_MAY_NOT_RUN
                      : REASON_MAY_NOT_BE_REACHED,
                  region->op);
  const struct block *before = block_at(s, block->dominator);
  uint32_t loop = loop_headed_by(s, block->dominator);
  uint32_t stop = first_stop(s, (struct span){before->ops.first, from});
  if (stop != NONE)
    return refuse(REASON_MAY_NOT_BE_REACHED, stop);
  uint32_t headed = loop_headed_by(s, number);
  return refuse(
      loop != NONE && body_start(s, loop) == from   ? REASON_LOOP_MAY_NOT_RUN
      : headed != NONE && !has_preheader(s, headed) ? REASON_NO_PREHEADER
                                                    : REASON_MAY_NOT_BE_REACHED,
      before->last);
}

struct verdict may_hoist(const struct hoisting *h, uint32_t op, uint32_t loop) {
  const struct snapshot *s = h->s;
  uint32_t does = op_at(s, op)->all, entrance = loop_at(s, loop)->entrance;
  const struct region *region = region_at(s, region_of(s, op));
  const struct region *target = region_around(s, loop_at(s, loop));
  struct verdict verdict = may_move(s, op);
  if (!is_legal(verdict))
    return verdict;
  if (!block_at(s, op_at(s, op)->block)->reachable || (does & DOES_JUMP))
    return refuse(REASON_MUST_STAY, op);
  if (does & DOES_CONVERGE)
    return refuse(REASON_CONVERGENT, first_that_does(s, op, DOES_CONVERGE));
  const struct region *nest = region_at(s, region->nest);
  if (nest->depth > target->depth)
    return refuse(REASON_NOT_DIRECTLY_IN_LOOP, nest->op);
  if (!is_legal(verdict = is_invariant(h, op, loop)))
    return verdict;
  if (does & DOES_THROW)
    return refuse(REASON_MAY_NOT_RETURN, first_that_does(s, op, DOES_THROW));
  if (does & (DOES_READ | DOES_DEPEND_ON_THREAD)) {
    if (region->domain != target->domain)
      return refuse(REASON_NOT_SEQUENTIAL, region_at(s, region->domain)->op);
    if (!is_legal(verdict = reads_survive_loop(s, op, loop)))
      return verdict;
  }
  if ((does & DOES_TRAP) &&
      (entrance == NONE || certain_from(s, op) > entrance) &&
      !is_in_known_memory(s, op))
    return why_uncertain(s, op);
  return entrance == NONE
             ? refuse(REASON_NO_PREHEADER, start_of(loop_at(s, loop)))
             : LEGAL;
}
