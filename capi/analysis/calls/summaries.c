// What a function does, as its callers see it.

#include "analysis/calls/program.h"

#include "analysis/ir/changes.h"
#include "interfaces/conventions.h"
#include "registry/resource.h"

#include <string.h>

/// Past this many, the effects on a global are on any global. A summary that
/// then still has no room is given up.
enum { MOST_NAMED = 96, MOST_EFFECTS = 128 };

struct summariser {
  const struct snapshot *s;
  struct span parameters;
  struct summary summary;
  struct summary_effect effects[MOST_EFFECTS];
  bool gave_up, lets_global_escape;
};

static void add(struct summariser *z, struct summary_effect added) {
  for (uint32_t i = 0; i < z->summary.count; i++) {
    struct summary_effect *known = &z->effects[i];
    if (known->kind == added.kind && known->index == added.index &&
        known->resource.ptr == added.resource.ptr) {
      known->does |= added.does;
      return;
    }
  }
  if (z->summary.count == MOST_EFFECTS)
    z->gave_up = true;
  else
    z->effects[z->summary.count++] = added;
}

static void add_on(struct summariser *z, const struct effect *effect,
                   uint32_t number) {
  const struct buffer *buffer = buffer_at(z->s, number);
  struct summary_effect added = {
      buffer->kind, 0, z->s->resources.items[effect->resource], effect->does};
  if (is_allocation(buffer) || buffer->kind == BUFFER_CONSTANT)
    return;
  if (span_has(z->parameters, buffer->root) &&
      buffer->root - z->parameters.first < MOST_PARAMETERS) {
    added.kind = BUFFER_ARGUMENT;
    added.index = buffer->root - z->parameters.first;
  } else if (buffer->symbol != NONE) {
    bool has_room = z->summary.count < MOST_NAMED;
    added.kind = has_room ? BUFFER_GLOBAL : BUFFER_ANY_GLOBAL;
    added.index = has_room ? buffer->symbol : 0;
  } else if (buffer->root != NONE || buffer->kind == BUFFER_POINTEE) {
    added.kind = buffer->kind == BUFFER_POINTEE && !z->lets_global_escape
                     ? BUFFER_POINTEE
                     : BUFFER_CALLED;
  }
  add(z, added);
}

static void add_effect(struct summariser *z, const struct effect *effect) {
  const struct snapshot *s = z->s;
  const struct buffer *buffer = buffer_at(s, effect->buffer);
  if (effect->does == DOES_ALLOCATE && buffer->kind == BUFFER_STATE &&
      resource_is_hint(s->resources.items[effect->resource]))
    return;
  // Two calls that let a new buffer out differ, whatever else they do.
  if (effect->does == DOES_ALLOCATE && buffer->kind != BUFFER_STATE) {
    if (buffer->kind != BUFFER_PRIVATE &&
        !(z->summary.returns_new && is_allocation(buffer) && !buffer->is_kept))
      add(z, (struct summary_effect){BUFFER_CALLED, .does = DOES_ALLOCATE});
    return;
  }
  if (buffer->kind != BUFFER_CHOICE)
    add_on(z, effect, effect->buffer);
  SPAN_EACH (buffer->choices, i)
    add_on(z, effect, s->choices.items[i]);
}

/// The buffer of the one value that each way out returns; or NONE.
static uint32_t returned_buffer(const struct snapshot *s) {
  uint32_t buffer = NONE;
  SPAN_EACH (region_at(s, 0)->blocks, i) {
    const struct block *block = block_at(s, i);
    if (!block->exits || !block->reachable)
      continue;
    if (block->last == NONE || span_size(operands_of(s, block->last)) != 1 ||
        !only_branches(s, block->last))
      return NONE;
    uint32_t its = value_at(s, operand_of(s, block->last, 0))->buffer;
    if (its == NONE || (buffer != NONE && its != buffer))
      return NONE;
    buffer = its;
  }
  return s->jumps.count || buffer == NONE || buffer_at(s, buffer)->is_kept
             ? NONE
             : buffer;
}

