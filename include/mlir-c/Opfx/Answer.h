// What the built-in interfaces have in common.
//
// Apart from upstream's two, each interface X has:
//
//   OpfxX             an answer. Zero it, set `size` to its sizeof, then set
//                     the fields that you need. It names operands and results
//                     by position, and lasts until the callback that gets it
//                     returns.
//   OpfxXCallbacks    a provider. `construct` and `destruct` may be null. Its
//                     method reports through its callback before it returns.
//   opfxXInterfaceGet the interface's identity
//   opfxXAttach       opfxAttach, with the struct's type checked
//   opfxXQuery        asks whoever answers for an op: a provider, a built-in
//                     description or MLIR's own model. Discard what the
//                     callback received unless the outcome is known.
//
// An answer that does not fit its op is a failure; see Query.h.

#ifndef OPFX_MLIR_C_OPFX_ANSWER_H
#define OPFX_MLIR_C_OPFX_ANSWER_H

#include "mlir-c/Opfx/Query.h"
#include "mlir-c/Opfx/Registry.h"

#ifdef __cplusplus
extern "C" {
#endif

/// An integer: `factor` times an operand or, if `operand` is -1, `factor`.
typedef struct OpfxTerm {
  intptr_t operand;
  int64_t factor;
} OpfxTerm;

/// Adjacent operands.
typedef struct OpfxOperands {
  intptr_t first, count;
  /// Whether the op stays valid with another number of them.
  bool isVariadic;
  /// If so, and the op has `operandSegmentSizes`: the entry that counts them.
  intptr_t segment;
} OpfxOperands;

/// An OpfxXCallback, for any X.
typedef void (*OpfxAnswerCallback)(const void *answer, void *userData);

/// opfxXQuery, for any X. Fails for upstream's two interfaces and for one that
/// was defined at run time.
MLIR_CAPI_EXPORTED OpfxOutcome opfxInterfaceQuery(OpfxInterface iface,
                                                  MlirOperation op,
                                                  OpfxAnswerCallback callback,
                                                  void *userData);

//===----------------------------------------------------------------------===//
// Reflection, so that a binding can convert every answer with one function
//===----------------------------------------------------------------------===//

/// The C type of a field, or of the items that it points to.
typedef enum OpfxFieldKind {
  OpfxFieldKindBool = 0,
  /// An enum, an int or a uint32_t.
  OpfxFieldKindInt32 = 1,
  /// An int64_t or an intptr_t.
  OpfxFieldKindInt64 = 2,
  OpfxFieldKindStringRef = 3,
  OpfxFieldKindAttribute = 4,
  OpfxFieldKindType = 5,
  OpfxFieldKindResource = 6,
  OpfxFieldKindEffect = 7,
  OpfxFieldKindStruct = 8,
} OpfxFieldKind;

typedef struct OpfxField {
  /// As in C.
  const char *name;
  OpfxFieldKind kind;
  size_t offset;
  /// An array is a pointer, and its length is the intptr_t at `countOffset`.
  bool isArray;
  size_t countOffset;
  /// For a struct.
  const struct OpfxLayout *layout;
} OpfxField;

typedef struct OpfxLayout {
  /// Of the struct, as in C.
  const char *name;
  size_t size;
  /// All but `size` and the lengths of arrays.
  intptr_t numFields;
  const OpfxField *fields;
} OpfxLayout;

/// The built-in interface at `pos`, from 0; null past the last.
MLIR_CAPI_EXPORTED OpfxInterface opfxInterfaceGetBuiltin(intptr_t pos);

/// The layout of the interface's OpfxX, which lasts as long as the process.
/// Null for an interface that has none.
MLIR_CAPI_EXPORTED const OpfxLayout *
opfxInterfaceGetLayout(OpfxInterface iface);

#ifdef __cplusplus
}
#endif

#endif // OPFX_MLIR_C_OPFX_ANSWER_H
