// The interfaces of structure, attached from C in each of the three ways.

#include "facts.h"

#include "mlir-c/Opfx/Arithmetic.h"
#include "mlir-c/Opfx/Branch.h"
#include "mlir-c/Opfx/Call.h"
#include "mlir-c/Opfx/Constraints.h"
#include "mlir-c/Opfx/Deferred.h"
#include "mlir-c/Opfx/Global.h"
#include "mlir-c/Opfx/IR.h"
#include "mlir-c/Opfx/Loop.h"
#include "mlir-c/Opfx/Terminator.h"

#include <stddef.h>

static struct fixture f;

#define OK(result) CHECK(mlirLogicalResultIsSuccess(result))
#define ANSWER(type, ...) (&(type){.size = sizeof(type), __VA_ARGS__})
#define O(position) {position, 1}
#define CONSTANT(value) {-1, value}

static MlirAttribute attribute(const char *text) {
  return mlirAttributeParseGet(f.context, ref(text));
}

enum way { PLAIN, CACHED, DEFERRED, WAY_COUNT };

/// What the provider answers, and how often. A null part is left out.
static struct {
  OpfxInterface iface;
  const void *part;
  int repeats, calls;
} given;

static void answer_now(MlirOperation op, OpfxAnswerCallback callback, void *to,
                       void *user) {
  given.calls++;
  for (int i = 0; given.part && i <= given.repeats; i++)
    callback(given.part, to);
}

static void answer_later(MlirOperation op, OpfxDeferredAnswer answer,
                         void *user) {
  given.calls++;
  for (int i = 0; given.part && i <= given.repeats; i++)
    opfxDeferredAnswerAdd(answer, given.iface, given.part);
  opfxDeferredAnswerComplete(answer);
}

static void attach(const char *interface, const void *part, enum way way) {
  given.iface = interface_named(interface);
  given.part = part;
  given.calls = 0;
  struct {
    void (*construct)(void *), (*destruct)(void *);
    void (*method)(MlirOperation, OpfxAnswerCallback, void *, void *);
    void *user;
  } provider = {.method = answer_now};
  OpfxAttachOptions options = {.size = sizeof options, .cache = way == CACHED};
  OK(way == DEFERRED
         ? opfxDeferredAttach(f.context, ref("my.op"), given.iface,
                              (OpfxDeferredCallbacks){.request = answer_later},
                              NULL)
         : opfxAttach(f.context, ref("my.op"), given.iface, &provider,
                      &options));
}

/// `wanted` is the answer as `facts` spells it; or, with no brace at its start,
/// a part of the error.
static void check(const char *interface, const char *ir, const void *part,
                  const char *wanted, enum way way) {
  MlirModule module = parse_with_values(&f, ir);
  MlirOperation op = find_op(module, "my.op");
  must_declare(&f, "my.yield : pure, terminator");
  attach(interface, part, way);
  CHECK(opfxOperationHasInterface(op, given.iface));
  bool fits = *wanted == '{' || !*wanted;
  for (int i = 1; i <= 2; i++) {
    check_same(wanted, facts(op, given.iface), fits ? wanted : "failed");
    CHECK_EQ(f.errors, fits ? 0 : i);
  }
  CHECK_EQ(given.calls, way == PLAIN ? 2 : 1);
  if (!fits)
    CHECK_CONTAINS(f.log.data, wanted);
  mlirModuleDestroy(module);
}

/// A context for each way, and the answer made anew in it.
#define CHECK_ANSWER(interface, ir, part, wanted)                              \
  for (enum way way = PLAIN; way < WAY_COUNT; way++) {                         \
    fixture_open(&f, false);                                                   \
    check(interface, ir, part, wanted, way);                                   \
    fixture_close(&f);                                                         \
  }

#define BODY REGION("%v: !i, %s: f32", "%s", "f32")
#define LOOP(regions, results)                                                 \
  OP("%i, %j, %k, %x", WITH(regions, ""), "(!i, !i, !i, f32) -> " results)
#define FOR LOOP(BODY, "f32")
#define RANGE(...) .numRanges = 1, .ranges = (&(OpfxRange){__VA_ARGS__})
#define CHECK_LOOP(ir, wanted, ...)                                            \
  CHECK_ANSWER("Loop", ir, ANSWER(OpfxLoop, __VA_ARGS__), wanted)

