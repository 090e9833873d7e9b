// The table of what each op name answers, and who says so.

#include "report/words.h"

#include <stdlib.h>

enum column { COLUMN_EFFECTS, COLUMN_SOURCES, COLUMN_COUNT };

enum speculatable { IS_NOT = 1 << 0, IS = 1 << 1, IS_RECURSIVELY = 1 << 2 };

struct row {
  MlirStringRef name;
  intptr_t count;
  unsigned speculatable;
  VECTOR(OpfxTally) columns[COLUMN_COUNT];
};

/// Where a phrase is counted, and the last op that it was counted for.
struct tally_cell {
  uint32_t row, column, index, op;
};

struct effects_table {
  struct report *r;
  /// One for each name of the snapshot.
  struct row *rows;
  VECTOR(struct tally_cell) cells;
  struct table index;
  struct text phrase;
};

/// Counts the phrase, once for each op, and empties it.
static void tally(struct effects_table *t, uint32_t op, enum column column) {
  uint32_t row = op_at(&t->r->snapshot, op)->name;
  __typeof__(t->rows->columns[0]) *tallies = &t->rows[row].columns[column];
  MlirStringRef phrase = text_get(&t->phrase);
  uint32_t hash = hash_word(hash_bytes(phrase.data, phrase.length), row);
  TABLE_EACH (&t->index, hash, i) {
    struct tally_cell *cell = &t->cells.items[i];
    if (cell->row == row && cell->column == column &&
        str_equal(tallies->items[cell->index].text, phrase)) {
      tallies->items[cell->index].count += cell->op != op;
      cell->op = op;
      t->phrase.length = 0;
      return;
    }
  }
  OpfxTally fresh = {report_keep(t->r, &t->phrase), 1};
  report_has(t->r, VECTOR_PUSH(tallies, fresh) &&
                       VECTOR_PUSH(&t->cells,
                                   (struct tally_cell){
                                       row, column, tallies->count - 1, op}) &&
                       table_insert(&t->index, hash, t->cells.count - 1));
}

static void tally_word(struct effects_table *t, uint32_t op, enum column column,
                       const char *word) {
  text_add(&t->phrase, mlirStringRefCreateFromCString(word));
  tally(t, op, column);
}

static void add_clause(struct text *text, const struct effect *effect,
                       const struct effect_instance *instance) {
  text_add(text, mlirStringRefCreateFromCString(clause_of(effect)));
  switch (instance->target_kind) {
  case TARGET_OPERAND:
    text_printf(text, " operand %u",
                mlirOpOperandGetOperandNumber(instance->target.operand));
    break;
  case TARGET_RESULT:
    text_printf(text, " result %td",
                mlirOpResultGetResultNumber(instance->target.value));
    break;
  case TARGET_BLOCK_ARGUMENT:
    text_add(text, STR(" a block argument"));
    break;
  case TARGET_SYMBOL:
    text_add(text, STR(" a symbol"));
    break;
  case TARGET_NONE:
    if (!effect->resource)
      text_add(text, STR(" anything"));
    break;
  }
  if (effect->resource)
    text_printf(text, " %s%.*s", instance->target_kind ? "in " : "",
                STR_ARG(bridge_resource_name(instance->resource)));
}

static bool has_view(const struct snapshot *s, uint32_t op) {
  SPAN_EACH (results_of(s, op), result)
    if (buffer_at(s, value_at(s, result)->buffer)->root != result)
      return true;
  return false;
}

static void tally_effects(struct effects_table *t, uint32_t op) {
  const struct snapshot *s = &t->r->snapshot;
  const struct op *at = op_at(s, op);
  bool recursive = name_of(s, op)->traits & OpfxTraitRecursive;
  if (at->own & DOES_UNKNOWN) {
    tally_word(t, op, COLUMN_EFFECTS,
               is_definition(s, op) ? "definition" : "unknown");
    return;
  }
  if (!(at->own & DOES_EFFECT) && !recursive)
    tally_word(t, op, COLUMN_EFFECTS, "none");
  SPAN_EACH (effects_of(s, op), i) {
    const struct effect_instance *instance = instance_of(s, effect_at(s, i));
    if (instance) {
      add_clause(&t->phrase, effect_at(s, i), instance);
      tally(t, op, COLUMN_EFFECTS);
    }
  }
  if (at->own & DOES_SYNC) {
    add_sync_clause(&t->phrase, at->handle);
    tally(t, op, COLUMN_EFFECTS);
  } else if (at->own & DOES_CONVERGE) {
    tally_word(t, op, COLUMN_EFFECTS, "convergent");
  }
  if (at->own & DOES_THROW)
    tally_word(t, op, COLUMN_EFFECTS, "may not return");
  if (has_view(s, op))
    tally_word(t, op, COLUMN_EFFECTS, "view");
  if (recursive)
    tally_word(t, op, COLUMN_EFFECTS, "recursive");
}

