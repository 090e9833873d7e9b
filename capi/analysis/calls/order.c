// Visiting functions after those that they call, by Tarjan's algorithm.

#include "analysis/calls/program.h"

#include "analysis/build.h"
#include "mlir-c/Opfx/Call.h"

/// A cycle whose summaries still change after this many rounds has none. Its
/// functions are improved at most as often.
enum { MOST_ROUNDS = 8 };

struct frame_of_calls {
  uint32_t function;
  /// The callees that are left, as places in the search's.
  struct span callees;
  bool calls_itself;
};

struct call_search {
  struct program *p;
  struct snapshot *s;
  struct improver *improver;
  /// The function that `s` is a snapshot of.
  uint32_t current;
  bool has_failed, is_out_of_memory;
  VECTOR(struct frame_of_calls) frames;
  VECTOR(uint32_t) callees, unfinished;
};

static bool out_of_memory(const struct call_search *q) {
  fail_for_memory(q->p->root);
  return false;
}

static bool take(struct call_search *q, uint32_t function) {
  q->current = function;
  return snapshot_take_in(q->s, q->p, symbol_at(q->p, function)->op,
                          SNAPSHOT_LEAN);
}

static bool summarise(struct call_search *q, bool is_recursive, bool *changed) {
  return summarise_function(q->p, q->current, q->s, is_recursive, changed) ||
         out_of_memory(q);
}

static bool finish_function(struct call_search *q, uint32_t function) {
  bool is_current = false, changed = false;
  if (!take(q, function) || !summarise(q, false, &changed))
    return false;
  enum pass_outcome outcome =
      q->improver ? q->improver->improve(q->improver, q->s, &is_current)
                  : PASS_UNCHANGED;
  return outcome == PASS_CHANGED && is_current ? summarise(q, false, &changed)
                                               : outcome != PASS_FAILED;
}

/// Starts from functions that do nothing but never return.
static bool summarise_cycle(struct call_search *q, struct span members) {
  const uint32_t *all = q->unfinished.items;
  SPAN_EACH (members, i) {
    symbol_at(q->p, all[i])->has_summary = true;
    symbol_at(q->p, all[i])->summary = (struct summary){
        .does = DOES_THROW, .uncaptured = UINT64_MAX, .returned = NONE};
  }
  bool changed = true;
  for (int round = 0; changed && round < MOST_ROUNDS; round++) {
    changed = false;
    for (uint32_t i = members.end; i-- > members.first;)
      if (!take(q, all[i]) || !summarise(q, true, &changed))
        return false;
  }
  SPAN_EACH (members, i)
    symbol_at(q->p, all[i])->has_summary &= !changed;
  return true;
}

static bool finish_cycle(struct call_search *q, struct span members) {
  bool changed = true;
  for (int round = 0; changed && round < MOST_ROUNDS; round++) {
    if (!summarise_cycle(q, members))
      return false;
    changed = false;
    for (uint32_t i = members.end; q->improver && i-- > members.first;) {
      bool is_current;
      enum pass_outcome outcome =
          take(q, q->unfinished.items[i])
              ? q->improver->improve(q->improver, q->s, &is_current)
              : PASS_FAILED;
      if (outcome == PASS_FAILED)
        return false;
      changed |= outcome == PASS_CHANGED && q->improver->repeats;
    }
  }
  return true;
}

/// Adds the function that the op calls to the last frame's.
static MlirWalkResult note_callee(MlirOperation op, void *user) {
  struct call_search *q = user;
  struct frame_of_calls *frame = &q->frames.items[q->frames.count - 1];
  uint32_t number = number_name(q->s, op);
  q->is_out_of_memory = number == NONE;
  if (q->is_out_of_memory)
    return MlirWalkResultInterrupt;
  const struct op_name *name = &q->s->names.items[number];
  OpfxCallInfo call;
  if (!may_answer(name, SLOT_CALL))
    return MlirWalkResultAdvance;
  struct describers by = name->by;
  by.form = form_of(&q->s->derived_storage.forms, op);
  q->has_failed = ask_one(op, &by, SLOT_CALL, &call) == ANSWER_FAILED;
  uint32_t callee =
      call.callee.ptr ? program_find(q->p, op, call.callee, NULL) : NONE;
  frame->calls_itself |= callee == frame->function;
  q->is_out_of_memory = callee != NONE &&
                        symbol_at(q->p, callee)->runs_its_body &&
                        symbol_at(q->p, callee)->earliest != NONE &&
                        !VECTOR_PUSH(&q->callees, callee);
  return q->has_failed || q->is_out_of_memory ? MlirWalkResultInterrupt
                                              : MlirWalkResultAdvance;
}

static bool enter(struct call_search *q, uint32_t function) {
  struct symbol *symbol = symbol_at(q->p, function);
  symbol->order = symbol->earliest = ++q->p->visits;
  if (!VECTOR_PUSH(&q->frames,
                   (struct frame_of_calls){function, {q->callees.count, 0}}) ||
      !VECTOR_PUSH(&q->unfinished, function))
    return out_of_memory(q);
  mlirOperationWalk(symbol->op, note_callee, q, MlirWalkPreOrder);
  q->frames.items[q->frames.count - 1].callees.end = q->callees.count;
  return q->is_out_of_memory ? out_of_memory(q) : !q->has_failed;
}

/// Finishes the cycle that `frame` is the first function of.
static bool finish(struct call_search *q, struct frame_of_calls frame) {
  struct span members = {q->unfinished.count - 1, q->unfinished.count};
  while (q->unfinished.items[members.first] != frame.function)
    members.first--;
  bool finished = span_size(members) > 1 || frame.calls_itself
                      ? finish_cycle(q, members)
                      : finish_function(q, frame.function);
  SPAN_EACH (members, i)
    symbol_at(q->p, q->unfinished.items[i])->earliest = NONE;
  q->unfinished.count = members.first;
  return finished;
}

static bool step(struct call_search *q) {
  struct frame_of_calls *frame = &q->frames.items[q->frames.count - 1];
  struct symbol *symbol = symbol_at(q->p, frame->function);
  if (!span_size(frame->callees)) {
    q->frames.count--;
    return symbol->earliest < symbol->order || finish(q, *frame);
  }
  uint32_t number = q->callees.items[frame->callees.first];
  const struct symbol *callee = symbol_at(q->p, number);
  if (!callee->order)
    return enter(q, number);
  if (callee->earliest < symbol->earliest)
    symbol->earliest = callee->earliest;
  frame->callees.first++;
  return true;
}

bool program_visit(struct program *p, uint32_t function, struct snapshot *s,
                   struct improver *improver) {
  struct call_search q = {p, s, improver, NONE};
  bool going = symbol_at(p, function)->order || enter(&q, function);
  while (going && q.frames.count)
    going = step(&q);
  VECTOR_FREE(&q.frames);
  VECTOR_FREE(&q.callees);
  VECTOR_FREE(&q.unfinished);
  return going;
}
