// What a declaration answers about regions, terminators, symbols, arithmetic
// and constraints.

#include "providers/declare/providers.h"

#include "interfaces/conventions.h"
#include "interfaces/layout.h"
#include "mlir-c/AffineMap.h"
#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/Opfx/Branch.h"
#include "mlir-c/Opfx/Call.h"
#include "mlir-c/Opfx/Constraints.h"
#include "mlir-c/Opfx/Global.h"
#include "mlir-c/Opfx/Loop.h"
#include "providers/declare/match.h"

/// A loop with more ranges is reported with none, and further parameters as not
/// `noalias`.
enum { MOST_RANGES = 16, MOST_NOALIAS = 256 };

/// What the line that speaks of `topic` says; null if the answer has been
/// given.
static const struct declared_structure *
structure_for(struct match *match, MlirOperation op,
              const struct declaration *declaration, uint32_t topic) {
  const struct line *line = line_for(match, op, declaration, topic);
  return !line ? NULL : line->structure ? line->structure : &no_structure;
}

static const struct declared_dialect *
dialect_of(const struct declaration *declaration) {
  static const struct declared_dialect nothing;
  return declaration->dialect ? declaration->dialect : &nothing;
}

static bool check_map_inputs(MlirAttribute map,
                             const struct declared_term *term,
                             OpfxOperands inputs) {
  intptr_t wanted = mlirAffineMapGetNumInputs(mlirAffineMapAttrGetValue(map));
  if (wanted != inputs.count)
    frame_fail(frame_current(),
               "the map in '%.*s' takes %td operands, but is given %td",
               STR_ARG(term->attribute), wanted, inputs.count);
  return wanted == inputs.count;
}

static bool expand_bound(const struct match *match,
                         const struct declared_term *term,
                         struct term_list *list, MlirAttribute *map) {
  list->count = 0;
  *map = map_of_term(match, term);
  if (!map->ptr)
    return expand_term(match, term, list);
  OpfxOperands inputs = match_operands(match, term->slot);
  list->terms[list->count++] = (OpfxTerm){inputs.first, 0};
  return check_map_inputs(*map, term, inputs);
}

/// A single constant serves every range. None are given unless all are known.
static intptr_t expand_ranges(const struct match *match,
                              const struct declared_term *term,
                              OpfxRange *ranges) {
  struct term_list lists[3];
  MlirAttribute maps[3];
  intptr_t count = 0;
  for (size_t i = 0; i < 3; i++, term = term->next) {
    if (!term || !expand_bound(match, term, &lists[i], &maps[i]))
      return 0;
    count = lists[i].count > count ? lists[i].count : count;
  }
  for (size_t i = 0; i < 3; i++)
    if (lists[i].count != count &&
        (lists[i].count != 1 || lists[i].terms[0].operand >= 0))
      return 0;
  if (count > MOST_RANGES || maps[2].ptr)
    return 0;
  for (intptr_t k = 0; k < count; k++)
    ranges[k] = (OpfxRange){
        lists[0].terms[k % lists[0].count], lists[1].terms[k % lists[1].count],
        lists[2].terms[k % lists[2].count], maps[0], maps[1]};
  return count;
}

static bool takes_more_results(const struct line *line) {
  const struct shape *results = &line->shapes[SIDE_RESULTS];
  return !results->arities ||
         (results->flexible == 1 &&
          results->arities[results->slots - 1] == ARITY_ANY);
}

DECLARED_METHOD(loop) {
  struct match match;
  const struct declared_structure *said =
      structure_for(&match, op, declaration, TOPIC_LOOP);
  if (!said)
    return;
  uint32_t flags = match_flags(&match);
  OpfxRange ranges[MOST_RANGES];
  OpfxLoop loop = {.size = sizeof loop,
                   .isWhile = flags & FLAG_WHILE,
                   .isParallel = flags & FLAG_PARALLEL,
                   .isFinite = flags & FLAG_FINITE,
                   .isInclusive = flags & FLAG_INCLUSIVE,
                   .isUnsigned = flags & FLAG_UNSIGNED,
                   .numRanges = expand_ranges(&match, said->range, ranges),
                   .ranges = ranges,
                   .carries = said->carried != NO_LABEL,
                   .carried = match_operands(&match, said->carried),
                   .guard = dialect_of(declaration)->guard,
                   .guardTerminator =
                       dialect_of(declaration)->guard_terminator};
  loop.carried.isVariadic &= takes_more_results(match.line);
  sink(&loop, user);
}

DECLARED_METHOD(branch) {
  struct match match;
  const struct declared_structure *said =
      structure_for(&match, op, declaration, TOPIC_BRANCH);
  if (said)
    sink(&(OpfxBranch){.size = sizeof(OpfxBranch),
                       .isExhaustive = match.line->flags & FLAG_EXHAUSTIVE,
                       .hasCondition = said->condition != NO_LABEL,
                       .condition =
                           match_operands(&match, said->condition).first,
                       .yields = said->yielded != NO_LABEL,
                       .isVariadic = said->yielded != NO_LABEL &&
                                     takes_more_results(match.line)},
         user);
}

