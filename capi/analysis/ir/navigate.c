// Finding ops and regions in a snapshot.

#include "analysis/ir/loops.h"

#include "support/search.h"

uint32_t snapshot_find_op(const struct snapshot *s, MlirOperation op) {
  TABLE_EACH (&s->op_numbers, hash_pointer(op.ptr), i)
    if (op_at(s, i)->handle.ptr == op.ptr)
      return i;
  return NONE;
}

uint32_t region_at_depth(const struct snapshot *s, uint32_t region,
                         uint32_t depth) {
  for (const struct region *r; (r = region_at(s, region))->depth > depth;)
    region = region_at(s, r->jump)->depth >= depth ? r->jump : r->parent;
  return region;
}

uint32_t ancestor_at_depth(const struct snapshot *s, uint32_t op,
                           uint32_t depth) {
  uint32_t region = region_of(s, op);
  return region_at(s, region)->depth <= depth
             ? op
             : region_at(s, region_at_depth(s, region, depth + 1))->op;
}

static uint32_t first_listed(const uint32_t *list, size_t count,
                             struct span ops) {
  uint32_t at = lower_bound(list, 0, count, ops.first);
  return at < count && list[at] < ops.end ? list[at] : NONE;
}

uint32_t first_jump(const struct snapshot *s, struct span ops) {
  return first_listed(s->jumps.items, s->jumps.count, ops);
}

uint32_t first_throw(const struct snapshot *s, struct span ops) {
  return first_listed(s->throws.items, s->throws.count, ops);
}

uint32_t first_stop(const struct snapshot *s, struct span ops) {
  return first_listed(s->stops.items, s->stops.count, ops);
}

uint32_t first_that_does(const struct snapshot *s, uint32_t op, uint32_t does) {
  for (uint32_t at = op; at < op_at(s, op)->end;) {
    if (op_at(s, at)->own & does)
      return at;
    at = op_at(s, at)->all & does ? at + 1 : op_at(s, at)->end;
  }
  return op;
}

bool climb_to_meet(const struct snapshot *s, uint32_t *a, uint32_t *b) {
  *a = ancestor_at_depth(s, *a, region_at(s, region_of(s, *b))->depth);
  *b = ancestor_at_depth(s, *b, region_at(s, region_of(s, *a))->depth);
  while (parent_of(s, *a) != parent_of(s, *b)) {
    *a = parent_of(s, *a);
    *b = parent_of(s, *b);
  }
  return region_of(s, *a) == region_of(s, *b);
}

bool is_visible(const struct snapshot *s, uint32_t value, uint32_t op) {
  const struct value *v = value_at(s, value);
  if (v->owner == NONE || !v->is_argument)
    return v->owner == NONE ||
           (v->owner && span_has(dominated_by(s, v->owner), op));
  const struct block *block = block_at(s, v->owner);
  return block->ops.first <= op &&
         op < block_at(s, block->last_dominated)->ops.end;
}

uint32_t skip_arguments(const struct snapshot *s, uint32_t value) {
  enum { MOST_STEPS = 8 };
  for (int i = 0; i < MOST_STEPS && value_at(s, value)->is_argument; i++) {
    uint32_t block = value_at(s, value)->owner;
    const struct edge *edge = only_entry(s, block);
    if (!edge || edge->first_operand == NONE)
      break;
    value = operand_of(s, block_at(s, edge->from)->last,
                       edge->first_operand + value -
                           block_at(s, block)->arguments.first);
  }
  return value;
}
