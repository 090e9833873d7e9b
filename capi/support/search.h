// Binary search.

#ifndef OPFX_SUPPORT_SEARCH_H
#define OPFX_SUPPORT_SEARCH_H

#include <stdint.h>

/// Sets `at` to the first index in [first, end) for which `is_before`, an
/// expression of `at`, is false; or to `end`. It must be true of a prefix.
#define PARTITION_POINT(at, first, end, is_before)                             \
  do {                                                                         \
    __typeof__(at) low_ = (first), high_ = (end);                              \
    while (low_ < high_) {                                                     \
      (at) = low_ + (high_ - low_) / 2;                                        \
      if (is_before)                                                           \
        low_ = (at) + 1;                                                       \
      else                                                                     \
        high_ = (at);                                                          \
    }                                                                          \
    (at) = low_;                                                               \
  } while (0)

/// The first index in [first, end) whose item is at least `key`; or `end`.
static inline uint32_t lower_bound(const uint32_t *sorted, uint32_t first,
                                   uint32_t end, uint32_t key) {
  uint32_t at;
  PARTITION_POINT(at, first, end, sorted[at] < key);
  return at;
}

#endif
