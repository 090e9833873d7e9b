#include "decode.h"

#include "machine.h"

#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/BuiltinTypes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Meaning {
  const char *name;
  Code code;
  // A letter for each operand: memory, value, subscripts (any number), the mask
  // (k), fallback and length. Operands at the end may be absent.
  const char *roles;
  unsigned flags;
  int number;
} Meaning;

// clang-format off
static Meaning meanings[] = {
  {"arith.addi", ADD}, {"arith.subi", SUB}, {"arith.muli", MUL},
  {"arith.shli", SHL}, {"arith.shrui", SHRU}, {"arith.shrsi", SHRS},
  {"arith.andi", AND}, {"arith.ori", OR}, {"arith.xori", XOR},
  {"arith.divui", DIVU}, {"arith.divsi", DIVS}, {"arith.remui", REMU},
  {"arith.remsi", REMS}, {"arith.minsi", MINS}, {"arith.maxsi", MAXS},
  {"arith.minui", MINU}, {"arith.maxui", MAXU}, {"arith.cmpi", COMPARE},
  {"arith.extsi", SEXT}, {"arith.trunci", SEXT}, {"arith.index_cast", SEXT},
  {"arith.extui", ZEXT}, {"arith.index_castui", ZEXT},
  {"arith.select", SELECT}, {"arith.constant", CONSTANT},
  {"arith.bitcast", BITCAST}, {"ub.poison", POISON},

  {"func.call", CALL}, {"func.call_indirect", CALL}, {"func.constant", SYMBOL},
  {"func.return", RETURN},
  {"cf.br", JUMP}, {"cf.cond_br", BRANCH}, {"cf.switch", SWITCH},
  {"scf.for", FOR}, {"scf.while", WHILE}, {"scf.if", IF},
  {"scf.index_switch", INDEX_SWITCH}, {"scf.execute_region", ONCE},
  {"scf.yield", YIELD}, {"scf.condition", YIELD},

  {"affine.for", AFFINE_FOR}, {"affine.if", AFFINE_IF}, {"affine.yield", YIELD},
  {"affine.apply", APPLY}, {"affine.min", LEAST}, {"affine.max", GREATEST},
  {"affine.load", LOAD, "ms"}, {"affine.store", STORE, "vms"},
  {"affine.vector_load", LOAD, "ms"}, {"affine.vector_store", STORE, "vms"},

  {"memref.alloca", ALLOCA}, {"memref.alloc", ALLOC}, {"memref.dealloc", FREE},
  {"memref.load", LOAD, "ms"}, {"memref.store", STORE, "vms"},
  {"memref.copy", COPY, "vm"}, {"memref.get_global", SYMBOL},
  {"memref.cast", SAME}, {"memref.memory_space_cast", SAME},
  {"memref.distinct_objects", DISTINCT},
  {"memref.subview", SUBVIEW}, {"memref.reinterpret_cast", REINTERPRET},
  {"memref.collapse_shape", COLLAPSE},
  {"memref.expand_shape", EXPAND}, {"memref.transpose", TRANSPOSE},
  {"memref.view", BYTE_VIEW}, {"memref.dim", DIM},
  {"linalg.fill", FILL, "vm"}, {"linalg.copy", COPY, "vm"},

  {"vector.load", LOAD, "ms"}, {"vector.store", STORE, "vms"},
  {"vector.maskedload", LOAD, "mskf"}, {"vector.maskedstore", STORE, "mskv"},
  {"vector.transfer_read", LOAD, "msfk", CLIPPED},
  {"vector.transfer_write", STORE, "vmsk", CLIPPED},
  {"vector.broadcast", BROADCAST}, {"vector.extract", EXTRACT},
  {"vector.insert", INSERT, "vm"}, {"vector.create_mask", MASK},
  {"vector.bitcast", BITCAST},

  {"llvm.add", ADD}, {"llvm.sub", SUB}, {"llvm.mul", MUL}, {"llvm.shl", SHL},
  {"llvm.lshr", SHRU}, {"llvm.ashr", SHRS}, {"llvm.and", AND}, {"llvm.or", OR},
  {"llvm.xor", XOR}, {"llvm.udiv", DIVU}, {"llvm.sdiv", DIVS},
  {"llvm.urem", REMU}, {"llvm.srem", REMS}, {"llvm.icmp", COMPARE},
  {"llvm.sext", SEXT}, {"llvm.trunc", SEXT}, {"llvm.zext", ZEXT},
  {"llvm.select", SELECT}, {"llvm.bitcast", BITCAST},
  {"llvm.mlir.constant", CONSTANT}, {"llvm.mlir.zero", CONSTANT},
  {"llvm.mlir.undef", POISON}, {"llvm.mlir.poison", POISON},
  {"llvm.extractelement", EXTRACT}, {"llvm.insertelement", INSERT, "mv"},
  {"llvm.mlir.addressof", SYMBOL}, {"llvm.getelementptr", OFFSET},
  {"llvm.alloca", ALLOCA}, {"llvm.load", LOAD, "m"},
  {"llvm.store", STORE, "vm"}, {"llvm.intr.masked.load", LOAD, "mkf"},
  {"llvm.intr.masked.store", STORE, "vmk"},
  {"llvm.intr.memset", FILL, "mvl"},
  {"llvm.intr.memcpy", COPY, "mvl"},
  {"llvm.intr.memmove", COPY, "mvl", MAY_OVERLAP},
  {"llvm.intr.lifetime.start", LIFETIME, .number = true},
  {"llvm.intr.lifetime.end", LIFETIME},
  {"llvm.call", CALL}, {"llvm.return", RETURN}, {"llvm.br", JUMP},
  {"llvm.cond_br", BRANCH}, {"llvm.switch", SWITCH},
  {"llvm.unreachable", UNREACHABLE},

  {"my.plus", ADD}, {"my.address_of", SYMBOL}, {"my.same", SAME},
  {"my.offset", OFFSET, .number = 1}, {"my.advance", OFFSET, .number = 4},
  {"my.next", OFFSET, .number = 4},
  {"my.element", OFFSET, .number = 4}, {"my.view", OFFSET, .number = 4},
  {"my.slot", ALLOCA}, {"my.alloc", ALLOC}, {"my.free", FREE},
  {"my.load", LOAD, "ms"}, {"my.store", STORE, "vms"},
  {"my.read", LOAD, "mkf"}, {"my.write", STORE, "vmk"},
  {"my.clear", FILL, "vml"}, {"my.move", COPY, "vml", MAY_OVERLAP},
  {"my.print", PRINT}, {"my.sync", SYNC},
  {"my.call", CALL}, {"my.return", RETURN},
  {"my.for", FOR}, {"my.count", FOR, .flags = INCLUSIVE},
  {"my.forever", FOREVER}, {"my.while", WHILE}, {"my.if", IF},
  {"my.once", ONCE}, {"my.yield", YIELD}, {"my.condition", YIELD},
  {"my.break", BREAK}, {"my.continue", CONTINUE},
  {"my.br", JUMP}, {"my.cond_br", BRANCH},
};
// clang-format on

