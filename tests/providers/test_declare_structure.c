// What declarations answer about regions, symbols, addresses and arithmetic.

#include "facts.h"

#include "mlir-c/Opfx/IR.h"

static struct fixture f;

/// With no interface, `wanted` is what `answers` gives. If the query fails, it
/// is "failed: " and a part of the error.
struct row {
  const char *interface, *text, *ir, *wanted;
};

/// Parts two texts that are declared one after the other.
#define THEN "\f"

/// The op is my.op, or else the one that the IR names after `//#`.
static void check_row(const struct row *row) {
  fixture_open(&f, false);
  MlirModule module = parse_with_values(&f, row->ir);
  char name[64] = "my.op";
  if (!count_ops(module, name))
    CHECK_EQ(sscanf(strrchr(row->ir, '#'), "# %63s", name), 1);
  for (const char *text = row->text; *text; text += *text != 0) {
    size_t length = strcspn(text, THEN);
    if (!declare_bytes(&f, mlirStringRefCreate(text, length)))
      check_failed(__FILE__, __LINE__, f.log.data);
    text += length;
  }
  MlirOperation op = find_op(module, name);
  const char *got =
      row->interface ? facts(op, interface_named(row->interface)) : answers(op);
  bool fails = !strncmp(row->wanted, "failed: ", 8);
  check_same(row->text, got, fails ? "failed" : row->wanted);
  CHECK_EQ(f.errors, fails);
  CHECK_CONTAINS(f.log.data, fails ? row->wanted + 8 : "");
  mlirModuleDestroy(module);
  fixture_close(&f);
}

#define CHECK_ROWS(rows)                                                       \
  for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)                      \
  check_row(&rows[i])

#define BODY REGION("%v: !i, %s: f32", "%s", "f32")
#define FOR(attributes)                                                        \
  OP("%i, %j, %k, %x", WITH(BODY, attributes), "(!i, !i, !i, f32) -> f32")
#define GRID(attributes)                                                       \
  OP("%i, %j", WITH(REGION("%u: !i, %v: !i", "", ""), attributes),             \
     "(!i, !i) -> ()")
#define MAP "affine_map<(d0, d1) -> (d0, d1)>"

static void loops(void) {
  static const struct row rows[] = {
      {"Loop", "my.op : loop", FOR(""), "{}"},
      {NULL, "my.op : loop", FOR(""), ""},
      {NULL, "my.op : loop, speculatable", FOR(""), "recursively speculatable"},
      {NULL, "my.op(p, ...) : loop, read p", FOR(""), "read o0"},
      {"Loop", "my.op(a, b, c, s...) : loop from a to b by c, carries s...",
       FOR(""), "{ranges={lower=o0 upper=o1 step=o2} carries carried=3+1...3}"},
      {"Loop", "my.op(a, b, c, s...) -> r : loop, carries s", FOR(""),
       "{carries carried=3+1}"},
      {"Loop", "my.op(n, ...) : loop from n through 1 by -1, finite, parallel",
       FOR(""),
       "{isParallel isFinite isInclusive ranges={lower=o0 upper=1 step=-1}}"},
      {"Loop", "my.op : loop from 1 to .n by .by, unsigned if .u",
       FOR("{n = 200 : ui8, by = 2, u}"),
       "{isUnsigned ranges={lower=1 upper=200 step=2}}"},
      {"Loop", "my.op : loop from 1 to .n by 1, unsigned if .u", FOR(""), "{}"},
      {"Loop", "my.op(n...) : loop from 1 to n by 2", GRID(""),
       "{ranges={lower=1 upper=o0 step=2},{lower=1 upper=o1 step=2}}"},
      {"Loop", "my.op(a, b) : loop from .from(a) to .to(b) by 1",
       GRID("{from = array<i64: 3, -9223372036854775808>, "
            "to = array<i32: -2147483648, 9>}"),
       "{ranges={lower=3 upper=o1 step=1},{lower=o0 upper=9 step=1}}"},
      {"Loop", "my.op(n...) : loop from 1 to .map(n) by 1",
       GRID("{map = " MAP "}"), "{ranges={lower=1 step=1 upperMap=" MAP "}}"},
      {"Loop", "my.op(s) : loop while, carries s",
       OP("%x", WITH(REGION("%s: f32", "%c", "i1") "," BODY, ""),
          "(f32) -> ()"),
       "{isWhile carries carried=0+1}"},
      {"Loop", "my.op : loop\ndialect my : jump my.br, guard my.if with my.end",
       FOR(""), "{guard=my.if guardTerminator=my.end}"},
      {"Loop", "my.op : loop, parallel if .p = 1", FOR("{p = 1 : i128}"),
       "unknown"},
      {"Loop", "my.op when .v : unknown\nmy.op : loop", FOR("{v}"), "unknown"},
      {NULL, "my.op when .v : loop", FOR(""), "unknown"},

      {"Loop", "my.op(a, b) : loop from 1 to .map(a) by 1",
       GRID("{map = " MAP "}"), "failed: takes 2 operands, but is given 1"},
      {"Loop", "my.op(s...) : loop, carries s", GRID(""),
       "failed: (t.opfx:1) failed: it reported a carried value with no result"},
      {NULL, "my.op(s...) : none, loop, carries s", GRID(""),
       "failed: a carried value with no result"},
  };
  CHECK_ROWS(rows);
}

