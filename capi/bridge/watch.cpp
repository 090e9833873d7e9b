#include "bridge/watch.h"

#include "bridge/anchor.hpp"
#include "bridge/external.hpp"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/Pass/Pass.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace {

struct RunningPass {
  Pass *pass;
  MLIRContext *context;
  StringRef name;
  bool failed;
};

thread_local RunningPass *running;

struct FailingPass : Pass {
  using Pass::signalPassFailure;
};

} // namespace

// A library cannot instrument its host's pass manager, but each pass runs as an
// action of the context.
void bridge_watch_passes(MlirContext context,
                         bool (*may_run)(MlirStringRef, MlirOperation),
                         uint32_t (*models_for)(MlirStringRef)) {
  if (unwrap(context)->hasActionHandler())
    return;
  unwrap(context)->registerActionHandler([=](function_ref<void()> act,
                                             const tracing::Action &action) {
    if (action.getTag() != PassExecutionAction::tag)
      return act();
    const auto &execution = static_cast<const PassExecutionAction &>(action);
    auto *pass = const_cast<Pass *>(&execution.getPass());
    RunningPass current{pass, unwrap(context), pass->getArgument(), false};
    llvm::SaveAndRestore scope(running, &current);
    // MLIR notices the failure of a pass only at the end of its action.
    if (!may_run(wrap(current.name), wrap(execution.getOp())) &&
        !current.failed)
      return;
    opfx::ModelScope models(models_for(wrap(current.name)), execution.getOp());
    act();
  });
}

MlirStringRef bridge_running_pass() {
  return wrap(running ? running->name : StringRef());
}

void bridge_fail_running_pass() {
  if (!running || !opfx::AnchorDialect::find(running->context)->failsPasses)
    return;
  running->failed = true;
  (running->pass->*&FailingPass::signalPassFailure)();
}

bool bridge_affine_hoisting_asks_effects() { return LLVM_VERSION_MAJOR >= 20; }
