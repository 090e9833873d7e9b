// A remark reads "what stays: why". Its first note is at the op to blame, and
// says what would help, if anything would.

#include "report/reasons.h"

#include "report/words.h"

/// Adds "'my.log' at line 14".
static void add_op(const struct report *r, struct text *text, uint32_t op) {
  text_printf(text, "'%.*s'", OP_ARG(&r->snapshot, op));
  add_line(r, text, handle_of(r, op));
}

/// Begins the remark, and its message up to the reason.
static struct text *begin(struct report *r, const struct refusal *refusal,
                          const char *name) {
  const struct snapshot *s = &r->snapshot;
  struct text *text = remark_begin(r, name, handle_of(r, refusal->op));
  text_printf(text, "'%.*s' ", OP_ARG(s, refusal->op));
  switch (refusal->change) {
  case CHANGE_MERGE:
    text_add(text, STR("is not merged with the equal op"));
    break;
  case CHANGE_FORWARD:
    text_add(text, STR("is not replaced by the value stored"));
    break;
  case CHANGE_HOIST:
  case CHANGE_PROMOTE:
    text_add(text, STR("stays in the loop"));
    break;
  case CHANGE_DROP_WRITE:
    text_add(text, op_at(s, refusal->other)->own & DOES_FREE
                       ? STR("stays though its buffer is freed")
                       : STR("stays though it is overwritten"));
    break;
  case CHANGE_DROP_BUFFER:
    text_add(text, STR("stays though no op reads its buffer"));
    break;
  case CHANGE_DROP_BARRIER:
    text_add(text, STR("stays"));
    break;
  }
  if (refusal->other != NONE)
    add_line(r, text, handle_of(r, refusal->other));
  text_add(text, STR(": "));
  return text;
}

static uint8_t blocking_bits(const struct refusal *refusal) {
  return refusal->verdict.reason == REASON_READ      ? DOES_READ
         : refusal->verdict.reason == REASON_FREED   ? DOES_FREE
         : refusal->verdict.reason == REASON_WRITTEN ? DOES_WRITE
                                                     : DOES_ACCESS;
}

static void explain_jump(struct report *r, const struct refusal *refusal,
                         uint32_t jump) {
  bool throws = op_at(&r->snapshot, jump)->own & DOES_THROW;
  struct text *text =
      begin(r, refusal, throws ? "may-not-return" : "early-exit");
  add_op(r, text, jump);
  text_add(text, throws ? STR(" may not return")
                        : STR(" leaves the ops around it early"));
  text_add(note_at(r, jump), STR("memory must be up to date here"));
}

static void explain_unknown(struct report *r, const struct refusal *refusal,
                            uint32_t blocker) {
  uint16_t does = op_at(&r->snapshot, blocker)->own;
  if ((does & (DOES_UNKNOWN | DOES_JUMP)) == DOES_JUMP) {
    explain_jump(r, refusal, blocker);
    return;
  }
  struct text *text = begin(r, refusal, "unknown-effects");
  if (blocker == refusal->op) {
    text_add(text, STR("its effects are unknown"));
  } else {
    add_op(r, text, blocker);
    text_add(text, STR(" has unknown effects"));
  }
  advise_on_unknown(r, blocker);
  if (blocker != refusal->op && refusal->change != CHANGE_DROP_BARRIER)
    note_escape(r,
                find_conflicting_effects(&r->snapshot, refusal->op, blocker,
                                         DOES_ACCESS)
                    .ours,
                blocker);
}

