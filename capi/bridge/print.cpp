#include "bridge/print.h"

#include "bridge/kept.hpp"
#include "bridge/ops.h"

#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/Bytecode/Encoding.h"
#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/CAPI/Utils.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OpImplementation.h"

using namespace opfx;

namespace {

constexpr StringLiteral ENVELOPE = "opfx.envelope";

/// Those of the module that `op` was read in.
Extras extrasOfFile(Operation *op) {
  while (op->getParentOp())
    op = op->getParentOp();
  return extrasOf(op);
}

/// MLIR prints resources only after a top-level op, and not in local scope.
std::string resourcesOf(AsmState &printed, MLIRContext *context,
                        FallbackAsmResourceMap *external) {
  OwningOpRef<ModuleOp> empty = ModuleOp::create(UnknownLoc::get(context));
  AsmState state(*empty, OpPrintingFlags().assumeVerified(), nullptr, external);
  state.getDialectResources() = printed.getDialectResources();
  std::string text;
  llvm::raw_string_ostream out(text);
  empty->print(out, state);
  size_t start = text.find("\n{-#");
  return start == std::string::npos ? "" : text.substr(start);
}

/// An op with properties that are not among its attributes too; or null.
Operation *findHiddenProperties(Operation *root) {
  Operation *found = nullptr;
  root->walk([&](Operation *op) {
    bool native = bridge_op_info(wrap(op)).origin == ORIGIN_CPP &&
                  !extrasOf(op).properties;
    if (native || !op->getPropertiesStorageSize() ||
        !op->getPropertiesAsAttribute())
      return WalkResult::advance();
    found = op;
    return WalkResult::interrupt();
  });
  return found;
}

} // namespace

bool bridge_needs_text(MlirOperation op) {
  return extrasOfFile(unwrap(op)).needsText;
}

bool bridge_may_misplace_aliases(MlirOperation op, MlirOpPrintingFlags flags) {
  return flags.ptr && unwrap(flags)->shouldPrintDebugInfo() &&
         !unwrap(flags)->shouldUseLocalScope() && !unwrap(op)->getParentOp() &&
         findHiddenProperties(unwrap(op));
}

void bridge_print(MlirOperation op, MlirOpPrintingFlags flags, bool resources,
                  MlirStringCallback callback, void *user) {
  Operation *operation = unwrap(op);
  Extras file = extrasOfFile(operation);
  OpPrintingFlags options = flags.ptr ? *unwrap(flags) : OpPrintingFlags();
  if (file.needsGenericForm)
    options.printGenericOpForm();
  mlir::detail::CallbackOstream out(callback, user);
  if (!resources)
    return operation->print(out, options);

  bool isFile = !operation->getParentOp() && !options.shouldUseLocalScope();
  AsmState state(operation, options, nullptr, file.externalResources.get());
  operation->print(out, state);
  if (!isFile)
    out << resourcesOf(state, operation->getContext(),
                       file.externalResources.get());
  if (file.resources)
    out << "\n" << file.resources.getValue();
}

bool bridge_write_bytecode(MlirOperation op, int64_t version,
                           MlirStringCallback callback, void *user) {
  Operation *operation = unwrap(op);
  if (version >= 0 && version < bytecode::kNativePropertiesEncoding)
    if (Operation *unwritable = findHiddenProperties(operation)) {
      emitError(unwritable->getLoc())
          << "version " << version << " of the bytecode cannot hold the "
          << "properties of '" << unwritable->getName() << "'";
      return false;
    }
  BytecodeWriterConfig config;
  if (version >= 0)
    config.setDesiredBytecodeVersion(version);
  Extras extras = extrasOf(operation);
  if (extras.externalResources)
    config.attachFallbackResourcePrinter(*extras.externalResources);
  mlir::detail::CallbackOstream out(callback, user);
  return succeeded(writeBytecodeToFile(operation, out, config));
}

bool bridge_write_envelope(MlirOperation op, MlirStringRef text,
                           int64_t version, MlirStringCallback callback,
                           void *user) {
  // In the op's own context the text would stay for good.
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.allowUnregisteredDialects();
  ScopedDiagnosticHandler forward(&context, [&](Diagnostic &diagnostic) {
    emitError(unwrap(op)->getLoc(), diagnostic.str());
  });
  OperationState state(UnknownLoc::get(&context), ENVELOPE);
  state.addAttribute("text", StringAttr::get(&context, unwrap(text)));
  OwningOpRef<ModuleOp> module = ModuleOp::create(state.location);
  module->push_back(Operation::create(state));
  return bridge_write_bytecode(wrap(module->getOperation()), version, callback,
                               user);
}

MlirStringRef bridge_open_envelope(MlirModule module) {
  Operation *root = unwrap(module);
  if (root->getNumRegions() != 1 ||
      !llvm::hasSingleElement(root->getRegion(0).getOps()))
    return {};
  Operation &op = *root->getRegion(0).op_begin();
  auto text = op.getAttrOfType<StringAttr>("text");
  return text && op.getName().getStringRef() == ENVELOPE ? wrap(text.getValue())
                                                         : MlirStringRef{};
}
