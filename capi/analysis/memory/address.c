#include "analysis/memory/address.h"

#include <inttypes.h>

/// Offsets that differ by this much may be one place where pointers are narrow.
#define FAR ((int64_t)1 << 31)

static bool is_offset(const struct address *a) {
  return a->step == STEP_BYTES || a->step == STEP_ELEMENTS;
}

static bool is_of_value(const struct address *a) {
  return a->step == STEP_ANCHOR || a->step == STEP_SYMBOL ||
         a->step == STEP_VIEW;
}

static uint32_t later_of(uint32_t a, uint32_t b) { return a > b ? a : b; }

//===----------------------------------------------------------------------===//
// Making addresses
//===----------------------------------------------------------------------===//

static uint32_t hash_step(const struct address *step) {
  return hash_word(hash_word(step->key + step->step,
                             (uint64_t)step->parent << 32 | step->sum.terms),
                   step->sum.constant ^ (uint64_t)step->extent << 40);
}

static bool are_equal_steps(const struct address *a, const struct address *b) {
  return a->parent == b->parent && a->step == b->step && a->key == b->key &&
         a->sum.terms == b->sum.terms && a->sum.constant == b->sum.constant &&
         a->extent == b->extent;
}

/// A step with no parent is made once, by the one who keeps its number.
static uint32_t find_step(const struct snapshot *s,
                          const struct address *step) {
  uint32_t first =
      step->parent == NONE ? NONE : address_at(s, step->parent)->first_child;
  if (first == NONE || are_equal_steps(address_at(s, first), step))
    return first;
  TABLE_EACH (&s->derived->address_numbers, hash_step(step), i)
    if (are_equal_steps(address_at(s, i), step))
      return i;
  return NONE;
}

static uint32_t add_new_step(const struct snapshot *s, struct address step) {
  struct derived *d = s->derived;
  uint32_t number = step.anchor = step.base = d->addresses.count;
  step.position = step.step == STEP_ANCHOR || step.step == STEP_VIEW
                      ? position_of(s, step.key)
                      : position_of_terms(s, step.sum.terms);
  step.depth = 0;
  step.first_child = NONE;
  if (step.parent != NONE) {
    const struct address *parent = address_at(s, step.parent);
    step.anchor = parent->anchor;
    step.position = later_of(step.position, parent->position);
    step.depth = parent->depth + 1;
    if (!is_offset(&step) && !is_of_value(&step))
      step.base = parent->base;
  }
  d->out_of_memory = !VECTOR_PUSH(&d->addresses, step);
  if (!d->out_of_memory && step.parent != NONE) {
    uint32_t *first = &d->addresses.items[step.parent].first_child;
    if (*first == NONE)
      *first = number;
    else
      d->out_of_memory =
          !table_insert(&d->address_numbers, hash_step(&step), number);
  }
  return d->out_of_memory ? NONE : number;
}

uint32_t address_step(const struct snapshot *s, struct address step) {
  if (s->derived->out_of_memory)
    return NONE;
  if (is_of_value(&step))
    step.sum = constant_sum(0);
  uint32_t found = find_step(s, &step);
  if (found == NONE)
    return add_new_step(s, step);
  struct sum *known = &s->derived->addresses.items[found].sum;
  known->may_wrap |= step.sum.may_wrap;
  known->has_cancelled |= step.sum.has_cancelled;
  return found;
}

/// For a base.
static uint64_t type_key(const struct snapshot *s, const struct address *a) {
  return is_offset(a) ? a->key : (uintptr_t)type_of(s, a->key).ptr;
}

static uint32_t add_offset(const struct snapshot *s, struct address step) {
  if (step.parent == NONE)
    return NONE;
  struct address parent = *address_at(s, step.parent);
  if (parent.step == step.step &&
      (step.step == STEP_BYTES || parent.key == step.key) &&
      sum_add(s, &step.sum, parent.sum, 1))
    step.parent = parent.parent;
  struct address *origin = &s->derived->addresses.items[step.parent];
  origin->sum.has_cancelled |=
      step.sum.has_cancelled && step.sum.terms == NONE && !step.sum.constant;
  return step.sum.terms == NONE && !step.sum.constant && is_of_value(origin) &&
                 type_key(s, origin) == step.key
             ? step.parent
             : address_step(s, step);
}

