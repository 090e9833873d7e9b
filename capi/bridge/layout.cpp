// MLIR's DataLayout does not serve: it aborts on a type that it does not know,
// its cache is not thread-safe, and it differs from LLVM's on vectors and where
// no entry applies.

#include "bridge/layout.h"

#include "bridge/anchor.hpp"
#include "bridge/kept.hpp"
#include "bridge/types.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/Dialect/LLVMIR/LLVMTypes.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using std::nullopt, std::optional;

namespace {

/// No size is larger, so that the sum of two cannot overflow.
constexpr uint64_t MOST_BYTES = uint64_t{1} << 60;

/// In bytes. Where targets differ, the alignment is a range.
struct Extent {
  uint64_t size, leastAlignment, mostAlignment;

  /// The first place from `offset` on where it may start, if targets agree.
  optional<uint64_t> alignedFrom(uint64_t offset) const {
    uint64_t aligned = llvm::alignTo(offset, mostAlignment);
    if (aligned > MOST_BYTES ||
        aligned != llvm::alignTo(offset, leastAlignment))
      return nullopt;
    return aligned;
  }
  optional<uint64_t> stride() const { return alignedFrom(size); }
};

/// What a layout may have an entry for. The letters are those of LLVM's string.
struct Key {
  enum Kind : char {
    Integer = 'i',
    Float = 'f',
    Pointer = 'p',
    Aggregate = 'a',
    Index = 'x',
    GenericPointer = 'g',
  } kind;
  /// A width, an address space, or zero.
  unsigned number = 0;
};

/// An entry's numbers, in bits. A lone zero if it cannot be read.
using Entry = SmallVector<uint64_t, 4>;

bool isGenericPointer(Type type) {
  return type.getAbstractType().getName() == "ptr.ptr";
}

bool isKeyOf(Type type, Key key) {
  switch (key.kind) {
  case Key::Integer:
    return type.isInteger(key.number);
  case Key::Float:
    return isa<FloatType>(type) && type.getIntOrFloatBitWidth() == key.number;
  case Key::Pointer: {
    auto pointer = dyn_cast<LLVM::LLVMPointerType>(type);
    return pointer && pointer.getAddressSpace() == key.number;
  }
  case Key::Aggregate:
    return isa<LLVM::LLVMStructType>(type);
  case Key::Index:
    return type.isIndex();
  case Key::GenericPointer:
    return isGenericPointer(type);
  }
  return false;
}

Entry entryInSpec(Attribute attribute, Key key) {
  auto spec = dyn_cast<DataLayoutSpecInterface>(attribute);
  if (!spec)
    return {0};
  for (DataLayoutEntryInterface entry : spec.getEntries()) {
    auto type = dyn_cast_if_present<Type>(entry.getKey());
    if (!type || !isKeyOf(type, key))
      continue;
    if (auto one = dyn_cast<IntegerAttr>(entry.getValue()))
      return {one.getValue().getLimitedValue()};
    Entry numbers;
    if (auto all = dyn_cast<DenseIntElementsAttr>(entry.getValue()))
      for (const APInt &number : all)
        numbers.push_back(number.getLimitedValue());
    return numbers.empty() ? Entry{0} : numbers;
  }
  return {};
}

/// `text` is as in "e-p:32:32-i64:64". A later entry replaces an earlier one.
Entry entryInString(StringRef text, Key key) {
  Entry numbers;
  for (StringRef part : llvm::split(text, '-')) {
    if (part.empty() || part.front() != key.kind)
      continue;
    auto [name, rest] = part.drop_front().split(':');
    unsigned number = 0;
    if ((!name.empty() && name.getAsInteger(10, number)) ||
        number != key.number)
      continue;
    numbers.clear();
    for (StringRef digits : llvm::split(rest, ':'))
      if (digits.getAsInteger(10, numbers.emplace_back()))
        return {0};
  }
  // Aggregates have no alignment of their own in "a:0:64".
  return key.kind == Key::Aggregate && !numbers.empty() && !numbers[0]
             ? Entry{}
             : numbers;
}

/// Empty if no layout around `op` has one. As in the translation to LLVM, the
/// string comes first.
Entry findEntry(Operation *op, Key key) {
  for (; op; op = op->getParentOp()) {
    DictionaryAttr attributes = op->getRawDictionaryAttrs();
    if (!attributes.empty()) {
      auto text = attributes.getAs<StringAttr>("llvm.data_layout");
      if (text && !text.empty() && key.kind != Key::Index &&
          key.kind != Key::GenericPointer)
        return entryInString(text.getValue(), key);
      if (Attribute spec = attributes.get("dlti.dl_spec"))
        if (Entry entry = entryInSpec(spec, key); !entry.empty())
          return entry;
    }
    // A module for a device does not share the layout of its host.
    if (op->hasTrait<OpTrait::SymbolTable>() && !isa<ModuleOp>(op))
      break;
  }
  return {};
}

optional<Extent> withAlignment(uint64_t size, uint64_t bits) {
  if (bits < 8 || bits > MOST_BYTES || !llvm::isPowerOf2_64(bits))
    return nullopt;
  return Extent{size, bits / 8, bits / 8};
}

/// Lays out one type, with a limit on the work: structs share their parts, so a
/// short one may have very many.
class Measurer {
public:
  explicit Measurer(MlirOperation at) : at(unwrap(at)) {}

