#include "interfaces/access.h"

#include "bridge/layout.h"
#include "interfaces/effects.h"
#include "interfaces/layout.h"
#include "mlir-c/AffineMap.h"
#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/BuiltinTypes.h"
#include "mlir-c/Opfx/Constraints.h"
#include "mlir-c/Opfx/Deferred.h"

static bool is_whole(const OpfxAccess *access) {
  return access->kind == OpfxAccessKindOverwrite ||
         access->kind == OpfxAccessKindCopy;
}

static MlirType operand_type(MlirOperation op, intptr_t operand) {
  return mlirValueGetType(mlirOperationGetOperand(op, operand));
}

/// Of a load or a store.
static MlirType value_type(MlirOperation op, const OpfxAccess *access) {
  return access->kind == OpfxAccessKindLoad
             ? mlirValueGetType(mlirOperationGetResult(op, 0))
             : operand_type(op, access->value);
}

static bool is_in_sealed_op(MlirOperation op) {
  answer_looks_around();
  MlirOperation parent = mlirOperationGetParentOperation(op);
  if (!parent.ptr)
    return false;
  struct describers by = describers_of(parent);
  OpfxConstraints constraints;
  return is_provided(&by, SLOT_CONSTRAINTS) &&
         (is_doubtful(ask_one(parent, &by, SLOT_CONSTRAINTS, &constraints)) ||
          constraints.isSealed);
}

static const char *check_access(MlirOperation op, void *part) {
  OpfxAccess *access = part;
  bool is_load = access->kind == OpfxAccessKindLoad;
  if (!is_load && access->kind != OpfxAccessKindStore && !is_whole(access))
    return "an access that is neither a load nor a store";
  if (is_load && mlirOperationGetNumResults(op) != 1)
    return "a load, but the op does not have exactly one result";
  if (!is_operand(op, access->memory))
    return "an access whose memory is no operand";
  if (is_load || access->kind == OpfxAccessKindOverwrite)
    access->value = -1;
  else if (!is_operand(op, access->value))
    return is_whole(access) ? "a copy whose source is no operand"
                            : "a store whose value is no operand";
  for (intptr_t i = 0; i < access->numIndices; i++)
    if (!is_operand(op, access->indices[i]))
      return "an access with an index that is no operand";
  if ((access->hasMask && !is_operand(op, access->mask)) ||
      (access->hasFallback && !is_operand(op, access->fallback)) ||
      (access->hasLength && !is_operand(op, access->length)))
    return "an access whose mask, fallback or length is no operand";
  if (is_whole(access) && (access->numIndices || access->hasMask ||
                           access->isScattered || access->isWide))
    return "indices or lanes for a whole buffer";
  if (!is_whole(access) && access->hasLength)
    return "a length for a load or a store";
  if (access->map.ptr && (!mlirAttributeIsAAffineMap(access->map) ||
                          mlirAffineMapGetNumInputs(mlirAffineMapAttrGetValue(
                              access->map)) != access->numIndices))
    return "an access whose map is no affine map of its indices";
  // In a memref of vectors, a vector is one element.
  if (access->isWide && mlirTypeIsAVector(value_type(op, access)) &&
      !is_in_sealed_op(op) &&
      mlirTypeIsAMemRef(operand_type(op, access->memory)) &&
      mlirTypeEqual(
          mlirShapedTypeGetElementType(operand_type(op, access->memory)),
          value_type(op, access)))
    access->isWide = false;
  if (!access->resource.ptr)
    access->resource = bridge_default_resource();
  return NULL;
}

static bool copy_converts(MlirOperation op, const OpfxAccess *access) {
  MlirType from = operand_type(op, access->value),
           to = operand_type(op, access->memory);
  return bridge_type_is_memref(from) && bridge_type_is_memref(to) &&
         !mlirTypeEqual(mlirShapedTypeGetElementType(from),
                        mlirShapedTypeGetElementType(to));
}

