// Memory effects and speculatability of MLIR operations, from C.
//
// This header stands in front of MLIR's header of the same name and includes
// it, so opfx's include directory must come first on the search path. Its
// names match those of MLIR's development branch; what opfx adds is in
// mlir-c/Opfx/.
//
// Threads: the two attach functions must not race with any other use of the
// context. Queries, and so callbacks, come from any thread, several at once.

#ifndef OPFX_MLIR_C_INTERFACES_H
#define OPFX_MLIR_C_INTERFACES_H

#ifdef __GNUC__
#pragma GCC system_header // -pedantic rejects include_next anywhere else.
#endif
#include_next <mlir-c/Interfaces.h>

#include "mlir-c/IR.h"
#include "mlir-c/Support.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The use that is operand `pos` of `op`; null if there is no such operand.
MLIR_CAPI_EXPORTED MlirOpOperand mlirOperationGetOpOperand(MlirOperation op,
                                                           intptr_t pos);

//===----------------------------------------------------------------------===//
// Speculatability
//===----------------------------------------------------------------------===//

/// Whether an op may be run where it would not have run.
typedef enum MlirSpeculatability {
  MlirSpeculatabilityNotSpeculatable = 0,
  MlirSpeculatabilitySpeculatable = 1,
  /// Yes, provided that every op in its regions is speculatable.
  MlirSpeculatabilityRecursivelySpeculatable = 2,
} MlirSpeculatability;

typedef struct MlirConditionallySpeculatableOpInterfaceCallbacks {
  /// Runs once, at attach. May be null.
  void (*construct)(void *userData);
  /// Runs once: at replace, detach or destruction of the context. It must not
  /// use the context. May be null.
  void (*destruct)(void *userData);
  /// Answers for `op`. A value outside the enum is a failure.
  MlirSpeculatability (*getSpeculatability)(MlirOperation op, void *userData);
  void *userData;
} MlirConditionallySpeculatableOpInterfaceCallbacks;

/// MLIR's own ID of the interface, for mlirOperationImplementsInterface.
MLIR_CAPI_EXPORTED MlirTypeID
mlirConditionallySpeculatableOpInterfaceTypeID(void);

/// Makes `callbacks` answer for the ops named `opName`, replacing an earlier
/// provider. A refusal is an error diagnostic on the context; `construct` and
/// `destruct` then both run at once, so the caller leaks nothing.
MLIR_CAPI_EXPORTED void
mlirConditionallySpeculatableOpInterfaceAttachFallbackModel(
    MlirContext context, MlirStringRef opName,
    MlirConditionallySpeculatableOpInterfaceCallbacks callbacks);

/// Asks the op's provider or native model. With neither, or on a failure, the
/// op is not speculatable.
MLIR_CAPI_EXPORTED MlirSpeculatability
mlirConditionallySpeculatableOpInterfaceGetSpeculatability(MlirOperation op);

//===----------------------------------------------------------------------===//
// Effects, resources and effect instances
//===----------------------------------------------------------------------===//

/// A kind of effect. There are four, and they last as long as the process.
typedef struct MlirMemoryEffect {
  void *ptr;
} MlirMemoryEffect;

/// One effect of one op: its kind, target and resource.
typedef struct MlirMemoryEffectInstance {
  void *ptr;
} MlirMemoryEffectInstance;

/// What an effect acts on, in the large. Lasts as long as the process.
typedef struct MlirSideEffectResource {
  void *ptr;
} MlirSideEffectResource;

MLIR_CAPI_EXPORTED MlirMemoryEffect mlirMemoryEffectsAllocateGet(void);
MLIR_CAPI_EXPORTED MlirMemoryEffect mlirMemoryEffectsFreeGet(void);
MLIR_CAPI_EXPORTED MlirMemoryEffect mlirMemoryEffectsReadGet(void);
MLIR_CAPI_EXPORTED MlirMemoryEffect mlirMemoryEffectsWriteGet(void);

/// MLIR's own ID of the kind of effect; null if `effect` is none of the four.
MLIR_CAPI_EXPORTED MlirTypeID
mlirMemoryEffectGetEffectID(MlirMemoryEffect effect);

/// The resource of an effect that names no other.
MLIR_CAPI_EXPORTED MlirSideEffectResource
mlirSideEffectsDefaultResourceGet(void);

// The five functions below give the caller an instance to destroy, or a null
// handle if memory ran out. `parameters` may be null. They check nothing: an
// instance that is null or ill-formed fails the query that reports it.

/// An effect with no target, which may concern anything in `resource`.
MLIR_CAPI_EXPORTED MlirMemoryEffectInstance mlirMemoryEffectInstanceCreate(
    MlirMemoryEffect effect, MlirAttribute parameters, int stage,
    bool effectOnFullRegion, MlirSideEffectResource resource);

