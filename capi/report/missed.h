// Changes that no pass thinks of, since a description lacks a clause or forbids
// them. Each would otherwise pass for an op that is needed.

#ifndef OPFX_REPORT_MISSED_H
#define OPFX_REPORT_MISSED_H

#include "report/report.h"

enum miss_kind {
  MISS_NONE,
  /// `other` is the op around it, which may be a loop.
  MISS_LOOP,
  /// `other` is the write whose value it seems to read back.
  MISS_ACCESS_CLAUSE,
  /// `other` is the access that has its value, which is a constant.
  MISS_CONSTANT,
};

struct miss {
  enum miss_kind kind;
  uint32_t other;
};

/// One for each op of the report's snapshot, in the report's arena. Null if
/// memory ran out.
struct miss *find_misses(struct report *r);

/// Delivers the remark.
void explain_miss(struct report *r, uint32_t op, struct miss miss);

#endif
