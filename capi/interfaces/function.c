#include "mlir-c/Opfx/Function.h"

#include "interfaces/ask.h"
#include "interfaces/conventions.h"
#include "interfaces/layout.h"
#include "support/vector.h"

static bool has_body(MlirOperation op) {
  return mlirRegionGetFirstBlock(mlirOperationGetRegion(op, 0)).ptr;
}

/// How many a declaration has is not known.
static bool are_parameters(MlirOperation op, intptr_t count,
                           const intptr_t *parameters) {
  for (intptr_t i = 0; i < count; i++)
    if (parameters[i] < 0 ||
        (has_body(op) && parameters[i] >= parameter_count(op)))
      return false;
  return true;
}

static const char *check_function(MlirOperation op, void *part) {
  const OpfxFunctionInfo *function = part;
  if (!mlirOperationGetNumRegions(op))
    return "a function, but the op has no region";
  if (!symbol_name_of(op).data)
    return "a function, but the op has no `sym_name`";
  if (function->promises >= 2 * OpfxPromiseReturnsNew)
    return "promises that are no OpfxPromise bits";
  if (has_body(op) &&
      !are_parameters(op, function->numNoalias, function->noalias))
    return "`noalias` for a parameter that the function does not have";
  return are_parameters(op, function->numReadonly, function->readonly) &&
                 are_parameters(op, function->numNocapture, function->nocapture)
             ? NULL
             : "`readonly` or `nocapture` for a parameter that the function "
               "does not have";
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

typedef VECTOR(intptr_t) parameter_list;

static intptr_t count_known_parameters(MlirOperation op) {
  return has_body(op) ? parameter_count(op) : count_argument_attributes(op);
}

static bool has_either(MlirOperation op, intptr_t parameter,
                       const MlirStringRef markers[2]) {
  return argument_has(op, parameter, markers[0]) ||
         (markers[1].data && argument_has(op, parameter, markers[1]));
}

/// Adds the parameters that have one of the attributes to an answer's list,
/// which then points into `all`.
static void add_marked(struct function_reply *reply,
                       const MlirStringRef markers[2], parameter_list *all,
                       intptr_t *count, const intptr_t **parameters) {
  for (intptr_t i = 0; i < *count; i++)
    if (!has_either(reply->op, (*parameters)[i], markers))
      reply->out_of_memory |= !VECTOR_PUSH(all, (*parameters)[i]);
  for (intptr_t i = 0, n = count_known_parameters(reply->op); i < n; i++)
    if (has_either(reply->op, i, markers))
      reply->out_of_memory |= !VECTOR_PUSH(all, i);
  *count = (intptr_t)all->count;
  *parameters = all->items;
}

static void add_attributes(const void *part, void *user) {
  struct function_reply *reply = user;
  OpfxFunctionInfo function = *(const OpfxFunctionInfo *)part;
  intptr_t room[3][16];
  parameter_list noalias = VECTOR_IN(room[0]), readonly = VECTOR_IN(room[1]),
                 nocapture = VECTOR_IN(room[2]);
  // `noalias` speaks of the body's arguments, so a declaration has none.
  if (parameter_count(reply->op))
    add_marked(reply, (MlirStringRef[2]){STR("llvm.noalias")}, &noalias,
               &function.numNoalias, &function.noalias);
  else
    function.numNoalias = 0;
  add_marked(reply,
             (MlirStringRef[2]){STR("llvm.readonly"), STR("llvm.readnone")},
             &readonly, &function.numReadonly, &function.readonly);
  add_marked(reply, (MlirStringRef[2]){STR("llvm.nocapture")}, &nocapture,
             &function.numNocapture, &function.nocapture);
  function.isPrivate |= has_private_visibility(reply->op);
  function.promises |= promises_in_attributes(reply->op);
  function.returnsTwice |= is_marked_returns_twice(reply->op);
  reply->sink(&function, reply->user);
  VECTOR_FREE(&noalias);
  VECTOR_FREE(&readonly);
  VECTOR_FREE(&nocapture);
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
    FIELD(isWeak, Bool),
    FIELD(isPrivate, Bool),
    FIELD(promises, Int32),
    ARRAY_FIELD(noalias, numNoalias, Int64, NULL),
    FIELD(returnsTwice, Bool),
    ARRAY_FIELD(readonly, numReadonly, Int64, NULL),
    ARRAY_FIELD(nocapture, numNocapture, Int64, NULL)};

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
