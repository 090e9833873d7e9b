// The built-in providers that no line can stand for: pointer arithmetic, whose
// offsets depend on the data layout. Each replaces its op's `view` line.

#ifndef OPFX_PROVIDERS_BUILT_IN_OFFSETS_H
#define OPFX_PROVIDERS_BUILT_IN_OFFSETS_H

#include "interfaces/descriptor.h"

/// The method of aliasing for the ops of that name; null if there is none.
answer_method built_in_offsets(MlirStringRef op_name);

#endif
