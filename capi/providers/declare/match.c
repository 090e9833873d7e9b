#include "providers/declare/match.h"

#include "mlir-c/BuiltinAttributes.h"
#include "providers/declare/source.h"

static const char *const side_names[] = {"operand", "result"};

MlirAttribute segment_sizes_of(MlirOperation op, enum side side) {
  // IRDL uses the second spelling in MLIR 19.
  bool results = side == SIDE_RESULTS;
  MlirAttribute sizes = bridge_op_attribute(
      op, results ? STR("resultSegmentSizes") : STR("operandSegmentSizes"));
  return sizes.ptr
             ? sizes
             : bridge_op_attribute(op, results ? STR("result_segment_sizes")
                                               : STR("operand_segment_sizes"));
}

static bool allows(char arity, intptr_t size) {
  return size == 1 || (size == 0 && arity != ARITY_ONE) ||
         (size > 1 && arity == ARITY_ANY);
}

__attribute__((noinline)) static enum fit fit_segments(struct match *match,
                                                       enum side side) {
  const struct shape *shape = &match->line->shapes[side];
  MlirAttribute sizes = match->segments[side] =
      segment_sizes_of(match->op, side);
  if (!sizes.ptr || !mlirAttributeIsADenseI32Array(sizes))
    return FIT_NO_SEGMENTS;
  if (mlirDenseArrayGetNumElements(sizes) != (intptr_t)shape->slots)
    return FIT_WRONG_SEGMENTS;
  int64_t total = 0;
  for (uint32_t i = 0; i < shape->slots; i++) {
    int32_t size = mlirDenseI32ArrayGetElement(sizes, i);
    if (!allows(shape->arities[i], size))
      return FIT_WRONG_SEGMENTS;
    total += size;
  }
  return total == match->counts[side] ? FIT_OK : FIT_WRONG_SEGMENTS;
}

__attribute__((always_inline)) static inline bool fit_side(struct match *match,
                                                           enum side side) {
  const struct shape *shape = &match->line->shapes[side];
  if (!shape->arities)
    return true;
  intptr_t count = match->counts[side] =
      side == SIDE_OPERANDS ? mlirOperationGetNumOperands(match->op)
                            : mlirOperationGetNumResults(match->op);
  intptr_t spare = count - (shape->slots - shape->flexible);
  if (!shape->flexible && !spare)
    return true;
  match->misfit = side;
  if (shape->flexible > 1)
    match->fit = fit_segments(match, side);
  else if (!shape->flexible ||
           !allows(shape->arities[shape->last_flexible], spare))
    match->fit = FIT_WRONG_COUNT;
  return match->fit == FIT_OK;
}

__attribute__((always_inline)) static inline bool fits(struct match *match) {
  return fit_side(match, SIDE_OPERANDS) && fit_side(match, SIDE_RESULTS);
}

struct positions match_segment(MlirAttribute sizes, uint32_t slot) {
  struct positions span = {0, 0};
  for (uint32_t i = 0; i <= slot; i++) {
    span.start = span.end;
    span.end += mlirDenseI32ArrayGetElement(sizes, i);
  }
  return span;
}

void match_explain(const struct match *match, const struct unit *unit,
                   struct text *why) {
  const struct shape *shape = &match->line->shapes[match->misfit];
  const char *side = side_names[match->misfit];
  intptr_t count = match->counts[match->misfit];
  uint32_t fixed = shape->slots - shape->flexible;
  MlirStringRef name = mlirIdentifierStr(mlirOperationGetName(match->op));
  text_printf(why, "'%.*s' ", STR_ARG(name));
  if (match->fit == FIT_NO_SEGMENTS) {
    text_printf(why,
                "needs '%sSegmentSizes = array<i32: ...>', since several "
                "%ss are optional or variadic in its declaration",
                side, side);
  } else {
    text_printf(why, "has %td %s%s", count, side, count == 1 ? "" : "s");
    if (match->fit == FIT_WRONG_SEGMENTS) {
      text_printf(why, " and '%sSegmentSizes = ", side);
      mlirAttributePrint(match->segments[match->misfit], text_sink, why);
      text_add(why, STR("', which do not fit its declaration"));
    } else if (!shape->flexible) {
      text_printf(why, ", but is declared with %u", fixed);
    } else if (shape->arities[shape->last_flexible] == ARITY_OPTIONAL) {
      text_printf(why, ", but is declared with %u or %u", fixed, fixed + 1);
    } else {
      text_printf(why, ", but is declared with at least %u", fixed);
    }
  }
  text_printf(why, " at %.*s:%u: ", STR_ARG(unit->source_name),
              match->line->number);
  bridge_print_escaped(match->line->text, text_sink, why);
  if (match->shadowed)
    text_printf(why,
                "; it fits line %u, but that promises more than this line, "
                "whose condition may hold",
                match->shadowed->number);
}

/// Whether an op could fit both lines.
static bool signatures_overlap(const struct line *a, const struct line *b) {
  for (enum side side = 0; side < 2; side++) {
    struct counts x = shape_counts(&a->shapes[side]),
                  y = shape_counts(&b->shapes[side]);
    if (x.most < y.least || y.most < x.least)
      return false;
  }
  return true;
}

