// An opaque op has a name of its own, which is spelt like one of MLIR's and has
// none of its interfaces, folders or patterns. So no pass recognises it.

#include "bridge/opaque.h"

#include "bridge/adopt.hpp"
#include "bridge/kept.hpp"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/RegionKindInterface.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace opfx;

namespace {

class OpaqueOp final : public PlainOp {
public:
  // The type makes the identifier differ from that of `native`.
  OpaqueOp(OperationName native, Dialect *dialect)
      : PlainOp(StringAttr::get(native.getStringRef(),
                                IndexType::get(native.getContext())),
                dialect, TypeID::getFromOpaquePointer(this), {}),
        native(native) {
    auto self = OperationName::getFromOpaquePointer(this);
    encodeAsUnregistered(self);
    if (auto *kinds = native.getInterface<RegionKindInterface>())
      ModelTable(self).putCopy(RegionKindInterface::getInterfaceID(), *kinds);
  }

  /// Only what the ops around and inside it need in order to be valid.
  bool hasTrait(TypeID id) override {
    using namespace OpTrait;
    if (id == TypeID::get<NoTerminator>())
      return !native.hasTrait<ZeroRegions>();
    return llvm::is_contained({TypeID::get<IsTerminator>(),
                               TypeID::get<IsIsolatedFromAbove>(),
                               TypeID::get<OpTrait::SymbolTable>(),
                               TypeID::get<HasOnlyGraphRegion>(),
                               TypeID::get<AutomaticAllocationScope>(),
                               TypeID::get<AffineScope>()},
                              id) &&
           native.hasTrait(id);
  }
  void populateInherentAttrs(Operation *op, NamedAttrList &list) override {
    appendProperties(getPropertiesAsAttr(op), list);
  }
  LogicalResult verifyInvariants(Operation *op) override {
    return native.hasTrait<OpTrait::IsTerminator>()
               ? OpTrait::impl::verifyIsTerminator(op)
               : success();
  }
  LogicalResult verifyRegionInvariants(Operation *op) override {
    return success((!native.hasTrait<OpTrait::SymbolTable>() ||
                    succeeded(mlir::detail::verifySymbolTable(op))) &&
                   (!native.hasTrait<OpTrait::IsIsolatedFromAbove>() ||
                    succeeded(OpTrait::impl::verifyIsIsolatedFromAbove(op))));
  }

private:
  OperationName native;
};

OperationName opaqueName(OperationName native) {
  auto *owner = native.getContext()->getOrLoadDialect<StandInDialect>();
  // MLIR's own bytecode writer takes an op's prefix from its dialect, and must
  // not pass this op off as the native one.
  Dialect *dialect = owner->prefixDialect(
      ("opfx_opaque_" + native.getDialectNamespace()).str());
  std::lock_guard lock(owner->mutex);
  std::unique_ptr<Impl> &impl = owner->opaqueNames[native];
  if (!impl)
    impl = std::make_unique<OpaqueOp>(native, dialect);
  return OperationName::getFromOpaquePointer(impl.get());
}

bool hasOpaqueName(Operation *op) {
  return isPrefixDialect(implOf(op->getName())->getDialect());
}

/// A function or a module, which stays native whatever its properties.
bool isContainer(OperationName name) {
  return name.hasTrait<OpTrait::IsIsolatedFromAbove>() &&
         name.getOpPropertyByteSize() &&
         (name.hasInterface<FunctionOpInterface>() ||
          name.hasTrait<OpTrait::SymbolTable>());
}

/// A detached op like `op`, with empty regions and default properties.
Operation *createLike(Operation *op, OperationName name) {
  return Operation::create(op->getLoc(), name, op->getResultTypes(),
                           op->getOperands(),
                           NamedAttrList(op->getRawDictionaryAttrs()), nullptr,
                           op->getSuccessors(), op->getNumRegions());
}

bool setProperties(Operation *op, Attribute properties) {
  auto all = dyn_cast_if_present<DictionaryAttr>(properties);
  return !properties || (all && all.empty()) ||
         succeeded(op->setPropertiesFromAttribute(
             properties, [&] { return op->emitError(); }));
}

Operation *replace(Operation *op, Operation *replacement) {
  op->getBlock()->getOperations().insert(op->getIterator(), replacement);
  for (auto [from, to] : llvm::zip(op->getRegions(), replacement->getRegions()))
    to.takeBody(from);
  op->replaceAllUsesWith(replacement);
  op->erase();
  return replacement;
}

Operation *makeOpaque(Operation *op, OperationName native,
                      Attribute properties) {
  Operation *opaque = createLike(op, opaqueName(native));
  setProperties(opaque, properties);
  return replace(op, opaque);
}

/// Whether `root` has in it an attribute or type that this MLIR does not know.
template <typename AttrOrType> bool mentionsUnknown(AttrOrType root) {
  auto stopIf = [](bool found) {
    return found ? WalkResult::interrupt() : WalkResult::advance();
  };
  return root && root.walk(
                         [&](Attribute a) {
                           return stopIf(isa<OpaqueAttr>(a) ||
                                         isPrefixDialect(&a.getDialect()));
                         },
                         [&](Type t) {
                           return stopIf(isa<OpaqueType>(t) ||
                                         isPrefixDialect(&t.getDialect()));
                         })
                     .wasInterrupted();
}

void warnOpaque(Operation *op, StringRef why) {
  mlir::emitWarning(op->getLoc())
      << "'" << op->getName() << "' is kept as an unknown op, since it does "
      << "not fit this MLIR: " << Twine(why);
}

//===----------------------------------------------------------------------===//
// Ops with unknown properties, which were parsed under a disguised name
//===----------------------------------------------------------------------===//

std::optional<OperationName> undisguised(OperationName name) {
  StringRef text = name.getStringRef();
  size_t at = text.find('.') + 1;
  if (!at || at == text.size() || !(text[at] & DISGUISE_BIT))
    return std::nullopt;
  std::string real = text.str();
  real[at] = static_cast<char>(real[at] ^ DISGUISE_BIT);
  return RegisteredOperationName::lookup(real, name.getContext());
}

/// The properties among `all` that the C++ op has no storage for.
NamedAttrList droppedBy(Operation *op, DictionaryAttr all) {
  auto held =
      dyn_cast_if_present<DictionaryAttr>(op->getPropertiesAsAttribute());
  NamedAttrList dropped;
  for (NamedAttribute property : all)
    if (!(held && held.contains(property.getName())) &&
        !llvm::is_contained(op->getName().getAttributeNames(),
                            property.getName()))
      dropped.push_back(property);
  return dropped;
}

/// The parser of a custom op does not take a disguised op for its terminator,
/// and adds one.
void dropImplicitTerminator(Operation *op) {
  Operation *next = op->getNextNode(), *parent = op->getParentOp();
  if (op->hasTrait<OpTrait::IsTerminator>() && parent && next &&
      !next->getNextNode() && next->hasTrait<OpTrait::IsTerminator>() &&
      next->getName().getStringRef() == op->getName().getStringRef() &&
      !next->getNumOperands() && !next->getNumRegions() && next->use_empty())
    next->erase();
}

struct Undisguiser {
  explicit Undisguiser(MLIRContext *context) : silence(context) {
    silence.expectManyErrors();
  }

