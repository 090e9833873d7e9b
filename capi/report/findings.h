// Findings about descriptions. One description yields one finding of a kind, at
// the first op that shows it.

#ifndef OPFX_REPORT_FINDINGS_H
#define OPFX_REPORT_FINDINGS_H

#include "report/report.h"

/// Tells a finding from those that were reported before.
struct finding_key {
  const char *finding;
  uint32_t name, line, detail;
};

/// Set `r` and `s`, and zero the rest.
struct checker {
  struct report *r;
  const struct snapshot *s;
  VECTOR(struct finding_key) made;
  struct table index;
  /// Of the finding that is being made.
  struct author author;
};

/// Starts the message with the op's name. Null if the finding is not new; those
/// that differ in `detail` are different ones. The description to blame is that
/// of `interface`, if the op has one.
struct text *begin_finding(struct checker *c, const char *finding, uint32_t op,
                           enum slot interface, uint32_t detail);

/// Ends with the fix, in a note at the description.
void end_finding(struct checker *c, const char *fix);

void checker_free(struct checker *c);

/// Whether the op's effects are known, and are what a user says that they are.
bool has_described_effects(const struct snapshot *s, uint32_t op);

#endif
