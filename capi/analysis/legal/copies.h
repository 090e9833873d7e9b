// Whether a read of a copy may read what was copied instead.

#ifndef OPFX_ANALYSIS_LEGAL_COPIES_H
#define OPFX_ANALYSIS_LEGAL_COPIES_H

#include "analysis/legal/verdict.h"

/// If `read` is of a private buffer that holds a copy of another, and could
/// read that one instead: the effect by which a copy read it. Otherwise null.
/// `redirected` has, for each earlier effect, one more than what this gave.
const struct effect *source_of_copy(const struct snapshot *s,
                                    const struct effect *read,
                                    const uint32_t *redirected);

#endif
