// Which attributes and types of dialects need a stand-in, and writing it.
//
//   #ttg.slice<{dim = 1, parent = #mma}>     #tpu.memory_space<vmem>
//   #_<                           #mma >     #_.

#include "mlir/survey.h"

//===----------------------------------------------------------------------===//
// Stand-ins
//===----------------------------------------------------------------------===//

static struct stand_in *find_stand_in(const struct survey *s, const char *at) {
  TABLE_EACH (&s->stand_in_index, hash_pointer(at), i)
    if (s->stand_ins.items[i].text.data == at)
      return &s->stand_ins.items[i];
  return NULL;
}

/// Writes `sigil`, the dialect and `separator`, so that they end at `body`.
static void add_stand_in(struct survey *s, struct stand_in stand_in, char sigil,
                         char separator, const char *body) {
  char *copy = survey_edit(s, body - 3);
  if (!copy)
    return;
  copy[0] = sigil;
  copy[1] = STAND_IN_DIALECT[0];
  copy[2] = separator;
  stand_in.offset = (size_t)(body - s->text.data);
  survey_allocated(s, VECTOR_PUSH(&s->stand_ins, stand_in) &&
                          table_insert(&s->stand_in_index,
                                       hash_pointer(stand_in.text.data),
                                       (uint32_t)s->stand_ins.count - 1));
}

static void keep_as_stand_in(struct survey *s, struct stand_in stand_in,
                             char sigil) {
  const char *at = stand_in.text.data, *end = at + stand_in.text.length;
  for (size_t i = 0; i < stand_in.hole_count; i++) {
    MlirStringRef hole = s->holes.items[stand_in.first_hole + i];
    survey_blank(s, at, hole.data);
    at = hole.data + hole.length;
  }
  // A body's last character is its `>`.
  survey_blank(s, at, stand_in.hole_count ? end - 1 : end);
  add_stand_in(s, stand_in, sigil, stand_in.hole_count ? '<' : '.',
               stand_in.text.data + 3);
}

/// Writes the number over the blanks of a body: as a name, or between holes as
/// tabs. False if there are too few.
static bool write_number(char *body, const char *end, bool has_holes,
                         uint32_t number) {
  static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  uint32_t base = has_holes ? 2 : sizeof digits - 1;
  for (; number && body < end && (has_holes || *body == ' '); body++) {
    // A string in a hole is not opfx's to change.
    if (*body == '"')
      break;
    if (*body != ' ')
      continue;
    *body = (has_holes ? " \t" : digits)[number % base];
    number /= base;
  }
  return !number;
}

static bool is_kept_attribute(const struct survey *s,
                              const struct stand_in *one) {
  return !one->on_trial && s->edited[one->offset - 3] == '#';
}

/// Its place in the set, to which it is added if it is new.
static uint32_t place_in(struct survey *s, struct name_set *set,
                         MlirStringRef name) {
  uint32_t place = name_set_find(set, name);
  if (place != TABLE_NONE)
    return place;
  return survey_allocated(s, name_set_add(set, name)) ? set->names.count - 1
                                                      : 0;
}

/// Different texts whose stand-ins have one body are numbered from 0. The
/// lowest bit marks a layout, since the same text elsewhere is another
/// attribute.
void survey_number_stand_ins(struct survey *s) {
  size_t count = s->stand_ins.count;
  struct name_set texts = {0}, bodies = {0};
  // By text, one more than its number; by body, how many texts have it.
  uint32_t *numbers = mem_calloc(2 * count + 1, sizeof *numbers);
  for (size_t i = 0; survey_allocated(s, numbers) && !s->fault && i < count;
       i++) {
    const struct stand_in *one = &s->stand_ins.items[i];
    if (!is_kept_attribute(s, one))
      continue;
    MlirStringRef body = {s->edited + one->offset,
                          one->hole_count ? one->text.length - 3 : 0};
    uint32_t *number = &numbers[place_in(s, &texts, one->text)];
    if (!*number)
      *number = ++numbers[count + place_in(s, &bodies, body)];
  }
  for (size_t i = 0; numbers && !s->fault && i < count; i++) {
    const struct stand_in *one = &s->stand_ins.items[i];
    char *body = s->edited + one->offset;
    if (is_kept_attribute(s, one) &&
        !write_number(body, body - 3 + one->text.length, one->hole_count,
                      2 * (numbers[name_set_find(&texts, one->text)] - 1) +
                          (one->role == ROLE_LAYOUT)))
      survey_fail(s, one->text.data,
                  "this version of MLIR cannot keep so short an attribute "
                  "apart from the others");
  }
  mem_free(numbers);
  name_set_free(&texts);
  name_set_free(&bodies);
}

static MlirStringRef dialect_of(struct ir_token symbol) {
  const char *dot =
      memchr(symbol.begin, '.', (size_t)(symbol.end - symbol.begin));
  return ir_span(symbol.begin + 1, dot ? dot : symbol.end);
}

