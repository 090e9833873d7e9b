// For the bridge's own files: registering an op name in logarithmic time.

#ifndef OPFX_BRIDGE_APPEND_NAME_HPP
#define OPFX_BRIDGE_APPEND_NAME_HPP

#include "mlir/IR/MLIRContext.h"
#include "mlir/IR/OperationSupport.h"

namespace opfx {

/// Runs `insert`, which calls RegisteredOperationName::insert for `name`, so
/// that the name lands at the end of the context's list.
///
/// That list is meant to be sorted, but MLIR's binary search takes "differs"
/// for "is less". So each name lands at the front and moves all the others,
/// which makes registering quadratic. The search goes right only at an equal
/// name, so the few entries that it probes hold `name` while it runs.
inline void appendName(mlir::RegisteredOperationName name,
                       llvm::function_ref<void()> insert) {
  auto list = [&] {
    auto names = name.getContext()->getRegisteredOperations();
    return llvm::MutableArrayRef(
        const_cast<mlir::RegisteredOperationName *>(names.data()),
        names.size());
  };
  llvm::SmallVector<std::pair<size_t, mlir::RegisteredOperationName>, 32> saved;
  auto before = list();
  for (size_t first = 0; first < before.size();) {
    size_t probe = first + (before.size() - first) / 2;
    saved.emplace_back(probe, std::exchange(before[probe], name));
    first = probe + 1;
  }
  insert();
  // Had the search gone another way, later entries would have moved up by one.
  auto after = list();
  for (auto [probe, original] : saved)
    after[after[probe] == name ? probe : probe + 1] = original;
}

} // namespace opfx

#endif
