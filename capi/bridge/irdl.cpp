#include "bridge/irdl.h"

#include "bridge/claim.hpp"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/Dialect/IRDL/IRDLLoading.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/SymbolTable.h"

using namespace mlir;
using namespace opfx;

namespace {

/// The ops called `name` in the first block of `op`.
auto children(Operation *op, StringRef name) {
  Region &body = op->getRegion(0);
  return llvm::make_filter_range(body.getOps(), [name](Operation &child) {
    return child.getName().getStringRef() == name;
  });
}

StringRef symbolOf(Operation &op) {
  return SymbolTable::getSymbolName(&op).getValue();
}

SmallVector<Operation *> irdlDialects(MlirModule module) {
  SmallVector<Operation *> dialects;
  unwrap(module)->walk([&](Operation *op) {
    if (op->getName().getStringRef() == "irdl.dialect")
      dialects.push_back(op);
  });
  return dialects;
}

} // namespace

bool bridge_irdl_defines_dialect(MlirModule module) {
  return !irdlDialects(module).empty();
}

MlirStringRef bridge_irdl_clash(MlirModule module, MlirLocation *location) {
  MLIRContext *context = unwrap(module)->getContext();
  llvm::SmallDenseSet<StringRef> seen;
  for (Operation *dialect : irdlDialects(module)) {
    StringRef name = symbolOf(*dialect);
    if (context->getOrLoadDialect(name) || !seen.insert(name).second) {
      *location = wrap(dialect->getLoc());
      return wrap(name);
    }
  }
  return {nullptr, 0};
}

MlirOperation bridge_irdl_unloadable(MlirModule module) {
  MLIRContext *context = unwrap(module)->getContext();
  SmallVector<Operation *> dialects = irdlDialects(module);
  auto exists = [&](StringRef base) {
    StringRef name = base.substr(1), owner = name.split('.').first;
    if (llvm::any_of(dialects,
                     [&](Operation *op) { return symbolOf(*op) == owner; }))
      return true;
    context->getOrLoadDialect(owner);
    return base.starts_with("!")
               ? AbstractType::lookup(name, context).has_value()
               : AbstractAttribute::lookup(name, context).has_value();
  };
  Operation *found = nullptr;
  for (Operation *dialect : dialects)
    dialect->walk([&](Operation *op) {
      StringRef name = op->getName().getStringRef();
      auto base = op->getAttrOfType<StringAttr>("base_name");
      if (!found && (name == "irdl.c_pred" ||
                     (op->getNumResults() && !name.starts_with("irdl.")) ||
                     (name == "irdl.base" && base && !exists(base.getValue()))))
        found = op;
    });
  return wrap(found);
}

bool bridge_irdl_load(MlirModule module) {
  MLIRContext *context = unwrap(module)->getContext();
  SmallVector<OperationName> names;
  for (Operation *dialect : irdlDialects(module))
    for (Operation &op : children(dialect, "irdl.operation"))
      names.emplace_back((symbolOf(*dialect) + "." + symbolOf(op)).str(),
                         context);
  bool loaded = false;
  registerAnew(context, names,
               [&] { loaded = succeeded(irdl::loadDialects(unwrap(module))); });
  return loaded;
}
