#include "report/symbols.h"

#include "interfaces/conventions.h"
#include "mlir-c/BuiltinAttributes.h"
#include "support/text.h"

bool symbols_list(struct symbols *symbols, MlirOperation table) {
  MlirBlock body = mlirRegionGetFirstBlock(mlirOperationGetRegion(table, 0));
  symbols->table = table;
  if (!body.ptr)
    return true;
  for (MlirOperation op = mlirBlockGetFirstOperation(body); op.ptr;
       op = mlirOperationGetNextInBlock(op)) {
    MlirStringRef name = symbol_name_of(op);
    if (!name.data)
      continue;
    if (symbols_find(symbols, name) != NONE)
      symbols->has_duplicates = true;
    else if (!VECTOR_PUSH(&symbols->ops, op) ||
             !table_insert(&symbols->index, hash_bytes(name.data, name.length),
                           symbols->ops.count - 1))
      return false;
  }
  return true;
}

uint32_t symbols_find(const struct symbols *symbols, MlirStringRef name) {
  TABLE_EACH (&symbols->index, hash_bytes(name.data, name.length), i)
    if (str_equal(symbol_name_of(symbols->ops.items[i]), name))
      return i;
  return NONE;
}

void symbols_free(struct symbols *symbols) {
  VECTOR_FREE(&symbols->ops);
  table_free(&symbols->index);
  *symbols = (struct symbols){0};
}

// NOLINTNEXTLINE(misc-no-recursion): the reader limits the nesting.
static void find_references(MlirAttribute attribute,
                            MlirStringCallback callback, void *user) {
  if (mlirAttributeIsASymbolRef(attribute))
    callback(mlirSymbolRefAttrGetRootReference(attribute), user);
  else if (mlirAttributeIsAArray(attribute))
    for (intptr_t i = 0; i < mlirArrayAttrGetNumElements(attribute); i++)
      find_references(mlirArrayAttrGetElement(attribute, i), callback, user);
  else if (mlirAttributeIsADictionary(attribute))
    for (intptr_t i = 0; i < mlirDictionaryAttrGetNumElements(attribute); i++)
      find_references(mlirDictionaryAttrGetElement(attribute, i).attribute,
                      callback, user);
}

void each_reference(MlirOperation op, MlirStringCallback callback, void *user) {
  find_references(bridge_op_attributes(op, NULL, NULL), callback, user);
}
