// Stands alone, since the Python extension includes it too.

#ifndef OPFX_INTERFACES_ITEM_SIZE_H
#define OPFX_INTERFACES_ITEM_SIZE_H

#include "mlir-c/Opfx/Answer.h"

/// The size of the field or, for an array, of each of its items.
static inline size_t item_size(const OpfxField *field) {
  switch (field->kind) {
  case OpfxFieldKindBool:
    return sizeof(bool);
  case OpfxFieldKindInt32:
    return sizeof(int32_t);
  case OpfxFieldKindInt64:
    return sizeof(int64_t);
  case OpfxFieldKindStringRef:
    return sizeof(MlirStringRef);
  case OpfxFieldKindStruct:
    return field->layout->size;
  default:
    return sizeof(void *);
  }
}

#endif
