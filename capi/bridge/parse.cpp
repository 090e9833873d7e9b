#include "bridge/parse.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "llvm/Support/SourceMgr.h"

#include <dlfcn.h>

using namespace mlir;

namespace {

struct Nested {
  Operation *op;
  size_t depth;
};

/// Every op in `top`, outermost first. MLIR's own walk recurses.
std::vector<Nested> flatten(Block &top) {
  std::vector<Nested> ops;
  for (Operation &op : top)
    ops.push_back({&op, 0});
  for (size_t i = 0; i < ops.size(); i++)
    for (Region &region : ops[i].op->getRegions())
      for (Block &block : region)
        for (Operation &op : block)
          ops.push_back({&op, ops[i].depth + 1});
  return ops;
}

/// Destroys `ops` from the inside, since destroying an outer one recurses.
void dismantle(const std::vector<Nested> &ops) {
  for (const Nested &nested : llvm::reverse(ops)) {
    nested.op->dropAllDefinedValueUses();
    nested.op->erase();
  }
}

ModuleOp wrapInModule(Block &top, Location location) {
  ModuleOp module;
  if (llvm::hasSingleElement(top))
    module = dyn_cast<ModuleOp>(top.front());
  if (module) {
    module->remove();
    return module;
  }
  module = ModuleOp::create(location);
  Block *body = module.getBody();
  body->getOperations().splice(body->begin(), top.getOperations());
  return module;
}

/// The plugin entry point called `name`, or null.
template <typename Info> auto findEntry(void *library, const char *name) {
  return reinterpret_cast<Info (*)()>(dlsym(library, name));
}

} // namespace

MlirModule bridge_parse(MlirContext context, MlirStringRef source,
                        MlirStringRef name, size_t max_depth) {
  // The lexer needs a zero byte at the end, and bytecode needs alignment.
  auto buffer = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
      source.length, unwrap(name), llvm::Align(4096));
  if (!buffer) {
    emitError(UnknownLoc::get(unwrap(context)), "out of memory");
    return {nullptr};
  }
  llvm::copy(unwrap(source), buffer->getBufferStart());
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(buffer), llvm::SMLoc());

  Block top;
  LocationAttr location;
  ParserConfig config(unwrap(context), /*verifyAfterParse=*/false);
  if (failed(parseSourceFile(sources, &top, config, &location)))
    return {nullptr};

  // The bytecode reader takes any depth, but nothing after it does.
  if (unwrap(source).starts_with("ML\xefR")) {
    std::vector<Nested> ops = flatten(top);
    if (!ops.empty() && ops.back().depth > max_depth + 1) {
      emitError(location) << "nested more than " << max_depth << " deep";
      dismantle(ops);
      return {nullptr};
    }
  }
  return wrap(wrapInModule(top, location));
}

// MLIR's own loader is in a library that not every build of MLIR ships.
bool bridge_load_dialect_plugin(MlirContext context, MlirStringRef path) {
  StringRef name = unwrap(path);
  auto refuse = [&] {
    return emitError(UnknownLoc::get(unwrap(context)))
           << "cannot load the dialect plugin '" << name << "': ";
  };
  // A plugin leaves MLIR's symbols to its program, in which Python has kept
  // them out of sight.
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
