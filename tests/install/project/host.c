// A program outside the tree. It prints what is left of a function after opfx
// has optimised it with one declared op and one described by a callback.

#include "mlir-c/Dialect/Func.h"
#include "mlir-c/Interfaces.h"
#include "mlir-c/Opfx/Declare.h"
#include "mlir-c/Opfx/Passes.h"

#include <stdio.h>
#include <stdlib.h>

// opfx has private functions of these names; neither side may see the other's.
void arena_alloc(void) { abort(); }
void mem_alloc(void) { abort(); }

static void no_effects(MlirOperation op, MlirMemoryEffectInstancesCallback add,
                       void *sink, void *user) {}

static void print(MlirStringRef text, void *stream) {
  fwrite(text.data, 1, text.length, stream);
}

#define REF mlirStringRefCreateFromCString

int main(void) {
  MlirContext context = mlirContextCreate();
  mlirContextSetAllowUnregisteredDialects(context, true);
  mlirDialectHandleLoadDialect(mlirGetDialectHandle__func__(), context);

  mlirMemoryEffectsOpInterfaceAttachFallbackModel(
      context, REF("my.unused"),
      (MlirMemoryEffectsOpInterfaceCallbacks){.getEffects = no_effects});
  if (mlirLogicalResultIsFailure(opfxDeclare(
          context, REF("my.add : pure\nmy.ret : pure, terminator"), REF(""))))
    return 1;

  MlirModule module = mlirModuleCreateParse(
      context, REF("func.func @f(%x: i32) {\n"
                   "  %a = \"my.add\"(%x, %x) : (i32, i32) -> i32\n"
                   "  %b = \"my.add\"(%x, %x) : (i32, i32) -> i32\n"
                   "  %c = \"my.unused\"() : () -> i32\n"
                   "  \"my.ret\"(%a, %b) : (i32, i32) -> ()\n"
                   "}"));
  if (mlirModuleIsNull(module) ||
      mlirLogicalResultIsFailure(opfxOptimize(mlirModuleGetOperation(module))))
    return 1;
  mlirOperationPrint(mlirModuleGetOperation(module), print, stdout);
  mlirModuleDestroy(module);
  mlirContextDestroy(context);
  return 0;
}
