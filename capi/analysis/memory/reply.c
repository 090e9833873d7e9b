#include "analysis/memory/reply.h"

#include "interfaces/effects.h"
#include "registry/resource.h"

#include "mlir-c/BuiltinAttributes.h"

static uint32_t operand_at(const struct reply *r, intptr_t position) {
  return operand_of(r->b->s, r->op, position);
}

static uint32_t buffer_of_symbol(struct reply *r, MlirAttribute symbol) {
  struct builder *b = r->b;
  uint32_t number = program_find(b->program, op_at(b->s, r->op)->handle, symbol,
                                 b->s->derived);
  return buffer_of_global(b, r->op, number);
}

/// The position of the operand that the effect targets, or -1.
static intptr_t target_operand(const struct reply *r,
                               const struct effect_instance *effect) {
  return effect->target_kind == TARGET_OPERAND &&
                 mlirOpOperandGetOwner(effect->target.operand).ptr ==
                     op_at(r->b->s, r->op)->handle.ptr
             ? (intptr_t)mlirOpOperandGetOperandNumber(effect->target.operand)
             : -1;
}

/// `noalias` on a view is believed where the view is the first to say what a
/// parameter or a global is. On a later one it may come from an inlined callee,
/// and have been true only during that call.
static bool record_view(struct reply *r, uint32_t result,
                        const struct origin *origin) {
  struct snapshot *s = r->b->s;
  struct value *view = value_at(s, result);
  if (origin->view.symbol.ptr) {
    view->buffer = buffer_of_symbol(r, origin->view.symbol);
    view->is_undeclared_name = true;
  } else {
    uint32_t base = operand_at(r, origin->view.operand);
    view->buffer = buffer_of_value(s, base);
    view->is_undeclared_name = value_at(s, base)->is_undeclared_name;
    r->uses[origin->view.operand] |= USE_BASE;
  }
  if (view->buffer == NONE)
    return false;
  if (origin->is_noalias && view->is_undeclared_name)
    buffer_make_exclusive(buffer_at(s, view->buffer));
  view->is_undeclared_name &=
      !origin->is_noalias &&
      origin->view.offsetKind != OpfxOffsetKindSubscripts;
  view->is_distinct = origin->is_distinct;
  if (!origin->is_distinct)
    place_view(r, result, origin);
  return true;
}

static bool record_result(struct reply *r, uint32_t result,
                          const struct origin *origin) {
  struct snapshot *s = r->b->s;
  struct value *value = value_at(s, result);
  uint32_t claims = origin->views + origin->allocated;
  if (value->buffer != NONE || claims > 1)
    return true;
  value->has_origin = claims || origin->is_noalias;
  if (origin->views)
    return record_view(r, result, origin);
  value->is_distinct = origin->is_distinct;
  if (!value->has_origin)
    return true;
  if (origin->allocated)
    buffer_allocate(s, result);
  else
    value->buffer = buffer_add(s, BUFFER_EXCLUSIVE, result);
  if (value->buffer == NONE)
    return false;
  buffer_at(s, value->buffer)->holds = origin->holds;
  buffer_at(s, value->buffer)->count = origin->count;
  return true;
}

/// Gives each result that is a view or an allocation its buffer.
static bool record_results(struct reply *r) {
  struct snapshot *s = r->b->s;
  struct span results = results_of(s, r->op);
  for (size_t i = 0; i < r->effects.count; i++) {
    const struct effect_instance *effect = &r->effects.items[i];
    if (effect->kind != EFFECT_ALLOCATE || effect->target_kind != TARGET_RESULT)
      continue;
    uint32_t value = snapshot_find_value(s, effect->target.value);
    if (span_has(results, value))
      r->origins.items[value - results.first].allocated = true;
  }
  SPAN_EACH (results, result)
    if (!record_result(r, result, &r->origins.items[result - results.first]))
      return false;
  return true;
}

static uint32_t number_resource(struct builder *b,
                                MlirSideEffectResource resource) {
  struct snapshot *s = b->s;
  if (!resource_is_named(resource))
    return 0;
  uint32_t hash = hash_pointer(resource.ptr), number = s->resources.count;
  TABLE_EACH (&b->resources, hash, i)
    if (s->resources.items[i].ptr == resource.ptr)
      return i;
  return VECTOR_PUSH(&s->resources, resource) &&
                 table_insert(&b->resources, hash, number)
             ? number
             : NONE;
}

