// A dialect's built-in description is compiled when one of its ops is first
// asked about, and then serves every context of the process.

#include "providers/built_in.h"

#include "providers/built_in_offsets.h"
#include "providers/declare/parser.h"
#include "providers/declare/providers.h"

#include <pthread.h>
#include <stdatomic.h>

struct built_in_dialect {
  struct unit *unit;
  /// A name that ends in `*` stands for all that start like it.
  VECTOR(struct entry) entries;
  struct table names;
  VECTOR(uint32_t) families;
};

static struct built_in_dialect *_Atomic compiled[MOST_UPSTREAM_TEXTS];

static void dialect_free(struct built_in_dialect *dialect) {
  for (size_t i = 0; i < dialect->entries.count; i++)
    for (size_t slot = 0; slot < SLOT_COUNT; slot++)
      mem_free(dialect->entries.items[i].providers[slot]);
  if (dialect->unit)
    unit_release(dialect->unit);
  VECTOR_FREE(&dialect->entries);
  VECTOR_FREE(&dialect->families);
  table_free(&dialect->names);
  mem_free(dialect);
}

static struct entry *add_entry(struct built_in_dialect *dialect,
                               MlirStringRef name, uint32_t traits) {
  uint32_t number = dialect->entries.count;
  bool added = VECTOR_PUSH(&dialect->entries,
                           (struct entry){.name = name, .traits = traits}) &&
               (str_ends_with(name, STR("*"))
                    ? VECTOR_PUSH(&dialect->families, number)
                    : table_insert(&dialect->names,
                                   hash_bytes(name.data, name.length), number));
  return added ? &dialect->entries.items[number] : NULL;
}

static bool has_view_of_symbol(const struct declaration *declaration) {
  for (const struct line *line = declaration->lines; line; line = line->next)
    for (const struct declared_alias *alias = line->aliases; alias;
         alias = alias->next)
      if (alias->kind == OpfxAliasKindView &&
          alias->source.kind != SUBJECT_SLOT)
        return true;
  return false;
}

/// Whether the answer replaces MLIR's own. One that promises less, such as
/// `unknown`, always does; any other needs `override`. A view of an operand
/// counts as MLIR's only for an op that is view-like.
static bool is_correction(const struct declaration *declaration,
                          enum slot slot) {
  if (slot == SLOT_ALIASING && !has_view_of_symbol(declaration))
    return false;
  uint32_t doubts = slot == SLOT_EFFECTS           ? TOPIC_UNKNOWN
                    : slot == SLOT_SPECULATABILITY ? TOPIC_TRAPS
                                                   : 0;
  return declaration->topics & (TOPIC_OVERRIDE | doubts);
}

static bool add_op(struct built_in_dialect *dialect,
                   const struct parsed_op *op) {
  struct entry *entry = add_entry(dialect, op->name, op->declaration->traits);
  for (enum slot slot = 0; entry && slot < SLOT_COUNT; slot++) {
    if (!(op->declaration->topics & declared_interfaces[slot].topics))
      continue;
    struct answer_callbacks callbacks =
        declared_callbacks(op->declaration, slot);
    if (slot == SLOT_ALIASING && built_in_offsets(op->name))
      callbacks.method = (any_method)built_in_offsets(op->name);
    entry->providers[slot] = provider_create(
        &(struct change){.interface = &descriptors[slot]->interface,
                         .callbacks = &callbacks,
                         .source = dialect->unit->source_name,
                         .is_internal = true,
                         .is_trusted = true});
    if (!entry->providers[slot])
      return false;
    entry->providers[slot]->overrides_native =
        is_correction(op->declaration, slot);
  }
  return entry;
}

/// Null if memory ran out. A test sees to it that the text has no mistake.
static struct built_in_dialect *compile(const struct embedded_text *embedded) {
  struct built_in_dialect *dialect = mem_calloc(1, sizeof *dialect);
  if (!dialect)
    return NULL;
  struct text name = {0}, why = {0};
  text_printf(&name, "built-in %s.opfx", embedded->name);
  struct source source = {.text = {embedded->text, embedded->length}};
  struct parser parser = {.source = &source,
                          .unit = dialect->unit =
                              name.failed ? NULL
                                          : unit_create(text_get(&name))};
  if (parser.unit)
    parse_text(&parser);
  bool ok = parser.unit && source_is_sound(&source) &&
            define_resources(&parser, &why);
  for (size_t i = 0; ok && i < parser.ops.count; i++)
    ok = add_op(dialect, &parser.ops.items[i]);
  for (size_t i = 0; ok && i < parser.types.count; i++)
    ok = add_entry(dialect, parser.types.items[i].name,
                   parser.types.items[i].traits);
  parser_free(&parser);
  source_free(&source);
  text_free(&name);
  text_free(&why);
  if (ok)
    return dialect;
  dialect_free(dialect);
  return NULL;
}

static void fail_for_lack_of_memory(MlirOperation op, part_sink sink,
                                    void *user, void *data) {
  opfxAnswerFail(STR("out of memory"));
}

static struct entry failing_entry;

static void make_failing_entry(void) {
  static _Alignas(max_align_t) char
      room[SLOT_COUNT][sizeof(struct provider) + 2 * sizeof(any_method)];
  for (size_t slot = 0; slot < SLOT_COUNT; slot++) {
    struct provider *provider = failing_entry.providers[slot] =
        (struct provider *)room[slot];
    provider->interface = &descriptors[slot]->interface;
    provider->overrides_native = provider->is_internal = true;
    provider->methods[0] = (any_method)fail_for_lack_of_memory;
  }
}

static const struct entry *find_entry(const struct built_in_dialect *dialect,
                                      MlirStringRef name) {
  TABLE_EACH (&dialect->names, hash_bytes(name.data, name.length), i)
    if (str_equal(dialect->entries.items[i].name, name))
      return &dialect->entries.items[i];
  for (size_t i = 0; i < dialect->families.count; i++) {
    const struct entry *family =
        &dialect->entries.items[dialect->families.items[i]];
    if (str_starts_with(
            name, (MlirStringRef){family->name.data, family->name.length - 1}))
      return family;
  }
  return NULL;
}

/// The place of the text for the dialect that `name` is of; past the last if
/// there is none.
static size_t text_for(MlirStringRef name) {
  size_t sigil = name.length && (*name.data == '!' || *name.data == '#');
  const char *dot = memchr(name.data, '.', name.length);
  MlirStringRef dialect = {name.data + sigil,
                           dot ? (size_t)(dot - name.data) - sigil : 0};
  size_t i = 0;
  while (i < upstream_text_count &&
         !(*upstream_texts[i].name == *dialect.data &&
           str_equal(mlirStringRefCreateFromCString(upstream_texts[i].name),
                     dialect)))
    i++;
  return i;
}

const struct entry *built_in_entry(MlirStringRef name) {
  size_t i = name.length ? text_for(name) : upstream_text_count;
  if (i == upstream_text_count)
    return NULL;
  if (!compiled[i]) {
    // Two threads may compile it at once, and the first to finish counts.
    struct built_in_dialect *fresh = compile(&upstream_texts[i]), *none = NULL;
    if (fresh && !atomic_compare_exchange_strong(&compiled[i], &none, fresh))
      dialect_free(fresh);
  }
  if (compiled[i])
    return find_entry(compiled[i], name);
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, make_failing_entry);
  return &failing_entry;
}
