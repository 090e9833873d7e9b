// The models of allocations, loads and stores, for mem2reg.
//
// mem2reg cannot back out once it has chosen a slot, and a provider may fail at
// any time. So only the questions before that point reach a hook, and the rest
// are answered from the op's operands and results.

#include "bridge/external.hpp"

#include "bridge/watch.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "mlir/Interfaces/MemorySlotInterfaces.h"
#include "llvm/ADT/DepthFirstIterator.h"

using namespace mlir;
using namespace opfx;

namespace {

bool isLoad(Operation *access) { return access->getNumResults() != 0; }

/// Whether a store comes before each load, on every path from the allocation.
/// What new memory holds is not known: it need not be undefined.
bool isStoredFirst(Operation *allocation) {
  llvm::SmallDenseMap<Block *, Operation *> firstAccess;
  for (Operation *access : allocation->getUsers()) {
    Operation *&first = firstAccess[access->getBlock()];
    if (!first || access->isBeforeInBlock(first))
      first = access;
  }
  SmallVector<Block *> pending = {allocation->getBlock()};
  llvm::SmallPtrSet<Block *, 8> seen = {allocation->getBlock()};
  while (!pending.empty()) {
    Block *block = pending.pop_back_val();
    if (Operation *first = firstAccess.lookup(block)) {
      if (isLoad(first))
        return false;
      continue;
    }
    for (Block *next : block->getSuccessors())
      if (seen.insert(next).second)
        pending.push_back(next);
  }
  return true;
}

/// The allocation may be shared between threads, and past a barrier it then
/// holds what another thread stored.
bool isBesideSynchronisation(Operation *allocation) {
  Region *region = allocation->getParentRegion();
  auto search = [&] {
    const model_hooks &hooks = hooksOf(allocation);
    auto visit = [&](Operation *op) {
      return hooks.may_synchronise(wrap(op)) ? WalkResult::interrupt()
                                             : WalkResult::advance();
    };
    return region->walk(visit).wasInterrupted();
  };
  // Only mem2reg is known to add no such op between two questions.
  if (unwrap(bridge_running_pass()) != "mem2reg" || !ModelScope::current)
    return search();
  auto [at, isNew] = ModelScope::current->synchronising.try_emplace(region);
  if (isNew)
    at->second = search();
  return at->second;
}

std::optional<RegisteredOperationName> zeroMaker(Type type) {
  if (!type.isSignlessIntOrIndexOrFloat())
    return std::nullopt;
  return RegisteredOperationName::lookup("arith.constant", type.getContext());
}

bool reachesAllBlocks(Block *entry) {
  auto reached = llvm::depth_first(entry);
  return llvm::hasNItems(*entry->getParent(),
                         std::distance(reached.begin(), reached.end()));
}

/// Whether mem2reg may leave its default value in the IR: passed to a block
/// that never uses it, or in a block that never runs.
bool mayPassDefault(Operation *allocation) {
  Block *block = allocation->getBlock();
  return !block->isEntryBlock() || !reachesAllBlocks(block) ||
         llvm::none_of(allocation->getUsers(), [&](Operation *access) {
           return access->getBlock() == block;
         });
}

PromotableAllocationOpInterface::Concept allocationModel() {
  using Self = const PromotableAllocationOpInterface::Concept *;
  PromotableAllocationOpInterface::Concept model;
  model.getPromotableSlots = [](Self, Operation *op) {
    SmallVector<MemorySlot> slots;
    Type type = unwrap(hooksOf(op).slot_type(wrap(op)));
    if (type && isStoredFirst(op) && !isBesideSynchronisation(op) &&
        (zeroMaker(type) || !mayPassDefault(op)))
      slots.push_back({op->getResult(0), type});
    return slots;
  };
  model.getDefaultValue = [](Self, Operation *op, const MemorySlot &slot,
                             OpBuilder &builder) -> Value {
    OperationState state(op->getLoc(),
                         UnrealizedConversionCastOp::getOperationName());
    state.addTypes(slot.elemType);
    if (auto constant = zeroMaker(slot.elemType)) {
      state.name = *constant;
      state.addAttribute("value", builder.getZeroAttr(slot.elemType));
    }
    return builder.create(state)->getResult(0);
  };
  model.handleBlockArgument = [](Self, Operation *, const MemorySlot &,
                                 BlockArgument, OpBuilder &) {};
  model.handlePromotionComplete =
      [](Self, Operation *op, const MemorySlot &, Value defaultValue,
         OpBuilder &) -> std::optional<PromotableAllocationOpInterface> {
    if (defaultValue && defaultValue.use_empty())
      defaultValue.getDefiningOp()->erase();
    op->erase();
    return std::nullopt;
  };
  return model;
}

PromotableMemOpInterface::Concept accessModel() {
  using Self = const PromotableMemOpInterface::Concept *;
  using Uses = const SmallPtrSetImpl<OpOperand *> &;
  PromotableMemOpInterface::Concept model;
  model.canUsesBeRemoved = [](Self, Operation *op, const MemorySlot &slot,
                              Uses uses, SmallVectorImpl<OpOperand *> &,
                              const DataLayout &) {
    return uses.size() == 1 && (*uses.begin())->get() == slot.ptr &&
           hooksOf(op).is_slot_access(wrap(op), wrap(slot.ptr),
                                      wrap(slot.elemType));
  };
  model.loadsFrom = [](Self, Operation *op, const MemorySlot &slot) {
    return isLoad(op) && llvm::is_contained(op->getOperands(), slot.ptr);
  };
  model.storesTo = [](Self, Operation *op, const MemorySlot &slot) {
    return !isLoad(op) && llvm::is_contained(op->getOperands(), slot.ptr);
  };
  model.getStored = [](Self, Operation *op, const MemorySlot &slot, OpBuilder &,
                       Value, const DataLayout &) {
    return op->getOperand(op->getOperand(0) == slot.ptr);
  };
  model.removeBlockingUses = [](Self, Operation *op, const MemorySlot &, Uses,
                                OpBuilder &, Value stored, const DataLayout &) {
    if (isLoad(op))
      op->getResult(0).replaceAllUsesWith(stored);
    return DeletionKind::Delete;
  };
  return model;
}

} // namespace

void opfx::updateSlotModels(claim &owner, uint32_t wanted) {
  static const auto allocation = allocationModel();
  static const auto access = accessModel();
  updateModel<PromotableMemOpInterface>(owner, wanted, EXTERNAL_ACCESS, access);
  // An op must not be both an allocation and a promotable user: mem2reg lists
  // the allocations first, and might visit one that it has erased as a user.
  if (owner.name.hasInterface<PromotableMemOpInterface>() ||
      owner.name.hasInterface<PromotableOpInterface>())
    wanted &= ~EXTERNAL_ALLOCATION;
  updateModel<PromotableAllocationOpInterface>(owner, wanted,
                                               EXTERNAL_ALLOCATION, allocation);
}
