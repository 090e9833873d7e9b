// The parts of an op that a cache is keyed by, apart from the op.

#ifndef OPFX_BRIDGE_SIGNATURE_H
#define OPFX_BRIDGE_SIGNATURE_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// A copy of an op's attributes and properties. Like an attribute, it is
/// uniqued and belongs to the context.
struct attribute_copy;

/// Null unless the context is prepared.
const struct attribute_copy *bridge_attributes_copy(MlirOperation op);

/// `op` has the name of the op that was copied. Takes no lock.
bool bridge_attributes_match(const struct attribute_copy *copy,
                             MlirOperation op);

/// An op with the name and the types of `op`, alone in a block whose arguments
/// are its operands. It has the `attributes` that are not null, under `names`;
/// or, if `names` is null, the attributes and properties of `op`.
MlirOperation bridge_signature_op_create(MlirOperation op,
                                         const MlirStringRef *names,
                                         const MlirAttribute *attributes,
                                         size_t count);
void bridge_signature_op_destroy(MlirOperation op);

#ifdef __cplusplus
}
#endif

#endif