#define ARM REGION("", "%x", "f32")
#define IF OP("%i, %c", WITH(ARM "," ARM, ""), "(!i, i1) -> f32")
#define JUMP(attributes)                                                       \
  LAST(OP("%c, %i", "[^a, ^b] " attributes, "(i1, !i) -> ()"))
#define EXIT LAST(OP("", "", "() -> ()"))

static void branches_and_terminators(void) {
  static const struct row rows[] = {
      {"Branch", "my.op : branch", IF, "{}"},
      {"Branch", "my.op : once", IF, "{isExhaustive}"},
      {"Branch", "my.op(_, c) -> r... : branch on c, yields r", IF,
       "{isExhaustive hasCondition condition=1 yields isVariadic}"},
      {"Branch", "my.op -> r : once, yields r", IF, "{isExhaustive yields}"},
      {NULL, "my.op : branch", IF, ""},
      {NULL, "my.op(c, _) : branch on c", IF, "failed: no operand of type i1"},

      {"Terminator", "my.op : exits iteration", EXIT, "{destination=1}"},
      {"Terminator", "my.op : exits loop", EXIT, "{destination=2}"},
      {"Terminator", "my.op : unknown, exits function", EXIT,
       "{destination=3}"},
      {"Terminator", "my.op : pure, terminator", EXIT, "unknown"},
      {"Terminator", "my.op : jumps, finite\ndialect my : jump my.br", JUMP(""),
       "{isFinite jump=my.br}"},
      {"Terminator", "my.op(c, a..., b...) : jumps [a, b] on c",
       JUMP("{operandSegmentSizes = array<i32: 1, 1, 0>}"),
       "{successors=1+1...1,2+0...2 hasCondition}"},
      {NULL, "my.op : jumps", JUMP(""), ""},
      {NULL, "my.op : jumps, call .f", JUMP("{f = @f}"), "unknown"},
      {NULL, "my.op : exits loop", JUMP(""), "failed: the op has successors"},
  };
  CHECK_ROWS(rows);
}

#define SYMBOL(attributes)                                                     \
  OP("",                                                                       \
     WITH(REGION("%p: !m, %q: !m", "", ""),                                    \
          "{sym_name = \"f\"" attributes "}"),                                 \
     "() -> ()")
#define CALL(attributes) OP("%m, %i", attributes, "(!m, !i) -> ()")

static void symbols_and_calls(void) {
  static const struct row rows[] = {
      {"Function", "my.op : function, weak, private if .p", SYMBOL(""),
       "{isWeak}"},
      {"Function", "my.op : function, noalias .my.own, private if .p",
       SYMBOL(", p, arg_attrs = [{my.own = false}, {my.own}]"),
       "{isPrivate noalias=1}"},
      {"Function", "my.op : function, no_writes, returns", SYMBOL(""),
       "{promises=106}"},
      {"Function", "my.op : function", CALL(""), "failed: has no region"},
      {"Call", "my.op : call .f, no_reads", CALL("{f = @f}"),
       "{callee=@f arguments=0+2 promises=21}"},
      {"Call", "my.op(_, x...) : call @g(x), arguments_only", CALL(""),
       "{callee=@g arguments=1+1...1 promises=60}"},
      {"Function", "my.op : function, returns_new, returns_twice if .p",
       SYMBOL(", p"), "{promises=128 returnsTwice}"},
      {"Call", "my.op : call .f, returns_twice", CALL(""),
       "{arguments=0+2 returnsTwice}"},
      {"Call", "my.op : call .f, returns_new", CALL(""),
       "failed: does not have exactly one result"},
      {"Call", "my.op : call .f", CALL(""), "{arguments=0+2}"},
      {NULL, "my.op : call .f", CALL("{f = @f}"), "unknown"},
      {NULL, "my.op : call .f, recursive", CALL("{f = @f}"), "unknown"},
      {NULL, "my.op : call .f, read", CALL("{f = @f}"), "read"},
      {NULL, "my.op : call .f, none", CALL("{f = \"f\"}"),
       "failed: a callee that is no symbol"},
      {"Global", "my.op : global, holds .t, constant if .k, external, private",
       OP("", "{sym_name = \"g\", t = i8, k}", "() -> ()"),
       "{isConstant isExternal isPrivate type=i8}"},
      {"Global", "my.op : global, holds .t", SYMBOL(", t = 1"), "{}"},
  };
  CHECK_ROWS(rows);
}

