// Any bytes, as declarations: they apply whole, or fail with an error and apply
// nothing. What applies then answers for ops of many shapes, and never fails.

#include "../c/answers.h"

#include "mlir-c/Dialect/Arith.h"

static const char ops[] =
    "%m, %t, %i = \"my.a\"() {resultSegmentSizes = array<i32: 1, 2>, k = 1}"
    " : () -> (memref<4xf32>, tensor<4xf32>, index)\n"
    "\"my.a\"(%m) <{name = @g, volatile}> : (memref<4xf32>) -> f32\n"
    "\"my.a\"(%m, %t, %i) {operandSegmentSizes = array<i32: 1, 0, 2>, k = 0.5}"
    " : (memref<4xf32>, tensor<4xf32>, index) -> ()\n"
    "\"my.load\"(%m, %i) {k = \"x\"} : (memref<4xf32>, index) -> f32\n"
    "\"my.scope\"() ({ \"my.yield\"() : () -> () }) {k = false} : () -> ()\n"
    "arith.addi %i, %i : index\n";

static MlirWalkResult ask(MlirOperation op, void *user) {
  (void)user;
  CHECK(strncmp(answers(op), "failed", 6) != 0);
  return MlirWalkResultAdvance;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static struct fixture f;
  static MlirModule module;
  // A refused text changes nothing, so the next one can have its context.
  if (!module.ptr) {
    f.context = mlirContextCreateWithThreading(false);
    mlirContextSetAllowUnregisteredDialects(f.context, true);
    mlirContextAttachDiagnosticHandler(f.context, record, &f, NULL);
    mlirDialectHandleRegisterDialect(mlirGetDialectHandle__arith__(),
                                     f.context);
    module = parse(&f, ops);
  }
  MlirStringRef text = mlirStringRefCreate((const char *)data, size);
  bool applied = declare_bytes(&f, text);
  CHECK_EQ(applied, f.errors == 0);
  if (!applied) {
    CHECK_EQ(count_providers(f.context), 0);
    return 0;
  }
  CHECK(declare_bytes(&f, text));
  mlirOperationWalk(mlirModuleGetOperation(module), ask, NULL,
                    MlirWalkPreOrder);
  CHECK_EQ(f.errors, 0);
  opfxOperationVerify(mlirModuleGetOperation(module));
  mlirModuleDestroy(module);
  module.ptr = NULL;
  fixture_close(&f);
  return 0;
}
