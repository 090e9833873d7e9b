// Which of the ops that opfx-optimize leaves deserve a remark. The verdicts are
// the passes' own, on a copy of the IR that they have finished with.

#include "analysis/legal/hoist.h"
#include "analysis/legal/reuse.h"
#include "mlir-c/Opfx/Run.h"
#include "report/input_lines.h"
#include "report/missed.h"
#include "report/reasons.h"
#include "report/repeats.h"
#include "report/words.h"
#include "support/search.h"

#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/BuiltinTypes.h"

#include <stdlib.h>

/// An op on the line that was asked about, as it was before the passes ran.
struct queried_op {
  MlirOperation handle;
  MlirBlock block;
  /// Its own, and the one that it is known by while they run.
  MlirLocation location, tag;
  MlirStringRef name;
  /// The op afterwards, or a copy of it; or null.
  MlirOperation survivor;
};

struct explainer {
  struct report *r;
  /// Whether the ops that are located in the source itself have been explained.
  bool skips_source;
  VECTOR(struct refusal) refusals;
  /// By op.
  const struct miss *misses;
  VECTOR(struct queried_op) queried;
  struct table tags;
};

//===----------------------------------------------------------------------===//
// Gathering refusals
//===----------------------------------------------------------------------===//

static bool could_be_described(const struct snapshot *s, uint32_t op) {
  MlirOperation handle = op_at(s, op)->handle;
  enum coverage coverage = coverage_of(handle);
  return is_undescribed(s, op) ||
         (is_call(s, op) && coverage != COVERAGE_UNKNOWN_BY_CONDITION) ||
         (main_provider(entry_of(handle)) && !is_definition(s, op) &&
          coverage != COVERAGE_UNKNOWN_BY_CONDITION &&
          coverage != COVERAGE_KNOWN);
}

/// Every write to a temporary is followed by its free, and nobody expects that
/// to remove it. If nothing reads the temporary, the remark is at its
/// allocation.
static bool is_ordinary_write(const struct snapshot *s,
                              const struct refusal *refusal) {
  if (!(op_at(s, refusal->other)->own & DOES_FREE))
    return false;
  SPAN_EACH (effects_of(s, refusal->op), i)
    if (is_allocation(buffer_at(s, effect_at(s, i)->buffer)))
      return true;
  if (refusal->verdict.reason != REASON_READ)
    return false;
  struct effect_pair pair = find_conflicting_effects(
      s, refusal->op, refusal->verdict.blocker, DOES_READ);
  return pair.ours && pair.ours->buffer == pair.theirs->buffer;
}

/// Whether nobody would have expected the change.
static bool is_unsurprising(const struct snapshot *s,
                            const struct refusal *refusal) {
  uint32_t op = refusal->op, blocker = refusal->verdict.blocker;
  if (op_at(s, op)->own & DOES_UNKNOWN)
    return !could_be_described(s, op) ||
           mlirOperationGetNumSuccessors(op_at(s, op)->handle);
  switch (refusal->change) {
  case CHANGE_DROP_WRITE:
    return is_ordinary_write(s, refusal) || !may_lead_to(s, op, refusal->other);
  case CHANGE_DROP_BUFFER:
    // A buffer that is returned or yielded is there to be read elsewhere.
    return refusal->verdict.reason == REASON_ESCAPES &&
           op_at(s, blocker)->end ==
               block_at(s, op_at(s, blocker ? blocker : op)->block)->ops.end &&
           (op_at(s, blocker)->flags & OP_PINNED) &&
           op_at(s, blocker)->end == blocker + 1;
  default:
    return op_at(s, op)->flags & OP_CONSTANT;
  }
}

static void take_refusal(const struct snapshot *s,
                         const struct refusal *refusal, void *user) {
  struct explainer *e = user;
  if (e->r->options.line || !is_unsurprising(s, refusal))
    report_has(e->r, VECTOR_PUSH(&e->refusals, *refusal));
}

