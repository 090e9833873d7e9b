#include "analysis/ir/sums.h"

#include "analysis/ir/changes.h"
#include "analysis/ir/control.h"
#include "interfaces/arithmetic.h"
#include "interfaces/layout.h"

#include "mlir-c/AffineMap.h"
#include "mlir-c/BuiltinAttributes.h"

/// How many ops, or nodes of an affine expression, go into one new sum. Past
/// that a value stands for itself.
enum { MOST_NODES = 128 };

//===----------------------------------------------------------------------===//
// Lists of terms
//===----------------------------------------------------------------------===//

static uint32_t intern_term(const struct snapshot *s, struct term term) {
  struct derived *d = s->derived;
  uint32_t hash =
      hash_word(term.factor, (uint64_t)key_of_term(&term) << 32 | term.rest);
  TABLE_EACH (&d->term_numbers, hash, i) {
    const struct term *known = term_at(s, i);
    if (key_of_term(known) == key_of_term(&term) &&
        known->factor == term.factor && known->rest == term.rest)
      return i;
  }
  uint32_t number = d->terms.count, rest = position_of_terms(s, term.rest);
  term.position = position_of(s, term.value);
  if (rest > term.position)
    term.position = rest;
  if (VECTOR_PUSH(&d->terms, term) &&
      table_insert(&d->term_numbers, hash, number))
    return number;
  d->out_of_memory = true;
  return NONE;
}

static struct sum leaf_sum(const struct snapshot *s, uint32_t value,
                           enum reading reading) {
  return (struct sum){
      0,
      intern_term(s, (struct term){1, value, reading == READ_UNSIGNED, NONE})};
}

/// The terms of `a` plus `factor` times those of `b`.
static bool merge_terms(const struct snapshot *s, uint32_t a, uint32_t b,
                        int64_t factor, struct sum *result) {
  struct term merged[MOST_TERMS];
  size_t count = 0;
  while (a != NONE || b != NONE) {
    uint32_t x = a == NONE ? NONE : key_of_term(term_at(s, a));
    uint32_t y = b == NONE ? NONE : key_of_term(term_at(s, b));
    struct term next = *term_at(s, x <= y ? a : b);
    int64_t added = 0;
    if (y <= x && __builtin_mul_overflow(term_at(s, b)->factor, factor, &added))
      return false;
    if (__builtin_add_overflow(x <= y ? next.factor : 0, added, &next.factor) ||
        next.factor == INT64_MIN || (next.factor && count == MOST_TERMS))
      return false;
    if (next.factor)
      merged[count++] = next;
    result->has_cancelled |= !next.factor;
    a = x <= y ? term_at(s, a)->rest : a;
    b = y <= x ? term_at(s, b)->rest : b;
  }
  for (result->terms = NONE; count--;
       result->terms = intern_term(s, merged[count]))
    merged[count].rest = result->terms;
  return true;
}

bool sum_add(const struct snapshot *s, struct sum *sum, struct sum other,
             int64_t factor) {
  struct sum total = {0, sum->terms, sum->may_wrap || other.may_wrap,
                      sum->has_cancelled || other.has_cancelled};
  if (__builtin_mul_overflow(other.constant, factor, &total.constant) ||
      __builtin_add_overflow(sum->constant, total.constant, &total.constant))
    return false;
  if (sum->terms == NONE && factor == 1)
    total.terms = other.terms;
  else if (other.terms != NONE &&
           !merge_terms(s, sum->terms, other.terms, factor, &total))
    return false;
  *sum = total;
  return true;
}

//===----------------------------------------------------------------------===//
// Definitions
//===----------------------------------------------------------------------===//

static uint8_t width_of(const struct snapshot *s, uint32_t value) {
  unsigned width = bridge_integer_width(type_of(s, value));
  return width <= 64 ? width : 0;
}

static bool is_binary(OpfxOperator kind) {
  return kind != OpfxOperatorConstant && kind != OpfxOperatorSext &&
         kind != OpfxOperatorZext;
}

/// In a graph region a value may be defined in terms of itself.
static bool uses_only_earlier_values(const struct snapshot *s, uint32_t op) {
  SPAN_EACH (operands_of(s, op), i) {
    const struct value *operand = value_at(s, s->operands.items[i]);
    if (!operand->is_argument && operand->owner != NONE && operand->owner >= op)
      return false;
  }
  return true;
}

