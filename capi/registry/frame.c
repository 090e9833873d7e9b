#include "registry/frame.h"

#include "registry/state.h"

/// Bounds the stack that callbacks which query other ops can use.
enum { DEEPEST = 256 };

static _Thread_local struct frame *innermost;

struct frame *frame_current(void) { return innermost; }

void frame_fail(struct frame *frame, const char *format, ...) {
  if (frame->answer == ANSWER_FAILED)
    return;
  frame->answer = ANSWER_FAILED;
  va_list arguments;
  va_start(arguments, format);
  text_vprintf(&frame->message, format, arguments);
  va_end(arguments);
}

static bool may_nest(struct frame *frame) {
  int depth = 0;
  for (const struct frame *outer = frame->outer; outer; outer = outer->outer) {
    // Inside a failed frame, fail at once. Otherwise a callback that recurses
    // in several places would take exponential time.
    if (outer->answer == ANSWER_FAILED)
      frame->answer = ANSWER_FAILED;
    else if (outer->op.ptr == frame->op.ptr &&
             outer->provider == frame->provider)
      frame_fail(frame, "it asked about the op that it was answering for");
    else if (++depth == DEEPEST)
      frame_fail(frame, "queries are nested %d deep", DEEPEST);
    if (frame->answer == ANSWER_FAILED)
      return false;
  }
  return true;
}

bool frame_begin(struct frame *frame, MlirOperation op,
                 const struct entry *entry, const struct provider *provider) {
  struct frame **top = &innermost;
  *frame = (struct frame){*top, top, op, entry, provider, ANSWER_KNOWN};
  *top = frame;
  return !frame->outer || may_nest(frame);
}

enum answer frame_end_quietly(struct frame *frame) {
  *frame->top = frame->outer;
  return frame->answer;
}

static void report_failure(struct frame *frame) {
  struct registry *registry = registry_of(mlirOperationGetContext(frame->op));
  if (registry)
    registry->failures++;
  bridge_fail_running_pass();
  if (frame->outer)
    frame->outer->answer = ANSWER_FAILED;
  if (frame->message.length || frame->message.failed) {
    MlirStringRef source = frame->provider->source;
    MlirStringRef message = text_get(&frame->message);
    emit_error(mlirOperationGetLocation(frame->op),
               "the %.*s provider of '%.*s'%s%.*s%s failed: %.*s",
               STR_ARG(frame->provider->interface->name),
               STR_ARG(mlirIdentifierStr(mlirOperationGetName(frame->op))),
               source.length ? " (" : "", STR_ARG(source),
               source.length ? ")" : "", STR_ARG(message));
  }
  text_free(&frame->message);
}

enum answer frame_end(struct frame *frame) {
  if (frame_end_quietly(frame) == ANSWER_FAILED)
    report_failure(frame);
  return frame->answer;
}

static void worsen_answer(enum answer answer) {
  if (innermost)
    innermost->answer = worse_answer(innermost->answer, answer);
}

void answer_absent(void) { worsen_answer(ANSWER_ABSENT); }

void answer_looks_around(void) {
  if (innermost)
    innermost->looked_around = true;
}

void opfxAnswerUnknown(void) { worsen_answer(ANSWER_UNKNOWN); }

void opfxAnswerFail(MlirStringRef message) {
  if (!message.data || !message.length)
    message = STR("it gave no reason");
  if (innermost)
    frame_fail(innermost, "%.*s", STR_ARG(message));
}
