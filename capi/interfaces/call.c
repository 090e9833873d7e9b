#include "mlir-c/Opfx/Call.h"

#include "interfaces/ask.h"
#include "interfaces/conventions.h"
#include "interfaces/layout.h"
#include "mlir-c/BuiltinAttributes.h"

static const char *check_call(MlirOperation op, void *part) {
  const OpfxCallInfo *call = part;
  if (call->callee.ptr && !mlirAttributeIsASymbolRef(call->callee))
    return "a callee that is no symbol reference";
  if (call->promises >= 2 * OpfxPromiseReturnsNew)
    return "promises that are no OpfxPromise bits";
  return (call->promises & OpfxPromiseReturnsNew) &&
                 mlirOperationGetNumResults(op) != 1
             ? "a new result, but the op does not have exactly one result"
             : NULL;
}

struct call_reply {
  struct call_marks marks;
  part_sink sink;
  void *user;
};

static void add_attributes(const void *part, void *user) {
  const struct call_reply *reply = user;
  OpfxCallInfo call = *(const OpfxCallInfo *)part;
  call.promises |= reply->marks.promises;
  call.returnsTwice |= reply->marks.returns_twice;
  reply->sink(&call, reply->user);
}

static enum answer query_call(MlirOperation op, const struct describers *by,
                              part_sink sink, void *user) {
  struct call_reply reply = {call_marks_of(op, by->form), sink, user};
  return reply.marks.is_special
             ? ANSWER_UNKNOWN
             : ask_in_order(op, by, SLOT_CALL, add_attributes, &reply);
}

static enum answer native_call(MlirOperation op, part_sink sink, void *user) {
  OpfxCallInfo call = {.size = sizeof call};
  if (!bridge_call(op, &call.callee, &call.arguments))
    return ANSWER_ABSENT;
  sink(&call, user);
  return ANSWER_KNOWN;
}

#define ANSWER OpfxCallInfo
static const OpfxField fields[] = {
    FIELD(callee, Attribute), STRUCT_FIELD(arguments, operands_layout),
    FIELD(promises, Int32), FIELD(returnsTwice, Bool)};

const struct descriptor call_interface = {INTERFACE(CALL, Call, getCall),
                                          .interface.model = MODEL_CALL,
                                          .interface.role = ROLE_CALL,
                                          .topic = "call",
                                          .two_parts = "two calls",
                                          .layout =
                                              LAYOUT(OpfxCallInfo, fields),
                                          .check = check_call,
                                          .native = native_call,
                                          .query = query_call};

EXPORT_INTERFACE(Call, call_interface)
EXPORT_QUERY(Call)
