// The survey's loop, and what it does about ops.

#include "mlir/survey.h"

#include "mlir-c/BuiltinAttributes.h"
#include "mlir/nesting_step.h"

void survey_fail(struct survey *s, const char *at, const char *fault) {
  if (!s->fault) {
    s->fault = fault;
    s->fault_at = at;
  }
}

char *survey_edit(struct survey *s, const char *at) {
  if (!s->edited) {
    s->edited = mem_alloc(s->text.length);
    if (!survey_allocated(s, s->edited))
      return NULL;
    memcpy(s->edited, s->text.data, s->text.length);
  }
  return s->edited + (at - s->text.data);
}

void survey_blank(struct survey *s, const char *begin, const char *end) {
  char *copy = survey_edit(s, begin);
  for (ptrdiff_t i = 0; copy && i < end - begin; i++)
    if (copy[i] != '\n')
      copy[i] = ' ';
}

enum dialect_kind survey_dialect(struct survey *s, MlirStringRef name) {
  uint32_t known = name_set_find(&s->dialects, name);
  if (known != TABLE_NONE)
    return s->dialect_kinds.items[known];
  enum dialect_kind kind = bridge_dialect_kind(s->context, name);
  s->has_foreign |= kind == DIALECT_FOREIGN;
  survey_allocated(s, VECTOR_PUSH(&s->dialect_kinds, kind) &&
                          name_set_add(&s->dialects, name));
  return kind;
}

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

/// The start of a C++ op in generic form, up to the end of its properties.
struct op_head {
  /// Its data is null outside such a head.
  MlirStringRef name;
  MlirAttribute property_names;
  /// How many brackets are open around the op.
  size_t depth;
};

/// Null unless `name` is that of a C++ op.
static MlirAttribute find_property_names(struct survey *s, MlirStringRef name) {
  uint32_t known = name_set_find(&s->op_names, name);
  if (known != TABLE_NONE)
    return s->property_names.items[known];
  const char *dot = memchr(name.data, '.', name.length);
  MlirAttribute names = {NULL};
  if (dot && survey_dialect(s, ir_span(name.data, dot)) == DIALECT_CPP) {
    names = bridge_property_names(s->context, name);
    s->has_newer |= !names.ptr;
  }
  survey_allocated(s, VECTOR_PUSH(&s->property_names, names) &&
                          name_set_add(&s->op_names, name));
  return names;
}

/// At the parenthesis that follows a string, where an op may start.
static struct op_head begin_op(struct survey *s, MlirStringRef name) {
  if (!s->op_names.names.count && !s->nesting.count)
    s->is_generic = str_equal(name, STR("builtin.module"));
  MlirAttribute names = find_property_names(s, name);
  return names.ptr ? (struct op_head){name, names, s->nesting.count}
                   : (struct op_head){0};
}

static void disguise(struct survey *s, struct op_head *op) {
  const char *dot = memchr(op->name.data, '.', op->name.length);
  char *copy = survey_edit(s, dot + 1);
  if (copy)
    *copy = (char)(*copy ^ DISGUISE_BIT);
  s->has_disguised_ops = s->has_newer = true;
  *op = (struct op_head){0};
}

/// MLIR would drop a property that it does not know, and refuse one whose type
/// has changed.
static void check_properties(struct survey *s, struct op_head *op,
                             struct ir_token token) {
  const struct nesting *n = &s->nesting;
  size_t depth = n->count - op->depth;
  int last = n->last.kind;
  if (!depth) {
    if (last == '>' || (token.kind != '[' && token.kind != '<'))
      *op = (struct op_head){0};
  } else if (depth == 1) {
    if (last == '<' && (token.kind != '{' || s->attempt != ATTEMPT_FIRST))
      disguise(s, op);
  } else if (depth == 2 && (last == '{' || last == ',') && token.kind != '}' &&
             !mlirDictionaryAttrGetElementByName(op->property_names,
                                                 ir_text(token))
                  .ptr) {
    disguise(s, op);
  }
}

//===----------------------------------------------------------------------===//
// The loop
//===----------------------------------------------------------------------===//

void survey_range(struct survey *s, const char *begin, const char *end) {
  struct ir_lexer lexer = ir_lexer_on(begin, end);
  const struct nesting *n = &s->nesting;
  struct op_head op = {0};
  for (struct ir_token token;
       !s->fault && (token = ir_next(&lexer)).kind != IR_END;) {
    if (op.name.data)
      check_properties(s, &op, token);
    switch (token.kind) {
    case IR_SYMBOL:
      survey_symbol(s, &lexer, token);
      continue;
    case IR_ALIAS:
      survey_alias(s, &lexer, token);
      continue;
    case IR_METADATA_BEGIN:
      survey_resources(s, &lexer);
      break;
    case IR_WORD:
    case IR_NUMBER:
      // MLIR 19 reads numbers for foreign elements as empty strings.
      if ((s->attempt == ATTEMPT_FIRST &&
           !(ir_is_word(token, STR("dense")) &&
             mlirContextGetAllowUnregisteredDialects(s->context))) ||
          token.begin < s->native_end)
        break;
      survey_builtin(s, &lexer, token);
      continue;
    case '(':
      if (n->last.kind == IR_STRING &&
          (!n->count || nesting_innermost(n) == '{'))
        op = begin_op(s, ir_text(n->last));
      break;
    case '<':
      if (ir_is_word(n->last, STR("dense_resource")))
        survey_resource_use(s, ir_peek(lexer), USED_BY_MLIR);
      break;
    case '[':
      s->has_distinct |= ir_is_word(n->last, STR("distinct"));
      break;
    }
    const char *fault = nesting_step_inline(&s->nesting, token);
    if (fault)
      survey_fail(s, token.begin, fault);
  }
}

bool survey_run(struct survey *s) {
  s->native_end = s->text.data;
  if (survey_allocated(s, nesting_begin(&s->nesting)))
    survey_range(s, s->text.data, s->text.data + s->text.length);
  if (!s->fault && bridge_parser_caches_bodies())
    survey_number_stand_ins(s);
  survey_allocated(s, !s->kept_resources.failed);
  // Bytecode stores each kept symbol as separate text, which cannot refer to
  // the module's resources or distinct attributes.
  s->needs_text |=
      s->kept_resources.length ||
      (s->holes.count && (s->has_distinct || s->resource_keys.names.count));
  return !s->fault;
}

struct prepared_text survey_result(struct survey *s) {
  return (struct prepared_text){
      .text = {s->edited ? s->edited : s->text.data, s->text.length},
      .stand_ins = s->stand_ins.items,
      .stand_in_count = s->stand_ins.count,
      .holes = s->holes.items,
      .resource_keys = s->resource_keys.names.items,
      .resource_key_count = s->resource_keys.names.count,
      .has_disguised_ops = s->has_disguised_ops};
}

void survey_free(struct survey *s) {
  text_free(&s->kept_resources);
  mem_free(s->edited);
  VECTOR_FREE(&s->stand_ins);
  table_free(&s->stand_in_index);
  VECTOR_FREE(&s->holes);
  nesting_free(&s->nesting);
  name_set_free(&s->dialects);
  name_set_free(&s->refused);
  name_set_free(&s->op_names);
  name_set_free(&s->symbol_names);
  name_set_free(&s->resource_keys);
  VECTOR_FREE(&s->dialect_kinds);
  VECTOR_FREE(&s->property_names);
  VECTOR_FREE(&s->ignores_body);
  VECTOR_FREE(&s->resource_uses);
}
