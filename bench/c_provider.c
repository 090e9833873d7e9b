// A source that describes the ops of bench_providers.py with C callbacks.

#include "mlir-c/Opfx/Registry.h"

static void no_effects(MlirOperation op, MlirMemoryEffectInstancesCallback add,
                       void *add_data, void *user) {
  (void)op, (void)add, (void)add_data, (void)user;
}

static void reads_operand(MlirOperation op,
                          MlirMemoryEffectInstancesCallback add, void *add_data,
                          void *user) {
  (void)user;
  MlirMemoryEffectInstance read = mlirMemoryEffectInstanceCreateForOpOperand(
      mlirMemoryEffectsReadGet(), mlirOperationGetOpOperand(op, 0),
      (MlirAttribute){NULL}, 0, false, mlirSideEffectsDefaultResourceGet());
  add(1, &read, add_data);
  mlirMemoryEffectInstanceDestroy(read);
}

MLIR_CAPI_EXPORTED MlirLogicalResult opfxInit(MlirContext context);

MlirLogicalResult opfxInit(MlirContext context) {
  MlirMemoryEffectsOpInterfaceCallbacks pure = {.getEffects = no_effects};
  MlirMemoryEffectsOpInterfaceCallbacks read = {.getEffects = reads_operand};
  if (mlirLogicalResultIsFailure(opfxMemoryEffectsAttach(
          context, mlirStringRefCreateFromCString("my.pure"), pure, NULL)))
    return mlirLogicalResultFailure();
  return opfxMemoryEffectsAttach(
      context, mlirStringRefCreateFromCString("my.read"), read, NULL);
}
