#include "report/probes.h"

#include "interfaces/types.h"
#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/BuiltinTypes.h"
#include "mlir/standalone.h"

#include <stdlib.h>

enum {
  SEPARATOR_WIDTH = 23,
  /// How long a chain of ops may come along to make one operand.
  MOST_DEFINERS = 3,
};

bool is_separator(MlirType type) {
  return bridge_integer_width(type) == SEPARATOR_WIDTH;
}

/// The op that comes along to make the value, or NONE. A lowering may need to
/// see the constant, or the op behind a dialect's shape or field.
static uint32_t copied_definer_of(const struct probes *p, uint32_t value,
                                  int depth) {
  const struct snapshot *s = &p->s;
  const struct value *v = value_at(s, value);
  if (v->is_argument || v->owner == NONE || depth == MOST_DEFINERS)
    return NONE;
  const struct op *op = op_at(s, v->owner);
  if ((op->own & DOES_EFFECT) || span_size(regions_of(s, v->owner)) ||
      (op->flags & (OP_PINNED | OP_CALL)))
    return NONE;
  MlirType type = type_of(s, value);
  if (op->flags & OP_CONSTANT)
    return depth || p->probing == PROBE_DESCRIBED ? v->owner : NONE;
  return !bridge_type_is_builtin(type) && (traits_of_type(type) & TYPE_PLAIN)
             ? v->owner
             : NONE;
}

//===----------------------------------------------------------------------===//
// Telling uses apart
//===----------------------------------------------------------------------===//

/// Constants of one type count as the same.
// NOLINTNEXTLINE(misc-no-recursion): MOST_DEFINERS deep.
static uint64_t hash_use(const struct probes *p, uint32_t op, int depth) {
  const struct snapshot *s = &p->s;
  uint64_t hash = hash_word(1, op_at(s, op)->name);
  if (!depth || !(op_at(s, op)->flags & OP_CONSTANT))
    hash = hash_word(hash, bridge_op_hash_attributes(op_at(s, op)->handle));
  SPAN_EACH (results_of(s, op), result)
    hash = hash_word(hash, (uintptr_t)type_of(s, result).ptr);
  SPAN_EACH (operands_of(s, op), i) {
    uint32_t value = s->operands.items[i],
             definer = copied_definer_of(p, value, depth);
    hash = hash_word(hash, (uintptr_t)type_of(s, value).ptr);
    hash =
        hash_word(hash, definer == NONE ? 0 : hash_use(p, definer, depth + 1));
  }
  SPAN_EACH (regions_of(s, op), region)
    SPAN_EACH (region_at(s, region)->blocks, i) {
      uint32_t last = block_at(s, i)->last;
      hash = hash_word(hash, region - op_at(s, op)->first_region);
      hash = hash_word(hash, last == NONE ? NONE : op_at(s, last)->name);
    }
  return hash;
}

static bool is_wanted(const struct probes *p, uint32_t op) {
  const struct snapshot *s = &p->s;
  if (p->probing == PROBE_UNDESCRIBED)
    return is_undescribed(s, op) && !span_size(regions_of(s, op));
  return main_provider(entry_of(op_at(s, op)->handle)) &&
         !(op_at(s, op)->own & DOES_UNKNOWN);
}

static bool gather(struct probes *p) {
  struct table index = {0};
  bool ok = true;
  for (uint32_t op = 1; ok && op < p->s.ops.count; op++) {
    if (!is_wanted(p, op))
      continue;
    MlirOperation handle = op_at(&p->s, op)->handle;
    const struct provider *provider = main_provider(entry_of(handle));
    struct probe probe = {op, 1, hash_use(p, op, 0),
                          bridge_nearest_symbol_table(handle)};
    probe.key = hash_word(hash_word(probe.key, (uintptr_t)probe.table.ptr),
                          provider ? author_of(provider, handle).line : 0);
    uint32_t same = NONE;
    TABLE_EACH (&index, (uint32_t)probe.key, i)
      if (p->list.items[i].key == probe.key)
        same = i;
    if (same != NONE)
      p->list.items[same].count++;
    else
      ok = VECTOR_PUSH(&p->list, probe) &&
           table_insert(&index, (uint32_t)probe.key, p->list.count - 1);
  }
  table_free(&index);
  return report_has(p->r, ok);
}

