// Finding the lines that earlier ones leave no case for.

#include "providers/declare/parser.h"

#include <inttypes.h>

/// So many closed signatures of an op are looked at, which keeps the time
/// linear.
enum { MOST_SIGNATURES = 16 };

/// Equal for two lines of an op if their signatures accept the same counts and
/// they make the same tests, `first` being taken for the line's first. Labels
/// count by position, as their names may differ from line to line.
static void add_key(struct text *key, const struct parser *p,
                    const struct parsed_op *op, const struct condition *first) {
  text_printf(key, "%td", op - p->ops.items);
  for (enum side side = 0; side < 2; side++) {
    struct counts counts = shape_counts(&p->line->shapes[side]);
    text_printf(key, " %u-%u", counts.least, counts.most);
  }
  for (const struct condition *c = first; c; c = c->next) {
    const struct subject *subject = &c->subject;
    const struct literal *literal = &c->literal;
    text_printf(key, " %d %d ", (int)c->test, c->is_negated);
    if (subject->kind == SUBJECT_SLOT) {
      const struct shape *shape = &p->line->shapes[subject->side];
      text_printf(key, "%d %u ", (int)subject->side, subject->slot);
      text_add(key, (MlirStringRef){shape->arities, shape->slots});
    } else {
      text_printf(key, ".%zu ", subject->attribute.length);
      text_add(key, subject->attribute);
    }
    text_printf(key, " %d %" PRIu64 " %" PRId64 " %a %p %zu ",
                (int)literal->kind, literal->magnitude, literal->integer,
                literal->real, literal->attribute.ptr, literal->string.length);
    text_add(key, literal->string);
  }
}

/// The earlier line of `op` with that condition, or zero. With `remember`,
/// later lines find this one if there is none.
static uint32_t earlier_line(struct parser *p, const struct parsed_op *op,
                             const struct condition *condition, bool remember) {
  struct text text = {0};
  add_key(&text, p, op, condition);
  MlirStringRef key = text_get(&text);
  uint32_t hash = hash_bytes(key.data, key.length), found = 0;
  TABLE_EACH (&p->condition_index, hash, i)
    if (str_equal(p->conditions.items[i].key, key))
      found = p->conditions.items[i].line_number;
  bool ok = !text.failed;
  if (ok && remember && !found) {
    key.data = arena_copy(&p->scratch, key.data, key.length);
    ok = key.data &&
         VECTOR_PUSH(&p->conditions,
                     (struct seen_condition){key, p->line_number}) &&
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
      test.test == TEST_NATIVELY_PURE)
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
  uint32_t earlier = 0;
  for (const struct condition *c = p->line->condition; c && !earlier;
       c = c->next) {
    struct condition alone = *c, implied = implied_by(*c);
    alone.next = NULL;
    earlier = earlier_line(p, op, &implied, false);
    if (!earlier)
      earlier = earlier_line(p, op, &alone, false);
  }
  return earlier ? earlier : earlier_line(p, op, p->line->condition, true);
}

static bool accepts_all_of(const struct shape *wide,
                           const struct shape *narrow) {
  for (enum side side = 0; side < 2; side++) {
    struct counts outer = shape_counts(&wide[side]),
                  inner = shape_counts(&narrow[side]);
    if (inner.least < outer.least || inner.most > outer.most)
      return false;
    // With several optional parts, an op without segments does not fit.
    if (wide[side].flexible > 1 &&
        (wide[side].slots != narrow[side].slots ||
         memcmp(wide[side].arities, narrow[side].arities, wide[side].slots)))
      return false;
  }
  return true;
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
    closed = i < MOST_SIGNATURES ? closed->next : NULL;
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