static void loops(void) {
  CHECK_LOOP(FOR,
             "{isInclusive ranges={lower=o0 upper=o1 step=-2} carries "
             "carried=3+1...3 guard=my.if guardTerminator=my.yield}",
             .isInclusive = true, RANGE(O(0), O(1), CONSTANT(-2)),
             .carried = {3, 1, true, 3}, .guard = ref("my.if"),
             .guardTerminator = ref("my.yield"));
  CHECK_LOOP(FOR,
             "{ranges={upper=@o1 step=1 upperMap=affine_map<(d0) -> (d0)>}}",
             RANGE({0}, {1, 0}, CONSTANT(1),
                   .upperMap = attribute("affine_map<(d0) -> (d0)>")));
  CHECK_LOOP(
      LOOP(REGION("%s: f32", "%c", "i1") "," REGION("", "%x", "f32"), "()"),
      "{isWhile carries carried=3+1}", .isWhile = true, .carried = {3, 1});
  CHECK_ANSWER("Loop", FOR, NULL, "");
  // These are loops, but their iterations cannot be counted.
  CHECK_LOOP(FOR, "{}", RANGE(O(0), O(3), O(2)));
  CHECK_LOOP(FOR, "{}", RANGE(O(0), O(1), CONSTANT(0)));
  CHECK_LOOP(FOR, "{}", RANGE(O(0), O(1), CONSTANT(-1)));

  CHECK_LOOP(LOOP(BODY "," BODY, "()"), "does not have one region");
  CHECK_LOOP(FOR, "does not have two regions", .isWhile = true);
  CHECK_LOOP(LOOP("{}", "f32"), "an empty region", .carried = {3, 1});
  CHECK_LOOP(LOOP(BODY, "()"), "a carried value with no result",
             .carried = {3, 1});
  CHECK_LOOP(FOR, "no argument of the region", .carried = {1, 3});
  CHECK_LOOP(FOR, "changes its type", .carried = {2, 1});
  CHECK_LOOP(LOOP(REGION("%s: f32", "%i", "!i"), "f32"), "changes its type",
             .carried = {3, 1});
  CHECK_LOOP(LOOP(REGION("%s: f32", "", ""), "f32"), "does not yield",
             .carried = {3, 1});
  CHECK_LOOP(FOR, "operands that the op does not have", .carried = {3, 2});
  CHECK_LOOP(LOOP(EMPTY_REGION, "()"), "no induction variable",
             RANGE(O(0), O(1), O(2)));
  CHECK_LOOP(FOR, "a term that is no operand", RANGE(O(0), O(4), O(2)));
  CHECK_LOOP(FOR, "a bound that is no", RANGE(O(0), {1, 2}, O(2)));
  CHECK_LOOP(FOR, "a bound that is no",
             RANGE({0}, O(1), O(2), attribute("affine_map<() -> ()>")));
  CHECK_LOOP(FOR, "a bound that is no", RANGE({0}, O(1), O(2), attribute("1")));
  CHECK_LOOP(FOR, "a guard with no terminator", .guard = ref("my.if"));
  CHECK_LOOP(FOR, "a null array", .numRanges = 1);
  CHECK_LOOP(FOR, "a null array", .guard = {NULL, 5});
  CHECK_LOOP(FOR, "out of range", .numRanges = -1);
}

#define ARM REGION("", "%x", "f32")
#define IF(regions, results)                                                   \
  OP("%i, %c", WITH(regions, ""), "(!i, i1) -> " results)
#define CHECK_BRANCH(ir, wanted, ...)                                          \
  CHECK_ANSWER("Branch", ir, ANSWER(OpfxBranch, __VA_ARGS__), wanted)
#define ON(position) .hasCondition = true, .condition = position

