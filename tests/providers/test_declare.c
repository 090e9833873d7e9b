// What declarations answer.

#include "answers.h"

static struct fixture f;

struct row {
  const char *text, *op, *answers;
};

#define NULLARY(attributes) "\"my.op\"() " attributes " : () -> ()"
#define UNARY "\"my.op\"(%m) : (!m) -> !m"
#define BINARY "\"my.op\"(%m, %n) : (!m, !m) -> !m"
#define INDEXED "\"my.op\"(%m, %i, %j) : (!m, !i, !i) -> f32"
#define SEGMENTED(sizes)                                                       \
  "\"my.op\"(%m, %n, %i) <{operandSegmentSizes = array<i32: " sizes            \
  ">}> : (!m, !m, !i) -> ()"
/// Parts two texts that are declared one after the other.
#define THEN "\f"

static void declare_each(const char *texts) {
  for (;; texts++) {
    size_t length = strcspn(texts, THEN);
    if (!declare_bytes(&f, mlirStringRefCreate(texts, length)))
      check_failed(__FILE__, __LINE__, f.log.data);
    texts += length;
    if (!*texts)
      return;
  }
}

static void check_rows(const struct row *rows, size_t count) {
  for (const struct row *row = rows; row < rows + count; row++) {
    fixture_open(&f, false);
    MlirModule module = parse_op(&f, row->op);
    declare_each(row->text);
    check_same(row->text, answers(op_in(module)), row->answers);
    CHECK_EQ(f.errors, 0);
    mlirModuleDestroy(module);
    fixture_close(&f);
  }
}
#define CHECK_ROWS(rows) check_rows((rows), sizeof(rows) / sizeof *(rows))

static void effects(void) {
  static const struct row rows[] = {
      {"my.op : none", UNARY, ""},
      {"my.op : pure", UNARY, "speculatable"},
      {"my.op : unknown", UNARY, "unknown"},
      {"my.op : speculatable", UNARY, "unknown, speculatable"},
      {"my.op : isolated", UNARY, "unknown"},
      {"my.op : recursive", UNARY, ""},
      {"my.op : recursive, speculatable", UNARY, "recursively speculatable"},
      {"my.op : read, write", UNARY, "read, write"},
      {"my.op(a) -> r : free a, allocate r", UNARY, "free o0, allocate r0"},
      {"my.op(all...) : read all", BINARY, "read o0, read o1"},
      {"my.op(_, _, last) : read last", INDEXED, "read o2"},
      {"my.op(..., last) : read last", INDEXED, "read o2"},
      {"my.op(a?, b) : read a, write b", UNARY, "write o0"},
      {"my.op(a?, b) : read a, write b", BINARY, "read o0, write o1"},
      {"my.op : read @g, write @a::@\"b c\"", UNARY,
       "read @g, write @a::@\"b c\""},
      {"my.op : read .name", NULLARY("<{name = @g}>"), "read @g"},
      {"my.op : read .name", NULLARY(""), "unknown"},
      {"my.op : read .name", NULLARY("{name = 1}"), "unknown"},
      {"my.op(p) : read p in fast, write in slow, write log\n"
       "resource fast in slow\nresource slow\nstate log",
       UNARY, "read o0 in fast, write in slow, write in log"},
      {"resource heap" THEN "my.op : read heap", UNARY, "read in heap"},
      {"resource heap" THEN "my.op(heap) : read heap", UNARY, "read o0"},
      {"my.op(a..., b?, c...) : read a, free b, write c", SEGMENTED("2, 0, 1"),
       "read o0, read o1, write o2"},
      {"my.op(a..., b?, c...) : read a, free b, write c", SEGMENTED("0, 1, 2"),
       "free o0, write o1, write o2"},
      {"my.op -> (a..., b...) : allocate b",
       "\"my.op\"() {resultSegmentSizes = array<i32: 1, 2>} : () -> (!m, !m, "
       "!m)",
       "allocate r1, allocate r2"},
  };
  CHECK_ROWS(rows);
}

