// Whether an op may run where it would not have.

#ifndef OPFX_INTERFACES_SPECULATABILITY_H
#define OPFX_INTERFACES_SPECULATABILITY_H

#include "interfaces/ask.h"

/// The interface's part.
struct speculatability {
  size_t size;
  MlirSpeculatability value;
};

/// Always sets `*result`.
enum answer ask_speculatability(MlirOperation op, const struct describers *by,
                                MlirSpeculatability *result);

#endif
