// For the bridge's own files: what opfx keeps inside an op name.

#ifndef OPFX_BRIDGE_CLAIM_HPP
#define OPFX_BRIDGE_CLAIM_HPP

#include "bridge/ops.h"

#include "mlir/IR/OperationSupport.h"
#include "llvm/Support/MemAlloc.h"

/// Lives in the name's interface table, which releases it with `free`.
struct claim {
  const name_hooks *hooks;
  void *data;
  mlir::OperationName name;
  mlir::StringAttr symbolName;
  name_info native;
  uint32_t traits = 0;
  /// Whether opfx's model of that topic is in the table.
  bool effects = false, speculatability = false, views = false;
  bool adopted = false;
  /// Null until bridge_claim_set_models.
  const struct model_hooks *models = nullptr;
  /// `external_model` bits.
  uint32_t external = 0;
  /// Whether an op of the name was verified and had regions. Accessed
  /// atomically.
  mutable bool hasRegions = false;
};

namespace opfx {

/// The interface models of an op name. MLIR can only add to these, and keeps
/// the old model if there is one.
class ModelTable {
public:
  explicit ModelTable(mlir::OperationName name)
      : rows(reinterpret_cast<Rows &>(
            static_cast<mlir::OperationName::Impl *>(name.getAsOpaquePointer())
                ->getInterfaceMap())) {}

  void *find(mlir::TypeID id) const {
    auto *row = position(id);
    return row != rows.end() && row->first == id ? row->second : nullptr;
  }

  /// Adds a model from `malloc` under an ID that is free. Null adds nothing.
  void put(mlir::TypeID id, void *model) {
    if (model)
      rows.insert(position(id), {id, model});
  }

  template <typename Model> Model *putCopy(mlir::TypeID id, Model model) {
    static_assert(std::is_trivially_destructible_v<Model>);
    auto *copy = new (llvm::safe_malloc(sizeof(Model))) Model(model);
    put(id, copy);
    return copy;
  }

  /// Removes a model, if it is there, and gives it to the caller.
  void *take(mlir::TypeID id) {
    void *model = find(id);
    if (model)
      rows.erase(position(id));
    return model;
  }

private:
  // An InterfaceMap has this one member, sorted by the IDs' addresses.
  using Rows = llvm::SmallVector<std::pair<mlir::TypeID, void *>>;
  static_assert(sizeof(Rows) == sizeof(mlir::detail::InterfaceMap));

  Rows::iterator position(mlir::TypeID id) const {
    return llvm::partition_point(rows, [&](const auto &row) {
      return row.first.getAsOpaquePointer() < id.getAsOpaquePointer();
    });
  }

  Rows &rows;
};

/// The IDs of opfx's private rows in such a table.
enum class Row : uint8_t {
  Claim,
  HiddenEffects,
  HiddenSpeculatability,
  Unextended
};

inline mlir::TypeID rowID(Row row) {
  static const uint64_t addresses[4] = {};
  return mlir::TypeID::getFromOpaquePointer(&addresses[static_cast<int>(row)]);
}

inline claim *findClaim(mlir::OperationName name) {
  return static_cast<claim *>(ModelTable(name).find(rowID(Row::Claim)));
}

/// Makes MLIR ask the claim's hooks about one topic, or stops.
void routeEffects(claim &owner, bool on);
void routeSpeculatability(claim &owner, bool on);
void routeViews(claim &owner, bool on);

/// Whether MLIR has no definition of the dialect, which may be null.
bool isUndefined(mlir::Dialect *dialect);

/// The parser of every op that MLIR has no definition of.
mlir::ParseResult refuseCustomSyntax(mlir::OpAsmParser &parser,
                                     mlir::OperationState &state);

/// Registers an unregistered name as an op of `dialect`.
void adoptUnregistered(claim &owner, mlir::Dialect *dialect);
/// Gives an IRDL op the claim's traits and verifier, and lets equal ops merge.
void adoptDynamic(claim &owner);
/// Calls `registerThem`, which registers the unregistered `names`. Ops that
/// have those names already stay usable, and stay unregistered.
void registerAnew(mlir::MLIRContext *context,
                  llvm::ArrayRef<mlir::OperationName> names,
                  llvm::function_ref<void()> registerThem);

} // namespace opfx

#endif
