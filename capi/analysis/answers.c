// Asking the providers and MLIR's models about each op, and correcting what
// MLIR says.

#include "analysis/reply.h"
#include "registry/native.h"
#include "registry/query.h"

#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/BuiltinTypes.h"

static void take_effect(const struct effect *effect, void *user) {
  struct reply *r = user;
  r->out_of_memory |= !VECTOR_PUSH(&r->effects, *effect);
}

static void take_access(const OpfxAccess *access, void *user) {
  struct reply *r = user;
  r->access = *access;
  r->attributes = address_attributes(r->b, r->op, access);
  for (intptr_t i = 0; i < access->numIndices; i++)
    r->out_of_memory |= !VECTOR_PUSH(&r->indices, access->indices[i]);
}

static void take_alias(const OpfxAlias *alias, void *user) {
  struct reply *r = user;
  if (alias->kind == OpfxAliasKindCapture) {
    r->uses.items[alias->operand] |= USE_CAPTURE;
    return;
  }
  r->origins.items[alias->result].views++;
  r->origins.items[alias->result].view = *alias;
}

static bool answered(struct reply *r, enum answer answer) {
  r->b->provider_failed |= answer == ANSWER_FAILED;
  return answer == ANSWER_KNOWN;
}

/// Whether the type stands for work that may still be going on.
static bool is_token(MlirType type) {
  const MlirStringRef tokens[] = {
      STR("async.token"), STR("async.value"), STR("gpu.async_token"),
      STR("gpu.async.token"), STR("nvgpu.device.async.token")};
  MlirStringRef name = bridge_type_name(type);
  for (size_t i = 0; i < sizeof tokens / sizeof *tokens; i++)
    if (str_equal(name, tokens[i]))
      return true;
  return false;
}

static bool returns_token(struct reply *r) {
  const struct snapshot *s = r->b->s;
  SPAN_EACH (results_of(s, r->op), result) {
    MlirType type = mlirValueGetType(value_at(s, result)->handle);
    if (type.ptr == r->no_token.ptr)
      continue;
    if (is_token(type))
      return true;
    r->no_token = type;
  }
  return false;
}

static bool is_volatile(MlirOperation op) {
  MlirAttribute flag = bridge_op_attribute(op, STR("isVolatile"));
  return flag.ptr &&
         !(mlirAttributeIsABool(flag) && !mlirBoolAttrGetValue(flag));
}

static bool is_buffer(const struct snapshot *s, uint32_t value) {
  return may_refer_to_memory(s, value) &&
         !mlirTypeIsATensor(mlirValueGetType(value_at(s, value)->handle));
}

/// Whether the type of an operand or of a result passes the test.
static bool has_type(const struct reply *r, bool (*test)(MlirType)) {
  const struct snapshot *s = r->b->s;
  SPAN_EACH (results_of(s, r->op), result)
    if (test(mlirValueGetType(value_at(s, result)->handle)))
      return true;
  SPAN_EACH (operands_of(s, r->op), i)
    if (test(mlirValueGetType(value_at(s, s->operands.items[i])->handle)))
      return true;
  return false;
}

static bool is_opaque(MlirType type) {
  return bridge_type_contains(type, STR("emitc.opaque"));
}

static bool is_dynamic_tensor(MlirType type) {
  return mlirTypeIsATensor(type) && !mlirShapedTypeHasStaticShape(type);
}

static bool does_more_than_it_says(const struct reply *r, uint32_t facts) {
  const struct snapshot *s = r->b->s;
  if (facts & NATIVE_UNKNOWN_WITH_MEMORY)
    SPAN_EACH (operands_of(s, r->op), i)
      if (is_buffer(s, s->operands.items[i]))
        return true;
  if (facts & NATIVE_AWAITS)
    SPAN_EACH (operands_of(s, r->op), i)
      if (is_token(mlirValueGetType(value_at(s, s->operands.items[i])->handle)))
        return true;
  return (facts & NATIVE_UNKNOWN) ||
         ((facts & NATIVE_UNKNOWN_WITH_ACCESS) && r->effects.count) ||
         ((facts & NATIVE_UNKNOWN_IF_OPAQUE) && has_type(r, is_opaque)) ||
         ((facts & NATIVE_UNKNOWN_IF_VOLATILE) &&
          is_volatile(op_at(s, r->op)->handle));
}

