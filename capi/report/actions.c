#include "report/actions.h"

#include "analysis/legal/speculation.h"
#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/Opfx/Call.h"
#include "registry/resource.h"

struct tracing {
  struct lowered *l;
  const struct snapshot *s;
  struct span body;
  /// What is stored in any local allocation, and passed to any block or region.
  struct provenance stored, passed;
  bool writes_local, changed;
  action_list *actions;
};

static struct provenance join(struct provenance a, struct provenance b) {
  return (struct provenance){a.direct | b.direct, a.loaded | b.loaded,
                             a.places | b.places};
}

static void widen(struct tracing *t, struct provenance *known,
                  struct provenance more) {
  t->changed |= (more.direct & ~known->direct) ||
                (more.loaded & ~known->loaded) ||
                (more.places & ~known->places);
  *known = join(*known, more);
}

static bool is_pointer(const struct snapshot *s, uint32_t value) {
  return may_refer_to_memory(type_of(s, value));
}

//===----------------------------------------------------------------------===//
// Parameters
//===----------------------------------------------------------------------===//

static uint32_t count_separators(MlirBlock block, intptr_t end) {
  uint32_t count = 0;
  for (intptr_t i = 0; i < end; i++)
    count += is_separator(mlirValueGetType(mlirBlockGetArgument(block, i)));
  return count;
}

