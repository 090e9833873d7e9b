#include "bridge/attributes.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/Operation.h"

using namespace mlir;

MlirAttribute bridge_op_attribute(MlirOperation handle, MlirStringRef name) {
  Operation *op = unwrap(handle);
  if (Attribute found = op->getAttr(unwrap(name)))
    return wrap(found);
  // A C++ op may store properties that are no attributes, and shows those only
  // by converting them all. It has some if its attributes leave room.
  size_t names = op->getName().getAttributeNames().size();
  size_t room = op->getPropertiesStorageSize();
  if (room > std::max<size_t>(names, 1) * sizeof(Attribute) ||
      (room && !names && op->isRegistered()))
    if (auto all =
            dyn_cast_if_present<DictionaryAttr>(op->getPropertiesAsAttribute()))
      return wrap(all.get(unwrap(name)));
  return {nullptr};
}

MlirAttribute bridge_op_attributes(MlirOperation handle,
                                   bool (*keep)(MlirStringRef, void *),
                                   void *user) {
  Operation *op = unwrap(handle);
  auto kept = [&](NamedAttribute attribute) {
    return !keep || keep(wrap(attribute.getName().strref()), user);
  };
  NamedAttrList all;
  Attribute properties =
      op->getPropertiesStorageSize() ? op->getPropertiesAsAttribute() : nullptr;
  auto dictionary = dyn_cast_if_present<DictionaryAttr>(properties);
  if (dictionary)
    for (NamedAttribute property : llvm::make_filter_range(dictionary, kept))
      all.push_back(property);
  else if (properties)
    all.append("<properties>", properties);
  for (NamedAttribute attribute : op->getRawDictionaryAttrs()) {
    if (!kept(attribute))
      continue;
    if (dictionary && dictionary.contains(attribute.getName()))
      attribute.setName(StringAttr::get(
          op->getContext(), "<" + attribute.getName().strref() + ">"));
    all.push_back(attribute);
  }
  return wrap(Attribute(all.getDictionary(op->getContext())));
}

uint64_t bridge_op_hash_attributes(MlirOperation handle) {
  Operation *op = unwrap(handle);
  auto hash = reinterpret_cast<uintptr_t>(
      op->getRawDictionaryAttrs().getAsOpaquePointer());
  return op->getPropertiesStorageSize()
             ? hash ^ static_cast<size_t>(op->hashProperties())
             : hash;
}

bool bridge_ops_same_attributes(MlirOperation first, MlirOperation second) {
  Operation *a = unwrap(first), *b = unwrap(second);
  // IRDL ops have no properties, and yet call them different.
  return a->getName() == b->getName() &&
         a->getRawDictionaryAttrs() == b->getRawDictionaryAttrs() &&
         (!a->getPropertiesStorageSize() ||
          a->getName().compareOpProperties(a->getPropertiesStorage(),
                                           b->getPropertiesStorage()));
}
