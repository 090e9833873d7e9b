#include "bridge/dialect_plugin.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/AsmState.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"

#include <dlfcn.h>

using namespace mlir;

/// The plugin entry point called `name`, or null.
template <typename Info>
static auto findEntry(void *library, const char *name) {
  return reinterpret_cast<Info (*)()>(dlsym(library, name));
}

// MLIR's own loader is in a library that not every build of MLIR ships.
bool bridge_load_dialect_plugin(MlirContext context, MlirStringRef path) {
  StringRef name = unwrap(path);
  auto refuse = [&] {
    return emitError(UnknownLoc::get(unwrap(context)))
           << "cannot load the dialect plugin '" << name << "': ";
  };
  // A plugin expects to find MLIR's symbols in its program, but Python loads
  // MLIR with RTLD_LOCAL.
  Dl_info mlir;
  if (dladdr(reinterpret_cast<void *>(&registerAsmPrinterCLOptions), &mlir))
    dlopen(mlir.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
  // Without a slash, dlopen would not look in the working directory.
  std::string file = (name.contains('/') ? "" : "./") + name.str();
  void *library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!library) {
    refuse() << std::string(dlerror());
    return false;
  }
  auto entry =
      findEntry<DialectPluginLibraryInfo>(library, "mlirGetDialectPluginInfo");
  if (!entry) {
    refuse() << "it does not define mlirGetDialectPluginInfo";
    return false;
  }
  DialectPluginLibraryInfo info = entry();
  if (info.apiVersion != MLIR_PLUGIN_API_VERSION ||
      !info.registerDialectRegistryCallbacks) {
    refuse() << "it was built for another version of MLIR's plugin interface";
    return false;
  }

  DialectRegistry dialects;
  info.registerDialectRegistryCallbacks(&dialects);
  const DialectRegistry &known = unwrap(context)->getDialectRegistry();
  for (StringRef dialect : dialects.getDialectNames()) {
    if (unwrap(context)->getLoadedDialect(dialect) &&
        !known.getDialectAllocator(dialect)) {
      refuse() << "the dialect '" << dialect
               << "' is in use already; load the plugin first";
      return false;
    }
  }
  unwrap(context)->appendDialectRegistry(dialects);

  if (auto passEntry =
          findEntry<PassPluginLibraryInfo>(library, "mlirGetPassPluginInfo")) {
    PassPluginLibraryInfo passes = passEntry();
    if (passes.apiVersion == MLIR_PLUGIN_API_VERSION &&
        passes.registerPassRegistryCallbacks)
      passes.registerPassRegistryCallbacks();
  }
  return true;
}
