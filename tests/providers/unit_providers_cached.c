// Cached and deferred providers, through the C API.

#include "fixture.h"

#include "interfaces/ask.h"
#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/Opfx/Deferred.h"
#include "support/memory.h"

#include <math.h>
#include <pthread.h>

static struct fixture f;
static MlirModule module;
static int calls, constructs, destructs;

static void on_construct(void *user) { constructs++; }
static void on_destruct(void *user) { destructs++; }

static const char *const program =
    "func.func private @f(memref<f32>)\n"
    "func.func private @g(memref<f32>)\n"
    "func.func @main(%a: memref<f32>, %b: memref<f32>, %c: memref<i8>) {\n"
    "  %0 = \"my.op\"(%a, %b) : (memref<f32>, memref<f32>) -> memref<f32>\n"
    "  %1 = \"my.op\"(%b, %b) : (memref<f32>, memref<f32>) -> memref<f32>\n"
    "  %2 = \"my.op\"(%a, %c) : (memref<f32>, memref<i8>) -> memref<f32>\n"
    "  %3 = \"my.op\"(%a, %b) : (memref<f32>, memref<f32>) -> memref<i8>\n"
    "  %4 = \"my.op\"(%a, %b) {k = 1} : (memref<f32>, memref<f32>) -> "
    "memref<f32>\n"
    "  %5 = \"my.op\"(%a, %b) <{k = 1}> : (memref<f32>, memref<f32>) -> "
    "memref<f32>\n"
    "  %6 = \"my.op\"(%a, %b) <{k = 2}> : (memref<f32>, memref<f32>) -> "
    "memref<f32>\n"
    "  %7 = \"my.op\"(%a, %b) <{k = 2}> {other} : (memref<f32>, memref<f32>) "
    "-> memref<f32>\n"
    "  call @f(%a) : (memref<f32>) -> ()\n"
    "  call @g(%a) : (memref<f32>) -> ()\n"
    "  call @f(%b) : (memref<f32>) -> ()\n"
    "  call @f(%b) {other} : (memref<f32>) -> ()\n"
    "  return\n"
    "}";
enum { MY_OPS = 8, CALL_OPS = 4 };

static void open_program(void) {
  fixture_open(&f, false);
  module = parse(&f, program);
  calls = constructs = destructs = 0;
}

static void close_program(void) {
  mlirModuleDestroy(module);
  fixture_close(&f);
  CHECK_EQ(destructs, constructs);
}

static MlirOperation op_at(int index) {
  MlirOperation op = find_op(module, "my.op");
  while (index--)
    op = mlirOperationGetNextInBlock(op);
  return op;
}

static OpfxAttachOptions cached(void) {
  return (OpfxAttachOptions){
      .size = sizeof(OpfxAttachOptions), .overrideNative = true, .cache = true};
}

typedef void (*effects_method)(MlirOperation, MlirMemoryEffectInstancesCallback,
                               void *, void *);

static bool attach(const char *name, effects_method method,
                   OpfxAttachOptions options) {
  return mlirLogicalResultIsSuccess(
      opfxMemoryEffectsAttach(f.context, ref(name),
                              (MlirMemoryEffectsOpInterfaceCallbacks){
                                  on_construct, on_destruct, method},
                              &options));
}

static void read_last_operand(MlirOperation op,
                              MlirMemoryEffectInstancesCallback callback,
                              void *callback_data, void *user) {
  calls++;
  CHECK(mlirOperationIsNull(mlirOperationGetParentOperation(op)));
  MlirMemoryEffectInstance read = mlirMemoryEffectInstanceCreateForOpOperand(
      mlirMemoryEffectsReadGet(),
      mlirOperationGetOpOperand(op, mlirOperationGetNumOperands(op) - 1),
      (MlirAttribute){NULL}, 3, true, mlirSideEffectsDefaultResourceGet());
  if (!read.ptr)
    opfxAnswerFailWithKind(OpfxFailureKindTransient, ref("out of memory"));
  callback(1, &read, callback_data);
  mlirMemoryEffectInstanceDestroy(read);
}

struct effects {
  OpfxOutcome outcome;
  intptr_t count;
  MlirValue target;
  int stage;
};

