// Finds the line that speaks for an op, and the values behind its labels.
// Nothing here allocates or locks, but for a test of printed text.

#ifndef OPFX_PROVIDERS_DECLARE_MATCH_H
#define OPFX_PROVIDERS_DECLARE_MATCH_H

#include "providers/declare/declaration.h"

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
  /// Null, or a later line that the op fits, and that must not count.
  const struct line *shadowed;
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

/// The op's `operandSegmentSizes` or `resultSegmentSizes`, unchecked; or null.
MlirAttribute segment_sizes_of(MlirOperation op, enum side side);

/// Positions of operands or results.
struct positions {
  intptr_t start, end;
};

struct positions match_segment(MlirAttribute sizes, uint32_t slot);

/// The values behind a slot of the line that the op fits.
static inline struct positions match_span(const struct match *match,
                                          enum side side, uint32_t slot) {
  const struct shape *shape = &match->line->shapes[side];
  if (shape->flexible > 1)
    return match_segment(match->segments[side], slot);
  struct positions span = {slot, (intptr_t)slot + 1};
  if (shape->flexible && slot >= shape->last_flexible) {
    intptr_t shift = match->counts[side] - shape->slots;
    span.start += slot > shape->last_flexible ? shift : 0;
    span.end += shift;
  }
  return span;
}

/// For a provider: the line that speaks of one of `topics` for `op`. If there
/// is none, the answer has been given: unknown, or absent.
const struct line *line_for(struct match *match, MlirOperation op,
                            const struct declaration *declaration,
                            uint32_t topics);

// These are for a provider too, once a line holds.

/// The `flag` bits that hold. If that cannot be decided, the answer is unknown.
uint32_t match_flags(const struct match *match);
/// Empty for NO_LABEL.
OpfxOperands match_operands(const struct match *match, uint32_t slot);
/// Each is null if the attribute does not hold one.
MlirAttribute match_symbol(const struct match *match,
                           const struct subject *subject);
MlirType match_type(const struct match *match, MlirStringRef attribute);

/// A doubtful condition makes the op unknown, since a later line may promise
/// more than the one that was meant.
enum truth { TRUTH_NO, TRUTH_YES, TRUTH_DOUBTFUL };

/// Tests of values need the op to fit the line.
enum tests { TESTS_OF_THE_OP, TESTS_OF_VALUES };

/// `condition` may be null.
enum truth test_condition(const struct match *match,
                          const struct condition *condition, enum tests which);

/// The terms of an op, as a list of declared ones expands to them.
struct term_list {
  intptr_t count;
  OpfxTerm terms[96];
};

/// Appends what one declared term stands for. False if an attribute is missing
/// or of another kind, or there is no room.
bool expand_term(const struct match *match, const struct declared_term *term,
                 struct term_list *list);

/// The term's attribute if that is an affine map; otherwise null.
MlirAttribute map_of_term(const struct match *match,
                          const struct declared_term *term);

/// Says how the op does not fit, and quotes the line.
void match_explain(const struct match *match, const struct unit *unit,
                   struct text *why);

#endif
