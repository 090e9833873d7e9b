// Turns a parsed text into changes of the registry, and makes all or none.

#include "mlir-c/Opfx/Declare.h"

#include "providers/declare/parser.h"
#include "providers/declare/providers.h"

#include <stdio.h>

struct change_list {
  struct parser *parser;
  VECTOR(struct change) changes;
};

/// The changes for one op name.
struct op_changes {
  struct change_list *plan;
  const struct parsed_op *op;
  /// What is attached at present; all null if nothing ever was.
  const struct entry *entry;
  struct name_info native;
  /// The part that all of its changes share.
  struct change common;
};

static const struct declaration *earlier(const struct op_changes *o,
                                         enum slot interface) {
  return declaration_behind(o->entry->providers[interface]);
}

static bool add_change(struct op_changes *o, struct change change,
                       const char *hint) {
  struct parser *p = o->plan->parser;
  struct text why = {0};
  bool ok = registry_check(p->context, &change, &why);
  if (!ok) {
    // A refusal gives its cause, then perhaps a semicolon and advice.
    const char *cause = text_get(&why).data, *advice = strstr(cause, "; ");
    source_mistake(p->source, o->op->at, "%.*s\n%s",
                   (int)(advice ? (size_t)(advice - cause) : strlen(cause)),
                   cause, advice ? advice + 2 : hint);
  }
  text_free(&why);
  return ok && (VECTOR_PUSH(&o->plan->changes, change) ||
                source_out_of_memory(p->source));
}

static bool attach(struct op_changes *o, enum slot interface) {
  struct parser *p = o->plan->parser;
  struct answer_callbacks *callbacks =
      ARENA_NEW(&p->scratch, struct answer_callbacks, 1);
  if (!callbacks)
    return source_out_of_memory(p->source);
  *callbacks = declared_callbacks(o->op->declaration, interface);
  struct change change = o->common;
  change.interface = &descriptors[interface]->interface;
  change.callbacks = callbacks;
  change.is_internal = change.is_trusted = true;
  return add_change(o, change, "write the op's name as it stands in the IR");
}

/// Attaches the provider if it is `wanted`, and otherwise removes that of an
/// earlier declaration. A callback stays unless it is replaced.
static bool attach_or_remove(struct op_changes *o, enum slot interface,
                             bool wanted) {
  if (wanted)
    return attach(o, interface);
  struct change change = o->common;
  change.interface = &descriptors[interface]->interface;
  return !earlier(o, interface) || add_change(o, change, "");
}

/// Whether a callback or an earlier declaration gives the op's own effects.
static bool has_provided_effects(const struct op_changes *o) {
  const struct declaration *declaration = earlier(o, SLOT_EFFECTS);
  return declaration ? declaration->topics & TOPIC_EFFECTS
                     : o->entry->providers[SLOT_EFFECTS] != NULL;
}

/// Whether the new lines say nothing of the op's effects.
static bool keeps_effects(const struct op_changes *o) {
  return !(o->op->declaration->topics & (TOPIC_EFFECTS | TOPIC_NATIVE));
}

/// As attach_or_remove, but an op that keeps its earlier effects must keep
/// their qualifiers too.
static bool replace_qualifiers(struct op_changes *o, enum slot interface) {
  uint32_t topics = declared_interfaces[interface].topics,
           qualifiers = declared_interfaces[interface].qualifiers;
  const struct declaration *before = earlier(o, interface);
  uint32_t now = o->op->declaration->topics;
  uint32_t lost =
      before && keeps_effects(o) ? before->topics & qualifiers & ~now : 0;
  if (lost && !(now & (topics & TOPIC_ROLES ? TOPIC_ROLES : topics)))
    return true;
  if (!lost || !has_provided_effects(o))
    return attach_or_remove(o, interface, now & topics);
  MlirStringRef place = o->entry->providers[interface]->source;
  return source_mistake(
      o->plan->parser->source, o->op->at,
      "this keeps the effects of '%.*s', but drops its '%s' from %.*s\n"
      "repeat that clause here, or give the op's effects anew",
      WORD_ARG(o->op->name), keyword_of_topics(lost), STR_ARG(place));
}