/// The built-in description's provider, if its line bears on what the table
/// shows.
static const struct provider *built_in_source(const struct snapshot *s,
                                              uint32_t op) {
  static const enum slot listed[] = {
      SLOT_EFFECTS, SLOT_SPECULATABILITY, SLOT_ACCESS, SLOT_ALIASING, SLOT_SYNC,
      SLOT_LOOP,    SLOT_BRANCH};
  const struct describers *by = &name_of(s, op)->by;
  for (size_t i = 0; i < sizeof listed / sizeof *listed; i++) {
    const struct provider *provider = built_in_provider(by, listed[i]);
    if (provider && !user_provider(by, listed[i]) &&
        !user_provider(by, SLOT_EFFECTS) &&
        line_applies(provider, op_at(s, op)->handle))
      return provider;
  }
  return NULL;
}

static void tally_sources(struct effects_table *t, uint32_t op) {
  const struct snapshot *s = &t->r->snapshot;
  MlirOperation handle = op_at(s, op)->handle;
  const struct entry *entry = name_of(s, op)->by.user;
  const struct provider *built_in = built_in_source(s, op);
  struct name_info native = name_of(s, op)->native;
  bool is_native = is_definition(s, op)
                       ? native.origin == ORIGIN_CPP
                       : (native.models & MODEL_EFFECTS) &&
                             !(entry && entry->providers[SLOT_EFFECTS]);
  if (is_call(s, op) && !main_provider(entry)) {
    tally_word(t, op, COLUMN_SOURCES, "callee");
  } else if (built_in) {
    text_add(&t->phrase, built_in->source);
    tally(t, op, COLUMN_SOURCES);
  } else if (is_native || !main_provider(entry)) {
    tally_word(t, op, COLUMN_SOURCES,
               is_native                ? "native"
               : entry && entry->traits ? "traits"
                                        : "unknown");
  }
  struct author last = {0};
  for (size_t k = 0; entry && k < SLOT_COUNT; k++) {
    if (!entry->providers[k])
      continue;
    struct author author = author_of(entry->providers[k], handle);
    if (author.name.data != last.name.data || author.line != last.line) {
      add_author(&t->phrase, author);
      tally(t, op, COLUMN_SOURCES);
    }
    last = author;
  }
}

static enum speculatable speculatable_of(const struct snapshot *s,
                                         uint32_t op) {
  const struct op *at = op_at(s, op);
  struct span regions = regions_of(s, op);
  return at->own & DOES_TRAP ? IS_NOT
         : regions.first < regions.end && (at->flags & OP_TRAPS_RECURSIVELY)
             ? IS_RECURSIVELY
             : IS;
}

static int compare_rows(const void *a, const void *b) {
  return str_compare(((const struct row *)a)->name,
                     ((const struct row *)b)->name);
}

static void deliver(const struct row *row, OpfxOpSummaryCallback callback,
                    void *user) {
  OpfxOpSummary summary = {
      .opName = row->name,
      .count = row->count,
      .numEffects = (intptr_t)row->columns[COLUMN_EFFECTS].count,
      .effects = row->columns[COLUMN_EFFECTS].items,
      .speculatable = row->speculatable == IS_NOT           ? STR("no")
                      : row->speculatable == IS             ? STR("yes")
                      : row->speculatable == IS_RECURSIVELY ? STR("recursively")
                                                            : STR("sometimes"),
      .numSources = (intptr_t)row->columns[COLUMN_SOURCES].count,
      .sources = row->columns[COLUMN_SOURCES].items};
  callback(&summary, user);
}

static void summarise(struct report *r, OpfxOpSummaryCallback callback,
                      void *user) {
  const struct snapshot *s = &r->snapshot;
  struct effects_table t = {
      .r = r, .rows = ARENA_NEW(&r->arena, struct row, s->names.count)};
  if (!report_has(r, t.rows))
    return;
  for (uint32_t op = 0; op < s->ops.count && !r->out_of_memory; op++) {
    struct row *row = &t.rows[op_at(s, op)->name];
    row->name = mlirIdentifierStr(name_of(s, op)->identifier);
    row->count++;
    row->speculatable |= speculatable_of(s, op);
    tally_effects(&t, op);
    tally_sources(&t, op);
  }
  qsort(t.rows, s->names.count, sizeof *t.rows, compare_rows);
  for (size_t i = 0; i < s->names.count; i++) {
    if (!r->out_of_memory)
      deliver(&t.rows[i], callback, user);
    for (size_t k = 0; k < COLUMN_COUNT; k++)
      VECTOR_FREE(&t.rows[i].columns[k]);
  }
  VECTOR_FREE(&t.cells);
  table_free(&t.index);
  text_free(&t.phrase);
}

MlirLogicalResult opfxReportEffects(MlirOperation op,
                                    const OpfxReportOptions *options,
                                    OpfxOpSummaryCallback callback,
                                    void *userData) {
  struct report r;
  if (!report_begin(&r, op, options, callback))
    return mlirLogicalResultFailure();
  bool valid = report_take_snapshot(&r, SNAPSHOT_DETAILED);
  if (valid)
    summarise(&r, callback, userData);
  return report_end(&r, valid);
}
