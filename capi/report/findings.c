#include "report/findings.h"

static bool is_new(struct checker *c, struct finding_key key) {
  uint32_t hash = hash_word(
      hash_word(hash_word((uintptr_t)key.finding, key.name), key.line),
      key.detail);
  TABLE_EACH (&c->index, hash, i) {
    const struct finding_key *made = &c->made.items[i];
    if (made->finding == key.finding && made->name == key.name &&
        made->line == key.line && made->detail == key.detail)
      return false;
  }
  return report_has(c->r, VECTOR_PUSH(&c->made, key) &&
                              table_insert(&c->index, hash, c->made.count - 1));
}

struct text *begin_finding(struct checker *c, const char *finding, uint32_t op,
                           enum slot interface, uint32_t detail) {
  MlirOperation handle = op_at(c->s, op)->handle;
  const struct entry *entry = entry_of(handle);
  c->author =
      author_of(entry->providers[interface] ? entry->providers[interface]
                                            : main_provider(entry),
                handle);
  if (!is_new(c, (struct finding_key){finding, op_at(c->s, op)->name,
                                      c->author.line, detail}))
    return NULL;
  struct text *text = remark_begin(c->r, finding, handle);
  text_printf(text, "'%.*s' ", OP_ARG(c->s, op));
  return text;
}

void end_finding(struct checker *c, const char *fix) {
  struct text *text = remark_note_author(c->r, c->author);
  if (!c->author.line)
    text_printf(text, "in %.*s, ", STR_ARG(c->author.name));
  text_printf(text, "%s", fix);
  remark_end(c->r);
}

void checker_free(struct checker *c) {
  VECTOR_FREE(&c->made);
  table_free(&c->index);
}

bool has_described_effects(const struct snapshot *s, uint32_t op) {
  MlirOperation handle = op_at(s, op)->handle;
  const struct entry *entry = entry_of(handle);
  return main_provider(entry) && !(op_at(s, op)->own & DOES_UNKNOWN) &&
         (entry->providers[SLOT_EFFECTS] ||
          !(entry->native.models & MODEL_EFFECTS)) &&
         coverage_of(handle) != COVERAGE_NO_EFFECT_CLAUSE;
}
