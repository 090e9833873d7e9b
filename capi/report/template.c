// Declarations to start from. Taking one `#` off every line leaves a text that
// loads, and that the IR fits. Describing an op makes MLIR verify it more
// strictly, so an op for which no one line would do gets only a comment.

#include "interfaces/conventions.h"
#include "interfaces/types.h"
#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/BuiltinTypes.h"
#include "providers/declare/parser.h"
#include "registry/op_names.h"
#include "report/lowered_clauses.h"
#include "report/shapes.h"
#include "report/words.h"

#include <ctype.h>
#include <stdio.h>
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
  /// For each segment, the first 64 positions that it ever has.
  uint64_t positions[MOST_SEGMENTS];
};

/// What an op is seen to be.
enum feature {
  MUST_TERMINATE = 1 << 0,
  IS_LAST = 1 << 1,
  /// It ends a block that a terminator of another dialect would not.
  MAY_YIELD = 1 << 2,
  USES_EARLY = 1 << 3,
  HAS_SINGLE_BLOCKS = 1 << 4,
  /// MLIR allows some op in it only in a symbol table.
  MUST_BE_TABLE = 1 << 5,
  HAS_NAMED_OPS = 1 << 6,
  COULD_BE_TABLE = 1 << 7,
  LIKE_FUNCTION = 1 << 8,
  LIKE_GLOBAL = 1 << 9,
  LIKE_LOOP = 1 << 10,
  HAS_REGIONS = 1 << 11,
  HAS_NAME = 1 << 12,
};

