// The clauses that describe what an undescribed op lowers to.

#ifndef OPFX_REPORT_LOWERED_CLAUSES_H
#define OPFX_REPORT_LOWERED_CLAUSES_H

#include "report/lowering.h"

/// The union over the uses of one op name. Sets are of the first 64 operands.
struct lowered_clauses {
  /// How many ops have been lowered and understood.
  intptr_t count;
  /// Why the others have not; or null.
  const char *obstacle;
  /// By action_kind, up to ACTION_RETURN.
  uint64_t operands[ACTION_RETURN + 1];
  /// The same kinds as bits, for memory that no operand points into.
  unsigned untargeted;
  /// The results that may refer to memory.
  uint64_t pointers;
  /// How many ops return a new buffer, a view of an operand, and anything else.
  intptr_t allocations, views, others;
  bool traps;
};

void lowered_clauses_add(struct lowered_clauses *clauses,
                         const struct lowering_result *result);

/// A label of a signature, and the operands or results that it may stand for.
struct draft_label {
  char word[12];
  uint64_t values;
};

struct draft_labels {
  const struct draft_label *items;
  size_t count;
};

/// Adds the clauses. Returns why there are none to add, or null.
const char *add_lowered_clauses(struct text *text,
                                const struct lowered_clauses *clauses,
                                struct draft_labels operands,
                                struct draft_labels results);

#endif
