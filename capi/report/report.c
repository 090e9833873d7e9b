#include "report/report.h"

#include "interfaces/types.h"
#include "mlir-c/BuiltinTypes.h"
#include "mlir-c/Opfx/Call.h"
#include "mlir-c/Opfx/Run.h"
#include "support/sized.h"

static const char *take_options(struct report *r,
                                const OpfxReportOptions *options) {
  if (!options)
    return NULL;
  enum sized_outcome outcome = sized_read(
      &r->options, sizeof *options, offsetof(OpfxReportOptions, file), options);
  if (outcome != SIZED_READ)
    return outcome == SIZED_NEWER
               ? "these options of a report need a newer opfx"
               : "the size of the options is not sizeof(OpfxReportOptions)";
  return r->options.line < 0 || r->options.maxNodes < 0
             ? "an option of a report is negative"
             : NULL;
}

bool report_begin(struct report *r, MlirOperation root,
                  const OpfxReportOptions *options, bool has_callback) {
  *r = (struct report){.root = root};
  MlirContext context =
      root.ptr ? mlirOperationGetContext(root) : (MlirContext){NULL};
  if (!context_fits(context))
    return false;
  const char *refusal = frame_current()
                            ? "cannot make a report from a provider's callback"
                        : !has_callback ? "the callback of a report is null"
                                        : take_options(r, options);
  if (refusal)
    emit_error(mlirOperationGetLocation(root), "%s", refusal);
  return !refusal && run_begin(&r->run, context);
}

bool report_take_snapshot(struct report *r, enum snapshot_detail detail) {
  return mlirLogicalResultIsSuccess(opfxOperationVerify(r->root)) &&
         snapshot_take(&r->snapshot, r->root, detail);
}

MlirLogicalResult report_end(struct report *r, bool succeeded) {
  if (r->out_of_memory)
    emit_error(mlirOperationGetLocation(r->root), "out of memory");
  snapshot_free(&r->snapshot);
  arena_free(&r->arena);
  VECTOR_FREE(&r->lines);
  symbols_free(&r->symbols);
  for (size_t i = 0; i <= MOST_NOTES; i++)
    text_free(&r->texts[i]);
  return result_of(run_end(&r->run) && succeeded && !r->out_of_memory);
}

MlirStringRef report_keep(struct report *r, struct text *text) {
  MlirStringRef contents = text_get(text);
  const char *kept = arena_copy(&r->arena, contents.data, contents.length);
  text->length = 0;
  return report_has(r, kept && !text->failed)
             ? (MlirStringRef){kept, contents.length}
             : STR("");
}

/// The op in `copy`, a copy of the parent of `op`, that stands for `op`.
static MlirOperation counterpart(MlirOperation op, MlirOperation copy) {
  MlirBlock home = mlirOperationGetBlock(op);
  MlirOperation parent = mlirOperationGetParentOperation(op);
  for (intptr_t i = 0;; i++) {
    MlirBlock old = mlirRegionGetFirstBlock(mlirOperationGetRegion(parent, i));
    MlirBlock new = mlirRegionGetFirstBlock(mlirOperationGetRegion(copy, i));
    for (; old.ptr && old.ptr != home.ptr; old = mlirBlockGetNextInRegion(old))
      new = mlirBlockGetNextInRegion(new);
    if (!old.ptr)
      continue;
    MlirOperation found = mlirBlockGetFirstOperation(new);
    for (MlirOperation at = mlirBlockGetFirstOperation(old); at.ptr != op.ptr;
         at = mlirOperationGetNextInBlock(at))
      found = mlirOperationGetNextInBlock(found);
    return found;
  }
}

bool copy_in_place(struct report *r, MlirOperation op, struct copy *copy) {
  VECTOR(MlirOperation) path = {0};
  for (; op.ptr && !r->out_of_memory; op = mlirOperationGetParentOperation(op))
    report_has(r, VECTOR_PUSH(&path, op));
  bool copied = path.count && !r->out_of_memory;
  if (copied) {
    copy->whole = copy->op = mlirOperationClone(path.items[path.count - 1]);
    for (size_t i = path.count - 1; i-- > 0;)
      copy->op = counterpart(path.items[i], copy->op);
  }
  VECTOR_FREE(&path);
  return copied;
}