static void add_read_of_last_operand(struct reply *r) {
  const struct snapshot *s = r->b->s;
  MlirOpOperand last = mlirOperationGetOpOperand(op_at(s, r->op)->handle,
                                                 (intptr_t)r->uses.count - 1);
  for (size_t i = 0; i < r->effects.count; i++) {
    const struct effect *effect = &r->effects.items[i];
    if (effect->kind == EFFECT_READ && effect->target.operand.ptr == last.ptr)
      return;
  }
  if (is_buffer(s, s->operands.items[operands_of(s, r->op).end - 1]))
    take_effect(&(struct effect){.kind = EFFECT_READ,
                                 .target_kind = TARGET_OPERAND,
                                 .target.operand = last,
                                 .resource = bridge_default_resource()},
                r);
}

static void ask_effects(struct reply *r) {
  const struct snapshot *s = r->b->s;
  const struct op_name *name = name_of(s, r->op);
  MlirOperation handle = op_at(s, r->op)->handle;
  uint32_t facts = name->described_effects ? 0 : name->facts;
  r->sync = (OpfxSync){0};
  bool known = name->is_plain
                   ? bridge_native_effects(handle, take_effect, r)
                   : answered(r, query_own_effects(handle, take_effect,
                                                   take_access, r, &r->sync));
  // Older versions of MLIR do not say that scf.execute_region is recursive.
  known |= (facts & NATIVE_SEQUENTIAL) != 0;
  r->unknown = !known || does_more_than_it_says(r, facts) || returns_token(r);
  if (r->unknown) {
    r->effects.count = 0;
    r->access.kind = 0;
    r->sync.barrier = false;
    r->sync.minScope = OpfxSyncScopeNone;
  } else if (facts & NATIVE_READS_LAST) {
    add_read_of_last_operand(r);
  }
  r->reads_thread = facts & NATIVE_READS_THREAD;
  if (facts & NATIVE_PER_THREAD)
    op_at(s, r->op)->own |= DOES_DEPEND_ON_THREAD;
}

static void ask_aliases(struct reply *r) {
  const struct snapshot *s = r->b->s;
  enum answer answer =
      name_of(s, r->op)->is_plain
          ? ANSWER_ABSENT
          : query_aliases(op_at(s, r->op)->handle, take_alias, r);
  if (answer == ANSWER_ABSENT) {
    if (name_of(s, r->op)->facts & NATIVE_VIEW)
      take_alias(&(OpfxAlias){.kind = OpfxAliasKindView}, r);
  } else if (!answered(r, answer)) {
    // Any operand may be kept, and any result a view of several things.
    for (size_t i = 0; i < r->uses.count; i++)
      r->uses.items[i] = USE_CAPTURE;
    for (size_t i = 0; i < r->origins.count; i++)
      r->origins.items[i].views = 2;
  }
}

/// Sizes that are known only at run time may not fit, which is undefined even
/// for the ops that MLIR calls pure. Those that only hand a tensor on, or ask
/// its shape, are safe.
static bool may_mismatch_sizes(const struct reply *r) {
  const struct op_name *name = name_of(r->b->s, r->op);
  return !(name->traits & TRAIT_TERMINATOR) &&
         !(name->facts & (NATIVE_SEQUENTIAL | NATIVE_SHAPE_QUERY)) &&
         has_type(r, is_dynamic_tensor);
}

