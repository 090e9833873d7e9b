// What cgo cannot do itself: call a C function pointer, take the address of an
// exported function, and pass a cgo.Handle, which is an integer, as `void *`.

#ifndef OPFX_GO_SHIM_H
#define OPFX_GO_SHIM_H

#include "mlir-c/Diagnostics.h"
#include "mlir-c/Opfx/Branch.h"
#include "mlir-c/Opfx/Deferred.h"
#include "mlir-c/Opfx/Passes.h"
#include "mlir-c/Opfx/Run.h"
#include "mlir-c/RegisterEverything.h"

MlirLogicalResult attachEffects(MlirContext context, MlirStringRef name,
                                uintptr_t provider);
MlirLogicalResult attachDeferredEffects(MlirContext context, MlirStringRef name,
                                        uintptr_t provider);
MlirLogicalResult attachSpeculatability(MlirContext context, MlirStringRef name,
                                        uintptr_t provider);
MlirLogicalResult attachBranch(MlirContext context, MlirStringRef name,
                               uintptr_t provider);

void reportBranch(OpfxBranchCallback callback, void *data, OpfxBranch branch);
/// Reports `instance`, and destroys it.
void reportEffect(MlirMemoryEffectInstancesCallback callback, void *data,
                  MlirMemoryEffectInstance instance);

/// These three write to the strings.Builder that `text` is a handle of.
void collectErrors(MlirContext context, uintptr_t text);
void printOperation(MlirOperation op, uintptr_t text);
MlirLogicalResult parsePipeline(MlirPassManager passes, MlirStringRef pipeline,
                                uintptr_t text);

#endif
