// Verifying IR in which some ops may not fit their declarations.

#include "interfaces/signature.h"
#include "mlir-c/Opfx/Run.h"
#include "report/check.h"

struct misfits {
  struct report *r;
  VECTOR(MlirOperation) ops;
};

static MlirWalkResult collect(MlirOperation op, void *user) {
  struct misfits *misfits = user;
  struct text why = {0};
  if (!fits_signature(op, &why))
    report_has(misfits->r, VECTOR_PUSH(&misfits->ops, op));
  text_free(&why);
  return MlirWalkResultAdvance;
}

static void report_misfit(struct report *r, MlirOperation op) {
  fits_signature(op, remark_begin(r, "signature-mismatch", op));
  remark_end(r);
}

/// Puts an unregistered op in the place of `op`, with all that it had.
static void replace_by_unregistered(MlirOperation op, MlirStringRef name) {
  MlirOperationState state =
      mlirOperationStateGet(name, mlirOperationGetLocation(op));
  for (intptr_t i = 0; i < mlirOperationGetNumOperands(op); i++) {
    MlirValue operand = mlirOperationGetOperand(op, i);
    mlirOperationStateAddOperands(&state, 1, &operand);
  }
  for (intptr_t i = 0; i < mlirOperationGetNumResults(op); i++) {
    MlirType type = mlirValueGetType(mlirOperationGetResult(op, i));
    mlirOperationStateAddResults(&state, 1, &type);
  }
  for (intptr_t i = 0; i < mlirOperationGetNumSuccessors(op); i++) {
    MlirBlock successor = mlirOperationGetSuccessor(op, i);
    mlirOperationStateAddSuccessors(&state, 1, &successor);
  }
  for (intptr_t i = 0; i < mlirOperationGetNumRegions(op); i++) {
    MlirRegion region = mlirRegionCreate();
    mlirRegionTakeBody(region, mlirOperationGetRegion(op, i));
    mlirOperationStateAddOwnedRegions(&state, 1, &region);
  }
  for (intptr_t i = 0; i < mlirOperationGetNumDiscardableAttributes(op); i++) {
    MlirNamedAttribute attribute = mlirOperationGetDiscardableAttribute(op, i);
    mlirOperationStateAddAttributes(&state, 1, &attribute);
  }
  MlirOperation substitute = mlirOperationCreate(&state);
  mlirBlockInsertOwnedOperationBefore(mlirOperationGetBlock(op), op,
                                      substitute);
  for (intptr_t i = 0; i < mlirOperationGetNumResults(op); i++)
    mlirValueReplaceAllUsesOfWith(mlirOperationGetResult(op, i),
                                  mlirOperationGetResult(substitute, i));
  mlirOperationDestroy(op);
}

/// False if the op's context has no unregistered op to offer in its place.
static bool replace_misfit(struct report *r, MlirOperation op) {
  enum op_origin origin = entry_of(op)->native.origin;
  // MLIR's verifier does not look at the signature of a C++ op.
  if (origin == ORIGIN_CPP)
    return true;
  if (origin != ORIGIN_UNKNOWN &&
      !mlirContextGetAllowUnregisteredDialects(mlirOperationGetContext(op)))
    return false;
  struct text name = {0};
  text_printf(&name, "%s%.*s (unfit)",
              origin == ORIGIN_UNKNOWN ? "" : "irdl:", STR_ARG(op_name_of(op)));
  if (report_has(r, !name.failed))
    replace_by_unregistered(op, text_get(&name));
  text_free(&name);
  return !r->out_of_memory;
}

/// MLIR's verifier stops at the first op that does not fit, so it runs on a
/// copy in which such ops are replaced.
static enum validity verify_the_rest(struct report *r,
                                     struct misfits *misfits) {
  struct copy copy;
  if (misfits->ops.items[0].ptr == r->root.ptr ||
      !copy_in_place(r, r->root, &copy))
    return IR_UNVERIFIED;
  misfits->ops.count = 0;
  mlirOperationWalk(copy.op, collect, misfits, MlirWalkPreOrder);
  bool replaced = !r->out_of_memory;
  for (size_t i = 0; replaced && i < misfits->ops.count; i++)
    replaced = replace_misfit(r, misfits->ops.items[i]);
  enum validity validity = !replaced                      ? IR_UNVERIFIED
                           : mlirOperationVerify(copy.op) ? IR_VALID
                                                          : IR_INVALID;
  mlirOperationDestroy(copy.whole);
  return validity;
}

enum validity check_signatures(struct report *r) {
  struct misfits misfits = {.r = r};
  mlirOperationWalk(r->root, collect, &misfits, MlirWalkPreOrder);
  for (size_t i = 0; i < misfits.ops.count; i++)
    report_misfit(r, misfits.ops.items[i]);
  enum validity validity = r->out_of_memory    ? IR_UNVERIFIED
                           : misfits.ops.count ? verify_the_rest(r, &misfits)
                           : mlirOperationVerify(r->root) ? IR_VALID
                                                          : IR_INVALID;
  VECTOR_FREE(&misfits.ops);
  return validity;
}
