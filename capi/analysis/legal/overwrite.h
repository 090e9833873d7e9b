// Whether anything can read what a write leaves behind.

#ifndef OPFX_ANALYSIS_LEGAL_OVERWRITE_H
#define OPFX_ANALYSIS_LEGAL_OVERWRITE_H

#include "analysis/legal/verdict.h"

/// The ops that end the life of stored values, in lists sorted by position: the
/// stores to each element, then the frees of each value.
struct overwrites {
  const struct snapshot *s;
  struct arena arena;
  /// For each access that is a store, the first store to its element.
  uint32_t *elements;
  uint32_t *starts, *ops;
  /// For an op in `ops` that is erased, how many more after it are known to be.
  uint32_t *skips;
};

/// False if memory ran out. Free it either way.
bool overwrites_find(struct overwrites *o, const struct snapshot *s);
void overwrites_free(struct overwrites *o);

/// Whether `op` does nothing but write, and on every path what it writes is
/// overwritten, freed or gone with its allocation before anything may read it.
/// If not, `second` is a later op that would have made it dead, or NONE.
struct verdict may_drop_write(const struct overwrites *o, uint32_t op);

#endif