/// MLIR takes an unregistered op to be isolated from above, in case it is.
static bool is_assumed_isolated(const struct snapshot *s, uint32_t region) {
  uint32_t op = region_at(s, region)->op;
  return op && region_at(s, region)->scope == region &&
         block_at(s, op_at(s, op)->block)->reachable &&
         name_of(s, op)->native.origin == ORIGIN_UNKNOWN &&
         is_undescribed(s, op);
}

/// Adds a refusal for each op that repeats an earlier one unseen by the passes:
/// because its effects are unknown, or because the later op is in the region of
/// an undescribed op. `scopes` are the regions' scopes as the passes saw them;
/// null if those are the ones in the snapshot.
static void add_missed_redundancies(struct explainer *e,
                                    const uint32_t *scopes) {
  const struct snapshot *s = &e->r->snapshot;
  struct repeats repeats = {s};
  for (uint32_t op = 1; op < s->ops.count; op++) {
    struct verdict verdict = may_move(s, op);
    bool reads = is_legal(verdict) && (op_at(s, op)->own & DOES_READ);
    if (verdict.reason != REASON_UNKNOWN_EFFECTS && !(scopes && reads))
      continue;
    uint32_t earlier = find_repeated(e->r, &repeats, op);
    if (earlier == NONE)
      continue;
    if (reads &&
        !span_has(region_at(s, scopes[region_of(s, op)])->ops, earlier))
      verdict = refuse(REASON_NOT_SEQUENTIAL,
                       region_at(s, scopes[region_of(s, op)])->op);
    if (!is_legal(verdict))
      take_refusal(
          s, &(struct refusal){CHANGE_MERGE, op, earlier, verdict, NONE}, e);
  }
  table_free(&repeats.latest);
}

/// Runs add_missed_redundancies as if undescribed ops were not isolated, then
/// restores the snapshot's scopes.
static void look_into_undescribed_regions(struct explainer *e) {
  struct snapshot *s = &e->r->snapshot;
  uint32_t *scopes = ARENA_NEW(&e->r->arena, uint32_t, s->regions.count + 1);
  if (!report_has(e->r, scopes))
    return;
  bool any = false;
  for (uint32_t i = 0; i < s->regions.count; i++) {
    struct region *region = region_at(s, i);
    bool assumed = is_assumed_isolated(s, i);
    any |= assumed;
    scopes[i] = region->scope;
    if (assumed || region->scope != i)
      region->scope = region_at(s, region->parent)->scope;
  }
  add_missed_redundancies(e, any ? scopes : NULL);
  for (uint32_t i = 0; i < s->regions.count; i++)
    region_at(s, i)->scope = scopes[i];
}

/// Calls are mostly made for their effects, whatever they return.
static bool is_unused_unknown(const struct snapshot *s, uint32_t op) {
  if (may_move(s, op).reason != REASON_UNKNOWN_EFFECTS || is_call(s, op))
    return false;
  SPAN_EACH (results_of(s, op), result)
    if (mlirValueGetFirstUse(value_at(s, result)->handle).ptr)
      return false;
  return could_be_described(s, op);
}

/// The order of one op's refusals. Leaving a loop gains the most.
static int rank_of(const struct refusal *refusal) {
  switch (refusal->change) {
  case CHANGE_PROMOTE:
    return -1;
  case CHANGE_HOIST:
    return 0;
  case CHANGE_MERGE:
    return 1;
  case CHANGE_FORWARD:
    return 2;
  case CHANGE_DROP_WRITE:
    return 3;
  default:
    return 4;
  }
}

static int compare_refusals(const void *left, const void *right) {
  const struct refusal *a = left, *b = right;
  if (a->op != b->op)
    return a->op < b->op ? -1 : 1;
  return rank_of(a) - rank_of(b);
}

/// The first refusal of `op` or of a later op.
static size_t first_refusal(const struct explainer *e, uint32_t op) {
  size_t at;
  PARTITION_POINT(at, 0, e->refusals.count, e->refusals.items[at].op < op);
  return at;
}

/// An op that loads a descriptor or a record mostly lacks `load` on purpose.
static bool is_kept_inexact(const struct snapshot *s, uint32_t op,
                            struct miss miss) {
  return miss.kind == MISS_ACCESS_CLAUSE &&
         may_refer_to_memory(type_of(s, op_at(s, op)->first_result));
}

