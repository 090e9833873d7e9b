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
  if (buffer->kind != BUFFER_PRIVATE)
    op->own |= DOES_SHOW;
  if (!is_on_buffer(effect) && (effect->does & DOES_CHANGE))
    op->own |= DOES_STOP;
}

/// An unknown terminator may be a `break`, and any unknown op may throw.
/// Outside sequential regions no path is followed that either could cut short.
static bool may_jump(const struct snapshot *s, uint32_t op) {
  const struct op *at = op_at(s, op);
  if (!(at->own & DOES_UNKNOWN) || (at->own & DOES_JUMP))
    return at->own & DOES_JUMP;
  const struct region *region = region_at(s, region_of(s, op));
  return region->in_handler ||
         (region->in_sequence &&
          (name_of(s, op)->traits & OpfxTraitTerminator) &&
          at->end == block_at(s, at->block)->ops.end);
}

static bool find_jumps(struct snapshot *s) {
  for (uint32_t op = 1; op < s->ops.count; op++)
    if (may_jump(s, op)) {
      op_at(s, op)->own |= DOES_JUMP;
      if (!VECTOR_PUSH(&s->jumps, op))
        return false;
    }
  return true;
}

/// What a nested op's doing adds to that of the op around it.
static uint16_t inherited(const struct snapshot *s, uint32_t op,
                          const struct op *parent) {
  uint16_t does = op_at(s, op)->all;
  uint16_t kept = DOES_CONVERGE | DOES_DEPEND_ON_THREAD | DOES_TRAP_UNSEEN |
                  DOES_LOOP_FOR_EVER | DOES_JUMP;
  if (parent->flags & OP_RECURSIVE)
    kept |= DOES_EFFECT | DOES_UNKNOWN | DOES_SYNC | DOES_MATTER | DOES_SHOW |
            DOES_STOP;
  if ((parent->flags & OP_TRAPS_RECURSIVELY) || (does & DOES_TRAP_UNSEEN))
    kept |= DOES_TRAP;
  return does & kept;
}

static void summarise_ops(struct snapshot *s) {
  for (uint32_t i = 0; i < s->regions.count; i++)
    region_at(s, i)->first_stop = NONE;
  for (uint32_t i = s->ops.count; i-- > 0;) {
    struct op *op = op_at(s, i);
    op->all |= op->own;
    if (!(op->all & DOES_TRAP))
      op->all &= ~DOES_LOOP_FOR_EVER;
    if (!i)
      break;
    struct region *region = region_at(s, region_of(s, i));
    op_at(s, region->op)->all |= inherited(s, i, op_at(s, region->op));
    if ((op->all & (DOES_STOP | DOES_LOOP_FOR_EVER)) &&
        op->block == region->blocks.first)
      region->first_stop = i;
  }
}

/// A region comes after the one around it.
static void find_nests(struct snapshot *s) {
  for (uint32_t i = 0; i < s->regions.count; i++) {
    struct region *region = region_at(s, i);
    region->nest = region->certain_nest = i;
    bool runs_once = region->flow == FLOW_BRANCH && region->runs;
    if (!region->is_loop_body &&
        !(runs_once && region_at(s, region->parent)->nest != region->parent))
      continue;
    const struct region *parent = region_at(s, region->parent);
    const struct op *loop = op_at(s, region->op);
    region->nest = parent->nest;
    if (region->runs && !(loop->own & DOES_STOP))
      region->certain_nest = loop->block == parent->blocks.first &&
                                     region->op <= parent->first_stop
                                 ? parent->certain_nest
                                 : region->parent;
  }
}

bool build_summaries(struct snapshot *s) {
  if (!find_jumps(s))
    return false;
  for (uint32_t i = 0; i < s->effects.count; i++)
    weigh_effect(s, effect_at(s, i));
  summarise_ops(s);
  find_nests(s);
  for (uint32_t i = 0; i < s->blocks.count; i++) {
    struct block *block = block_at(s, i);
    block->exits = !block->successor_count;
    if (!block->exits) {
      uint32_t last = ancestor_at_depth(s, block->ops.end - 1,
                                        region_at(s, block->region)->depth);
      block->exits = op_at(s, last)->own & DOES_UNKNOWN;
    }
  }
  return true;
}
