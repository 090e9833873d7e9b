// What the readers of clauses share. Each reads what follows its keyword, and
// is given the `variant` of its row in clauses.c.

#ifndef OPFX_PROVIDERS_DECLARE_CLAUSES_H
#define OPFX_PROVIDERS_DECLARE_CLAUSES_H

#include "providers/declare/parser.h"

/// The clauses of one line, so far.
struct clauses {
  struct parser *p;
  struct line *line;
  /// The keyword of the clause in hand.
  MlirStringRef keyword;
  struct declared_effect **next_effect;
  struct declared_alias **next_alias;
  VECTOR(uint32_t) slots;
  VECTOR(MlirStringRef) ignored;
  MlirStringRef ignore_at;
};

/// A copy that lasts as long as the unit; null if memory ran out.
const void *keep_items(struct parser *p, const void *items, size_t count,
                       size_t size);

static inline bool may_have_one_result(const struct line *line) {
  struct counts counts = shape_counts(&line->shapes[SIDE_RESULTS]);
  return counts.least <= 1 && counts.most >= 1;
}

/// Parses `@symbol` or `.attr`, if one comes next.
bool parse_symbolic(struct parser *p, struct subject *subject);

/// Parses labels of operands, and the `]` after them, into `c->slots`.
bool parse_slot_list(struct clauses *c, const char *label_hint,
                     const char *hint);

// terms.c

/// Null after a mistake.
struct declared_term *parse_term(struct parser *p, const char *hint);
/// Parses terms with commas between them, and the closing bracket.
bool parse_terms(struct parser *p, char closing,
                 const struct declared_term **first, const char *hint);

// effect_clauses.c

bool parse_effect(struct clauses *c, int kind);
bool parse_access(struct clauses *c, int kind);
bool parse_whole_access(struct clauses *c, int kind);
bool parse_ignore(struct clauses *c, int variant);
bool parse_sync(struct clauses *c, int is_barrier);

// alias_clauses.c

bool parse_view(struct clauses *c, int variant);
bool parse_window(struct clauses *c, int variant);
bool parse_operand_use(struct clauses *c, int kind);
bool parse_result_fact(struct clauses *c, int kind);
bool parse_holds(struct clauses *c, int variant);

// structure_clauses.c

/// The line's, made if need be; null if memory ran out.
struct declared_structure *structure_of(struct clauses *c);

bool parse_loop(struct clauses *c, int variant);
bool parse_carries(struct clauses *c, int variant);
bool parse_branch(struct clauses *c, int variant);
bool parse_yields(struct clauses *c, int variant);
bool parse_exits(struct clauses *c, int variant);
bool parse_jumps(struct clauses *c, int variant);
bool parse_call(struct clauses *c, int variant);
bool parse_computes(struct clauses *c, int variant);
bool parse_constraint(struct clauses *c, int is_positive);

#endif