static void ask_definition(const struct snapshot *s, uint32_t op,
                           struct definition *d) {
  OpfxArithmetic told;
  if (op >= s->derived->swept || !may_answer(name_of(s, op), SLOT_ARITHMETIC) ||
      !uses_only_earlier_values(s, op) ||
      !ask_about(s, op, SLOT_ARITHMETIC, &told) ||
      told.kind == OpfxOperatorSelect)
    return;
  if (told.kind == OpfxOperatorMap) {
    d->kind = told.kind;
    d->map = mlirAffineMapAttrGetValue(told.map);
    return;
  }
  bool has_b = is_binary(told.kind) && !is_constant_term(told.b);
  if (is_constant_term(told.a) && told.kind != OpfxOperatorConstant && !has_b)
    return;
  d->kind = told.kind;
  d->no_signed_wrap = told.noSignedWrap;
  d->no_unsigned_wrap = told.noUnsignedWrap;
  d->constant = is_constant_term(told.a) ? told.a.factor : told.b.factor;
  if (!is_constant_term(told.a))
    d->a = operand_of(s, op, told.a.operand);
  if (has_b)
    d->b = operand_of(s, op, told.b.operand);
}

/// NONE if memory ran out.
static uint32_t number_definition(const struct snapshot *s, uint32_t value) {
  struct value *v = value_at(s, value);
  if (v->definition != NONE)
    return v->definition;
  struct definition d = {.width = width_of(s, value), .a = NONE, .b = NONE};
  if (d.width && v->owner == NONE)
    d.kind =
        integer_constant(v->handle, &d.constant) ? OpfxOperatorConstant : 0;
  else if (d.width && !v->is_argument)
    ask_definition(s, v->owner, &d);
  if (!VECTOR_PUSH(&s->derived->definitions, d)) {
    s->derived->out_of_memory = true;
    return NONE;
  }
  return v->definition = s->derived->definitions.count - 1;
}

struct definition definition_of(const struct snapshot *s, uint32_t value) {
  uint32_t number = number_definition(s, skip_arguments(s, value));
  return number == NONE ? (struct definition){0}
                        : s->derived->definitions.items[number];
}

//===----------------------------------------------------------------------===//
// Evaluation
//===----------------------------------------------------------------------===//

struct evaluation {
  const struct snapshot *s;
  int budget;
};

static struct sum evaluate(struct evaluation *e, uint32_t value,
                           enum reading reading);

static enum reading natural_reading(unsigned width) {
  return width && width < 64 ? READ_SIGNED : READ_MODULAR;
}

static struct sum evaluate_index(struct evaluation *e, uint32_t value,
                                 bool is_exact) {
  return evaluate(e, value,
                  is_exact ? READ_SIGNED
                           : natural_reading(width_of(e->s, value)));
}

/// Makes `*sum` the low `width` bits of a constant, as a number.
static bool read_constant(int64_t bits, unsigned width, enum reading reading,
                          struct sum *sum) {
  if (!width)
    return false;
  uint64_t shifted = (uint64_t)bits << (64 - width);
  *sum =
      (struct sum){reading == READ_UNSIGNED ? (int64_t)(shifted >> (64 - width))
                                            : (int64_t)shifted >> (64 - width),
                   NONE, .has_cancelled = sum->has_cancelled};
  return reading != READ_UNSIGNED || sum->constant >= 0;
}

static bool multiply(const struct snapshot *s, struct sum a, struct sum b,
                     struct sum *product) {
  *product = (struct sum){0, NONE,
                          .has_cancelled = a.has_cancelled || b.has_cancelled};
  return b.terms == NONE
             ? sum_add(s, product, a, b.constant)
             : a.terms == NONE && sum_add(s, product, b, a.constant);
}

static bool divide(MlirAffineExpr expr, struct sum a, struct sum b,
                   struct sum *result) {
  if (a.terms != NONE || b.terms != NONE || b.constant <= 0)
    return false;
  int64_t quotient = a.constant / b.constant, rest = a.constant % b.constant;
  *result = constant_sum(
      mlirAffineExprIsAMod(expr)        ? rest + (rest < 0 ? b.constant : 0)
      : mlirAffineExprIsAFloorDiv(expr) ? quotient - (rest < 0)
                                        : quotient + (rest > 0));
  result->has_cancelled = a.has_cancelled || b.has_cancelled;
  return true;
}

