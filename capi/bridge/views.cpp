// The model of described views, for MLIR's analysis of buffers.
//
// ViewLikeOpInterface does not serve, because it has no answer for an op of the
// name that is no view: MLIR crashes on a null source, and loops for ever if
// the source is the op's own result. It also takes a view to have its source's
// pointer.

#include "bridge/claim.hpp"

#include "mlir/CAPI/IR.h"
#include "mlir/Dialect/Bufferization/IR/BufferViewFlowOpInterface.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"

using namespace mlir;
using bufferization::BufferViewFlowOpInterface;

namespace {

void askViews(const BufferViewFlowOpInterface::Concept *, Operation *op,
              bufferization::RegisterDependenciesFn depend) {
  using Aliases = SmallVector<OpfxAlias, 2>;
  Aliases aliases;
  auto collect = [](const void *alias, void *all) {
    static_cast<Aliases *>(all)->push_back(
        *static_cast<const OpfxAlias *>(alias));
  };
  if (!opfx::findClaim(op->getName())
           ->hooks->aliases(wrap(op), collect, &aliases))
    return;
  for (const OpfxAlias &alias : aliases)
    if (alias.kind == OpfxAliasKindView && !alias.symbol.ptr)
      depend(op->getOperand(alias.operand), op->getResult(alias.result));
}

/// Otherwise MLIR would take a result to be the very allocation of its source,
/// though it may also be new, or a view of a symbol.
bool mayBeTerminal(const BufferViewFlowOpInterface::Concept *, Operation *,
                   Value) {
  return true;
}

/// MLIR follows buffers through such an op already, and would stop doing so if
/// it had our model.
bool hasNativeFlow(OperationName name) {
  return name.hasInterface<BufferViewFlowOpInterface>() ||
         name.hasInterface<BranchOpInterface>() ||
         name.hasInterface<RegionBranchOpInterface>() ||
         name.hasInterface<CallOpInterface>();
}

} // namespace

void opfx::routeViews(claim &owner, bool on) {
  ModelTable models(owner.name);
  TypeID id = BufferViewFlowOpInterface::getInterfaceID();
  if (owner.views)
    free(models.take(id));
  owner.views = on && !hasNativeFlow(owner.name);
  if (owner.views)
    models.putCopy(id,
                   BufferViewFlowOpInterface::Concept{askViews, mayBeTerminal});
}
