// The descriptor of upstream's interface of memory effects.

#include "interfaces/effects.h"

#include "interfaces/layout.h"
#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/Opfx/Deferred.h"

static bool is_foreign(MlirOperation op, MlirAttribute attribute) {
  return attribute.ptr && mlirAttributeGetContext(attribute).ptr !=
                              mlirOperationGetContext(op).ptr;
}

/// Finds whether the effect's target value is an operand, a result or a block
/// argument of `op`. False if it is none of these.
static bool place_value(MlirOperation op, struct effect_instance *effect) {
  MlirValue value = effect->target.value;
  if (!value.ptr)
    return false;
  bool result = mlirValueIsAOpResult(value);
  MlirOperation owner =
      result ? mlirOpResultGetOwner(value)
             : mlirBlockGetParentOperation(mlirBlockArgumentGetOwner(value));
  if (owner.ptr == op.ptr) {
    effect->target_kind = result ? TARGET_RESULT : TARGET_BLOCK_ARGUMENT;
    return true;
  }
  for (intptr_t i = 0, n = mlirOperationGetNumOperands(op); i < n; i++)
    if (mlirOperationGetOperand(op, i).ptr == value.ptr) {
      effect->target_kind = TARGET_OPERAND;
      effect->target.operand = mlirOperationGetOpOperand(op, i);
      return true;
    }
  return false;
}

/// What is wrong with the effect, or null.
static const char *check_effect(MlirOperation op,
                                struct effect_instance *effect) {
  if ((unsigned)effect->kind >= EFFECT_KIND_COUNT)
    return "an effect that is not allocate, free, read or write";
  if (is_foreign(op, effect->parameters))
    return "parameters from another context";
  switch (effect->target_kind) {
  case TARGET_NONE:
    return NULL;
  case TARGET_OPERAND:
    if (!effect->target.operand.ptr)
      return "an effect on a null operand";
    return mlirOpOperandGetOwner(effect->target.operand).ptr == op.ptr
               ? NULL
               : "an effect on another op's operand";
  case TARGET_SYMBOL:
    return effect->target.symbol.ptr &&
                   !is_foreign(op, effect->target.symbol) &&
                   mlirAttributeIsASymbolRef(effect->target.symbol)
               ? NULL
               : "an effect on an attribute that is no symbol reference";
  default:
    return place_value(op, effect) ? NULL
                                   : "an effect on a value that is no operand, "
                                     "result or block argument of this op";
  }
}

struct effects_reply {
  struct frame *frame;
  part_sink sink;
  void *user;
};

static void take_instances(intptr_t count, MlirMemoryEffectInstance *instances,
                           void *user) {
  struct effects_reply *reply = user;
  if (count < 0 || (count && !instances)) {
    frame_fail(reply->frame, "it reported %s",
               count < 0 ? "a negative number of effects" : "a null array");
    return;
  }
  for (intptr_t i = 0; i < count; i++) {
    if (!instances[i].ptr) {
      frame_fail(reply->frame, "it reported a null effect instance");
      return;
    }
    struct effect_instance effect =
        *(const struct effect_instance *)instances[i].ptr;
    const char *fault = check_effect(reply->frame->op, &effect);
    if (fault) {
      frame_fail(reply->frame, "it reported %s", fault);
      return;
    }
    reply->sink(&effect, reply->user);
  }
}

static void ask_effects(struct frame *frame, part_sink sink, void *user) {
  typedef void (*get_effects)(MlirOperation, MlirMemoryEffectInstancesCallback,
                              void *, void *);
  ((get_effects)frame->provider->methods[0])(
      frame->op, take_instances, &(struct effects_reply){frame, sink, user},
      frame->provider->user_data);
}

/// The effect is checked, and a stand-in has no blocks, so a target that is a
/// value is an operand or a result.
static void record_effect(const void *part, void *recorded) {
  const struct effect_instance *effect = part;
  OpfxEffect *out = recorded;
  *out = (OpfxEffect){.size = sizeof *out,
                      .effect = effect_handle_of(effect->kind),
                      .stage = effect->stage,
                      .effectOnFullRegion = effect->full_region,
                      .parameters = effect->parameters,
                      .resource = effect->resource};
  if (effect->target_kind == TARGET_OPERAND) {
    out->targetKind = OpfxTargetKindOperand;
    out->position = mlirOpOperandGetOperandNumber(effect->target.operand);
  } else if (effect->target_kind == TARGET_RESULT) {
    out->targetKind = OpfxTargetKindResult;
    out->position = mlirOpResultGetResultNumber(effect->target.value);
  } else if (effect->target_kind == TARGET_SYMBOL) {
    out->targetKind = OpfxTargetKindSymbol;
    out->symbol = effect->target.symbol;
  }
}

