#include "mlir-c/Opfx/Function.h"

#include "interfaces/ask.h"
#include "interfaces/conventions.h"
#include "interfaces/layout.h"
#include "mlir-c/BuiltinAttributes.h"
#include "support/vector.h"

static bool has_body(MlirOperation op) {
  return mlirRegionGetFirstBlock(mlirOperationGetRegion(op, 0)).ptr;
}

/// The parameters of a function with no body cannot be counted.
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

/// The lists of parameters that an answer has.
enum { NOALIAS, READONLY, NOCAPTURE, LIST_COUNT };

static bool sets(MlirAttribute dictionary, MlirStringRef name) {
  return is_set(mlirDictionaryAttrGetElementByName(dictionary, name));
}

/// A bit for each list that the parameter's attributes put it in.
static unsigned marks_of(MlirOperation op, intptr_t parameter) {
  MlirAttribute own = attributes_of_argument(op, parameter);
  if (!own.ptr)
    return 0;
  return sets(own, STR("llvm.noalias")) << NOALIAS |
         (sets(own, STR("llvm.readonly")) || sets(own, STR("llvm.readnone")))
             << READONLY |
         sets(own, STR("llvm.nocapture")) << NOCAPTURE;
}

/// Adds the marked parameters to the answer's lists, which then point into
/// `lists`. False if memory ran out.
static bool add_marked(MlirOperation op, OpfxFunctionInfo *function,
                       parameter_list *lists) {
  intptr_t *counts[] = {&function->numNoalias, &function->numReadonly,
                        &function->numNocapture};
  const intptr_t **items[] = {&function->noalias, &function->readonly,
                              &function->nocapture};
  bool ok = true;
  for (int k = 0; k < LIST_COUNT; k++)
    for (intptr_t i = 0; i < *counts[k]; i++)
      if (!(marks_of(op, (*items[k])[i]) >> k & 1))
        ok &= VECTOR_PUSH(&lists[k], (*items[k])[i]);
  intptr_t count = count_argument_attributes(op);
  if (has_body(op) && parameter_count(op) < count)
    count = parameter_count(op);
  for (intptr_t i = 0; i < count; i++)
    for (unsigned marks = marks_of(op, i); marks; marks &= marks - 1)
      ok &= VECTOR_PUSH(&lists[__builtin_ctz(marks)], i);
  for (int k = 0; k < LIST_COUNT; k++) {
    *counts[k] = (intptr_t)lists[k].count;
    *items[k] = lists[k].items;
  }
  return ok;
}

static void add_attributes(const void *part, void *user) {
  struct function_reply *reply = user;
  OpfxFunctionInfo function = *(const OpfxFunctionInfo *)part;
  intptr_t room[LIST_COUNT][16];
  parameter_list lists[] = {VECTOR_IN(room[0]), VECTOR_IN(room[1]),
                            VECTOR_IN(room[2])};
  reply->out_of_memory |= !add_marked(reply->op, &function, lists);
  // `noalias` speaks of the body's arguments, so a declaration has none.
  if (!parameter_count(reply->op))
    function.numNoalias = 0;
  function.isPrivate |= has_private_visibility(reply->op);
  function.promises |= promises_in_attributes(reply->op);
  function.returnsTwice |= is_marked_returns_twice(reply->op);
  reply->sink(&function, reply->user);
  for (int k = 0; k < LIST_COUNT; k++)
    VECTOR_FREE(&lists[k]);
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
