// Whether two exact accesses are the same element, or different ones. Both
// questions take a value to be the same for the two, as within one iteration.

#ifndef OPFX_ANALYSIS_ADDRESS_H
#define OPFX_ANALYSIS_ADDRESS_H

#include "analysis/snapshot.h"

/// These two look through planned replacements.
bool same_element(const struct snapshot *s, const struct touch *a,
                  const struct touch *b);
uint64_t hash_element(const struct snapshot *s, const struct touch *effect);

/// Either effect may be inexact.
bool different_elements(const struct snapshot *s, const struct touch *a,
                        const struct touch *b);

/// Where the last of the values in the effect's address is defined.
uint32_t address_position(const struct snapshot *s, const struct touch *effect);

#endif
