#include "bridge/structure.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/IntegerSet.h"
#include "mlir/CAPI/Support.h"
#include "mlir/Dialect/LLVMIR/LLVMTypes.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/RegionKindInterface.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;

uint32_t bridge_op_traits(MlirOperation op) {
  OperationName name = unwrap(op)->getName();
  auto bit = [](bool has, trait which) { return has ? uint32_t(which) : 0; };
  return bit(name.mightHaveTrait<OpTrait::IsTerminator>(), TRAIT_TERMINATOR) |
         bit(name.mightHaveTrait<OpTrait::IsIsolatedFromAbove>(),
             TRAIT_ISOLATED) |
         bit(name.hasTrait<OpTrait::HasRecursiveMemoryEffects>(),
             TRAIT_RECURSIVE) |
         bit(name.hasTrait<OpTrait::IsCommutative>(), TRAIT_COMMUTATIVE) |
         bit(name.hasTrait<OpTrait::ConstantLike>(), TRAIT_CONSTANT) |
         bit(name.hasTrait<OpTrait::AffineScope>(), TRAIT_AFFINE_SCOPE) |
         bit(name.hasInterface<SymbolOpInterface>(), TRAIT_SYMBOL) |
         bit(name.hasInterface<LoopLikeOpInterface>(), TRAIT_LOOP) |
         bit(name.hasInterface<FunctionOpInterface>(), TRAIT_FUNCTION);
}

region_order bridge_region_order(MlirRegion region) {
  Region &body = *unwrap(region);
  if (!mayHaveSSADominance(body))
    return ORDER_GRAPH;
  return !body.getParentOp()->isRegistered() && body.hasOneBlock()
             ? ORDER_UNKNOWN
             : ORDER_CONTROL_FLOW;
}

bool bridge_region_is_loop_body(MlirRegion region) {
  Region *body = unwrap(region);
  auto loop = dyn_cast<LoopLikeOpInterface>(body->getParentOp());
  return loop && llvm::is_contained(loop.getLoopRegions(), body);
}

static bool readInteger(Attribute attribute, int64_t *result) {
  auto integer = dyn_cast_if_present<IntegerAttr>(attribute);
  std::optional<int64_t> value =
      integer ? integer.getValue().trySExtValue() : std::nullopt;
  if (value)
    *result = *value;
  return value.has_value();
}

bool bridge_constant_integer(MlirValue value, int64_t *result) {
  Attribute constant;
  return unwrap(value).getType().isIntOrIndex() &&
         matchPattern(unwrap(value), m_Constant(&constant)) &&
         readInteger(constant, result);
}

bool bridge_loop_ranges(MlirOperation op,
                        void (*callback)(const loop_range *, void *),
                        void *user) {
  auto loop = dyn_cast<LoopLikeOpInterface>(unwrap(op));
  auto steps = loop ? loop.getLoopSteps() : std::nullopt;
  if (!steps)
    return false;
  auto lower = loop.getLoopLowerBounds(), upper = loop.getLoopUpperBounds();
  auto bound = [](const auto &all, size_t i) {
    loop_range::loop_bound one = {};
    if (!all || i >= all->size())
      return one;
    if (auto value = dyn_cast<Value>((*all)[i]))
      one.known = bridge_constant_integer(wrap(value), &one.value);
    else
      one.known = readInteger(cast<Attribute>((*all)[i]), &one.value);
    return one;
  };
  for (size_t i = 0; i < steps->size(); i++) {
    loop_range range = {bound(lower, i), bound(upper, i), bound(steps, i)};
    callback(&range, user);
  }
  return true;
}

bool bridge_argument_has(MlirOperation op, size_t index,
                         MlirStringRef attribute) {
  auto function = dyn_cast<FunctionOpInterface>(unwrap(op));
  ArrayAttr all = function ? function.getAllArgAttrs() : nullptr;
  auto own = all && index < all.size() ? dyn_cast<DictionaryAttr>(all[index])
                                       : nullptr;
  return own && own.contains(unwrap(attribute));
}

MlirOperation bridge_nearest_symbol_table(MlirOperation op) {
  Operation *parent = unwrap(op)->getParentOp();
  return wrap(parent ? SymbolTable::getNearestSymbolTable(parent) : nullptr);
}

bool bridge_op_has_discardable_attributes(MlirOperation op) {
  return !unwrap(op)->getRawDictionaryAttrs().empty();
}

MlirIntegerSet bridge_integer_set(MlirAttribute attribute) {
  auto set = dyn_cast_if_present<IntegerSetAttr>(unwrap(attribute));
  return set ? wrap(set.getValue()) : MlirIntegerSet{nullptr};
}

bool bridge_holds_affine_map(MlirAttribute dictionary) {
  return unwrap(dictionary)
      .walk([](AffineMapAttr) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

bool bridge_type_is_numeric(MlirType type) {
  Type scalar = unwrap(type);
  if (auto vector = dyn_cast<VectorType>(scalar))
    scalar = vector.getElementType();
  return scalar.isIntOrIndexOrFloat() || isa<ComplexType>(scalar);
}

MlirStringRef bridge_type_name(MlirType type) {
  return wrap(unwrap(type).getAbstractType().getName());
}

bool bridge_type_contains(MlirType type, MlirStringRef name) {
  return unwrap(type)
      .walk([&](Type nested) {
        return nested.getAbstractType().getName() == unwrap(name)
                   ? WalkResult::interrupt()
                   : WalkResult::advance();
      })
      .wasInterrupted();
}

bool bridge_type_has_memory_space(MlirType type) {
  if (auto memref = dyn_cast<BaseMemRefType>(unwrap(type)))
    return static_cast<bool>(memref.getMemorySpace());
  auto pointer = dyn_cast<LLVM::LLVMPointerType>(unwrap(type));
  return pointer && pointer.getAddressSpace();
}
