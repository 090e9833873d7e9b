// Changes what an op name is, under the ops that already have it.
//
// Every op points to the OperationName::Impl of its name. The context owns that
// object, and RegisteredOperationName::insert deletes it, so registering a name
// after parsing would leave its ops dangling. Instead, the old Impl is
// destroyed in place and one of ours is constructed in its storage. Ours can be
// told to survive `delete`, which lets `insert` be handed the very object that
// it is replacing: it fills the context's lookup tables, and frees nothing.

#include "bridge/adopt.hpp"

#include "bridge/anchor.hpp"
#include "bridge/append_name.hpp"
#include "bridge/external.hpp"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/CAPI/IR.h"
#include "mlir/IR/ExtensibleDialect.h"
#include "mlir/IR/RegionKindInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace opfx;

namespace {

// Out of line, so that hasTrait is a few instructions for an op with no traits.
LLVM_ATTRIBUTE_NOINLINE bool claimHasTrait(const claim &owner,
                                           bool noTerminator, TypeID id) {
  uint32_t traits = owner.traits;
  auto is = [&](OpfxTrait trait, TypeID candidate) {
    return (traits & trait) && id == candidate;
  };
  return is(OpfxTraitTerminator, TypeID::get<OpTrait::IsTerminator>()) ||
         is(OpfxTraitIsolated, TypeID::get<OpTrait::IsIsolatedFromAbove>()) ||
         is(OpfxTraitRecursive,
            TypeID::get<OpTrait::HasRecursiveMemoryEffects>()) ||
         is(OpfxTraitGraph, TypeID::get<OpTrait::HasOnlyGraphRegion>()) ||
         is(OpfxTraitSymbolTable, TypeID::get<OpTrait::SymbolTable>()) ||
         is(OpfxTraitCommutative, TypeID::get<OpTrait::IsCommutative>()) ||
         is(OpfxTraitAffineScope, TypeID::get<OpTrait::AffineScope>()) ||
         ((owner.external & EXTERNAL_FUNCTION) &&
          id == TypeID::get<OpTrait::AutomaticAllocationScope>()) ||
         ((noTerminator ||
           (traits & (OpfxTraitGraph | OpfxTraitNoTerminator))) &&
          id == TypeID::get<OpTrait::NoTerminator>());
}

LogicalResult verifyClaim(const claim &owner, Operation *op) {
  if ((owner.traits & OpfxTraitTerminator) &&
      failed(OpTrait::impl::verifyIsTerminator(op)))
    return failure();
  return success(owner.hooks->verify(wrap(op), owner.data));
}

LogicalResult verifyClaimRegions(const claim &owner, Operation *op) {
  if ((owner.traits & OpfxTraitSymbolTable) &&
      failed(mlir::detail::verifySymbolTable(op)))
    return failure();
  return owner.traits & OpfxTraitIsolated
             ? OpTrait::impl::verifyIsIsolatedFromAbove(op)
             : success();
}

/// While this is set, deleting one of our Impls adds it here instead.
thread_local SmallVectorImpl<Impl *> *survivors;

SmallVector<Impl *> survivorsOf(function_ref<void()> work) {
  SmallVector<Impl *> found;
  llvm::SaveAndRestore<SmallVectorImpl<Impl *> *> scope(survivors, &found);
  work();
  return found;
}

void release(void *impl) {
  static_cast<Impl *>(impl)->~Impl();
  ::operator delete(impl);
}

/// Can be told to survive `delete`.
class SurvivingOp : public PlainOp {
public:
  using PlainOp::PlainOp;

  // NOLINTNEXTLINE(misc-new-delete-overloads): only ever constructed in place.
  void operator delete(SurvivingOp *op, std::destroying_delete_t) {
    if (survivors)
      survivors->push_back(op);
    else
      release(static_cast<Impl *>(op));
  }
};

/// An op of an unknown dialect. There is no room for a field, so its TypeID is
/// the address of its claim.
class AdoptedOp final : public SurvivingOp {
public:
  using SurvivingOp::SurvivingOp;

