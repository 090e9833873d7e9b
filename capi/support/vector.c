#include "support/vector.h"

#include <string.h>

bool vector_grow(void *items, size_t *capacity, bool *owned, size_t total,
                 size_t item_size) {
  size_t room = *capacity < 4 ? 8 : *capacity * 2;
  if (room < total)
    room = total;
  size_t bytes;
  if (__builtin_mul_overflow(room, item_size, &bytes))
    return false;

  void *old;
  memcpy((void *)&old, items, sizeof old);
  void *grown = mem_realloc(*owned ? old : NULL, bytes);
  if (!grown)
    return false;
  if (!*owned && *capacity)
    memcpy(grown, old, *capacity * item_size);
  memcpy(items, (const void *)&grown, sizeof grown);
  *capacity = room;
  *owned = true;
  return true;
}
