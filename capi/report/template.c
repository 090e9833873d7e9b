// Declarations to start from. Taking one `#` off every line leaves a text that
// loads, that the IR fits, and that promises nothing.

#include "interfaces/types.h"
#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/BuiltinTypes.h"
#include "providers/declare/parser.h"
#include "report/words.h"

#include <ctype.h>
#include <stdlib.h>

enum {
  /// Values past this many share one variadic label.
  MOST_LABELS = 8,
  /// Segments past this many leave their side of the signature out.
  MOST_SEGMENTS = 32,
  LONGEST_TYPES = 160,
};

/// The operands or the results of all ops of one name.
struct side_summary {
  /// One of the ops that have the most.
  MlirOperation widest;
  intptr_t least, most;
  /// How many segments every op has; -1 if they differ, or there are too many.
  intptr_t segments;
  /// A bit for each segment that is ever empty, and that is ever longer than 1.
  uint32_t empty, several;
};

struct draft {
  MlirStringRef name;
  MlirOperation first;
  uint32_t order;
  intptr_t count, blocked;
  struct side_summary sides[2];
  bool describable, must_terminate, ever_followed, is_graph;
};

struct drafts {
  struct draft *items;
  size_t count;
  struct table index;
};

static intptr_t count_on(MlirOperation op, enum side side) {
  return side == SIDE_OPERANDS ? mlirOperationGetNumOperands(op)
                               : mlirOperationGetNumResults(op);
}

static MlirValue value_on(MlirOperation op, enum side side, intptr_t at) {
  return side == SIDE_OPERANDS ? mlirOperationGetOperand(op, at)
                               : mlirOperationGetResult(op, at);
}

/// The sizes of the op's segments, if they add up; or null.
static MlirAttribute segments_on(MlirOperation op, enum side side) {
  MlirAttribute sizes = bridge_op_attribute(
      op, side == SIDE_OPERANDS ? STR("operandSegmentSizes")
                                : STR("resultSegmentSizes"));
  if (!sizes.ptr || !mlirAttributeIsADenseI32Array(sizes))
    return (MlirAttribute){NULL};
  intptr_t left = count_on(op, side);
  for (intptr_t i = 0; left >= 0 && i < mlirDenseArrayGetNumElements(sizes);
       i++) {
    int32_t size = mlirDenseI32ArrayGetElement(sizes, i);
    left = size < 0 ? -1 : left - size;
  }
  return left ? (MlirAttribute){NULL} : sizes;
}

static void summarise_side(struct side_summary *summary, MlirOperation op,
                           enum side side) {
  intptr_t count = count_on(op, side);
  MlirAttribute sizes = segments_on(op, side);
  intptr_t segments = sizes.ptr ? mlirDenseArrayGetNumElements(sizes) : 0;
  if (!summary->widest.ptr)
    *summary = (struct side_summary){op, count, count, segments, 0, 0};
  if (count > summary->most) {
    summary->most = count;
    summary->widest = op;
  }
  if (count < summary->least)
    summary->least = count;
  if (segments != summary->segments || segments > MOST_SEGMENTS)
    summary->segments = -1;
  for (intptr_t i = 0; i < summary->segments; i++) {
    int32_t size = mlirDenseI32ArrayGetElement(sizes, i);
    summary->empty |= (uint32_t)(size == 0) << i;
    summary->several |= (uint32_t)(size > 1) << i;
  }
}

static void observe(struct draft *draft, MlirOperation op) {
  draft->count++;
  summarise_side(&draft->sides[SIDE_OPERANDS], op, SIDE_OPERANDS);
  summarise_side(&draft->sides[SIDE_RESULTS], op, SIDE_RESULTS);
  if (bridge_op_info(op).origin == ORIGIN_CPP) {
    draft->ever_followed = true;
    return;
  }
  draft->must_terminate |=
      mlirOperationGetNumSuccessors(op) || bridge_op_must_terminate(op);
  MlirOperation parent = mlirOperationGetParentOperation(op);
  draft->ever_followed |= mlirOperationGetNextInBlock(op).ptr ||
                          mlirOperationGetNumResults(op) || !parent.ptr ||
                          bridge_op_info(parent).origin == ORIGIN_CPP;
  draft->is_graph = draft->is_graph || bridge_early_use(op).ptr;
}

static bool gather(struct report *r, struct drafts *drafts) {
  const struct snapshot *s = &r->snapshot;
  drafts->items = ARENA_NEW(&r->arena, struct draft, s->names.count);
  drafts->count = s->names.count;
  if (!report_has(r, drafts->items &&
                         table_reserve(&drafts->index, drafts->count)))
    return false;
  for (uint32_t op = 0; op < s->ops.count; op++) {
    if (!is_undescribed(s, op))
      continue;
    const struct op *at = op_at(s, op);
    // No pass moves or erases MLIR's own terminators, so they need no line.
    if ((at->flags & OP_PINNED) &&
        bridge_op_info(at->handle).origin == ORIGIN_CPP)
      continue;
    struct draft *draft = &drafts->items[at->name];
    if (!draft->count) {
      MlirStringRef name = op_name_of(at->handle);
      *draft = (struct draft){.name = name,
                              .first = at->handle,
                              .order = op,
                              .describable = can_be_described(at->handle)};
      table_insert(&drafts->index, hash_bytes(name.data, name.length),
                   at->name);
    }
    observe(draft, at->handle);
  }
  return true;
}

