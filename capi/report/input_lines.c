#include "report/input_lines.h"

#include "mlir-c/Opfx/IR.h"
#include "mlir/bytecode.h"
#include "mlir/lexer.h"

/// After these a location is the value of an attribute or an alias.
static bool precedes_value(int kind) {
  return kind == '=' || kind == ',' || kind == '[' || kind == '(' ||
         kind == '<' || kind == ':';
}

/// Writes spaces over the location of each op and block argument. False if
/// there is none.
static bool blank_locations(char *text, size_t length) {
  struct ir_lexer lexer = ir_lexer_on(text, text + length);
  bool found = false;
  for (struct ir_token last = {0}, token;
       (token = ir_next(&lexer)).kind != IR_END; last = token) {
    if (!ir_is_word(token, STR("loc")) || ir_peek(lexer).kind != '(')
      continue;
    lexer.at = ir_skip_brackets(ir_peek(lexer).begin, lexer.end);
    if (precedes_value(last.kind))
      continue;
    found = true;
    for (char *at = text + (token.begin - text); at < lexer.at; at++)
      if (*at != '\n')
        *at = ' ';
  }
  return found;
}

struct op_list {
  VECTOR(MlirOperation) ops;
  bool failed;
};

static MlirWalkResult list_op(MlirOperation op, void *user) {
  struct op_list *list = user;
  list->failed |= !VECTOR_PUSH(&list->ops, op);
  return MlirWalkResultAdvance;
}

static bool are_alike(MlirOperation a, MlirOperation b) {
  return str_equal(op_name_of(a), op_name_of(b)) &&
         mlirOperationGetNumOperands(a) == mlirOperationGetNumOperands(b) &&
         mlirOperationGetNumResults(a) == mlirOperationGetNumResults(b);
}

/// The op in `parsed` that stands for the root; null if the two differ.
static MlirOperation find_root(struct report *r, MlirOperation parsed) {
  MlirOperation whole = r->root, found = {NULL};
  while (mlirOperationGetParentOperation(whole).ptr)
    whole = mlirOperationGetParentOperation(whole);
  struct op_list ours = {0}, theirs = {0};
  mlirOperationWalk(whole, list_op, &ours, MlirWalkPreOrder);
  mlirOperationWalk(parsed, list_op, &theirs, MlirWalkPreOrder);
  bool alike = report_has(r, !ours.failed && !theirs.failed) &&
               ours.ops.count == theirs.ops.count;
  for (size_t i = 0; alike && i < ours.ops.count; i++) {
    alike = are_alike(ours.ops.items[i], theirs.ops.items[i]);
    if (ours.ops.items[i].ptr == r->root.ptr)
      found = theirs.ops.items[i];
  }
  VECTOR_FREE(&ours.ops);
  VECTOR_FREE(&theirs.ops);
  return alike ? found : (MlirOperation){NULL};
}

bool copy_at_input_lines(struct report *r, struct copy *copy) {
  MlirStringRef source = r->options.source;
  if (!source.length || is_bytecode(source))
    return false;
  char *text = arena_copy(&r->arena, source.data, source.length);
  if (!report_has(r, text) || !blank_locations(text, source.length))
    return false;
  MlirContext context = mlirOperationGetContext(r->root);
  struct muting muting;
  mute_diagnostics(r, &muting);
  MlirModule module = opfxModuleCreateParse(
      context, (MlirStringRef){text, source.length}, r->options.sourceName);
  bool is_valid =
      module.ptr && mlirOperationVerify(mlirModuleGetOperation(module));
  unmute_diagnostics(r, &muting);
  text_free(&muting.error);
  if (!module.ptr)
    return false;
  copy->whole = mlirModuleGetOperation(module);
  copy->op = is_valid ? find_root(r, copy->whole) : (MlirOperation){NULL};
  if (!copy->op.ptr)
    mlirModuleDestroy(module);
  return copy->op.ptr;
}

bool names_file(MlirStringRef given, MlirStringRef file) {
  if (str_starts_with(given, STR("./")) && !str_equal(given, file))
    given = (MlirStringRef){given.data + 2, given.length - 2};
  return str_ends_with(file, given) &&
         (file.length == given.length ||
          file.data[file.length - given.length - 1] == '/');
}
