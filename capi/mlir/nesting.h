// The guard against text that would overflow the stack of MLIR's parser, or of
// its printer and passes later.

#ifndef OPFX_MLIR_NESTING_H
#define OPFX_MLIR_NESTING_H

#include "mlir/lexer.h"
#include "mlir/names.h"

enum { MAX_DEPTH = 1000 };

/// The faults, as messages.
extern const char too_deep[], too_large[], no_memory[];

/// An open bracket is its own character, or one of these.
enum {
  IN_MEMREF = 'm',
  IN_VECTOR = 'v',
  /// These two parentheses are no level of their own.
  IN_REGION_LIST = 'r',
  IN_LOCATION = 'l',
};

/// An alias stands for all the nesting, and all the text, of its definition.
struct alias {
  size_t depth, size;
  /// The first token of the definition, or of the alias that it renames.
  struct ir_token value;
};

/// Braces are counted apart from the other brackets, so that an op's types do
/// not count against its regions.
struct level {
  char bracket;
  uint16_t braces, others;
};

struct nesting {
  /// The first stands for the outside of all brackets.
  struct level *open;
  size_t count;
  /// How many the current affine expression has. Each nests one level deeper.
  size_t operators;
  struct ir_token last;
  struct name_set alias_names;
  VECTOR(struct alias) aliases;
  /// Whether the last alias is still being defined.
  bool defining;
};

/// For a zeroed one; false if memory ran out.
bool nesting_begin(struct nesting *nesting);

/// Takes the next token. Returns the fault, or null.
const char *nesting_step(struct nesting *nesting, struct ir_token token);

static inline struct level nesting_level(const struct nesting *nesting) {
  return nesting->open[nesting->count];
}

/// Zero outside all brackets.
static inline char nesting_innermost(const struct nesting *nesting) {
  return nesting_level(nesting).bracket;
}

/// Null unless it has been defined.
const struct alias *nesting_alias(const struct nesting *nesting,
                                  struct ir_token name);

void nesting_free(struct nesting *nesting);

/// The first fault in `text`, or null.
const char *nesting_check(MlirStringRef text);

#endif
