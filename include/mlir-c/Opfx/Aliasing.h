// The aliasing interface: what the results of an op refer to, and which
// operands it keeps past its own end. See Answer.h. MLIR's view-like ops answer
// natively.

#ifndef OPFX_MLIR_C_OPFX_ALIASING_H
#define OPFX_MLIR_C_OPFX_ALIASING_H

#include "mlir-c/Opfx/Answer.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum OpfxAliasKind {
  /// `result` refers to the memory of `operand` or `symbol`.
  OpfxAliasKindView = 1,
  /// The op keeps `operand`, as an asynchronous copy or a descriptor does.
  OpfxAliasKindCapture = 2,
  /// The op uses only the shape or the address of `operand`, and keeps neither.
  OpfxAliasKindInspect = 3,
  /// While its function runs, no other name reaches the memory of `result`.
  OpfxAliasKindNoalias = 4,
  /// `result` overlaps no other result that the op says this of.
  OpfxAliasKindDistinct = 5,
  /// `result` is memory for values of `type`: as many as the one term says, or
  /// else one.
  OpfxAliasKindHolds = 6,
} OpfxAliasKind;

/// Where in the memory of its operand a view is.
typedef enum OpfxOffsetKind {
  OpfxOffsetKindUnknown = 0,
  /// The sum of the terms further on, in bytes; operands are signed. With no
  /// term it is a cast, and accesses through it may be wider than the operand's
  /// object.
  OpfxOffsetKindBytes = 1,
  /// The same, in units of the one value that the operand points to.
  OpfxOffsetKindElements = 2,
  /// The part of the operand's object that the terms select, as subscripts or
  /// numbers of fields. Different parts do not overlap, and accesses stay
  /// within theirs. With no term it is the same object, subscripted in the same
  /// way.
  OpfxOffsetKindSubscripts = 3,
  /// A window on a memref. The terms are an offset for each dimension of the
  /// operand, then a size for each, then a stride for each.
  OpfxOffsetKindWindow = 4,
} OpfxOffsetKind;

typedef struct OpfxAlias {
  /// sizeof(OpfxAlias), so that the struct can grow.
  size_t size;
  OpfxAliasKind kind;
  /// Each kind ignores the fields that its comment does not name.
  intptr_t result;
  /// A view of a symbol ignores this.
  intptr_t operand;
  /// A symbol reference for a view of a symbol; otherwise null.
  MlirAttribute symbol;
  /// For a view of an operand.
  OpfxOffsetKind offsetKind;
  /// The view stays within the operand's buffer, so its offset does not wrap.
  bool isInBounds;
  intptr_t numTerms;
  const OpfxTerm *terms;
  /// For subscripts, the attributes that the terms take in or that do not
  /// matter. Views are compared only if all others are equal, and so are the
  /// operands that no term names.
  intptr_t numIgnoredAttributes;
  const MlirStringRef *ignoredAttributes;
  MlirType type;
} OpfxAlias;

/// `alias` lasts until this returns.
typedef void (*OpfxAliasCallback)(const OpfxAlias *alias, void *userData);

typedef struct OpfxAliasingCallbacks {
  /// As in MlirMemoryEffectsOpInterfaceCallbacks; both may be null.
  void (*construct)(void *userData);
  void (*destruct)(void *userData);
  /// Calls `callback` for each fact before it returns.
  void (*getAliases)(MlirOperation op, OpfxAliasCallback callback,
                     void *callbackUserData, void *userData);
  void *userData;
} OpfxAliasingCallbacks;

MLIR_CAPI_EXPORTED OpfxInterface opfxAliasingInterfaceGet(void);

/// opfxAttach, with the struct's type checked.
MLIR_CAPI_EXPORTED MlirLogicalResult opfxAliasingAttach(
    MlirContext context, MlirStringRef opName, OpfxAliasingCallbacks callbacks,
    const OpfxAttachOptions *options);

/// Calls `callback` for each view and capture of `op`. opfxInterfaceQuery gives
/// the other kinds too.
MLIR_CAPI_EXPORTED OpfxOutcome opfxAliasingQuery(MlirOperation op,
                                                 OpfxAliasCallback callback,
                                                 void *userData);

#ifdef __cplusplus
}
#endif

#endif // OPFX_MLIR_C_OPFX_ALIASING_H