static void explain_access(struct report *r, const struct refusal *refusal) {
  const struct snapshot *s = &r->snapshot;
  uint32_t blocker = refusal->verdict.blocker;
  struct effect_pair pair =
      find_conflicting_effects(s, refusal->op, blocker, blocking_bits(refusal));
  const char *plain = refusal->verdict.reason == REASON_READ    ? "read"
                      : refusal->verdict.reason == REASON_FREED ? "freed"
                                                                : "written";
  if (!pair.ours) {
    struct text *text = begin(r, refusal, plain);
    text_printf(text, "its memory may be %s by ", plain);
    add_op(r, text, blocker);
    text_printf(note_at(r, blocker), "it may be %s here", plain);
    return;
  }
  bool targeted = has_target(pair.ours) && has_target(pair.theirs);
  bool same = targeted && pair.ours->buffer == pair.theirs->buffer &&
              pair.ours->buffer != BUFFER_ANY_GLOBAL &&
              pair.ours->buffer != BUFFER_POINTEE;
  struct text *text = begin(r, refusal,
                            same       ? plain
                            : targeted ? "may-alias"
                                       : "untargeted-effect");
  add_op(r, text, blocker);
  text_printf(text, " %s ", verb_of(pair.theirs));
  add_target(r, text, pair.theirs, WORDING_FULL);
  if (!has_target(pair.ours)) {
    text_printf(text, ", and it %s ", verb_of(pair.ours));
    add_target(r, text, pair.ours, WORDING_FULL);
  } else if (pair.ours->value != pair.theirs->value || !same) {
    text_add(text, same       ? STR(", which shares its buffer with ")
                   : targeted ? STR(", which may alias ")
                              : STR(", which may include "));
    add_target(r, text, pair.ours, WORDING_FULL);
  }
  text = note_at(r, blocker);
  if (same) {
    advise_on_same_buffer(r, text, pair);
    return;
  }
  (targeted ? advise_on_alias : advise_on_untargeted)(r, text, pair);
  note_escape(r, pair.ours, blocker);
  note_escape(r, pair.theirs, blocker);
}

static void explain_sync(struct report *r, const struct refusal *refusal) {
  struct text *text = begin(r, refusal, "sync");
  add_op(r, text, refusal->verdict.blocker);
  text_add(text, STR(" synchronises with other threads"));
  bool reads = refusal->change == CHANGE_DROP_WRITE ||
               refusal->change == CHANGE_DROP_BUFFER ||
               refusal->change == CHANGE_PROMOTE;
  text_printf(note_at(r, refusal->verdict.blocker),
              "another thread may %s the memory here",
              reads ? "read" : "write");
}

static void explain_region(struct report *r, const struct refusal *refusal) {
  const struct snapshot *s = &r->snapshot;
  uint32_t blocker = refusal->verdict.blocker;
  const struct region *region = region_at(s, op_at(s, blocker)->first_region);
  bool is_graph = refusal->verdict.reason == REASON_GRAPH_REGION;
  struct text *text =
      begin(r, refusal, is_graph ? "graph-region" : "not-sequential");
  add_op(r, text, blocker);
  if (!is_graph)
    text_add(text, STR(" may run its region in parallel or later"));
  else
    text_printf(text, " %s a graph region, whose ops have no order",
                region->order == ORDER_UNKNOWN ? "may have" : "has");
  text = note_at(r, blocker);
  if (!is_cpp_op(&r->snapshot, blocker) && region->order != ORDER_GRAPH &&
      !(name_of(s, blocker)->traits & OpfxTraitRecursive))
    text_printf(text,
                "declare '%.*s' `recursive` if it runs its regions one at a "
                "time, before it ends",
                OP_ARG(s, blocker));
  else if (is_graph)
    text_add(text, STR("nothing is known of memory in this region"));
  else
    text_add(text,
             STR("nothing that is known of memory crosses this op's regions"));
}

static void explain_convergence(struct report *r,
                                const struct refusal *refusal) {
  uint32_t blocker = refusal->verdict.blocker;
  struct text *text = begin(r, refusal, "convergent");
  if (blocker == refusal->op)
    text_add(text, STR("it"));
  else
    add_op(r, text, blocker);
  text_add(text, STR(" is convergent"));
  text_add(note_at(r, blocker), STR("its result depends on which threads run "
                                    "it, so it keeps to its block"));
}