static void branches(void) {
  CHECK_BRANCH(IF(ARM "," ARM, "f32"),
               "{isExhaustive hasCondition condition=1 yields isVariadic}",
               ON(1), .yields = true, .isVariadic = true);
  CHECK_BRANCH(IF(ARM, "()"), "{hasCondition condition=1}", ON(1),
               .isExhaustive = true, .isVariadic = true);

  CHECK_BRANCH(OP("", "", "() -> ()"), "has no region");
  CHECK_BRANCH(IF(ARM, "()"), "no operand of type i1", ON(0));
  CHECK_BRANCH(IF(ARM, "()"), "no operand of type i1", ON(2));
  CHECK_BRANCH(IF(ARM "," ARM "," ARM, "()"), "more than two regions", ON(1));
  CHECK_BRANCH(IF(ARM, "f32"), "no region runs", .yields = true);
  CHECK_BRANCH(IF(ARM ", {}", "f32"), "a region is empty", ON(1),
               .yields = true);
  CHECK_BRANCH(IF(ARM "," EMPTY_REGION, "f32"), "what a terminator yields",
               ON(1), .yields = true);
  CHECK_BRANCH(IF(ARM, "i32"), "what a terminator yields", .isExhaustive = true,
               .yields = true);
}

#define JUMP LAST(OP("%c, %i", "[^a, ^b]", "(i1, !i) -> ()"))
#define EXIT LAST(OP("", "", "() -> ()"))
#define TO(...)                                                                \
  .numSuccessors = 2, .successors = ((OpfxOperands[]){__VA_ARGS__})
#define CHECK_TERMINATOR(ir, wanted, ...)                                      \
  CHECK_ANSWER("Terminator", ir, ANSWER(OpfxTerminator, __VA_ARGS__), wanted)

static void terminators(void) {
  CHECK_TERMINATOR(
      JUMP, "{successors=1+1,2+0 hasCondition isFinite jump=my.br}",
      TO({1, 1}, {2, 0}), ON(0), .isFinite = true, .jump = ref("my.br"));
  CHECK_TERMINATOR(EXIT, "{destination=2}",
                   .destination = OpfxDestinationLoopEnd);

  OpfxDestination junk = OpfxDestinationCaller + 1;
  CHECK_TERMINATOR(EXIT, "no OpfxDestination", .destination = junk);
  CHECK_TERMINATOR(JUMP, "but the op has successors",
                   .destination = OpfxDestinationCaller);
  CHECK_TERMINATOR(EXIT, "another number of successors", TO({0}, {0}));
  CHECK_TERMINATOR(JUMP, "do not fit the arguments", TO({0, 1}, {0}));
  CHECK_TERMINATOR(JUMP, "do not fit the arguments", TO({0}, {0}));
  CHECK_TERMINATOR(JUMP, "no operand of type i1", ON(1));
}

#define FUNCTION(attributes)                                                   \
  OP("", WITH(REGION("%p: !m, %q: !m", "", ""), attributes), "() -> ()")
#define NOALIAS(position) .numNoalias = 1, .noalias = (&(intptr_t){position})
#define CHECK_FUNCTION(ir, wanted, ...)                                        \
  CHECK_ANSWER("Function", ir, ANSWER(OpfxFunctionInfo, __VA_ARGS__), wanted)
#define CALL(attributes) OP("%m, %i", attributes, "(!m, !i) -> ()")
#define CHECK_CALL(ir, wanted, ...)                                            \
  CHECK_ANSWER("Call", ir, ANSWER(OpfxCallInfo, __VA_ARGS__), wanted)
#define CHECK_GLOBAL(ir, wanted, ...)                                          \
  CHECK_ANSWER("Global", ir, ANSWER(OpfxGlobal, __VA_ARGS__), wanted)