static void ask_speculatability(struct reply *r) {
  const struct snapshot *s = r->b->s;
  struct op *op = op_at(s, r->op);
  const struct op_name *name = name_of(s, r->op);
  MlirSpeculatability answer = MlirSpeculatabilityNotSpeculatable;
  bool known = name->is_plain
                   ? bridge_native_speculatability(op->handle, &answer)
                   : answered(r, query_speculatability(op->handle, &answer));
  if (!known || answer == MlirSpeculatabilityNotSpeculatable)
    op->own |= DOES_TRAP;
  if (!name->described_speculatability &&
      ((name->facts && traps_unseen(s, r->op)) ||
       (!(op->own & DOES_TRAP) && may_mismatch_sizes(r))))
    op->own |= DOES_TRAP | DOES_TRAP_UNSEEN;
  // Some of MLIR's ops call themselves pure and run their regions. A terminator
  // with a region only describes what its parent does.
  bool runs_regions = !(name->traits & TRAIT_TERMINATOR);
  if (answer == MlirSpeculatabilityRecursivelySpeculatable ||
      (runs_regions && !name->described_speculatability))
    op->flags |= OP_TRAPS_RECURSIVELY;
  if (r->unknown || (name->traits & TRAIT_RECURSIVE) ||
      (runs_regions && !name->described_effects))
    op->flags |= OP_RECURSIVE;
}

static bool is_pinned(const struct snapshot *s, uint32_t op) {
  if (name_of(s, op)->traits & (TRAIT_TERMINATOR | TRAIT_SYMBOL))
    return true;
  if (!op) {
    MlirOperation root = op_at(s, 0)->handle;
    MlirOperation parent = mlirOperationGetParentOperation(root);
    return mlirOperationGetNumSuccessors(root) ||
           (parent.ptr && (native_facts_of(parent) & NATIVE_SEALED));
  }
  const struct block *block = block_at(s, op_at(s, op)->block);
  return (name_of(s, parent_of(s, op))->facts & NATIVE_SEALED) ||
         (block->successor_count && op_at(s, op)->end == block->ops.end);
}

/// Numbers the op's operands, and makes room for what is said of it.
static bool begin_reply(struct reply *r, uint32_t op) {
  struct snapshot *s = r->b->s;
  MlirOperation handle = op_at(s, op)->handle;
  size_t operands = mlirOperationGetNumOperands(handle);
  size_t results = results_of(s, op).end - results_of(s, op).first;
  if (s->operands.count + operands >= NONE ||
      !VECTOR_RESERVE(&s->operands, s->operands.count + operands) ||
      !VECTOR_RESERVE(&r->uses, operands) ||
      !VECTOR_RESERVE(&r->origins, results))
    return false;
  for (size_t i = 0; i < operands; i++) {
    uint32_t value =
        number_value(s, mlirOperationGetOperand(handle, (intptr_t)i));
    if (value == NONE)
      return false;
    s->operands.items[s->operands.count++] = value;
    r->uses.items[i] = 0;
  }
  for (size_t i = 0; i < results; i++)
    r->origins.items[i] = (struct origin){0};
  op_at(s, op + 1)->first_operand = s->operands.count;
  r->op = op;
  r->uses.count = operands;
  r->origins.count = results;
  r->effects.count = r->indices.count = 0;
  r->access.kind = 0;
  return true;
}

static bool answer_for(struct reply *r, uint32_t op) {
  struct snapshot *s = r->b->s;
  prefetch_ahead(s, op);
  if (!begin_reply(r, op))
    return false;
  ask_effects(r);
  ask_aliases(r);
  ask_speculatability(r);
  if (r->out_of_memory || r->b->provider_failed || !reply_record(r))
    return false;
  if (is_pinned(s, op))
    op_at(s, op)->flags |= OP_PINNED;
  if (regions_of(s, op).first < regions_of(s, op).end)
    classify_regions(s, op);
  return true;
}

bool build_answers(struct builder *b) {
  struct snapshot *s = b->s;
  for (int kind = 0; kind < BUFFER_KIND_COUNT; kind++)
    if (!VECTOR_PUSH(&s->buffers, (struct storage){kind, NONE, NONE}))
      return false;
  if (!VECTOR_PUSH(&s->resources, bridge_default_resource()))
    return false;
  if (query_start_matters(mlirOperationGetContext(op_at(s, 0)->handle)))
    for (uint32_t op = 0; op < s->ops.count; op++)
      query_start(op_at(s, op)->handle);

  struct reply r = {.b = b};
  uint32_t op = 0;
  while (op < s->ops.count && answer_for(&r, op))
    op++;
  VECTOR_FREE(&r.effects);
  VECTOR_FREE(&r.uses);
  VECTOR_FREE(&r.origins);
  VECTOR_FREE(&r.indices);
  return op == s->ops.count;
}
