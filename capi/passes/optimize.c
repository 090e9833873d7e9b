// Running one pass or all of them, counting what they do, and telling MLIR
// their names.

#include "mlir-c/Opfx/Passes.h"

#include "analysis/calls/program.h"
#include "async/clock.h"
#include "mlir-c/Opfx/Run.h"
#include "passes/plan.h"
#include "registry/run.h"
#include "registry/statistics.h"

#include <pthread.h>
#include <stdlib.h>

struct stage {
  struct bridge_pass pass;
  /// The name of its counter.
  const char *verb;
  bool (*decide)(struct plan *plan);
  /// The other passes whose work it does when combined, as bits.
  unsigned includes;
  /// What it adds may open the way for more, so it runs until nothing changes.
  bool adds_ops;
};

static enum pass_outcome run_alone(const struct bridge_pass *pass,
                                   MlirOperation root);

static const struct stage stages[PASS_COUNT] = {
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
    [PASS_PROMOTE] = {{"opfx-promote",
                       "Keep memory in values across loops and joins",
                       run_alone},
                      "promoted",
                      plan_promote,
                      .adds_ops = true},
    [PASS_GUARD] = {{"opfx-guard",
                     "Test whether loops run, so that more can leave them",
                     run_alone},
                    "guarded",
                    plan_guard,
                    .adds_ops = true},
};

static enum pass_outcome run_all(const struct bridge_pass *pass,
                                 MlirOperation root) {
  (void)pass;
  return passes_optimize(root);
}

static const struct bridge_pass all_stages = {
    "opfx-optimize", "Run all of opfx's passes until nothing changes", run_all};

/// One run of MLIR's pass manager on one op.
struct driver {
  struct improver improver;
  /// PASS_COUNT for all of them.
  enum pass pass;
  struct program program;
  /// What is being worked on: a function, or the root less its functions.
  MlirOperation unit;
  enum snapshot_detail detail;
  struct snapshot *snapshot;
  bool is_current, has_changed, prints_snapshots;
  /// Whether the unit's last change came from the sweep.
  bool has_swept;

  /// When the time that no pass has been charged with began.
  int64_t clock;
  int64_t rounds, counts[PASS_COUNT], nanoseconds[PASS_COUNT];
};

/// Lets the pass add to the plan. The first is charged with the snapshot's
/// time.
static bool decide(struct driver *d, struct plan *plan, enum pass pass) {
  d->snapshot->derived->out_of_memory |= !stages[pass].decide(plan);
  int64_t now = clock_now();
  d->nanoseconds[pass] += now - d->clock;
  d->clock = now;
  return snapshot_is_sound(d->snapshot);
}

/// These three share a plan, since each takes the changes of those before it as
/// made. That does not hold once a read has been given another buffer.
static bool sweep(struct driver *d, struct plan *plan) {
  return decide(d, plan, PASS_CSE) &&
         (plan->rewrites.count ||
          (decide(d, plan, PASS_DSE) && decide(d, plan, PASS_LICM)));
}

/// Tries the passes in turn, until one has something to do.
static bool decide_all(struct driver *d, struct plan *plan) {
  enum { SWEEP = PASS_COUNT, STEP_COUNT = 4 };
  // A second sweep finds little, so after one the others come first. Guards
  // come last, since they are for the changes that the others were refused.
  static const int orders[2][STEP_COUNT] = {
      {SWEEP, PASS_BARRIERS, PASS_PROMOTE, PASS_GUARD},
      {PASS_BARRIERS, PASS_PROMOTE, SWEEP, PASS_GUARD}};
  const int *order = orders[d->has_swept];
  for (int i = 0; i < STEP_COUNT && plan_is_empty(plan); i++) {
    d->has_swept = order[i] == SWEEP;
    if (!(d->has_swept ? sweep(d, plan) : decide(d, plan, order[i])))
      return false;
  }
  return true;
}

/// One snapshot, one plan, and its changes.
static enum pass_outcome run_round(struct driver *d) {
  d->clock = clock_now();
  if (!d->is_current &&
      !snapshot_take_in(d->snapshot, &d->program, d->unit, d->detail))
    return PASS_FAILED;
  struct plan plan = {.is_combined = d->pass == PASS_COUNT};
  d->snapshot->derived->out_of_memory |= !plan_begin(&plan, d->snapshot);
  bool decided =
      snapshot_is_sound(d->snapshot) &&
      (plan.is_combined ? decide_all(d, &plan) : decide(d, &plan, d->pass));
  enum pass_outcome outcome = !decided               ? PASS_FAILED
                              : plan_is_empty(&plan) ? PASS_UNCHANGED
                                                     : PASS_CHANGED;
  if (outcome == PASS_CHANGED) {
    plan_apply(&plan);
    d->has_changed = true;

    for (int i = 0; i < PASS_COUNT; i++)
      d->counts[i] += plan.counts[i];
  }
  d->is_current = outcome == PASS_UNCHANGED;
  plan_end(&plan);
  return outcome;
}

