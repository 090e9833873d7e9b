// Interfaces defined at run time. Private parts serve only to count closures
// and to fail allocations.

#include "fixture.h"

#include "mlir-c/BuiltinAttributes.h"
#include "providers/dynamic/closure.h"
#include "support/memory.h"

#include <float.h>
#include <math.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static struct fixture f;
static MlirModule module;
static MlirOperation a, b;
static struct chars reason;

static OpfxInterface define(const char *name, intptr_t count,
                            const OpfxMethodSignature *methods) {
  reason.length = 0;
  reason.data[0] = 0;
  return opfxInterfaceDefine(ref(name), count, methods, buffer_add, &reason);
}

static OpfxMethodSignature signature(const char *name, OpfxCType result,
                                     const void *fallback, intptr_t count,
                                     const OpfxCType *parameters) {
  return (OpfxMethodSignature){sizeof(OpfxMethodSignature),
                               ref(name),
                               result,
                               fallback,
                               count,
                               parameters};
}

static bool succeeded(MlirLogicalResult result) {
  return mlirLogicalResultIsSuccess(result);
}

struct one_method {
  void (*construct)(void *), (*destruct)(void *);
  OpfxFunction method;
  void *user;
};

static bool attach(const char *op, OpfxInterface iface, OpfxFunction method,
                   void *user) {
  struct one_method provider = {NULL, NULL, method, user};
  return succeeded(opfxAttach(f.context, ref(op), iface, &provider, NULL));
}

static bool attach_dynamic(const char *op, OpfxInterface iface,
                           OpfxDynamicCallbacks callbacks) {
  return succeeded(
      opfxDynamicAttach(f.context, ref(op), iface, callbacks, NULL));
}

static void echo_dynamic(MlirOperation op, intptr_t pos,
                         const void *const *arguments, void *result,
                         void *size) {
  CHECK(op.ptr == b.ptr && pos == 0);
  memcpy(result, arguments[0], *(size_t *)size);
}

/// By their bits, which tell the zeros and the NaNs apart.
static bool same_bits(const void *x, const void *y, size_t size) {
  return !memcmp(x, y, size);
}