static void note_effects(intptr_t count, MlirMemoryEffectInstance *instances,
                         void *user) {
  struct effects *effects = user;
  effects->count = count;
  if (count) {
    effects->target = mlirMemoryEffectInstanceGetValue(instances[0]);
    effects->stage = mlirMemoryEffectInstanceGetStage(instances[0]);
  }
}

static struct effects effects_of(MlirOperation op) {
  struct effects effects = {0};
  effects.outcome = opfxMemoryEffectsQuery(op, note_effects, &effects);
  return effects;
}

static void expect_reads(int first, int count) {
  for (int i = first; i < first + count; i++) {
    MlirOperation op = op_at(i);
    struct effects effects = effects_of(op);
    CHECK_EQ(effects.outcome, OpfxOutcomeKnown);
    CHECK_EQ(effects.count, 1);
    CHECK_EQ(effects.stage, 3);
    CHECK(mlirValueEqual(
        effects.target,
        mlirOperationGetOperand(op, mlirOperationGetNumOperands(op) - 1)));
  }
}

static void expect_failure(int index, const char *message) {
  fixture_clear_log(&f);
  CHECK_EQ(effects_of(op_at(index)).outcome, OpfxOutcomeFailed);
  CHECK_CONTAINS(f.log.data, message);
}

//===----------------------------------------------------------------------===//
// Cached
//===----------------------------------------------------------------------===//

static void note_counter(MlirStringRef group, MlirStringRef name, int64_t value,
                         void *counters) {
  if (mlirStringRefEqual(group, ref("cache")))
    ((int64_t *)counters)[mlirStringRefEqual(name, ref("misses"))] = value;
}

static void test_one_call_for_each_signature(void) {
  open_program();
  CHECK(attach("my.op", read_last_operand, cached()));
  expect_reads(0, MY_OPS);
  expect_reads(0, MY_OPS);
  CHECK_EQ(calls, MY_OPS - 1);
  int64_t counters[2] = {0};
  opfxContextForEachStatistic(f.context, note_counter, counters);
  CHECK_EQ(counters[0], MY_OPS + 1);
  CHECK_EQ(counters[1], MY_OPS - 1);

  calls = 0;
  CHECK(attach("func.call", read_last_operand, cached()));
  expect_reads(MY_OPS, CALL_OPS);
  CHECK_EQ(calls, 3);

  calls = 0;
  CHECK(attach("my.op", read_last_operand, cached()));
  CHECK_EQ(destructs, 1);
  expect_reads(0, 2);
  CHECK_EQ(calls, 1);
  close_program();
}

static void see_only_the_callee(MlirOperation op,
                                MlirMemoryEffectInstancesCallback callback,
                                void *callback_data, void *user) {
  CHECK(mlirAttributeIsAFlatSymbolRef(
      mlirOperationGetInherentAttributeByName(op, ref("callee"))));
  CHECK(!mlirOperationGetAttributeByName(op, ref("other")).ptr);
  read_last_operand(op, callback, callback_data, user);
}

static void test_narrow_keys(void) {
  open_program();
  MlirStringRef names[] = {ref("callee"), ref("k")};
  OpfxAttachOptions options = cached();
  options.keyAttributes = names;
  options.numKeyAttributes = 2;
  CHECK(attach("func.call", see_only_the_callee, options));
  CHECK(attach("my.op", read_last_operand, options));
  memset(names, 0, sizeof names);
  expect_reads(MY_OPS, CALL_OPS);
  CHECK_EQ(calls, 2);
  expect_reads(0, MY_OPS);
  CHECK_EQ(calls, 2 + 5);

  calls = 0;
  options.numKeyAttributes = 0;
  CHECK(attach("my.op", read_last_operand, options));
  expect_reads(0, MY_OPS);
  CHECK_EQ(calls, 3);
  close_program();
}

static void test_the_limit(void) {
  open_program();
  OpfxAttachOptions options = cached();
  options.cacheLimit = 2;
  CHECK(attach("my.op", read_last_operand, options));
  expect_reads(0, MY_OPS);
  expect_reads(0, MY_OPS);
  CHECK_EQ(calls, 2 + 2 * 5);
  close_program();
}

static OpfxFailureKind failure_kind;