struct draft {
  MlirStringRef name;
  MlirOperation first;
  uint32_t order;
  intptr_t count, blocked;
  struct side_summary sides[2];
  bool describable;
  /// `feature` bits that some op has, and that some op lacks.
  unsigned some, not_all;
  struct lowered_clauses lowered;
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

static uint64_t positions_from(size_t first) {
  return first < 64 ? UINT64_MAX << first : 0;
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
  for (intptr_t i = 0, at = 0; i < summary->segments; i++) {
    int32_t size = mlirDenseI32ArrayGetElement(sizes, i);
    summary->positions[i] |= positions_from(at) & ~positions_from(at + size);
    at += size;
    summary->empty |= (uint32_t)(size == 0) << i;
    summary->several |= (uint32_t)(size > 1) << i;
  }
}

static bool has_single_blocks(const struct snapshot *s, uint32_t op) {
  SPAN_EACH (regions_of(s, op), i)
    if (span_size(region_at(s, i)->blocks) > 1)
      return false;
  return true;
}

static unsigned features_of_regions(struct report *r, uint32_t op) {
  MlirOperation handle = op_at(&r->snapshot, op)->handle;
  if (!mlirOperationGetNumRegions(handle))
    return HAS_SINGLE_BLOCKS;
  bool is_unknown = name_of(&r->snapshot, op)->native.origin == ORIGIN_UNKNOWN;
  return HAS_REGIONS | (bridge_early_use(handle).ptr ? USES_EARLY : 0) |
         (has_single_blocks(&r->snapshot, op) ? HAS_SINGLE_BLOCKS : 0) |
         (is_unknown && bridge_misplaced_symbol(handle).ptr ? MUST_BE_TABLE
                                                            : 0) |
         (has_named_ops(handle) ? HAS_NAMED_OPS : 0) |
         (could_be_symbol_table(r, op) ? COULD_BE_TABLE : 0) |
         (looks_like_loop(handle) ? LIKE_LOOP : 0);
}

/// None for an op of a C++ dialect, whose traits no line changes.
static unsigned features_of(struct report *r, uint32_t op) {
  MlirOperation handle = op_at(&r->snapshot, op)->handle;
  if (is_cpp_op(&r->snapshot, op))
    return mlirOperationGetNumRegions(handle) ? HAS_REGIONS : 0;
  unsigned features = features_of_regions(r, op);
  if (mlirOperationGetNumSuccessors(handle) || bridge_op_must_terminate(handle))
    features |= MUST_TERMINATE;
  if (op && !mlirOperationGetNextInBlock(handle).ptr)
    features |= mlirOperationGetNumResults(handle) ||
                        is_cpp_op(&r->snapshot, parent_of(&r->snapshot, op))
                    ? IS_LAST
                    : IS_LAST | MAY_YIELD;
  if (!symbol_name_of(handle).data)
    return features;
  if (is_closed(&r->snapshot, op))
    features |= looks_like_function(handle) ? LIKE_FUNCTION
                : looks_like_global(handle) ? LIKE_GLOBAL
                                            : 0;
  return (features & ~LIKE_LOOP) | HAS_NAME;
}

static void observe(struct report *r, struct draft *draft, uint32_t op) {
  MlirOperation handle = op_at(&r->snapshot, op)->handle;
  unsigned features = features_of(r, op);
  draft->count++;
  draft->some |= features;
  draft->not_all |= ~features;
  summarise_side(&draft->sides[SIDE_OPERANDS], handle, SIDE_OPERANDS);
  summarise_side(&draft->sides[SIDE_RESULTS], handle, SIDE_RESULTS);
}

static bool always(const struct draft *draft, enum feature feature) {
  return !(draft->not_all & feature);
}

static bool wants_draft(const struct snapshot *s, uint32_t op) {
  const struct op *at = op_at(s, op);
  bool is_native = is_cpp_op(s, op);
  if (is_definition(s, op))
    return !is_native && can_be_described(at->handle) &&
           !entry_is_described(entry_of(at->handle));
  // No pass moves or erases MLIR's own terminators, so they need no line.
  return is_undescribed(s, op) && !(is_native && (at->flags & OP_PINNED));
}

static bool gather(struct report *r, struct drafts *drafts) {
  const struct snapshot *s = &r->snapshot;
  drafts->items = ARENA_NEW(&r->arena, struct draft, s->names.count);
  drafts->count = s->names.count;
  if (!report_has(r, drafts->items &&
                         table_reserve(&drafts->index, drafts->count)))
    return false;
  for (uint32_t op = 0; op < s->ops.count; op++) {
    if (!wants_draft(s, op))
      continue;
    const struct op *at = op_at(s, op);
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
    observe(r, draft, op);
  }
  return !r->out_of_memory;
}

static struct draft *find_draft(const struct drafts *drafts,
                                MlirStringRef name) {
  TABLE_EACH (&drafts->index, hash_bytes(name.data, name.length), i)
    if (drafts->items[i].describable && str_equal(drafts->items[i].name, name))
      return &drafts->items[i];
  return NULL;
}

static void take_remark(const OpfxRemark *remark, void *drafts) {
  struct draft *blocker = find_draft(drafts, remark->opName);
  if (!blocker && remark->numNotes)
    blocker = find_draft(drafts, remark->notes[0].opName);
  if (blocker)
    blocker->blocked++;
}

struct lowered_drafts {
  const struct drafts *drafts;
  const struct snapshot *s;
};

static bool take_lowered(const struct lowering_result *result, void *user) {
  const struct lowered_drafts *to = user;
  struct draft *draft = find_draft(
      to->drafts, op_name_of(op_at(to->s, result->probe->op)->handle));
  if (draft)
    lowered_clauses_add(&draft->lowered, result);
  return true;
}

static bool lower_drafts(struct report *r, struct drafts *drafts) {
  struct probes probes;
  bool done = probes_make(&probes, r, PROBE_UNDESCRIBED) &&
              lower_probes(&probes, take_lowered,
                           &(struct lowered_drafts){drafts, &probes.s});
  probes_free(&probes);
  return done;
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
  struct draft_label made[2 * MOST_SEGMENTS];
  size_t count;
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
                      enum label_word label, const char *arity,
                      uint64_t values) {
  static const char *const words[] = {"mem", "ptr", "idx", "flag",
                                      "val", "arg", "res", "rest"};
  struct draft_label *made = &labels->made[labels->count++];
  unsigned number = ++labels->used[label];
  made->values = values;
  (void)snprintf(made->word, sizeof made->word, "%s%.0u", words[label],
                 number > 1 ? number % 100 : 0);
  text_printf(labels->text, "%s%s%s", first ? "" : ", ", made->word, arity);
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
                                        : "",
              summary->positions[i]);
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
              "", (uint64_t)1 << i);
  if (subscripts >= 0)
    add_label(labels, false, IDX, "...", positions_from(fixed));
  else if (summary->most == fixed + 1 && summary->least == fixed)
    add_label(labels, !fixed,
              label_for(value_on(summary->widest, side, fixed), side), "?",
              positions_from(fixed));
  else if (summary->most > fixed)
    add_label(labels, !fixed, REST, "...", positions_from(fixed));
}

