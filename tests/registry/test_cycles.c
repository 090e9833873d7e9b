// 10,000 contexts, each created, described, optimised and destroyed, leave the
// heap as they found it.

#include "machine.h"

#include "mlir-c/Dialect/Arith.h"
#include "mlir-c/Dialect/Func.h"
#include "mlir-c/Dialect/SCF.h"
#include "mlir-c/Opfx/Declare.h"
#include "mlir-c/Opfx/Passes.h"

#include <malloc.h>

// The C API inside upstream's Python bindings lacks these two.
#pragma weak mlirGetDialectHandle__arith__
#pragma weak mlirGetDialectHandle__scf__

// Null unless a sanitizer has replaced malloc.
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
__attribute__((weak)) size_t __sanitizer_get_current_allocated_bytes(void);

static size_t bytes_in_use(void) {
  if (__sanitizer_get_current_allocated_bytes)
    return __sanitizer_get_current_allocated_bytes();
  struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

static void destruct(void *count) { ++*(int *)count; }

static void cycle(MlirDialectRegistry dialects, int *destructed) {
  MlirContext context = mlirContextCreateWithRegistry(dialects, false);
  CHECK(mlirLogicalResultIsSuccess(
      opfxDeclare(context, ref(kernel_declarations), ref("kernel.opfx"))));
  MlirMemoryEffectsOpInterfaceCallbacks callbacks = {
      NULL, destruct, kernel_effects, destructed};
  OpfxAttachOptions cached = {.size = sizeof cached, .cache = true};
  CHECK(mlirLogicalResultIsSuccess(
      opfxMemoryEffectsAttach(context, ref("my.sum"), callbacks, &cached)));
  CHECK(mlirLogicalResultIsSuccess(
      opfxMemoryEffectsAttach(context, ref("my.bump"), callbacks, NULL)));
  MlirModule module = mlirModuleCreateParse(context, ref(kernel));
  CHECK(!mlirModuleIsNull(module));
  CHECK(
      mlirLogicalResultIsSuccess(opfxOptimize(mlirModuleGetOperation(module))));
  CHECK(is_optimized(module));
  mlirModuleDestroy(module);
  mlirContextDestroy(context);
}

static void memory_stays_flat(void) {
  // The sanitizers are slow, and find even one lost block by themselves.
  const int warm_up = 100;
  const int cycles = __sanitizer_get_current_allocated_bytes ? 1000 : 10000;
  MlirDialectRegistry dialects = mlirDialectRegistryCreate();
  mlirDialectHandleInsertDialect(mlirGetDialectHandle__arith__(), dialects);
  mlirDialectHandleInsertDialect(mlirGetDialectHandle__func__(), dialects);
  mlirDialectHandleInsertDialect(mlirGetDialectHandle__scf__(), dialects);
  int destructed = 0;
  for (int i = 0; i < warm_up; i++)
    cycle(dialects, &destructed);
  size_t before = bytes_in_use();
  for (int i = 0; i < cycles; i++)
    cycle(dialects, &destructed);
  size_t after = bytes_in_use();
  (void)printf("%zu bytes before, %zu after\n", before, after);
  // malloc counts its cache of free blocks as in use, and that fills slowly, up
  // to 240 KB. Its smallest block has 32 bytes, so losing one a cycle shows.
  CHECK(after < before + (24 * (size_t)cycles));
  CHECK_EQ(destructed, 2 * (warm_up + cycles));
  mlirDialectRegistryDestroy(dialects);
}

int main(void) {
  if (!mlirGetDialectHandle__arith__ || !mlirGetDialectHandle__scf__)
    return 77; // skipped
  RUN(memory_stays_flat);
  return 0;
}