static void refuse(MlirOperation op, MlirMemoryEffectInstancesCallback callback,
                   void *callback_data, void *user) {
  calls++;
  opfxAnswerFailWithKind(failure_kind, ref("100% busy"));
}

static void shrug(MlirOperation op, MlirMemoryEffectInstancesCallback callback,
                  void *callback_data, void *user) {
  calls++;
  opfxAnswerUnknown();
}

static void ask_again(MlirOperation op,
                      MlirMemoryEffectInstancesCallback callback,
                      void *callback_data, void *user) {
  CHECK_EQ(effects_of(op).outcome, OpfxOutcomeFailed);
}

static void test_failures(void) {
  static const int calls_for_two_queries[] = {[OpfxFailureKindPermanent] = 1,
                                              [OpfxFailureKindTransient] = 4,
                                              [OpfxFailureKindInterrupted] = 2};
  open_program();
  for (int kind = 0; kind < 3; kind++) {
    failure_kind = (OpfxFailureKind)kind;
    calls = 0;
    CHECK(attach("my.op", refuse, cached()));
    expect_failure(0, ":4:8): the MemoryEffects provider of 'my.op' failed: "
                      "100% busy");
    expect_failure(1, ":5:8): the MemoryEffects provider of 'my.op' failed: "
                      "100% busy");
    CHECK_EQ(f.errors, 1);
    CHECK_EQ(calls, calls_for_two_queries[kind]);
  }

  calls = 0;
  CHECK(attach("my.op", shrug, cached()));
  for (int i = 0; i < 2; i++)
    CHECK_EQ(effects_of(op_at(i)).outcome, OpfxOutcomeUnknown);
  CHECK_EQ(calls, 1);

  CHECK(attach("my.op", ask_again, cached()));
  expect_failure(0, "depends on itself");
  close_program();
}

static void expect_refusal(effects_method method, OpfxAttachOptions options,
                           const char *message) {
  fixture_clear_log(&f);
  CHECK(!attach("my.op", method, options));
  CHECK_CONTAINS(f.log.data, message);
}

static void test_refusals(void) {
  open_program();
  expect_refusal(NULL, cached(), "method is null");
  OpfxAttachOptions options = cached();
  options.timeoutSeconds = NAN;
  expect_refusal(shrug, options, "timeoutSeconds is negative or not a number");
  options = cached();
  options.numKeyAttributes = 1;
  expect_refusal(shrug, options, "keyAttributes is null");
  options = cached();
  options.cacheLimit = -1;
  expect_refusal(shrug, options, "cacheLimit is negative");
  options.cache = false;
  expect_refusal(shrug, options, "`cache` is false");
  CHECK(!attach("func.cal", shrug, cached()));
  CHECK_EQ(constructs, 0);
  close_program();
}

//===----------------------------------------------------------------------===//
// The other interfaces, both ways
//===----------------------------------------------------------------------===//

static const OpfxAlias view = {sizeof view, OpfxAliasKindView, 0, 1};
static const OpfxSync fence = {sizeof fence, OpfxSyncScopeSubgroup,
                               OpfxSyncScopeDevice};

static MlirSpeculatability speculate(MlirOperation op, void *user) {
  calls++;
  return MlirSpeculatabilitySpeculatable;
}

static void load(MlirOperation op, OpfxAccessCallback callback,
                 void *callback_data, void *user) {
  calls++;
  intptr_t index = 1;
  char letters[] = "hint";
  MlirStringRef name = ref(letters);
  callback(&(OpfxAccess){sizeof(OpfxAccess), OpfxAccessKindLoad, 0, 0, 1,
                         &index, 1, &name},
           callback_data);
  letters[0] = 0;
}

static void make_view(MlirOperation op, OpfxAliasCallback callback,
                      void *callback_data, void *user) {
  calls++;
  callback(&view, callback_data);
}

static void synchronise(MlirOperation op, OpfxSyncCallback callback,
                        void *callback_data, void *user) {
  calls++;
  callback(&fence, callback_data);
}

static void check_load(const OpfxAccess *access, void *seen) {
  CHECK_EQ(access->indices[0], 1);
  CHECK(mlirStringRefEqual(access->ignoredAttributes[0], ref("hint")));
  ++*(int *)seen;
}

static void check_view(const OpfxAlias *alias, void *seen) {
  CHECK_EQ(alias->operand, 1);
  ++*(int *)seen;
}

