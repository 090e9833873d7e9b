// The effects of a call: those of its callee's body, or else what it promises.

#include "analysis/memory/reply.h"

#include "interfaces/conventions.h"
#include "interfaces/types.h"
#include "mlir-c/Opfx/Call.h"

struct call {
  struct reply *r;
  OpfxCallInfo told;
  /// All zero if the callee is not known.
  struct symbol callee;
};

static bool has_parameter(uint64_t parameters, intptr_t index) {
  return index < MOST_PARAMETERS && (parameters >> index & 1);
}

static uint32_t argument_of(const struct call *c, intptr_t index) {
  return operand_of(c->r->b->s, c->r->op, c->told.arguments.first + index);
}

/// One effect for each kind, but one in all for what is unknown. A call that
/// may free is no free for certain, and a read beside it says so.
static bool add_each(struct reply *r, uint32_t buffer, uint32_t value,
                     MlirSideEffectResource resource, unsigned does) {
  if (does & DOES_FREE)
    does |= DOES_READ;
  if ((op_at(r->b->s, r->op)->own & DOES_UNKNOWN) && value == NONE &&
      (does & DOES_ACCESS) == DOES_ACCESS &&
      (buffer == BUFFER_CALLED || buffer == BUFFER_UNTARGETED)) {
    if (!reply_add_effect(r, buffer, value, resource, DOES_ACCESS))
      return false;
    does &= ~DOES_ACCESS;
  }
  for (; does; does &= does - 1)
    if (!reply_add_effect(r, buffer, value, resource, does & -does))
      return false;
  return true;
}

static void let_nothing_capture(const struct call *c, uint64_t parameters) {
  for (intptr_t i = 0; i < c->told.arguments.count; i++)
    if (has_parameter(parameters, i))
      c->r->uses[c->told.arguments.first + i] |= USE_TARGET;
}

static void note_doing(const struct call *c, uint16_t does) {
  if (does & DOES_THROW)
    does |= DOES_STOP | DOES_MATTER | DOES_SHOW;
  op_at(c->r->b->s, c->r->op)->own |= does;
}

/// The call makes the buffer, and may put something in it.
static bool add_new_result(const struct call *c) {
  struct reply *r = c->r;
  struct snapshot *s = r->b->s;
  uint32_t result = op_at(s, r->op)->first_result;
  if (value_at(s, result)->buffer != NONE)
    return add_each(r, BUFFER_CALLED, NONE, (MlirSideEffectResource){NULL},
                    DOES_ALLOCATE);
  value_at(s, result)->has_origin = true;
  return buffer_allocate(s, result) != NONE &&
         add_each(r, NONE, result, (MlirSideEffectResource){NULL},
                  DOES_ALLOCATE);
}

static bool apply_summary(const struct call *c) {
  struct reply *r = c->r;
  const struct summary *summary = &c->callee.summary;
  note_doing(c, summary->does);
  for (uint32_t i = 0; i < summary->count; i++) {
    const struct summary_effect *effect = &summary->effects[i];
    if (!add_each(r,
                  effect->kind == BUFFER_GLOBAL
                      ? buffer_of_global(r->b, r->op, effect->index)
                      : effect->kind,
                  effect->kind == BUFFER_ARGUMENT
                      ? argument_of(c, effect->index)
                      : NONE,
                  effect->resource, effect->does))
      return false;
  }
  let_nothing_capture(c, summary->uncaptured);
  if (summary->returned != NONE) {
    r->origins.items[0].views = 1;
    r->origins.items[0].view = (OpfxAlias){
        .kind = OpfxAliasKindView,
        .operand = c->told.arguments.first + (intptr_t)summary->returned};
  }
  return !summary->returns_new || add_new_result(c);
}

static unsigned allowed(uint32_t promises, uint32_t no_reads,
                        uint32_t no_writes) {
  return (promises & no_reads ? 0 : DOES_READ) |
         (promises & no_writes ? 0 : DOES_CHANGE);
}