static void explain_trap(struct report *r, const struct refusal *refusal) {
  const struct snapshot *s = &r->snapshot;
  uint32_t blocker = refusal->verdict.blocker;
  const struct op *at = op_at(s, blocker);
  bool may_skip = refusal->verdict.reason == REASON_LOOP_MAY_NOT_RUN;
  bool unknown = !may_skip && (at->own & DOES_UNKNOWN) &&
                 !mlirOperationGetNumSuccessors(at->handle);
  struct text *text =
      begin(r, refusal, may_skip ? "loop-may-not-run" : "may-not-be-reached");
  text_add(text, op_at(s, refusal->op)->own & DOES_WRITE
                     ? STR("a store after it could be one too many, and ")
                     : STR("it may trap, and "));
  if (may_skip) {
    text_add(text, STR("the loop may not run"));
  } else {
    add_op(r, text, blocker);
    text_add(text, unknown ? STR(" has unknown effects and runs first")
                   : at->own & DOES_STOP ? STR(" must take effect first")
                   : at->own & DOES_LOOP_FOR_EVER ? STR(" may never end")
                                                  : STR(" may branch past it"));
  }
  if (unknown) {
    advise_on_unknown(r, blocker);
    return;
  }
  text = note_at(r, blocker);
  text_add(text,
           may_skip
               ? STR("opfx cannot build a test of whether it runs, for which a "
                     "described loop needs bounds and a `guard` op")
               : STR("it could leave the loop if it came before this op"));
  uint32_t trapper = first_that_does(s, refusal->op, DOES_TRAP);
  if (!is_cpp_op(&r->snapshot, trapper) && refusal->change == CHANGE_HOIST)
    text_printf(text, "; or declare '%.*s' `speculatable` if it cannot trap",
                OP_ARG(s, trapper));
}

static void explain_nesting(struct report *r, const struct refusal *refusal) {
  uint32_t blocker = refusal->verdict.blocker;
  struct text *text = begin(r, refusal, "not-directly-in-loop");
  text_add(text, STR("it is inside "));
  add_op(r, text, blocker);
  text_add(note_at(r, blocker), STR("ops leave only loops and branches, and "
                                    "this is not known to be either"));
}

/// For a reason that needs no more than its blocker's name. The message is
/// `before`, that name, and `after`; or `before` alone.
struct plain_reason {
  const char *name, *before, *after, *note;
};

static const struct plain_reason plain_reasons[] = {
    [REASON_NO_PREHEADER] = {"no-preheader",
                             "no block leads only into the loop", NULL,
                             "such a block needs a `jump` op, and terminators "
                             "that say where they go"},
    [REASON_MAY_NOT_RETURN] =
        {"may-not-return", "", " may not return",
         "its callee may throw, end the program or never end"},
    [REASON_NOT_ALWAYS_STORED] =
        {"not-always-stored", "some way through the loop stores nothing", NULL,
         "a store after this loop could write to memory that is read-only, or "
         "another thread's"},
    [REASON_CANNOT_CARRY] = {"cannot-carry", "",
                             " cannot pass on one more value",
                             "that needs `carries`, `yields` or `jumps` with "
                             "variadic values, and no early exit"},
    [REASON_MAY_NOT_END] =
        {"may-not-end", "", " may never end",
         "without its stores, this loop could be removed as unused"},
    [REASON_TOO_MANY_EXITS] =
        {"exits", "the loop's exits cannot each take a store", NULL,
         "there must be one to eight, each by a terminator that only branches"},
};

static void explain_plainly(struct report *r, const struct refusal *refusal) {
  const struct plain_reason *reason = &plain_reasons[refusal->verdict.reason];
  uint32_t blocker = refusal->verdict.blocker;
  struct text *text = begin(r, refusal, reason->name);
  text_printf(text, "%s", reason->before);
  if (reason->after && blocker == refusal->op)
    text_add(text, STR("it"));
  else if (reason->after)
    add_op(r, text, blocker);
  if (reason->after)
    text_printf(text, "%s", reason->after);
  text_printf(note_at(r, blocker), "%s", reason->note);
}

static void explain_visibility(struct report *r,
                               const struct refusal *refusal) {
  uint32_t blocker = refusal->verdict.blocker;
  struct text *text = begin(r, refusal, "visible-outside");
  text_add(text, STR("that does not happen on every path"));
  text_printf(note_at(r, blocker),
              "the value may be read once the region of '%.*s' ends",
              OP_ARG(&r->snapshot, blocker));
}