/// An effect on an operand of the op that is asked about.
MLIR_CAPI_EXPORTED MlirMemoryEffectInstance
mlirMemoryEffectInstanceCreateForOpOperand(MlirMemoryEffect effect,
                                           MlirOpOperand opOperand,
                                           MlirAttribute parameters, int stage,
                                           bool effectOnFullRegion,
                                           MlirSideEffectResource resource);

/// An effect on one of that op's results.
MLIR_CAPI_EXPORTED MlirMemoryEffectInstance
mlirMemoryEffectInstanceCreateForOpResult(MlirMemoryEffect effect,
                                          MlirValue result,
                                          MlirAttribute parameters, int stage,
                                          bool effectOnFullRegion,
                                          MlirSideEffectResource resource);

/// An effect on an argument of a block in one of that op's regions.
MLIR_CAPI_EXPORTED MlirMemoryEffectInstance
mlirMemoryEffectInstanceCreateForBlockArgument(
    MlirMemoryEffect effect, MlirValue blockArgument, MlirAttribute parameters,
    int stage, bool effectOnFullRegion, MlirSideEffectResource resource);

/// An effect on what `symbol`, a symbol reference attribute, names.
MLIR_CAPI_EXPORTED MlirMemoryEffectInstance
mlirMemoryEffectInstanceCreateForSymbol(MlirMemoryEffect effect,
                                        MlirAttribute symbol,
                                        MlirAttribute parameters, int stage,
                                        bool effectOnFullRegion,
                                        MlirSideEffectResource resource);

/// A copy for the caller to destroy; null if `instance` is, or memory ran out.
MLIR_CAPI_EXPORTED MlirMemoryEffectInstance
mlirMemoryEffectInstanceClone(MlirMemoryEffectInstance instance);

/// Ends an instance from a Create or Clone function. Null is allowed.
MLIR_CAPI_EXPORTED void
mlirMemoryEffectInstanceDestroy(MlirMemoryEffectInstance instance);

// The fields of an instance. One that is absent is a null handle.

MLIR_CAPI_EXPORTED MlirMemoryEffect
mlirMemoryEffectInstanceGetEffect(MlirMemoryEffectInstance instance);
MLIR_CAPI_EXPORTED MlirSideEffectResource
mlirMemoryEffectInstanceGetResource(MlirMemoryEffectInstance instance);
MLIR_CAPI_EXPORTED int
mlirMemoryEffectInstanceGetStage(MlirMemoryEffectInstance instance);
MLIR_CAPI_EXPORTED bool mlirMemoryEffectInstanceGetEffectOnFullRegion(
    MlirMemoryEffectInstance instance);
MLIR_CAPI_EXPORTED MlirAttribute
mlirMemoryEffectInstanceGetParameters(MlirMemoryEffectInstance instance);
MLIR_CAPI_EXPORTED MlirValue
mlirMemoryEffectInstanceGetValue(MlirMemoryEffectInstance instance);
MLIR_CAPI_EXPORTED MlirAttribute
mlirMemoryEffectInstanceGetSymbolRef(MlirMemoryEffectInstance instance);

//===----------------------------------------------------------------------===//
// The memory effects interface
//===----------------------------------------------------------------------===//

/// Receives `count` instances. They stay the caller's, and last only until this
/// returns.
typedef void (*MlirMemoryEffectInstancesCallback)(
    intptr_t count, MlirMemoryEffectInstance *instances, void *userData);

typedef struct MlirMemoryEffectsOpInterfaceCallbacks {
  /// Runs once, at attach. May be null.
  void (*construct)(void *userData);
  /// Runs once: at replace, detach or destruction of the context. It must not
  /// use the context. May be null.
  void (*destruct)(void *userData);
  /// Reports the effects of `op` through `callback`, in any number of calls,
  /// before it returns. No call means no effects; to say that they are not
  /// known, call opfxAnswerUnknown.
  void (*getEffects)(MlirOperation op,
                     MlirMemoryEffectInstancesCallback callback,
                     void *callbackUserData, void *userData);
  void *userData;
} MlirMemoryEffectsOpInterfaceCallbacks;

/// MLIR's own ID of the interface, for mlirOperationImplementsInterface.
MLIR_CAPI_EXPORTED MlirTypeID mlirMemoryEffectsOpInterfaceTypeID(void);

/// As mlirConditionallySpeculatableOpInterfaceAttachFallbackModel, for effects.
MLIR_CAPI_EXPORTED void mlirMemoryEffectsOpInterfaceAttachFallbackModel(
    MlirContext context, MlirStringRef opName,
    MlirMemoryEffectsOpInterfaceCallbacks callbacks);

/// Calls `callback` once, with all of the op's own effects (those of ops in its
/// regions are left out). Unknown effects are a read, a write and a free with
/// no target.
MLIR_CAPI_EXPORTED void mlirMemoryEffectsOpInterfaceGetEffects(
    MlirOperation op, MlirMemoryEffectInstancesCallback callback,
    void *userData);

#ifdef __cplusplus
}
#endif

#endif // OPFX_MLIR_C_INTERFACES_H
