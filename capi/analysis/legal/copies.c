#include "analysis/legal/copies.h"

#include "analysis/legal/reuse.h"

/// The read of an op that copies a whole buffer to `target`, or null.
static const struct effect *read_of_copy(const struct snapshot *s,
                                         const struct effect *write,
                                         uint32_t target) {
  if (!write->is_whole || write->size || write->value != target ||
      is_erased(s, write->op))
    return NULL;
  SPAN_EACH (effects_of(s, write->op), i)
    if (effect_at(s, i)->is_whole && effect_at(s, i)->does == DOES_READ)
      return effect_at(s, i);
  return NULL;
}

/// An op that also asks about the buffer, or views it, could tell the two
/// apart; and one that names an alignment may need the copy's.
static bool only_reads_contents(const struct snapshot *s,
                                const struct effect *read) {
  uint32_t uses = 0, op = read->op;
  SPAN_EACH (operands_of(s, op), i)
    uses += value_at(s, s->operands.items[i])->buffer == read->buffer;
  SPAN_EACH (results_of(s, op), result)
    if (value_at(s, result)->has_origin)
      return false;
  return uses == 1 && !(op_at(s, op)->flags & (OP_PINNED | OP_CALL)) &&
         !bridge_op_attribute(op_at(s, op)->handle, STR("alignment")).ptr;
}

const struct effect *source_of_copy(const struct snapshot *s,
                                    const struct effect *read,
                                    const uint32_t *redirected) {
  if (read->does != DOES_READ || kind_of(s, read) != BUFFER_PRIVATE ||
      !is_ordered(s, op_at(s, read->op)->block))
    return NULL;
  struct effect any = effect_on(read->buffer, read->op, DOES_READ);
  uint32_t found = last_overlap(s, &s->writers, &any, SAME_VALUES,
                                effects_in(s, (struct span){0, read->op}));
  const struct effect *source =
      found == NONE ? NULL : read_of_copy(s, effect_at(s, found), read->value);
  if (!source)
    return NULL;
  uint32_t copy = source->op;
  if (redirected[source - s->effects.items])
    source = effect_at(s, redirected[source - s->effects.items] - 1);
  if (source->buffer == read->buffer ||
      type_of(s, source->value).ptr != type_of(s, read->value).ptr ||
      source->resource != read->resource ||
      !span_has(dominated_by(s, copy), read->op) ||
      !only_reads_contents(s, read))
    return NULL;
  struct span own = effects_in(s, extent_of(s, read->op));
  const struct effect probes[] = {any, *source};
  for (size_t i = 0; i < 2; i++)
    if (last_overlap(s, &s->writers, &probes[i], SAME_VALUES, own) != NONE)
      return NULL;
  return is_legal(is_unchanged(s, probes, 2, copy, read->op)) ? source : NULL;
}
