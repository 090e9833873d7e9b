// Putting values and effects into words.

#ifndef OPFX_REPORT_WORDS_H
#define OPFX_REPORT_WORDS_H

#include "report/report.h"

enum wording {
  /// Fits into a sentence.
  WORDING_FULL,
  /// Fits on an edge of a graph.
  WORDING_BRIEF,
};

/// Adds the value's name in the source; failing that, what defines it.
void add_value(struct report *r, struct text *text, uint32_t value,
               enum wording wording);

/// Adds what the effect acts on: a value, a symbol, a resource or any memory.
void add_target(struct report *r, struct text *text,
                const struct effect *effect, enum wording wording);

/// Adds " at line 14", or nothing if the op has no line. If the remark that is
/// being made is in another file, adds " at other.py:14".
void add_line(const struct report *r, struct text *text, MlirOperation op);

/// The word for a reported effect in a declaration: "read", "store" and so on.
const char *clause_of(const struct effect *effect);

/// What the effect does, in the third person: "reads", "frees" and so on.
const char *verb_of(const struct effect *effect);

const char *scope_name(unsigned scope);

/// Adds the clause by which an op that synchronises would be declared.
void add_sync_clause(struct text *text, MlirOperation op);

#endif