static bool apply_promises(const struct call *c) {
  struct reply *r = c->r;
  const struct snapshot *s = r->b->s;
  MlirSideEffectResource any = {NULL};
  uint32_t promises = c->told.promises | c->callee.promises;
  unsigned other =
      allowed(promises, OpfxPromiseNoOtherReads, OpfxPromiseNoOtherWrites);
  bool is_unknown = other == DOES_ACCESS;
  for (intptr_t i = 0; i < c->told.arguments.count; i++) {
    uint32_t value = argument_of(c, i);
    uint32_t own = has_parameter(c->callee.readonly, i)
                       ? promises | OpfxPromiseNoArgumentWrites
                       : promises;
    // What it captures is among the other memory.
    if (!(type_traits_of(s, value) & TYPE_PLAIN) &&
        !(is_unknown && !has_parameter(c->callee.nocapture, i)) &&
        !add_each(r, NONE, value, any,
                  allowed(own, OpfxPromiseNoArgumentReads,
                          OpfxPromiseNoArgumentWrites)))
      return false;
  }
  let_nothing_capture(c, c->callee.nocapture);
  // A function that touches no memory may still give the address of `errno`.
  note_doing(c, DOES_DEPEND_ON_THREAD);
  note_doing(c, is_unknown                      ? DOES_UNKNOWN | DOES_THROW
                : promises & OpfxPromiseReturns ? 0
                                                : DOES_THROW);
  return add_each(r, BUFFER_CALLED, NONE, any, other) &&
         (is_unknown || add_each(r, BUFFER_STATE, NONE, any,
                                 allowed(promises, OpfxPromiseNoStateReads,
                                         OpfxPromiseNoStateWrites))) &&
         (!(promises & OpfxPromiseReturnsNew) || r->origins.count != 1 ||
          add_new_result(c));
}

/// A call through another prototype may have other numbers of values.
static bool fits_summary(const struct call *c) {
  const struct summary *summary = &c->callee.summary;
  return c->callee.has_summary &&
         c->told.arguments.count == parameter_count(c->callee.op) &&
         (c->r->origins.count == 1 ||
          (summary->returned == NONE && !summary->returns_new));
}

bool reply_record_call(struct reply *r) {
  struct builder *b = r->b;
  struct snapshot *s = b->s;
  struct op *op = op_at(s, r->op);
  struct call c = {r};
  if (!ask_about(s, r->op, SLOT_CALL, &c.told))
    return true;
  uint32_t number = c.told.callee.ptr ? program_find(b->program, op->handle,
                                                     c.told.callee, NULL)
                                      : NONE;
  if (number != NONE && symbol_at(b->program, number)->is_function)
    c.callee = *symbol_at(b->program, number);
  if (c.callee.runs_its_body && !VECTOR_PUSH(&s->callees, number))
    return false;
  struct call_marks marks = call_marks_of(op->handle, r->by.form);
  bool returns_twice = c.told.returnsTwice || c.callee.returns_twice;
  b->has_second_return |= returns_twice;
  // A convergent callee may be a barrier, whatever it promises.
  if (returns_twice || c.callee.synchronises || r->sync.maxScope ||
      span_size(regions_of(s, r->op)) ||
      mlirOperationGetNumSuccessors(op->handle) ||
      (name_of(s, r->op)->traits & OpfxTraitTerminator) ||
      (!fits_summary(&c) && (c.callee.is_convergent || marks.is_convergent)))
    return true;
  op->flags |= OP_CALL;
  r->unknown = false;
  for (intptr_t i = 0; marks.copies_an_argument && i < c.told.arguments.count;
       i++)
    if (is_copied_argument(op->handle, i) &&
        !add_each(r, NONE, argument_of(&c, i), (MlirSideEffectResource){NULL},
                  DOES_READ))
      return false;
  return fits_summary(&c) ? apply_summary(&c) : apply_promises(&c);
}
