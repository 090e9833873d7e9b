#include "mlir/nesting_step.h"

#include "mlir-c/Opfx/IR.h"

const char too_deep[] = "nested more than 1000 deep";
const char too_large[] =
    "this alias stands for more than a billion attributes and types";
const char no_memory[] = "out of memory";

enum { MAX_ALIAS_SIZE = 1000000000 };

const struct alias *nesting_alias(const struct nesting *n,
                                  struct ir_token name) {
  uint32_t i = name_set_find(&n->alias_names, ir_text(name));
  return i == TABLE_NONE ? NULL : &n->aliases.items[i];
}

/// Whether two tokens outside all brackets are of one attribute or type.
static bool belong_together(int first, int second) {
  return first == '=' || first == ':' || first == '-' || first == IR_ARROW ||
         second == '<' || second == '(' || second == '[' || second == ':' ||
         second == IR_ARROW;
}

/// MLIR's printer gives aliases of its own to locations and debug information,
/// and writes out anything else at each use.
static bool is_written_out(const struct alias *alias) {
  return *alias->value.begin != '#' && !ir_is_word(alias->value, STR("loc"));
}

static const char *add_to_definition(struct nesting *n, struct ir_token token) {
  struct alias *defined = &n->aliases.items[n->aliases.count - 1];
  const struct alias *used =
      token.kind == IR_ALIAS ? nesting_alias(n, token) : NULL;
  if (!defined->value.kind)
    defined->value = used && used != defined ? used->value : token;
  size_t depth =
      nesting_level(n).braces + nesting_level(n).others + n->operators;
  if (used && used != defined) {
    depth += used->depth;
    defined->size += is_written_out(used) ? used->size : 0;
  }
  defined->size++;
  if (defined->depth < depth)
    defined->depth = depth;
  return depth > MAX_DEPTH                ? too_deep
         : defined->size > MAX_ALIAS_SIZE ? too_large
                                          : NULL;
}

const char *nesting_follow_aliases(struct nesting *n, struct ir_token token,
                                   bool outside) {
  if (outside && token.kind == '=' && n->last.kind == IR_ALIAS &&
      !nesting_alias(n, n->last)) {
    n->defining = true;
    return VECTOR_PUSH(&n->aliases, (struct alias){0}) &&
                   name_set_add(&n->alias_names, ir_text(n->last))
               ? NULL
               : no_memory;
  }
  if (outside && !belong_together(n->last.kind, token.kind))
    n->defining = false;
  return n->defining ? add_to_definition(n, token) : NULL;
}

bool nesting_begin(struct nesting *n) {
  // A brace may bring a region list along, and any bracket a location.
  n->open = mem_alloc(sizeof *n->open * 5 * (MAX_DEPTH + 2));
  if (n->open)
    n->open[0] = (struct level){0};
  return n->open;
}

const char *nesting_step(struct nesting *n, struct ir_token token) {
  return nesting_step_inline(n, token);
}

void nesting_free(struct nesting *n) {
  mem_free(n->open);
  name_set_free(&n->alias_names);
  VECTOR_FREE(&n->aliases);
}

static const char *find_fault(MlirStringRef text, bool without_comments) {
  if (text.length <= MAX_DEPTH)
    return NULL;
  struct nesting nesting = {0};
  struct ir_lexer lexer = ir_lexer_on(text.data, text.data + text.length);
  lexer.without_comments = without_comments;
  const char *fault = nesting_begin(&nesting) ? NULL : no_memory;
  while (!fault && nesting.last.kind != IR_END)
    fault = nesting_step(&nesting, ir_next(&lexer));
  nesting_free(&nesting);
  return fault;
}

const char *nesting_check(MlirStringRef text) {
  return find_fault(text, false);
}

bool opfxTextNestsTooDeep(MlirStringRef text) {
  // A pipeline has no comments.
  return nesting_check(text) || find_fault(text, true);
}
