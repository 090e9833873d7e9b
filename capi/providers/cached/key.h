// An op's signature as a cache key. The name is left out, since a cache serves
// one op name.

#ifndef OPFX_PROVIDERS_CACHED_KEY_H
#define OPFX_PROVIDERS_CACHED_KEY_H

#include "bridge/bridge.h"
#include "support/vector.h"

/// Which attributes are in a key: all, if `names` is null.
struct key_shape {
  const MlirStringRef *names;
  size_t count;
};

/// The signature of a live op. It points into itself, and cannot be moved.
struct key_probe {
  MlirOperation op;
  const struct key_shape *shape;
  uint64_t hash;
  size_t operand_count;
  /// The operand types, then the result types.
  VECTOR(MlirType) types;
  /// One for each name of the shape; null where the op has none.
  VECTOR(MlirAttribute) attributes;
  MlirType type_room[32];
  MlirAttribute attribute_room[8];
};

/// Takes no lock. False if memory ran out; end the probe anyway.
bool probe_begin(struct key_probe *probe, const struct key_shape *shape,
                 MlirOperation op);
void probe_end(struct key_probe *probe);

/// A key, to be freed with mem_free; null if memory ran out.
struct key *key_create(const struct key_probe *probe);
bool key_matches(const struct key *key, const struct key_probe *probe);

#endif