  Operation *restore(Operation *op, OperationName name) {
    Attribute given = op->getPropertiesAsAttribute();
    auto all = dyn_cast_if_present<DictionaryAttr>(given);
    Operation *native = createLike(op, name);
    bool fits = setProperties(native, given);
    NamedAttrList rest = all ? droppedBy(native, all) : NamedAttrList();
    if (fits && rest.empty())
      return replace(op, native);

    if (all && isContainer(name)) {
      for (NamedAttribute property : all)
        if (!fits && !setProperties(native, DictionaryAttr::get(
                                                op->getContext(), property)))
          rest.set(property.getName(), property.getValue());
      DictionaryAttr more = rest.getDictionary(op->getContext());
      editExtras(native, [&](Extras &extras) { extras.properties = more; });
      extended = true;
      return replace(op, native);
    }
    native->destroy();
    bool unexplained = rest.empty() && !mentionsUnknown(given);
    Operation *opaque = makeOpaque(op, name, given);
    if (unexplained && warned.insert(name).second)
      warnOpaque(opaque, silence.lastError);
    return opaque;
  }

  Silence silence;
  DenseSet<OperationName> warned;
  bool extended = false;
};

//===----------------------------------------------------------------------===//
// Ops that fail to verify
//===----------------------------------------------------------------------===//

bool isUnknown(Operation *op) {
  return op && (bridge_op_is_opaque(wrap(op)) ||
                bridge_op_info(wrap(op)).origin != ORIGIN_CPP);
}

/// Whether a verifier may have refused `op` for something that MLIR does not
/// know, in the op or next to it.
bool involvesUnknown(Operation *op) {
  auto isUnknownValue = [](Value value) {
    return mentionsUnknown(value.getType()) || isUnknown(value.getDefiningOp());
  };
  for (Operation *above = op; above; above = above->getParentOp())
    if (isUnknown(above))
      return true;
  for (Region &region : op->getRegions())
    for (Operation &inside : region.getOps())
      if (isUnknown(&inside))
        return true;
  return llvm::any_of(op->getOperands(), isUnknownValue) ||
         llvm::any_of(op->getResults(), isUnknownValue) ||
         llvm::any_of(op->getUsers(), isUnknown) ||
         mentionsUnknown(op->getPropertiesAsAttribute()) ||
         mentionsUnknown(op->getRawDictionaryAttrs());
}

/// These verifiers ask for the size of an element, and abort if it has none.
bool cannotBeVerified(Operation *op) {
  StringRef name = op->getName().getStringRef();
  auto hasNoSize = [](Type type) {
    return mentionsUnknown(getElementTypeOrSelf(type));
  };
  return (name == "vector.bitcast" || name.starts_with("vector.transfer_")) &&
         (llvm::any_of(op->getOperandTypes(), hasNoSize) ||
          llvm::any_of(op->getResultTypes(), hasNoSize));
}

/// Runs each op's verifiers in MLIR's order. An op that becomes opaque may fail
/// those of others, such as its terminator, so this goes on until none does.
class InvalidOpKeeper {
public:
  InvalidOpKeeper(Operation *root, bool trusted)
      : root(root), trusted(trusted), silence(root->getContext()) {
    silence.expectManyErrors();
  }

