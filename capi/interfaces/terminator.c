#include "mlir-c/Opfx/Terminator.h"

#include "interfaces/arithmetic.h"
#include "interfaces/layout.h"
#include "interfaces/regions.h"
#include "support/vector.h"

static bool fits_block(MlirOperation op, OpfxOperands passed, MlirBlock block) {
  if (passed.count != mlirBlockGetNumArguments(block))
    return false;
  for (intptr_t i = 0; i < passed.count; i++)
    if (!have_one_type(mlirOperationGetOperand(op, passed.first + i),
                       mlirBlockGetArgument(block, i)))
      return false;
  return true;
}

static const char *check_terminator(MlirOperation op, void *part) {
  const OpfxTerminator *terminator = part;
  intptr_t successors = mlirOperationGetNumSuccessors(op);
  if ((unsigned)terminator->destination > OpfxDestinationCaller)
    return "a destination that is no OpfxDestination";
  if (terminator->destination != OpfxDestinationNext && successors)
    return "a way out of the region, but the op has successors";
  if (terminator->numSuccessors && terminator->numSuccessors != successors)
    return "operands for another number of successors than the op has";
  for (intptr_t i = 0; i < terminator->numSuccessors; i++)
    if (!fits_block(op, terminator->successors[i],
                    mlirOperationGetSuccessor(op, i)))
      return "operands that do not fit the arguments of their successor";
  if (terminator->hasCondition &&
      (successors != 2 || !is_condition(op, terminator->condition)))
    return "a condition that is no operand of type i1, or not between two "
           "successors";
  return NULL;
}

struct completion {
  MlirOperation op;
  part_sink sink;
  void *user;
  bool out_of_memory;
};

/// Fills in the successors' operands from MLIR's model, if they are left out.
static void add_successor_operands(const void *part, void *user) {
  // A switch's model goes through all its cases to find the operands of one.
  enum { MOST_SUCCESSORS = 512 };
  struct completion *c = user;
  OpfxTerminator terminator = *(const OpfxTerminator *)part;
  intptr_t count = mlirOperationGetNumSuccessors(c->op);
  OpfxOperands room[8];
  VECTOR(OpfxOperands) successors = VECTOR_IN(room);
  if (count && count <= MOST_SUCCESSORS && !terminator.numSuccessors) {
    c->out_of_memory = !VECTOR_RESERVE(&successors, count);
    if (!c->out_of_memory &&
        bridge_successor_operands(c->op, successors.items)) {
      terminator.numSuccessors = count;
      terminator.successors = successors.items;
    }
  }
  c->sink(&terminator, c->user);
  VECTOR_FREE(&successors);
}

static enum answer native_terminator(MlirOperation op, part_sink sink,
                                     void *user) {
  if (!mlirOperationGetNumSuccessors(op) ||
      !(bridge_op_info(op).models & MODEL_SUCCESSORS))
    return ANSWER_ABSENT;
  sink(&(OpfxTerminator){.size = sizeof(OpfxTerminator)}, user);
  return ANSWER_KNOWN;
}

static enum answer query_terminator(MlirOperation op,
                                    const struct describers *by, part_sink sink,
                                    void *user) {
  struct completion c = {op, sink, user};
  enum answer answer =
      ask_in_order(op, by, SLOT_TERMINATOR, add_successor_operands, &c);
  return c.out_of_memory ? fail_for_memory(op) : answer;
}

#define ANSWER OpfxTerminator
static const OpfxField fields[] = {
    FIELD(destination, Int32),
    ARRAY_FIELD(successors, numSuccessors, Struct, &operands_layout),
    FIELD(hasCondition, Bool),
    FIELD(condition, Int64),
    FIELD(isFinite, Bool),
    FIELD(jump, StringRef)};

const struct descriptor terminator_interface = {
    INTERFACE(TERMINATOR, Terminator, getTerminator),
    .interface.model = MODEL_SUCCESSORS,
    .interface.implied_traits = OpfxTraitTerminator,
    .interface.role = ROLE_CONTROL,
    .topic = "destination",
    .two_parts = "two destinations",
    .layout = LAYOUT(OpfxTerminator, fields),
    .check = check_terminator,
    .native = native_terminator,
    .query = query_terminator};

EXPORT_INTERFACE(Terminator, terminator_interface)
EXPORT_QUERY(Terminator)
