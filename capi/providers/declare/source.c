#include "providers/declare/source.h"

#include "registry/registry.h"
#include "support/memory.h"

#include <stdlib.h>

enum {
  /// Past this many, the text is surely something else than declarations.
  MISTAKE_LIMIT = 1000,
  /// How many characters of a word a message quotes and underlines.
  LONGEST_WORD = 120,
};

//===----------------------------------------------------------------------===//
// Text
//===----------------------------------------------------------------------===//

MlirStringRef source_take_line(MlirStringRef *rest) {
  const char *at = rest->data, *end = at + rest->length;
  while (at < end && *at != '\n' && *at != '\r')
    at++;
  MlirStringRef line = {rest->data, (size_t)(at - rest->data)};
  if (at < end)
    at += *at == '\r' && at + 1 < end && at[1] == '\n' ? 2 : 1;
  *rest = (MlirStringRef){at, (size_t)(end - at)};
  return line;
}

bool source_decode(struct source *source, MlirStringRef bytes) {
  source->decoded = bridge_decode(bytes, mem_alloc);
  if (source->decoded.outcome == DECODING_OUT_OF_MEMORY)
    return source_out_of_memory(source);
  // Damage is harmless in a comment, and the lexer refuses it between tokens.
  if (source->decoded.outcome == DECODING_REFUSED)
    return false;
  MlirStringRef text = source->decoded.text;
  // C callers tend to count a string's final zero.
  if (text.length > 1 && !text.data[text.length - 1])
    text.length--;
  source->text = text;
  const char *zero = memchr(text.data, 0, text.length);
  return !zero || source_mistake(source, (MlirStringRef){zero, 1},
                                 "a zero byte, so this is not text\n"
                                 "declarations are text, in UTF-8 or UTF-16");
}

void source_free(struct source *source) {
  mem_free(source->decoded.memory);
  VECTOR_FREE(&source->mistakes);
  arena_free(&source->messages);
}

//===----------------------------------------------------------------------===//
// Mistakes
//===----------------------------------------------------------------------===//

int word_length(MlirStringRef word) {
  MlirStringRef rest = word;
  bridge_skip_characters(&rest, LONGEST_WORD);
  return (int)(word.length - rest.length);
}

bool source_out_of_memory(struct source *source) {
  source->out_of_memory = true;
  return false;
}

bool source_mistake(struct source *source, MlirStringRef at, const char *format,
                    ...) {
  if (source->mistakes.count == MISTAKE_LIMIT)
    source->too_many_mistakes = true;
  if (source_is_hopeless(source))
    return false;
  struct text text = {0};
  va_list arguments;
  va_start(arguments, format);
  text_vprintf(&text, format, arguments);
  va_end(arguments);
  char *message = text.failed
                      ? NULL
                      : arena_copy(&source->messages, text.data, text.length);
  text_free(&text);
  if (!message)
    return source_out_of_memory(source);
  char *hint = strchr(message, '\n');
  if (hint)
    *hint++ = 0;
  struct mistake mistake = {at, source->mistakes.count, message, hint};
  if (!VECTOR_PUSH(&source->mistakes, mistake))
    source_out_of_memory(source);
  return false;
}

static int by_place(const void *left, const void *right) {
  const struct mistake *a = left, *b = right;
  if (a->at.data != b->at.data)
    return a->at.data < b->at.data ? -1 : 1;
  return a->order < b->order ? -1 : 1;
}

/// Adds the message, the line with a caret, and the hint.
static void add_mistake(struct text *out, const struct mistake *mistake,
                        MlirStringRef line) {
  bridge_print_escaped(mlirStringRefCreateFromCString(mistake->message),
                       text_sink, out);
  text_add(out, STR("\n"));
  MlirStringRef word = {mistake->at.data, (size_t)word_length(mistake->at)};
  // A tab is one column, as it is in the mistake's location.
  bridge_print_excerpt(line, word, 1, text_sink, out);
  if (mistake->hint) {
    text_add(out, STR("\nhint: "));
    bridge_print_escaped(mlirStringRefCreateFromCString(mistake->hint),
                         text_sink, out);
  }
}

void source_report(struct source *source, MlirContext context,
                   MlirStringRef name) {
  if (source->decoded.outcome == DECODING_REFUSED)
    bridge_emit_decoding_error(context, name, &source->decoded);
  if (source->mistakes.count)
    qsort(source->mistakes.items, source->mistakes.count,
          sizeof(struct mistake), by_place);
  // These only move forward, so that the work is linear in the text.
  MlirStringRef rest = source->text, line = rest;
  const char *counted = rest.data;
  unsigned number = 0;
  size_t before = 0;
  for (size_t i = 0; i < source->mistakes.count; i++) {
    const struct mistake *mistake = &source->mistakes.items[i];
    while (rest.length && (!number || mistake->at.data >= rest.data)) {
      line = source_take_line(&rest);
      number++;
      counted = line.data;
      before = 0;
    }
    MlirStringRef gap = {counted, (size_t)(mistake->at.data - counted)};
    before += bridge_skip_characters(&gap, SIZE_MAX);
    counted = mistake->at.data;

    struct text message = {0};
    add_mistake(&message, mistake, line);
    bridge_emit(
        MlirDiagnosticError,
        mlirLocationFileLineColGet(context, name, number, (unsigned)before + 1),
        text_get(&message), NULL, 0);
    text_free(&message);
  }
  if (source->too_many_mistakes)
    emit_error(mlirLocationUnknownGet(context),
               "%.*s has more than %d mistakes; the others are not shown",
               STR_ARG(name), MISTAKE_LIMIT);
  if (source->out_of_memory)
    emit_error(mlirLocationUnknownGet(context),
               "out of memory while reading %.*s", STR_ARG(name));
}

void source_refuse_size(MlirContext context, MlirStringRef name) {
  emit_error(mlirLocationUnknownGet(context),
             "%.*s is larger than %d MiB, the limit for declarations",
             STR_ARG(name), SOURCE_LIMIT_MIB);
}
