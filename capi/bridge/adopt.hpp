// For the bridge's own files: what it takes to implement an op name.

#ifndef OPFX_BRIDGE_ADOPT_HPP
#define OPFX_BRIDGE_ADOPT_HPP

#include "bridge/claim.hpp"

#include "mlir/IR/OpImplementation.h"

#include <new>

namespace opfx {

using namespace mlir;
using Impl = OperationName::Impl;
using EmitError = function_ref<InFlightDiagnostic()>;

/// Adds `properties` to `list`, as a C++ op does. MLIR looks only among
/// attributes for the uses of a symbol, and for what needs an alias.
void appendProperties(Attribute properties, NamedAttrList &list);

/// Lets bytecode hold the properties of a registered PlainOp.
void encodeAsUnregistered(OperationName name);

/// An op with no behaviour, in generic syntax, whose properties are one
/// attribute: the layout of an unregistered op.
class PlainOp : public Impl {
public:
  using Impl::Impl;

  LogicalResult foldHook(Operation *, ArrayRef<Attribute>,
                         SmallVectorImpl<OpFoldResult> &) override {
    return failure();
  }
  void getCanonicalizationPatterns(RewritePatternSet &,
                                   MLIRContext *) override {}
  bool hasTrait(TypeID) override { return false; }
  void populateDefaultAttrs(const OperationName &, NamedAttrList &) override {}
  LogicalResult verifyInvariants(Operation *) override { return success(); }
  LogicalResult verifyRegionInvariants(Operation *) override {
    return success();
  }

  OperationName::ParseAssemblyFn getParseAssemblyFn() override {
    return opfx::refuseCustomSyntax;
  }
  void printAssembly(Operation *op, OpAsmPrinter &printer, StringRef) override {
    printer.printGenericOp(op);
  }

  std::optional<Attribute> getInherentAttr(Operation *op,
                                           StringRef key) override {
    if (auto all = dyn_cast_if_present<DictionaryAttr>(getPropertiesAsAttr(op)))
      if (Attribute found = all.get(key))
        return found;
    return std::nullopt;
  }
  void setInherentAttr(Operation *op, StringAttr key,
                       Attribute value) override {
    NamedAttrList all(
        dyn_cast_if_present<DictionaryAttr>(getPropertiesAsAttr(op)));
    if (value)
      all.set(key, value);
    else
      all.erase(key);
    stored(op->getPropertiesStorage()) = all.getDictionary(op->getContext());
  }
  void populateInherentAttrs(Operation *, NamedAttrList &) override {}
  LogicalResult verifyInherentAttrs(OperationName, NamedAttrList &,
                                    EmitError) override {
    return success();
  }

  int getOpPropertyByteSize() override { return sizeof(Attribute); }
  void initProperties(OperationName, OpaqueProperties storage,
                      OpaqueProperties init) override {
    new (storage.as<Attribute *>()) Attribute(init ? stored(init) : nullptr);
  }
  void deleteProperties(OpaqueProperties) override {}
  void populateDefaultProperties(OperationName, OpaqueProperties) override {}
  LogicalResult setPropertiesFromAttr(OperationName, OpaqueProperties storage,
                                      Attribute value, EmitError) override {
    stored(storage) = value;
    return success();
  }
  Attribute getPropertiesAsAttr(Operation *op) override {
    return normalized(op->getPropertiesStorage());
  }
  void copyProperties(OpaqueProperties to, OpaqueProperties from) override {
    stored(to) = stored(from);
  }
  bool compareProperties(OpaqueProperties a, OpaqueProperties b) override {
    return normalized(a) == normalized(b);
  }
  llvm::hash_code hashProperties(OpaqueProperties storage) override {
    return hash_value(normalized(storage));
  }

private:
  static Attribute &stored(OpaqueProperties storage) {
    return *storage.as<Attribute *>();
  }

  /// Bytecode spells "no properties" as an empty dictionary.
  static Attribute normalized(OpaqueProperties storage) {
    auto all = dyn_cast_if_present<DictionaryAttr>(stored(storage));
    return all && all.empty() ? nullptr : stored(storage);
  }
};

inline Impl *implOf(OperationName name) {
  return static_cast<Impl *>(name.getAsOpaquePointer());
}

template <typename Op, typename... Arguments>
Impl *replaceInPlace(OperationName name, Arguments &&...arguments) {
  Impl *storage = implOf(name);
  storage->~Impl();
  return ::new (storage) Op(std::forward<Arguments>(arguments)...);
}

} // namespace opfx

#endif
