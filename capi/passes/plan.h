// What a pass has decided. A pass only reads a snapshot and adds to a plan; the
// IR changes when the plan is complete, so a failure leaves it as it was.

#ifndef OPFX_PASSES_PLAN_H
#define OPFX_PASSES_PLAN_H

#include "passes/additions.h"
#include "passes/guards.h"
#include "passes/passes.h"

enum pass {
  PASS_CSE,
  PASS_FORWARD,
  PASS_LICM,
  PASS_DSE,
  PASS_DCE,
  PASS_BARRIERS,
  PASS_PROMOTE,
  PASS_GUARD,
  PASS_COUNT,
};

struct move {
  uint32_t op, before;
};

/// What a loop lacks, for an op to leave it.
enum want { WANTS_PREHEADER = 1, WANTS_TEST = 2 };

/// An operand that becomes another value.
struct rewrite {
  uint32_t op, position, value;
};

struct plan {
  /// The snapshot as it is, and as it will be with the changes made.
  const struct snapshot *base, *s;
  struct snapshot view;
  struct changes changes;
  /// Whether the other passes run too. A pass then also does those parts of
  /// their work that feed its own, or a chain would need a round for each link.
  bool is_combined;
  VECTOR(struct move) moves;
  VECTOR(struct rewrite) rewrites;
  struct additions additions;
  struct guards guards;
  /// For each loop, `want` bits; null until a loop is refused something.
  uint32_t *wants;
  /// How many ops each pass erases, moves or guards.
  int64_t counts[PASS_COUNT];
  /// Null if nobody listens.
  refusal_sink listener;
  void *user;
};

/// `plan` is zero but for its settings. False if memory ran out; end it either
/// way.
bool plan_begin(struct plan *plan, const struct snapshot *s);
void plan_end(struct plan *plan);

// Each of the passes is false if memory ran out. Its plan counts only if the
// snapshot is still sound.

bool plan_cse(struct plan *plan);
bool plan_forward(struct plan *plan);
bool plan_licm(struct plan *plan);
bool plan_dse(struct plan *plan);
bool plan_dce(struct plan *plan);
bool plan_barriers(struct plan *plan);
bool plan_promote(struct plan *plan);
bool plan_guard(struct plan *plan);

/// Replaces ops by what equivalent ops computed, or by what was stored.
bool plan_reuse(struct plan *plan, bool merges, bool forwards);

/// Erases the ops that are not live, given these `dispensable` bits.
bool plan_sweep(struct plan *plan, uint32_t dispensable);

/// Erases the op with all that is in it, to the credit of `pass`.
void plan_erase(struct plan *plan, uint32_t op, enum pass pass);

/// Whether the verdict is legal. If not, and the change was plausible, tells
/// the listener.
bool plan_allows(const struct plan *plan, enum change_kind change, uint32_t op,
                 uint32_t other, struct verdict verdict);

/// The same, for a change that takes the op out of a loop. Notes what the loop
/// wants.
bool plan_allows_in(struct plan *plan, enum change_kind change, uint32_t op,
                    uint32_t loop, struct verdict verdict);

bool plan_is_empty(const struct plan *plan);

/// Changes the IR, which makes the snapshot stale. Cannot fail.
void plan_apply(struct plan *plan);

#endif