  bool hasTrait(TypeID id) override {
    return (owner().traits || hasRegions()) &&
           claimHasTrait(owner(), hasRegions(), id);
  }
  LogicalResult verifyInvariants(Operation *op) override {
    if (op->getNumRegions() && !hasRegions())
      __atomic_store_n(&owner().hasRegions, true, __ATOMIC_RELAXED);
    return verifyClaim(owner(), op);
  }
  LogicalResult verifyRegionInvariants(Operation *op) override {
    return verifyClaimRegions(owner(), op);
  }

  /// MLIR finds the uses of a symbol among attributes only, and deletes one
  /// that seems to have none.
  void populateInherentAttrs(Operation *op, NamedAttrList &list) override {
    auto stop = [](SymbolRefAttr) { return WalkResult::interrupt(); };
    if (auto all = dyn_cast_if_present<DictionaryAttr>(getPropertiesAsAttr(op)))
      for (NamedAttribute property : all)
        if (property.getValue().walk(stop).wasInterrupted() &&
            !op->getDiscardableAttr(property.getName()))
          list.push_back(property);
  }

private:
  /// The blocks of an unregistered op need no terminator, so an adopted op
  /// needs the trait NoTerminator. But buffer deallocation refuses any op with
  /// that trait, so a name gets it only once one of its ops is verified and has
  /// regions. That happens before the op's blocks are verified.
  bool hasRegions() const {
    return __atomic_load_n(&owner().hasRegions, __ATOMIC_RELAXED);
  }

  const claim &owner() const {
    return *static_cast<const claim *>(typeID.getAsOpaquePointer());
  }
};

/// An IRDL op: its definition, moved to the heap, still does the verifying.
class AdoptedDynamicOp final : public SurvivingOp {
public:
  AdoptedDynamicOp(const claim &owner,
                   std::unique_ptr<DynamicOpDefinition> moved)
      : SurvivingOp(moved->getName(), proxyDialectFor(moved->getDialect()),
                    moved->getTypeID(), std::move(moved->getInterfaceMap())),
        owner(owner), definition(std::move(moved)) {}

  bool hasTrait(TypeID id) override { return claimHasTrait(owner, false, id); }
  LogicalResult verifyInvariants(Operation *op) override {
    return failed(definition->verifyInvariants(op)) ? failure()
                                                    : verifyClaim(owner, op);
  }
  LogicalResult verifyRegionInvariants(Operation *op) override {
    return failed(definition->verifyRegionInvariants(op))
               ? failure()
               : verifyClaimRegions(owner, op);
  }

  // A dynamic op need not come from IRDL, and may then have these.
  LogicalResult foldHook(Operation *op, ArrayRef<Attribute> constants,
                         SmallVectorImpl<OpFoldResult> &results) override {
    return definition->foldHook(op, constants, results);
  }
  void getCanonicalizationPatterns(RewritePatternSet &patterns,
                                   MLIRContext *context) override {
    definition->getCanonicalizationPatterns(patterns, context);
  }
  void populateDefaultAttrs(const OperationName &op,
                            NamedAttrList &attributes) override {
    definition->populateDefaultAttrs(op, attributes);
  }
  OperationName::ParseAssemblyFn getParseAssemblyFn() override {
    return definition->getParseAssemblyFn();
  }
  void printAssembly(Operation *op, OpAsmPrinter &printer,
                     StringRef defaultDialect) override {
    definition->printAssembly(op, printer, defaultDialect);
  }

