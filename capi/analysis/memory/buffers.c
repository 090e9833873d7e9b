// What each value refers to, and which buffers escape.

#include "analysis/build.h"

#include "analysis/ir/reach.h"
#include "interfaces/types.h"
#include "mlir-c/Opfx/Arithmetic.h"
#include "mlir-c/Opfx/Function.h"

uint32_t buffer_add(struct snapshot *s, enum buffer_kind kind, uint32_t root) {
  uint32_t number = s->buffers.count;
  return VECTOR_PUSH(&s->buffers,
                     (struct buffer){kind, root, NONE, NONE, NONE, NONE})
             ? number
             : NONE;
}

uint32_t buffer_of_value(struct snapshot *s, uint32_t value) {
  if (value_at(s, value)->buffer == NONE)
    value_at(s, value)->buffer = buffer_add(s, BUFFER_POINTEE, value);
  return value_at(s, value)->buffer;
}

void buffer_make_exclusive(struct buffer *buffer) {
  if (buffer->kind == BUFFER_ARGUMENT ||
      buffer->kind == BUFFER_DISTINCT_ARGUMENT)
    buffer->kind = BUFFER_EXCLUSIVE;
  else if (buffer->kind != BUFFER_CONSTANT && buffer->symbol != NONE)
    buffer->kind = BUFFER_NAMED;
}

struct parameters {
  struct snapshot *s;
  uint32_t op;
};

static void take_function(const void *part, void *user) {
  const OpfxFunctionInfo *function = part;
  struct parameters *p = user;
  struct snapshot *s = p->s;
  op_at(s, p->op)->flags |= OP_FUNCTION;
  struct span blocks = region_at(s, op_at(s, p->op)->first_region)->blocks;
  if (!span_size(blocks) || !(name_of(s, p->op)->traits & OpfxTraitIsolated))
    return;
  struct span parameters = block_at(s, blocks.first)->arguments;
  SPAN_EACH (parameters, value) {
    value_at(s, value)->is_undeclared_name = true;
    value_at(s, value)->buffer = buffer_add(s, BUFFER_ARGUMENT, value);
    s->derived->out_of_memory |= value_at(s, value)->buffer == NONE;
  }
  for (intptr_t i = 0; !s->derived->out_of_memory && i < function->numNoalias;
       i++) {
    uint32_t value = parameters.first + function->noalias[i];
    // On a memref the mark is a promise about the other parameters alone.
    buffer_at(s, value_at(s, value)->buffer)->kind =
        bridge_type_is_memref(type_of(s, value)) ? BUFFER_DISTINCT_ARGUMENT
                                                 : BUFFER_EXCLUSIVE;
  }
}

bool note_function(struct builder *b, uint32_t op) {
  struct snapshot *s = b->s;
  const struct op_name *name = name_of(s, op);
  if (may_answer(name, SLOT_FUNCTION))
    s->derived->provider_failed |=
        ask(op_at(s, op)->handle, &name->by, SLOT_FUNCTION, take_function,
            &(struct parameters){s, op}) == ANSWER_FAILED;
  return !s->derived->out_of_memory;
}

uint32_t buffer_allocate(struct snapshot *s, uint32_t result) {
  struct value *value = value_at(s, result);
  if (value->buffer != NONE)
    return value->buffer;
  value->buffer = buffer_add(s, BUFFER_PRIVATE, result);
  uint32_t op = value->owner;
  if (value->buffer != NONE &&
      (!op || !is_ordered(s, op_at(s, op)->block) ||
       bridge_type_has_memory_space(mlirValueGetType(value->handle)))) {
    struct buffer *buffer = buffer_at(s, value->buffer);
    buffer->escape = op;
    buffer->escape_from = 0;
    buffer->is_kept = true;
  } else if (value->buffer != NONE) {
    buffer_at(s, value->buffer)->is_only_stored = true;
  }
  return value->buffer;
}

