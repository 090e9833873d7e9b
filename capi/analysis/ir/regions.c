// How control moves between an op and its regions.

#include "analysis/build.h"

#include "analysis/ir/facts.h"
#include "interfaces/layout.h"
#include "mlir-c/Opfx/Branch.h"
#include "mlir-c/Opfx/Loop.h"

#include "mlir-c/AffineMap.h"
#include "mlir-c/BuiltinAttributes.h"

#include <stdlib.h>

/// A bound with more results than this is not known.
enum { MOST_BOUNDS = 4 };

/// What an op says of the running of its regions.
struct region_runs {
  struct snapshot *s;
  uint32_t op;
  enum flow flow;
  bool is_loop, runs, repeats, ends, may_be_skipped, is_if;
  struct control control;
};

struct bounds {
  struct sum sums[MOST_BOUNDS];
  intptr_t count;
};

static bool read_bounds(const struct region_runs *r, OpfxTerm term,
                        MlirAttribute attribute, enum reading reading,
                        struct bounds *bounds) {
  const struct snapshot *s = r->s;
  if (!attribute.ptr) {
    bounds->count = 1;
    bounds->sums[0] =
        is_constant_term(term)
            ? constant_sum(term.factor)
            : sum_of(s, operand_of(s, r->op, term.operand), reading);
    return reading == READ_SIGNED || !is_constant_term(term) ||
           term.factor >= 0;
  }
  MlirAffineMap map = mlirAffineMapAttrGetValue(attribute);
  struct application applied = {
      s->operands.items + op_at(s, r->op)->first_operand + term.operand,
      mlirAffineMapGetNumDims(map), true};
  bounds->count = mlirAffineMapGetNumResults(map);
  bool known =
      bounds->count && bounds->count <= MOST_BOUNDS && reading == READ_SIGNED;
  for (intptr_t i = 0; known && i < bounds->count; i++)
    known = sum_of_affine(s, mlirAffineMapGetResult(map, i), applied,
                          &bounds->sums[i]);
  return known;
}

static void note_counter(struct region_runs *r, const OpfxRange *range,
                         struct sum start) {
  const struct snapshot *s = r->s;
  r->control.counter =
      entry_block(s, op_at(s, r->op)->first_region)->arguments.first;
  r->control.start = start;
  if (!range->lowerMap.ptr && !is_constant_term(range->lower))
    r->control.start_value = operand_of(s, r->op, range->lower.operand);
  else if (start.terms != NONE && !start.constant &&
           term_at(s, start.terms)->factor == 1 &&
           term_at(s, start.terms)->rest == NONE)
    SPAN_EACH (operands_of(s, r->op), i)
      if (s->operands.items[i] == term_at(s, start.terms)->value)
        r->control.start_value = s->operands.items[i];
}

/// Adds the sums that are not negative if the range has a value. False if they
/// are not known.
static bool add_tests(struct region_runs *r, const OpfxLoop *loop,
                      const OpfxRange *range, int64_t step) {
  struct snapshot *s = r->s;
  enum reading reading = loop->isUnsigned ? READ_UNSIGNED : READ_SIGNED;
  struct bounds lower, upper;
  if (!read_bounds(r, range->lower, range->lowerMap, reading, &lower))
    return false;
  if (loop->numRanges == 1 && lower.count == 1 && !loop->isUnsigned)
    note_counter(r, range, lower.sums[0]);
  if (!read_bounds(r, range->upper, range->upperMap, reading, &upper) ||
      (loop->isInclusive && !step))
    return false;
  int64_t sign = loop->isInclusive && step < 0 ? -1 : 1;
  for (intptr_t i = 0; i < lower.count; i++)
    for (intptr_t k = 0; k < upper.count; k++) {
      struct sum test = constant_sum(loop->isInclusive ? 0 : -1);
      if (!sum_add(s, &test, upper.sums[k], sign) ||
          !sum_add(s, &test, lower.sums[i], -sign))
        return false;
      s->derived->out_of_memory |= !VECTOR_PUSH(&s->tests, test);
    }
  return true;
}

