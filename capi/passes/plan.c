#include "passes/plan.h"

void plan_erase(struct plan *plan, uint32_t op, enum pass pass) {
  const struct snapshot *s = plan->s;
  for (uint32_t at = op, next; at < op_at(s, op)->end; at = next) {
    next = is_erased(s, at) ? op_at(s, at)->end : at + 1;
    plan->changes.erased[at] = true;
  }
  plan->counts[pass]++;
}

static bool allows(const struct plan *plan, struct refusal refusal) {
  if (plan->listener && !is_legal(refusal.verdict) &&
      is_plausible(refusal.verdict))
    plan->listener(plan->s, &refusal, plan->user);
  return is_legal(refusal.verdict);
}

bool plan_allows(const struct plan *plan, enum change_kind change, uint32_t op,
                 uint32_t other, struct verdict verdict) {
  return allows(plan, (struct refusal){change, op, other, verdict, NONE});
}

static void note_want(struct plan *plan, uint32_t loop,
                      struct verdict verdict) {
  const struct snapshot *s = plan->s;
  const struct loop *at = loop_at(s, loop);
  bool is_test = verdict.reason == REASON_LOOP_MAY_NOT_RUN &&
                 verdict.blocker ==
                     (at->op != NONE ? at->op : block_at(s, at->header)->last);
  if (!is_test && verdict.reason != REASON_NO_PREHEADER)
    return;
  if (!plan->wants)
    plan->wants = mem_calloc(s->loops.count, sizeof *plan->wants);
  if (plan->wants)
    plan->wants[loop] |= is_test ? WANTS_TEST : WANTS_PREHEADER;
  s->derived->out_of_memory |= !plan->wants;
}

bool plan_allows_in(struct plan *plan, enum change_kind change, uint32_t op,
                    uint32_t loop, struct verdict verdict) {
  note_want(plan, loop, verdict);
  return allows(plan,
                (struct refusal){change, op, start_of(loop_at(plan->s, loop)),
                                 verdict, loop});
}

bool plan_is_empty(const struct plan *plan) {
  for (int pass = 0; pass < PASS_COUNT; pass++)
    if (plan->counts[pass])
      return false;
  return true;
}

void plan_apply(struct plan *plan) {
  const struct snapshot *s = plan->s;
  if (plan->counts[PASS_GUARD])
    guards_apply(&plan->guards, s);
  if (plan->counts[PASS_PROMOTE])
    additions_apply(&plan->additions, s);
  for (size_t i = 0; i < plan->rewrites.count; i++) {
    struct rewrite rewrite = plan->rewrites.items[i];
    mlirOperationSetOperand(op_at(s, rewrite.op)->handle, rewrite.position,
                            value_at(s, rewrite.value)->handle);
  }
  for (size_t i = 0; i < plan->moves.count; i++) {
    struct move move = plan->moves.items[i];
    mlirOperationMoveBefore(op_at(s, move.op)->handle,
                            op_at(s, move.before)->handle);
  }
  for (uint32_t value = 0; value < s->values.count; value++)
    if (plan->changes.replacements[value])
      mlirValueReplaceAllUsesOfWith(value_at(s, value)->handle,
                                    value_at(s, resolve(s, value))->handle);
  for (uint32_t op = 1; op < s->ops.count;) {
    if (!is_erased(s, op)) {
      op++;
      continue;
    }
    // From the inside out: MLIR would visit a nested op once for each op around
    // it.
    for (uint32_t at = op_at(s, op)->end; at-- > op;)
      bridge_op_erase(op_at(s, at)->handle);
    op = op_at(s, op)->end;
  }
}

bool plan_begin(struct plan *plan, const struct snapshot *s) {
  plan->base = s;
  plan->view = *s;
  plan->view.changes = &plan->changes;
  plan->s = &plan->view;
  plan->changes.erased = mem_calloc(s->ops.count, sizeof(bool));
  plan->changes.replacements =
      mem_calloc(s->values.count + s->accesses.count + 1, sizeof(uint32_t));
  if (plan->changes.replacements)
    plan->changes.addresses = plan->changes.replacements + s->values.count;
  return plan->changes.erased && plan->changes.replacements;
}

void plan_end(struct plan *plan) {
  mem_free(plan->changes.erased);
  mem_free(plan->changes.replacements);
  mem_free(plan->wants);
  VECTOR_FREE(&plan->moves);
  VECTOR_FREE(&plan->rewrites);
  additions_free(&plan->additions);
  guards_free(&plan->guards);
}
