// What the pass opfx-attach does.

#include "mlir-c/Opfx/Declare.h"

#include "mlir-c/Opfx/Run.h"
#include "registry/registry.h"

#include <pthread.h>
#include <stdio.h>

static void print(MlirStringRef part, void *user) {
  (void)user;
  if (part.length)
    (void)fwrite(part.data, 1, part.length, stderr);
}

/// The host's handler would quote the source line a second time, and in the
/// bytes of the file's own encoding.
static MlirLogicalResult print_error(MlirDiagnostic diagnostic, void *user) {
  (void)user;
  if (mlirDiagnosticGetSeverity(diagnostic) != MlirDiagnosticError ||
      mlirDiagnosticGetNumNotes(diagnostic))
    return mlirLogicalResultFailure();
  struct position place =
      bridge_location_position(mlirDiagnosticGetLocation(diagnostic));
  if (place.file.data)
    (void)fprintf(stderr, "%.*s:%u:%u: ", STR_ARG(place.file), place.line,
                  place.column);
  print(STR("error: "), NULL);
  mlirDiagnosticPrint(diagnostic, print, NULL);
  print(STR("\n"), NULL);
  return mlirLogicalResultSuccess();
}

static bool load(MlirContext context, const MlirStringRef *paths,
                 size_t count) {
  if (!context_fits(context))
    return false;
  MlirDiagnosticHandlerID handler =
      mlirContextAttachDiagnosticHandler(context, print_error, NULL, NULL);
  bool ok = count > 0;
  if (!ok)
    emit_error(mlirLocationUnknownGet(context),
               "opfx-attach needs a file, as in opfx-attach{file=my.opfx}");
  for (size_t i = 0; ok && i < count; i++)
    ok = mlirLogicalResultIsSuccess(opfxLoad(context, paths[i]));
  mlirContextDetachDiagnosticHandler(context, handler);
  return ok;
}

/// The host verified the IR before its ops were described.
static bool verify(MlirOperation op) {
  return mlirLogicalResultIsSuccess(opfxOperationVerify(op));
}

static void register_once(void) {
  static const struct attach_pass_hooks hooks = {load, verify};
  bridge_register_attach_pass(&hooks);
}

void opfxRegisterAttachPass(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, register_once);
}