#define MASKED OP("%m, %c, %x", "", "(!m, i1, f32) -> f32")
#define PAIR(attributes) OP("%m, %i", attributes, "(!m, !i) -> !m")
#define VIEWS OP("%m, %n", "", "(!m, !m) -> (!m, !m)")

static void accesses(void) {
  static const struct row rows[] = {
      {"Access", "my.op(p, k?, o?) : load p[] if k else o, wide",
       OP("%m, %c, %x", "{operandSegmentSizes = array<i32: 1, 1, 1>}",
          "(!m, i1, f32) -> f32"),
       "{kind=1 isWide hasMask hasFallback mask=1 fallback=2}"},
      {"Access", "my.op(p, k, v) : store p[] = v if k, scattered if v is float",
       MASKED, "{kind=2 value=2 isScattered hasMask mask=1}"},
      {NULL, "my.op(p, k, v) : store p[] = v if k", MASKED, "write o0"},
      {NULL, "my.op(p, i) : load p[i], wide", PAIR(""), "read o0"},
      {"Access", "my.op(p, i...) : load p[.map(i)], ignore .map",
       PAIR("{map = affine_map<(d0) -> (d0)>}"),
       "{kind=1 indices=1 ignoredAttributes=map map=affine_map<(d0) -> (d0)>}"},
      {NULL, "my.op(p, i...) : load p[.map(i)]", PAIR(""), "read o0"},
      {"Access", "my.op(p, n) : overwrite p for n", PAIR(""),
       "{kind=3 hasLength length=1}"},
      {"Access", "resource far\nmy.op(b, a) : copy a to b in far", VIEWS,
       "{kind=4 value=1 resource=far}"},
      {NULL, "my.op(a, b) : copy a to b", VIEWS, "write o1, read o0"},
      {"Sync", "my.op : barrier workgroup in \"#my.space<a>\"", VIEWS,
       "{minScope=10 maxScope=30 memorySpaces=#my.space<a>}"},
      {"Sync", "my.op : barrier device in .in", PAIR("{in = [1 : i8, #my.a]}"),
       "{minScope=10 maxScope=50 memorySpaces=1 : i8,#my.a}"},
      {"Sync", "my.op : barrier device in .in", PAIR(""),
       "{minScope=10 maxScope=50}"},
  };
  CHECK_ROWS(rows);
}

#define VIEW(rest) "Aliasing", "my.op(p, i) -> r : view r of " rest

