// Sets of numbers that share their memory.
//
// A set is a tree of bits that never changes, so a set that is made from
// another takes memory only where the two differ. Results are remembered for
// each subtree, so an operation takes time only where its operands differ from
// earlier ones.

#ifndef OPFX_ANALYSIS_DEPENDENCES_SETS_H
#define OPFX_ANALYSIS_DEPENDENCES_SETS_H

#include "analysis/ir/span.h"
#include "support/table.h"
#include "support/vector.h"

typedef uint32_t set_id;

enum { SET_EMPTY, SET_FULL };

/// Owns the sets.
struct sets {
  VECTOR(struct set_chunk) chunks;
  VECTOR(struct set_memo) memos;
  struct table memo_index;
  /// How many chunks the operations have looked at.
  size_t steps;
  /// How many levels a tree has above its leaves.
  unsigned height;
  /// Once this is set, results mean nothing.
  bool out_of_memory;
};

/// For sets of the numbers below `end`.
struct sets sets_begin(uint32_t end);
void sets_free(struct sets *sets);

/// Adds a number in place. Only for a set that nothing else has been made from
/// or asked of.
void set_insert(struct sets *sets, set_id *set, uint32_t number);

set_id set_with(struct sets *sets, set_id set, struct span numbers);
set_id set_without(struct sets *sets, set_id set, struct span numbers);
set_id set_union(struct sets *sets, set_id a, set_id b);
set_id set_minus(struct sets *sets, set_id a, set_id b);

/// The numbers that are in `wanted` and in `within`, and not in `except`.
struct set_filter {
  set_id wanted, within, except;
};

/// The last of `numbers` that passes the filter; or NONE.
uint32_t set_last(struct sets *sets, struct set_filter filter,
                  struct span numbers);

#endif
