#include "analysis/memory/address.h"

#include "analysis/build.h"
#include "analysis/ir/affine.h"
#include "interfaces/access.h"
#include "interfaces/arithmetic.h"

#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/BuiltinTypes.h"

#include <inttypes.h>

/// Constants tell elements apart only in memrefs of at most this rank.
enum { MOST_DIMENSIONS = 32 };

static bool is_constant(uint32_t subscript) {
  return subscript != NONE && (subscript & SUBSCRIPT_CONSTANT);
}

static bool fits(int64_t constant) {
  return constant >= 0 && constant < SUBSCRIPT_CONSTANT - 1;
}

static uint32_t subscript_of(const struct snapshot *s, uint32_t value) {
  const struct value *v = value_at(s, value);
  int64_t constant;
  return !v->is_argument &&
                 (v->owner == NONE ||
                  (op_at(s, v->owner)->flags & OP_CONSTANT)) &&
                 integer_constant(v->handle, &constant) && fits(constant)
             ? SUBSCRIPT_CONSTANT | (uint32_t)constant
             : value;
}

static uint32_t resolved_subscript(const struct snapshot *s, uint32_t at) {
  uint32_t subscript = s->subscripts.items[at];
  if (subscript & SUBSCRIPT_CONSTANT)
    return subscript;
  uint32_t value = resolve(s, subscript);
  return value == subscript ? value : subscript_of(s, value);
}

bool same_element(const struct snapshot *s, const struct effect *a,
                  const struct effect *b) {
  const struct access *x = access_at(s, a->access);
  const struct access *y = access_at(s, b->access);
  uint32_t count = x->subscripts.end - x->subscripts.first;
  if (x->form != y->form || resolve(s, a->value) != resolve(s, b->value) ||
      count != y->subscripts.end - y->subscripts.first)
    return false;
  for (uint32_t i = 0; i < count; i++)
    if (resolved_subscript(s, x->subscripts.first + i) !=
        resolved_subscript(s, y->subscripts.first + i))
      return false;
  return true;
}

uint64_t hash_element(const struct snapshot *s, const struct effect *effect) {
  const struct access *access = access_at(s, effect->access);
  uint64_t hash =
      hash_word(0, (uint64_t)access->form << 32 | resolve(s, effect->value));
  SPAN_EACH (access->subscripts, i)
    hash = hash_word(hash, resolved_subscript(s, i));
  return hash;
}

static const struct form *form_of(const struct snapshot *s,
                                  const struct access *access) {
  return &s->forms.items[access->form];
}

/// The subscripts of an access to an injective form, without a map's operands.
static const uint32_t *dimensions_of(const struct snapshot *s,
                                     const struct access *access,
                                     uint32_t *rank) {
  const struct form *form = form_of(s, access);
  *rank = form->map.ptr ? mlirShapedTypeGetRank(form->memory_type)
                        : access->subscripts.end - access->subscripts.first;
  return s->subscripts.items + access->subscripts.first;
}

bool different_elements(const struct snapshot *s, const struct effect *a,
                        const struct effect *b) {
  if (a->access == NONE || b->access == NONE || a->value != b->value)
    return false;
  const struct access *x = access_at(s, a->access);
  const struct access *y = access_at(s, b->access);
  if (x->family == NONE || y->family == NONE ||
      form_of(s, x)->base != form_of(s, y)->base)
    return false;
  uint32_t rank;
  const uint32_t *p = dimensions_of(s, x, &rank);
  const uint32_t *q = dimensions_of(s, y, &rank);
  for (uint32_t i = 0; i < rank; i++)
    if (is_constant(p[i]) && is_constant(q[i]) && p[i] != q[i])
      return true;
  return false;
}

uint32_t address_position(const struct snapshot *s,
                          const struct effect *effect) {
  uint32_t last = position_of(s, effect->value);
  if (effect->access != NONE)
    SPAN_EACH (access_at(s, effect->access)->subscripts, i) {
      uint32_t subscript = s->subscripts.items[i];
      if (!(subscript & SUBSCRIPT_CONSTANT) && position_of(s, subscript) > last)
        last = position_of(s, subscript);
    }
  return last;
}

//===----------------------------------------------------------------------===//
// Recording an access
//===----------------------------------------------------------------------===//

