#include "bridge/watch.h"

#include "bridge/anchor.hpp"
#include "bridge/attributes.h"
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

/// While this pass runs the pipelines of an op's children, those stay in place.
bool runsNestedPipelines(const Pass &pass) {
  return pass.getName().ends_with("OpToOpPassAdaptor");
}

void runWatched(opfx::AnchorDialect &anchor, function_ref<void()> act,
                const PassExecutionAction &execution) {
  auto *pass = const_cast<Pass *>(&execution.getPass());
  RunningPass current{pass, anchor.getContext(), pass->getArgument(), false};
  llvm::SaveAndRestore scope(running, &current);
  // MLIR notices the failure of a pass only at the end of its action.
  if (!anchor.mayRun(wrap(current.name), wrap(execution.getOp())) &&
      !current.failed)
    return;
  opfx::ModelScope models(anchor.modelsFor(wrap(current.name)),
                          execution.getOp());
  act();
}

} // namespace

struct opfx::FixedTable {
  std::once_flag once;
  llvm::DenseMap<StringRef, Operation *> symbols;
};

// A library cannot instrument its host's pass manager, but each pass runs as an
// action of the context.
void opfx::AnchorDialect::watch() {
  if (getContext()->hasActionHandler())
    return;
  getContext()->registerActionHandler([this](function_ref<void()> act,
                                             const tracing::Action &action) {
    if (action.getTag() != PassExecutionAction::tag)
      return act();
    const auto &execution = static_cast<const PassExecutionAction &>(action);
    if (!runsNestedPipelines(execution.getPass()))
      return mayRun ? runWatched(*this, act, execution) : act();
    FixedTable table;
    {
      std::lock_guard guard(tableLock);
      fixedTables[execution.getOp()] = &table;
    }
    mayRun ? runWatched(*this, act, execution) : act();
    std::lock_guard guard(tableLock);
    fixedTables.erase(execution.getOp());
  });
}

void bridge_watch_passes(MlirContext context,
                         bool (*may_run)(MlirStringRef, MlirOperation),
                         uint32_t (*models_for)(MlirStringRef)) {
  opfx::AnchorDialect *anchor = opfx::AnchorDialect::find(unwrap(context));
  anchor->modelsFor = models_for;
  anchor->mayRun = may_run;
}

bool bridge_find_in_fixed_table(MlirOperation table, MlirStringRef name,
                                bool (*is_listed)(MlirOperation),
                                MlirOperation *found) {
  Operation *owner = unwrap(table);
  opfx::AnchorDialect *anchor = opfx::AnchorDialect::find(owner->getContext());
  opfx::FixedTable *fixed = nullptr;
  if (anchor) {
    std::lock_guard guard(anchor->tableLock);
    fixed = anchor->fixedTables.lookup(owner);
  }
  if (!fixed)
    return false;
  std::call_once(fixed->once, [&] {
    for (Operation &op : owner->getRegion(0).getOps())
      if (is_listed(wrap(&op)))
        if (auto symbol = dyn_cast_if_present<StringAttr>(unwrap(
                bridge_op_attribute(wrap(&op), wrap(StringRef("sym_name"))))))
          fixed->symbols.try_emplace(symbol.getValue(), &op);
  });
  *found = wrap(fixed->symbols.lookup(unwrap(name)));
  return true;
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
