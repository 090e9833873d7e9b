// Fails the Nth callback of a run, for every N, in each way and in each
// interface. The IR must compute what it did before.

#include "machine.h"

#include "mlir-c/Opfx/Access.h"
#include "mlir-c/Opfx/Aliasing.h"
#include "mlir-c/Opfx/Declare.h"
#include "mlir-c/Opfx/Passes.h"
#include "mlir-c/Opfx/Sync.h"

enum fault { fails, does_not_know };

static enum fault fault;
static int countdown;

/// The callback that goes wrong reports nothing, which would otherwise be the
/// most harmful answer.
static bool goes_wrong(void) {
  if (--countdown)
    return false;
  if (fault == fails)
    opfxAnswerFail(ref("injected"));
  else
    opfxAnswerUnknown();
  return true;
}

static void get_effects(MlirOperation op, MlirMemoryEffectInstancesCallback add,
                        void *add_data, void *user) {
  if (!goes_wrong())
    kernel_effects(op, add, add_data, user);
}

static MlirSpeculatability get_speculatability(MlirOperation op, void *user) {
  (void)op, (void)user;
  (void)goes_wrong();
  return MlirSpeculatabilitySpeculatable;
}

static void get_access(MlirOperation op, OpfxAccessCallback add, void *add_data,
                       void *user) {
  (void)user;
  bool store = is_named(op, "my.store");
  intptr_t index = 1 + store;
  OpfxAccess access = {.size = sizeof access,
                       .kind = store ? OpfxAccessKindStore : OpfxAccessKindLoad,
                       .memory = store,
                       .numIndices = 1,
                       .indices = &index};
  if (!goes_wrong())
    add(&access, add_data);
}

static void get_aliases(MlirOperation op, OpfxAliasCallback add, void *add_data,
                        void *user) {
  (void)op, (void)user;
  OpfxAlias view = {.size = sizeof view, .kind = OpfxAliasKindView};
  if (!goes_wrong())
    add(&view, add_data);
}

static void get_sync(MlirOperation op, OpfxSyncCallback add, void *add_data,
                     void *user) {
  (void)op, (void)user;
  OpfxSync sync = {sizeof sync, OpfxSyncScopeWorkgroup, OpfxSyncScopeWorkgroup,
                   true, false};
  if (!goes_wrong())
    add(&sync, add_data);
}

static void attach(struct fixture *f, const char *name, OpfxInterface iface,
                   const void *provider, bool cache) {
  OpfxAttachOptions options = {.size = sizeof options, .cache = cache};
  CHECK(mlirLogicalResultIsSuccess(
      opfxAttach(f->context, ref(name), iface, provider, &options)));
}

static void attach_all(struct fixture *f, bool cache) {
  MlirMemoryEffectsOpInterfaceCallbacks effects = {.getEffects = get_effects};
  MlirConditionallySpeculatableOpInterfaceCallbacks speculatability = {
      .getSpeculatability = get_speculatability};
  OpfxAccessCallbacks access = {.getAccess = get_access};
  OpfxAliasingCallbacks aliasing = {.getAliases = get_aliases};
  OpfxSyncCallbacks sync = {.getSync = get_sync};
  attach(f, "my.sum", opfxMemoryEffectsInterfaceGet(), &effects, cache);
  attach(f, "my.bump", opfxMemoryEffectsInterfaceGet(), &effects, cache);
  attach(f, "my.add", opfxSpeculatabilityInterfaceGet(), &speculatability,
         cache);
  attach(f, "my.load", opfxAccessInterfaceGet(), &access, cache);
  attach(f, "my.store", opfxAccessInterfaceGet(), &access, cache);
  attach(f, "my.view", opfxAliasingInterfaceGet(), &aliasing, cache);
  attach(f, "my.barrier", opfxSyncInterfaceGet(), &sync, cache);
}

/// Returns how many callbacks a run makes.
static int inject_each(struct fixture *f, const char *pipeline, bool cache) {
  for (int nth = 1;; nth++) {
    attach_all(f, cache);
    MlirModule module = parse(f, kernel);
    uint64_t result = interpret(module);
    fixture_clear_log(f);
    countdown = nth;
    bool done = run_pipeline(f, module, pipeline);
    bool injected = countdown <= 0;
    countdown = 0;
    CHECK(done == !(injected && fault == fails));
    if (!done)
      CHECK_CONTAINS(f->log.data, "injected");
    CHECK(mlirOperationVerify(mlirModuleGetOperation(module)));
    CHECK(interpret(module) == result);
    if (!injected && !strcmp(pipeline, "opfx-optimize"))
      CHECK(is_optimized(module));
    mlirModuleDestroy(module);
    if (!injected)
      return nth - 1;
  }
}

static void inject_everywhere(void) {
  const char *pipelines[] = {
      "opfx-cse",      "opfx-licm",
      "opfx-forward",  "opfx-dse",
      "opfx-barriers", "opfx-optimize",
      "opfx-dce",      "cse,loop-invariant-code-motion,canonicalize"};
  struct fixture f;
  fixture_open(&f, false);
  CHECK(mlirLogicalResultIsSuccess(
      opfxDeclare(f.context, ref(kernel_declarations), ref(""))));
  for (size_t i = 0; i < sizeof pipelines / sizeof *pipelines; i++) {
    CHECK(inject_each(&f, pipelines[i], false) > 0);
    CHECK(inject_each(&f, pipelines[i], true) > 0);
  }
  fixture_close(&f);
}

static void a_failure_fails_the_run_and_keeps_the_result(void) {
  fault = fails;
  inject_everywhere();
}

static void an_unknown_answer_keeps_the_result(void) {
  fault = does_not_know;
  inject_everywhere();
}

int main(void) {
  opfxRegisterPasses();
  RUN(a_failure_fails_the_run_and_keeps_the_result);
  RUN(an_unknown_answer_keeps_the_result);
  return 0;
}
