#include "bridge/anchor.hpp"
#include "bridge/external.hpp"
#include "bridge/kept.hpp"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/ExtensibleDialect.h"
#include "mlir/IR/RegionKindInterface.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

using namespace mlir;
using namespace opfx;

namespace {

/// Stands for a dialect that MLIR has no definition of, since only an op of a
/// loaded dialect can be registered. Its types, attributes and other ops stay
/// as opaque as they were.
class ShellDialect final : public ModelDialect {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ShellDialect)

  ShellDialect(StringRef name, MLIRContext *context)
      : ModelDialect(name, context, TypeID::get<ShellDialect>(), nullptr) {
    allowUnknownOperations();
    allowUnknownTypes();
  }

  Attribute parseAttribute(DialectAsmParser &parser, Type type) const override {
    return OpaqueAttr::get(StringAttr::get(getContext(), getNamespace()),
                           parser.getFullSymbolSpec(),
                           type ? type : NoneType::get(getContext()));
  }

  std::optional<ParseOpHook> getParseOperationHook(StringRef) const override {
    return ParseOpHook(refuseCustomSyntax);
  }

  /// The name's storage must last as long as the context.
  static Dialect *load(StringRef name, MLIRContext *context) {
    return context->getOrLoadDialect(name, TypeID::get<ShellDialect>(), [&] {
      return std::make_unique<ShellDialect>(name, context);
    });
  }
};

name_info describe(OperationName name) {
  if (const claim *owner = findClaim(name))
    return owner->native;
  name_info info = {};
  if (!name.isRegistered()) {
    info.origin =
        isUndefined(name.getDialect()) ? ORIGIN_UNKNOWN : ORIGIN_MISSING;
    return info;
  }
  info.origin =
      isa<DynamicDialect>(name.getDialect()) ? ORIGIN_IRDL : ORIGIN_CPP;
  info.is_opaque = isPrefixDialect(name.getDialect());
  auto bit = [](bool has, unsigned which) { return has ? which : 0u; };
  info.traits =
      bit(name.hasTrait<OpTrait::HasRecursiveMemoryEffects>(),
          OpfxTraitRecursive) |
      bit(name.hasTrait<OpTrait::IsTerminator>(), OpfxTraitTerminator) |
      bit(name.hasTrait<OpTrait::IsIsolatedFromAbove>(), OpfxTraitIsolated) |
      bit(name.hasTrait<OpTrait::HasOnlyGraphRegion>(), OpfxTraitGraph) |
      bit(name.hasTrait<OpTrait::NoTerminator>(), OpfxTraitNoTerminator) |
      bit(name.hasInterface<SymbolOpInterface>(), OpfxTraitSymbol) |
      bit(name.hasTrait<OpTrait::SymbolTable>(), OpfxTraitSymbolTable) |
      bit(name.hasTrait<OpTrait::IsCommutative>(), OpfxTraitCommutative) |
      bit(name.hasTrait<OpTrait::AffineScope>(), OpfxTraitAffineScope);
  info.models = bit(name.hasInterface<MemoryEffectOpInterface>() ||
                        (info.traits & OpfxTraitRecursive),
                    MODEL_EFFECTS) |
                bit(name.hasInterface<ConditionallySpeculatable>(),
                    MODEL_SPECULATABILITY) |
                bit(name.hasInterface<ViewLikeOpInterface>(), MODEL_VIEW) |
                bit(name.hasInterface<LoopLikeOpInterface>(), MODEL_LOOP) |
                bit(name.hasInterface<BranchOpInterface>(), MODEL_SUCCESSORS) |
                bit(name.hasInterface<FunctionOpInterface>(), MODEL_FUNCTION) |
                bit(name.hasInterface<CallOpInterface>(), MODEL_CALL) |
                bit(name.hasTrait<OpTrait::ConstantLike>(), MODEL_CONSTANT);
  return info;
}

void routeGraph(claim &owner, bool on) {
  ModelTable models(owner.name);
  TypeID id = RegionKindInterface::getInterfaceID();
  free(models.take(id));
  if (on)
    models.putCopy(id, RegionKindInterface::Concept{
                           [](unsigned) { return RegionKind::Graph; },
                           [](unsigned) { return false; }});
}

} // namespace

bool opfx::isUndefined(Dialect *dialect) {
  return !dialect || dialect->getTypeID() == TypeID::get<ShellDialect>();
}

