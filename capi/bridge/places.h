// Where things are in the source.

#ifndef OPFX_BRIDGE_PLACES_H
#define OPFX_BRIDGE_PLACES_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

struct position {
  /// Lasts as long as the context.
  MlirStringRef file;
  unsigned line, column;
};

/// The first file position in the location; all zero if there is none.
struct position bridge_location_position(MlirLocation location);

/// Visits the callee of a call site and then its callers; or else `location`.
void bridge_walk_call_stack(MlirLocation location,
                            void (*visit)(MlirLocation frame, void *user),
                            void *user);

MlirLocation bridge_value_location(MlirValue value);

#ifdef __cplusplus
}
#endif

#endif