static const char *replay_effect(MlirOperation op, const void *recorded,
                                 void *part, struct text *scratch) {
  const OpfxEffect *given = recorded;
  struct effect_instance *effect = part;
  *effect = (struct effect_instance){
      .resource =
          given->resource.ptr ? given->resource : bridge_default_resource(),
      .parameters = given->parameters,
      .stage = given->stage,
      .full_region = given->effectOnFullRegion};
  if (!effect_kind_of(given->effect, &effect->kind))
    return "an effect that is not allocate, free, read or write";
  intptr_t at = given->position;
  switch (given->targetKind) {
  case OpfxTargetKindNone:
    return check_effect(op, effect);
  case OpfxTargetKindSymbol:
    effect->target_kind = TARGET_SYMBOL;
    effect->target.symbol = given->symbol;
    return check_effect(op, effect);
  case OpfxTargetKindOperand:
    effect->target_kind = TARGET_OPERAND;
    effect->target.operand = mlirOperationGetOpOperand(op, at);
    break;
  case OpfxTargetKindResult:
    effect->target_kind = TARGET_RESULT;
    if (at >= 0 && at < mlirOperationGetNumResults(op))
      effect->target.value = mlirOperationGetResult(op, at);
    break;
  default:
    return "a target that is no OpfxTargetKind";
  }
  if (effect->target.value.ptr)
    return given->parameters.ptr ? check_effect(op, effect) : NULL;
  text_printf(scratch, "an effect on %s %td, which the op does not have",
              effect->target_kind == TARGET_OPERAND ? "operand" : "result", at);
  return text_get(scratch).data;
}

static enum answer native_effects(MlirOperation op, part_sink sink,
                                  void *user) {
  return bridge_native_effects(op, sink, user) ? ANSWER_KNOWN : ANSWER_ABSENT;
}

#define ANSWER OpfxEffect
static const OpfxField fields[] = {
    FIELD(effect, Effect),        FIELD(targetKind, Int32),
    FIELD(stage, Int32),          FIELD(effectOnFullRegion, Bool),
    FIELD(position, Int64),       FIELD(symbol, Attribute),
    FIELD(parameters, Attribute), FIELD(resource, Resource)};

const struct descriptor effects_interface = {
    INTERFACE(EFFECTS, MemoryEffects, getEffects),
    .interface.model = MODEL_EFFECTS,
    .topic = "effects",
    .layout = LAYOUT(OpfxEffect, fields),
    .native = native_effects,
    .ask = ask_effects,
    .record = record_effect,
    .replay = replay_effect};

OpfxInterface opfxMemoryEffectsInterfaceGet(void) {
  return (OpfxInterface){&effects_interface.interface};
}

MlirLogicalResult
opfxMemoryEffectsAttach(MlirContext context, MlirStringRef opName,
                        MlirMemoryEffectsOpInterfaceCallbacks callbacks,
                        const OpfxAttachOptions *options) {
  return opfxAttach(context, opName, opfxMemoryEffectsInterfaceGet(),
                    &callbacks, options);
}

void opfxDeferredAnswerAddEffect(OpfxDeferredAnswer answer,
                                 const OpfxEffect *effect) {
  opfxDeferredAnswerAdd(answer, opfxMemoryEffectsInterfaceGet(), effect);
}

OpfxOutcome opfxMemoryEffectsQuery(MlirOperation op,
                                   MlirMemoryEffectInstancesCallback callback,
                                   void *userData) {
  struct effect_list list;
  effect_list_start(&list);
  enum answer answer = may_query(op)
                           ? ask_effects_for_mlir(op, effect_list_add, &list)
                           : ANSWER_FAILED;
  if (effect_list_deliver(&list, answer == ANSWER_KNOWN, callback, userData) ||
      answer != ANSWER_KNOWN)
    return outcome_of(answer);
  return outcome_of(fail_for_memory(op));
}
