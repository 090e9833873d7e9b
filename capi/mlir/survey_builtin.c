// Builtin syntax of a newer MLIR, which is kept verbatim: the type `token`, new
// formats of floats, and constants that have such types or a new encoding. Any
// other unknown word is a mistake.

#include "mlir/survey.h"

/// The name of an element type that ends the word, if this MLIR lacks it.
static MlirStringRef find_newer_type(struct survey *s, struct ir_token word) {
  const char *at = word.end;
  while (at > word.begin && at[-1] != 'x')
    at--;
  MlirStringRef name = ir_span(at, word.end);
  // A float's format is spelt like f8E5M3FNU.
  const char *exponent = memchr(at, 'E', name.length);
  bool is_float = exponent && *at == 'f' && exponent > at + 1 &&
                  strspn(at + 1, "0123456789") == (size_t)(exponent - at - 1) &&
                  memchr(exponent, 'M', (size_t)(word.end - exponent));
  return word.kind == IR_WORD && (is_float || str_equal(name, STR("token"))) &&
                 !bridge_parses(s->context, name)
             ? name
             : (MlirStringRef){0};
}

enum element { ELEMENT_KNOWN, ELEMENT_BOOL, ELEMENT_OF_DIALECT, ELEMENT_NEWER };

/// What the elements are in the brackets of a builtin type.
static enum element find_element(struct survey *s, struct ir_lexer lexer) {
  for (struct ir_token token; (token = ir_next(&lexer)).kind != IR_END &&
                              token.kind != ',' && token.kind != ':';) {
    if (token.kind == IR_SYMBOL)
      return ELEMENT_OF_DIALECT;
    if (ir_is_type_name(token, STR("i1")))
      return ELEMENT_BOOL;
    if (find_newer_type(s, token).data)
      return ELEMENT_NEWER;
  }
  return ELEMENT_KNOWN;
}

/// Reads `<...>`, and returns a lexer of it; of nothing if that is not next.
static struct ir_lexer read_angles(struct ir_lexer *lexer) {
  struct ir_token open = ir_peek(*lexer);
  if (open.kind != '<')
    return ir_lexer_on(lexer->at, lexer->at);
  lexer->at = ir_skip_brackets(open.begin, lexer->end);
  return ir_lexer_on(open.end, lexer->at);
}

/// Reads the rest of `dense<...> : type`. Returns whether MLIR would refuse it.
static bool read_elements(struct survey *s, struct ir_lexer *lexer,
                          const char *begin) {
  struct ir_token first = ir_peek(read_angles(lexer));
  if (ir_peek(*lexer).kind != ':')
    // The type comes first if a dialect defines the elements.
    return ir_is_word(first, STR("tensor")) || ir_is_word(first, STR("vector"));
  ir_next(lexer);
  ir_next(lexer);
  enum element element = find_element(s, read_angles(lexer));
  // From MLIR 23 on, a boolean takes a byte of a hex string, and not a bit.
  if (element == ELEMENT_BOOL)
    return first.kind == IR_STRING &&
           !bridge_parses(s->context, ir_span(begin, lexer->at));
  return element == ELEMENT_NEWER ||
         (element == ELEMENT_OF_DIALECT && first.kind != IR_STRING);
}

/// Whether a word here would be a type, and not the name of an attribute.
static bool expects_type(const struct nesting *n) {
  return n->last.kind != '{' &&
         (n->last.kind != ',' || nesting_innermost(n) != '{');
}

/// Reads what starts with `token`. Returns the sigil for its stand-in and moves
/// `*begin` to its start, or returns zero if it needs none.
static char read_newer(struct survey *s, struct ir_lexer *lexer,
                       struct ir_token token, const char **begin) {
  if (token.kind == IR_NUMBER) {
    if (s->nesting.last.kind == '-')
      *begin = s->nesting.last.begin;
    return ir_next(lexer).kind == ':' && find_newer_type(s, ir_next(lexer)).data
               ? '#'
               : 0;
  }
  if (ir_is_word(token, STR("dense")) || ir_is_word(token, STR("sparse")))
    return read_elements(s, lexer, *begin) ? '#' : 0;
  if (ir_is_word(token, STR("array")))
    return find_element(s, read_angles(lexer)) == ELEMENT_NEWER ? '#' : 0;

  const MlirStringRef closed[] = {STR("complex"), STR("vector")};
  for (int i = 0; i < (bridge_vectors_are_extensible() ? 1 : 2); i++)
    if (ir_is_type_name(token, closed[i])) {
      *begin = token.end - closed[i].length;
      enum element element = find_element(s, read_angles(lexer));
      return element == ELEMENT_OF_DIALECT || element == ELEMENT_NEWER ? '!'
                                                                       : 0;
    }
  *begin = find_newer_type(s, token).data;
  return *begin && expects_type(&s->nesting) ? '!' : 0;
}

void survey_builtin(struct survey *s, struct ir_lexer *lexer,
                    struct ir_token token) {
  struct ir_lexer ahead = *lexer;
  const char *begin = token.begin;
  char sigil = read_newer(s, &ahead, token, &begin);
  if (sigil) {
    lexer->at = ahead.at;
    survey_keep_verbatim(s, ir_span(begin, ahead.at), sigil);
  } else {
    survey_nest(s, token);
  }
}
