#include "bridge/types.h"

#include "bridge/anchor.hpp"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/Dialect/LLVMIR/LLVMTypes.h"
#include "mlir/IR/BuiltinDialect.h"

using namespace mlir;

namespace {

template <typename Uniqued> MlirStringRef textOf(Uniqued uniqued) {
  MLIRContext *context = uniqued.getContext();
  opfx::AnchorDialect *anchor = opfx::AnchorDialect::find(context);
  if (anchor) {
    std::shared_lock reading(anchor->textLock);
    if (StringAttr known = anchor->texts.lookup(uniqued.getAsOpaquePointer()))
      return wrap(known.getValue());
  }
  std::string printed;
  llvm::raw_string_ostream(printed) << uniqued;
  auto text = StringAttr::get(context, printed);
  if (anchor) {
    std::unique_lock writing(anchor->textLock);
    anchor->texts.try_emplace(uniqued.getAsOpaquePointer(), text);
  }
  return wrap(text.getValue());
}

} // namespace

bool bridge_type_is_numeric(MlirType type) {
  Type scalar = unwrap(type);
  if (auto vector = dyn_cast<VectorType>(scalar))
    scalar = vector.getElementType();
  return scalar.isIntOrIndexOrFloat() || isa<ComplexType>(scalar);
}

bool bridge_type_is_builtin(MlirType type) {
  return isa<BuiltinDialect>(unwrap(type).getDialect()) &&
         !isa<OpaqueType>(unwrap(type));
}

bool bridge_type_is_memref(MlirType type) {
  return isa<BaseMemRefType>(unwrap(type));
}

unsigned bridge_integer_width(MlirType type) {
  if (auto integer = dyn_cast<IntegerType>(unwrap(type)))
    return integer.getWidth();
  return unwrap(type).isIndex() ? 64 : 0;
}

bool bridge_type_has_memory_space(MlirType type) {
  if (auto memref = dyn_cast<BaseMemRefType>(unwrap(type)))
    return static_cast<bool>(memref.getMemorySpace());
  auto pointer = dyn_cast<LLVM::LLVMPointerType>(unwrap(type));
  return pointer && pointer.getAddressSpace();
}

MlirStringRef bridge_type_text(MlirType type) { return textOf(unwrap(type)); }

MlirStringRef bridge_attribute_text(MlirAttribute attribute) {
  return textOf(unwrap(attribute));
}