typedef struct Text {
  char data[512];
  size_t length;
} Text;

static void append(MlirStringRef part, void *user_data) {
  Text *text = user_data;
  size_t room = sizeof text->data - 1 - text->length;
  size_t length = part.length < room ? part.length : room;
  memcpy(text->data + text->length, part.data, length);
  text->data[text->length += length] = 0;
}

static int compare_names(const void *a, const void *b) {
  return strcmp(((const Meaning *)a)->name, ((const Meaning *)b)->name);
}

static const Meaning *find_meaning(MlirOperation op) {
  static bool is_sorted;
  size_t count = sizeof meanings / sizeof *meanings;
  if (!is_sorted)
    qsort(meanings, count, sizeof *meanings, compare_names);
  is_sorted = true;
  // MLIR ends an identifier with a zero.
  Meaning key = {mlirIdentifierStr(mlirOperationGetName(op)).data};
  return bsearch(&key, meanings, count, sizeof *meanings, compare_names);
}

MlirAttribute find_attribute(MlirOperation op, const char *name) {
  return mlirOperationGetAttributeByName(op,
                                         mlirStringRefCreateFromCString(name));
}

static bool has(const Op *op, const char *name) {
  return find_attribute(op->source, name).ptr;
}

static int64_t integer(const Op *op, const char *name) {
  return mlirIntegerAttrGetValueInt(find_attribute(op->source, name));
}

static MlirAffineMap affine_map(const Op *op, const char *name) {
  return mlirAffineMapAttrGetValue(find_attribute(op->source, name));
}

static void push(Op *op, int64_t number) {
  enum { CAPACITY = 8 };
  if (op->list_length == CAPACITY)
    stop(STATUS_UNSUPPORTED, "a list that is too long");
  if (!op->list)
    op->list = program_allocate(CAPACITY, sizeof *op->list);
  op->list[op->list_length++] = number;
}

