// Calling a method: directly, or through libffi.

#include "providers/dynamic/definition.h"
#include "registry/frame.h"

#include <inttypes.h>

/// What an OpfxCall holds.
struct __attribute__((may_alias)) method_call {
  void *user_data;
  /// Null once the call has ended.
  const struct method *method;
  /// Begun only if the op has a provider. Otherwise only `answer` is set.
  struct frame frame;
};

_Static_assert(sizeof(struct method_call) <= sizeof(OpfxCall) &&
                   _Alignof(struct method_call) <= _Alignof(OpfxCall),
               "OpfxCall is part of the ABI, and cannot grow");

/// The provider to call; null if the default must do.
static const struct provider *
begin(struct method_call *call, const struct method *method, MlirOperation op) {
  call->method = method;
  const struct entry *entry = method && op.ptr ? entry_of(op) : NULL;
  const struct provider *provider =
      entry ? entry_provider(entry, method->interface) : NULL;
  if (provider)
    return frame_begin(&call->frame, op, entry, provider) ? provider : NULL;
  call->frame.provider = NULL;
  call->frame.answer = op.ptr ? ANSWER_ABSENT : ANSWER_FAILED;
  return NULL;
}

static bool is_junk(const struct method *method, const void *result) {
  if (!result || method->signature.result != OpfxCTypeStringRef)
    return false;
  const MlirStringRef *string = result;
  return !string->data && string->length;
}

static void copy_result(const struct method *method, void *to,
                        const union c_value *from) {
  if (to)
    memcpy(to, from, c_type_of(method->signature.result)->size);
}

static OpfxOutcome end(struct method_call *call, void *result) {
  const struct method *method = call->method;
  struct frame *frame = &call->frame;
  if (frame->provider) {
    if (frame->answer == ANSWER_KNOWN && is_junk(method, result))
      frame_fail(frame, "'%s' returned a string with a length but no data",
                 method->signature.name.data);
    frame_end(frame);
  }
  if (frame->answer != ANSWER_KNOWN)
    copy_result(method, result, &method->default_result);
  call->method = NULL;
  return outcome_of(frame->answer);
}

OpfxFunction opfxCallBegin(OpfxCall *call, OpfxMethod method,
                           MlirOperation op) {
  if (!call)
    return NULL;
  struct method_call *state = (struct method_call *)call;
  const struct provider *provider = begin(state, method.ptr, op);
  state->user_data = provider ? provider->user_data : NULL;
  if (provider)
    return provider->methods[state->method->index];
  return state->method ? state->method->fallback : NULL;
}

OpfxOutcome opfxCallEnd(OpfxCall *call, void *result) {
  struct method_call *state = (struct method_call *)call;
  if (!state || !state->method)
    return OpfxOutcomeFailed;
  return end(state, result);
}

static bool check_arguments(const struct method *method, MlirOperation op,
                            intptr_t count, const void *const *arguments) {
  const OpfxMethodSignature *signature = &method->signature;
  intptr_t given = 0;
  if (count == signature->numParameters) {
    while (arguments && given < count && arguments[given])
      given++;
    if (given == count)
      return true;
  }
  MlirLocation location = mlirOperationGetLocation(op);
  if (count == signature->numParameters)
    emit_error(location, "argument %" PRIdPTR " of %.*s.%s points to nothing",
               given, STR_ARG(method->interface->name), signature->name.data);
  else
    emit_error(location, "%.*s.%s takes %" PRIdPTR " argument%s, not %" PRIdPTR,
               STR_ARG(method->interface->name), signature->name.data,
               signature->numParameters,
               signature->numParameters == 1 ? "" : "s", count);
  return false;
}

OpfxOutcome opfxMethodCall(OpfxMethod method, MlirOperation op,
                           intptr_t numArguments, const void *const *arguments,
                           void *result) {
  const struct method *called = method.ptr;
  if (!called && op.ptr)
    emit_error(mlirOperationGetLocation(op), "cannot call a null method");
  if (!called)
    return OpfxOutcomeFailed;
  if (!op.ptr || !check_arguments(called, op, numArguments, arguments)) {
    copy_result(called, result, &called->default_result);
    return OpfxOutcomeFailed;
  }
  struct method_call call;
  union c_value value = {.string = {NULL, 0}};
  const struct provider *provider = begin(&call, called, op);
  if (provider) {
    void *values[MOST_PARAMETERS + 2] = {&op};
    for (intptr_t i = 0; i < numArguments; i++)
      values[i + 1] = (void *)arguments[i];
    values[numArguments + 1] = (void *)&provider->user_data;
    ffi_call((ffi_cif *)&called->cif, provider->methods[called->index], &value,
             values);
    c_value_narrow(called->signature.result, &value);
  }
  OpfxOutcome outcome = end(&call, &value);
  copy_result(called, result, &value);
  return outcome;
}
