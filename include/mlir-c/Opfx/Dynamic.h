// Interfaces that are defined at run time, such as a cost model or a layout.
//
// A method with result R and parameters A... is a C function
//
//   R method(MlirOperation op, A... arguments, void *userData);
//
// and a provider is a struct {construct, destruct, methods..., userData}, with
// the methods in the order of their definition. opfxAttach and opfxDetach take
// it under the rules of Registry.h. A method may call opfxAnswerUnknown and
// opfxAnswerFail. Its caller then gets the method's default, as it does for an
// op with no provider.
//
// Ownership: nothing passes from one side to the other. Arguments last for the
// call. A string that a method returns must last until its provider's
// `destruct`.
//
// Threads: attaching is as in Registry.h. Everything else here is thread-safe
// and takes no lock.

#ifndef OPFX_MLIR_C_OPFX_DYNAMIC_H
#define OPFX_MLIR_C_OPFX_DYNAMIC_H

#include "mlir-c/Opfx/Query.h"
#include "mlir-c/Opfx/Registry.h"

#ifdef __cplusplus
extern "C" {
#endif

//===----------------------------------------------------------------------===//
// Defining
//===----------------------------------------------------------------------===//

/// The C type of a parameter or result.
typedef enum OpfxCType {
  /// For results only.
  OpfxCTypeVoid = 0,
  OpfxCTypeBool = 1,
  OpfxCTypeInt32 = 2,
  OpfxCTypeUInt32 = 3,
  OpfxCTypeInt64 = 4,
  OpfxCTypeUInt64 = 5,
  OpfxCTypeFloat = 6,
  OpfxCTypeDouble = 7,
  /// void *
  OpfxCTypePointer = 8,
  /// This and the rest are MlirStringRef, MlirOperation and so on, by value.
  OpfxCTypeStringRef = 9,
  OpfxCTypeOperation = 10,
  OpfxCTypeValue = 11,
  OpfxCTypeType = 12,
  OpfxCTypeAttribute = 13,
} OpfxCType;

typedef struct OpfxMethodSignature {
  /// sizeof(OpfxMethodSignature), so that the struct can grow.
  size_t size;
  MlirStringRef name;
  OpfxCType result;
  /// Points to a value of the result's type; null for zero, false, empty or
  /// null. A handle's default is always null, since an interface outlives every
  /// context.
  const void *defaultResult;
  /// Those between `op` and `userData`; at most 32.
  intptr_t numParameters;
  const OpfxCType *parameters;
} OpfxMethodSignature;

/// Defines an interface for the rest of the process, copying all that it is
/// given. Defining a name again gives the same interface if the methods' names,
/// order, types and defaults are the same, and is refused otherwise. A refusal
/// returns a null interface, and gives the reason to `onError`, which may be
/// null.
MLIR_CAPI_EXPORTED OpfxInterface opfxInterfaceDefine(
    MlirStringRef name, intptr_t numMethods, const OpfxMethodSignature *methods,
    MlirStringCallback onError, void *userData);

/// The interface that was defined as `name`; null if there is none.
MLIR_CAPI_EXPORTED OpfxInterface opfxInterfaceLookup(MlirStringRef name);

/// A method of such an interface. Lasts as long as the process.
typedef struct OpfxMethod {
  const void *ptr;
} OpfxMethod;

/// Zero for a built-in interface.
MLIR_CAPI_EXPORTED intptr_t opfxInterfaceGetNumMethods(OpfxInterface iface);

/// Null if `pos` is out of range.
MLIR_CAPI_EXPORTED OpfxMethod opfxInterfaceGetMethod(OpfxInterface iface,
                                                     intptr_t pos);

/// Null if there is no such method.
MLIR_CAPI_EXPORTED OpfxMethod opfxInterfaceGetMethodByName(OpfxInterface iface,
                                                           MlirStringRef name);

/// Lasts as long as the process; null for a null method. Its `defaultResult` is
/// never null.
MLIR_CAPI_EXPORTED const OpfxMethodSignature *
opfxMethodGetSignature(OpfxMethod method);

//===----------------------------------------------------------------------===//
// Calling
//===----------------------------------------------------------------------===//

/// Stands for any method. Cast it to the method's type before calling it.
typedef void (*OpfxFunction)(void);

/// One direct call in progress. It must not move until it has ended.
typedef struct OpfxCall {
  /// The function's last argument.
  void *userData;
  void *opaque[23];
} OpfxCall;

/// Returns the provider's own function for `method` on `op`, or else one of the
/// same type that returns the default. Call it, then end the call, on this
/// thread and before any call that began earlier:
///
///   OpfxCall call;
///   Cycles cycles = (Cycles)opfxCallBegin(&call, method, op);
///   int64_t result = cycles(op, lanes, call.userData);
///   OpfxOutcome outcome = opfxCallEnd(&call, &result);
///
/// Returns null only if `call` or `method` is. Allocates nothing. Turn Clang's
/// -fsanitize=function off where you call the result: it reads the bytes in
/// front of a function, and one that libffi made may have none.
MLIR_CAPI_EXPORTED OpfxFunction opfxCallBegin(OpfxCall *call, OpfxMethod method,
                                              MlirOperation op);

/// Tells how the call went, and unless it is known, stores the default in
/// `result`. That points to a value of the result's type, or is null.
MLIR_CAPI_EXPORTED OpfxOutcome opfxCallEnd(OpfxCall *call, void *result);

/// A whole call, for those who know the signature only at run time. Each of
/// `arguments` points to a value of its parameter's type, and the call fails if
/// their number is wrong. `result` is as for opfxCallEnd, and is always set.
MLIR_CAPI_EXPORTED OpfxOutcome opfxMethodCall(OpfxMethod method,
                                              MlirOperation op,
                                              intptr_t numArguments,
                                              const void *const *arguments,
                                              void *result);

//===----------------------------------------------------------------------===//
// Providers in dynamic languages
//===----------------------------------------------------------------------===//

/// A provider with one function for all methods.
typedef struct OpfxDynamicCallbacks {
  /// As in MlirMemoryEffectsOpInterfaceCallbacks; both may be null.
  void (*construct)(void *userData);
  void (*destruct)(void *userData);
  /// Answers the method at `pos`. `arguments` are as for opfxMethodCall.
  /// `result` points to the default, for this to overwrite.
  void (*invoke)(MlirOperation op, intptr_t pos, const void *const *arguments,
                 void *result, void *userData);
  void *userData;
} OpfxDynamicCallbacks;

/// As opfxAttach. Each method becomes a real C function of its type, so callers
/// cannot tell this kind from the other.
MLIR_CAPI_EXPORTED MlirLogicalResult opfxDynamicAttach(
    MlirContext context, MlirStringRef opName, OpfxInterface iface,
    OpfxDynamicCallbacks callbacks, const OpfxAttachOptions *options);

#ifdef __cplusplus
}
#endif

#endif // OPFX_MLIR_C_OPFX_DYNAMIC_H
