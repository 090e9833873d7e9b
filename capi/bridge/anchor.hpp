// For the bridge's own files: the dialect that anchors opfx in a context.

#ifndef OPFX_BRIDGE_ANCHOR_HPP
#define OPFX_BRIDGE_ANCHOR_HPP

#include "mlir-c/IR.h"
#include "mlir/IR/Dialect.h"

#include <atomic>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <vector>

namespace opfx {

struct FixedTable;

/// Has no ops. MLIR runs no destructor for an interface model, but it destroys
/// its dialects. A pass that uses the registry lists this among its dependent
/// dialects.
class AnchorDialect : public mlir::Dialect {
public:
  explicit AnchorDialect(mlir::MLIRContext *context);
  ~AnchorDialect() override;

  static constexpr llvm::StringLiteral getDialectNamespace() {
    return "opfx_anchor";
  }

  /// Null unless this copy of opfx has prepared the context.
  static AnchorDialect *find(mlir::MLIRContext *context);

  /// Runs `release(object)` when the context goes.
  void own(void *object, void (*release)(void *)) {
    owned.emplace_back(object, release);
  }

  std::atomic<void *> data = nullptr;
  std::atomic<void (*)(void *)> destroyData = nullptr;
  /// Whether a provider's failure fails the pass that asked.
  bool failsPasses = false;

  /// The printed forms of types and attributes.
  llvm::DenseMap<const void *, mlir::StringAttr> texts;
  std::shared_mutex textLock;

  /// Sizes and offsets, by data layout, type and question.
  llvm::DenseMap<std::tuple<const void *, const void *, int64_t>, int64_t>
      measures;
  std::shared_mutex measureLock;

  /// See watch.h.
  bool (*mayRun)(MlirStringRef, MlirOperation) = nullptr;
  uint32_t (*modelsFor)(MlirStringRef) = nullptr;
  /// The symbol tables whose ops stay in place while nested pipelines run.
  llvm::DenseMap<mlir::Operation *, FixedTable *> fixedTables;
  std::mutex tableLock;

private:
  void watch();
  /// See signature.h.
  void registerAttributeCopies();

  std::vector<std::unique_ptr<void, void (*)(void *)>> owned;
};

} // namespace opfx

MLIR_DECLARE_EXPLICIT_TYPE_ID(opfx::AnchorDialect)

#endif
