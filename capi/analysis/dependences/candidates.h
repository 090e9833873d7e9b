// The effects that may conflict with a given one, as a set of slots. It has all
// those that do, and few others.

#ifndef OPFX_ANALYSIS_DEPENDENCES_CANDIDATES_H
#define OPFX_ANALYSIS_DEPENDENCES_CANDIDATES_H

#include "analysis/dependences/sets.h"
#include "analysis/memory/address.h"

/// Effects, by what they act on.
struct effect_sets {
  set_id of_kind[BUFFER_KIND_COUNT];
  set_id *of_buffer, *at_address;
};

struct candidates {
  const struct snapshot *s;
  struct sets *sets;
  /// Those that are in the way of a read, and of a write or a free.
  struct effect_sets writers, all;
  set_id *of_family, *of_resource;
  /// Those in just one memory space, by its bit.
  set_id only_in_space[16];
  set_id with_resource, on_plain_buffer;
};

/// The arrays are in `arena`. False if memory ran out.
bool candidates_begin(struct candidates *c, const struct snapshot *s,
                      struct sets *sets, struct arena *arena);

/// Add all the effects before asking for any.
void candidates_add(struct candidates *c, const struct effect *effect,
                    uint32_t slot);

/// See address.h for `same_before`.
set_id candidates_for(const struct candidates *c, const struct effect *probe,
                      uint32_t same_before);

#endif
