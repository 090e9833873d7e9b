// Effects and their instances, as mlir-c/Interfaces.h offers them.

#include "interfaces/effects.h"
#include "mlir-c/Opfx/Cache.h"
#include "support/memory.h"

/// An MlirMemoryEffect points to one of these.
static char kinds[EFFECT_KIND_COUNT];

static MlirMemoryEffect handle_of(unsigned kind) {
  return (MlirMemoryEffect){kind < sizeof kinds ? &kinds[kind] : NULL};
}

/// Past the last kind if `effect` is none of them.
static unsigned kind_of(MlirMemoryEffect effect) {
  uintptr_t offset = (uintptr_t)effect.ptr - (uintptr_t)kinds;
  return offset < sizeof kinds ? (unsigned)offset : sizeof kinds;
}

bool effect_kind_of(MlirMemoryEffect handle, enum effect_kind *kind) {
  *kind = kind_of(handle);
  return kind_of(handle) < sizeof kinds;
}

MlirMemoryEffect effect_handle_of(enum effect_kind kind) {
  return handle_of(kind);
}

MlirMemoryEffect mlirMemoryEffectsAllocateGet(void) {
  return handle_of(EFFECT_ALLOCATE);
}

MlirMemoryEffect mlirMemoryEffectsFreeGet(void) {
  return handle_of(EFFECT_FREE);
}

MlirMemoryEffect mlirMemoryEffectsReadGet(void) {
  return handle_of(EFFECT_READ);
}

MlirMemoryEffect mlirMemoryEffectsWriteGet(void) {
  return handle_of(EFFECT_WRITE);
}

MlirTypeID mlirMemoryEffectGetEffectID(MlirMemoryEffect effect) {
  unsigned kind = kind_of(effect);
  return kind < sizeof kinds ? bridge_effect_id(kind) : (MlirTypeID){NULL};
}

MlirSideEffectResource mlirSideEffectsDefaultResourceGet(void) {
  return bridge_default_resource();
}

static struct effect_instance *allocate(void) {
  struct effect_instance *fresh = mem_alloc(sizeof *fresh);
  if (!fresh) // A cache must not remember the null instance that is reported.
    opfxAnswerFailWithKind(OpfxFailureKindTransient, STR("out of memory"));
  return fresh;
}

MlirMemoryEffectInstance
mlirMemoryEffectInstanceClone(MlirMemoryEffectInstance instance) {
  struct effect_instance *copy = instance.ptr ? allocate() : NULL;
  if (copy)
    *copy = *(const struct effect_instance *)instance.ptr;
  return (MlirMemoryEffectInstance){copy};
}

void mlirMemoryEffectInstanceDestroy(MlirMemoryEffectInstance instance) {
  mem_free(instance.ptr);
}

/// `made` holds the target.
static inline MlirMemoryEffectInstance create(struct effect_instance made,
                                              MlirMemoryEffect effect,
                                              MlirAttribute parameters,
                                              int stage, bool full_region,
                                              MlirSideEffectResource resource) {
  made.kind = kind_of(effect);
  made.resource = resource.ptr ? resource : bridge_default_resource();
  made.parameters = parameters;
  made.stage = stage;
  made.full_region = full_region;
  struct effect_instance *fresh = allocate();
  if (fresh)
    *fresh = made;
  return (MlirMemoryEffectInstance){fresh};
}

MlirMemoryEffectInstance mlirMemoryEffectInstanceCreate(
    MlirMemoryEffect effect, MlirAttribute parameters, int stage,
    bool effectOnFullRegion, MlirSideEffectResource resource) {
  return create((struct effect_instance){.target_kind = TARGET_NONE}, effect,
                parameters, stage, effectOnFullRegion, resource);
}

MlirMemoryEffectInstance mlirMemoryEffectInstanceCreateForOpOperand(
    MlirMemoryEffect effect, MlirOpOperand opOperand, MlirAttribute parameters,
    int stage, bool effectOnFullRegion, MlirSideEffectResource resource) {
  return create((struct effect_instance){.target_kind = TARGET_OPERAND,
                                         .target.operand = opOperand},
                effect, parameters, stage, effectOnFullRegion, resource);
}

MlirMemoryEffectInstance mlirMemoryEffectInstanceCreateForOpResult(
    MlirMemoryEffect effect, MlirValue result, MlirAttribute parameters,
    int stage, bool effectOnFullRegion, MlirSideEffectResource resource) {
  return create((struct effect_instance){.target_kind = TARGET_RESULT,
                                         .target.value = result},
                effect, parameters, stage, effectOnFullRegion, resource);
}

MlirMemoryEffectInstance mlirMemoryEffectInstanceCreateForBlockArgument(
    MlirMemoryEffect effect, MlirValue blockArgument, MlirAttribute parameters,
    int stage, bool effectOnFullRegion, MlirSideEffectResource resource) {
  return create((struct effect_instance){.target_kind = TARGET_BLOCK_ARGUMENT,
                                         .target.value = blockArgument},
                effect, parameters, stage, effectOnFullRegion, resource);
}

MlirMemoryEffectInstance mlirMemoryEffectInstanceCreateForSymbol(
    MlirMemoryEffect effect, MlirAttribute symbol, MlirAttribute parameters,
    int stage, bool effectOnFullRegion, MlirSideEffectResource resource) {
  return create((struct effect_instance){.target_kind = TARGET_SYMBOL,
                                         .target.symbol = symbol},
                effect, parameters, stage, effectOnFullRegion, resource);
}

/// Every field of a null instance is absent.
static const struct effect_instance *fields(MlirMemoryEffectInstance instance) {
  static const struct effect_instance absent;
  return instance.ptr ? instance.ptr : &absent;
}

MlirMemoryEffect
mlirMemoryEffectInstanceGetEffect(MlirMemoryEffectInstance instance) {
  return handle_of(instance.ptr ? fields(instance)->kind : sizeof kinds);
}

MlirSideEffectResource
mlirMemoryEffectInstanceGetResource(MlirMemoryEffectInstance instance) {
  return fields(instance)->resource;
}

int mlirMemoryEffectInstanceGetStage(MlirMemoryEffectInstance instance) {
  return fields(instance)->stage;
}

bool mlirMemoryEffectInstanceGetEffectOnFullRegion(
    MlirMemoryEffectInstance instance) {
  return fields(instance)->full_region;
}

MlirAttribute
mlirMemoryEffectInstanceGetParameters(MlirMemoryEffectInstance instance) {
  return fields(instance)->parameters;
}

MlirValue effect_value(const struct effect_instance *effect) {
  if (effect->target_kind == TARGET_OPERAND && effect->target.operand.ptr)
    return mlirOpOperandGetValue(effect->target.operand);
  if (effect->target_kind == TARGET_RESULT ||
      effect->target_kind == TARGET_BLOCK_ARGUMENT)
    return effect->target.value;
  return (MlirValue){NULL};
}

MlirValue mlirMemoryEffectInstanceGetValue(MlirMemoryEffectInstance instance) {
  return effect_value(fields(instance));
}

MlirAttribute
mlirMemoryEffectInstanceGetSymbolRef(MlirMemoryEffectInstance instance) {
  const struct effect_instance *effect = fields(instance);
  return effect->target_kind == TARGET_SYMBOL ? effect->target.symbol
                                              : (MlirAttribute){NULL};
}
