#include "shim.h"

// Exported by callbacks.go.
void goBranch(MlirOperation op, OpfxBranchCallback callback, void *data,
              uintptr_t provider);
void goDestruct(uintptr_t provider);
void goEffects(MlirOperation op, MlirMemoryEffectInstancesCallback callback,
               void *data, uintptr_t provider);
void goRequest(MlirOperation op, OpfxDeferredAnswer answer, uintptr_t provider);
MlirSpeculatability goSpeculatability(MlirOperation op, uintptr_t provider);
void goWrite(MlirStringRef more, uintptr_t text);

static void destruct(void *provider) { goDestruct((uintptr_t)provider); }

static void effects(MlirOperation op,
                    MlirMemoryEffectInstancesCallback callback, void *data,
                    void *provider) {
  goEffects(op, callback, data, (uintptr_t)provider);
}

static void request(MlirOperation op, OpfxDeferredAnswer answer,
                    void *provider) {
  goRequest(op, answer, (uintptr_t)provider);
}

static MlirSpeculatability speculatability(MlirOperation op, void *provider) {
  return goSpeculatability(op, (uintptr_t)provider);
}

static void getBranch(MlirOperation op, OpfxBranchCallback callback, void *data,
                      void *provider) {
  goBranch(op, callback, data, (uintptr_t)provider);
}

MlirLogicalResult attachEffects(MlirContext context, MlirStringRef name,
                                uintptr_t provider) {
  MlirMemoryEffectsOpInterfaceCallbacks callbacks = {NULL, destruct, effects,
                                                     (void *)provider};
  return opfxMemoryEffectsAttach(context, name, callbacks, NULL);
}

MlirLogicalResult attachDeferredEffects(MlirContext context, MlirStringRef name,
                                        uintptr_t provider) {
  OpfxDeferredCallbacks callbacks = {NULL, destruct, request, (void *)provider};
  return opfxDeferredAttach(context, name, opfxMemoryEffectsInterfaceGet(),
                            callbacks, NULL);
}

MlirLogicalResult attachSpeculatability(MlirContext context, MlirStringRef name,
                                        uintptr_t provider) {
  MlirConditionallySpeculatableOpInterfaceCallbacks callbacks = {
      NULL, destruct, speculatability, (void *)provider};
  return opfxSpeculatabilityAttach(context, name, callbacks, NULL);
}

MlirLogicalResult attachBranch(MlirContext context, MlirStringRef name,
                               uintptr_t provider) {
  OpfxBranchCallbacks callbacks = {NULL, destruct, getBranch, (void *)provider};
  return opfxBranchAttach(context, name, callbacks, NULL);
}

void reportBranch(OpfxBranchCallback callback, void *data, OpfxBranch branch) {
  callback(&branch, data);
}

void reportEffect(MlirMemoryEffectInstancesCallback callback, void *data,
                  MlirMemoryEffectInstance instance) {
  callback(1, &instance, data);
  mlirMemoryEffectInstanceDestroy(instance);
}

static void append(MlirStringRef more, void *text) {
  goWrite(more, (uintptr_t)text);
}

/// MLIR calls one handler at a time, so the text needs no lock.
static MlirLogicalResult appendError(MlirDiagnostic diagnostic, void *text) {
  if (mlirDiagnosticGetSeverity(diagnostic) != MlirDiagnosticError)
    return mlirLogicalResultFailure();
  mlirLocationPrint(mlirDiagnosticGetLocation(diagnostic), append, text);
  append(mlirStringRefCreateFromCString(": "), text);
  mlirDiagnosticPrint(diagnostic, append, text);
  append(mlirStringRefCreateFromCString("\n"), text);
  return mlirLogicalResultSuccess();
}

void collectErrors(MlirContext context, uintptr_t text) {
  mlirContextAttachDiagnosticHandler(context, appendError, (void *)text, NULL);
}

void printOperation(MlirOperation op, uintptr_t text) {
  mlirOperationPrint(op, append, (void *)text);
}

MlirLogicalResult parsePipeline(MlirPassManager passes, MlirStringRef pipeline,
                                uintptr_t text) {
  return mlirParsePassPipeline(mlirPassManagerGetAsOpPassManager(passes),
                               pipeline, append, (void *)text);
}
