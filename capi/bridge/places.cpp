#include "bridge/places.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "llvm/Config/llvm-config.h"

using namespace mlir;

position bridge_location_position(MlirLocation location) {
#if LLVM_VERSION_MAJOR >= 20
  auto found = dyn_cast<FileLineColRange>(unwrap(location));
  if (!found)
    found = unwrap(location)->findInstanceOf<FileLineColRange>();
  if (found)
    return {wrap(found.getFilename().strref()), found.getStartLine(),
            found.getStartColumn()};
#else
  if (auto found = unwrap(location)->findInstanceOf<FileLineColLoc>())
    return {wrap(found.getFilename().strref()), found.getLine(),
            found.getColumn()};
#endif
  return {};
}

void bridge_walk_call_stack(MlirLocation location,
                            void (*visit)(MlirLocation frame, void *user),
                            void *user) {
  bool isCall = isa<CallSiteLoc>(unwrap(location));
  SmallVector<Location> pending = {unwrap(location)};
  while (!pending.empty()) {
    Location frame = pending.pop_back_val();
    // A name or a fusion may wrap the rest of the stack.
    if (auto call = isCall ? frame->findInstanceOf<CallSiteLoc>() : nullptr)
      pending.append({call.getCaller(), call.getCallee()});
    else
      visit(wrap(frame), user);
  }
}

MlirLocation bridge_value_location(MlirValue value) {
  return wrap(unwrap(value).getLoc());
}