MlirAttribute address_attributes(struct builder *b, uint32_t op,
                                 const OpfxAccess *access) {
  MlirOperation handle = op_at(b->s, op)->handle;
  OpfxAccess ignoring = *access;
  uint64_t ignored = 0;
  for (intptr_t i = 0; i < ignoring.numIgnoredAttributes; i++)
    for (size_t k = 0; k <= ignoring.ignoredAttributes[i].length; k++)
      ignored =
          hash_word(ignored + 1, k < ignoring.ignoredAttributes[i].length
                                     ? ignoring.ignoredAttributes[i].data[k]
                                     : 0);
  // Making the dictionary takes the context's lock, and ops mostly repeat.
  size_t memos = sizeof b->attribute_memos / sizeof *b->attribute_memos;
  struct attribute_memo *memo =
      &b->attribute_memos[op_at(b->s, op)->name % memos];
  if (!memo->op.ptr || memo->ignored != ignored ||
      !bridge_ops_same_attributes(memo->op, handle)) {
    MlirAttribute all = opfxAccessGetAddressingAttributes(handle, &ignoring);
    *memo = (struct attribute_memo){
        handle, ignored,
        mlirDictionaryAttrGetNumElements(all) ? all : (MlirAttribute){NULL}};
  }
  return memo->attributes;
}

/// Whether each stride is more than the smaller strides can add up to, so that
/// no two elements overlap.
static bool strides_are_injective(MlirType type, const int64_t *strides,
                                  intptr_t rank) {
  for (intptr_t i = 0; i < rank; i++)
    if (!strides[i] || mlirShapedTypeIsDynamicStrideOrOffset(strides[i]))
      return false;
  for (intptr_t i = 0; i < rank; i++) {
    int64_t stride = imaxabs(strides[i]), below = 0, width;
    if (mlirShapedTypeGetDimSize(type, i) == 1)
      continue;
    for (intptr_t k = 0; k < rank; k++)
      if (k != i && imaxabs(strides[k]) <= stride &&
          (mlirShapedTypeIsDynamicDim(type, k) ||
           __builtin_mul_overflow(mlirShapedTypeGetDimSize(type, k) - 1,
                                  imaxabs(strides[k]), &width) ||
           __builtin_add_overflow(below, width, &below)))
        return false;
    if (below >= stride)
      return false;
  }
  return true;
}

static bool is_injective(const struct form *form) {
  MlirType type = form->memory_type;
  if (!mlirTypeIsAMemRef(type) ||
      mlirShapedTypeGetRank(type) > MOST_DIMENSIONS ||
      mlirShapedTypeGetElementType(type).ptr != form->value_type.ptr ||
      (form->attributes.ptr && bridge_holds_affine_map(form->attributes)))
    return false;
  int64_t strides[MOST_DIMENSIONS], offset;
  return mlirLogicalResultIsSuccess(
             mlirMemRefTypeGetStridesAndOffset(type, strides, &offset)) &&
         strides_are_injective(type, strides, mlirShapedTypeGetRank(type));
}

/// A form with a map must have its base set.
static uint32_t number_form(struct builder *b, struct form form) {
  struct snapshot *s = b->s;
  uint64_t hash = hash_word(form.resource, (uintptr_t)form.memory_type.ptr);
  hash = hash_word(hash, (uintptr_t)form.value_type.ptr);
  hash =
      hash_word(hash, (uintptr_t)form.attributes.ptr ^ (uintptr_t)form.map.ptr);
  TABLE_EACH (&b->forms, hash, i) {
    const struct form *known = &s->forms.items[i];
    if (known->memory_type.ptr == form.memory_type.ptr &&
        known->value_type.ptr == form.value_type.ptr &&
        known->attributes.ptr == form.attributes.ptr &&
        known->map.ptr == form.map.ptr && known->resource == form.resource)
      return i;
  }
  uint32_t number = s->forms.count;
  if (!form.map.ptr)
    form.base = number;
  form.is_injective = form.map.ptr ? s->forms.items[form.base].is_injective
                                   : is_injective(&form);
  return VECTOR_PUSH(&s->forms, form) && table_insert(&b->forms, hash, number)
             ? number
             : NONE;
}

/// Which of the subscripts are constants; none if that tells nothing.
static uint32_t constant_places(const struct snapshot *s,
                                const struct access *access) {
  const struct form *form = form_of(s, access);
  if (!form->is_injective)
    return 0;
  uint32_t rank, places = 0;
  const uint32_t *subscripts = dimensions_of(s, access, &rank);
  if (rank != mlirShapedTypeGetRank(form->memory_type))
    return 0;
  for (uint32_t i = 0; i < rank; i++) {
    if (!is_constant(subscripts[i]))
      continue;
    int64_t size = mlirShapedTypeGetDimSize(form->memory_type, i);
    if (size >= 0 && (subscripts[i] & ~SUBSCRIPT_CONSTANT) >= size)
      return 0;
    places |= 1u << i;
  }
  return places;
}

