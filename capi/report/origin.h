// Who describes an op.

#ifndef OPFX_REPORT_ORIGIN_H
#define OPFX_REPORT_ORIGIN_H

#include "registry/registry.h"

/// A line of a text of declarations, or with no line, a callback.
struct author {
  MlirStringRef name;
  uint32_t line;
};

/// Who is behind `provider` for `op`. If no line of a declaration holds for the
/// op, or `op` is null, it is the declaration's first line.
struct author author_of(const struct provider *provider, MlirOperation op);

/// The provider that says most about the effects of the entry's ops; null if
/// there is none, or no entry.
const struct provider *main_provider(const struct entry *entry);

/// Whether the provider is a declaration's, and the op's line bears on its
/// interface. Also true if no line holds, which makes the answer unknown.
bool line_applies(const struct provider *provider, MlirOperation op);

/// Whether `provider`, which may be null, runs the user's code.
bool is_callback(const struct provider *provider);

/// False for an op that the reader kept as opaque: this MLIR lacks it, or
/// defines it differently.
bool can_be_described(MlirOperation op);

/// How far a declaration covers the effects of one op.
enum coverage {
  COVERAGE_UNDECLARED,
  COVERAGE_NO_LINE_HOLDS,
  COVERAGE_NO_EFFECT_CLAUSE,
  COVERAGE_UNKNOWN,
  COVERAGE_UNKNOWN_BY_CONDITION,
  COVERAGE_KNOWN,
};

enum coverage coverage_of(MlirOperation op);

/// Adds "my.opfx:12", or the callback's name.
void add_author(struct text *text, struct author author);

#endif
