// A provider's answer for one signature, with its targets named by position, so
// that it can be given again for every op that has the signature.

#ifndef OPFX_PROVIDERS_CACHED_RECORD_H
#define OPFX_PROVIDERS_CACHED_RECORD_H

#include "cache/build.h"
#include "interfaces/descriptor.h"
#include "mlir-c/Opfx/Cache.h"
#include "support/arena.h"
#include "support/vector.h"

/// How one party to an answer says that it went.
struct answer_status {
  enum answer answer;
  /// These two are for ANSWER_FAILED.
  OpfxFailureKind kind;
  struct text message;
};

/// What an OpfxDeferredAnswer points to, and then the result of its build.
struct record {
  const struct descriptor *descriptor;
  /// From whoever fills the record in.
  struct answer_status status;
  /// Each is of the descriptor's layout. The arena holds their arrays.
  VECTOR(struct any_part) parts;
  struct arena arena;

  struct build *build;
  /// From the provider's callback, which may still run when a deferred answer
  /// ends on another thread.
  struct answer_status callback_status;
  /// The callback and, if deferred, the answer's holder.
  atomic_int parties;
};

/// Has one party, the callback. Null if memory ran out.
struct record *record_create(const struct descriptor *descriptor,
                             struct build *build);
void record_destroy(void *record_pointer);

/// The provider's callback has returned, or the deferred answer has ended. The
/// later of the two finishes the build, with the worse status.
void record_leave(struct record *record);

/// The first failure counts.
void record_fail(struct record *record, OpfxFailureKind kind,
                 const char *format, ...) PRINTF_LIKE(3, 4);

/// Copies a part that is of the descriptor's layout. If memory runs out, the
/// record fails.
void record_add(struct record *record, const void *part);

#endif
