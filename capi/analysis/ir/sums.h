// Integers as linear sums of values, so that `i + 1` is known to differ from
// `i` and to equal `1 + i`.

#ifndef OPFX_ANALYSIS_IR_SUMS_H
#define OPFX_ANALYSIS_IR_SUMS_H

#include "analysis/ir/ops.h"

#include "mlir-c/AffineMap.h"
#include "mlir-c/Opfx/Arithmetic.h"

/// How the bits of an integer are taken as a number.
enum reading {
  /// Up to a multiple of two to its width. Any arithmetic is then linear.
  READ_MODULAR,
  /// Exactly, so only arithmetic that does not wrap is looked through.
  READ_SIGNED,
  READ_UNSIGNED,
};

/// `factor` times a value, plus the terms `rest`. A list is sorted by value,
/// and equal lists have one number.
struct term {
  int64_t factor;
  uint32_t value : 31, is_unsigned : 1;
  uint32_t rest;
  /// Where the last of the list's values is defined.
  uint32_t position;
};

enum { MOST_TERMS = 6 };

struct sum {
  int64_t constant;
  /// NONE for a constant.
  uint32_t terms;
  /// The sum may be off by a multiple of two to the width.
  bool may_wrap;
  /// A term has dropped out, so that the value may be poison even if it is a
  /// constant.
  bool has_cancelled;
};

/// What an op says of its integer result.
struct definition {
  /// An OpfxOperator, or 0 if nothing is known.
  uint8_t kind;
  /// 0 if the value is no integer of at most 64 bits.
  uint8_t width;
  bool no_signed_wrap, no_unsigned_wrap;
  /// Values, or NONE for `constant`.
  uint32_t a, b;
  union {
    int64_t constant;
    MlirAffineMap map;
  };
  /// The sum in the natural reading, and in the other that was last asked for.
  struct sum sums[2];
  /// One more than the reading of each; 0 if there is none yet.
  uint8_t readings[2];
};

/// What some values stand for at another point, such as the arguments of a
/// block at the end of a predecessor. Zero stands for no change but the planned
/// replacements.
struct binding {
  /// The values that mean something else there. Of these, the last `count` are
  /// `inputs`, `counter` is `counted`, and the others are not known.
  struct span arguments;
  const uint32_t *inputs;
  uint32_t count;
  /// Unless this is 0, no other value that is defined from here on is known.
  uint32_t defined_from;
  bool has_counter;
  uint32_t counter;
  struct sum counted;
};

static inline const struct term *term_at(const struct snapshot *s,
                                         uint32_t terms) {
  return &s->derived->terms.items[terms];
}

/// What a list of terms is sorted by.
static inline uint32_t key_of_term(const struct term *term) {
  return (uint32_t)term->value << 1 | term->is_unsigned;
}

static inline struct sum constant_sum(int64_t constant) {
  return (struct sum){constant, NONE};
}

static inline uint32_t position_of_terms(const struct snapshot *s,
                                         uint32_t terms) {
  return terms == NONE ? 0 : term_at(s, terms)->position;
}

/// The input that the binding gives one of its arguments, or NONE.
static inline uint32_t input_for(const struct binding *binding,
                                 uint32_t argument) {
  uint32_t first = binding->arguments.end - binding->count;
  return argument >= first ? binding->inputs[argument - first] : NONE;
}

// The functions below may ask providers and add to `s->derived`. Once that
// notes that memory ran out, what they return means nothing.

/// A copy, since asking for another may move it.
struct definition definition_of(const struct snapshot *s, uint32_t value);

/// Any value has a sum, if only itself.
struct sum sum_of(const struct snapshot *s, uint32_t value,
                  enum reading reading);

/// As a subscript or an offset: extended with its sign to 64 bits, and modular.
struct sum index_of(const struct snapshot *s, uint32_t value);

/// Adds `factor` times `other`. False, with `*sum` as it was, if a number
/// overflows or there are too many terms.
bool sum_add(const struct snapshot *s, struct sum *sum, struct sum other,
             int64_t factor);

/// An affine expression whose dimensions, and then symbols, are `operands`.
struct application {
  const uint32_t *operands;
  uint32_t dimensions;
  /// As sum_of with READ_SIGNED, or else as index_of.
  bool is_exact;
};

/// False if the expression is not linear.
bool sum_of_affine(const struct snapshot *s, MlirAffineExpr expr,
                   struct application applied, struct sum *sum);

/// Restates the sum as the binding says. False if it needs a value that is not
/// known there. `is_exact` is as in an application.
bool sum_bind(const struct snapshot *s, struct sum *sum,
              const struct binding *binding, bool is_exact);

struct edge;

/// The arguments of the edge's target, at the end of its source.
struct binding binding_of_edge(const struct snapshot *s,
                               const struct edge *edge);

#endif