static enum pass_outcome improve(struct improver *improver, struct snapshot *s,
                                 bool *is_current) {
  struct driver *d = (struct driver *)improver;
  if (d->prints_snapshots)
    snapshot_print(s);
  d->snapshot = s;
  d->unit = op_at(s, 0)->handle;
  d->is_current = true;
  d->has_swept = false;
  // Decisions depend only on the IR, so a second run changes nothing, unless
  // this one has run out of rounds. Real code takes fewer than ten.
  enum { MOST_ROUNDS = 32 };
  bool repeats = d->pass == PASS_COUNT || stages[d->pass].adds_ops;
  int rounds = 0;
  enum pass_outcome outcome;
  do {
    outcome = run_round(d);
    rounds++;
  } while (repeats && outcome == PASS_CHANGED && rounds < MOST_ROUNDS);
  if (outcome == PASS_UNCHANGED && rounds > 1)
    outcome = PASS_CHANGED;
  d->rounds = rounds > d->rounds ? rounds : d->rounds;
  *is_current = d->is_current;
  return outcome;
}

/// Each function after those that it calls, and then what is outside them all.
static enum pass_outcome improve_all(struct driver *d, MlirOperation root) {
  struct snapshot s = {0};
  d->improver = (struct improver){improve, d->pass == PASS_COUNT};
  d->detail = SNAPSHOT_LEAN;
  bool is_current, is_going = program_open(&d->program, root);
  for (uint32_t i = 0; is_going && i < d->program.symbols.count; i++)
    is_going = !symbol_at(&d->program, i)->has_body ||
               program_visit(&d->program, i, &s, &d->improver);
  d->detail = SNAPSHOT_OUTLINE;
  is_going = is_going && snapshot_take_in(&s, &d->program, root, d->detail) &&
             improve(&d->improver, &s, &is_current) != PASS_FAILED;
  snapshot_free(&s);
  program_close(&d->program);
  return !is_going        ? PASS_FAILED
         : d->has_changed ? PASS_CHANGED
                          : PASS_UNCHANGED;
}

/// `pass` is PASS_COUNT for all of them.
static enum pass_outcome drive(MlirOperation root, enum pass pass) {
  MlirContext context = mlirOperationGetContext(root);
  struct run run;
  if (!run_begin(&run, context))
    return PASS_FAILED;
  int64_t start = clock_now();
  // NOLINTNEXTLINE(concurrency-mt-unsafe): opfx never sets a variable
  struct driver d = {.pass = pass,
                     .prints_snapshots = getenv("OPFX_PRINT_SNAPSHOTS")};
  enum pass_outcome outcome = improve_all(&d, root);
  int64_t total = clock_now() - start;
  for (enum pass i = 0; i < PASS_COUNT; i++)
    if (pass == PASS_COUNT || i == pass) {
      statistics_add(context, stages[i].pass.name, stages[i].verb, d.counts[i]);
      statistics_add(context, stages[i].pass.name, "nanoseconds",
                     i == pass ? total : d.nanoseconds[i]);
    }
  if (pass == PASS_COUNT) {
    statistics_add(context, all_stages.name, "rounds", d.rounds);
    statistics_add(context, all_stages.name, "nanoseconds", total);
  }
  return run_end(&run) ? outcome : PASS_FAILED;
}

static enum pass_outcome run_alone(const struct bridge_pass *pass,
                                   MlirOperation root) {
  return drive(root, (const struct stage *)pass - stages);
}

enum pass_outcome passes_optimize(MlirOperation root) {
  return drive(root, PASS_COUNT);
}

enum pass_outcome passes_rehearse(MlirOperation root) {
  return improve_all(&(struct driver){.pass = PASS_COUNT}, root);
}

bool passes_explain(const struct snapshot *s, refusal_sink sink, void *user) {
  bool decided = true;
  unsigned done = 1u << PASS_GUARD;
  for (enum pass pass = 0; decided && pass < PASS_COUNT; pass++) {
    if (done >> pass & 1)
      continue;
    done |= stages[pass].includes;
    struct plan plan = {.is_combined = true, .listener = sink, .user = user};
    s->derived->out_of_memory |=
        !plan_begin(&plan, s) || !stages[pass].decide(&plan);
    decided = snapshot_is_sound(s);
    plan_end(&plan);
  }
  return decided;
}

static void register_passes(void) {
  for (int pass = 0; pass < PASS_COUNT; pass++)
    bridge_pass_register(&stages[pass].pass);
  bridge_pass_register(&all_stages);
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
