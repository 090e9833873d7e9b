#include "declare/lexer.h"

#include "declare/source.h"

static void advance(MlirStringRef *rest, size_t bytes) {
  rest->data += bytes;
  rest->length -= bytes;
}

/// The first character; zero at the end.
static uint32_t first(MlirStringRef rest) {
  if (!rest.length)
    return 0;
  unsigned char byte = (unsigned char)*rest.data;
  return byte < 0x80 ? byte : source_take_character(&rest);
}

/// The character after the first.
static uint32_t second(MlirStringRef rest) {
  if (rest.length)
    source_take_character(&rest);
  return first(rest);
}

static bool take(MlirStringRef *rest, const char *prefix) {
  size_t length = strlen(prefix);
  if (rest->length < length || memcmp(rest->data, prefix, length) != 0)
    return false;
  advance(rest, length);
  return true;
}

static bool is_digit(uint32_t c) { return c >= '0' && c <= '9'; }

/// Beyond ASCII, all but the blocks of punctuation and symbols.
static bool is_letter(uint32_t c) {
  if (c < 0x80)
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || c == '$';
  return c >= 0xC0 && !(c >= 0x2000 && c <= 0x303F) &&
         !(c >= 0xFE00 && c <= 0xFFFF);
}

static bool is_word_part(uint32_t c) { return is_letter(c) || is_digit(c); }

/// Word processors put curly quotes for straight ones, so a string closes with
/// any quote of its family. Zero for what is no quote.
static uint32_t quote_family(uint32_t c) {
  if (c == '"' || (c >= 0x201C && c <= 0x201E))
    return '"';
  return c == '\'' || c == 0x2018 || c == 0x2019 ? '\'' : 0;
}

static void skip_blanks(MlirStringRef *rest) {
  while (is_blank(first(*rest)))
    source_take_character(rest);
}

static void skip_word(MlirStringRef *rest) {
  while (is_word_part(first(*rest)) ||
         (first(*rest) == '.' && is_word_part(second(*rest))))
    source_take_character(rest);
}

/// Reads a word or a string. False if the string does not end.
static bool read_name(MlirStringRef *rest, struct token *token) {
  uint32_t opening = first(*rest);
  token->quoted = quote_family(opening) != 0;
  if (!token->quoted) {
    token->name.data = rest->data;
    skip_word(rest);
    token->name.length = (size_t)(rest->data - token->name.data);
    return true;
  }
  source_take_character(rest);
  token->name.data = rest->data;
  while (rest->length) {
    token->name.length = (size_t)(rest->data - token->name.data);
    uint32_t c = source_take_character(rest);
    if (opening < 0x80 ? c == opening
                       : quote_family(c) == quote_family(opening))
      return true;
    if (c == '\\' && rest->length)
      source_take_character(rest);
  }
  return false;
}

/// Skips `<...>`, or the rest of the line if it does not close.
static void skip_angle_brackets(MlirStringRef *rest) {
  size_t depth = 0;
  do {
    struct token string;
    if (first(*rest) == '"') {
      read_name(rest, &string);
    } else if (!take(rest, "->")) {
      uint32_t c = source_take_character(rest);
      depth = depth + (c == '<') - (c == '>');
    }
  } while (depth && rest->length);
}

/// Whether only commas, semicolons and a comment are left.
static bool is_over(MlirStringRef rest) {
  while (first(rest) == ',' || first(rest) == ';' || is_blank(first(rest)))
    source_take_character(&rest);
  return !rest.length || first(rest) == '#';
}

static int read_token(MlirStringRef *rest, struct token *token, int previous) {
  uint32_t c = first(*rest), next = second(*rest);
  if (is_letter(c)) {
    read_name(rest, token);
    return TOKEN_WORD;
  }
  if (c == '#' && previous == '=' && is_letter(next)) {
    advance(rest, 1);
    skip_word(rest);
    if (first(*rest) == '<')
      skip_angle_brackets(rest);
    return TOKEN_DIALECT_ATTRIBUTE;
  }
  // Within a run of separators, its first has shown that more follows.
  if (previous != ',' && previous != ';' && is_over(*rest))
    return TOKEN_END;
  if (is_digit(c) || ((c == '-' || c == '+') && is_digit(next))) {
    advance(rest, 1);
    skip_word(rest);
    if ((rest->data[-1] | 0x20) == 'e' && is_digit(second(*rest)) &&
        (take(rest, "-") || take(rest, "+")))
      skip_word(rest);
    return TOKEN_NUMBER;
  }
  if (quote_family(c))
    return read_name(rest, token) ? TOKEN_STRING : TOKEN_OPEN_STRING;
  if ((c == '.' || c == '@') && (is_word_part(next) || quote_family(next))) {
    advance(rest, 1);
    if (!read_name(rest, token))
      return TOKEN_OPEN_STRING;
    return c == '.' ? TOKEN_ATTRIBUTE : TOKEN_SYMBOL;
  }
  if (take(rest, "->") || take(rest, "\xE2\x86\x92"))
    return TOKEN_ARROW;
  if (take(rest, "...") || take(rest, "\xE2\x80\xA6"))
    return TOKEN_ELLIPSIS;
  if (take(rest, ".."))
    return TOKEN_RANGE;
  if (take(rest, "::"))
    return TOKEN_NESTED;
  source_take_character(rest);
  return c > ' ' && c <= '~' ? (int)c : TOKEN_STRAY;
}

struct token lexer_take(struct lexer *lexer) {
  struct token taken = lexer->token;
  if (taken.kind == TOKEN_END)
    return taken;
  lexer->previous_end = lexer->rest.data;
  skip_blanks(&lexer->rest);
  const char *start = lexer->rest.data;
  struct token token = {0};
  token.kind = read_token(&lexer->rest, &token, taken.kind);
  token.text = token.kind == TOKEN_END
                   ? (MlirStringRef){lexer->previous_end, 0}
                   : (MlirStringRef){start, (size_t)(lexer->rest.data - start)};
  lexer->token = token;
  return taken;
}

struct lexer lexer_start(MlirStringRef line) {
  struct lexer lexer = {.rest = line};
  lexer_take(&lexer);
  return lexer;
}

struct token lexer_peek(struct lexer lexer, int distance) {
  while (distance--)
    lexer_take(&lexer);
  return lexer.token;
}

bool token_is(struct token token, const char *keyword) {
  if (token.kind != TOKEN_WORD)
    return false;
  for (size_t i = 0; i < token.text.length; i++) {
    char c = token.text.data[i];
    if ((c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c) != keyword[i])
      return false;
  }
  return !keyword[token.text.length];
}