static void other_interfaces(void) {
  static const struct row rows[] = {
      {"my.op(m, i...) -> v : load m[i]", INDEXED, "read o0, load o0[o1 o2]"},
      {"my.op(m, i, j) : load m[j, i], ignore .a .b, .c", INDEXED,
       "read o0, load o0[o2 o1] .a .b .c"},
      {"my.op(m, i, v) : store m[i] = v", INDEXED,
       "write o0, store o0[o1] = o2"},
      {"resource heap\nmy.op(p, mask?) : load p[] in heap", UNARY,
       "read o0 in heap, load o0[]"},
      {"my.op(p, mask?) : load p[]", BINARY, "read o0"},
      {"my.op(p) : load p[]", "\"my.op\"(%m) : (!m) -> (f32, f32)", "read o0"},
      {"my.op(a, b) -> r : none, view r of b, captures a", BINARY,
       "view r0 o1, captures o0"},
      {"my.op(a...) : none, captures a", BINARY, "captures o0, captures o1"},
      {"my.op -> r : none, view r of .name",
       "\"my.op\"() {name = @g} : () -> !m", "view r0 @g"},
      {"my.op : sync device", UNARY, "read, write, sync 10..50"},
      {"my.op : sync subgroup..system", UNARY, "read, write, sync 20..60"},
      {"my.op : barrier cluster", UNARY, "read, write, barrier 40..40"},
      {"my.op : convergent", UNARY, "unknown, convergent"},
      {"my.op : pure, convergent", UNARY, "convergent, speculatable"},
  };
  CHECK_ROWS(rows);
}

#define WHEN(condition) "my.op(a?) when " condition " : write\nmy.op : read"

static void conditions(void) {
  static const struct row rows[] = {
      {WHEN(".v"), NULLARY("{v}"), "write"},
      {WHEN(".v"), NULLARY("<{v = 0 : i32}>"), "write"},
      {WHEN(".v"), NULLARY("{v = false}"), "read"},
      {WHEN(".v"), NULLARY(""), "read"},
      {WHEN("not .v"), NULLARY("{v = false}"), "write"},
      {WHEN(".\"a b\""), NULLARY("{\"a b\"}"), "write"},
      {WHEN(".v = true"), NULLARY("{v}"), "write"},
      {WHEN(".v = FALSE"), NULLARY("{v = false}"), "write"},
      {WHEN(".v = 3"), NULLARY("{v = 3 : index}"), "write"},
      {WHEN(".v = 3"), NULLARY("{v = 4}"), "read"},
      {WHEN(".v = 3"), NULLARY("{v = \"3\"}"), "read"},
      {WHEN(".v = 010"), NULLARY("{v = 10}"), "write"},
      {WHEN(".v = 0xFF"), NULLARY("{v = -1 : i8}"), "write"},
      {WHEN(".v = -1"), NULLARY("{v = -1 : i8}"), "write"},
      {WHEN(".v = -1"), NULLARY("{v = 255 : ui8}"), "read"},
      {WHEN(".v = 255"), NULLARY("{v = -1 : si8}"), "read"},
      {WHEN(".v = 3"), NULLARY("{v = 3 : i128}"), "unknown"},
      {WHEN(".v = 0.1"), NULLARY("{v = 0.1 : f32}"), "write"},
      {WHEN(".v = -1.5e-3"), NULLARY("{v = -0.0015}"), "write"},
      {WHEN(".v = 0.1"), NULLARY("{v = 0.1 : f16}"), "unknown"},
      {WHEN(".v = \"a#\\\"\\0A\""), NULLARY("{v = \"a#\\22\\n\"}"), "write"},
      {WHEN(".v = \"\""), NULLARY("{v = \"x\"}"), "read"},
      {WHEN(".v = @sin"), NULLARY("{v = @sin}"), "write"},
      {WHEN(".v = #my.order<a:b>"), NULLARY("{v = #my.order<a:b>}"), "write"},
      {WHEN(".v = #my.order<a>"), NULLARY("{v = #my.order<b>}"), "read"},
      {WHEN(".v = #gpu.address_space<global>"),
       NULLARY("{v = #gpu.address_space<global>}"), "write"},
      {WHEN("a"), UNARY, "write"},
      {WHEN("a"), NULLARY(""), "read"},
      {WHEN("not a"), NULLARY(""), "write"},
      {WHEN("a is memref"), UNARY, "write"},
      {WHEN("a is memref"), NULLARY(""), "read"},
      {WHEN("a is tensor"), UNARY, "read"},
      {WHEN("a is tensor"), "\"my.op\"(%t) : (!t) -> ()", "write"},
      {"my.op(a...) when a is memref : read a\nmy.op : pure",
       "\"my.op\"(%m, %t) : (!m, !t) -> ()", "unknown"},
      {"my.op when .v : pure", UNARY, "unknown"},
      {"my.op when .v : recursive", UNARY, "unknown"},
      {"my.op when .v : barrier device", UNARY, "unknown"},
      {"my.op when .v : isolated\nmy.op : pure", NULLARY("{v}"), "unknown"},
      {"my.op(a, b) when .two : none\nmy.op(a) : read a", UNARY, "read o0"},
  };
  CHECK_ROWS(rows);
}

