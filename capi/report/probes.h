// A probe is one distinct use of an op, alone in a function of its own. Its
// operands are the function's parameters, and its results are returned.

#ifndef OPFX_REPORT_PROBES_H
#define OPFX_REPORT_PROBES_H

#include "report/report.h"

/// Sets of a probe's buffers are bits.
enum { MOST_PROBED_BUFFERS = 64 };

/// A parameter that may refer to memory.
struct probed_buffer {
  intptr_t parameter;
  /// The op's operand that it is; -1 if it only feeds another op.
  intptr_t operand;
};

struct probe {
  /// The first such op of the snapshot, and how many there are.
  uint32_t op, count;
  uint64_t key;
  /// Where its symbols are; may be null.
  MlirOperation table;
  /// In no block. Null if there can be none, and `obstacle` then says why.
  MlirOperation function;
  const char *obstacle;
  /// The copy of the op in the function.
  MlirOperation copy;
  struct probed_buffer *buffers;
  uint32_t buffer_count;
};

enum probing {
  /// Ops whose description claims anything. Constant operands stay constant,
  /// since a line may depend on that.
  PROBE_DESCRIBED,
  PROBE_UNDESCRIBED,
};

struct probes {
  struct report *r;
  enum probing probing;
  /// Of a copy of the report's IR, since a probe is cloned from its op.
  struct snapshot s;
  struct copy copy;
  /// Sorted so that those of one table, and in it of one name, are together.
  VECTOR(struct probe) list;
};

/// False, with an error emitted or memory noted to have run out, on failure.
/// Free them either way.
bool probes_make(struct probes *p, struct report *r, enum probing probing);
void probes_free(struct probes *p);

/// A lowering may split a parameter, or add one. Parameters of this type stand
/// around each that may refer to memory, to show what has become of it.
bool is_separator(MlirType type);

#endif
