// What the reports share: their beginning and end, and the making of remarks.

#ifndef OPFX_REPORT_REPORT_H
#define OPFX_REPORT_REPORT_H

#include "analysis/ir/changes.h"
#include "analysis/memory/effects.h"
#include "interfaces/types.h"
#include "mlir-c/Diagnostics.h"
#include "mlir-c/Opfx/Report.h"
#include "registry/run.h"
#include "report/origin.h"
#include "report/symbols.h"

enum { MOST_NOTES = 3 };

struct report {
  MlirOperation root;
  OpfxReportOptions options;
  struct snapshot snapshot;
  struct run run;
  /// Lasts until the report ends.
  struct arena arena;
  /// Where each line of the source starts; filled when first needed.
  VECTOR(size_t) lines;
  /// Those of the table in the snapshot that was last looked into.
  struct symbols symbols;
  /// Once memory has run out, the work may stop or go on, and nothing more is
  /// delivered.
  bool out_of_memory;

  OpfxRemarkCallback callback;
  void *user;
  /// The remark that is being made. Its message is the first of `texts`.
  OpfxRemark remark;
  OpfxNote notes[MOST_NOTES];
  struct text texts[1 + MOST_NOTES];
};

/// False, with an error emitted and nothing to end, if the report is refused.
bool report_begin(struct report *r, MlirOperation root,
                  const OpfxReportOptions *options, bool has_callback);

/// Verifies the root, and takes its snapshot.
bool report_take_snapshot(struct report *r, enum snapshot_detail detail);

/// Fails unless `succeeded`, memory lasted and no provider failed.
MlirLogicalResult report_end(struct report *r, bool succeeded);

/// Returns `allocated`, and remembers if it is false.
static inline bool report_has(struct report *r, bool allocated) {
  r->out_of_memory |= !allocated;
  return allocated;
}

/// A copy of the text that lasts until the report ends. Empties the text.
MlirStringRef report_keep(struct report *r, struct text *text);

/// A copy of the outermost op around `op`, so that symbols resolve as they do
/// for `op`. The caller destroys `whole`.
struct copy {
  MlirOperation whole, op;
};

/// False if memory ran out.
bool copy_in_place(struct report *r, MlirOperation op, struct copy *copy);

/// Keeps the context's diagnostics from its other handlers, and the first
/// error's message for the caller to free. A lack of memory is still noted.
struct muting {
  MlirDiagnosticHandlerID handler;
  struct text error;
};

void mute_diagnostics(struct report *r, struct muting *muting);
void unmute_diagnostics(struct report *r, struct muting *muting);

static inline MlirStringRef op_name_of(MlirOperation op) {
  return mlirIdentifierStr(mlirOperationGetName(op));
}

/// The two arguments that "%.*s" takes for the name of a snapshot's op.
#define OP_ARG(s, op) STR_ARG(mlirIdentifierStr(name_of(s, op)->identifier))

static inline bool is_cpp_op(const struct snapshot *s, uint32_t op) {
  return name_of(s, op)->native.origin == ORIGIN_CPP;
}

OpfxPlace place_at(MlirLocation location);

static inline OpfxPlace place_of(MlirOperation op) {
  return place_at(mlirOperationGetLocation(op));
}

/// Whether the op only defines something, such as a function or a module, so
/// that its effects are beside the point.
bool is_definition(const struct snapshot *s, uint32_t op);

/// Also if its effects are not those of its callee's summary.
bool is_call(const struct snapshot *s, uint32_t op);

/// Whether the op's effects are unknown only because nobody has described them.
bool is_undescribed(const struct snapshot *s, uint32_t op);

/// False for a plain type, and a tensor of one.
bool may_refer_to_memory(MlirType type);

// These return the message to fill in.

struct text *remark_begin_at(struct report *r, const char *name,
                             MlirLocation location, MlirStringRef op_name);
struct text *remark_begin(struct report *r, const char *name, MlirOperation op);
struct text *remark_note(struct report *r, MlirOperation op);
/// A note at the remark's op, about another that is not in the IR.
struct text *remark_note_on(struct report *r, MlirStringRef op_name);
/// A note at the line of a declaration; for a callback, at the remark's op.
struct text *remark_note_author(struct report *r, struct author author);

void remark_end(struct report *r);

#endif
