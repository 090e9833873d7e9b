// For the bridge's own files: what the models of external.h share.

#ifndef OPFX_BRIDGE_EXTERNAL_HPP
#define OPFX_BRIDGE_EXTERNAL_HPP

#include "bridge/claim.hpp"
#include "bridge/external.h"

#include "mlir/IR/Dialect.h"
#include "mlir/IR/DialectInterface.h"
#include "mlir/IR/Operation.h"

namespace opfx {

/// MLIR asks an op's dialect for a model that the op's name lacks. Unlike the
/// name, the dialect can answer each thread according to the pass that it runs.
class ModelDialect : public mlir::Dialect {
public:
  /// MLIR will find the interfaces of this dialect in `loaded`.
  ModelDialect(llvm::StringRef name, mlir::MLIRContext *context,
               mlir::TypeID id, mlir::Dialect *loaded);

  void *getRegisteredInterfaceForOp(mlir::TypeID id,
                                    mlir::OperationName name) override;
};

/// The dialect that the described ops of an IRDL dialect are to have.
mlir::Dialect *proxyDialectFor(mlir::Dialect *dynamic);

/// What a branch or a jump answered.
struct Flow {
  bool isKnown = false;
  flow_info info = {-1, false};
  llvm::SmallVector<OpfxOperands, 2> ranges;
};

/// While one exists, its thread sees the `enabled` models.
class ModelScope {
public:
  ModelScope(uint32_t enabled, mlir::Operation *root);
  ModelScope(const ModelScope &) = delete;
  ~ModelScope();

  static thread_local ModelScope *current;
  const uint32_t enabled;
  /// An analysis must get the same answer each time that it asks.
  llvm::DenseMap<mlir::Operation *, Flow> branches, jumps;
  /// Whether an op in the region may synchronise, for mem2reg.
  llvm::DenseMap<mlir::Region *, bool> synchronising;

private:
  mlir::Operation *root;
  ModelScope *outer;
  bool hasListedUses;
};

inline const model_hooks &hooksOf(mlir::Operation *op) {
  return *findClaim(op->getName())->models;
}

/// Null unless the op's name has models.
inline const model_hooks *findHooks(mlir::Operation *op) {
  const claim *owner = findClaim(op->getName());
  return owner ? owner->models : nullptr;
}

/// Puts a model in the table of the claim's name or takes it out, as `wanted`
/// has `bit` or not. Leaves a native model alone.
template <typename Interface>
void updateModel(claim &owner, uint32_t wanted, external_model bit,
                 const typename Interface::Concept &model) {
  ModelTable models(owner.name);
  mlir::TypeID id = Interface::getInterfaceID();
  if (owner.external & bit & ~wanted) {
    free(models.take(id));
    owner.external &= ~bit;
  } else if ((wanted & bit) && !models.find(id)) {
    models.putCopy(id, model);
    owner.external |= bit;
  }
}

void updateSlotModels(claim &owner, uint32_t wanted);

// Each gives the model for `id` if that is among `enabled`; otherwise null.
const void *symbolModel(mlir::TypeID id, uint32_t enabled);
const void *callModel(mlir::TypeID id, uint32_t enabled);
const void *flowModel(mlir::TypeID id, uint32_t enabled);

std::unique_ptr<mlir::DialectInterface> makeInliner(mlir::Dialect *dialect);
mlir::TypeID inlinerID();

/// Lists in an attribute of each op in `root` the symbols that it uses where
/// MLIR does not look. Whether any op has such a list.
bool listHiddenUses(mlir::Operation *root);
void unlistHiddenUses(mlir::Operation *root);

} // namespace opfx

#endif