static void views(void) {
  static const struct row rows[] = {
      {VIEW("p + 0"), PAIR(""), "{kind=1 offsetKind=1}"},
      {VIEW("p+4*i-8, inbounds"), PAIR(""),
       "{kind=1 offsetKind=1 isInBounds terms=-8,4*o1}"},
      {VIEW("p - i * 2 + .k elements"), PAIR("{k = 200 : ui8}"),
       "{kind=1 offsetKind=2 terms=200,-2*o1 ignoredAttributes=k}"},
      {VIEW("p + .k"), PAIR(""), "{kind=1}"},
      {VIEW("p + 4 * .k"), PAIR("{k = 4611686018427387904}"), "{kind=1}"},
      {VIEW("p[]"), PAIR(""), "{kind=1 offsetKind=3}"},
      {VIEW("p[i, .field, 3], ignore .name"), PAIR("{field = 1 : i32}"),
       "{kind=1 offsetKind=3 terms=o1,1,3 ignoredAttributes=field,name}"},
      {VIEW("p[.path(i)]"), PAIR("{path = array<i32: 2, -2147483648>}"),
       "{kind=1 offsetKind=3 terms=2,o1 ignoredAttributes=path}"},
      {VIEW("p[.path(i)]"), PAIR("{path = array<i32: 2>}"), "{kind=1}"},
      {"Aliasing", "my.op(p, i) -> r : window r of p at i size 2 by 1",
       PAIR(""), "{kind=1 offsetKind=4 terms=o1,2,1}"},
      {"Aliasing", "my.op(p, i) -> r : window r of p at .a size .b by 1",
       PAIR("{a = array<i64: 1, 2>, b = array<i64>}"), "{kind=1}"},
      {"Aliasing", "my.op(p, i) -> r : window r of i at 0 size 2 by 1",
       PAIR(""), "failed: a window that is not between memrefs"},
      {"Aliasing", "my.op(p...) -> r... : view r of p, distinct r", VIEWS,
       "{kind=1}{kind=1 result=1 operand=1}{kind=5}{kind=5 result=1}"},
      {"Aliasing", "my.op(p, _) -> r... : view r of p", VIEWS,
       "{kind=1}{kind=1 result=1}"},
      {"Aliasing", "my.op(_, p...) -> r... : view r of p", VIEWS, "unknown"},
      {"Aliasing", "my.op(p, i) -> r : noalias r, inspects i, holds .t[i]",
       PAIR("{t = f32}"),
       "{kind=4}{kind=3 operand=1}{kind=6 terms=o1 type=f32}"},
      {"Aliasing", "my.op -> r : holds .t", PAIR(""), ""},
      {"Aliasing", "my.op(p, i) : unknown, captures p", PAIR(""), "unknown"},
  };
  CHECK_ROWS(rows);
}

#define SUM(attributes) OP("%i, %j", attributes, "(!i, !i) -> !i")
#define COMPUTES(what) "Arithmetic", "my.op(a, b) : computes " what

static void arithmetic_and_constraints(void) {
  static const struct row rows[] = {
      {COMPUTES("add(a, 1), nsw, nuw if .u"), SUM(""),
       "{kind=2 a=o0 b=1 noSignedWrap}"},
      {COMPUTES("sub(b, a), nuw if .u"), SUM("{u}"),
       "{kind=3 a=o1 b=o0 noUnsignedWrap}"},
      {COMPUTES("mul(a, .k)"), SUM("{k = -3}"), "{kind=4 a=o0 b=-3}"},
      {COMPUTES("mul(a, .k)"), SUM(""), ""},
      {COMPUTES("shl(a, b)"), SUM(""), "{kind=5 a=o0 b=o1}"},
      {COMPUTES("sext(a)"), SUM(""), "{kind=6 a=o0}"},
      {COMPUTES("zext(b)"), SUM(""), "{kind=7 a=o1}"},
      {COMPUTES("eq(a, b)"), SUM(""), "{kind=8 a=o0 b=o1}"},
      {COMPUTES("ne(a, b)"), SUM(""), "{kind=9 a=o0 b=o1}"},
      {COMPUTES("slt(a, b)"), SUM(""), "{kind=10 a=o0 b=o1}"},
      {COMPUTES("sle(a, b)"), SUM(""), "{kind=11 a=o0 b=o1}"},
      {COMPUTES("ult(a, b)"), SUM(""), "{kind=12 a=o0 b=o1}"},
      {COMPUTES("ule(a, b)"), SUM(""), "{kind=13 a=o0 b=o1}"},
      {COMPUTES("select(a, b, 2)"), SUM(""), "{kind=14 a=o0 b=o1 c=2}"},
      {COMPUTES(".k"), SUM("{k = 5}"), "{kind=1 a=5}"},
      {COMPUTES(".k"), SUM("{k = \"5\"}"), ""},
      {COMPUTES("9"), SUM(""), "{kind=1 a=9}"},
      {"Arithmetic", "my.op : computes .k", OP("", "{k = 0.5}", "() -> f32"),
       "{kind=1}"},
      {"Arithmetic", "my.op(x...) : computes .map(x)",
       SUM("{map = affine_map<(d0, d1) -> (d1)>}"),
       "{kind=15 map=affine_map<(d0, d1) -> (d1)>}"},
      {COMPUTES(".map(a)"), SUM("{map = affine_map<(d0, d1) -> (d1)>}"),
       "failed: takes 2 operands"},

      {"Constraints", "my.op(a, b) : dynamic a, positive b, per_thread",
       SUM(""), "{isPerThread dynamic=0+1 positive=1+1}"},
      {"Constraints", "my.op : unknown, sealed, finite, kernel if not .host",
       FOR(""), "{isSealed isFinite isKernel}"},
      {NULL, "my.op : none, traps", SUM(""), ""},
  };
  CHECK_ROWS(rows);
}

