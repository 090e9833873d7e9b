// MLIR's types, and the layout of LLVM's aggregates.

#include "machine.h"

#include "mlir-c/BuiltinTypes.h"

#include <stdlib.h>
#include <string.h>

Type read_type(MlirType source) {
  Type type = {.bits = 64, .lanes = 1};
  if (mlirTypeIsAInteger(source)) {
    type.bits = (int)mlirIntegerTypeGetWidth(source);
  } else if (mlirTypeIsAF32(source)) {
    type.bits = 32;
  } else if (mlirTypeIsAVector(source)) {
    type = read_type(mlirShapedTypeGetElementType(source));
    type.lanes = (int)mlirShapedTypeGetDimSize(source, 0);
  } else if (mlirTypeIsAMemRef(source)) {
    Type element = read_type(mlirShapedTypeGetElementType(source));
    type.kind = TYPE_MEMREF;
    type.element_bytes = element.bits / 8 * element.lanes;
    type.rank = (int)mlirShapedTypeGetRank(source);
    for (int i = 0; i < type.rank && i < MAX_RANK; i++)
      type.shape[i] = mlirShapedTypeGetDimSize(source, i);
  } else if (!mlirTypeIsAIndex(source) && !mlirTypeIsAF64(source)) {
    type.kind = TYPE_POINTER;
  }
  if (type.bits > 64 || type.lanes > MAX_LANES || type.rank > MAX_RANK)
    stop(STATUS_UNSUPPORTED, "a type that is too large");
  return type;
}

bool is_same_type(const Type *a, const Type *b) {
  return a->kind == b->kind && a->bits == b->bits && a->lanes == b->lanes;
}

typedef struct Layout {
  int64_t size, alignment;
} Layout;

static bool accept(const char **text, const char *word) {
  if (strncmp(*text, word, strlen(word)) != 0)
    return false;
  *text += strlen(word);
  return true;
}

static int64_t take_number(const char **text) {
  char *end;
  int64_t number = strtoll(*text, &end, 10);
  *text = end + strspn(end, " x");
  return number;
}

static int64_t round_up(int64_t size, int64_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

// Moves `text` past one type.
static Layout take_type(const char **text) {
  accept(text, "!llvm.");
  if (accept(text, "ptr"))
    return (Layout){8, 8};
  if (accept(text, "i") || accept(text, "f")) {
    int64_t size = take_number(text) / 8;
    return (Layout){size, size};
  }
  if (accept(text, "array<")) {
    int64_t count = take_number(text);
    Layout element = take_type(text);
    accept(text, ">");
    return (Layout){count * element.size, element.alignment};
  }
  bool is_packed = accept(text, "struct<packed (");
  if (!is_packed && !accept(text, "struct<("))
    stop(STATUS_UNSUPPORTED, "a type with no known layout");
  Layout whole = {0, 1};
  do {
    Layout field = take_type(text);
    int64_t alignment = is_packed ? 1 : field.alignment;
    whole.size = round_up(whole.size, alignment) + field.size;
    if (alignment > whole.alignment)
      whole.alignment = alignment;
  } while (accept(text, ", "));
  accept(text, ")>");
  return (Layout){round_up(whole.size, whole.alignment), whole.alignment};
}

int64_t layout_size(const char *type) { return take_type(&type).size; }

int64_t layout_enter(const char **type, int64_t index) {
  accept(type, "!llvm.");
  if (accept(type, "array<")) {
    take_number(type);
    return index * layout_size(*type);
  }
  bool is_packed = accept(type, "struct<packed (");
  accept(type, "struct<(");
  for (int64_t offset = 0;; index--) {
    const char *next = *type;
    Layout field = take_type(&next);
    offset = round_up(offset, is_packed ? 1 : field.alignment);
    if (index == 0)
      return offset;
    offset += field.size;
    *type = next + strlen(", ");
  }
}
