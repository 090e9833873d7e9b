#include "providers/built_in_offsets.h"

#include "bridge/layout.h"
#include "interfaces/conventions.h"
#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/Opfx/Aliasing.h"

enum { MOST_TERMS = 32 };

/// In bytes.
struct byte_offset {
  OpfxTerm terms[MOST_TERMS + 1];
  intptr_t count;
  int64_t constant;
};

/// False unless the operand is an integer of up to 64 bits.
static bool add_operand(struct byte_offset *offset, MlirOperation op,
                        intptr_t operand, int64_t stride) {
  if (!stride || offset->count == MOST_TERMS ||
      operand >= mlirOperationGetNumOperands(op))
    return false;
  unsigned width = bridge_integer_width(
      mlirValueGetType(mlirOperationGetOperand(op, operand)));
  offset->terms[offset->count++] = (OpfxTerm){operand, stride};
  return width && width <= 64;
}

static bool add_constant(struct byte_offset *offset, int64_t count,
                         int64_t stride) {
  return !__builtin_mul_overflow(count, stride, &count) &&
         !__builtin_add_overflow(offset->constant, count, &offset->constant);
}

static bool has_64_bits(MlirOperation op) {
  return bridge_type_size(op,
                          mlirValueGetType(mlirOperationGetResult(op, 0))) == 8;
}

/// Reports the first result as a view of the first operand. `offset` is null if
/// it is unknown.
static void report_view(MlirOperation op, struct byte_offset *offset,
                        bool is_in_bounds, part_sink sink, void *user) {
  OpfxAlias view = {.size = sizeof view, .kind = OpfxAliasKindView};
  if (offset && offset->constant)
    offset->terms[offset->count++] = (OpfxTerm){-1, offset->constant};
  // Offsets are compared in 64 bits, and a narrower pointer wraps sooner.
  if (offset && (is_in_bounds || !offset->count || has_64_bits(op))) {
    view.offsetKind = OpfxOffsetKindBytes;
    view.isInBounds = is_in_bounds;
    view.numTerms = offset->count;
    view.terms = offset->terms;
  }
  sink(&view, user);
}

static bool gives_one_pointer(MlirOperation op) {
  return mlirOperationGetNumResults(op) == 1 &&
         !bridge_type_is_builtin(
             mlirValueGetType(mlirOperationGetResult(op, 0)));
}

static int64_t bits_of(MlirAttribute attribute) {
  int64_t flags;
  return attribute.ptr && bridge_integer_attribute(attribute, &flags) ? flags
                                                                      : 0;
}

/// The first index steps over whole values of `elem_type`, and each further one
/// selects a part. An index that is INT32_MIN stands for the next operand.
static bool sum_indices(MlirOperation op, struct byte_offset *offset) {
  MlirAttribute indices = bridge_op_attribute(op, STR("rawConstantIndices")),
                pointee = bridge_op_attribute(op, STR("elem_type"));
  if (!indices.ptr || !mlirAttributeIsADenseI32Array(indices) || !pointee.ptr ||
      !mlirAttributeIsAType(pointee))
    return false;
  MlirType type = mlirTypeAttrGetValue(pointee);
  intptr_t operand = 1;
  for (intptr_t i = 0, n = mlirDenseArrayGetNumElements(indices); i < n; i++) {
    int32_t index = mlirDenseI32ArrayGetElement(indices, i);
    MlirType element = i ? bridge_element_type(op, type) : type;
    int64_t bytes;
    if (!element.ptr) {
      type = bridge_struct_field(op, type, index, &bytes);
      if (!type.ptr || !add_constant(offset, 1, bytes))
        return false;
      continue;
    }
    type = element;
    if (!index)
      continue;
    bytes = bridge_type_stride(op, type);
    if (!(index == INT32_MIN ? add_operand(offset, op, operand++, bytes)
                             : bytes && add_constant(offset, index, bytes)))
      return false;
  }
  return true;
}

static void view_of_getelementptr(MlirOperation op, part_sink sink, void *user,
                                  void *unused) {
  enum { IN_BOUNDS_BIT = 1 };
  struct byte_offset offset;
  offset.count = offset.constant = 0;
  bool is_known = gives_one_pointer(op) && sum_indices(op, &offset);
  // MLIR 19 and 20 have a unit attribute in place of the flags.
  MlirAttribute flags = bridge_op_attribute(op, STR("noWrapFlags"));
  bool is_in_bounds = flags.ptr
                          ? bits_of(flags) & IN_BOUNDS_BIT
                          : is_set(bridge_op_attribute(op, STR("inbounds")));
  report_view(op, is_known ? &offset : NULL, is_in_bounds, sink, user);
}

static void view_of_ptr_add(MlirOperation op, part_sink sink, void *user,
                            void *unused) {
  enum { IN_BOUNDS_CASE = 3 };
  struct byte_offset offset;
  offset.count = offset.constant = 0;
  bool is_known = gives_one_pointer(op) && add_operand(&offset, op, 1, 1);
  report_view(op, is_known ? &offset : NULL,
              bits_of(bridge_op_attribute(op, STR("flags"))) == IN_BOUNDS_CASE,
              sink, user);
}

answer_method built_in_offsets(MlirStringRef op_name) {
  return str_equal(op_name, STR("llvm.getelementptr")) ? view_of_getelementptr
         : str_equal(op_name, STR("ptr.ptr_add"))      ? view_of_ptr_add
                                                       : NULL;
}
