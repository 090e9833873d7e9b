// Ops of unknown and IRDL dialects under MLIR's own passes.

#include "providers.h"

#include "mlir-c/ExtensibleDialect.h"
#include "llvm/Config/llvm-config.h"

static struct fixture fixture, *const f = &fixture;

static const char *const twins =
    "func.func @f(%x: !my.int<8>) -> (i32, i32, i32) {\n"
    "  %a = \"my.add\"(%x) <{k = 1}> {t = #my.tag<\"a\">} : (!my.int<8>) -> "
    "i32\n"
    "  %b = \"my.add\"(%x) <{k = 1}> {t = #my.tag<\"a\">} : (!my.int<8>) -> "
    "i32\n"
    "  %c = \"my.add\"(%x) <{k = 2}> {t = #my.tag<\"a\">} : (!my.int<8>) -> "
    "i32\n"
    "  %unused = \"my.add\"(%x) : (!my.int<8>) -> i32\n"
    "  \"my.other\"() : () -> ()\n"
    "  return %a, %b, %c : i32, i32, i32\n"
    "}";

static bool implements_effects(const char *name) {
  return mlirOperationImplementsInterfaceStatic(
      ref(name), f->context, mlirMemoryEffectsOpInterfaceTypeID());
}

static void attaching_works_before_and_after_parsing(void) {
  for (int after = 0; after < 2; after++) {
    fixture_open(f, true);
    if (!after)
      attach_pure(f, "my.add");
    MlirModule module = parse(f, twins);
    if (after)
      attach_pure(f, "my.add");
    CHECK(implements_effects("my.add"));
    CHECK(mlirContextIsRegisteredOperation(f->context, ref("my.add")));
    CHECK(run_pipeline(f, module, "cse,canonicalize"));
    CHECK_EQ(count_ops(module, "my.add"), 2);
    CHECK_EQ(count_ops(module, "my.other"), 1);

    OK(opfxDetach(f->context, ref("my.add"), opfxMemoryEffectsInterfaceGet()));
    CHECK(!implements_effects("my.add"));
    CHECK_UNKNOWN(find_op(module, "my.add"));
    mlirModuleDestroy(module);
    module = parse(f, twins);
    CHECK(run_pipeline(f, module, "cse,canonicalize"));
    CHECK_EQ(count_ops(module, "my.add"), 4);
    mlirModuleDestroy(module);
    fixture_close(f);
  }
}

static void bytecode_goes_to_and_from_a_plain_context(void) {
  static struct fixture plain;
  static struct chars bytes, text;
  fixture_open(f, false);
  fixture_open(&plain, false);
  attach_pure(f, "my.add");
  MlirModule module = parse(f, twins);
  MlirContext route[] = {f->context, plain.context, f->context};
  for (size_t i = 0; i < sizeof route / sizeof *route; i++) {
    bytes.length = text.length = 0;
    mlirOperationWriteBytecode(mlirModuleGetOperation(module), buffer_add,
                               &bytes);
    mlirModuleDestroy(module);
    module = mlirModuleCreateParse(
        route[i], mlirStringRefCreate(bytes.data, bytes.length));
    CHECK(!mlirModuleIsNull(module));
    mlirOperationPrint(mlirModuleGetOperation(module), buffer_add, &text);
    CHECK_CONTAINS(text.data,
                   "<{k = 2 : i64}> {t = #my.tag<\"a\">} : (!my.int<8>)");
  }
  CHECK_CONTAINS(text.data, "\"my.add\"(%arg0) : ");
  mlirModuleDestroy(module);
  fixture_close(&plain);
  fixture_close(f);
}

static void a_symbol_answers_unknown(void) {
  fixture_open(f, false);
  attach_pure(f, "my.table");
  OK(opfxTraitsSet(f->context, ref("my.scope"), OpfxTraitRecursive));
  MlirModule module =
      parse(f, "\"my.table\"() {sym_name = \"a\"} : () -> ()\n"
               "\"my.table\"() <{sym_name = \"b\"}> : () -> ()\n"
               "\"my.scope\"() ({}) {sym_name = \"c\"} : () -> ()\n"
               "\"my.scope\"() ({}) : () -> ()\n"
               "\"my.table\"() : () -> ()");
  CHECK_UNKNOWN(find_op(module, "my.table"));
  CHECK(run_pipeline(f, module, "canonicalize"));
  CHECK_EQ(count_ops(module, "my.table"), 2);
  CHECK_EQ(count_ops(module, "my.scope"), 1);
  mlirModuleDestroy(module);
  fixture_close(f);
}

