#include "support/arena.h"

#include "support/memory.h"

#include <stdint.h>
#include <string.h>

enum { ALIGNMENT = 8, SMALLEST_CHUNK = 1024, LARGEST_CHUNK = 256 * 1024 };

struct arena_chunk {
  struct arena_chunk *next;
  uint64_t data[];
};

static char *add_chunk(struct arena *arena, size_t size) {
  struct arena_chunk *chunk = mem_calloc(1, sizeof *chunk + size);
  if (!chunk)
    return NULL;
  chunk->next = arena->chunks;
  arena->chunks = chunk;
  arena->reserved += size;
  return (char *)chunk->data;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size) {
  size_t bytes;
  if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
    return NULL;
  bytes =
      bytes ? (bytes + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1) : ALIGNMENT;
  if (!arena->next || bytes > (size_t)(arena->end - arena->next)) {
    size_t chunk = arena->reserved < SMALLEST_CHUNK  ? SMALLEST_CHUNK
                   : arena->reserved > LARGEST_CHUNK ? LARGEST_CHUNK
                                                     : arena->reserved;
    // A large piece gets a chunk to itself, so the current one stays in use.
    if (bytes > chunk / 4)
      return add_chunk(arena, bytes);
    char *data = add_chunk(arena, chunk);
    if (!data)
      return NULL;
    arena->next = data;
    arena->end = data + chunk;
  }
  void *piece = arena->next;
  arena->next += bytes;
  return piece;
}

void *arena_copy(struct arena *arena, const void *data, size_t size) {
  void *copy = arena_alloc(arena, size + 1, 1);
  if (copy && size)
    memcpy(copy, data, size);
  return copy;
}

void arena_free(struct arena *arena) {
  for (struct arena_chunk *chunk = arena->chunks, *next; chunk; chunk = next) {
    next = chunk->next;
    mem_free(chunk);
  }
  *arena = (struct arena){0};
}
