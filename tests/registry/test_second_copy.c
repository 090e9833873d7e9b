// A context from a second copy of MLIR, in a namespace of the dynamic loader.

#include "fixture.h"

#include "mlir-c/Opfx/Declare.h"
#include "mlir-c/Opfx/Passes.h"
#include "mlir-c/Opfx/Query.h"
#include "mlir-c/Opfx/Registry.h"

#include <dlfcn.h>
#include <unistd.h>

enum { SKIP = 77 };

static void *copy;

/// The second copy's function of that name.
#define OTHER(name) (__extension__(__typeof__(&(name))) dlsym(copy, #name))

static void count(void *calls) { ++*(int *)calls; }

static void no_effects(MlirOperation op,
                       MlirMemoryEffectInstancesCallback callback, void *data,
                       void *calls) {
  (void)op, (void)callback, (void)data, (void)calls;
}

static bool refused(MlirLogicalResult result) {
  return mlirLogicalResultIsFailure(result);
}

int main(void) {
  // A sanitizer's runtime cannot be loaded twice.
  if (dlsym(RTLD_DEFAULT, "__sanitizer_print_stack_trace"))
    return SKIP;
  Dl_info library;
  CHECK(dladdr(dlsym(RTLD_DEFAULT, "opfxAttach"), &library));
  copy = dlmopen(LM_ID_NEWLM, library.dli_fname, RTLD_LAZY);
  if (!copy)
    return SKIP;
  MlirContext context = OTHER(mlirContextCreateWithThreading)(false);
  MlirModule module = OTHER(mlirModuleCreateParse)(context, ref("module {}"));
  MlirOperation op = OTHER(mlirModuleGetOperation)(module);

  FILE *said = tmpfile();
  int errors = dup(STDERR_FILENO);
  CHECK(said && errors >= 0 && dup2(fileno(said), STDERR_FILENO) >= 0);
  int calls = 0;
  MlirMemoryEffectsOpInterfaceCallbacks callbacks = {count, count, no_effects,
                                                     &calls};
  MlirStringRef name = ref("my.op");
  mlirMemoryEffectsOpInterfaceAttachFallbackModel(context, name, callbacks);
  bool all_refused =
      refused(opfxMemoryEffectsAttach(context, name, callbacks, NULL)) &&
      refused(opfxDetach(context, name, opfxMemoryEffectsInterfaceGet())) &&
      refused(opfxTraitsSet(context, name, OpfxTraitGraph)) &&
      refused(opfxDeclare(context, ref("my.op : pure"), name)) &&
      refused(opfxLoad(context, ref("tests/cases/my.opfx"))) &&
      refused(opfxLoadIRDL(module)) && refused(opfxOperationVerify(op)) &&
      refused(opfxOptimize(op)) &&
      opfxMemoryEffectsQuery(op, NULL, NULL) == OpfxOutcomeFailed &&
      opfxSpeculatabilityQuery(op, NULL) == OpfxOutcomeFailed;
  CHECK(dup2(errors, STDERR_FILENO) >= 0);
  CHECK(all_refused);
  CHECK(calls == 2);

  char line[256] = "";
  CHECK(!fseek(said, 0, SEEK_SET) && fgets(line, sizeof line, said));
  CHECK(strstr(line, "another copy of MLIR"));
  CHECK(!fclose(said));

  // The context is as good as it was, to its own copy.
  CHECK(!refused(OTHER(opfxDeclare)(context, ref("my.op : pure"), name)));
  OTHER(mlirModuleDestroy)(module);
  OTHER(mlirContextDestroy)(context);
  return 0;
}
