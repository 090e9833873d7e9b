#include "report/missed.h"

#include "analysis/legal/reuse.h"
#include "mlir-c/BuiltinTypes.h"
#include "mlir-c/Opfx/Constraints.h"
#include "report/advice.h"
#include "report/repeats.h"
#include "report/words.h"

//===----------------------------------------------------------------------===//
// Finding
//===----------------------------------------------------------------------===//

/// Whether the op's regions may run many times, and nothing says how.
static bool may_be_loop(const struct report *r, const struct region *region) {
  const struct snapshot *s = &r->snapshot;
  uint32_t op = region->op;
  if (!op || is_cpp_op(&r->snapshot, op) || region->is_loop_body ||
      region->is_kernel || region->order == ORDER_GRAPH ||
      is_definition(s, op) || (op_at(s, op)->flags & (OP_SEALED | OP_FUNCTION)))
    return false;
  return region->flow == FLOW_ANY ||
         (is_undescribed(s, op) && can_be_described(handle_of(r, op)));
}

/// Whether the value is a constant, the address of a global or the like, which
/// would leave any loop.
static bool comes_from_nothing(const struct snapshot *s, uint32_t value) {
  const struct value *v = value_at(s, value);
  return !v->is_argument && !op_at(s, v->owner)->all &&
         !span_size(operands_of(s, v->owner)) &&
         !span_size(regions_of(s, v->owner));
}

/// The op that may be a loop, and that `op` would leave if it were; or NONE.
static uint32_t find_possible_loop(const struct report *r, uint32_t op) {
  const struct snapshot *s = &r->snapshot;
  const struct op *at = op_at(s, op);
  const struct region *nest = region_at(s, region_of(s, op));
  if (!span_size(operands_of(s, op)) || at->end != op + 1 ||
      !span_size(results_of(s, op)) || !is_legal(may_move(s, op)) ||
      (at->own & (DOES_CONVERGE | DOES_THROW)) ||
      !block_at(s, at->block)->reachable)
    return NONE;
  while (nest->op && (nest->is_loop_body ||
                      is_provided(&name_of(s, nest->op)->by, SLOT_BRANCH)))
    nest = region_at(s, nest->parent);
  if (!may_be_loop(r, nest))
    return NONE;
  struct span around = {nest->op + 1, op_at(s, nest->op)->end};
  SPAN_EACH (operands_of(s, op), i)
    if (span_has(around, position_of(s, s->operands.items[i])) &&
        !comes_from_nothing(s, s->operands.items[i]))
      return NONE;
  // With a write of its own buffer in the way, no clause would help.
  SPAN_EACH (effects_of(s, op), i) {
    uint32_t write = last_overlap(s, &s->writers, effect_at(s, i), SAME_VALUES,
                                  effects_in(s, around));
    if (write != NONE && effect_at(s, write)->buffer == effect_at(s, i)->buffer)
      return NONE;
  }
  return nest->op;
}

/// The op's one effect, if that is of this kind and on a value; or null.
static const struct effect *sole_effect(const struct snapshot *s, uint32_t op,
                                        uint8_t does) {
  struct span effects = effects_of(s, op);
  const struct effect *effect =
      span_size(effects) == 1 ? effect_at(s, effects.first) : NULL;
  return effect && effect->does == does && effect->value != NONE &&
                 !(op_at(s, op)->flags & OP_CALL) && op_at(s, op)->end == op + 1
             ? effect
             : NULL;
}

/// Whether the write has the read's operands, and one more of its result's
/// type.
static bool mirrors(const struct snapshot *s, uint32_t write, uint32_t read) {
  struct span ours = operands_of(s, read), theirs = operands_of(s, write);
  MlirType type = type_of(s, op_at(s, read)->first_result);
  if (span_size(theirs) != span_size(ours) + 1)
    return false;
  bool has_value = false;
  SPAN_EACH (theirs, i) {
    uint32_t value = s->operands.items[i];
    if (span_size(ours) && value == s->operands.items[ours.first])
      ours.first++;
    else if (has_value || type_of(s, value).ptr != type.ptr)
      return false;
    else
      has_value = true;
  }
  return has_value;
}

/// The write just before it that the op looks like a load of; or NONE.
static uint32_t find_inexact_store(const struct report *r, uint32_t op) {
  const struct snapshot *s = &r->snapshot;
  const struct effect *read = sole_effect(s, op, DOES_READ);
  if (!read || span_size(results_of(s, op)) != 1)
    return NONE;
  MlirType buffer = type_of(s, read->value);
  if (span_size(operands_of(s, op)) == 1 && mlirTypeIsAMemRef(buffer) &&
      mlirShapedTypeGetRank(buffer))
    return NONE;
  uint32_t first = region_at(s, region_at(s, region_of(s, op))->domain)->op;
  uint32_t found = last_overlap(s, &s->writers, read, SAME_VALUES,
                                effects_in(s, (struct span){first + 1, op}));
  uint32_t write = found == NONE ? NONE : effect_at(s, found)->op;
  if (write == NONE || !sole_effect(s, write, DOES_WRITE) ||
      effect_at(s, found)->value != read->value ||
      !span_has(dominated_by(s, write), op) || !mirrors(s, write, op))
    return NONE;
  return (read->access == NONE && !is_cpp_op(&r->snapshot, op)) ||
                 (effect_at(s, found)->access == NONE &&
                  !is_cpp_op(&r->snapshot, write))
             ? write
             : NONE;
}

