// One pass over the text before MLIR parses it. It guards the nesting, and
// edits a copy wherever MLIR would refuse or drop something that it does not
// know. An edit keeps its length, so that lines and columns stay true.

#ifndef OPFX_MLIR_SURVEY_H
#define OPFX_MLIR_SURVEY_H

#include "bridge/parse.h"
#include "mlir/nesting.h"

/// Only MLIR's parser can tell which of upstream's syntax is too new for it.
enum attempt {
  /// Edits what MLIR is sure to refuse or drop.
  ATTEMPT_FIRST,
  /// After a failure: finds the attributes and types that their dialects
  /// refuse.
  ATTEMPT_TRIAL,
  /// Keeps those.
  ATTEMPT_LAST,
};

enum resource_user {
  USED_BY_MLIR = 1,
  /// By kept text, where MLIR does not see it.
  USED_UNSEEN = 2,
  RESOURCE_KEPT = 4,
};

/// Set the first four fields and zero the rest.
struct survey {
  MlirContext context;
  MlirStringRef text;
  enum attempt attempt;
  /// For the last attempt.
  const struct survey *trial;

  /// Null if the text may be parsed.
  const char *fault, *fault_at;
  /// Whether the text starts with a module in generic form, as a compiler's
  /// own output does.
  bool is_generic;
  /// It has something of an unknown dialect.
  bool has_foreign;
  /// It has something that a dialect of this MLIR lacks, or cannot verify.
  bool has_newer;
  bool has_disguised_ops, has_trials, has_distinct;
  /// As in a module_extras.
  bool needs_generic_form, needs_text;
  /// The first attribute or type that is kept because its dialect refuses it.
  MlirStringRef first_refused;
  /// A `{-# ... #-}` section with the resources that MLIR would drop.
  struct text kept_resources;

  /// Null until the first edit.
  char *edited;
  VECTOR(struct stand_in) stand_ins;
  /// By the address of their text.
  struct table stand_in_index;
  VECTOR(MlirStringRef) holes;
  struct nesting nesting;
  /// The end of the last symbol that a C++ dialect parses.
  const char *native_end;

  // What has been learnt of each name, in the order of its set.
  struct name_set dialects, op_names, symbol_names, resource_keys;
  /// The texts of the symbols that the trial refused.
  struct name_set refused;
  VECTOR(enum dialect_kind) dialect_kinds;
  VECTOR(MlirAttribute) property_names;
  VECTOR(bool) ignores_body;
  VECTOR(unsigned) resource_uses;
};

/// False if there is a fault.
bool survey_run(struct survey *survey);
struct prepared_text survey_result(struct survey *survey);
void survey_free(struct survey *survey);

//===----------------------------------------------------------------------===//
// For the survey's own files
//===----------------------------------------------------------------------===//

/// Notes the first fault.
void survey_fail(struct survey *s, const char *at, const char *fault);

/// Notes a lack of memory unless `allocated`, which it returns.
static inline bool survey_allocated(struct survey *s, bool allocated) {
  if (!allocated)
    survey_fail(s, s->text.data, no_memory);
  return allocated;
}

/// The place of `at` in the copy; null if memory ran out.
char *survey_edit(struct survey *s, const char *at);
/// Turns all but line ends into spaces.
void survey_blank(struct survey *s, const char *begin, const char *end);

enum dialect_kind survey_dialect(struct survey *s, MlirStringRef name);

/// Surveys a stretch of text that MLIR will parse.
void survey_range(struct survey *s, const char *begin, const char *end);

/// Gives a token to the nesting guard.
static inline void survey_nest(struct survey *s, struct ir_token token) {
  const char *fault = s->fault ? NULL : nesting_step(&s->nesting, token);
  if (fault)
    survey_fail(s, token.begin, fault);
}

// Each of these takes a token that `lexer` has just read, and any more that
// belong to it, and gives the nesting guard what MLIR will see of them.

void survey_symbol(struct survey *s, struct ir_lexer *lexer,
                   struct ir_token symbol);
void survey_alias(struct survey *s, const struct ir_lexer *lexer,
                  struct ir_token name);
/// A word or a number.
void survey_builtin(struct survey *s, struct ir_lexer *lexer,
                    struct ir_token token);

/// Takes a `{-# ... #-}` section, whose first token has been read.
void survey_resources(struct survey *s, struct ir_lexer *lexer);
void survey_resource_use(struct survey *s, struct ir_token key, unsigned use);

/// Makes the bodies of stand-ins differ where what they stand for does.
void survey_number_stand_ins(struct survey *s);

/// Replaces `text`, which is builtin syntax, with a stand-in that starts with
/// `sigil`.
void survey_keep_verbatim(struct survey *s, MlirStringRef text, char sigil);

#endif
