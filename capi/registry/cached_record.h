// A provider's answer for one signature, with its targets named by position, so
// that it can be given again for every op that has the signature.

#ifndef OPFX_REGISTRY_CACHED_RECORD_H
#define OPFX_REGISTRY_CACHED_RECORD_H

#include "cache/build.h"
#include "mlir-c/Opfx/Deferred.h"
#include "registry/frame.h"
#include "support/vector.h"

/// How one party to an answer says that it went.
struct verdict {
  enum answer answer;
  /// These two are for ANSWER_FAILED.
  OpfxFailureKind kind;
  struct text message;
};

struct recorded_effect {
  /// A target that is an operand or a result is given by `position` alone.
  struct effect effect;
  intptr_t position;
};

/// What an OpfxDeferredAnswer points to, and then the result of its build.
struct record {
  enum builtin builtin;
  /// From whoever fills the record in.
  struct verdict verdict;

  VECTOR(struct recorded_effect) effects;
  MlirSpeculatability speculatability;
  /// One block with its arrays and strings; null if none was reported.
  OpfxAccess *access;
  VECTOR(OpfxAlias) aliases;
  /// Its size is zero if none was reported.
  OpfxSync sync;

  struct build *build;
  /// From the provider's callback, which may still run when a deferred answer
  /// ends on another thread.
  struct verdict callback_verdict;
  /// The callback and, if deferred, the answer's holder.
  atomic_int parties;
};

/// Has one party, the callback. Null if memory ran out.
struct record *record_create(enum builtin builtin, struct build *build);
void record_destroy(void *record_pointer);

/// One party is done. The last finishes the build, with the worse verdict.
void record_leave(struct record *record);

/// The first failure counts.
void record_fail(struct record *record, OpfxFailureKind kind,
                 const char *format, ...) PRINTF_LIKE(3, 4);

// These copy their argument. If memory runs out, the record fails.

void record_effect(struct record *record, struct recorded_effect effect);
void record_access(const OpfxAccess *access, void *record_pointer);
void record_alias(const OpfxAlias *alias, void *record_pointer);

#endif
