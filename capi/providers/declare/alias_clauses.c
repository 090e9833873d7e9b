// The clauses about what values refer to.

#include "providers/declare/clauses.h"

#define VIEW_HINT "write 'view RESULT of X', X an operand, @symbol or .attr"
#define OFFSET_HINT                                                            \
  "write 'view r of p + 4 * i', 'view r of p + i elements' or 'view r of "     \
  "p[i, .field]'"
#define WINDOW_HINT "write 'window r of m at OFFSETS size SIZES by STRIDES'"
#define HOLDS_HINT                                                             \
  "write 'holds .type' or 'holds .type[count]', where the attribute is a type"

static bool add_alias(struct clauses *c, struct declared_alias alias) {
  struct declared_alias *copy = PARSER_NEW(c->p, struct declared_alias);
  if (!copy)
    return false;
  *copy = alias;
  *c->next_alias = copy;
  c->next_alias = &copy->next;
  return true;
}

/// Parses `RESULT of X`.
static bool parse_base(struct parser *p, struct declared_alias *alias,
                       const char *hint) {
  MlirStringRef at = p->lexer.token.text;
  struct label *result = parse_result(p, hint);
  if (!result)
    return false;
  if (result->is_view)
    return source_mistake(p->source, at,
                          "'%.*s' is a view already\na view has one base; "
                          "without a 'view', a result may alias anything",
                          WORD_ARG(at));
  result->is_view = true;
  alias->result = result->slot;
  if (!parser_accept_word(p, "of"))
    return parser_expected(p, "'of'", hint);
  if (!parse_symbolic(p, &alias->source))
    return false;
  if (alias->source.kind != SUBJECT_NONE)
    return true;
  at = p->lexer.token.text;
  const struct label *base = parse_operand(p, NULL, hint);
  if (!base)
    return false;
  alias->source = label_subject(base);
  return base->arity != ARITY_ANY || result->arity == ARITY_ANY ||
         source_mistake(p->source, at,
                        "'%.*s' is variadic, but a view has one base\ngive the "
                        "base its own label, as in '(base, ...)'",
                        WORD_ARG(at));
}

/// In `p +4`, the sign is part of the number.
static bool at_summand(const struct parser *p) {
  struct token token = p->lexer.token;
  return token.kind == '+' || token.kind == '-' ||
         (token.kind == TOKEN_NUMBER &&
          (*token.text.data == '+' || *token.text.data == '-'));
}

static bool parse_sum(struct parser *p, struct declared_alias *alias) {
  while (at_summand(p)) {
    bool subtracts = parser_accept(p, '-');
    if (!subtracts)
      parser_accept(p, '+');
    struct declared_term *term = parse_term(p, OFFSET_HINT);
    if (!term)
      return false;
    term->factor = subtracts ? -term->factor : term->factor;
    if (term->factor) {
      term->next = (struct declared_term *)alias->terms;
      alias->terms = term;
    }
  }
  alias->offset_kind = parser_accept_word(p, "elements")
                           ? OpfxOffsetKindElements
                           : OpfxOffsetKindBytes;
  return true;
}

bool parse_view(struct clauses *c, int variant) {
  struct parser *p = c->p;
  struct declared_alias alias = {.kind = OpfxAliasKindView};
  if (!parse_base(p, &alias, VIEW_HINT))
    return false;
  if (!at_summand(p) && p->lexer.token.kind != '[')
    return add_alias(c, alias);
  if (alias.source.kind != SUBJECT_SLOT)
    return source_mistake(p->source, p->lexer.token.text,
                          "a view of a symbol has no offset\nremove it; the "
                          "offset is then unknown");
  alias.offset_kind = OpfxOffsetKindSubscripts;
  return (parser_accept(p, '[') ? parse_terms(p, ']', &alias.terms, OFFSET_HINT)
                                : parse_sum(p, &alias)) &&
         add_alias(c, alias);
}

