// The reports from C: what they deliver, what they refuse, and that each of
// their allocations may fail.

#include "fixture.h"

#include "mlir-c/Opfx/Declare.h"
#include "mlir-c/Opfx/IR.h"
#include "mlir-c/Opfx/Report.h"
#include "support/memory.h"

static const char declarations[] = "my.sum(mem) -> v : read mem\n"
                                   "my.fill(mem) : write mem\n"
                                   "my.free(mem) : free mem\n"
                                   "my.note(v) : pure\n"
                                   "my.loge() : write\n";

static const char kernel[] = "!m = memref<8xi32>\n"
                             "func.func @f(%m: !m, %n: !m, %c: i1) {\n"
                             "  affine.for %i = 0 to 8 {\n"
                             "    %a = \"my.sum\"(%m) : (!m) -> i32\n"
                             "    %b = \"my.log\"(%a) : (i32) -> i32\n"
                             "    \"my.note\"(%b) : (i32) -> ()\n"
                             "    \"my.fill\"(%n) : (!m) -> ()\n"
                             "  }\n"
                             "  cf.cond_br %c, ^a, ^b\n"
                             "^a:\n"
                             "  cf.br ^b\n"
                             "^b:\n"
                             "  \"my.free\"(%m) : (!m) -> ()\n"
                             "  \"my.fill\"(%m) : (!m) -> ()\n"
                             "  return loc(\"k.py\":1:1)\n"
                             "}\n";

static void add_line(MlirStringRef text, void *buffer) {
  buffer_add(text, buffer);
  buffer_add(ref("\n"), buffer);
}

static void take_summary(const OpfxOpSummary *summary, void *buffer) {
  for (intptr_t i = 0; i < summary->numSources; i++)
    add_line(summary->sources[i].text, buffer);
}

static void take_remark(const OpfxRemark *remark, void *buffer) {
  add_line(remark->name, buffer);
  add_line(remark->message, buffer);
  for (intptr_t i = 0; i < remark->numNotes; i++)
    add_line(remark->notes[i].message, buffer);
}

static void take_graph(const OpfxGraph *graph, void *buffer) {
  for (intptr_t i = 0; i < graph->numEdges; i++)
    add_line(graph->edges[i].label, buffer);
}

/// Refuses a module with my.note, and makes a free of each my.fill.
static OpfxLoweringOutcome lower(MlirStringRef module, MlirStringCallback write,
                                 void *write_data, void *user) {
  static struct chars text;
  text.length = 0;
  buffer_add(module, &text);
  if (strstr(text.data, "my.note"))
    return OpfxLoweringOutcomeRefused;
  for (char *at = text.data; (at = strstr(at, "my.fill"));)
    for (const char *name = "my.free"; *name;)
      *at++ = *name++;
  write(ref(text.data), write_data);
  return OpfxLoweringOutcomeLowered;
}

enum kind {
  EFFECTS,
  TEMPLATE,
  EXPLAIN,
  EXPLAIN_LINE,
  CHECKS,
  GRAPH,
  LOWERED_CHECKS,
  LOWERED_TEMPLATE,
  KINDS
};

static bool report(enum kind kind, MlirOperation op, struct chars *out) {
  OpfxReportOptions options = {.size = sizeof options,
                               .source = ref(kernel),
                               .sourceName = ref("k.mlir"),
                               .line = kind == EXPLAIN_LINE ? 6 : 0,
                               .lowering = kind > GRAPH ? lower : NULL};
  out->length = 0;
  out->data[0] = 0;
  return mlirLogicalResultIsSuccess(
      kind == EFFECTS    ? opfxReportEffects(op, NULL, take_summary, out)
      : kind == TEMPLATE ? opfxReportTemplate(op, NULL, buffer_add, out)
      : kind == LOWERED_TEMPLATE
          ? opfxReportTemplate(op, &options, buffer_add, out)
      : kind == CHECKS || kind == LOWERED_CHECKS
          ? opfxReportCheck(op, &options, take_remark, out)
      : kind == GRAPH ? opfxReportGraph(op, &options, take_graph, out)
                      : opfxReportExplain(op, &options, take_remark, out));
}

static MlirModule open_kernel(struct fixture *f) {
  fixture_open(f, false);
  CHECK(mlirLogicalResultIsSuccess(
      opfxDeclare(f->context, ref(declarations), ref("my.opfx"))));
  return opfxModuleCreateParse(f->context, ref(kernel), ref("k.mlir"));
}

