// Resources, exact access, aliasing and synchronisation.

#include "providers.h"

#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/Opfx/Access.h"
#include "mlir-c/Opfx/Aliasing.h"
#include "mlir-c/Opfx/Resource.h"
#include "mlir-c/Opfx/Sync.h"

static struct fixture fixture, *const f = &fixture;

static const char *const program =
    "memref.global @g : memref<8xi32>\n"
    "func.func @f(%m: memref<8xi32>, %i: index, %c: i1) -> (i32, i32) {\n"
    "  %a = \"my.op\"(%m, %i) <{cache = 1, offset = 2}> {alignment = 4}\n"
    "      : (memref<8xi32>, index) -> i32\n"
    "  %g = memref.get_global @g : memref<8xi32>\n"
    "  %v = memref.cast %g : memref<8xi32> to memref<?xi32>\n"
    "  %b = scf.if %c -> i32 {\n"
    "    %d = \"my.op\"(%m, %i) <{cache = 1, offset = 2}> {alignment = 4}\n"
    "        : (memref<8xi32>, index) -> i32\n"
    "    scf.yield %d : i32\n"
    "  } else { scf.yield %a : i32 }\n"
    "  memref.store %a, %v[%i] : memref<?xi32>\n"
    "  gpu.barrier\n"
    "  return %a, %b : i32, i32\n}";

static void one_name_is_one_resource(void) {
  static struct chars why;
  const MlirSideEffectResource none = {NULL};
  CHECK(!opfxResourceLookup(ref("heap")).ptr);
  MlirSideEffectResource heap =
      opfxResourceGet(ref("heap"), none, true, NULL, NULL);
  MlirSideEffectResource log =
      opfxResourceGet(ref("log"), heap, false, NULL, NULL);
  CHECK(heap.ptr && log.ptr && heap.ptr != log.ptr);
  CHECK(opfxResourceGet(ref("heap"), none, true, NULL, NULL).ptr == heap.ptr);
  CHECK(opfxResourceLookup(ref("log")).ptr == log.ptr);
  CHECK(opfxResourceGetParent(log).ptr == heap.ptr);
  CHECK(!opfxResourceGetParent(heap).ptr);
  CHECK(mlirStringRefEqual(opfxResourceGetName(log), ref("log")));
  CHECK(opfxResourceIsAddressable(heap) && !opfxResourceIsAddressable(log));

  CHECK(!opfxResourceGet(ref("log"), none, false, buffer_add, &why).ptr);
  CHECK_CONTAINS(why.data, "in this process, as `state log in heap`");
  CHECK(!opfxResourceGet(ref("page"), log, true, buffer_add, &why).ptr);
  CHECK_CONTAINS(why.data, "so it must be state too");
  CHECK(!opfxResourceGet(ref(""), none, true, buffer_add, &why).ptr);
  CHECK_CONTAINS(why.data, "is empty");
}

static void give_access(MlirOperation op, OpfxAccessCallback callback, void *to,
                        void *user) {
  callback(user, to);
}

struct seen {
  int count;
  OpfxAccess access;
  intptr_t first_index;
  OpfxAlias alias;
  OpfxSync sync;
};

static void see_access(const OpfxAccess *access, void *user) {
  struct seen *seen = user;
  seen->count++;
  seen->access = *access;
  seen->first_index = access->numIndices ? access->indices[0] : -1;
}