static void push_array(Op *op, const char *name) {
  MlirAttribute array = find_attribute(op->source, name);
  for (intptr_t i = 0; array.ptr && i < mlirDenseArrayGetNumElements(array);
       i++)
    push(op, mlirDenseI64ArrayGetElement(array, i));
}

static void push_elements(Op *op, MlirAttribute dense) {
  int bits = read_type(mlirAttributeGetType(dense)).bits;
  for (intptr_t i = 0; i < mlirElementsAttrGetNumElements(dense); i++)
    push(op, bits == 1    ? -mlirDenseElementsAttrGetBoolValue(dense, i)
             : bits == 8  ? mlirDenseElementsAttrGetInt8Value(dense, i)
             : bits == 16 ? mlirDenseElementsAttrGetInt16Value(dense, i)
             : bits == 32 ? mlirDenseElementsAttrGetInt32Value(dense, i)
                          : mlirDenseElementsAttrGetInt64Value(dense, i));
}

static void decode_constant(Op *op) {
  MlirAttribute value = find_attribute(op->source, "value");
  if (!value.ptr)
    return;
  if (mlirAttributeIsAInteger(value))
    push(op, mlirIntegerAttrGetValueInt(value));
  else if (mlirAttributeIsADenseIntElements(value))
    push_elements(op, value);
  else if (!mlirAttributeIsAFloat(value) ||
           mlirFloatAttrGetValueDouble(value) != 0)
    stop(STATUS_UNSUPPORTED, "a constant of an unknown kind");
}

// Some versions keep these in properties, which only the printer shows.
static unsigned overflow_flags(const Op *op, const Meaning *meaning) {
  Text text = {0};
  MlirAttribute attribute = find_attribute(op->source, "overflowFlags");
  if (attribute.ptr && !mlirAttributeIsAInteger(attribute)) {
    mlirAttributePrint(attribute, append, &text);
  } else if (meaning->name[0] == 'l') {
    // A detached copy prints without numbering the values of the function.
    MlirOperation copy = mlirOperationClone(op->source);
    MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
    mlirOpPrintingFlagsAssumeVerified(flags);
    mlirOperationPrintWithFlags(copy, flags, append, &text);
    mlirOpPrintingFlagsDestroy(flags);
    mlirOperationDestroy(copy);
  }
  return (strstr(text.data, "nsw") ? NSW : 0) |
         (strstr(text.data, "nuw") ? NUW : 0) |
         (strstr(text.data, "inbounds") ? IN_BOUNDS : 0);
}

static Text element_type(const Op *op) {
  Text text = {0};
  mlirAttributePrint(find_attribute(op->source, "elem_type"), append, &text);
  return text;
}

// The offset is `number` plus each further operand times its entry in the list.
static void decode_offset(Op *op, const Meaning *meaning) {
  MlirAttribute indices = find_attribute(op->source, "rawConstantIndices");
  op->number = 0;
  if (!indices.ptr) {
    push(op, meaning->number);
    return;
  }
  op->flags |= overflow_flags(op, meaning);
  Text text = element_type(op);
  const char *type = text.data;
  for (intptr_t i = 0; i < mlirDenseArrayGetNumElements(indices); i++) {
    int32_t index = mlirDenseI32ArrayGetElement(indices, i);
    int64_t count = index == INT32_MIN ? 1 : index;
    int64_t bytes = i ? layout_enter(&type, count) : count * layout_size(type);
    if (index == INT32_MIN)
      push(op, bytes);
    else
      op->number += bytes;
  }
}

static int64_t allocated_size(const Op *op, const Type *type) {
  if (has(op, "elem_type")) {
    Text text = element_type(op);
    return layout_size(text.data);
  }
  if (type->kind != TYPE_MEMREF)
    return integer(op, "bytes");
  int64_t size = type->element_bytes;
  for (int i = 0; i < type->rank; i++)
    size *= type->shape[i];
  return size;
}

static void decode_roles(Op *op, const Type *types, const char *letters) {
  Roles *roles = &op->roles;
  *roles = (Roles){ABSENT, ABSENT, ABSENT, ABSENT, ABSENT, ABSENT};
  for (int at = 0; *letters && at < op->num_operands; letters++) {
    if (*letters == 's') {
      roles->subscripts = at;
      op->num_subscripts = letters[1] ? types[op->operands[roles->memory]].rank
                                      : op->num_operands - at;
      at += op->num_subscripts;
      continue;
    }
    *(*letters == 'm'   ? &roles->memory
      : *letters == 'v' ? &roles->value
      : *letters == 'k' ? &roles->mask
      : *letters == 'f' ? &roles->fallback
                        : &roles->length) = at++;
  }
}

