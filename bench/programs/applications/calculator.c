// A recursive-descent parser: a global cursor, a table of classes, and longjmp
// on an error.
#include <setjmp.h>
#include <stdio.h>

enum { OTHER, SPACE, DIGIT };
static const char classes[128] = {
    [' '] = SPACE, ['\n'] = SPACE, ['0'] = DIGIT, DIGIT, DIGIT, DIGIT,
    DIGIT,         DIGIT,          DIGIT,         DIGIT, DIGIT, DIGIT};
static const char *cursor;
static int line, column, depth, deepest;
static struct {
  int kind;
  unsigned value;
} token;
static jmp_buf on_error;

static int class_of(char c) { return classes[c & 127]; }

static void advance(void) {
  for (; class_of(*cursor) == SPACE; cursor++)
    if (*cursor == '\n')
      line++, column = 0;
    else
      column++;
  if (class_of(*cursor) != DIGIT) {
    token.kind = (unsigned char)*cursor;
    if (*cursor)
      cursor++, column++;
    return;
  }
  token.kind = '0';
  for (token.value = 0; class_of(*cursor) == DIGIT; cursor++, column++)
    token.value = token.value * 10 + (*cursor - '0');
}

static unsigned sum(void);

static unsigned factor(void) {
  unsigned value = token.value;
  if (token.kind == '(') {
    if (++depth > deepest)
      deepest = depth;
    advance();
    value = sum();
    depth--;
    if (token.kind != ')')
      longjmp(on_error, 1);
  } else if (token.kind != '0') {
    longjmp(on_error, 1);
  }
  advance();
  return value;
}

static unsigned product(void) {
  unsigned value = factor();
  while (token.kind == '*')
    advance(), value *= factor();
  return value;
}

static unsigned sum(void) {
  unsigned value = product();
  while (token.kind == '+' || token.kind == '-') {
    int negate = token.kind == '-';
    advance();
    value += negate ? -product() : product();
  }
  return value;
}

unsigned evaluate(const char *text) {
  cursor = text;
  line = column = depth = 0;
  if (setjmp(on_error))
    return 1000 * line + column;
  advance();
  return sum();
}

int main(void) {
  static const char *const texts[] = {
      "1048576 * (31 + 4096 - (17 * 23))\n    + 65535 * 255\n    - ((1 + 2) * "
      "(30000 + 4))",
      "  (120 + 3456) *\n  (78901 - 23456 * (7 + ))",
      "271828 * 314159 + 141421 - 173205"};
  unsigned hash = 0;
  for (int i = 0; i < 300; i++)
    hash = hash * 33 + evaluate(texts[i % 3]);
  printf("%u %d\n", hash, deepest);
}
