// Fails each of opfx's allocations in turn, from declaring to destruction. The
// sanitizers' run of this test finds what then leaks.

#include "machine.h"

#include "mlir-c/Opfx/Declare.h"
#include "mlir-c/Opfx/Passes.h"
#include "support/memory.h"

static int constructed, destructed;

static void construct(void *user) { (void)user, constructed++; }
static void destruct(void *user) { (void)user, destructed++; }

static bool attach(struct fixture *f, const char *name, bool cache) {
  MlirMemoryEffectsOpInterfaceCallbacks callbacks = {construct, destruct,
                                                     kernel_effects, NULL};
  OpfxAttachOptions options = {
      .size = sizeof options, .source = ref("test"), .cache = cache};
  return mlirLogicalResultIsSuccess(
      opfxMemoryEffectsAttach(f->context, ref(name), callbacks, &options));
}

static bool declare(struct fixture *f) {
  return mlirLogicalResultIsSuccess(
      opfxDeclare(f->context, ref(kernel_declarations), ref("kernel.opfx")));
}

static bool describe(struct fixture *f) {
  return declare(f) && attach(f, "my.sum", true) && attach(f, "my.bump", false);
}

static void count_provider(const OpfxProviderInfo *info, void *count) {
  (void)info;
  ++*(int *)count;
}

static int count_providers(struct fixture *f) {
  int count = 0;
  opfxContextForEachProvider(f->context, count_provider, &count);
  return count;
}

/// Whether the failure happened. From here on none does.
static bool stop_failing(void) {
  bool happened = !mem_failure_pending();
  mem_fail_nth(0);
  return happened;
}

/// After the failure the IR means the same, and a second attempt succeeds.
static void check_recovery(struct fixture *f, MlirModule module,
                           uint64_t result) {
  CHECK(mlirOperationVerify(mlirModuleGetOperation(module)));
  CHECK(interpret(module) == result);
  CHECK(run_pipeline(f, module, "opfx-optimize"));
  CHECK(is_optimized(module));
  CHECK(interpret(module) == result);
}

static void describing_is_refused_with_an_error(void) {
  long nth = 0;
  for (bool happened = true; happened;) {
    struct fixture f;
    fixture_open(&f, false);
    // Describing an op that exists takes another path than describing a name.
    MlirModule module = parse(&f, nth % 2 ? kernel : "");
    mem_fail_nth((nth++ / 2) + 1);
    bool declared = declare(&f);
    CHECK(declared || count_providers(&f) == 0);
    bool done =
        declared && attach(&f, "my.sum", true) && attach(&f, "my.bump", false);
    happened = stop_failing() || nth % 2;
    CHECK(done == (f.errors == 0));
    if (!done)
      CHECK_CONTAINS(f.log.data, "memory");
    CHECK(done || describe(&f));
    if (nth % 2) {
      mlirModuleDestroy(module);
      module = parse(&f, kernel);
    }
    check_recovery(&f, module, interpret(module));
    mlirModuleDestroy(module);
    fixture_close(&f);
    CHECK_EQ(constructed, destructed);
  }
  CHECK(nth > 20);
}

static long fail_each_in(const char *pipeline) {
  struct fixture f;
  fixture_open(&f, false);
  CHECK(describe(&f));
  long nth = 0;
  for (bool happened = true; happened;) {
    CHECK(attach(&f, "my.sum", true)); // Empties its cache.
    MlirModule module = parse(&f, kernel);
    uint64_t result = interpret(module);
    fixture_clear_log(&f);
    mem_fail_nth(++nth);
    bool done = run_pipeline(&f, module, pipeline);
    happened = stop_failing();
    CHECK(done == (f.errors == 0));
    CHECK(done || happened);
    check_recovery(&f, module, result);
    mlirModuleDestroy(module);
  }
  fixture_close(&f);
  CHECK_EQ(constructed, destructed);
  return nth;
}

static void passes_leave_ir_that_means_the_same(void) {
  const char *pipelines[] = {"opfx-cse",
                             "opfx-licm",
                             "opfx-forward",
                             "opfx-dse",
                             "opfx-dce",
                             "opfx-barriers",
                             "opfx-optimize",
                             "func.func(opfx-optimize)",
                             "cse,loop-invariant-code-motion,canonicalize"};
  for (size_t i = 0; i < sizeof pipelines / sizeof *pipelines; i++)
    CHECK(fail_each_in(pipelines[i]) > 1);
}

int main(void) {
  opfxRegisterPasses();
  RUN(describing_is_refused_with_an_error);
  RUN(passes_leave_ir_that_means_the_same);
  return 0;
}