struct miss *find_misses(struct report *r) {
  const struct snapshot *s = &r->snapshot;
  struct miss *misses = ARENA_NEW(&r->arena, struct miss, s->ops.count);
  struct repeats repeats = {s};
  for (uint32_t op = 1; report_has(r, misses) && op < s->ops.count; op++) {
    bool is_load = is_plain_load(s, op);
    uint32_t other = is_load || is_plain_store(s, op)
                         ? find_repeated(r, &repeats, op)
                         : NONE;
    if (is_load && other != NONE &&
        may_reuse(s, op, other).reason == REASON_MUST_STAY)
      misses[op] = (struct miss){MISS_CONSTANT, other};
    else if ((other = find_inexact_store(r, op)) != NONE)
      misses[op] = (struct miss){MISS_ACCESS_CLAUSE, other};
    else if ((other = find_possible_loop(r, op)) != NONE)
      misses[op] = (struct miss){MISS_LOOP, other};
  }
  table_free(&repeats.latest);
  return misses;
}

//===----------------------------------------------------------------------===//
// Wording
//===----------------------------------------------------------------------===//

static void explain_possible_loop(struct report *r, uint32_t op,
                                  uint32_t around) {
  const struct snapshot *s = &r->snapshot;
  struct text *text = remark_begin(r, "may-be-loop", handle_of(r, op));
  text_printf(text, "'%.*s' stays in '%.*s'", OP_ARG(s, op), OP_ARG(s, around));
  add_line(r, text, handle_of(r, around));
  text_add(text, STR(" though its operands do not change there: that op is not "
                     "known to be a loop"));
  text_printf(
      note_at(r, around),
      "declare '%.*s' a `loop` if it is one, or else `once` or `branch`",
      OP_ARG(s, around));
}

static void explain_access_clause(struct report *r, uint32_t op,
                                  uint32_t write) {
  const struct snapshot *s = &r->snapshot;
  struct text *text = remark_begin(r, "inexact-access", handle_of(r, op));
  text_printf(text, "'%.*s' is not replaced by the value written",
              OP_ARG(s, op));
  add_line(r, text, handle_of(r, write));
  text_add(text, STR(": nothing says that the two access one element"));
  if (!exact_effect_of(s, write))
    text_printf(note_at(r, write),
                "declare '%.*s' with `store X[I] = V` if it overwrites just "
                "that element",
                OP_ARG(s, write));
  if (!exact_effect_of(s, op))
    text_printf(note_at(r, op),
                "declare '%.*s' with `load X[I]` if its result is just that "
                "element",
                OP_ARG(s, op));
}

/// The first user of the load's result that restricts its operands; or NONE.
static uint32_t find_restricting_user(const struct snapshot *s, uint32_t load) {
  MlirValue value = value_at(s, op_at(s, load)->first_result)->handle;
  uint32_t first = NONE;
  for (MlirOpOperand use = mlirValueGetFirstUse(value); use.ptr;
       use = mlirOpOperandGetNextUse(use)) {
    uint32_t user = snapshot_find_op(s, mlirOpOperandGetOwner(use));
    OpfxConstraints constraints;
    if (user < first && ask_about(s, user, SLOT_CONSTRAINTS, &constraints) &&
        (constraints.dynamic.count || constraints.positive.count))
      first = user;
  }
  return first;
}

static void explain_constant(struct report *r, uint32_t op, uint32_t earlier) {
  const struct snapshot *s = &r->snapshot;
  struct text *text = remark_begin(r, "pinned", handle_of(r, op));
  text_printf(text, "'%.*s' is not replaced by the constant stored",
              OP_ARG(s, op));
  add_line(r, text, handle_of(r, earlier));
  text_add(text, STR(": the verifier of a user might refuse that"));
  uint32_t user = find_restricting_user(s, op);
  if (user != NONE)
    text_printf(note_at(r, user),
                "'%.*s' checks this operand if it is a constant",
                OP_ARG(s, user));
}

void explain_miss(struct report *r, uint32_t op, struct miss miss) {
  (miss.kind == MISS_LOOP            ? explain_possible_loop
   : miss.kind == MISS_ACCESS_CLAUSE ? explain_access_clause
                                     : explain_constant)(r, op, miss.other);
  remark_end(r);
}