  optional<Extent> measure(Type type) {
    if (!budget || depth == MOST_DEPTH)
      return nullopt;
    budget--;
    depth++;
    optional<Extent> extent = measureByKind(type);
    depth--;
    return extent;
  }

  /// The fields together, with no padding after them. Adds where each starts to
  /// `offsets`, as far as that is known.
  optional<Extent> measureFields(ArrayRef<Type> fields, bool isPacked,
                                 SmallVectorImpl<int64_t> &offsets) {
    Extent all = {0, 1, 1};
    for (Type type : fields) {
      optional<Extent> field = measure(type);
      optional<uint64_t> stride = field ? field->stride() : nullopt;
      if (!stride)
        return nullopt;
      if (isPacked)
        field->leastAlignment = field->mostAlignment = 1;
      optional<uint64_t> offset = field->alignedFrom(all.size);
      if (!offset)
        return nullopt;
      offsets.push_back(static_cast<int64_t>(*offset));
      all = {*offset + *stride,
             std::max(all.leastAlignment, field->leastAlignment),
             std::max(all.mostAlignment, field->mostAlignment)};
    }
    return all;
  }

  /// Whether it has met an opaque struct, which may yet get a body.
  bool isProvisional() const { return metOpaque; }

private:
  optional<Extent> measureByKind(Type type) {
    if (auto integer = dyn_cast<IntegerType>(type))
      return measureInteger(integer.getWidth());
    if (auto real = dyn_cast<FloatType>(type))
      return type.isTF32() ? nullopt
             : real.getWidth() <= 8
                 ? measureInteger(8)
                 : measureScalar(Key::Float, real.getWidth(), real.getWidth());
    if (auto pointer = dyn_cast<LLVM::LLVMPointerType>(type))
      return measurePointer(pointer.getAddressSpace());
    if (type.isIndex()) {
      Entry width = findEntry(at, {Key::Index});
      return width.empty() || width[0] > 64 ? nullopt
                                            : measureInteger(width[0]);
    }
    if (auto vector = dyn_cast<VectorType>(type))
      return measureVector(vector);
    if (auto complex = dyn_cast<ComplexType>(type))
      return repeat(measure(complex.getElementType()), 2);
    if (auto array = dyn_cast<LLVM::LLVMArrayType>(type))
      return repeat(measure(array.getElementType()), array.getNumElements());
    if (auto structure = dyn_cast<LLVM::LLVMStructType>(type))
      return measureStruct(structure);
    return isGenericPointer(type) ? measureGenericPointer(type) : nullopt;
  }

  optional<Extent> measureInteger(unsigned width) {
    if (!width)
      return nullopt;
    // One with no entry is aligned as the next wider one is.
    bool isListed = llvm::isPowerOf2_32(width) ||
                    !findEntry(at, {Key::Integer, width}).empty();
    unsigned listed = isListed ? width : llvm::PowerOf2Ceil(width);
    return measureScalar(Key::Integer, width, std::max(listed, 8u));
  }

