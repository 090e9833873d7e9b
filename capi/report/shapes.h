// What an op looks like, whatever is said of it. These are guesses, good for a
// draft or a question and for no change to the IR.

#ifndef OPFX_REPORT_SHAPES_H
#define OPFX_REPORT_SHAPES_H

#include "report/report.h"

/// Its one region takes a counter with the type of its first two operands, or
/// takes and yields values with the types of its last operands and its results.
bool looks_like_loop(MlirOperation op);

/// It has a name and a function's type, and a region.
bool looks_like_function(MlirOperation op);

/// It has a name, and the type or the elements of some data.
bool looks_like_global(MlirOperation op);

/// Whether nothing in the op uses a value from outside it.
bool is_closed(const struct snapshot *s, uint32_t op);

/// Whether an op directly in its regions has a name.
bool has_named_ops(MlirOperation op);

/// Whether the IR would still verify if the op were a symbol table.
bool could_be_symbol_table(struct report *r, uint32_t op);

#endif
