#include "support/sized.h"

#include <string.h>

enum { LARGEST = 4096 };

enum sized_outcome sized_read(void *copy, size_t size, size_t least,
                              const void *given) {
  size_t stated = 0;
  if (given)
    memcpy(&stated, given, sizeof stated);
  if (!given || stated < least || stated > LARGEST)
    return SIZED_MALFORMED;
  for (size_t i = size; i < stated; i++)
    if (((const char *)given)[i])
      return SIZED_NEWER;
  if (stated < size)
    memset(copy, 0, size);
  memcpy(copy, given, stated < size ? stated : size);
  memcpy(copy, &size, sizeof size);
  return SIZED_READ;
}
