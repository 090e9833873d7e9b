// Finds the line that speaks for an op, and the values behind its labels.
// Nothing here allocates or locks.

#ifndef OPFX_DECLARE_MATCH_H
#define OPFX_DECLARE_MATCH_H

#include "declare/declaration.h"

enum fit {
  FIT_OK,
  FIT_WRONG_COUNT,
  FIT_NO_SEGMENTS,
  FIT_WRONG_SEGMENTS,
};

struct match {
  MlirOperation op;
  /// The line that holds, or that the op does not fit; null if there is none.
  const struct line *line;
  enum fit fit;
  /// Which side does not fit, if one does not.
  enum side misfit;
  /// For each side that the line gives. Segments are set only if it needs them.
  intptr_t counts[2];
  MlirAttribute segments[2];
};

/// Whether a line holds for `op`, and the op fits it.
bool match_op(struct match *match, const struct declaration *declaration,
              MlirOperation op);

/// Positions of operands or results.
struct span {
  intptr_t start, end;
};

struct span match_segment(MlirAttribute sizes, uint32_t slot);

/// The values behind a slot of the line that the op fits.
static inline struct span match_span(const struct match *match, enum side side,
                                     uint32_t slot) {
  const struct shape *shape = &match->line->shapes[side];
  if (shape->flexible > 1)
    return match_segment(match->segments[side], slot);
  struct span span = {slot, (intptr_t)slot + 1};
  if (shape->flexible && slot >= shape->last_flexible) {
    intptr_t shift = match->counts[side] - shape->slots;
    span.start += slot > shape->last_flexible ? shift : 0;
    span.end += shift;
  }
  return span;
}

/// Says how the op does not fit, and quotes the line.
void match_explain(const struct match *match, const struct unit *unit,
                   struct text *why);

#endif
