// What an op does with all that is in it.

#include "analysis/build.h"

/// Adds what an effect means for its op, now that escapes are known.
static void weigh_effect(struct snapshot *s, const struct effect *effect) {
  struct op *op = op_at(s, effect->op);
  const struct buffer *buffer = buffer_at(s, effect->buffer);
  // A result that may be new or a view has no known buffer.
  bool may_be_new = is_allocation(buffer) || (buffer->kind == BUFFER_POINTEE &&
                                              effect->does == DOES_ALLOCATE);
  bool is_own_allocation =
      may_be_new && span_has(results_of(s, effect->op), buffer->root);
  if (effect->does == DOES_READ || is_own_allocation)
    return;
  op->own |= DOES_MATTER;
  if (!buffer->is_only_stored)
    op->own |= DOES_SHOW;
  // Whether a call may stop is known from its callee.
  if (!is_on_buffer(effect) && (effect->does & DOES_CHANGE) &&
      !((op->flags & OP_CALL) &&
        (effect->buffer == BUFFER_CALLED || effect->buffer == BUFFER_POINTEE)))
    op->own |= DOES_STOP;
}

/// What a nested op's doing adds to that of the op around it.
static uint16_t inherited(const struct snapshot *s, uint32_t op,
                          const struct op *parent) {
  uint16_t does = op_at(s, op)->all;
  uint16_t kept = DOES_CONVERGE | DOES_DEPEND_ON_THREAD | DOES_TRAP_UNSEEN |
                  DOES_LOOP_FOR_EVER | DOES_JUMP;
  if (parent->flags & OP_RECURSIVE)
    kept |= DOES_EFFECT | DOES_UNKNOWN | DOES_SYNC | DOES_MATTER | DOES_SHOW |
            DOES_STOP | DOES_THROW;
  if ((parent->flags & OP_TRAPS_RECURSIVELY) || (does & DOES_TRAP_UNSEEN))
    kept |= DOES_TRAP;
  return does & kept;
}

void summarise_ops(struct snapshot *s) {
  for (uint32_t i = 0; i < s->effects.count; i++)
    weigh_effect(s, effect_at(s, i));
  for (uint32_t i = s->ops.count; i-- > 0;) {
    struct op *op = op_at(s, i);
    op->all |= op->own;
    if (!(op->all & DOES_TRAP))
      op->all &= ~DOES_LOOP_FOR_EVER;
    if (!i)
      break;
    struct op *parent = op_at(s, parent_of(s, i));
    parent->all |= inherited(s, i, parent);
  }
}
