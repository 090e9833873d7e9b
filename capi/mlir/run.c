// Running MLIR's verifier and pass manager, so that a provider's failure
// counts.

#include "mlir-c/Opfx/Run.h"

#include "interfaces/signature.h"
#include "registry/run.h"
#include "registry/state.h"

static MlirWalkResult check_native_signature(MlirOperation op, void *valid) {
  const struct entry *entry = entry_of(op);
  if (entry && entry->native.origin == ORIGIN_CPP && !verify_signature(op))
    *(bool *)valid = false;
  return MlirWalkResultAdvance;
}

/// MLIR's own error for such an op does not say what to do.
static MlirWalkResult explain_irdl_terminator(MlirOperation op, void *unused) {
  if (mlirOperationGetNextInBlock(op).ptr || entry_is_described(entry_of(op)) ||
      !bridge_op_must_terminate(op) || bridge_op_info(op).origin != ORIGIN_IRDL)
    return MlirWalkResultAdvance;
  MlirStringRef name = mlirIdentifierStr(mlirOperationGetName(op));
  emit_error(mlirOperationGetLocation(op),
             "IRDL cannot say that '%.*s' is a terminator; if it is one, "
             "declare `%.*s : terminator`. Without the IRDL, `opfx effects "
             "--template` drafts such lines",
             STR_ARG(name), STR_ARG(name));
  return MlirWalkResultInterrupt;
}

static bool verify_in(const struct run *run, MlirOperation op) {
  bool valid = mlirOperationVerify(op);
  if (!valid)
    mlirOperationWalk(op, explain_irdl_terminator, NULL, MlirWalkPreOrder);
  if (valid && run->registry && run->registry->has_native_signatures)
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
  // Start all deferred requests now. An opfx pass that is nested on functions
  // could start only those of one function, and MLIR's passes start none early.
  if (run.registry->deferred_providers &&
      bridge_pipeline_has_c_pass(passManager))
    announce_questions(op);
  return finish(&run, mlirLogicalResultIsSuccess(
                          mlirPassManagerRunOnOp(passManager, op)));
}
