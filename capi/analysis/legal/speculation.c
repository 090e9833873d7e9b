#include "analysis/legal/speculation.h"

#include "bridge/layout.h"

#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/BuiltinTypes.h"

static bool fits_memref(const struct snapshot *s, const struct address *at,
                        MlirType memref, MlirType data) {
  intptr_t rank = mlirShapedTypeGetRank(memref);
  if (!rank)
    return !at->depth && mlirShapedTypeGetElementType(memref).ptr == data.ptr;
  if (at->depth != rank + 1)
    return false;
  for (; rank--; at = address_at(s, at->parent))
    // A dynamic size is negative.
    if (at->step != STEP_SUBSCRIPT || at->sum.terms != NONE || !at->extent ||
        at->sum.constant < 0 || mlirShapedTypeGetDimSize(memref, rank) < 0 ||
        at->sum.constant > mlirShapedTypeGetDimSize(memref, rank) - at->extent)
      return false;
  return at->step == STEP_CONTEXT && !at->key && at->sum.constant == -1;
}

/// A wider access may need more alignment than the buffer has.
static bool fits_bytes(const struct snapshot *s, const struct effect *effect,
                       const struct buffer *buffer) {
  enum { WIDEST = 8 };
  const struct address *at = address_at(s, effect->address);
  if (!buffer->holds.ptr || !buffer->count)
    return false;
  if (!at->depth && buffer->holds.ptr == access_at(s, effect->access)->type.ptr)
    return effect->size <= WIDEST;
  MlirOperation op = op_at(s, effect->op)->handle;
  int64_t room = buffer->count == 1 ? bridge_type_size(op, buffer->holds)
                                    : bridge_type_stride(op, buffer->holds);
  return (!at->depth || (at->depth == 1 && at->step == STEP_BYTES)) &&
         at->sum.terms == NONE && at->sum.constant >= 0 && effect->size &&
         effect->size <= WIDEST && at->sum.constant % effect->size == 0 &&
         !__builtin_mul_overflow(room, buffer->count, &room) &&
         at->sum.constant <= room - effect->size;
}

/// An op that names a global may have an offset in another attribute.
static bool is_start_of_global(const struct snapshot *s,
                               const struct address *anchor) {
  return anchor->step == STEP_SYMBOL &&
         mlirDictionaryAttrGetNumElements(bridge_op_attributes(
             op_at(s, value_at(s, anchor->key)->owner)->handle, NULL, NULL)) ==
             1;
}

int64_t size_of_access(const struct snapshot *s, uint32_t op) {
  return bridge_type_size(op_at(s, op)->handle,
                          access_at(s, exact_effect_of(s, op)->access)->type);
}

static int64_t stated_alignment(MlirOperation op, int64_t otherwise) {
  MlirAttribute told = bridge_op_attribute(op, STR("alignment"));
  int64_t alignment;
  return told.ptr && bridge_integer_attribute(told, &alignment) ? alignment
                                                                : otherwise;
}

int64_t alignment_of(const struct snapshot *s, uint32_t op) {
  return stated_alignment(op_at(s, op)->handle, size_of_access(s, op));
}

static bool is_aligned(const struct snapshot *s, uint32_t op,
                       const struct buffer *buffer) {
  MlirOperation owner = is_allocation(buffer)
                            ? op_at(s, value_at(s, buffer->root)->owner)->handle
                            : buffer->definition;
  int64_t needed = alignment_of(s, op);
  return needed <= size_of_access(s, op) &&
         needed <= stated_alignment(owner, needed);
}

/// Whether the address may be poison where the access would not have run.
static bool may_be_poison(const struct snapshot *s, uint32_t address) {
  for (; address != NONE; address = address_at(s, address)->parent)
    if (address_at(s, address)->sum.has_cancelled)
      return true;
  return false;
}

bool is_in_known_memory(const struct snapshot *s, uint32_t op) {
  const struct effect *effect = exact_effect_of(s, op);
  if (!effect || span_size(effects_of(s, op)) != 1 ||
      access_at(s, effect->access)->is_scattered)
    return false;
  const struct buffer *buffer = buffer_at(s, effect->buffer);
  const struct address *at = address_at(s, effect->address);
  const struct address *anchor = address_at(s, at->anchor);
  if (is_allocation(buffer)
          ? anchor->key != buffer->root || op >= buffer->escape_from ||
                op >= buffer->freed_from
          : buffer->symbol == NONE || buffer->is_external)
    return false;
  MlirType type = type_of(s, anchor->key);
  return (mlirTypeIsAMemRef(type)
              ? fits_memref(s, at, type, access_at(s, effect->access)->type)
              : fits_bytes(s, effect, buffer)) &&
         (is_allocation(buffer) || is_start_of_global(s, anchor)) &&
         is_aligned(s, op, buffer) && !may_be_poison(s, effect->address);
}
