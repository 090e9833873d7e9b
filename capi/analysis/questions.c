// The public face of the analysis.

#include "mlir-c/Opfx/Analysis.h"

#include "analysis/legal/liveness.h"
#include "analysis/memory/locations.h"
#include "interfaces/effects.h"
#include "registry/run.h"

OpfxAnalysis opfxAnalysisCreate(MlirOperation root) {
  struct run run;
  if (!run_begin(&run, context_of(root)))
    return (OpfxAnalysis){NULL};
  struct snapshot *s = mem_calloc(1, sizeof *s);
  if (!s)
    emit_error(mlirOperationGetLocation(root), "out of memory");
  bool taken = s && snapshot_take(s, root, SNAPSHOT_DETAILED);

  if (run_end(&run) && taken)
    return (OpfxAnalysis){s};
  opfxAnalysisDestroy((OpfxAnalysis){s});
  return (OpfxAnalysis){NULL};
}

void opfxAnalysisDestroy(OpfxAnalysis analysis) {
  if (analysis.ptr)
    snapshot_free(analysis.ptr);
  mem_free(analysis.ptr);
}

static uint32_t find_op(OpfxAnalysis analysis, MlirOperation op) {
  return analysis.ptr ? snapshot_find_op(analysis.ptr, op) : NONE;
}

/// The effects that stand for unknown ones and for synchronisation come last,
/// and once.
static void gather_effects(const struct snapshot *s, uint32_t op,
                           struct effect_list *list) {
  for (uint32_t at = op; at < op_at(s, op)->end;) {
    SPAN_EACH (effects_of(s, at), i)
      if (instance_of(s, effect_at(s, i)))
        effect_list_add(instance_of(s, effect_at(s, i)), list);
    at = op_at(s, at)->flags & OP_RECURSIVE ? at + 1 : op_at(s, at)->end;
  }
  if (op_at(s, op)->all & DOES_UNKNOWN) {
    report_unknown_effects(effect_list_add, list);
  } else if (op_at(s, op)->all & DOES_SYNC) {
    report_untargeted(EFFECT_READ, effect_list_add, list);
    report_untargeted(EFFECT_WRITE, effect_list_add, list);
  }
}

OpfxOutcome
opfxAnalysisGetRecursiveEffects(OpfxAnalysis analysis, MlirOperation op,
                                MlirMemoryEffectInstancesCallback callback,
                                void *userData) {
  if (!callback)
    return OpfxOutcomeFailed;
  const struct snapshot *s = analysis.ptr;
  uint32_t number = find_op(analysis, op);
  struct effect_list list;
  effect_list_start(&list);
  if (number != NONE)
    gather_effects(s, number, &list);
  return effect_list_deliver(&list, number != NONE, callback, userData) &&
                 !(op_at(s, number)->all & DOES_UNKNOWN)
             ? OpfxOutcomeKnown
             : OpfxOutcomeUnknown;
}

static bool never_does(OpfxAnalysis analysis, MlirOperation op, uint32_t does) {
  uint32_t number = find_op(analysis, op);
  return number != NONE && !(op_at(analysis.ptr, number)->all & does);
}

bool opfxAnalysisIsSpeculatable(OpfxAnalysis analysis, MlirOperation op) {
  return never_does(analysis, op, DOES_TRAP);
}

bool opfxAnalysisIsPure(OpfxAnalysis analysis, MlirOperation op) {
  return never_does(analysis, op, DOES_TRAP | DOES_EFFECT);
}

bool opfxAnalysisIsDead(OpfxAnalysis analysis, MlirOperation op) {
  const struct snapshot *s = analysis.ptr;
  uint32_t number = find_op(analysis, op);
  if (number == NONE)
    return false;
  for (intptr_t i = 0; i < mlirOperationGetNumResults(op); i++)
    if (!mlirOpOperandIsNull(
            mlirValueGetFirstUse(mlirOperationGetResult(op, i))))
      return false;
  return is_removable(s, number);
}

/// The region in which the value is defined; NONE if that is outside the root.
static uint32_t region_of_value(const struct snapshot *s, uint32_t number) {
  const struct value *value = value_at(s, number);
  if (value->is_argument)
    return block_at(s, value->owner)->region;
  return value->owner && value->owner != NONE ? region_of(s, value->owner)
                                              : NONE;
}