static int compare_probes(const void *left, const void *right) {
  const struct probe *a = left, *b = right;
  if (a->key != b->key)
    return a->key < b->key ? -1 : 1;
  return a->op < b->op ? -1 : 1;
}

/// Groups the probes, keeping the groups in the order of the IR.
static void sort(struct probes *p) {
  for (size_t i = 0; i < p->list.count; i++) {
    struct probe *probe = &p->list.items[i];
    uint32_t table = snapshot_find_op(&p->s, probe->table);
    probe->key = (uint64_t)table << 32 | op_at(&p->s, probe->op)->name;
  }
  if (p->list.count)
    qsort(p->list.items, p->list.count, sizeof *p->list.items, compare_probes);
}

//===----------------------------------------------------------------------===//
// Wrapping one
//===----------------------------------------------------------------------===//

struct wrapper {
  struct probes *p;
  struct probe *probe;
  MlirBlock body;
  MlirLocation location;
  struct probed_buffer buffers[MOST_PROBED_BUFFERS];
};

static void add_separator(struct wrapper *w) {
  intptr_t count = mlirBlockGetNumArguments(w->body);
  if (!count ||
      !is_separator(mlirValueGetType(mlirBlockGetArgument(w->body, count - 1))))
    mlirBlockAddArgument(w->body,
                         mlirIntegerTypeGet(mlirLocationGetContext(w->location),
                                            SEPARATOR_WIDTH),
                         w->location);
}

static MlirValue add_parameter(struct wrapper *w, MlirType type,
                               intptr_t operand) {
  if (!may_refer_to_memory(type))
    return mlirBlockAddArgument(w->body, type, w->location);
  add_separator(w);
  if (w->probe->buffer_count == MOST_PROBED_BUFFERS)
    w->probe->obstacle = "it has too many buffers";
  else
    w->buffers[w->probe->buffer_count++] =
        (struct probed_buffer){mlirBlockGetNumArguments(w->body), operand};
  MlirValue parameter = mlirBlockAddArgument(w->body, type, w->location);
  add_separator(w);
  return parameter;
}

/// Adds a copy of the op to the body, after the ops that come along with it.
// NOLINTNEXTLINE(misc-no-recursion): MOST_DEFINERS deep.
static MlirOperation add_copy(struct wrapper *w, uint32_t op, int depth) {
  const struct snapshot *s = &w->p->s;
  MlirOperation copy = mlirOperationClone(op_at(s, op)->handle);
  for (intptr_t i = 0; i < mlirOperationGetNumOperands(copy); i++) {
    uint32_t value = operand_of(s, op, i),
             definer = copied_definer_of(w->p, value, depth);
    mlirOperationSetOperand(
        copy, i,
        definer == NONE
            ? add_parameter(w, type_of(s, value), depth ? -1 : i)
            : mlirOperationGetResult(add_copy(w, definer, depth + 1),
                                     value - op_at(s, definer)->first_result));
  }
  mlirBlockAppendOwnedOperation(w->body, copy);
  return copy;
}

static bool is_terminator(MlirOperation op) {
  struct describers by = describers_of(op);
  return !mlirOperationGetNextInBlock(op).ptr &&
         (traits_of(op, &by) & OpfxTraitTerminator);
}

/// Whether the op stays when the regions of `copy` are emptied.
static bool is_in_skeleton(MlirOperation op, MlirOperation copy) {
  while (op.ptr && op.ptr != copy.ptr && is_terminator(op))
    op = mlirOperationGetParentOperation(op);
  return op.ptr == copy.ptr;
}

static MlirWalkResult feed_terminator(MlirOperation op, void *user) {
  struct wrapper *w = user;
  MlirOperation copy = w->probe->copy;
  if (op.ptr == copy.ptr)
    return MlirWalkResultAdvance;
  if (!is_terminator(op))
    return MlirWalkResultSkip;
  for (intptr_t i = 0; i < mlirOperationGetNumOperands(op); i++) {
    MlirValue value = mlirOperationGetOperand(op, i);
    if (!mlirValueIsABlockArgument(value) ||
        !is_in_skeleton(
            mlirBlockGetParentOperation(mlirBlockArgumentGetOwner(value)),
            copy))
      mlirOperationSetOperand(op, i,
                              add_parameter(w, mlirValueGetType(value), -1));
  }
  return MlirWalkResultAdvance;
}

