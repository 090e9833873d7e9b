// The clauses about effects, exact accesses and synchronisation.

#include "providers/declare/clauses.h"

#define ACCESS_HINT                                                            \
  "write 'load mem[i, j]' or 'store mem[i, j] = value'; 'p[]' has no indices"
#define WHOLE_HINT                                                             \
  "write 'overwrite mem' or 'copy src to dst', then 'for LENGTH' if it "       \
  "covers only so many bytes"
#define SCOPES "thread, subgroup, workgroup, cluster, device and system"

static bool add_effect(struct clauses *c, struct declared_effect effect) {
  struct declared_effect *copy = PARSER_NEW(c->p, struct declared_effect);
  if (!copy)
    return false;
  *copy = effect;
  *c->next_effect = copy;
  c->next_effect = &copy->next;
  return true;
}

/// Parses `in RESOURCE`, if it comes next.
static bool parse_place(struct parser *p, struct declared_effect *effect) {
  effect->resource = p->default_resource;
  if (!parser_accept_word(p, "in"))
    return true;
  MlirStringRef name = p->lexer.token.text;
  struct resource_use use;
  if (!parser_accept(p, TOKEN_WORD))
    return parser_expected(p, "a resource", "write 'read p in RESOURCE'");
  if (!find_resource(p, name, &use))
    return unknown_resource(p, name);
  effect->resource = use.cell;
  return use.addressable || effect->target.kind != SUBJECT_SLOT ||
         source_mistake(p->source, name,
                        "'%.*s' is state, which no value points into\n"
                        "define it with 'resource', or make it the target",
                        WORD_ARG(name));
}

/// A label or a resource may be called `in` too, as in `read in in global`.
static bool at_place(struct parser *p) {
  struct token token = p->lexer.token;
  struct resource_use use;
  if (!token_is(token, "in"))
    return false;
  if (lexer_peek(p->lexer, 1).kind == TOKEN_WORD)
    return lexer_peek(p->lexer, 2).kind != TOKEN_WORD;
  return !find_label(p, token.text) && !find_resource(p, token.text, &use);
}

bool parse_effect(struct clauses *c, int kind) {
  struct parser *p = c->p;
  struct declared_effect effect = {.kind = (enum effect_kind)kind};
  if (p->lexer.token.kind != TOKEN_WORD || at_place(p))
    return parse_symbolic(p, &effect.target) && parse_place(p, &effect) &&
           add_effect(c, effect);

  if (find_label(p, p->lexer.token.text)) {
    effect.target = label_subject(parse_label(p, ""));
    return parse_place(p, &effect) && add_effect(c, effect);
  }
  MlirStringRef name = lexer_take(&p->lexer).text;
  struct resource_use use;
  if (!find_resource(p, name, &use))
    return unknown_label(p, name, true);
  if (token_is(p->lexer.token, "in"))
    return source_mistake(p->source, p->lexer.token.text,
                          "'%.*s' is a resource itself, so it takes no 'in'\n"
                          "give its parent where it is defined",
                          WORD_ARG(name));
  effect.resource = use.cell;
  return add_effect(c, effect);
}

static struct declared_access *new_access(struct parser *p, int kind) {
  struct declared_access *access = PARSER_NEW(p, struct declared_access);
  if (access)
    *access = (struct declared_access){.kind = (OpfxAccessKind)kind,
                                       .value = NO_LABEL,
                                       .mask = NO_LABEL,
                                       .fallback = NO_LABEL,
                                       .length = NO_LABEL};
  return access;
}

/// Parses `keyword` and an operand, if they come next.
static bool parse_optional(struct parser *p, const char *keyword,
                           uint32_t *slot, const char *hint) {
  if (!parser_accept_word(p, keyword))
    return true;
  MlirStringRef at = p->lexer.token.text;
  const struct label *label = parse_operand(p, NULL, hint);
  if (!label)
    return false;
  *slot = label->slot;
  return label->arity != ARITY_ANY ||
         source_mistake(p->source, at,
                        "'%.*s' is variadic, but '%s' takes one operand\nif it "
                        "is optional, write '%.*s?' in the signature",
                        WORD_ARG(at), keyword, WORD_ARG(at));
}

