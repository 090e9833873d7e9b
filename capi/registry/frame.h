// One call of a provider: how it went, and the calls that it is nested in.
//
//   struct frame frame;
//   if (frame_begin(&frame, op, entry, provider))
//     method(op, provider->user_data);
//   enum answer answer = frame_end(&frame);

#ifndef OPFX_REGISTRY_FRAME_H
#define OPFX_REGISTRY_FRAME_H

#include "mlir-c/Opfx/Query.h"
#include "registry/registry.h"

enum answer {
  ANSWER_KNOWN,
  /// No provider or model has an answer for this op.
  ANSWER_ABSENT,
  ANSWER_UNKNOWN,
  /// Unknown, and an error was emitted.
  ANSWER_FAILED,
};

/// Whether a provider was asked, and did not know or failed.
static inline bool is_doubtful(enum answer answer) {
  return answer == ANSWER_UNKNOWN || answer == ANSWER_FAILED;
}

static inline enum answer worse_answer(enum answer a, enum answer b) {
  if (a == ANSWER_FAILED || b == ANSWER_FAILED)
    return ANSWER_FAILED;
  if (a == ANSWER_UNKNOWN || b == ANSWER_UNKNOWN)
    return ANSWER_UNKNOWN;
  return a == ANSWER_KNOWN ? b : a;
}

static inline OpfxOutcome outcome_of(enum answer answer) {
  return answer == ANSWER_KNOWN    ? OpfxOutcomeKnown
         : answer == ANSWER_FAILED ? OpfxOutcomeFailed
                                   : OpfxOutcomeUnknown;
}

struct frame {
  struct frame *outer;
  /// Where this thread keeps its innermost frame.
  struct frame **top;
  MlirOperation op;
  const struct entry *entry;
  const struct provider *provider;
  enum answer answer;
  /// `op` is a stand-in, and the answer is for a cache.
  bool is_recording;
  /// See answer_looks_around.
  bool looked_around;
  /// The first failure's message. A failure without one has been emitted.
  struct text message;
};

/// False if the provider must not be called, because it is answering for `op`
/// already or calls nest too deep; the frame has then failed. End it anyway.
bool frame_begin(struct frame *frame, MlirOperation op,
                 const struct entry *entry, const struct provider *provider);

/// A failure is emitted at the op, fails the runs in progress, and fails the
/// frame outside this one.
enum answer frame_end(struct frame *frame);

/// Emits no failure: the caller takes `frame->message` and frees it.
enum answer frame_end_quietly(struct frame *frame);

void frame_fail(struct frame *frame, const char *format, ...) PRINTF_LIKE(2, 3);

/// The innermost frame of this thread; null outside any callback.
struct frame *frame_current(void);

/// From a callback: this provider has nothing to say about this op, which
/// answers as if it were not attached.
void answer_absent(void);

/// From a trusted provider, or the check of its answer: the answer depends on
/// more than the op's form (bridge/form.h), such as on how an operand is
/// defined, and so must not be reused for another op.
void answer_looks_around(void);

#endif