/// A global has a buffer in each function, which may know more about it than
/// the others do.
uint32_t buffer_of_global(struct builder *b, uint32_t op, uint32_t number) {
  struct snapshot *s = b->s;
  if (number == NONE || !symbol_at(b->program, number)->global.size)
    return BUFFER_ANY_GLOBAL;
  uint32_t function = op ? region_at(s, region_of(s, op))->function : 0;
  uint64_t key = (uint64_t)function << 32 | number;
  uint32_t hash = hash_word(0, key);
  TABLE_EACH (&b->globals, hash, i)
    if (buffer_at(s, i)->symbol == number &&
        buffer_at(s, i)->function == function)
      return i;
  const OpfxGlobal *global = &symbol_at(b->program, number)->global;
  uint32_t buffer = buffer_add(s,
                               global->isConstant   ? BUFFER_CONSTANT
                               : global->isExternal ? BUFFER_ANY_GLOBAL
                                                    : BUFFER_GLOBAL,
                               NONE);
  if (buffer == NONE || !table_insert(&b->globals, hash, buffer))
    return NONE;
  struct buffer *added = buffer_at(s, buffer);
  added->symbol = number;
  added->definition = symbol_at(b->program, number)->op;
  added->function = function;
  added->is_external = global->isExternal;
  added->holds = global->type;
  added->count = !global->isExternal;
  return buffer;
}

//===----------------------------------------------------------------------===//
// Escapes
//===----------------------------------------------------------------------===//

/// A position before which nothing runs after `op`, in one run of its function.
static uint32_t first_after(const struct snapshot *s, uint32_t op) {
  enum { MOST_WIDENINGS = 4 };
  uint32_t position = op;
  for (; op && !(op_at(s, op)->flags & OP_FUNCTION); op = parent_of(s, op)) {
    const struct region *region = region_at(s, region_of(s, op));
    uint32_t block = op_at(s, op)->block;
    if (!is_ordered(s, block))
      position = region->ops.first;
    for (int i = 0; region->has_cycle; i++) {
      uint32_t least =
          reach_of(s, (struct span){block, region->blocks.end}, FORWARD).least;
      if (least > block || (i && least == block))
        break;
      block = i < MOST_WIDENINGS ? least : region->blocks.first;
      if (block_at(s, block)->ops.first < position)
        position = block_at(s, block)->ops.first;
    }
    if (region->flow != FLOW_BRANCH && region->op &&
        !(op_at(s, region->op)->flags & OP_FUNCTION))
      position = region->op;
  }
  return position;
}

/// Whether a result or a block argument of the op might refer to an operand
/// without saying so.
static bool may_hand_out_alias(const struct snapshot *s, uint32_t op) {
  if (op_at(s, op)->flags & OP_MAY_LEAK)
    SPAN_EACH (results_of(s, op), result)
      if (!value_at(s, result)->has_origin &&
          !(type_traits_of(s, result) & TYPE_PLAIN))
        return true;
  SPAN_EACH (regions_of(s, op), region)
    SPAN_EACH (region_at(s, region)->blocks, block)
      SPAN_EACH (block_at(s, block)->arguments, argument)
        if (!(type_traits_of(s, argument) & TYPE_PLAIN))
          return true;
  return false;
}

static bool is_comparison(const struct snapshot *s, uint32_t op) {
  if (!only_computes(s, op))
    return false;
  uint8_t kind = definition_of(s, op_at(s, op)->first_result).kind;
  return kind == OpfxOperatorEq || kind == OpfxOperatorNe ||
         kind == OpfxOperatorSlt || kind == OpfxOperatorSle ||
         kind == OpfxOperatorUlt || kind == OpfxOperatorUle;
}

static bool is_return(const struct snapshot *s, uint32_t op) {
  const struct block *block = block_at(s, op_at(s, op)->block);
  return block->last == op && !span_size(block->successors) &&
         (op_at(s, parent_of(s, op))->flags & OP_FUNCTION) &&
         only_branches(s, op);
}

