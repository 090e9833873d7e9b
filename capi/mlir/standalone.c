#include "mlir/standalone.h"

#include "bridge/bridge.h"
#include "bridge/print.h"
#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/BuiltinTypes.h"
#include "support/text.h"
#include "support/vector.h"

struct function_ops default_function_ops(MlirContext context) {
  struct function_ops ops = {STR("func.func"), STR("func.return")};
  mlirContextGetOrLoadDialect(context, STR("func"));
  return bridge_can_create(context, ops.function) ? ops
                                                  : (struct function_ops){0};
}

static MlirOperation last_op(MlirBlock block) {
  MlirOperation last = mlirBlockGetFirstOperation(block);
  while (mlirOperationGetNextInBlock(last).ptr)
    last = mlirOperationGetNextInBlock(last);
  return last;
}

/// Null if memory ran out.
static MlirType type_of_function(MlirBlock body, MlirOperation last) {
  intptr_t inputs = mlirBlockGetNumArguments(body);
  intptr_t results = mlirOperationGetNumResults(last);
  MlirType *types = mem_calloc(inputs + results + 1, sizeof *types);
  if (!types)
    return (MlirType){NULL};
  for (intptr_t i = 0; i < inputs + results; i++)
    types[i] =
        mlirValueGetType(i < inputs ? mlirBlockGetArgument(body, i)
                                    : mlirOperationGetResult(last, i - inputs));
  MlirType type = mlirFunctionTypeGet(mlirOperationGetContext(last), inputs,
                                      types, results, types + inputs);
  mem_free(types);
  return type;
}

MlirOperation make_function(struct function_ops ops, MlirStringRef name,
                            MlirBlock body) {
  MlirOperation last = last_op(body);
  MlirContext context = mlirOperationGetContext(last);
  MlirLocation location = mlirOperationGetLocation(last);
  MlirType type = type_of_function(body, last);
  if (!type.ptr) {
    mlirBlockDestroy(body);
    return (MlirOperation){NULL};
  }
  MlirOperationState state = mlirOperationStateGet(ops.exit, location);
  for (intptr_t i = 0; i < mlirOperationGetNumResults(last); i++)
    mlirOperationStateAddOperands(
        &state, 1, (MlirValue[]){mlirOperationGetResult(last, i)});
  mlirBlockAppendOwnedOperation(body, mlirOperationCreate(&state));

  MlirRegion region = mlirRegionCreate();
  mlirRegionAppendOwnedBlock(region, body);
  MlirNamedAttribute attributes[] = {
      {mlirIdentifierGet(context, STR("function_type")), mlirTypeAttrGet(type)},
      {mlirIdentifierGet(context, STR("sym_name")),
       mlirStringAttrGet(context, name)}};
  state = mlirOperationStateGet(ops.function, location);
  mlirOperationStateAddOwnedRegions(&state, 1, &region);
  mlirOperationStateAddAttributes(&state, 2, attributes);
  return mlirOperationCreate(&state);
}

MlirModule make_module_like(MlirOperation op) {
  MlirModule module = mlirModuleCreateEmpty(mlirOperationGetLocation(op));
  bridge_add_module_extras(
      module, (struct module_extras){.needs_text = bridge_needs_text(op)});
  while (op.ptr && !mlirModuleFromOperation(op).ptr)
    op = mlirOperationGetParentOperation(op);
  for (intptr_t i = 0;
       op.ptr && i < mlirOperationGetNumDiscardableAttributes(op); i++) {
    MlirNamedAttribute named = mlirOperationGetDiscardableAttribute(op, i);
    mlirOperationSetDiscardableAttributeByName(mlirModuleGetOperation(module),
                                               mlirIdentifierStr(named.name),
                                               named.attribute);
  }
  return module;
}

void drop_body(MlirOperation function) {
  MlirRegion body = mlirRegionCreate();
  mlirRegionTakeBody(body, mlirOperationGetRegion(function, 0));
  mlirRegionDestroy(body);
  mlirOperationSetAttributeByName(
      function, STR("sym_visibility"),
      mlirStringAttrGet(mlirOperationGetContext(function), STR("private")));
}
