#include "mlir-c/Opfx/Function.h"

#include "interfaces/ask.h"
#include "interfaces/conventions.h"
#include "interfaces/layout.h"
#include "support/vector.h"

static const char *check_function(MlirOperation op, void *part) {
  const OpfxFunctionInfo *function = part;
  if (!mlirOperationGetNumRegions(op))
    return "a function, but the op has no region";
  if (!symbol_name_of(op).data)
    return "a function, but the op has no `sym_name`";
  if (function->promises >= 2 * OpfxPromiseReturns)
    return "promises that are no OpfxPromise bits";
  bool has_body = mlirRegionGetFirstBlock(mlirOperationGetRegion(op, 0)).ptr;
  for (intptr_t i = 0; has_body && i < function->numNoalias; i++)
    if (function->noalias[i] < 0 || function->noalias[i] >= parameter_count(op))
      return "`noalias` for a parameter that the function does not have";
  return NULL;
}

static enum answer native_function(MlirOperation op, part_sink sink,
                                   void *user) {
  if (!(bridge_op_info(op).models & MODEL_FUNCTION) ||
      !mlirOperationGetNumRegions(op))
    return ANSWER_ABSENT;
  sink(&(OpfxFunctionInfo){.size = sizeof(OpfxFunctionInfo)}, user);
  return ANSWER_KNOWN;
}

struct function_reply {
  MlirOperation op;
  part_sink sink;
  void *user;
  bool out_of_memory;
};

static void add_attributes(const void *part, void *user) {
  struct function_reply *reply = user;
  OpfxFunctionInfo function = *(const OpfxFunctionInfo *)part;
  intptr_t room[16], count = parameter_count(reply->op);
  VECTOR(intptr_t) noalias = VECTOR_IN(room);
  const MlirStringRef marker = STR("llvm.noalias");
  for (intptr_t i = 0; count && i < function.numNoalias; i++)
    if (!argument_has(reply->op, function.noalias[i], marker))
      reply->out_of_memory |= !VECTOR_PUSH(&noalias, function.noalias[i]);
  for (intptr_t i = 0; i < count; i++)
    if (argument_has(reply->op, i, marker))
      reply->out_of_memory |= !VECTOR_PUSH(&noalias, i);
  function.noalias = noalias.items;
  function.numNoalias = (intptr_t)noalias.count;
  function.isPrivate |= has_private_visibility(reply->op);
  function.promises |= promises_in_attributes(reply->op);
  reply->sink(&function, reply->user);
  VECTOR_FREE(&noalias);
}

static enum answer query_function(MlirOperation op, const struct describers *by,
                                  part_sink sink, void *user) {
  struct function_reply reply = {op, sink, user};
  enum answer answer =
      ask_in_order(op, by, SLOT_FUNCTION, add_attributes, &reply);
  return reply.out_of_memory ? fail_for_memory(op) : answer;
}

#define ANSWER OpfxFunctionInfo
static const OpfxField fields[] = {
    FIELD(isWeak, Bool), FIELD(isPrivate, Bool), FIELD(promises, Int32),
    ARRAY_FIELD(noalias, numNoalias, Int64, NULL)};

const struct descriptor function_interface = {
    INTERFACE(FUNCTION, Function, getFunction),
    .interface.model = MODEL_FUNCTION,
    .interface.implied_traits = OpfxTraitIsolated | OpfxTraitSymbol,
    .topic = "function",
    .two_parts = "two functions",
    .layout = LAYOUT(OpfxFunctionInfo, fields),
    .check = check_function,
    .native = native_function,
    .query = query_function};

EXPORT_INTERFACE(Function, function_interface)
EXPORT_QUERY(Function)