static bool is_harmless(const struct snapshot *s, uint32_t op, uint8_t use) {
  const struct op *user = op_at(s, op);
  if ((use & USE_CAPTURE) ||
      ((user->own & DOES_UNKNOWN) && !(user->flags & OP_CALL)))
    return false;
  return use & USE_MERGE ? true
         : use           ? !may_hand_out_alias(s, op)
                         : is_comparison(s, op);
}

static void note_use(struct snapshot *s, uint32_t op, struct buffer *buffer,
                     uint8_t use) {
  const struct region *used = region_at(s, region_of(s, op));
  uint32_t home = buffer->root == NONE ? NONE : position_of(s, buffer->root);
  bool is_at_home = home == NONE || !home ||
                    used->domain == region_at(s, region_of(s, home))->domain;
  uint32_t escape = op;
  if (is_harmless(s, op, use)) {
    if (is_at_home)
      return;
    escape = region_at(s, used->domain)->op;
  }
  buffer->is_only_stored &= is_at_home && (use & USE_STORED);
  buffer->is_kept |= escape != op || !is_return(s, op);
  if (buffer->escape == NONE)
    buffer->escape = escape;
}

static bool may_escape(const struct buffer *buffer) {
  return (!buffer->is_kept || buffer->is_only_stored) &&
         buffer->kind != BUFFER_POINTEE && buffer->kind != BUFFER_CHOICE &&
         (buffer->root != NONE || buffer->symbol != NONE);
}

static void settle_buffer(const struct builder *b, struct buffer *buffer) {
  const struct snapshot *s = b->s;
  // The other threads of a kernel have the same parameters.
  bool is_shared =
      buffer->kind == BUFFER_EXCLUSIVE &&
      (!position_of(s, buffer->root) ||
       region_at(s, region_of(s, position_of(s, buffer->root)))->in_kernel ||
       bridge_type_has_memory_space(type_of(s, buffer->root)));
  buffer->is_only_stored &= !b->has_second_return;
  if (b->has_second_return && buffer->kind == BUFFER_PRIVATE &&
      buffer->escape == NONE)
    buffer->escape = value_at(s, buffer->root)->owner;
  if (b->has_second_return || is_shared)
    buffer->escape_from = 0;
  else if (buffer->escape == NONE)
    return;
  if (buffer->kind == BUFFER_NAMED)
    buffer->kind = buffer->is_external ? BUFFER_ANY_GLOBAL : BUFFER_GLOBAL;
  if (buffer->kind != BUFFER_PRIVATE && buffer->kind != BUFFER_EXCLUSIVE)
    return;
  buffer->kind =
      buffer->kind == BUFFER_PRIVATE ? BUFFER_ESCAPED : BUFFER_CAPTURED;
  if (buffer->escape_from == NONE)
    buffer->escape_from = first_after(s, buffer->escape);
}

static void note_free(const struct snapshot *s, const struct effect *effect) {
  struct buffer *buffer = buffer_at(s, effect->buffer);
  if (!is_allocation(buffer) || buffer->freed_from != NONE)
    return;
  // Going round a loop from the allocation's own block makes a new buffer.
  buffer->freed_from = op_at(s, effect->op)->block ==
                               op_at(s, value_at(s, buffer->root)->owner)->block
                           ? effect->op
                           : first_after(s, effect->op);
}

void settle_escapes(struct builder *b) {
  struct snapshot *s = b->s;
  for (uint32_t op = 1; op < s->ops.count; op++)
    SPAN_EACH (operands_of(s, op), i) {
      uint32_t buffer = value_at(s, s->operands.items[i])->buffer;
      if (buffer != NONE && may_escape(buffer_at(s, buffer)))
        note_use(s, op, buffer_at(s, buffer), b->uses.items[i]);
    }
  for (uint32_t i = BUFFER_KIND_COUNT; i < s->buffers.count; i++)
    settle_buffer(b, buffer_at(s, i));
  for (uint32_t i = 0; i < s->effects.count; i++)
    if (effect_at(s, i)->does == DOES_FREE)
      note_free(s, effect_at(s, i));
}
