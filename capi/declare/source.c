#include "declare/source.h"

#include "registry/registry.h"

#include <stdlib.h>

enum {
  /// Past this many, the text is surely something else than declarations.
  MISTAKE_LIMIT = 1000,
  /// How many characters of a line are shown on either side of a mistake.
  SHOWN = 120,
  REPLACEMENT = 0xFFFD,
};

//===----------------------------------------------------------------------===//
// Characters
//===----------------------------------------------------------------------===//

static void add_character(struct text *out, uint32_t c) {
  static const unsigned char leads[] = {0, 0xC0, 0xE0, 0xF0};
  size_t more = (size_t)(c >= 0x80) + (c >= 0x800) + (c >= 0x10000);
  char bytes[4];
  for (size_t i = more; i; i--, c >>= 6)
    bytes[i] = (char)(0x80 | (c & 0x3F));
  bytes[0] = (char)(leads[more] | c);
  text_add(out, (MlirStringRef){bytes, more + 1});
}

static bool is_surrogate(uint32_t c) { return c >= 0xD800 && c <= 0xDFFF; }

uint32_t source_take_character(MlirStringRef *rest) {
  static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
  const unsigned char *bytes = (const unsigned char *)rest->data;
  uint32_t c = bytes[0];
  size_t more = (size_t)(c >= 0xC0) + (c >= 0xE0) + (c >= 0xF0);
  if (more) {
    size_t got = 0;
    for (c &= 0x7Fu >> (more + 1);
         got < more && got + 1 < rest->length && bytes[got + 1] >> 6 == 2;)
      c = c << 6 | (bytes[++got] & 0x3Fu);
    if (got < more || c < least[more] || c > 0x10FFFF || is_surrogate(c) ||
        bytes[0] >= 0xF8) {
      c = bytes[0];
      more = 0;
    }
  }
  rest->data += more + 1;
  rest->length -= more + 1;
  return c;
}

bool is_blank(uint32_t c) {
  if (c < 0x80) // 0x1A is the end-of-file mark of DOS.
    return c == ' ' || c == '\t' || c == '\v' || c == '\f' || c == 0x1A;
  return c == 0xA0 || (c >= 0x2000 && c <= 0x200F) || c == 0x202F ||
         c == 0x205F || c == 0x2060 || c == 0x3000 || c == 0xFEFF;
}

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

void add_printable(struct text *out, MlirStringRef part) {
  while (part.length) {
    uint32_t c = source_take_character(&part);
    bool control = c < ' ' || (c >= 0x7F && c < 0xA0) ||
                   (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
    add_character(out, is_blank(c) ? ' ' : control ? REPLACEMENT : c);
  }
}

int word_length(MlirStringRef word) {
  MlirStringRef rest = word;
  for (int i = 0; i < SHOWN && rest.length; i++)
    source_take_character(&rest);
  return (int)(word.length - rest.length);
}

//===----------------------------------------------------------------------===//
// Encodings
//===----------------------------------------------------------------------===//

struct encoding {
  size_t width;
  bool big_endian;
};

static uint32_t unit_at(MlirStringRef bytes, size_t at, struct encoding e) {
  uint32_t unit = 0;
  for (size_t i = 0; i < e.width; i++)
    unit = unit << 8 |
           (unsigned char)bytes.data[at + (e.big_endian ? i : e.width - 1 - i)];
  return unit;
}

/// Declarations start with a byte-order mark, an ASCII character or a blank, so
/// the first character tells the encoding.
static struct encoding encoding_of(MlirStringRef bytes) {
  static const struct encoding wide[] = {
      {4, false}, {4, true}, {2, false}, {2, true}};
  for (size_t i = 0; i < sizeof wide / sizeof *wide; i++) {
    if (bytes.length < wide[i].width)
      continue;
    uint32_t first = unit_at(bytes, 0, wide[i]);
    if (first == 0xFEFF || (first && first <= 0xA0))
      return wide[i];
  }
  return (struct encoding){1, false};
}

static void transcode(struct text *out, MlirStringRef bytes,
                      struct encoding e) {
  for (size_t at = 0; at < bytes.length && !out->failed; at += e.width) {
    size_t left = bytes.length - at;
    uint32_t c = left >= e.width ? unit_at(bytes, at, e) : REPLACEMENT;
    if (e.width == 2 && c >> 10 == 0x36 && left >= 4 &&
        unit_at(bytes, at + 2, e) >> 10 == 0x37) {
      at += 2;
      c = 0x10000 + ((c & 0x3FF) << 10 | (unit_at(bytes, at, e) & 0x3FF));
    }
    add_character(out, c > 0x10FFFF || is_surrogate(c) ? REPLACEMENT : c);
  }
}

bool source_decode(struct source *source, MlirStringRef bytes) {
  struct encoding encoding = encoding_of(bytes);
  MlirStringRef text = bytes.length ? bytes : STR("");
  if (encoding.width > 1) {
    transcode(&source->decoded, bytes, encoding);
    if (source->decoded.failed)
      return source_out_of_memory(source);
    text = text_get(&source->decoded);
  }
  MlirStringRef rest = text;
  if (rest.length && source_take_character(&rest) == 0xFEFF)
    text = rest;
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
  text_free(&source->decoded);
  VECTOR_FREE(&source->mistakes);
  arena_free(&source->messages);
}

//===----------------------------------------------------------------------===//
// Mistakes
//===----------------------------------------------------------------------===//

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

/// Takes up to `count` characters off `*rest`, and returns how many.
static size_t skip(MlirStringRef *rest, size_t count) {
  size_t taken = 0;
  for (; taken < count && rest->length; taken++)
    source_take_character(rest);
  return taken;
}

static MlirStringRef between(const char *start, const char *end) {
  return (MlirStringRef){start, (size_t)(end - start)};
}

/// Adds the line with a caret under `at`, which has `before` characters before
/// it.
static void add_excerpt(struct text *out, MlirStringRef line, MlirStringRef at,
                        size_t before) {
  size_t hidden = skip(&line, before > SHOWN ? before - SHOWN : 0);
  MlirStringRef after = between(at.data, line.data + line.length);
  skip(&after, SHOWN);
  const char *cut = hidden ? "..." : "";
  text_printf(out, "\n%s", cut);
  add_printable(out, between(line.data, after.data));
  text_printf(out, "%s\n%*s^", after.length ? "..." : "",
              (int)(before - hidden + strlen(cut)), "");
  for (size_t width = skip(&at, SHOWN); width > 1; width--)
    text_add(out, STR("~"));
}

void source_report(struct source *source, MlirContext context,
                   MlirStringRef name) {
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
    MlirStringRef gap = between(counted, mistake->at.data);
    before += skip(&gap, SIZE_MAX);
    counted = mistake->at.data;

    struct text message = {0};
    add_printable(&message, mlirStringRefCreateFromCString(mistake->message));
    add_excerpt(&message, line, mistake->at, before);
    if (mistake->hint) {
      text_add(&message, STR("\nhint: "));
      add_printable(&message, mlirStringRefCreateFromCString(mistake->hint));
    }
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