#define TYPED(type) OP("", "", "() -> " type)
#define RESULT(test) NULL, "my.op -> r... when r " test " : write\nmy.op : read"
#define OPERAND(test) NULL, "my.op(a...) when a " test " : write\nmy.op : read"
#define ATTRIBUTE(test) NULL, "my.op when " test " : write\nmy.op : read"
#define GIVEN(values, types) OP(values, "", "(" types ") -> ()")

static void conditions(void) {
  static const struct row rows[] = {
      {RESULT("is vector"), TYPED("vector<2xi8>"), "write"},
      {RESULT("is integer"), TYPED("(index, i1)"), "write"},
      {RESULT("is integer"), TYPED("(i8, f32)"), "unknown"},
      {RESULT("is integer or float"), TYPED("(i8, f32)"), "write"},
      {RESULT("is not integer or float"), TYPED("f32"), "read"},
      {RESULT("is not float"), TYPED("()"), "write"},
      {RESULT("is buffer"), TYPED("!my.ptr"), "write"},
      {RESULT("is buffer"), TYPED("!t"), "read"},
      {NULL,
       "my.op -> r when r is buffer : write\nmy.op : read" THEN
       "type my.ptr : plain",
       TYPED("!my.ptr<f32>"), "read"},
      {RESULT("is !my.ref"), TYPED("!my.ref<i8>"), "write"},
      {RESULT("is !my.ref"), TYPED("!my.reference"), "read"},
      {RESULT("is !my.ref<i8,a>"), TYPED("!my.ref<i8,  a>"), "write"},
      {RESULT("is !my.ref<i8>"), TYPED("!my.ref<i8, a>"), "read"},
      {RESULT("is !my.a<... x i8>"), TYPED("!my.a<2xi8x3xi8>"), "write"},
      {RESULT("is !my.a<\xE2\x80\xA6, b, ...>"), TYPED("!my.a<a,b,c>"),
       "write"},
      {RESULT("is !my.a<...xi8>"), TYPED("!my.a<2xi8x3xi16>"), "read"},
      {RESULT("has volatile"), TYPED("(i8, !my.ref<i8, volatile>)"), "write"},
      {RESULT("has volatile"), TYPED("!my.ref<non_volatile>"), "read"},
      {RESULT("has \"ref<i8\""), TYPED("!my.ref<i8>"), "write"},
      {RESULT("has no a or b"), TYPED("!my.ref<b>"), "read"},
      {RESULT("has no a or b"), TYPED("!my.ref<c>"), "write"},

      {OPERAND("= 1"), GIVEN("%one, %true", "!i, i1"), "write"},
      {OPERAND("= 1"), GIVEN("%one, %zero", "!i, !i"), "read"},
      {OPERAND("= 1 or 0"), GIVEN("%one, %zero", "!i, !i"), "write"},
      {OPERAND("= 3"), GIVEN("%true", "i1"), "read"},
      {OPERAND("= 1"), GIVEN("%i", "!i"), "read"},
      {OPERAND("> 0"), GIVEN("%one", "!i"), "write"},
      {OPERAND("> 0"), GIVEN("%one, %i", "!i, !i"), "read"},
      {OPERAND("> 0"), GIVEN("", ""), "write"},

      {ATTRIBUTE(".a and not .b"), SUM("{a}"), "write"},
      {ATTRIBUTE(".a and not .b"), SUM("{a, b}"), "read"},
      {ATTRIBUTE(".a = 1 and .b"), SUM("{a = 1 : i128}"), "read"},
      {ATTRIBUTE(".a = 1 or \"x\""), SUM("{a = \"x\"}"), "write"},
      {ATTRIBUTE(".a = 1 or 2"), SUM("{a = 3 : i128}"), "unknown"},
      {ATTRIBUTE(".a has b"), SUM("{a = #my.flags<a, b>}"), "write"},
      {ATTRIBUTE(".a has no b"), SUM(""), "write"},
      {ATTRIBUTE(".a has no"), SUM("{a = \"no\"}"), "write"},
      {ATTRIBUTE(".a is !my.t"), SUM("{a = !my.t<1>}"), "write"},
      {ATTRIBUTE(".a is identity"), SUM("{a = " MAP "}"), "write"},
      {ATTRIBUTE(".a is partial"), SUM("{a = " MAP "}"), "read"},
      {ATTRIBUTE(".a is partial"),
       SUM("{a = affine_map<(d0)[s0] -> (d0 mod s0)>}"), "write"},
      {ATTRIBUTE("natively pure"), SUM(""), "read"},
  };
  CHECK_ROWS(rows);
}

