#include "analysis/legal/reuse.h"

#include "analysis/memory/locations.h"
#include "analysis/memory/paths.h"
#include "interfaces/arithmetic.h"

/// So many of the first and of the last nested ops go into a hash, which keeps
/// hashing a deep nest linear.
enum { HASHED_OPS = 16 };

bool is_plain_load(const struct snapshot *s, uint32_t op) {
  const struct effect *load = exact_effect_of(s, op);
  return load && load->does == DOES_READ && span_size(effects_of(s, op)) == 1 &&
         !access_at(s, load->access)->is_scattered &&
         access_at(s, load->access)->fallback == NONE;
}

bool only_stores(const struct snapshot *s, uint32_t op) {
  const struct effect *store = exact_effect_of(s, op);
  if (!store || store->does != DOES_WRITE)
    return false;
  SPAN_EACH (effects_of(s, op), i)
    if (effect_at(s, i) != store &&
        may_overlap(s, store, effect_at(s, i), AT_ANY_TIME))
      return false;
  return true;
}

bool is_plain_store(const struct snapshot *s, uint32_t op) {
  return only_stores(s, op) &&
         !access_at(s, exact_effect_of(s, op)->access)->is_scattered;
}

static bool is_plain_access(const struct snapshot *s, uint32_t op) {
  return is_plain_load(s, op) || is_plain_store(s, op);
}

uint32_t value_offered(const struct snapshot *s, uint32_t earlier,
                       uint32_t index) {
  return is_plain_access(s, earlier)
             ? access_at(s, exact_effect_of(s, earlier)->access)->data
             : op_at(s, earlier)->first_result + index;
}

//===----------------------------------------------------------------------===//
// Equality
//===----------------------------------------------------------------------===//

/// An operand of an op in `root`. A value from inside `root` is known by where
/// it is defined there, as it was before any replacement.
static uint64_t operand_key(const struct snapshot *s, uint32_t root,
                            uint32_t place) {
  uint32_t number = s->operands.items[place];
  const struct op *op = op_at(s, root);
  if (op->end == root + 1)
    return resolve(s, number);
  const struct value *value = value_at(s, number);
  uint32_t position = position_of(s, number);
  if (position <= root || position >= op->end)
    return resolve(s, number);
  uint32_t first = value->is_argument
                       ? block_at(s, value->owner)->arguments.first
                       : op_at(s, value->owner)->first_result;
  return (uint64_t)(position - root) << 33 |
         (uint64_t)value->is_argument << 32 | (number - first);
}

static bool commutes(const struct snapshot *s, uint32_t op) {
  return (name_of(s, op)->traits & OpfxTraitCommutative) &&
         span_size(operands_of(s, op)) == 2;
}

static uint64_t hash_op(const struct snapshot *s, uint32_t root, uint32_t op,
                        uint64_t hash) {
  hash = hash_word(hash + op_at(s, op)->name,
                   bridge_op_hash_attributes(op_at(s, op)->handle));
  struct span operands = operands_of(s, op), results = results_of(s, op);
  SPAN_EACH (results, result)
    hash = hash_word(hash, (uintptr_t)type_of(s, result).ptr);
  if (commutes(s, op))
    return hash_word(hash, operand_key(s, root, operands.first)) +
           hash_word(hash, operand_key(s, root, operands.first + 1));
  SPAN_EACH (operands, i)
    hash = hash_word(hash, operand_key(s, root, i));
  return hash;
}

uint32_t hash_expression(const struct snapshot *s, uint32_t op) {
  uint32_t scope = region_at(s, region_of(s, op))->scope;
  if (is_plain_access(s, op))
    return hash_word(hash_location(location_of(s, exact_effect_of(s, op))),
                     scope);
  uint32_t end = op_at(s, op)->end;
  uint64_t hash = hash_word(0, (uint64_t)scope << 32 | (end - op));
  for (uint32_t at = op; at < end; at++) {
    if (at == op + HASHED_OPS && end - at > HASHED_OPS)
      at = end - HASHED_OPS;
    hash = hash_op(s, op, at, hash);
  }
  return hash;
}

static bool same_types(const struct snapshot *s, struct span a, struct span b) {
  if (span_size(a) != span_size(b))
    return false;
  for (uint32_t i = 0; i < span_size(a); i++)
    if (type_of(s, a.first + i).ptr != type_of(s, b.first + i).ptr)
      return false;
  return true;
}

