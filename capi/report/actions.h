// What the lowered function of a probe does, in terms of the probe's buffers.
//
// The analysis gives each op's effects, and a call its callee's. But a lowering
// packs pointers into descriptors, where the analysis loses them, so values are
// traced here to the parameters that they may come from.

#ifndef OPFX_REPORT_ACTIONS_H
#define OPFX_REPORT_ACTIONS_H

#include "report/probes.h"

/// What a value may refer to. If nothing is set, that is not known.
struct provenance {
  /// The probe's buffers that it may point into, and those that it may have
  /// been loaded from.
  uint64_t direct, loaded;
  uint8_t places;
};

enum place {
  /// An allocation of the function's own.
  PLACE_LOCAL = 1 << 0,
  PLACE_GLOBAL = 1 << 1,
  PLACE_CONSTANT = 1 << 2,
  /// What a global points to.
  PLACE_VIA_GLOBAL = 1 << 3,
  /// Memory in which the lowering passes a tensor or another plain value.
  PLACE_VALUE = 1 << 4,
};

enum action_kind {
  ACTION_READ,
  ACTION_WRITE,
  ACTION_FREE,
  /// The value is stored where others find it.
  ACTION_CAPTURE,
  /// The value is a result.
  ACTION_RETURN,
  /// A result is a new allocation, in which the value may be stored.
  ACTION_ALLOCATE,
  ACTION_SYNCHRONISE,
  ACTION_TRAP,
  /// The op's effects are unknown.
  ACTION_UNKNOWN,
};

struct action {
  enum action_kind kind;
  /// Of the lowered snapshot.
  uint32_t op;
  struct provenance of;
  /// Whether it may be due to what the analysis cannot see: a test that guards
  /// a trap, or a value that the lowering keeps in memory.
  bool is_doubtful;
};

typedef VECTOR(struct action) action_list;

/// The lowered module, and room to work in.
struct lowered {
  struct report *r;
  struct snapshot s;
  /// The ops of the module that have names.
  struct symbols symbols;
  /// By value.
  struct provenance *provenances;
};

/// Lists what `function`, which has a body, does. Returns why that cannot be
/// told, or null.
const char *find_actions(struct lowered *l, const struct probe *probe,
                         uint32_t function, action_list *actions);

/// The first of a set of buffers that is not empty.
static inline const struct probed_buffer *
first_buffer_of(const struct probe *probe, uint64_t buffers) {
  return &probe->buffers[__builtin_ctzll(buffers)];
}

#endif
