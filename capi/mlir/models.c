#include "mlir/models.h"

#include "interfaces/effects.h"
#include "mlir-c/Opfx/Branch.h"
#include "mlir-c/Opfx/Call.h"
#include "mlir-c/Opfx/Global.h"
#include "mlir/inlining.h"
#include "mlir/placement.h"
#include "mlir/promotion.h"

static bool keeps_constants(MlirOperation op) {
  return entry_of(op)->providers[SLOT_CONSTRAINTS] &&
         constraints_of(op).isSealed;
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

/// Whether each way out of the region has a model.
static bool only_yields_or_exits(MlirOperation branch, MlirRegion region) {
  MlirBlock block = mlirRegionGetFirstBlock(region);
  if (!block.ptr)
    return false;
  for (; block.ptr; block = mlirBlockGetNextInRegion(block)) {
    MlirOperation last = mlirBlockGetTerminator(block);
    if (!last.ptr)
      return false;
    if (mlirOperationGetNumSuccessors(last))
      continue;
    struct describers by = describers_of(last);
    if (!by.user || by.user->native.origin == ORIGIN_CPP ||
        own_effect_kinds(last) == EFFECTS_UNKNOWN)
      return false;
    // An exit whose operands fit is taken for a yield too, which loses nothing
    // but precision.
    if (!operands_fit_results(last, branch) && !leaves_parent(last, &by))
      return false;
  }
  return true;
}

static bool branch_flow(MlirOperation op, struct flow_info *flow) {
  OpfxBranch branch;
  if (!has_answer(op, SLOT_BRANCH, &branch))
    return false;
  flow->condition = branch.hasCondition ? branch.condition : -1;
  flow->yields = branch.yields && branch.isExhaustive;
  for (intptr_t i = 0; flow->yields && i < mlirOperationGetNumRegions(op); i++)
    flow->yields = only_yields_or_exits(op, mlirOperationGetRegion(op, i));
  return true;
}

struct jump_flow_reply {
  struct flow_info *flow;
  OpfxOperands *ranges;
  bool has_ranges;
};

static void take_jump(const void *part, void *user) {
  const OpfxTerminator *terminator = part;
  struct jump_flow_reply *reply = user;
  reply->flow->condition =
      terminator->hasCondition ? terminator->condition : -1;
  reply->has_ranges = terminator->numSuccessors;
  for (intptr_t i = 0; i < terminator->numSuccessors; i++)
    reply->ranges[i] = terminator->successors[i];
}

static bool jump_flow(MlirOperation op, struct flow_info *flow,
                      OpfxOperands *ranges) {
  struct describers by = describers_of(op);
  struct jump_flow_reply reply = {flow, ranges};
  if (ask(op, &by, SLOT_TERMINATOR, take_jump, &reply) != ANSWER_KNOWN)
    return false;
  // Where no successor has arguments, it is known what they are passed.
  for (intptr_t i = 0;
       !reply.has_ranges && i < mlirOperationGetNumSuccessors(op); i++)
    if (mlirBlockGetNumArguments(mlirOperationGetSuccessor(op, i)))
      return false;
  return true;
}

//===----------------------------------------------------------------------===//
// Symbols
//===----------------------------------------------------------------------===//

static bool is_symbol(MlirOperation op, bool *is_private) {
  const struct entry *entry = entry_of(op);
  OpfxFunctionInfo function;
  OpfxGlobal global;
  if (entry->providers[SLOT_FUNCTION] &&
      has_answer(op, SLOT_FUNCTION, &function))
    *is_private = function.isPrivate;
  else if (entry->providers[SLOT_GLOBAL] &&
           has_answer(op, SLOT_GLOBAL, &global))
    *is_private = global.isPrivate;
  else
    return !entry->providers[SLOT_FUNCTION] && !entry->providers[SLOT_GLOBAL];
  return true;
}

static MlirAttribute callee_of(MlirOperation op) {
  OpfxCallInfo call;
  has_answer(op, SLOT_CALL, &call);
  return call.callee;
}

struct symbol_reply {
  symbol_sink sink;
  void *user;
};

static void note_viewed_symbol(const void *part, void *user) {
  const OpfxAlias *alias = part;
  const struct symbol_reply *to = user;
  if (alias->symbol.ptr)
    to->sink(alias->symbol, to->user);
}

static void note_affected_symbol(const void *part, void *user) {
  const struct effect_instance *effect = part;
  const struct symbol_reply *to = user;
  if (effect->target_kind == TARGET_SYMBOL)
    to->sink(effect->target.symbol, to->user);
}

void each_described_symbol(MlirOperation op, symbol_sink sink, void *user) {
  struct describers by = describers_of(op);
  struct symbol_reply to = {sink, user};
  MlirAttribute callee = callee_of(op);
  if (callee.ptr)
    sink(callee, user);
  ask_provider(op, by.user, user_provider(&by, SLOT_ALIASING),
               note_viewed_symbol, &to);
  ask_provider(op, by.user, user_provider(&by, SLOT_EFFECTS),
               note_affected_symbol, &to);
}

//===----------------------------------------------------------------------===//

void update_external_models(const struct entry *entry) {
  static const struct model_hooks hooks = {.is_open_loop = is_open_loop,
                                           .may_hoist = licm_may_hoist,
                                           .keeps_constants = keeps_constants,
                                           .slot_type = slot_type,
                                           .is_slot_access = is_slot_access,
                                           .may_synchronise = may_synchronise,
                                           .branch = branch_flow,
                                           .jump = jump_flow,
                                           .symbol = is_symbol,
                                           .symbol_uses = each_described_symbol,
                                           .callee = callee_of,
                                           .may_inline_call = may_inline_call,
                                           .may_inline_into = may_inline_into,
                                           .may_inline_op = may_inline_op};
  static const uint32_t by_slot[SLOT_COUNT] = {
      [SLOT_EFFECTS] = EXTERNAL_ALLOCATION, [SLOT_ACCESS] = EXTERNAL_ACCESS,
      [SLOT_LOOP] = EXTERNAL_LOOP,          [SLOT_BRANCH] = EXTERNAL_BRANCH,
      [SLOT_FUNCTION] = EXTERNAL_FUNCTION,  [SLOT_CALL] = EXTERNAL_CALL};
  uint32_t traits = entry_traits(entry);
  uint32_t enabled = (traits & OpfxTraitSymbol ? EXTERNAL_SYMBOL : 0) |
                     (traits & OpfxTraitTerminator ? EXTERNAL_TERMINATOR : 0);
  for (size_t slot = 0; slot < SLOT_COUNT; slot++)
    enabled |= entry->providers[slot] ? by_slot[slot] : 0;
  bridge_claim_set_models(entry->claim, &hooks, enabled);
}

/// Each pass gets only the models that it cannot misuse. Other passes would
/// change an op's operands and results, or take every op of a name for a symbol
/// or a call when a condition makes only some of them one.
uint32_t external_models_for(MlirStringRef pass) {
  if (str_equal(pass, STR("inline")))
    return EXTERNAL_SYMBOL | EXTERNAL_FUNCTION | EXTERNAL_CALL;
  if (str_equal(pass, STR("symbol-dce")) ||
      str_equal(pass, STR("symbol-privatize")))
    return EXTERNAL_SYMBOL;
  // These passes propagate arguments into a private function if they can list
  // its uses, and the symbol model shows them the uses by described ops.
  if (str_equal(pass, STR("sccp")))
    return EXTERNAL_SYMBOL | EXTERNAL_BRANCH | EXTERNAL_TERMINATOR;
  return str_equal(pass, STR("int-range-optimizations")) ||
                 str_equal(pass, STR("arith-int-range-narrowing")) ||
                 str_equal(pass, STR("arith-unsigned-when-equivalent"))
             ? EXTERNAL_SYMBOL
             : 0;
}
