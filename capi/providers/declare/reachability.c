// Finding the lines that earlier ones leave no case for.

#include "providers/declare/parser.h"

/// So many signatures of an op or of a condition, and so many tests of a line,
/// are looked at, which keeps the time linear.
enum { MOST_COMPARED = 16 };

static bool accepts_all_of(const struct shape *wide,
                           const struct shape *narrow) {
  for (enum side side = 0; side < 2; side++) {
    const struct shape *outer = &wide[side], *inner = &narrow[side];
    if (shape_counts(inner).least < shape_counts(outer).least ||
        shape_counts(inner).most > shape_counts(outer).most)
      return false;
    // With several optional parts, an op without segments does not fit.
    if (outer->arities && outer->flexible > 1 &&
        (!inner->arities || inner->slots != outer->slots ||
         memcmp(outer->arities, inner->arities, outer->slots) != 0))
      return false;
  }
  return true;
}

/// Adds the bytes of some integers, which is quicker than printing them.
#define ADD_WORDS(key, ...)                                                    \
  text_add(key, (MlirStringRef){(const char *)(uint64_t[]){__VA_ARGS__},       \
                                sizeof((uint64_t[]){__VA_ARGS__})})

static void add_test(struct text *key, const struct condition *test) {
  const struct subject *subject = &test->subject;
  ADD_WORDS(key, ' ', test->is_negated, subject->kind);
  if (subject->kind == SUBJECT_SLOT) {
    ADD_WORDS(key, subject->side, subject->slot);
  } else {
    ADD_WORDS(key, subject->attribute.length);
    text_add(key, subject->attribute);
  }
  for (; test; test = test->alternative) {
    const struct literal *literal = &test->literal;
    uint64_t real;
    memcpy(&real, &literal->real, sizeof real);
    ADD_WORDS(key, '|', test->test, literal->kind, literal->magnitude,
              literal->integer, real, (uintptr_t)literal->attribute.ptr,
              literal->string.length);
    text_add(key, literal->string);
  }
}

/// Equal for two lines of an op if they make the same tests. Labels count by
/// position, as their names may differ from line to line.
static void add_key(struct text *key, const struct parser *p,
                    const struct parsed_op *op, const struct condition *test) {
  bool is_tested[2] = {false, false};
  ADD_WORDS(key, op - p->ops.items);
  for (; test; test = test->next) {
    add_test(key, test);
    if (test->subject.kind == SUBJECT_SLOT)
      is_tested[test->subject.side] = true;
  }
  for (enum side side = 0; side < 2; side++) {
    const struct shape *shape = &p->line->shapes[side];
    ADD_WORDS(key, ';');
    if (is_tested[side])
      text_add(key, (MlirStringRef){shape->arities, shape->slots});
  }
}

/// An earlier line of `op` with that condition, whose signature accepts all
/// that this line's does; or zero. With `remember`, later lines find this one
/// if there is none.
static uint32_t earlier_line(struct parser *p, const struct parsed_op *op,
                             const struct condition *condition, bool remember) {
  struct text text = {0};
  add_key(&text, p, op, condition);
  MlirStringRef key = text_get(&text);
  uint32_t hash = hash_bytes(key.data, key.length), found = 0, alike = 0,
           number = p->line_number;
  TABLE_EACH (&p->condition_index, hash, i) {
    const struct line *line = p->conditions.items[i].line;
    if (!str_equal(p->conditions.items[i].key, key))
      continue;
    alike++;
    number = line->condition_number;
    if (accepts_all_of(line->shapes, p->line->shapes))
      found = line->number;
  }
  bool ok = !text.failed;
  if (remember)
    p->line->condition_number = number;
  if (ok && remember && !found && alike < MOST_COMPARED) {
    key.data = arena_copy(&p->scratch, key.data, key.length);
    ok = key.data &&
         VECTOR_PUSH(&p->conditions, (struct seen_condition){key, p->line}) &&
         table_insert(&p->condition_index, hash,
                      (uint32_t)p->conditions.count - 1);
  }
  if (!ok)
    source_out_of_memory(p->source);
  text_free(&text);
  return found;
}

/// The test of presence that holds whenever `test` does; or else `test` alone.
static struct condition implied_by(struct condition test) {
  const struct literal *literal = &test.literal;
  struct condition presence = {.test = TEST_PRESENT, .subject = test.subject};
  test.next = NULL;
  if (test.is_negated || test.test == TEST_GREATER ||
      test.test == TEST_NATIVELY_PURE || test.alternative)
    return test;
  if (test.test != TEST_EQUAL || test.subject.kind == SUBJECT_SLOT)
    return presence;
  presence.is_negated = literal->kind == LITERAL_BOOL && !literal->magnitude;
  // Zero matches both `false` and other integers.
  return literal->kind == LITERAL_INTEGER && !literal->magnitude ? test
                                                                 : presence;
}

/// An earlier line that holds whenever this one does, or zero.
static uint32_t covering_line(struct parser *p, const struct parsed_op *op) {
  uint32_t earlier = 0, tests = 0;
  for (const struct condition *c = p->line->condition;
       c && !earlier && tests++ < MOST_COMPARED; c = c->next) {
    struct condition alone = *c, implied = implied_by(*c);
    alone.next = NULL;
    earlier = earlier_line(p, op, &implied, false);
    if (!earlier)
      earlier = earlier_line(p, op, &alone, false);
  }
  return earlier ? earlier : earlier_line(p, op, p->line->condition, true);
}

static bool close_signature(struct parser *p, struct parsed_op *op,
                            uint32_t first, uint32_t second) {
  struct closed_signature *closed =
      ARENA_NEW(&p->scratch, struct closed_signature, 1);
  if (!closed)
    return source_out_of_memory(p->source);
  *closed =
      (struct closed_signature){op->closed, p->line->shapes, {first, second}};
  op->closed = closed;
  return true;
}

bool check_reachable(struct parser *p, struct parsed_op *op, MlirStringRef at) {
  const struct condition *condition = p->line->condition;
  const struct closed_signature *closed = op->closed;
  for (int i = 1; closed && !accepts_all_of(closed->shapes, p->line->shapes);
       i++)
    closed = i < MOST_COMPARED ? closed->next : NULL;
  if (closed && closed->lines[1])
    return source_mistake(
        p->source, at,
        "this line is unreachable: lines %u and %u cover every '%.*s'\n"
        "the first line that holds counts, so move this one up or remove it",
        closed->lines[0], closed->lines[1], WORD_ARG(op->name));
  if (closed)
    return source_mistake(
        p->source, at,
        "this line is unreachable: line %u covers every '%.*s'\n%s",
        closed->lines[0], WORD_ARG(op->name),
        condition ? "the line with no condition must come last"
                  : "put all of the clauses on one line, or give the earlier "
                    "one a condition with 'when'");
  if (!condition)
    return close_signature(p, op, p->line_number, 0);
  uint32_t earlier = covering_line(p, op);
  if (earlier)
    return source_mistake(
        p->source, at,
        "this line is unreachable: line %u holds whenever it does\n"
        "the first line that holds counts, so move this one up or remove it",
        earlier);
  struct condition opposite = *condition;
  opposite.is_negated = !opposite.is_negated;
  earlier = condition->next ? 0 : earlier_line(p, op, &opposite, false);
  return !earlier || close_signature(p, op, earlier, p->line_number);
}
