// Finding ops and regions in a snapshot.

#include "analysis/ir/control.h"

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

uint32_t first_jump(const struct snapshot *s, struct span ops) {
  uint32_t at = lower_bound(s->jumps.items, 0, s->jumps.count, ops.first);
  return at < s->jumps.count && s->jumps.items[at] < ops.end
             ? s->jumps.items[at]
             : NONE;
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
