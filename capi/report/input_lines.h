// IR that came with locations does not say where it stands in its own text. A
// second parse, without them, does.

#ifndef OPFX_REPORT_INPUT_LINES_H
#define OPFX_REPORT_INPUT_LINES_H

#include "report/report.h"

/// Sets `copy` to the report's IR, with locations in the options' source. False
/// if the text gives no op a location, or is no longer that of the IR.
bool copy_at_input_lines(struct report *r, struct copy *copy);

/// Whether `given`, which may leave out folders, names that file.
bool names_file(MlirStringRef given, MlirStringRef file);

#endif