/// Whether each stride passes all that the dimensions after it cover.
static bool lanes_are_apart(MlirType memref, MlirType vector) {
  enum { MOST_DIMENSIONS = 32 };
  intptr_t rank = mlirShapedTypeGetRank(memref);
  MlirAttribute layout = mlirMemRefTypeGetLayout(memref);
  if (mlirAttributeIsAAffineMap(layout) &&
      mlirAffineMapIsIdentity(mlirAffineMapAttrGetValue(layout)))
    return true;
  int64_t strides[MOST_DIMENSIONS], offset, covered = 1;
  if (rank > MOST_DIMENSIONS || !bridge_has_plain_layout(memref) ||
      mlirLogicalResultIsFailure(
          mlirMemRefTypeGetStridesAndOffset(memref, strides, &offset)))
    return false;
  for (intptr_t i = mlirShapedTypeGetRank(vector); i--;) {
    int64_t stride = strides[--rank],
            lanes = mlirShapedTypeGetDimSize(vector, i);
    bool is_scalable = mlirVectorTypeIsDimScalable(vector, i);
    if (lanes == 1 && !is_scalable)
      continue;
    // A dynamic stride is negative.
    if (stride < covered)
      return false;
    if (is_scalable || __builtin_mul_overflow(stride, lanes, &covered))
      covered = INT64_MAX;
  }
  return true;
}

/// A vector packs lanes such as i1 or i24 more tightly than an array does.
static bool lanes_are_packed(MlirType vector) {
  MlirType lane = mlirShapedTypeGetElementType(vector);
  unsigned width = mlirTypeIsAInteger(lane) ? mlirIntegerTypeGetWidth(lane)
                   : mlirTypeIsAFloat(lane) ? mlirFloatTypeGetWidth(lane)
                                            : 8;
  return width < 8 || (width & (width - 1));
}

static bool wide_access_is_exact(MlirOperation op, const OpfxAccess *access) {
  MlirType memory = operand_type(op, access->memory),
           value = value_type(op, access);
  if (!mlirTypeIsAMemRef(memory) || !mlirTypeIsAVector(value))
    return true;
  return mlirTypeEqual(mlirShapedTypeGetElementType(memory),
                       mlirShapedTypeGetElementType(value)) &&
         !lanes_are_packed(value) &&
         mlirShapedTypeGetRank(value) <= mlirShapedTypeGetRank(memory) &&
         (access->kind == OpfxAccessKindLoad || lanes_are_apart(memory, value));
}

bool access_is_exact(MlirOperation op, const OpfxAccess *access) {
  if (is_whole(access))
    return access->kind != OpfxAccessKindCopy || !copy_converts(op, access);
  if (access->isWide &&
      (!wide_access_is_exact(op, access) || is_in_sealed_op(op)))
    return false;
  // Indices are nearly always in order, so the search resumes where it stopped.
  intptr_t next = 0, count = access->numIndices;
  for (intptr_t i = 0, n = mlirOperationGetNumOperands(op); i < n; i++) {
    if (i == access->memory || i == access->value ||
        (access->hasMask && i == access->mask) ||
        (access->hasFallback && i == access->fallback))
      continue;
    intptr_t tried = 0;
    while (tried < count && access->indices[(next + tried) % count] != i)
      tried++;
    if (tried == count)
      return false;
    next += tried + 1;
  }
  return true;
}

enum answer ask_any_access(MlirOperation op, const struct describers *by,
                           part_sink sink, void *user) {
  enum answer answer = ask_describer(
      op, by, by->user, user_provider(by, SLOT_ACCESS), sink, user);
  // Once a user overrides an op's effects, its built-in access no longer holds.
  return answer != ANSWER_ABSENT || user_provider(by, SLOT_EFFECTS)
             ? answer
             : ask_describer(op, by, by->built_in,
                             built_in_provider(by, SLOT_ACCESS), sink, user);
}

