#include "bridge/claim.hpp"
#include "bridge/kept.hpp"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Bytecode/BytecodeImplementation.h"
#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/BuiltinDialect.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/ExtensibleDialect.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/SourceMgr.h"

using namespace opfx;

namespace {

/// The lexer needs a zero byte at the end, and bytecode needs alignment.
std::unique_ptr<llvm::MemoryBuffer>
copyOf(MLIRContext *context, MlirStringRef bytes, StringRef name) {
  auto buffer = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
      bytes.length, name, llvm::Align(4096));
  if (buffer)
    llvm::copy(unwrap(bytes), buffer->getBufferStart());
  else
    emitError(UnknownLoc::get(context), "out of memory");
  return buffer;
}

/// For a pointer to the member, which is protected.
struct OpenDialect : Dialect {
  using Dialect::allowUnknownOperations;
};

/// Lets a C++ dialect have ops that it does not define, if the context may have
/// unknown dialects. `dialect` may be null.
void allowUnknownOps(Dialect *dialect) {
  if (dialect && !dialect->allowsUnknownOperations() &&
      dialect->getContext()->allowsUnregisteredDialects() &&
      !isa<DynamicDialect>(dialect))
    (dialect->*&OpenDialect::allowUnknownOperations)(true);
}

/// The resources of the builtin dialect, which MLIR can only add to.
struct Blobs {
  llvm::sys::SmartRWMutex<true> mutex;
  llvm::StringMap<DialectResourceBlobManager::BlobEntry> byKey;
};
static_assert(sizeof(Blobs) == sizeof(DialectResourceBlobManager));

/// Runs `parse` on a copy of `text`, with its stand-ins at hand.
template <typename Parse>
auto parsePrepared(MLIRContext *context, const prepared_text &text,
                   StringRef name, Parse parse) {
  auto buffer = copyOf(context, text.text, name);
  if (!buffer)
    return decltype(parse(std::move(buffer)))();
  StandInDialect::Source source = {&text, buffer->getBufferStart()};
  for (stand_in &one : MutableArrayRef(text.stand_ins, text.stand_in_count))
    source.standIns[one.offset] = &one;
  if (text.stand_in_count)
    context->getOrLoadDialect<StandInDialect>();
  llvm::SaveAndRestore current(StandInDialect::source, &source);

  auto &manager = DenseResourceElementsHandle::getManagerInterface(context)
                      .getBlobManager();
  SmallVector<StringRef> freshKeys;
  for (MlirStringRef key :
       ArrayRef(text.resource_keys, text.resource_key_count))
    if (!manager.lookup(unwrap(key)))
      freshKeys.push_back(unwrap(key));

  std::optional<Silence> silence;
  if (text.quiet)
    silence.emplace(context);
  auto result = parse(std::move(buffer));
  // MLIR would rename these resources in the next attempt.
  if (!result) {
    auto &blobs = reinterpret_cast<Blobs &>(manager);
    llvm::sys::SmartScopedWriter<true> lock(blobs.mutex);
    for (StringRef key : freshKeys)
      blobs.byKey.erase(key);
  }
  return result;
}

bool isTrial(const prepared_text &text) {
  return llvm::any_of(ArrayRef(text.stand_ins, text.stand_in_count),
                      [](const stand_in &one) { return one.on_trial; });
}

/// The top-level ops of a file, and what comes with them.
struct File {
  explicit File(MLIRContext *context)
      : config(context, /*verifyAfterParse=*/false, resources.get()) {}

  bool parse(std::unique_ptr<llvm::MemoryBuffer> buffer) {
    llvm::SourceMgr sources;
    sources.AddNewSourceBuffer(std::move(buffer), llvm::SMLoc());
    return succeeded(parseSourceFile(sources, &top, config, &location));
  }

  ModuleOp takeModule() {
    ModuleOp module;
    if (llvm::hasSingleElement(top))
      module = dyn_cast<ModuleOp>(top.front());
    if (module) {
      module->remove();
    } else {
      module = ModuleOp::create(location);
      Block *body = module.getBody();
      body->getOperations().splice(body->begin(), top.getOperations());
    }
    if (!resources->getPrinters().empty())
      editExtras(module,
                 [&](Extras &extras) { extras.externalResources = resources; });
    return module;
  }

