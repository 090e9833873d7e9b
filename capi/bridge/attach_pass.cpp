#include "bridge/attach_pass.h"

#include "bridge/anchor.hpp"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/BuiltinDialect.h"
#include "mlir/Pass/Pass.h"
#include "llvm/Config/llvm-config.h"

#include <optional>

using namespace mlir;

namespace {

/// Shared by a pass, its copies and its extensions.
struct Loading {
  const attach_pass_hooks *hooks = nullptr;
  std::vector<std::string> paths;
  std::optional<bool> succeeded;
  /// MLIR applies one extension for each ID, and a pipeline may attach twice.
  SelfOwningTypeID id;
};

/// A pass manager applies its passes' extensions at the last moment at which
/// dialects may be loaded. The builtin dialect is loaded, so this runs at once.
class LoadExtension : public DialectExtension<LoadExtension, BuiltinDialect> {
public:
  explicit LoadExtension(std::shared_ptr<Loading> loading)
      : loading(std::move(loading)) {}

  void apply(MLIRContext *context, BuiltinDialect *) const override {
    if (loading->succeeded.has_value())
      return;
    std::vector<MlirStringRef> paths;
    paths.reserve(loading->paths.size());
    for (const std::string &path : loading->paths)
      paths.push_back(wrap(llvm::StringRef(path)));
    loading->succeeded =
        loading->hooks->load(wrap(context), paths.data(), paths.size());
    if (auto *anchor = opfx::AnchorDialect::find(context))
      anchor->failsPasses = true;
  }

private:
  using DialectExtension::apply;

  std::shared_ptr<Loading> loading;
};

class AttachPass : public PassWrapper<AttachPass, OperationPass<>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(AttachPass)

  explicit AttachPass(const attach_pass_hooks *hooks)
      : loading(std::make_shared<Loading>()) {
    loading->hooks = hooks;
  }
  // MLIR copies the values of the options itself.
  AttachPass(const AttachPass &other)
      : PassWrapper(other), loading(other.loading) {}

  StringRef getName() const override { return "OpfxAttach"; }
  StringRef getArgument() const override { return "opfx-attach"; }
  StringRef getDescription() const override {
    return "Describe the effects of ops, for the whole pipeline";
  }

  void getDependentDialects(DialectRegistry &registry) const override {
    loading->paths.assign(files.begin(), files.end());
    auto extension = std::make_unique<LoadExtension>(loading);
#if LLVM_VERSION_MAJOR >= 20
    registry.addExtension(loading->id, std::move(extension));
#else
    registry.addExtension(std::move(extension));
#endif
  }

  LogicalResult initialize(MLIRContext *context) override {
    if (!loading->succeeded.has_value())
      return emitError(UnknownLoc::get(context))
             << "opfx-attach cannot be in a pipeline that another pass runs";
    // The hooks may have printed their errors past the host's handler, which
    // decides the exit status under --verify-diagnostics.
    if (!*loading->succeeded)
      return emitError(UnknownLoc::get(context))
             << "opfx-attach could not load its sources";
    return success();
  }

  void runOnOperation() override {
    if (!loading->hooks->run(wrap(getOperation())))
      signalPassFailure();
    markAllAnalysesPreserved();
  }

private:
  std::shared_ptr<Loading> loading;
  ListOption<std::string> files{
      *this, "file",
      llvm::cl::desc("Declarations (.opfx) or shared libraries, in order")};
};

} // namespace

void bridge_register_attach_pass(const attach_pass_hooks *hooks) {
  registerPass([hooks] { return std::make_unique<AttachPass>(hooks); });
}