struct access_filter {
  MlirOperation op;
  part_sink sink;
  void *user;
};

static void pass_if_exact(const void *access, void *user) {
  const struct access_filter *filter = user;
  if (access_is_exact(filter->op, access))
    filter->sink(access, filter->user);
}

static enum answer query_access(MlirOperation op, const struct describers *by,
                                part_sink sink, void *user) {
  if (user_provider(by, SLOT_ACCESS) && is_hidden_symbol(op, by->user))
    return ANSWER_UNKNOWN;
  return ask_any_access(op, by, pass_if_exact,
                        &(struct access_filter){op, sink, user});
}

#define ANSWER OpfxAccess
static const OpfxField fields[] = {
    FIELD(kind, Int32),
    FIELD(memory, Int64),
    FIELD(value, Int64),
    ARRAY_FIELD(indices, numIndices, Int64, NULL),
    ARRAY_FIELD(ignoredAttributes, numIgnoredAttributes, StringRef, NULL),
    FIELD(resource, Resource),
    FIELD(map, Attribute),
    FIELD(isWide, Bool),
    FIELD(isScattered, Bool),
    FIELD(hasMask, Bool),
    FIELD(hasFallback, Bool),
    FIELD(hasLength, Bool),
    FIELD(mask, Int64),
    FIELD(fallback, Int64),
    FIELD(length, Int64)};

const struct descriptor access_interface = {
    INTERFACE(ACCESS, Access, getAccess),
    .topic = "access",
    .two_parts = "two accesses",
    .layout = LAYOUT(OpfxAccess, fields),
    .first_size = offsetof(OpfxAccess, map),
    .check = check_access,
    .query = query_access};

EXPORT_INTERFACE(Access, access_interface)

struct access_delivery {
  OpfxAccessCallback callback;
  void *user;
};

static void deliver_if_plain(const void *part, void *user) {
  OpfxAccess access = *(const OpfxAccess *)part;
  const struct access_delivery *to = user;
  // For a caller that does not look at the map, it is an addressing attribute.
  if (access.map.ptr)
    access.numIgnoredAttributes = 0;
  if (!is_whole(&access) && !access.hasMask && !access.isScattered &&
      !access.isWide)
    to->callback(&access, to->user);
}

OpfxOutcome opfxAccessQuery(MlirOperation op, OpfxAccessCallback callback,
                            void *userData) {
  return opfxInterfaceQuery(opfxAccessInterfaceGet(), op,
                            callback ? deliver_if_plain : NULL,
                            &(struct access_delivery){callback, userData});
}

void opfxDeferredAnswerSetAccess(OpfxDeferredAnswer answer,
                                 const OpfxAccess *access) {
  opfxDeferredAnswerAdd(answer, opfxAccessInterfaceGet(), access);
}

struct name_list {
  const MlirStringRef *names;
  intptr_t count;
};

static bool is_addressing(MlirStringRef name, void *user) {
  const struct name_list *ignored = user;
  for (intptr_t i = 0; i < ignored->count; i++)
    if (str_equal(name, ignored->names[i]))
      return false;
  return !str_equal(name, STR("nontemporal")) &&
         !str_equal(name, STR("alignment")) &&
         !str_equal(name, STR("operandSegmentSizes")) &&
         !str_equal(name, STR("resultSegmentSizes"));
}

MlirAttribute addressing_attributes(MlirOperation op,
                                    const MlirStringRef *ignored,
                                    intptr_t count) {
  return bridge_op_attributes(op, is_addressing,
                              &(struct name_list){ignored, count});
}

MlirAttribute opfxAccessGetAddressingAttributes(MlirOperation op,
                                                const OpfxAccess *access) {
  if (!op.ptr)
    return (MlirAttribute){NULL};
  return access ? addressing_attributes(op, access->ignoredAttributes,
                                        access->numIgnoredAttributes)
                : addressing_attributes(op, NULL, 0);
}