static bool count_as_blocker(struct drafts *drafts, MlirStringRef name) {
  TABLE_EACH (&drafts->index, hash_bytes(name.data, name.length), i)
    if (drafts->items[i].describable &&
        str_equal(drafts->items[i].name, name)) {
      drafts->items[i].blocked++;
      return true;
    }
  return false;
}

static void take_remark(const OpfxRemark *remark, void *drafts) {
  if (!count_as_blocker(drafts, remark->opName) && remark->numNotes)
    count_as_blocker(drafts, remark->notes[0].opName);
}

static int compare_drafts(const void *left, const void *right) {
  const struct draft *a = left, *b = right;
  if (a->blocked != b->blocked)
    return a->blocked > b->blocked ? -1 : 1;
  if (a->count != b->count)
    return a->count > b->count ? -1 : 1;
  return (a->order > b->order) - (a->order < b->order);
}

//===----------------------------------------------------------------------===//
// Writing
//===----------------------------------------------------------------------===//

enum label_word { MEM, PTR, IDX, FLAG, VAL, ARG, RES, REST, LABEL_COUNT };

struct label_writer {
  struct text *text;
  unsigned used[LABEL_COUNT];
};

static enum label_word label_for(MlirValue value, enum side side) {
  MlirType type = mlirValueGetType(value);
  if (is_memref(value))
    return MEM;
  if (!bridge_type_is_builtin(type) &&
      str_ends_with(printed_name(bridge_type_text(type)), STR(".ptr")))
    return PTR;
  if (side == SIDE_RESULTS)
    return RES;
  if (mlirTypeIsAIndex(type))
    return IDX;
  if (mlirTypeIsAInteger(type) && mlirIntegerTypeGetWidth(type) == 1)
    return FLAG;
  return bridge_type_is_numeric(type) || mlirTypeIsATensor(type) ? VAL : ARG;
}

static void add_label(struct label_writer *labels, bool first,
                      enum label_word label, const char *arity) {
  static const char *const words[] = {"mem", "ptr", "idx", "flag",
                                      "val", "arg", "res", "rest"};
  text_printf(labels->text, "%s%s", first ? "" : ", ", words[label]);
  if (++labels->used[label] > 1)
    text_printf(labels->text, "%u", labels->used[label]);
  text_printf(labels->text, "%s", arity);
}

static void add_segments(struct label_writer *labels,
                         const struct side_summary *summary, enum side side) {
  MlirAttribute sizes = segments_on(summary->widest, side);
  for (intptr_t i = 0, at = 0; i < summary->segments; i++) {
    int32_t size = mlirDenseI32ArrayGetElement(sizes, i);
    enum label_word label =
        size ? label_for(value_on(summary->widest, side, at), side) : ARG;
    add_label(labels, !i, label,
              summary->several >> i & 1 ? "..."
              : summary->empty >> i & 1 ? "?"
                                        : "");
    at += size;
  }
}

/// If the operands end in a memref and its indices, where the indices start; or
/// -1. Other IR may have another rank, so they get a variadic label.
static intptr_t subscripts_start(const struct side_summary *summary) {
  intptr_t at = summary->most;
  while (at && label_for(value_on(summary->widest, SIDE_OPERANDS, at - 1),
                         SIDE_OPERANDS) == IDX)
    at--;
  return at && at < summary->most && at <= summary->least &&
                 at <= MOST_LABELS &&
                 is_memref(value_on(summary->widest, SIDE_OPERANDS, at - 1))
             ? at
             : -1;
}

static void add_side(struct label_writer *labels,
                     const struct side_summary *summary, enum side side) {
  if (summary->segments > 0) {
    add_segments(labels, summary, side);
    return;
  }
  intptr_t subscripts = side == SIDE_OPERANDS ? subscripts_start(summary) : -1;
  intptr_t fixed = subscripts >= 0                ? subscripts
                   : summary->least < MOST_LABELS ? summary->least
                                                  : MOST_LABELS;
  for (intptr_t i = 0; i < fixed; i++)
    add_label(labels, !i, label_for(value_on(summary->widest, side, i), side),
              "");
  if (subscripts >= 0)
    add_label(labels, false, IDX, "...");
  else if (summary->most == fixed + 1 && summary->least == fixed)
    add_label(labels, !fixed,
              label_for(value_on(summary->widest, side, fixed), side), "?");
  else if (summary->most > fixed)
    add_label(labels, !fixed, REST, "...");
}

