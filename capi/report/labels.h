// The signature of a drafted declaration: a label for each operand and result.

#ifndef OPFX_REPORT_LABELS_H
#define OPFX_REPORT_LABELS_H

#include "report/drafts.h"

enum label_word { MEM, PTR, IDX, FLAG, VAL, ARG, RES, REST, LABEL_COUNT };

/// Set `text`, and zero the rest.
struct label_writer {
  struct text *text;
  unsigned used[LABEL_COUNT];
  struct draft_label made[2 * MOST_SEGMENTS];
  size_t count;
};

/// Adds the op's name and signature. Returns how many of the labels are of
/// operands.
size_t add_signature(struct label_writer *labels, const struct draft *draft);

/// In quotes, if a declaration needs them.
void add_op_name(struct text *text, MlirOperation op);

#endif