static void check_fence(const OpfxSync *sync, void *seen) {
  CHECK_EQ(sync->maxScope, OpfxSyncScopeDevice);
  ++*(int *)seen;
}

static void expect_other_answers(void) {
  calls = 0;
  for (int i = 0; i < 2; i++) {
    int seen = 0;
    MlirSpeculatability speculatability;
    opfxSpeculatabilityQuery(op_at(i), &speculatability);
    CHECK_EQ(speculatability, MlirSpeculatabilitySpeculatable);
    CHECK_EQ(opfxAccessQuery(op_at(i), check_load, &seen), OpfxOutcomeKnown);
    CHECK_EQ(opfxAliasingQuery(op_at(i), check_view, &seen), OpfxOutcomeKnown);
    CHECK_EQ(opfxSyncQuery(op_at(i), check_fence, &seen), OpfxOutcomeKnown);
    CHECK_EQ(seen, 3);
  }
  CHECK_EQ(calls, 4);
}

static void pass_access(const OpfxAccess *access, void *answer) {
  opfxDeferredAnswerSetAccess((OpfxDeferredAnswer){answer}, access);
}

static void answer_at_once(MlirOperation op, OpfxDeferredAnswer answer,
                           void *interface) {
  if (interface == opfxAccessInterfaceGet().ptr) {
    load(op, pass_access, answer.ptr, NULL);
  } else {
    calls++;
    if (interface == opfxAliasingInterfaceGet().ptr)
      opfxDeferredAnswerAddAlias(answer, &view);
    else if (interface == opfxSyncInterfaceGet().ptr)
      opfxDeferredAnswerSetSync(answer, &fence);
    else
      opfxDeferredAnswerSetSpeculatability(answer,
                                           MlirSpeculatabilitySpeculatable);
  }
  opfxDeferredAnswerComplete(answer);
}

static void test_every_interface(void) {
  open_program();
  OpfxAttachOptions options = cached();
  MlirStringRef name = ref("my.op");
  opfxSpeculatabilityAttach(f.context, name,
                            (MlirConditionallySpeculatableOpInterfaceCallbacks){
                                .getSpeculatability = speculate},
                            &options);
  opfxAccessAttach(f.context, name, (OpfxAccessCallbacks){.getAccess = load},
                   &options);
  opfxAliasingAttach(f.context, name,
                     (OpfxAliasingCallbacks){.getAliases = make_view},
                     &options);
  opfxSyncAttach(f.context, name, (OpfxSyncCallbacks){.getSync = synchronise},
                 &options);
  expect_other_answers();

  OpfxInterface all[] = {opfxSpeculatabilityInterfaceGet(),
                         opfxAccessInterfaceGet(), opfxAliasingInterfaceGet(),
                         opfxSyncInterfaceGet()};
  for (int i = 0; i < 4; i++)
    opfxDeferredAttach(f.context, name, all[i],
                       (OpfxDeferredCallbacks){.request = answer_at_once,
                                               .userData = (void *)all[i].ptr},
                       NULL);
  expect_other_answers();
  CHECK_EQ(f.errors, 0);
  close_program();
}

//===----------------------------------------------------------------------===//
// Deferred
//===----------------------------------------------------------------------===//

static OpfxDeferredAnswer pending[MY_OPS];

static void keep(MlirOperation op, OpfxDeferredAnswer answer, void *user) {
  pending[calls++] = answer;
}

static void defer(void (*request)(MlirOperation, OpfxDeferredAnswer, void *),
                  OpfxAttachOptions options) {
  calls = 0;
  CHECK(mlirLogicalResultIsSuccess(opfxDeferredAttach(
      f.context, ref("my.op"), opfxMemoryEffectsInterfaceGet(),
      (OpfxDeferredCallbacks){on_construct, on_destruct, request}, &options)));
}

static OpfxEffect read_of(OpfxTargetKind kind, intptr_t position) {
  return (OpfxEffect){.size = sizeof(OpfxEffect),
                      .effect = mlirMemoryEffectsReadGet(),
                      .targetKind = kind,
                      .position = position,
                      .stage = 3};
}

