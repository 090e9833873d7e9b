#include "support/text.h"

#include "support/memory.h"

#include <stdio.h>

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

int str_compare(MlirStringRef a, MlirStringRef b) {
  size_t common = smaller(a.length, b.length);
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

/// Only this much of each word is compared, which bounds time and memory.
enum { COMPARED = 96 };

static int fold(MlirStringRef word, size_t at) {
  int c = (unsigned char)word.data[at];
  return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static size_t edit_distance(MlirStringRef a, MlirStringRef b) {
  size_t n = smaller(a.length, COMPARED), m = smaller(b.length, COMPARED);
  size_t rows[3][COMPARED + 1];
  for (size_t i = 0; i <= n; i++) {
    size_t *row = rows[i % 3];
    const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
    for (size_t j = 0; j <= m; j++) {
      if (!i || !j) {
        row[j] = i + j;
        continue;
      }
      row[j] = smaller(smaller(above[j], row[j - 1]) + 1,
                       above[j - 1] + (fold(a, i - 1) != fold(b, j - 1)));
      if (i > 1 && j > 1 && fold(a, i - 1) == fold(b, j - 2) &&
          fold(a, i - 2) == fold(b, j - 1))
        row[j] = smaller(row[j], two_above[j - 2] + 1);
    }
  }
  return rows[n % 3][m] + (a.length - n) + (b.length - m);
}

bool nearest_offer(struct nearest *nearest, MlirStringRef candidate) {
  size_t a = nearest->word.length, b = candidate.length;
  if (nearest->best.data && (a > b ? a - b : b - a) >= nearest->distance)
    return false;
  size_t distance = edit_distance(nearest->word, candidate);
  if (nearest->best.data && distance >= nearest->distance)
    return false;
  nearest->best = candidate;
  nearest->distance = distance;
  return true;
}

bool nearest_is_close(const struct nearest *nearest) {
  return nearest->best.data &&
         nearest->distance <= smaller(3, 1 + nearest->word.length / 5);
}