/// Bits for what a line lets passes assume of the op's own effects.
static uint64_t promises_of(const struct line *line) {
  enum {
    CLAIMS = TOPIC_SPECULATABLE | TOPIC_ACCESS,
    LIMITS = TOPIC_UNKNOWN | TOPIC_CAPTURES | TOPIC_SYNC | TOPIC_CONVERGENT |
             TOPIC_TRAPS | TOPIC_CONSTRAINTS,
  };
  if (line->topics & TOPIC_UNKNOWN)
    return 0;
  uint64_t absent_kinds =
      line->topics & (TOPIC_EFFECTS | TOPIC_LOOP | TOPIC_BRANCH) ||
              line->traits & OpfxTraitRecursive
          ? (1u << EFFECT_KIND_COUNT) - 1
          : 0;
  for (const struct declared_effect *effect = line->effects; effect;
       effect = effect->next)
    absent_kinds &= ~(1u << effect->kind);
  return absent_kinds << 32 | (line->topics & CLAIMS) |
         (~line->topics & LIMITS);
}

static bool tests_values(const struct condition *condition) {
  while (condition && condition->subject.kind != SUBJECT_SLOT)
    condition = condition->next;
  return condition;
}

/// A line with a condition singles some ops out, and a slip in its signature
/// must not hand them to a line that promises more. If one from `line` on may
/// be meant for the op, makes it the line that the op does not fit.
static bool skipped_an_exception(struct match *match, const struct line *line) {
  const struct line *taken = match->line;
  uint64_t promises = promises_of(taken);
  for (; line != taken; line = line->next) {
    struct match tried = {.op = match->op, .line = line, .shadowed = taken};
    if (line->condition && line->condition_number != taken->condition_number &&
        (promises & ~promises_of(line)) &&
        (!tests_values(line->condition) || signatures_overlap(line, taken)) &&
        test_condition(&tried, line->condition, TESTS_OF_THE_OP) == TRUTH_YES &&
        !fits(&tried)) {
      *match = tried;
      return true;
    }
  }
  return false;
}

/// Out of line, so that an op with one line does not pay for its registers.
__attribute__((noinline)) static bool search_lines(struct match *match) {
  // The first line that the op does not fit, and the first since one that it
  // does.
  const struct line *skipped = NULL;
  struct match misfit = {0};
  for (; match->line; match->line = match->line->next) {
    // Tests of attributes come before the signature, so that lines for
    // different forms of an op may have different ones.
    const struct condition *condition = match->line->condition;
    match->fit = FIT_OK;
    enum truth truth = test_condition(match, condition, TESTS_OF_THE_OP);
    if (truth == TRUTH_NO)
      continue;
    if (truth == TRUTH_YES && !fits(match)) {
      skipped = skipped ? skipped : match->line;
      if (!misfit.line)
        misfit = *match;
      continue;
    }
    misfit.line = NULL;
    if (truth == TRUTH_YES)
      truth = test_condition(match, condition, TESTS_OF_VALUES);
    if (truth != TRUTH_NO)
      return truth == TRUTH_YES &&
             !(skipped && skipped_an_exception(match, skipped));
  }
  match->fit = FIT_OK;
  if (misfit.line)
    *match = misfit;
  return false;
}

bool match_op(struct match *match, const struct declaration *declaration,
              MlirOperation op) {
  match->op = op;
  match->fit = FIT_OK;
  match->line = declaration->lines;
  match->shadowed = NULL;
  return match->line->condition || match->line->next ? search_lines(match)
                                                     : fits(match);
}

const struct line *line_for(struct match *match, MlirOperation op,
                            const struct declaration *declaration,
                            uint32_t topics) {
  if (!match_op(match, declaration, op))
    opfxAnswerUnknown();
  else if (!(match->line->topics & topics))
    answer_absent();
  else
    return match->line;
  return NULL;
}

uint32_t match_flags(const struct match *match) {
  uint32_t flags = match->line->flags;
  for (const struct conditional_flags *some = match->line->conditional_flags;
       some; some = some->next) {
    enum truth truth = test_condition(match, some->condition, TESTS_OF_THE_OP);
    if (truth == TRUTH_YES)
      truth = test_condition(match, some->condition, TESTS_OF_VALUES);
    if (truth == TRUTH_DOUBTFUL)
      opfxAnswerUnknown();
    flags |= truth == TRUTH_YES ? some->flags : 0;
  }
  return flags;
}

OpfxOperands match_operands(const struct match *match, uint32_t slot) {
  if (slot == NO_LABEL)
    return (OpfxOperands){0};
  struct positions at = match_span(match, SIDE_OPERANDS, slot);
  return (OpfxOperands){
      at.start, at.end - at.start,
      match->line->shapes[SIDE_OPERANDS].arities[slot] == ARITY_ANY, slot};
}

MlirAttribute match_symbol(const struct match *match,
                           const struct subject *subject) {
  if (subject->kind == SUBJECT_SYMBOL)
    return subject->symbol;
  MlirAttribute symbol = bridge_op_attribute(match->op, subject->attribute);
  return symbol.ptr && mlirAttributeIsASymbolRef(symbol)
             ? symbol
             : (MlirAttribute){NULL};
}

MlirType match_type(const struct match *match, MlirStringRef attribute) {
  MlirAttribute type = attribute.data
                           ? bridge_op_attribute(match->op, attribute)
                           : (MlirAttribute){NULL};
  return type.ptr && mlirAttributeIsAType(type) ? mlirTypeAttrGetValue(type)
                                                : (MlirType){NULL};
}
