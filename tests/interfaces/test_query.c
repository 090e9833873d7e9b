// Effect instances, queries, and callbacks that misbehave.

#include "providers.h"

#include "mlir-c/BuiltinAttributes.h"

static struct fixture fixture, *const f = &fixture;
static MlirModule module;

static const MlirAttribute no_attribute;

static void open_program(void) {
  fixture_open(f, false);
  module = parse(f, "func.func private @g()\n"
                    "func.func @f(%m: memref<i32>, %x: i32) {\n"
                    "  %v = memref.load %m[] : memref<i32>\n"
                    "  %r = \"my.op\"(%m) ({ ^a(%b: i32): \"my.in\"() : () -> "
                    "() }) : (memref<i32>) -> i32\n"
                    "  %s = memref.alloca() : memref<i32>\n"
                    "  %t = arith.addi %x, %x : i32\n"
                    "  scf.execute_region { scf.yield }\n"
                    "  call @g() : () -> ()\n"
                    "  return\n}");
}

static void close_program(void) {
  mlirModuleDestroy(module);
  fixture_close(f);
}

static MlirOperation op_named(const char *name) {
  return find_op(module, name);
}

static void native_ops_answer(void) {
  open_program();
  CHECK_KNOWN(op_named("memref.load"), "R");
  CHECK_KNOWN(op_named("memref.alloca"), "A");
  CHECK_KNOWN(op_named("arith.addi"), "");
  CHECK_UNKNOWN(op_named("func.call"));
  CHECK_UNKNOWN(op_named("my.op"));
  CHECK_EQ(mlirConditionallySpeculatableOpInterfaceGetSpeculatability(
               op_named("arith.addi")),
           MlirSpeculatabilitySpeculatable);
  MlirSpeculatability result = MlirSpeculatabilitySpeculatable;
  CHECK_EQ(opfxSpeculatabilityQuery(op_named("my.op"), &result),
           OpfxOutcomeUnknown);
  CHECK_EQ(result, MlirSpeculatabilityNotSpeculatable);
  CHECK(mlirOperationImplementsInterface(
      op_named("arith.addi"),
      mlirConditionallySpeculatableOpInterfaceTypeID()));
  CHECK(!opfxOperationHasInterface(op_named("func.call"),
                                   opfxMemoryEffectsInterfaceGet()));
  CHECK_EQ(f->errors, 0);
  close_program();
}

static void instances_keep_their_fields(void) {
  open_program();
  MlirOperation op = op_named("my.op");
  MlirAttribute unit = mlirUnitAttrGet(f->context);
  MlirAttribute symbol = mlirFlatSymbolRefAttrGet(f->context, ref("g"));
  MlirSideEffectResource resource = mlirSideEffectsDefaultResourceGet();
  MlirMemoryEffectInstance first = mlirMemoryEffectInstanceCreateForSymbol(
      mlirMemoryEffectsFreeGet(), symbol, unit, 3, true, resource);
  MlirMemoryEffectInstance copy = mlirMemoryEffectInstanceClone(first);
  mlirMemoryEffectInstanceDestroy(first);
  MlirTypeID id =
      mlirMemoryEffectGetEffectID(mlirMemoryEffectInstanceGetEffect(copy));
  CHECK(mlirTypeIDEqual(
      id, mlirMemoryEffectGetEffectID(mlirMemoryEffectsFreeGet())));
  CHECK(!mlirTypeIDEqual(
      id, mlirMemoryEffectGetEffectID(mlirMemoryEffectsReadGet())));
  CHECK(mlirMemoryEffectInstanceGetSymbolRef(copy).ptr == symbol.ptr);
  CHECK(mlirMemoryEffectInstanceGetParameters(copy).ptr == unit.ptr);
  CHECK(mlirMemoryEffectInstanceGetResource(copy).ptr == resource.ptr);
  CHECK(!mlirMemoryEffectInstanceGetValue(copy).ptr);
  CHECK_EQ(mlirMemoryEffectInstanceGetStage(copy), 3);
  CHECK(mlirMemoryEffectInstanceGetEffectOnFullRegion(copy));
  mlirMemoryEffectInstanceDestroy(copy);

  copy = on_operand(mlirMemoryEffectsReadGet(), op, 0);
  CHECK(mlirValueEqual(mlirMemoryEffectInstanceGetValue(copy),
                       mlirOperationGetOperand(op, 0)));
  CHECK(!mlirMemoryEffectInstanceGetSymbolRef(copy).ptr);
  mlirMemoryEffectInstanceDestroy(copy);
  CHECK(mlirOpOperandIsNull(mlirOperationGetOpOperand(op, 1)));
  close_program();
}

static MlirMemoryEffectInstance on_result(MlirMemoryEffect effect,
                                          MlirValue value) {
  return mlirMemoryEffectInstanceCreateForOpResult(
      effect, value, no_attribute, 0, false,
      mlirSideEffectsDefaultResourceGet());
}

static void every_target(MlirOperation op,
                         MlirMemoryEffectInstancesCallback callback, void *to,
                         void *user) {
  MlirSideEffectResource resource = mlirSideEffectsDefaultResourceGet();
  MlirBlock body = mlirRegionGetFirstBlock(mlirOperationGetRegion(op, 0));
  report(
      on_result(mlirMemoryEffectsAllocateGet(), mlirOperationGetResult(op, 0)),
      callback, to);
  report(mlirMemoryEffectInstanceCreateForBlockArgument(
             mlirMemoryEffectsWriteGet(), mlirBlockGetArgument(body, 0),
             no_attribute, 0, false, resource),
         callback, to);
  report(mlirMemoryEffectInstanceCreate(mlirMemoryEffectsFreeGet(),
                                        no_attribute, 0, false, resource),
         callback, to);
  for (int i = 0; i < 20; i++)
    reads_first(op, callback, to, user);
}

