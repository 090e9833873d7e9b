// A source that describes the ops of bench_interfaces.py with C callbacks.

#include "mlir-c/Opfx/Arithmetic.h"
#include "mlir-c/Opfx/Branch.h"
#include "mlir-c/Opfx/Call.h"
#include "mlir-c/Opfx/Constraints.h"
#include "mlir-c/Opfx/Function.h"
#include "mlir-c/Opfx/Global.h"
#include "mlir-c/Opfx/Loop.h"
#include "mlir-c/Opfx/Terminator.h"

#define NAME(text) ((MlirStringRef){text, sizeof(text) - 1})

/// Defines getX, which reports one `type` with the given fields.
#define PROVIDER(X, type, ...)                                                 \
  static void get##X(MlirOperation op, Opfx##X##Callback report, void *data,   \
                     void *user) {                                             \
    (void)op, (void)user;                                                      \
    report(&(type){.size = sizeof(type), __VA_ARGS__}, data);                  \
  }

static const OpfxRange range = {
    .lower = {0, 1}, .upper = {1, 1}, .step = {2, 1}};
static const OpfxOperands passed = {.count = 1};

PROVIDER(Arithmetic, OpfxArithmetic, .kind = OpfxOperatorAdd, .a = {0, 1},
         .b = {1, 1})
PROVIDER(Loop, OpfxLoop, .numRanges = 1, .ranges = &range)
PROVIDER(Branch, OpfxBranch, .hasCondition = true)
PROVIDER(Terminator, OpfxTerminator, .numSuccessors = 1, .successors = &passed)
PROVIDER(Call, OpfxCallInfo,
         .callee = mlirOperationGetAttributeByName(op, NAME("callee")),
         .arguments = passed)
PROVIDER(Function, OpfxFunctionInfo, .isWeak = false)
PROVIDER(Global, OpfxGlobal, .isConstant = false)
PROVIDER(Constraints, OpfxConstraints, .isPerThread = true)

#define ATTACHED(X, name)                                                      \
  mlirLogicalResultIsSuccess(opfx##X##Attach(                                  \
      context, NAME(name), (Opfx##X##Callbacks){.get##X = get##X}, NULL))

MLIR_CAPI_EXPORTED MlirLogicalResult opfxInit(MlirContext context);

MlirLogicalResult opfxInit(MlirContext context) {
  return ATTACHED(Arithmetic, "my.add") && ATTACHED(Loop, "my.for") &&
                 ATTACHED(Branch, "my.if") && ATTACHED(Terminator, "my.br") &&
                 ATTACHED(Call, "my.call") && ATTACHED(Function, "my.func") &&
                 ATTACHED(Global, "my.global") && ATTACHED(Constraints, "my.id")
             ? mlirLogicalResultSuccess()
             : mlirLogicalResultFailure();
}