static bool evaluate_affine(struct evaluation *e, MlirAffineExpr expr,
                            struct application applied, struct sum *sum) {
  if (--e->budget < 0)
    return false;
  if (mlirAffineExprIsAConstant(expr)) {
    *sum = constant_sum(mlirAffineConstantExprGetValue(expr));
    return true;
  }
  if (!mlirAffineExprIsABinary(expr)) {
    intptr_t at =
        mlirAffineExprIsADim(expr)
            ? mlirAffineDimExprGetPosition(expr)
            : applied.dimensions + mlirAffineSymbolExprGetPosition(expr);
    *sum = evaluate_index(e, applied.operands[at], applied.is_exact);
    return true;
  }
  struct sum right;
  if (!evaluate_affine(e, mlirAffineBinaryOpExprGetLHS(expr), applied, sum) ||
      !evaluate_affine(e, mlirAffineBinaryOpExprGetRHS(expr), applied, &right))
    return false;
  return mlirAffineExprIsAAdd(expr)   ? sum_add(e->s, sum, right, 1)
         : mlirAffineExprIsAMul(expr) ? multiply(e->s, *sum, right, sum)
                                      : divide(expr, *sum, right, sum);
}

static bool evaluate_cast(struct evaluation *e, const struct definition *d,
                          enum reading reading, struct sum *sum) {
  unsigned from = width_of(e->s, d->a);
  if (!from)
    return false;
  bool is_signed = d->kind == OpfxOperatorSext;
  *sum = evaluate(e, d->a,
                  from == d->width  ? reading
                  : from > d->width ? READ_MODULAR
                  : is_signed       ? READ_SIGNED
                                    : READ_UNSIGNED);
  if (sum->terms == NONE)
    return read_constant(sum->constant, d->width, reading, sum);
  return from == d->width ||
         (from < d->width && !(is_signed && reading == READ_UNSIGNED));
}

static bool evaluate_binary(struct evaluation *e, const struct definition *d,
                            enum reading reading, struct sum *sum) {
  struct sum sides[2] = {0};
  for (int i = 0; i < 2; i++) {
    uint32_t value = i ? d->b : d->a;
    if (value == NONE
            ? !read_constant(d->constant, d->width, reading, sides + i)
            : width_of(e->s, value) != d->width)
      return false;
    if (value != NONE)
      sides[i] = evaluate(e, value, reading);
  }
  if (d->kind == OpfxOperatorShl) {
    int64_t bits = sides[1].constant;
    if (sides[1].terms != NONE || bits < 0 || bits >= d->width - 1)
      return false;
    sides[1].constant = (int64_t)1 << bits;
  }
  *sum = sides[0];
  if (!(d->kind == OpfxOperatorAdd || d->kind == OpfxOperatorSub
            ? sum_add(e->s, sum, sides[1], d->kind == OpfxOperatorAdd ? 1 : -1)
            : multiply(e->s, sides[0], sides[1], sum)))
    return false;
  if (sides[0].terms == NONE && sides[1].terms == NONE)
    return read_constant(sum->constant, d->width, reading, sum);
  sum->may_wrap |= reading == READ_MODULAR && !d->no_signed_wrap;
  return reading == READ_MODULAR ||
         (reading == READ_SIGNED ? d->no_signed_wrap : d->no_unsigned_wrap);
}

static bool evaluate_definition(struct evaluation *e, uint32_t value,
                                const struct definition *d,
                                enum reading reading, struct sum *sum) {
  const struct snapshot *s = e->s;
  switch (d->kind) {
  case OpfxOperatorConstant:
    return read_constant(d->constant, d->width, reading, sum);
  case OpfxOperatorSext:
  case OpfxOperatorZext:
    return --e->budget >= 0 && evaluate_cast(e, d, reading, sum);
  case OpfxOperatorAdd:
  case OpfxOperatorSub:
  case OpfxOperatorMul:
  case OpfxOperatorShl:
    return --e->budget >= 0 && evaluate_binary(e, d, reading, sum);
  case OpfxOperatorMap:
    return reading != READ_UNSIGNED && d->width == 64 &&
           evaluate_affine(
               e, mlirAffineMapGetResult(d->map, 0),
               (struct application){
                   s->operands.items +
                       op_at(s, value_at(s, value)->owner)->first_operand,
                   mlirAffineMapGetNumDims(d->map), reading == READ_SIGNED},
               sum);
  default:
    return false;
  }
}

