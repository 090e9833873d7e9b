#include "report/words.h"

#include "interfaces/effects.h"
#include "mlir-c/BuiltinAttributes.h"

#include <ctype.h>

//===----------------------------------------------------------------------===//
// Names in the source
//===----------------------------------------------------------------------===//

static bool index_lines(struct report *r) {
  MlirStringRef source = r->options.source;
  size_t at = source.length - bridge_skip_byte_order_marks(source).length;
  while (report_has(r, VECTOR_PUSH(&r->lines, at))) {
    const char *end = memchr(source.data + at, '\n', source.length - at);
    if (!end)
      return true;
    at = (size_t)(end - source.data) + 1;
  }
  return false;
}

/// The character of the source that `location` points to; or null.
static const char *source_at(struct report *r, MlirLocation location) {
  struct position at = bridge_location_position(location);
  MlirStringRef source = r->options.source;
  if (!source.length || !at.line || !at.column ||
      !str_equal(at.file, r->options.sourceName) ||
      (!r->lines.count && !index_lines(r)) || at.line > r->lines.count)
    return NULL;
  size_t offset = r->lines.items[at.line - 1] + at.column - 1;
  return offset < source.length ? source.data + offset : NULL;
}

static bool is_in_name(char c) {
  return isalnum((unsigned char)c) || c == '_' || c == '$' || c == '.' ||
         c == '-';
}

static const char *past_name(const char *at, const char *end) {
  while (at < end && is_in_name(*at))
    at++;
  return at;
}

static const char *before_spaces(const char *start, const char *at) {
  while (at > start && isspace((unsigned char)at[-1]))
    at--;
  return at;
}

/// Whether the text at `at` starts an op called `name`, whose custom syntax may
/// leave the dialect out. A location that was written by hand may point
/// anywhere.
static bool starts_op(const char *at, const char *end, MlirStringRef name) {
  at += *at == '"';
  size_t length = (size_t)(past_name(at, end) - at);
  return length && length <= name.length &&
         !memcmp(at, name.data + name.length - length, length);
}

/// Reads `%a, %b:2 =` backwards from the op's name at `at`.
static bool add_result_name(struct text *text, const char *start,
                            const char *at, size_t index, size_t count) {
  for (char separator = '='; count > index; separator = ',') {
    at = before_spaces(start, at);
    if (at == start || *--at != separator)
      return false;
    const char *end = at = before_spaces(start, at);
    while (at > start && (is_in_name(at[-1]) || at[-1] == ':'))
      at--;
    if (at == start || *--at != '%')
      return false;
    const char *colon = past_name(at + 1, end);
    size_t group = colon == end;
    for (const char *digit = colon + 1; digit < end && group <= count; digit++)
      group = group * 10 + (size_t)(*digit - '0');
    if (!group || group > count)
      return false;
    count -= group;
    if (count > index)
      continue;
    text_add(text, (MlirStringRef){at, (size_t)(colon - at)});
    if (group > 1)
      text_printf(text, "#%zu", index - count);
  }
  return true;
}

static bool add_source_name(struct report *r, struct text *text,
                            MlirValue value) {
  const char *at = source_at(r, bridge_value_location(value));
  if (!at)
    return false;
  const char *start = r->options.source.data;
  const char *end = start + r->options.source.length;
  if (mlirValueIsAOpResult(value)) {
    MlirOperation op = mlirOpResultGetOwner(value);
    return starts_op(at, end, op_name_of(op)) &&
           add_result_name(text, start, at, mlirOpResultGetResultNumber(value),
                           mlirOperationGetNumResults(op));
  }
  if (*at == '%')
    text_add(text, (MlirStringRef){at, (size_t)(past_name(at + 1, end) - at)});
  return *at == '%';
}

void add_line(const struct report *r, struct text *text, MlirOperation op) {
  OpfxPlace place = place_of(op);
  if (!place.line)
    return;
  if (r->remark.place.line && !str_equal(place.file, r->remark.place.file))
    text_printf(text, " at %.*s:%td", STR_ARG(place.file), place.line);
  else
    text_printf(text, " at line %td", place.line);
}

