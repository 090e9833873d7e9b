// Whether an access may run where the program would not have run it.

#ifndef OPFX_ANALYSIS_LEGAL_SPECULATION_H
#define OPFX_ANALYSIS_LEGAL_SPECULATION_H

#include "analysis/memory/address.h"

/// In bytes; not positive if it is not known.
int64_t size_of_access(const struct snapshot *s, uint32_t op);

/// The alignment that an exact access takes its address to have, or more.
int64_t alignment_of(const struct snapshot *s, uint32_t op);

/// Whether `op` does nothing but an exact access, at a constant place within a
/// global or within an allocation that cannot have been freed before it.
bool is_in_known_memory(const struct snapshot *s, uint32_t op);

#endif
