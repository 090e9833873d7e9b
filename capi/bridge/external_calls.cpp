// The models of functions and calls, for the inliner.
//
// The inliner cannot back out once it has begun on a call, and a provider may
// fail at any time. So only the questions before that point reach a hook, and
// the rest are answered from the op's operands and regions.

#include "bridge/external.hpp"

#include "mlir/CAPI/IR.h"
#include "mlir/IR/Builders.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Transforms/InliningUtils.h"
#include "llvm/Config/llvm-config.h"

using namespace mlir;
using namespace opfx;

namespace {

/// The attributes of arguments and results are for the hooks to judge.
template <typename Concept> void hideAttributes(Concept &model) {
  model.getArgAttrsAttr = [](const Concept *, Operation *) {
    return ArrayAttr();
  };
  model.setArgAttrsAttr = [](const Concept *, Operation *, ArrayAttr) {};
  model.removeArgAttrsAttr = [](const Concept *, Operation *) {
    return Attribute();
  };
  model.getResAttrsAttr = model.getArgAttrsAttr;
  model.setResAttrsAttr = model.setArgAttrsAttr;
  model.removeResAttrsAttr = model.removeArgAttrsAttr;
}

/// Where those methods are depends on the version.
template <typename Concept> Concept withoutAttributes() {
  Concept model = {};
  if constexpr (requires { model.getArgAttrsAttr; })
    hideAttributes(model);
#if LLVM_VERSION_MAJOR >= 22
  if constexpr (requires { model.implArgAndResultAttrsOpInterface; }) {
    static const auto base =
        withoutAttributes<ArgAndResultAttrsOpInterface::Concept>();
    model.implArgAndResultAttrsOpInterface = &base;
  }
#endif
  return model;
}

/// The inliner erases the last op of a body, whatever it is.
Region *bodyOf(Operation *op) {
  auto isTerminated = [](Block &block) {
    return !block.empty() &&
           block.back().mightHaveTrait<OpTrait::IsTerminator>();
  };
  Region *body = op->getNumRegions() == 1 ? &op->getRegion(0) : nullptr;
  return body && !body->empty() && llvm::all_of(*body, isTerminated) ? body
                                                                     : nullptr;
}

FunctionType signatureOf(Operation *op) {
  Region *body = bodyOf(op);
  if (!body)
    return FunctionType::get(op->getContext(), {}, {});
  auto exit = llvm::find_if(
      *body, [](Block &block) { return !block.back().getNumSuccessors(); });
  return FunctionType::get(op->getContext(), body->getArgumentTypes(),
                           exit == body->end()
                               ? TypeRange()
                               : TypeRange(exit->back().getOperands()));
}

CallableOpInterface::Concept makeFunctionModel() {
  using Self = const CallableOpInterface::Concept *;
  auto model = withoutAttributes<CallableOpInterface::Concept>();
  model.getCallableRegion = [](Self, Operation *op) { return bodyOf(op); };
  model.getArgumentTypes = [](Self, Operation *op) {
    return signatureOf(op).getInputs();
  };
  model.getResultTypes = [](Self, Operation *op) {
    return signatureOf(op).getResults();
  };
  return model;
}

/// MLIR needs a callee, so an op with none calls a symbol with no name.
SymbolRefAttr calleeOf(Operation *op) {
  Attribute callee = unwrap(hooksOf(op).callee(wrap(op)));
  return callee ? cast<SymbolRefAttr>(callee)
                : FlatSymbolRefAttr::get(op->getContext(), "");
}

CallOpInterface::Concept makeCallModel() {
  using Self = const CallOpInterface::Concept *;
  auto model = withoutAttributes<CallOpInterface::Concept>();
  model.getCallableForCallee = [](Self, Operation *op) {
    return CallInterfaceCallable(calleeOf(op));
  };
  model.setCalleeFromCallable = [](Self, Operation *, CallInterfaceCallable) {};
  model.getArgOperands = [](Self, Operation *op) { return op->getOperands(); };
  model.getArgOperandsMutable = [](Self, Operation *op) {
    return MutableOperandRange(op);
  };
#if LLVM_VERSION_MAJOR >= 20
  model.resolveCallable = [](Self, Operation *op) {
    return SymbolTable::lookupNearestSymbolFrom(op, calleeOf(op));
  };
  model.resolveCallableInTable = [](Self self, Operation *op,
                                    SymbolTableCollection *tables) {
    return tables ? tables->lookupNearestSymbolFrom(op, calleeOf(op))
                  : self->resolveCallable(self, op);
  };
#endif
  return model;
}

/// What replaces the returns of the body that this thread last approved.
thread_local MlirIdentifier jumpName;

/// Also gets the ops of its dialect that nobody described.
struct Inliner final : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  bool isLegalToInline(Operation *call, Operation *callee,
                       bool isCloned) const override {
    const model_hooks *hooks = findHooks(call);
    if (!hooks || !hooks->may_inline_call(wrap(call), wrap(callee)))
      return false;
    if (bridge_op_info(wrap(callee)).origin != ORIGIN_CPP)
      return true;
    auto *own =
        callee->getDialect()->getRegisteredInterface<DialectInlinerInterface>();
    return own && own->isLegalToInline(call, callee, isCloned);
  }

  bool isLegalToInline(Region *region, Region *body, bool,
                       IRMapping &) const override {
    const model_hooks *hooks = findHooks(region->getParentOp());
    return hooks && hooks->may_inline_into(wrap(region), wrap(body));
  }

  bool isLegalToInline(Operation *op, Region *, bool,
                       IRMapping &) const override {
    const model_hooks *hooks = findHooks(op);
    auto callee = op->getParentOfType<CallableOpInterface>();
    return hooks && callee &&
           hooks->may_inline_op(wrap(op), wrap(callee.getOperation()),
                                &jumpName);
  }

  void handleTerminator(Operation *op, ValueRange results) const override {
    for (auto [result, value] : llvm::zip(results, op->getOperands()))
      result.replaceAllUsesWith(value);
  }

  void handleTerminator(Operation *op, Block *after) const override {
    if (op->getNumSuccessors())
      return;
    OperationState jump(op->getLoc(), unwrap(jumpName).getValue());
    jump.addOperands(op->getOperands());
    jump.addSuccessors(after);
    OpBuilder(op).create(jump);
    op->erase();
  }
};

} // namespace

const void *opfx::callModel(TypeID id, uint32_t enabled) {
  static const auto function = makeFunctionModel();
  static const auto call = makeCallModel();
  if ((enabled & EXTERNAL_FUNCTION) &&
      id == CallableOpInterface::getInterfaceID())
    return &function;
  return (enabled & EXTERNAL_CALL) && id == CallOpInterface::getInterfaceID()
             ? &call
             : nullptr;
}

std::unique_ptr<DialectInterface> opfx::makeInliner(Dialect *dialect) {
  return std::make_unique<Inliner>(dialect);
}

TypeID opfx::inlinerID() { return DialectInlinerInterface::getInterfaceID(); }