/// The innermost op that is or is around `op` and that may be run from
/// elsewhere, as a function is; or the root. What is distinct within one run of
/// such an op may be the same memory as anything in another.
static uint32_t unit_of(const struct snapshot *s, uint32_t op) {
  while (op && !(op_at(s, op)->flags & OP_FUNCTION))
    op = region_at(s, region_at(s, region_of(s, op))->scope)->op;
  return op;
}

static uint32_t unit_of_value(const struct snapshot *s, uint32_t value) {
  uint32_t region = region_of_value(s, value);
  return region == NONE ? 0 : unit_of(s, region_at(s, region)->op);
}

static bool is_one_object(const struct snapshot *s, uint32_t buffer) {
  return is_allocation(buffer_at(s, buffer)) ||
         (buffer_at(s, buffer)->symbol != NONE &&
          !buffer_at(s, buffer)->is_external);
}

/// The values that are defined before this position are defined once in a run
/// of the op's function, as far as the op can see them.
static uint32_t defined_once_before(const struct snapshot *s, uint32_t op) {
  uint32_t position = SAME_VALUES;
  for (; op && !(op_at(s, op)->flags & OP_FUNCTION); op = parent_of(s, op)) {
    const struct region *region = region_at(s, region_of(s, op));
    if (region->has_cycle)
      position = block_at(s, region->blocks.first)->ops.end;
    if (region->flow != FLOW_BRANCH &&
        !(op_at(s, region->op)->flags & OP_FUNCTION))
      position = region->ops.first;
  }
  return position;
}

/// Whether the two are views of parts of one buffer that do not overlap.
static bool are_distinct_parts(const struct snapshot *s, uint32_t a,
                               uint32_t b) {
  struct effect x = effect_on(NONE, NONE, DOES_READ), y = x;
  x.address = value_at(s, a)->address;
  y.address = value_at(s, b)->address;
  uint32_t at = position_of(s, a);
  return at < s->ops.count && are_apart(s, &x, &y, defined_once_before(s, at));
}

bool opfxAnalysisMayAlias(OpfxAnalysis analysis, MlirValue a, MlirValue b) {
  const struct snapshot *s = analysis.ptr;
  uint32_t x = s ? snapshot_find_value(s, a) : NONE;
  uint32_t y = s ? snapshot_find_value(s, b) : NONE;
  if (x == NONE || y == NONE)
    return true;
  uint32_t p = value_at(s, x)->buffer, q = value_at(s, y)->buffer;
  if (unit_of_value(s, x) == unit_of_value(s, y))
    return may_alias(s, p, q) && !are_distinct_parts(s, x, y);
  uint32_t symbol = buffer_at(s, p)->symbol;
  return !is_one_object(s, p) || !is_one_object(s, q) ||
         (symbol != NONE && symbol == buffer_at(s, q)->symbol);
}

bool opfxAnalysisMayConflict(OpfxAnalysis analysis, MlirOperation a,
                             MlirOperation b) {
  const struct snapshot *s = analysis.ptr;
  uint32_t x = find_op(analysis, a), y = find_op(analysis, b);
  if (x == NONE || y == NONE)
    return true;
  uint32_t p = op_at(s, x)->all, q = op_at(s, y)->all;
  if (!(p & DOES_ACCESS) || !(q & DOES_ACCESS) || !((p | q) & DOES_CHANGE))
    return false;
  if (unit_of(s, x) != unit_of(s, y))
    return true;
  SPAN_EACH (effects_in(s, extent_of(s, x)), i) {
    const struct effect *probe = effect_at(s, i);
    if (last_conflict(s, probe, defined_once_before(s, probe->op),
                      effects_in(s, extent_of(s, y))) != NONE)
      return true;
  }
  return false;
}

bool opfxAnalysisIsSameLocation(OpfxAnalysis analysis, MlirOperation a,
                                MlirOperation b) {
  const struct snapshot *s = analysis.ptr;
  uint32_t x = find_op(analysis, a), y = find_op(analysis, b);
  const struct effect *p = x == NONE ? NULL : exact_effect_of(s, x);
  const struct effect *q = y == NONE ? NULL : exact_effect_of(s, y);
  return p && q && is_same_location(location_of(s, p), location_of(s, q));
}
