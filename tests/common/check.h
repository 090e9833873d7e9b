// The few things that every C test needs. Knows nothing of MLIR.

#ifndef OPFX_TESTS_CHECK_H
#define OPFX_TESTS_CHECK_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline _Noreturn void check_failed(const char *file, int line,
                                          const char *what) {
  (void)fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
  (void)fflush(NULL);
  _Exit(1);
}

static inline void check_equal(const char *file, int line, const char *what,
                               long long got, long long wanted) {
  if (got == wanted)
    return;
  (void)fprintf(stderr, "got %lld, wanted %lld\n", got, wanted);
  check_failed(file, line, what);
}

static inline void check_contains(const char *file, int line, const char *text,
                                  const char *part) {
  if (strstr(text, part))
    return;
  (void)fprintf(stderr, "the text is:\n%s\n", text);
  check_failed(file, line, part);
}

#define CHECK(condition)                                                       \
  ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, #condition))

#define CHECK_EQ(got, wanted)                                                  \
  check_equal(__FILE__, __LINE__, #got " == " #wanted, (long long)(got),       \
              (long long)(wanted))

#define CHECK_CONTAINS(text, part)                                             \
  check_contains(__FILE__, __LINE__, (text), (part))

/// Runs `void test(void)`, naming it first.
#define RUN(test) ((void)puts(#test), (void)fflush(stdout), test())

#endif