  /// Whether anything changed.
  bool run() {
    size_t before;
    do {
      before = changes;
      checkOp(root);
      checkSymbolUsers();
      if (changes == before)
        checkContainers();
      containers.clear();
    } while (changes != before);
    return changes;
  }

private:
  void checkOp(Operation *op) {
    OperationName name = op->getName();
    bool native = isNative(op);
    if (native && (cannotBeVerified(op) || failed(name.verifyInvariants(op))) &&
        !keepAsOpaque(op, false))
      return;
    size_t refusedBefore = refused;
    for (Region &region : op->getRegions())
      for (Block &block : region)
        for (Operation &inside : llvm::make_early_inc_range(block))
          checkOp(&inside);
    native &= op->getName() == name;
    // Verifiers of regions take it that what is inside is valid.
    if (native && isContainer(name))
      containers.push_back(op);
    else if (native && refused == refusedBefore &&
             failed(name.verifyRegionInvariants(op)) &&
             !keepAsOpaque(op, false))
      return;
    if (native && op->getName() == name && isa<SymbolUserOpInterface>(op))
      symbolUsers.push_back(op);
    if (hasOpaqueName(op)) {
      hasOpaqueOp = true;
      hasOpaqueSymbol |= op->hasAttr("sym_name");
    }
    checkAttributes(op);
  }

