// Giving traits to ops, under the names of MLIR's development branch.
//
// MLIR 19 to 22 have no header of this name. This one has only the traits that
// opfx has too; opfxTraitsSet gives the others, and takes traits back. Unlike
// upstream, the op need not be registered. Attaching follows the rules of
// Opfx/Registry.h.

#ifndef OPFX_MLIR_C_EXTENSIBLEDIALECT_H
#define OPFX_MLIR_C_EXTENSIBLEDIALECT_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// A trait, which its creator attaches or destroys.
typedef struct MlirDynamicOpTrait {
  void *ptr;
} MlirDynamicOpTrait;

MLIR_CAPI_EXPORTED MlirDynamicOpTrait
mlirDynamicOpTraitIsTerminatorCreate(void);
MLIR_CAPI_EXPORTED MlirDynamicOpTrait
mlirDynamicOpTraitIsIsolatedFromAboveCreate(void);
MLIR_CAPI_EXPORTED MlirDynamicOpTrait
mlirDynamicOpTraitNoTerminatorCreate(void);
MLIR_CAPI_EXPORTED MlirDynamicOpTrait
mlirDynamicOpTraitRecursiveMemoryEffectsCreate(void);

/// MLIR's own IDs of those traits.
MLIR_CAPI_EXPORTED MlirTypeID mlirDynamicOpTraitIsTerminatorGetTypeID(void);
MLIR_CAPI_EXPORTED MlirTypeID
mlirDynamicOpTraitIsIsolatedFromAboveGetTypeID(void);
MLIR_CAPI_EXPORTED MlirTypeID mlirDynamicOpTraitNoTerminatorGetTypeID(void);
MLIR_CAPI_EXPORTED MlirTypeID
mlirDynamicOpTraitRecursiveMemoryEffectsGetTypeID(void);

/// Adds the trait to those of the ops named `opName`, and takes it over either
/// way. False if they were given it before, or with an error if it is refused.
MLIR_CAPI_EXPORTED bool
mlirDynamicOpTraitAttach(MlirDynamicOpTrait dynamicOpTrait,
                         MlirStringRef opName, MlirContext context);

MLIR_CAPI_EXPORTED void
mlirDynamicOpTraitDestroy(MlirDynamicOpTrait dynamicOpTrait);

/// Whether MLIR finds the trait on the ops named `opName`, whose dialect must
/// be loaded. Upstream declares this in IR.h.
MLIR_CAPI_EXPORTED bool mlirOperationNameHasTrait(MlirStringRef opName,
                                                  MlirTypeID traitTypeID,
                                                  MlirContext context);

#ifdef __cplusplus
}
#endif

#endif // OPFX_MLIR_C_EXTENSIBLEDIALECT_H
