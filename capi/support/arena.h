// Memory that is given out piece by piece and released all at once.

#ifndef OPFX_SUPPORT_ARENA_H
#define OPFX_SUPPORT_ARENA_H

#include <stddef.h>

/// A zeroed arena is empty. Not thread-safe.
struct arena {
  struct arena_chunk *chunks;
  char *next, *end;
  /// Bytes taken from the allocator.
  size_t reserved;
};

/// Zeroed room for `count` items, aligned to 8; null if memory ran out.
void *arena_alloc(struct arena *arena, size_t count, size_t size);
#define ARENA_NEW(arena, type, count)                                          \
  ((type *)arena_alloc((arena), (count), sizeof(type)))

/// A copy of the bytes, followed by a zero byte; null if memory ran out.
void *arena_copy(struct arena *arena, const void *data, size_t size);

/// Releases everything, and leaves the arena empty.
void arena_free(struct arena *arena);

#endif
