// The sizes and strides of types, with and without a data layout.

#include "fixture.h"

#include "bridge/layout.h"
#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/Opfx/IR.h"

#define SPEC(entries) "dlti.dl_spec = #dlti.dl_spec<" entries ">"
#define ENTRY(type, count, bits)                                               \
  "#dlti.dl_entry<" type ", dense<" bits "> : vector<" #count "xi64>>"
#define NARROW_SPEC                                                            \
  SPEC(ENTRY("!llvm.ptr", 4, "32") ", " ENTRY("i64", 2, "[32, 64]"))
#define STRING(text) "llvm.data_layout = \"" text "\""
#define PAIR "!llvm.struct<(i32, i64)>"

static const struct {
  const char *layout, *type;
  int64_t size, stride;
} rows[] = {
    {"", "i1", 1, 1},
    {"", "i24", 3, 4},
    {"", "i64", 8, 8},
    {"", "i128", 16, 16},
    {"", "i192", 24, 0},
    {"", "bf16", 2, 2},
    {"", "f80", 10, 16},
    {"", "tf32", 0, 0},
    {"", "complex<f64>", 16, 16},
    {"", "index", 0, 0},
    {"", "vector<f32>", 4, 4},
    {"", "vector<3xf32>", 12, 16},
    {"", "vector<3x4xf32>", 48, 48},
    {"", "vector<4x3xf32>", 0, 0},
    {"", "vector<8xi1>", 0, 0},
    {"", "vector<2xi24>", 0, 0},
    {"", "vector<[4]xf32>", 0, 0},
    {"", "memref<4xf32>", 0, 0},
    {"", "!q.thing", 0, 0},
    {"", "!llvm.ptr", 8, 8},
    {"", "!llvm.ptr<3>", 0, 0},
    {"", PAIR, 16, 16},
    {"", "!llvm.struct<(i64, i8)>", 16, 16},
    {"", "!llvm.struct<packed (i8, i64)>", 9, 9},
    {"", "!llvm.struct<(i8, array<0 x i32>)>", 4, 4},
    {"", "!llvm.struct<(i64, i64, i128)>", 32, 32},
    {"", "!llvm.struct<(i64, i128)>", 0, 0},
    {"", "!llvm.struct<\"hidden\", opaque>", 0, 0},
    {"", "!llvm.array<5 x i24>", 20, 20},
    {"", "!llvm.array<4000000000 x array<4000000000 x i64>>", 0, 0},
    {NARROW_SPEC, "!llvm.ptr", 4, 4},
    {NARROW_SPEC, "!llvm.ptr<1>", 4, 4},
    {NARROW_SPEC, PAIR, 12, 12},
    {NARROW_SPEC, "!llvm.struct<(i32, f64)>", 0, 0},
    {SPEC("#dlti.dl_entry<index, 32>"), "index", 4, 4},
    {SPEC("#dlti.dl_entry<index, 32>"), PAIR, 16, 16},
    {"dlti.dl_spec = #q.spec", PAIR, 0, 0},
    {STRING("e-p3:32:32-i128:128"), "!llvm.ptr<3>", 4, 4},
    {STRING("e-p3:32:32-i128:128"), "!llvm.struct<(i64, i128)>", 32, 32},
    {STRING("e-p:32:32-f80:32-a:0:32"), "!llvm.struct<(f80)>", 12, 12},
    {STRING("a:64"), "!llvm.struct<(i8)>", 0, 0},
    {STRING("p7:160:256:256:32"), "!llvm.ptr<7>", 0, 0},
    {STRING("i64:x"), "i64", 8, 0},
    {STRING("i64:64") ", " NARROW_SPEC, PAIR, 16, 16},
};

static MlirModule read_text(struct fixture *f, const char *text) {
  MlirModule module = opfxModuleCreateParse(f->context, ref(text), ref("t"));
  if (!module.ptr)
    check_failed(__FILE__, __LINE__, f->log.data);
  return module;
}

static MlirType made_type(MlirModule module) {
  return mlirValueGetType(mlirOperationGetResult(find_op(module, "q.make"), 0));
}

static void sizes_follow_the_layout(void) {
  struct fixture f;
  fixture_open(&f, false);
  for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
    char text[1024];
    (void)snprintf(text, sizeof text,
                   "module attributes {%s} { func.func @f() {\n"
                   "  %%0 = \"q.make\"() : () -> %s\n  return\n} }",
                   rows[i].layout, rows[i].type);
    MlirModule module = read_text(&f, text);
    MlirOperation at = find_op(module, "q.make");
    check_equal(__FILE__, __LINE__, text,
                bridge_type_size(at, made_type(module)), rows[i].size);
    check_equal(__FILE__, __LINE__, text,
                bridge_type_stride(at, made_type(module)), rows[i].stride);
    mlirModuleDestroy(module);
  }
  fixture_close(&f);
}

static void a_device_does_not_take_its_hosts_layout(void) {
  struct fixture f;
  fixture_open(&f, false);
  MlirModule module = read_text(
      &f, "module attributes {" NARROW_SPEC "} { gpu.module @device {\n"
          "  %0 = \"q.make\"() : () -> !llvm.ptr<3>\n} }");
  MlirType pointer = made_type(module);
  CHECK_EQ(bridge_type_size(mlirModuleGetOperation(module), pointer), 4);
  CHECK_EQ(bridge_type_size(find_op(module, "q.make"), pointer), 0);
  mlirModuleDestroy(module);
  fixture_close(&f);
}

static void only_known_layouts_and_spaces_are_plain(void) {
  static const struct {
    const char *type;
    bool is_plain;
  } types[] = {{"!q.thing", true},
               {"memref<4xf32, strided<[?], offset: ?>, 3>", true},
               {"memref<4xf32, affine_map<(i) -> (i mod 2)>>", true},
               {"memref<*xf32, #gpu.address_space<global>>", true},
               {"memref<*xf32, #q.space>", false},
               {"memref<4xf32, #q.space>", false},
               {"memref<4xf32, #q.layout, 1>", false}};
  struct fixture f;
  fixture_open(&f, false);
  for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
    char text[256];
    (void)snprintf(text, sizeof text, "%%0 = \"q.make\"() : () -> %s",
                   types[i].type);
    MlirModule module = read_text(&f, text);
    check_equal(__FILE__, __LINE__, text,
                bridge_has_plain_layout(made_type(module)), types[i].is_plain);
    mlirModuleDestroy(module);
  }
  CHECK(bridge_is_foreign_attribute(
      mlirAttributeParseGet(f.context, ref("#q.space"))));
  CHECK(!bridge_is_foreign_attribute(mlirUnitAttrGet(f.context)));
  CHECK(!bridge_is_foreign_attribute(mlirAttributeGetNull()));
  fixture_close(&f);
}

int main(void) {
  RUN(sizes_follow_the_layout);
  RUN(a_device_does_not_take_its_hosts_layout);
  RUN(only_known_layouts_and_spaces_are_plain);
}
