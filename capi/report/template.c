// Declarations to start from. Taking one `#` off every line leaves a text that
// loads, and that the IR fits. Describing an op makes MLIR verify it more
// strictly, so an op for which no one line would do gets only a comment.

#include "mlir-c/BuiltinAttributes.h"
#include "providers/declare/parser.h"
#include "registry/op_names.h"
#include "report/labels.h"
#include "report/words.h"

#include <stdlib.h>

enum { LONGEST_TYPES = 160 };

//===----------------------------------------------------------------------===//
// Ranking and lowering
//===----------------------------------------------------------------------===//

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
  MlirStringRef dialect = dialect_of_op_name(draft->name);
  if (!is_op_name(draft->name) || !dialect.length ||
      dialect_is_reserved(dialect))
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
  if (draft->some & HAS_SUCCESSORS)
    return (struct guess){NULL, "It has successors: `jumps [ARGS, ...]` says "
                                "what it passes to each."};
  if (!(draft->some & (MUST_TERMINATE | HAS_NAME)) && always(draft, MAY_YIELD))
    return (struct guess){
        NULL, "It always ends its block, so it may be a `terminator`."};
  return (struct guess){0};
}

static void add_advice_on_symbols(struct text *text, MlirOperation op) {
  MlirAttribute all = bridge_op_attributes(op, NULL, NULL);
  for (intptr_t i = 0; i < mlirDictionaryAttrGetNumElements(all); i++) {
    MlirNamedAttribute one = mlirDictionaryAttrGetElement(all, i);
    if (!mlirAttributeIsASymbolRef(one.attribute))
      continue;
    text_add(text, STR("\n## `."));
    bridge_print_escaped(mlirIdentifierStr(one.name), text_sink, text);
    text_add(text, STR("` names a symbol: `call .ATTR` says that the op calls "
                       "it, and `view R of .ATTR` that it gives its address."));
    return;
  }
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
  else
    add_advice_on_symbols(text, draft->first);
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
      report_take_snapshot(&r, SNAPSHOT_LEAN) && gather_drafts(&r, &drafts) &&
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
