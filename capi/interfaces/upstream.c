// Upstream's ways to attach and to ask, which report no refusal or failure.

#include "mlir-c/Opfx/Query.h"
#include "mlir-c/Opfx/Registry.h"

/// A caller that gets no result cannot know that it must clean up.
static void discard_if_refused(MlirLogicalResult result,
                               void (*construct)(void *),
                               void (*destruct)(void *), void *user_data) {
  if (mlirLogicalResultIsSuccess(result))
    return;
  if (construct)
    construct(user_data);
  if (destruct)
    destruct(user_data);
}

void mlirMemoryEffectsOpInterfaceAttachFallbackModel(
    MlirContext context, MlirStringRef opName,
    MlirMemoryEffectsOpInterfaceCallbacks callbacks) {
  discard_if_refused(opfxMemoryEffectsAttach(context, opName, callbacks, NULL),
                     callbacks.construct, callbacks.destruct,
                     callbacks.userData);
}

void mlirConditionallySpeculatableOpInterfaceAttachFallbackModel(
    MlirContext context, MlirStringRef opName,
    MlirConditionallySpeculatableOpInterfaceCallbacks callbacks) {
  discard_if_refused(
      opfxSpeculatabilityAttach(context, opName, callbacks, NULL),
      callbacks.construct, callbacks.destruct, callbacks.userData);
}

void mlirMemoryEffectsOpInterfaceGetEffects(
    MlirOperation op, MlirMemoryEffectInstancesCallback callback,
    void *userData) {
  opfxMemoryEffectsQuery(op, callback, userData);
}

MlirSpeculatability
mlirConditionallySpeculatableOpInterfaceGetSpeculatability(MlirOperation op) {
  MlirSpeculatability result;
  opfxSpeculatabilityQuery(op, &result);
  return result;
}
