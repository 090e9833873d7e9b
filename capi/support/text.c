#include "support/text.h"

#include "support/memory.h"

#include <stdio.h>

int str_compare(MlirStringRef a, MlirStringRef b) {
  size_t common = a.length < b.length ? a.length : b.length;
  int order = common ? memcmp(a.data, b.data, common) : 0;
  return order ? order : (a.length > b.length) - (a.length < b.length);
}

/// Makes room for `more` bytes and a final zero.
static bool reserve(struct text *text, size_t more) {
  if (text->failed)
    return false;
  if (more < text->capacity - text->length)
    return true;
  size_t capacity = 2 * text->capacity + more + 64;
  char *data = more < SIZE_MAX / 4 ? mem_realloc(text->data, capacity) : NULL;
  if (!data) {
    text->failed = true;
    return false;
  }
  text->data = data;
  text->capacity = capacity;
  return true;
}

void text_add(struct text *text, MlirStringRef more) {
  if (!more.length || !reserve(text, more.length))
    return;
  memcpy(text->data + text->length, more.data, more.length);
  text->length += more.length;
  text->data[text->length] = 0;
}

void text_vprintf(struct text *text, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  int length = vsnprintf(NULL, 0, format, again);
  va_end(again);
  if (length <= 0 || !reserve(text, (size_t)length))
    return;
  (void)vsnprintf(text->data + text->length, (size_t)length + 1, format,
                  arguments);
  text->length += (size_t)length;
}

void text_printf(struct text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  text_vprintf(text, format, arguments);
  va_end(arguments);
}

void text_sink(MlirStringRef more, void *text) { text_add(text, more); }

MlirStringRef text_get(const struct text *text) {
  if (text->failed)
    return STR("out of memory");
  return text->data ? (MlirStringRef){text->data, text->length} : STR("");
}

void text_free(struct text *text) {
  mem_free(text->data);
  *text = (struct text){0};
}