  optional<Extent> measureScalar(Key::Kind kind, unsigned width,
                                 unsigned listedWidth) {
    uint64_t size = llvm::divideCeil(width, 8);
    if (size == 1)
      return Extent{1, 1, 1};
    if (Entry entry = findEntry(at, {kind, listedWidth}); !entry.empty())
      return withAlignment(size, entry[0]);
    uint64_t natural = std::min<uint64_t>(llvm::PowerOf2Ceil(size), 16);
    if (natural <= 4)
      return Extent{size, natural, natural};
    optional<Extent> pointer = measurePointer(0);
    return Extent{size, pointer && pointer->size == 8 ? 8u : 4u, natural};
  }

  /// An entry has the size, two alignments, and the width of an offset.
  optional<Extent> measurePointer(unsigned space) {
    Entry entry = findEntry(at, {Key::Pointer, space});
    if (entry.empty() && !space)
      return Extent{8, 8, 8};
    if (entry.empty())
      entry = findEntry(at, {Key::Pointer, 0});
    if (entry.size() < 2 || !entry[0] || entry[0] % 8 || entry[0] > 1024 ||
        (entry.size() > 3 && entry[3] != entry[0]))
      return nullopt;
    return withAlignment(entry[0] / 8, entry[1]);
  }

  optional<Extent> measureGenericPointer(Type type) {
    StringRef text = unwrap(bridge_type_text(wrap(type)));
    bool isDefault = text == "!ptr.ptr" ||
                     text == "!ptr.ptr<#ptr.generic_space>" ||
                     text == "!ptr.ptr<#llvm.address_space<0>>";
    return isDefault && findEntry(at, {Key::GenericPointer}).empty()
               ? measurePointer(0)
               : nullopt;
  }

  /// Lanes are packed bit by bit, and a vector of several dimensions is an
  /// array of rows. Only one with no gaps has a size that all agree on.
  optional<Extent> measureVector(VectorType vector) {
    Type element = vector.getElementType();
    optional<Extent> lane = vector.isScalable() ? nullopt : measure(element);
    if (!lane || lane->stride() != lane->size ||
        (element.isIntOrFloat() && element.getIntOrFloatBitWidth() % 8))
      return nullopt;
    ArrayRef<int64_t> shape = vector.getShape();
    optional<Extent> all = repeat(lane, shape.empty() ? 1 : shape.back());
    if (!all || (shape.size() > 1 && !llvm::isPowerOf2_64(all->size)))
      return nullopt;
    all->mostAlignment = llvm::PowerOf2Ceil(all->size);
    all->leastAlignment = std::min<uint64_t>(all->mostAlignment, 8);
    for (size_t i = 0; i + 1 < shape.size(); i++)
      all = repeat(all, shape[i]);
    return all;
  }

  optional<Extent> measureStruct(LLVM::LLVMStructType type) {
    metOpaque |= type.isOpaque();
    if (type.isOpaque() || !findEntry(at, {Key::Aggregate}).empty())
      return nullopt;
    SmallVector<int64_t> offsets;
    return repeat(measureFields(type.getBody(), type.isPacked(), offsets), 1);
  }

  static optional<Extent> repeat(optional<Extent> one, uint64_t count) {
    optional<uint64_t> stride = one ? one->stride() : nullopt;
    if (!stride || (count && *stride > MOST_BYTES / count))
      return nullopt;
    return Extent{*stride * count, one->leastAlignment, one->mostAlignment};
  }

