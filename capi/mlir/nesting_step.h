// The body of nesting_step, for the one loop that cannot afford a call.

#ifndef OPFX_MLIR_NESTING_STEP_H
#define OPFX_MLIR_NESTING_STEP_H

#include "mlir/nesting.h"

/// `outside` is whether no bracket was open before the token.
const char *nesting_follow_aliases(struct nesting *nesting,
                                   struct ir_token token, bool outside);

static inline bool is_angle(char bracket) {
  return bracket == '<' || bracket == IN_MEMREF || bracket == IN_VECTOR;
}

static inline void open_bracket(struct nesting *n, char bracket) {
  struct level *outer = &n->open[n->count];
  if (outer->bracket == (bracket == '{' ? '(' : IN_REGION_LIST)) {
    outer->bracket = bracket == '{' ? IN_REGION_LIST : '(';
    outer->others += bracket == '{' ? -1 : 1;
  }
  if (bracket == '(' && outer->bracket != IN_LOCATION &&
      ir_is_word(n->last, STR("loc")))
    bracket = IN_LOCATION;
  else if (bracket == '<' && ir_is_type_name(n->last, STR("memref")))
    bracket = IN_MEMREF;
  else if (bracket == '<' && ir_is_type_name(n->last, STR("vector")))
    bracket = IN_VECTOR;
  n->open[++n->count] = (struct level){
      bracket, outer->braces + (bracket == '{'),
      outer->others + (bracket != '{' && bracket != IN_LOCATION)};
}

/// A bracket that matches no open one is ignored. MLIR may skip such a bracket,
/// and the text must not seem shallower than it is.
static inline void close_bracket(struct nesting *n, char closing) {
  // A less-than sign that is still open was no bracket.
  while (closing != '>' && is_angle(nesting_innermost(n)))
    n->count--;
  char open = nesting_innermost(n);
  n->count -= closing == '>'   ? is_angle(open)
              : closing == '}' ? open == '{'
              : closing == ']' ? open == '['
                               : open && open != '{' && open != '[';
}

/// Returns whether the token may have added a level.
__attribute__((always_inline)) static inline bool
count_levels(struct nesting *n, struct ir_token token) {
  switch (token.kind) {
  case IR_NUMBER:
  case IR_NAME:
    return false;
  case IR_WORD:
    if (token.end[-1] != 'd' && token.end[-1] != 'v')
      return false;
    n->operators += ir_is_word(token, STR("mod")) ||
                    ir_is_word(token, STR("floordiv")) ||
                    ir_is_word(token, STR("ceildiv"));
    return true;
  case '+':
  case '-':
  case '*':
    n->operators++;
    return true;
  case '(':
    open_bracket(n, '(');
    return true;
  case ')':
    close_bracket(n, ')');
    return false;
  case '<':
  case '[':
  case '{':
    n->operators = 0;
    open_bracket(n, (char)token.kind);
    return true;
  case '>':
  case ']':
  case '}':
    close_bracket(n, (char)token.kind);
    break;
  case '=':
    n->count -= n->last.kind == '<';
    break;
  }
  n->operators = 0;
  return false;
}

__attribute__((always_inline)) static inline const char *
nesting_step_inline(struct nesting *n, struct ir_token token) {
  bool outside = !n->count, deeper = count_levels(n, token);
  if (deeper && (nesting_level(n).braces > MAX_DEPTH ||
                 nesting_level(n).others + n->operators > MAX_DEPTH))
    return too_deep;
  const char *fault =
      outside || (n->defining && (deeper || token.kind == IR_ALIAS))
          ? nesting_follow_aliases(n, token, outside)
          : NULL;
  n->last = token;
  return fault;
}

#endif
