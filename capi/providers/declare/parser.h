// Compiles a text of declarations, and collects all of its mistakes.
//
// A function that returns bool gives false when it has recorded a mistake, or
// that memory ran out.

#ifndef OPFX_PROVIDERS_DECLARE_PARSER_H
#define OPFX_PROVIDERS_DECLARE_PARSER_H

#include "providers/declare/declaration.h"
#include "providers/declare/lexer.h"
#include "providers/declare/source.h"
#include "registry/resource.h"
#include "support/nearest.h"
#include "support/table.h"

/// A `resource` or `state` statement.
struct parsed_resource {
  /// Parts of the source. The parent is empty if there is none.
  MlirStringRef name, parent;
  bool addressable;
  uint32_t line_number;
  /// The parent's place in the parser's list; TABLE_NONE if it is not there.
  uint32_t parent_index;
  /// Which walk up the parents came here first; zero for none yet.
  uint32_t walk;
  MlirSideEffectResource *cell;
};

struct closed_signature {
  struct closed_signature *next;
  const struct shape *shapes;
  /// A line with no condition, or two with opposite ones.
  uint32_t lines[2];
};

/// A `type` or `space` statement.
struct parsed_type {
  /// With its `!` or `#`.
  MlirStringRef name;
  uint32_t traits, line_number;
};

struct parsed_op {
  MlirStringRef name;
  /// The name on the op's first line, in the source.
  MlirStringRef at;
  struct declaration *declaration;
  struct line *last_line;
  /// The signatures for which no case is left.
  struct closed_signature *closed;
  /// The first line that is `recursive`, and the first that is neither that nor
  /// `unknown`, with its op name.
  uint32_t recursive_line;
  MlirStringRef not_recursive;
};

struct label {
  MlirStringRef name;
  enum side side;
  uint32_t slot;
  enum arity arity;
  bool is_view;
};

/// A condition that an earlier line of an op had.
struct seen_condition {
  MlirStringRef key;
  const struct line *line;
};

/// Zero it, then set the first three fields. A built-in description has no
/// context, and so no literal that is a float, a symbol or an attribute.
struct parser {
  MlirContext context;
  struct source *source;
  struct unit *unit;

  VECTOR(struct parsed_resource) resources;
  /// Indexes of `resources`, parents before children.
  VECTOR(uint32_t) resource_order;
  VECTOR(struct parsed_op) ops;
  VECTOR(struct parsed_type) types;
  struct declared_dialect *dialects;
  VECTOR(struct seen_condition) conditions;
  struct table resource_index, op_index, type_index, condition_index;
  struct arena scratch;
  const MlirSideEffectResource *default_resource;

  // The statement in hand.
  struct lexer lexer;
  uint32_t line_number;
  struct line *line;
  VECTOR(struct label) labels;
  struct table label_index;
};

/// How many names are tried for "did you mean", which bounds the time that a
/// text full of mistakes takes.
enum { SUGGESTION_LIMIT = 2000 };

// parser.c

void parse_text(struct parser *p);
void parser_free(struct parser *p);

/// Zeroed memory that lasts as long as the unit; null if memory ran out.
void *parser_alloc(struct parser *p, size_t count, size_t size);
#define PARSER_NEW(p, type) ((type *)parser_alloc((p), 1, sizeof(type)))

/// Takes the current token if it is of that kind.
bool parser_accept(struct parser *p, int kind);
bool parser_accept_word(struct parser *p, const char *keyword);

/// Records that the current token is not `what`.
bool parser_expected(struct parser *p, const char *what, const char *hint);

/// Copies the token's name into the unit, with its escapes resolved.
bool parser_name(struct parser *p, struct token token, MlirStringRef *name);

/// The source from `start` to the end of the token that was taken last.
MlirStringRef parser_since(const struct parser *p, MlirStringRef start);

/// Whether the name has the form `dialect.op`.
bool is_op_name(MlirStringRef name);

/// Parses `@name` or `@outer::@inner`.
bool parse_symbol(struct parser *p, MlirAttribute *symbol);

// signature.c

bool parse_signature(struct parser *p);
struct label *find_label(const struct parser *p, MlirStringRef name);

/// Parses a label of this line's signature, with or without its `...` or `?`;
/// null after a mistake.
struct label *parse_label(struct parser *p, const char *hint);

/// The same, for an operand. If `single` names a role, that needs exactly one
/// value.
const struct label *parse_operand(struct parser *p, const char *single,
                                  const char *hint);
/// The same, for a result.
struct label *parse_result(struct parser *p, const char *hint);
/// Records that `name` is no label, nor a resource if one would have done.
bool unknown_label(struct parser *p, MlirStringRef name, bool or_resource);

static inline struct subject label_subject(const struct label *label) {
  return (struct subject){SUBJECT_SLOT,
                          {.side = label->side, .slot = label->slot}};
}

// resources.c

bool at_resource_statement(const struct parser *p);
bool parse_resource_statement(struct parser *p);

/// Checks and orders the resources, once all of them are parsed.
void link_resources(struct parser *p);

/// Null unless this text defines it.
const struct parsed_resource *find_own_resource(const struct parser *p,
                                                MlirStringRef name);

struct resource_use {
  const MlirSideEffectResource *cell;
  bool addressable;
};

/// Looks in this text, then in the process. Records no mistake.
bool find_resource(struct parser *p, MlirStringRef name,
                   struct resource_use *use);
bool unknown_resource(struct parser *p, MlirStringRef name);
void offer_resources(const struct parser *p, struct nearest *nearest);

/// Defines the resources in the process and fills their cells, or adds the
/// reason to `why` and defines none.
bool define_resources(struct parser *p, struct text *why);

// dialects.c

bool at_dialect_statement(const struct parser *p);
/// Parses a `dialect`, `type` or `space` statement.
bool parse_dialect_statement(struct parser *p);
/// The statement about the dialect of that op, or null.
const struct declared_dialect *find_dialect(const struct parser *p,
                                            MlirStringRef op_name);

// conditions.c

/// Parses what follows `when` or `if`; null after a mistake.
const struct condition *parse_condition(struct parser *p);
bool parse_integer(struct parser *p, int64_t *value);

// reachability.c

/// Checks that the op's earlier lines leave a case for this one, whose op name
/// is `at`.
bool check_reachable(struct parser *p, struct parsed_op *op, MlirStringRef at);

// clauses.c

/// Parses the rest of the line.
bool parse_clauses(struct parser *p);
bool is_clause_keyword(struct token token);
/// The first clause that speaks of one of those topics.
const char *keyword_of_topics(uint32_t topics);

#endif
