// The model of symbols, and the uses of symbols that MLIR would miss.

#include "bridge/external.hpp"

#include "mlir/CAPI/IR.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/SymbolTable.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace opfx;
using Visibility = SymbolTable::Visibility;

namespace {

StringAttr nameOf(Operation *op) {
  return op->getAttrOfType<StringAttr>(SymbolTable::getSymbolAttrName());
}

/// An op that is not known to be a symbol is public, and so stays.
Visibility visibilityOf(Operation *op) {
  bool isPrivate = false;
  if (!nameOf(op) || !hooksOf(op).symbol(wrap(op), &isPrivate))
    return Visibility::Public;
  auto said =
      op->getAttrOfType<StringAttr>(SymbolTable::getVisibilityAttrName());
  if (isPrivate || (said && said == "private"))
    return Visibility::Private;
  return said && said == "nested" ? Visibility::Nested : Visibility::Public;
}

using Self = const SymbolOpInterface::Concept *;

template <Visibility Which> bool hasVisibility(Self, Operation *op) {
  return visibilityOf(op) == Which;
}

template <Visibility Which> void setVisibility(Self, Operation *op) {
  SymbolTable::setSymbolVisibility(op, Which);
}

SymbolOpInterface::Concept makeModel() {
  SymbolOpInterface::Concept model;
  model.getNameAttr = [](Self, Operation *op) {
    return nameOf(op) ? nameOf(op) : StringAttr::get(op->getContext());
  };
  model.setName = [](Self, Operation *op, StringAttr name) {
    SymbolTable::setSymbolName(op, name);
  };
  model.getVisibility = [](Self, Operation *op) { return visibilityOf(op); };
  model.isNested = hasVisibility<Visibility::Nested>;
  model.isPrivate = hasVisibility<Visibility::Private>;
  model.isPublic = hasVisibility<Visibility::Public>;
  model.setVisibility = [](Self, Operation *op, Visibility visibility) {
    SymbolTable::setSymbolVisibility(op, visibility);
  };
  model.setNested = setVisibility<Visibility::Nested>;
  model.setPrivate = setVisibility<Visibility::Private>;
  model.setPublic = setVisibility<Visibility::Public>;
  model.getSymbolUses = [](Self, Operation *op, Operation *from) {
    return SymbolTable::getSymbolUses(op, from);
  };
  model.symbolKnownUseEmpty = [](Self, Operation *op, Operation *from) {
    return SymbolTable::symbolKnownUseEmpty(op, from);
  };
  model.replaceAllSymbolUses = [](Self, Operation *op, StringAttr name,
                                  Operation *from) {
    return SymbolTable::replaceAllSymbolUses(op, name, from);
  };
  model.isOptionalSymbol = [](Self, Operation *) { return true; };
  model.isDeclaration = [](Self, Operation *) { return false; };
  model.canDiscardOnUseEmpty = [](Self, Operation *op) {
    return op->use_empty() && !op->hasTrait<OpTrait::IsTerminator>() &&
           visibilityOf(op) != Visibility::Public;
  };
  return model;
}

using References = llvm::SmallSetVector<Attribute, 4>;

/// Takes a name, quoted or not, from the start of `text`.
std::string takeName(StringRef &text) {
  if (!text.consume_front("\"")) {
    StringRef name = text.take_while([](char c) {
      return llvm::isAlnum(c) || StringRef("_$.").contains(c);
    });
    text = text.drop_front(name.size());
    return name.str();
  }
  std::string name;
  for (; !text.empty() && text[0] != '"'; text = text.drop_front()) {
    uint8_t byte = text[0];
    if (byte == '\\' && text.size() > 2) {
      bool isHex = llvm::tryGetHexFromNibbles(text[1], text[2], byte);
      if (!isHex)
        byte = text[1] == 'n' ? '\n' : text[1] == 't' ? '\t' : text[1];
      text = text.drop_front(isHex ? 2 : 1);
    }
    name += static_cast<char>(byte);
  }
  text.consume_front("\"");
  return name;
}

/// Whatever looks like a reference in text that MLIR did not parse.
void scan(StringRef text, MLIRContext *context, References &found) {
  while (text.contains('@')) {
    text = text.split('@').second;
    auto root = StringAttr::get(context, takeName(text));
    SmallVector<FlatSymbolRefAttr> nested;
    while (text.consume_front("::@"))
      nested.push_back(FlatSymbolRefAttr::get(context, takeName(text)));
    found.insert(SymbolRefAttr::get(root, nested));
  }
}

/// Finds the references in attributes and types. Each of those is walked once.
class Finder {
public:
  template <typename Part> void add(Part part, References &found) {
    if (!part)
      return;
    auto [at, isNew] = known.try_emplace(part.getAsOpaquePointer());
    if (isNew)
      walk(part, at->second);
    found.insert(at->second.begin(), at->second.end());
  }

private:
  template <typename Part> static void walk(Part part, References &found) {
    MLIRContext *context = part.getContext();
    part.template walk<WalkOrder::PreOrder>(
        [&](Attribute attribute) {
          if (auto opaque = dyn_cast<OpaqueAttr>(attribute))
            scan(opaque.getAttrData(), context, found);
          else if (auto string = dyn_cast<StringAttr>(attribute))
            scan(string, context, found);
          if (!isa<SymbolRefAttr>(attribute))
            return WalkResult::advance();
          found.insert(attribute);
          return WalkResult::skip();
        },
        [&](OpaqueType type) { scan(type.getTypeData(), context, found); });
  }

  llvm::DenseMap<const void *, References> known;
};

References usesOf(Operation *op, Finder &finder) {
  References found;
  finder.add(Attribute(op->getRawDictionaryAttrs()), found);
  if (op->getPropertiesStorageSize())
    finder.add(op->getPropertiesAsAttribute(), found);
  for (Type type : op->getResultTypes())
    finder.add(type, found);
  for (Region &region : op->getRegions())
    for (Block &block : region)
      for (Type type : block.getArgumentTypes())
        finder.add(type, found);
  if (const model_hooks *hooks = findHooks(op))
    hooks->symbol_uses(
        wrap(op),
        [](MlirAttribute reference, void *all) {
          static_cast<References *>(all)->insert(unwrap(reference));
        },
        &found);
  return found;
}

constexpr StringLiteral listName = "opfx.symbol_uses";

} // namespace

const void *opfx::symbolModel(TypeID id, uint32_t enabled) {
  static const auto model = makeModel();
  return (enabled & EXTERNAL_SYMBOL) &&
                 id == SymbolOpInterface::getInterfaceID()
             ? &model
             : nullptr;
}

bool opfx::listHiddenUses(Operation *root) {
  Finder finder;
  bool listed = false;
  root->walk([&](Operation *op) {
    References hidden = op == root ? References() : usesOf(op, finder);
    if (hidden.empty())
      return;
    // The inliner counts uses, so none may show twice.
    llvm::SmallDenseSet<Attribute> visible;
    op->getAttrDictionary().walk<WalkOrder::PreOrder>(
        [&](SymbolRefAttr reference) {
          visible.insert(reference);
          return WalkResult::skip();
        });
    hidden.set_subtract(visible);
    if (hidden.empty())
      return;
    op->setDiscardableAttr(
        listName, ArrayAttr::get(op->getContext(), hidden.getArrayRef()));
    listed = true;
  });
  return listed;
}

void opfx::unlistHiddenUses(Operation *root) {
  root->walk([](Operation *op) {
    if (op->getDiscardableAttr(listName))
      op->removeDiscardableAttr(listName);
  });
}