static void an_access_is_checked_and_is_an_effect(void) {
  fixture_open(f, false);
  MlirModule module = parse(f, program);
  MlirOperation op = find_op(module, "my.op");
  intptr_t index = 1;
  MlirStringRef ignored = ref("cache");
  OpfxAccess load = {.size = sizeof load,
                     .kind = OpfxAccessKindLoad,
                     .numIndices = 1,
                     .indices = &index,
                     .numIgnoredAttributes = 1,
                     .ignoredAttributes = &ignored};
  OpfxAccessCallbacks callbacks = {NULL, NULL, give_access, &load};
  OK(opfxAccessAttach(f->context, ref("my.op"), callbacks, NULL));
  struct seen seen = {0};
  CHECK_EQ(opfxAccessQuery(op, see_access, &seen), OpfxOutcomeKnown);
  CHECK(seen.count == 1 && seen.first_index == 1);
  CHECK(mlirAttributeEqual(
      opfxAccessGetAddressingAttributes(op, &load),
      mlirAttributeParseGet(f->context, ref("{offset = 2}"))));
  CHECK_KNOWN(op, "R");
  OK(attach_effects(f, "my.op", reads_first, NULL));
  CHECK_KNOWN(op, "R");

  // A caller that knows neither field must not be misled by them.
  load.isWide = true;
  CHECK_EQ(opfxAccessQuery(op, see_access, &seen), OpfxOutcomeKnown);
  CHECK_EQ(seen.count, 1);
  load.isWide = false;
  load.map =
      mlirAttributeParseGet(f->context, ref("affine_map<(i) -> (i + 1)>"));
  struct seen mapped = {0};
  CHECK_EQ(opfxAccessQuery(op, see_access, &mapped), OpfxOutcomeKnown);
  CHECK(mapped.count == 1 && !mapped.access.numIgnoredAttributes);
  load.map.ptr = NULL;

  load.numIndices = 0; // The index is now unmentioned, like a mask.
  CHECK_EQ(opfxAccessQuery(op, see_access, &seen), OpfxOutcomeKnown);
  CHECK_EQ(seen.count, 1);
  load.kind = OpfxAccessKindStore;
  CHECK_KNOWN(op, "RW");
  load.value = 2;
  CHECK_FAILS(f, op, "a store whose value is no operand");
  load.size = 0;
  CHECK_FAILS(f, op, "whose size is not sizeof(OpfxAccess)");

  CHECK_EQ(opfxAccessQuery(find_op(module, "memref.store"), see_access, &seen),
           OpfxOutcomeKnown);
  CHECK(seen.access.kind == OpfxAccessKindStore && seen.access.value == 0 &&
        seen.access.memory == 1 && seen.first_index == 2);
  REFUSED(f, opfxAccessAttach(f->context, ref("memref.load"), callbacks, NULL),
          "has a native model of Access");
  mlirModuleDestroy(module);
  fixture_close(f);
}

static void give_alias(MlirOperation op, OpfxAliasCallback callback, void *to,
                       void *user) {
  callback(user, to);
}

static void see_alias(const OpfxAlias *alias, void *user) {
  ((struct seen *)user)->alias = *alias;
}

static void aliases_are_checked(void) {
  fixture_open(f, false);
  MlirModule module = parse(f, program);
  MlirOperation op = find_op(module, "my.op");
  struct seen seen = {0};
  CHECK_EQ(opfxAliasingQuery(op, see_alias, &seen), OpfxOutcomeUnknown);
  CHECK_EQ(opfxAliasingQuery(find_op(module, "memref.cast"), see_alias, &seen),
           OpfxOutcomeKnown);
  CHECK(seen.alias.kind == OpfxAliasKindView && seen.alias.operand == 0);
  CHECK_EQ(
      opfxAliasingQuery(find_op(module, "memref.get_global"), see_alias, &seen),
      OpfxOutcomeKnown);
  CHECK(mlirStringRefEqual(mlirFlatSymbolRefAttrGetValue(seen.alias.symbol),
                           ref("g")));

  OpfxAlias alias = {
      .size = sizeof alias, .kind = OpfxAliasKindCapture, .operand = 1};
  OK(opfxAliasingAttach(f->context, ref("my.op"),
                        (OpfxAliasingCallbacks){NULL, NULL, give_alias, &alias},
                        NULL));
  CHECK_EQ(opfxAliasingQuery(op, see_alias, &seen), OpfxOutcomeKnown);
  CHECK(seen.alias.kind == OpfxAliasKindCapture && seen.alias.operand == 1);
  CHECK_UNKNOWN(op);
  alias.kind = OpfxAliasKindView;
  alias.result = 1;
  CHECK_EQ(opfxAliasingQuery(op, see_alias, &seen), OpfxOutcomeFailed);
  CHECK_CONTAINS(f->log.data, "a view that is no result");
  mlirModuleDestroy(module);
  fixture_close(f);
}