static void put_on_trial(struct survey *s, struct ir_token symbol,
                         struct stand_in stand_in) {
  MlirStringRef dialect = dialect_of(symbol);
  const char *separator = dialect.data + dialect.length;
  survey_blank(s, symbol.begin, separator);
  stand_in.on_trial = s->has_trials = true;
  add_stand_in(s, stand_in, *symbol.begin, *separator, separator + 1);
}

//===----------------------------------------------------------------------===//
// Holes: what a body refers to outside itself
//===----------------------------------------------------------------------===//

/// Whether the whole word `word` ends at `at`.
static bool word_ends_at(const char *begin, const char *at,
                         MlirStringRef word) {
  if ((size_t)(at - begin) < word.length ||
      memcmp(at - word.length, word.data, word.length))
    return false;
  const char *start = at - word.length;
  return start == begin || !ir_is_at(start - 1, at, CHAR_WORD);
}

/// Looks at the character at `*at`, and moves on. Returns a hole or nothing.
static MlirStringRef find_hole(struct survey *s, const char *begin,
                               const char **at, const char *end) {
  const char *here = (*at)++;
  switch (*here) {
  case '"':
    *at = ir_skip_string(here, end);
    break;
  case '#':
  case '!': {
    struct ir_lexer name = {here, end, NULL, end};
    struct ir_token token = ir_next(&name);
    *at = token.end;
    const struct alias *alias =
        token.kind == IR_ALIAS ? nesting_alias(&s->nesting, token) : NULL;
    if (!alias)
      break;
    // Bytecode writes aliases out, which may double the text at each level.
    s->needs_text |= alias->depth > 4;
    return ir_text(token);
  }
  case '(':
    if (word_ends_at(begin, here, STR("loc"))) {
      *at = ir_skip_brackets(here, end);
      if (memchr(here, '#', (size_t)(*at - here)))
        return ir_span(here - strlen("loc"), *at);
    }
    break;
  case '[':
    // The printer numbers distinct attributes afresh.
    if (word_ends_at(begin, here, STR("distinct"))) {
      *at = ir_skip_brackets(here, end);
      if (*at < end && **at == '<') {
        *at = ir_skip_brackets(*at, end);
        return ir_span(here - strlen("distinct"), *at);
      }
    }
    break;
  case '<':
    if (word_ends_at(begin, here, STR("dense_resource")))
      survey_resource_use(s, ir_peek(ir_lexer_on(*at, end)), USED_UNSEEN);
    break;
  }
  return (MlirStringRef){0};
}

/// Finds the holes of a stand-in from `body` on, and surveys them.
static void take_holes(struct survey *s, struct stand_in *stand_in,
                       const char *body) {
  static const bool matters[256] = {['"'] = 1, ['#'] = 1, ['!'] = 1,
                                    ['('] = 1, ['['] = 1, ['<'] = 1};
  const char *end = stand_in->text.data + stand_in->text.length;
  stand_in->first_hole = s->holes.count;
  for (const char *at = body; at < end;) {
    if (!matters[(unsigned char)*at]) {
      at++;
      continue;
    }
    MlirStringRef hole = find_hole(s, body, &at, end);
    // A hole that reaches the end is in a body that MLIR will find unclosed.
    if (hole.data && at < end)
      survey_allocated(s, VECTOR_PUSH(&s->holes, hole));
  }
  stand_in->hole_count = s->holes.count - stand_in->first_hole;
  if (!stand_in->hole_count)
    return;
  survey_nest(s, (struct ir_token){'[', body, body});
  for (size_t i = 0; i < stand_in->hole_count; i++) {
    MlirStringRef hole = s->holes.items[stand_in->first_hole + i];
    survey_range(s, hole.data, hole.data + hole.length);
  }
  survey_nest(s, (struct ir_token){']', end - 1, end});
}

void survey_keep_verbatim(struct survey *s, MlirStringRef text, char sigil) {
  struct stand_in stand_in = {.text = text, .verbatim = true};
  survey_nest(s, (struct ir_token){IR_SYMBOL, text.data, text.data + 1});
  take_holes(s, &stand_in, text.data);
  keep_as_stand_in(s, stand_in, sigil);
  s->has_newer = s->needs_generic_form = s->needs_text = true;
}

//===----------------------------------------------------------------------===//
// Symbols and aliases
//===----------------------------------------------------------------------===//

/// The role of the attribute or type from `token` to `end`. Of two attributes
/// in a memref the first is its layout; one alone is taken for a memory space.
static enum stand_in_role find_role(struct survey *s,
                                    const struct ir_lexer *lexer,
                                    struct ir_token token, const char *end) {
  char bracket = nesting_innermost(&s->nesting);
  if (bracket != IN_MEMREF && bracket != IN_VECTOR)
    return ROLE_NONE;
  if (*token.begin == '!') {
    bridge_allow_foreign_elements(s->context);
    return bracket == IN_MEMREF ? ROLE_MEMREF_ELEMENT : ROLE_VECTOR_ELEMENT;
  }
  return ir_peek(ir_lexer_on(end, lexer->end)).kind == ',' ? ROLE_LAYOUT
                                                           : ROLE_MEMORY_SPACE;
}

