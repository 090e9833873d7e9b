// Loops and early exits that a description does not mention.

#include "report/check.h"
#include "report/shapes.h"

/// An op that is `finite`, or has effects of its own, is `recursive` on
/// purpose.
static void check_loop(struct checker *c, uint32_t op) {
  const struct snapshot *s = c->s;
  const struct region *region = region_at(s, op_at(s, op)->first_region);
  if (region->flow != FLOW_ANY || region->is_loop_body ||
      (op_at(s, op)->own & (DOES_EFFECT | DOES_LOOP_FOR_EVER)) !=
          DOES_LOOP_FOR_EVER ||
      (name_of(s, op)->traits & OpfxTraitTerminator) ||
      !main_provider(entry_of(op_at(s, op)->handle)) ||
      !looks_like_loop(op_at(s, op)->handle))
    return;
  struct text *text = begin_finding(c, "undescribed-loop", op, SLOT_EFFECTS, 0);
  if (!text)
    return;
  text_add(text, STR("looks like a loop but is only `recursive`, so nothing "
                     "will leave it"));
  end_finding(c, "say `loop`, with its bounds if it has any; or `once` or "
                 "`branch` if it is none");
}

/// The op that ends the block and its region, with no effects; or NONE.
static uint32_t way_out(const struct snapshot *s, uint32_t block) {
  uint32_t last = block_at(s, block)->last;
  return last != NONE && !span_size(block_at(s, block)->successors) &&
                 (name_of(s, last)->traits & OpfxTraitTerminator) &&
                 only_branches(s, last)
             ? last
             : NONE;
}

/// What is seen of the ops of one name.
struct endings {
  /// One of them ends a function.
  bool returns;
  /// One of their regions ends in an op that ends no function.
  bool has_yield;
};

static void find_endings(const struct snapshot *s, struct endings *names) {
  for (int round = 0; round < 2; round++)
    for (uint32_t block = 0; block < s->blocks.count; block++) {
      uint32_t last = way_out(s, block);
      if (last == NONE)
        continue;
      const struct op *parent = op_at(s, parent_of(s, last));
      struct endings *own = &names[op_at(s, last)->name];
      own->returns |= (parent->flags & OP_FUNCTION) != 0;
      names[parent->name].has_yield |= round && !own->returns;
    }
}

static bool has_word_at_end(MlirStringRef name, MlirStringRef word) {
  if (!str_ends_with(name, word) || name.length == word.length)
    return false;
  char before = name.data[name.length - word.length - 1];
  return before == '.' || before == '_';
}

/// The fix, if the terminator seems to leave more than its own region; or null.
static const char *guess_exit(const struct snapshot *s, uint32_t op,
                              const struct endings *names) {
  uint32_t parent = parent_of(s, op);
  MlirStringRef name = op_name_of(op_at(s, op)->handle);
  if (has_word_at_end(name, STR("break")))
    return "say `exits loop`, if it does";
  if (has_word_at_end(name, STR("continue")) &&
      region_at(s, region_of(s, op))->flow == FLOW_BRANCH)
    return "say `exits iteration`, if it does";
  // Some dialects end functions and regions with one op.
  return names[op_at(s, op)->name].returns &&
                 (names[op_at(s, parent)->name].has_yield ||
                  span_size(operands_of(s, op)) !=
                      span_size(results_of(s, parent)))
             ? "say `exits function`, if it does"
             : NULL;
}

static void check_exit(struct checker *c, uint32_t op,
                       const struct endings *names) {
  const struct snapshot *s = c->s;
  uint32_t parent = parent_of(s, op);
  if (region_at(s, region_of(s, op))->flow == FLOW_OTHER ||
      !has_described_effects(s, op))
    return;
  const char *fix = guess_exit(s, op, names);
  struct text *text =
      fix ? begin_finding(c, "undescribed-exit", op, SLOT_TERMINATOR, 0) : NULL;
  if (!text)
    return;
  text_printf(text,
              "looks like an early exit, but is described as going on after "
              "'%.*s', so the stores before it may be deleted",
              OP_ARG(s, parent));
  end_finding(c, fix);
}

void check_control(struct checker *c) {
  const struct snapshot *s = c->s;
  struct endings *names =
      ARENA_NEW(&c->r->arena, struct endings, s->names.count);
  if (!report_has(c->r, names))
    return;
  find_endings(s, names);
  for (uint32_t op = 1; op < s->ops.count; op++)
    if (span_size(regions_of(s, op)))
      check_loop(c, op);
    else if (way_out(s, op_at(s, op)->block) == op)
      check_exit(c, op, names);
}
