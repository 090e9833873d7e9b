// The clauses about regions, terminators, calls, arithmetic and constraints.

#include "providers/declare/clauses.h"

#define LOOP_HINT                                                              \
  "write 'loop', 'loop while', or 'loop from LOWER to|through UPPER by STEP'"
#define JUMPS_HINT                                                             \
  "write 'jumps [args]', or 'jumps [then_args, else_args] on condition'"
#define CALL_HINT                                                              \
  "write 'call .callee', or 'call .callee(args)' if only some operands are "   \
  "arguments"
#define OPERATORS                                                              \
  "add, sub, mul, shl, sext, zext, eq, ne, slt, sle, ult, ule and select"
#define COMPUTES_HINT                                                          \
  "write 'computes add(a, b)', 'computes .value' or 'computes .map(operands)'"

const struct declared_structure no_structure = {.carried = NO_LABEL,
                                                .yielded = NO_LABEL,
                                                .condition = NO_LABEL,
                                                .arguments = NO_LABEL,
                                                .dynamic = NO_LABEL,
                                                .positive = NO_LABEL,
                                                .operator =
                                                    OpfxOperatorConstant};

struct declared_structure *structure_of(struct clauses *c) {
  if (!c->line->structure &&
      (c->line->structure = PARSER_NEW(c->p, struct declared_structure)))
    *c->line->structure = no_structure;
  return c->line->structure;
}

static bool parse_slot_into(struct parser *p, uint32_t *slot,
                            const char *single, const char *hint) {
  const struct label *label = parse_operand(p, single, hint);
  if (label)
    *slot = label->slot;
  return label;
}

/// A term with no factor.
static struct declared_term *parse_simple_term(struct parser *p,
                                               const char *hint) {
  MlirStringRef at = p->lexer.token.text;
  struct declared_term *term = parse_term(p, hint);
  if (!term || term->factor == 1 ||
      (term->slot == NO_LABEL && !term->attribute.data))
    return term;
  source_mistake(p->source, parser_since(p, at),
                 "this cannot have a factor\n%s", hint);
  return NULL;
}

bool parse_loop(struct clauses *c, int variant) {
  struct parser *p = c->p;
  if (parser_accept_word(p, "while")) {
    c->line->flags |= FLAG_WHILE;
    return true;
  }
  if (!parser_accept_word(p, "from"))
    return true;
  struct declared_term *lower = parse_simple_term(p, LOOP_HINT), *upper;
  if (!lower)
    return false;
  if (parser_accept_word(p, "through"))
    c->line->flags |= FLAG_INCLUSIVE;
  else if (!parser_accept_word(p, "to"))
    return parser_expected(p, "'to' or 'through'", LOOP_HINT);
  if (!(lower->next = upper = parse_simple_term(p, LOOP_HINT)))
    return false;
  if (!parser_accept_word(p, "by"))
    return parser_expected(p, "'by' and the step", LOOP_HINT);
  MlirStringRef at = p->lexer.token.text;
  const struct declared_term *step = upper->next =
      parse_simple_term(p, LOOP_HINT);
  if (!step || !structure_of(c))
    return false;
  c->line->structure->range = lower;
  return step->factor > 0 ||
         (step->factor && (c->line->flags & FLAG_INCLUSIVE)) ||
         source_mistake(p->source, at,
                        "this step does not lead to the upper bound\na step is "
                        "not 0, and only a loop with 'through' counts down");
}

bool parse_carries(struct clauses *c, int variant) {
  return structure_of(c) &&
         parse_slot_into(
             c->p, &c->line->structure->carried, NULL,
             "write 'carries init', where 'init...' labels the first values");
}

static bool parse_on(struct clauses *c, const char *hint) {
  return !parser_accept_word(c->p, "on") ||
         (structure_of(c) &&
          parse_slot_into(c->p, &c->line->structure->condition, "a condition",
                          hint));
}

bool parse_branch(struct clauses *c, int variant) {
  return parse_on(c, "write 'branch', or 'branch on CONDITION'");
}

bool parse_yields(struct clauses *c, int variant) {
  const char *hint = "write 'yields r', where '-> r...' labels the results";
  const struct label *label = parse_result(c->p, hint);
  if (!label || !structure_of(c))
    return false;
  c->line->structure->yielded = label->slot;
  return c->line->shapes[SIDE_RESULTS].slots == 1 ||
         source_mistake(
             c->p->source, c->keyword,
             "'yields' is of all the results, so they need one label\n%s",
             hint);
}

bool parse_exits(struct clauses *c, int variant) {
  struct parser *p = c->p;
  OpfxDestination to =
      parser_accept_word(p, "iteration")  ? OpfxDestinationIteration
      : parser_accept_word(p, "loop")     ? OpfxDestinationLoopEnd
      : parser_accept_word(p, "function") ? OpfxDestinationCaller
                                          : OpfxDestinationNext;
  if (to == OpfxDestinationNext)
    return parser_expected(p, "'iteration', 'loop' or 'function'",
                           "those are where 'continue', 'break' and 'return' "
                           "go; a yield is just 'terminator'");
  if (structure_of(c))
    c->line->structure->destination = to;
  return c->line->structure;
}

