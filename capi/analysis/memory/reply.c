#include "analysis/memory/reply.h"

#include "interfaces/effects.h"
#include "interfaces/types.h"
#include "registry/resource.h"

static bool may_refer_to_memory(const struct snapshot *s, uint32_t value) {
  return !(traits_of_type(type_of(s, value)) & TYPE_PLAIN);
}

static uint32_t operand_at(const struct reply *r, intptr_t position) {
  const struct snapshot *s = r->b->s;
  return s->operands.items[op_at(s, r->op)->first_operand + position];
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
  SPAN_EACH (results, result) {
    struct origin *origin = &r->origins.items[result - results.first];
    uint32_t buffer;
    if (origin->views + origin->allocated != 1 ||
        value_at(s, result)->buffer != NONE) {
      *origin = (struct origin){0};
      continue;
    }
    if (origin->allocated) {
      buffer = buffer_allocate(s, result);
    } else if (origin->view.symbol.ptr) {
      buffer = buffer_of_symbol(r->b, r->op, origin->view.symbol);
    } else {
      buffer = buffer_of_value(s, operand_at(r, origin->view.operand));
      r->uses.items[origin->view.operand] |= USE_BASE;
    }
    if (buffer == NONE)
      return false;
    value_at(s, result)->buffer = buffer;
  }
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
         (!r->b->detailed ||
          VECTOR_PUSH(&s->instances,
                      instance ? *instance : (struct effect_instance){0}));
}

static struct effect untargeted(const struct reply *r, uint32_t buffer,
                                uint8_t does) {
  return (struct effect){r->op, buffer, NONE, 0, NONE, does, 0};
}

static bool is_the_access(const struct reply *r,
                          const struct effect_instance *effect) {
  return r->access.kind && target_operand(r, effect) == r->access.memory &&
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
    added->buffer = buffer_of_symbol(r->b, r->op, effect->target.symbol);
  } else if (effect->target_kind != TARGET_NONE) {
    added->value = operand >= 0 ? operand_at(r, operand)
                                : number_value(s, effect_value(effect));
    if (added->value == NONE)
      return false;
    added->buffer = buffer_of_value(s, added->value);
    if (operand >= 0)
      r->uses.items[operand] |= USE_TARGET;
  }
  return true;
}

static bool record_effect(struct reply *r, const struct effect_instance *effect,
                          bool exact) {
  static const uint8_t does[] = {[EFFECT_ALLOCATE] = DOES_ALLOCATE,
                                 [EFFECT_FREE] = DOES_FREE,
                                 [EFFECT_READ] = DOES_READ,
                                 [EFFECT_WRITE] = DOES_WRITE};
  struct snapshot *s = r->b->s;
  struct effect added = untargeted(r, BUFFER_UNTARGETED, does[effect->kind]);
  added.resource = number_resource(r->b, effect->resource);
  if (added.resource == NONE || !find_target(r, effect, &added))
    return false;
  if (added.resource && !opfxResourceIsAddressable(effect->resource)) {
    // No value points into state, so an effect that says both has both.
    struct effect state = untargeted(r, BUFFER_STATE, added.does);
    state.resource = added.resource;
    added.resource = 0;
    return add_effect(r, state, effect) &&
           (effect->target_kind == TARGET_NONE || add_effect(r, added, NULL));
  }
  if (exact && !address_add(r->b, &added,
                            r->access.kind == OpfxAccessKindLoad
                                ? op_at(s, r->op)->first_result
                                : operand_at(r, r->access.value),
                            r->indices.items, r->indices.count, r->access.map,
                            r->attributes))
    return false;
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
  if (op->end != r->op + 1)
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
    op->own |= DOES_UNKNOWN;
    if (!add_effect(r, untargeted(r, BUFFER_UNTARGETED, DOES_ACCESS), NULL))
      return false;
  }
  if (!r->sync.maxScope)
    return true;
  op->own |= DOES_SYNC;
  if (r->sync.barrier)
    op->flags |= OP_BARRIER;
  struct effect sync =
      untargeted(r, r->sync.barrier ? BUFFER_BARRIER : BUFFER_SYNC,
                 DOES_READ | DOES_WRITE);
  sync.scope = r->sync.minScope;
  return add_effect(r, sync, NULL);
}

/// Whether a result or a block argument of the op might refer to an operand
/// without saying so.
static bool may_hand_out_alias(const struct reply *r) {
  const struct snapshot *s = r->b->s;
  struct span results = results_of(s, r->op);
  if (r->access.kind == OpfxAccessKindLoad)
    return false;
  SPAN_EACH (results, result) {
    const struct origin *origin = &r->origins.items[result - results.first];
    if (!origin->allocated && !origin->views && may_refer_to_memory(s, result))
      return true;
  }
  SPAN_EACH (regions_of(s, r->op), region)
    SPAN_EACH (region_at(s, region)->blocks, block)
      SPAN_EACH (block_at(s, block)->arguments, argument)
        if (may_refer_to_memory(s, argument))
          return true;
  return false;
}

static void record_uses(struct reply *r) {
  struct snapshot *s = r->b->s;
  bool asked = false, leaks = false;
  if (r->access.kind == OpfxAccessKindStore)
    r->uses.items[r->access.value] |= USE_CAPTURE;
  for (size_t i = 0; i < r->uses.count; i++) {
    uint32_t value = operand_at(r, (intptr_t)i);
    uint32_t buffer = value_at(s, value)->buffer;
    if (buffer == NONE || buffer_at(s, buffer)->kind != BUFFER_PRIVATE)
      continue;
    if (!asked)
      leaks = r->unknown || may_hand_out_alias(r);
    asked = true;
    uint8_t use = r->uses.items[i];
    buffer_note_use(s, r->op, value, use && !(use & USE_CAPTURE) && !leaks);
  }
}

bool reply_record(struct reply *r) {
  struct snapshot *s = r->b->s;
  if (!record_results(r) || !record_effects(r))
    return false;
  op_at(s, r->op + 1)->first_effect = s->effects.count;
  record_uses(r);
  return true;
}