#define UNARY(attributes) OP("%m", attributes, "(!m) -> f32")

static void lines_for_several_forms(void) {
  static const struct row rows[] = {
      {NULL, "my.op(p, i) : write p\nmy.op(p) : read p", UNARY(""), "read o0"},
      {NULL, "my.op -> () : write\nmy.op -> r : read", UNARY(""), "read"},
      {NULL, "my.op(p, i) when i is float : unknown\nmy.op(p) : none",
       UNARY(""), ""},
      {NULL, "my.op(p, i) when .v : read p\nmy.op(p) when .v : load p[]",
       UNARY("{v}"), "read o0, load o0[]"},
      {NULL, "my.op(p, i) when .v : load p[i]\nmy.op : read, write",
       UNARY("{v}"), "read, write"},
      // The first line may be meant for the op, and the second promises more.
      {NULL, "my.op(p, i) when .v : write p\nmy.op(p) : none", UNARY("{v}"),
       "unknown"},
      {NULL, "my.op(p, i) when .v : read p\nmy.op(p) : load p[]", UNARY("{v}"),
       "unknown"},
      {NULL, "my.op(p, i) when .v : none, convergent\nmy.op : none",
       UNARY("{v}"), "unknown"},
      {NULL, "my.op(p, i) when p has v : unknown\nmy.op(p, ...) : read p",
       UNARY(""), "unknown"},
  };
  CHECK_ROWS(rows);

  fixture_open(&f, false);
  MlirModule module = parse_with_values(&f, UNARY("{v}"));
  must_declare(&f, rows[5].text);
  CHECK(mlirLogicalResultIsFailure(
      opfxOperationVerify(mlirModuleGetOperation(module))));
  CHECK_CONTAINS(f.log.data, "has 1 operand, but is declared with 2");
  CHECK_CONTAINS(f.log.data, "it fits line 2, but that promises more");
  mlirModuleDestroy(module);
  fixture_close(&f);
}

static void names_that_look_like_keywords(void) {
  static const struct row rows[] = {
      {"Loop", "my.op(from, to, by, loop) : loop from from to to by by",
       FOR(""), "{ranges={lower=o0 upper=o1 step=o2}}"},
      {"Access", "my.op(load, if, else) : load load[] if if else else", MASKED,
       "{kind=1 hasMask hasFallback mask=1 fallback=2}"},
      {"Aliasing",
       "my.op(of, elements) -> r : view r of of + elements elements", PAIR(""),
       "{kind=1 offsetKind=2 terms=o1}"},
      {NULL, "resource type\nstate dialect\nmy.op : read type, write dialect",
       UNARY(""), "read in type, write in dialect"},
      {NULL, "my.op(natively?) when natively : read natively", UNARY(""),
       "read o0"},
      {NULL, "my.op(has?) when not has and .v : none",
       OP("", "{v}", "() -> i8"), ""},
      {NULL, "my.op(not?) when not and .v : none", UNARY("{v}"), ""},
      {NULL, "my.op(and?) when and and and : none", UNARY(""), ""},
  };
  CHECK_ROWS(rows);
}