  void checkSymbolUsers() {
    SymbolTableCollection tables;
    SmallVector<std::pair<Operation *, std::string>> failures;
    for (Operation *op : std::exchange(symbolUsers, {}))
      if (!refused &&
          failed(cast<SymbolUserOpInterface>(op).verifySymbolUses(tables)))
        failures.emplace_back(op, silence.lastError);
    for (auto &[op, why] : failures) {
      silence.lastError = why;
      keepAsOpaque(op, hasOpaqueSymbol);
    }
  }

  /// These verifiers look at all that is inside, the users of symbols included,
  /// so they come last. Only an opaque op there could excuse a failure.
  void checkContainers() {
    for (Operation *op : containers)
      if (hasOpaqueOp && !refused && !isa<ModuleOp>(op) &&
          failed(op->getName().verifyRegionInvariants(op)))
        keepAsOpaque(op, true);
  }

  /// A dialect checks the attributes that have its prefix on any op, so one
  /// that it refuses gets another prefix, which opfxOperationPrint takes off.
  void checkAttributes(Operation *op) {
    for (NamedAttribute attribute : op->getRawDictionaryAttrs()) {
      Dialect *dialect = attribute.getNameDialect();
      StringRef name = attribute.getName();
      if (!dialect || refused ||
          succeeded(dialect->verifyOperationAttribute(op, attribute)) ||
          !(trusted || involvesUnknown(op)))
        continue;
      op->removeDiscardableAttr(name);
      op->setDiscardableAttr((VERBATIM_DIALECT "." + name).str(),
                             attribute.getValue());
      changes++;
    }
  }

  /// Replaces `op` with an opaque one; false if it stays, for MLIR to report.
  /// `explained` says that something unknown is the likely cause.
  bool keepAsOpaque(Operation *&op, bool explained) {
    explained = explained || involvesUnknown(op);
    if (op == root || !(explained || trusted)) {
      refused++;
      return false;
    }
    OperationName name = op->getName();
    op = makeOpaque(op, name, op->getPropertiesAsAttribute());
    if (!explained && warned.insert(name).second)
      warnOpaque(op, silence.lastError);
    changes++;
    return true;
  }

  bool isNative(Operation *op) {
    auto [entry, fresh] = natives.try_emplace(op->getName());
    if (fresh)
      entry->second =
          !hasOpaqueName(op) && bridge_op_info(wrap(op)).origin == ORIGIN_CPP;
    return entry->second;
  }

  Operation *root;
  bool trusted, hasOpaqueOp = false, hasOpaqueSymbol = false;
  Silence silence;
  DenseMap<OperationName, bool> natives;
  DenseSet<OperationName> warned;
  SmallVector<Operation *> symbolUsers, containers;
  size_t changes = 0, refused = 0;
};

} // namespace

bool opfx::undisguiseOps(Block &top) {
  SmallVector<std::pair<Operation *, OperationName>> disguised;
  top.walk([&](Operation *op) {
    if (auto name = undisguised(op->getName()))
      disguised.emplace_back(op, *name);
  });
  if (disguised.empty())
    return false;
  Undisguiser undisguiser(top.front().getContext());
  for (auto [op, name] : disguised)
    dropImplicitTerminator(undisguiser.restore(op, name));
  return undisguiser.extended;
}

void bridge_keep_invalid_ops(MlirModule module, bool trusted) {
  if (InvalidOpKeeper(unwrap(module), trusted).run())
    bridge_add_module_extras(module, {{}, true, true});
}

bool bridge_op_is_opaque(MlirOperation op) {
  Operation *operation = unwrap(op);
  return hasOpaqueName(operation) ||
         (operation->getNumRegions() && extrasOf(operation).properties);
}
