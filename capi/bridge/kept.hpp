// For the bridge's own files: IR that is kept although MLIR cannot model it.

#ifndef OPFX_BRIDGE_KEPT_HPP
#define OPFX_BRIDGE_KEPT_HPP

#include "bridge/parse.h"

#include "mlir/IR/AsmState.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Dialect.h"

#include <mutex>
#include <thread>

namespace opfx {

using namespace mlir;

/// Drops the errors of this thread while it lasts.
class Silence {
public:
  explicit Silence(MLIRContext *context)
      : context(context), printedOps(context->shouldPrintOpOnDiagnostic()),
        handler(context, [this, thread = std::this_thread::get_id()](
                             Diagnostic &diagnostic) {
          if (thread != std::this_thread::get_id() ||
              diagnostic.getSeverity() != DiagnosticSeverity::Error)
            return failure();
          lastError = diagnostic.str();
          return success();
        }) {}
  ~Silence() {
    if (printedOps != context->shouldPrintOpOnDiagnostic())
      context->printOpOnDiagnostic(printedOps);
  }

  /// To print an op for an error, MLIR numbers all the values of its function.
  void expectManyErrors() { context->printOpOnDiagnostic(false); }

  std::string lastError;

private:
  MLIRContext *context;
  bool printedOps;
  ScopedDiagnosticHandler handler;
};

/// What a function or a module has beside the properties that MLIR stores.
struct Extras {
  DictionaryAttr properties;
  std::shared_ptr<FallbackAsmResourceMap> externalResources;
  /// The fields of a module_extras.
  StringAttr resources;
  bool needsGenericForm = false, needsText = false;
};

/// Empty for an op that has none.
Extras extrasOf(Operation *op);
/// `op` has properties, and is of a C++ dialect. The first call for an op name
/// must not race with other users of the context.
void editExtras(Operation *op, function_ref<void(Extras &)> edit);

/// Gives kept attributes, types and ops the prefix that they print with. It is
/// not loaded, so the name stays free for the real dialect.
class PrefixDialect;
/// Whether the dialect, which may be null, is such a one.
bool isPrefixDialect(Dialect *dialect);

/// Parses stand-ins, and owns what a context needs in order to keep IR.
class StandInDialect final : public Dialect {
public:
  explicit StandInDialect(MLIRContext *context);
  ~StandInDialect() override;

  static constexpr llvm::StringLiteral getDialectNamespace() {
    return STAND_IN_DIALECT;
  }

  Attribute parseAttribute(DialectAsmParser &parser, Type type) const override;
  Type parseType(DialectAsmParser &parser) const override;

  Dialect *prefixDialect(StringRef name);

  /// The text that this thread is parsing, and where its copy starts.
  struct Source {
    const prepared_text *text;
    const char *start;
    DenseMap<size_t, stand_in *> standIns{};
  };
  static thread_local Source *source;

  /// Guards all that follows.
  std::mutex mutex;
  llvm::StringMap<std::unique_ptr<PrefixDialect>> prefixDialects;
  /// By attribute or type.
  DenseMap<const void *, StringAttr> aliases;
  /// The name that opaque ops have in place of each of MLIR's.
  DenseMap<OperationName, std::unique_ptr<OperationName::Impl>> opaqueNames;
  /// By the address of an op's properties.
  DenseMap<void *, Extras> extras;
};

/// Gives the disguised ops in `top` their names back, as MLIR's ops if their
/// properties fit and otherwise as opaque ones. Returns whether a function or
/// module has extra properties now.
bool undisguiseOps(Block &top);

} // namespace opfx

MLIR_DECLARE_EXPLICIT_TYPE_ID(opfx::StandInDialect)

#endif
