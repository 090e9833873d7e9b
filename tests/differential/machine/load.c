// Numbers the values and blocks of a module, and decodes its ops.

#include "decode.h"
#include "machine.h"

#include "mlir-c/BuiltinAttributes.h"

#include <string.h>

enum { MAX_SLOTS = 1 << 13, TABLE_SIZE = 1 << 15 };

static _Alignas(16) char arena[1 << 24];
static size_t arena_used;

// From a value to its slot, and from a block to its copy. Entries of an earlier
// program are free.
static struct Entry {
  const void *key;
  intptr_t value;
  unsigned generation;
} table[TABLE_SIZE];
static unsigned generation, table_used;

static Program program;
static Type types[MAX_SLOTS];
static int num_slots;

bool is_named(MlirStringRef name, const char *text) {
  return name.length == strlen(text) && !memcmp(name.data, text, name.length);
}

void *program_allocate(size_t count, size_t size) {
  size_t bytes = (count * size + 15) / 16 * 16;
  if (bytes > sizeof arena - arena_used)
    stop(STATUS_UNSUPPORTED, "a module that is too large");
  arena_used += bytes;
  return memset(arena + arena_used - bytes, 0, bytes);
}

static intptr_t *entry_of(const void *key) {
  size_t at = mix(0, (uintptr_t)key) % TABLE_SIZE;
  while (table[at].generation == generation && table[at].key != key)
    at = (at + 1) % TABLE_SIZE;
  if (table[at].generation != generation) {
    if (++table_used > TABLE_SIZE / 2)
      stop(STATUS_UNSUPPORTED, "a module that is too large");
    table[at] = (struct Entry){key, ABSENT, generation};
  }
  return &table[at].value;
}

static void add_slot(MlirValue value) {
  if (num_slots == MAX_SLOTS)
    stop(STATUS_UNSUPPORTED, "a function that is too large");
  types[num_slots] = read_type(mlirValueGetType(value));
  *entry_of(value.ptr) = num_slots++;
}

static void note(uint64_t number) {
  program.fingerprint = mix(program.fingerprint, number);
}

// The region of a linalg op only spells out what its name says.
static int count_regions(MlirOperation op) {
  const char *name = mlirIdentifierStr(mlirOperationGetName(op)).data;
  return strncmp(name, "linalg.", 7) ? (int)mlirOperationGetNumRegions(op) : 0;
}

// Gives the entry block. A use may come before its definition in the text, so
// decode_region links the ops afterwards.
static Block *number_region(MlirRegion region) {
  Block *entry = NULL;
  for (MlirBlock source = mlirRegionGetFirstBlock(region); source.ptr;
       source = mlirBlockGetNextInRegion(source)) {
    Block *block = program_allocate(1, sizeof *block);
    entry = entry ? entry : block;
    *entry_of(source.ptr) = (intptr_t)block;
    *block = (Block){.source = source,
                     .arguments = num_slots,
                     .num_arguments = (int)mlirBlockGetNumArguments(source)};
    for (int i = 0; i < block->num_arguments; i++)
      add_slot(mlirBlockGetArgument(source, i));
    MlirOperation first = mlirBlockGetFirstOperation(source);
    for (MlirOperation at = first; at.ptr; at = mlirOperationGetNextInBlock(at))
      block->num_ops++;
    Op *op = block->ops = program_allocate(block->num_ops, sizeof *op);
    for (MlirOperation at = first; at.ptr;
         at = mlirOperationGetNextInBlock(at), op++) {
      op->source = at;
      op->results = num_slots;
      op->num_results = (int)mlirOperationGetNumResults(at);
      for (int i = 0; i < op->num_results; i++)
        add_slot(mlirOperationGetResult(at, i));
      op->num_regions = count_regions(at);
      op->regions = program_allocate(op->num_regions, sizeof *op->regions);
      for (int i = 0; i < op->num_regions; i++)
        op->regions[i] = number_region(mlirOperationGetRegion(at, i));
    }
  }
  return entry;
}

static Block *copy_of(MlirBlock block) {
  intptr_t copy = *entry_of(block.ptr);
  require(copy > 0, "names no block");
  return (Block *)copy;
}

static void decode_region(Block *entry);

static void decode_op(Op *op) {
  machine.op = op;
  op->num_operands = (int)mlirOperationGetNumOperands(op->source);
  op->operands = program_allocate(op->num_operands, sizeof *op->operands);
  for (int i = 0; i < op->num_operands; i++) {
    op->operands[i] =
        (int)*entry_of(mlirOperationGetOperand(op->source, i).ptr);
    note(op->operands[i]);
  }
  op->num_successors = (int)mlirOperationGetNumSuccessors(op->source);
  op->successors = program_allocate(op->num_successors, sizeof *op->successors);
  for (int i = 0; i < op->num_successors; i++) {
    op->successors[i] = copy_of(mlirOperationGetSuccessor(op->source, i));
    note(op->successors[i]->arguments);
  }
  decode(&program, types, op);
  verify(types, op);
  note(op->code);
  note(op->flags);
  note(op->number);
  note(op->results);
  note((uintptr_t)op->map.ptr);
  note(op->callee ? op->callee - program.functions : ABSENT);
  for (int i = 0; i < op->list_length; i++)
    note(op->list[i]);
  for (int i = 0; i < op->num_regions; i++)
    decode_region(op->regions[i]);
}

static void decode_region(Block *entry) {
  for (MlirBlock source = entry ? entry->source : (MlirBlock){0}; source.ptr;
       source = mlirBlockGetNextInRegion(source)) {
    Block *block = copy_of(source);
    require(block->num_ops, "has an empty block");
    note(block->num_ops);
    for (int i = 0; i < block->num_ops; i++)
      decode_op(&block->ops[i]);
    require(block->ops[block->num_ops - 1].code >= JUMP, "is no terminator");
  }
}

static bool is_function(MlirOperation op) {
  MlirStringRef name = mlirIdentifierStr(mlirOperationGetName(op));
  return is_named(name, "func.func") || is_named(name, "llvm.func") ||
         is_named(name, "my.func");
}

static void load_function(Function *function, MlirOperation op) {
  if (is_named(function->name, "replaced"))
    return;
  num_slots = 0;
  function->entry = number_region(mlirOperationGetRegion(op, 0));
  decode_region(function->entry);
  function->num_slots = num_slots;
  function->types = program_allocate(num_slots, sizeof *types);
  memcpy(function->types, types, num_slots * sizeof *types);
}

Program *load_program(MlirOperation module) {
  enum { MAX_FUNCTIONS = 64 };
  MlirOperation sources[MAX_FUNCTIONS];
  arena_used = table_used = 0;
  generation++;
  program = (Program){program_allocate(MAX_FUNCTIONS, sizeof(Function))};
  MlirBlock body = mlirRegionGetFirstBlock(mlirOperationGetRegion(module, 0));
  int count = 0;
  for (MlirOperation op = mlirBlockGetFirstOperation(body); op.ptr;
       op = mlirOperationGetNextInBlock(op)) {
    if (!is_function(op))
      continue;
    if (count == MAX_FUNCTIONS)
      stop(STATUS_UNSUPPORTED, "too many functions");
    sources[count] = op;
    program.functions[count++].name =
        mlirStringAttrGetValue(find_attribute(op, "sym_name"));
  }
  program.num_functions = count;
  for (int i = 0; i < count; i++)
    load_function(&program.functions[i], sources[i]);
  machine.op = NULL;
  return &program;
}