  std::shared_ptr<FallbackAsmResourceMap> resources =
      std::make_shared<FallbackAsmResourceMap>();
  ParserConfig config;
  Block top;
  LocationAttr location;
};

//===----------------------------------------------------------------------===//
// Depth in bytecode, whose reader takes any, though nothing after it does
//===----------------------------------------------------------------------===//

struct Nested {
  Operation *op;
  size_t depth;
};

/// The ops in `top` that have regions, outermost first. MLIR's own walk
/// recurses.
std::vector<Nested> flatten(Block &top, function_ref<void(Operation &)> visit) {
  std::vector<Nested> ops;
  auto add = [&](Block &block, size_t depth) {
    for (Operation &op : block) {
      visit(op);
      if (op.getNumRegions())
        ops.push_back({&op, depth});
    }
  };
  add(top, 0);
  for (size_t i = 0; i < ops.size(); i++)
    for (Region &region : ops[i].op->getRegions())
      for (Block &block : region)
        add(block, ops[i].depth + 1);
  return ops;
}

/// Destroys `ops` from the inside, since destroying an outer one recurses.
void dismantle(const std::vector<Nested> &ops) {
  for (const Nested &nested : llvm::reverse(ops)) {
    nested.op->dropAllDefinedValueUses();
    nested.op->erase();
  }
}

/// Stands between the bytecode reader and the dialects' decoders.
class DepthGuard {
public:
  DepthGuard(MLIRContext *context, size_t limit)
      : context(context), limit(limit),
        placeID(FileLineColLoc::get(context, "", 0, 0).getTypeID()) {}

  template <typename AttrOrType>
  LogicalResult read(DialectBytecodeReader &reader, StringRef dialect,
                     AttrOrType &result) {
    const BytecodeDialectInterface *decoder = decoderOf(dialect);
    if (!decoder)
      return success();
    // From version 22 on, MLIR puts a deep entry off and tries it again, which
    // for a cycle never ends.
    exceeded |= calls > limit + SLACK || failuresInARow > 100 * limit;
    if (exceeded)
      return failure();
    calls++;
    if constexpr (std::is_same_v<AttrOrType, Type>)
      result = decoder->readType(reader);
    else
      result = decoder->readAttribute(reader);
    calls--;
    failuresInARow = result ? 0 : failuresInARow + 1;
    exceeded |= result && depthOf(result) > limit + SLACK;
    if (exceeded)
      result = {};
    return success(result != nullptr);
  }

  bool exceeded = false;

private:
  /// For the levels that have no bracket in text, such as a number's type.
  static constexpr size_t SLACK = 8;

  const BytecodeDialectInterface *decoderOf(StringRef name) {
    if (name.data() != lastName.data()) {
      lastName = name;
      lastDecoder = dyn_cast_if_present<BytecodeDialectInterface>(
          context->getLoadedDialect(name));
    }
    return lastDecoder;
  }

  template <typename AttrOrType> size_t depthOf(AttrOrType symbol) {
    if constexpr (std::is_same_v<AttrOrType, Attribute>)
      if (symbol.getTypeID() == placeID || isa<StringAttr>(symbol))
        return 1;
    // The entry is there first, since a type may hold itself.
    auto [entry, fresh] = depths.try_emplace(symbol.getAsOpaquePointer(), 0);
    if (!fresh)
      return entry->second;
    size_t inner = 0;
    auto visit = [&](auto part) { inner = std::max(inner, depthOf(part)); };
    symbol.walkImmediateSubElements(visit, visit);
    return depths[symbol.getAsOpaquePointer()] = inner + 1;
  }

  MLIRContext *context;
  size_t limit, calls = 0, failuresInARow = 0;
  /// Most attributes are such locations.
  TypeID placeID;
  DenseMap<const void *, size_t> depths;
  StringRef lastName;
  const BytecodeDialectInterface *lastDecoder = nullptr;
};

} // namespace

