#include "mlir-c/Opfx/Branch.h"

#include "interfaces/arithmetic.h"
#include "interfaces/layout.h"
#include "interfaces/regions.h"

static const char *check_yield(MlirOperation op, intptr_t region) {
  intptr_t count = mlirOperationGetNumResults(op);
  if (count && !entry_block(op, region).ptr)
    return "results that are yielded, but a region is empty";
  MlirOperation yield = described_yield(op, region);
  bool fits = !yield.ptr || mlirOperationGetNumOperands(yield) == count;
  for (intptr_t i = 0; yield.ptr && fits && i < count; i++)
    fits = have_one_type(mlirOperationGetOperand(yield, i),
                         mlirOperationGetResult(op, i));
  return fits ? NULL : "results that differ from what a terminator yields";
}

static const char *check_branch(MlirOperation op, void *part) {
  OpfxBranch *branch = part;
  intptr_t regions = mlirOperationGetNumRegions(op);
  if (!regions)
    return "a branch, but the op has no region";
  if (branch->hasCondition) {
    if (!is_condition(op, branch->condition))
      return "a condition that is no operand of type i1; a branch may leave "
             "its condition out";
    if (regions > 2)
      return "a condition, but the op has more than two regions";
    branch->isExhaustive = regions == 2;
  }
  branch->isVariadic &= branch->yields;
  if (branch->yields && !branch->isExhaustive && mlirOperationGetNumResults(op))
    return "results that are yielded, but it may be that no region runs; if "
           "one always does, the clause is `once`";
  const char *fault = NULL;
  for (intptr_t i = 0; branch->yields && !fault && i < regions; i++)
    fault = check_yield(op, i);
  return fault;
}

#define ANSWER OpfxBranch
static const OpfxField fields[] = {
    FIELD(isExhaustive, Bool), FIELD(hasCondition, Bool),
    FIELD(condition, Int64), FIELD(yields, Bool), FIELD(isVariadic, Bool)};

const struct descriptor branch_interface = {
    INTERFACE(BRANCH, Branch, getBranch),
    .interface.implied_traits = OpfxTraitRecursive,
    .interface.role = ROLE_CONTROL,
    .topic = "branch",
    .two_parts = "two branches",
    .layout = LAYOUT(OpfxBranch, fields),
    .check = check_branch};

EXPORT_INTERFACE(Branch, branch_interface)
EXPORT_QUERY(Branch)
