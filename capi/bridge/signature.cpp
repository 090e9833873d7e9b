#include "bridge/signature.h"

#include "bridge/anchor.hpp"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/Operation.h"
#include "mlir/Support/StorageUniquer.h"

#include <cstddef>

using namespace mlir;

/// Properties can be destroyed only while their op name exists. The context
/// destroys its uniquers before its names and dialects, which is why these live
/// in one.
struct attribute_copy : StorageUniquer::BaseStorage {
  using KeyTy = Operation *;

  attribute_copy(Operation *op, void *room)
      : name(op->getName()), attributes(op->getRawDictionaryAttrs()),
        properties(room) {
    if (properties)
      name.initOpProperties(properties, op->getPropertiesStorage());
  }
  ~attribute_copy() {
    if (properties)
      name.destroyOpProperties(properties);
  }

  bool operator==(Operation *op) const {
    return name == op->getName() && attributes == op->getRawDictionaryAttrs() &&
           (!properties ||
            name.compareOpProperties(properties, op->getPropertiesStorage()));
  }

  static llvm::hash_code hashKey(Operation *op) {
    return llvm::hash_combine(op->getName(), op->getRawDictionaryAttrs(),
                              op->getPropertiesStorageSize()
                                  ? op->hashProperties()
                                  : llvm::hash_code(0));
  }

  static attribute_copy *construct(StorageUniquer::StorageAllocator &allocator,
                                   Operation *op) {
    size_t size = op->getPropertiesStorageSize();
    void *room =
        size ? allocator.allocate(size, alignof(std::max_align_t)) : nullptr;
    return new (allocator.allocate<attribute_copy>()) attribute_copy(op, room);
  }

  static TypeID id() {
    static SelfOwningTypeID id;
    return id;
  }

  OperationName name;
  DictionaryAttr attributes;
  OpaqueProperties properties;
};

void opfx::AnchorDialect::registerAttributeCopies() {
  getContext()
      ->getAttributeUniquer()
      .registerParametricStorageType<attribute_copy>(attribute_copy::id());
}

const attribute_copy *bridge_attributes_copy(MlirOperation op) {
  if (!opfx::AnchorDialect::find(unwrap(op)->getContext()))
    return nullptr;
  return unwrap(op)->getContext()->getAttributeUniquer().get<attribute_copy>(
      {}, attribute_copy::id(), unwrap(op));
}

bool bridge_attributes_match(const attribute_copy *copy, MlirOperation op) {
  return *copy == unwrap(op);
}

MlirOperation bridge_signature_op_create(MlirOperation op,
                                         const MlirStringRef *names,
                                         const MlirAttribute *attributes,
                                         size_t count) {
  Operation *original = unwrap(op);
  MLIRContext *context = original->getContext();
  Location nowhere = UnknownLoc::get(context);
  auto *block = new Block;
  for (Type type : original->getOperandTypes())
    block->addArgument(type, nowhere);
  Operation *copy = Operation::create(
      nowhere, original->getName(), original->getResultTypes(),
      block->getArguments(), DictionaryAttr::get(context),
      names ? OpaqueProperties(nullptr) : original->getPropertiesStorage(), {},
      0);
  block->push_back(copy);

  if (!names) {
    copy->setDiscardableAttrs(original->getRawDictionaryAttrs());
    return wrap(copy);
  }
  for (size_t i = 0; i < count; i++) {
    if (!attributes[i].ptr)
      continue;
    auto name = StringAttr::get(context, unwrap(names[i]));
    if (original->getPropertiesStorageSize() && original->getInherentAttr(name))
      copy->setInherentAttr(name, unwrap(attributes[i]));
    else
      copy->setDiscardableAttr(name, unwrap(attributes[i]));
  }
  return wrap(copy);
}

void bridge_signature_op_destroy(MlirOperation op) {
  delete unwrap(op)->getBlock();
}
