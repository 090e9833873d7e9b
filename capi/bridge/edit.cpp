#include "bridge/edit.h"

#include "bridge/ops.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/IntegerSet.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"

using namespace mlir;

namespace {

constexpr StringLiteral segmentSizes = "operandSegmentSizes";

/// The properties of an op that MLIR has no definition of are one attribute.
DictionaryAttr storedProperties(Operation *op) {
  return op->getPropertiesStorageSize() &&
                 bridge_op_info(wrap(op)).origin != ORIGIN_CPP
             ? dyn_cast_if_present<DictionaryAttr>(
                   op->getPropertiesAsAttribute())
             : nullptr;
}

void store(Operation *op, const NamedAttrList &properties) {
  (void)op->setPropertiesFromAttribute(
      properties.getDictionary(op->getContext()),
      [op] { return op->emitError(); });
}

Attribute getSegments(Operation *op) {
  DictionaryAttr stored = storedProperties(op);
  return stored && stored.contains(segmentSizes) ? stored.get(segmentSizes)
                                                 : op->getAttr(segmentSizes);
}

void setSegments(Operation *op, Attribute sizes) {
  NamedAttrList stored(storedProperties(op));
  if (!stored.get(segmentSizes))
    return op->setAttr(segmentSizes, sizes);
  stored.set(segmentSizes, sizes);
  store(op, stored);
}

MlirOperation make(MlirLocation location, StringRef name, ValueRange operands,
                   Type type, StringRef key = {}, Attribute value = {}) {
  OperationState state(unwrap(location), name, operands, type);
  if (value)
    state.addAttribute(key, value);
  return wrap(Operation::create(state));
}

} // namespace

bool bridge_can_create(MlirContext context, MlirStringRef name) {
  MLIRContext *own = unwrap(context);
  StringRef dialect = unwrap(name).split('.').first;
  if (RegisteredOperationName::lookup(unwrap(name), own))
    return true;
  if (Dialect *loaded = own->getLoadedDialect(dialect))
    return loaded->allowsUnknownOperations();
  return own->allowsUnregisteredDialects() &&
         !own->getDialectRegistry().getDialectAllocator(dialect);
}

MlirOperation bridge_op_add_results(MlirOperation op, const MlirType *types,
                                    size_t count) {
  Operation *old = unwrap(op);
  SmallVector<Type> all(old->getResultTypes());
  for (size_t i = 0; i < count; i++)
    all.push_back(unwrap(types[i]));
  Operation *copy = Operation::create(
      old->getLoc(), old->getName(), all, old->getOperands(),
      old->getRawDictionaryAttrs(), old->getPropertiesStorage(),
      old->getSuccessors(), old->getNumRegions());
  for (unsigned i = 0; i < old->getNumRegions(); i++)
    copy->getRegion(i).takeBody(old->getRegion(i));
  old->getBlock()->getOperations().insert(old->getIterator(), copy);
  old->replaceAllUsesWith(copy->getResults().drop_back(count));
  old->erase();
  return wrap(copy);
}

void bridge_op_add_operand(MlirOperation op, intptr_t position,
                           intptr_t segment, MlirValue value) {
  Operation *operation = unwrap(op);
  auto old = dyn_cast_if_present<DenseI32ArrayAttr>(getSegments(operation));
  if (old && !old.empty()) {
    segment = std::clamp<intptr_t>(segment, 0, old.size() - 1);
    SmallVector<int32_t> sizes(old.asArrayRef());
    position = 0;
    for (int32_t size : ArrayRef(sizes).take_front(segment + 1))
      position += size;
    sizes[segment]++;
    setSegments(operation, DenseI32ArrayAttr::get(old.getContext(), sizes));
  }
  operation->insertOperands(position, unwrap(value));
}

bool bridge_op_pass_to_successor(MlirOperation op, intptr_t successor,
                                 MlirValue value) {
  auto branch = dyn_cast<BranchOpInterface>(unwrap(op));
  if (!branch || !(bridge_op_info(op).models & MODEL_SUCCESSORS))
    return false;
  branch.getSuccessorOperands(successor).append(unwrap(value));
  return true;
}

void bridge_op_erase(MlirOperation op) {
  unwrap(op)->dropAllUses();
  unwrap(op)->erase();
}

void bridge_op_set_location(MlirOperation op, MlirLocation location) {
  unwrap(op)->setLoc(unwrap(location));
}

void bridge_op_drop_attribute(MlirOperation op, MlirStringRef name) {
  Operation *operation = unwrap(op);
  NamedAttrList stored(storedProperties(operation));
  if (stored.erase(unwrap(name)))
    store(operation, stored);
  else if (operation->getAttr(unwrap(name)) &&
           !operation->removeDiscardableAttr(unwrap(name)))
    operation->setInherentAttr(
        StringAttr::get(operation->getContext(), unwrap(name)), nullptr);
}

bool bridge_has_arithmetic(MlirContext context, MlirType type) {
  Type element = unwrap(type);
  if (auto vector = dyn_cast_if_present<VectorType>(element))
    element = vector.getElementType();
  return RegisteredOperationName::lookup("arith.cmpi", unwrap(context)) &&
         (!element || element.isSignlessIntOrIndexOrFloat());
}

MlirOperation bridge_make_constant(MlirLocation location, MlirType type,
                                   int64_t number) {
  auto vector = dyn_cast<VectorType>(unwrap(type));
  Type element = vector ? vector.getElementType() : unwrap(type);
  Attribute value =
      isa<FloatType>(element)
          ? Attribute(FloatAttr::get(element, static_cast<double>(number)))
          : IntegerAttr::get(element, number);
  return make(location, "arith.constant", {}, unwrap(type), "value",
              vector ? DenseElementsAttr::get(vector, value) : value);
}

MlirOperation bridge_make_select(MlirLocation location, MlirValue condition,
                                 MlirValue a, MlirValue b) {
  return make(location, "arith.select",
              {unwrap(condition), unwrap(a), unwrap(b)}, unwrap(a).getType());
}

MlirOperation bridge_make_less(MlirLocation location, MlirValue a, MlirValue b,
                               bool or_equal, bool is_unsigned) {
  enum { SIGNED_LESS = 2, UNSIGNED_LESS = 6 };
  Builder builder(unwrap(a).getContext());
  return make(location, "arith.cmpi", {unwrap(a), unwrap(b)},
              builder.getI1Type(), "predicate",
              builder.getI64IntegerAttr(
                  (is_unsigned ? UNSIGNED_LESS : SIGNED_LESS) + or_equal));
}

MlirAttribute bridge_set_of_bounds(MlirAttribute lower, MlirAttribute upper,
                                   bool or_equal) {
  AffineMap from = cast<AffineMapAttr>(unwrap(lower)).getValue();
  AffineMap to = cast<AffineMapAttr>(unwrap(upper))
                     .getValue()
                     .shiftDims(from.getNumDims())
                     .shiftSymbols(from.getNumSymbols());
  SmallVector<AffineExpr> constraints;
  for (AffineExpr first : from.getResults())
    for (AffineExpr end : to.getResults())
      constraints.push_back(end - first - !or_equal);
  return wrap(Attribute(IntegerSetAttr::get(
      IntegerSet::get(to.getNumDims(), to.getNumSymbols(), constraints,
                      SmallVector<bool>(constraints.size(), false)))));
}