static void explain_all(struct explainer *e) {
  const struct snapshot *s = &e->r->snapshot;
  size_t next = 0;
  for (uint32_t op = 1; op < s->ops.count; op++) {
    while (next < e->refusals.count && e->refusals.items[next].op < op)
      next++;
    if (is_unused_unknown(s, op))
      explain_unused(e->r, op);
    else if (next < e->refusals.count && e->refusals.items[next].op == op)
      explain_refusal(e->r, &e->refusals.items[next]);
    else if (e->misses[op].kind && !is_kept_inexact(s, op, e->misses[op]))
      explain_miss(e->r, op, e->misses[op]);
  }
}

//===----------------------------------------------------------------------===//
// One line
//===----------------------------------------------------------------------===//

static bool is_queried(const struct explainer *e, OpfxPlace place) {
  const OpfxReportOptions *options = &e->r->options;
  return place.line == options->line &&
         (!options->file.length || names_file(options->file, place.file)) &&
         !(e->skips_source && str_equal(place.file, options->sourceName));
}

static MlirWalkResult find_queried_op(MlirOperation op, void *user) {
  struct explainer *e = user;
  OpfxPlace place = place_of(op);
  MlirOperation parent = mlirOperationGetParentOperation(op);
  // A terminator that the parser added has the location of its parent.
  bool implicit = parent.ptr && !mlirOperationGetNextInBlock(op).ptr &&
                  !mlirOperationGetNumOperands(op) &&
                  !mlirOperationGetNumResults(op) &&
                  mlirOperationGetLocation(parent).ptr == place.location.ptr;
  if (is_queried(e, place) && !implicit)
    report_has(e->r, VECTOR_PUSH(&e->queried,
                                 (struct queried_op){
                                     op, mlirOperationGetBlock(op),
                                     place.location, .name = op_name_of(op)}));
  return MlirWalkResultAdvance;
}

/// A pass may replace an op by a copy, which keeps only the location.
static void tag_queried_ops(struct explainer *e) {
  for (size_t i = 0; i < e->queried.count; i++) {
    struct queried_op *asked = &e->queried.items[i];
    MlirContext context = mlirOperationGetContext(asked->handle);
    MlirLocation parts[] = {asked->location};
    asked->tag = mlirLocationFusedGet(
        context, 1, parts,
        mlirIntegerAttrGet(mlirIndexTypeGet(context), (int64_t)i));
    if (report_has(e->r,
                   table_insert(&e->tags, hash_pointer(asked->tag.ptr), i)))
      bridge_op_set_location(asked->handle, asked->tag);
  }
}

static MlirWalkResult find_survivor(MlirOperation op, void *user) {
  struct explainer *e = user;
  MlirLocation location = mlirOperationGetLocation(op);
  TABLE_EACH (&e->tags, hash_pointer(location.ptr), i) {
    struct queried_op *asked = &e->queried.items[i];
    if (asked->tag.ptr != location.ptr)
      continue;
    bridge_op_set_location(op, asked->location);
    if (str_equal(op_name_of(op), asked->name) &&
        asked->survivor.ptr != asked->handle.ptr)
      asked->survivor = op;
  }
  return MlirWalkResultAdvance;
}

/// A loop that is put in a guard has not moved, and nor has the jump into one.
static bool has_moved(const struct snapshot *s, struct queried_op asked,
                      uint32_t op) {
  if (!op || (op_at(s, op)->flags & OP_PINNED))
    return false;
  MlirOperation parent = op_at(s, parent_of(s, op))->handle;
  return mlirOperationGetBlock(asked.survivor).ptr != asked.block.ptr &&
         (mlirOperationGetBlock(parent).ptr != asked.block.ptr ||
          mlirOperationGetLocation(parent).ptr != asked.location.ptr);
}