static void a_report_is_whole_or_fails(void) {
  static const char *const expected[KINDS] = {"my.opfx:2",
                                              "# my.log(val) -> res : unknown",
                                              "writes %n, which may alias %m",
                                              "removed",
                                              "use-after-free",
                                              "%n ~ %m",
                                              "frees operand 0",
                                              "leaves it as it is"};
  static struct fixture f;
  static struct chars whole, out;
  MlirModule module = open_kernel(&f);
  MlirOperation op = mlirModuleGetOperation(module);
  for (enum kind kind = 0; kind < KINDS; kind++) {
    CHECK(report(kind, op, &whole));
    CHECK_CONTAINS(whole.data, expected[kind]);
    bool pending = false;
    for (long nth = 1; !pending; nth++) {
      fixture_clear_log(&f);
      mem_fail_nth(nth);
      bool succeeded = report(kind, op, &out);
      pending = mem_failure_pending();
      mem_fail_nth(0);
      if (succeeded)
        CHECK(!strcmp(out.data, whole.data));
      else
        CHECK_CONTAINS(f.log.data, "out of memory");
    }
  }
  CHECK_EQ(count_ops(module, "my.note"), 1);
  mlirModuleDestroy(module);
  fixture_close(&f);
}

static void options_of_the_first_release_still_do(void) {
  static struct fixture f;
  static struct chars out;
  MlirModule module = open_kernel(&f);
  OpfxReportOptions options = {.size = offsetof(OpfxReportOptions, file),
                               .lowering = lower};
  CHECK(mlirLogicalResultIsSuccess(opfxReportCheck(
      mlirModuleGetOperation(module), &options, take_remark, &out)));
  CHECK(strstr(out.data, "use-after-free") && !strstr(out.data, "checked"));
  mlirModuleDestroy(module);
  fixture_close(&f);
}

static void misuse_is_refused(void) {
  static struct fixture f;
  static struct chars out;
  MlirModule module = open_kernel(&f);
  MlirOperation op = mlirModuleGetOperation(module);
  OpfxReportOptions options = {0};
  CHECK(mlirLogicalResultIsFailure(
      opfxReportCheck(op, &options, take_remark, &out)));
  CHECK_CONTAINS(f.log.data, "sizeof(OpfxReportOptions)");
  options = (OpfxReportOptions){.size = sizeof options, .maxNodes = -1};
  CHECK(mlirLogicalResultIsFailure(
      opfxReportGraph(op, &options, take_graph, &out)));
  CHECK_CONTAINS(f.log.data, "negative");
  CHECK(mlirLogicalResultIsFailure(opfxReportExplain(op, NULL, NULL, NULL)));
  CHECK_CONTAINS(f.log.data, "callback of a report is null");
  CHECK_EQ(out.length, 0);
  mlirModuleDestroy(module);
  fixture_close(&f);
}

/// The root need not be isolated, or have a region.
static void any_op_is_a_root(void) {
  static struct fixture f;
  static struct chars out;
  static const char *const names[] = {"func.func", "affine.for", "my.log",
                                      "my.free", "cf.br"};
  MlirModule module = open_kernel(&f);
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    for (enum kind kind = 0; kind < KINDS; kind++)
      CHECK(report(kind, find_op(module, names[i]), &out));
  mlirModuleDestroy(module);
  fixture_close(&f);
}

static void utf16_parses_or_runs_out_of_memory(void) {
  static const char bytes[] = "\xFF\xFEm\0o\0d\0u\0l\0e\0{\0}\0";
  MlirStringRef wide = {bytes, sizeof bytes - 1};
  static struct fixture f;
  static struct chars text;
  fixture_open(&f, false);
  mem_fail_nth(1);
  CHECK(!opfxModuleCreateParse(f.context, wide, ref("k.mlir")).ptr);
  CHECK_CONTAINS(f.log.data, "out of memory");
  mem_fail_nth(1);
  CHECK(mlirLogicalResultIsFailure(opfxSourceDecode(wide, buffer_add, &text)));

  CHECK(mlirLogicalResultIsSuccess(opfxSourceDecode(wide, buffer_add, &text)));
  CHECK(!strcmp(text.data, "module{}"));
  MlirModule module = opfxModuleCreateParse(f.context, wide, ref("k.mlir"));
  CHECK(module.ptr);
  mlirModuleDestroy(module);
  fixture_close(&f);
}

int main(void) {
  RUN(a_report_is_whole_or_fails);
  RUN(options_of_the_first_release_still_do);
  RUN(misuse_is_refused);
  RUN(any_op_is_a_root);
  RUN(utf16_parses_or_runs_out_of_memory);
}
