// MLIR's text as tokens, cut where MLIR's own lexer cuts it. It takes any
// bytes: refusing them is the parser's job.

#ifndef OPFX_MLIR_LEXER_H
#define OPFX_MLIR_LEXER_H

#include "support/text.h"

/// Any other character is a token of its own, and is its own kind.
enum ir_token_kind {
  IR_END = 256,
  IR_WORD,
  IR_NUMBER,
  IR_STRING,
  /// `%value`, `^block` or `@symbol`.
  IR_NAME,
  /// `#alias` or `!alias`.
  IR_ALIAS,
  /// A dialect's attribute or type, up to the `<` of its body.
  IR_SYMBOL,
  IR_ARROW,
  IR_METADATA_BEGIN,
  IR_METADATA_END,
};

struct ir_token {
  int kind;
  const char *begin, *end;
};

struct ir_lexer {
  const char *at, *end;
  /// The last outermost symbol. MLIR finds a symbol's end without regard to
  /// comments, so a comment that starts inside the symbol ends with it.
  const char *symbol_begin, *symbol_end;
  /// For text that is not IR, in which `//` starts no comment.
  bool without_comments;
};

static inline struct ir_lexer ir_lexer_on(const char *begin, const char *end) {
  return (struct ir_lexer){begin, end, NULL, begin};
}

enum character_class {
  CHAR_DIGIT = 1,
  CHAR_HEX = 2,
  /// May start a word.
  CHAR_LETTER = 4,
  /// May continue a word.
  CHAR_WORD = 8,
  /// May continue the name after a sigil.
  CHAR_SUFFIX = 16,
  /// Matters in the body of a symbol.
  CHAR_BODY = 32,
  CHAR_BLANK = 64,
  /// Is a whole token, whatever follows.
  CHAR_ALONE = 128,
};

extern const unsigned char ir_classes[256];

static inline bool ir_is_at(const char *at, const char *end, unsigned class) {
  return at < end && (ir_classes[(unsigned char)*at] & class);
}

static inline const char *ir_skip(const char *at, const char *end,
                                  unsigned class) {
  while (ir_is_at(at, end, class))
    at++;
  return at;
}

struct ir_token ir_next_slowly(struct ir_lexer *lexer);

/// Every token of every file comes through here, so the commonest are inline.
__attribute__((always_inline)) static inline struct ir_token
ir_next(struct ir_lexer *lexer) {
  const char *end = lexer->end, *at = ir_skip(lexer->at, end, CHAR_BLANK);
  if (ir_is_at(at, end, CHAR_ALONE))
    return (struct ir_token){*at, at, lexer->at = at + 1};
  if (ir_is_at(at, end, CHAR_LETTER))
    return (struct ir_token){IR_WORD, at,
                             lexer->at = ir_skip(at + 1, end, CHAR_WORD)};
  if (at < end && *at == '%' && ir_is_at(at + 1, end, CHAR_DIGIT))
    return (struct ir_token){IR_NAME, at,
                             lexer->at = ir_skip(at + 2, end, CHAR_DIGIT)};
  lexer->at = at;
  return ir_next_slowly(lexer);
}

static inline struct ir_token ir_peek(struct ir_lexer lexer) {
  return ir_next_slowly(&lexer);
}

/// The bracket that closes the one at `open`, by the rules for the body of a
/// symbol; or null.
const char *ir_find_close(const char *open, const char *end);
/// Past that bracket; or `end`.
const char *ir_skip_brackets(const char *open, const char *end);

/// Past the string whose quote is at `open`; or `end`.
const char *ir_skip_string(const char *open, const char *end);

/// Past the body of the symbol that `lexer` has just read, if it has one.
const char *ir_symbol_end(const struct ir_lexer *lexer, struct ir_token symbol);

static inline MlirStringRef ir_span(const char *begin, const char *end) {
  return (MlirStringRef){begin, (size_t)(end - begin)};
}

/// Without the quotes, if it is a string.
static inline MlirStringRef ir_text(struct ir_token token) {
  bool quoted = token.kind == IR_STRING && token.end - token.begin > 1;
  return ir_span(token.begin + quoted, token.end - quoted);
}

static inline bool ir_is_word(struct ir_token token, MlirStringRef word) {
  return token.kind == IR_WORD && str_equal(ir_text(token), word);
}

/// Also after dimensions, which are part of the same token in `4x4xvector`.
static inline bool ir_is_type_name(struct ir_token token, MlirStringRef name) {
  if (token.kind != IR_WORD || (size_t)(token.end - token.begin) < name.length)
    return false;
  const char *start = token.end - name.length;
  return !memcmp(start, name.data, name.length) &&
         (start == token.begin || start[-1] == 'x');
}

#endif
