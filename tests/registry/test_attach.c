// The lives of providers, and what is refused.

#include "providers.h"

static struct fixture fixture, *const f = &fixture;

static MlirMemoryEffectsOpInterfaceCallbacks counted(struct lives *lives) {
  return (MlirMemoryEffectsOpInterfaceCallbacks){
      count_construct, count_destruct, no_effects, lives};
}

#define CHECK_LIVES(lives, made, ended)                                        \
  (CHECK_EQ((lives).constructed, made), CHECK_EQ((lives).destructed, ended))

static MlirLogicalResult detach_effects(const char *name) {
  return opfxDetach(f->context, ref(name), opfxMemoryEffectsInterfaceGet());
}

static void construct_and_destruct_run_once_each(void) {
  fixture_open(f, false);
  struct lives first = {0}, second = {0}, last = {0};
  mlirMemoryEffectsOpInterfaceAttachFallbackModel(f->context, ref("my.a"),
                                                  counted(&first));
  CHECK_LIVES(first, 1, 0);
  OK(opfxMemoryEffectsAttach(f->context, ref("my.a"), counted(&second), NULL));
  CHECK_LIVES(first, 1, 1);
  CHECK_LIVES(second, 1, 0);
  OK(detach_effects("my.a"));
  CHECK_LIVES(second, 1, 1);
  REFUSED(f, detach_effects("my.a"),
          "no MemoryEffects provider is attached to 'my.a'");
  OK(opfxMemoryEffectsAttach(f->context, ref("func.call"), counted(&last),
                             NULL));
  fixture_close(f);
  CHECK_LIVES(first, 1, 1);
  CHECK_LIVES(second, 1, 1);
  CHECK_LIVES(last, 1, 1);
}

static void a_refusal_cleans_up_only_if_it_gives_no_result(void) {
  fixture_open(f, false);
  struct lives told = {0}, untold = {0};
  REFUSED(f,
          opfxMemoryEffectsAttach(f->context, ref("arith.addi"), counted(&told),
                                  NULL),
          "'arith.addi' has a native model of MemoryEffects; give `override`");
  mlirMemoryEffectsOpInterfaceAttachFallbackModel(f->context, ref("arith.addi"),
                                                  counted(&untold));
  mlirConditionallySpeculatableOpInterfaceAttachFallbackModel(
      f->context, ref("arith.addi"),
      (MlirConditionallySpeculatableOpInterfaceCallbacks){
          count_construct, count_destruct, always, &untold});
  CHECK_EQ(f->errors, 3);
  fixture_close(f);
  CHECK_LIVES(told, 0, 0);
  CHECK_LIVES(untold, 2, 2);
}

static void bad_arguments_are_refused(void) {
  static const char *const names[][2] = {
      {"", "the op name is empty"},
      {"add", "'add' is no op name"},
      {"my.", "'my.' is no op name"},
      {".add", "'.add' is no op name"},
      {"m y.add", "'m y.add' is no op name"},
      {"arith.addii", "has no op 'arith.addii'; did you mean 'arith.addi'?"},
      {"llvm.laod", "did you mean 'llvm.load'?"},
      {"scf.if", "'scf.if' has a native model"},
      {"opfx_anchor.a", "is opfx's own, and has no op"},
      {"_.a", "the dialect '_' is opfx's own"}};
  fixture_open(f, false);
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    REFUSED(f, attach_effects(f, names[i][0], no_effects, NULL), names[i][1]);
  REFUSED(f, attach_effects(f, "my.a", NULL, NULL), "has a null getEffects");
  MlirMemoryEffectsOpInterfaceCallbacks good = {.getEffects = no_effects};
  REFUSED(
      f,
      opfxAttach(f->context, ref("my.a"), (OpfxInterface){NULL}, &good, NULL),
      "the interface is null");
  REFUSED(f,
          opfxMemoryEffectsAttach(f->context, ref("my.a"), good,
                                  &(OpfxAttachOptions){0}),
          "OpfxAttachOptions.size is 0");
  REFUSED(f, opfxTraitsSet(f->context, ref("my.a"), 1 << 20),
          "no set of OpfxTrait bits");
  REFUSED(f, opfxTraitsSet(f->context, ref("func.call"), OpfxTraitTerminator),
          "cannot be made `terminator`");
  CHECK(!mlirContextIsRegisteredOperation(f->context, ref("my.a")));
  CHECK(mlirLogicalResultIsFailure(
      opfxMemoryEffectsAttach((MlirContext){NULL}, ref("my.a"), good, NULL)));
  fixture_close(f);
}

static void newer_options_are_taken_if_they_ask_nothing_new(void) {
  fixture_open(f, false);
  struct {
    OpfxAttachOptions known;
    size_t newer;
  } options = {{.size = sizeof options}, 0};
  MlirMemoryEffectsOpInterfaceCallbacks good = {.getEffects = no_effects};
  OK(opfxMemoryEffectsAttach(f->context, ref("my.a"), good, &options.known));
  options.newer = 1;
  REFUSED(
      f, opfxMemoryEffectsAttach(f->context, ref("my.a"), good, &options.known),
      "needs a newer opfx");
  fixture_close(f);
}

