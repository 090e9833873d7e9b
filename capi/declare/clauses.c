// The clauses after a line's colon.

#include "declare/parser.h"

#define ACCESS_HINT                                                            \
  "write 'load mem[i, j]' or 'store mem[i, j] = value'; 'p[]' has no indices"
#define VIEW_HINT "write 'view RESULT of X', X an operand, @symbol or .attr"
#define SCOPES "thread, subgroup, workgroup, cluster, device and system"

/// Sets of clauses, as far as contradictions go.
enum group {
  GROUP_NONE,
  GROUP_UNKNOWN,
  GROUP_EFFECT,
  GROUP_ACCESS,
  GROUP_SYNC,
  /// Says something that `unknown` denies, and nothing else does.
  GROUP_CLAIM,
  GROUP_FREE,
  GROUP_COUNT,
};

/// The clauses of one line, so far.
struct clauses {
  struct parser *p;
  struct line *line;
  /// The first clause of each group, in the source.
  MlirStringRef first[GROUP_COUNT];
  struct declared_effect **next_effect;
  struct declared_alias **next_alias;
  VECTOR(uint32_t) indices;
  VECTOR(MlirStringRef) ignored;
  MlirStringRef ignore_at;
};

struct clause {
  const char *keyword;
  enum group group;
  uint32_t topics, traits;
  /// Parses what follows the keyword, and is given `variant`. May be null.
  bool (*parse)(struct clauses *c, int variant);
  int variant;
};

static const void *keep(struct parser *p, const void *items, size_t count,
                        size_t size) {
  void *copy = parser_alloc(p, count, size);
  return copy && count ? memcpy(copy, items, count * size) : copy;
}

//===----------------------------------------------------------------------===//
// Effects and exact accesses
//===----------------------------------------------------------------------===//

static bool add_effect(struct clauses *c, struct declared_effect effect) {
  struct declared_effect *copy = PARSER_NEW(c->p, struct declared_effect);
  if (!copy)
    return false;
  *copy = effect;
  *c->next_effect = copy;
  c->next_effect = &copy->next;
  return true;
}

