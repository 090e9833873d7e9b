// Attributes and types that hold their own text.
//
// OpaqueAttr and OpaqueType do so too, and are used wherever they can be. These
// can also be a layout or a memory space, belong to a dialect that cannot parse
// them, and have holes. A hole is a part of the text that MLIR parses, such as
// the alias in `#my.pair<#map, 3>`.

#include "bridge/kept.hpp"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/Config/llvm-config.h"

using namespace opfx;

MLIR_DEFINE_EXPLICIT_TYPE_ID(opfx::StandInDialect)

namespace {

/// [text, hole, text, ..., text], and an attribute's type.
using Contents = std::pair<ArrayAttr, Type>;

template <typename Base> struct KeptStorage : Base {
  using KeyTy = Contents;

  explicit KeptStorage(Contents contents) : contents(contents) {}
  bool operator==(Contents other) const { return contents == other; }
  static KeptStorage *construct(StorageUniquer::StorageAllocator &allocator,
                                Contents contents) {
    return new (allocator.allocate<KeptStorage>()) KeptStorage(contents);
  }

  Contents contents;
};

template <typename AttrOrType> Contents contentsOf(AttrOrType symbol) {
  using Storage = KeptStorage<typename AttrOrType::ImplType>;
  return static_cast<Storage *>(symbol.getImpl())->contents;
}

// Each of these classes has a TypeID for each PrefixDialect.

struct KeptAttr
    : Attribute::AttrBase<KeptAttr, Attribute, KeptStorage<AttributeStorage>,
                          TypedAttr::Trait> {
  using Base::Base;
  static bool classof(Attribute a) { return isPrefixDialect(&a.getDialect()); }
  Type getType() const { return getImpl()->contents.second; }
};

struct KeptLayout
    : Attribute::AttrBase<KeptLayout, Attribute, KeptStorage<AttributeStorage>,
                          MemRefLayoutAttrInterface::Trait> {
  using Base::Base;
  static bool classof(Attribute a) { return isPrefixDialect(&a.getDialect()); }

  /// There must be a map. This one has no symbols and no strides, and since it
  /// divides by zero, the passes that would apply it give up.
  AffineMap getAffineMap() const {
    AffineExpr undefined =
        getAffineConstantExpr(1, getContext()).floorDiv(uint64_t{0});
    return AffineMap::get(0, 0, {undefined, undefined}, getContext());
  }
  LogicalResult verifyLayout(ArrayRef<int64_t>,
                             function_ref<InFlightDiagnostic()>) const {
    return success();
  }
};

#if LLVM_VERSION_MAJOR >= 21
#define VECTOR_ELEMENT_TRAIT , VectorElementTypeInterface::Trait
#else
#define VECTOR_ELEMENT_TRAIT
#endif

struct KeptType
    : Type::TypeBase<KeptType, Type, KeptStorage<TypeStorage>,
                     MemRefElementTypeInterface::Trait VECTOR_ELEMENT_TRAIT> {
  using Base::Base;
  static bool classof(Type type) { return isPrefixDialect(&type.getDialect()); }
};

template <typename Kept>
using BaseOf =
    std::conditional_t<std::is_base_of_v<Type, Kept>, Type, Attribute>;

template <typename Kept>
Kept getKept(MLIRContext *context, TypeID id, Contents contents) {
  using Uniquer = std::conditional_t<std::is_base_of_v<Type, Kept>,
                                     mlir::detail::TypeUniquer,
                                     mlir::detail::AttributeUniquer>;
  return Uniquer::template getWithTypeID<Kept>(context, id, contents);
}

template <typename AttrOrType>
void walkParts(AttrOrType symbol, function_ref<void(Attribute)> onAttribute,
               function_ref<void(Type)> onType) {
  onAttribute(contentsOf(symbol).first);
  onType(contentsOf(symbol).second);
}

template <typename Kept, typename AttrOrType>
AttrOrType replaceParts(AttrOrType symbol, ArrayRef<Attribute> attributes,
                        ArrayRef<Type> types) {
  return getKept<Kept>(symbol.getContext(), symbol.getTypeID(),
                       {cast<ArrayAttr>(attributes[0]), types[0]});
}

template <typename Kept, typename AttrOrType>
auto describeClass(Dialect &dialect, TypeID id, StringRef name) {
  return AttrOrType::AbstractTy::get(
      dialect, Kept::getInterfaceMap(), Kept::getHasTraitFn(),
      walkParts<AttrOrType>, replaceParts<Kept, AttrOrType>, id, name);
}

void printParts(ArrayAttr parts, DialectAsmPrinter &printer) {
  for (auto [i, part] : llvm::enumerate(parts))
    if (i % 2)
      printer.printAttribute(part);
    else
      printer << cast<StringAttr>(part).getValue();
}

template <typename Interface>
struct ForeignElement
    : Interface::template ExternalModel<ForeignElement<Interface>, OpaqueType> {
};

/// Holes keep their aliases, or the text could grow exponentially.
struct Aliases : OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;

