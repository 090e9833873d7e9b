#include "report/shapes.h"

#include "interfaces/conventions.h"
#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/BuiltinTypes.h"

static bool has_counter(MlirOperation op, MlirBlock body) {
  if (mlirOperationGetNumOperands(op) < 2 ||
      mlirBlockGetNumArguments(body) == mlirOperationGetNumOperands(op) ||
      !mlirBlockGetNumArguments(body))
    return false;
  MlirValue counter = mlirBlockGetArgument(body, 0);
  return bridge_integer_width(mlirValueGetType(counter)) > 1 &&
         have_one_type(counter, mlirOperationGetOperand(op, 0)) &&
         have_one_type(counter, mlirOperationGetOperand(op, 1));
}

/// Asks for one more operand, such as a count: an op that only hands its
/// operands to its region may well run it once.
static bool carries_values(MlirOperation op, MlirBlock body) {
  intptr_t count = mlirOperationGetNumResults(op);
  intptr_t operands = mlirOperationGetNumOperands(op) - count;
  intptr_t arguments = mlirBlockGetNumArguments(body) - count;
  if (!count || operands < 1 || arguments < 0 || arguments > 1 ||
      !bridge_integer_width(mlirValueGetType(mlirOperationGetOperand(op, 0))))
    return false;
  for (intptr_t i = 0; i < count; i++) {
    MlirValue result = mlirOperationGetResult(op, i);
    if (!have_one_type(result, mlirOperationGetOperand(op, operands + i)) ||
        !have_one_type(result, mlirBlockGetArgument(body, arguments + i)))
      return false;
  }
  return true;
}

bool looks_like_loop(MlirOperation op) {
  if (mlirOperationGetNumRegions(op) != 1)
    return false;
  MlirBlock body = mlirRegionGetFirstBlock(mlirOperationGetRegion(op, 0));
  return body.ptr && (has_counter(op, body) || carries_values(op, body));
}

static bool only_defines(MlirOperation op) {
  return symbol_name_of(op).data && !mlirOperationGetNumOperands(op) &&
         !mlirOperationGetNumResults(op);
}

static bool is_function_type(MlirAttribute attribute) {
  return mlirAttributeIsAType(attribute) &&
         mlirTypeIsAFunction(mlirTypeAttrGetValue(attribute));
}

static bool is_data(MlirAttribute attribute) {
  return mlirAttributeIsAType(attribute) || mlirAttributeIsAElements(attribute);
}

static bool has_attribute(MlirOperation op, bool (*is)(MlirAttribute)) {
  MlirAttribute all = bridge_op_attributes(op, NULL, NULL);
  for (intptr_t i = 0; i < mlirDictionaryAttrGetNumElements(all); i++)
    if (is(mlirDictionaryAttrGetElement(all, i).attribute))
      return true;
  return false;
}

static bool has_function_type(MlirOperation op) {
  return bridge_op_attribute(op, STR("function_type")).ptr ||
         has_attribute(op, is_function_type);
}

bool looks_like_function(MlirOperation op) {
  return only_defines(op) && mlirOperationGetNumRegions(op) &&
         has_function_type(op);
}

bool looks_like_global(MlirOperation op) {
  return only_defines(op) && !has_function_type(op) && !has_named_ops(op) &&
         has_attribute(op, is_data);
}

bool is_closed(const struct snapshot *s, uint32_t op) {
  struct span inside = {op + 1, op_at(s, op)->end};
  SPAN_EACH (inside, nested)
    SPAN_EACH (operands_of(s, nested), i)
      if (!span_has(inside, position_of(s, s->operands.items[i])))
        return false;
  return true;
}

bool has_named_ops(MlirOperation op) {
  for (intptr_t i = 0; i < mlirOperationGetNumRegions(op); i++)
    for (MlirBlock block =
             mlirRegionGetFirstBlock(mlirOperationGetRegion(op, i));
         block.ptr; block = mlirBlockGetNextInRegion(block))
      for (MlirOperation at = mlirBlockGetFirstOperation(block); at.ptr;
           at = mlirOperationGetNextInBlock(at))
        if (symbol_name_of(at).data)
          return true;
  return false;
}

struct reference_search {
  const struct symbols *symbols;
  bool is_missing;
};

static void look_up(MlirStringRef name, void *user) {
  struct reference_search *search = user;
  search->is_missing |= symbols_find(search->symbols, name) == NONE;
}

bool could_be_symbol_table(struct report *r, uint32_t op) {
  const struct snapshot *s = &r->snapshot;
  struct span regions = regions_of(s, op);
  if (span_size(regions) != 1 ||
      span_size(region_at(s, regions.first)->blocks) != 1)
    return false;
  struct symbols symbols = {0};
  struct reference_search search = {&symbols};
  bool listed = report_has(r, symbols_list(&symbols, op_at(s, op)->handle));
  // MLIR's own ops check their references, which would stop at the new table.
  for (uint32_t at = op + 1; listed && at < op_at(s, op)->end;
       at = name_of(s, at)->traits & OpfxTraitSymbolTable ? op_at(s, at)->end
                                                          : at + 1)
    if (is_cpp_op(s, at))
      each_reference(op_at(s, at)->handle, look_up, &search);
  bool could = listed && !symbols.has_duplicates && !search.is_missing;
  symbols_free(&symbols);
  return could;
}
