// Computing a value at another place than where it is defined.

#include "passes/trace/tracer.h"

#include "mlir-c/BuiltinTypes.h"

/// So many ops may be copied for one address.
enum { MOST_COPIES = 12, MOST_OPERANDS = 72 };

struct recomputation {
  struct tracer *t;
  struct site site;
  uint32_t crossed, origin;
  bool may_trap;
  int copies_left;
};

/// The `arith` dialect is new to IR that has neither memrefs nor structured
/// loops, and whatever reads that IR next may not know it.
static bool may_use_arithmetic(const struct snapshot *s, uint32_t access,
                               struct site site, MlirType type) {
  return (bridge_type_is_memref(
              type_of(s, exact_effect_of(s, access)->value)) ||
          span_size(regions_of(s, op_of_site(s, site)))) &&
         bridge_has_arithmetic(mlirTypeGetContext(type), type);
}

static uint32_t add_constant(struct tracer *t, uint32_t access,
                             struct site site, MlirType type, int64_t number) {
  return may_use_arithmetic(t->s, access, site, type)
             ? additions_add(t->a, t->s,
                             (struct addition){ADD_CONSTANT, access, type, site,
                                               .constant = number},
                             0)
             : NONE;
}

static uint32_t recompute(struct recomputation *r, uint32_t value,
                          uint32_t level);

// NOLINTBEGIN(misc-no-recursion): as deep as the copies that are left

/// The operand that the op stores, if any, becomes `data`.
static uint32_t copy_op(struct recomputation *r, uint32_t op, uint32_t level,
                        uint32_t data) {
  const struct snapshot *s = r->t->s;
  struct span operands = operands_of(s, op), results = results_of(s, op);
  uint32_t refs[MOST_OPERANDS], count = span_size(operands);
  if (count > MOST_OPERANDS || r->copies_left-- < 0)
    return NONE;
  uint32_t stored = data == NONE
                        ? NONE
                        : access_at(s, exact_effect_of(s, op)->access)->operand;
  for (uint32_t i = 0; i < count; i++)
    if ((refs[i] =
             i == stored ? data : recompute(r, operand_of(s, op, i), level)) ==
        NONE)
      return NONE;
  struct addition copy = {ADD_COPY, op, .site = r->site};
  if (span_size(results))
    copy.type = type_of(s, results.first);
  uint32_t ref = additions_add(r->t->a, s, copy, count);
  for (uint32_t i = 0; ref != NONE && i < count; i++)
    r->t->a->inputs.items[r->t->a->inputs.count - count + i].ref = refs[i];
  return ref;
}

static bool may_copy(const struct snapshot *s, uint32_t op, bool may_trap) {
  const struct op *at = op_at(s, op);
  return !(at->own & ~(may_trap ? DOES_TRAP | DOES_TRAP_UNSEEN : 0)) &&
         !(at->flags & OP_PINNED) && !span_size(regions_of(s, op)) &&
         span_size(results_of(s, op)) == 1;
}

/// Most ops give a valid symbol of a map only at the top level of a function.
static bool stays_affine(const struct recomputation *r, uint32_t value) {
  const struct snapshot *s = r->t->s;
  uint32_t op = value_at(s, value)->owner;
  return !access_at(s, exact_effect_of(s, r->origin)->access)->has_map ||
         !mlirTypeIsAIndex(type_of(s, value)) ||
         (op_at(s, op)->flags & OP_CONSTANT) ||
         definition_of(s, value).kind == OpfxOperatorMap ||
         (r->site.kind != IN_REGION &&
          region_of(s, op) == region_of(s, op_of_site(s, r->site)));
}

/// `value` has the meaning that it has `level` crossings from the access.
static uint32_t recompute(struct recomputation *r, uint32_t value,
                          uint32_t level) {
  const struct snapshot *s = r->t->s;
  for (; level < r->crossed; level++) {
    const struct crossing *crossing = &r->t->crossings[level];
    const struct binding *binding = &crossing->binding;
    value = skip_arguments(s, value);
    if (binding->has_counter && value == binding->counter) {
      if (crossing->counted == NONE)
        return binding->counted.terms == NONE
                   ? add_constant(r->t, r->origin, r->site, type_of(s, value),
                                  binding->counted.constant)
                   : NONE;
      value = crossing->counted;
    } else if (span_has(binding->arguments, value)) {
      if ((value = input_for(binding, value)) == NONE)
        return NONE;
    } else if (position_of(s, value) >= binding->defined_from) {
      break;
    }
  }
  value = skip_arguments(s, value);
  if (level == r->crossed && is_visible(s, value, op_of_site(s, r->site)))
    return value;
  const struct value *v = value_at(s, value);
  return !v->is_argument && v->owner != NONE &&
                 may_copy(s, v->owner, r->may_trap) && stays_affine(r, value)
             ? copy_op(r, v->owner, level, NONE)
             : NONE;
}