  template <typename AttrOrType> static bool mayHaveOne(AttrOrType symbol) {
    using Opaque = std::conditional_t<std::is_same_v<AttrOrType, Type>,
                                      OpaqueType, OpaqueAttr>;
    return isa<Opaque>(symbol) || isPrefixDialect(&symbol.getDialect());
  }

  template <typename AttrOrType>
  AliasResult print(AttrOrType symbol, raw_ostream &out) const {
    if (!mayHaveOne(symbol))
      return AliasResult::NoAlias;
    auto *owner = static_cast<StandInDialect *>(getDialect());
    std::lock_guard lock(owner->mutex);
    StringAttr alias = owner->aliases.lookup(symbol.getAsOpaquePointer());
    if (!alias)
      return AliasResult::NoAlias;
    out << alias.getValue();
    return AliasResult::FinalAlias;
  }

  AliasResult getAlias(Attribute attribute, raw_ostream &out) const override {
    return print(attribute, out);
  }
  AliasResult getAlias(Type type, raw_ostream &out) const override {
    return print(type, out);
  }
};

} // namespace

class opfx::PrefixDialect final : public Dialect {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PrefixDialect)

  PrefixDialect(StringRef name, MLIRContext *context)
      : Dialect(name, context, TypeID::get<PrefixDialect>()),
        className((name + ".<kept>").str()),
        layoutName((name + ".<kept layout>").str()) {
    using mlir::detail::AttributeUniquer, mlir::detail::TypeUniquer;
    addAttribute(attributeID, describeClass<KeptAttr, Attribute>(
                                  *this, attributeID, className));
    addAttribute(layoutID, describeClass<KeptLayout, Attribute>(*this, layoutID,
                                                                layoutName));
    addType(typeID, describeClass<KeptType, Type>(*this, typeID, className));
    AttributeUniquer::registerAttribute<KeptAttr>(context, attributeID);
    AttributeUniquer::registerAttribute<KeptLayout>(context, layoutID);
    TypeUniquer::registerType<KeptType>(context, typeID);
  }

  void printAttribute(Attribute kept, DialectAsmPrinter &out) const override {
    printParts(contentsOf(kept).first, out);
  }
  void printType(Type kept, DialectAsmPrinter &out) const override {
    printParts(contentsOf(kept).first, out);
  }

  SelfOwningTypeID attributeID, layoutID, typeID;

private:
  std::string className, layoutName;
};

namespace {

/// Reads one stand-in.
class StandInParser {
public:
  explicit StandInParser(DialectAsmParser &parser)
      : parser(parser), context(parser.getContext()),
        owner(*context->getLoadedDialect<StandInDialect>()) {
    if (StandInDialect::Source *source = StandInDialect::source)
      standIn = source->standIns.lookup(parser.getFullSymbolSpec().data() -
                                        source->start);
    if (!standIn) {
      parser.emitError(parser.getNameLoc(),
                       "the dialect '" STAND_IN_DIALECT "' is opfx's own");
      return;
    }
    body = unwrap(standIn->text);
    if (standIn->verbatim)
      return;
    size_t split = body.find_first_of(".<");
    dialect = body.slice(1, split);
    body = body.slice(split + 1, body.size() - (body[split] == '<'));
  }

  Attribute attribute(Type type) {
    if (Dialect *real = trialDialect()) {
      Attribute parsed = real->parseAttribute(parser, type);
      if (parsed && (standIn->role != ROLE_LAYOUT ||
                     isa<MemRefLayoutAttrInterface>(parsed)))
        return parsed;
      standIn->refused = true;
    }
    Contents contents = {parts(), type ? type : NoneType::get(context)};
    if (!contents.first)
      return {};
    if (standIn->role == ROLE_LAYOUT)
      return make<KeptLayout>(prefixDialect().layoutID, contents);
    return make<KeptAttr>(prefixDialect().attributeID, contents);
  }

