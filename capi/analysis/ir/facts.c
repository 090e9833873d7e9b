#include "analysis/ir/facts.h"

#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/IntegerSet.h"

enum { MOST_DOMINATORS = 32, MOST_CONSTRAINTS = 16 };

static struct sum side_of(const struct snapshot *s, const struct definition *d,
                          uint32_t value, enum reading reading) {
  return value == NONE ? constant_sum(d->constant) : sum_of(s, value, reading);
}

/// With `as_unsigned`, `a != 0` is taken as `a >= 1`.
static bool fact_of_condition(const struct snapshot *s, uint32_t condition,
                              bool truth, bool as_unsigned, struct fact *fact) {
  struct definition d = definition_of(s, condition);
  bool is_equality = d.kind == OpfxOperatorEq || d.kind == OpfxOperatorNe;
  bool is_strict = d.kind == OpfxOperatorSlt || d.kind == OpfxOperatorUlt;
  bool is_signed = d.kind == OpfxOperatorSlt || d.kind == OpfxOperatorSle;
  if (is_equality ? truth != (d.kind == OpfxOperatorNe)
                  : !is_strict && !is_signed && d.kind != OpfxOperatorUle)
    return false;
  enum reading reading =
      is_signed || (is_equality && !as_unsigned) ? READ_SIGNED : READ_UNSIGNED;
  if (!definition_of(s, d.a == NONE ? d.b : d.a).width ||
      (reading == READ_UNSIGNED && (d.a == NONE || d.b == NONE) &&
       d.constant < 0))
    return false;
  struct sum a = side_of(s, &d, d.a, reading), b = side_of(s, &d, d.b, reading);
  if (is_equality && as_unsigned) {
    *fact = (struct fact){a.terms == NONE ? b : a, true};
    struct sum zero = a.terms == NONE ? a : b;
    return zero.terms == NONE && !zero.constant &&
           sum_add(s, &fact->sum, constant_sum(-1), 1);
  }
  *fact = (struct fact){truth ? b : a, !is_equality};
  return sum_add(s, &fact->sum, truth ? a : b, -1) &&
         sum_add(s, &fact->sum,
                 constant_sum(!is_equality && is_strict == truth), -1);
}

/// Restates a fact of the block that `entry` leads to, as it is on that edge.
static bool bind_fact(const struct snapshot *s, const struct edge *entry,
                      struct fact *fact) {
  struct binding binding = binding_of_edge(s, entry);
  return sum_bind(s, &fact->sum, &binding, true);
}

static bool fact_of_branch(const struct snapshot *s, uint32_t edge,
                           bool as_unsigned, struct fact *fact) {
  const struct block *from = block_at(s, edge_at(s, edge)->from);
  return from->condition != NONE &&
         fact_of_condition(s, from->condition, edge == from->successors.first,
                           as_unsigned, fact);
}

bool fact_of_edge(const struct snapshot *s, uint32_t edge,
                  const struct edge *entry, struct fact *fact) {
  return fact_of_branch(s, edge, false, fact) &&
         (!entry || bind_fact(s, entry, fact));
}

static bool implies(const struct snapshot *s, struct fact known,
                    struct fact wanted) {
  for (int sign = 1; sign >= (wanted.is_inequality ? 1 : -1); sign -= 2) {
    struct sum slack = constant_sum(0);
    if (!sum_add(s, &slack, wanted.sum, sign) ||
        !sum_add(s, &slack, known.sum, -1) || slack.terms != NONE)
      continue;
    if (known.is_inequality ? slack.constant >= !wanted.is_inequality
                            : !wanted.is_inequality && !slack.constant)
      return true;
  }
  return false;
}

