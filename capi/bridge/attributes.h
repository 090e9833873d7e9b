// The attributes of an op together with its properties, which the C API hides.

#ifndef OPFX_BRIDGE_ATTRIBUTES_H
#define OPFX_BRIDGE_ATTRIBUTES_H

#include "mlir-c/IR.h"
#include "mlir-c/IntegerSet.h"
#include "llvm/Config/llvm-config.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The property or, failing that, the attribute called `name`; or null. Takes
/// no lock and allocates nothing, unless a C++ op has properties that are no
/// attributes.
MlirAttribute bridge_op_attribute(MlirOperation op, MlirStringRef name);

/// A dictionary of the op's attributes and properties, but those for which
/// `keep` (if given) is false. Properties that are no dictionary are under the
/// name "<properties>", and an attribute that a property hides is under its
/// name in angle brackets. Takes the context's uniquing lock.
MlirAttribute bridge_op_attributes(MlirOperation op,
                                   bool (*keep)(MlirStringRef name, void *user),
                                   void *user);

/// A hash of the op's attributes and properties. Takes no lock.
uint64_t bridge_op_hash_attributes(MlirOperation op);

/// Whether two ops have the same name, attributes and properties. Takes no
/// lock.
bool bridge_ops_same_attributes(MlirOperation a, MlirOperation b);

#if LLVM_VERSION_MAJOR < 20
/// As in later versions of the C API, but not exported.
MlirIntegerSet mlirIntegerSetAttrGetValue(MlirAttribute attr);
#endif

#ifdef __cplusplus
}
#endif

#endif
