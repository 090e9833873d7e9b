// What a text of declarations compiles to. It never changes once attached, so
// any number of threads read it with no lock.

#ifndef OPFX_PROVIDERS_DECLARE_DECLARATION_H
#define OPFX_PROVIDERS_DECLARE_DECLARATION_H

#include "interfaces/list.h"
#include "mlir-c/Opfx/Access.h"
#include "mlir-c/Opfx/Aliasing.h"
#include "mlir-c/Opfx/Arithmetic.h"
#include "mlir-c/Opfx/Sync.h"
#include "mlir-c/Opfx/Terminator.h"
#include "support/arena.h"

enum side { SIDE_OPERANDS, SIDE_RESULTS };

/// In place of a label that a clause leaves out.
#define NO_LABEL UINT32_MAX

/// The values are the marks that a key or a message shows.
enum arity { ARITY_ONE = '1', ARITY_OPTIONAL = '?', ARITY_ANY = '*' };

/// The operands or the results of a signature: a slot for each label.
struct shape {
  /// An `enum arity` for each slot; null if this part was left out.
  const char *arities;
  uint32_t slots;
  /// How many slots are optional or variadic, and the last such.
  uint32_t flexible, last_flexible;
  bool has_variadic;
};

/// How many values a shape accepts.
struct counts {
  uint32_t least, most;
};

static inline struct counts shape_counts(const struct shape *shape) {
  bool is_open = !shape->arities || shape->has_variadic;
  return (struct counts){shape->slots - shape->flexible,
                         is_open ? UINT32_MAX : shape->slots};
}

enum subject_kind {
  SUBJECT_NONE,
  SUBJECT_SLOT,
  SUBJECT_SYMBOL,
  SUBJECT_ATTRIBUTE,
};

/// What a clause or a condition speaks of.
struct subject {
  enum subject_kind kind;
  union {
    struct {
      enum side side;
      uint32_t slot;
    };
    MlirAttribute symbol;
    MlirStringRef attribute;
  };
};

enum literal_kind {
  LITERAL_BOOL,
  LITERAL_INTEGER,
  LITERAL_FLOAT,
  LITERAL_STRING,
  LITERAL_ATTRIBUTE,
};

struct literal {
  enum literal_kind kind;
  /// A bool or an integer. Zero is not negative.
  bool negative;
  uint64_t magnitude;
  /// The integer that a value is compared with.
  int64_t integer;
  /// An integer or a float.
  double real;
  MlirStringRef string;
  MlirAttribute attribute;
};

enum test {
  TEST_PRESENT,
  TEST_EQUAL,
  /// Every value is a constant above the literal.
  TEST_GREATER,
  /// The literal is a string: a word of the printed type or attribute.
  TEST_HAS,
  /// The literal is a string: a pattern, as lexer_compact leaves it.
  TEST_TYPE,
  TEST_MEMREF,
  TEST_TENSOR,
  TEST_VECTOR,
  TEST_INTEGER,
  TEST_FLOAT,
  TEST_BUFFER,
  /// These two are of an affine map.
  TEST_IDENTITY,
  TEST_PARTIAL,
  /// It has no subject.
  TEST_NATIVELY_PURE,
};

/// One test of a list, all of which must hold.
struct condition {
  struct condition *next;
  /// What follows `or`. Only its test and its literal count, and `is_negated`
  /// is of them all.
  struct condition *alternative;
  enum test test;
  bool is_negated;
  struct subject subject;
  struct literal literal;
};

/// Integers: a literal; the values of a label; the value or the entries of an
/// attribute; or an attribute that takes the values of a label, as an affine
/// map or a list with gaps does.
struct declared_term {
  struct declared_term *next;
  /// Its data is null if there is none.
  MlirStringRef attribute;
  uint32_t slot;
  int64_t factor;
};

struct declared_effect {
  struct declared_effect *next;
  enum effect_kind kind;
  struct subject target;
  /// A cell, since a text's resources get their handles only once it is known
  /// to have no mistake.
  const MlirSideEffectResource *resource;
};

/// Operands are named by slot.
struct declared_access {
  OpfxAccessKind kind;
  uint32_t memory, value, mask, fallback, length, index_count;
  const uint32_t *indices;
  /// The attribute that maps the indices, if its data is not null.
  MlirStringRef map;
  const MlirSideEffectResource *resource;
};

struct declared_alias {
  struct declared_alias *next;
  OpfxAliasKind kind;
  /// The slot of a result.
  uint32_t result;
  /// An operand or a symbol; for `holds`, the attribute with the type.
  struct subject source;
  OpfxOffsetKind offset_kind;
  const struct declared_term *terms;
};

enum { MOST_SUCCESSORS = 16 };

/// What a line says of regions, successors, calls and arithmetic.
struct declared_structure {
  /// Null, or the lower bounds, upper bounds and steps.
  const struct declared_term *range;
  /// Slots, or NO_LABEL.
  uint32_t carried, yielded, condition, arguments, dynamic, positive;
  OpfxDestination destination;
  const uint32_t *successors;
  uint32_t successor_count;
  struct subject callee;
  /// The attribute that marks a function's parameter as `noalias`, and the one
  /// with a global's type.
  MlirStringRef noalias, type;
  OpfxOperator operator;
  const struct declared_term *inputs;
};