bool parse_jumps(struct clauses *c, int variant) {
  struct parser *p = c->p;
  if (!parser_accept(p, '['))
    return parse_on(c, JUMPS_HINT);
  if (!parse_slot_list(c, JUMPS_HINT, JUMPS_HINT) || !structure_of(c))
    return false;
  size_t count = c->slots.count;
  if (count > MOST_SUCCESSORS)
    return source_mistake(p->source, c->keyword,
                          "this lists more than %d successors\nleave the list "
                          "out, or attach a callback",
                          MOST_SUCCESSORS);
  if (count != 2 && token_is(p->lexer.token, "on"))
    return source_mistake(
        p->source, p->lexer.token.text,
        "a condition chooses between two successors, not %zu\n" JUMPS_HINT,
        count);
  c->line->structure->successor_count = (uint32_t)count;
  c->line->structure->successors =
      keep_items(p, c->slots.items, count, sizeof(uint32_t));
  return c->line->structure->successors && parse_on(c, JUMPS_HINT);
}

bool parse_call(struct clauses *c, int variant) {
  struct parser *p = c->p;
  if (!structure_of(c) || !parse_symbolic(p, &c->line->structure->callee))
    return false;
  if (c->line->structure->callee.kind == SUBJECT_NONE)
    return parser_expected(p, "the callee, a .attr or a @symbol", CALL_HINT);
  return !parser_accept(p, '(') ||
         (parse_slot_into(p, &c->line->structure->arguments, NULL, CALL_HINT) &&
          (parser_accept(p, ')') || parser_expected(p, "')'", CALL_HINT)));
}

static bool parse_operator(struct clauses *c,
                           struct declared_structure *structure) {
  static const struct {
    const char *name;
    OpfxOperator operator;
    size_t inputs;
  } operators[] = {
      {"add", OpfxOperatorAdd, 2},      {"sub", OpfxOperatorSub, 2},
      {"mul", OpfxOperatorMul, 2},      {"shl", OpfxOperatorShl, 2},
      {"sext", OpfxOperatorSext, 1},    {"zext", OpfxOperatorZext, 1},
      {"eq", OpfxOperatorEq, 2},        {"ne", OpfxOperatorNe, 2},
      {"slt", OpfxOperatorSlt, 2},      {"sle", OpfxOperatorSle, 2},
      {"ult", OpfxOperatorUlt, 2},      {"ule", OpfxOperatorUle, 2},
      {"select", OpfxOperatorSelect, 3}};
  struct parser *p = c->p;
  struct token name = lexer_take(&p->lexer);
  size_t i = 0, count = 0;
  while (i < sizeof operators / sizeof *operators &&
         !token_is(name, operators[i].name))
    i++;
  if (i == sizeof operators / sizeof *operators)
    return source_mistake(
        p->source, name.text,
        "unknown operator '%.*s'\nthe operators are " OPERATORS,
        WORD_ARG(name.text));
  structure->operator = operators[i].operator;
  if (!parser_accept(p, '('))
    return parser_expected(p, "'('", COMPUTES_HINT);
  if (!parse_terms(p, ')', &structure->inputs, COMPUTES_HINT))
    return false;
  for (const struct declared_term *term = structure->inputs; term;
       term = term->next, count++)
    if (term->slot != NO_LABEL &&
        (term->factor != 1 || term->attribute.data ||
         c->line->shapes[SIDE_OPERANDS].arities[term->slot] != ARITY_ONE))
      return source_mistake(
          p->source, parser_since(p, name.text),
          "an input of '%s' is one operand or one integer\n" COMPUTES_HINT,
          operators[i].name);
  return count == operators[i].inputs ||
         source_mistake(p->source, parser_since(p, name.text),
                        "'%s' takes %zu input%s\n" COMPUTES_HINT,
                        operators[i].name, operators[i].inputs,
                        operators[i].inputs == 1 ? "" : "s");
}

bool parse_computes(struct clauses *c, int variant) {
  struct parser *p = c->p;
  struct declared_structure *structure = structure_of(c);
  if (!structure)
    return false;
  if (!may_have_one_result(c->line))
    return source_mistake(p->source, c->keyword,
                          "'computes' is of one result, but this op has "
                          "not\nremove it, or correct the signature");
  if (p->lexer.token.kind == TOKEN_WORD)
    return parse_operator(c, structure);
  const struct declared_term *term = structure->inputs =
      parse_simple_term(p, COMPUTES_HINT);
  structure->operator =
      term && term->slot != NO_LABEL ? OpfxOperatorMap : OpfxOperatorConstant;
  return term;
}

bool parse_constraint(struct clauses *c, int is_positive) {
  struct declared_structure *structure = structure_of(c);
  if (!structure)
    return false;
  uint32_t *slot = is_positive ? &structure->positive : &structure->dynamic;
  return parse_slot_into(c->p, slot, NULL,
                         "write 'dynamic OPERANDS' or 'positive OPERANDS'");
}