void add_value(struct report *r, struct text *text, uint32_t value,
               enum wording wording) {
  const struct snapshot *s = &r->snapshot;
  const struct value *v = value_at(s, value);
  if (add_source_name(r, text, v->handle))
    return;
  if (mlirValueIsABlockArgument(v->handle)) {
    MlirBlock block = mlirBlockArgumentGetOwner(v->handle);
    MlirOperation owner = mlirBlockGetParentOperation(block);
    bool of_function =
        owner.ptr &&
        (op_at(s, region_at(s, block_at(s, v->owner)->region)->op)->flags &
         OP_FUNCTION) &&
        mlirRegionGetFirstBlock(mlirBlockGetParentRegion(block)).ptr ==
            block.ptr;
    text_printf(text, "%sargument %td", of_function ? "" : "block ",
                mlirBlockArgumentGetArgNumber(v->handle));
    return;
  }
  MlirOperation op = mlirOpResultGetOwner(v->handle);
  if (wording == WORDING_FULL) {
    if (mlirOperationGetNumResults(op) > 1)
      text_printf(text, "result %td", mlirOpResultGetResultNumber(v->handle));
    else
      text_add(text, STR("the result"));
    text_printf(text, " of '%.*s'", STR_ARG(op_name_of(op)));
    add_line(r, text, op);
    return;
  }
  text_add(text, op_name_of(op));
  if (place_of(op).line)
    text_printf(text, ":%td", place_of(op).line);
  if (mlirOperationGetNumResults(op) > 1)
    text_printf(text, "#%td", mlirOpResultGetResultNumber(v->handle));
}

//===----------------------------------------------------------------------===//
// Effects
//===----------------------------------------------------------------------===//

void add_target(struct report *r, struct text *text,
                const struct effect *effect, enum wording wording) {
  const struct snapshot *s = &r->snapshot;
  const struct effect_instance *instance = instance_of(s, effect);
  if (effect->value != NONE)
    add_value(r, text, effect->value, wording);
  else if (instance && instance->target_kind == TARGET_SYMBOL)
    mlirAttributePrint(instance->target.symbol, text_sink, text);
  else if (effect->resource)
    text_printf(
        text, wording == WORDING_FULL ? "'%.*s'" : "%.*s",
        STR_ARG(bridge_resource_name(s->resources.items[effect->resource])));
  else
    text_add(text, STR("any memory"));
}

const char *clause_of(const struct effect *effect) {
  bool exact = effect->access != NONE;
  return effect->does & DOES_WRITE  ? (exact ? "store" : "write")
         : effect->does & DOES_READ ? (exact ? "load" : "read")
         : effect->does & DOES_FREE ? "free"
                                    : "allocate";
}

const char *verb_of(const struct effect *effect) {
  return effect->does & DOES_WRITE  ? "writes"
         : effect->does & DOES_READ ? "reads"
         : effect->does & DOES_FREE ? "frees"
                                    : "allocates";
}

const char *scope_name(unsigned scope) {
  return scope >= OpfxSyncScopeSystem      ? "system"
         : scope >= OpfxSyncScopeDevice    ? "device"
         : scope >= OpfxSyncScopeCluster   ? "cluster"
         : scope >= OpfxSyncScopeWorkgroup ? "workgroup"
         : scope >= OpfxSyncScopeSubgroup  ? "subgroup"
                                           : "thread";
}

void add_sync_clause(struct text *text, MlirOperation op) {
  OpfxSync sync;
  struct describers by = describers_of(op);
  ask_one(op, &by, SLOT_SYNC, &sync);
  if (sync.barrier)
    text_printf(text, "barrier %s", scope_name(sync.maxScope));
  else
    text_printf(text, "sync %s..%s", scope_name(sync.minScope),
                scope_name(sync.maxScope));
}