static bool parse_indices(struct clauses *c, struct declared_access *access) {
  struct parser *p = c->p;
  if (!parser_accept(p, '['))
    return parser_expected(p, "'['", ACCESS_HINT);
  if (p->lexer.token.kind != TOKEN_ATTRIBUTE)
    return parse_slot_list(
        c, "the indices are operands; label many of them as 'idx...'",
        ACCESS_HINT);
  const char *hint =
      "for an affine map of the indices, write 'load mem[.map(idx)]'";
  const struct declared_term *term = parse_term(p, hint);
  if (!term || term->slot == NO_LABEL || term->factor != 1 ||
      !parser_accept(p, ']'))
    return term &&
           parser_expected(p, term->slot == NO_LABEL ? "'('" : "']'", hint);
  access->map = term->attribute;
  c->slots.count = 0;
  return VECTOR_PUSH(&c->slots, term->slot) || source_out_of_memory(p->source);
}

/// The effect stands on its own, so that detaching the access cannot leave an
/// op with no effects.
static bool add_access(struct clauses *c, struct declared_access *access,
                       const struct label *memory) {
  struct declared_effect effect = {
      .kind = access->kind == OpfxAccessKindLoad ? EFFECT_READ : EFFECT_WRITE,
      .target = label_subject(memory)};
  if (!parse_place(c->p, &effect))
    return false;
  access->memory = memory->slot;
  access->resource = effect.resource;
  c->line->access = access;
  return add_effect(c, effect);
}

bool parse_access(struct clauses *c, int kind) {
  struct parser *p = c->p;
  struct declared_access *access = new_access(p, kind);
  const struct label *memory =
      access ? parse_operand(p, "the memory of an access", ACCESS_HINT) : NULL;
  if (!memory || !parse_indices(c, access))
    return false;
  access->index_count = (uint32_t)c->slots.count;
  access->indices =
      keep_items(p, c->slots.items, c->slots.count, sizeof(uint32_t));
  if (kind == OpfxAccessKindStore) {
    if (!parser_accept(p, '='))
      return parser_expected(p, "'='", ACCESS_HINT);
    const struct label *value =
        parse_operand(p, "the value of a store", ACCESS_HINT);
    if (!value)
      return false;
    access->value = value->slot;
  } else if (!may_have_one_result(c->line)) {
    return source_mistake(
        p->source, c->keyword,
        "a 'load' has one result, but this op has not\nuse 'read %.*s' instead",
        WORD_ARG(memory->name));
  }
  const char *hint =
      "write 'load p[] if mask else other' or 'store p[] = v if mask'";
  if (token_is(p->lexer.token, "else"))
    return parser_expected(p, "'if' and the mask", hint);
  return access->indices && parse_optional(p, "if", &access->mask, hint) &&
         (kind == OpfxAccessKindStore ||
          parse_optional(p, "else", &access->fallback, hint)) &&
         add_access(c, access, memory);
}

bool parse_whole_access(struct clauses *c, int kind) {
  struct parser *p = c->p;
  struct declared_access *access = new_access(p, kind);
  const struct label *memory =
                         access ? parse_operand(p, "a whole buffer", WHOLE_HINT)
                                : NULL,
                     *source = memory;
  if (memory && kind == OpfxAccessKindCopy) {
    access->value = source->slot;
    if (!parser_accept_word(p, "to"))
      return parser_expected(p, "'to'", WHOLE_HINT);
    memory = parse_operand(p, "a whole buffer", WHOLE_HINT);
  }
  return memory && parse_optional(p, "for", &access->length, WHOLE_HINT) &&
         add_access(c, access, memory) &&
         (kind != OpfxAccessKindCopy ||
          add_effect(c,
                     (struct declared_effect){.kind = EFFECT_READ,
                                              .target = label_subject(source),
                                              .resource = access->resource}));
}