/// The one edge into the block that is not in a cycle; or null.
static const struct edge *only_forward_entry(const struct snapshot *s,
                                             uint32_t block) {
  struct span entries = block_at(s, block)->predecessors;
  if (span_size(entries) < 2 || span_size(entries) > MOST_CONSTRAINTS)
    return NULL;
  for (uint32_t i = entries.first + 1; i < entries.end; i++)
    if (!block_dominates(s, block, entry_at(s, i)->from))
      return NULL;
  return entry_at(s, entries.first);
}

static bool edge_implies(const struct snapshot *s, uint32_t edge,
                         struct fact wanted) {
  const struct edge *taken = edge_at(s, edge);
  const struct edge *entry = only_forward_entry(s, taken->from);
  // Where the test of a loop has passed, it passed in the first iteration too,
  // unless a way round the loop avoids this edge.
  if (entry)
    SPAN_EACH (block_at(s, taken->from)->predecessors, i)
      if (entry && entry_at(s, i) != entry &&
          !block_dominates(s, taken->to, entry_at(s, i)->from))
        entry = NULL;
  struct fact known;
  for (int as_unsigned = 0; as_unsigned < 2; as_unsigned++)
    if (fact_of_branch(s, edge, as_unsigned, &known) &&
        (implies(s, known, wanted) ||
         (entry && bind_fact(s, entry, &known) && implies(s, known, wanted))))
      return true;
  return false;
}

/// For a branch whose first region runs in an integer set of its operands.
static bool set_implies(const struct snapshot *s, uint32_t op,
                        struct fact wanted) {
  MlirAttribute condition =
      bridge_op_attribute(op_at(s, op)->handle, STR("condition"));
  if (!condition.ptr || !mlirAttributeIsAIntegerSet(condition))
    return false;
  MlirIntegerSet set = mlirIntegerSetAttrGetValue(condition);
  struct application applied = {s->operands.items + op_at(s, op)->first_operand,
                                mlirIntegerSetGetNumDims(set), true};
  intptr_t count = mlirIntegerSetGetNumConstraints(set);
  if (mlirIntegerSetGetNumInputs(set) != span_size(operands_of(s, op)))
    return false;
  for (intptr_t i = 0; i < count && i < MOST_CONSTRAINTS; i++) {
    struct fact known = {.is_inequality = true};
    if (sum_of_affine(s, mlirIntegerSetGetConstraint(set, i), applied,
                      &known.sum) &&
        implies(s, known, wanted))
      return true;
  }
  return false;
}

static bool region_implies(const struct snapshot *s, uint32_t number,
                           struct fact wanted) {
  const struct region *region = region_at(s, number);
  if (region->control == NONE)
    return false;
  const struct control *control = &s->controls.items[region->control];
  SPAN_EACH (control->tests, i)
    if (implies(s, (struct fact){s->tests.items[i], true}, wanted))
      return true;
  bool is_first = number == op_at(s, region->op)->first_region;
  if (control->condition == NONE)
    return is_first && region->is_alternative &&
           set_implies(s, region->op, wanted);
  struct fact known;
  for (int as_unsigned = 0; as_unsigned < 2; as_unsigned++)
    if (fact_of_condition(s, control->condition, is_first, as_unsigned,
                          &known) &&
        implies(s, known, wanted))
      return true;
  return false;
}

bool fact_holds(const struct snapshot *s, struct fact fact, uint32_t block) {
  if (fact.sum.terms == NONE)
    return fact.is_inequality ? fact.sum.constant >= 0 : fact.sum.constant;
  for (int step = 0; step < MOST_DOMINATORS; step++) {
    const struct block *at = block_at(s, block);
    const struct region *region = region_at(s, at->region);
    if (span_size(at->predecessors) == 1 &&
        edge_implies(s, s->entries.items[at->predecessors.first], fact))
      return true;
    block = at->dominator;
    if (block != NONE)
      continue;
    if (!at->reachable || region->scope == at->region)
      return false;
    if (region_implies(s, at->region, fact))
      return true;
    block = op_at(s, region->op)->block;
  }
  return false;
}
