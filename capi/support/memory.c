#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#endif
#include "support/memory.h"

#include <stdatomic.h>
#include <stdlib.h>

static atomic_long countdown;

static bool must_fail(void) {
  return atomic_load_explicit(&countdown, memory_order_relaxed) > 0 &&
         atomic_fetch_sub(&countdown, 1) == 1;
}

// A size of zero is rounded up, so that null always means failure.

void *mem_alloc(size_t size) {
  return must_fail() ? NULL : malloc(size ? size : 1);
}

void *mem_calloc(size_t count, size_t size) {
  return must_fail() ? NULL : calloc(count ? count : 1, size ? size : 1);
}

void *mem_realloc(void *block, size_t size) {
  return must_fail() ? NULL : realloc(block, size ? size : 1);
}

void *mem_aligned(size_t alignment, size_t size) {
  void *block = NULL;
  if (alignment < sizeof(void *))
    alignment = sizeof(void *);
  if (must_fail() || posix_memalign(&block, alignment, size ? size : 1))
    return NULL;
  return block;
}

void mem_free(void *block) { free(block); }

void mem_fail_nth(long nth) { atomic_store(&countdown, nth); }

bool mem_failure_pending(void) { return atomic_load(&countdown) > 0; }