static void declaring_again(void) {
  static const struct row rows[] = {
      {"Loop", "my.op : loop" THEN "my.op : speculatable", FOR(""), "{}"},
      {"Loop", "my.op : loop" THEN "my.op : none", FOR(""), "unknown"},
      {"Loop", "my.op : loop" THEN "my.op : once", FOR(""), "unknown"},
      {NULL, "my.op : write" THEN "my.op : loop", FOR(""), "write"},
      {"Constraints", "my.op : pure, per_thread" THEN "my.op : commutative",
       SUM(""), "{isPerThread}"},
      {"Arithmetic", "my.op : computes 1" THEN "my.op : commutative", SUM(""),
       "unknown"},
      {NULL, "my.op : pure" THEN "my.op : native", SUM(""), "unknown"},
  };
  CHECK_ROWS(rows);

  fixture_open(&f, false);
  must_declare(&f, "my.a : pure, per_thread\nmy.b : none, loop");
  CHECK(!declare_bytes(&f, ref("my.a : sealed\nmy.b : call .f")));
  CHECK_CONTAINS(f.log.data, "drops its 'per_thread' from t.opfx:1");
  CHECK_CONTAINS(f.log.data, "drops its 'loop' from t.opfx:2");
  fixture_close(&f);
}

#define ADD "%r = arith.addi %i, %j : index //# arith.addi"
#define PAD                                                                    \
  "tensor.generate { ^entry(%v: index): tensor.yield %x : f32 } : !t "         \
  "//# tensor.generate"

static void ops_of_cpp_dialects(void) {
  static const struct row rows[] = {
      {"Arithmetic", "", ADD, "{kind=2 a=o0 b=o1}"},
      {"Arithmetic", "arith.addi(a, b) : computes sub(a, b)", ADD,
       "{kind=3 a=o0 b=o1}"},
      {"Arithmetic", "arith.addi when .v : computes 1\narith.addi : native",
       ADD, "{kind=2 a=o0 b=o1}"},
      {NULL, "arith.addi : write, override" THEN "arith.addi : native", ADD,
       "speculatable"},
      {NULL, "arith.addi : traps, override", ADD, ""},
      {NULL, "arith.addi when natively pure : convergent", ADD,
       "convergent, speculatable"},
      {NULL, "dialect arith\narith.addi : read, isolated\narith.new : pure",
       ADD, "read"},
      {NULL, "sparse_tensor.convert(t) : captures t", ADD, "speculatable"},
      {"Loop", "tensor.generate : loop, parallel", PAD, "{isParallel}"},
      {"Global", "memref.global : global, constant",
       "memref.global @g : !m //# memref.global", "{isConstant}"},
      {"Call", "",
       "func.func private @f(!i) func.call @f(%i) : (!i) -> () //# func.call",
       "{callee=@f arguments=0+1}"},
      {"Loop", "", "scf.for %v = %i to %j step %k {} //# scf.for",
       "{ranges={lower=o0 upper=o1 step=o2} carries carried=3+0...3 "
       "guard=scf.if guardTerminator=scf.yield}"},
  };
  CHECK_ROWS(rows);

  // The op lacks the trait, and must not be left with no effects at all.
  fixture_open(&f, false);
  MlirModule module = parse_with_values(
      &f, "omp.critical { \"test.effect\"() : () -> () omp.terminator }");
  CHECK_EQ(opfxOperationGetTraits(find_op(module, "omp.critical")), 0);
  must_declare(&f, "dialect omp\nomp.critical : none, recursive");
  CHECK(run_pipeline(&f, module, "cse"));
  CHECK_EQ(count_ops(module, "test.effect"), 1);
  mlirModuleDestroy(module);
  fixture_close(&f);
}

static void traits(void) {
  static const struct {
    const char *text;
    uint32_t traits;
  } rows[] = {
      {"my.op : no_terminator", OpfxTraitNoTerminator},
      {"my.op : symbol", OpfxTraitSymbol},
      {"my.op : symbol_table", OpfxTraitSymbolTable},
      {"my.op : commutative", OpfxTraitCommutative},
      {"my.op : affine_scope", OpfxTraitAffineScope},
      {"my.op : loop", OpfxTraitRecursive},
      {"my.op : jumps", OpfxTraitTerminator},
      {"my.op : function", OpfxTraitIsolated | OpfxTraitSymbol},
  };
  for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
    fixture_open(&f, false);
    must_declare(&f, rows[i].text);
    CHECK_EQ(opfxTraitsGet(f.context, ref("my.op")), rows[i].traits);
    fixture_close(&f);
  }
}

int main(void) {
  RUN(loops);
  RUN(branches_and_terminators);
  RUN(symbols_and_calls);
  RUN(accesses);
  RUN(views);
  RUN(arithmetic_and_constraints);
  RUN(conditions);
  RUN(lines_for_several_forms);
  RUN(names_that_look_like_keywords);
  RUN(declaring_again);
  RUN(ops_of_cpp_dialects);
  RUN(traits);
  return 0;
}