/// Sends each value to a typed and to a dynamic provider and back, by both ways
/// of calling. A guard behind the result shows a store that is too wide.
#define ECHO(Name, T, ...)                                                     \
  static T echo_##Name(MlirOperation op, T value, void *user) {                \
    CHECK(op.ptr == a.ptr && user == &f);                                      \
    return value;                                                              \
  }                                                                            \
  static void crosses_##Name(void) {                                           \
    static size_t size = sizeof(T);                                            \
    T values[] = {__VA_ARGS__};                                                \
    OpfxCType type = OpfxCType##Name;                                          \
    OpfxMethodSignature echo = signature("echo", type, NULL, 1, &type);        \
    OpfxInterface iface = define("Echo" #Name, 1, &echo);                      \
    OpfxMethod method = opfxInterfaceGetMethod(iface, 0);                      \
    CHECK(attach("my.a", iface, (OpfxFunction)echo_##Name, &f));               \
    CHECK(attach_dynamic(                                                      \
        "my.b", iface,                                                         \
        (OpfxDynamicCallbacks){NULL, NULL, echo_dynamic, &size}));             \
    for (size_t i = 0; i < 2 * (sizeof values / sizeof(T)); i++) {             \
      MlirOperation op = i % 2 ? a : b;                                        \
      const void *sent = (const void *)&values[i / 2];                         \
      OpfxCall call;                                                           \
      T got = ((T (*)(MlirOperation, T, void *))opfxCallBegin(                 \
          &call, method, op))(op, values[i / 2], call.userData);               \
      CHECK_EQ(opfxCallEnd(&call, (void *)&got), OpfxOutcomeKnown);            \
      CHECK(same_bits((void *)&got, sent, size));                              \
      _Alignas(T) char guarded[sizeof(T) + 1];                                 \
      memset(guarded, 0x5a, sizeof guarded);                                   \
      CHECK_EQ(opfxMethodCall(method, op, 1, &sent, guarded),                  \
               OpfxOutcomeKnown);                                              \
      CHECK(same_bits(guarded, sent, size) && guarded[size] == 0x5a);          \
    }                                                                          \
  }

ECHO(Bool, bool, false, true)
ECHO(Int32, int32_t, INT32_MIN, -1, 0, INT32_MAX)
ECHO(UInt32, uint32_t, 0, UINT32_MAX)
ECHO(Int64, int64_t, INT64_MIN, -1, 0, INT64_MAX)
ECHO(UInt64, uint64_t, 0, UINT64_MAX)
ECHO(Float, float, -FLT_MAX, FLT_MAX, FLT_TRUE_MIN, -0.0F, INFINITY, NAN)
ECHO(Double, double, -DBL_MAX, DBL_MAX, DBL_TRUE_MIN, -0.0, -INFINITY, NAN)
ECHO(Pointer, void *, NULL, &f, (void *)UINTPTR_MAX)
ECHO(StringRef, MlirStringRef, {NULL, 0}, {"a\0\xff", 3}, {"", SIZE_MAX})
ECHO(Operation, MlirOperation, {NULL}, b)
ECHO(Value, MlirValue, {NULL}, mlirOperationGetResult(a, 0))
ECHO(Type, MlirType, {NULL}, mlirValueGetType(mlirOperationGetResult(a, 0)))
ECHO(Attribute, MlirAttribute, {NULL}, mlirUnitAttrGet(f.context))

static void check_spilled(MlirOperation op, int64_t i, int32_t j, bool k,
                          void *p, MlirStringRef s, float x, uint32_t u,
                          MlirStringRef t, double y, void *calls) {
  CHECK(op.ptr && i == INT64_MIN && j == -2 && k && p == &f && x == 0.5F);
  CHECK(mlirStringRefEqual(s, ref("s")) && mlirStringRefEqual(t, ref("tt")));
  CHECK(u == UINT32_MAX && y == -0.25);
  ++*(int *)calls;
}

static void spilled_dynamic(MlirOperation op, intptr_t pos,
                            const void *const *v, void *result, void *calls) {
  CHECK(pos == 0 && result);
  check_spilled(op, *(const int64_t *)v[0], *(const int32_t *)v[1],
                *(const bool *)v[2], *(void *const *)v[3],
                *(const MlirStringRef *)v[4], *(const float *)v[5],
                *(const uint32_t *)v[6], *(const MlirStringRef *)v[7],
                *(const double *)v[8], calls);
}

/// The first string straddles the last of x86-64's integer registers.
static void arguments_spill_to_the_stack(void) {
  const OpfxCType types[] = {
      OpfxCTypeInt64,   OpfxCTypeInt32,     OpfxCTypeBool,
      OpfxCTypePointer, OpfxCTypeStringRef, OpfxCTypeFloat,
      OpfxCTypeUInt32,  OpfxCTypeStringRef, OpfxCTypeDouble};
  OpfxMethodSignature many = signature("many", OpfxCTypeVoid, NULL, 9, types);
  OpfxInterface iface = define("Many", 1, &many);
  static int calls;
  CHECK(attach("my.a", iface, (OpfxFunction)check_spilled, &calls));
  CHECK(attach_dynamic(
      "my.b", iface,
      (OpfxDynamicCallbacks){NULL, NULL, spilled_dynamic, &calls}));
  MlirStringRef s = ref("s"), t = ref("tt");
  void *p = &f;
  const void *values[] = {&(int64_t){INT64_MIN},
                          &(int32_t){-2},
                          &(bool){true},
                          &p,
                          &s,
                          &(float){0.5F},
                          &(uint32_t){UINT32_MAX},
                          &t,
                          &(double){-0.25}};
  OpfxMethod method = opfxInterfaceGetMethod(iface, 0);
  CHECK_EQ(opfxMethodCall(method, a, 9, values, NULL), OpfxOutcomeKnown);
  CHECK_EQ(opfxMethodCall(method, b, 9, values, NULL), OpfxOutcomeKnown);
  CHECK_EQ(calls, 2);
}

enum mood { ANSWERS, SHRUGS, FAILS, RECURSES, ATTACHES };

static OpfxInterface moody_interface(void) {
  OpfxMethodSignature get = signature("get", OpfxCTypeInt32, &(int32_t){-7}, 1,
                                      &(OpfxCType){OpfxCTypeInt32});
  return define("Moody", 1, &get);
}

static int32_t ask(MlirOperation op, int32_t mood, OpfxOutcome expected) {
  OpfxMethod method = opfxInterfaceGetMethod(moody_interface(), 0);
  OpfxCall call;
  int32_t direct = ((int32_t (*)(MlirOperation, int32_t, void *))opfxCallBegin(
      &call, method, op))(op, mood, call.userData);
  CHECK_EQ(opfxCallEnd(&call, &direct), expected);
  CHECK_EQ(opfxCallEnd(&call, &direct), OpfxOutcomeFailed);
  int32_t boxed = 0;
  CHECK_EQ(opfxMethodCall(method, op, 1, &(const void *){&mood}, &boxed),
           expected);
  CHECK_EQ(direct, boxed);
  return direct;
}

static int32_t moody(MlirOperation op, int32_t mood, void *user) {
  (void)user;
  if (mood == SHRUGS)
    opfxAnswerUnknown();
  if (mood == FAILS)
    opfxAnswerFail(ref("no table"));
  if (mood == RECURSES)
    CHECK_EQ(ask(op, mood, OpfxOutcomeFailed), -7);
  if (mood == ATTACHES)
    CHECK(!attach("my.b", moody_interface(), (OpfxFunction)moody, NULL));
  return 42;
}

static void the_default_stands_in(void) {
  OpfxInterface iface = moody_interface();
  OpfxMethod method = opfxInterfaceGetMethodByName(iface, ref("get"));
  CHECK(attach("my.a", iface, (OpfxFunction)moody, NULL));
  CHECK(opfxOperationHasInterface(a, iface));
  CHECK(!opfxOperationHasInterface(b, iface));
  OpfxCall call;
  CHECK(opfxCallBegin(&call, method, a) == (OpfxFunction)moody);
  CHECK_EQ(opfxCallEnd(&call, NULL), OpfxOutcomeKnown);
  // UBSan reads eight bytes before a function, so they must be on its page.
  CHECK((uintptr_t)opfxCallBegin(&call, method, b) % 4096 >= 8);
  CHECK_EQ(opfxCallEnd(&call, NULL), OpfxOutcomeUnknown);

  CHECK_EQ(ask(a, ANSWERS, OpfxOutcomeKnown), 42);
  CHECK_EQ(ask(a, SHRUGS, OpfxOutcomeUnknown), -7);
  CHECK_EQ(ask(b, ANSWERS, OpfxOutcomeUnknown), -7);
  CHECK_EQ(ask(mlirModuleGetOperation(module), 0, OpfxOutcomeUnknown), -7);
  CHECK_EQ(ask((MlirOperation){NULL}, ANSWERS, OpfxOutcomeFailed), -7);
  CHECK_EQ(f.errors, 0);
  CHECK_EQ(ask(a, FAILS, OpfxOutcomeFailed), -7);
  CHECK_CONTAINS(f.log.data, "the Moody provider of 'my.a' failed: no table");
  CHECK_EQ(ask(a, RECURSES, OpfxOutcomeFailed), -7);
  CHECK_CONTAINS(f.log.data, "asked about the op that it was answering for");
  CHECK_EQ(ask(a, ATTACHES, OpfxOutcomeKnown), 42);
  CHECK_CONTAINS(f.log.data, "cannot attach or detach from a provider's");

  CHECK(succeeded(opfxDetach(f.context, ref("my.a"), iface)));
  CHECK_EQ(ask(a, ANSWERS, OpfxOutcomeUnknown), -7);
}

static MlirStringRef dangling(MlirOperation op, void *user) {
  (void)op, (void)user;
  return (MlirStringRef){NULL, 3};
}

static void bad_calls_fail(void) {
  OpfxMethod method = opfxInterfaceGetMethod(moody_interface(), 0);
  int32_t result = 0;
  CHECK_EQ(opfxMethodCall(method, a, 0, NULL, &result), OpfxOutcomeFailed);
  CHECK_EQ(result, -7);
  CHECK_CONTAINS(f.log.data, "Moody.get takes 1 argument, not 0");
  CHECK_EQ(opfxMethodCall(method, a, 1, NULL, &result), OpfxOutcomeFailed);
  CHECK_CONTAINS(f.log.data, "argument 0 of Moody.get points to nothing");
  OpfxMethod none = opfxInterfaceGetMethod(moody_interface(), 1);
  CHECK_EQ(opfxMethodCall(none, a, 0, NULL, NULL), OpfxOutcomeFailed);
  CHECK_CONTAINS(f.log.data, "cannot call a null method");
  OpfxCall call;
  CHECK(!opfxCallBegin(&call, none, a));
  CHECK_EQ(opfxCallEnd(&call, NULL), OpfxOutcomeFailed);

  char text[] = "row";
  MlirStringRef string = ref(text);
  OpfxMethodSignature layout =
      signature("layout", OpfxCTypeStringRef, &string, 0, NULL);
  OpfxInterface iface = define("Layout", 1, &layout);
  text[0] = 'X';
  CHECK(attach("my.a", iface, (OpfxFunction)dangling, NULL));
  CHECK_EQ(
      opfxMethodCall(opfxInterfaceGetMethod(iface, 0), a, 0, NULL, &string),
      OpfxOutcomeFailed);
  CHECK(mlirStringRefEqual(string, ref("row")));
  CHECK_CONTAINS(f.log.data, "a string with a length but no data");
}

static void refused(const char *name, intptr_t count,
                    const OpfxMethodSignature *methods, const char *why) {
  long before = closure_live_count();
  CHECK(!define(name, count, methods).ptr);
  CHECK_CONTAINS(reason.data, why);
  CHECK_EQ(closure_live_count(), before);
}

static void one_name_has_one_signature(void) {
  OpfxCType type = OpfxCTypeInt32;
  OpfxMethodSignature m[] = {
      signature("get", OpfxCTypeDouble, &(double){NAN}, 1, &type),
      signature("set", OpfxCTypeVoid, NULL, 0, NULL)};
  CHECK(!opfxInterfaceLookup(ref("Twice")).ptr);
  OpfxInterface iface = define("Twice", 2, m);
  CHECK(iface.ptr && define("Twice", 2, m).ptr == iface.ptr);
  CHECK(opfxInterfaceLookup(ref("Twice")).ptr == iface.ptr);
  CHECK_EQ(opfxInterfaceGetNumMethods(iface), 2);
  refused("Twice", 1, m,
          "cannot define the interface 'Twice': it is already defined with 2 "
          "methods, not 1");
  type = OpfxCTypeUInt32;
  refused("Twice", 2, m, "`double get(int32_t)`, not `double get(uint32_t)`");
  type = OpfxCTypeInt32;
  m[0].defaultResult = NULL;
  refused("Twice", 2, m, "another default for 'get'");
  const OpfxMethodSignature *kept =
      opfxMethodGetSignature(opfxInterfaceGetMethod(iface, 0));
  CHECK(isnan(*(const double *)kept->defaultResult));
  CHECK(kept->parameters != &type && kept->parameters[0] == OpfxCTypeInt32);
}

static void bad_definitions_are_refused(void) {
  OpfxCType type = OpfxCTypeVoid;
  OpfxMethodSignature good = signature("m", OpfxCTypeBool, NULL, 0, NULL);
  OpfxMethodSignature m[] = {good, good};
  refused("", 1, m, "its name is empty");
  refused("MemoryEffects", 1, m, "a built-in interface has that name");
  refused("Bad", -1, m, "the number of methods is negative");
  refused("Bad", 1, NULL, "the methods are null");
  refused("Bad", 2, m, "two methods named 'm'");
  m[1].size = 0;
  refused("Bad", 2, m, "the size of method 1 is 0");
  m[1] = signature("", OpfxCTypeBool, NULL, 0, NULL);
  refused("Bad", 2, m, "the name of method 1 is empty");
  m[1] = signature("n", (OpfxCType)14, NULL, 0, NULL);
  refused("Bad", 2, m, "the result of 'n' is 14, which is no OpfxCType");
  m[1] = signature("n", OpfxCTypeBool, NULL, 1, &type);
  refused("Bad", 2, m, "parameter 0 of 'n' is void");
  m[1].numParameters = 33;
  refused("Bad", 2, m, "'n' has 33 parameters");
  m[1] = signature("n", OpfxCTypeBool, NULL, 1, NULL);
  refused("Bad", 2, m, "the parameters of 'n' are null");
  m[1] = signature("n", OpfxCTypeOperation, &a, 0, NULL);
  refused("Bad", 2, m, "must be a null MlirOperation");
  CHECK(!opfxInterfaceLookup(ref("Bad")).ptr);

  struct {
    OpfxMethodSignature known;
    void *later;
  } newer[] = {{good, NULL}, {good, &f}};
  newer[0].known.size = newer[1].known.size = sizeof *newer;
  newer[1].known.name = ref("n");
  refused("Newer", 2, &newer->known,
          "method 1 sets a field that needs a newer");
  newer[1].later = NULL;
  CHECK(define("Newer", 2, &newer->known).ptr);
}

static int constructed, destructed;
static void count_construct(void *user) { constructed += user == &f; }
static void count_destruct(void *user) { destructed += user == &f; }

static void give_position(MlirOperation op, intptr_t pos,
                          const void *const *arguments, void *result,
                          void *user) {
  (void)op, (void)arguments, (void)user;
  *(int64_t *)result = 10 + pos;
}

static const OpfxDynamicCallbacks counted = {count_construct, count_destruct,
                                             give_position, &f};

static OpfxInterface define_pair(const char *name) {
  OpfxMethodSignature m[] = {signature("x", OpfxCTypeInt64, NULL, 0, NULL),
                             signature("y", OpfxCTypeInt64, NULL, 0, NULL)};
  return opfxInterfaceDefine(ref(name), 2, m, NULL, NULL);
}

static void providers_need_no_closures_of_their_own(void) {
  OpfxInterface iface = define_pair("Pair");
  long before = closure_live_count();
  CHECK(!attach_dynamic("arith.addj", iface, counted));
  CHECK(!attach_dynamic("my.a", opfxMemoryEffectsInterfaceGet(), counted));
  CHECK_CONTAINS(f.log.data, "not from opfxInterfaceDefine");
  CHECK(!attach_dynamic("my.a", iface, (OpfxDynamicCallbacks){0}));
  CHECK_CONTAINS(f.log.data, "`invoke` is null");
  OpfxAttachOptions cached = {.size = sizeof cached, .cache = true};
  CHECK(!succeeded(
      opfxDynamicAttach(f.context, ref("my.a"), iface, counted, &cached)));
  CHECK(closure_live_count() == before && !constructed && !destructed);

  CHECK(attach_dynamic("my.a", iface, counted));
  CHECK(attach_dynamic("my.a", iface, counted));
  CHECK(closure_live_count() == before && destructed == 1);
  int64_t y = 0;
  opfxMethodCall(opfxInterfaceGetMethod(iface, 1), a, 0, NULL, &y);
  CHECK_EQ(y, 11);
  CHECK(succeeded(opfxDetach(f.context, ref("my.a"), iface)));
  CHECK(closure_live_count() == before && destructed == 2);

  MlirContext context = mlirContextCreateWithThreading(false);
  CHECK(succeeded(
      opfxDynamicAttach(context, ref("builtin.module"), iface, counted, NULL)));
  mlirContextDestroy(context);
  CHECK(closure_live_count() == before && constructed == 3 && destructed == 3);
}

static void any_allocation_may_fail(void) {
  bool struck = true;
  for (long nth = 1; struck; nth++) {
    char name[32];
    (void)snprintf(name, sizeof name, "Scarce%ld", nth);
    long before = closure_live_count();
    constructed = destructed = 0;
    mem_fail_nth(nth);
    OpfxInterface iface = define_pair(name);
    bool attached = iface.ptr && attach_dynamic("my.a", iface, counted);
    struck = !mem_failure_pending();
    mem_fail_nth(0);
    CHECK(attached || struck);
    CHECK(constructed == attached && !destructed);
    CHECK_EQ(closure_live_count() - before, iface.ptr ? 4 : 0);
    CHECK(opfxInterfaceLookup(ref(name)).ptr == iface.ptr);
  }
}

static void *define_and_call(void *slot) {
  OpfxMethod method = opfxInterfaceGetMethod(define_pair("Pair"), 1);
  *(OpfxInterface *)slot = define_pair("Raced");
  for (int i = 0; i < 1000; i++) {
    int64_t y = 0;
    opfxMethodCall(method, a, 0, NULL, &y);
    CHECK_EQ(y, 11);
  }
  return NULL;
}

static void threads_agree(void) {
  enum { THREADS = 8 };
  CHECK(attach_dynamic("my.a", define_pair("Pair"), counted));
  pthread_t threads[THREADS];
  OpfxInterface seen[THREADS];
  for (int i = 0; i < THREADS; i++)
    CHECK(!pthread_create(&threads[i], NULL, define_and_call, &seen[i]));
  for (int i = 0; i < THREADS; i++) {
    CHECK(!pthread_join(threads[i], NULL));
    CHECK(seen[i].ptr && seen[i].ptr == seen[0].ptr);
  }
}

static void check_pair(const char *op_name, MlirOperation op,
                       OpfxInterface iface) {
  CHECK(iface.ptr);
  if (op_name)
    CHECK(attach_dynamic(op_name, iface, counted));
  int64_t y = 0;
  CHECK_EQ(opfxMethodCall(opfxInterfaceGetMethod(iface, 1), op, 0, NULL, &y),
           OpfxOutcomeKnown);
  CHECK_EQ(y, 11);
}

static void await_success(pid_t child) {
  int status = -1;
  CHECK_EQ(waitpid(child, &status, 0), child);
  CHECK_EQ(status, 0);
}

/// Each side replaces a provider and defines an interface, the parent first.
static void change_both_sides_of_a_fork(void) {
  OpfxInterface before = define_pair("BeforeFork");
  check_pair("my.a", a, before);
  check_pair("my.b", b, before);
  int turn[2];
  CHECK(!pipe(turn));
  pid_t child = fork();
  if (!child) {
    CHECK_EQ(read(turn[0], &(char){0}, 1), 1);
    check_pair(NULL, a, before);
    CHECK(succeeded(opfxDetach(f.context, ref("my.b"), before)));
    check_pair("my.b", b, define_pair("InChild"));
    _exit(0);
  }
  CHECK(succeeded(opfxDetach(f.context, ref("my.a"), before)));
  OpfxInterface after = define_pair("InParent");
  check_pair("my.a", a, after);
  CHECK_EQ(write(turn[1], "", 1), 1);
  await_success(child);
  check_pair(NULL, b, before);
  check_pair(NULL, a, after);
}

static void forks_share_nothing_where_writable_code_is_forbidden(void) {
  // PR_SET_MDWE and PR_MDWE_REFUSE_EXEC_GAIN, which last for good.
  enum { SET_MDWE = 65, REFUSE_EXEC_GAIN = 1 };
  pid_t child = fork();
  if (!child) {
    if (prctl(SET_MDWE, (long)REFUSE_EXEC_GAIN, 0L, 0L, 0L))
      (void)fputs("this kernel cannot forbid writable code\n", stderr);
    change_both_sides_of_a_fork();
    _exit(0);
  }
  await_success(child);
}

int main(void) {
  fixture_open(&f, true);
  module = parse(&f, "%0 = \"my.a\"() : () -> i32\n\"my.b\"() : () -> ()");
  a = find_op(module, "my.a");
  b = find_op(module, "my.b");
  // First, so that no page of closures predates the ban.
  RUN(forks_share_nothing_where_writable_code_is_forbidden);
  RUN(crosses_Bool);
  RUN(crosses_Int32);
  RUN(crosses_UInt32);
  RUN(crosses_Int64);
  RUN(crosses_UInt64);
  RUN(crosses_Float);
  RUN(crosses_Double);
  RUN(crosses_Pointer);
  RUN(crosses_StringRef);
  RUN(crosses_Operation);
  RUN(crosses_Value);
  RUN(crosses_Type);
  RUN(crosses_Attribute);
  RUN(arguments_spill_to_the_stack);
  RUN(the_default_stands_in);
  RUN(bad_calls_fail);
  RUN(one_name_has_one_signature);
  RUN(bad_definitions_are_refused);
  RUN(providers_need_no_closures_of_their_own);
  RUN(any_allocation_may_fail);
  RUN(threads_agree);
  mlirModuleDestroy(module);
  fixture_close(&f);
}