static void labels_that_look_like_keywords(void) {
  static const struct row rows[] = {
      {"my.op(in, read) -> when : read in, write read, allocate when", BINARY,
       "read o0, write o1, allocate r0"},
      {"resource heap\nmy.op(in) : read in in heap, write in heap", UNARY,
       "read o0 in heap, write in heap"},
      {"my.op(of) -> view : none, view view of of", UNARY, "view r0 o0"},
      {"my.op(not?) when not : none", UNARY, ""},
      {"my.op(not?) when not not : none", UNARY, "unknown"},
      {"my.op(not) when not is memref : none", UNARY, ""},
      {"my.op(is?) when not is : none", NULLARY(""), ""},
      {"my.op(a, A) : read A", BINARY, "read o1"},
      {"state.op : none", "\"state.op\"() : () -> ()", ""},
  };
  CHECK_ROWS(rows);
}

static void declaring_again(void) {
  static const struct row rows[] = {
      {"my.op(p) -> v : load p[]" THEN "my.op : write", UNARY, "write"},
      {"my.op(p) -> v : pure, view v of p" THEN "my.op : none", UNARY, ""},
      {"my.op(a, b) : pure" THEN "my.op : read", UNARY, "read"},
      {"my.op : barrier device" THEN "my.op : none", UNARY, ""},
      {"my.op : pure" THEN "my.op : unknown", UNARY, "unknown"},
      // With no clause about effects, they stay, and so does what limits them.
      {"my.op(p) -> v : load p[]" THEN "my.op : graph", UNARY, "read o0"},
      {"my.op : pure" THEN "my.op : graph", UNARY, ""},
      {"my.op(p) : read p, captures p, sync device" THEN "my.op : graph", UNARY,
       "read o0, read, write, captures o0, sync 10..50"},
      {"my.op : barrier device" THEN "my.op : convergent", UNARY,
       "unknown, convergent"},
      {"my.op : recursive" THEN "my.op : speculatable", UNARY,
       "recursively speculatable"},
      {"my.op when .v : recursive" THEN "my.op : graph", UNARY, "unknown"},
      {"my.op when .v : recursive" THEN "my.op : recursive", UNARY, ""},
  };
  CHECK_ROWS(rows);

  fixture_open(&f, false);
  MlirStringRef name = ref("my.op");
  opfxTraitsSet(f.context, name, OpfxTraitIsolated);
  declare_each("my.op : none, recursive" THEN "my.op : graph");
  CHECK_EQ(opfxTraitsGet(f.context, name),
           OpfxTraitIsolated | OpfxTraitRecursive | OpfxTraitGraph);
  must_declare(&f, "my.op : read, sync device");
  CHECK_EQ(opfxTraitsGet(f.context, name), OpfxTraitIsolated);
  CHECK(!declare_bytes(&f, ref("my.op : convergent")));
  CHECK_CONTAINS(f.log.data, "drops its 'sync' from t.opfx:1");
  fixture_close(&f);
}