static void add_op_name(struct text *text, MlirOperation op) {
  MlirStringRef name = op_name_of(op);
  bool plain = true;
  for (size_t i = 0; i < name.length; i++) {
    unsigned char c = (unsigned char)name.data[i];
    plain &= c < 0x80 &&
             (isalnum(c) || c == '_' || c == '$' ||
              (c == '.' && i + 1 < name.length && name.data[i + 1] != '.'));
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

/// Why no one line fits all the ops; or null.
static const char *conflict_in(const struct draft *draft) {
  if (!is_op_name(draft->name) || !dialect_of_op_name(draft->name).length)
    return "no declaration can have this name";
  if ((draft->some & MUST_TERMINATE) && !always(draft, IS_LAST))
    return "one must be a terminator, and another cannot be";
  if ((draft->some & USES_EARLY) && !always(draft, HAS_SINGLE_BLOCKS))
    return "one has a graph region, and one a region of several blocks";
  if ((draft->some & MUST_BE_TABLE) && !always(draft, COULD_BE_TABLE))
    return "one holds symbols, and one cannot be a symbol table";
  return NULL;
}

/// The clause that the ops' shape suggests, and what to make sure of.
struct guess {
  const char *clause, *advice;
};

static struct guess guess_role(const struct draft *draft) {
  bool is_free = !(draft->some & (MUST_TERMINATE | USES_EARLY));
  if (is_free && always(draft, LIKE_FUNCTION))
    return (struct guess){"function",
                          "It looks like a function: its first region runs "
                          "when it is called. Its calls need `call .callee`."};
  if (is_free && always(draft, LIKE_GLOBAL))
    return (struct guess){"global",
                          "It looks like a global: memory that no other symbol "
                          "names. Its address needs `view R of .name`."};
  if (is_free && always(draft, LIKE_LOOP) && !(draft->some & HAS_NAMED_OPS))
    return (struct guess){
        "loop, parallel",
        "It looks like a loop with no effects of its own. Drop `parallel` if "
        "its iterations take turns;\n## add `from LB to UB by STEP` and "
        "`carries INIT`."};
  if ((draft->some & HAS_REGIONS) && !(draft->some & HAS_NAME))
    return (struct guess){NULL, "It has regions: `recursive` says that it runs "
                                "them before it ends."};
  if (!(draft->some & (MUST_TERMINATE | HAS_NAME)) && always(draft, MAY_YIELD))
    return (struct guess){
        NULL, "It always ends its block, so it may be a `terminator`."};
  return (struct guess){0};
}

/// Returns how many of the labels are of operands.
static size_t add_signature(struct label_writer *labels,
                            const struct draft *draft) {
  struct text *text = labels->text;
  add_op_name(text, draft->first);
  text_add(text, STR("("));
  add_side(labels, &draft->sides[SIDE_OPERANDS], SIDE_OPERANDS);
  text_add(text, STR(")"));
  size_t operands = labels->count;
  const struct side_summary *results = &draft->sides[SIDE_RESULTS];
  if (results->most) {
    bool bare =
        results->least == 1 && results->most == 1 && results->segments <= 0;
    text_add(text, bare ? STR(" -> ") : STR(" -> ("));
    add_side(labels, results, SIDE_RESULTS);
    text_add(text, bare ? STR("") : STR(")"));
  }
  return operands;
}

/// Writes the declaration to `line`, and what there is to say of it to `text`.
static void draft_line(struct text *text, struct text *line,
                       const struct draft *draft) {
  struct label_writer labels = {.text = line};
  size_t operands = add_signature(&labels, draft);
  text_add(line, STR(" : "));
  size_t start = line->length;
  const struct lowered_clauses *lowered = &draft->lowered;
  if (lowered->obstacle || lowered->count == draft->count) {
    const char *obstacle = add_lowered_clauses(
        line, lowered, (struct draft_labels){labels.made, operands},
        (struct draft_labels){labels.made + operands, labels.count - operands});
    if (obstacle)
      text_printf(text, "\n## The lowering does not tell: %s.", obstacle);
    else
      text_add(text, STR("\n## This is what it lowers to, in this IR."));
  }
  struct guess guess = guess_role(draft);
  if (guess.advice)
    text_printf(text, "\n## %s", guess.advice);
  if (line->length == start)
    text_printf(line, "%s", guess.clause ? guess.clause : "unknown");
  bool is_table = (draft->some & MUST_BE_TABLE) ||
                  ((draft->some & HAS_NAMED_OPS) && !guess.clause &&
                   always(draft, COULD_BE_TABLE));
  text_printf(line, "%s%s%s",
              draft->some & MUST_TERMINATE ? ", terminator" : "",
              draft->some & USES_EARLY ? ", graph" : "",
              is_table ? ", symbol_table" : "");
}

static void add_draft(const struct report *r, struct text *text,
                      const struct draft *draft) {
  text_printf(text, "\n## %td op%s", draft->count,
              draft->count == 1 ? "" : "s");
  if (draft->blocked)
    text_printf(text, ", blocking %td", draft->blocked);
  text_add(text, STR("; "));
  add_types(text, draft->first);
  add_line(r, text, draft->first);
  const char *conflict = draft->describable
                             ? conflict_in(draft)
                             : "it does not fit its dialect's definition";
  if (conflict) {
    text_add(text, STR("\n## No declaration applies to "));
    add_op_name(text, draft->first);
    text_printf(text, " here, since %s.\n", conflict);
    return;
  }
  struct text line = {0};
  draft_line(text, &line, draft);
  text_add(text, STR("\n# "));
  text_add(text, text_get(&line));
  text_add(text, STR("\n"));
  text->failed |= line.failed;
  text_free(&line);
}

static void write_template(const struct report *r, struct text *text,
                           struct drafts *drafts) {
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
    add_draft(r, text, &drafts->items[i]);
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
      report_take_snapshot(&r, SNAPSHOT_LEAN) && gather(&r, &drafts) &&
      (!drafts.index.count || mlirLogicalResultIsSuccess(opfxReportExplain(
                                  op, NULL, take_remark, &drafts))) &&
      (!r.options.lowering || lower_drafts(&r, &drafts));
  if (done)
    write_template(&r, &text, &drafts);
  if (done && report_has(&r, !text.failed))
    callback(text_get(&text), userData);
  text_free(&text);
  table_free(&drafts.index);
  return report_end(&r, done);
}