static void effects_from_many_calls_come_in_one(void) {
  open_program();
  OK(attach_effects(f, "my.op", every_target, NULL));
  CHECK_KNOWN(op_named("my.op"), "AWfRRRRRRRRRRRRRRRRRRRR");
  close_program();
}

static void misbehave(MlirOperation op,
                      MlirMemoryEffectInstancesCallback callback, void *to,
                      void *user) {
  MlirMemoryEffect read = mlirMemoryEffectsReadGet();
  switch (*(const int *)user) {
  case 0:
    opfxAnswerFail(ref("100% broken"));
    break;
  case 1:
    report(on_operand(read, op_named("memref.load"), 0), callback, to);
    break;
  case 2:
    report(on_result(read, mlirOperationGetResult(op_named("memref.load"), 0)),
           callback, to);
    break;
  case 3:
    report(on_operand(read, op, 7), callback, to);
    break;
  case 4:
    report(on_operand((MlirMemoryEffect){user}, op, 0), callback, to);
    break;
  case 5:
    report((MlirMemoryEffectInstance){NULL}, callback, to);
    break;
  case 6:
    callback(-1, NULL, to);
    break;
  case 7:
    report(mlirMemoryEffectInstanceCreateForSymbol(
               read, mlirUnitAttrGet(f->context), no_attribute, 0, false,
               mlirSideEffectsDefaultResourceGet()),
           callback, to);
    break;
  default:
    opfxMemoryEffectsQuery(op, NULL, NULL);
    opfxMemoryEffectsQuery(op, NULL, NULL);
  }
}

static void a_failure_is_unknown_and_fails_the_run(void) {
  static const char *const faults[] = {
      ":4:8): the MemoryEffects provider of 'my.op' failed: 100% broken",
      "an effect on another op's operand",
      "no operand, result or block argument of this op",
      "an effect on a null operand",
      "not allocate, free, read or write",
      "a null effect instance",
      "a negative number of effects",
      "no symbol reference",
      "it asked about the op that it was answering for"};
  for (int i = 0; i < (int)(sizeof faults / sizeof *faults); i++) {
    open_program();
    OK(attach_effects(f, "my.op", misbehave, &i));
    CHECK_FAILS(f, op_named("my.op"), faults[i]);
    if (i == 0) {
      CHECK(!run_pipeline(f, module, "cse,canonicalize"));
      CHECK_EQ(count_ops(module, "my.op"), 1);
    }
    close_program();
  }
}

static void does_not_know(MlirOperation op,
                          MlirMemoryEffectInstancesCallback callback, void *to,
                          void *user) {
  reads_first(op, callback, to, user);
  opfxAnswerUnknown();
}

static void unknown_is_no_error(void) {
  open_program();
  opfxAnswerFail(ref("outside any callback"));
  OK(attach_effects(f, "my.op", does_not_know, NULL));
  CHECK_UNKNOWN(op_named("my.op"));
  CHECK(run_pipeline(f, module, "canonicalize"));
  CHECK_EQ(count_ops(module, "my.op"), 1);
  CHECK_EQ(f->errors, 0);
  close_program();
}

static MlirSpeculatability out_of_range(MlirOperation op, void *user) {
  return (MlirSpeculatability) * (const int *)user;
}

static void a_junk_speculatability_fails(void) {
  open_program();
  int junk = 3;
  mlirConditionallySpeculatableOpInterfaceAttachFallbackModel(
      f->context, ref("my.op"),
      (MlirConditionallySpeculatableOpInterfaceCallbacks){NULL, NULL,
                                                          out_of_range, &junk});
  MlirSpeculatability result;
  CHECK_EQ(opfxSpeculatabilityQuery(op_named("my.op"), &result),
           OpfxOutcomeFailed);
  CHECK_EQ(result, MlirSpeculatabilityNotSpeculatable);
  CHECK_CONTAINS(f->log.data, "it returned 3, which is no MlirSpeculatability");
  close_program();
}

static void meddle(MlirOperation op, MlirMemoryEffectInstancesCallback callback,
                   void *to, void *user) {
  REFUSED(f, attach_effects(f, "my.op", no_effects, NULL),
          "cannot attach or detach from a provider's callback");
  CHECK(!run_pipeline(f, module, "cse"));
  CHECK_CONTAINS(f->log.data, "cannot run passes from a provider's callback");
  mlirMemoryEffectsOpInterfaceGetEffects(op_named("arith.addi"), callback, to);
}

static void a_callback_may_query_but_not_attach_or_run(void) {
  open_program();
  OK(attach_effects(f, "my.op", meddle, NULL));
  CHECK_KNOWN(op_named("my.op"), "");
  close_program();
}

static void ignores_inner(MlirOperation op,
                          MlirMemoryEffectInstancesCallback callback, void *to,
                          void *user) {
  opfxMemoryEffectsQuery(op_named("my.in"), NULL, NULL);
}

static void a_failure_reaches_the_callback_that_asked(void) {
  open_program();
  int fault = 0;
  OK(attach_effects(f, "my.in", misbehave, &fault));
  OK(attach_effects(f, "my.op", ignores_inner, NULL));
  CHECK_FAILS(f, op_named("my.op"), "provider of 'my.in' failed");
  close_program();
}

int main(void) {
  RUN(native_ops_answer);
  RUN(instances_keep_their_fields);
  RUN(effects_from_many_calls_come_in_one);
  RUN(a_failure_is_unknown_and_fails_the_run);
  RUN(unknown_is_no_error);
  RUN(a_junk_speculatability_fails);
  RUN(a_callback_may_query_but_not_attach_or_run);
  RUN(a_failure_reaches_the_callback_that_asked);
  return 0;
}
