// Finding globals and functions by name.

#include "analysis/calls/program.h"

#include "interfaces/conventions.h"
#include "registry/registry.h"

#include "mlir-c/BuiltinAttributes.h"

static uint32_t hash_name(MlirOperation table, MlirStringRef name) {
  return hash_word(hash_bytes(name.data, name.length), (uintptr_t)table.ptr);
}

static uint64_t parameter_bits(const intptr_t *parameters, intptr_t count) {
  uint64_t bits = 0;
  for (intptr_t i = 0; i < count; i++)
    if (parameters[i] < MOST_PARAMETERS)
      bits |= (uint64_t)1 << parameters[i];
  return bits;
}

static void take_function(const void *part, void *user) {
  const OpfxFunctionInfo *function = part;
  struct symbol *symbol = user;
  symbol->is_function = true;
  symbol->runs_its_body = !function->isWeak;
  symbol->returns_twice = function->returnsTwice;
  symbol->promises = function->promises;
  symbol->readonly = parameter_bits(function->readonly, function->numReadonly);
  symbol->nocapture =
      parameter_bits(function->nocapture, function->numNocapture);
}

static enum answer ask_function(const struct describers *by,
                                struct symbol *symbol) {
  MlirOperation op = symbol->op;
  enum answer answer = ask(op, by, SLOT_FUNCTION, take_function, symbol);
  symbol->is_function &= answer == ANSWER_KNOWN;
  if (!symbol->is_function)
    return answer;
  symbol->is_convergent = is_marked_convergent(op);
  symbol->has_body =
      mlirOperationGetNumRegions(op) == 1 &&
      mlirRegionGetFirstBlock(mlirOperationGetRegion(op, 0)).ptr &&
      (traits_of(op, by) & OpfxTraitIsolated);
  symbol->runs_its_body &= symbol->has_body && !bridge_op_info(op).is_opaque;
  return answer;
}

/// Adds what `op` defines, and returns its number; or NONE. Outside the root,
/// only the name is read of an op that is no global.
static uint32_t add_symbol(struct program *p, MlirOperation table,
                           MlirOperation op, bool is_in_root,
                           struct derived *derived) {
  struct describers by = describers_of(op);
  struct symbol symbol = {op, table};
  enum answer answer = is_provided(&by, SLOT_GLOBAL)
                           ? ask_one(op, &by, SLOT_GLOBAL, &symbol.global)
                           : ANSWER_ABSENT;
  if (answer != ANSWER_FAILED && !symbol.global.size && is_in_root &&
      mlirOperationGetNumRegions(op))
    answer = ask_function(&by, &symbol);
  derived->provider_failed |= answer == ANSWER_FAILED;
  if (!symbol.global.size && !symbol.is_function)
    return NONE;
  symbol.name = symbol_name_of(op);
  uint32_t number = p->symbols.count;
  if (VECTOR_PUSH(&p->symbols, symbol) &&
      table_insert(&p->names, hash_name(table, symbol.name), number) &&
      (!symbol.has_body || table_insert(&p->ops, hash_pointer(op.ptr), number)))
    return number;
  derived->out_of_memory = true;
  return NONE;
}

static struct table_scan *scan_of(struct program *p, MlirOperation table) {
  uint32_t hash = hash_pointer(table.ptr), number = p->scans.count;
  TABLE_EACH (&p->tables, hash, i)
    if (p->scans.items[i].table.ptr == table.ptr)
      return &p->scans.items[i];
  MlirBlock body = mlirRegionGetFirstBlock(mlirOperationGetRegion(table, 0));
  struct table_scan scan = {table, {NULL}};
  if (body.ptr)
    scan.next = mlirBlockGetFirstOperation(body);
  return VECTOR_PUSH(&p->scans, scan) && table_insert(&p->tables, hash, number)
             ? &p->scans.items[number]
             : NULL;
}

static bool is_table(MlirOperation op) {
  if (mlirOperationGetNumRegions(op) != 1)
    return false;
  struct describers by = describers_of(op);
  return traits_of(op, &by) & OpfxTraitSymbolTable;
}

bool program_open(struct program *p, MlirOperation root) {
  *p = (struct program){root};
  struct derived status = {0};
  if (!is_table(root))
    return true;
  announce_questions(root);
  status.out_of_memory = !scan_of(p, root);
  for (size_t i = 0; i < p->scans.count; i++) {
    struct table_scan scan = p->scans.items[i];
    p->scans.items[i].next.ptr = NULL;
    for (MlirOperation op = scan.next;
         op.ptr && !status.out_of_memory && !status.provider_failed;
         op = mlirOperationGetNextInBlock(op))
      if (add_symbol(p, scan.table, op, true, &status) == NONE && is_table(op))
        status.out_of_memory |= !scan_of(p, op);
  }
  if (status.out_of_memory)
    fail_for_memory(root);
  return !status.out_of_memory && !status.provider_failed;
}

void program_close(struct program *p) {
  VECTOR_FREE(&p->symbols);
  VECTOR_FREE(&p->scans);
  table_free(&p->names);
  table_free(&p->ops);
  table_free(&p->tables);
  arena_free(&p->arena);
}

static bool may_be_global(MlirOperation op) {
  struct describers by = describers_of(op);
  return is_provided(&by, SLOT_GLOBAL);
}

/// Reads a table no further than it must, and no part of it twice.
uint32_t program_find(struct program *p, MlirOperation op,
                      MlirAttribute reference, struct derived *derived) {
  MlirOperation table = bridge_nearest_symbol_table(op);
  if (!table.ptr || !mlirAttributeIsAFlatSymbolRef(reference))
    return NONE;
  MlirStringRef wanted = mlirFlatSymbolRefAttrGetValue(reference);
  TABLE_EACH (&p->names, hash_name(table, wanted), i)
    if (symbol_at(p, i)->table.ptr == table.ptr &&
        str_equal(symbol_at(p, i)->name, wanted))
      return i;
  if (!derived)
    return NONE;
  MlirOperation found;
  if (bridge_find_in_fixed_table(table, wanted, may_be_global, &found))
    return found.ptr ? add_symbol(p, table, found, false, derived) : NONE;
  struct table_scan *scan = scan_of(p, table);
  derived->out_of_memory |= !scan;
  while (scan && scan->next.ptr) {
    uint32_t added = add_symbol(p, table, scan->next, false, derived);
    scan->next = mlirOperationGetNextInBlock(scan->next);
    if (added != NONE && str_equal(symbol_at(p, added)->name, wanted))
      return added;
  }
  return NONE;
}

bool program_has_body(const struct program *p, MlirOperation op) {
  TABLE_EACH (&p->ops, hash_pointer(op.ptr), i)
    if (symbol_at(p, i)->op.ptr == op.ptr)
      return true;
  return false;
}
