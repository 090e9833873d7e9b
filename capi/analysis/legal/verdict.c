#include "analysis/legal/verdict.h"

/// An op that reads more than this stays where it is.
enum { MOST_READS = 256 };

struct verdict verdict_of_overlap(const struct snapshot *s,
                                  const struct effect *probe,
                                  enum precision precision, uint32_t found) {
  if (found == NONE)
    return LEGAL;
  const struct effect *effect = effect_at(s, found);
  if (is_erased(s, effect->op) || !may_overlap(s, probe, effect, precision))
    return refuse(REASON_BUDGET, NONE);
  return refuse(is_sync(effect) ? REASON_SYNCHRONISES
                : op_at(s, effect->op)->own & DOES_UNKNOWN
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

struct verdict reads_survive(const struct snapshot *s, uint32_t op,
                             struct span ops) {
  struct span reads = effects_in(s, extent_of(s, op));
  struct span others = effects_in(s, ops);
  if (others.first == others.end)
    return LEGAL;
  if (reads.end - reads.first > MOST_READS)
    return refuse(REASON_BUDGET, NONE);
  SPAN_EACH (reads, i) {
    const struct effect *read = effect_at(s, i);
    uint32_t found = last_overlap(s, &s->writers, read, BY_ELEMENT, others);
    if (found != NONE)
      return verdict_of_overlap(s, read, BY_ELEMENT, found);
  }
  return LEGAL;
}