static void native_ops(void) {
  static const char add[] = "%r = arith.addi %i, %j : index";
  static const struct row rows[] = {
      {"arith.addi(a, b) : read a, override", add, "read o0"},
      {"arith.addi : unknown, override", add, "unknown"},
      {"arith.addi : convergent", add, "convergent, speculatable"},
      {"func.call when .callee = @f : pure",
       "func.call @f() : () -> ()\nfunc.func private @f()", "speculatable"},
  };
  CHECK_ROWS(rows);
}

static void detaching_never_leaves_no_effects(void) {
  fixture_open(&f, false);
  MlirModule module = parse_op(&f, UNARY);
  must_declare(&f, "my.op(p) : load p[]");
  opfxDetach(f.context, ref("my.op"), opfxAccessInterfaceGet());
  check_same("load", answers(op_in(module)), "read o0");
  opfxDetach(f.context, ref("my.op"), opfxMemoryEffectsInterfaceGet());
  must_declare(&f, "my.op : barrier device");
  opfxDetach(f.context, ref("my.op"), opfxSyncInterfaceGet());
  check_same("barrier", answers(op_in(module)), "unknown");
  mlirModuleDestroy(module);
  fixture_close(&f);
}

static void ops_that_do_not_fit(void) {
  static const struct row rows[] = {
      {"\n  my.op(bar, token) -> () : pure # why", INDEXED,
       "'my.op' has 3 operands, but is declared with 2 at "
       "t.opfx:2: my.op(bar, token) -> () : pure\n"},
      {"my.op -> () : pure", UNARY, "has 1 result, but is declared with 0"},
      {"my.op(a, b?) : pure", INDEXED, "is declared with 1 or 2"},
      {"my.op(a, b, ...) : pure", UNARY, "is declared with at least 2"},
      {"my.op(a?, b?) : pure", UNARY, "needs 'operandSegmentSizes"},
      {"my.op(a?, b...) : pure", SEGMENTED("2, 1"), "do not fit"},
      {"my.op(a..., b...) : pure", SEGMENTED("1, 1"), "do not fit"},
      {"my.op(a..., b...) : pure", SEGMENTED("4, -1"), "do not fit"},
      {"my.op(a..., b...) : pure", SEGMENTED("1, 1, 1"), "do not fit"},
      {"arith.addi(a) : pure, override", "%r = arith.addi %i, %j : index",
       "'arith.addi' has 2 operands"},
  };
  for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
    fixture_open(&f, false);
    MlirModule module = parse_op(&f, rows[i].op);
    must_declare(&f, rows[i].text);
    check_same(rows[i].text, answers(op_in(module)), "unknown");
    CHECK(mlirLogicalResultIsFailure(
        opfxOperationVerify(mlirModuleGetOperation(module))));
    CHECK_EQ(f.errors, 1);
    CHECK_CONTAINS(f.log.data, rows[i].answers);
    CHECK_CONTAINS(f.log.data, ":5:");
    mlirModuleDestroy(module);
    fixture_close(&f);
  }
}

static void note_source(const OpfxProviderInfo *info, void *buffer) {
  buffer_add(info->source, buffer);
}

static void providers_name_their_line(void) {
  static struct chars sources;
  fixture_open(&f, false);
  must_declare(&f, "# one\r\n\r\nmy.op : convergent");
  opfxContextForEachProvider(f.context, note_source, &sources);
  check_same("source", sources.data, "t.opfx:3");
  fixture_close(&f);
}

int main(void) {
  RUN(effects);
  RUN(other_interfaces);
  RUN(conditions);
  RUN(labels_that_look_like_keywords);
  RUN(declaring_again);
  RUN(native_ops);
  RUN(detaching_never_leaves_no_effects);
  RUN(ops_that_do_not_fit);
  RUN(providers_name_their_line);
  return 0;
}