  // It has no storage for properties, so any two ops have equal ones.
  int getOpPropertyByteSize() override { return 0; }
  void initProperties(OperationName, OpaqueProperties,
                      OpaqueProperties) override {}
  std::optional<Attribute> getInherentAttr(Operation *, StringRef) override {
    return std::nullopt;
  }
  void setInherentAttr(Operation *op, StringAttr key,
                       Attribute value) override {
    op->setDiscardableAttr(key, value);
  }
  LogicalResult setPropertiesFromAttr(OperationName op,
                                      OpaqueProperties storage, Attribute value,
                                      EmitError emitError) override {
    return definition->setPropertiesFromAttr(op, storage, value, emitError);
  }
  Attribute getPropertiesAsAttr(Operation *) override { return {}; }
  void copyProperties(OpaqueProperties, OpaqueProperties) override {}
  bool compareProperties(OpaqueProperties, OpaqueProperties) override {
    return true;
  }
  llvm::hash_code hashProperties(OpaqueProperties) override { return {}; }

private:
  const claim &owner;
  std::unique_ptr<DynamicOpDefinition> definition;
};

struct Sizes : OperationName {
  static_assert(sizeof(AdoptedOp) <= sizeof(UnregisteredOpModel));
  static_assert(sizeof(AdoptedDynamicOp) <= sizeof(DynamicOpDefinition));
  static_assert(alignof(AdoptedDynamicOp) <= alignof(Impl));
};

template <typename Op>
Impl *replaceUnregistered(OperationName name, Dialect *dialect, TypeID id) {
  StringAttr identifier = name.getIdentifier();
  mlir::detail::InterfaceMap models =
      std::move(implOf(name)->getInterfaceMap());
  return replaceInPlace<Op>(name, identifier, dialect, id, std::move(models));
}

// The encoding of an unregistered op's properties, so that bytecode goes to and
// from tools that do not know the op. A registered op must write something, so
// such a tool prints `<{}>` for an op that has no properties.

LogicalResult readProperties(DialectBytecodeReader &reader,
                             OperationState &state) {
  return reader.readAttribute(state.propertiesAttr);
}

void writeProperties(const BytecodeOpInterface::Concept *, Operation *op,
                     DialectBytecodeWriter &writer) {
  Attribute properties = op->getPropertiesAsAttribute();
  writer.writeAttribute(properties ? properties
                                   : DictionaryAttr::get(op->getContext()));
}

} // namespace

ParseResult opfx::refuseCustomSyntax(OpAsmParser &parser, OperationState &) {
  return parser.emitError(parser.getNameLoc(),
                          "is unknown in custom syntax; print the IR with "
                          "--mlir-print-op-generic, or load a dialect plugin");
}

void opfx::encodeAsUnregistered(OperationName name) {
  ModelTable(name).putCopy(
      BytecodeOpInterface::getInterfaceID(),
      BytecodeOpInterface::Concept{readProperties, writeProperties});
}

void opfx::appendProperties(Attribute properties, NamedAttrList &list) {
  if (auto all = dyn_cast_if_present<DictionaryAttr>(properties))
    for (NamedAttribute property : all)
      if (!list.get(property.getName()))
        list.push_back(property);
}

void opfx::adoptUnregistered(claim &owner, Dialect *dialect) {
  encodeAsUnregistered(owner.name);
  Impl *adopted = replaceUnregistered<AdoptedOp>(
      owner.name, dialect, TypeID::getFromOpaquePointer(&owner));
  survivorsOf([&] {
    appendName(*owner.name.getRegisteredInfo(), [&] {
      RegisteredOperationName::insert(std::unique_ptr<Impl>(adopted), {});
    });
  });
}

void opfx::adoptDynamic(claim &owner) {
  auto moved = std::make_unique<DynamicOpDefinition>(
      std::move(*static_cast<DynamicOpDefinition *>(implOf(owner.name))));
  replaceInPlace<AdoptedDynamicOp>(owner.name, owner, std::move(moved));
}

void opfx::registerAnew(MLIRContext *context, ArrayRef<OperationName> names,
                        function_ref<void()> registerThem) {
  for (OperationName name : names)
    replaceUnregistered<SurvivingOp>(name, nullptr, TypeID::get<void>());
  for (Impl *retired : survivorsOf(registerThem))
    AnchorDialect::find(context)->own(retired, release);
}
