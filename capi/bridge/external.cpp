// How models reach MLIR, and those that decide what leaves a region.

#include "bridge/external.hpp"

#include "bridge/anchor.hpp"

#include "mlir/CAPI/IR.h"
#include "mlir/Interfaces/FoldInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "llvm/Config/llvm-config.h"

using namespace mlir;
using namespace opfx;

namespace {

/// Has no bounds and no carried values, since a pass that knew those would
/// rebuild the op.
LoopLikeOpInterface::Concept loopModel() {
  using Self = const LoopLikeOpInterface::Concept *;
  LoopLikeOpInterface::Concept model;
  model.getLoopRegions = [](Self, Operation *loop) {
    SmallVector<Region *> regions;
    if (hooksOf(loop).is_open_loop(wrap(loop)))
      llvm::append_range(regions, llvm::make_pointer_range(loop->getRegions()));
    return regions;
  };
  model.isDefinedOutsideOfLoop = [](Self, Operation *loop, Value value) {
    return !loop->isAncestor(value.getParentRegion()->getParentOp());
  };
  // MLIR checks the operands of each later op anew, so one may stay.
  model.moveOutOfLoop = [](Self, Operation *loop, Operation *op) {
    if (hooksOf(loop).may_hoist(wrap(loop), wrap(op)))
      op->moveBefore(loop);
  };
  model.promoteIfSingleIteration = [](Self, Operation *, RewriterBase &) {
    return failure();
  };
  model.replaceWithAdditionalYields =
      [](Self, Operation *, RewriterBase &, ValueRange, bool,
         const NewYieldValuesFn &) -> FailureOr<LoopLikeOpInterface> {
    return failure();
  };
  auto answerNothing =
      []<typename Result>(Result (*&method)(Self, Operation *)) {
        method = [](Self, Operation *) { return Result(); };
      };
  answerNothing(model.getLoopInductionVars);
  answerNothing(model.getLoopLowerBounds);
  answerNothing(model.getLoopUpperBounds);
  answerNothing(model.getLoopSteps);
  answerNothing(model.getInitsMutable);
  answerNothing(model.getRegionIterArgs);
  answerNothing(model.getYieldedValuesMutable);
  answerNothing(model.getLoopResults);
#if LLVM_VERSION_MAJOR >= 22
  answerNothing(model.getStaticTripCount);
#endif
  return model;
}

/// MLIR gathers constants at the start of the nearest region that wants them.
struct Constants final : DialectFoldInterface {
  using DialectFoldInterface::DialectFoldInterface;

  bool shouldMaterializeInto(Region *region) const override {
    const model_hooks *hooks = findHooks(region->getParentOp());
    return hooks && hooks->keeps_constants(wrap(region->getParentOp()));
  }
};

struct ProxyDialect final : ModelDialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ProxyDialect)

  explicit ProxyDialect(Dialect *dynamic)
      : ModelDialect(dynamic->getNamespace(), dynamic->getContext(),
                     TypeID::get<ProxyDialect>(), dynamic) {}
};

} // namespace

ModelDialect::ModelDialect(StringRef name, MLIRContext *context, TypeID id,
                           Dialect *loaded)
    : Dialect(name, context, id) {
  Dialect *holder = loaded ? loaded : this;
  holder->addInterface(makeInliner(this));
  holder->addInterface(std::make_unique<Constants>(this));
}

void *ModelDialect::getRegisteredInterfaceForOp(TypeID id, OperationName name) {
  const ModelScope *now = ModelScope::current;
  const claim *owner = now && now->enabled ? findClaim(name) : nullptr;
  uint32_t enabled = owner ? owner->external & now->enabled : 0;
  if (!enabled)
    return nullptr;
  for (auto *find : {symbolModel, callModel, flowModel})
    if (const void *model = find(id, enabled))
      return const_cast<void *>(model);
  return nullptr;
}

Dialect *opfx::proxyDialectFor(Dialect *dynamic) {
  if (DialectInterface *inliner = dynamic->getRegisteredInterface(inlinerID()))
    return inliner->getDialect();
  auto *proxy = new ProxyDialect(dynamic);
  AnchorDialect::find(dynamic->getContext())->own(proxy, [](void *owned) {
    delete static_cast<ProxyDialect *>(owned);
  });
  return proxy;
}

thread_local ModelScope *ModelScope::current;

ModelScope::ModelScope(uint32_t enabled, Operation *root)
    : enabled(enabled), root(root), outer(std::exchange(current, this)),
      hasListedUses((enabled & EXTERNAL_SYMBOL) && listHiddenUses(root)) {}

ModelScope::~ModelScope() {
  if (hasListedUses)
    unlistHiddenUses(root);
  current = outer;
}

void bridge_claim_set_models(claim *owner, const model_hooks *hooks,
                             uint32_t enabled) {
  constexpr uint32_t inTable =
      EXTERNAL_LOOP | EXTERNAL_ALLOCATION | EXTERNAL_ACCESS;
  static const LoopLikeOpInterface::Concept loop = loopModel();
  owner->models = hooks;
  updateModel<LoopLikeOpInterface>(*owner, enabled, EXTERNAL_LOOP, loop);
  updateSlotModels(*owner, enabled);
  if (owner->native.origin != ORIGIN_CPP)
    owner->external = (owner->external & inTable) | (enabled & ~inTable);
}

bool bridge_name_is_terminator(MlirIdentifier name) {
  auto registered = RegisteredOperationName::lookup(unwrap(name).getValue(),
                                                    unwrap(name).getContext());
  return registered && registered->hasTrait<OpTrait::IsTerminator>();
}

bool bridge_op_has_external_loop(MlirOperation op) {
  const claim *owner = findClaim(unwrap(op)->getName());
  return owner && (owner->external & EXTERNAL_LOOP);
}