bool parse_ignore(struct clauses *c, int variant) {
  struct parser *p = c->p;
  do {
    MlirStringRef name;
    c->ignore_at = p->lexer.token.text;
    if (p->lexer.token.kind != TOKEN_ATTRIBUTE)
      return parser_expected(p, "an attribute",
                             "write 'ignore .cache .volatile', with the dots");
    if (!parser_name(p, lexer_take(&p->lexer), &name))
      return false;
    if (!VECTOR_PUSH(&c->ignored, name))
      return source_out_of_memory(p->source);
    if (lexer_peek(p->lexer, 1).kind == TOKEN_ATTRIBUTE)
      parser_accept(p, ',');
  } while (p->lexer.token.kind == TOKEN_ATTRIBUTE);
  return true;
}

static bool parse_scope(struct parser *p, OpfxSyncScope *scope) {
  static const struct {
    const char *name;
    OpfxSyncScope scope;
  } scopes[] = {{"thread", OpfxSyncScopeThread},
                {"subgroup", OpfxSyncScopeSubgroup},
                {"workgroup", OpfxSyncScopeWorkgroup},
                {"cluster", OpfxSyncScopeCluster},
                {"device", OpfxSyncScopeDevice},
                {"system", OpfxSyncScopeSystem}};
  struct token token = p->lexer.token;
  if (!parser_accept(p, TOKEN_WORD))
    return parser_expected(p, "a scope", "the scopes are " SCOPES);
  struct nearest nearest = {.word = token.text};
  for (size_t i = 0; i < sizeof scopes / sizeof *scopes; i++) {
    *scope = scopes[i].scope;
    if (token_is(token, scopes[i].name))
      return true;
  }
  for (size_t i = 0; i < sizeof scopes / sizeof *scopes; i++)
    nearest_offer(&nearest, mlirStringRefCreateFromCString(scopes[i].name));
  if (nearest_is_close(&nearest))
    return source_mistake(p->source, token.text,
                          "unknown scope '%.*s'\ndid you mean '%.*s'?",
                          WORD_ARG(token.text), STR_ARG(nearest.best));
  return source_mistake(p->source, token.text,
                        "unknown scope '%.*s'\nthe scopes are " SCOPES,
                        WORD_ARG(token.text));
}

bool parse_sync(struct clauses *c, int is_barrier) {
  struct parser *p = c->p;
  struct line *line = c->line;
  MlirStringRef min = p->lexer.token.text;
  if (!parse_scope(p, &line->max_scope))
    return false;
  line->barrier = is_barrier;
  line->min_scope = is_barrier ? line->max_scope : OpfxSyncScopeThread;
  if (is_barrier && parser_accept_word(p, "in")) {
    line->spaces_in_attribute = p->lexer.token.kind == TOKEN_ATTRIBUTE;
    if (!line->spaces_in_attribute && p->lexer.token.kind != TOKEN_STRING)
      return parser_expected(p, "memory spaces",
                             "write 'barrier workgroup in .attr', or one space "
                             "in quotes: in \"#my.space<shared>\"");
    return parser_name(p, lexer_take(&p->lexer), &line->spaces);
  }
  if (p->lexer.token.kind != TOKEN_RANGE)
    return true;
  if (is_barrier)
    return parser_expected(p, "one scope only",
                           "an op with a range of scopes is 'sync MIN..MAX'");
  lexer_take(&p->lexer);
  line->min_scope = line->max_scope;
  MlirStringRef max = p->lexer.token.text;
  return parse_scope(p, &line->max_scope) &&
         (line->min_scope <= line->max_scope ||
          source_mistake(p->source, parser_since(p, min),
                         "the minimum scope '%.*s' is above the maximum "
                         "'%.*s'\nthe narrower comes first: 'sync %.*s..%.*s'",
                         STR_ARG(min), STR_ARG(max), STR_ARG(max),
                         STR_ARG(min)));
}
