#include "providers/declare/lexer.h"

#include "bridge/characters.h"

/// All that the lexer tells apart beyond ASCII, besides spaces.
enum { LETTER = 128, SYMBOL, CURLY_DOUBLE_QUOTE, CURLY_SINGLE_QUOTE };

/// The first row that holds a character counts, and one in no row is a letter.
/// The single bytes are not UTF-8: they are what 8-bit code pages have there.
static const struct {
  const char *first, *last;
  int counts_as;
} classes[] = {
    {"\xA0", "\xA0", ' '},
    {u8"\u00A0", u8"\u00A0", ' '},
    {u8"\u2000", u8"\u200F", ' '},
    {u8"\u202F", u8"\u202F", ' '},
    {u8"\u205F", u8"\u2060", ' '},
    {u8"\u3000", u8"\u3000", ' '},
    {u8"\uFEFF", u8"\uFEFF", ' '},
    {u8"\u2018", u8"\u2019", CURLY_SINGLE_QUOTE},
    {u8"\u201C", u8"\u201E", CURLY_DOUBLE_QUOTE},
    {"\x80", "\xBF", SYMBOL},
    {"\xC2\x80", u8"\u00BF", SYMBOL},
    {u8"\u2000", u8"\u303F", SYMBOL},
    {u8"\uFE00", u8"\uFFFF", SYMBOL},
};

static void advance(MlirStringRef *rest, size_t bytes) {
  rest->data += bytes;
  rest->length -= bytes;
}

/// Out of line, so that `first` is small enough to be inlined.
__attribute__((noinline)) static int class_of_first(MlirStringRef rest) {
  const char *start = rest.data;
  bridge_skip_characters(&rest, 1);
  size_t size = (size_t)(rest.data - start);
  for (size_t i = 0; i < sizeof classes / sizeof *classes; i++)
    if (strlen(classes[i].first) == size &&
        memcmp(start, classes[i].first, size) >= 0 &&
        memcmp(start, classes[i].last, size) <= 0)
      return classes[i].counts_as;
  return LETTER;
}

/// The first byte if it is ASCII, or else a class; zero at the end.
static int first(MlirStringRef rest) {
  int byte = rest.length ? (unsigned char)*rest.data : 0;
  return byte < 0x80 ? byte : class_of_first(rest);
}

/// Returns `first`, and moves past that character. `*rest` is not empty.
static int take_first(MlirStringRef *rest) {
  int c = first(*rest);
  if ((unsigned char)*rest->data < 0x80)
    advance(rest, 1);
  else
    bridge_skip_characters(rest, 1);
  return c;
}

/// What follows the first character.
static int second(MlirStringRef rest) {
  if (rest.length)
    take_first(&rest);
  return first(rest);
}

static bool take(MlirStringRef *rest, const char *prefix) {
  size_t length = strlen(prefix);
  if (rest->length < length || memcmp(rest->data, prefix, length) != 0)
    return false;
  advance(rest, length);
  return true;
}

static bool is_digit(int c) { return c >= '0' && c <= '9'; }

static bool is_letter(int c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
         c == '$' || c == LETTER;
}

/// 0x1A is the end-of-file mark of DOS.
static bool is_blank(int c) {
  return c == ' ' || c == '\t' || c == '\v' || c == '\f' || c == 0x1A;
}

static bool is_word_part(int c) { return is_letter(c) || is_digit(c); }

/// Word processors put curly quotes for straight ones, so a string closes with
/// any quote of its family. Zero for what is no quote.
static int quote_family(int c) {
  if (c == '"' || c == CURLY_DOUBLE_QUOTE)
    return '"';
  return c == '\'' || c == CURLY_SINGLE_QUOTE ? '\'' : 0;
}

static void skip_blanks(MlirStringRef *rest) {
  while (is_blank(first(*rest)))
    take_first(rest);
}

static void skip_word(MlirStringRef *rest) {
  while (is_word_part(first(*rest)) ||
         (first(*rest) == '.' && is_word_part(second(*rest))))
    take_first(rest);
}

/// Reads a word or a string. False if the string does not end.
static bool read_name(MlirStringRef *rest, struct token *token) {
  int opening = first(*rest);
  token->quoted = quote_family(opening) != 0;
  if (!token->quoted) {
    token->name.data = rest->data;
    skip_word(rest);
    token->name.length = (size_t)(rest->data - token->name.data);
    return true;
  }
  take_first(rest);
  token->name.data = rest->data;
  while (rest->length) {
    token->name.length = (size_t)(rest->data - token->name.data);
    int c = take_first(rest);
    if (opening < 0x80 ? c == opening
                       : quote_family(c) == quote_family(opening))
      return true;
    if (c == '\\' && rest->length)
      take_first(rest);
  }
  return false;
}

/// Skips `<...>`. False if it does not close on this line.
static bool skip_angle_brackets(MlirStringRef *rest) {
  size_t depth = 0;
  do {
    struct token string;
    if (first(*rest) == '"') {
      read_name(rest, &string);
    } else if (!take(rest, "->")) {
      int c = take_first(rest);
      depth = depth + (c == '<') - (c == '>');
    }
  } while (depth && rest->length);
  return !depth;
}

static bool take_ellipsis(MlirStringRef *rest) {
  return take(rest, "...") || take(rest, u8"\u2026");
}

size_t lexer_compact(MlirStringRef text, char *out) {
  size_t length = 0;
  for (skip_blanks(&text); text.length; skip_blanks(&text)) {
    const char *start = text.data;
    if (take_ellipsis(&text)) {
      out[length++] = COMPACT_GAP;
      continue;
    }
    take_first(&text);
    memcpy(out + length, start, (size_t)(text.data - start));
    length += (size_t)(text.data - start);
  }
  return length;
}

/// Whether only commas, semicolons and a comment are left.
static bool is_over(MlirStringRef rest) {
  while (first(rest) == ',' || first(rest) == ';' || is_blank(first(rest)))
    take_first(&rest);
  return !rest.length || first(rest) == '#';
}

static int read_token(MlirStringRef *rest, struct token *token, int previous) {
  int c = first(*rest), next = second(*rest);
  if (is_letter(c)) {
    read_name(rest, token);
    return TOKEN_WORD;
  }
  if ((c == '!' || (c == '#' && previous == '=')) && is_letter(next)) {
    advance(rest, 1);
    skip_word(rest);
    bool closes = first(*rest) != '<' || skip_angle_brackets(rest);
    return c == '#' ? TOKEN_DIALECT_ATTRIBUTE
           : closes ? TOKEN_TYPE
                    : TOKEN_OPEN_TYPE;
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
  if (take(rest, "->") || take(rest, u8"\u2192"))
    return TOKEN_ARROW;
  if (take_ellipsis(rest))
    return TOKEN_ELLIPSIS;
  if (take(rest, ".."))
    return TOKEN_RANGE;
  if (take(rest, "::"))
    return TOKEN_NESTED;
  take_first(rest);
  return c > ' ' && c <= '~' ? c : TOKEN_STRAY;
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
