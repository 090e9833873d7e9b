#include "bridge/attributes.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/IntegerSet.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/Operation.h"

using namespace mlir;

static Attribute amongAllProperties(Operation *op, StringRef name) {
  auto all =
      dyn_cast_if_present<DictionaryAttr>(op->getPropertiesAsAttribute());
  return all ? all.get(name) : nullptr;
}

MlirAttribute bridge_op_attribute(MlirOperation op, MlirStringRef name) {
  Operation *operation = unwrap(op);
  size_t names = operation->getName().getAttributeNames().size();
  size_t room = operation->getPropertiesStorageSize();
  // An op outside C++ dialects names no attributes, and converts at no cost.
  if (room && !names) {
    if (Attribute found = amongAllProperties(operation, unwrap(name)))
      return wrap(found);
  } else if (room) {
    if (auto inherent = operation->getInherentAttr(unwrap(name)))
      return wrap(*inherent);
  }
  if (Attribute found = operation->getDiscardableAttr(unwrap(name)))
    return wrap(found);
  // A C++ op may store properties that are no attributes, and shows those only
  // by converting all of them. It has such properties if its storage is larger
  // than its attributes need.
  return wrap(names && room > names * sizeof(Attribute)
                  ? amongAllProperties(operation, unwrap(name))
                  : nullptr);
}

MlirAttribute bridge_op_attributes(MlirOperation op,
                                   bool (*keep)(MlirStringRef, void *),
                                   void *user) {
  Operation *operation = unwrap(op);
  auto kept = [&](NamedAttribute attribute) {
    return !keep || keep(wrap(attribute.getName().strref()), user);
  };
  NamedAttrList all;
  Attribute properties = operation->getPropertiesStorageSize()
                             ? operation->getPropertiesAsAttribute()
                             : nullptr;
  auto dictionary = dyn_cast_if_present<DictionaryAttr>(properties);
  if (dictionary)
    for (NamedAttribute property : llvm::make_filter_range(dictionary, kept))
      all.push_back(property);
  else if (properties)
    all.append("<properties>", properties);
  for (NamedAttribute attribute : operation->getRawDictionaryAttrs()) {
    if (!kept(attribute))
      continue;
    if (dictionary && dictionary.contains(attribute.getName()))
      attribute.setName(StringAttr::get(
          operation->getContext(), "<" + attribute.getName().strref() + ">"));
    all.push_back(attribute);
  }
  return wrap(Attribute(all.getDictionary(operation->getContext())));
}

uint64_t bridge_op_hash_attributes(MlirOperation op) {
  Operation *operation = unwrap(op);
  auto hash = reinterpret_cast<uintptr_t>(
      operation->getRawDictionaryAttrs().getAsOpaquePointer());
  return operation->getPropertiesStorageSize()
             ? hash ^ static_cast<size_t>(operation->hashProperties())
             : hash;
}

bool bridge_ops_same_attributes(MlirOperation a, MlirOperation b) {
  Operation *x = unwrap(a), *y = unwrap(b);
  // An IRDL op has no properties, and yet compareOpProperties gives false.
  return x->getName() == y->getName() &&
         x->getRawDictionaryAttrs() == y->getRawDictionaryAttrs() &&
         (!x->getPropertiesStorageSize() ||
          x->getName().compareOpProperties(x->getPropertiesStorage(),
                                           y->getPropertiesStorage()));
}

#if LLVM_VERSION_MAJOR < 20
MlirIntegerSet mlirIntegerSetAttrGetValue(MlirAttribute attr) {
  return wrap(cast<IntegerSetAttr>(unwrap(attr)).getValue());
}
#endif
