// The parts of an op that MLIR's C API hides.

#include "mlir-c/Opfx/IR.h"
#include "registry/registry.h"

MlirAttribute opfxOperationGetAttributeByName(MlirOperation op,
                                              MlirStringRef name) {
  return bridge_op_attribute(op, name);
}

MlirAttribute opfxOperationGetAttributes(MlirOperation op) {
  return bridge_op_attributes(op, NULL, NULL);
}

uint32_t opfxOperationGetTraits(MlirOperation op) {
  const struct entry *entry = entry_of(op);
  return entry ? entry_traits(entry) : bridge_op_info(op).traits;
}
