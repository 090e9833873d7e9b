// Whether a description covers what its lowered op does.

#ifndef OPFX_REPORT_CLAIMS_H
#define OPFX_REPORT_CLAIMS_H

#include "report/actions.h"

/// What a description says of a probe. Sets are of the probe's buffers.
struct claims {
  /// By action_kind, for a read, a write and a free.
  uint64_t does[ACTION_FREE + 1];
  /// `does` bits of the effects with no target, and of those on symbols and
  /// state.
  uint8_t anywhere, by_name;
  /// Those that a result may refer to, and those that it may keep a pointer to.
  uint64_t returned, kept;
  /// Those that it takes a view of or inspects, and those that are memrefs.
  uint64_t unpacked, memrefs;
  /// Those from which the lowered op loads a pointer that it uses.
  uint64_t followed;
  bool allocates, synchronises, traps, returns_memref;
};

/// `s` is of the probe's function.
struct claims claims_of(const struct snapshot *s, const struct probe *probe);

/// An action is covered, left out, or else in doubt for a reason.
struct judgement {
  bool is_left_out;
  const char *doubt;
};

struct judgement judge_action(const struct claims *claims,
                              const struct action *action);

#endif
