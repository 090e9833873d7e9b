// Loading dialects: from IRDL, or from a plugin.

#include "registry/registry.h"

#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/Opfx/IR.h"

static void refuse_constraint(MlirOperation op) {
  MlirAttribute base = bridge_op_attribute(op, STR("base_name"));
  if (base.ptr && mlirAttributeIsAString(base))
    emit_error(mlirOperationGetLocation(op),
               "no dialect of the context has a type or attribute '%.*s'",
               STR_ARG(mlirStringAttrGetValue(base)));
  else
    emit_error(mlirOperationGetLocation(op),
               "MLIR cannot check '%.*s' at run time; replace it, if need be "
               "with 'irdl.any'",
               STR_ARG(mlirIdentifierStr(mlirOperationGetName(op))));
}

MlirLogicalResult opfxLoadIRDL(MlirModule module) {
  MlirContext context =
      module.ptr ? mlirModuleGetContext(module) : (MlirContext){NULL};
  if (!registry_may_change(context) ||
      !mlirOperationVerify(mlirModuleGetOperation(module)))
    return mlirLogicalResultFailure();
  if (!bridge_irdl_defines_dialect(module)) {
    emit_error(mlirOperationGetLocation(mlirModuleGetOperation(module)),
               "this is given as IRDL, but has no 'irdl.dialect'");
    return mlirLogicalResultFailure();
  }
  bridge_context_prepare(context);
  MlirLocation location;
  MlirStringRef clash = bridge_irdl_clash(module, &location);
  if (clash.data) {
    emit_error(location,
               "the context has a dialect '%.*s' already; load its IRDL once, "
               "and before describing its ops",
               STR_ARG(clash));
    return mlirLogicalResultFailure();
  }
  MlirOperation constraint = bridge_irdl_unloadable(module);
  if (constraint.ptr) {
    refuse_constraint(constraint);
    return mlirLogicalResultFailure();
  }
  return result_of(bridge_irdl_load(module));
}

MlirLogicalResult opfxLoadDialectPlugin(MlirContext context,
                                        MlirStringRef path) {
  return result_of(registry_may_change(context) &&
                   bridge_load_dialect_plugin(context, path));
}