/// For the ops at `offset` in `a` and in `b`.
static bool same_operands(const struct snapshot *s, uint32_t a, uint32_t b,
                          uint32_t offset) {
  struct span x = operands_of(s, a + offset), y = operands_of(s, b + offset);
  if (span_size(x) != span_size(y))
    return false;
  if (commutes(s, a + offset) &&
      operand_key(s, a, x.first) == operand_key(s, b, y.first + 1) &&
      operand_key(s, a, x.first + 1) == operand_key(s, b, y.first))
    return true;
  for (uint32_t i = 0; i < span_size(x); i++)
    if (operand_key(s, a, x.first + i) != operand_key(s, b, y.first + i))
      return false;
  return true;
}

static bool same_blocks(const struct snapshot *s, const struct region *a,
                        const struct region *b) {
  if (span_size(a->blocks) != span_size(b->blocks))
    return false;
  for (uint32_t i = 0; i < span_size(a->blocks); i++) {
    const struct block *x = block_at(s, a->blocks.first + i);
    const struct block *y = block_at(s, b->blocks.first + i);
    if (span_size(x->ops) != span_size(y->ops) ||
        span_size(x->successors) != span_size(y->successors) ||
        !same_types(s, x->arguments, y->arguments))
      return false;
    for (uint32_t k = 0; k < span_size(x->successors); k++)
      if (edge_at(s, x->successors.first + k)->to - a->blocks.first !=
          edge_at(s, y->successors.first + k)->to - b->blocks.first)
        return false;
  }
  return true;
}

static bool same_regions(const struct snapshot *s, uint32_t a, uint32_t b) {
  struct span x = regions_of(s, a), y = regions_of(s, b);
  if (span_size(x) != span_size(y))
    return false;
  for (uint32_t i = 0; i < span_size(x); i++)
    if (!same_blocks(s, region_at(s, x.first + i), region_at(s, y.first + i)))
      return false;
  return true;
}

bool are_equivalent(const struct snapshot *s, uint32_t a, uint32_t b) {
  if (region_at(s, region_of(s, a))->scope !=
          region_at(s, region_of(s, b))->scope ||
      is_plain_access(s, a) != is_plain_access(s, b))
    return false;
  if (is_plain_access(s, a))
    return is_same_location(location_of(s, exact_effect_of(s, a)),
                            location_of(s, exact_effect_of(s, b)));
  uint32_t size = span_size(extent_of(s, a));
  if (size != span_size(extent_of(s, b)))
    return false;
  for (uint32_t i = 0; i < size; i++)
    if (op_at(s, a + i)->name != op_at(s, b + i)->name ||
        !same_operands(s, a, b, i) ||
        !same_types(s, results_of(s, a + i), results_of(s, b + i)) ||
        !same_regions(s, a + i, b + i) ||
        !bridge_ops_same_attributes(op_at(s, a + i)->handle,
                                    op_at(s, b + i)->handle))
      return false;
  return true;
}

//===----------------------------------------------------------------------===//
// Legality
//===----------------------------------------------------------------------===//

struct reuse_walk {
  struct walk walk;
  uint32_t earlier;
  const struct effect *reads;
  size_t count;
  struct verdict verdict;
};

static uint32_t next_stop(struct walk *walk, uint32_t from,
                          enum staleness staleness) {
  (void)staleness;
  uint32_t earlier = ((struct reuse_walk *)walk)->earlier;
  return earlier < from ? earlier : NONE;
}

static bool may_cross(struct walk *walk, struct span ops,
                      enum staleness staleness) {
  (void)staleness;
  struct reuse_walk *reuse = (struct reuse_walk *)walk;
  reuse->verdict = reads_survive(walk->s, reuse->reads, reuse->count, ops);
  return is_legal(reuse->verdict);
}

