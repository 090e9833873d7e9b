// Finding the ops that repeat an earlier one, whatever memory does meanwhile.

#ifndef OPFX_REPORT_REPEATS_H
#define OPFX_REPORT_REPEATS_H

#include "report/report.h"

/// Set `s` and zero the rest. Free the table afterwards.
struct repeats {
  const struct snapshot *s;
  struct table latest;
};

/// The nearest op that was given before, is equivalent to `op` and dominates
/// it, as far as one candidate shows; or NONE. Give the ops in order.
uint32_t find_repeated(struct report *r, struct repeats *repeats, uint32_t op);

/// An op may come later in the text and yet be in the other arm of a branch.
bool may_lead_to(const struct snapshot *s, uint32_t op, uint32_t later);

#endif
