// The clauses after a line's colon: the table of them, and which go together.

#include "providers/declare/clauses.h"

#include "mlir-c/Opfx/Function.h"

/// Sets of clauses, as far as contradictions go.
enum clause_group {
  GROUP_NONE,
  GROUP_UNKNOWN,
  GROUP_NATIVE,
  GROUP_EFFECT,
  GROUP_ACCESS,
  GROUP_SYNC,
  /// Says something that `unknown` denies, and nothing else does.
  GROUP_CLAIM,
  GROUP_ROLE,
  GROUP_DESTINATION,
  GROUP_ARITHMETIC,
  GROUP_FREE,
  GROUP_COUNT,
};

/// The line must speak of one of these topics.
struct need {
  uint32_t topics;
  const char *words;
};

struct clause {
  const char *keyword;
  enum clause_group group;
  uint32_t topics, traits, flags;
  /// May be null.
  bool (*parse)(struct clauses *c, int variant);
  int variant;
  const struct need *need;
  /// A second one on a line would replace the first.
  bool is_single;
};

const void *keep_items(struct parser *p, const void *items, size_t count,
                       size_t size) {
  void *copy = parser_alloc(p, count, size);
  return copy && count ? memcpy(copy, items, count * size) : copy;
}

bool parse_symbolic(struct parser *p, struct subject *subject) {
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

bool parse_slot_list(struct clauses *c, const char *label_hint,
                     const char *hint) {
  struct parser *p = c->p;
  c->slots.count = 0;
  while (!parser_accept(p, ']')) {
    const struct label *label = parse_operand(p, NULL, label_hint);
    if (!label)
      return false;
    if (!VECTOR_PUSH(&c->slots, label->slot))
      return source_out_of_memory(p->source);
    if (p->lexer.token.kind != ']' && !parser_accept(p, ','))
      return parser_expected(p, "',' or ']'", hint);
  }
  return true;
}

static const struct need an_access = {TOPIC_ELEMENT, "a 'load' or a 'store'"},
                         a_view = {TOPIC_VIEW, "a 'view'"},
                         a_loop = {TOPIC_LOOP, "'loop'"},
                         a_branch = {TOPIC_BRANCH, "'branch' or 'once'"},
                         a_function = {TOPIC_FUNCTION, "'function'"},
                         a_global = {TOPIC_GLOBAL, "'global'"},
                         a_symbol = {TOPIC_FUNCTION | TOPIC_GLOBAL,
                                     "'function' or 'global'"},
                         a_callee = {TOPIC_FUNCTION | TOPIC_CALL,
                                     "'function' or 'call'"},
                         arithmetic = {TOPIC_ARITHMETIC, "'computes'"};

enum {
  NO_WRITES = OpfxPromiseNoArgumentWrites | OpfxPromiseNoOtherWrites |
              OpfxPromiseNoStateWrites,
  NO_READS = OpfxPromiseNoArgumentReads | OpfxPromiseNoOtherReads |
             OpfxPromiseNoStateReads,
  ARGUMENTS_ONLY = (NO_READS | NO_WRITES) &
                   ~(OpfxPromiseNoArgumentReads | OpfxPromiseNoArgumentWrites),
  EXACT = TOPIC_EFFECTS | TOPIC_ACCESS,
  ELEMENT = EXACT | TOPIC_ELEMENT,
  DEFINITION = OpfxTraitIsolated | OpfxTraitSymbol,
};

// clang-format off
static const struct clause known_clauses[] = {
    {"none", GROUP_NONE, TOPIC_EFFECTS},
    {"pure", GROUP_NONE, TOPIC_EFFECTS | TOPIC_SPECULATABLE},
    {"unknown", GROUP_UNKNOWN, TOPIC_EFFECTS | TOPIC_UNKNOWN},
    {"speculatable", GROUP_CLAIM, TOPIC_SPECULATABLE},
    {"traps", GROUP_FREE, TOPIC_TRAPS},
    {"native", GROUP_NATIVE, TOPIC_NATIVE},
    {"override", GROUP_FREE, TOPIC_OVERRIDE},

    {"read", GROUP_EFFECT, TOPIC_EFFECTS, .parse = parse_effect, EFFECT_READ},
    {"write", GROUP_EFFECT, TOPIC_EFFECTS, .parse = parse_effect, EFFECT_WRITE},
    {"allocate", GROUP_EFFECT, TOPIC_EFFECTS, .parse = parse_effect, EFFECT_ALLOCATE},
    {"free", GROUP_EFFECT, TOPIC_EFFECTS, .parse = parse_effect, EFFECT_FREE},
    {"load", GROUP_ACCESS, ELEMENT, .parse = parse_access, OpfxAccessKindLoad},
    {"store", GROUP_ACCESS, ELEMENT, .parse = parse_access, OpfxAccessKindStore},
    {"overwrite", GROUP_ACCESS, EXACT, .parse = parse_whole_access, OpfxAccessKindOverwrite},
    {"copy", GROUP_ACCESS, EXACT, .parse = parse_whole_access, OpfxAccessKindCopy},
    {"ignore", GROUP_FREE, .parse = parse_ignore},
    {"wide", GROUP_FREE, .flags = FLAG_WIDE, .need = &an_access},
    {"scattered", GROUP_FREE, .flags = FLAG_SCATTERED, .need = &an_access},

    {"view", GROUP_CLAIM, TOPIC_VIEW, .parse = parse_view},
    {"window", GROUP_CLAIM, TOPIC_VIEW, .parse = parse_window},
    {"inbounds", GROUP_FREE, .flags = FLAG_IN_BOUNDS, .need = &a_view},
    {"captures", GROUP_FREE, TOPIC_CAPTURES, .parse = parse_operand_use, OpfxAliasKindCapture},
    {"inspects", GROUP_CLAIM, TOPIC_VALUES, .parse = parse_operand_use, OpfxAliasKindInspect},
    {"noalias", GROUP_CLAIM, .parse = parse_result_fact, OpfxAliasKindNoalias},
    {"distinct", GROUP_CLAIM, .parse = parse_result_fact, OpfxAliasKindDistinct},
    {"holds", GROUP_CLAIM, .parse = parse_holds, .is_single = true},

    {"sync", GROUP_SYNC, TOPIC_SYNC, .parse = parse_sync, false},
    {"barrier", GROUP_SYNC, TOPIC_SYNC, .parse = parse_sync, true},
    {"convergent", GROUP_FREE, TOPIC_CONVERGENT},

    {"recursive", GROUP_CLAIM, .traits = OpfxTraitRecursive},
    {"loop", GROUP_ROLE, TOPIC_LOOP, OpfxTraitRecursive, .parse = parse_loop},
    {"carries", GROUP_FREE, .parse = parse_carries, .need = &a_loop, .is_single = true},
    {"unsigned", GROUP_FREE, .flags = FLAG_UNSIGNED, .need = &a_loop},
    {"parallel", GROUP_FREE, .flags = FLAG_PARALLEL, .need = &a_loop},
    {"branch", GROUP_ROLE, TOPIC_BRANCH, OpfxTraitRecursive, .parse = parse_branch},
    {"once", GROUP_ROLE, TOPIC_BRANCH, OpfxTraitRecursive, FLAG_EXHAUSTIVE},
    {"yields", GROUP_FREE, .parse = parse_yields, .need = &a_branch, .is_single = true},
    {"terminator", GROUP_FREE, .traits = OpfxTraitTerminator},
    {"exits", GROUP_DESTINATION, TOPIC_DESTINATION, OpfxTraitTerminator, .parse = parse_exits},
    {"jumps", GROUP_DESTINATION, TOPIC_DESTINATION, OpfxTraitTerminator, .parse = parse_jumps},

    {"function", GROUP_ROLE, TOPIC_FUNCTION, DEFINITION},
    {"call", GROUP_ROLE, TOPIC_CALL, .parse = parse_call},
    {"global", GROUP_ROLE, TOPIC_GLOBAL, DEFINITION},
    {"weak", GROUP_FREE, .flags = FLAG_WEAK, .need = &a_function},
    {"private", GROUP_FREE, .flags = FLAG_PRIVATE, .need = &a_symbol},
    {"constant", GROUP_FREE, .flags = FLAG_CONSTANT, .need = &a_global},
    {"external", GROUP_FREE, .flags = FLAG_EXTERNAL, .need = &a_global},
    {"no_writes", GROUP_FREE, .flags = NO_WRITES, .need = &a_callee},
    {"no_reads", GROUP_FREE, .flags = NO_READS, .need = &a_callee},
    {"arguments_only", GROUP_FREE, .flags = ARGUMENTS_ONLY, .need = &a_callee},
    {"returns", GROUP_FREE, .flags = OpfxPromiseReturns, .need = &a_callee},
    {"returns_new", GROUP_FREE, .flags = OpfxPromiseReturnsNew, .need = &a_callee},
    {"returns_twice", GROUP_FREE, .flags = FLAG_RETURNS_TWICE, .need = &a_callee},

    {"computes", GROUP_ARITHMETIC, TOPIC_ARITHMETIC, .parse = parse_computes},
    {"nsw", GROUP_FREE, .flags = FLAG_NSW, .need = &arithmetic},
    {"nuw", GROUP_FREE, .flags = FLAG_NUW, .need = &arithmetic},

    {"finite", GROUP_FREE, TOPIC_FINITE, .flags = FLAG_FINITE},
    {"sealed", GROUP_FREE, TOPIC_SEALED, .flags = FLAG_SEALED},
    {"per_thread", GROUP_FREE, TOPIC_PER_THREAD, .flags = FLAG_PER_THREAD},
    {"kernel", GROUP_FREE, TOPIC_KERNEL, .flags = FLAG_KERNEL},
    {"dynamic", GROUP_FREE, TOPIC_DYNAMIC, .parse = parse_constraint, false, .is_single = true},
    {"positive", GROUP_FREE, TOPIC_POSITIVE, .parse = parse_constraint, true, .is_single = true},

    {"isolated", GROUP_FREE, .traits = OpfxTraitIsolated},
    {"graph", GROUP_FREE, .traits = OpfxTraitGraph},
    {"no_terminator", GROUP_FREE, .traits = OpfxTraitNoTerminator},
    {"symbol", GROUP_FREE, .traits = OpfxTraitSymbol},
    {"symbol_table", GROUP_FREE, .traits = OpfxTraitSymbolTable},
    {"commutative", GROUP_FREE, .traits = OpfxTraitCommutative},
    {"affine_scope", GROUP_FREE, .traits = OpfxTraitAffineScope},
};
// clang-format on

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

const char *keyword_of_topics(uint32_t topics) {
  size_t i = 0;
  while (i + 1 < CLAUSE_COUNT && !(known_clauses[i].topics & topics))
    i++;
  return known_clauses[i].keyword;
}

static bool unknown_clause(struct parser *p, MlirStringRef word) {
  struct nearest nearest = {.word = word}, stem = nearest;
  for (size_t i = 0; i < CLAUSE_COUNT; i++) {
    MlirStringRef keyword =
        mlirStringRefCreateFromCString(known_clauses[i].keyword);
    size_t common = word.length < keyword.length ? word.length : keyword.length;
    if (common >= 4 && !memcmp(word.data, keyword.data, common))
      nearest_offer(&stem, keyword);
    nearest_offer(&nearest, keyword);
  }
  // A stem or an ending, as in `alloc` and `readonly`, beats two typing slips.
  if (stem.best.data && nearest.distance > 1)
    nearest = (struct nearest){word, stem.best, 0};
  if (find_label(p, word) || find_own_resource(p, word))
    return source_mistake(p->source, word,
                          "unknown clause '%.*s'\neach target needs its own "
                          "clause, as in 'read a, read b'",
                          WORD_ARG(word));
  return source_mistake(
      p->source, word,
      // Among so many short keywords, some are near any word.
      nearest_is_close(&nearest) && (nearest.distance < 2 ||
                                     (*word.data | 0x20) == *nearest.best.data)
          ? "unknown clause '%.*s'\ndid you mean '%.*s'?"
          : "unknown clause '%.*s'\nthe nearest clause is '%.*s'",
      WORD_ARG(word), STR_ARG(nearest.best));
}

/// Why a clause of group `a` rules out one of group `b`; null if it does not.
static const char *exclusion(enum clause_group a, enum clause_group b) {
  static const char *const only_one[GROUP_COUNT] = {
      [GROUP_ACCESS] = ("an op has one exact access at most; describe the rest "
                        "with 'read' and 'write'"),
      [GROUP_SYNC] = "an op has one range of scopes; keep one",
      [GROUP_ROLE] = ("an op is one of a loop, a branch, a function, a global "
                      "and a call; keep one"),
      [GROUP_DESTINATION] = "a terminator goes one way; keep one",
      [GROUP_ARITHMETIC] = "an op computes one thing; keep one"};
  if (a == b)
    return only_one[a];
  if (a == GROUP_UNKNOWN && b != GROUP_FREE && b != GROUP_DESTINATION)
    return "'unknown' leaves the op undescribed, so remove one of the two";
  bool gives_effects = b == GROUP_EFFECT || b == GROUP_ACCESS;
  if (a == GROUP_NATIVE && (gives_effects || b == GROUP_NONE))
    return "'native' leaves the effects to MLIR, so remove one of the two";
  if (a == GROUP_NONE && (gives_effects || b == GROUP_SYNC))
    return "'pure' and 'none' say that the op has no effects, so remove one of "
           "the two";
  return NULL;
}

static const char *contradiction(enum clause_group a, enum clause_group b) {
  return exclusion(a, b) ? exclusion(a, b) : exclusion(b, a);
}

/// Adds a clause's flags to the line, under the condition after `if` if there
/// is one.
static bool add_flags(struct clauses *c, const struct clause *clause) {
  struct parser *p = c->p;
  if (clause->traits || !parser_accept_word(p, "if")) {
    c->line->flags |= clause->flags;
    return true;
  }
  struct conditional_flags *some = PARSER_NEW(p, struct conditional_flags);
  if (!some || !(some->condition = parse_condition(p)))
    return false;
  some->flags = clause->flags;
  some->next = c->line->conditional_flags;
  c->line->conditional_flags = some;
  return true;
}

/// The clauses of one line, by what they are checked for.
struct clause_checks {
  /// The first clause of each group, in the source.
  MlirStringRef first[GROUP_COUNT];
  /// Where each row of the table was last used; its data is null if it was not.
  MlirStringRef used[CLAUSE_COUNT];
};

static bool parse_clause(struct clauses *c, struct clause_checks *checks) {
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
    if (!checks->first[group].data)
      continue;
    const char *why = contradiction((enum clause_group)group, clause->group);
    if (why)
      ok = source_mistake(p->source, token.text,
                          "'%.*s' contradicts '%.*s'\n%s", STR_ARG(token.text),
                          STR_ARG(checks->first[group]), why);
  }
  if (!checks->first[clause->group].data)
    checks->first[clause->group] = token.text;
  if (((c->line->topics | clause->topics) &
       (TOPIC_TRAPS | TOPIC_SPECULATABLE)) ==
          (TOPIC_TRAPS | TOPIC_SPECULATABLE) &&
      (clause->topics & (TOPIC_TRAPS | TOPIC_SPECULATABLE)))
    ok = source_mistake(p->source, token.text,
                        "an op that 'traps' is not speculatable\nremove one of "
                        "the two; 'pure' is 'none, speculatable'");
  if (ok && clause->is_single && checks->used[clause - known_clauses].data)
    return source_mistake(p->source, token.text,
                          "'%s' is given twice\nkeep one; a label such as "
                          "'x...' stands for several values",
                          clause->keyword);
  c->line->topics |= clause->topics;
  c->line->traits |= clause->traits;
  c->keyword = checks->used[clause - known_clauses] = token.text;
  if ((clause->parse && !clause->parse(c, clause->variant)) ||
      (clause->flags && !add_flags(c, clause)))
    return false;
  struct token next = p->lexer.token;
  if (next.kind == ',' || next.kind == TOKEN_END)
    return ok;
  return parser_expected(
      p, "',' or the end of the line",
      next.kind == '[' && clause->group == GROUP_EFFECT
          ? "for one element, write 'load' or 'store'"
      : token_is(next, "if") || token_is(next, "when")
          ? "for this clause, put 'when CONDITION' before the colon, and give "
            "the other ops a line of their own"
          : "put a comma between clauses");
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

static bool check_needs(struct parser *p, const struct clause_checks *checks) {
  bool ok = true;
  for (size_t i = 0; i < CLAUSE_COUNT; i++) {
    const struct need *need = known_clauses[i].need;
    if (checks->used[i].data && need && !(p->line->topics & need->topics))
      ok = source_mistake(p->source, checks->used[i],
                          "'%s' needs %s\nadd that clause, or remove this one",
                          known_clauses[i].keyword, need->words);
  }
  return ok;
}

static bool keep_ignored(struct clauses *c) {
  struct line *line = c->line;
  if (!(line->topics & (TOPIC_ACCESS | TOPIC_VIEW)))
    return source_mistake(c->p->source, c->ignore_at,
                          "'ignore' needs a 'load', a 'store' or a 'view'\n"
                          "only those have an address to leave attributes out "
                          "of");
  line->ignored_count = (uint32_t)c->ignored.count;
  line->ignored = keep_items(c->p, c->ignored.items, c->ignored.count,
                             sizeof(MlirStringRef));
  return line->ignored != NULL;
}

bool parse_clauses(struct parser *p) {
  uint32_t slots[8];
  MlirStringRef ignored[4];
  struct clauses c = {.p = p,
                      .line = p->line,
                      .next_effect = &p->line->effects,
                      .next_alias = &p->line->aliases,
                      .slots = VECTOR_IN(slots),
                      .ignored = VECTOR_IN(ignored)};
  struct clause_checks checks = {0};
  bool ok = true;
  do {
    struct lexer start = p->lexer;
    if (!parse_clause(&c, &checks)) {
      ok = false;
      p->lexer = start;
      skip_clause(&p->lexer);
    }
  } while (parser_accept(p, ',') && !source_is_hopeless(p->source));
  ok = ok && check_needs(p, &checks) && (!c.ignored.count || keep_ignored(&c));
  VECTOR_FREE(&c.slots);
  VECTOR_FREE(&c.ignored);
  return ok;
}