static void find_captures(struct summariser *z, bool is_recursive) {
  const struct snapshot *s = z->s;
  uint32_t returned = is_recursive ? NONE : returned_buffer(s);
  z->summary.returns_new =
      returned != NONE && is_allocation(buffer_at(s, returned));
  SPAN_EACH (z->parameters, value) {
    uint32_t buffer = value_at(s, value)->buffer;
    uint32_t index = value - z->parameters.first;
    z->gave_up |= index >= MOST_PARAMETERS &&
                  is_copied_argument(op_at(s, 0)->handle, index);
    if (index >= MOST_PARAMETERS || buffer == NONE)
      continue;
    // The call reads what it copies, whatever the body does with the copy.
    if (is_copied_argument(op_at(s, 0)->handle, index)) {
      add(z, (struct summary_effect){BUFFER_ARGUMENT, index,
                                     s->resources.items[0], DOES_READ});
      z->summary.uncaptured |= (uint64_t)1 << index;
      continue;
    }
    if (buffer == returned)
      z->summary.returned = index;
    if (buffer == returned || buffer_at(s, buffer)->escape == NONE)
      z->summary.uncaptured |= (uint64_t)1 << index;
  }
}

static void find_effects(struct summariser *z) {
  const struct snapshot *s = z->s;
  uint16_t does = 0;
  for (uint32_t op = 1; op < s->ops.count; op = op_at(s, op)->end)
    does |= op_at(s, op)->all;
  z->gave_up |= (does & DOES_SYNC) != 0;
  z->summary.does |= does & (DOES_UNKNOWN | DOES_CONVERGE | DOES_THROW |
                             DOES_DEPEND_ON_THREAD);
  if (does & DOES_LOOP_FOR_EVER)
    z->summary.does |= DOES_THROW;
  for (uint32_t op = 1; op < s->ops.count && !z->gave_up;
       op = op_at(s, op)->flags & OP_RECURSIVE ? op + 1 : op_at(s, op)->end)
    SPAN_EACH (effects_of(s, op), i)
      add_effect(z, effect_at(s, i));
}

static bool are_equal(const struct summary *a, const struct summary *b) {
  bool equal = a->count == b->count && a->does == b->does &&
               a->uncaptured == b->uncaptured;
  // A callee's effects may come in another order than the last time.
  for (uint32_t i = 0; equal && i < a->count; i++) {
    const struct summary_effect *x = &a->effects[i], *y = b->effects;
    while (y < b->effects + b->count &&
           (x->kind != y->kind || x->index != y->index || x->does != y->does ||
            x->resource.ptr != y->resource.ptr))
      y++;
    equal = y < b->effects + b->count;
  }
  return equal;
}

bool summarise_function(struct program *program, uint32_t function,
                        const struct snapshot *s, bool is_recursive,
                        bool *changed) {
  struct symbol *symbol = symbol_at(program, function);
  if (!symbol->runs_its_body)
    return true;
  struct summariser z = {
      s,
      entry_block(s, 0)->arguments,
      {.does = is_recursive ? DOES_THROW : 0, .returned = NONE}};
  z.summary.effects = z.effects;
  for (uint32_t i = BUFFER_KIND_COUNT; i < s->buffers.count; i++)
    z.lets_global_escape |=
        buffer_at(s, i)->symbol != NONE && buffer_at(s, i)->escape != NONE;
  // Each thread may have such a global to itself.
  if (z.lets_global_escape)
    z.summary.does |= DOES_DEPEND_ON_THREAD;
  find_captures(&z, is_recursive);
  find_effects(&z);
  z.gave_up |= region_at(s, 0)->order != ORDER_CONTROL_FLOW ||
               region_at(s, 0)->is_kernel || (op_at(s, 0)->flags & OP_SEALED);
  *changed |= symbol->has_summary == z.gave_up ||
              (!z.gave_up && !are_equal(&symbol->summary, &z.summary));
  symbol->summary = z.summary;
  symbol->summary.effects = arena_copy(&program->arena, z.effects,
                                       z.summary.count * sizeof *z.effects);
  symbol->has_summary = !z.gave_up && symbol->summary.effects;
  symbol->synchronises = z.gave_up;
  return symbol->summary.effects;
}
