// The passes and the analysis from C: their public face, their refusals, and
// running out of memory.

#include "fixture.h"

#include "mlir-c/Opfx/Analysis.h"
#include "mlir-c/Opfx/Declare.h"
#include "mlir-c/Opfx/Passes.h"
#include "mlir-c/Opfx/Run.h"
#include "passes/passes.h"

static const char declarations[] = "state io\n"
                                   "my.print : write io\n"
                                   "my.sum(m) -> v : read m\n";

/// Gives every pass, and every table of the analysis, something to do.
static const char work[] =
    "!m = memref<8xi32>\n"
    "memref.global @g : !m = dense<0>\n"
    "func.func @f(%m: !m, %x: i32, %c: i1, %n: index) {\n"
    "  %c0 = arith.constant 0 : index\n"
    "  %c1 = arith.constant 1 : index\n"
    "  %g = memref.get_global @g : !m\n"
    "  %t = memref.alloc() : !m\n"
    "  gpu.barrier\n"
    "  gpu.barrier\n"
    "  affine.store %x, %t[%n floordiv 2] : !m\n"
    "  memref.dealloc %t : !m\n"
    "  memref.store %x, %g[%c0] : !m\n"
    "  cf.cond_br %c, ^loop, ^join\n"
    "^loop:\n"
    "  scf.for %i = %c0 to %n step %c1 {\n"
    "    %s = arith.addi %x, %x : i32\n"
    "    %u = arith.addi %x, %x : i32\n"
    "    \"my.print\"(%s, %u) : (i32, i32) -> ()\n"
    "  }\n"
    "  cf.br ^join\n"
    "^join:\n"
    "  %v = memref.load %g[%c0] : !m\n"
    "  memref.store %v, %g[%c0] : !m\n"
    "  return\n"
    "}\n";

static struct fixture f;

static void check_optimized(MlirModule module) {
  CHECK_EQ(count_ops(module, "gpu.barrier"), 1);
  CHECK_EQ(count_ops(module, "arith.addi"), 1);
  CHECK_EQ(count_ops(module, "memref.load"), 0);
  CHECK_EQ(count_ops(module, "memref.store"), 1);
  CHECK_EQ(count_ops(module, "memref.alloc"), 0);
}

static void passes_register_twice_and_run_by_name(void) {
  opfxRegisterPasses();
  opfxRegisterPasses();
  MlirModule module = parse(&f, work);
  CHECK(run_pipeline(&f, module,
                     "func.func(opfx-cse,opfx-forward,opfx-licm,opfx-dse,"
                     "opfx-dce,opfx-barriers)"));
  check_optimized(module);
  mlirModuleDestroy(module);
}

static void invalid_ir_is_refused(void) {
  MlirModule module = parse(&f, work);
  mlirOperationDestroy(find_op(module, "func.return"));
  CHECK(
      mlirLogicalResultIsFailure(opfxOptimize(mlirModuleGetOperation(module))));
  CHECK_EQ(count_ops(module, "gpu.barrier"), 2);
  CHECK(mlirLogicalResultIsFailure(opfxOptimize((MlirOperation){NULL})));
  mlirModuleDestroy(module);
}

static const char loops[] =
    "func.func @twice(%x: i32) -> i32 {\n"
    "  %y = arith.addi %x, %x : i32\n"
    "  return %y : i32\n"
    "}\n"
    "func.func @f(%m: memref<i32>, %n: index) -> index {\n"
    "  %c1 = arith.constant 1 : index\n"
    "  cf.br ^head(%c1 : index)\n"
    "^head(%i: index):\n"
    "  %go = arith.cmpi slt, %i, %n : index\n"
    "  cf.cond_br %go, ^body, ^end\n"
    "^body:\n"
    "  %a = memref.load %m[] : memref<i32>\n"
    "  %b = func.call @twice(%a) : (i32) -> i32\n"
    "  memref.store %b, %m[] : memref<i32>\n"
    "  %next = arith.addi %i, %c1 : index\n"
    "  cf.br ^head(%next : index)\n"
    "^end:\n"
    "  scf.for %k = %c1 to %i step %c1 {\n"
    "    %c = memref.load %m[] : memref<i32>\n"
    "    %d = arith.muli %c, %c : i32\n"
    "    memref.store %d, %m[] : memref<i32>\n"
    "  }\n"
    "  return %i : index\n"
    "}\n";

static void check_guarded(MlirModule module) {
  CHECK_EQ(count_ops(module, "scf.if"), 1);
  CHECK_EQ(count_ops(module, "cf.cond_br"), 2);
  CHECK_EQ(mlirOperationGetNumResults(find_op(module, "scf.for")), 1);
}

