// Running one pass or all of them, counting what they do, and telling MLIR
// their names.

#include "mlir-c/Opfx/Passes.h"

#include "async/clock.h"
#include "mlir-c/Opfx/Run.h"
#include "passes/plan.h"
#include "registry/run.h"
#include "registry/statistics.h"

#include <pthread.h>

struct step {
  struct bridge_pass pass;
  /// The name of its counter.
  const char *verb;
  bool (*decide)(struct plan *plan);
  /// The other passes whose work it does when combined, as bits.
  unsigned includes;
};

static enum pass_outcome run_alone(const struct bridge_pass *pass,
                                   MlirOperation root);

static const struct step steps[PASS_COUNT] = {
    [PASS_DCE] = {{"opfx-dce", "Remove unused ops", run_alone},
                  "removed",
                  plan_dce},
    [PASS_CSE] = {{"opfx-cse", "Merge equal pure ops and equal reads",
                   run_alone},
                  "merged",
                  plan_cse,
                  1u << PASS_FORWARD},
    [PASS_FORWARD] = {{"opfx-forward", "Replace loads by the stored values",
                       run_alone},
                      "forwarded",
                      plan_forward,
                      1u << PASS_CSE},
    [PASS_LICM] = {{"opfx-licm", "Hoist pure ops and reads out of loops",
                    run_alone},
                   "hoisted",
                   plan_licm},
    [PASS_DSE] = {{"opfx-dse", "Remove stores and buffers that nothing reads",
                   run_alone},
                  "removed",
                  plan_dse,
                  1u << PASS_DCE},
    [PASS_BARRIERS] = {{"opfx-barriers", "Remove redundant barriers",
                        run_alone},
                       "removed",
                       plan_barriers},
};

static enum pass_outcome run_all(const struct bridge_pass *pass,
                                 MlirOperation root) {
  (void)pass;
  return passes_optimize(root);
}

static const struct bridge_pass all_steps = {
    "opfx-optimize", "Run all of opfx's passes until nothing changes", run_all};

/// One run of MLIR's pass manager on one op.
struct driver {
  MlirOperation root;
  bool is_combined;
  struct snapshot snapshot;
  bool is_current;
  int64_t counts[PASS_COUNT], nanoseconds[PASS_COUNT];
};

static bool decide(struct plan *plan, const struct snapshot *s,
                   enum pass pass) {
  if (plan_begin(plan, s) && steps[pass].decide(plan))
    return true;
  emit_error(mlirOperationGetLocation(op_at(plan->s, 0)->handle),
             "out of memory");
  return false;
}

/// `is_idle` says that the pass is known to leave the current snapshot alone.
static enum pass_outcome take_step(struct driver *d, enum pass pass,
                                   bool is_idle) {
  int64_t start = clock_now();
  struct plan plan = {.is_combined = d->is_combined};
  enum pass_outcome outcome = PASS_FAILED;
  if ((d->is_current || snapshot_take(&d->snapshot, d->root, SNAPSHOT_LEAN)) &&
      (is_idle || decide(&plan, &d->snapshot, pass)))
    outcome = plan_is_empty(&plan) ? PASS_UNCHANGED : PASS_CHANGED;
  if (outcome == PASS_CHANGED) {
    plan_apply(&plan);
    for (int i = 0; i < PASS_COUNT; i++)
      d->counts[i] += plan.counts[i];
  }
  d->is_current = outcome == PASS_UNCHANGED;
  plan_end(&plan);
  d->nanoseconds[pass] += clock_now() - start;
  return outcome;
}

/// Ends when every pass has left one snapshot alone. Decisions depend only on
/// the IR, so a second run changes nothing.
static enum pass_outcome take_all_steps(struct driver *d, int64_t *rounds) {
  enum pass_outcome outcome = PASS_UNCHANGED;
  unsigned idle = 0, all = (1u << PASS_COUNT) - 1;
  for (int pass = 0; idle != all; pass = (pass + 1) % PASS_COUNT) {
    *rounds += !pass;
    enum pass_outcome step = take_step(d, pass, idle >> pass & 1);
    if (step == PASS_FAILED)
      return step;
    if (step == PASS_CHANGED)
      outcome = step;
    idle = step == PASS_CHANGED ? 0 : idle | 1u << pass | steps[pass].includes;
  }
  return outcome;
}

/// `pass` is PASS_COUNT for all of them.
static enum pass_outcome drive(MlirOperation root, enum pass pass) {
  MlirContext context = mlirOperationGetContext(root);
  struct run run;
  if (!run_begin(&run, context))
    return PASS_FAILED;
  int64_t start = clock_now(), rounds = 0;
  struct driver d = {.root = root, .is_combined = pass == PASS_COUNT};
  enum pass_outcome outcome =
      d.is_combined ? take_all_steps(&d, &rounds) : take_step(&d, pass, false);
  snapshot_free(&d.snapshot);
  for (enum pass i = 0; i < PASS_COUNT; i++)
    if (d.is_combined || i == pass) {
      statistics_add(context, steps[i].pass.name, steps[i].verb, d.counts[i]);
      statistics_add(context, steps[i].pass.name, "nanoseconds",
                     d.nanoseconds[i]);
    }
  if (d.is_combined) {
    statistics_add(context, all_steps.name, "rounds", rounds);
    statistics_add(context, all_steps.name, "nanoseconds", clock_now() - start);
  }
  return run_end(&run) ? outcome : PASS_FAILED;
}

static enum pass_outcome run_alone(const struct bridge_pass *pass,
                                   MlirOperation root) {
  return drive(root, (const struct step *)pass - steps);
}

enum pass_outcome passes_optimize(MlirOperation root) {
  return drive(root, PASS_COUNT);
}

enum pass_outcome passes_rehearse(MlirOperation root) {
  int64_t rounds = 0;
  struct driver d = {.root = root, .is_combined = true};
  enum pass_outcome outcome = take_all_steps(&d, &rounds);
  snapshot_free(&d.snapshot);
  return outcome;
}

bool passes_explain(const struct snapshot *s, refusal_sink sink, void *user) {
  bool decided = true;
  unsigned done = 0;
  for (enum pass pass = 0; decided && pass < PASS_COUNT; pass++) {
    if (done >> pass & 1)
      continue;
    done |= steps[pass].includes;
    struct plan plan = {.is_combined = true, .listener = sink, .user = user};
    decided = decide(&plan, s, pass);
    plan_end(&plan);
  }
  return decided;
}

static void register_passes(void) {
  for (int pass = 0; pass < PASS_COUNT; pass++)
    bridge_pass_register(&steps[pass].pass);
  bridge_pass_register(&all_steps);
}

void opfxRegisterPasses(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, register_passes);
}

MlirLogicalResult opfxOptimize(MlirOperation op) {
  struct run run;
  if (!run_begin_passes(&run, op))
    return mlirLogicalResultFailure();
  bool optimised = mlirLogicalResultIsSuccess(opfxOperationVerify(op)) &&
                   passes_optimize(op) != PASS_FAILED;
  return result_of(run_end(&run) && optimised);
}
