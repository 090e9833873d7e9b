// The part of mlir-c/ExtensibleDialect.h that needs MLIR's IDs of traits.

#include "mlir-c/ExtensibleDialect.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;

MlirTypeID mlirDynamicOpTraitIsTerminatorGetTypeID() {
  return wrap(TypeID::get<OpTrait::IsTerminator>());
}

MlirTypeID mlirDynamicOpTraitIsIsolatedFromAboveGetTypeID() {
  return wrap(TypeID::get<OpTrait::IsIsolatedFromAbove>());
}

MlirTypeID mlirDynamicOpTraitNoTerminatorGetTypeID() {
  return wrap(TypeID::get<OpTrait::NoTerminator>());
}

MlirTypeID mlirDynamicOpTraitRecursiveMemoryEffectsGetTypeID() {
  return wrap(TypeID::get<OpTrait::HasRecursiveMemoryEffects>());
}

bool mlirOperationNameHasTrait(MlirStringRef opName, MlirTypeID traitTypeID,
                               MlirContext context) {
  auto name = RegisteredOperationName::lookup(unwrap(opName), unwrap(context));
  return name && name->hasTrait(unwrap(traitTypeID));
}
