#include "bridge/pass.h"

#include "bridge/anchor.hpp"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Pass.h"
#include "mlir/Pass/Pass.h"

using namespace mlir;

namespace {

class CPass final : public OperationPass<> {
public:
  explicit CPass(const bridge_pass *pass)
      : OperationPass<>(TypeID::getFromOpaquePointer(pass)), pass(pass) {}

  StringRef getName() const override { return pass->name; }
  StringRef getArgument() const override { return pass->name; }
  StringRef getDescription() const override { return pass->description; }

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<opfx::AnchorDialect>();
  }

  std::unique_ptr<Pass> clonePass() const override {
    return std::make_unique<CPass>(*this);
  }

  void runOnOperation() override {
    pass_outcome outcome = pass->run(pass, wrap(getOperation()));
    if (outcome == PASS_FAILED)
      signalPassFailure();
    else if (outcome == PASS_UNCHANGED)
      markAllAnalysesPreserved();
  }

private:
  const bridge_pass *pass;
};

} // namespace

void bridge_pass_register(const bridge_pass *pass) {
  // MLIR aborts if a second copy of opfx registers the same name.
  if (!PassInfo::lookup(pass->name))
    registerPass([pass] { return std::make_unique<CPass>(pass); });
}

bool bridge_pipeline_has_c_pass(MlirPassManager passes) {
  DialectRegistry needed;
  unwrap(passes)->getDependentDialects(needed);
  return static_cast<bool>(
      needed.getDialectAllocator(opfx::AnchorDialect::getDialectNamespace()));
}
