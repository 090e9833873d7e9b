// The text of declarations, and the mistakes in it.

#ifndef OPFX_PROVIDERS_DECLARE_SOURCE_H
#define OPFX_PROVIDERS_DECLARE_SOURCE_H

#include "bridge/encoding.h"
#include "support/arena.h"
#include "support/text.h"
#include "support/vector.h"

enum { SOURCE_LIMIT_MIB = 64, SOURCE_LIMIT = SOURCE_LIMIT_MIB << 20 };

struct mistake {
  /// A part of the source's text.
  MlirStringRef at;
  size_t order;
  const char *message, *hint;
};

/// Zero it, then call source_decode.
struct source {
  /// UTF-8, but for stray bytes, with no byte-order mark at its start.
  MlirStringRef text;
  struct decoded decoded;
  VECTOR(struct mistake) mistakes;
  struct arena messages;
  bool too_many_mistakes, out_of_memory;
};

/// `bytes` must outlast the source. False if they are no text, or memory ran
/// out.
bool source_decode(struct source *source, MlirStringRef bytes);
void source_free(struct source *source);

/// Takes the first line off `*rest`, which is not empty.
MlirStringRef source_take_line(MlirStringRef *rest);

/// Records a mistake. In `format`, a line break parts the message from the
/// hint. Returns false, so that a parser can return it.
bool source_mistake(struct source *source, MlirStringRef at, const char *format,
                    ...) PRINTF_LIKE(3, 4);

/// Records that memory ran out, and returns false.
bool source_out_of_memory(struct source *source);

/// The two arguments that "%.*s" takes for a user's word, cut to a length that
/// suits a message.
#define WORD_ARG(ref) word_length(ref), (ref).data ? (ref).data : ""
int word_length(MlirStringRef word);

static inline bool source_is_hopeless(const struct source *source) {
  return source->too_many_mistakes || source->out_of_memory;
}

static inline bool source_is_sound(const struct source *source) {
  return !source->mistakes.count && !source->out_of_memory;
}

/// Emits the mistakes, in the order of the text.
void source_report(struct source *source, MlirContext context,
                   MlirStringRef name);

/// Emits that the text called `name` is above the limit.
void source_refuse_size(MlirContext context, MlirStringRef name);

#endif
