// Building and comparing strings.

#ifndef OPFX_SUPPORT_TEXT_H
#define OPFX_SUPPORT_TEXT_H

#include "mlir-c/Support.h"

#include <stdarg.h>
#include <string.h>

#define PRINTF_LIKE(format_at, first)                                          \
  __attribute__((format(printf, format_at, first)))

/// The two arguments that "%.*s" takes for an MlirStringRef.
#define STR_ARG(ref) (int)(ref).length, (ref).data ? (ref).data : ""

/// An MlirStringRef of a string literal.
#define STR(literal) ((MlirStringRef){"" literal, sizeof(literal) - 1})

static inline bool str_equal(MlirStringRef a, MlirStringRef b) {
  return a.length == b.length &&
         (!a.length || !memcmp(a.data, b.data, a.length));
}

static inline bool str_starts_with(MlirStringRef text, MlirStringRef start) {
  return text.length >= start.length &&
         str_equal((MlirStringRef){text.data, start.length}, start);
}

static inline bool str_ends_with(MlirStringRef text, MlirStringRef end) {
  return text.length >= end.length &&
         str_equal(
             (MlirStringRef){text.data + text.length - end.length, end.length},
             end);
}

/// Orders as strcmp does.
int str_compare(MlirStringRef a, MlirStringRef b);

/// A string that grows. A zeroed one is empty. Once memory has run out, adding
/// does nothing and `failed` stays set, so one check at the end is enough.
struct text {
  char *data;
  size_t length, capacity;
  bool failed;
};

void text_add(struct text *text, MlirStringRef more);
void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_vprintf(struct text *text, const char *format, va_list arguments)
    PRINTF_LIKE(2, 0);
/// An MlirStringCallback that adds to the `struct text` in `text`.
void text_sink(MlirStringRef more, void *text);
/// The contents, followed by a zero byte; "out of memory" if adding failed.
MlirStringRef text_get(const struct text *text);
void text_free(struct text *text);

#endif
