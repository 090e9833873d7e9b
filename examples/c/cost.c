// The C half of examples/cost.py: defines a cost interface, implements it for
// `my.mul`, and has a pass that sums it.
//
//   cc -shared -fPIC cost.c -o libcost.so $(opfx config --cflags --libs)

#include "mlir-c/Opfx/Dynamic.h"
#include "mlir-c/Opfx/Run.h"

#include <stdio.h>

typedef int64_t (*Cycles)(MlirOperation op, int32_t lanes, void *userData);

typedef struct CostCallbacks {
  void (*construct)(void *userData);
  void (*destruct)(void *userData);
  Cycles cycles;
  void *userData;
} CostCallbacks;

static MlirStringRef ref(const char *text) {
  return mlirStringRefCreateFromCString(text);
}

static void complain(MlirStringRef why, void *stream) {
  (void)fprintf(stream, "%.*s\n", (int)why.length, why.data);
}

/// Whoever defines it first, C or Python, both get the one interface.
static OpfxInterface costInterface(void) {
  OpfxMethodSignature cycles = {.size = sizeof cycles,
                                .name = ref("cycles"),
                                .result = OpfxCTypeInt64,
                                .defaultResult = &(int64_t){1},
                                .numParameters = 1,
                                .parameters = (OpfxCType[]){OpfxCTypeInt32}};
  return opfxInterfaceDefine(ref("Cost"), 1, &cycles, complain, stderr);
}

static int64_t mulCycles(MlirOperation op, int32_t lanes, void *userData) {
  (void)userData;
  return 3 * (int64_t)lanes * mlirOperationGetNumOperands(op);
}

/// opfx.load calls this.
MlirLogicalResult opfxInit(MlirContext context);
MlirLogicalResult opfxInit(MlirContext context) {
  return opfxAttach(context, ref("my.mul"), costInterface(),
                    &(CostCallbacks){.cycles = mulCycles}, NULL);
}

typedef struct Sum {
  OpfxMethod method;
  int32_t lanes;
  int64_t total;
  bool failed;
} Sum;

static MlirWalkResult addCost(MlirOperation op, void *data) {
  Sum *sum = data;
  OpfxCall call;
  Cycles cycles = (Cycles)opfxCallBegin(&call, sum->method, op);
  int64_t cost = cycles(op, sum->lanes, call.userData);
  sum->failed = opfxCallEnd(&call, &cost) == OpfxOutcomeFailed;
  sum->total += cost;
  return sum->failed ? MlirWalkResultInterrupt : MlirWalkResultAdvance;
}

static void runPass(MlirOperation op, MlirExternalPass pass, void *sum) {
  mlirOperationWalk(op, addCost, sum, MlirWalkPreOrder);
  if (((Sum *)sum)->failed)
    mlirExternalPassSignalFailure(pass);
}

static void doNothing(void *sum) { (void)sum; }
static void *share(void *sum) { return sum; }

/// Runs the pass on `module`. Returns the total, or -1 after an error.
int64_t sumCost(MlirOperation module, int32_t lanes);
int64_t sumCost(MlirOperation module, int32_t lanes) {
  static const int64_t identity;
  Sum sum = {.method = opfxInterfaceGetMethod(costInterface(), 0),
             .lanes = lanes};
  if (!sum.method.ptr)
    return -1;
  MlirExternalPassCallbacks callbacks = {doNothing, doNothing, NULL, share,
                                         runPass};
  MlirPassManager passes =
      mlirPassManagerCreate(mlirOperationGetContext(module));
  mlirPassManagerAddOwnedPass(
      passes, mlirCreateExternalPass(mlirTypeIDCreate(&identity),
                                     ref("SumCost"), ref("sum-cost"), ref(""),
                                     ref(""), 0, NULL, callbacks, &sum));
  MlirLogicalResult result = opfxPassManagerRunOnOp(passes, module, true);
  mlirPassManagerDestroy(passes);
  return mlirLogicalResultIsSuccess(result) ? sum.total : -1;
}
