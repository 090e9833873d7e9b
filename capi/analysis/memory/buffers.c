// What each value refers to, and which allocations escape.

#include "analysis/build.h"
#include "interfaces/conventions.h"
#include "mlir-c/Opfx/Function.h"
#include "mlir-c/Opfx/Global.h"

#include "mlir-c/BuiltinAttributes.h"

static uint32_t add_buffer(struct snapshot *s, enum buffer_kind kind,
                           uint32_t root) {
  uint32_t number = s->buffers.count;
  return VECTOR_PUSH(&s->buffers, (struct buffer){kind, root, NONE}) ? number
                                                                     : NONE;
}

struct parameters {
  struct snapshot *s;
  uint32_t op;
  bool out_of_memory;
};

static void take_function(const void *part, void *user) {
  const OpfxFunctionInfo *function = part;
  struct parameters *p = user;
  struct snapshot *s = p->s;
  op_at(s, p->op)->flags |= OP_FUNCTION;
  struct span blocks = region_at(s, op_at(s, p->op)->first_region)->blocks;
  if (!span_size(blocks) || !(name_of(s, p->op)->traits & OpfxTraitIsolated))
    return;
  struct span parameters = block_at(s, blocks.first)->arguments;
  SPAN_EACH (parameters, value)
    p->out_of_memory |= (value_at(s, value)->buffer =
                             add_buffer(s, BUFFER_ARGUMENT, value)) == NONE;
  for (intptr_t i = 0; !p->out_of_memory && i < function->numNoalias; i++)
    buffer_at(s, value_at(s, parameters.first + function->noalias[i])->buffer)
        ->kind = BUFFER_NOALIAS;
}

bool note_function(struct builder *b, uint32_t op) {
  const struct op_name *name = name_of(b->s, op);
  struct parameters p = {b->s, op};
  if (may_answer(name, SLOT_FUNCTION))
    b->provider_failed |= ask(op_at(b->s, op)->handle, &name->by, SLOT_FUNCTION,
                              take_function, &p) == ANSWER_FAILED;
  return !p.out_of_memory;
}

uint32_t buffer_of_value(struct snapshot *s, uint32_t value) {
  if (value_at(s, value)->buffer == NONE)
    value_at(s, value)->buffer = add_buffer(s, BUFFER_POINTEE, value);
  return value_at(s, value)->buffer;
}

static void escape(struct buffer *buffer, uint32_t op) {
  buffer->kind = BUFFER_ESCAPED;
  buffer->escape = op;
}

uint32_t buffer_allocate(struct snapshot *s, uint32_t result) {
  struct value *value = value_at(s, result);
  if (value->buffer != NONE)
    return value->buffer;
  value->buffer = add_buffer(s, BUFFER_PRIVATE, result);
  uint32_t op = value->owner;
  if (value->buffer != NONE &&
      (!op || !is_ordered(s, op_at(s, op)->block) ||
       bridge_type_has_memory_space(mlirValueGetType(value->handle))))
    escape(buffer_at(s, value->buffer), op);
  return value->buffer;
}

void buffer_note_use(struct snapshot *s, uint32_t op, uint32_t value,
                     bool harmless) {
  if (value_at(s, value)->buffer == NONE)
    return;
  struct buffer *buffer = buffer_at(s, value_at(s, value)->buffer);
  if (buffer->kind != BUFFER_PRIVATE)
    return;
  const struct region *used = region_at(s, region_of(s, op));
  uint32_t allocated = region_of(s, value_at(s, buffer->root)->owner);
  if (!harmless)
    escape(buffer, op);
  else if (used->domain != region_at(s, allocated)->domain)
    escape(buffer, region_at(s, used->domain)->op);
}

//===----------------------------------------------------------------------===//
// Globals
//===----------------------------------------------------------------------===//

static uint32_t hash_global(MlirOperation table, MlirStringRef name) {
  return hash_word(hash_bytes(name.data, name.length), (uintptr_t)table.ptr);
}

/// The name of the global that `op` defines; its data is null if it defines
/// none. Other threads may be at work inside the ops beside the root, so only
/// the name is read of an op that is no global.
static MlirStringRef defined_global(struct builder *b, MlirOperation op) {
  struct describers by = describers_of(op);
  OpfxGlobal global = {0};
  if (is_provided(&by, SLOT_GLOBAL))
    b->provider_failed |=
        ask_one(op, &by, SLOT_GLOBAL, &global) == ANSWER_FAILED;
  return global.size && !global.isExternal ? symbol_name_of(op)
                                           : (MlirStringRef){NULL, 0};
}

static struct table_scan *scan_of(struct builder *b, MlirOperation table) {
  uint32_t hash = hash_pointer(table.ptr), number = b->scans.count;
  TABLE_EACH (&b->tables, hash, i)
    if (b->scans.items[i].table.ptr == table.ptr)
      return &b->scans.items[i];
  MlirBlock body = mlirRegionGetFirstBlock(mlirOperationGetRegion(table, 0));
  struct table_scan scan = {table, {NULL}};
  if (body.ptr)
    scan.next = mlirBlockGetFirstOperation(body);
  return VECTOR_PUSH(&b->scans, scan) && table_insert(&b->tables, hash, number)
             ? &b->scans.items[number]
             : NULL;
}

static uint32_t buffer_of_global(struct builder *b, struct global *global) {
  if (global->buffer == NONE)
    global->buffer = add_buffer(b->s, BUFFER_GLOBAL, NONE);
  return global->buffer;
}

/// Reads the table no further than it must, and no part of it twice.
static uint32_t find_global(struct builder *b, MlirOperation table,
                            MlirStringRef wanted) {
  TABLE_EACH (&b->global_names, hash_global(table, wanted), i) {
    struct global *global = &b->globals.items[i];
    if (global->table.ptr == table.ptr && str_equal(global->name, wanted))
      return buffer_of_global(b, global);
  }
  struct table_scan *scan = scan_of(b, table);
  if (!scan)
    return NONE;
  while (scan->next.ptr) {
    MlirStringRef name = defined_global(b, scan->next);
    scan->next = mlirOperationGetNextInBlock(scan->next);
    if (!name.data)
      continue;
    uint32_t number = b->globals.count;
    if (!VECTOR_PUSH(&b->globals, (struct global){table, name, NONE}) ||
        !table_insert(&b->global_names, hash_global(table, name), number))
      return NONE;
    if (str_equal(name, wanted))
      return buffer_of_global(b, &b->globals.items[number]);
  }
  return BUFFER_ANY_GLOBAL;
}

uint32_t buffer_of_symbol(struct builder *b, uint32_t op,
                          MlirAttribute symbol) {
  MlirOperation table = bridge_nearest_symbol_table(op_at(b->s, op)->handle);
  if (!table.ptr || !mlirAttributeIsAFlatSymbolRef(symbol))
    return BUFFER_ANY_GLOBAL;
  return find_global(b, table, mlirFlatSymbolRefAttrGetValue(symbol));
}
