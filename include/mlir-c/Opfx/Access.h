// The exact access interface: an op that loads or stores exactly one value, or
// overwrites a whole buffer. See Answer.h.
//
// An access is also an effect: a read or a write of its memory operand. For an
// op with no other source of effects it is the only one.

#ifndef OPFX_MLIR_C_OPFX_ACCESS_H
#define OPFX_MLIR_C_OPFX_ACCESS_H

#include "mlir-c/Opfx/Answer.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum OpfxAccessKind {
  /// The op's one result is the element.
  OpfxAccessKindLoad = 1,
  /// The op overwrites the element with an operand.
  OpfxAccessKindStore = 2,
  /// The op overwrites all of `memory`. It has no value and no indices.
  OpfxAccessKindOverwrite = 3,
  /// The same, with the contents of the operand `value`, which it reads.
  OpfxAccessKindCopy = 4,
} OpfxAccessKind;

/// A load or store that leaves an operand unmentioned counts as a plain read or
/// write, and is not exact. Nor is a copy that converts its elements; a wide
/// access whose lanes are not elements of the memref, or that is in a sealed
/// op, which may mask it; or a wide store whose lanes may overlap.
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
  /// Null, or an affine map that turns the indices into subscripts.
  MlirAttribute map;
  /// The value is a vector of the adjacent elements that start at the
  /// subscripts. Its dimensions are the last ones of the memory.
  bool isWide;
  /// `memory` holds an address for each lane of the value. Two may be equal, so
  /// a load need not give back what a store wrote.
  bool isScattered;
  /// Only the lanes that are set in the operand `mask` are accessed.
  bool hasMask;
  /// The lanes that a load does not access come from the operand `fallback`.
  /// Without one, they are undefined. With no mask it is not used.
  bool hasFallback;
  /// An overwrite or a copy covers only as many bytes as the operand `length`
  /// says.
  bool hasLength;
  intptr_t mask, fallback, length;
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

/// Calls `callback` if `op` is an exact load or store of one element: not wide,
/// scattered or masked. One with a map ignores no attributes here.
/// opfxInterfaceQuery gives every access, as it was described.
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
