// Ops that are said to have no effects, and are used as if they read a buffer:
// the program computes one again after a write to its operand.

#include "mlir-c/BuiltinTypes.h"
#include "report/check.h"
#include "report/repeats.h"
#include "report/words.h"

/// Whether the result may well be a size or an address, or the buffer itself
/// under another name.
static bool may_be_about_buffer(MlirType result, MlirType buffer) {
  if (may_refer_to_memory(result) || mlirTypeIsAIndex(result))
    return true;
  if (!mlirTypeIsATensor(result) && !bridge_type_is_numeric(result))
    return true;
  return bridge_integer_width(result) == 64 &&
         !(bridge_type_is_memref(buffer) &&
           mlirShapedTypeGetElementType(buffer).ptr == result.ptr);
}

static bool gives_contents(const struct snapshot *s, uint32_t op,
                           uint32_t operand) {
  bool gives = false;
  SPAN_EACH (results_of(s, op), result) {
    if (buffer_at(s, value_at(s, result)->buffer)->root != result ||
        definition_of(s, result).kind)
      return false;
    gives |= !may_be_about_buffer(type_of(s, result), type_of(s, operand));
  }
  return gives;
}

static void report_read(struct checker *c, uint32_t op, uint32_t earlier,
                        uint32_t operand, uint32_t writer) {
  struct text *text =
      begin_finding(c, "pure-reads-buffer", op, SLOT_EFFECTS, 0);
  if (!text)
    return;
  text_add(text, STR("has no effects, so it will be merged with the equal op"));
  add_line(c->r, text, op_at(c->s, earlier)->handle);
  text_add(text, STR(", though "));
  add_value(c->r, text, operand, WORDING_FULL);
  text_add(text, STR(" is written in between"));
  text_printf(remark_note(c->r, op_at(c->s, writer)->handle),
              "'%.*s' writes it here", OP_ARG(c->s, writer));
  end_finding(c, "say `read X` if it uses the contents, or `inspects X` if it "
                 "uses only the shape or the address");
}

/// `writers` has, by buffer, the last op before `op` that writes it; or 0.
static void check_repetition(struct checker *c, uint32_t op, uint32_t earlier,
                             const uint32_t *writers) {
  const struct snapshot *s = c->s;
  SPAN_EACH (operands_of(s, op), i) {
    uint32_t operand = s->operands.items[i];
    uint32_t writer = writers[value_at(s, operand)->buffer];
    if (writer > earlier && may_lead_to(s, writer, op) &&
        gives_contents(s, op, operand))
      report_read(c, op, earlier, operand, writer);
  }
}

void check_pure_reads(struct checker *c) {
  const struct snapshot *s = c->s;
  uint32_t *writers = ARENA_NEW(&c->r->arena, uint32_t, s->buffers.count);
  struct repeats repeats = {s};
  for (uint32_t op = 1; report_has(c->r, writers) && op < s->ops.count; op++) {
    const struct op *at = op_at(s, op);
    SPAN_EACH (effects_of(s, op), i)
      if (effect_at(s, i)->does == DOES_WRITE && is_on_buffer(effect_at(s, i)))
        writers[effect_at(s, i)->buffer] = op;
    if ((at->all & DOES_EFFECT) || (at->flags & (OP_INSPECTS | OP_CALL)) ||
        at->end != op + 1 || !has_described_effects(s, op))
      continue;
    uint32_t earlier = find_repeated(c->r, &repeats, op);
    if (earlier != NONE)
      check_repetition(c, op, earlier, writers);
  }
  table_free(&repeats.latest);
}
