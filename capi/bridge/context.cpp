#include "bridge/context.h"

#include "bridge/anchor.hpp"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/BuiltinDialect.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/OpDefinition.h"

using namespace mlir;
using opfx::AnchorDialect;

MLIR_DEFINE_EXPLICIT_TYPE_ID(opfx::AnchorDialect)

AnchorDialect::AnchorDialect(MLIRContext *context)
    : Dialect(getDialectNamespace(), context, TypeID::get<AnchorDialect>()) {
  // A pass may add its ops, and cannot load a dialect while it runs.
  context->getOrLoadDialect("arith");
  registerAttributeCopies();
  watch();
}

AnchorDialect::~AnchorDialect() {
  if (void *owner = data.load())
    destroyData.load()(owner);
}

AnchorDialect *AnchorDialect::find(MLIRContext *context) {
  Dialect *dialect = context->getLoadedDialect(getDialectNamespace());
  return dialect && dialect->getTypeID() == TypeID::get<AnchorDialect>()
             ? static_cast<AnchorDialect *>(dialect)
             : nullptr;
}

bridge_fit bridge_context_fit(MlirContext context) {
  MLIRContext *unwrapped = unwrap(context);
  // A TypeID is an address in the library that defines it.
  Dialect *builtin = unwrapped->getLoadedDialect("builtin");
  if (!builtin || builtin->getTypeID() != TypeID::get<BuiltinDialect>())
    return BRIDGE_OTHER_MLIR;
  if (!AnchorDialect::find(unwrapped) &&
      unwrapped->getLoadedDialect(AnchorDialect::getDialectNamespace()))
    return BRIDGE_OTHER_OPFX;
  static const bool traitsMatch = OperationName("builtin.module", unwrapped)
                                      .hasTrait<OpTrait::IsIsolatedFromAbove>();
  return traitsMatch ? BRIDGE_FITS : BRIDGE_OTHER_COMPILER;
}

void bridge_context_prepare(MlirContext context) {
  if (!AnchorDialect::find(unwrap(context)))
    unwrap(context)->getOrLoadDialect<AnchorDialect>();
}

void *bridge_context_own(MlirContext context, void *data,
                         void (*destroy)(void *)) {
  AnchorDialect *anchor = AnchorDialect::find(unwrap(context));
  if (!anchor)
    return nullptr;
  void *owned = nullptr;
  if (!anchor->data.compare_exchange_strong(owned, data))
    return owned;
  anchor->destroyData = destroy;
  return data;
}

void *bridge_context_data(MlirContext context) {
  AnchorDialect *anchor = AnchorDialect::find(unwrap(context));
  return anchor ? anchor->data.load() : nullptr;
}

void bridge_emit(MlirDiagnosticSeverity severity, MlirLocation location,
                 MlirStringRef message, const bridge_note *notes,
                 size_t note_count) {
  Location where = unwrap(location);
  InFlightDiagnostic diagnostic =
      severity == MlirDiagnosticError     ? emitError(where)
      : severity == MlirDiagnosticWarning ? emitWarning(where)
                                          : emitRemark(where);
  // A diagnostic copies a Twine, and may be kept until after a threaded run.
  diagnostic << Twine(unwrap(message));
  for (const bridge_note &note : ArrayRef(notes, note_count))
    diagnostic.attachNote(unwrap(note.location)) << Twine(unwrap(note.message));
}
