#include "mlir/lexer.h"

const unsigned char ir_classes[256] = {
    ['0' ... '9'] = CHAR_DIGIT | CHAR_HEX | CHAR_WORD | CHAR_SUFFIX,
    ['a' ... 'f'] = CHAR_LETTER | CHAR_HEX | CHAR_WORD | CHAR_SUFFIX,
    ['A' ... 'F'] = CHAR_LETTER | CHAR_HEX | CHAR_WORD | CHAR_SUFFIX,
    ['g' ... 'z'] = CHAR_LETTER | CHAR_WORD | CHAR_SUFFIX,
    ['G' ... 'Z'] = CHAR_LETTER | CHAR_WORD | CHAR_SUFFIX,
    ['_'] = CHAR_LETTER | CHAR_WORD | CHAR_SUFFIX,
    ['$'] = CHAR_WORD | CHAR_SUFFIX,
    ['.'] = CHAR_WORD | CHAR_SUFFIX,
    ['-'] = CHAR_SUFFIX | CHAR_BODY,
    ['<'] = CHAR_BODY | CHAR_ALONE,
    ['>'] = CHAR_BODY | CHAR_ALONE,
    ['('] = CHAR_BODY | CHAR_ALONE,
    [')'] = CHAR_BODY | CHAR_ALONE,
    ['['] = CHAR_BODY | CHAR_ALONE,
    [']'] = CHAR_BODY | CHAR_ALONE,
    ['{'] = CHAR_BODY,
    ['}'] = CHAR_BODY | CHAR_ALONE,
    ['"'] = CHAR_BODY,
    [','] = CHAR_ALONE,
    [':'] = CHAR_ALONE,
    ['='] = CHAR_ALONE,
    [' '] = CHAR_BLANK,
    ['\t'] = CHAR_BLANK,
    ['\n'] = CHAR_BLANK,
    ['\r'] = CHAR_BLANK,
    [0] = CHAR_BLANK,
};

static bool follows(const char *at, const char *end, MlirStringRef text) {
  return (size_t)(end - at) >= text.length &&
         !memcmp(at, text.data, text.length);
}

const char *ir_skip_string(const char *open, const char *end) {
  for (const char *at = open + 1; (at = memchr(at, '"', (size_t)(end - at)));) {
    const char *escapes = at++;
    while (escapes[-1] == '\\')
      escapes--;
    if ((at - escapes) % 2)
      return at;
  }
  return end;
}

const char *ir_find_close(const char *open, const char *end) {
  size_t depth = 0;
  for (const char *at = open; at < end; at++) {
    if (!ir_is_at(at, end, CHAR_BODY))
      continue;
    if (*at == '"')
      at = ir_skip_string(at, end) - 1;
    else if (*at == '-')
      at += follows(at, end, STR("->"));
    else if (*at == '<' || *at == '(' || *at == '[' || *at == '{')
      depth++;
    else if (!--depth)
      return at;
  }
  return NULL;
}

const char *ir_skip_brackets(const char *open, const char *end) {
  const char *close = ir_find_close(open, end);
  return close ? close + 1 : end;
}

static const char *skip_body(const char *at, const char *end) {
  return at < end && *at == '<' ? ir_skip_brackets(at, end) : at;
}

const char *ir_symbol_end(const struct ir_lexer *lexer,
                          struct ir_token symbol) {
  return symbol.begin == lexer->symbol_begin
             ? lexer->symbol_end
             : skip_body(symbol.end, lexer->end);
}

static const char *skip_blanks(const struct ir_lexer *lexer) {
  const char *at = ir_skip(lexer->at, lexer->end, CHAR_BLANK);
  while (follows(at, lexer->end, STR("//")) && !lexer->without_comments) {
    const char *limit =
        at < lexer->symbol_end ? lexer->symbol_end - 1 : lexer->end;
    for (at += 2; at < limit && *at != '\n' && *at != '\r';)
      at++;
    at = ir_skip(at, lexer->end, CHAR_BLANK);
  }
  return at;
}

static const char *skip_number(const char *at, const char *end) {
  if (follows(at, end, STR("0x")) && ir_is_at(at + 2, end, CHAR_HEX))
    return ir_skip(at + 2, end, CHAR_HEX);
  at = ir_skip(at, end, CHAR_DIGIT);
  if (!follows(at, end, STR(".")))
    return at;
  at = ir_skip(at + 1, end, CHAR_DIGIT);
  if (at + 1 >= end || (*at != 'e' && *at != 'E'))
    return at;
  const char *digits = at + 1 + (at[1] == '-' || at[1] == '+');
  return ir_is_at(digits, end, CHAR_DIGIT) ? ir_skip(digits, end, CHAR_DIGIT)
                                           : at;
}

static const char *skip_suffix(const char *at, const char *end) {
  return ir_skip(at, end,
                 ir_is_at(at, end, CHAR_DIGIT) ? CHAR_DIGIT : CHAR_SUFFIX);
}

static struct ir_token read_hash(struct ir_lexer *lexer, const char *at) {
  const char *end = skip_suffix(at + 1, lexer->end);
  if (!memchr(at, '.', (size_t)(end - at)) &&
      !follows(end, lexer->end, STR("<")))
    return (struct ir_token){IR_ALIAS, at, end};
  if (at >= lexer->symbol_end) {
    lexer->symbol_begin = at;
    lexer->symbol_end = skip_body(end, lexer->end);
  }
  return (struct ir_token){IR_SYMBOL, at, end};
}

static struct ir_token read_token(struct ir_lexer *lexer, const char *at) {
  const char *end = lexer->end;
  if (at == end)
    return (struct ir_token){IR_END, at, at};
  if (ir_is_at(at, end, CHAR_LETTER))
    return (struct ir_token){IR_WORD, at, ir_skip(at + 1, end, CHAR_WORD)};
  if (ir_is_at(at, end, CHAR_DIGIT))
    return (struct ir_token){IR_NUMBER, at, skip_number(at, end)};
  switch (*at) {
  case '"':
    return (struct ir_token){IR_STRING, at, ir_skip_string(at, end)};
  case '%':
  case '^':
    return (struct ir_token){IR_NAME, at, skip_suffix(at + 1, end)};
  case '@':
    return (struct ir_token){IR_NAME, at,
                             follows(at, end, STR("@\""))
                                 ? ir_skip_string(at + 1, end)
                                 : ir_skip(at + 1, end, CHAR_WORD)};
  case '#':
    if (follows(at, end, STR("#-}")))
      return (struct ir_token){IR_METADATA_END, at, at + 3};
    return read_hash(lexer, at);
  case '!':
    return read_hash(lexer, at);
  case '{':
    if (follows(at, end, STR("{-#")))
      return (struct ir_token){IR_METADATA_BEGIN, at, at + 3};
    break;
  case '-':
    if (follows(at, end, STR("->")))
      return (struct ir_token){IR_ARROW, at, at + 2};
    break;
  }
  return (struct ir_token){(unsigned char)*at, at, at + 1};
}

struct ir_token ir_next_slowly(struct ir_lexer *lexer) {
  struct ir_token token = read_token(lexer, skip_blanks(lexer));
  lexer->at = token.end;
  return token;
}