/// The traits of an op of a C++ dialect are fixed. Its lines are refused if
/// they give it one of these that it lacks; other traits are ignored.
static uint32_t required_traits(const struct op_changes *o) {
  const struct declaration *declaration = o->op->declaration;
  uint32_t traits = declaration->dialect ? OpfxTraitRecursive : UINT32_MAX;
  for (enum slot slot = 0; slot < SLOT_COUNT; slot++)
    if (declaration->topics & declared_interfaces[slot].topics)
      traits &= ~descriptors[slot]->interface.implied_traits;
  return traits;
}

static bool plan_traits(struct op_changes *o) {
  struct declaration *declaration = o->op->declaration;
  const struct declaration *before = earlier(o, SLOT_SIGNATURE);
  uint32_t declared_before = before ? before->traits & o->entry->traits : 0;
  if (keeps_effects(o))
    declaration->traits |= declared_before;
  struct change change = o->common;
  change.traits = (o->entry->traits & ~declared_before) | declaration->traits;
  if (o->native.origin == ORIGIN_CPP)
    change.traits &= o->native.traits | required_traits(o);
  return change.traits == o->entry->traits ||
         add_change(o, change, "remove that clause");
}

static bool same_lines(const struct line *a, const struct line *b) {
  for (; a && b && str_equal(a->text, b->text); a = a->next)
    b = b->next;
  return !a && !b;
}

/// An op has one effects provider. Once some lines replace it, a line that
/// states no effects has none to fall back on, and so becomes unknown.
static void mark_silent_lines_unknown(const struct op_changes *o) {
  const struct declaration *before = earlier(o, SLOT_EFFECTS);
  struct line *lines = o->op->declaration->lines;
  bool repeated = before && same_lines(before->lines, lines);
  const struct line *same_line = repeated ? before->lines : NULL;
  for (struct line *line = lines; line; line = line->next) {
    if (!(line->topics & (TOPIC_EFFECTS | TOPIC_NATIVE)) &&
        (!same_line || same_line->topics & TOPIC_UNKNOWN))
      line->topics |= TOPIC_EFFECTS | TOPIC_UNKNOWN;
    same_line = same_line ? same_line->next : NULL;
  }
}

static bool plan_providers(struct op_changes *o) {
  const struct declaration *declaration = o->op->declaration;
  struct name_info native = o->native;
  bool gives_effects = declaration->topics & TOPIC_EFFECTS;
  if (gives_effects && has_provided_effects(o))
    mark_silent_lines_unknown(o);
  // The trait alone would leave an op that no line holds for with no effects.
  bool guards_trait = declaration->traits & OpfxTraitRecursive &&
                      !(native.models & MODEL_EFFECTS) &&
                      !has_provided_effects(o);
  // Effects without `speculatable` say that the op is not, unless that is for
  // MLIR or a callback to say.
  bool is_answered_elsewhere =
      (o->entry->providers[SLOT_SPECULATABILITY] &&
       !earlier(o, SLOT_SPECULATABILITY)) ||
      ((native.models & MODEL_SPECULATABILITY) && !o->common.override_native);
  bool gives_speculatability =
      declaration->topics & (TOPIC_SPECULATABLE | TOPIC_TRAPS) ||
      (gives_effects && !is_answered_elsewhere);

  // Every declaration has a signature provider, by which the next one knows it.
  bool ok =
      attach(o, SLOT_SIGNATURE) &&
      ((keeps_effects(o) && !guards_trait) ||
       attach_or_remove(o, SLOT_EFFECTS, gives_effects || guards_trait)) &&
      attach_or_remove(o, SLOT_SPECULATABILITY, gives_speculatability);
  for (enum slot slot = 0; ok && slot < SLOT_COUNT; slot++)
    if (declared_interfaces[slot].topics && !descriptors[slot]->ask)
      ok = replace_qualifiers(o, slot);
  return ok;
}

