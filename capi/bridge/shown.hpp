// For the bridge's own files: what the models of shown.h share.

#ifndef OPFX_BRIDGE_SHOWN_HPP
#define OPFX_BRIDGE_SHOWN_HPP

#include "bridge/claim.hpp"
#include "bridge/shown.h"

#include "mlir/IR/Dialect.h"
#include "mlir/IR/DialectInterface.h"
#include "mlir/IR/Operation.h"

namespace opfx {

/// MLIR asks an op's dialect for a model that the op's name lacks. Unlike the
/// name, the dialect can answer each thread according to the pass that it runs.
class ShowingDialect : public mlir::Dialect {
public:
  /// MLIR will find the interfaces of this dialect in `loaded`.
  ShowingDialect(llvm::StringRef name, mlir::MLIRContext *context,
                 mlir::TypeID id, mlir::Dialect *loaded);

  void *getRegisteredInterfaceForOp(mlir::TypeID id,
                                    mlir::OperationName name) override;
};

/// The dialect that the described ops of an IRDL dialect are to have.
mlir::Dialect *showingTwin(mlir::Dialect *dynamic);

/// What a branch or a jump answered.
struct Flow {
  bool isKnown = false;
  passage way = {-1, false};
  llvm::SmallVector<OpfxOperands, 2> ranges;
};

/// While one exists, its thread sees the `shown` models.
class Showing {
public:
  Showing(uint32_t shown, mlir::Operation *root);
  Showing(const Showing &) = delete;
  ~Showing();

  static thread_local Showing *current;
  const uint32_t shown;
  /// An analysis must get the same answer each time that it asks.
  llvm::DenseMap<mlir::Operation *, Flow> branches, jumps;

private:
  mlir::Operation *root;
  Showing *outer;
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
void showInTable(claim &owner, uint32_t wanted, shown_model bit,
                 const typename Interface::Concept &model) {
  ModelTable models(owner.name);
  mlir::TypeID id = Interface::getInterfaceID();
  if (owner.shown & bit & ~wanted) {
    free(models.take(id));
    owner.shown &= ~bit;
  } else if ((wanted & bit) && !models.find(id)) {
    models.putCopy(id, model);
    owner.shown |= bit;
  }
}

void showSlots(claim &owner, uint32_t wanted);

// Each gives the model for `id` if that is among `shown`; otherwise null.
const void *symbolModel(mlir::TypeID id, uint32_t shown);
const void *callModel(mlir::TypeID id, uint32_t shown);
const void *flowModel(mlir::TypeID id, uint32_t shown);

std::unique_ptr<mlir::DialectInterface> makeInliner(mlir::Dialect *dialect);
mlir::TypeID inlinerID();

/// Lists in an attribute of each op in `root` the symbols that it uses where
/// MLIR does not look. Whether any op has such a list.
bool listHiddenUses(mlir::Operation *root);
void unlistHiddenUses(mlir::Operation *root);

} // namespace opfx

#endif