/// Whether a foreign symbol needs a stand-in for `role`. Notes the roles in
/// which MLIR's verifiers or its bytecode cannot cope with one.
static bool role_needs_stand_in(struct survey *s, enum stand_in_role role) {
  bool cannot = role == ROLE_LAYOUT || role == ROLE_MEMORY_SPACE;
  s->needs_text |= cannot;
  s->has_newer |= role == ROLE_LAYOUT || role == ROLE_VECTOR_ELEMENT;
  return cannot;
}

/// MLIR skips the body of an attribute or type that it knows without one.
static bool body_is_ignored(struct survey *s, struct ir_token symbol) {
  MlirStringRef name = ir_text(symbol);
  uint32_t known = name_set_find(&s->symbol_names, name);
  if (known != TABLE_NONE)
    return s->ignores_body.items[known];
  struct text nonsense = {0};
  text_printf(&nonsense, "%.*s<|>", STR_ARG(name));
  bool ignored = bridge_parses(s->context, name) &&
                 bridge_parses(s->context, text_get(&nonsense));
  survey_allocated(s, !nonsense.failed &&
                          VECTOR_PUSH(&s->ignores_body, ignored) &&
                          name_set_add(&s->symbol_names, name));
  text_free(&nonsense);
  return ignored;
}

static bool is_refused(struct survey *s, struct ir_token symbol,
                       const char *end) {
  const struct stand_in *tried =
      s->trial ? find_stand_in(s->trial, symbol.begin) : NULL;
  bool refused = tried && tried->refused;
  // Such a parser tries only the first of equal attributes.
  if (tried && bridge_parser_caches_bodies()) {
    bool is_repeat = name_set_find(&s->refused, tried->text) != TABLE_NONE;
    if (refused && !is_repeat)
      survey_allocated(s, name_set_add(&s->refused, tried->text));
    refused |= is_repeat;
  }
  return refused || (end != symbol.end && body_is_ignored(s, symbol));
}

void survey_symbol(struct survey *s, struct ir_lexer *lexer,
                   struct ir_token symbol) {
  MlirStringRef dialect = dialect_of(symbol);
  enum dialect_kind kind = survey_dialect(s, dialect);
  const char *end = ir_symbol_end(lexer, symbol);
  struct stand_in stand_in = {.text = ir_span(symbol.begin, end),
                              .role = find_role(s, lexer, symbol, end)};
  const struct nesting *n = &s->nesting;
  if (n->defining && !n->count && n->last.kind == '=')
    stand_in.alias = n->alias_names.names.items[n->aliases.count - 1];
  survey_nest(s, symbol);
  // MLIR says what is wrong with a body that is not closed.
  bool is_open = end != symbol.end &&
                 (end[-1] != '>' ||
                  (end == lexer->end && !ir_find_close(symbol.end, end)));
  if (!dialect.length || is_open)
    return;

  bool refused = kind == DIALECT_CPP && is_refused(s, symbol, end);
  if (kind == DIALECT_FOREIGN || refused) {
    lexer->at = end;
    take_holes(s, &stand_in, symbol.end);
    if (role_needs_stand_in(s, stand_in.role) || refused ||
        stand_in.hole_count || str_equal(dialect, STR(STAND_IN_DIALECT)))
      keep_as_stand_in(s, stand_in, *symbol.begin);
    if (refused && !s->first_refused.data)
      s->first_refused = stand_in.text;
    if (refused)
      s->has_newer = s->needs_generic_form = s->needs_text = true;
  } else if (kind == DIALECT_REFUSED) {
    lexer->at = end;
  } else if (kind == DIALECT_CPP && symbol.begin >= s->native_end) {
    s->native_end = end;
    if (s->attempt == ATTEMPT_TRIAL)
      put_on_trial(s, symbol, stand_in);
  }
}

void survey_alias(struct survey *s, const struct ir_lexer *lexer,
                  struct ir_token name) {
  enum stand_in_role role = find_role(s, lexer, name, name.end);
  survey_nest(s, name);
  const struct alias *alias = role ? nesting_alias(&s->nesting, name) : NULL;
  if (!alias || alias->value.kind != IR_SYMBOL)
    return;
  // The definition must be fit for this use.
  struct ir_token symbol = alias->value;
  struct stand_in *stand_in = find_stand_in(s, symbol.begin);
  if (stand_in) {
    role_needs_stand_in(s, role);
    if (stand_in->role != ROLE_LAYOUT)
      stand_in->role = role;
  } else if (survey_dialect(s, dialect_of(symbol)) == DIALECT_FOREIGN &&
             role_needs_stand_in(s, role)) {
    struct ir_lexer whole =
        ir_lexer_on(symbol.begin, s->text.data + s->text.length);
    MlirStringRef text =
        ir_span(symbol.begin, ir_symbol_end(&whole, ir_next(&whole)));
    keep_as_stand_in(s, (struct stand_in){.text = text, .role = role},
                     *symbol.begin);
  }
}
