// Reading IR, with a guard against text that would overflow MLIR's stack.

#include "mlir-c/Opfx/IR.h"
#include "registry/registry.h"
#include "support/memory.h"
#include "support/table.h"
#include "support/vector.h"

#include <ctype.h>

enum { MAX_DEPTH = 1000 };

/// An alias stands for all the nesting of its definition.
struct alias {
  MlirStringRef name;
  size_t depth;
};

/// Braces are counted apart from the other brackets, so that an op's types and
/// operand lists do not count against the depth of its regions.
struct nesting {
  /// The open brackets. A region list's parenthesis is no level of its own,
  /// and stands here as REGION_LIST.
  char open[3 * (MAX_DEPTH + 2)];
  size_t count, braces, others;
  /// Minus signs in a row, on each of which the affine parser recurses.
  size_t signs;
  VECTOR(struct alias) aliases;
  struct table alias_index;
  /// Whether the last alias is still being defined.
  bool defining;
  bool out_of_memory;
};

enum { REGION_LIST = 'r' };

static char innermost(const struct nesting *n) {
  return n->count ? n->open[n->count - 1] : 0;
}

static void open_bracket(struct nesting *n, char bracket) {
  if (bracket == '{' && innermost(n) == '(') {
    n->open[n->count - 1] = REGION_LIST;
    n->others--;
  } else if (innermost(n) == REGION_LIST && bracket != '{') {
    n->open[n->count - 1] = '(';
    n->others++;
  }
  n->open[n->count++] = bracket;
  if (bracket == '{')
    n->braces++;
  else
    n->others++;
}

static void close_innermost(struct nesting *n) {
  if (!n->count)
    return;
  char bracket = n->open[--n->count];
  if (bracket == '{')
    n->braces--;
  else if (bracket != REGION_LIST)
    n->others--;
}

static bool is_name_character(char c) {
  return isalnum((unsigned char)c) || c == '_' || c == '$' || c == '.' ||
         c == '-';
}

/// Notes the alias whose `#` or `!` is at `*at`, and moves to its last
/// character. Returns the depth that it stands for.
static size_t scan_alias(struct nesting *n, const char **at, const char *end) {
  const char *next = *at + 1;
  while (next < end && is_name_character(*next))
    next++;
  MlirStringRef name = {*at, (size_t)(next - *at)};
  *at = next - 1;
  while (next < end && isspace((unsigned char)*next))
    next++;

  uint32_t hash = hash_bytes(name.data, name.length);
  TABLE_EACH (&n->alias_index, hash, i)
    if (str_equal(n->aliases.items[i].name, name))
      return n->defining && i + 1 == n->aliases.count
                 ? 0
                 : n->aliases.items[i].depth;
  if (!n->count && next < end && *next == '=') {
    n->defining = true;
    n->out_of_memory =
        !VECTOR_PUSH(&n->aliases, (struct alias){name, 0}) ||
        !table_insert(&n->alias_index, hash, (uint32_t)n->aliases.count - 1);
  }
  return 0;
}

/// Where `text` nests too deep or memory ran out; null if neither happens.
static const char *find_too_deep(struct nesting *n, MlirStringRef text) {
  const char *end = text.data + text.length;
  char last = 0;
  for (const char *at = text.data; at < end; at++) {
    char next = at + 1 < end ? at[1] : 0;
    size_t hidden = 0;
    if (isspace((unsigned char)*at)) {
      // A definition ends with the line on which its brackets close.
      if (*at == '\n' && !n->count && last != '=')
        n->defining = false;
      continue;
    }
    if (*at == '/' && next == '/') {
      while (at + 1 < end && at[1] != '\n' && at[1] != '\r')
        at++;
      continue;
    }
    last = *at;
    n->signs = *at == '-' ? n->signs + 1 : 0;
    switch (*at) {
    case '"':
      while (at + 1 < end && *++at != '"')
        at += *at == '\\' && at + 1 < end;
      continue;
    case '-':
      at += next == '>';
      break;
    case '#':
    case '!':
      hidden = scan_alias(n, &at, end);
      break;
    case '<':
      if (next != '=')
        open_bracket(n, '<');
      break;
    case '(':
    case '[':
    case '{':
      open_bracket(n, *at);
      break;
    case '>':
      if (innermost(n) == '<')
        close_innermost(n);
      continue;
    case ')':
    case ']':
    case '}':
      // A less-than sign that is still open was no bracket.
      while (innermost(n) == '<')
        close_innermost(n);
      close_innermost(n);
      continue;
    default:
      continue;
    }
    if (n->out_of_memory || n->braces > MAX_DEPTH ||
        n->others + n->signs > MAX_DEPTH || hidden > MAX_DEPTH)
      return at;
    if (n->defining) {
      size_t *depth = &n->aliases.items[n->aliases.count - 1].depth;
      if (*depth < n->count + hidden)
        *depth = n->count + hidden;
    }
  }
  return NULL;
}

static MlirLocation locate(MlirContext context, MlirStringRef name,
                           const char *start, const char *place) {
  unsigned line = 1, column = 1;
  for (const char *at = start; at < place; at++) {
    line += *at == '\n';
    column = *at == '\n' ? 1 : column + 1;
  }
  return mlirLocationFileLineColGet(context, name, line, column);
}

static bool check_nesting(MlirContext context, MlirStringRef text,
                          MlirStringRef name) {
  struct nesting nesting = {0};
  const char *place = find_too_deep(&nesting, text);
  VECTOR_FREE(&nesting.aliases);
  table_free(&nesting.alias_index);
  if (!place)
    return true;
  MlirLocation location = locate(context, name, text.data, place);
  if (nesting.out_of_memory)
    emit_error(location, "out of memory");
  else
    emit_error(location, "nested more than %d deep", MAX_DEPTH);
  return false;
}

static bool starts_with(MlirStringRef text, MlirStringRef prefix) {
  return text.length >= prefix.length &&
         !memcmp(text.data, prefix.data, prefix.length);
}

MlirModule opfxModuleCreateParse(MlirContext context, MlirStringRef source,
                                 MlirStringRef sourceName) {
  MlirModule module = {NULL};
  if (!context_fits(context))
    return module;
  if (!sourceName.length)
    sourceName = STR("-");
  struct decoded decoded = bridge_decode(source, mem_alloc);
  if (decoded.outcome != DECODING_DONE)
    bridge_emit_decoding_error(context, sourceName, &decoded);
  else if (starts_with(decoded.text, STR("ML\xefR")) ||
           check_nesting(context, decoded.text, sourceName))
    module = bridge_parse(context, decoded.text, sourceName, MAX_DEPTH);
  mem_free(decoded.memory);
  return module;
}

MlirLogicalResult opfxLoadDialectPlugin(MlirContext context,
                                        MlirStringRef path) {
  return result_of(registry_may_change(context) &&
                   bridge_load_dialect_plugin(context, path));
}