static bool plan_op(struct change_list *plan, const struct parsed_op *op) {
  static const struct entry nothing;
  struct parser *p = plan->parser;
  const struct line *first = op->declaration->lines;
  size_t room = p->unit->source_name.length + sizeof ":4294967295";
  char *place = arena_alloc(&p->scratch, room, 1);
  if (!place)
    return source_out_of_memory(p->source);
  (void)snprintf(place, room, "%s:%u", p->unit->source_name.data,
                 first ? first->number : 0);

  const struct entry *entry = registry_find(p->context, op->name);
  struct name_info native = bridge_name_info(p->context, op->name);
  // A `dialect` statement makes the text fit any MLIR, whatever it knows of the
  // dialect.
  bool is_portable = op->declaration->dialect;
  if (is_portable && native.origin == ORIGIN_MISSING)
    return true;
  struct op_changes o = {
      plan,
      op,
      entry ? entry : &nothing,
      native,
      {.op_name = op->name,
       .source = mlirStringRefCreateFromCString(place),
       .override_native =
           is_portable || op->declaration->topics & TOPIC_OVERRIDE}};
  return plan_providers(&o) && plan_traits(&o);
}

/// No dialect may be loaded while passes run, so one whose ops they may add is
/// loaded now.
static void load_dialect_of(MlirContext context, MlirStringRef op_name) {
  const char *dot =
      op_name.data ? memchr(op_name.data, '.', op_name.length) : NULL;
  if (dot)
    mlirContextGetOrLoadDialect(
        context, (MlirStringRef){op_name.data, dot - op_name.data});
}

static bool compile_and_apply(struct parser *p) {
  struct change_list plan = {.parser = p};
  struct text why = {0};
  parse_text(p);
  for (size_t i = 0; i < p->ops.count && !source_is_hopeless(p->source); i++)
    plan_op(&plan, &p->ops.items[i]);
  for (size_t i = 0; i < p->types.count; i++)
    if (!VECTOR_PUSH(&plan.changes,
                     (struct change){.op_name = p->types.items[i].name,
                                     .traits = p->types.items[i].traits,
                                     .is_of_type = true}))
      source_out_of_memory(p->source);
  bool ok = source_is_sound(p->source);
  if (ok && !define_resources(p, &why)) {
    emit_error(mlirLocationUnknownGet(p->context), "%.*s: %.*s",
               STR_ARG(p->unit->source_name), STR_ARG(text_get(&why)));
    ok = false;
  }
  ok = ok &&
       (!plan.changes.count ||
        registry_apply(p->context, plan.changes.items, plan.changes.count));
  for (const struct declared_dialect *d = p->dialects; ok && d; d = d->next) {
    load_dialect_of(p->context, d->guard);
    load_dialect_of(p->context, d->guard_terminator);
    load_dialect_of(p->context, d->jump);
  }
  text_free(&why);
  VECTOR_FREE(&plan.changes);
  return ok;
}

MlirLogicalResult opfxDeclare(MlirContext context, MlirStringRef text,
                              MlirStringRef sourceName) {
  if (!registry_may_change(context))
    return mlirLogicalResultFailure();
  MlirStringRef name =
      sourceName.data && sourceName.length ? sourceName : STR("<string>");
  if (!text.data && text.length) {
    emit_error(mlirLocationUnknownGet(context), "the text of %.*s is null",
               STR_ARG(name));
    return mlirLogicalResultFailure();
  }
  if (text.length > SOURCE_LIMIT) {
    source_refuse_size(context, name);
    return mlirLogicalResultFailure();
  }

  struct source source = {0};
  struct parser parser = {
      .context = context, .source = &source, .unit = unit_create(name)};
  bool ok = (parser.unit || source_out_of_memory(&source)) &&
            source_decode(&source, text) && compile_and_apply(&parser);
  source_report(&source, context, name);
  if (parser.unit)
    unit_release(parser.unit);
  parser_free(&parser);
  source_free(&source);
  return result_of(ok);
}
