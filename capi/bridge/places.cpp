#include "bridge/places.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"

using namespace mlir;

position bridge_location_position(MlirLocation location) {
  auto found = dyn_cast<FileLineColLoc>(unwrap(location));
  if (!found)
    found = unwrap(location)->findInstanceOf<FileLineColLoc>();
  if (!found)
    return {};
  return {wrap(found.getFilename().strref()), found.getLine(),
          found.getColumn()};
}

MlirLocation bridge_value_location(MlirValue value) {
  return wrap(unwrap(value).getLoc());
}