static void take_loop(const void *part, void *user) {
  const OpfxLoop *loop = part;
  struct region_runs *r = user;
  struct snapshot *s = r->s;
  r->is_loop = true;
  r->flow = loop->isParallel ? FLOW_OTHER
            : loop->isWhile  ? FLOW_WHILE
                             : FLOW_FOR;
  r->control.passes_values = loop->carries;
  r->control.carried = loop->carried;
  r->control.is_variadic = loop->carried.isVariadic;
  uint32_t first = s->tests.count;
  bool tested = loop->numRanges && r->op, ends = loop->numRanges;
  int64_t step = 0;
  for (intptr_t i = 0; i < loop->numRanges; i++) {
    struct bounds steps;
    read_bounds(r, loop->ranges[i].step, (MlirAttribute){NULL}, READ_SIGNED,
                &steps);
    step = steps.sums[0].terms == NONE ? steps.sums[0].constant : 0;
    ends &= step > 0 || (step && loop->isInclusive);
    tested = tested && add_tests(r, loop, &loop->ranges[i], step);
  }
  r->control.step = step;
  r->control.tests = (struct span){first, tested ? s->tests.count : first};
  r->runs = tested || loop->isWhile;
  r->repeats = tested && ends && step != INT64_MIN;
  SPAN_EACH (r->control.tests, i) {
    struct sum test = s->tests.items[i];
    r->runs = r->runs &&
              fact_holds(s, (struct fact){test, true}, op_at(s, r->op)->block);
    r->repeats =
        r->repeats && test.terms == NONE && test.constant >= llabs(step);
  }
  r->ends = ends || loop->isFinite;
}

static void take_branch(struct region_runs *r, const OpfxBranch *branch) {
  const struct snapshot *s = r->s;
  r->flow = FLOW_BRANCH;
  r->ends = true;
  r->may_be_skipped = !branch->isExhaustive;
  r->is_if = branch->hasCondition ||
             bridge_op_attribute(op_at(s, r->op)->handle, STR("condition")).ptr;
  r->runs = branch->isExhaustive && span_size(regions_of(s, r->op)) == 1;
  if (branch->hasCondition)
    r->control.condition = operand_of(s, r->op, branch->condition);
  r->control.passes_values = branch->yields && branch->isExhaustive;
  r->control.is_variadic = branch->isVariadic && branch->isExhaustive;
}

static struct region_runs
ask_about_regions(struct snapshot *s, uint32_t op,
                  const OpfxConstraints *constraints) {
  const struct op_name *name = name_of(s, op);
  struct region_runs plain = {
      s, op, name->described_recursive ? FLOW_ANY : FLOW_OTHER,
      .control = {.condition = NONE, .counter = NONE, .start_value = NONE}};
  struct region_runs r = plain;
  OpfxBranch branch;
  enum answer answer =
      may_answer(name, SLOT_LOOP)
          ? ask(op_at(s, op)->handle, &name->by, SLOT_LOOP, take_loop, &r)
          : ANSWER_ABSENT;
  s->derived->provider_failed |= answer == ANSWER_FAILED;
  if (is_doubtful(answer)) {
    r = plain;
    r.flow = FLOW_OTHER;
  } else if (r.is_loop && r.flow == FLOW_OTHER &&
             !is_provided(&name->by, SLOT_LOOP)) {
    // MLIR does not say whether a loop is sequential, and a user may.
    r.flow = plain.flow;
  } else if (!r.is_loop && may_answer(name, SLOT_BRANCH) &&
             ask_about(s, op, SLOT_BRANCH, &branch)) {
    take_branch(&r, &branch);
  }
  r.ends |= constraints->isFinite;
  if (constraints->isKernel || (op_at(s, op)->own & DOES_UNKNOWN))
    r.flow = FLOW_OTHER;
  return r;
}

static struct span last_of(struct span span, uint32_t count) {
  return (struct span){span.end - count, span.end};
}

struct handover handover_of(const struct snapshot *s, uint32_t region) {
  uint32_t op = region_at(s, region)->op, first = op_at(s, op)->first_region;
  struct span results = results_of(s, op), none = {0, 0};
  uint32_t count = control_of(s, op)->carried.count;
  if (region_at(s, region)->flow == FLOW_BRANCH)
    return (struct handover){none, results};
  struct span carried = last_of(entry_block(s, first)->arguments, count);
  if (region_at(s, region)->flow == FLOW_FOR)
    return (struct handover){carried, last_of(results, count)};
  return region == first
             ? (struct handover){entry_block(s, first + 1)->arguments, results}
             : (struct handover){carried, none};
}