static void *answer_pending(void *unused) {
  OpfxEffect read = read_of(OpfxTargetKindOperand, 1);
  for (int i = calls; i--;) {
    opfxDeferredAnswerAddEffect(pending[i], &read);
    opfxDeferredAnswerComplete(pending[i]);
  }
  return NULL;
}

static void test_answers_come_from_another_thread(void) {
  open_program();
  defer(keep, cached());
  for (int i = 0; i < MY_OPS; i++)
    announce_questions(op_at(i));
  CHECK_EQ(calls, MY_OPS - 1);
  pthread_t thread;
  CHECK(!pthread_create(&thread, NULL, answer_pending, NULL));
  expect_reads(0, MY_OPS);
  pthread_join(thread, NULL);
  CHECK_EQ(calls, MY_OPS - 1);
  close_program();
}

static bool always(void *user) { return true; }

static void test_late_answers(void) {
  open_program();
  OpfxAttachOptions options = cached();
  options.isInterrupted = always;
  defer(keep, options);
  CHECK_EQ(effects_of(op_at(0)).outcome, OpfxOutcomeFailed);
  CHECK_EQ(f.errors, 0);
  answer_pending(NULL);
  expect_reads(0, 2);

  options = cached();
  options.timeoutSeconds = 0.01;
  defer(keep, options);
  expect_failure(0, "timed out after 0.01 s");
  expect_failure(1, "timed out after 0.01 s");
  announce_questions(op_at(2));
  CHECK_EQ(calls, 2);
  close_program();
  answer_pending(NULL);
}

static int junk;

static void answer_junk(MlirOperation op, OpfxDeferredAnswer answer,
                        void *user) {
  OpfxEffect effects[] = {
      read_of(OpfxTargetKindOperand, 2), read_of(OpfxTargetKindResult, -1),
      read_of(OpfxTargetKindSymbol, 0),  read_of((OpfxTargetKind)4, 0),
      {.size = sizeof(OpfxEffect)},      {.size = 0}};
  if (junk < 6)
    opfxDeferredAnswerAddEffect(answer, &effects[junk]);
  else if (junk == 6)
    opfxDeferredAnswerSetSync(answer, &fence);
  else if (junk == 7)
    opfxAnswerFail(ref("from the request"));
  if (junk == 8)
    opfxDeferredAnswerFail(answer, OpfxFailureKindPermanent, ref("offline"));
  else if (junk == 9)
    opfxDeferredAnswerCompleteUnknown(answer);
  else
    opfxDeferredAnswerComplete(answer);
}

static void test_junk_is_a_failure(void) {
  static const char *const messages[] = {
      "operand 2, which the op does not have",
      "result -1, which the op does not have",
      "no symbol reference",
      "no OpfxTargetKind",
      "not allocate, free, read or write",
      "sizeof(OpfxEffect)",
      "a part of the",
      "from the request",
      "offline"};
  open_program();
  for (junk = 0; junk < 9; junk++) {
    defer(answer_junk, cached());
    expect_failure(0, messages[junk]);
  }
  defer(answer_junk, cached());
  CHECK_EQ(effects_of(op_at(0)).outcome, OpfxOutcomeUnknown);
  close_program();
}

static void test_out_of_memory_is_not_remembered(void) {
  open_program();
  MlirStringRef name = ref("k");
  OpfxAttachOptions options = cached();
  options.keyAttributes = &name;
  options.numKeyAttributes = 1;
  bool failed = true;
  for (long nth = 1; failed; nth++) {
    mem_fail_nth(nth);
    bool attached = attach("my.op", read_last_operand, options);
    struct effects first =
        attached ? effects_of(op_at(0)) : (struct effects){0};
    failed = !mem_failure_pending();
    mem_fail_nth(0);
    if (attached) {
      CHECK(first.outcome != OpfxOutcomeKnown || first.count == 1);
      expect_reads(0, 2);
    }
  }
  close_program();
}

int main(void) {
  RUN(test_one_call_for_each_signature);
  RUN(test_narrow_keys);
  RUN(test_the_limit);
  RUN(test_failures);
  RUN(test_refusals);
  RUN(test_every_interface);
  RUN(test_answers_come_from_another_thread);
  RUN(test_late_answers);
  RUN(test_junk_is_a_failure);
  RUN(test_out_of_memory_is_not_remembered);
  return 0;
}
