#include "mlir-c/Opfx/Aliasing.h"

#include "interfaces/layout.h"
#include "interfaces/list.h"
#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/BuiltinTypes.h"
#include "mlir-c/Opfx/Deferred.h"

static const char *check_view(MlirOperation op, OpfxAlias *alias) {
  if (alias->symbol.ptr ? !mlirAttributeIsASymbolRef(alias->symbol)
                        : !is_operand(op, alias->operand))
    return "a view of neither an operand nor a symbol reference";
  if (alias->symbol.ptr) {
    alias->operand = -1;
    alias->offsetKind = OpfxOffsetKindUnknown;
    return alias->numTerms ? "a view of a symbol, with terms" : NULL;
  }
  if ((unsigned)alias->offsetKind > OpfxOffsetKindWindow)
    return "a view whose offset is of no OpfxOffsetKind";
  if (alias->offsetKind != OpfxOffsetKindWindow)
    return NULL;
  MlirType base = mlirValueGetType(mlirOperationGetOperand(op, alias->operand));
  return mlirTypeIsAMemRef(base) &&
                 mlirTypeIsAMemRef(mlirValueGetType(
                     mlirOperationGetResult(op, alias->result))) &&
                 alias->numTerms == 3 * mlirShapedTypeGetRank(base)
             ? NULL
             : "a window that is not between memrefs, or lacks an offset, a "
               "size and a stride for each dimension";
}

static const char *check_alias(MlirOperation op, void *part) {
  OpfxAlias *alias = part;
  bool has_result =
      alias->result >= 0 && alias->result < mlirOperationGetNumResults(op);
  switch (alias->kind) {
  case OpfxAliasKindView:
    return has_result ? check_view(op, alias) : "a view that is no result";
  case OpfxAliasKindCapture:
  case OpfxAliasKindInspect:
    alias->result = -1;
    alias->symbol.ptr = NULL;
    if (is_operand(op, alias->operand))
      return NULL;
    return alias->kind == OpfxAliasKindCapture ? "a capture of no operand"
                                               : "an inspection of no operand";
  case OpfxAliasKindHolds:
    if (!alias->type.ptr || alias->numTerms > 1)
      return "contents with no type, or with several counts";
    // fall through
  case OpfxAliasKindNoalias:
  case OpfxAliasKindDistinct:
    alias->operand = -1;
    alias->symbol.ptr = NULL;
    return has_result ? NULL
                      : "a fact about a result that the op does not have";
  }
  return "an alias that is neither a view nor a capture";
}

static enum answer native_view(MlirOperation op, part_sink sink, void *user) {
  intptr_t source = bridge_view_source(op);
  if (source < 0)
    return ANSWER_ABSENT;
  sink(&(OpfxAlias){sizeof(OpfxAlias), OpfxAliasKindView, 0, source}, user);
  return ANSWER_KNOWN;
}

#define ANSWER OpfxAlias
static const OpfxField fields[] = {
    FIELD(kind, Int32),
    FIELD(result, Int64),
    FIELD(operand, Int64),
    FIELD(symbol, Attribute),
    FIELD(offsetKind, Int32),
    FIELD(isInBounds, Bool),
    ARRAY_FIELD(terms, numTerms, Struct, &term_layout),
    ARRAY_FIELD(ignoredAttributes, numIgnoredAttributes, StringRef, NULL),
    FIELD(type, Type)};

const struct descriptor aliasing_interface = {
    INTERFACE(ALIASING, Aliasing, getAliases),
    .interface.model = MODEL_VIEW,
    .topic = "aliasing",
    .layout = LAYOUT(OpfxAlias, fields),
    .first_size = offsetof(OpfxAlias, offsetKind),
    .check = check_alias,
    .native = native_view};

EXPORT_INTERFACE(Aliasing, aliasing_interface)

struct alias_delivery {
  OpfxAliasCallback callback;
  void *user;
};

static void deliver_view_or_capture(const void *part, void *user) {
  const OpfxAlias *alias = part;
  const struct alias_delivery *to = user;
  if (alias->kind == OpfxAliasKindView || alias->kind == OpfxAliasKindCapture)
    to->callback(alias, to->user);
}

OpfxOutcome opfxAliasingQuery(MlirOperation op, OpfxAliasCallback callback,
                              void *userData) {
  return opfxInterfaceQuery(opfxAliasingInterfaceGet(), op,
                            callback ? deliver_view_or_capture : NULL,
                            &(struct alias_delivery){callback, userData});
}

void opfxDeferredAnswerAddAlias(OpfxDeferredAnswer answer,
                                const OpfxAlias *alias) {
  opfxDeferredAnswerAdd(answer, opfxAliasingInterfaceGet(), alias);
}