static void explain_escape(struct report *r, const struct refusal *refusal) {
  const struct snapshot *s = &r->snapshot;
  uint32_t blocker = refusal->verdict.blocker;
  struct text *text = begin(r, refusal, "escapes");
  if (blocker == refusal->op) {
    text_add(text, is_ordered(s, op_at(s, blocker)->block)
                       ? STR("it is outside the default memory space, where "
                             "others may see it")
                       : STR("it is in a region whose ops may have no order"));
    return;
  }
  text_add(text, STR("the buffer escapes through "));
  add_op(r, text, blocker);
  if (op_at(s, blocker)->own & DOES_UNKNOWN)
    advise_on_unknown(r, blocker);
  else if (op_at(s, blocker)->end > blocker + 1)
    text_add(note_at(r, blocker),
             STR("this op's regions may keep it, or run later"));
  else
    text_add(note_at(r, blocker),
             STR("this op may keep it, or hand out an alias of it"));
}

static void add_side(struct report *r, struct text *text, uint32_t op,
                     bool outside) {
  if (outside)
    text_printf(text, "whatever runs outside '%.*s'", OP_ARG(&r->snapshot, op));
  else
    add_op(r, text, op);
}

/// `effect` is the op's part in the conflict, or null if that is not known.
static struct text *note_side(struct report *r, uint32_t op,
                              const struct effect *effect) {
  struct text *text = note_at(r, op);
  if (effect && !is_sync(effect)) {
    text_printf(text, "this %s ", verb_of(effect));
    add_target(r, text, effect, WORDING_FULL);
  } else {
    text_add(
        text,
        op_at(&r->snapshot, op)->own & DOES_SYNC
            ? STR("this may synchronise, but cannot stand in for the barrier")
            : STR("no other barrier is certain to order this"));
  }
  return text;
}

static void explain_barrier(struct report *r, const struct refusal *refusal) {
  const struct snapshot *s = &r->snapshot;
  uint32_t before = refusal->verdict.blocker, after = refusal->verdict.second;
  uint32_t outside =
      region_at(s, region_at(s, region_of(s, refusal->op))->domain)->op;
  uint32_t ops[] = {before, after};
  for (size_t i = 0; i < 2; i++)
    if (ops[i] != outside && (op_at(s, ops[i])->own & DOES_UNKNOWN)) {
      explain_unknown(r, refusal, ops[i]);
      return;
    }
  struct text *text = begin(r, refusal, "orders-accesses");
  if (before == outside && after == outside) {
    text_printf(text, "it may order accesses outside '%.*s'",
                OP_ARG(s, outside));
  } else {
    text_add(text, STR("it orders "));
    add_side(r, text, before, before == outside);
    text_add(text, STR(" before "));
    add_side(r, text, after, after == outside);
  }
  if (before == outside || after == outside) {
    text_add(
        note_at(r, outside),
        STR("this is not known to be a kernel, so anything may run around it"));
    return;
  }
  struct effect_pair pair =
      find_conflicting_effects(s, before, after, DOES_ACCESS);
  note_side(r, before, pair.ours);
  text = note_side(r, after, pair.theirs);
  if (pair.ours && pair.ours->buffer != pair.theirs->buffer &&
      is_on_buffer(pair.ours) && is_on_buffer(pair.theirs)) {
    text_add(text, STR(", which may alias it; "));
    advise_on_alias(r, text, pair);
  }
}

void explain_refusal(struct report *r, const struct refusal *refusal) {
  switch (refusal->verdict.reason) {
  case REASON_UNKNOWN_EFFECTS:
    explain_unknown(r, refusal, refusal->verdict.blocker);
    break;
  case REASON_WRITTEN:
  case REASON_READ:
  case REASON_FREED:
    explain_access(r, refusal);
    break;
  case REASON_SYNCHRONISES:
    explain_sync(r, refusal);
    break;
  case REASON_NOT_SEQUENTIAL:
  case REASON_GRAPH_REGION:
    explain_region(r, refusal);
    break;
  case REASON_CONVERGENT:
    explain_convergence(r, refusal);
    break;
  case REASON_LOOP_MAY_NOT_RUN:
  case REASON_MAY_NOT_BE_REACHED:
    explain_trap(r, refusal);
    break;
  case REASON_NOT_DIRECTLY_IN_LOOP:
    explain_nesting(r, refusal);
    break;
  case REASON_VISIBLE_OUTSIDE:
    explain_visibility(r, refusal);
    break;
  case REASON_ESCAPES:
    explain_escape(r, refusal);
    break;
  case REASON_ORDERS_ACCESSES:
    explain_barrier(r, refusal);
    break;
  case REASON_NO_PREHEADER:
  case REASON_MAY_NOT_RETURN:
  case REASON_NOT_ALWAYS_STORED:
  case REASON_CANNOT_CARRY:
  case REASON_TOO_MANY_EXITS:
  case REASON_MAY_NOT_END:
    explain_plainly(r, refusal);
    break;
  case REASON_BUDGET:
    text_add(begin(r, refusal, "too-complex"),
             STR("the search for what could interfere reached its limit"));
    break;
  case REASON_NONE:
  case REASON_NOT_INVARIANT:
  case REASON_MUST_STAY:
  case REASON_NOT_OVERWRITTEN:
    return;
  }
  remark_end(r);
}