  Type type() {
    if (Dialect *real = trialDialect()) {
      Type parsed = real->parseType(parser);
      if (parsed && fitsRole(parsed))
        return parsed;
      standIn->refused = true;
    }
    Contents contents = {parts(), NoneType::get(context)};
    if (!contents.first)
      return {};
    return make<KeptType>(prefixDialect().typeID, contents);
  }

private:
  Dialect *trialDialect() {
    return standIn && standIn->on_trial ? context->getLoadedDialect(dialect)
                                        : nullptr;
  }

  bool fitsRole(Type type) {
    if (standIn->role == ROLE_MEMREF_ELEMENT)
      return BaseMemRefType::isValidElementType(type);
    return standIn->role != ROLE_VECTOR_ELEMENT ||
           VectorType::isValidElementType(type);
  }

  PrefixDialect &prefixDialect() {
    return *static_cast<PrefixDialect *>(owner.prefixDialect(dialect));
  }

  template <typename Kept> BaseOf<Kept> make(TypeID id, Contents contents) {
    BaseOf<Kept> kept = getKept<Kept>(context, id, contents);
    if (standIn->hole_count)
      noteAlias(kept, unwrap(standIn->alias));
    return kept;
  }

  /// Makes `item` print as `text`, if that is an alias.
  template <typename AttrOrType>
  void noteAlias(AttrOrType symbol, StringRef text) {
    if (text.find_first_of("#!") || !Aliases::mayHaveOne(symbol))
      return;
    // The printer numbers the aliases that share a name.
    auto alias = StringAttr::get(context, text.substr(1).rtrim("0123456789"));
    std::lock_guard lock(owner.mutex);
    owner.aliases.try_emplace(symbol.getAsOpaquePointer(),
                              alias.empty() ? StringAttr::get(context, "alias")
                                            : alias);
  }

  ArrayAttr parts() {
    if (!standIn)
      return {};
    SmallVector<Attribute> parts;
    const char *at = body.begin();
    auto addText = [&](const char *end) {
      parts.push_back(StringAttr::get(context, StringRef(at, end - at)));
    };
    for (size_t i = 0; i < standIn->hole_count; i++) {
      StringRef hole =
          unwrap(StandInDialect::source->text->holes[standIn->first_hole + i]);
      addText(hole.begin());
      at = hole.end();
      if (parser.parseAttribute(parts.emplace_back()))
        return {};
      if (auto type = dyn_cast<TypeAttr>(parts.back()))
        noteAlias(type.getValue(), hole);
      else
        noteAlias(parts.back(), hole);
    }
    addText(body.end());
    return ArrayAttr::get(context, parts);
  }

  DialectAsmParser &parser;
  MLIRContext *context;
  StandInDialect &owner;
  stand_in *standIn = nullptr;
  StringRef dialect = VERBATIM_DIALECT, body;
};

} // namespace

bool opfx::isPrefixDialect(Dialect *dialect) {
  return dialect && dialect->getTypeID() == TypeID::get<PrefixDialect>();
}

thread_local StandInDialect::Source *StandInDialect::source;

StandInDialect::StandInDialect(MLIRContext *context)
    : Dialect(getDialectNamespace(), context, TypeID::get<StandInDialect>()) {
  allowUnknownOperations();
  addInterfaces<Aliases>();
}

StandInDialect::~StandInDialect() = default;

Attribute StandInDialect::parseAttribute(DialectAsmParser &parser,
                                         Type type) const {
  return StandInParser(parser).attribute(type);
}

Type StandInDialect::parseType(DialectAsmParser &parser) const {
  return StandInParser(parser).type();
}

Dialect *StandInDialect::prefixDialect(StringRef name) {
  std::lock_guard lock(mutex);
  auto &entry = *prefixDialects.try_emplace(name).first;
  if (!entry.second)
    entry.second = std::make_unique<PrefixDialect>(entry.first(), getContext());
  return entry.second.get();
}

void bridge_allow_foreign_elements(MlirContext context) {
  MLIRContext &unwrapped = *unwrap(context);
  if (AbstractType::lookup(OpaqueType::getTypeID(), &unwrapped)
          .hasInterface(MemRefElementTypeInterface::getInterfaceID()))
    return;
  OpaqueType::attachInterface<ForeignElement<MemRefElementTypeInterface>>(
      unwrapped);
#if LLVM_VERSION_MAJOR >= 21
  OpaqueType::attachInterface<ForeignElement<VectorElementTypeInterface>>(
      unwrapped);
#endif
}

bool bridge_vectors_are_extensible() { return LLVM_VERSION_MAJOR >= 21; }

bool bridge_parser_caches_bodies() { return LLVM_VERSION_MAJOR == 21; }
