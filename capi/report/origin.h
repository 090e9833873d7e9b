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
/// op, or `op` is null, it is the first.
struct author author_of(const struct provider *provider, MlirOperation op);

/// The provider that says most about the effects of the entry's ops; null if
/// there is none, or no entry.
const struct provider *main_provider(const struct entry *entry);

/// Whether a declaration's provider has something to say of the op.
bool speaks_for(const struct provider *provider, MlirOperation op);

/// Whether `provider`, which may be null, runs the user's code.
bool is_callback(const struct provider *provider);

/// What a declaration says about the effects of one op.
enum stance {
  STANCE_UNDECLARED,
  STANCE_NO_LINE_HOLDS,
  /// Its line speaks of other things only.
  STANCE_SILENT,
  STANCE_UNKNOWN,
  /// Its line singles it out as unknown, by a condition.
  STANCE_EXCEPTED,
  STANCE_KNOWN,
};

enum stance stance_on(MlirOperation op);

/// Adds "my.opfx:12", or the callback's name.
void add_author(struct text *text, struct author author);

#endif
