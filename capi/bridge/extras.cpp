// Gives functions and modules room for more than MLIR stores.
//
// They must stay the ops that they are, for pipelines to nest on them and for
// calls and returns to verify. So the object behind the name is replaced in
// place, as in adopt.cpp, by one that forwards to a copy of it and looks the
// rest up by the address of an op's properties.

#include "bridge/adopt.hpp"
#include "bridge/kept.hpp"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/BuiltinOps.h"

using namespace opfx;

namespace {

/// Lives in the name's interface table, which releases it with `free`.
struct Unextended {
  /// The methods of a C++ op use none of its fields.
  alignas(Impl) char native[sizeof(Impl)];
  StandInDialect *owner;
};

Unextended *findUnextended(OperationName name) {
  return static_cast<Unextended *>(
      ModelTable(name).find(rowID(Row::Unextended)));
}

Extras lookUp(StandInDialect &owner, OpaqueProperties storage) {
  std::lock_guard lock(owner.mutex);
  return owner.extras.lookup(storage.as<void *>());
}

class ExtendedOp final : public Impl {
public:
  ExtendedOp(StringAttr name, Dialect *dialect, TypeID id,
             mlir::detail::InterfaceMap models, ArrayRef<StringAttr> names)
      : Impl(name, dialect, id, std::move(models)) {
    attributeNames = names;
  }

  Attribute getPropertiesAsAttr(Operation *op) override {
    Attribute known = native().getPropertiesAsAttr(op);
    DictionaryAttr more = properties(op->getPropertiesStorage());
    if (!more)
      return known;
    NamedAttrList all(dyn_cast_if_present<DictionaryAttr>(known));
    for (NamedAttribute property : more)
      all.set(property.getName(), property.getValue());
    return all.getDictionary(op->getContext());
  }
  void populateInherentAttrs(Operation *op, NamedAttrList &list) override {
    native().populateInherentAttrs(op, list);
    // A module's verifier wants a dialect's prefix on every attribute.
    if (!isa<ModuleOp>(op))
      appendProperties(properties(op->getPropertiesStorage()), list);
  }
  void printAssembly(Operation *op, OpAsmPrinter &printer,
                     StringRef defaultDialect) override {
    if (properties(op->getPropertiesStorage()))
      printer.printGenericOp(op);
    else
      native().printAssembly(op, printer, defaultDialect);
  }
  void initProperties(OperationName op, OpaqueProperties storage,
                      OpaqueProperties init) override {
    native().initProperties(op, storage, init);
    if (init)
      copyExtras(storage, init);
  }
  void copyProperties(OpaqueProperties to, OpaqueProperties from) override {
    native().copyProperties(to, from);
    copyExtras(to, from);
  }
  void deleteProperties(OpaqueProperties storage) override {
    native().deleteProperties(storage);
    std::lock_guard lock(owner().mutex);
    owner().extras.erase(storage.as<void *>());
  }
  bool compareProperties(OpaqueProperties a, OpaqueProperties b) override {
    return native().compareProperties(a, b) && properties(a) == properties(b);
  }

  LogicalResult foldHook(Operation *op, ArrayRef<Attribute> constants,
                         SmallVectorImpl<OpFoldResult> &results) override {
    return native().foldHook(op, constants, results);
  }
  void getCanonicalizationPatterns(RewritePatternSet &patterns,
                                   MLIRContext *context) override {
    native().getCanonicalizationPatterns(patterns, context);
  }
  bool hasTrait(TypeID id) override { return native().hasTrait(id); }
  OperationName::ParseAssemblyFn getParseAssemblyFn() override {
    return native().getParseAssemblyFn();
  }
  void populateDefaultAttrs(const OperationName &op,
                            NamedAttrList &list) override {
    native().populateDefaultAttrs(op, list);
  }
  LogicalResult verifyInvariants(Operation *op) override {
    return native().verifyInvariants(op);
  }
  LogicalResult verifyRegionInvariants(Operation *op) override {
    return native().verifyRegionInvariants(op);
  }
  std::optional<Attribute> getInherentAttr(Operation *op,
                                           StringRef key) override {
    return native().getInherentAttr(op, key);
  }
  void setInherentAttr(Operation *op, StringAttr key,
                       Attribute value) override {
    native().setInherentAttr(op, key, value);
  }
  LogicalResult verifyInherentAttrs(OperationName op, NamedAttrList &list,
                                    EmitError emitError) override {
    return native().verifyInherentAttrs(op, list, emitError);
  }
  int getOpPropertyByteSize() override {
    return native().getOpPropertyByteSize();
  }
  void populateDefaultProperties(OperationName op,
                                 OpaqueProperties storage) override {
    native().populateDefaultProperties(op, storage);
  }
  LogicalResult setPropertiesFromAttr(OperationName op,
                                      OpaqueProperties storage, Attribute value,
                                      EmitError emitError) override {
    return native().setPropertiesFromAttr(op, storage, value, emitError);
  }
  llvm::hash_code hashProperties(OpaqueProperties storage) override {
    return native().hashProperties(storage);
  }

private:
  Unextended &row() {
    return *findUnextended(OperationName::getFromOpaquePointer(this));
  }
  Impl &native() { return *reinterpret_cast<Impl *>(row().native); }
  StandInDialect &owner() { return *row().owner; }

  DictionaryAttr properties(OpaqueProperties storage) {
    return lookUp(owner(), storage).properties;
  }
  void copyExtras(OpaqueProperties to, OpaqueProperties from) {
    Extras extras = lookUp(owner(), from);
    std::lock_guard lock(owner().mutex);
    owner().extras[to.as<void *>()] = std::move(extras);
  }
};

static_assert(sizeof(ExtendedOp) == sizeof(Impl));

Unextended *extend(OperationName name) {
  Impl *impl = implOf(name);
  Unextended row;
  row.owner = name.getContext()->getOrLoadDialect<StandInDialect>();
  memcpy(row.native, static_cast<void *>(impl), sizeof(Impl));
  ModelTable(name).putCopy(rowID(Row::Unextended), row);
  mlir::detail::InterfaceMap models = std::move(impl->getInterfaceMap());
  replaceInPlace<ExtendedOp>(name, impl->getName(), impl->getDialect(),
                             impl->getTypeID(), std::move(models),
                             impl->getAttributeNames());
  return findUnextended(name);
}

} // namespace

Extras opfx::extrasOf(Operation *op) {
  Unextended *row = findUnextended(op->getName());
  return row ? lookUp(*row->owner, op->getPropertiesStorage()) : Extras();
}

void opfx::editExtras(Operation *op, function_ref<void(Extras &)> edit) {
  Unextended *row = findUnextended(op->getName());
  StandInDialect &owner = *(row ? row : extend(op->getName()))->owner;
  std::lock_guard lock(owner.mutex);
  edit(owner.extras[op->getPropertiesStorage().as<void *>()]);
}

void bridge_add_module_extras(MlirModule module, module_extras more) {
  if (!more.resources.length && !more.needs_generic_form && !more.needs_text)
    return;
  ModuleOp op = unwrap(module);
  editExtras(op, [&](Extras &extras) {
    if (more.resources.length)
      extras.resources =
          StringAttr::get(op.getContext(), unwrap(more.resources));
    extras.needsGenericForm |= more.needs_generic_form;
    extras.needsText |= more.needs_text;
  });
}