uint32_t address_offset(const struct snapshot *s, uint32_t parent,
                        enum step unit, struct sum sum, MlirType type) {
  return add_offset(s, (struct address){.step = unit,
                                        .parent = parent,
                                        .sum = sum,
                                        .key = (uintptr_t)type.ptr});
}

uint32_t address_of(const struct snapshot *s, uint32_t value) {
  struct value *v = value_at(s, skip_arguments(s, value));
  if (v->address == NONE)
    v->address = address_step(s, (struct address){.step = STEP_ANCHOR,
                                                  .parent = NONE,
                                                  .key = v - s->values.items});
  return v->address;
}

// NOLINTBEGIN(misc-no-recursion): as deep as a path, which has a limit

uint32_t address_bind(const struct snapshot *s, uint32_t address,
                      const struct binding *binding) {
  if (address == NONE)
    return NONE;
  struct address step = *address_at(s, address);
  if (step.step == STEP_SYMBOL ||
      (!s->changes && step.position < binding->defined_from))
    return address;
  if (is_of_value(&step)) {
    uint32_t value = step.key;
    if (span_has(binding->arguments, value))
      value = input_for(binding, value);
    else if (binding->defined_from &&
             position_of(s, value) >= binding->defined_from)
      return NONE;
    if (value == NONE)
      return NONE;
    value = resolve(s, value);
    return value == step.key ? address : address_of(s, value);
  }
  uint32_t parent = address_bind(s, step.parent, binding);
  struct sum old = step.sum;
  if (parent == NONE || !sum_bind(s, &step.sum, binding, false))
    return NONE;
  if (parent == step.parent && old.terms == step.sum.terms &&
      old.constant == step.sum.constant)
    return address;
  enum { MOST_STEPS = 256 };
  if (address_at(s, parent)->depth > MOST_STEPS)
    return NONE;
  step.parent = parent;
  return is_offset(&step) ? add_offset(s, step) : address_step(s, step);
}

/// Keeps of a constant only what does not tell two whole extents apart.
static int64_t reduce(int64_t constant, uint32_t extent) {
  return extent && constant > -FAR / 2 && constant < FAR / 2
             ? (constant % extent + extent) % extent
             : constant;
}

static uint32_t family_of_subscripts(const struct snapshot *s,
                                     uint32_t address) {
  struct address step = *address_at(s, address);
  if (step.base == address)
    return address;
  uint32_t parent = family_of_subscripts(s, step.parent);
  int64_t constant = step.step == STEP_SUBSCRIPT
                         ? reduce(step.sum.constant, step.extent)
                         : step.sum.constant;
  if (parent == step.parent && constant == step.sum.constant)
    return address;
  step.parent = parent;
  step.sum.constant = constant;
  return address_step(s, step);
}

// NOLINTEND(misc-no-recursion)

/// Whether the test holds for a value that the address depends on.
static bool any_value_of(const struct snapshot *s, uint32_t address,
                         bool (*test)(const void *user, uint32_t value),
                         const void *user) {
  for (; address != NONE; address = address_at(s, address)->parent) {
    const struct address *step = address_at(s, address);
    if (is_of_value(step) && test(user, step->key))
      return true;
    for (uint32_t at = step->sum.terms; at != NONE; at = term_at(s, at)->rest)
      if (test(user, term_at(s, at)->value))
        return true;
  }
  return false;
}

static bool is_among(const void *values, uint32_t value) {
  return span_has(*(const struct span *)values, value);
}

bool has_any_of(const struct snapshot *s, uint32_t address,
                struct span values) {
  return any_value_of(s, address, is_among, &values);
}

static bool is_merged(const void *s, uint32_t value) {
  return value_at(s, value)->is_argument &&
         !value_at(s, value)->is_undeclared_name;
}

bool has_merged_value(const struct snapshot *s, uint32_t address) {
  return any_value_of(s, address, is_merged, s);
}

