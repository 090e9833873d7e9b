#include "mlir-c/Opfx/Constraints.h"

#include "interfaces/ask.h"
#include "interfaces/conventions.h"
#include "interfaces/layout.h"

static const char *check_constraints(MlirOperation op, void *part) {
  OpfxConstraints *constraints = part;
  constraints->isKernel |=
      mlirOperationGetNumRegions(op) && is_marked_as_kernel(op);
  return NULL;
}

static enum answer native_constraints(MlirOperation op, part_sink sink,
                                      void *user) {
  if (!mlirOperationGetNumRegions(op) || !is_marked_as_kernel(op))
    return ANSWER_ABSENT;
  sink(&(OpfxConstraints){.size = sizeof(OpfxConstraints), .isKernel = true},
       user);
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
    INTERFACE(CONSTRAINTS, Constraints, getConstraints),
    .topic = "constraints",
    .two_parts = "two sets of constraints",
    .layout = LAYOUT(OpfxConstraints, fields),
    .check = check_constraints,
    .native = native_constraints};

EXPORT_INTERFACE(Constraints, constraints_interface)
EXPORT_QUERY(Constraints)
