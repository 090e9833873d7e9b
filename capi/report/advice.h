// Which two effects conflict, and what would set them apart.

#ifndef OPFX_REPORT_ADVICE_H
#define OPFX_REPORT_ADVICE_H

#include "passes/passes.h"
#include "report/report.h"

static inline MlirOperation handle_of(const struct report *r, uint32_t op) {
  return op_at(&r->snapshot, op)->handle;
}

static inline struct text *note_at(struct report *r, uint32_t op) {
  return remark_note(r, handle_of(r, op));
}

/// An effect of a refused op, and one of its blocker that conflicts with it.
struct effect_pair {
  const struct effect *ours, *theirs;
};

/// Prefers a conflict on one buffer, which no declaration could resolve.
/// `theirs` has one of the bits of `does`. Both are null if there is none.
struct effect_pair find_conflicting_effects(const struct snapshot *s,
                                            uint32_t op, uint32_t blocker,
                                            uint8_t does);

/// Says why the op's effects are unknown, and what to do about it.
void advise_on_unknown(struct report *r, uint32_t op);

/// Adds a note if the effect's buffer is an allocation that has escaped, and
/// not into `blocker`.
void note_escape(struct report *r, const struct effect *effect,
                 uint32_t blocker);

/// Says what would tell two different buffers apart. The note is at the
/// blocker.
void advise_on_alias(struct report *r, struct text *text,
                     struct effect_pair pair);

void advise_on_untargeted(struct report *r, struct text *text,
                          struct effect_pair pair);

void advise_on_same_buffer(struct report *r, struct text *text,
                           struct effect_pair pair);

#endif