static void an_interrupt_stops_the_passes_until_it_is_cleared(void) {
  int flag = 1;
  opfxContextSetInterruptFlag(f.context, &flag);
  MlirModule module = parse(&f, loops);
  MlirOperation root = mlirModuleGetOperation(module);
  CHECK(mlirLogicalResultIsFailure(opfxOptimize(root)));
  CHECK(!opfxAnalysisCreate(root).ptr);
  CHECK_EQ(count_ops(module, "scf.if"), 0);
  flag = 0;
  CHECK(mlirLogicalResultIsSuccess(opfxOptimize(root)));
  check_guarded(module);
  opfxContextSetInterruptFlag(f.context, NULL);
  mlirModuleDestroy(module);
}

/// After a failure the IR is valid, and a second run finishes the work.
static void fail_each_allocation(const char *text, void (*check)(MlirModule)) {
  bool reached = true;
  for (long nth = 1; reached; nth++) {
    MlirModule module = parse(&f, text);
    MlirOperation op = mlirModuleGetOperation(module);
    fixture_clear_log(&f);
    mem_fail_nth(nth);
    bool failed = mlirLogicalResultIsFailure(opfxOptimize(op));
    reached = !mem_failure_pending();
    mem_fail_nth(0);
    if (failed) {
      CHECK_CONTAINS(f.log.data, "out of memory");
      CHECK(mlirLogicalResultIsSuccess(opfxOptimize(op)));
    }
    CHECK(reached || (!failed && nth > 20));
    check(module);
    mlirModuleDestroy(module);
  }
}

static void any_allocation_of_the_passes_may_fail(void) {
  fail_each_allocation(work, check_optimized);
  fail_each_allocation(loops, check_guarded);
}

static void count_effects(intptr_t count, MlirMemoryEffectInstance *instances,
                          void *user) {
  *(intptr_t *)user = count;
}

static void check_answers(OpfxAnalysis analysis, MlirModule module) {
  bool known = analysis.ptr;
  MlirOperation load = find_op(module, "memref.load");
  MlirOperation global = find_op(module, "memref.get_global");
  MlirValue fresh = mlirOperationGetResult(find_op(module, "memref.alloc"), 0);
  CHECK_EQ(opfxAnalysisIsPure(analysis, global), known);
  CHECK_EQ(opfxAnalysisIsSpeculatable(analysis, global), known);
  CHECK(!opfxAnalysisIsDead(analysis, global));
  CHECK(!opfxAnalysisIsPure(analysis, load));
  CHECK_EQ(
      opfxAnalysisMayAlias(analysis, fresh, mlirOperationGetResult(global, 0)),
      !known);
  CHECK(
      opfxAnalysisMayConflict(analysis, load, find_op(module, "memref.store")));
  CHECK_EQ(opfxAnalysisMayConflict(analysis, load, find_op(module, "scf.for")),
           !known);
  intptr_t count = -1;
  CHECK_EQ(opfxAnalysisGetRecursiveEffects(analysis, find_op(module, "scf.for"),
                                           count_effects, &count),
           known ? OpfxOutcomeKnown : OpfxOutcomeUnknown);
  CHECK_EQ(count, known ? 1 : 3);
}

static void an_analysis_that_failed_knows_nothing(void) {
  MlirModule module = parse(&f, work);
  bool reached = true;
  for (long nth = 1; reached; nth++) {
    mem_fail_nth(nth);
    OpfxAnalysis analysis = opfxAnalysisCreate(mlirModuleGetOperation(module));
    reached = !mem_failure_pending();
    mem_fail_nth(0);
    CHECK(analysis.ptr || reached);
    check_answers(analysis, module);
    opfxAnalysisDestroy(analysis);
  }
  mlirModuleDestroy(module);
}

static void an_analysis_may_outlive_its_context(void) {
  struct fixture own;
  fixture_open(&own, false);
  MlirModule module = parse(&own, "func.func @f(%m: memref<i32>) {\n"
                                  "  %v = memref.load %m[] : memref<i32>\n"
                                  "  return\n"
                                  "}\n");
  OpfxAnalysis analysis = opfxAnalysisCreate(mlirModuleGetOperation(module));
  CHECK(opfxAnalysisIsDead(analysis, find_op(module, "memref.load")));
  mlirModuleDestroy(module);
  fixture_close(&own);
  opfxAnalysisDestroy(analysis);
}

static MlirStringRef name_at(const struct snapshot *s, uint32_t op) {
  return op == NONE ? ref("-") : mlirIdentifierStr(name_of(s, op)->identifier);
}