name_info bridge_name_info(MlirContext context, MlirStringRef name) {
  MLIRContext *unwrapped = unwrap(context);
  Dialect *dialect = unwrapped->getOrLoadDialect(unwrap(name).split('.').first);
  if (auto opName = RegisteredOperationName::lookup(unwrap(name), unwrapped))
    return describe(*opName);
  name_info info = {};
  info.origin = isUndefined(dialect) ? ORIGIN_UNKNOWN : ORIGIN_MISSING;
  return info;
}

name_info bridge_op_info(MlirOperation op) {
  return describe(unwrap(op)->getName());
}

bool bridge_op_has_recursive_effects(MlirOperation op) {
  return unwrap(op)->hasTrait<OpTrait::HasRecursiveMemoryEffects>();
}

void bridge_each_op_name(MlirContext context, MlirStringRef dialect,
                         MlirStringCallback callback, void *user) {
  for (OperationName name : unwrap(context)->getRegisteredOperations())
    if (name.getDialectNamespace() == unwrap(dialect))
      callback(wrap(name.getStringRef()), user);
}

claim *bridge_name_claim(MlirContext context, MlirStringRef name,
                         const name_hooks *hooks, void *data) {
  MLIRContext *unwrapped = unwrap(context);
  OperationName opName(unwrap(name), unwrapped);
  claim *owner = ModelTable(opName).putCopy(
      rowID(Row::Claim),
      claim{hooks, data, opName,
            StringAttr::get(unwrapped, SymbolTable::getSymbolAttrName()),
            describe(opName)});
  if (owner->native.origin == ORIGIN_UNKNOWN)
    ShellDialect::load(opName.getStringRef().split('.').first, unwrapped);
  return owner;
}

void bridge_claim_update(claim *owner, bool effects, bool speculatability,
                         bool views, uint32_t traits) {
  if (!std::exchange(owner->adopted, true)) {
    OperationName name = owner->name;
    if (owner->native.origin == ORIGIN_UNKNOWN)
      adoptUnregistered(*owner,
                        ShellDialect::load(name.getStringRef().split('.').first,
                                           name.getContext()));
    else if (owner->native.origin == ORIGIN_IRDL)
      adoptDynamic(*owner);
  }
  routeEffects(*owner, effects);
  routeSpeculatability(*owner, speculatability);
  routeViews(*owner, views);
  if (owner->native.origin == ORIGIN_CPP)
    return;
  if ((owner->traits ^ traits) & OpfxTraitGraph)
    routeGraph(*owner, traits & OpfxTraitGraph);
  owner->traits = traits;
}

void *bridge_op_data(MlirOperation op) {
  const claim *owner = findClaim(unwrap(op)->getName());
  return owner ? owner->data : nullptr;
}

bool bridge_op_is_hidden_symbol(MlirOperation op, const claim *owner) {
  Operation *operation = unwrap(op);
  if (owner->native.origin == ORIGIN_CPP)
    return false;
  auto names = [&](DictionaryAttr all) {
    return all && !all.empty() && all.contains(owner->symbolName);
  };
  return names(operation->getRawDictionaryAttrs()) ||
         (operation->getPropertiesStorageSize() &&
          names(dyn_cast_if_present<DictionaryAttr>(
              *operation->getPropertiesStorage().as<Attribute *>())));
}

bool bridge_op_must_terminate(MlirOperation op) {
  Operation *operation = unwrap(op), *parent = operation->getParentOp();
  if (!parent || operation->getNextNode())
    return false;
  // An adopted op shows the trait only once it has been verified.
  return !operation->getParentRegion()->hasOneBlock() ||
         !(parent->mightHaveTrait<OpTrait::NoTerminator>() ||
           describe(parent->getName()).origin == ORIGIN_UNKNOWN);
}

bool bridge_op_looks_like_terminator(MlirOperation op, const claim *owner) {
  Operation *operation = unwrap(op);
  Block *block = operation->getBlock();
  if (owner->native.origin == ORIGIN_CPP ||
      (owner->traits & OpfxTraitTerminator) || !block ||
      &block->back() != operation || !block->getParentOp())
    return false;
  const claim *parent = findClaim(block->getParentOp()->getName());
  return operation->getNumSuccessors() || bridge_op_must_terminate(op) ||
         (!(parent && (parent->traits & OpfxTraitNoTerminator)) &&
          operation->getNumOperands() && !operation->getNumResults() &&
          !operation->getNumRegions() &&
          describe(block->getParentOp()->getName()).origin != ORIGIN_CPP);
}

MlirOpOperand mlirOperationGetOpOperand(MlirOperation op, intptr_t pos) {
  if (pos < 0 || pos >= static_cast<intptr_t>(unwrap(op)->getNumOperands()))
    return {nullptr};
  return wrap(&unwrap(op)->getOpOperand(static_cast<unsigned>(pos)));
}
