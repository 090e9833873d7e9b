// Whether anything can read what a write leaves behind.

#ifndef OPFX_ANALYSIS_LEGAL_OVERWRITE_H
#define OPFX_ANALYSIS_LEGAL_OVERWRITE_H

#include "analysis/legal/verdict.h"
#include "analysis/memory/locations.h"

/// The ops that end the life of stored values, in lists sorted by position.
struct overwrites {
  const struct snapshot *s;
  struct locations stores;
  /// For a store in those lists that is erased, how many more after it are
  /// known to be.
  uint32_t *skips;
  /// Effects: the frees of each value, then the fills and copies of each
  /// buffer.
  uint32_t *starts, *effects;
};

/// False if memory ran out. Free it either way.
bool overwrites_find(struct overwrites *o, const struct snapshot *s);
void overwrites_free(struct overwrites *o);

/// Whether none of `ops` may jump, or hand control to code that could see the
/// memory of `write`.
struct verdict stays_unseen(const struct snapshot *s,
                            const struct effect *write, struct span ops);

/// Whether `op` does nothing but write, and on every path what it writes is
/// overwritten, freed or gone with its allocation before anything may read it.
/// If not, `second` is a later op that would have made it dead, or NONE.
struct verdict may_drop_write(const struct overwrites *o, uint32_t op);

#endif