static void log_refusal(const struct snapshot *s, const struct refusal *refusal,
                        void *log) {
  char numbers[32];
  (void)snprintf(numbers, sizeof numbers, " %d %d ", refusal->change,
                 refusal->verdict.reason);
  buffer_add(name_at(s, refusal->op), log);
  buffer_add(ref(numbers), log);
  buffer_add(name_at(s, refusal->verdict.blocker), log);
  buffer_add(ref("\n"), log);
}

static void expect_refusal(const char *body, const char *op,
                           enum change_kind change, enum reason reason,
                           const char *blocker) {
  char text[1024];
  (void)snprintf(text, sizeof text,
                 "!m = memref<8xi32>\n"
                 "func.func @f(%%m: !m, %%x: i32, %%i: index, %%c: i1) {\n"
                 "%s\nreturn\n}",
                 body);
  MlirModule module = parse(&f, text);
  struct snapshot s = {0};
  static struct chars log;
  log.length = 0;
  log.data[0] = 0;
  CHECK(snapshot_take(&s, mlirModuleGetOperation(module), SNAPSHOT_LEAN));
  CHECK(passes_explain(&s, log_refusal, &log));
  (void)snprintf(text, sizeof text, "%s %d %d %s\n", op, change, reason,
                 blocker);
  CHECK_CONTAINS(log.data, text);
  snapshot_free(&s);
  mlirModuleDestroy(module);
}

#define STORE "memref.store %x, %m[%i] : !m\n"
#define LOAD "%v = memref.load %m[%i] : !m\n\"my.print\"(%v) : (i32) -> ()\n"
#define UNKNOWN "\"other.op\"() : () -> ()\n"
#define LOOP "affine.for %k = 0 to 4 {\n"

static void refusals_name_the_reason_and_the_blocker(void) {
  expect_refusal(STORE UNKNOWN LOAD, "memref.load", CHANGE_FORWARD,
                 REASON_UNKNOWN_EFFECTS, "other.op");
  expect_refusal(STORE "gpu.barrier\n" LOAD, "memref.load", CHANGE_FORWARD,
                 REASON_SYNCHRONISES, "gpu.barrier");
  expect_refusal(STORE "gpu.barrier\n" LOAD, "gpu.barrier", CHANGE_DROP_BARRIER,
                 REASON_ORDERS_ACCESSES, "memref.store");
  expect_refusal(LOOP LOAD STORE "}", "memref.load", CHANGE_HOIST,
                 REASON_WRITTEN, "memref.store");
  expect_refusal("affine.for %k = 0 to %i {\n" LOAD "}", "memref.load",
                 CHANGE_HOIST, REASON_LOOP_MAY_NOT_RUN, "affine.for");
  expect_refusal(LOOP "\"my.print\"() : () -> ()\n" LOAD "}", "memref.load",
                 CHANGE_HOIST, REASON_MAY_NOT_BE_REACHED, "my.print");
  expect_refusal(LOOP "scf.if %c {\n" LOAD "}}", "memref.load", CHANGE_HOIST,
                 REASON_MAY_NOT_BE_REACHED, "scf.if");
  expect_refusal(LOOP "scf.if %c {\n" STORE "}}", "memref.store",
                 CHANGE_PROMOTE, REASON_NOT_ALWAYS_STORED, "affine.for");
  expect_refusal("scf.forall (%k) in (4) {\n" LOAD "}", "memref.load",
                 CHANGE_HOIST, REASON_NOT_SEQUENTIAL, "scf.forall");
  expect_refusal(STORE "%v = \"my.sum\"(%m) : (!m) -> i32\n"
                       "memref.store %v, %m[%i] : !m",
                 "memref.store", CHANGE_DROP_WRITE, REASON_READ, "my.sum");
  expect_refusal(STORE "scf.if %c {\n" STORE "}", "memref.store",
                 CHANGE_DROP_WRITE, REASON_VISIBLE_OUTSIDE, "func.func");
  expect_refusal("%t = memref.alloc() : !m\n"
                 "memref.store %x, %t[%i] : !m\n"
                 "\"other.keep\"(%t) : (!m) -> ()",
                 "memref.alloc", CHANGE_DROP_BUFFER, REASON_ESCAPES,
                 "other.keep");
}

int main(void) {
  fixture_open(&f, false);
  CHECK(mlirLogicalResultIsSuccess(
      opfxDeclare(f.context, ref(declarations), ref("my.opfx"))));
  RUN(passes_register_twice_and_run_by_name);
  RUN(invalid_ir_is_refused);
  RUN(an_interrupt_stops_the_passes_until_it_is_cleared);
  RUN(any_allocation_of_the_passes_may_fail);
  RUN(an_analysis_that_failed_knows_nothing);
  RUN(an_analysis_may_outlive_its_context);
  RUN(refusals_name_the_reason_and_the_blocker);
  fixture_close(&f);
}
