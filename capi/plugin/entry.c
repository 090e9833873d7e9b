// The entry of the pass plugin for mlir-opt. All else is in libopfx, so that a
// shared library that the plugin loads uses the same copy.

#include "mlir-c/Opfx/Declare.h"
#include "mlir-c/Opfx/Passes.h"
#include "mlir-c/Opfx/Report.h"

/// MLIR's PassPluginLibraryInfo.
struct plugin_info {
  uint32_t api_version;
  const char *name, *version;
  void (*register_passes)(void);
};

static void register_passes(void) {
  opfxRegisterPasses();
  opfxRegisterAttachPass();
  opfxRegisterCheckPass();
}

MLIR_CAPI_EXPORTED struct plugin_info mlirGetPassPluginInfo(void);

struct plugin_info mlirGetPassPluginInfo(void) {
  return (struct plugin_info){1, "opfx", OPFX_VERSION, register_passes};
}
