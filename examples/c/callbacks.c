// Describes a custom dialect with C callbacks, and lets MLIR's own passes
// optimise it.
//
//   cc examples/c/callbacks.c -o callbacks $(opfx config --cflags --libs)
//   ./callbacks examples/c/callbacks.mlir

#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/Interfaces.h"
#include "mlir-c/Opfx/IR.h"
#include "mlir-c/Opfx/Run.h"
#include "mlir-c/RegisterEverything.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PIPELINE                                                               \
  "builtin.module(func.func(cse,loop-invariant-code-motion,canonicalize))"

static MlirStringRef ref(const char *text) {
  return mlirStringRefCreateFromCString(text);
}

static bool name_starts_with(MlirOperation op, const char *prefix) {
  MlirStringRef name = mlirIdentifierStr(mlirOperationGetName(op));
  return name.length >= strlen(prefix) &&
         !memcmp(name.data, prefix, strlen(prefix));
}

static bool is_named(MlirOperation op, const char *name) {
  return mlirStringRefEqual(mlirIdentifierStr(mlirOperationGetName(op)),
                            ref(name));
}

//===----------------------------------------------------------------------===//
// The providers
//===----------------------------------------------------------------------===//

/// The one effect of an op that touches memory.
struct access {
  MlirMemoryEffect (*effect)(void);
  intptr_t operand;
};

/// `userData` is a struct access, or null for an op with no effects.
static void get_effects(MlirOperation op,
                        MlirMemoryEffectInstancesCallback report,
                        void *reportData, void *userData) {
  const struct access *access = userData;
  if (!access)
    return;
  MlirMemoryEffectInstance instance =
      mlirMemoryEffectInstanceCreateForOpOperand(
          access->effect(), mlirOperationGetOpOperand(op, access->operand),
          mlirAttributeGetNull(), 0, false,
          mlirSideEffectsDefaultResourceGet());
  report(1, &instance, reportData);
  mlirMemoryEffectInstanceDestroy(instance);
}

static MlirSpeculatability never_traps(MlirOperation op, void *userData) {
  return MlirSpeculatabilitySpeculatable;
}

/// An unsigned division is safe only if its divisor is a non-zero constant.
static MlirSpeculatability traps_on_zero(MlirOperation op, void *userData) {
  MlirValue divisor = mlirOperationGetOperand(op, 1);
  if (!mlirValueIsAOpResult(divisor) ||
      !is_named(mlirOpResultGetOwner(divisor), "arith.constant"))
    return MlirSpeculatabilityNotSpeculatable;
  MlirAttribute value = mlirOperationGetAttributeByName(
      mlirOpResultGetOwner(divisor), ref("value"));
  return mlirAttributeIsAInteger(value) && mlirIntegerAttrGetValueInt(value)
             ? MlirSpeculatabilitySpeculatable
             : MlirSpeculatabilityNotSpeculatable;
}

static void describe(MlirContext context, const char *name,
                     struct access *access,
                     MlirSpeculatability (*speculate)(MlirOperation, void *)) {
  mlirMemoryEffectsOpInterfaceAttachFallbackModel(
      context, ref(name),
      (MlirMemoryEffectsOpInterfaceCallbacks){.getEffects = get_effects,
                                              .userData = access});
  if (speculate)
    mlirConditionallySpeculatableOpInterfaceAttachFallbackModel(
        context, ref(name),
        (MlirConditionallySpeculatableOpInterfaceCallbacks){
            .getSpeculatability = speculate});
}

static void describe_dialect(MlirContext context) {
  static struct access load = {mlirMemoryEffectsReadGet, 0};
  static struct access store = {mlirMemoryEffectsWriteGet, 1};
  describe(context, "img.load", &load, NULL);
  describe(context, "img.store", &store, NULL);
  describe(context, "img.mul", NULL, never_traps);
  describe(context, "img.div", NULL, traps_on_zero);
}

//===----------------------------------------------------------------------===//
// The program
//===----------------------------------------------------------------------===//

static void write_to(MlirStringRef text, void *file) {
  (void)fwrite(text.data, 1, text.length, file);
}

static void show(const char *title, MlirOperation op) {
  printf("// %s\n", title);
  mlirOperationPrint(op, write_to, stdout);
  printf("\n");
}

static MlirWalkResult count_if_in_loop(MlirOperation op, void *count) {
  *(int *)count += name_starts_with(op, "img.") &&
                   is_named(mlirOperationGetParentOperation(op), "scf.for");
  return MlirWalkResultAdvance;
}

/// Returns how many of the dialect's ops are then in a loop; -1 on failure.
static int run_passes(MlirOperation op) {
  MlirPassManager passes = mlirPassManagerCreate(mlirOperationGetContext(op));
  bool ok =
      mlirLogicalResultIsSuccess(
          mlirParsePassPipeline(mlirPassManagerGetAsOpPassManager(passes),
                                ref(PIPELINE), write_to, stderr)) &&
      mlirLogicalResultIsSuccess(opfxPassManagerRunOnOp(passes, op, true));
  mlirPassManagerDestroy(passes);
  int count = 0;
  mlirOperationWalk(op, count_if_in_loop, &count, MlirWalkPreOrder);
  return ok ? count : -1;
}

static bool demonstrate(MlirModule module) {
  MlirOperation op = mlirModuleGetOperation(module);
  if (mlirLogicalResultIsFailure(opfxOperationVerify(op)))
    return false;
  show("Before", op);
  int unaided = run_passes(op);

  describe_dialect(mlirModuleGetContext(module));
  int aided = run_passes(op);
  if (unaided < 0 || aided < 0)
    return false;
  show("After " PIPELINE, op);
  printf("// Ops per pixel: %d with MLIR alone, %d once it knows their "
         "effects\n",
         unaided, aided);
  return true;
}

static MlirModule parse_file(MlirContext context, const char *path) {
  MlirModule module = {NULL};
  FILE *file = fopen(path, "rb");
  long size = file && !fseek(file, 0, SEEK_END) ? ftell(file) : -1;
  char *text = size >= 0 && !fseek(file, 0, SEEK_SET) ? malloc(size + 1) : NULL;
  if (text && fread(text, 1, size, file) == (size_t)size)
    module = opfxModuleCreateParse(context, mlirStringRefCreate(text, size),
                                   ref(path));
  else
    perror(path);
  free(text);
  if (file)
    (void)fclose(file);
  return module;
}

int main(int argc, char **argv) {
  mlirRegisterAllPasses();
  MlirDialectRegistry dialects = mlirDialectRegistryCreate();
  mlirRegisterAllDialects(dialects);
  MlirContext context = mlirContextCreateWithRegistry(dialects, true);
  mlirDialectRegistryDestroy(dialects);
  mlirContextSetAllowUnregisteredDialects(context, true);

  MlirModule module =
      parse_file(context, argc > 1 ? argv[1] : "examples/c/callbacks.mlir");
  bool ok = !mlirModuleIsNull(module) && demonstrate(module);
  if (!mlirModuleIsNull(module))
    mlirModuleDestroy(module);
  mlirContextDestroy(context);
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