static bool bind_terms(struct evaluation *e, struct sum *sum,
                       const struct binding *binding, enum reading wide);

static struct sum evaluate(struct evaluation *e, uint32_t value,
                           enum reading reading) {
  const struct snapshot *s = e->s;
  value = resolve(s, skip_arguments(s, resolve(s, value)));
  uint32_t number = number_definition(s, value);
  if (number == NONE)
    return constant_sum(0);
  struct definition d = s->derived->definitions.items[number];
  size_t slot = reading != natural_reading(d.width);
  struct sum sum = d.sums[slot];
  if (d.readings[slot] != reading + 1) {
    sum = constant_sum(0);
    if (!evaluate_definition(e, value, &d, reading, &sum))
      sum = leaf_sum(s, value, reading);
  } else if (s->changes && --e->budget >= 0) {
    // Keeping the result makes a chain of replacements cost a step for each.
    bind_terms(e, &sum, &(struct binding){0},
               reading == READ_MODULAR ? reading : READ_SIGNED);
  }
  s->derived->definitions.items[number].sums[slot] = sum;
  s->derived->definitions.items[number].readings[slot] = reading + 1;
  return sum;
}

/// `wide` is the reading of a signed term that has 64 bits.
static bool bind_terms(struct evaluation *e, struct sum *sum,
                       const struct binding *binding, enum reading wide) {
  const struct snapshot *s = e->s;
  struct sum result = *sum;
  for (uint32_t at = sum->terms; at != NONE; at = term_at(s, at)->rest) {
    struct term term = *term_at(s, at);
    uint32_t value = term.value;
    bool is_counter = binding->has_counter && value == binding->counter;
    if (span_has(binding->arguments, value))
      value = input_for(binding, value);
    else if (binding->defined_from &&
             position_of(s, value) >= binding->defined_from)
      return false;
    else if (resolve(s, value) == value)
      continue;
    if (is_counter ? term.is_unsigned : value == NONE)
      return false;
    enum reading reading = term.is_unsigned ? READ_UNSIGNED : READ_SIGNED;
    struct sum old = leaf_sum(s, term.value, reading);
    struct sum fresh = is_counter ? binding->counted
                       : term.is_unsigned
                           ? evaluate(e, value, reading)
                           : evaluate_index(e, value, wide == READ_SIGNED);
    if (!sum_add(s, &result, old, -term.factor) ||
        !sum_add(s, &result, fresh, term.factor))
      return false;
  }
  *sum = result;
  return true;
}

struct sum sum_of(const struct snapshot *s, uint32_t value,
                  enum reading reading) {
  return evaluate(&(struct evaluation){s, MOST_NODES}, value, reading);
}

struct sum index_of(const struct snapshot *s, uint32_t value) {
  return evaluate_index(&(struct evaluation){s, MOST_NODES}, value, false);
}

bool sum_of_affine(const struct snapshot *s, MlirAffineExpr expr,
                   struct application applied, struct sum *sum) {
  return evaluate_affine(&(struct evaluation){s, MOST_NODES}, expr, applied,
                         sum);
}

bool sum_bind(const struct snapshot *s, struct sum *sum,
              const struct binding *binding, bool is_exact) {
  return bind_terms(&(struct evaluation){s, MOST_NODES}, sum, binding,
                    is_exact ? READ_SIGNED : READ_MODULAR);
}

struct binding binding_of_edge(const struct snapshot *s,
                               const struct edge *edge) {
  struct binding binding = {block_at(s, edge->to)->arguments,
                            .defined_from = block_at(s, edge->to)->ops.first};
  if (edge->first_operand != NONE) {
    binding.inputs = s->operands.items + edge->first_operand +
                     op_at(s, block_at(s, edge->from)->last)->first_operand;
    binding.count = span_size(binding.arguments);
  }
  return binding;
}
