// The places that exact accesses load and store, numbered, with the ops that
// access each.

#ifndef OPFX_ANALYSIS_MEMORY_LOCATIONS_H
#define OPFX_ANALYSIS_MEMORY_LOCATIONS_H

#include "analysis/memory/address.h"

/// Two accesses of one location load and store the same value.
struct location {
  MlirType type;
  uint32_t address, resource, mask;
};

/// Of an exact access, as it will be with the planned changes.
struct location location_of(const struct snapshot *s,
                            const struct effect *effect);

static inline bool is_same_location(struct location a, struct location b) {
  return a.address == b.address && a.type.ptr == b.type.ptr &&
         a.resource == b.resource && a.mask == b.mask;
}

static inline uint64_t hash_location(struct location location) {
  return hash_word(hash_word(location.resource, (uintptr_t)location.type.ptr),
                   (uint64_t)location.address << 32 | location.mask);
}

struct locations {
  VECTOR(struct location) all;
  struct table numbers;
  /// For each access, its location; NONE if its op is not listed.
  uint32_t *of_access;
  /// The ops of each of the first `listed` locations, sorted by position.
  uint32_t *starts, *ops, listed;
  struct arena arena;
};

/// Lists the ops with an exact access for which `is_listed` holds. False if
/// memory ran out. Free it either way.
bool locations_find(struct locations *l, const struct snapshot *s,
                    bool (*is_listed)(const struct snapshot *s, uint32_t op));
void locations_free(struct locations *l);

/// NONE if it has no number.
uint32_t locations_look_up(const struct locations *l, struct location location);

/// Gives it a number if it has none; NONE if memory ran out.
uint32_t locations_add(struct locations *l, struct location location);

/// Places in `l->ops`. `location` may be NONE.
static inline struct span accesses_of(const struct locations *l,
                                      uint32_t location) {
  return location < l->listed
             ? (struct span){l->starts[location], l->starts[location + 1]}
             : (struct span){0, 0};
}

/// Those of them that are among `ops`.
struct span accesses_among(const struct locations *l, uint32_t location,
                           struct span ops);

#endif