static MlirWalkResult erase_unless_terminator(MlirOperation op, void *copy) {
  if (op.ptr == copy || is_terminator(op))
    return MlirWalkResultAdvance;
  bridge_op_erase(op);
  return MlirWalkResultSkip;
}

/// A dialect with functions of its own may lower no others.
static struct function_ops function_ops_for(const struct snapshot *s,
                                            uint32_t op) {
  uint32_t function = region_at(s, region_of(s, op))->function;
  MlirOperation handle = op_at(s, function)->handle;
  MlirAttribute type = bridge_op_attribute(handle, STR("function_type"));
  if ((op_at(s, function)->flags & OP_FUNCTION) && !is_cpp_op(s, function) &&
      type.ptr && mlirAttributeIsAType(type) &&
      mlirTypeIsAFunction(mlirTypeAttrGetValue(type)))
    SPAN_EACH (region_at(s, op_at(s, function)->first_region)->blocks, i) {
      const struct block *block = block_at(s, i);
      if (block->last != NONE && !span_size(block->successors) &&
          is_terminator(op_at(s, block->last)->handle) &&
          only_branches(s, block->last))
        return (struct function_ops){op_name_of(handle),
                                     op_name_of(op_at(s, block->last)->handle)};
    }
  return default_function_ops(mlirOperationGetContext(handle));
}

static const char *obstacle_of(const struct snapshot *s, uint32_t op) {
  MlirOperation handle = op_at(s, op)->handle;
  if (op_at(s, op)->flags & OP_CALL)
    return "it does what its callee does";
  if (mlirOperationGetNumSuccessors(handle) ||
      (is_terminator(handle) &&
       (!is_undescribed(s, op) || !mlirOperationGetNumResults(handle))))
    return "a terminator cannot stand alone";
  return NULL;
}

static bool wrap(struct probes *p, size_t number) {
  struct probe *probe = &p->list.items[number];
  struct function_ops ops = function_ops_for(&p->s, probe->op);
  probe->obstacle = ops.function.data ? obstacle_of(&p->s, probe->op)
                                      : "the context has no functions";
  if (probe->obstacle)
    return true;
  struct wrapper w = {
      p, probe, mlirBlockCreate(0, NULL, NULL),
      mlirOperationGetLocation(op_at(&p->s, probe->op)->handle)};
  probe->copy = add_copy(&w, probe->op, 0);
  // What its regions hold is checked by itself.
  mlirOperationWalk(probe->copy, feed_terminator, &w, MlirWalkPreOrder);
  mlirOperationWalk(probe->copy, erase_unless_terminator, probe->copy.ptr,
                    MlirWalkPreOrder);
  struct text name = {0};
  text_printf(&name, "opfx_probe_%zu", number);
  probe->function = make_function(ops, text_get(&name), w.body);
  probe->buffers = arena_copy(&p->r->arena, w.buffers,
                              probe->buffer_count * sizeof *w.buffers);
  bool made = probe->function.ptr && probe->buffers && !name.failed;
  text_free(&name);
  if (!report_has(p->r, made))
    return false;
  struct muting muting;
  mute_diagnostics(p->r, &muting);
  if (!mlirOperationVerify(probe->function))
    probe->obstacle = "it is not valid by itself in a function";
  unmute_diagnostics(p->r, &muting);
  text_free(&muting.error);
  if (probe->obstacle) {
    mlirOperationDestroy(probe->function);
    probe->function.ptr = NULL;
  }
  return true;
}

bool probes_make(struct probes *p, struct report *r, enum probing probing) {
  *p = (struct probes){r, probing};
  bridge_context_prepare(mlirOperationGetContext(r->root));
  bool made = copy_in_place(r, r->root, &p->copy) &&
              snapshot_take(&p->s, p->copy.op, SNAPSHOT_DETAILED) && gather(p);
  if (made)
    sort(p);
  for (size_t i = 0; made && i < p->list.count; i++)
    made = !is_interrupted(&p->s) && wrap(p, i);
  return made;
}

void probes_free(struct probes *p) {
  for (size_t i = 0; i < p->list.count; i++)
    if (p->list.items[i].function.ptr)
      mlirOperationDestroy(p->list.items[i].function);
  VECTOR_FREE(&p->list);
  snapshot_free(&p->s);
  if (p->copy.whole.ptr)
    mlirOperationDestroy(p->copy.whole);
}
