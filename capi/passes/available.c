// The sweep that opfx-cse and opfx-forward share. It keeps, for each set of
// twins, the nearest that dominates the op at hand.

#include "analysis/legal/reuse.h"
#include "passes/plan.h"

/// Ops with regions that look alike to the hash are compared only so often.
enum { MOST_COMPARISONS = 8 };

/// An op in the table, and the twin that it hides there or NONE.
struct shown {
  uint32_t op, hash, hidden;
};

struct available {
  struct plan *plan;
  struct table table;
  /// Innermost last. An op that dominates the rest of the root is not here.
  VECTOR(struct shown) stack;
};

static void hide_those_not_over(struct available *a, uint32_t op) {
  while (a->stack.count) {
    struct shown last = a->stack.items[a->stack.count - 1];
    if (op < dominated_by(a->plan->s, last.op).end)
      return;
    a->stack.count--;
    table_remove(&a->table, last.hash, last.op);
    if (last.hidden != NONE)
      table_insert(&a->table, last.hash, last.hidden);
  }
}

static bool show(struct available *a, struct shown shown) {
  const struct snapshot *s = a->plan->s;
  if (shown.hidden != NONE)
    table_remove(&a->table, shown.hash, shown.hidden);
  bool lasts = dominated_by(s, shown.op).end == s->ops.count;
  return table_insert(&a->table, shown.hash, shown.op) &&
         (lasts || VECTOR_PUSH(&a->stack, shown));
}

static void replace(struct plan *plan, uint32_t op, uint32_t twin,
                    enum pass pass) {
  const struct snapshot *s = plan->s;
  struct span results = results_of(s, op);
  SPAN_EACH (results, result)
    plan->changes.replacements[result] =
        1 + resolve(s, value_offered(s, twin, result - results.first));
  plan_erase(plan, op, pass);
}

static bool visit(struct available *a, uint32_t op, bool merge, bool forward) {
  struct plan *plan = a->plan;
  const struct snapshot *s = plan->s;
  prefetch_ahead(s, op);
  bool is_store = forward && is_plain_store(s, op);
  if (!block_at(s, op_at(s, op)->block)->reachable ||
      !(is_store ||
        (results_of(s, op).first < results_of(s, op).end &&
         is_legal(may_move(s, op)) && (merge || is_plain_load(s, op)))))
    return true;

  hide_those_not_over(a, op);
  uint32_t hash = hash_expression(s, op), twin = NONE, compared = 0;
  TABLE_EACH (&a->table, hash, candidate) {
    if (are_equivalent(s, op, candidate)) {
      twin = candidate;
      break;
    }
    if (++compared == MOST_COMPARISONS && op_at(s, op)->end > op + 1)
      return true;
  }
  if (twin != NONE && !is_store) {
    bool stored = op_at(s, twin)->own & DOES_WRITE;
    if (plan_allows(plan, stored ? CHANGE_FORWARD : CHANGE_MERGE, op, twin,
                    may_reuse(s, op, twin)))
      replace(plan, op, twin, stored || !merge ? PASS_FORWARD : PASS_CSE);
  }
  // A read that is replaced still shows that memory is unchanged up to it,
  // which shortens the next search.
  bool is_useful =
      is_erased(s, op) ? op_at(s, op)->all & DOES_READ : merge || is_store;
  return !is_useful || show(a, (struct shown){op, hash, twin});
}

bool plan_reuse(struct plan *plan, bool merge, bool forward) {
  const struct snapshot *s = plan->s;
  struct available a = {.plan = plan};
  uint32_t op = 1;
  while (op < s->ops.count && visit(&a, op, merge, forward))
    op = is_erased(s, op) ? op_at(s, op)->end : op + 1;
  table_free(&a.table);
  VECTOR_FREE(&a.stack);
  return op == s->ops.count;
}
