// The named ops directly in an op, and the names that an op refers to.

#ifndef OPFX_REPORT_SYMBOLS_H
#define OPFX_REPORT_SYMBOLS_H

#include "analysis/snapshot.h"

/// A zeroed one is empty.
struct symbols {
  MlirOperation table;
  VECTOR(MlirOperation) ops;
  struct table index;
  bool has_duplicates;
};

/// Lists those in the first block of `table`. False if memory ran out. Free the
/// list either way.
bool symbols_list(struct symbols *symbols, MlirOperation table);

/// A place in `ops`, or NONE.
uint32_t symbols_find(const struct symbols *symbols, MlirStringRef name);

/// Leaves it empty.
void symbols_free(struct symbols *symbols);

/// Gives the first name of each reference among the op's attributes, also in
/// arrays and dictionaries.
void each_reference(MlirOperation op, MlirStringCallback callback, void *user);

#endif