/// False if it cannot be told what has become of each buffer.
static bool trace_parameters(struct tracing *t, const struct probe *probe,
                             const struct block *entry) {
  MlirBlock before = mlirOperationGetBlock(probe->copy), after = entry->handle;
  intptr_t count = mlirBlockGetNumArguments(after);
  bool is_separated =
      count_separators(after, count) ==
      count_separators(before, mlirBlockGetNumArguments(before));
  if (!is_separated && count != mlirBlockGetNumArguments(before))
    return false;
  for (intptr_t i = 0; i < count; i++) {
    uint32_t value = entry->arguments.first + i;
    uint32_t separators = count_separators(after, i);
    struct provenance *of = &t->l->provenances[value];
    for (uint32_t k = 0; k < probe->buffer_count; k++) {
      intptr_t parameter = probe->buffers[k].parameter;
      if (is_separated ? separators == count_separators(before, parameter) &&
                             !is_separator(type_of(t->s, value))
                       : i == parameter)
        of->direct = (uint64_t)1 << k;
    }
    if (!of->direct && is_pointer(t->s, value))
      of->places = PLACE_VALUE;
  }
  return true;
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

static uint8_t place_of_buffer(const struct buffer *buffer) {
  return is_allocation(buffer)             ? PLACE_LOCAL
         : buffer->kind == BUFFER_CONSTANT ? PLACE_CONSTANT
         : buffer->symbol != NONE || buffer->kind == BUFFER_ANY_GLOBAL
             ? PLACE_GLOBAL
             : 0;
}

static struct provenance target_of(const struct tracing *t,
                                   const struct effect *effect) {
  if (effect->value != NONE)
    return t->l->provenances[effect->value];
  return (struct provenance){
      .places = effect->buffer == BUFFER_STATE
                    ? PLACE_GLOBAL
                    : place_of_buffer(buffer_at(t->s, effect->buffer))};
}

static struct provenance contents_of(const struct tracing *t,
                                     struct provenance of) {
  struct provenance contents = {0, of.direct | of.loaded};
  if (of.places & ~PLACE_LOCAL)
    contents.places = PLACE_VIA_GLOBAL;
  return of.places & PLACE_LOCAL ? join(contents, t->stored) : contents;
}

/// A subscript does not say where an address points, but a number that is made
/// into an address does.
static struct provenance inputs_of(const struct tracing *t, uint32_t op) {
  struct provenance pointers = {0}, numbers = {0};
  bool has_pointer = false;
  SPAN_EACH (operands_of(t->s, op), i) {
    uint32_t value = t->s->operands.items[i];
    struct provenance *into = is_pointer(t->s, value) ? &pointers : &numbers;
    *into = join(*into, t->l->provenances[value]);
    has_pointer |= into == &pointers;
  }
  return has_pointer ? pointers : numbers;
}

static struct provenance read_by(const struct tracing *t, uint32_t op) {
  struct provenance read = {0};
  SPAN_EACH (effects_of(t->s, op), i)
    if (effect_at(t->s, i)->does & DOES_READ)
      read = join(read, contents_of(t, target_of(t, effect_at(t->s, i))));
  return read;
}

/// What a write may put in memory.
static struct provenance written_by(const struct tracing *t,
                                    const struct effect *write) {
  if (write->access == NONE)
    return write->is_whole
               ? read_by(t, write->op)
               : join(read_by(t, write->op), inputs_of(t, write->op));
  uint32_t data = access_at(t->s, write->access)->data;
  return is_pointer(t->s, data) ? t->l->provenances[data]
                                : (struct provenance){0};
}

static struct provenance result_of_op(const struct tracing *t, uint32_t op,
                                      uint32_t result) {
  const struct snapshot *s = t->s;
  const struct buffer *buffer = buffer_at(s, value_at(s, result)->buffer);
  if (place_of_buffer(buffer))
    return (struct provenance){.places = place_of_buffer(buffer)};
  if (buffer->root != result && buffer->root != NONE)
    return t->l->provenances[buffer->root];
  if (exact_effect_of(s, op))
    return read_by(t, op);
  struct provenance made = join(inputs_of(t, op), read_by(t, op));
  return span_size(regions_of(s, op)) ? join(made, t->passed) : made;
}

static bool is_exit(const struct tracing *t, uint32_t op) {
  const struct block *block = block_at(t->s, op_at(t->s, op)->block);
  return block->last == op && !span_size(block->successors) &&
         parent_of(t->s, op) == t->body.first - 1;
}

static void trace_op(struct tracing *t, uint32_t op) {
  const struct snapshot *s = t->s;
  const struct block *block = block_at(s, op_at(s, op)->block);
  if (block->ops.first == op && op != t->body.first)
    SPAN_EACH (block->arguments, argument)
      if (is_pointer(s, argument))
        widen(t, &t->l->provenances[argument], t->passed);
  if (span_size(regions_of(s, op)) || (block->last == op && !is_exit(t, op)))
    SPAN_EACH (operands_of(s, op), i)
      if (is_pointer(s, s->operands.items[i]))
        widen(t, &t->passed, t->l->provenances[s->operands.items[i]]);
  SPAN_EACH (effects_of(s, op), i) {
    const struct effect *effect = effect_at(s, i);
    if ((effect->does & DOES_WRITE) &&
        (target_of(t, effect).places & PLACE_LOCAL)) {
      t->writes_local = true;
      widen(t, &t->stored, written_by(t, effect));
    }
  }
  SPAN_EACH (results_of(s, op), result)
    widen(t, &t->l->provenances[result], result_of_op(t, op, result));
}

//===----------------------------------------------------------------------===//
// Actions
//===----------------------------------------------------------------------===//

static void add_action(struct tracing *t, struct action action) {
  report_has(t->l->r, VECTOR_PUSH(t->actions, action));
}

static bool is_only(struct provenance of, uint8_t places) {
  return !of.direct && !of.loaded && of.places && !(of.places & ~places);
}

static bool is_hint(const struct snapshot *s, const struct effect *effect) {
  return effect->resource &&
         resource_is_hint(s->resources.items[effect->resource]);
}

static void add_captures(struct tracing *t, const struct effect *write) {
  const struct snapshot *s = t->s;
  if (write->access != NONE || write->is_whole) {
    struct provenance kept = written_by(t, write);
    if (kept.direct)
      add_action(t, (struct action){ACTION_CAPTURE, write->op, {kept.direct}});
    return;
  }
  SPAN_EACH (operands_of(s, write->op), i) {
    uint32_t value = s->operands.items[i];
    const struct buffer *buffer = buffer_at(s, value_at(s, value)->buffer);
    // The analysis also takes a result that may be an alias for an escape.
    if (buffer->escape == write->op && t->l->provenances[value].direct)
      add_action(t, (struct action){ACTION_CAPTURE,
                                    write->op,
                                    {t->l->provenances[value].direct},
                                    span_size(results_of(s, write->op)) > 0});
  }
}

static void add_effect(struct tracing *t, const struct effect *effect) {
  struct action action = {effect->does == DOES_READ    ? ACTION_READ
                          : effect->does == DOES_WRITE ? ACTION_WRITE
                                                       : ACTION_FREE,
                          effect->op, target_of(t, effect)};
  if (is_sync(effect)) {
    add_action(t, (struct action){ACTION_SYNCHRONISE, effect->op});
    return;
  }
  if (effect->does == DOES_ALLOCATE || is_hint(t->s, effect) ||
      is_only(action.of, action.kind == ACTION_READ
                             ? PLACE_LOCAL | PLACE_CONSTANT | PLACE_VALUE
                             : PLACE_LOCAL))
    return;
  // A callee that unpacks a descriptor seems to reach other memory.
  action.is_doubtful =
      (!has_target(effect) && (op_at(t->s, effect->op)->flags & OP_CALL)) ||
      (action.of.places & PLACE_VALUE);
  add_action(t, action);
  if (action.kind == ACTION_WRITE)
    add_captures(t, effect);
}

static void add_results(struct tracing *t, uint32_t exit) {
  SPAN_EACH (operands_of(t->s, exit), i) {
    uint32_t value = t->s->operands.items[i];
    struct provenance of = t->l->provenances[value];
    if (!is_pointer(t->s, value))
      continue;
    add_action(t, (struct action){ACTION_RETURN, exit, of});
    uint32_t maker = exit;
    for (uint32_t op = exit; op-- > t->body.first;)
      if (op_at(t->s, op)->own & DOES_ALLOCATE)
        maker = op;
    if (of.places & PLACE_LOCAL)
      add_action(t, (struct action){ACTION_ALLOCATE, maker, t->stored,
                                    t->writes_local});
  }
}

/// Whether the value is a parameter or a constant, perhaps after casts. Other
/// values may have been clamped so that the op cannot trap.
static bool is_untested(const struct snapshot *s, uint32_t value) {
  while (!value_at(s, value)->is_argument) {
    uint32_t op = value_at(s, value)->owner;
    if (span_size(operands_of(s, op)) != 1 || span_size(regions_of(s, op)))
      return op_at(s, op)->flags & OP_CONSTANT;
    value = operand_of(s, op, 0);
  }
  return true;
}

/// The function that the call runs, if its body is here; or NONE.
static uint32_t callee_of(const struct lowered *l, uint32_t call) {
  OpfxCallInfo told;
  if (!ask_about(&l->s, call, SLOT_CALL, &told) || !told.callee.ptr ||
      !mlirAttributeIsAFlatSymbolRef(told.callee))
    return NONE;
  uint32_t symbol =
      symbols_find(&l->symbols, mlirFlatSymbolRefAttrGetValue(told.callee));
  uint32_t callee = symbol == NONE
                        ? NONE
                        : snapshot_find_op(&l->s, l->symbols.ops.items[symbol]);
  return callee != NONE && op_at(&l->s, callee)->end > callee + 1 ? callee
                                                                  : NONE;
}

enum trapping { TRAPS_NOT, TRAPS_PERHAPS, TRAPS };

// NOLINTNEXTLINE(misc-no-recursion): a few calls deep.
static enum trapping trapping_of(const struct lowered *l, uint32_t op,
                                 int *calls_left) {
  const struct snapshot *s = &l->s;
  const struct op *at = op_at(s, op);
  if (!(at->own & DOES_TRAP) || span_size(regions_of(s, op)) ||
      block_at(s, at->block)->last == op)
    return TRAPS_NOT;
  // An access can be safe in more ways than the analysis knows.
  enum trapping trapping =
      !(at->own & DOES_EFFECT)                                ? TRAPS
      : (at->own & DOES_ACCESS) && !is_in_known_memory(s, op) ? TRAPS_PERHAPS
                                                              : TRAPS_NOT;
  if (at->flags & OP_CALL) {
    uint32_t callee = callee_of(l, op);
    if (callee == NONE || --*calls_left < 0)
      return TRAPS_PERHAPS;
    trapping = at->own & DOES_THROW ? TRAPS_PERHAPS : TRAPS_NOT;
    for (uint32_t in = callee + 1; in < op_at(s, callee)->end; in++) {
      enum trapping its = trapping_of(l, in, calls_left);
      trapping = its > trapping ? its : trapping;
    }
  }
  const struct region *region = region_at(s, region_of(s, op));
  bool is_plain = (op_at(s, region->op)->flags & OP_FUNCTION) &&
                  at->block == region->blocks.first;
  SPAN_EACH (operands_of(s, op), i)
    is_plain &= is_untested(s, s->operands.items[i]);
  return trapping == TRAPS && !is_plain ? TRAPS_PERHAPS : trapping;
}

static void add_actions_of(struct tracing *t, uint32_t op) {
  enum { MOST_CALLS = 32 };
  const struct snapshot *s = t->s;
  if (op_at(s, op)->own & DOES_UNKNOWN) {
    add_action(t, (struct action){ACTION_UNKNOWN, op, .is_doubtful = true});
    return;
  }
  SPAN_EACH (effects_of(s, op), i)
    add_effect(t, effect_at(s, i));
  enum trapping trapping = trapping_of(t->l, op, &(int){MOST_CALLS});
  if (trapping != TRAPS_NOT)
    add_action(
        t, (struct action){ACTION_TRAP, op, .is_doubtful = trapping != TRAPS});
  if (is_exit(t, op))
    add_results(t, op);
}

const char *find_actions(struct lowered *l, const struct probe *probe,
                         uint32_t function, action_list *actions) {
  const struct snapshot *s = &l->s;
  struct tracing t = {
      l, s, {function + 1, op_at(s, function)->end}, .actions = actions};
  actions->count = 0;
  SPAN_EACH (t.body, op)
    if (str_equal(op_name_of(op_at(s, op)->handle), op_name_of(probe->copy)))
      return "the lowering leaves it as it is";
  if (!trace_parameters(&t, probe,
                        entry_block(s, op_at(s, function)->first_region)))
    return "the lowering changes the parameters of its function beyond "
           "recognition";
  do {
    t.changed = false;
    SPAN_EACH (t.body, op)
      trace_op(&t, op);
  } while (t.changed);
  SPAN_EACH (t.body, op)
    add_actions_of(&t, op);
  return NULL;
}