void explain_unused(struct report *r, uint32_t op) {
  text_printf(remark_begin(r, "unknown-effects", handle_of(r, op)),
              "'%.*s' stays though nothing uses it: its effects are unknown",
              OP_ARG(&r->snapshot, op));
  advise_on_unknown(r, op);
  remark_end(r);
}

/// Begins the remark, and its message up to the reason.
static struct text *begin_staying(struct report *r, const char *name,
                                  uint32_t op) {
  struct text *text = remark_begin(r, name, handle_of(r, op));
  text_printf(text, "'%.*s' stays", OP_ARG(&r->snapshot, op));
  return text;
}

static void explain_variance(struct report *r, uint32_t op, uint32_t loop,
                             uint32_t definer) {
  const struct snapshot *s = &r->snapshot;
  struct text *text = begin_staying(r, "not-invariant", op);
  text_add(text, STR(" in the loop"));
  add_line(r, text, handle_of(r, start_of(loop_at(s, loop))));
  text_add(text, STR(": it uses a value that the loop defines"));
  text_printf(note_at(r, definer), "'%.*s' %s", OP_ARG(s, definer),
              span_size(results_of(s, definer)) ||
                      span_size(regions_of(s, definer))
                  ? "defines it"
                  : "passes it on");
}

static const char *need_of(const struct snapshot *s, uint32_t op) {
  const struct op *at = op_at(s, op);
  if (!op || is_definition(s, op))
    return "it is a definition";
  if (!block_at(s, at->block)->reachable)
    return "no path leads to it, and opfx does not simplify control flow";
  if (at->flags & OP_PINNED)
    return "it is part of the op around it";
  if (at->all & DOES_MATTER)
    return (at->all & (DOES_EFFECT & ~DOES_READ)) || !(at->all & DOES_THROW)
               ? "its effects may be seen later"
               : "it may not return";
  if (at->all & DOES_ALLOCATE)
    return "its buffer is used";
  return exact_effect_of(s, op)
             ? "it is used, and no op that runs on every path to it has its "
               "value"
             : "it is used, and repeats no op that runs on every path to it";
}

void explain_need(struct report *r, uint32_t op, const struct hoisting *h) {
  const struct snapshot *s = &r->snapshot;
  const struct op *at = op_at(s, op);
  uint32_t loop = op && is_legal(may_move(s, op)) ? loop_around(s, op) : NONE;
  struct verdict verdict = loop == NONE ? LEGAL : is_invariant(h, op, loop);
  if (!is_legal(verdict)) {
    explain_variance(r, op, loop, verdict.blocker);
  } else if (op && (op_at(s, parent_of(s, op))->flags & OP_SEALED)) {
    text_printf(begin_staying(r, "pinned", op),
                ": the ops directly in '%.*s' must stay as they are",
                OP_ARG(s, parent_of(s, op)));
    text_add(note_at(r, parent_of(s, op)),
             STR("its verifier or its lowering depends on them"));
  } else if (op && (at->own & DOES_UNKNOWN) && !is_definition(s, op) &&
             !(at->end == block_at(s, at->block)->ops.end &&
               (at->flags & OP_PINNED))) {
    text_add(begin_staying(r, "unknown-effects", op),
             STR(": its effects are unknown"));
    advise_on_unknown(r, op);
  } else {
    text_printf(begin_staying(r, "needed", op), ": %s", need_of(s, op));
  }
  remark_end(r);
}