bool parse_window(struct clauses *c, int variant) {
  static const char *const words[][2] = {
      {"at", "'at'"}, {"size", "'size'"}, {"by", "'by'"}};
  struct parser *p = c->p;
  struct declared_alias alias = {.kind = OpfxAliasKindView,
                                 .offset_kind = OpfxOffsetKindWindow};
  if (!parse_base(p, &alias, WINDOW_HINT))
    return false;
  if (alias.source.kind != SUBJECT_SLOT)
    return source_mistake(p->source, c->keyword,
                          "a window is on an operand\n" WINDOW_HINT);
  struct declared_term *terms[3];
  for (size_t i = 0; i < 3; i++) {
    if (!parser_accept_word(p, words[i][0]))
      return parser_expected(p, words[i][1], WINDOW_HINT);
    if (!(terms[i] = parse_term(p, WINDOW_HINT)))
      return false;
  }
  terms[0]->next = terms[1];
  terms[1]->next = terms[2];
  alias.terms = terms[0];
  return add_alias(c, alias);
}

bool parse_operand_use(struct clauses *c, int kind) {
  const struct label *label =
      parse_operand(c->p, NULL,
                    kind == OpfxAliasKindCapture ? "write 'captures OPERAND'"
                                                 : "write 'inspects OPERAND'");
  return label &&
         add_alias(c, (struct declared_alias){.kind = (OpfxAliasKind)kind,
                                              .source = label_subject(label)});
}

bool parse_result_fact(struct clauses *c, int kind) {
  struct parser *p = c->p;
  if (kind == OpfxAliasKindNoalias && p->lexer.token.kind == TOKEN_ATTRIBUTE) {
    if (!(c->line->topics & TOPIC_FUNCTION))
      return source_mistake(
          p->source, c->keyword,
          "'noalias .attr' needs 'function' before it\nit names the attribute "
          "that marks such a parameter; for a result, write 'noalias r'");
    if (!structure_of(c))
      return false;
    if (c->line->structure->noalias.data)
      return source_mistake(p->source, c->keyword,
                            "'noalias .attr' is given twice\none attribute "
                            "marks such a parameter; keep one");
    return parser_name(p, lexer_take(&p->lexer), &c->line->structure->noalias);
  }
  const struct label *label = parse_result(p, kind == OpfxAliasKindNoalias
                                                  ? "write 'noalias RESULT'"
                                                  : "write 'distinct RESULTS'");
  c->line->topics |= TOPIC_VALUES;
  return label &&
         add_alias(c, (struct declared_alias){.kind = (OpfxAliasKind)kind,
                                              .result = label->slot});
}

bool parse_holds(struct clauses *c, int variant) {
  struct parser *p = c->p;
  struct declared_alias alias = {.kind = OpfxAliasKindHolds,
                                 .source.kind = SUBJECT_ATTRIBUTE};
  if (p->lexer.token.kind != TOKEN_ATTRIBUTE)
    return parser_expected(p, "an attribute", HOLDS_HINT);
  if (c->line->topics & TOPIC_GLOBAL)
    return structure_of(c) &&
           parser_name(p, lexer_take(&p->lexer), &c->line->structure->type) &&
           (p->lexer.token.kind != '[' ||
            source_mistake(p->source, p->lexer.token.text,
                           "a global holds one value\nremove the count"));
  const struct shape *results = &c->line->shapes[SIDE_RESULTS];
  if (results->slots != 1 || results->flexible)
    return source_mistake(p->source, c->keyword,
                          "'holds' needs 'global' before it, or a signature "
                          "with one result\n" HOLDS_HINT);
  c->line->topics |= TOPIC_VALUES;
  return parser_name(p, lexer_take(&p->lexer), &alias.source.attribute) &&
         (!parser_accept(p, '[') ||
          ((alias.terms = parse_term(p, HOLDS_HINT)) &&
           (parser_accept(p, ']') || parser_expected(p, "']'", HOLDS_HINT)))) &&
         add_alias(c, alias);
}