static void add_op_name(struct text *text, MlirOperation op) {
  MlirStringRef name = op_name_of(op);
  bool plain = true;
  for (size_t i = 0; i < name.length; i++) {
    unsigned char c = (unsigned char)name.data[i];
    plain &= c < 0x80 && (isalnum(c) || c == '_' || c == '$' || c == '.');
  }
  if (plain)
    text_add(text, name);
  else
    mlirAttributePrint(mlirStringAttrGet(mlirOperationGetContext(op), name),
                       text_sink, text);
}

static void add_type_list(struct text *types, MlirOperation op,
                          enum side side) {
  for (intptr_t i = 0; i < count_on(op, side) && types->length < LONGEST_TYPES;
       i++) {
    text_add(types, i ? STR(", ") : STR(""));
    mlirTypePrint(mlirValueGetType(value_on(op, side, i)), text_sink, types);
  }
}

static void add_types(struct text *text, MlirOperation op) {
  struct text types = {0};
  text_add(&types, STR("("));
  add_type_list(&types, op, SIDE_OPERANDS);
  text_add(&types, STR(") -> ("));
  add_type_list(&types, op, SIDE_RESULTS);
  MlirStringRef all = text_get(&types);
  bool whole = all.length < LONGEST_TYPES;
  MlirStringRef hidden = all;
  bridge_skip_characters(&hidden, LONGEST_TYPES - 1);
  all.length -= hidden.length;
  bridge_print_escaped(all, text_sink, text);
  text_add(text, whole ? STR(")") : STR("..."));
  text->failed |= types.failed;
  text_free(&types);
}

static void add_draft(struct text *text, const struct draft *draft) {
  text_printf(text, "\n## %td op%s", draft->count,
              draft->count == 1 ? "" : "s");
  if (draft->blocked)
    text_printf(text, ", blocking %td", draft->blocked);
  text_add(text, STR("; "));
  add_types(text, draft->first);
  add_line(text, draft->first);
  if (!draft->describable) {
    text_add(text, STR("\n## No declaration applies to "));
    add_op_name(text, draft->first);
    text_add(text,
             STR(" here, since it does not fit its dialect's definition.\n"));
    return;
  }
  if (mlirOperationGetNumRegions(draft->first))
    text_add(text, STR("\n## It has regions: `recursive` says that it runs "
                       "them before it ends."));
  if (!draft->must_terminate && !draft->ever_followed)
    text_add(
        text,
        STR("\n## It always ends its block, so it may be a `terminator`."));

  text_add(text, is_op_name(draft->name)
                     ? STR("\n# ")
                     : STR("\n## No declaration can have this name: "));
  add_op_name(text, draft->first);
  struct label_writer labels = {.text = text};
  text_add(text, STR("("));
  add_side(&labels, &draft->sides[SIDE_OPERANDS], SIDE_OPERANDS);
  text_add(text, STR(")"));
  const struct side_summary *results = &draft->sides[SIDE_RESULTS];
  if (results->most) {
    bool bare =
        results->least == 1 && results->most == 1 && results->segments <= 0;
    text_add(text, bare ? STR(" -> ") : STR(" -> ("));
    add_side(&labels, results, SIDE_RESULTS);
    text_add(text, bare ? STR("") : STR(")"));
  }
  text_printf(text, " : unknown%s%s\n",
              draft->must_terminate ? ", terminator" : "",
              draft->is_graph ? ", graph" : "");
}

static void write_template(struct text *text, struct drafts *drafts) {
  if (!drafts->index.count) {
    text_add(text, STR("## Every op is described already.\n"));
    return;
  }
  text_add(text, STR("## Uncomment a line, and replace `unknown` by all that "
                     "the op does. For example:\n"
                     "##   pure | none | read X | write X | load X[I] | store "
                     "X[I] = V | allocate X | free X\n"
                     "##   view R of X | barrier workgroup | recursive\n"));
  qsort(drafts->items, drafts->count, sizeof *drafts->items, compare_drafts);
  for (size_t i = 0; i < drafts->count && drafts->items[i].count; i++)
    add_draft(text, &drafts->items[i]);
}

MlirLogicalResult opfxReportTemplate(MlirOperation op,
                                     const OpfxReportOptions *options,
                                     MlirStringCallback callback,
                                     void *userData) {
  struct report r;
  if (!report_begin(&r, op, options, callback))
    return mlirLogicalResultFailure();
  struct drafts drafts = {0};
  struct text text = {0};
  bool done =
      report_take_snapshot(&r) && gather(&r, &drafts) &&
      (!drafts.index.count || mlirLogicalResultIsSuccess(opfxReportExplain(
                                  op, NULL, take_remark, &drafts)));
  if (done)
    write_template(&text, &drafts);
  if (done && report_has(&r, !text.failed))
    callback(text_get(&text), userData);
  text_free(&text);
  table_free(&drafts.index);
  return report_end(&r, done);
}
