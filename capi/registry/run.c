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
  return run_end(run) && succeeded ? mlirLogicalResultSuccess()
                                   : mlirLogicalResultFailure();
}

MlirLogicalResult opfxOperationVerify(MlirOperation op) {
  struct run run;
  if (!run_begin(&run, context_of(op)))
    return mlirLogicalResultFailure();
  return finish(&run, verify_in(&run, op));
}

MlirLogicalResult opfxPassManagerRunOnOp(MlirPassManager passManager,
                                         MlirOperation op, bool verify) {
  MlirContext context = context_of(op);
  if (!context_fits(context))
    return mlirLogicalResultFailure();
  const char *refusal = NULL;
  if (frame_current()) {
    refusal = "cannot run passes from a provider's callback";
  } else if (!passManager.ptr) {
    refusal = "the pass manager is null";
  } else {
    // With a registry in place, a pass that tries to attach is refused.
    bridge_context_prepare(context);
    if (!registry_get(context))
      refusal = "out of memory";
  }
  if (refusal)
    emit_error(mlirOperationGetLocation(op), "%s", refusal);
  struct run run;
  if (refusal || !run_begin(&run, context))
    return mlirLogicalResultFailure();
  mlirPassManagerEnableVerifier(passManager, verify);
  if (verify && !verify_in(&run, op))
    return finish(&run, false);
  deferred_start_ahead(passManager, op);
  return finish(&run, mlirLogicalResultIsSuccess(
                          mlirPassManagerRunOnOp(passManager, op)));
}