static void symbols_and_calls(void) {
  CHECK_FUNCTION(FUNCTION("{sym_name = \"f\"}"),
                 "{isWeak promises=2 noalias=1}", .isWeak = true,
                 .promises = OpfxPromiseNoArgumentWrites, NOALIAS(1));
  CHECK_FUNCTION(FUNCTION("{sym_name = \"f\", sym_visibility = \"private\", "
                          "arg_attrs = [{llvm.noalias}, {llvm.noalias}], "
                          "no_unwind, will_return}"),
                 "{isPrivate promises=64 noalias=0,1}", NOALIAS(1));
  CHECK_FUNCTION(FUNCTION("{sym_name = \"f\", no_unwind, will_return = false, "
                          "arg_attrs = [{llvm.noalias = false}, {}]}"),
                 "{}");
  CHECK_FUNCTION(FUNCTION(""), "no `sym_name`");
  CHECK_FUNCTION(OP("", "{sym_name = \"f\"}", "() -> ()"), "has no region");
  CHECK_FUNCTION(FUNCTION("{sym_name = \"f\"}"), "a parameter that",
                 NOALIAS(2));
  CHECK_FUNCTION(FUNCTION("{sym_name = \"f\"}"), "no OpfxPromise bits",
                 .promises = 256);

  CHECK_CALL(CALL(""), "{callee=@a::@b arguments=1+1 promises=64}",
             .callee = attribute("@a::@b"), .arguments = {1, 1},
             .promises = OpfxPromiseReturns);
  CHECK_CALL(CALL("{no_unwind, will_return}"), "{promises=64}");
  CHECK_CALL(CALL("{passthrough = [\"returns_twice\"]}"), "{returnsTwice}");
  CHECK_CALL(CALL(""), "no OpfxPromise bits", .promises = 256);
  CHECK_CALL(OP("", "", "() -> ()"), "not have exactly one result",
             .promises = OpfxPromiseReturnsNew);
  CHECK_CALL(CALL(""), "no symbol reference", .callee = attribute("\"f\""));
  CHECK_CALL(CALL(""), "operands that the op does not have",
             .arguments = {-1, 1});

  CHECK_GLOBAL(OP("", "{sym_name = \"g\"}", "() -> ()"),
               "{isConstant isExternal type=i8}", .isConstant = true,
               .isExternal = true,
               .type = mlirTypeParseGet(f.context, ref("i8")));
  CHECK_GLOBAL(FUNCTION("{sym_name = \"g\", sym_visibility = \"private\"}"),
               "{isPrivate}", .isExternal = true);
  CHECK_GLOBAL(CALL(""), "no `sym_name`");
}

#define SUM OP("%i, %j", "", "(!i, !i) -> !i")
#define CHECK_ARITHMETIC(ir, wanted, operator, ...)                            \
  CHECK_ANSWER("Arithmetic", ir,                                               \
               ANSWER(OpfxArithmetic, .kind = operator, __VA_ARGS__), wanted)
#define CHECK_CONSTRAINTS(ir, wanted, ...)                                     \
  CHECK_ANSWER("Constraints", ir, ANSWER(OpfxConstraints, __VA_ARGS__), wanted)

static void arithmetic_and_constraints(void) {
  CHECK_ARITHMETIC(SUM, "{kind=3 a=o1 b=7 noSignedWrap}", OpfxOperatorSub,
                   .a = O(1), .b = CONSTANT(7), .noSignedWrap = true);
  CHECK_ARITHMETIC(OP("", "", "() -> i8"), "{kind=1 a=-1}",
                   OpfxOperatorConstant, .a = CONSTANT(255));
  CHECK_ARITHMETIC(SUM, "no OpfxOperator", OpfxOperatorMap + 1);
  CHECK_ARITHMETIC(CALL(""), "exactly one result", OpfxOperatorAdd);
  CHECK_ARITHMETIC(SUM, "simply an operand", OpfxOperatorAdd, .a = {0, 2});
  CHECK_ARITHMETIC(SUM, "a constant that is an operand", OpfxOperatorConstant,
                   .a = O(0));
  CHECK_ARITHMETIC(OP("%i, %w", "", "(!i, i32) -> !i"), "different widths",
                   OpfxOperatorAdd, .a = O(0), .b = O(1));
  CHECK_ARITHMETIC(SUM, "no affine map from the operands", OpfxOperatorMap,
                   .map = attribute("affine_map<(d0) -> (d0)>"));

  CHECK_CONSTRAINTS(SUM, "{isPerThread dynamic=0+2 positive=1+1}",
                    .isPerThread = true, .dynamic = {0, 2}, .positive = {1, 1});
  CHECK_CONSTRAINTS(FUNCTION("{gpu.kernel}"), "{isSealed isKernel}",
                    .isSealed = true);
  CHECK_ANSWER("Constraints", FUNCTION("{gpu.kernel}"), NULL, "{isKernel}");
  CHECK_CONSTRAINTS(SUM, "operands that the op does not have",
                    .dynamic = {0, 3});
}

