// Names in descriptions that are probably misspelt.

#include "mlir-c/BuiltinAttributes.h"
#include "mlir/names.h"
#include "providers/declare/lexer.h"
#include "providers/declare/providers.h"
#include "report/check.h"
#include "support/nearest.h"

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

/// The edit distance within which a name counts as misspelt. Names in one
/// dialect share a prefix, so only the part after the dot counts as length.
static size_t edits_allowed(MlirStringRef name) {
  const char *dot = memchr(name.data, '.', name.length);
  return dot && name.data + name.length - dot > 10 ? 2 : 1;
}

static void check_op_name(struct checker *c, uint32_t op,
                          const struct entry **unused, size_t count) {
  MlirOperation handle = op_at(c->s, op)->handle;
  struct nearest nearest = {.word = op_name_of(handle), .best = STR("")};
  nearest.distance = edits_allowed(nearest.word) + 1;
  const struct entry *meant = NULL;
  for (size_t i = 0; i < count; i++)
    if (nearest_offer(&nearest, unused[i]->name))
      meant = unused[i];
  if (!meant)
    return;
  text_printf(remark_begin(c->r, "misspelt-name", handle),
              "'%.*s' is not described, but '%.*s' is, and matches no op",
              STR_ARG(nearest.word), STR_ARG(meant->name));
  c->author = author_of(main_provider(meant), (MlirOperation){NULL});
  end_finding(c, "correct the name, if the two are one op");
}

static void check_op_names(struct checker *c) {
  const struct snapshot *s = c->s;
  struct table used = {0};
  VECTOR(uint32_t) undescribed = {0};
  VECTOR(const struct entry *) unused = {0};
  bool ok = table_reserve(&used, s->names.count);
  // Names are numbered as they first appear.
  for (uint32_t op = 0; ok && op < s->ops.count; op++) {
    if (op_at(s, op)->name < used.count)
      continue;
    const struct entry *entry = entry_of(op_at(s, op)->handle);
    table_insert(&used,
                 hash_pointer(entry ? (const void *)entry : op_at(s, op)), op);
    if (!entry_is_described(entry) && is_undescribed(s, op))
      ok = VECTOR_PUSH(&undescribed, op);
  }
  MlirContext context = mlirOperationGetContext(c->r->root);
  const struct entry *entry;
  for (size_t i = 0; ok && (entry = registry_entry_at(context, i)); i++) {
    // A name that a dialect defines is spelt right.
    bool suspect =
        main_provider(entry) && entry->native.origin == ORIGIN_UNKNOWN;
    TABLE_EACH (&used, hash_pointer(entry), op)
      suspect &= entry_of(op_at(s, op)->handle) != entry;
    ok = !suspect || VECTOR_PUSH(&unused, entry);
  }
  for (size_t i = 0; report_has(c->r, ok) && i < undescribed.count; i++)
    check_op_name(c, undescribed.items[i], unused.items, unused.count);
  report_has(c->r, ok);
  table_free(&used);
  VECTOR_FREE(&undescribed);
  VECTOR_FREE(&unused);
}

//===----------------------------------------------------------------------===//
// Attributes
//===----------------------------------------------------------------------===//

/// An attribute of the ops of one name.
struct attribute_use {
  /// The first op that has it.
  uint32_t op;
  bool is_symbol, is_mentioned;
};

/// The declared ops of one name.
struct declared_ops {
  const struct declaration *declaration;
  uint32_t first;
  bool mentions_attributes;
  struct name_set attributes;
  VECTOR(struct attribute_use) uses;
};

/// An attribute's name in a line, and the token before it.
struct mention {
  const struct line *line;
  struct lexer lexer;
  struct token before, name;
};

/// Start with `line` set to the first of a declaration, and the rest zero.
static bool next_mention(struct mention *m) {
  for (; m->line; m->line = m->line->next) {
    if (!m->lexer.rest.data)
      m->lexer = lexer_start(m->line->text);
    while (m->lexer.token.kind != TOKEN_END) {
      m->before = m->name;
      m->name = lexer_take(&m->lexer);
      if (m->name.kind == TOKEN_ATTRIBUTE)
        return true;
    }
    m->lexer.rest.data = NULL;
  }
  return false;
}

/// False if memory ran out.
static bool note_attributes(struct declared_ops *ops, uint32_t op,
                            MlirOperation handle) {
  MlirAttribute all = bridge_op_attributes(handle, NULL, NULL);
  for (intptr_t i = 0, n = mlirDictionaryAttrGetNumElements(all); i < n; i++) {
    MlirNamedAttribute one = mlirDictionaryAttrGetElement(all, i);
    MlirStringRef name = mlirIdentifierStr(one.name);
    struct attribute_use use = {op, mlirAttributeIsASymbolRef(one.attribute)};
    if (name_set_find(&ops->attributes, name) == TABLE_NONE &&
        !(VECTOR_PUSH(&ops->uses, use) && name_set_add(&ops->attributes, name)))
      return false;
  }
  return true;
}

