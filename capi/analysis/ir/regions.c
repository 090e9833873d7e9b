// How control moves between an op and its regions.

#include "analysis/build.h"

#include "analysis/ir/affine.h"
#include "interfaces/arithmetic.h"
#include "interfaces/layout.h"
#include "mlir-c/Opfx/Branch.h"
#include "mlir-c/Opfx/Loop.h"

/// What an op says of the running of its regions.
struct region_runs {
  MlirOperation op;
  enum flow flow;
  bool is_loop, runs, repeats, ends, may_be_skipped, is_if;
};

/// Of a map's results, the greatest for a lower bound and the least for an
/// upper.
static bool constant_bound(MlirOperation op, OpfxTerm term, MlirAttribute map,
                           bool is_lower, int64_t *result) {
  *result = term.factor;
  if (!map.ptr)
    return is_constant_term(term) ||
           integer_constant(mlirOperationGetOperand(op, term.operand), result);
  struct application applied = affine_application(op, map, term.operand);
  *result = is_lower ? INT64_MIN : INT64_MAX;
  for (intptr_t i = 0; i < mlirAffineMapGetNumResults(applied.map); i++) {
    int64_t bound;
    if (!affine_constant(applied, i, &bound))
      return false;
    *result = (bound > *result) == is_lower ? bound : *result;
  }
  return true;
}

static bool is_in_range(const OpfxLoop *loop, int64_t value, int64_t upper,
                        int64_t step) {
  if (loop->isInclusive && value == upper)
    return true;
  bool is_below =
      loop->isUnsigned ? (uint64_t)value < (uint64_t)upper : value < upper;
  return loop->isInclusive && step < 0 ? !is_below : is_below;
}

static void take_loop(const void *part, void *user) {
  const OpfxLoop *loop = part;
  struct region_runs *r = user;
  r->is_loop = true;
  r->flow = loop->isParallel ? FLOW_OTHER
            : loop->isWhile  ? FLOW_WHILE
                             : FLOW_FOR;
  bool runs = loop->numRanges, ends = loop->numRanges;
  for (intptr_t i = 0; i < loop->numRanges; i++) {
    const OpfxRange *range = &loop->ranges[i];
    int64_t lower, upper, step = 0, second;
    bool has_step =
        constant_bound(r->op, range->step, (MlirAttribute){NULL}, true, &step);
    ends &= has_step && (step > 0 || (step && loop->isInclusive));
    runs =
        runs && (has_step || !loop->isInclusive) &&
        constant_bound(r->op, range->lower, range->lowerMap, true, &lower) &&
        constant_bound(r->op, range->upper, range->upperMap, false, &upper) &&
        is_in_range(loop, lower, upper, step);
    r->repeats = runs && ends &&
                 !__builtin_add_overflow(lower, step, &second) &&
                 is_in_range(loop, second, upper, step);
  }
  r->runs = runs || loop->isWhile;
  r->ends = ends || loop->isFinite;
}

static struct region_runs
ask_about_regions(struct builder *b, uint32_t op,
                  const OpfxConstraints *constraints) {
  const struct snapshot *s = b->s;
  const struct op_name *name = name_of(s, op);
  struct region_runs plain = {op_at(s, op)->handle, name->described_recursive
                                                        ? FLOW_ANY
                                                        : FLOW_OTHER},
                     r = plain;
  OpfxBranch branch;
  enum answer answer = may_answer(name, SLOT_LOOP)
                           ? ask(r.op, &name->by, SLOT_LOOP, take_loop, &r)
                           : ANSWER_ABSENT;
  b->provider_failed |= answer == ANSWER_FAILED;
  if (is_doubtful(answer)) {
    r = (struct region_runs){r.op, FLOW_OTHER};
  } else if (r.is_loop && r.flow == FLOW_OTHER &&
             !is_provided(&name->by, SLOT_LOOP)) {
    // MLIR does not say whether a loop is sequential, and a user may.
    r.flow = plain.flow;
  } else if (!r.is_loop && may_answer(name, SLOT_BRANCH) &&
             builder_ask(b, op, SLOT_BRANCH, &branch)) {
    r.flow = FLOW_BRANCH;
    r.ends = true;
    r.may_be_skipped = !branch.isExhaustive;
    r.is_if =
        branch.hasCondition || bridge_op_attribute(r.op, STR("condition")).ptr;
    r.runs = branch.isExhaustive && span_size(regions_of(s, op)) == 1;
  }
  r.ends |= constraints->isFinite;
  if (constraints->isKernel || (op_at(s, op)->own & DOES_UNKNOWN))
    r.flow = FLOW_OTHER;
  return r;
}

void classify_regions(struct builder *b, uint32_t op,
                      const OpfxConstraints *constraints) {
  struct snapshot *s = b->s;
  struct op *owner = op_at(s, op);
  struct region_runs r = ask_about_regions(b, op, constraints);
  bool closed = !op || (name_of(s, op)->traits & OpfxTraitIsolated) ||
                (owner->flags & OP_SEALED) ||
                !block_at(s, owner->block)->reachable;
  enum flow flow = closed || !is_ordered(s, owner->block) ? FLOW_OTHER : r.flow;
  SPAN_EACH (regions_of(s, op), i)
    if (region_at(s, i)->order != ORDER_CONTROL_FLOW)
      flow = FLOW_OTHER;
  if (!r.ends)
    owner->own |= DOES_LOOP_FOR_EVER;

  SPAN_EACH (regions_of(s, op), i) {
    struct region *region = region_at(s, i);
    bool is_first = i == owner->first_region;
    region->flow = flow;
    region->scope = closed ? i : region_at(s, region->parent)->scope;
    region->domain =
        flow == FLOW_OTHER ? i : region_at(s, region->parent)->domain;
    region->is_loop_body =
        !closed && r.is_loop && region->order == ORDER_CONTROL_FLOW;
    region->runs = is_first && r.runs && (r.is_loop || flow == FLOW_BRANCH);
    region->repeats = is_first && r.repeats;
    region->may_be_skipped = r.may_be_skipped;
    region->is_alternative = r.is_if;
    region->is_kernel = constraints->isKernel;
    if (op && !(owner->flags & OP_FUNCTION)) {
      const struct region *parent = region_at(s, region->parent);
      region->in_sequence = parent->in_sequence || flow != FLOW_OTHER;
      region->in_handler = parent->in_handler || flow == FLOW_ANY;
    }
    if (region->has_cycle)
      owner->own |= DOES_LOOP_FOR_EVER;
    // Each branch of a cycle is speculatable, but the cycle may not end.
    if (region->has_cycle && (owner->flags & OP_TRAPS_RECURSIVELY))
      owner->own |= DOES_TRAP;
  }
}
