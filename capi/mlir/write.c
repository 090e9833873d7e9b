// Printing IR and writing bytecode, with all that the reader has kept.

#include "bridge/print.h"
#include "mlir-c/Opfx/IR.h"
#include "mlir/lexer.h"
#include "mlir/names.h"
#include "registry/registry.h"

/// Passes `text` on without the dialect that MLIR prints around verbatim text:
/// `!opfx_verbatim.token` is `token`, and `#opfx_verbatim<1.0 : f9>` is `1.0 :
/// f9`.
static void unwrap_verbatim(MlirStringRef text, MlirStringCallback callback,
                            void *user) {
  const MlirStringRef dialect = STR(VERBATIM_DIALECT);
  const char *done = text.data, *end = text.data + text.length;
  for (const char *at = done; at < end;) {
    if (*at == '"') {
      at = ir_skip_string(at, end);
      continue;
    }
    if (*at != *dialect.data || (size_t)(end - at) <= dialect.length ||
        memcmp(at, dialect.data, dialect.length) || at == text.data ||
        !strchr("#!{ ", at[-1]) || !strchr(".<", at[dialect.length])) {
      at++;
      continue;
    }
    callback(ir_span(done, at - (at[-1] == '#' || at[-1] == '!')), user);
    const char *separator = at + dialect.length;
    at = done = separator + 1;
    if (*separator == '<') {
      at = done = ir_skip_brackets(separator, end);
      unwrap_verbatim(ir_span(separator + 1, done - 1), callback, user);
    }
  }
  callback(ir_span(done, end), user);
}

/// Moves the aliases that are defined after the op to before it, if one is used
/// too early in any other place than `loc(#alias)`.
static void hoist_aliases(struct text *text) {
  const char *begin = text->data, *op = NULL, *late = NULL;
  struct ir_lexer lexer = ir_lexer_on(begin, begin + text->length);
  struct name_set early = {0};
  struct ir_token token, last = {0}, before_last = {0};
  bool misplaced = false;
  for (; (token = ir_next(&lexer)).kind != IR_END &&
         token.kind != IR_METADATA_BEGIN;
       before_last = last, last = token) {
    bool starts_line = (token.begin == begin || token.begin[-1] == '\n') &&
                       token.begin >= lexer.symbol_end;
    if (token.kind != IR_ALIAS)
      op = !op && starts_line ? token.begin : op;
    else if (starts_line && !op)
      text->failed |= !name_set_add(&early, ir_text(token));
    else if (starts_line && !late)
      late = token.begin;
    else if (!late && last.kind != IR_NAME)
      misplaced |= !(last.kind == '(' && ir_is_word(before_last, STR("loc"))) &&
                   name_set_find(&early, ir_text(token)) == TABLE_NONE;
  }
  name_set_free(&early);
  if (!misplaced || !late || text->failed)
    return;
  struct text mended = {0};
  text_add(&mended, ir_span(begin, op));
  text_add(&mended, ir_span(late, token.begin));
  text_add(&mended, ir_span(op, late));
  text_add(&mended, ir_span(token.begin, lexer.end));
  text_free(text);
  *text = mended;
}

static bool is_usable(MlirOperation op) {
  return context_fits(op.ptr ? mlirOperationGetContext(op)
                             : (MlirContext){NULL});
}

static bool has_memory(MlirOperation op, const struct text *text) {
  if (text->failed)
    emit_error(mlirOperationGetLocation(op), "out of memory");
  return !text->failed;
}

static bool print_with_kept_text(MlirOperation op, MlirOpPrintingFlags flags,
                                 bool resources, MlirStringCallback callback,
                                 void *user) {
  bool may_misplace = bridge_may_misplace_aliases(op, flags);
  if (!may_misplace && !bridge_needs_text(op)) {
    bridge_print(op, flags, resources, callback, user);
    return true;
  }
  struct text text = {0};
  bridge_print(op, flags, resources, text_sink, &text);
  if (may_misplace && !text.failed)
    hoist_aliases(&text);
  bool printed = has_memory(op, &text);
  if (printed)
    unwrap_verbatim(text_get(&text), callback, user);
  text_free(&text);
  return printed;
}

MlirLogicalResult opfxOperationPrint(MlirOperation op,
                                     MlirOpPrintingFlags flags,
                                     MlirStringCallback callback,
                                     void *userData) {
  return result_of(
      is_usable(op) &&
      print_with_kept_text(op, flags, !mlirOperationGetParentOperation(op).ptr,
                           callback, userData));
}

static bool write_as_text(MlirOperation op, int64_t version,
                          MlirStringCallback callback, void *user) {
  MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
  mlirOpPrintingFlagsPrintGenericOpForm(flags);
  mlirOpPrintingFlagsEnableDebugInfo(flags, true, false);
  struct text text = {0};
  bool written =
      print_with_kept_text(op, flags, true, text_sink, &text) &&
      has_memory(op, &text) &&
      bridge_write_envelope(op, text_get(&text), version, callback, user);
  text_free(&text);
  mlirOpPrintingFlagsDestroy(flags);
  return written;
}

MlirLogicalResult opfxOperationWriteBytecode(MlirOperation op, int64_t version,
                                             MlirStringCallback callback,
                                             void *userData) {
  return result_of(
      is_usable(op) &&
      (bridge_needs_text(op)
           ? write_as_text(op, version, callback, userData)
           : bridge_write_bytecode(op, version, callback, userData)));
}
