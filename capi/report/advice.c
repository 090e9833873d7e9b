#include "report/advice.h"

#include "analysis/memory/locations.h"
#include "report/words.h"

/// An op with more effects than this is matched by its first ones.
enum { MOST_EFFECTS = 64 };

static struct span first_few(struct span effects) {
  if (effects.end - effects.first > MOST_EFFECTS)
    effects.end = effects.first + MOST_EFFECTS;
  return effects;
}

struct effect_pair find_conflicting_effects(const struct snapshot *s,
                                            uint32_t op, uint32_t blocker,
                                            uint8_t does) {
  struct effect_pair best = {0};
  SPAN_EACH (first_few(effects_in(s, extent_of(s, op))), i)
    SPAN_EACH (first_few(effects_of(s, blocker)), k) {
      struct effect_pair pair = {effect_at(s, i), effect_at(s, k)};
      if (!(pair.theirs->does & does) || !(pair.ours->does & DOES_ACCESS) ||
          !((pair.ours->does | pair.theirs->does) & DOES_CHANGE) ||
          !may_overlap(s, pair.ours, pair.theirs, BETWEEN_THREADS))
        continue;
      if (pair.ours->buffer == pair.theirs->buffer)
        return pair;
      if (!best.ours)
        best = pair;
    }
  return best;
}

void advise_on_unknown(struct report *r, uint32_t op) {
  const struct snapshot *s = &r->snapshot;
  MlirOperation handle = handle_of(r, op);
  const struct provider *provider = main_provider(entry_of(handle));
  struct text *text = note_at(r, op);
  enum coverage coverage = coverage_of(handle);
  if (op_at(s, op)->flags & OP_CALL) {
    text_add(text, STR("its callee has no body here and promises nothing, or "
                       "has an op with unknown effects"));
  } else if (is_undescribed(s, op)) {
    MlirAttribute callee = bridge_op_attribute(handle, STR("callee"));
    text_printf(text, "declare '%.*s'", OP_ARG(s, op));
    if (callee.ptr) {
      text_add(text, STR(" with `when .callee = "));
      mlirAttributePrint(callee, text_sink, text);
      text_add(text, STR("`"));
    }
    text_add(text, STR(" to go further"));
  } else if (is_definition(s, op)) {
    text_add(text, STR("an op that defines a symbol always counts as unknown"));
  } else if (!provider || coverage == COVERAGE_KNOWN) {
    text_add(text, STR("it may order memory, or work on after it ends"));
  } else {
    add_author(text, author_of(provider, handle));
    text_add(text,
             coverage == COVERAGE_NO_LINE_HOLDS
                 ? STR(" has no line that holds for this op")
             : coverage == COVERAGE_NO_EFFECT_CLAUSE
                 ? STR(" says nothing of its effects; add them, or `none`")
             : coverage == COVERAGE_UNDECLARED
                 ? STR(" does not know its effects")
                 : STR(" declares it `unknown`"));
  }
}

void note_escape(struct report *r, const struct effect *effect,
                 uint32_t blocker) {
  const struct buffer *buffer =
      effect ? buffer_at(&r->snapshot, effect->buffer) : NULL;
  if (!buffer || buffer->kind != BUFFER_ESCAPED || buffer->escape == blocker ||
      buffer->escape == value_at(&r->snapshot, buffer->root)->owner ||
      r->remark.numNotes == MOST_NOTES)
    return;
  struct text *text = note_at(r, buffer->escape);
  add_value(r, text, buffer->root, WORDING_FULL);
  text_add(text, STR(" escapes here, which lets other ops reach it"));
}

static bool is_vague(const struct buffer *buffer) {
  return buffer->kind == BUFFER_POINTEE || buffer->kind == BUFFER_CHOICE;
}

void advise_on_alias(struct report *r, struct text *text,
                     struct effect_pair pair) {
  const struct snapshot *s = &r->snapshot;
  const struct buffer *ours = buffer_at(s, pair.ours->buffer);
  const struct buffer *theirs = buffer_at(s, pair.theirs->buffer);
  const struct buffer *vague = is_vague(theirs) ? theirs
                               : is_vague(ours) ? ours
                                                : NULL;
  if (vague && vague->root == NONE) {
    text_add(text, STR("nothing says what memory the callee uses"));
  } else if (vague && vague->kind == BUFFER_CHOICE) {
    add_value(r, text, vague->root, WORDING_FULL);
    text_add(text, STR(" is one of several buffers"));
  } else if (vague) {
    const struct value *root = value_at(s, vague->root);
    text_add(text, STR("nothing says what "));
    add_value(r, text, vague->root, WORDING_FULL);
    text_add(text, STR(" refers to"));
    if (!root->is_argument && root->owner != NONE && is_user_op(r, root->owner))
      text_printf(text, "; give '%.*s' an `allocate` or a `view` clause",
                  OP_ARG(s, root->owner));
  } else if ((is_allocation(ours) || is_parameter(ours)) &&
             (is_allocation(theirs) || is_parameter(theirs))) {
    text_add(text, STR("if the two never overlap, mark "));
    add_value(r, text, theirs->root, WORDING_FULL);
    text_add(text, STR(" with {llvm.noalias}"));
  } else if ((is_allocation(ours) || is_parameter(ours)) ||
             (is_allocation(theirs) || is_parameter(theirs))) {
    text_add(text, STR("a caller may pass a global as an argument"));
  } else {
    text_add(text, STR("a global that is not defined here may be any global"));
  }
}

void advise_on_untargeted(struct report *r, struct text *text,
                          struct effect_pair pair) {
  const struct effect *vague =
      has_target(pair.theirs) ? pair.ours : pair.theirs;
  const struct effect *other = vague == pair.ours ? pair.theirs : pair.ours;
  if (op_at(&r->snapshot, vague->op)->flags & OP_CALL)
    text_printf(text, "its callee %s memory that it is not given",
                verb_of(vague));
  else if (!is_user_op(r, vague->op))
    text_printf(
        text,
        "MLIR does not say what '%.*s' %s; a declaration with `override` can",
        OP_ARG(&r->snapshot, vague->op), verb_of(vague));
  else if (vague->resource && !other->resource)
    text_printf(
        text,
        "if no value points into that resource, make it a `state`; or say "
        "`in` which resource '%.*s' works",
        OP_ARG(&r->snapshot, other->op));
  else
    text_printf(text, "say which operand or state '%.*s' %s",
                OP_ARG(&r->snapshot, vague->op), verb_of(vague));
}

void advise_on_same_buffer(struct report *r, struct text *text,
                           struct effect_pair pair) {
  const struct snapshot *s = &r->snapshot;
  bool exact = pair.ours->access != NONE && pair.theirs->access != NONE;
  if (pair.theirs->does == DOES_FREE)
    text_add(text, STR("it is freed here"));
  else if (exact && is_same_location(location_of(s, pair.ours),
                                     location_of(s, pair.theirs)))
    text_add(text, STR("this is the same element"));
  else if (exact)
    text_add(text,
             STR("this may be the same element; only addresses that differ "
                 "by a constant are told apart"));
  else
    text_printf(text, "this may %s any part of it",
                pair.theirs->does & DOES_WRITE ? "write" : "read");
}
