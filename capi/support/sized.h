// Reading a caller's struct that starts with its size, and may be older or
// newer than ours.

#ifndef OPFX_SUPPORT_SIZED_H
#define OPFX_SUPPORT_SIZED_H

#include <stddef.h>

enum sized_outcome {
  SIZED_READ,
  /// It is null, or its size is below `least` or absurdly large.
  SIZED_MALFORMED,
  /// It sets a field that we lack, which could change what the others mean.
  SIZED_NEWER,
};

/// Fills `copy`, a struct of `size` bytes, and gives it that size. The fields
/// that `given` lacks are zero. `least` is the struct's size when first
/// released.
enum sized_outcome sized_read(void *copy, size_t size, size_t least,
                              const void *given);

#endif
