// Where terminators go, and with which values.

#include "analysis/build.h"

#include "mlir-c/Opfx/Terminator.h"

/// The last op of a block, with what its answer has set so far.
struct terminator_reply {
  struct snapshot *s;
  uint32_t op;
  struct block *block;
  OpfxDestination destination;
  bool is_finite;
};

static void take_terminator(const void *part, void *user) {
  const OpfxTerminator *terminator = part;
  struct terminator_reply *r = user;
  r->destination = terminator->destination;
  r->is_finite = terminator->isFinite;
  if (!span_size(r->block->successors))
    return;
  if (terminator->hasCondition)
    r->block->condition = operand_of(r->s, r->op, terminator->condition);
  for (intptr_t i = 0; i < terminator->numSuccessors; i++) {
    OpfxOperands passed = terminator->successors[i];
    struct edge *edge = edge_at(r->s, r->block->successors.first + i);
    edge->first_operand = passed.first;
    edge->segment = passed.segment;
    edge->is_variadic = passed.isVariadic && edge->segment == passed.segment;
  }
}

void note_terminator(struct snapshot *s, uint32_t op) {
  if (!op || !may_answer(name_of(s, op), SLOT_TERMINATOR))
    return;
  struct block *block = block_at(s, op_at(s, op)->block), elsewhere = {0};
  struct terminator_reply r = {s, op, block->last == op ? block : &elsewhere};
  struct describers by = describers_at(s, op, 1u << SLOT_TERMINATOR);
  enum answer answer =
      ask(op_at(s, op)->handle, &by, SLOT_TERMINATOR, take_terminator, &r);
  s->derived->provider_failed |= answer == ANSWER_FAILED;
  if (answer != ANSWER_KNOWN) {
    r.block->condition = NONE;
    SPAN_EACH (r.block->successors, i)
      *edge_at(s, i) =
          (struct edge){edge_at(s, i)->from, edge_at(s, i)->to, NONE};
    return;
  }
  if (r.is_finite)
    op_at(s, op)->flags |= OP_FINITE;
  if (r.destination != OpfxDestinationNext &&
      !(op_at(s, parent_of(s, op))->flags & OP_FUNCTION))
    op_at(s, op)->own |= DOES_JUMP | DOES_MATTER | DOES_SHOW | DOES_STOP |
                         DOES_TRAP | DOES_TRAP_UNSEEN;
}

/// An unknown terminator may be a `break`, and any unknown op may throw.
/// Outside sequential regions no path is followed that either could cut short.
static bool may_jump(const struct snapshot *s, uint32_t op) {
  const struct op *at = op_at(s, op);
  if (!(at->own & DOES_THROW) || (at->own & DOES_JUMP))
    return at->own & DOES_JUMP;
  const struct region *region = region_at(s, region_of(s, op));
  return region->in_handler ||
         (region->in_sequence &&
          (name_of(s, op)->traits & OpfxTraitTerminator) &&
          at->end == block_at(s, at->block)->ops.end);
}

bool build_jumps(struct snapshot *s) {
  for (uint32_t op = 1; op < s->ops.count; op++) {
    if (!(op_at(s, op)->own & (DOES_THROW | DOES_JUMP)))
      continue;
    if ((op_at(s, op)->own & DOES_THROW) && !VECTOR_PUSH(&s->throws, op))
      return false;
    if (!may_jump(s, op))
      continue;
    op_at(s, op)->own |= DOES_JUMP;
    if (!VECTOR_PUSH(&s->jumps, op))
      return false;
  }
  // A jump may bring values of its own to the ops that it leaves.
  for (uint32_t i = 0; s->jumps.count && i < s->regions.count; i++)
    if (region_at(s, i)->control != NONE &&
        first_jump(s, region_at(s, i)->ops) != NONE)
      s->controls.items[region_at(s, i)->control].passes_values = false;
  return true;
}
