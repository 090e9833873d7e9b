// Sending probes through the user's lowering. They go together, and a module
// that is refused goes again in halves, until the ops to blame are alone.

#ifndef OPFX_REPORT_LOWERING_H
#define OPFX_REPORT_LOWERING_H

#include "report/actions.h"

/// What became of one probe.
struct lowering_result {
  const struct probe *probe;
  /// Why it is not known what the op does, and what the lowering said to that.
  /// If there is no such reason, the rest is set.
  const char *obstacle;
  MlirStringRef message;
  const struct snapshot *lowered;
  const struct action *actions;
  size_t action_count;
};

/// Returns false, with an error emitted, to stop.
typedef bool (*lowering_sink)(const struct lowering_result *result, void *user);

/// Gives each probe's result once. False, with an error emitted or memory noted
/// to have run out, on failure.
bool lower_probes(struct probes *p, lowering_sink sink, void *user);

#endif
