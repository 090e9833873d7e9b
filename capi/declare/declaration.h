// What a text of declarations compiles to. It never changes once attached, so
// any number of threads read it with no lock.

#ifndef OPFX_DECLARE_DECLARATION_H
#define OPFX_DECLARE_DECLARATION_H

#include "mlir-c/Opfx/Sync.h"
#include "registry/registry.h"
#include "support/arena.h"

enum side { SIDE_OPERANDS, SIDE_RESULTS };

/// The values are the marks that a key or a message shows.
enum arity { ARITY_ONE = '1', ARITY_OPTIONAL = '?', ARITY_ANY = '*' };

/// The operands or the results of a signature: a slot for each label.
struct shape {
  /// An `enum arity` for each slot; null if this part was left out.
  const char *arities;
  uint32_t slots;
  /// How many slots are optional or variadic, and the last such.
  uint32_t flexible, last_flexible;
};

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
  /// An integer or a float.
  double real;
  MlirStringRef string;
  MlirAttribute attribute;
};

enum test { TEST_PRESENT, TEST_ABSENT, TEST_EQUAL, TEST_MEMREF, TEST_TENSOR };

struct condition {
  enum test test;
  struct subject subject;
  struct literal literal;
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
  bool is_store;
  uint32_t memory, value, index_count, ignored_count;
  const uint32_t *indices;
  const MlirStringRef *ignored;
  const MlirSideEffectResource *resource;
};

struct declared_alias {
  struct declared_alias *next;
  bool is_view;
  /// The slot of a view's result.
  uint32_t result;
  struct subject source;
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
};

struct line {
  struct line *next;
  /// Null if the line always holds.
  const struct condition *condition;
  struct shape shapes[2];
  uint32_t topics;
  /// OpfxTrait bits.
  uint32_t traits;
  struct declared_effect *effects;
  struct declared_access *access;
  struct declared_alias *aliases;
  OpfxSyncScope min_scope, max_scope;
  bool barrier;
  /// For messages: where the statement starts, and its text.
  uint32_t number;
  MlirStringRef text;
};

/// The lines of one op name, and the user data of its providers.
struct declaration {
  struct line *lines;
  struct unit *unit;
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
