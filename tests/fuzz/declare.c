// Any bytes, as declarations: they apply whole, or fail with an error and apply
// nothing. What applies then answers every interface for ops of many shapes. It
// fails only with an error, and only where an answer does not fit its op.

#include "../common/facts.h"

#include "mlir-c/Dialect/Arith.h"

static const char ops[] =
    "%m, %t, %i = \"my.a\"() {resultSegmentSizes = array<i32: 1, 2>, k = 1}"
    " : () -> (memref<4xf32>, tensor<4xf32>, index)\n"
    "\"my.a\"(%m) <{name = @g, volatile}> : (memref<4xf32>) -> f32\n"
    "\"my.a\"(%m, %t, %i) {operandSegmentSizes = array<i32: 1, 0, 2>, k = 0.5}"
    " : (memref<4xf32>, tensor<4xf32>, index) -> ()\n"
    "\"my.load\"(%m, %i) {k = \"x\"} : (memref<4xf32>, index) -> f32\n"
    "\"my.scope\"() ({ \"my.yield\"() : () -> () }) {k = false} : () -> ()\n"
    "arith.addi %i, %i : index\n"
    "%one = arith.constant 1 : index\n"
    "%c, %p = \"my.values\"() : () -> (i1, !my.ref<i8, volatile>)\n"
    "\"my.at\"(%p, %one, %c) {k = 200 : ui8, t = !my.t<1>, path = array<i32: "
    "2, "
    "-2147483648>, map = affine_map<(d0) -> (d0 mod 2)>}"
    " : (!my.ref<i8, volatile>, index, i1) -> memref<4xf32>\n"
    "\"my.for\"(%i, %one, %c) ({ ^a(%v: index, %s: i1): \"my.yield\"(%s) : "
    "(i1) "
    "-> () }) {map = affine_map<(d0) -> (d0, 4)>} : (index, index, i1) -> i1\n"
    "\"my.if\"(%c) ({ \"my.exit\"(%c) : (i1) -> () }, {}) : (i1) -> ()\n"
    "\"my.func\"() ({ ^a(%q: i1): \"my.br\"(%q, %q) [^b, ^b] : (i1, i1) -> ()\n"
    "^b(%r: i1): \"my.exit\"() : () -> () })"
    " {sym_name = \"g\", t = i8, arg_attrs = [{my.own}]} : () -> ()\n";

static struct fixture f;

static void check_outcome(const char *said) {
  bool failed = !strncmp(said, "failed", 6);
  CHECK(!failed || f.errors);
  CHECK(!f.errors || strstr(f.log.data, "it reported") ||
        strstr(f.log.data, "the map in"));
  fixture_clear_log(&f);
}

static MlirWalkResult ask(MlirOperation op, void *user) {
  check_outcome(answers(op));
  OpfxInterface iface;
  for (intptr_t i = 0; (iface = opfxInterfaceGetBuiltin(i)).ptr; i++)
    if (opfxInterfaceGetLayout(iface))
      check_outcome(facts(op, iface));
  return MlirWalkResultAdvance;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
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
  opfxOperationVerify(mlirModuleGetOperation(module));
  mlirModuleDestroy(module);
  module.ptr = NULL;
  fixture_close(&f);
  return 0;
}
