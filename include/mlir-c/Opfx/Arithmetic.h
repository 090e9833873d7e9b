// The arithmetic interface: how an op's one result follows from its operands.
// See Answer.h.
//
// This is how opfx reads subscripts, offsets and conditions. Apart from a
// constant or a select, it counts only for integers and indices. MLIR's
// constants answer natively.

#ifndef OPFX_MLIR_C_OPFX_ARITHMETIC_H
#define OPFX_MLIR_C_OPFX_ARITHMETIC_H

#include "mlir-c/Opfx/Answer.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum OpfxOperator {
  /// A constant: `a`, if the result is an integer.
  OpfxOperatorConstant = 1,
  OpfxOperatorAdd = 2,
  OpfxOperatorSub = 3,
  OpfxOperatorMul = 4,
  OpfxOperatorShl = 5,
  /// `a`, extended with its sign or with zeros, or else truncated, to the
  /// result's width.
  OpfxOperatorSext = 6,
  OpfxOperatorZext = 7,
  /// Comparisons of `a` with `b`, signed and unsigned.
  OpfxOperatorEq = 8,
  OpfxOperatorNe = 9,
  OpfxOperatorSlt = 10,
  OpfxOperatorSle = 11,
  OpfxOperatorUlt = 12,
  OpfxOperatorUle = 13,
  /// `b` if `a` is true, and otherwise `c`.
  OpfxOperatorSelect = 14,
  /// The one result of `map`, applied to all the operands.
  OpfxOperatorMap = 15,
} OpfxOperator;

typedef struct OpfxArithmetic {
  size_t size;
  OpfxOperator kind;
  /// Each is a constant, or an operand with a factor of 1.
  OpfxTerm a, b, c;
  MlirAttribute map;
  /// The result does not wrap round, as a signed or as an unsigned number.
  bool noSignedWrap, noUnsignedWrap;
} OpfxArithmetic;

typedef void (*OpfxArithmeticCallback)(const OpfxArithmetic *arithmetic,
                                       void *userData);

typedef struct OpfxArithmeticCallbacks {
  void (*construct)(void *userData);
  void (*destruct)(void *userData);
  /// Calls `callback` once, or not at all if there is nothing to say.
  void (*getArithmetic)(MlirOperation op, OpfxArithmeticCallback callback,
                        void *callbackUserData, void *userData);
  void *userData;
} OpfxArithmeticCallbacks;

MLIR_CAPI_EXPORTED OpfxInterface opfxArithmeticInterfaceGet(void);

MLIR_CAPI_EXPORTED MlirLogicalResult opfxArithmeticAttach(
    MlirContext context, MlirStringRef opName,
    OpfxArithmeticCallbacks callbacks, const OpfxAttachOptions *options);

MLIR_CAPI_EXPORTED OpfxOutcome opfxArithmeticQuery(
    MlirOperation op, OpfxArithmeticCallback callback, void *userData);

#ifdef __cplusplus
}
#endif

#endif // OPFX_MLIR_C_OPFX_ARITHMETIC_H
