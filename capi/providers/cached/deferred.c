// Filling in and ending a deferred answer. The context may be gone, so what
// needs the op or its attributes is checked when the answer is given.

#include "mlir-c/Opfx/Deferred.h"

#include "interfaces/ask.h"
#include "providers/cached/record.h"

void opfxDeferredAnswerAdd(OpfxDeferredAnswer answer, OpfxInterface iface,
                           const void *part) {
  struct record *record = answer.ptr;
  if (!record)
    return;
  const struct descriptor *descriptor = record->descriptor;
  if (iface.ptr != &descriptor->interface) {
    record_fail(record, OpfxFailureKindPermanent,
                "it reported a part of the %.*s interface",
                STR_ARG(opfxInterfaceGetName(iface)));
    return;
  }
  struct any_part copy;
  struct text scratch = {0};
  const char *fault = read_part(descriptor, part, &copy, &scratch);
  if (!fault && record->parts.count)
    fault = descriptor->two_parts;
  if (fault)
    record_fail(record, OpfxFailureKindPermanent, "it reported %s", fault);
  else
    record_add(record, &copy);
  text_free(&scratch);
}

void opfxDeferredAnswerComplete(OpfxDeferredAnswer answer) {
  if (answer.ptr)
    record_leave(answer.ptr);
}

void opfxDeferredAnswerCompleteUnknown(OpfxDeferredAnswer answer) {
  struct record *record = answer.ptr;
  if (record)
    record->status.answer = worse_answer(record->status.answer, ANSWER_UNKNOWN);
  opfxDeferredAnswerComplete(answer);
}

void opfxDeferredAnswerFail(OpfxDeferredAnswer answer, OpfxFailureKind kind,
                            MlirStringRef message) {
  if ((!message.data || !message.length) && kind != OpfxFailureKindInterrupted)
    message = STR("it gave no reason");
  if (answer.ptr)
    record_fail(answer.ptr, kind, "%.*s", STR_ARG(message));
  opfxDeferredAnswerComplete(answer);
}
