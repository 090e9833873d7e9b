// The changes that a pass has decided on, which later questions take as made.

#ifndef OPFX_ANALYSIS_IR_CHANGES_H
#define OPFX_ANALYSIS_IR_CHANGES_H

#include "analysis/snapshot.h"

struct changes {
  /// For each op. The effects of an erased op no longer count.
  bool *erased;
  /// For each value, one more than the value that replaces it; or 0.
  uint32_t *replacements;
  /// For each access, one more than its address once values are replaced; or 0.
  uint32_t *addresses;
};

static inline bool is_erased(const struct snapshot *s, uint32_t op) {
  return s->changes && s->changes->erased[op];
}

/// The value that will stand for `value` once the changes are made.
static inline uint32_t resolve(const struct snapshot *s, uint32_t value) {
  while (s->changes && s->changes->replacements[value])
    value = s->changes->replacements[value] - 1;
  return value;
}

#endif