static void explain_queried_op(struct explainer *e, struct queried_op asked,
                               const struct hoisting *h) {
  struct report *r = e->r;
  const struct snapshot *s = &r->snapshot;
  uint32_t op = snapshot_find_op(s, asked.survivor);
  bool moved = op != NONE && has_moved(s, asked, op);
  bool is_promoted =
      moved && asked.survivor.ptr != asked.handle.ptr && exact_effect_of(s, op);
  if (op == NONE || moved) {
    text_printf(remark_begin_at(r,
                                is_promoted ? "promoted"
                                : moved     ? "hoisted"
                                            : "removed",
                                asked.location, asked.name),
                "opfx-optimize %s '%.*s'%s",
                is_promoted ? "moves"
                : moved     ? "hoists"
                            : "removes",
                STR_ARG(asked.name),
                is_promoted ? " to where it runs less often"
                : moved     ? " out of its loop"
                            : "");
    remark_end(r);
  }
  if (op == NONE || is_promoted)
    return;
  bool explained = op && is_unused_unknown(s, op);
  if (explained)
    explain_unused(r, op);
  for (size_t i = first_refusal(e, op);
       i < e->refusals.count && e->refusals.items[i].op == op; i++) {
    explain_refusal(r, &e->refusals.items[i]);
    explained = true;
  }
  if (e->misses[op].kind && !(explained && e->misses[op].kind == MISS_LOOP))
    explain_miss(r, op, e->misses[op]);
  else if (!explained && !moved)
    explain_need(r, op, h);
}

static void explain_line(struct explainer *e) {
  struct report *r = e->r;
  struct hoisting unmoved = {
      &r->snapshot, ARENA_NEW(&r->arena, uint32_t, r->snapshot.ops.count)};
  for (size_t i = 0; report_has(r, unmoved.homes) && i < e->queried.count; i++)
    explain_queried_op(e, e->queried.items[i], &unmoved);
}

static bool explain_copy(struct explainer *e, MlirOperation copy) {
  struct report *r = e->r;
  if (r->options.line)
    mlirOperationWalk(copy, find_queried_op, e, MlirWalkPreOrder);
  if (r->options.line && !e->queried.count)
    return true;
  tag_queried_ops(e);
  if (passes_rehearse(copy) == PASS_FAILED)
    return false;
  if (e->queried.count)
    mlirOperationWalk(copy, find_survivor, e, MlirWalkPreOrder);
  if (!snapshot_take(&r->snapshot, copy, SNAPSHOT_DETAILED) ||
      !passes_explain(&r->snapshot, take_refusal, e))
    return false;
  look_into_undescribed_regions(e);
  if (e->refusals.count)
    qsort(e->refusals.items, e->refusals.count, sizeof *e->refusals.items,
          compare_refusals);
  if (!(e->misses = find_misses(r)))
    return false;
  (r->options.line ? explain_line : explain_all)(e);
  return snapshot_is_sound(&r->snapshot);
}

/// Destroys the copy.
static bool explain_once(struct report *r, struct copy copy,
                         bool skips_source) {
  struct explainer e = {r, skips_source};
  bool done = explain_copy(&e, copy.op);
  VECTOR_FREE(&e.refusals);
  VECTOR_FREE(&e.queried);
  table_free(&e.tags);
  symbols_free(&r->symbols);
  mlirOperationDestroy(copy.whole);
  return done;
}

/// A line of the input is explained in the input's terms, and a line of a
/// location in those of the locations.
static bool explain(struct report *r) {
  struct copy copy;
  const OpfxReportOptions *options = &r->options;
  bool has_input = options->line &&
                   (!options->file.length ||
                    names_file(options->file, options->sourceName)) &&
                   copy_at_input_lines(r, &copy);
  return (!has_input || explain_once(r, copy, false)) &&
         copy_in_place(r, r->root, &copy) && explain_once(r, copy, has_input);
}

MlirLogicalResult opfxReportExplain(MlirOperation op,
                                    const OpfxReportOptions *options,
                                    OpfxRemarkCallback callback,
                                    void *userData) {
  struct report r;
  if (!report_begin(&r, op, options, callback))
    return mlirLogicalResultFailure();
  r.callback = callback;
  r.user = userData;
  bridge_context_prepare(mlirOperationGetContext(op));
  return report_end(&r, mlirLogicalResultIsSuccess(opfxOperationVerify(op)) &&
                            explain(&r));
}
