// Whether a read of a copy may read what was copied instead.

#ifndef OPFX_ANALYSIS_LEGAL_COPIES_H
#define OPFX_ANALYSIS_LEGAL_COPIES_H

#include "analysis/legal/verdict.h"

/// For an effect that reads through an operand: if that is a private buffer
/// which holds an unchanged copy of a value of the same type, and the op may be
/// given that value instead, the value. Otherwise NONE.
uint32_t source_of_copy(const struct snapshot *s, const struct effect *read);

#endif
