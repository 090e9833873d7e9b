#include "interfaces/layout.h"

#include "interfaces/item_size.h"
#include "support/table.h"
#include "support/text.h"

/// Bounds the length of an array, against junk.
enum { LONGEST_ARRAY = 1 << 24 };

#define ANSWER OpfxTerm
static const OpfxField term_fields[] = {FIELD(operand, Int64),
                                        FIELD(factor, Int64)};
#undef ANSWER
const OpfxLayout term_layout = LAYOUT(OpfxTerm, term_fields);

#define ANSWER OpfxOperands
static const OpfxField operands_fields[] = {
    FIELD(first, Int64), FIELD(count, Int64), FIELD(isVariadic, Bool),
    FIELD(segment, Int64)};
#undef ANSWER
const OpfxLayout operands_layout = LAYOUT(OpfxOperands, operands_fields);

/// The items of a field: its array, or the field itself.
struct items {
  char *data;
  intptr_t count;
  size_t size;
};

static struct items items_of(const OpfxField *field, const void *answer) {
  struct items items = {(char *)answer + field->offset, 1, item_size(field)};
  if (field->isArray) {
    items.data = *(char **)items.data;
    items.count =
        *(const intptr_t *)((const char *)answer + field->countOffset);
  }
  return items;
}

#define EACH_FIELD(layout, field)                                              \
  for (const OpfxField *field = (layout)->fields;                              \
       field < (layout)->fields + (layout)->numFields; field++)

bool layout_arrays_are_sound(const OpfxLayout *layout, const void *answer) {
  EACH_FIELD (layout, field) {
    bool has_strings = field->kind == OpfxFieldKindStringRef;
    if (!field->isArray && !has_strings)
      continue;
    struct items items = items_of(field, answer);
    if (items.count < 0 || items.count > LONGEST_ARRAY ||
        (items.count && !items.data))
      return false;
    const MlirStringRef *strings = (const void *)items.data;
    for (intptr_t i = 0; has_strings && i < items.count; i++)
      if (strings[i].length && !strings[i].data)
        return false;
  }
  return true;
}

static const char *item_misfit(const OpfxField *field, const void *item,
                               MlirOperation op) {
  const void *context = mlirOperationGetContext(op).ptr;
  if (field->kind == OpfxFieldKindAttribute) {
    const MlirAttribute *attribute = item;
    return attribute->ptr && mlirAttributeGetContext(*attribute).ptr != context
               ? "an attribute from another context"
               : NULL;
  }
  if (field->kind == OpfxFieldKindType) {
    const MlirType *type = item;
    return type->ptr && mlirTypeGetContext(*type).ptr != context
               ? "a type from another context"
               : NULL;
  }
  if (field->layout == &term_layout) {
    const OpfxTerm *term = item;
    return term->operand == -1 || !term->factor || is_operand(op, term->operand)
               ? NULL
               : "a term that is no operand";
  }
  if (field->layout != &operands_layout)
    return layout_misfit(field->layout, item, op);
  const OpfxOperands *range = item;
  return range->first < 0 || range->count < 0 || range->segment < 0 ||
                 range->count > mlirOperationGetNumOperands(op) - range->first
             ? "a range of operands that the op does not have"
             : NULL;
}

const char *layout_misfit(const OpfxLayout *layout, const void *answer,
                          MlirOperation op) {
  EACH_FIELD (layout, field) {
    if (field->kind != OpfxFieldKindAttribute &&
        field->kind != OpfxFieldKindType && field->kind != OpfxFieldKindStruct)
      continue;
    struct items items = items_of(field, answer);
    for (intptr_t i = 0; i < items.count; i++) {
      const char *fault = item_misfit(field, items.data + i * items.size, op);
      if (fault)
        return fault;
    }
  }
  return NULL;
}

static bool keep_string(MlirStringRef *string, struct arena *arena) {
  if (!string->data || !string->length)
    *string = STR("");
  else
    string->data = arena_copy(arena, string->data, string->length);
  return string->data;
}

bool layout_keep(const OpfxLayout *layout, void *answer, struct arena *arena) {
  EACH_FIELD (layout, field) {
    struct items items = items_of(field, answer);
    if (field->isArray && items.count) {
      items.data = arena_copy(arena, items.data, items.count * items.size);
      if (!items.data)
        return false;
      *(char **)((char *)answer + field->offset) = items.data;
    }
    for (intptr_t i = 0; i < items.count; i++) {
      void *item = items.data + i * items.size;
      if (field->kind == OpfxFieldKindStringRef
              ? !keep_string(item, arena)
              : field->layout && !layout_keep(field->layout, item, arena))
        return false;
    }
  }
  return true;
}

uint64_t layout_hash(const OpfxLayout *layout, const void *answer) {
  uint64_t hash = 1;
  EACH_FIELD (layout, field) {
    struct items items = items_of(field, answer);
    for (intptr_t i = 0; i < items.count; i++) {
      const void *item = items.data + i * items.size;
      const MlirStringRef *string = item;
      hash = hash_word(hash, field->layout ? layout_hash(field->layout, item)
                             : field->kind == OpfxFieldKindStringRef
                                 ? hash_bytes(string->data, string->length)
                                 : hash_bytes(item, items.size));
    }
  }
  return hash;
}