static void give_sync(MlirOperation op, OpfxSyncCallback callback, void *to,
                      void *user) {
  callback(user, to);
}

static void see_sync(const OpfxSync *sync, void *user) {
  ((struct seen *)user)->sync = *sync;
}

static void synchronising_reads_and_writes_everything(void) {
  fixture_open(f, false);
  MlirModule module = parse(f, program);
  MlirOperation op = find_op(module, "my.op");
  struct seen seen = {0};
  CHECK_EQ(opfxSyncQuery(find_op(module, "gpu.barrier"), see_sync, &seen),
           OpfxOutcomeKnown);
  CHECK(seen.sync.barrier && seen.sync.minScope == OpfxSyncScopeWorkgroup);

  OpfxSync sync = {.size = sizeof sync, .maxScope = OpfxSyncScopeDevice};
  OK(opfxSyncAttach(f->context, ref("my.op"),
                    (OpfxSyncCallbacks){NULL, NULL, give_sync, &sync}, NULL));
  CHECK_EQ(opfxSyncQuery(op, see_sync, &seen), OpfxOutcomeKnown);
  CHECK(!seen.sync.barrier && seen.sync.minScope == OpfxSyncScopeThread);
  CHECK_KNOWN(op, "rw");
  sync.barrier = true;
  CHECK_FAILS(f, op, "a barrier whose minimum and maximum are not one scope");
  sync.minScope = OpfxSyncScopeSystem;
  CHECK_FAILS(f, op, "a minimum scope above the maximum");
  sync.minScope = OpfxSyncScopeThread + 1;
  CHECK_FAILS(f, op, "a scope that is no OpfxSyncScope");

  sync = (OpfxSync){.size = sizeof sync, .convergent = true};
  CHECK_UNKNOWN(op);
  attach_pure(f, "my.op");
  CHECK_KNOWN(op, "");
  CHECK(run_pipeline(f, module, "cse"));
  CHECK_EQ(count_ops(module, "my.op"), 2);
  sync.convergent = false;
  CHECK(run_pipeline(f, module, "cse"));
  CHECK_EQ(count_ops(module, "my.op"), 1);
  mlirModuleDestroy(module);
  fixture_close(f);
}

static void writes_resource(MlirOperation op,
                            MlirMemoryEffectInstancesCallback callback,
                            void *to, void *user) {
  report(mlirMemoryEffectInstanceCreate(mlirMemoryEffectsWriteGet(),
                                        (MlirAttribute){NULL}, 0, false,
                                        (MlirSideEffectResource){user}),
         callback, to);
}

static void stock_passes_see_that_values_may_point_into_a_resource(void) {
  fixture_open(f, false);
  MlirSideEffectResource shared = opfxResourceGet(
      ref("shared"), (MlirSideEffectResource){NULL}, true, NULL, NULL);
  OK(attach_effects(f, "my.flush", writes_resource, shared.ptr));
  MlirModule module =
      parse(f, "func.func @f(%m: memref<i32>) -> i32\n"
               "    attributes {__parallel_region_boundary_for_test} {\n"
               "  \"my.flush\"() : () -> ()\n  gpu.barrier\n"
               "  %v = memref.load %m[] : memref<i32>\n  return %v : i32 }");
  CHECK_KNOWN(find_op(module, "my.flush"), "w");
  CHECK(run_pipeline(f, module, "func.func(gpu-eliminate-barriers)"));
  CHECK_EQ(count_ops(module, "gpu.barrier"), 1);
  mlirModuleDestroy(module);
  fixture_close(f);
}

int main(void) {
  RUN(one_name_is_one_resource);
  RUN(an_access_is_checked_and_is_an_effect);
  RUN(aliases_are_checked);
  RUN(synchronising_reads_and_writes_everything);
  RUN(stock_passes_see_that_values_may_point_into_a_resource);
  return 0;
}
