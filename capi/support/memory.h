// The one allocator of opfx's own memory. Every function may return null.

#ifndef OPFX_SUPPORT_MEMORY_H
#define OPFX_SUPPORT_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

void *mem_alloc(size_t size);
void *mem_calloc(size_t count, size_t size);
/// On failure `block` is left as it was.
void *mem_realloc(void *block, size_t size);
/// `alignment` is a power of two.
void *mem_aligned(size_t alignment, size_t size);
void mem_free(void *block);

/// For tests: makes the `nth` allocation from now fail (1 is the next), once.
/// Zero calls that off.
void mem_fail_nth(long nth);
/// For tests: whether the allocation that mem_fail_nth chose is still to come.
bool mem_failure_pending(void);

#endif