  static constexpr unsigned MOST_DEPTH = 64;
  Operation *at;
  unsigned budget = 1 << 14, depth = 0;
  bool metOpaque = false;
};

enum Question : int64_t { Size = -1, Stride = -2 };

/// The answer to a question; or, for the number of a field, the offsets of all
/// fields. Each is negative if unknown.
SmallVector<int64_t> measureAnew(Measurer &measurer, Type type,
                                 int64_t question) {
  SmallVector<int64_t> answers;
  if (question >= 0) {
    auto structure = cast<LLVM::LLVMStructType>(type);
    measurer.measureFields(structure.getBody(), structure.isPacked(), answers);
    answers.resize(structure.getBody().size(), -1);
    return answers;
  }
  optional<Extent> extent = measurer.measure(type);
  optional<uint64_t> bytes = !extent            ? nullopt
                             : question == Size ? extent->size
                                                : extent->stride();
  return {bytes ? static_cast<int64_t>(*bytes) : -1};
}

bool namesLayout(DictionaryAttr attributes) {
  return attributes.contains("llvm.data_layout") ||
         attributes.contains("dlti.dl_spec");
}

/// The attributes of the one op around `op` that may give a layout, if there
/// are not several.
optional<DictionaryAttr> layoutAround(Operation *op) {
  DictionaryAttr found;
  for (; op; op = op->getParentOp()) {
    DictionaryAttr attributes = op->getRawDictionaryAttrs();
    if (namesLayout(attributes)) {
      if (found)
        return nullopt;
      found = attributes;
    }
    if (op->getNumRegions() && op->hasTrait<OpTrait::SymbolTable>() &&
        !isa<ModuleOp>(op))
      break;
  }
  return found;
}

/// `question` is a Question or the number of a field. Negative if unknown.
int64_t measureCached(MlirOperation at, Type type, int64_t question) {
  opfx::AnchorDialect *anchor = opfx::AnchorDialect::find(type.getContext());
  optional<DictionaryAttr> layout = layoutAround(unwrap(at));
  auto key = [&](int64_t asked) {
    return std::tuple(layout.value_or(nullptr).getAsOpaquePointer(),
                      type.getAsOpaquePointer(), asked);
  };
  if (anchor && layout) {
    std::shared_lock guard(anchor->measureLock);
    if (auto known = anchor->measures.find(key(question));
        known != anchor->measures.end())
      return known->second;
  }
  Measurer measurer(at);
  SmallVector<int64_t> answers = measureAnew(measurer, type, question);
  int64_t first = std::min<int64_t>(question, 0);
  if (anchor && layout) {
    std::unique_lock guard(anchor->measureLock);
    for (auto [i, bytes] : llvm::enumerate(answers))
      if (bytes >= 0 || !measurer.isProvisional())
        anchor->measures[key(first + static_cast<int64_t>(i))] = bytes;
  }
  return answers[question - first];
}

} // namespace

int64_t bridge_type_size(MlirOperation at, MlirType type) {
  Type given = unwrap(type);
  if (given.isIntOrFloat() && !given.isTF32())
    return (given.getIntOrFloatBitWidth() + 7) / 8;
  return std::max<int64_t>(measureCached(at, given, Size), 0);
}

bool bridge_may_give_layout(MlirOperation op) {
  return namesLayout(unwrap(op)->getRawDictionaryAttrs()) ||
         unwrap(op)->hasTrait<OpTrait::SymbolTable>();
}

int64_t bridge_type_stride(MlirOperation at, MlirType type) {
  return unwrap(type).isInteger(8)
             ? 1
             : std::max<int64_t>(measureCached(at, unwrap(type), Stride), 0);
}

bool bridge_has_plain_layout(MlirType type) {
  auto memref = dyn_cast<BaseMemRefType>(unwrap(type));
  if (!memref)
    return true;
  auto ranked = dyn_cast<MemRefType>(memref);
  return !bridge_is_foreign_attribute(wrap(memref.getMemorySpace())) &&
         (!ranked || isa<AffineMapAttr, StridedLayoutAttr>(ranked.getLayout()));
}

bool bridge_is_foreign_attribute(MlirAttribute attribute) {
  Attribute given = unwrap(attribute);
  return given &&
         (isa<OpaqueAttr>(given) || opfx::isPrefixDialect(&given.getDialect()));
}

MlirType bridge_element_type(MlirOperation at, MlirType type) {
  if (auto array = dyn_cast<LLVM::LLVMArrayType>(unwrap(type)))
    return wrap(array.getElementType());
  auto vector = dyn_cast<VectorType>(unwrap(type));
  return wrap(vector && vector.getRank() == 1 && Measurer(at).measure(vector)
                  ? vector.getElementType()
                  : Type());
}

MlirType bridge_struct_field(MlirOperation at, MlirType type, int64_t field,
                             int64_t *offset) {
  auto structure = dyn_cast<LLVM::LLVMStructType>(unwrap(type));
  if (!structure || structure.isOpaque() ||
      static_cast<uint64_t>(field) >= structure.getBody().size())
    return {nullptr};
  *offset = field ? measureCached(at, structure, field) : 0;
  return wrap(*offset < 0 ? Type() : structure.getBody()[field]);
}
