#include "mlir-c/Opfx/Constraints.h"

#include "interfaces/ask.h"
#include "interfaces/conventions.h"
#include "interfaces/layout.h"

struct constraints_reply {
  part_sink sink;
  void *user;
  bool has_part;
};

static void add_kernel(const void *part, void *user) {
  struct constraints_reply *reply = user;
  OpfxConstraints constraints = *(const OpfxConstraints *)part;
  constraints.isKernel = reply->has_part = true;
  reply->sink(&constraints, reply->user);
}

static enum answer query_constraints(MlirOperation op,
                                     const struct describers *by,
                                     part_sink sink, void *user) {
  if (!mlirOperationGetNumRegions(op) || !is_marked_as_kernel(op, by->built_in))
    return ask_in_order(op, by, SLOT_CONSTRAINTS, sink, user);
  struct constraints_reply reply = {sink, user};
  enum answer answer =
      ask_in_order(op, by, SLOT_CONSTRAINTS, add_kernel, &reply);
  if (is_doubtful(answer))
    return answer;
  if (!reply.has_part)
    add_kernel(&(OpfxConstraints){.size = sizeof(OpfxConstraints)}, &reply);
  return ANSWER_KNOWN;
}

#define ANSWER OpfxConstraints
static const OpfxField fields[] = {FIELD(isSealed, Bool),
                                   FIELD(isFinite, Bool),
                                   FIELD(isPerThread, Bool),
                                   FIELD(isKernel, Bool),
                                   STRUCT_FIELD(dynamic, operands_layout),
                                   STRUCT_FIELD(positive, operands_layout)};

const struct descriptor constraints_interface = {
    INTERFACE(CONSTRAINTS, Constraints, getConstraints), .topic = "constraints",
    .two_parts = "two sets of constraints",
    .layout = LAYOUT(OpfxConstraints, fields), .query = query_constraints};

EXPORT_INTERFACE(Constraints, constraints_interface)
EXPORT_QUERY(Constraints)