/// Whether the terminator's last operands have the types of the values.
static bool hands_over(const struct snapshot *s, MlirOperation terminator,
                       struct span values) {
  intptr_t at = mlirOperationGetNumOperands(terminator) - span_size(values);
  SPAN_EACH (values, value)
    if (at < 0 ||
        mlirValueGetType(mlirOperationGetOperand(terminator, at++)).ptr !=
            type_of(s, value).ptr)
      return false;
  return true;
}

/// Whether the regions are as an op that passes values says they are.
static bool fits_its_regions(const struct snapshot *s, uint32_t op) {
  enum flow flow = region_at(s, op_at(s, op)->first_region)->flow;
  bool may_be_empty = flow == FLOW_BRANCH && !span_size(results_of(s, op));
  if (flow == FLOW_OTHER || flow == FLOW_ANY)
    return false;
  SPAN_EACH (regions_of(s, op), i) {
    uint32_t blocks = span_size(region_at(s, i)->blocks);
    if (blocks ? blocks > 1 || entry_block(s, i)->last == NONE : !may_be_empty)
      return false;
  }
  SPAN_EACH (regions_of(s, op), i) {
    if (!span_size(region_at(s, i)->blocks))
      continue;
    uint32_t last = entry_block(s, i)->last;
    MlirOperation terminator = op_at(s, last)->handle;
    struct handover to = handover_of(s, i);
    if (!(name_of(s, last)->traits & OpfxTraitTerminator) ||
        !hands_over(s, terminator, to.arguments) ||
        !hands_over(s, terminator, to.results) ||
        (flow == FLOW_WHILE && i == op_at(s, op)->first_region &&
         span_size(to.arguments) != span_size(to.results)))
      return false;
  }
  return true;
}

bool classify_regions(struct snapshot *s, uint32_t op,
                      const OpfxConstraints *constraints) {
  struct op *owner = op_at(s, op);
  struct region_runs r = ask_about_regions(s, op, constraints);
  bool closed = !op || (name_of(s, op)->traits & OpfxTraitIsolated) ||
                (owner->flags & OP_SEALED) ||
                !block_at(s, owner->block)->reachable;
  enum flow flow = closed || !is_ordered(s, owner->block) ? FLOW_OTHER : r.flow;
  SPAN_EACH (regions_of(s, op), i)
    if (region_at(s, i)->order != ORDER_CONTROL_FLOW)
      flow = FLOW_OTHER;
  if (!r.ends)
    owner->own |= DOES_LOOP_FOR_EVER;
  uint32_t control =
      r.is_loop || flow == FLOW_BRANCH ? s->controls.count : NONE;
  if (control != NONE && !VECTOR_PUSH(&s->controls, r.control))
    return false;

  SPAN_EACH (regions_of(s, op), i) {
    struct region *region = region_at(s, i);
    bool is_first = i == owner->first_region;
    region->flow = flow;
    region->control = control;
    region->scope = closed ? i : region_at(s, region->parent)->scope;
    region->domain =
        flow == FLOW_OTHER ? i : region_at(s, region->parent)->domain;
    region->is_loop_body =
        !closed && r.is_loop && region->order == ORDER_CONTROL_FLOW;
    region->runs = is_first && r.runs && (r.is_loop || flow == FLOW_BRANCH);
    region->repeats = is_first && r.repeats;
    region->may_be_skipped = r.may_be_skipped;
    region->is_alternative = r.is_if;
    region->is_kernel = region->in_kernel = constraints->isKernel;
    region->function = op;
    if (op && !(owner->flags & OP_FUNCTION)) {
      const struct region *parent = region_at(s, region->parent);
      region->function = parent->function;
      region->in_kernel |= parent->in_kernel;
      region->in_sequence = parent->in_sequence || flow != FLOW_OTHER;
      region->in_handler = parent->in_handler || flow == FLOW_ANY;
    }
  }
  if (control != NONE && r.control.passes_values)
    s->controls.items[control].passes_values = fits_its_regions(s, op);
  return true;
}