// NOLINTEND(misc-no-recursion)

uint32_t copy_access(struct tracer *t, uint32_t op, uint32_t data,
                     struct site site, uint32_t crossed, bool is_speculative) {
  if (site.kind == ON_EDGE && !additions_can_split(t->a, t->s, site.at))
    return NONE;
  struct recomputation r = {t, site, crossed, op, !is_speculative, MOST_COPIES};
  uint32_t ref = copy_op(&r, op, 0, data);
  if (ref != NONE)
    addition_at(t->a, t->s, ref)->is_speculative = is_speculative;
  return ref;
}

static uint32_t find_constant(const struct tracer *t, MlirType type) {
  TABLE_EACH (&t->constants, hash_pointer(type.ptr), op)
    if (type_of(t->s, op_at(t->s, op)->first_result).ptr == type.ptr)
      return op;
  return NONE;
}

/// Notes the first constant of each type.
static void list_constants(struct tracer *t) {
  const struct snapshot *s = t->s;
  t->has_listed_constants = true;
  for (uint32_t op = 1; op < s->ops.count; op++) {
    if (!(op_at(s, op)->flags & OP_CONSTANT) || !may_copy(s, op, false))
      continue;
    MlirType type = type_of(s, op_at(s, op)->first_result);
    if (find_constant(t, type) == NONE)
      s->derived->out_of_memory |=
          !table_insert(&t->constants, hash_pointer(type.ptr), op);
  }
}

uint32_t any_value(struct tracer *t, uint32_t op, struct site site) {
  const struct snapshot *s = t->s;
  const struct access *access = access_at(s, exact_effect_of(s, op)->access);
  if (t->needs_stores || is_visible(s, access->data, op_of_site(s, site)))
    return access->data;
  if (site.kind == ON_EDGE && !additions_can_split(t->a, s, site.at))
    return NONE;
  uint32_t ref = add_constant(t, op, site, access->type, 0);
  if (ref != NONE)
    return ref;
  if (!t->has_listed_constants)
    list_constants(t);
  uint32_t constant = find_constant(t, access->type);
  return constant == NONE ? NONE
                          : additions_add(t->a, s,
                                          (struct addition){ADD_COPY, constant,
                                                            access->type, site},
                                          0);
}

static bool is_mask_of(MlirType mask, MlirType data) {
  if (!mlirTypeIsAVector(mask))
    return bridge_integer_width(mask) == 1;
  intptr_t rank = mlirShapedTypeGetRank(mask);
  bool fits = mlirTypeIsAVector(data) && mlirShapedTypeGetRank(data) == rank &&
              bridge_integer_width(mlirShapedTypeGetElementType(mask)) == 1;
  for (intptr_t i = 0; fits && i < rank; i++)
    fits = mlirShapedTypeGetDimSize(mask, i) ==
               mlirShapedTypeGetDimSize(data, i) &&
           mlirVectorTypeIsDimScalable(mask, i) ==
               mlirVectorTypeIsDimScalable(data, i);
  return fits;
}

uint32_t value_for_load(struct tracer *t, uint32_t load, uint32_t ref) {
  const struct snapshot *s = t->s;
  const struct access *access = access_at(s, exact_effect_of(s, load)->access);
  struct site site = {AT_OP, load};
  if (ref == NONE || access->fallback == NONE)
    return ref;
  if (type_of(s, access->fallback).ptr != access->type.ptr ||
      !is_mask_of(type_of(s, access->mask), access->type) ||
      !may_use_arithmetic(s, load, site, access->type))
    return NONE;
  uint32_t select = additions_add(
      t->a, s, (struct addition){ADD_SELECT, load, access->type, site}, 3);
  if (select != NONE) {
    struct input *inputs = t->a->inputs.items + t->a->inputs.count - 3;
    inputs[0].ref = access->mask;
    inputs[1].ref = ref;
    inputs[2].ref = access->fallback;
  }
  return select;
}
