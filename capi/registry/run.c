#include "registry/run.h"

#include "mlir-c/Opfx/Run.h"
#include "registry/deferred_ahead.h"
#include "registry/frame.h"
#include "registry/state.h"

bool run_begin(struct run *run, MlirContext context) {
  if (!context_fits(context))
    return false;
  // A context that has no registry has no provider to fail or to protect.
  *run = (struct run){registry_of(context), 0};
  if (run->registry) {
    run->registry->users++;
    run->failures_before = run->registry->failures;
  }
  return true;
}

bool run_end(struct run *run) {
  if (!run->registry)
    return true;
  bool clean = run->registry->failures == run->failures_before;
  run->registry->users--;
  return clean;
}

static MlirContext context_of(MlirOperation op) {
  return op.ptr ? mlirOperationGetContext(op) : (MlirContext){NULL};
}

bool run_begin_passes(struct run *run, MlirOperation op) {
  MlirContext context = context_of(op);
  if (!context_fits(context))
    return false;
  if (frame_current()) {
    emit_error(mlirOperationGetLocation(op),
               "cannot run passes from a provider's callback");
    return false;
  }
  // With a registry in place, a pass that tries to attach is refused.
  bridge_context_prepare(context);
  if (registry_get(context))
    return run_begin(run, context);
  emit_error(mlirOperationGetLocation(op), "out of memory");
  return false;
}

static MlirWalkResult check_native_signature(MlirOperation op, void *valid) {
  const struct entry *entry = entry_of(op);
  if (entry && entry->native.origin == ORIGIN_CPP && !verify_signature(op))
    *(bool *)valid = false;
  return MlirWalkResultAdvance;
}

static bool verify_in(const struct run *run, MlirOperation op) {
  bool valid = mlirOperationVerify(op);
  if (valid && run->registry && run->registry->native_signatures)
    mlirOperationWalk(op, check_native_signature, &valid, MlirWalkPreOrder);
  return valid;
}

static MlirLogicalResult finish(struct run *run, bool succeeded) {
  return result_of(run_end(run) && succeeded);
}

MlirLogicalResult opfxOperationVerify(MlirOperation op) {
  struct run run;
  if (!run_begin(&run, context_of(op)))
    return mlirLogicalResultFailure();
  return finish(&run, verify_in(&run, op));
}

MlirLogicalResult opfxPassManagerRunOnOp(MlirPassManager passManager,
                                         MlirOperation op, bool verify) {
  struct run run;
  if (!run_begin_passes(&run, op))
    return mlirLogicalResultFailure();
  if (!passManager.ptr) {
    emit_error(mlirOperationGetLocation(op), "the pass manager is null");
    return finish(&run, false);
  }
  mlirPassManagerEnableVerifier(passManager, verify);
  if (verify && !verify_in(&run, op))
    return finish(&run, false);
  deferred_start_ahead(passManager, op);
  return finish(&run, mlirLogicalResultIsSuccess(
                          mlirPassManagerRunOnOp(passManager, op)));
}
