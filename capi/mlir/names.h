// A map from names in the text to numbers.

#ifndef OPFX_MLIR_NAMES_H
#define OPFX_MLIR_NAMES_H

#include "support/table.h"
#include "support/text.h"
#include "support/vector.h"

/// Numbers its names from zero. A zeroed one is empty.
struct name_set {
  VECTOR(MlirStringRef) names;
  struct table index;
};

/// TABLE_NONE if it is not there.
static inline uint32_t name_set_find(const struct name_set *set,
                                     MlirStringRef name) {
  TABLE_EACH (&set->index, hash_bytes(name.data, name.length), i)
    if (i < set->names.count && str_equal(set->names.items[i], name))
      return i;
  return TABLE_NONE;
}

/// Adds a name that is not there; false if memory ran out.
static inline bool name_set_add(struct name_set *set, MlirStringRef name) {
  return VECTOR_PUSH(&set->names, name) &&
         table_insert(&set->index, hash_bytes(name.data, name.length),
                      (uint32_t)set->names.count - 1);
}

static inline void name_set_free(struct name_set *set) {
  VECTOR_FREE(&set->names);
  table_free(&set->index);
}

#endif
