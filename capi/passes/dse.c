// opfx-dse: writes that nothing reads go, and then buffers that nothing reads.

#include "analysis/legal/liveness.h"
#include "analysis/legal/overwrite.h"
#include "passes/plan.h"

static uint32_t *count_uses(const struct snapshot *s) {
  uint32_t *uses = mem_calloc(s->values.count + 1, sizeof *uses);
  for (uint32_t op = 0; uses && op < s->ops.count; op++)
    if (!is_erased(s, op))
      SPAN_EACH (operands_of(s, op), i)
        uses[resolve(s, s->operands.items[i])]++;
  return uses;
}

static bool is_unused(const struct snapshot *s, const uint32_t *uses,
                      uint32_t op) {
  SPAN_EACH (results_of(s, op), result)
    if (uses[result])
      return false;
  return is_removable(s, op);
}

static void erase(struct plan *plan, uint32_t op, enum pass pass,
                  uint32_t *uses) {
  const struct snapshot *s = plan->s;
  for (uint32_t at = op; uses && at < op_at(s, op)->end;
       at = is_erased(s, at) ? op_at(s, at)->end : at + 1)
    if (!is_erased(s, at))
      SPAN_EACH (operands_of(s, at), i)
        uses[resolve(s, s->operands.items[i])]--;
  plan_erase(plan, op, pass);
}

/// From the last op to the first: a dead write may leave a read unused, and
/// that may have been all that kept an earlier write.
static void drop_writes(struct plan *plan, const struct overwrites *o,
                        uint32_t *uses) {
  const struct snapshot *s = plan->s;
  for (uint32_t op = s->ops.count; op-- > 1 && !is_interrupted(s);) {
    if (is_erased(s, op))
      continue;
    if (op_at(s, op)->own & DOES_WRITE) {
      struct verdict verdict = may_drop_write(o, op);
      if (plan_allows(plan, CHANGE_DROP_WRITE, op, verdict.second, verdict))
        erase(plan, op, PASS_DSE, uses);
    } else if (uses && is_unused(s, uses, op)) {
      erase(plan, op, PASS_DCE, uses);
    }
  }
}

static void explain_buffers(const struct plan *plan) {
  const struct snapshot *s = plan->s;
  for (uint32_t i = BUFFER_KIND_COUNT; i < s->buffers.count; i++)
    if (is_allocation(buffer_at(s, i)) && is_only_written(s, i))
      plan_allows(plan, CHANGE_DROP_BUFFER,
                  value_at(s, buffer_at(s, i)->root)->owner, NONE,
                  may_drop_buffer(s, i));
}

bool plan_dse(struct plan *plan) {
  struct overwrites o;
  uint32_t *uses = NULL;
  bool ready = overwrites_find(&o, plan->s) &&
               (!plan->is_combined || (uses = count_uses(plan->s)));
  if (ready)
    drop_writes(plan, &o, uses);
  mem_free(uses);
  overwrites_free(&o);
  if (ready && plan->listener)
    explain_buffers(plan);
  return ready && plan_sweep(plan, UNREAD_BUFFERS |
                                       (plan->is_combined ? UNUSED_OPS : 0));
}
