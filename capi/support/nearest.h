// "Did you mean": the closest of some words to a misspelt one.

#ifndef OPFX_SUPPORT_NEAREST_H
#define OPFX_SUPPORT_NEAREST_H

#include "mlir-c/Support.h"

/// Finds the candidate that a misspelt word most likely meant. Set `word`, zero
/// the rest, and offer every candidate.
struct nearest {
  MlirStringRef word;
  /// The first of the closest candidates; its data is null if there was none.
  MlirStringRef best;
  /// Insertions, deletions, changes and swaps from `word`, ignoring ASCII case.
  size_t distance;
};

/// Whether `candidate` became the best.
bool nearest_offer(struct nearest *nearest, MlirStringRef candidate);
/// Whether the best is near enough to be taken for a typing mistake.
bool nearest_is_close(const struct nearest *nearest);

#endif
