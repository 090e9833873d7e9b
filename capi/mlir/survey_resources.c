// The `{-# ... #-}` section of a file. MLIR refuses the resources of a dialect
// that it does not know, drops a builtin one that it sees no use of, and
// crashes on some malformed blobs.

#include "mlir/survey.h"

#include <stdlib.h>

static unsigned *uses_of(struct survey *s, struct ir_token key) {
  uint32_t known = name_set_find(&s->resource_keys, ir_text(key));
  if (known != TABLE_NONE)
    return &s->resource_uses.items[known];
  return survey_allocated(s, VECTOR_PUSH(&s->resource_uses, 0) &&
                                 name_set_add(&s->resource_keys, ir_text(key)))
             ? &s->resource_uses.items[s->resource_uses.count - 1]
             : NULL;
}

void survey_resource_use(struct survey *s, struct ir_token key, unsigned use) {
  unsigned *uses = uses_of(s, key);
  if (uses)
    *uses |= use;
}

/// A blob is a string in hex, whose first four bytes are its alignment.
enum { BLOB_HEAD = sizeof "0x00000000" - 1, MAX_ALIGNMENT = 1 << 20 };

static bool is_blob(struct ir_token value) {
  return value.kind == IR_STRING && str_starts_with(ir_text(value), STR("0x"));
}

/// MLIR checks the digits of the blobs that it reads.
static const char *find_blob_fault(struct ir_token value, bool read_by_mlir) {
  MlirStringRef text = ir_text(value);
  if (!is_blob(value))
    return NULL;
  if (text.length < BLOB_HEAD)
    return "a resource blob must start with four bytes of alignment";
  // The closing quote ends the search.
  if (!read_by_mlir &&
      (value.end[-1] != '"' || text.length % 2 ||
       strspn(text.data + 2, "0123456789abcdefABCDEF") != text.length - 2))
    return "a resource blob must have two hex digits for each byte";
  char digits[BLOB_HEAD + 1] = {0};
  memcpy(digits, text.data, BLOB_HEAD);
  uint32_t alignment = __builtin_bswap32((uint32_t)strtoul(digits, NULL, 16));
  // MLIR itself prints no alignment for a blob with no data.
  if ((!alignment && text.length > BLOB_HEAD) ||
      (alignment & (alignment - 1)) || alignment > MAX_ALIGNMENT)
    return "the alignment of a resource blob, its first four bytes, must be a "
           "power of two up to 1 MiB";
  return NULL;
}

/// Reads `name :`, or a comma and then that. The kind is IR_END otherwise.
static struct ir_token read_key(struct ir_lexer *lexer) {
  struct ir_lexer ahead = *lexer;
  struct ir_token key = ir_next(&ahead);
  if (key.kind == ',')
    key = ir_next(&ahead);
  if ((key.kind != IR_WORD && key.kind != IR_STRING) ||
      ir_next(&ahead).kind != ':')
    return (struct ir_token){IR_END};
  *lexer = ahead;
  return key;
}

static bool read_punctuation(struct ir_lexer *lexer, int kind) {
  return ir_peek(*lexer).kind == kind && ir_next(lexer).kind;
}

enum owner { OWNER_MLIR, OWNER_BUILTIN, OWNER_FOREIGN };

static bool must_keep(struct survey *s, enum owner owner, struct ir_token key) {
  if (owner != OWNER_BUILTIN)
    return owner == OWNER_FOREIGN;
  unsigned *uses = uses_of(s, key);
  if (!uses || *uses == USED_BY_MLIR || (*uses & RESOURCE_KEPT))
    return false;
  *uses |= RESOURCE_KEPT;
  return true;
}

/// Reads `{ key: value, ... }`, and adds to `kept`.
static bool read_entries(struct survey *s, struct ir_lexer *lexer,
                         struct ir_token group, enum owner owner,
                         struct text *kept) {
  if (!read_punctuation(lexer, '{'))
    return false;
  bool any = false;
  for (struct ir_token key; (key = read_key(lexer)).kind != IR_END;) {
    struct ir_token value = ir_next(lexer);
    const char *fault = find_blob_fault(value, owner != OWNER_FOREIGN);
    if (fault)
      survey_fail(s, value.begin, fault);
    // MLIR forgets the alignment of an empty blob, and its bytecode needs one.
    s->needs_text |= ir_text(value).length == BLOB_HEAD && is_blob(value);
    if (!must_keep(s, owner, key))
      continue;
    if (!any)
      text_printf(kept, "%s    %.*s: {", kept->length ? ",\n" : "",
                  STR_ARG(ir_span(group.begin, group.end)));
    text_printf(kept, "%s\n      %.*s: ", any ? "," : "",
                STR_ARG(ir_span(key.begin, key.end)));
    text_add(kept, ir_span(value.begin, value.end));
    any = true;
  }
  if (any)
    text_add(kept, STR("\n    }"));
  return read_punctuation(lexer, '}');
}

/// Reads `{ group: {...}, ... }`, and hides the foreign groups from MLIR.
static bool read_groups(struct survey *s, struct ir_lexer *lexer,
                        bool of_dialects, struct text *kept) {
  if (!read_punctuation(lexer, '{'))
    return false;
  bool any_hidden = false, any_left = false;
  for (;;) {
    // This takes in the comma before the group.
    const char *begin = lexer->at;
    struct ir_token group = read_key(lexer);
    if (group.kind == IR_END)
      return read_punctuation(lexer, '}');
    enum owner owner = OWNER_MLIR;
    if (of_dialects && str_equal(ir_text(group), STR("builtin")))
      owner = OWNER_BUILTIN;
    else if (of_dialects &&
             survey_dialect(s, ir_text(group)) == DIALECT_FOREIGN)
      owner = OWNER_FOREIGN;
    if (!read_entries(s, lexer, group, owner, kept))
      return false;
    if (owner == OWNER_FOREIGN)
      survey_blank(s, begin, lexer->at);
    else if (any_hidden && !any_left)
      survey_blank(s, begin, group.begin);
    any_hidden |= owner == OWNER_FOREIGN;
    any_left |= owner != OWNER_FOREIGN;
  }
}

void survey_resources(struct survey *s, struct ir_lexer *lexer) {
  struct text kept = {0};
  // Where the text is not as expected, MLIR says what is wrong.
  for (struct ir_token key; (key = read_key(lexer)).kind != IR_END;)
    if (!read_groups(s, lexer, ir_is_word(key, STR("dialect_resources")),
                     &kept))
      break;
  if (survey_allocated(s, !kept.failed) && kept.length) {
    text_add(&s->kept_resources, STR("{-#\n  dialect_resources: {\n"));
    text_add(&s->kept_resources, text_get(&kept));
    text_add(&s->kept_resources, STR("\n  }\n#-}\n"));
  }
  text_free(&kept);
}
