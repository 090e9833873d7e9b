#include "mlir/inlining.h"

#include "interfaces/conventions.h"
#include "interfaces/effects.h"
#include "interfaces/regions.h"
#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/BuiltinTypes.h"
#include "mlir-c/Opfx/Call.h"
#include "mlir/placement.h"

static bool is_cpp(MlirOperation op) {
  return bridge_op_info(op).origin == ORIGIN_CPP;
}

static bool has_several_blocks(MlirRegion region) {
  MlirBlock first = mlirRegionGetFirstBlock(region);
  return first.ptr && mlirBlockGetNextInRegion(first).ptr;
}

//===----------------------------------------------------------------------===//
// The call and its callee
//===----------------------------------------------------------------------===//

/// Whether the op does nothing but pass its operands to its callee.
static bool is_plain_call(MlirOperation op) {
  OpfxCallInfo call;
  struct describers by = describers_of(op);
  return has_answer(op, SLOT_CALL, &call) &&
         call.arguments.count == mlirOperationGetNumOperands(op) &&
         !mlirOperationGetNumRegions(op) &&
         !(entry_has_effects(by.user) && own_effect_kinds(op)) &&
         !is_marked_no_inline(op);
}

static bool is_plain_function(MlirOperation op) {
  OpfxFunctionInfo function;
  if (!has_answer(op, SLOT_FUNCTION, &function) || function.isWeak ||
      (op_traits(op) & (OpfxTraitGraph | OpfxTraitSymbolTable)))
    return false;
  OpfxConstraints constraints = constraints_of(op);
  return !constraints.isSealed && !constraints.isKernel &&
         !is_marked_no_inline(op) && !copies_an_argument(op);
}

/// MLIR compares a call with its callee's type, not with what that returns.
/// And a C++ dialect expects its terminators to end functions of its own.
static bool returns_fit(MlirOperation callee, MlirOperation call) {
  for (MlirBlock block = entry_block(callee, 0); block.ptr;
       block = mlirBlockGetNextInRegion(block)) {
    MlirOperation last = mlirBlockGetTerminator(block);
    if (!last.ptr || (!mlirOperationGetNumSuccessors(last) &&
                      (!operands_fit_results(last, call) ||
                       (is_cpp(last) && !is_cpp(callee)))))
      return false;
  }
  return true;
}

/// MLIR looks for the callee past an op that nobody described, although that
/// may be a symbol table.
static bool is_surely_callee(MlirOperation call, MlirOperation callee) {
  MlirOperation table = mlirOperationGetParentOperation(callee), op = call;
  while ((op = mlirOperationGetParentOperation(op)).ptr &&
         op.ptr != table.ptr) {
    const struct entry *entry = entry_of(op);
    if (!is_cpp(op) && !(entry && entry->was_ever_described))
      return false;
  }
  return true;
}

bool may_inline_call(MlirOperation call, MlirOperation callee) {
  return is_plain_call(call) && !copies_an_argument(call) &&
         is_plain_function(callee) && returns_fit(callee, call) &&
         is_surely_callee(call, callee);
}

bool may_inline_into(MlirRegion region, MlirRegion body) {
  MlirOperation op =
      mlirBlockGetParentOperation(mlirRegionGetFirstBlock(region));
  uint32_t traits = op_traits(op);
  OpfxFunctionInfo function;
  if ((traits & (OpfxTraitGraph | OpfxTraitSymbolTable)) ||
      constraints_of(op).isSealed)
    return false;
  bool is_function = has_answer(op, SLOT_FUNCTION, &function);
  if (has_several_blocks(body) && !has_several_blocks(region) &&
      !(is_function &&
        mlirBlockGetTerminator(mlirRegionGetFirstBlock(region)).ptr &&
        !(traits & OpfxTraitNoTerminator)))
    return false;
  return is_function || ((traits & OpfxTraitRecursive) &&
                         own_effect_kinds(op) != EFFECTS_UNKNOWN);
}

//===----------------------------------------------------------------------===//
// The ops of the callee
//===----------------------------------------------------------------------===//

static void ignore_effect(const void *effect, void *unused) {}

