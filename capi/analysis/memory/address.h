// Where in its buffer a value points, and whether two effects can be told apart
// by that.
//
// An address is a path of steps from an anchor. Equal paths have one number, so
// two accesses are to the same place if their addresses are equal.

#ifndef OPFX_ANALYSIS_MEMORY_ADDRESS_H
#define OPFX_ANALYSIS_MEMORY_ADDRESS_H

#include "analysis/ir/changes.h"
#include "analysis/memory/effects.h"

enum step {
  // These are bases: what they lead to may reach outside what their parent
  // leads to. `key` is a value in the first three, and a type in the offsets.

  /// A value that is no view.
  STEP_ANCHOR,
  /// The result of any op that is equal to that of `key`, a view of a global.
  STEP_SYMBOL,
  /// A view at an unknown place.
  STEP_VIEW,
  /// The sum further on.
  STEP_BYTES,
  STEP_ELEMENTS,

  // These narrow. The first three must be equal for what follows to compare.

  /// What the subscripts after it mean: a dictionary in `key`, and an op's name
  /// or -1 as the constant.
  STEP_CONTEXT,
  /// An operand, of which different values need not be different memory.
  STEP_OPERAND,
  /// Ends the address of a window, whose number is `key`.
  STEP_WINDOW,
  /// The `extent` parts from the sum on. An extent of 0 is not known.
  STEP_SUBSCRIPT,
};

struct address {
  uint64_t key;
  struct sum sum;
  uint32_t extent;
  /// NONE for an anchor or a symbol.
  uint32_t parent;
  /// The first step of its path, and the last base, which may be itself.
  uint32_t anchor, base;
  /// Where the last of the values in its path is defined.
  uint32_t position;
  /// The first step that was added after it, or NONE. Most have no other, and
  /// only the others are in the table.
  uint32_t first_child;
  uint16_t depth;
  uint8_t step;
};

/// A question about two effects comes with a position. The values that are
/// defined before it are the same for both, and the others may not be.
enum {
  /// They may be on different threads. A whole barrier accesses nothing then.
  BETWEEN_THREADS = 0,
  /// They may be at any two times in one run of the root.
  AT_ANY_TIME = 1,
};
/// All the values that both use are the same.
#define SAME_VALUES NONE

static inline const struct address *address_at(const struct snapshot *s,
                                               uint32_t address) {
  return &s->derived->addresses.items[address];
}

// The functions that give an address add to `s->derived`. Once that notes that
// memory ran out, they may give NONE, and take NONE for a parent.

/// Of the step, its kind, parent, key, sum and extent count.
uint32_t address_step(const struct snapshot *s, struct address step);

/// An offset from `parent`, to a value of that type.
uint32_t address_offset(const struct snapshot *s, uint32_t parent,
                        enum step unit, struct sum sum, MlirType type);

uint32_t address_of(const struct snapshot *s, uint32_t value);

/// Restates the address as the binding says; NONE if that cannot be done.
uint32_t address_bind(const struct snapshot *s, uint32_t address,
                      const struct binding *binding);

/// Whether the address depends on one of the values.
bool has_any_of(const struct snapshot *s, uint32_t address, struct span values);

/// Whether it depends on a block argument that is no parameter.
bool has_merged_value(const struct snapshot *s, uint32_t address);

/// Gives the effect an address, and the family that goes with it.
void effect_place(const struct snapshot *s, struct effect *effect,
                  uint32_t address);

/// The effect with the address that it will have once the planned changes are
/// made, as far as that has been worked out.
static inline struct effect as_planned(const struct snapshot *s,
                                       const struct effect *effect) {
  struct effect planned = *effect;
  if (s->changes && effect->access != NONE &&
      s->changes->addresses[effect->access])
    effect_place(s, &planned, s->changes->addresses[effect->access] - 1);
  return planned;
}

/// Whether the addresses show that the two do not overlap.
bool are_apart(const struct snapshot *s, const struct effect *a,
               const struct effect *b, uint32_t same_before);

/// Whether a fill or a copy overwrites all that `write` writes, given that the
/// values which they use are the same.
bool covers(const struct snapshot *s, const struct effect *whole,
            const struct effect *write);

/// Where the last of the values in the effect's address and mask is defined.
uint32_t address_position(const struct snapshot *s,
                          const struct effect *effect);

#endif
