// Reading and writing what MLIR does not know through the C API, also with each
// of opfx's allocations failing in turn.

#include "fixture.h"

#include "bridge/opaque.h"
#include "mlir-c/Opfx/IR.h"
#include "support/memory.h"

static const char text[] =
    "#near = #q.space<near>\n"
    "\"builtin.module\"() <{newer = 1 : i8}> ({\n"
    "  %0 = \"q.make\"() {a = #q.in<#near>, b = #arith.newer<1>, c = token} : "
    "() "
    "-> memref<f32, #near>\n"
    "  %1 = \"memref.load\"(%0) <{newer}> : (memref<f32, #near>) -> f32\n"
    "}) : () -> ()\n"
    "\n"
    "{-#\n"
    "  dialect_resources: {\n"
    "    q: {\n"
    "      blob: \"0x0400000001\"\n"
    "    }\n"
    "  }\n"
    "#-}\n";

static MlirOperation root_of(MlirModule module) {
  return mlirModuleGetOperation(module);
}

/// Text to bytecode and back to text; false if a step failed.
static bool round_trip(struct fixture *f, struct chars *printed) {
  struct chars bytecode = {0};
  MlirModule module = opfxModuleCreateParse(f->context, ref(text), ref("k"));
  if (!module.ptr)
    return false;
  MlirLogicalResult result =
      opfxOperationWriteBytecode(root_of(module), -1, buffer_add, &bytecode);
  mlirModuleDestroy(module);
  if (mlirLogicalResultIsFailure(result))
    return false;
  module = opfxModuleCreateParse(
      f->context, mlirStringRefCreate(bytecode.data, bytecode.length),
      ref("k"));
  if (!module.ptr)
    return false;
  result = opfxOperationPrint(root_of(module), (MlirOpPrintingFlags){NULL},
                              buffer_add, printed);
  mlirModuleDestroy(module);
  return mlirLogicalResultIsSuccess(result);
}

static void all_comes_back_or_it_is_an_error(void) {
  struct fixture f;
  fixture_open(&f, false);
  for (long nth = 1, failed = true; failed; nth++) {
    struct chars printed = {0};
    fixture_clear_log(&f);
    mem_fail_nth(nth);
    bool done = round_trip(&f, &printed);
    failed = !mem_failure_pending();
    mem_fail_nth(0);
    CHECK(done != failed);
    CHECK_CONTAINS(done ? printed.data : f.log.data,
                   done ? text : "out of memory");
  }
  fixture_close(&f);
}

static void which_ops_are_opaque(void) {
  struct fixture f;
  fixture_open(&f, false);
  MlirModule module = opfxModuleCreateParse(f.context, ref(text), ref("k"));
  MlirModule plain = parse(&f, "\"builtin.module\"() ({ ^entry: }) : () -> ()");
  MlirOperation make = mlirBlockGetFirstOperation(mlirModuleGetBody(module));
  MlirOperation copy = mlirOperationClone(root_of(module));
  CHECK(bridge_op_is_opaque(root_of(module)) && bridge_op_is_opaque(copy));
  CHECK(bridge_op_is_opaque(mlirOperationGetNextInBlock(make)));
  CHECK(!bridge_op_is_opaque(make) && !bridge_op_is_opaque(root_of(plain)));
  mlirModuleDestroy(module);
  struct chars printed = {0};
  opfxOperationPrint(copy, (MlirOpPrintingFlags){NULL}, buffer_add, &printed);
  CHECK_CONTAINS(printed.data, text);
  mlirOperationDestroy(copy);
  mlirModuleDestroy(plain);
  fixture_close(&f);
}

/// In a block of its own, so that a sanitizer sees a read past the end.
static void text_that_is_cut_short(void) {
  struct fixture f;
  fixture_open(&f, false);
  for (size_t length = 1; length < strlen(text); length++) {
    char *part = malloc(length);
    memcpy(part, text, length);
    fixture_clear_log(&f);
    MlirModule module = opfxModuleCreateParse(
        f.context, mlirStringRefCreate(part, length), ref("k"));
    CHECK_EQ(f.errors > 0, !module.ptr);
    if (module.ptr)
      mlirModuleDestroy(module);
    free(part);
  }
  fixture_close(&f);
}

int main(void) {
  RUN(all_comes_back_or_it_is_an_error);
  RUN(which_ops_are_opaque);
  RUN(text_that_is_cut_short);
}
