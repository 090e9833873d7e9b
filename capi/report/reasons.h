// Turning a pass's refusal into a remark.

#ifndef OPFX_REPORT_REASONS_H
#define OPFX_REPORT_REASONS_H

#include "passes/passes.h"
#include "report/report.h"

/// Delivers the remark. The reason is one that a pass tells its listener.
void explain_refusal(struct report *r, const struct refusal *refusal);

/// Delivers the remark on an op that would go if it had no effects, since its
/// results are unused.
void explain_unused(struct report *r, uint32_t op);

/// An effect of a refused op, and one of its blocker that conflicts with it.
struct clash {
  const struct touch *ours, *theirs;
};

/// Prefers a clash on one buffer, which no declaration could resolve. `theirs`
/// has one of the bits of `does`. Both are null if there is none.
struct clash find_clash(const struct snapshot *s, uint32_t op, uint32_t blocker,
                        uint8_t does);

#endif