/// `text` is valid until `name` is described, and again once it has `trait`.
static void needs_trait(const char *text, const char *name, OpfxTrait trait,
                        const char *hint) {
  fixture_open(f, false);
  MlirModule module = parse(f, text);
  attach_pure(f, name);
  CHECK(!run_pipeline(f, module, "cse"));
  CHECK_CONTAINS(f->log.data, hint);
  OK(opfxTraitsSet(f->context, ref(name), trait));
  CHECK_EQ(opfxTraitsGet(f->context, ref(name)), trait);
  CHECK(run_pipeline(f, module, "cse,canonicalize"));
  CHECK_EQ(count_ops(module, name), 1);
  mlirModuleDestroy(module);
  fixture_close(f);
}

static void upstream_s_functions_add_traits(void) {
  const struct {
    MlirDynamicOpTrait (*create)(void);
    MlirTypeID id;
    OpfxTrait bit;
    const char *native;
  } traits[] = {{mlirDynamicOpTraitIsTerminatorCreate,
                 mlirDynamicOpTraitIsTerminatorGetTypeID(), OpfxTraitTerminator,
                 "func.return"},
                {mlirDynamicOpTraitIsIsolatedFromAboveCreate,
                 mlirDynamicOpTraitIsIsolatedFromAboveGetTypeID(),
                 OpfxTraitIsolated, "func.func"},
                {mlirDynamicOpTraitNoTerminatorCreate,
                 mlirDynamicOpTraitNoTerminatorGetTypeID(),
                 OpfxTraitNoTerminator, "builtin.module"},
                {mlirDynamicOpTraitRecursiveMemoryEffectsCreate,
                 mlirDynamicOpTraitRecursiveMemoryEffectsGetTypeID(),
                 OpfxTraitRecursive, "scf.if"}};
  fixture_open(f, false);
  mlirContextGetOrLoadDialect(f->context, ref("func"));
  mlirContextGetOrLoadDialect(f->context, ref("scf"));
  MlirStringRef name = ref("my.op");
  uint32_t all = 0;
  for (size_t i = 0; i < sizeof traits / sizeof *traits; i++) {
    CHECK(mlirOperationNameHasTrait(ref(traits[i].native), traits[i].id,
                                    f->context));
    CHECK(!mlirOperationNameHasTrait(name, traits[i].id, f->context));
    CHECK(mlirDynamicOpTraitAttach(traits[i].create(), name, f->context));
    CHECK(!mlirDynamicOpTraitAttach(traits[i].create(), name, f->context));
    CHECK(mlirOperationNameHasTrait(name, traits[i].id, f->context));
    all |= traits[i].bit;
    CHECK_EQ(opfxTraitsGet(f->context, name), all);
    mlirDynamicOpTraitDestroy(traits[i].create());
  }
  CHECK(
      !mlirDynamicOpTraitAttach(traits[0].create(), ref("scf.if"), f->context));
  CHECK_CONTAINS(f->log.data, "cannot be made `terminator`");
  CHECK(
      !mlirDynamicOpTraitAttach((MlirDynamicOpTrait){NULL}, name, f->context));
  CHECK_CONTAINS(f->log.data, "the trait is null");
  fixture_close(f);
}

static void a_missing_trait_is_named(void) {
  needs_trait("func.func @f() { \"my.br\"()[^a] : () -> ()\n ^a: return }",
              "my.br", OpfxTraitTerminator,
              "has successors, but is not described as a terminator; add the "
              "clause `terminator`");
  needs_trait("func.func @f() { \"my.return\"() : () -> () }", "my.return",
              OpfxTraitTerminator, "add the clause `terminator`");
  needs_trait("func.func @f() -> i32 { %r = \"my.net\"() ({\n"
              "  %a = \"my.wire\"(%a) : (i32) -> i32 }) : () -> i32\n"
              "  return %r : i32 }",
              "my.net", OpfxTraitGraph, "add the clause `graph`");
}

static void traits_are_verified(void) {
  fixture_open(f, false);
  MlirModule module = parse(f, "func.func @f(%x: i32) { \"my.k\"() ({\n"
                               "  \"my.use\"(%x) : (i32) -> () }) : () -> ()\n"
                               "  return }");
  MlirOperation root = mlirModuleGetOperation(module);
  OK(opfxTraitsSet(f->context, ref("my.k"), OpfxTraitIsolated));
  REFUSED(f, opfxOperationVerify(root), "defined outside the region");
  OK(opfxTraitsSet(f->context, ref("my.k"), OpfxTraitTerminator));
  REFUSED(f, opfxOperationVerify(root), "must be the last operation");
  OK(opfxTraitsSet(f->context, ref("my.k"), 0));
  OK(opfxOperationVerify(root));
  mlirModuleDestroy(module);
  fixture_close(f);
}

