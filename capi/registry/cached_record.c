#include "registry/cached_record.h"

struct record *record_create(enum builtin builtin, struct build *build) {
  struct record *record = mem_calloc(1, sizeof *record);
  if (!record)
    return NULL;
  record->builtin = builtin;
  record->build = build;
  atomic_init(&record->parties, 1);
  return record;
}

void record_destroy(void *record_pointer) {
  struct record *record = record_pointer;
  VECTOR_FREE(&record->effects);
  VECTOR_FREE(&record->aliases);
  mem_free(record->access);
  text_free(&record->verdict.message);
  text_free(&record->callback_verdict.message);
  mem_free(record);
}

static enum build_outcome outcome_of_failure(const struct verdict *verdict) {
  if (verdict->kind == OpfxFailureKindInterrupted)
    return BUILD_INTERRUPTED;
  return verdict->kind == OpfxFailureKindTransient || verdict->message.failed
             ? BUILD_TRANSIENT
             : BUILD_FAILED;
}

void record_leave(struct record *record) {
  if (atomic_fetch_sub(&record->parties, 1) != 1)
    return;
  const struct verdict *worse =
      record->callback_verdict.answer > record->verdict.answer
          ? &record->callback_verdict
          : &record->verdict;
  if (worse->answer != ANSWER_FAILED) {
    record->verdict.answer = worse->answer;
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
  struct verdict *verdict = &record->verdict;
  if (verdict->answer == ANSWER_FAILED)
    return;
  verdict->answer = ANSWER_FAILED;
  verdict->kind = kind;
  va_list arguments;
  va_start(arguments, format);
  text_vprintf(&verdict->message, format, arguments);
  va_end(arguments);
}

static void out_of_memory(struct record *record) {
  record_fail(record, OpfxFailureKindTransient, "out of memory");
}

void record_effect(struct record *record, struct recorded_effect effect) {
  if (!VECTOR_PUSH(&record->effects, effect))
    out_of_memory(record);
}

void record_alias(const OpfxAlias *alias, void *record_pointer) {
  struct record *record = record_pointer;
  if (!VECTOR_PUSH(&record->aliases, *alias))
    out_of_memory(record);
}

static size_t length_of(MlirStringRef text) {
  return text.data ? text.length : 0;
}

void record_access(const OpfxAccess *access, void *record_pointer) {
  struct record *record = record_pointer;
  size_t index_count = (size_t)access->numIndices;
  size_t name_count = (size_t)access->numIgnoredAttributes;
  size_t bytes = sizeof *access + index_count * sizeof(intptr_t) +
                 name_count * sizeof(MlirStringRef);
  for (size_t i = 0; i < name_count; i++)
    bytes += length_of(access->ignoredAttributes[i]);
  OpfxAccess *copy = mem_alloc(bytes);
  if (!copy) {
    out_of_memory(record);
    return;
  }

  intptr_t *indices = (intptr_t *)(copy + 1);
  MlirStringRef *names = (MlirStringRef *)(indices + index_count);
  char *letters = (char *)(names + name_count);
  for (size_t i = 0; i < index_count; i++)
    indices[i] = access->indices[i];
  for (size_t i = 0; i < name_count; i++) {
    names[i] =
        (MlirStringRef){letters, length_of(access->ignoredAttributes[i])};
    if (names[i].length)
      memcpy(letters, access->ignoredAttributes[i].data, names[i].length);
    letters += names[i].length;
  }
  *copy = *access;
  copy->indices = indices;
  copy->ignoredAttributes = names;
  record->access = copy;
}
