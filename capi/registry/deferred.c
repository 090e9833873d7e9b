// Filling in and ending a deferred answer. The context may be gone, so what
// needs the op or its attributes is checked when the answer is given.

#include "registry/cached_record.h"

/// Bounds a struct's stated size and an access's counts, against junk.
enum { LARGEST_STRUCT = 4096, LONGEST_ARRAY = 1 << 24 };

static void refuse(struct record *record, const char *fault) {
  record_fail(record, OpfxFailureKindPermanent, "it reported %s", fault);
}

/// The record, if it answers `builtin`.
static struct record *record_for(OpfxDeferredAnswer answer,
                                 enum builtin builtin) {
  struct record *record = answer.ptr;
  if (!record || record->builtin == builtin)
    return record;
  record_fail(record, OpfxFailureKindPermanent,
              "it reported a part of the %.*s interface",
              STR_ARG(builtin_interfaces[builtin].name));
  return NULL;
}

/// Copies a struct that starts with its size. The fields of a newer one must be
/// zero, since they could change what the others mean.
static bool read_struct(struct record *record, const void *given, void *copy,
                        size_t size, const char *type) {
  size_t stated = 0;
  if (given)
    memcpy(&stated, given, sizeof stated);
  bool fits = stated >= size && stated <= LARGEST_STRUCT;
  for (size_t i = size; fits && i < stated; i++)
    fits = !((const char *)given)[i];
  if (!fits) {
    record_fail(record, OpfxFailureKindPermanent,
                "it reported an %s that is null or whose size is not "
                "sizeof(%s)",
                type, type);
    return false;
  }
  memcpy(copy, given, size);
  memcpy(copy, &size, sizeof size);
  return true;
}

static bool read_kind(MlirMemoryEffect effect, enum effect_kind *kind) {
  const MlirMemoryEffect known[] = {
      [EFFECT_ALLOCATE] = mlirMemoryEffectsAllocateGet(),
      [EFFECT_FREE] = mlirMemoryEffectsFreeGet(),
      [EFFECT_READ] = mlirMemoryEffectsReadGet(),
      [EFFECT_WRITE] = mlirMemoryEffectsWriteGet()};
  for (unsigned i = 0; i <= EFFECT_WRITE; i++)
    if (known[i].ptr == effect.ptr) {
      *kind = (enum effect_kind)i;
      return true;
    }
  return false;
}

void opfxDeferredAnswerAddEffect(OpfxDeferredAnswer answer,
                                 const OpfxEffect *effect) {
  static const enum target_kind targets[] = {
      [OpfxTargetKindNone] = TARGET_NONE,
      [OpfxTargetKindOperand] = TARGET_OPERAND,
      [OpfxTargetKindResult] = TARGET_RESULT,
      [OpfxTargetKindSymbol] = TARGET_SYMBOL};
  struct record *record = record_for(answer, BUILTIN_EFFECTS);
  OpfxEffect given;
  if (!record ||
      !read_struct(record, effect, &given, sizeof given, "OpfxEffect"))
    return;
  struct effect made = {.target.symbol = given.symbol,
                        .resource = given.resource.ptr
                                        ? given.resource
                                        : bridge_default_resource(),
                        .parameters = given.parameters,
                        .stage = given.stage,
                        .full_region = given.effectOnFullRegion};
  if (!read_kind(given.effect, &made.kind)) {
    refuse(record, "an effect that is not allocate, free, read or write");
  } else if ((unsigned)given.targetKind > OpfxTargetKindSymbol) {
    refuse(record, "a target that is no OpfxTargetKind");
  } else {
    made.target_kind = targets[given.targetKind];
    record_effect(record, (struct recorded_effect){made, given.position});
  }
}

void opfxDeferredAnswerSetSpeculatability(OpfxDeferredAnswer answer,
                                          MlirSpeculatability speculatability) {
  struct record *record = record_for(answer, BUILTIN_SPECULATABILITY);
  if (record)
    record->speculatability = speculatability;
}

static bool is_array(const void *items, intptr_t count) {
  return count >= 0 && count <= LONGEST_ARRAY && (items || !count);
}

void opfxDeferredAnswerSetAccess(OpfxDeferredAnswer answer,
                                 const OpfxAccess *access) {
  struct record *record = record_for(answer, BUILTIN_ACCESS);
  OpfxAccess given;
  if (!record ||
      !read_struct(record, access, &given, sizeof given, "OpfxAccess"))
    return;
  if (record->access)
    refuse(record, "two accesses");
  else if (!is_array(given.indices, given.numIndices) ||
           !is_array(given.ignoredAttributes, given.numIgnoredAttributes))
    refuse(record, "an access with a count out of range or a null array");
  else
    record_access(&given, record);
}

void opfxDeferredAnswerAddAlias(OpfxDeferredAnswer answer,
                                const OpfxAlias *alias) {
  struct record *record = record_for(answer, BUILTIN_ALIASING);
  OpfxAlias given;
  if (record && read_struct(record, alias, &given, sizeof given, "OpfxAlias"))
    record_alias(&given, record);
}

void opfxDeferredAnswerSetSync(OpfxDeferredAnswer answer,
                               const OpfxSync *sync) {
  struct record *record = record_for(answer, BUILTIN_SYNC);
  if (record && record->sync.size)
    refuse(record, "two answers");
  else if (record)
    read_struct(record, sync, &record->sync, sizeof record->sync, "OpfxSync");
}

void opfxDeferredAnswerComplete(OpfxDeferredAnswer answer) {
  if (answer.ptr)
    record_leave(answer.ptr);
}

void opfxDeferredAnswerCompleteUnknown(OpfxDeferredAnswer answer) {
  struct record *record = answer.ptr;
  if (record && record->verdict.answer < ANSWER_UNKNOWN)
    record->verdict.answer = ANSWER_UNKNOWN;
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