static void decode_access(Op *op) {
  MlirAttribute in_bounds = find_attribute(op->source, "in_bounds");
  if (in_bounds.ptr &&
      mlirBoolAttrGetValue(mlirArrayAttrGetElement(in_bounds, 0)))
    op->flags &= ~CLIPPED;
  if (has(op, "volatile_") || has(op, "volatile") ||
      (has(op, "ordering") && integer(op, "ordering")) ||
      (has(op, "isVolatile") && integer(op, "isVolatile")))
    op->flags |= VOLATILE;
  op->number = has(op, "alignment") ? integer(op, "alignment") : 1;
  if (has(op, "map"))
    op->map = affine_map(op, "map");
}

// MLIR 19 has no C API for the set in an attribute. So the constraints become
// the results of a map, and the list says which of them are equalities.
static void decode_set(Op *op) {
  Text set = {0};
  mlirAttributePrint(find_attribute(op->source, "condition"), append, &set);
  for (char *at = set.data; (at = strchr(at, '=')); at += 2) {
    push(op, at[1] == '=');
    memset(at[1] == '=' ? at : at - 1, ' ', strlen(">= 0"));
  }
  const char *inputs = strchr(set.data, '<'), *results = strchr(set.data, ':');
  char map[sizeof set.data + 2];
  snprintf(map, sizeof map, "affine_map%.*s->%s", (int)(results - inputs),
           inputs, results + 1);
  op->map = mlirAffineMapAttrGetValue(
      mlirAttributeParseGet(mlirOperationGetContext(op->source),
                            mlirStringRefCreateFromCString(map)));
}

static void decode_symbol(const Program *program, Op *op) {
  static const char *const names[] = {"callee", "name", "global_name", "value"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
    MlirAttribute symbol = find_attribute(op->source, names[i]);
    if (!symbol.ptr)
      continue;
    MlirStringRef name = mlirFlatSymbolRefAttrGetValue(symbol);
    for (int j = 0; j < program->num_functions; j++)
      if (mlirStringRefEqual(name, program->functions[j].name))
        op->callee = &program->functions[j];
    if (!op->callee && (op->number = find_global(name)) == ABSENT)
      stop(STATUS_UNSUPPORTED, "a symbol that is not defined");
    return;
  }
}

void decode(const Program *program, const Type *types, Op *op) {
  const Meaning *meaning = find_meaning(op->source);
  if (!meaning)
    stop(STATUS_UNSUPPORTED, "an op that decode.c does not list");
  op->code = meaning->code;
  op->flags = meaning->flags;
  if (meaning->roles)
    decode_roles(op, types, meaning->roles);
  switch (op->code) {
  case ADD:
  case SUB:
  case MUL:
  case SHL:
    op->flags |= overflow_flags(op, meaning);
    break;
  case OR:
    op->flags |= has(op, "isDisjoint") ? DISJOINT : 0;
    break;
  case LIFETIME:
    op->number = meaning->number;
    break;
  case COMPARE:
    op->number = integer(op, "predicate");
    break;
  case CONSTANT:
    decode_constant(op);
    break;
  case EXTRACT:
  case INSERT:
    push_array(op, "static_position");
    break;
  case APPLY:
  case LEAST:
  case GREATEST:
    op->map = affine_map(op, "map");
    break;
  case SYMBOL:
  case CALL:
    decode_symbol(program, op);
    break;
  case OFFSET:
    decode_offset(op, meaning);
    break;
  case SUBVIEW:
  case REINTERPRET:
    push_array(op, "static_offsets");
    push_array(op, "static_sizes");
    push_array(op, "static_strides");
    break;
  case ALLOCA:
  case ALLOC:
    op->number = allocated_size(op, &types[op->results]);
    break;
  case LOAD:
  case STORE:
  case FILL:
  case COPY:
    decode_access(op);
    break;
  case FOR:
    op->flags |= has(op, "unsignedCmp") ? UNSIGNED : 0;
    break;
  case AFFINE_FOR:
    op->map = affine_map(op, "lowerBoundMap");
    op->upper_map = affine_map(op, "upperBoundMap");
    op->number = integer(op, "step");
    break;
  case AFFINE_IF:
    decode_set(op);
    break;
  case INDEX_SWITCH:
    push_array(op, "cases");
    break;
  case SWITCH:
    if (op->num_successors > 1)
      push_elements(op, find_attribute(op->source, "case_values"));
    break;
  default:
    break;
  }
}
