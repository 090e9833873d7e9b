// The sweep that opfx-cse and opfx-forward share. It keeps, for each set of
// equivalent ops, the nearest that dominates the op at hand.

#include "analysis/legal/copies.h"
#include "analysis/legal/reuse.h"
#include "passes/plan.h"

/// Ops with regions that look alike to the hash are compared only so often.
enum { MOST_COMPARISONS = 8 };

/// An op in the table, and the equivalent op that it shadows there or NONE.
struct scoped_op {
  uint32_t op, hash, shadowed;
};

struct available {
  struct plan *plan;
  bool merges, forwards, has_replaced;
  /// See source_of_copy. Null if nothing is copied.
  uint32_t *redirected;
  struct table table;
  /// Innermost last. An op that dominates the rest of the root is not here.
  VECTOR(struct scoped_op) scopes;
};

/// Forgets the ops that do not dominate `op`.
static void pop_scopes(struct available *a, uint32_t op) {
  while (a->scopes.count) {
    struct scoped_op last = a->scopes.items[a->scopes.count - 1];
    if (op < dominated_by(a->plan->s, last.op).end)
      return;
    a->scopes.count--;
    table_remove(&a->table, last.hash, last.op);
    if (last.shadowed != NONE)
      table_insert(&a->table, last.hash, last.shadowed);
  }
}

static bool make_available(struct available *a, struct scoped_op added) {
  const struct snapshot *s = a->plan->s;
  if (added.shadowed != NONE)
    table_remove(&a->table, added.hash, added.shadowed);
  bool lasts = dominated_by(s, added.op).end == s->ops.count;
  return table_insert(&a->table, added.hash, added.op) &&
         (lasts || VECTOR_PUSH(&a->scopes, added));
}

static void replace(struct available *a, uint32_t op, uint32_t earlier) {
  struct plan *plan = a->plan;
  const struct snapshot *s = plan->s;
  bool is_stored = op_at(s, earlier)->own & DOES_WRITE;
  if (!plan_allows(plan, is_stored ? CHANGE_FORWARD : CHANGE_MERGE, op, earlier,
                   may_reuse(s, op, earlier)))
    return;
  struct span results = results_of(s, op);
  SPAN_EACH (results, result)
    plan->changes.replacements[result] =
        1 + resolve(s, value_offered(s, earlier, result - results.first));
  plan_erase(plan, op, is_stored || !a->merges ? PASS_FORWARD : PASS_CSE);
  a->has_replaced = true;
}

/// Whether a store puts back the value that its location holds already.
static bool changes_nothing(const struct snapshot *s, uint32_t store,
                            uint32_t earlier) {
  return resolve(s, value_offered(s, store, 0)) ==
             resolve(s, value_offered(s, earlier, 0)) &&
         span_size(effects_of(s, store)) == 1 &&
         !span_size(results_of(s, store)) &&
         !(op_at(s, store)->flags & OP_PINNED) &&
         is_legal(may_reuse(s, store, earlier));
}

/// Makes the op read what was copied, where it reads a copy.
static bool skip_copies(struct available *a, uint32_t op) {
  struct plan *plan = a->plan;
  const struct snapshot *s = plan->s;
  SPAN_EACH (effects_of(s, op), i) {
    const struct effect *read = effect_at(s, i);
    const struct effect *source = source_of_copy(s, read, a->redirected);
    if (!source)
      continue;
    uint32_t position = 0;
    while (position < span_size(operands_of(s, op)) &&
           operand_of(s, op, position) != read->value)
      position++;
    if (position == span_size(operands_of(s, op)))
      continue;
    plan->counts[PASS_FORWARD]++;
    a->redirected[i] = source - s->effects.items + 1;
    if (!VECTOR_PUSH(&plan->rewrites,
                     (struct rewrite){op, position, source->value}))
      return false;
  }
  return true;
}

static bool visit(struct available *a, uint32_t op) {
  struct plan *plan = a->plan;
  const struct snapshot *s = plan->s;
  if (!block_at(s, op_at(s, op)->block)->reachable)
    return true;
  const struct effect *access = exact_effect_of(s, op);
  if (access && a->has_replaced)
    plan->changes.addresses[access->access] =
        1 + address_bind(s, access->address, &(struct binding){0});
  bool is_store = a->forwards && is_plain_store(s, op);
  if (!is_store &&
      !(span_size(results_of(s, op)) && is_legal(may_move(s, op)) &&
        (a->merges || is_plain_load(s, op))))
    return true;

  pop_scopes(a, op);
  uint32_t hash = hash_expression(s, op), earlier = NONE, compared = 0;
  TABLE_EACH (&a->table, hash, candidate) {
    if (are_equivalent(s, op, candidate)) {
      earlier = candidate;
      break;
    }
    if (++compared == MOST_COMPARISONS && op_at(s, op)->end > op + 1)
      return true;
  }
  if (earlier != NONE && !is_store)
    replace(a, op, earlier);
  else if (earlier != NONE && a->merges && changes_nothing(s, op, earlier))
    plan_erase(plan, op, PASS_DSE);
  // A read that is replaced still shows that memory is unchanged up to it,
  // which shortens the next search.
  bool is_useful = is_erased(s, op) ? op_at(s, op)->all & DOES_ACCESS
                                    : a->merges || is_store;
  return !is_useful || make_available(a, (struct scoped_op){op, hash, earlier});
}

static bool has_copy(const struct snapshot *s) {
  for (uint32_t i = 0; i < s->effects.count; i++)
    if (effect_at(s, i)->is_whole && effect_at(s, i)->does == DOES_READ)
      return true;
  return false;
}

bool plan_reuse(struct plan *plan, bool merges, bool forwards) {
  const struct snapshot *s = plan->s;
  struct available a = {plan, merges, forwards};
  if (forwards && has_copy(s) &&
      !(a.redirected = mem_calloc(s->effects.count, sizeof *a.redirected)))
    return false;
  uint32_t op = 1;
  while (op < s->ops.count && !is_interrupted(s) && visit(&a, op) &&
         (!a.redirected || is_erased(s, op) || skip_copies(&a, op)))
    op = is_erased(s, op) ? op_at(s, op)->end : op + 1;
  mem_free(a.redirected);
  table_free(&a.table);
  VECTOR_FREE(&a.scopes);
  return op == s->ops.count;
}