/// Parses `@symbol` or `.attr`, if one comes next.
static bool parse_symbolic(struct parser *p, struct subject *subject) {
  if (p->lexer.token.kind == TOKEN_SYMBOL) {
    subject->kind = SUBJECT_SYMBOL;
    return parse_symbol(p, &subject->symbol);
  }
  if (p->lexer.token.kind == TOKEN_ATTRIBUTE) {
    subject->kind = SUBJECT_ATTRIBUTE;
    return parser_name(p, lexer_take(&p->lexer), &subject->attribute);
  }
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

static bool parse_effect(struct clauses *c, int kind) {
  struct parser *p = c->p;
  struct declared_effect effect = {.kind = (enum effect_kind)kind};
  if (p->lexer.token.kind != TOKEN_WORD || at_place(p))
    return parse_symbolic(p, &effect.target) && parse_place(p, &effect) &&
           add_effect(c, effect);

  MlirStringRef name = lexer_take(&p->lexer).text;
  const struct label *label = find_label(p, name);
  if (label) {
    effect.target = label_subject(label);
    return parse_place(p, &effect) && add_effect(c, effect);
  }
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

/// Parses the label of an operand; null after a mistake. If `single` names a
/// role, that needs exactly one value.
static const struct label *parse_operand(struct parser *p, const char *single,
                                         const char *hint) {
  MlirStringRef at = p->lexer.token.text;
  const struct label *label = parse_label(p, hint);
  if (label && label->side != SIDE_OPERANDS)
    source_mistake(p->source, at, "'%.*s' is a result, not an operand\n%s",
                   WORD_ARG(at), hint);
  else if (label && single && label->arity != ARITY_ONE)
    source_mistake(p->source, at,
                   "'%.*s' is optional or variadic, so it cannot be %s\n"
                   "use 'read' or 'write', which take any number of operands",
                   WORD_ARG(at), single);
  else
    return label;
  return NULL;
}

static bool parse_indices(struct clauses *c) {
  struct parser *p = c->p;
  c->indices.count = 0;
  if (!parser_accept(p, '['))
    return parser_expected(p, "'['", ACCESS_HINT);
  while (!parser_accept(p, ']')) {
    const struct label *index = parse_operand(
        p, NULL, "the indices are operands; label many of them as 'idx...'");
    if (!index)
      return false;
    if (!VECTOR_PUSH(&c->indices, index->slot))
      return source_out_of_memory(p->source);
    if (index->arity != ARITY_ONE)
      parser_accept(p, index->arity == ARITY_ANY ? TOKEN_ELLIPSIS : '?');
    if (p->lexer.token.kind != ']' && !parser_accept(p, ','))
      return parser_expected(p, "',' or ']'", ACCESS_HINT);
  }
  return true;
}

static bool parse_access(struct clauses *c, int kind) {
  struct parser *p = c->p;
  struct declared_access *access = PARSER_NEW(p, struct declared_access);
  const struct label *memory =
      access ? parse_operand(p, "the memory of an access", ACCESS_HINT) : NULL;
  if (!memory || !parse_indices(c))
    return false;
  access->is_store = kind == EFFECT_WRITE;
  access->memory = memory->slot;
  access->index_count = (uint32_t)c->indices.count;
  access->indices =
      keep(p, c->indices.items, c->indices.count, sizeof(uint32_t));

  const struct shape *results = &c->line->shapes[SIDE_RESULTS];
  if (access->is_store) {
    if (!parser_accept(p, '='))
      return parser_expected(p, "'='", ACCESS_HINT);
    const struct label *value =
        parse_operand(p, "the value of a store", ACCESS_HINT);
    if (!value)
      return false;
    access->value = value->slot;
  } else if (results->arities &&
             (!results->slots || results->slots - results->flexible > 1)) {
    return source_mistake(p->source, c->first[GROUP_ACCESS],
                          "a 'load' has one result, but this op has not\n"
                          "use 'read %.*s' instead",
                          WORD_ARG(memory->name));
  }

  // The effect stands on its own, so that detaching the access cannot leave an
  // op with no effects.
  struct declared_effect effect = {.kind = (enum effect_kind)kind,
                                   .target = label_subject(memory)};
  if (!access->indices || !parse_place(p, &effect))
    return false;
  access->resource = effect.resource;
  c->line->access = access;
  return add_effect(c, effect);
}

static bool parse_ignore(struct clauses *c, int variant) {
  (void)variant;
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

//===----------------------------------------------------------------------===//
// Aliasing and synchronisation
//===----------------------------------------------------------------------===//

static bool add_alias(struct clauses *c, struct declared_alias alias) {
  struct declared_alias *copy = PARSER_NEW(c->p, struct declared_alias);
  if (!copy)
    return false;
  *copy = alias;
  *c->next_alias = copy;
  c->next_alias = &copy->next;
  return true;
}

static bool parse_view(struct clauses *c, int variant) {
  (void)variant;
  struct parser *p = c->p;
  MlirStringRef at = p->lexer.token.text;
  struct label *result = parse_label(p, VIEW_HINT);
  if (!result)
    return false;
  if (result->side != SIDE_RESULTS)
    return source_mistake(p->source, at,
                          "'%.*s' is an operand, not a result\n" VIEW_HINT,
                          WORD_ARG(at));
  if (result->is_view)
    return source_mistake(p->source, at,
                          "'%.*s' is a view already\na view has one base; "
                          "without a 'view', a result may alias anything",
                          WORD_ARG(at));
  result->is_view = true;
  if (!parser_accept_word(p, "of"))
    return parser_expected(p, "'of'", VIEW_HINT);
  struct declared_alias alias = {.is_view = true, .result = result->slot};
  if (!parse_symbolic(p, &alias.source))
    return false;
  if (alias.source.kind == SUBJECT_NONE) {
    at = p->lexer.token.text;
    const struct label *base = parse_operand(p, NULL, VIEW_HINT);
    if (!base)
      return false;
    if (base->arity == ARITY_ANY)
      return source_mistake(p->source, at,
                            "'%.*s' is variadic, but a view has one base\n"
                            "give the base its own label, as in '(base, ...)'",
                            WORD_ARG(at));
    alias.source = label_subject(base);
  }
  return add_alias(c, alias);
}

static bool parse_captures(struct clauses *c, int variant) {
  (void)variant;
  const struct label *label =
      parse_operand(c->p, NULL, "write 'captures OPERAND'");
  return label &&
         add_alias(c, (struct declared_alias){.source = label_subject(label)});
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

static bool parse_sync(struct clauses *c, int is_barrier) {
  struct parser *p = c->p;
  struct line *line = c->line;
  MlirStringRef min = p->lexer.token.text;
  if (!parse_scope(p, &line->max_scope))
    return false;
  line->barrier = is_barrier;
  line->min_scope = is_barrier ? line->max_scope : OpfxSyncScopeThread;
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

//===----------------------------------------------------------------------===//
// The list of clauses
//===----------------------------------------------------------------------===//

static const struct clause known_clauses[] = {
    {"none", GROUP_NONE, TOPIC_EFFECTS, 0, NULL, 0},
    {"pure", GROUP_NONE, TOPIC_EFFECTS | TOPIC_SPECULATABLE, 0, NULL, 0},
    {"unknown", GROUP_UNKNOWN, TOPIC_EFFECTS | TOPIC_UNKNOWN, 0, NULL, 0},
    {"speculatable", GROUP_CLAIM, TOPIC_SPECULATABLE, 0, NULL, 0},
    {"read", GROUP_EFFECT, TOPIC_EFFECTS, 0, parse_effect, EFFECT_READ},
    {"write", GROUP_EFFECT, TOPIC_EFFECTS, 0, parse_effect, EFFECT_WRITE},
    {"allocate", GROUP_EFFECT, TOPIC_EFFECTS, 0, parse_effect, EFFECT_ALLOCATE},
    {"free", GROUP_EFFECT, TOPIC_EFFECTS, 0, parse_effect, EFFECT_FREE},
    {"load", GROUP_ACCESS, TOPIC_EFFECTS | TOPIC_ACCESS, 0, parse_access,
     EFFECT_READ},
    {"store", GROUP_ACCESS, TOPIC_EFFECTS | TOPIC_ACCESS, 0, parse_access,
     EFFECT_WRITE},
    {"ignore", GROUP_FREE, 0, 0, parse_ignore, 0},
    {"view", GROUP_CLAIM, TOPIC_VIEW, 0, parse_view, 0},
    {"captures", GROUP_FREE, TOPIC_CAPTURES, 0, parse_captures, 0},
    {"sync", GROUP_SYNC, TOPIC_SYNC, 0, parse_sync, false},
    {"barrier", GROUP_SYNC, TOPIC_SYNC, 0, parse_sync, true},
    {"convergent", GROUP_FREE, TOPIC_CONVERGENT, 0, NULL, 0},
    {"recursive", GROUP_CLAIM, 0, OpfxTraitRecursive, NULL, 0},
    {"override", GROUP_FREE, TOPIC_OVERRIDE, 0, NULL, 0},
    {"terminator", GROUP_FREE, 0, OpfxTraitTerminator, NULL, 0},
    {"isolated", GROUP_FREE, 0, OpfxTraitIsolated, NULL, 0},
    {"graph", GROUP_FREE, 0, OpfxTraitGraph, NULL, 0},
};
enum { CLAUSE_COUNT = sizeof known_clauses / sizeof *known_clauses };

static const struct clause *find_clause(struct token token) {
  for (size_t i = 0; i < CLAUSE_COUNT; i++)
    if (token_is(token, known_clauses[i].keyword))
      return &known_clauses[i];
  return NULL;
}

bool is_clause_keyword(struct token token) {
  return find_clause(token) != NULL;
}

static bool unknown_clause(struct parser *p, MlirStringRef word) {
  struct nearest nearest = {.word = word};
  for (size_t i = 0; i < CLAUSE_COUNT; i++) {
    MlirStringRef keyword =
        mlirStringRefCreateFromCString(known_clauses[i].keyword);
    // A stem or an ending, as in `alloc` and `readonly`, beats any typing slip.
    size_t common = word.length < keyword.length ? word.length : keyword.length;
    if (common >= 4 && !memcmp(word.data, keyword.data, common))
      nearest = (struct nearest){word, keyword, 0};
    nearest_offer(&nearest, keyword);
  }
  if (find_label(p, word) || find_own_resource(p, word))
    return source_mistake(p->source, word,
                          "unknown clause '%.*s'\neach target needs its own "
                          "clause, as in 'read a, read b'",
                          WORD_ARG(word));
  return source_mistake(
      p->source, word,
      nearest_is_close(&nearest)
          ? "unknown clause '%.*s'\ndid you mean '%.*s'?"
          : "unknown clause '%.*s'\nthe nearest clause is '%.*s'",
      WORD_ARG(word), STR_ARG(nearest.best));
}

/// Why clauses of the two groups cannot share a line; null if they can.
static const char *contradiction(enum group a, enum group b) {
  enum group low = a < b ? a : b, high = a < b ? b : a;
  if (low == high)
    return low == GROUP_ACCESS ? "an op has one exact access at most; describe "
                                 "the rest with 'read' and 'write'"
           : low == GROUP_SYNC ? "an op has one range of scopes; keep one"
                               : NULL;
  if ((low == GROUP_UNKNOWN || high == GROUP_UNKNOWN) && high != GROUP_FREE)
    return "'unknown' leaves the op undescribed, so remove one of the two";
  if (low == GROUP_NONE && high <= GROUP_SYNC)
    return "'pure' and 'none' say that the op has no effects, so remove one "
           "of the two";
  return NULL;
}

static bool parse_clause(struct clauses *c) {
  struct parser *p = c->p;
  struct token token = p->lexer.token;
  if (!parser_accept(p, TOKEN_WORD))
    return parser_expected(p, "a clause",
                           "write one such as 'pure', 'read x' or 'unknown'");
  const struct clause *clause = find_clause(token);
  if (!clause)
    return unknown_clause(p, token.text);

  bool ok = true;
  for (int group = 0; ok && group < GROUP_COUNT; group++) {
    const char *why = contradiction((enum group)group, clause->group);
    if (why && c->first[group].data)
      ok =
          source_mistake(p->source, token.text, "'%.*s' contradicts '%.*s'\n%s",
                         STR_ARG(token.text), STR_ARG(c->first[group]), why);
  }
  if (!c->first[clause->group].data)
    c->first[clause->group] = token.text;
  c->line->topics |= clause->topics;
  c->line->traits |= clause->traits;
  if (clause->parse && !clause->parse(c, clause->variant))
    return false;
  int next = p->lexer.token.kind;
  if (next != ',' && next != TOKEN_END)
    return parser_expected(p, "',' or the end of the line",
                           next == '[' ? "for one element, write 'load' or "
                                         "'store'"
                                       : "put a comma between clauses");
  return ok;
}

/// Moves from the start of a clause to the comma after it.
static void skip_clause(struct lexer *lexer) {
  size_t depth = 0;
  while (lexer->token.kind != TOKEN_END &&
         (depth || lexer->token.kind != ',')) {
    int kind = lexer_take(lexer).kind;
    if (kind == '[' || kind == '(')
      depth++;
    else if (depth && (kind == ']' || kind == ')'))
      depth--;
  }
}

static bool keep_ignored(struct clauses *c) {
  struct declared_access *access = c->line->access;
  if (!access)
    return source_mistake(c->p->source, c->ignore_at,
                          "'ignore' needs a 'load' or a 'store'\nonly an exact "
                          "access has an address to leave attributes out of");
  access->ignored_count = (uint32_t)c->ignored.count;
  access->ignored =
      keep(c->p, c->ignored.items, c->ignored.count, sizeof(MlirStringRef));
  return access->ignored != NULL;
}

bool parse_clauses(struct parser *p) {
  uint32_t indices[8];
  MlirStringRef ignored[4];
  struct clauses c = {.p = p,
                      .line = p->line,
                      .next_effect = &p->line->effects,
                      .next_alias = &p->line->aliases,
                      .indices = VECTOR_IN(indices),
                      .ignored = VECTOR_IN(ignored)};
  bool ok = true;
  do {
    struct lexer start = p->lexer;
    if (!parse_clause(&c)) {
      ok = false;
      p->lexer = start;
      skip_clause(&p->lexer);
    }
  } while (parser_accept(p, ',') && !source_is_hopeless(p->source));
  ok = ok && (!c.ignored.count || keep_ignored(&c));
  VECTOR_FREE(&c.indices);
  VECTOR_FREE(&c.ignored);
  return ok;
}