static bool is_known(MlirOperation op, const struct describers *by) {
  OpfxSync sync;
  OpfxCallInfo call;
  enum answer answer =
      ask_own_effects(op, by, &(struct effect_sinks){ignore_effect}, &sync);
  return answer == ANSWER_KNOWN ||
         (answer == ANSWER_ABSENT && has_answer(op, SLOT_CALL, &call));
}

static void note_noalias(const void *alias, void *found) {
  *(bool *)found |= ((const OpfxAlias *)alias)->kind == OpfxAliasKindNoalias;
}

struct jump_search {
  MlirContext context;
  MlirIdentifier name;
};

static void take_jump_name(const void *part, void *user) {
  const OpfxTerminator *terminator = part;
  struct jump_search *search = user;
  if (terminator->jump.length)
    search->name = mlirIdentifierGet(search->context, terminator->jump);
}

/// A jump that is named by a terminator of the callee, and is known to be one.
static bool find_jump(MlirOperation callee, MlirIdentifier *jump) {
  struct jump_search search = {mlirOperationGetContext(callee)};
  for (MlirBlock block = entry_block(callee, 0); block.ptr;
       block = mlirBlockGetNextInRegion(block)) {
    MlirOperation last = mlirBlockGetTerminator(block);
    if (!last.ptr)
      return false;
    struct describers by = describers_of(last);
    search.name.ptr = NULL;
    if (ask(last, &by, SLOT_TERMINATOR, take_jump_name, &search) ==
            ANSWER_KNOWN &&
        search.name.ptr && bridge_name_is_terminator(search.name)) {
      *jump = search.name;
      return true;
    }
  }
  return false;
}

/// Whether the terminator's operands have the callee's result types. A C++
/// function's verifier does not check that of a described terminator.
static bool returns_declared_types(MlirOperation op, MlirOperation callee) {
  MlirAttribute declared = bridge_op_attribute(callee, STR("function_type"));
  if (!declared.ptr || !mlirAttributeIsAType(declared))
    return false;
  MlirType type = mlirTypeAttrGetValue(declared);
  intptr_t count = mlirOperationGetNumOperands(op);
  if (!mlirTypeIsAFunction(type) ||
      mlirFunctionTypeGetNumResults(type) != count)
    return false;
  for (intptr_t i = 0; i < count; i++)
    if (mlirFunctionTypeGetResult(type, i).ptr !=
        mlirValueGetType(mlirOperationGetOperand(op, i)).ptr)
      return false;
  return true;
}

/// Whether a terminator of the callee itself does nothing but return.
static bool is_plain_return(MlirOperation op, MlirOperation callee,
                            OpfxDestination destination) {
  if (mlirOperationGetNumRegions(op) || own_effect_kinds(op))
    return false;
  if (is_cpp(callee))
    return destination == OpfxDestinationCaller &&
           returns_declared_types(op, callee);
  return destination == OpfxDestinationCaller ||
         destination == OpfxDestinationNext;
}

static bool may_inline_terminator(MlirOperation op, const struct describers *by,
                                  MlirOperation callee, MlirIdentifier *jump) {
  OpfxTerminator terminator;
  if (is_doubtful(ask_one(op, by, SLOT_TERMINATOR, &terminator)))
    return false;
  if (mlirOperationGetNumSuccessors(op))
    return true;
  if (mlirOperationGetParentOperation(op).ptr == callee.ptr)
    return is_plain_return(op, callee, terminator.destination) &&
           (!has_several_blocks(mlirOperationGetRegion(callee, 0)) ||
            find_jump(callee, jump));
  // After inlining, these would leave the caller, or a loop of the caller's.
  return terminator.destination == OpfxDestinationNext ||
         (terminator.destination != OpfxDestinationCaller &&
          exit_target(op, terminator.destination).ptr);
}

bool may_inline_op(MlirOperation op, MlirOperation callee,
                   MlirIdentifier *jump) {
  struct describers by = describers_of(op);
  uint32_t traits = traits_of(op, &by);
  // `noalias` would be taken to hold for as long as the caller runs.
  bool is_noalias = false;
  if ((traits & OpfxTraitSymbol) || !is_known(op, &by) ||
      is_doubtful(ask(op, &by, SLOT_ALIASING, note_noalias, &is_noalias)) ||
      is_noalias)
    return false;
  return !(traits & OpfxTraitTerminator) ||
         may_inline_terminator(op, &by, callee, jump);
}
