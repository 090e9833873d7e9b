// Finding the value that a location holds at some point, by following paths
// back to its loads and stores. Where paths meet, their values are merged in a
// new block argument, or in a new result or carried value of an op.

#ifndef OPFX_PASSES_TRACE_TRACER_H
#define OPFX_PASSES_TRACE_TRACER_H

#include "analysis/ir/loops.h"
#include "analysis/legal/verdict.h"
#include "analysis/memory/locations.h"
#include "passes/additions.h"

enum {
  /// How many joins one path is followed through.
  MOST_JOINS = 96,
  /// A location costs a value, and a look at its accesses, at each level of a
  /// nest. So a loop with a deeper nest than this in it carries none.
  MOST_HEIGHT = 32,
};

/// What the values that are defined at a join are on one way into it.
struct crossing {
  struct binding binding;
  /// The value that the binding's counter is there; or NONE.
  uint32_t counted;
};

/// What is being traced.
struct sought {
  struct effect probe;
  /// Its number among the locations.
  uint32_t location;
  /// An op from which the load that is to be replaced is certain to run; or
  /// NONE.
  uint32_t anchor;
  /// How many crossings lie between that load and here, and how many joins.
  uint16_t crossed, joins;
  /// The anchor may be certain only in the first iteration of the cycle whose
  /// header this is.
  bool is_first_only;
  /// Control does not come here straight from outside that cycle.
  bool is_after_iteration;
};

struct memo {
  uint32_t kind, at, location;
  /// NONE if there is no answer. A failure counts for the search `search`.
  uint32_t ref, search;
};

struct tracer {
  /// Without the plan's changes.
  const struct snapshot *s;
  struct additions *a;
  struct locations locations;
  VECTOR(struct memo) memos;
  /// The memos that have been answered, in order.
  VECTOR(uint32_t) answered;
  struct table memo_numbers, constants;
  bool has_listed_constants;
  /// For each block, how many arguments have been planned for it.
  uint32_t *new_arguments;
  /// For each block, its depth in the tree of dominators, and one of them,
  /// chosen so that any is reached in logarithmic time. Null until it is
  /// needed.
  struct shortcut {
    uint32_t depth, to;
  } *shortcuts;
  /// The steps that searches may take past their own share.
  int64_t spare_steps;
  /// The one type that this plan adds to uniform groups; or null.
  MlirType uniform_type;

  // Of the current search.

  uint32_t search;
  int64_t steps;
  /// The load that new ones are copies of; or NONE.
  uint32_t load;
  /// New loads may go before this loop and those in it.
  uint32_t loop;
  /// Whether they may go only just before it.
  bool is_sinking;
  /// Whether only a store gives a value.
  bool needs_stores;
  int loads_left;
  /// Why it failed.
  struct verdict verdict;
  /// The loop whose entry was to blame; or NONE.
  uint32_t blamed;
  struct crossing crossings[MOST_JOINS + 1];
};

/// What has been added up to some time.
struct checkpoint {
  size_t additions, inputs, answered;
  int loads_left;
  MlirType uniform_type;
};

// All of these note in the snapshot if memory runs out.

bool tracer_begin(struct tracer *t, const struct snapshot *s,
                  struct additions *a);
void tracer_end(struct tracer *t);

/// Starts a search for what the exact access `op` accesses. It may add one
/// load.
struct sought tracer_search(struct tracer *t, uint32_t op);

/// The ref of the value just before `position` in the block `number`; or NONE,
/// with nothing added.
uint32_t trace(struct tracer *t, struct sought sought, uint32_t number,
               uint32_t position);

struct checkpoint tracer_checkpoint(const struct tracer *t);
void tracer_roll_back(struct tracer *t, struct checkpoint to);

/// Whether the op is an exact load and nothing more.
bool is_traced_load(const struct snapshot *s, uint32_t op);

bool may_replace_load(const struct snapshot *s, uint32_t op);

/// Traces such a load, and notes its replacement. False if it has none.
bool trace_load(struct tracer *t, struct sought sought, uint32_t op);

/// The ref that can replace such a load, given the value of its location; or
/// NONE.
uint32_t value_for_load(struct tracer *t, uint32_t load, uint32_t ref);

// Computing values somewhere else.

/// Adds a copy of an access at `site`, which lies `crossed` crossings from it,
/// with the ops that compute its address. A store stores `data`. Returns its
/// ref; or NONE, with some of them added.
uint32_t copy_access(struct tracer *t, uint32_t op, uint32_t data,
                     struct site site, uint32_t crossed, bool is_speculative);

/// The ref of any value of the type that the access `op` has, at `site`; or
/// NONE.
uint32_t any_value(struct tracer *t, uint32_t op, struct site site);

#endif