/// Whether the two have constants in the same places and, with `equal`, the
/// same constants.
static bool constants_match(const struct snapshot *s, const struct access *a,
                            const struct access *b, bool equal) {
  uint32_t rank;
  const uint32_t *p = dimensions_of(s, a, &rank);
  const uint32_t *q = dimensions_of(s, b, &rank);
  for (uint32_t i = 0; i < rank; i++)
    if (is_constant(p[i]) != is_constant(q[i]) ||
        (equal && is_constant(p[i]) && p[i] != q[i]))
      return false;
  return true;
}

/// Finds the family and the slot of the newest access, whose effect is about to
/// be added.
static bool classify_access(struct builder *b, const struct effect *effect) {
  struct snapshot *s = b->s;
  struct access *access = access_at(s, effect->access);
  uint32_t places = constant_places(s, access);
  if (!places)
    return true;
  uint32_t base = form_of(s, access)->base;
  uint64_t hash =
      hash_word(hash_word(0, (uint64_t)base << 32 | places), effect->value);
  TABLE_EACH (&b->families, hash, i) {
    const struct access *first = access_at(s, effect_at(s, i)->access);
    if (effect_at(s, i)->value == effect->value &&
        form_of(s, first)->base == base &&
        constants_match(s, first, access, false))
      access->family = first->family;
  }
  if (access->family == NONE) {
    access->family = effect->access;
    if (!table_insert(&b->families, hash, s->effects.count))
      return false;
  }
  for (uint32_t i = 0; i < MOST_DIMENSIONS && places >> i; i++)
    if (places >> i & 1)
      hash = hash_word(hash, s->subscripts.items[access->subscripts.first + i]);
  TABLE_EACH (&b->slots, hash, i)
    if (access_at(s, i)->family == access->family &&
        constants_match(s, access_at(s, i), access, true))
      access->slot = i;
  if (access->slot != NONE)
    return true;
  access->slot = effect->access;
  return table_insert(&b->slots, hash, effect->access);
}

/// Adds the results of an affine access's map. Sets `*simple` unless one is
/// neither a constant nor an operand.
static bool add_mapped(struct snapshot *s, const uint32_t *operands,
                       struct application applied, bool *simple) {
  *simple = true;
  for (intptr_t i = 0; i < mlirAffineMapGetNumResults(applied.map); i++) {
    intptr_t operand = affine_operand(applied, i);
    int64_t constant;
    uint32_t subscript =
        operand >= 0 ? subscript_of(s, operands[operand])
        : affine_constant(applied, i, &constant) && fits(constant)
            ? SUBSCRIPT_CONSTANT | (uint32_t)constant
            : NONE;
    *simple &= subscript != NONE;
    if (!VECTOR_PUSH(&s->subscripts, subscript))
      return false;
  }
  return true;
}

bool address_add(struct builder *b, struct effect *effect, uint32_t data,
                 const intptr_t *indices, size_t count, MlirAttribute map,
                 MlirAttribute attributes) {
  struct snapshot *s = b->s;
  const struct op *op = op_at(s, effect->op);
  const uint32_t *operands = s->operands.items + op->first_operand;
  struct form form = {.memory_type =
                          mlirValueGetType(value_at(s, effect->value)->handle),
                      .value_type = mlirValueGetType(value_at(s, data)->handle),
                      .attributes = attributes,
                      .resource = effect->resource};
  struct access access = {
      data, number_form(b, form), {s->subscripts.count, 0}, NONE, NONE};
  if (access.form == NONE)
    return false;
  bool done = false;
  if (map.ptr) {
    for (size_t i = 1; i < count; i++)
      if (indices[i] != indices[i - 1] + 1)
        return true;
    struct application applied =
        affine_application(op->handle, map, count ? indices[0] : 0);
    if (!add_mapped(s, operands, applied, &done))
      return false;
    if (!done) {
      form.map = map;
      form.base = access.form;
      access.form = number_form(b, form);
    }
  }
  for (size_t i = 0; !done && i < count; i++)
    if (!VECTOR_PUSH(&s->subscripts, subscript_of(s, operands[indices[i]])))
      return false;
  access.subscripts.end = s->subscripts.count;
  effect->access = s->accesses.count;
  return access.form != NONE && VECTOR_PUSH(&s->accesses, access) &&
         classify_access(b, effect);
}