/// `instance` is null for an effect that the op did not report itself.
static bool add_effect(struct reply *r, struct effect added,
                       const struct effect_instance *instance) {
  struct snapshot *s = r->b->s;
  op_at(s, r->op)->own |= added.does;
  return added.buffer != NONE && added.resource != NONE &&
         s->effects.count < NONE / 4 && VECTOR_PUSH(&s->effects, added) &&
         (r->b->detail != SNAPSHOT_DETAILED ||
          VECTOR_PUSH(&s->instances,
                      instance ? *instance : (struct effect_instance){0}));
}

static const uint8_t does_of_kind[] = {[EFFECT_ALLOCATE] = DOES_ALLOCATE,
                                       [EFFECT_FREE] = DOES_FREE,
                                       [EFFECT_READ] = DOES_READ,
                                       [EFFECT_WRITE] = DOES_WRITE};

/// The effect as an op would have reported it.
static struct effect_instance instance_for(const struct reply *r,
                                           const struct effect *effect) {
  const struct snapshot *s = r->b->s;
  MlirOperation op = op_at(s, r->op)->handle;
  uint32_t symbol = buffer_at(s, effect->buffer)->symbol;
  struct effect_instance instance = {0};
  for (enum effect_kind kind = 0; kind < (int)EFFECT_KIND_COUNT; kind++)
    if (does_of_kind[kind] == effect->does) {
      instance.kind = kind;
      instance.resource = s->resources.items[effect->resource];
    }
  if (span_has(results_of(s, r->op), effect->value)) {
    instance.target_kind = TARGET_RESULT;
    instance.target.value = value_at(s, effect->value)->handle;
  } else if (effect->value != NONE) {
    intptr_t at = 0;
    while (operand_at(r, at) != effect->value)
      at++;
    instance.target_kind = TARGET_OPERAND;
    instance.target.operand = mlirOperationGetOpOperand(op, at);
  } else if (symbol != NONE) {
    instance.target_kind = TARGET_SYMBOL;
    instance.target.symbol = mlirFlatSymbolRefAttrGet(
        mlirOperationGetContext(op), symbol_at(r->b->program, symbol)->name);
  }
  return instance;
}

bool reply_add_effect(struct reply *r, uint32_t buffer, uint32_t value,
                      MlirSideEffectResource resource, uint8_t does) {
  struct effect added = effect_on(buffer, r->op, does);
  if (value != NONE) {
    added.value = value;
    added.buffer = buffer_of_value(r->b->s, value);
  }
  if (resource.ptr)
    added.resource = number_resource(r->b, resource);
  struct effect_instance instance = {0};
  if (r->b->detail == SNAPSHOT_DETAILED && added.buffer != NONE &&
      added.resource != NONE)
    instance = instance_for(r, &added);
  return add_effect(r, added, &instance);
}

static bool is_element_access(const struct reply *r) {
  return r->access.kind == OpfxAccessKindLoad ||
         r->access.kind == OpfxAccessKindStore;
}

/// Whether the effect is the write of a fill or a copy, or the read of a copy.
static bool is_whole(const struct reply *r,
                     const struct effect_instance *effect) {
  return r->access.kind && !is_element_access(r) &&
         effect->resource.ptr == r->access.resource.ptr &&
         (effect->kind == EFFECT_WRITE
              ? target_operand(r, effect) == r->access.memory
              : effect->kind == EFFECT_READ &&
                    r->access.kind == OpfxAccessKindCopy &&
                    target_operand(r, effect) == r->access.value);
}

static bool is_the_access(const struct reply *r,
                          const struct effect_instance *effect) {
  return is_element_access(r) &&
         target_operand(r, effect) == r->access.memory &&
         effect->resource.ptr == r->access.resource.ptr &&
         effect->kind == (r->access.kind == OpfxAccessKindLoad ? EFFECT_READ
                                                               : EFFECT_WRITE);
}

/// Whether the op does more than free, and so may use what it frees.
static bool does_more_than_free(const struct reply *r) {
  struct span regions = regions_of(r->b->s, r->op);
  for (size_t i = 0; i < r->effects.count; i++)
    if (r->effects.items[i].kind != EFFECT_FREE)
      return true;
  return r->origins.count || regions.first < regions.end;
}

