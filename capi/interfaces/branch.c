#include "mlir-c/Opfx/Branch.h"

#include "interfaces/arithmetic.h"
#include "interfaces/layout.h"

static const char *check_branch(MlirOperation op, void *part) {
  OpfxBranch *branch = part;
  intptr_t regions = mlirOperationGetNumRegions(op);
  if (!regions)
    return "a branch, but the op has no region";
  if (branch->hasCondition) {
    if (!is_condition(op, branch->condition))
      return "a condition that is no operand of type i1";
    if (regions > 2)
      return "a condition, but the op has more than two regions";
    branch->isExhaustive = regions == 2;
  }
  return branch->yields && !branch->isExhaustive &&
                 mlirOperationGetNumResults(op)
             ? "results that are yielded, though no region may run"
             : NULL;
}

#define ANSWER OpfxBranch
static const OpfxField fields[] = {
    FIELD(isExhaustive, Bool), FIELD(hasCondition, Bool),
    FIELD(condition, Int64), FIELD(yields, Bool), FIELD(isVariadic, Bool)};

const struct descriptor branch_interface = {
    INTERFACE(BRANCH, Branch, getBranch),
    .interface.implied_traits = OpfxTraitRecursive,
    .topic = "branch",
    .two_parts = "two branches",
    .layout = LAYOUT(OpfxBranch, fields),
    .check = check_branch};

EXPORT_INTERFACE(Branch, branch_interface)
EXPORT_QUERY(Branch)
