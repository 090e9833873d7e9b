// The models of branches and jumps, for MLIR's forward analyses.
//
// An edge with no inputs leaves the values at its end unknown. So an op with no
// answer has such an edge to each place that control could go.

#include "bridge/external.hpp"

#include "mlir/CAPI/IR.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "llvm/Config/llvm-config.h"

using namespace mlir;
using namespace opfx;
using Successors = SmallVectorImpl<RegionSuccessor>;

namespace {

const Flow &branchOf(Operation *op) {
  auto [at, isNew] = ModelScope::current->branches.try_emplace(op);
  Flow &flow = at->second;
  if (const model_hooks *hooks = isNew ? findHooks(op) : nullptr)
    flow.isKnown = (findClaim(op->getName())->external & EXTERNAL_BRANCH) &&
                   hooks->branch(wrap(op), &flow.info);
  return flow;
}

const Flow &jumpOf(Operation *op) {
  auto [at, isNew] = ModelScope::current->jumps.try_emplace(op);
  Flow &flow = at->second;
  if (isNew) {
    flow.ranges.resize(op->getNumSuccessors());
    flow.isKnown = hooksOf(op).jump(wrap(op), &flow.info, flow.ranges.data());
  }
  return flow;
}

/// The region or successor that constant operands choose.
std::optional<unsigned> choice(const Flow &flow, ArrayRef<Attribute> operands) {
  if (flow.isKnown && flow.info.condition >= 0 && !operands.empty())
    if (auto condition =
            dyn_cast_if_present<IntegerAttr>(operands[flow.info.condition]))
      return condition.getValue().isZero();
  return std::nullopt;
}

void addEnd(Operation *op, bool withResults, Successors &successors) {
  ResultRange results = op->getResults().take_front(withResults ? ~0u : 0);
#if LLVM_VERSION_MAJOR >= 22
  successors.emplace_back(op, results);
#else
  successors.emplace_back(results);
#endif
}

void addEverywhere(Operation *op, Successors &successors) {
  for (Region &region : op->getRegions())
    if (!region.empty())
      successors.emplace_back(&region);
  addEnd(op, false, successors);
}

void addEntries(Operation *op, ArrayRef<Attribute> operands,
                Successors &successors) {
  const Flow &flow = branchOf(op);
  std::optional<unsigned> chosen = choice(flow, operands);
  for (Region &region : op->getRegions())
    if (!region.empty() && (!chosen || region.getRegionNumber() == *chosen))
      successors.emplace_back(&region);
  if (!flow.isKnown || !flow.info.yields)
    addEnd(op, false, successors);
}

bool yields(Operation *terminator) {
  const Flow &flow = branchOf(terminator->getParentOp());
  return flow.isKnown && flow.info.yields &&
         ValueRange(terminator->getOperands()).getTypes() ==
             terminator->getParentOp()->getResultTypes();
}

OperandRange noOperands(Operation *op) { return op->getOperands().slice(0, 0); }

RegionBranchOpInterface::Concept branchModel() {
  using Self = const RegionBranchOpInterface::Concept *;
  RegionBranchOpInterface::Concept model;
  model.getEntrySuccessorOperands = [](Self, Operation *op, auto) {
    return noOperands(op);
  };
  model.getEntrySuccessorRegions =
      [](Self, Operation *op, ArrayRef<Attribute> operands,
         Successors &successors) { addEntries(op, operands, successors); };
  model.getSuccessorRegions = [](Self, Operation *op, RegionBranchPoint,
                                 Successors &successors) {
    addEverywhere(op, successors);
  };
  model.getRegionInvocationBounds =
      [](Self, Operation *op, ArrayRef<Attribute>,
         SmallVectorImpl<InvocationBounds> &bounds) {
        bounds.append(op->getNumRegions(), InvocationBounds::getUnknown());
      };
  model.areTypesCompatible = [](Self, Operation *, Type a, Type b) {
    return a == b;
  };
#if LLVM_VERSION_MAJOR >= 22
  model.getSuccessorRegions_3 = [](Self, Operation *op, Region &,
                                   Successors &successors) {
    addEverywhere(op, successors);
  };
  model.getPredecessors = [](Self, Operation *op, RegionSuccessor,
                             SmallVectorImpl<RegionBranchPoint> &points) {
    points.append(cast<RegionBranchOpInterface>(op).getAllRegionBranchPoints());
  };
  model.getPredecessorValues = [](Self, Operation *, RegionSuccessor, int,
                                  SmallVectorImpl<Value> &) {};
#endif
  return model;
}

RegionBranchTerminatorOpInterface::Concept yieldModel() {
  using Self = const RegionBranchTerminatorOpInterface::Concept *;
  RegionBranchTerminatorOpInterface::Concept model;
  model.getMutableSuccessorOperands = [](Self, Operation *op, auto) {
    return MutableOperandRange(op, 0, yields(op) ? op->getNumOperands() : 0);
  };
  model.getSuccessorRegions = [](Self, Operation *op, ArrayRef<Attribute>,
                                 Successors &successors) {
    Operation *parent = op->getParentOp();
    if (!branchOf(parent).isKnown)
      addEverywhere(parent, successors);
    else if (yields(op))
      addEnd(parent, true, successors);
  };
  return model;
}

SuccessorOperands passedTo(Operation *op, unsigned successor) {
  const Flow &flow = jumpOf(op);
  if (!flow.isKnown)
    return {op->getSuccessor(successor)->getNumArguments(), {op, 0, 0}};
  OpfxOperands range = flow.ranges[successor];
  return SuccessorOperands(MutableOperandRange(op, range.first, range.count));
}

BranchOpInterface::Concept jumpModel() {
  using Self = const BranchOpInterface::Concept *;
  BranchOpInterface::Concept model;
  model.getSuccessorOperands = [](Self, Operation *op, unsigned successor) {
    return passedTo(op, successor);
  };
  model.getSuccessorBlockArgument = [](Self, Operation *op, unsigned operand) {
    std::optional<BlockArgument> argument;
    for (unsigned i = 0; !argument && i < op->getNumSuccessors(); i++)
      argument = mlir::detail::getBranchSuccessorArgument(
          passedTo(op, i), operand, op->getSuccessor(i));
    return argument;
  };
  model.getSuccessorForOperands = [](Self, Operation *op,
                                     ArrayRef<Attribute> operands) {
    std::optional<unsigned> chosen = choice(jumpOf(op), operands);
    return chosen ? op->getSuccessor(*chosen) : nullptr;
  };
  model.areTypesCompatible = [](Self, Operation *, Type a, Type b) {
    return a == b;
  };
  return model;
}

} // namespace

const void *opfx::flowModel(TypeID id, uint32_t enabled) {
  static const auto branch = branchModel();
  static const auto yield = yieldModel();
  static const auto jump = jumpModel();
  if ((enabled & EXTERNAL_BRANCH) &&
      id == RegionBranchOpInterface::getInterfaceID())
    return &branch;
  if (!(enabled & EXTERNAL_TERMINATOR))
    return nullptr;
  if (id == RegionBranchTerminatorOpInterface::getInterfaceID())
    return &yield;
  return id == BranchOpInterface::getInterfaceID() ? &jump : nullptr;
}
