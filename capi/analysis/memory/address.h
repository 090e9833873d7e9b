// Whether two exact accesses are the same element, or different ones. Both
// questions take a value to be the same for the two, as within one iteration.

#ifndef OPFX_ANALYSIS_MEMORY_ADDRESS_H
#define OPFX_ANALYSIS_MEMORY_ADDRESS_H

#include "analysis/ir/changes.h"
#include "analysis/memory/effects.h"

/// All of an exact access's address but its memory and its subscripts.
struct form {
  MlirType memory_type, value_type;
  MlirAttribute attributes;
  /// Its affine map, if a subscript is neither a constant nor an operand.
  MlirAttribute map;
  uint32_t resource;
  /// The same form with no map.
  uint32_t base;
  /// Whether different subscripts are different elements.
  bool is_injective;
};

/// A subscript is a value, this bit and a constant, or NONE if the form's map
/// computes it. The operands of such a map follow the subscripts.
#define SUBSCRIPT_CONSTANT 0x80000000u

struct access {
  /// The value that is loaded or stored.
  uint32_t data;
  uint32_t form;
  struct span subscripts;
  /// The first access to the same memory, in the same form, with constants in
  /// the same places; and the first with the same constants too. Two accesses
  /// of one family and different slots are different elements. Both are NONE if
  /// constants tell nothing.
  uint32_t family, slot;
};

static inline struct access *access_at(const struct snapshot *s,
                                       uint32_t access) {
  return &s->accesses.items[access];
}

/// These two look through planned replacements.
bool same_element(const struct snapshot *s, const struct effect *a,
                  const struct effect *b);
uint64_t hash_element(const struct snapshot *s, const struct effect *effect);

/// Either effect may be inexact.
bool different_elements(const struct snapshot *s, const struct effect *a,
                        const struct effect *b);

/// Where the last of the values in the effect's address is defined.
uint32_t address_position(const struct snapshot *s,
                          const struct effect *effect);

#endif