DECLARED_METHOD(terminator) {
  struct match match;
  const struct declared_structure *said =
      structure_for(&match, op, declaration, TOPIC_DESTINATION);
  if (!said)
    return;
  OpfxOperands successors[MOST_SUCCESSORS];
  OpfxTerminator terminator = {
      .size = sizeof terminator,
      .destination = said->destination,
      .numSuccessors = said->successor_count,
      .successors = successors,
      .hasCondition = said->condition != NO_LABEL,
      .condition = match_operands(&match, said->condition).first,
      .isFinite = match_flags(&match) & FLAG_FINITE,
      .jump = dialect_of(declaration)->jump};
  for (intptr_t i = 0; i < terminator.numSuccessors; i++)
    successors[i] = match_operands(&match, said->successors[i]);
  sink(&terminator, user);
}

DECLARED_METHOD(function) {
  struct match match;
  const struct declared_structure *said =
      structure_for(&match, op, declaration, TOPIC_FUNCTION);
  if (!said)
    return;
  uint32_t flags = match_flags(&match);
  intptr_t noalias[MOST_NOALIAS];
  OpfxFunctionInfo function = {sizeof function,
                               flags & FLAG_WEAK,
                               flags & FLAG_PRIVATE,
                               flags & FLAG_PROMISES,
                               0,
                               noalias,
                               flags & FLAG_RETURNS_TWICE};
  intptr_t count = said->noalias.data ? parameter_count(op) : 0;
  for (intptr_t i = 0; i < count && function.numNoalias < MOST_NOALIAS; i++)
    if (argument_has(op, i, said->noalias))
      noalias[function.numNoalias++] = i;
  sink(&function, user);
}

DECLARED_METHOD(call) {
  struct match match;
  const struct declared_structure *said =
      structure_for(&match, op, declaration, TOPIC_CALL);
  if (!said)
    return;
  uint32_t flags = match_flags(&match);
  OpfxCallInfo call = {sizeof call,
                       said->callee.kind == SUBJECT_SYMBOL
                           ? said->callee.symbol
                           : bridge_op_attribute(op, said->callee.attribute),
                       said->arguments != NO_LABEL
                           ? match_operands(&match, said->arguments)
                           : (OpfxOperands){0, mlirOperationGetNumOperands(op)},
                       flags & FLAG_PROMISES, flags & FLAG_RETURNS_TWICE};
  sink(&call, user);
}

DECLARED_METHOD(global) {
  struct match match;
  const struct declared_structure *said =
      structure_for(&match, op, declaration, TOPIC_GLOBAL);
  if (!said)
    return;
  uint32_t flags = match_flags(&match);
  sink(&(OpfxGlobal){sizeof(OpfxGlobal), flags & FLAG_CONSTANT,
                     flags & FLAG_EXTERNAL, flags & FLAG_PRIVATE,
                     match_type(&match, said->type)},
       user);
}

DECLARED_METHOD(arithmetic) {
  struct match match;
  const struct declared_structure *said =
      structure_for(&match, op, declaration, TOPIC_ARITHMETIC);
  if (!said)
    return;
  uint32_t flags = match_flags(&match);
  OpfxArithmetic arithmetic = {.size = sizeof arithmetic,
                               .kind = said->operator,
                               .noSignedWrap = flags & FLAG_NSW,
                               .noUnsignedWrap = flags & FLAG_NUW};
  OpfxTerm *inputs[] = {&arithmetic.a, &arithmetic.b, &arithmetic.c};
  struct term_list list;
  size_t count = 0;
  if (said->operator == OpfxOperatorMap) {
    arithmetic.map = map_of_term(&match, said->inputs);
    if (!arithmetic.map.ptr ||
        !check_map_inputs(arithmetic.map, said->inputs,
                          match_operands(&match, said->inputs->slot)))
      return;
  }
  // A constant that is no integer has no term.
  bool has_terms =
      said->operator != OpfxOperatorMap &&
      (said->operator != OpfxOperatorConstant ||
       mlirOperationGetNumResults(op) != 1 ||
       bridge_integer_width(mlirValueGetType(mlirOperationGetResult(op, 0))));
  for (const struct declared_term *term = said->inputs; has_terms && term;
       term = term->next) {
    list.count = 0;
    if (!expand_term(&match, term, &list) || list.count != 1)
      return;
    *inputs[count++] = list.terms[0];
  }
  sink(&arithmetic, user);
}

DECLARED_METHOD(constraints) {
  struct match match;
  const struct declared_structure *said = structure_for(
      &match, op, declaration, declared_interfaces[SLOT_CONSTRAINTS].topics);
  if (!said)
    return;
  uint32_t flags = match_flags(&match);
  sink(&(OpfxConstraints){sizeof(OpfxConstraints), flags & FLAG_SEALED,
                          flags & FLAG_FINITE, flags & FLAG_PER_THREAD,
                          flags & FLAG_KERNEL,
                          match_operands(&match, said->dynamic),
                          match_operands(&match, said->positive)},
       user);
}
