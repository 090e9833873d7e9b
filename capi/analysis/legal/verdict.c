#include "analysis/legal/verdict.h"

struct verdict verdict_of_overlap(const struct snapshot *s,
                                  const struct effect *probe,
                                  uint32_t same_before, uint32_t found) {
  if (found == NONE)
    return LEGAL;
  const struct effect *effect = effect_at(s, found);
  if (is_erased(s, effect->op) || !may_overlap(s, probe, effect, same_before))
    return refuse(REASON_BUDGET, NONE);
  return refuse(is_sync(effect) ? REASON_SYNCHRONISES
                : (op_at(s, effect->op)->own & DOES_UNKNOWN) &&
                        !has_target(effect)
                    ? REASON_UNKNOWN_EFFECTS
                : effect->does == DOES_FREE ? REASON_FREED
                : effect->does == DOES_READ ? REASON_READ
                                            : REASON_WRITTEN,
                effect->op);
}

struct verdict may_move(const struct snapshot *s, uint32_t op) {
  const struct op *moved = op_at(s, op);
  if (!(moved->flags & OP_PINNED) && !(moved->all & (DOES_EFFECT & ~DOES_READ)))
    return LEGAL;
  // Whether an op with regions would move, were one of its ops described, is
  // anyone's guess; so only an op without them has unknown effects as a reason.
  bool unknown = (moved->own & DOES_UNKNOWN) && moved->end == op + 1 &&
                 results_of(s, op).first < results_of(s, op).end;
  return refuse(unknown ? REASON_UNKNOWN_EFFECTS : REASON_MUST_STAY, op);
}

struct verdict reads_survive(const struct snapshot *s,
                             const struct effect *reads, size_t count,
                             struct span ops) {
  struct span others = effects_in(s, ops);
  if (others.first == others.end)
    return LEGAL;
  if (count > MOST_READS)
    return refuse(REASON_BUDGET, NONE);
  for (size_t i = 0; i < count; i++) {
    uint32_t found =
        last_overlap(s, &s->writers, &reads[i], SAME_VALUES, others);
    if (found != NONE)
      return verdict_of_overlap(s, &reads[i], SAME_VALUES, found);
  }
  return LEGAL;
}