static bool find_target(struct reply *r, const struct effect_instance *effect,
                        struct effect *added) {
  struct snapshot *s = r->b->s;
  intptr_t operand = target_operand(r, effect);
  if (effect->target_kind == TARGET_SYMBOL) {
    added->buffer = buffer_of_symbol(r, effect->target.symbol);
  } else if (effect->target_kind != TARGET_NONE) {
    added->value = operand >= 0 ? operand_at(r, operand)
                                : number_value(s, effect_value(effect));
    if (added->value == NONE)
      return false;
    added->buffer = buffer_of_value(s, added->value);
    added->spaces = spaces_of(r->b, added->value);
    if (operand >= 0)
      r->uses[operand] |= USE_TARGET;
  }
  return true;
}

static bool record_effect(struct reply *r, const struct effect_instance *effect,
                          bool exact) {
  struct effect added =
      effect_on(BUFFER_UNTARGETED, r->op, does_of_kind[effect->kind]);
  added.resource = number_resource(r->b, effect->resource);
  if (added.resource == NONE || !find_target(r, effect, &added))
    return false;
  if (added.resource && !opfxResourceIsAddressable(effect->resource)) {
    // No value points into state, so an effect that says both has both.
    struct effect state = effect_on(BUFFER_STATE, r->op, added.does);
    state.resource = added.resource;
    added.resource = 0;
    return add_effect(r, state, effect) &&
           (effect->target_kind == TARGET_NONE || add_effect(r, added, NULL));
  }
  if (exact)
    place_access(r, &added);
  else if (added.value != NONE)
    place_effect(r, &added, is_whole(r, effect));
  if (!add_effect(r, added, effect))
    return false;
  // What allocates an operand starts its life anew, which changes it.
  bool renews =
      added.does == DOES_ALLOCATE && (effect->target_kind == TARGET_OPERAND ||
                                      effect->target_kind == TARGET_SYMBOL);
  if (!renews && (added.does != DOES_FREE || !does_more_than_free(r)))
    return true;
  added.does = renews ? DOES_WRITE : DOES_READ;
  return add_effect(r, added, NULL);
}

static bool record_effects(struct reply *r) {
  struct op *op = op_at(r->b->s, r->op);
  if (op->end != r->op + 1 && is_element_access(r))
    r->access.kind = 0;
  for (size_t i = 0; r->access.kind && i < r->effects.count; i++)
    if (is_the_access(r, &r->effects.items[i])) {
      if (!record_effect(r, &r->effects.items[i], true))
        return false;
      break;
    }
  for (size_t i = 0; i < r->effects.count; i++)
    if (!is_the_access(r, &r->effects.items[i]) &&
        !record_effect(r, &r->effects.items[i], false))
      return false;
  if (r->sync.convergent)
    op->own |= DOES_CONVERGE;
  if (r->unknown) {
    op->own |= DOES_UNKNOWN | DOES_THROW;
    if (!add_effect(r, effect_on(BUFFER_UNTARGETED, r->op, DOES_ACCESS), NULL))
      return false;
  }
  if (!r->sync.maxScope)
    return true;
  op->own |= DOES_SYNC;
  bool is_barrier = r->sync.barrier || r->spaces;
  if (is_barrier)
    op->flags |= OP_BARRIER;
  struct effect sync = effect_on(is_barrier ? BUFFER_BARRIER : BUFFER_SYNC,
                                 r->op, DOES_READ | DOES_WRITE);
  sync.scope = r->spaces              ? r->sync.maxScope
               : r->has_unknown_space ? OpfxSyncScopeThread
                                      : r->sync.minScope;
  sync.spaces = r->spaces ? r->spaces : ALL_SPACES;
  return add_effect(r, sync, NULL);
}

bool reply_record(struct reply *r) {
  struct snapshot *s = r->b->s;
  if (!record_results(r) || !record_effects(r))
    return false;
  op_at(s, r->op + 1)->first_effect = s->effects.count;
  if (r->access.kind == OpfxAccessKindStore)
    r->uses[r->access.value] |=
        USE_CAPTURE |
        (span_size(effects_of(s, r->op)) == 1 && !r->origins.count ? USE_STORED
                                                                   : 0);
  // What a load gives was in memory, and so has escaped.
  if (r->access.kind != OpfxAccessKindLoad &&
      !(op_at(s, r->op)->flags & OP_CALL))
    op_at(s, r->op)->flags |= OP_MAY_LEAK;
  return !r->out_of_memory;
}
