// The exact access interface: an op that loads or stores exactly one element.
//
// An access is also an effect: a read or a write of its memory operand. For an
// op with no other source of effects it is the only one. memref.load,
// memref.store, affine.load and affine.store answer natively.

#ifndef OPFX_MLIR_C_OPFX_ACCESS_H
#define OPFX_MLIR_C_OPFX_ACCESS_H

#include "mlir-c/Opfx/Query.h"
#include "mlir-c/Opfx/Registry.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum OpfxAccessKind {
  /// The op's one result is the element.
  OpfxAccessKindLoad = 1,
  /// The op overwrites the element with an operand.
  OpfxAccessKindStore = 2,
} OpfxAccessKind;

/// Operands are named by position. An access that leaves an operand unmentioned
/// (a mask, say) counts as a plain read or write, and is not exact.
typedef struct OpfxAccess {
  /// sizeof(OpfxAccess), so that the struct can grow.
  size_t size;
  OpfxAccessKind kind;
  intptr_t memory;
  /// The operand that is stored. A load ignores this.
  intptr_t value;
  intptr_t numIndices;
  const intptr_t *indices;
  /// The attributes that are no part of the address. All others are.
  intptr_t numIgnoredAttributes;
  const MlirStringRef *ignoredAttributes;
  /// Where the memory is; null for the default resource.
  MlirSideEffectResource resource;
} OpfxAccess;

/// `access` and its arrays last until this returns.
typedef void (*OpfxAccessCallback)(const OpfxAccess *access, void *userData);

typedef struct OpfxAccessCallbacks {
  /// As in MlirMemoryEffectsOpInterfaceCallbacks; both may be null.
  void (*construct)(void *userData);
  void (*destruct)(void *userData);
  /// Calls `callback` once before it returns, or not at all if `op` is no exact
  /// access.
  void (*getAccess)(MlirOperation op, OpfxAccessCallback callback,
                    void *callbackUserData, void *userData);
  void *userData;
} OpfxAccessCallbacks;

MLIR_CAPI_EXPORTED OpfxInterface opfxAccessInterfaceGet(void);

/// opfxAttach, with the struct's type checked.
MLIR_CAPI_EXPORTED MlirLogicalResult opfxAccessAttach(
    MlirContext context, MlirStringRef opName, OpfxAccessCallbacks callbacks,
    const OpfxAttachOptions *options);

/// Calls `callback` if `op` is an exact access. Discard what it received unless
/// the outcome is known.
MLIR_CAPI_EXPORTED OpfxOutcome opfxAccessQuery(MlirOperation op,
                                               OpfxAccessCallback callback,
                                               void *userData);

/// A dictionary of the attributes and properties of `op` that are part of the
/// address: all but those that `access` ignores, `nontemporal`, `alignment` and
/// the segment sizes.
MLIR_CAPI_EXPORTED MlirAttribute
opfxAccessGetAddressingAttributes(MlirOperation op, const OpfxAccess *access);

#ifdef __cplusplus
}
#endif

#endif // OPFX_MLIR_C_OPFX_ACCESS_H