static const char *const remainder_loop =
    "func.func @f(%m: memref<8xi32>, %x: i32, %y: i32, %n: index) {\n"
    "  affine.for %i = 0 to %n {\n"
    "    %r = arith.remsi %x, %y : i32\n"
    "    memref.store %r, %m[%i] : memref<8xi32>\n"
    "  }\n"
    "  return\n"
    "}";

static MlirSpeculatability never(MlirOperation op, void *user) {
  return MlirSpeculatabilityNotSpeculatable;
}

static int remainders_left_in_loop(void) {
  MlirModule module = parse(f, remainder_loop);
  CHECK(run_pipeline(f, module, "loop-invariant-code-motion"));
  int left = search_in(find_op(module, "affine.for"), "arith.remsi").count;
  mlirModuleDestroy(module);
  return left;
}

static void override_hides_a_native_model_until_detached(void) {
  fixture_open(f, true);
  int natively = remainders_left_in_loop();
  CHECK_EQ(natively, 0);
  for (int round = 0; round < 2; round++) {
    OK(opfxSpeculatabilityAttach(
        f->context, ref("arith.remsi"),
        (MlirConditionallySpeculatableOpInterfaceCallbacks){NULL, NULL, never,
                                                            NULL},
        &overriding));
    CHECK_EQ(remainders_left_in_loop(), 1);
    OK(opfxDetach(f->context, ref("arith.remsi"),
                  opfxSpeculatabilityInterfaceGet()));
    CHECK_EQ(remainders_left_in_loop(), natively);
  }
  fixture_close(f);
}

static void providers_belong_to_one_context(void) {
  static struct fixture other;
  fixture_open(f, false);
  fixture_open(&other, false);
  attach_pure(f, "my.a");
  MlirModule module = parse(&other, "\"my.a\"() : () -> ()");
  CHECK_UNKNOWN(find_op(module, "my.a"));
  mlirModuleDestroy(module);
  fixture_close(&other);
  fixture_close(f);
}

static void list_one(const OpfxProviderInfo *info, void *user) {
  buffer_add(info->opName, user);
  buffer_add(ref(" "), user);
  buffer_add(opfxInterfaceGetName(info->iface), user);
  buffer_add(ref(" "), user);
  buffer_add(info->source, user);
  buffer_add(ref(info->overridesNative ? "!;" : ";"), user);
  REFUSED(f, attach_effects(f, "my.late", no_effects, NULL), "in progress");
}

static void what_is_attached_is_listed(void) {
  static struct chars list;
  fixture_open(f, false);
  attach_pure(f, "my.a");
  OpfxAttachOptions options = overriding;
  options.source = ref("here");
  OK(opfxMemoryEffectsAttach(
      f->context, ref("arith.addi"),
      (MlirMemoryEffectsOpInterfaceCallbacks){.getEffects = no_effects},
      &options));
  OK(detach_effects("my.a"));
  opfxContextForEachProvider(f->context, list_one, &list);
  CHECK(!strcmp(list.data,
                "my.a Speculatability ;arith.addi MemoryEffects here!;"));
  fixture_close(f);
}

static void attach_in_pass(MlirOperation op, MlirExternalPass pass,
                           void *user) {
  REFUSED(f, attach_effects(f, "my.a", no_effects, NULL),
          "cannot attach or detach while a run");
  ++*(int *)user;
}

static void nothing(void *user) {}

static void *same(void *user) { return user; }

static void attaching_during_a_run_is_refused(void) {
  static const uint64_t id;
  fixture_open(f, false);
  int runs = 0;
  MlirModule module = parse(f, "");
  MlirPassManager passes = mlirPassManagerCreate(f->context);
  mlirPassManagerAddOwnedPass(
      passes,
      mlirCreateExternalPass(mlirTypeIDCreate(&id), ref("a"), ref("a"), ref(""),
                             ref(""), 0, NULL,
                             (MlirExternalPassCallbacks){.construct = nothing,
                                                         .destruct = nothing,
                                                         .clone = same,
                                                         .run = attach_in_pass},
                             &runs));
  OK(opfxPassManagerRunOnOp(passes, mlirModuleGetOperation(module), true));
  CHECK_EQ(runs, 1);
  OK(attach_effects(f, "my.a", no_effects, NULL));
  mlirPassManagerDestroy(passes);
  mlirModuleDestroy(module);
  fixture_close(f);
}

int main(void) {
  RUN(construct_and_destruct_run_once_each);
  RUN(a_refusal_cleans_up_only_if_it_gives_no_result);
  RUN(bad_arguments_are_refused);
  RUN(newer_options_are_taken_if_they_ask_nothing_new);
  RUN(override_hides_a_native_model_until_detached);
  RUN(providers_belong_to_one_context);
  RUN(what_is_attached_is_listed);
  RUN(attaching_during_a_run_is_refused);
  return 0;
}
