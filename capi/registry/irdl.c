#include "registry/registry.h"

MlirLogicalResult opfxLoadIRDL(MlirModule module) {
  MlirContext context =
      module.ptr ? mlirModuleGetContext(module) : (MlirContext){NULL};
  if (!registry_may_change(context) ||
      !mlirOperationVerify(mlirModuleGetOperation(module)))
    return mlirLogicalResultFailure();
  MlirLocation location;
  MlirStringRef clash = bridge_irdl_clash(module, &location);
  if (clash.data) {
    emit_error(location,
               "the context has a dialect '%.*s' already; load its IRDL once, "
               "and before describing its ops",
               STR_ARG(clash));
    return mlirLogicalResultFailure();
  }
  bridge_context_prepare(context);
  return bridge_irdl_load(module) ? mlirLogicalResultSuccess()
                                  : mlirLogicalResultFailure();
}