void effect_place(const struct snapshot *s, struct effect *effect,
                  uint32_t address) {
  effect->address = address;
  effect->family = NONE;
  if (address == NONE || effect->access == NONE ||
      access_at(s, effect->access)->is_scattered)
    return;
  struct address step = *address_at(s, address);
  if (step.base != address) {
    effect->family = family_of_subscripts(s, address);
  } else if (effect->size && step.step != STEP_ELEMENTS) {
    step.key = type_key(s, &step);
    step.parent = step.step == STEP_BYTES ? step.parent : address;
    step.step = STEP_BYTES;
    step.extent = effect->size;
    step.sum.constant = reduce(step.sum.constant, step.extent);
    effect->family = address_step(s, step);
  }
}

uint32_t address_position(const struct snapshot *s,
                          const struct effect *effect) {
  uint32_t last = effect->address == NONE
                      ? position_of(s, effect->value)
                      : address_at(s, effect->address)->position;
  uint32_t mask =
      effect->access == NONE ? NONE : access_at(s, effect->access)->mask;
  return mask == NONE ? last : later_of(last, position_of(s, mask));
}

//===----------------------------------------------------------------------===//
// Comparing addresses
//===----------------------------------------------------------------------===//

static uint64_t gcd(uint64_t a, uint64_t b) {
  while (b) {
    uint64_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

/// What the difference of two lists of terms is a multiple of; 0 if it is zero.
static uint64_t period_of(const struct snapshot *s, uint32_t a, uint32_t b,
                          uint32_t same_before) {
  uint64_t period = 0;
  while (period != 1 &&
         (a != b || (a != NONE && position_of_terms(s, a) >= same_before))) {
    uint32_t x = a == NONE ? NONE : key_of_term(term_at(s, a));
    uint32_t y = b == NONE ? NONE : key_of_term(term_at(s, b));
    int64_t left = x <= y ? term_at(s, a)->factor : 0;
    int64_t right = y <= x ? term_at(s, b)->factor : 0;
    if (x == y && position_of(s, term_at(s, a)->value) < same_before)
      period = gcd(period, left > right ? (uint64_t)left - right
                                        : (uint64_t)right - left);
    else
      period = gcd(period, gcd(imaxabs(left), imaxabs(right)));
    a = x <= y ? term_at(s, a)->rest : a;
    b = y <= x ? term_at(s, b)->rest : b;
  }
  return period;
}

/// For the `m` numbers from `a` on, and the `n` from `b` on.
static bool ranges_are_apart(const struct snapshot *s, struct sum a, int64_t m,
                             struct sum b, int64_t n, uint32_t same_before) {
  int64_t distance;
  if (!m || !n || __builtin_sub_overflow(b.constant, a.constant, &distance) ||
      !distance || distance >= FAR || distance <= -FAR)
    return false;
  uint64_t period = period_of(s, a.terms, b.terms, same_before);
  if (!period)
    return distance >= m || -distance >= n;
  // Only a power of two divides what wrapping adds.
  if (a.may_wrap || b.may_wrap)
    period &= -period;
  if (period > FAR)
    return false;
  int64_t step = (int64_t)period, rest = (distance % step + step) % step;
  return rest >= m && step - rest >= n;
}

static bool is_same_step(const struct snapshot *s, const struct address *a,
                         const struct address *b, uint32_t same_before) {
  return a->key == b->key && a->sum.terms == b->sum.terms &&
         a->sum.constant == b->sum.constant &&
         (a->sum.terms == NONE ||
          position_of_terms(s, a->sum.terms) < same_before);
}

/// For two paths with one base. They are apart if they have different
/// subscripts at a point up to which they mean the same by subscripts.
static bool subscripts_are_apart(const struct snapshot *s,
                                 const struct address *a,
                                 const struct address *b,
                                 uint32_t same_before) {
  const struct address *base = address_at(s, a->base);
  while (a->depth > b->depth)
    a = address_at(s, a->parent);
  while (b->depth > a->depth)
    b = address_at(s, b->parent);
  bool apart = false;
  for (; a != base && (a != b || a->position >= same_before);
       a = address_at(s, a->parent), b = address_at(s, b->parent))
    if (a->step == STEP_SUBSCRIPT && b->step == STEP_SUBSCRIPT)
      apart = apart || ranges_are_apart(s, a->sum, a->extent, b->sum, b->extent,
                                        same_before);
    else if (a->step != b->step || !is_same_step(s, a, b, same_before))
      apart = false;
  return apart && base->position < same_before;
}

static bool have_one_type(const struct snapshot *s, const struct effect *a,
                          const struct effect *b) {
  return a->access != NONE && b->access != NONE &&
         access_at(s, a->access)->type.ptr == access_at(s, b->access)->type.ptr;
}

/// Two addresses as offsets from one place.
struct offsets {
  struct sum a, b;
  enum step unit;
  uint32_t origin;
};

static bool find_offsets(const struct snapshot *s, uint32_t a, uint32_t b,
                         struct offsets *found) {
  const struct address *x = address_at(s, a), *y = address_at(s, b);
  struct sum zero = constant_sum(0);
  if (is_offset(x) && x->step == y->step && x->parent == y->parent)
    *found = (struct offsets){x->sum, y->sum, x->step, x->parent};
  else if (is_offset(x) && x->parent == b)
    *found = (struct offsets){x->sum, zero, x->step, b};
  else if (is_offset(y) && y->parent == a)
    *found = (struct offsets){zero, y->sum, y->step, a};
  else if (a == b)
    *found = (struct offsets){zero, zero, STEP_BYTES, a};
  else
    return false;
  return true;
}

static bool offsets_are_apart(const struct snapshot *s, const struct effect *a,
                              const struct effect *b, uint32_t same_before) {
  struct offsets o;
  if (!find_offsets(s, a->address, b->address, &o) ||
      address_at(s, o.origin)->position >= same_before)
    return false;
  if (o.unit == STEP_BYTES)
    return ranges_are_apart(s, o.a, a->size, o.b, b->size, same_before);
  return have_one_type(s, a, b) && access_at(s, a->access)->is_single &&
         access_at(s, b->access)->is_single &&
         ranges_are_apart(s, o.a, 1, o.b, 1, same_before);
}

static bool are_distinct_results(const struct snapshot *s,
                                 const struct address *a,
                                 const struct address *b,
                                 uint32_t same_before) {
  if (a->step != STEP_ANCHOR || b->step != STEP_ANCHOR)
    return false;
  const struct value *x = value_at(s, a->key), *y = value_at(s, b->key);
  return x->is_distinct && y->is_distinct && x->owner == y->owner &&
         x->owner < same_before;
}

static bool paths_are_apart(const struct snapshot *s, uint32_t a, uint32_t b,
                            uint32_t same_before) {
  return a != NONE && b != NONE &&
         address_at(s, a)->base == address_at(s, b)->base &&
         subscripts_are_apart(s, address_at(s, a), address_at(s, b),
                              same_before);
}

bool are_apart(const struct snapshot *s, const struct effect *a,
               const struct effect *b, uint32_t same_before) {
  if (a->address == NONE || b->address == NONE)
    return false;
  const struct address *x = address_at(s, a->address);
  const struct address *y = address_at(s, b->address);
  if (x->anchor != y->anchor)
    return are_distinct_results(s, address_at(s, x->anchor),
                                address_at(s, y->anchor), same_before);
  return paths_are_apart(s, a->address, b->address, same_before) ||
         offsets_are_apart(s, a, b, same_before) ||
         paths_are_apart(s, a->window, b->address, same_before) ||
         paths_are_apart(s, a->address, b->window, same_before) ||
         paths_are_apart(s, a->window, b->window, same_before);
}

static bool is_within(const struct snapshot *s, uint32_t inner,
                      uint32_t outer) {
  while (inner != outer && inner != NONE && address_at(s, inner)->base != inner)
    inner = address_at(s, inner)->parent;
  return inner == outer;
}

bool covers(const struct snapshot *s, const struct effect *whole,
            const struct effect *write) {
  if (write->address == NONE || whole->resource != write->resource)
    return false;
  if (!whole->size)
    return (is_within(s, write->address, whole->address) ||
            is_within(s, write->window, whole->address)) &&
           // A write through a bare pointer may be wider than its object.
           (write->address != whole->address ||
            type_of(s, write->value).ptr == type_of(s, whole->value).ptr);
  struct offsets o;
  int64_t distance;
  return write->size && find_offsets(s, whole->address, write->address, &o) &&
         o.unit == STEP_BYTES && o.a.terms == o.b.terms &&
         !__builtin_sub_overflow(o.b.constant, o.a.constant, &distance) &&
         distance >= 0 && distance <= (int64_t)whole->size - write->size;
}