/// A value that dominates `earlier` cannot be defined anew on a path from there
/// to `op`, so it is the same for all the effects on the way.
struct verdict is_unchanged(const struct snapshot *s,
                            const struct effect *reads, size_t count,
                            uint32_t earlier, uint32_t op) {
  const struct region *region = region_at(s, region_of(s, op));
  const struct region *domain = region_at(s, region->domain);
  if (region->domain != region_at(s, region_of(s, earlier))->domain)
    return refuse(domain->order == ORDER_GRAPH ? REASON_GRAPH_REGION
                                               : REASON_NOT_SEQUENTIAL,
                  domain->op);
  if (region->order == ORDER_GRAPH)
    return refuse(REASON_GRAPH_REGION, region->op);
  // If nothing in the region changes what is read, its order does not matter.
  if (region->order == ORDER_UNKNOWN)
    return is_legal(reads_survive(s, reads, count, region->ops))
               ? LEGAL
               : refuse(REASON_GRAPH_REGION, region->op);

  struct reuse_walk reuse = {{.s = s,
                              .direction = BACKWARD,
                              .next_stop = next_stop,
                              .may_cross = may_cross,
                              .lifetime = {0, NONE}},
                             earlier,
                             reads,
                             count,
                             LEGAL};
  enum walk_result result = walk_all_paths(&reuse.walk, op);
  return result == WALK_CLEAR     ? LEGAL
         : result == WALK_BLOCKED ? reuse.verdict
                                  : refuse(REASON_BUDGET, NONE);
}

/// The op around `op`, and not around `earlier`, inside which `earlier` cannot
/// stand for it; or NONE. A kernel has its own thread ids, and an affine scope
/// its own rule for which sizes are symbols.
static uint32_t foreign_scope(const struct snapshot *s, uint32_t op,
                              uint32_t earlier) {
  const struct region *region = region_at(s, region_of(s, op));
  if (op_at(s, op)->all & DOES_DEPEND_ON_THREAD)
    return region->domain == region_at(s, region_of(s, earlier))->domain
               ? NONE
               : region_at(s, region->domain)->op;
  bool is_size = op_at(s, op)->flags & OP_INSPECTS;
  if (!is_size &&
      (span_size(operands_of(s, op)) || (op_at(s, op)->flags & OP_CONSTANT)))
    return NONE;
  for (region = region_at(s, region->domain); !span_has(region->ops, earlier);
       region = region_at(s, region_at(s, region->parent)->domain))
    if (is_size ? name_of(s, region->op)->traits & OpfxTraitAffineScope
                : region->is_kernel)
      return region->op;
  return NONE;
}

/// Whether a user of the load would stop verifying, were it given the value
/// that `earlier` offers. The program is valid if that user never runs.
static bool breaks_a_user(const struct snapshot *s, uint32_t load,
                          uint32_t earlier) {
  const struct value *loaded = value_at(s, op_at(s, load)->first_result);
  const struct value *offered =
      value_at(s, resolve(s, value_offered(s, earlier, 0)));
  int64_t constant;
  if (offered->is_argument ||
      (offered->owner != NONE &&
       !(op_at(s, offered->owner)->flags & OP_CONSTANT)))
    return false;
  return loaded->must_be_dynamic ||
         (loaded->must_be_positive &&
          integer_constant(offered->handle, &constant) && constant <= 0);
}

struct verdict may_reuse(const struct snapshot *s, uint32_t op,
                         uint32_t earlier) {
  if (is_plain_load(s, op) && breaks_a_user(s, op, earlier))
    return refuse(REASON_MUST_STAY, op);
  if (op_at(s, op)->block != op_at(s, earlier)->block) {
    uint32_t convergent = op_at(s, op)->all & DOES_CONVERGE ? op : earlier;
    if (op_at(s, convergent)->all & DOES_CONVERGE)
      return refuse(REASON_CONVERGENT,
                    first_that_does(s, convergent, DOES_CONVERGE));
    uint32_t scope = foreign_scope(s, op, earlier);
    if (scope != NONE)
      return refuse(REASON_NOT_SEQUENTIAL, scope);
  }
  if (is_plain_access(s, op)) {
    // The earlier access may be the one whose buffer is known.
    const struct effect *own = exact_effect_of(s, op);
    struct effect read = as_planned(s, kind_of(s, own) == BUFFER_POINTEE
                                           ? exact_effect_of(s, earlier)
                                           : own);
    return is_unchanged(s, &read, 1, earlier, op);
  }
  struct span reads = effects_in(s, extent_of(s, op));
  return op_at(s, op)->all & DOES_READ
             ? is_unchanged(s, effect_at(s, reads.first), span_size(reads),
                            earlier, op)
             : LEGAL;
}
