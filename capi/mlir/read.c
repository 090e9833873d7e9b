// Reading IR, so that what this MLIR does not know comes back unchanged.

#include "bridge/print.h"
#include "mlir-c/Opfx/IR.h"
#include "mlir/bytecode.h"
#include "mlir/survey.h"
#include "registry/registry.h"

enum target { READ_MODULE, READ_ATTRIBUTE, READ_TYPE };

struct reading {
  MlirContext context;
  MlirStringRef text, name;
  enum target target;
};

static MlirLocation locate(const struct reading *r, const char *place) {
  unsigned line = 1, column = 1;
  for (const char *at = r->text.data; at < place; at++) {
    line += *at == '\n';
    column = *at == '\n' ? 1 : column + 1;
  }
  return mlirLocationFileLineColGet(r->context, r->name, line, column);
}

/// A compiler's own output is trusted to be valid. Elsewhere, an attribute or
/// type that its dialect refuses may as well be misspelt.
static void warn_of_refused(const struct reading *r, const struct survey *s) {
  enum { LONGEST_NAME = 60 };
  MlirStringRef symbol = s->first_refused;
  if (!symbol.data || s->is_generic)
    return;
  struct text message = {0};
  text_printf(&message, "this MLIR cannot read '%.*s%s', which is kept as text",
              symbol.length > LONGEST_NAME ? LONGEST_NAME : (int)symbol.length,
              symbol.data, symbol.length > LONGEST_NAME ? "..." : "");
  bridge_emit(MlirDiagnosticWarning, locate(r, symbol.data), text_get(&message),
              NULL, 0);
  text_free(&message);
}

static void finish_module(const struct survey *s, MlirModule module) {
  bool retried = s->attempt != ATTEMPT_FIRST;
  bridge_add_module_extras(
      module,
      (struct module_extras){
          .resources = {s->kept_resources.data, s->kept_resources.length},
          .needs_generic_form = retried || s->needs_generic_form,
          .needs_text = s->needs_text || s->has_disguised_ops});
  if (s->has_newer || (s->is_generic && s->has_foreign))
    bridge_keep_invalid_ops(module, s->is_generic);
}

/// Surveys and parses. Returns the handle of the target, or null.
static const void *attempt(const struct reading *r, struct survey *s,
                           bool quiet) {
  if (!survey_run(s)) {
    emit_error(locate(r, s->fault_at), "%s", s->fault);
    return NULL;
  }
  if (s->attempt == ATTEMPT_TRIAL && !s->has_trials)
    return NULL;
  struct prepared_text text = survey_result(s);
  text.quiet = quiet;
  const void *result = r->target == READ_MODULE
                           ? bridge_parse_module(r->context, &text, r->name).ptr
                       : r->target == READ_TYPE
                           ? bridge_parse_type(r->context, &text).ptr
                           : bridge_parse_attribute(r->context, &text).ptr;
  if (result)
    warn_of_refused(r, s);
  if (result && r->target == READ_MODULE)
    finish_module(s, (MlirModule){result});
  return result;
}

static const void *read_text(const struct reading *r) {
  bool lenient = mlirContextGetAllowUnregisteredDialects(r->context);
  struct survey first = {r->context, r->text, ATTEMPT_FIRST};
  const void *result = attempt(r, &first, lenient);
  survey_free(&first);
  if (result || first.fault || !lenient)
    return result;

  struct survey trial = {r->context, r->text, ATTEMPT_TRIAL};
  struct survey last = {r->context, r->text, ATTEMPT_LAST, &trial};
  attempt(r, &trial, true);
  if (!trial.fault)
    result = attempt(r, &last, false);
  survey_free(&trial);
  survey_free(&last);
  return result;
}

struct bytecode_texts {
  const char *fault;
  bool has_dialect_types;
};

static void check_bytecode_text(MlirStringRef text, void *user) {
  struct bytecode_texts *texts = user;
  if (!texts->fault)
    texts->fault = nesting_check(text);
  texts->has_dialect_types |= text.length && *text.data == '!';
}

static MlirModule read_bytecode(struct reading *r) {
  struct bytecode_texts texts = {0};
  bytecode_each_text(r->text, check_bytecode_text, &texts);
  if (texts.fault) {
    emit_error(mlirLocationFileLineColGet(r->context, r->name, 0, 0), "%s",
               texts.fault);
    return (MlirModule){NULL};
  }
  if (texts.has_dialect_types)
    bridge_allow_foreign_elements(r->context);
  MlirModule module =
      bridge_parse_bytecode(r->context, r->text, r->name, MAX_DEPTH);
  if (!module.ptr)
    return module;
  r->text = bridge_open_envelope(module);
  if (r->text.data) {
    mlirModuleDestroy(module);
    return (MlirModule){read_text(r)};
  }
  return module;
}

static const void *read_source(struct reading r) {
  if (!context_fits(r.context))
    return NULL;
  struct decoded decoded = bridge_decode(r.text, mem_alloc);
  const void *result = NULL;
  r.text = decoded.text;
  if (decoded.outcome != DECODING_DONE)
    bridge_emit_decoding_error(r.context, r.name, &decoded);
  else if (r.target == READ_MODULE && is_bytecode(r.text))
    result = read_bytecode(&r).ptr;
  else
    result = read_text(&r);
  mem_free(decoded.memory);
  return result;
}

MlirModule opfxModuleCreateParse(MlirContext context, MlirStringRef source,
                                 MlirStringRef sourceName) {
  return (MlirModule){read_source((struct reading){
      context, source, sourceName.length ? sourceName : STR("-"),
      READ_MODULE})};
}

MlirAttribute opfxAttributeParse(MlirContext context, MlirStringRef text) {
  return (MlirAttribute){
      read_source((struct reading){context, text, STR("-"), READ_ATTRIBUTE})};
}

MlirType opfxTypeParse(MlirContext context, MlirStringRef text) {
  return (MlirType){
      read_source((struct reading){context, text, STR("-"), READ_TYPE})};
}
