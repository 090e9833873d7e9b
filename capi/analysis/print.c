// A snapshot as text. docs/memory-model.md explains it.

#include "analysis/ir/loops.h"
#include "analysis/memory/address.h"
#include "support/text.h"

#include <inttypes.h>
#include <stdio.h>

static const char *const kind_names[BUFFER_KIND_COUNT] = {
    [BUFFER_PRIVATE] = "private",
    [BUFFER_ESCAPED] = "escaped",
    [BUFFER_ARGUMENT] = "argument",
    [BUFFER_DISTINCT_ARGUMENT] = "distinct argument",
    [BUFFER_EXCLUSIVE] = "exclusive",
    [BUFFER_CAPTURED] = "captured",
    [BUFFER_GLOBAL] = "global",
    [BUFFER_NAMED] = "named global",
    [BUFFER_CONSTANT] = "constant",
    [BUFFER_ANY_GLOBAL] = "any global",
    [BUFFER_POINTEE] = "pointee",
    [BUFFER_CHOICE] = "choice",
    [BUFFER_CALLED] = "what callees reach",
    [BUFFER_UNTARGETED] = "anything",
    [BUFFER_STATE] = "state",
    [BUFFER_BARRIER] = "barrier",
    [BUFFER_SYNC] = "all memory",
};

static void add_sum(const struct snapshot *s, struct text *text,
                    struct sum sum) {
  for (uint32_t at = sum.terms; at != NONE; at = term_at(s, at)->rest) {
    const struct term *term = term_at(s, at);
    text_printf(text, "%sv%u", at == sum.terms ? "" : " + ",
                (unsigned)term->value);
    if (term->factor != 1)
      text_printf(text, " * %" PRId64, term->factor);
  }
  if (sum.constant || sum.terms == NONE)
    text_printf(text, "%s%" PRId64, sum.terms == NONE ? "" : " + ",
                sum.constant);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as a path, which has a limit
static void add_address(const struct snapshot *s, struct text *text,
                        uint32_t number) {
  const struct address *a = address_at(s, number);
  if (a->parent != NONE)
    add_address(s, text, a->parent);
  if (a->step == STEP_ANCHOR || a->step == STEP_SYMBOL ||
      a->step == STEP_VIEW) {
    text_printf(text, "%sv%" PRIu64, a->parent == NONE ? "" : " in ", a->key);
  } else if (a->step == STEP_BYTES || a->step == STEP_ELEMENTS) {
    text_add(text, STR(" + ("));
    add_sum(s, text, a->sum);
    text_add(text, a->step == STEP_BYTES ? STR(") bytes") : STR(") elements"));
  } else if (a->step == STEP_SUBSCRIPT || a->step == STEP_OPERAND) {
    text_add(text, a->step == STEP_SUBSCRIPT ? STR("[") : STR("("));
    add_sum(s, text, a->sum);
    text_add(text, a->step == STEP_SUBSCRIPT ? STR("]") : STR(")"));
  }
}

static void add_effect(const struct snapshot *s, struct text *text,
                       const struct effect *effect) {
  bool is_exact = effect->access != NONE;
  text_printf(text, "; %s ",
              effect->does == DOES_READ       ? is_exact ? "load" : "read"
              : effect->does == DOES_WRITE    ? is_exact ? "store" : "write"
              : effect->does == DOES_FREE     ? "free"
              : effect->does == DOES_ALLOCATE ? "allocate"
                                              : "access");
  if (effect->buffer >= BUFFER_KIND_COUNT)
    text_printf(text, "b%u ", effect->buffer - BUFFER_KIND_COUNT);
  text_printf(text, "(%s)", kind_names[kind_of(s, effect)]);
  if (effect->address != NONE) {
    text_add(text, STR(" at "));
    add_address(s, text, effect->address);
  }
}

static void add_values(struct text *text, struct span values) {
  SPAN_EACH (values, value)
    text_printf(text, " v%u", value);
}

static void add_op(const struct snapshot *s, struct text *text, uint32_t op) {
  uint32_t number = op_at(s, op)->block;
  int indent = op ? 2 * (int)region_at(s, region_of(s, op))->depth + 2 : 0;
  if (op && block_at(s, number)->ops.first == op) {
    text_printf(text, "    %*sblock %u%s", indent - 1, "", number,
                loop_headed_by(s, number) == NONE ? ":" : ", a loop:");
    add_values(text, block_at(s, number)->arguments);
    text_add(text, STR("\n"));
  }
  text_printf(text, "%3u %*s%.*s", op, indent, "",
              STR_ARG(mlirIdentifierStr(name_of(s, op)->identifier)));
  SPAN_EACH (operands_of(s, op), i)
    text_printf(text, " v%u", s->operands.items[i]);
  if (span_size(results_of(s, op)))
    text_add(text, STR(" ->"));
  add_values(text, results_of(s, op));
  if (op)
    SPAN_EACH (effects_of(s, op), i)
      add_effect(s, text, effect_at(s, i));
  text_add(text, STR("\n"));
}

void snapshot_print(const struct snapshot *s) {
  struct text text = {0};
  for (uint32_t op = 0; op < s->ops.count; op++)
    add_op(s, &text, op);
  (void)fprintf(stderr, "%.*s", STR_ARG(text_get(&text)));
  text_free(&text);
}
