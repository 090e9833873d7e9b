// What the files of the tracer share. Those of these that give a ref give NONE
// if the search fails.

#ifndef OPFX_PASSES_TRACE_STEPS_H
#define OPFX_PASSES_TRACE_STEPS_H

#include "passes/trace/tracer.h"

//===----------------------------------------------------------------------===//
// search.c
//===----------------------------------------------------------------------===//

/// These two note why, and give NONE. `changer` is an op that may change the
/// location.
uint32_t search_fail(struct tracer *t, enum reason reason, uint32_t blocker);

uint32_t search_fail_at(struct tracer *t, const struct sought *sought,
                        uint32_t changer);

/// Takes a step from the budget.
bool search_may_step(struct tracer *t);

/// Where the last of the values in its address is defined.
uint32_t position_of_sought(const struct tracer *t,
                            const struct sought *sought);

/// Whether the address and the mask are. The position alone does not tell: a
/// block's arguments share that of its first op's results.
bool is_defined_before(const struct tracer *t, const struct sought *sought,
                       uint32_t op);

/// The last of `ops` that may change the location; or NONE.
uint32_t last_change(const struct tracer *t, const struct sought *sought,
                     struct span ops);

/// The last of `ops` that gives the location's value; or NONE.
uint32_t last_access(const struct tracer *t, const struct sought *sought,
                     struct span ops);

/// Whether the load is certain to run from `position`, which is in `loop`, and
/// no less often than control gets there.
bool is_anticipated(const struct tracer *t, const struct sought *sought,
                    uint32_t position, uint32_t loop);

//===----------------------------------------------------------------------===//
// merges.c
//===----------------------------------------------------------------------===//

/// What a memo is of: the start of a block or a region, or the end of an op.
/// The `UNSEEN` kinds are merges whose first value nothing may look at.
enum memo_kind { MEMO_START, MEMO_END, MEMO_UNSEEN_START, MEMO_KIND_COUNT };

/// A merge that is being worked out.
struct merge {
  struct checkpoint before;
  uint32_t memo, ref;
  /// The place of its first input.
  uint32_t inputs;
};

/// Makes `ref` the answer of the memo, until a roll-back.
void remember(struct tracer *t, uint32_t memo, uint32_t ref);

/// False if the memo has the answer, which may be NONE, and is then in
/// `m->ref`.
bool begin_merge(struct tracer *t, struct sought *sought, enum memo_kind kind,
                 uint32_t at, struct merge *m);

/// Adds an argument, or a result, or an argument and then a result; `block` or
/// `op` may be NONE. Returns the ref of the first.
uint32_t add_merge(struct tracer *t, const struct sought *sought,
                   uint32_t block, uint32_t op, uint32_t inputs);

/// False if `ref` is NONE.
bool set_input(struct tracer *t, const struct merge *m, uint32_t index,
               struct site site, uint32_t ref);

/// The merge's ref. Unless it `is_done`, takes back all since it began.
uint32_t end_merge(struct tracer *t, const struct merge *m, bool is_done);

/// For an op with uniform groups that passes on `values`: whether it can pass
/// what is sought too.
bool fits_uniform_group(struct tracer *t, const struct sought *sought,
                        struct span values);

/// Restates what is sought as it is on one way into a join.
bool cross_join(struct tracer *t, struct sought *sought,
                struct crossing crossing);

/// On a way round a loop, another address is worth following only if the loop
/// accesses it.
bool goes_round(struct tracer *t, const struct sought *inside,
                const struct sought *before, struct span ops);

//===----------------------------------------------------------------------===//
// loads.c
//===----------------------------------------------------------------------===//

/// A new load at `site`, if the search may still add one.
uint32_t add_load(struct tracer *t, const struct sought *sought,
                  struct site site, bool is_speculative);

/// For a value that is not at hand on the way into a loop. `inside` is what is
/// sought at the loop's start, and `outside` the same on that way.
uint32_t load_before_loop(struct tracer *t, const struct sought *inside,
                          const struct sought *outside, uint32_t number,
                          struct site site);

//===----------------------------------------------------------------------===//
// blocks.c and regions.c
//===----------------------------------------------------------------------===//

/// From the start of a block that is not the first of its region. Gives the
/// answer, or sets `*next` to the block from whose end the search goes on. If
/// the search `is_far` from where it began, it tries to pass many blocks at
/// once.
uint32_t leave_block(struct tracer *t, struct sought *sought, uint32_t number,
                     bool is_far, uint32_t *next);

/// The value just after a loop or a branch.
uint32_t merge_after(struct tracer *t, struct sought sought, uint32_t op);

/// From the start of a region. Gives the answer, or sets `*goes_on` if the
/// search goes on from before its op.
uint32_t leave_region(struct tracer *t, struct sought *sought, uint32_t number,
                      bool *goes_on);

#endif