dialect_kind bridge_dialect_kind(MlirContext context, MlirStringRef name) {
  Dialect *dialect = unwrap(context)->getOrLoadDialect(unwrap(name));
  if (!dialect)
    return unwrap(context)->allowsUnregisteredDialects() ? DIALECT_FOREIGN
                                                         : DIALECT_REFUSED;
  return isUndefined(dialect) || isa<StandInDialect>(dialect) ? DIALECT_FOREIGN
         : isa<DynamicDialect>(dialect)                       ? DIALECT_IRDL
                                                              : DIALECT_CPP;
}

MlirAttribute bridge_property_names(MlirContext context, MlirStringRef name) {
  MLIRContext *unwrapped = unwrap(context);
  auto opName = RegisteredOperationName::lookup(unwrap(name), unwrapped);
  if (!opName) {
    allowUnknownOps(unwrapped->getLoadedDialect(unwrap(name).split('.').first));
    return {nullptr};
  }
  // Those that are no attributes show only when they are all converted.
  OwningOpRef<Operation *> blank =
      Operation::create(UnknownLoc::get(unwrapped), *opName, {}, {},
                        NamedAttrList(), nullptr, {}, 0);
  NamedAttrList all(
      dyn_cast_if_present<DictionaryAttr>(blank->getPropertiesAsAttribute()));
  for (StringAttr attribute : opName->getAttributeNames())
    all.set(attribute, attribute);
  return wrap(Attribute(all.getDictionary(unwrapped)));
}

bool bridge_parses(MlirContext context, MlirStringRef text) {
  Silence silence(unwrap(context));
  return parseAttribute(unwrap(text), unwrap(context)) != nullptr;
}

MlirModule bridge_parse_module(MlirContext context, const prepared_text *text,
                               MlirStringRef name) {
  File file(unwrap(context));
  auto parse = [&](auto buffer) {
    if (file.parse(std::move(buffer)) && !isTrial(*text))
      return true;
    file.top.clear();
    return false;
  };
  if (!parsePrepared(unwrap(context), *text, unwrap(name), parse))
    return {nullptr};
  bool extended = text->has_disguised_ops && undisguiseOps(file.top);
  MlirModule module = wrap(file.takeModule());
  bridge_add_module_extras(module, {{}, extended, extended});
  return module;
}

MlirAttribute bridge_parse_attribute(MlirContext context,
                                     const prepared_text *text) {
  return wrap(parsePrepared(unwrap(context), *text, "", [&](auto buffer) {
    Attribute parsed = parseAttribute(buffer->getBuffer(), unwrap(context), {},
                                      nullptr, /*isKnownNullTerminated=*/true);
    return isTrial(*text) ? Attribute() : parsed;
  }));
}

MlirType bridge_parse_type(MlirContext context, const prepared_text *text) {
  return wrap(parsePrepared(unwrap(context), *text, "", [&](auto buffer) {
    Type parsed = parseType(buffer->getBuffer(), unwrap(context), nullptr,
                            /*isKnownNullTerminated=*/true);
    return isTrial(*text) ? Type() : parsed;
  }));
}

MlirModule bridge_parse_bytecode(MlirContext context, MlirStringRef bytes,
                                 MlirStringRef name, size_t max_depth) {
  MLIRContext *unwrapped = unwrap(context);
  File file(unwrapped);
  DepthGuard guard(unwrapped, max_depth);
  BytecodeReaderConfig &config = file.config.getBytecodeReaderConfig();
  config.attachAttributeCallback(
      [&](DialectBytecodeReader &reader, StringRef dialect, Attribute &result) {
        return guard.read(reader, dialect, result);
      });
  config.attachTypeCallback(
      [&](DialectBytecodeReader &reader, StringRef dialect, Type &result) {
        return guard.read(reader, dialect, result);
      });
  auto buffer = copyOf(unwrapped, bytes, unwrap(name));
  if (buffer && file.parse(std::move(buffer))) {
    std::vector<Nested> ops = flatten(file.top, [&](Operation &op) {
      if (!op.isRegistered())
        allowUnknownOps(op.getDialect());
    });
    if (ops.empty() || ops.back().depth <= max_depth)
      return wrap(file.takeModule());
    dismantle(ops);
  } else if (!guard.exceeded) {
    return {nullptr};
  }
  emitError(file.location) << "nested more than " << max_depth << " deep";
  return {nullptr};
}
