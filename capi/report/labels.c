#include "report/labels.h"

#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/BuiltinTypes.h"

#include <ctype.h>
#include <stdio.h>

/// Values past this many share one variadic label.
enum { MOST_LABELS = 8 };

static enum label_word label_for(MlirValue value, enum side side) {
  MlirType type = mlirValueGetType(value);
  if (is_memref(value))
    return MEM;
  if (!bridge_type_is_builtin(type) &&
      str_ends_with(printed_name(bridge_type_text(type)), STR(".ptr")))
    return PTR;
  if (side == SIDE_RESULTS)
    return RES;
  if (mlirTypeIsAIndex(type))
    return IDX;
  if (mlirTypeIsAInteger(type) && mlirIntegerTypeGetWidth(type) == 1)
    return FLAG;
  return bridge_type_is_numeric(type) || mlirTypeIsATensor(type) ? VAL : ARG;
}

static void add_label(struct label_writer *labels, bool first,
                      enum label_word label, const char *arity,
                      uint64_t values) {
  static const char *const words[] = {"mem", "ptr", "idx", "flag",
                                      "val", "arg", "res", "rest"};
  struct draft_label *made = &labels->made[labels->count++];
  unsigned number = ++labels->used[label];
  made->values = values;
  (void)snprintf(made->word, sizeof made->word, "%s%.0u", words[label],
                 number > 1 ? number % 100 : 0);
  text_printf(labels->text, "%s%s%s", first ? "" : ", ", made->word, arity);
}

static void add_segments(struct label_writer *labels,
                         const struct side_summary *summary, enum side side) {
  MlirAttribute sizes = segments_on(summary->widest, side);
  for (intptr_t i = 0, at = 0; i < summary->segments; i++) {
    int32_t size = mlirDenseI32ArrayGetElement(sizes, i);
    enum label_word label =
        size ? label_for(value_on(summary->widest, side, at), side) : ARG;
    add_label(labels, !i, label,
              summary->several >> i & 1 ? "..."
              : summary->empty >> i & 1 ? "?"
                                        : "",
              summary->positions[i]);
    at += size;
  }
}

/// If the operands end in a memref and its indices, where the indices start; or
/// -1. Other IR may have another rank, so they get a variadic label.
static intptr_t subscripts_start(const struct side_summary *summary) {
  intptr_t at = summary->most;
  while (at && label_for(value_on(summary->widest, SIDE_OPERANDS, at - 1),
                         SIDE_OPERANDS) == IDX)
    at--;
  return at && at < summary->most && at <= summary->least &&
                 at <= MOST_LABELS &&
                 is_memref(value_on(summary->widest, SIDE_OPERANDS, at - 1))
             ? at
             : -1;
}

static void add_side(struct label_writer *labels,
                     const struct side_summary *summary, enum side side) {
  if (summary->segments > 0) {
    add_segments(labels, summary, side);
    return;
  }
  intptr_t subscripts = side == SIDE_OPERANDS ? subscripts_start(summary) : -1;
  intptr_t fixed = subscripts >= 0                ? subscripts
                   : summary->least < MOST_LABELS ? summary->least
                                                  : MOST_LABELS;
  for (intptr_t i = 0; i < fixed; i++)
    add_label(labels, !i, label_for(value_on(summary->widest, side, i), side),
              "", (uint64_t)1 << i);
  if (subscripts >= 0)
    add_label(labels, false, IDX, "...", positions_from(fixed));
  else if (summary->most == fixed + 1 && summary->least == fixed)
    add_label(labels, !fixed,
              label_for(value_on(summary->widest, side, fixed), side), "?",
              positions_from(fixed));
  else if (summary->most > fixed)
    add_label(labels, !fixed, REST, "...", positions_from(fixed));
}

void add_op_name(struct text *text, MlirOperation op) {
  MlirStringRef name = op_name_of(op);
  bool plain = true;
  for (size_t i = 0; i < name.length; i++) {
    unsigned char c = (unsigned char)name.data[i];
    plain &= c < 0x80 &&
             (isalnum(c) || c == '_' || c == '$' ||
              (c == '.' && i + 1 < name.length && name.data[i + 1] != '.'));
  }
  if (plain)
    text_add(text, name);
  else
    mlirAttributePrint(mlirStringAttrGet(mlirOperationGetContext(op), name),
                       text_sink, text);
}

size_t add_signature(struct label_writer *labels, const struct draft *draft) {
  struct text *text = labels->text;
  add_op_name(text, draft->first);
  text_add(text, STR("("));
  add_side(labels, &draft->sides[SIDE_OPERANDS], SIDE_OPERANDS);
  text_add(text, STR(")"));
  size_t operands = labels->count;
  const struct side_summary *results = &draft->sides[SIDE_RESULTS];
  if (results->most) {
    bool bare =
        results->least == 1 && results->most == 1 && results->segments <= 0;
    text_add(text, bare ? STR(" -> ") : STR(" -> ("));
    add_side(labels, results, SIDE_RESULTS);
    text_add(text, bare ? STR("") : STR(")"));
  }
  return operands;
}
