#include "bridge/structure.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/IntegerSet.h"
#include "mlir/IR/RegionKindInterface.h"
#include "mlir/IR/SymbolTable.h"

using namespace mlir;

region_order bridge_region_order(MlirRegion region) {
  Region &body = *unwrap(region);
  if (!mayHaveSSADominance(body))
    return ORDER_GRAPH;
  return !body.getParentOp()->isRegistered() && body.hasOneBlock()
             ? ORDER_UNKNOWN
             : ORDER_CONTROL_FLOW;
}

MlirOperation bridge_nearest_symbol_table(MlirOperation op) {
  Operation *parent = unwrap(op)->getParentOp();
  return wrap(parent ? SymbolTable::getNearestSymbolTable(parent) : nullptr);
}

bool bridge_may_be_unknown_table(MlirOperation op) {
  return unwrap(op)->getNumRegions() == 1 && !unwrap(op)->getDialect();
}

MlirOperation bridge_misplaced_symbol(MlirOperation op) {
  for (Region &region : unwrap(op)->getRegions())
    for (Operation &nested : region.getOps())
      if (auto symbol = dyn_cast<SymbolOpInterface>(nested);
          symbol && nested.getName().hasInterface<SymbolOpInterface>() &&
          (!symbol.isOptionalSymbol() || symbol.getNameAttr()))
        return wrap(&nested);
  return {nullptr};
}

MlirOperation bridge_early_use(MlirOperation op) {
  for (Region &region : unwrap(op)->getRegions()) {
    if (!region.hasOneBlock())
      continue;
    Block &block = region.front();
    for (Operation &definition : block)
      for (Operation *user : definition.getUsers())
        if (Operation *peer = block.findAncestorOpInBlock(*user);
            peer && !definition.isBeforeInBlock(peer))
          return wrap(user);
  }
  return {nullptr};
}

bool bridge_may_divide_by_zero(MlirAttribute attribute) {
  SmallVector<AffineExpr> pending;
  if (auto map = dyn_cast<AffineMapAttr>(unwrap(attribute)))
    llvm::append_range(pending, map.getValue().getResults());
  else if (auto set = dyn_cast<IntegerSetAttr>(unwrap(attribute)))
    llvm::append_range(pending, set.getValue().getConstraints());
  // Expressions share their parts, so a small one may have very many paths.
  for (size_t budget = 256 * pending.size(); !pending.empty(); budget--) {
    auto binary = dyn_cast<AffineBinaryOpExpr>(pending.pop_back_val());
    if (!budget)
      return true;
    if (!binary)
      continue;
    auto divisor = dyn_cast<AffineConstantExpr>(binary.getRHS());
    if (binary.getKind() != AffineExprKind::Add &&
        binary.getKind() != AffineExprKind::Mul &&
        !(divisor && divisor.getValue() > 0))
      return true;
    pending.append({binary.getLHS(), binary.getRHS()});
  }
  return false;
}

bool bridge_holds_affine_map(MlirAttribute dictionary) {
  return unwrap(dictionary)
      .walk([](AffineMapAttr) { return WalkResult::interrupt(); })
      .wasInterrupted();
}