static void a_reading_op_whose_regions_write_is_not_merged(void) {
#define SCOPE(result, nested)                                                  \
  result " = \"my.scope\"(%m) ({ \"" nested "\"(%m) : (memref<i32>) -> () "    \
         "}) : (memref<i32>) -> i32\n"
#define PAIR(nested)                                                           \
  "func.func @f(%m: memref<i32>) -> (i32, i32) {\n" SCOPE("%a", nested)        \
      SCOPE("%b", nested) "return %a, %b : i32, i32 }"
  const char *const texts[] = {PAIR("my.read"), PAIR("my.mystery")};
  fixture_open(f, false);
  OK(attach_effects(f, "my.read", reads_first, NULL));
  OK(attach_effects(f, "my.scope", reads_first, NULL));
  OK(opfxTraitsSet(f->context, ref("my.scope"), OpfxTraitRecursive));
  for (int i = 0; i < 2; i++) {
    MlirModule module = parse(f, texts[i]);
    CHECK(run_pipeline(f, module, "cse"));
    CHECK_EQ(count_ops(module, "my.scope"), 1 + i);
    mlirModuleDestroy(module);
  }
  fixture_close(f);
}

static MlirLogicalResult load_irdl(void) {
  MlirModule module = parse(f, "irdl.dialect @cm { irdl.operation @neg {\n"
                               "  %t = irdl.is i32\n"
#if LLVM_VERSION_MAJOR >= 20
                               "  irdl.operands(x: %t)\n irdl.results(r: %t)\n"
#else
                               "  irdl.operands(%t)\n irdl.results(%t)\n"
#endif
                               "} irdl.operation @done {} }");
  MlirLogicalResult result = opfxLoadIRDL(module);
  mlirModuleDestroy(module);
  return result;
}

static const char *const irdl_twins = "func.func @f(%x: i32) -> (i32, i32) {\n"
                                      "  %a = \"cm.neg\"(%x) : (i32) -> i32\n"
                                      "  %b = \"cm.neg\"(%x) : (i32) -> i32\n"
                                      "  return %a, %b : i32, i32 }";

static void irdl_ops_merge_and_are_still_verified(void) {
  fixture_open(f, true);
  OK(load_irdl());
  MlirModule module = parse(f, irdl_twins);
  attach_pure(f, "cm.neg");
  CHECK(run_pipeline(f, module, "cse"));
  CHECK_EQ(count_ops(module, "cm.neg"), 1);
  mlirModuleDestroy(module);

  CHECK(mlirModuleIsNull(mlirModuleCreateParse(
      f->context, ref("func.func @f(%x: f32) {\n"
                      "  %a = \"cm.neg\"(%x) : (f32) -> i32\n return }"))));
  CHECK_CONTAINS(f->log.data, "expected 'i32' but got 'f32'");

  attach_pure(f, "cm.done");
  OK(opfxTraitsSet(f->context, ref("cm.done"), OpfxTraitTerminator));
  module = parse(f, "func.func @f() { \"cm.done\"() : () -> () }");
  CHECK(run_pipeline(f, module, "cse,canonicalize"));
  CHECK_EQ(count_ops(module, "cm.done"), 1);
  mlirModuleDestroy(module);

  REFUSED(f, attach_effects(f, "cm.ngg", no_effects, NULL),
          "did you mean 'cm.neg'?");
  REFUSED(f, load_irdl(), "the context has a dialect 'cm' already");
  fixture_close(f);
}

static void irdl_that_comes_late_does_no_harm(void) {
  fixture_open(f, false);
  attach_pure(f, "cm.neg");
  REFUSED(f, load_irdl(), "before describing its ops");
  fixture_close(f);

  fixture_open(f, false);
  MlirModule early = parse(f, irdl_twins);
  OK(load_irdl());
  attach_pure(f, "cm.neg");
  CHECK_UNKNOWN(find_op(early, "cm.neg"));
  mlirModuleDestroy(early);
  fixture_close(f);
}

int main(void) {
  RUN(attaching_works_before_and_after_parsing);
  RUN(bytecode_goes_to_and_from_a_plain_context);
  RUN(a_symbol_answers_unknown);
  RUN(a_missing_trait_is_named);
  RUN(upstream_s_functions_add_traits);
  RUN(traits_are_verified);
  RUN(a_reading_op_whose_regions_write_is_not_merged);
  RUN(irdl_ops_merge_and_are_still_verified);
  RUN(irdl_that_comes_late_does_no_harm);
  return 0;
}