/// One slip apart; or as `volatile` is to `is_volatile`, and `val` to `value`.
static bool are_near(MlirStringRef written, MlirStringRef actual) {
  enum { SHORTEST = 3 };
  struct nearest nearest = {.word = written};
  nearest_offer(&nearest, actual);
  return written.length >= SHORTEST && actual.length >= SHORTEST &&
         (nearest.distance <= 1 || str_starts_with(actual, written) ||
          str_ends_with(actual, written));
}

/// The attribute that a name which no op has may be meant for; or NONE.
static uint32_t find_meant(const struct declared_ops *ops,
                           const struct mention *m) {
  bool wants_symbol = token_is(m->before, "call") || token_is(m->before, "of");
  for (uint32_t i = 0; i < ops->uses.count; i++) {
    const struct attribute_use *use = &ops->uses.items[i];
    if (!use->is_mentioned &&
        (are_near(m->name.name, ops->attributes.names.items[i]) ||
         (wants_symbol && use->is_symbol)))
      return i;
  }
  return NONE;
}

static void check_mentions(struct checker *c, struct declared_ops *ops) {
  const struct mention start = {ops->declaration->lines};
  for (struct mention m = start; next_mention(&m);) {
    uint32_t found = name_set_find(&ops->attributes, m.name.name);
    if (found != TABLE_NONE)
      ops->uses.items[found].is_mentioned = true;
  }
  for (struct mention m = start; next_mention(&m);) {
    uint32_t meant = name_set_find(&ops->attributes, m.name.name) == TABLE_NONE
                         ? find_meant(ops, &m)
                         : NONE;
    if (meant == NONE)
      continue;
    struct attribute_use *use = &ops->uses.items[meant];
    use->is_mentioned = true;
    text_printf(
        remark_begin(c->r, "misspelt-name", op_at(c->s, use->op)->handle),
        "'%.*s' has the attribute '%.*s', but its description speaks of "
        "'%.*s', which no such op has",
        OP_ARG(c->s, use->op), STR_ARG(ops->attributes.names.items[meant]),
        STR_ARG(m.name.name));
    c->author =
        (struct author){ops->declaration->unit->source_name, m.line->number};
    end_finding(c, "correct the name, if the two are one attribute");
  }
}

//===----------------------------------------------------------------------===//
// The ops that passes build
//===----------------------------------------------------------------------===//

/// Reports an op that a `dialect` statement names, unless it exists or is
/// described.
static void check_built_op(struct checker *c, const struct declared_ops *ops,
                           MlirStringRef name) {
  MlirContext context = mlirOperationGetContext(c->r->root);
  if (!name.data || entry_is_described(registry_find(context, name)))
    return;
  enum op_origin origin = bridge_name_info(context, name).origin;
  if (origin == ORIGIN_CPP || origin == ORIGIN_IRDL)
    return;
  struct text *text =
      begin_finding(c, "misspelt-name", ops->first, SLOT_SIGNATURE,
                    hash_bytes(name.data, name.length));
  if (!text)
    return;
  text_printf(text, "may make the passes build '%.*s', which %s", STR_ARG(name),
              origin == ORIGIN_MISSING ? "its dialect does not have"
                                       : "nothing describes");
  end_finding(c, "correct the name in the `dialect` statement, or describe "
                 "that op");
}

static void check_built_ops(struct checker *c, const struct declared_ops *ops) {
  const struct declared_dialect *dialect = ops->declaration->dialect;
  if (dialect && (ops->declaration->topics & TOPIC_LOOP)) {
    check_built_op(c, ops, dialect->guard);
    check_built_op(c, ops, dialect->guard_terminator);
  }
  if (dialect && (ops->declaration->topics & TOPIC_DESTINATION))
    check_built_op(c, ops, dialect->jump);
}

void check_names(struct checker *c) {
  const struct snapshot *s = c->s;
  check_op_names(c);
  struct declared_ops *by_name =
      ARENA_NEW(&c->r->arena, struct declared_ops, s->names.count);
  if (!report_has(c->r, by_name))
    return;
  for (uint32_t op = 0; op < s->ops.count; op++) {
    struct declared_ops *ops = &by_name[op_at(s, op)->name];
    const struct declaration *declaration =
        declaration_behind(user_provider(&name_of(s, op)->by, SLOT_SIGNATURE));
    if (declaration && !ops->declaration)
      *ops = (struct declared_ops){
          declaration, op, next_mention(&(struct mention){declaration->lines})};
    if (ops->mentions_attributes)
      report_has(c->r, note_attributes(ops, op, op_at(s, op)->handle));
  }
  for (struct declared_ops *ops = by_name; ops < by_name + s->names.count;
       ops++) {
    if (ops->declaration && !c->r->out_of_memory) {
      check_mentions(c, ops);
      check_built_ops(c, ops);
    }
    name_set_free(&ops->attributes);
    VECTOR_FREE(&ops->uses);
  }
}
