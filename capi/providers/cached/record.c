#include "providers/cached/record.h"

#include "interfaces/layout.h"

struct record *record_create(const struct descriptor *descriptor,
                             struct build *build) {
  struct record *record = mem_calloc(1, sizeof *record);
  if (!record)
    return NULL;
  record->descriptor = descriptor;
  record->build = build;
  atomic_init(&record->parties, 1);
  return record;
}

void record_destroy(void *record_pointer) {
  struct record *record = record_pointer;
  VECTOR_FREE(&record->parts);
  arena_free(&record->arena);
  text_free(&record->status.message);
  text_free(&record->callback_status.message);
  mem_free(record);
}

static enum build_outcome
outcome_of_failure(const struct answer_status *status) {
  if (status->kind == OpfxFailureKindInterrupted)
    return BUILD_INTERRUPTED;
  return status->kind == OpfxFailureKindTransient || status->message.failed
             ? BUILD_TRANSIENT
             : BUILD_FAILED;
}

void record_leave(struct record *record) {
  if (atomic_fetch_sub(&record->parties, 1) != 1)
    return;
  const struct answer_status *worse =
      worse_answer(record->callback_status.answer, record->status.answer) !=
              record->status.answer
          ? &record->callback_status
          : &record->status;
  if (worse->answer != ANSWER_FAILED) {
    record->status.answer = worse->answer;
    build_succeed(record->build, record);
    return;
  }
  MlirStringRef message = text_get(&worse->message);
  build_fail(record->build, outcome_of_failure(worse), message.data,
             message.length);
  record_destroy(record);
}

void record_fail(struct record *record, OpfxFailureKind kind,
                 const char *format, ...) {
  struct answer_status *status = &record->status;
  if (status->answer == ANSWER_FAILED)
    return;
  status->answer = ANSWER_FAILED;
  status->kind = kind;
  va_list arguments;
  va_start(arguments, format);
  text_vprintf(&status->message, format, arguments);
  va_end(arguments);
}

void record_add(struct record *record, const void *part) {
  const OpfxLayout *layout = &record->descriptor->layout;
  struct any_part copy;
  memcpy(&copy, part, layout->size);
  if (!layout_keep(layout, &copy, &record->arena) ||
      !VECTOR_PUSH(&record->parts, copy))
    record_fail(record, OpfxFailureKindTransient, "out of memory");
}