/// That of a line which says none of this.
extern const struct declared_structure no_structure;

/// Bits for the clauses that are one word, and may depend on a condition. The
/// OpfxPromise bits come first.
enum flag {
  FLAG_PROMISES = (1 << 8) - 1,
  FLAG_WHILE = 1 << 8,
  FLAG_INCLUSIVE = 1 << 9,
  FLAG_UNSIGNED = 1 << 10,
  FLAG_PARALLEL = 1 << 11,
  FLAG_FINITE = 1 << 12,
  FLAG_EXHAUSTIVE = 1 << 13,
  FLAG_WEAK = 1 << 14,
  FLAG_PRIVATE = 1 << 15,
  FLAG_CONSTANT = 1 << 16,
  FLAG_EXTERNAL = 1 << 17,
  FLAG_NSW = 1 << 18,
  FLAG_NUW = 1 << 19,
  FLAG_IN_BOUNDS = 1 << 20,
  FLAG_WIDE = 1 << 21,
  FLAG_SCATTERED = 1 << 22,
  FLAG_SEALED = 1 << 23,
  FLAG_PER_THREAD = 1 << 24,
  FLAG_KERNEL = 1 << 25,
  FLAG_RETURNS_TWICE = 1 << 26,
};

struct conditional_flags {
  const struct conditional_flags *next;
  const struct condition *condition;
  uint32_t flags;
};

/// Bits for what a line speaks of.
enum topic {
  /// The line gives all of the op's own effects, or calls them unknown.
  TOPIC_EFFECTS = 1 << 0,
  TOPIC_UNKNOWN = 1 << 1,
  TOPIC_SPECULATABLE = 1 << 2,
  TOPIC_ACCESS = 1 << 3,
  TOPIC_VIEW = 1 << 4,
  TOPIC_CAPTURES = 1 << 5,
  TOPIC_SYNC = 1 << 6,
  TOPIC_CONVERGENT = 1 << 7,
  TOPIC_OVERRIDE = 1 << 8,
  TOPIC_TRAPS = 1 << 9,
  /// What is said of values, besides views and captures.
  TOPIC_VALUES = 1 << 10,
  TOPIC_LOOP = 1 << 11,
  TOPIC_BRANCH = 1 << 12,
  TOPIC_DESTINATION = 1 << 13,
  TOPIC_FUNCTION = 1 << 14,
  TOPIC_CALL = 1 << 15,
  TOPIC_GLOBAL = 1 << 16,
  TOPIC_ARITHMETIC = 1 << 17,
  TOPIC_FINITE = 1 << 18,
  TOPIC_SEALED = 1 << 19,
  TOPIC_PER_THREAD = 1 << 20,
  TOPIC_KERNEL = 1 << 21,
  TOPIC_DYNAMIC = 1 << 22,
  TOPIC_POSITIVE = 1 << 23,
  /// Its access is a load or a store.
  TOPIC_ELEMENT = 1 << 24,
  TOPIC_NATIVE = 1 << 25,

  TOPIC_CONSTRAINTS = TOPIC_SEALED | TOPIC_PER_THREAD | TOPIC_KERNEL |
                      TOPIC_DYNAMIC | TOPIC_POSITIVE,
  /// An op has at most one of these.
  TOPIC_ROLES =
      TOPIC_LOOP | TOPIC_BRANCH | TOPIC_FUNCTION | TOPIC_CALL | TOPIC_GLOBAL,
};

struct line {
  struct line *next;
  /// Null if the line always holds.
  const struct condition *condition;
  /// Equal for the lines of an op that have the same condition.
  uint32_t condition_number;
  struct shape shapes[2];
  uint32_t topics;
  /// OpfxTrait bits.
  uint32_t traits;
  struct declared_effect *effects;
  struct declared_access *access;
  struct declared_alias *aliases;
  /// The attributes that are no part of an address.
  const MlirStringRef *ignored;
  uint32_t ignored_count;
  OpfxSyncScope min_scope, max_scope;
  bool barrier;
  /// The memory spaces of a barrier: a string, or an attribute that lists them.
  MlirStringRef spaces;
  bool spaces_in_attribute;
  /// Null unless a clause needs it.
  struct declared_structure *structure;
  uint32_t flags;
  const struct conditional_flags *conditional_flags;
  /// For messages: where the statement starts, and its text.
  uint32_t number;
  MlirStringRef text;
};

/// A `dialect` statement.
struct declared_dialect {
  struct declared_dialect *next;
  MlirStringRef name, guard, guard_terminator, jump;
};

/// The lines of one op name, and the user data of its providers.
struct declaration {
  struct line *lines;
  struct unit *unit;
  /// Null if the text has no statement about the op's dialect.
  const struct declared_dialect *dialect;
  /// The unions over the lines.
  uint32_t topics, traits;
};

/// Owns all that one text compiled to.
struct unit {
  struct arena arena;
  MlirStringRef source_name;
  /// The attached providers, and the call that is compiling the text.
  size_t users;
};

#endif