#define ACCESS OP("%m, %c, %x", "", "(!m, i1, f32) -> f32")
#define CHECK_ACCESS(wanted, way, ...)                                         \
  CHECK_ANSWER("Access", ACCESS,                                               \
               ANSWER(OpfxAccess, .kind = OpfxAccessKind##way, __VA_ARGS__),   \
               wanted)
#define VIEW OP("%m, %i", "", "(!m, !i) -> !m")
#define TERMS(count, ...)                                                      \
  .numTerms = count, .terms = ((OpfxTerm[]){__VA_ARGS__})
#define CHECK_ALIAS(wanted, what, ...)                                         \
  CHECK_ANSWER("Aliasing", VIEW,                                               \
               ANSWER(OpfxAlias, .kind = OpfxAliasKind##what, __VA_ARGS__),    \
               wanted)

static void accesses_and_views(void) {
  CHECK_ACCESS("{kind=1 isWide hasMask hasFallback mask=1 fallback=2}", Load,
               .isWide = true, .hasMask = true, .hasFallback = true, .mask = 1,
               .fallback = 2);
  CHECK_ACCESS("{kind=3 hasLength length=1}", Overwrite, .hasLength = true,
               .length = 1);
  CHECK_ACCESS("mask, fallback or length is no operand", Load, .hasMask = true,
               .mask = 3);
  CHECK_ACCESS("lanes for a whole buffer", Overwrite, .isWide = true);
  CHECK_ACCESS("a length for a load", Load, .hasLength = true);
  CHECK_ACCESS("source is no operand", Copy, .value = 3);
  CHECK_ACCESS("no affine map of its indices", Load,
               .map = attribute("affine_map<(d0) -> (d0)>"));

  CHECK_ALIAS("{kind=1 offsetKind=1 isInBounds terms=4*o1,8}", View,
              .offsetKind = OpfxOffsetKindBytes, .isInBounds = true,
              TERMS(2, {1, 4}, CONSTANT(8)));
  CHECK_ALIAS("{kind=6 terms=o1 type=f32}", Holds, TERMS(1, O(1)),
              .type = mlirTypeParseGet(f.context, ref("f32")));
  CHECK_ALIAS("a term that is no operand", View, TERMS(1, O(2)));
  CHECK_ALIAS("a view of a symbol, with terms", View, TERMS(1, O(1)),
              .symbol = attribute("@g"));
  CHECK_ALIAS("a size and a stride for each dimension", View, TERMS(1, O(1)),
              .offsetKind = OpfxOffsetKindWindow);
  CHECK_ALIAS("contents with no type", Holds);
  CHECK_ALIAS("a result that the op does not have", Noalias, .result = 1);
  CHECK_ALIAS("an inspection of no operand", Inspect, .operand = 2);
}

static void structs_of_other_sizes(void) {
  // Whatever follows a struct of the first release is not read.
  CHECK_ANSWER("Access", ACCESS,
               (&(OpfxAccess){offsetof(OpfxAccess, map), OpfxAccessKindStore,
                              .value = 2, .numIndices = 1,
                              .indices = &(intptr_t){1}, .hasLength = true}),
               "{kind=2 value=2 indices=1}");
  CHECK_ANSWER("Aliasing", VIEW,
               (&(OpfxAlias){offsetof(OpfxAlias, offsetKind), OpfxAliasKindView,
                             .numTerms = 9}),
               "{kind=1}");
  CHECK_ANSWER("Sync", VIEW,
               (&(OpfxSync){offsetof(OpfxSync, numMemorySpaces),
                            .convergent = true, .numMemorySpaces = 9}),
               "{convergent}");

  struct {
    OpfxLoop known;
    intptr_t later;
  } newer = {{sizeof newer, .isFinite = true}};
  CHECK_ANSWER("Loop", FOR, &newer, "{isFinite}");
  newer.later = 1;
  CHECK_ANSWER("Loop", FOR, &newer, "needs a newer opfx");
  CHECK_ANSWER("Loop", FOR, (&(OpfxLoop){0}), "not sizeof(OpfxLoop)");
}

static void junk(void) {
  given.repeats = 1;
  CHECK_LOOP(FOR, "two loops");
  given.repeats = 0;
  MlirContext other = mlirContextCreateWithThreading(false);
  CHECK_CALL(CALL(""), "an attribute from another context",
             .callee = mlirAttributeParseGet(other, ref("@f")));
  mlirContextDestroy(other);
}

static void check_role(const char *interface, const char *ir, const void *part,
                       uint32_t traits, const char *effects) {
  fixture_open(&f, false);
  MlirModule module = parse_with_values(&f, ir);
  MlirOperation op = find_op(module, "my.op");
  attach(interface, part, PLAIN);
  CHECK_EQ(opfxOperationGetTraits(op), traits);
  CHECK_EQ(opfxTraitsGet(f.context, ref("my.op")), traits);
  OK(opfxOperationVerify(mlirModuleGetOperation(module)));
  check_same(ir, answers(op), effects);
  OK(opfxDetach(f.context, ref("my.op"), given.iface));
  CHECK_EQ(opfxOperationGetTraits(op), 0);
  check_same(ir, answers(op), "unknown");
  mlirModuleDestroy(module);
  fixture_close(&f);
}

static void providers_imply_traits_and_effects(void) {
  uint32_t definition = OpfxTraitIsolated | OpfxTraitSymbol;
  check_role("Loop", FOR, ANSWER(OpfxLoop), OpfxTraitRecursive, "");
  check_role("Loop", FOR, NULL, OpfxTraitRecursive, "unknown");
  check_role("Loop", FOR, ANSWER(OpfxLoop, .isWhile = true), OpfxTraitRecursive,
             "failed");
  check_role("Branch", FOR, ANSWER(OpfxBranch), OpfxTraitRecursive, "");
  check_role("Terminator", JUMP, ANSWER(OpfxTerminator), OpfxTraitTerminator,
             "");
  check_role("Function", FUNCTION("{sym_name = \"f\"}"),
             ANSWER(OpfxFunctionInfo), definition, "unknown");
  check_role("Global", FUNCTION("{sym_name = \"g\"}"), ANSWER(OpfxGlobal),
             definition, "unknown");
  check_role("Call", CALL(""), ANSWER(OpfxCallInfo), 0, "unknown");
}

/// Defines a provider and a callback of the interface's own types.
#define TYPED(X, type)                                                         \
  static void get_##X(MlirOperation op, Opfx##X##Callback callback, void *to,  \
                      void *part) {                                            \
    callback(part, to);                                                        \
  }                                                                            \
  static void see_##X(const type *part, void *size) {                          \
    *(size_t *)size = part->size;                                              \
  }                                                                            \
  static void check_##X(const char *ir, type *part) {                          \
    fixture_open(&f, false);                                                   \
    MlirModule module = parse_with_values(&f, ir);                             \
    MlirOperation op = find_op(module, "my.op");                               \
    size_t size = 0;                                                           \
    CHECK_EQ(opfx##X##Query(op, see_##X, &size), OpfxOutcomeUnknown);          \
    OK(opfx##X##Attach(f.context, ref("my.op"),                                \
                       (Opfx##X##Callbacks){NULL, NULL, get_##X, part},        \
                       NULL));                                                 \
    CHECK_EQ(opfx##X##Query(op, see_##X, &size), OpfxOutcomeKnown);            \
    CHECK_EQ(size, sizeof *part);                                              \
    mlirModuleDestroy(module);                                                 \
    fixture_close(&f);                                                         \
  }

TYPED(Loop, OpfxLoop)
TYPED(Branch, OpfxBranch)
TYPED(Terminator, OpfxTerminator)
TYPED(Function, OpfxFunctionInfo)
TYPED(Call, OpfxCallInfo)
TYPED(Global, OpfxGlobal)
TYPED(Arithmetic, OpfxArithmetic)
TYPED(Constraints, OpfxConstraints)

static void typed_functions(void) {
  check_Loop(FOR, ANSWER(OpfxLoop));
  check_Branch(FOR, ANSWER(OpfxBranch));
  check_Terminator(JUMP, ANSWER(OpfxTerminator));
  check_Function(FUNCTION("{sym_name = \"f\"}"), ANSWER(OpfxFunctionInfo));
  check_Call(SUM, ANSWER(OpfxCallInfo));
  check_Global(FUNCTION("{sym_name = \"g\"}"), ANSWER(OpfxGlobal));
  check_Arithmetic(SUM, ANSWER(OpfxArithmetic, .kind = OpfxOperatorConstant));
  check_Constraints(SUM, ANSWER(OpfxConstraints));
}

int main(void) {
  RUN(loops);
  RUN(branches);
  RUN(terminators);
  RUN(symbols_and_calls);
  RUN(arithmetic_and_constraints);
  RUN(accesses_and_views);
  RUN(structs_of_other_sizes);
  RUN(junk);
  RUN(providers_imply_traits_and_effects);
  RUN(typed_functions);
  return 0;
}
