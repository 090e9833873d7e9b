// The tokens of one line. No word is reserved: the parser decides by position
// which are keywords.

#ifndef OPFX_PROVIDERS_DECLARE_LEXER_H
#define OPFX_PROVIDERS_DECLARE_LEXER_H

#include "support/text.h"

/// A punctuation mark of one ASCII character is a kind too: that character.
enum token_kind {
  /// The end of the statement, with any trailing commas and semicolons.
  TOKEN_END = 128,
  TOKEN_WORD,
  TOKEN_NUMBER,
  TOKEN_STRING,
  /// `.name` or `."name"`
  TOKEN_ATTRIBUTE,
  /// `@name` or `@"name"`
  TOKEN_SYMBOL,
  /// `#dialect.name<...>`, only after `=`
  TOKEN_DIALECT_ATTRIBUTE,
  /// `!dialect.name<...>`
  TOKEN_TYPE,
  TOKEN_ARROW,
  TOKEN_RANGE,
  TOKEN_ELLIPSIS,
  TOKEN_NESTED,
  TOKEN_OPEN_STRING,
  TOKEN_OPEN_TYPE,
  TOKEN_STRAY,
};

struct token {
  int kind;
  MlirStringRef text;
  /// The text without its sigil and quotes.
  MlirStringRef name;
  /// Whether the name was in quotes, and so may hold escapes.
  bool quoted;
};

/// A copy looks ahead without moving the original.
struct lexer {
  struct token token;
  /// Where the token before it ends.
  const char *previous_end;
  MlirStringRef rest;
};

struct lexer lexer_start(MlirStringRef line);

/// Returns the current token and moves past it.
struct token lexer_take(struct lexer *lexer);

/// The token `distance` after the current one.
struct token lexer_peek(struct lexer lexer, int distance);

/// What stands for an ellipsis in compact text.
enum { COMPACT_GAP = '\n' };

/// Copies a token's text to `out` without its spaces, and returns the length.
size_t lexer_compact(MlirStringRef text, char *out);

/// Whether the token is that word, given in lower case, in any case.
bool token_is(struct token token, const char *keyword);

#endif