static MlirLogicalResult keep_first_error(MlirDiagnostic diagnostic,
                                          void *user) {
  struct text *error = user;
  if (!error->length &&
      mlirDiagnosticGetSeverity(diagnostic) == MlirDiagnosticError)
    mlirDiagnosticPrint(diagnostic, text_sink, error);
  return mlirLogicalResultSuccess();
}

void mute_diagnostics(struct report *r, struct muting *muting) {
  *muting = (struct muting){0};
  muting->handler = mlirContextAttachDiagnosticHandler(
      mlirOperationGetContext(r->root), keep_first_error, &muting->error, NULL);
}

void unmute_diagnostics(struct report *r, struct muting *muting) {
  mlirContextDetachDiagnosticHandler(mlirOperationGetContext(r->root),
                                     muting->handler);
  report_has(r, !str_ends_with(text_get(&muting->error), STR("out of memory")));
}

OpfxPlace place_at(MlirLocation location) {
  struct position at = bridge_location_position(location);
  return (OpfxPlace){location, at.file.data ? at.file : STR(""), at.line,
                     at.column};
}

bool is_definition(const struct snapshot *s, uint32_t op) {
  const struct op *at = op_at(s, op);
  return (at->own & DOES_UNKNOWN) &&
         ((name_of(s, op)->traits & (OpfxTraitSymbol | OpfxTraitSymbolTable)) ||
          (at->flags & OP_FUNCTION) ||
          bridge_op_attribute(at->handle, STR("sym_name")).ptr);
}

bool is_call(const struct snapshot *s, uint32_t op) {
  OpfxCallInfo call;
  return (op_at(s, op)->flags & OP_CALL) ||
         (may_answer(name_of(s, op), SLOT_CALL) &&
          ask_about(s, op, SLOT_CALL, &call));
}

bool is_undescribed(const struct snapshot *s, uint32_t op) {
  if (!(op_at(s, op)->own & DOES_UNKNOWN) || is_definition(s, op))
    return false;
  const struct entry *entry = name_of(s, op)->by.user;
  if (entry &&
      (entry->providers[SLOT_EFFECTS] || entry->providers[SLOT_SIGNATURE]))
    return false;
  if (is_call(s, op))
    return false;
  return !(name_of(s, op)->native.models & MODEL_EFFECTS) &&
         !(name_of(s, op)->traits & OpfxTraitRecursive);
}

bool may_refer_to_memory(MlirType type) {
  if (mlirTypeIsATensor(type))
    type = mlirShapedTypeGetElementType(type);
  return !(traits_of_type(type) & TYPE_PLAIN);
}

struct text *remark_begin_at(struct report *r, const char *name,
                             MlirLocation location, MlirStringRef op_name) {
  r->remark = (OpfxRemark){.name = mlirStringRefCreateFromCString(name),
                           .place = place_at(location),
                           .opName = op_name,
                           .notes = r->notes,
                           .numOps = 1};
  r->texts[0].length = 0;
  return &r->texts[0];
}

struct text *remark_begin(struct report *r, const char *name,
                          MlirOperation op) {
  return remark_begin_at(r, name, mlirOperationGetLocation(op), op_name_of(op));
}

static struct text *add_note(struct report *r, OpfxPlace place,
                             MlirStringRef op_name) {
  r->notes[r->remark.numNotes++] = (OpfxNote){place, op_name, STR("")};
  r->texts[r->remark.numNotes].length = 0;
  return &r->texts[r->remark.numNotes];
}

struct text *remark_note(struct report *r, MlirOperation op) {
  return add_note(r, place_of(op), op_name_of(op));
}

struct text *remark_note_on(struct report *r, MlirStringRef op_name) {
  return add_note(r, r->remark.place, op_name);
}

struct text *remark_note_author(struct report *r, struct author author) {
  OpfxPlace place = r->remark.place;
  if (author.line)
    place = place_at(mlirLocationFileLineColGet(
        mlirOperationGetContext(r->root), author.name, author.line, 1));
  return add_note(r, place, STR(""));
}

void remark_end(struct report *r) {
  for (intptr_t i = 0; i <= r->remark.numNotes; i++) {
    report_has(r, !r->texts[i].failed);
    *(i ? &r->notes[i - 1].message : &r->remark.message) =
        text_get(&r->texts[i]);
  }
  if (!r->out_of_memory)
    r->callback(&r->remark, r->user);
}
