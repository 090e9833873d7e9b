// Turning a pass's refusal into a remark.

#ifndef OPFX_REPORT_REASONS_H
#define OPFX_REPORT_REASONS_H

#include "analysis/legal/hoist.h"
#include "report/advice.h"

/// Delivers the remark. The reason is one that a pass tells its listener.
void explain_refusal(struct report *r, const struct refusal *refusal);

/// Delivers the remark on an op that would go if it had no effects, since its
/// results are unused.
void explain_unused(struct report *r, uint32_t op);

/// Delivers the remark on an op that no pass had cause to think about. No op of
/// `h` has moved.
void explain_need(struct report *r, uint32_t op, const struct hoisting *h);

#endif
