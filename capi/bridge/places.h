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

MlirLocation bridge_value_location(MlirValue value);

#ifdef __cplusplus
}
#endif

#endif
