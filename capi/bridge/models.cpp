#include "bridge/models.h"

#include "bridge/claim.hpp"
#include "bridge/ops.h"

#include "mlir/CAPI/IR.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;

namespace {

std::optional<int64_t> integerIn(Attribute attribute) {
  auto integer = dyn_cast_if_present<IntegerAttr>(attribute);
  return integer ? integer.getValue().trySExtValue() : std::nullopt;
}

/// Null if the model is one of opfx's, which would ask opfx again.
template <typename Interface> Interface native(MlirOperation op, model bit) {
  OperationName name = unwrap(op)->getName();
  const claim *owner = opfx::findClaim(name);
  return (owner ? owner->native.models & bit : name.hasInterface<Interface>())
             ? dyn_cast<Interface>(unwrap(op))
             : Interface();
}

bool toTerm(Operation *op, OpFoldResult bound, OpfxTerm &term) {
  if (auto value = dyn_cast<Value>(bound)) {
    term = {llvm::find(op->getOperands(), value) - op->operand_begin(), 1};
    return term.operand < static_cast<intptr_t>(op->getNumOperands());
  }
  std::optional<int64_t> constant = integerIn(cast<Attribute>(bound));
  term = {-1, constant.value_or(0)};
  return constant.has_value();
}

OpfxOperands toRange(OperandRange operands, bool isVariadic) {
  return {operands.empty()
              ? 0
              : static_cast<intptr_t>(operands.getBeginOperandIndex()),
          static_cast<intptr_t>(operands.size()), isVariadic, 0};
}

} // namespace

intptr_t bridge_loop_ranges(MlirOperation op, OpfxRange *ranges, size_t room) {
  Operation *operation = unwrap(op);
  auto loop = native<LoopLikeOpInterface>(op, MODEL_LOOP);
  if (!loop || operation->getNumRegions() != 1 ||
      loop.getLoopRegions().size() != 1)
    return -1;
  auto lower = loop.getLoopLowerBounds(), upper = loop.getLoopUpperBounds(),
       steps = loop.getLoopSteps();
  if (!lower || !upper || !steps || steps->size() > room ||
      lower->size() != steps->size() || upper->size() != steps->size())
    return 0;
  for (size_t i = 0; i < steps->size(); i++) {
    ranges[i] = {};
    if (!toTerm(operation, (*lower)[i], ranges[i].lower) ||
        !toTerm(operation, (*upper)[i], ranges[i].upper) ||
        !toTerm(operation, (*steps)[i], ranges[i].step))
      return 0;
  }
  return static_cast<intptr_t>(steps->size());
}

bool bridge_successor_operands(MlirOperation op, OpfxOperands *ranges) {
  auto branch = native<BranchOpInterface>(op, MODEL_SUCCESSORS);
  if (!branch)
    return false;
  for (unsigned i = 0; i < branch->getNumSuccessors(); i++) {
    SuccessorOperands passed = branch.getSuccessorOperands(i);
    if (passed.getProducedOperandCount() ||
        passed.size() != branch->getSuccessor(i)->getNumArguments())
      return false;
    ranges[i] = toRange(passed.getForwardedOperands(), true);
  }
  return true;
}

bool bridge_call(MlirOperation op, MlirAttribute *callee,
                 OpfxOperands *arguments) {
  auto call = native<CallOpInterface>(op, MODEL_CALL);
  if (!call)
    return false;
  *callee = wrap(Attribute(
      dyn_cast_if_present<SymbolRefAttr>(call.getCallableForCallee())));
  *arguments = toRange(call.getArgOperands(), false);
  return true;
}

bool bridge_integer_attribute(MlirAttribute attribute, int64_t *integer) {
  std::optional<int64_t> value = integerIn(unwrap(attribute));
  if (value)
    *integer = *value;
  return value.has_value();
}

bool bridge_constant(MlirOperation op, int64_t *integer) {
  Operation *operation = unwrap(op);
  if (!operation->hasTrait<OpTrait::ConstantLike>() ||
      operation->getNumResults() != 1)
    return false;
  if (!operation->getResult(0).getType().isIntOrIndex())
    return true;
  SmallVector<OpFoldResult, 1> folded;
  return succeeded(operation->fold({}, folded)) && folded.size() == 1 &&
         folded[0] &&
         bridge_integer_attribute(wrap(dyn_cast<Attribute>(folded[0])),
                                  integer);
}
