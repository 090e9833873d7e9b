// Asking the interfaces about each op.

#include "analysis/memory/reply.h"

#include "interfaces/arithmetic.h"
#include "interfaces/effects.h"
#include "interfaces/speculatability.h"
#include "interfaces/types.h"
#include "mlir-c/BuiltinTypes.h"
#include "mlir-c/Opfx/Terminator.h"

static void take_effect(const void *effect, void *user) {
  struct reply *r = user;
  r->out_of_memory |=
      !VECTOR_PUSH(&r->effects, *(const struct effect_instance *)effect);
}

static void take_access(const void *part, void *user) {
  struct reply *r = user;
  const OpfxAccess *access = part;
  if (access->hasMask || access->isScattered ||
      (access->kind != OpfxAccessKindLoad &&
       access->kind != OpfxAccessKindStore))
    return;
  r->access = *access;
  r->attributes = address_attributes(r->b, r->op, access);
  for (intptr_t i = 0; i < access->numIndices; i++)
    r->out_of_memory |= !VECTOR_PUSH(&r->indices, access->indices[i]);
}

static void take_alias(const void *part, void *user) {
  struct reply *r = user;
  const OpfxAlias *alias = part;
  if (alias->kind == OpfxAliasKindCapture) {
    r->uses.items[alias->operand] |= USE_CAPTURE;
  } else if (alias->kind == OpfxAliasKindInspect) {
    r->uses.items[alias->operand] |= USE_SHAPE;
    op_at(r->b->s, r->op)->flags |= OP_INSPECTS;
  } else if (alias->kind == OpfxAliasKindView) {
    r->origins.items[alias->result].views++;
    r->origins.items[alias->result].view = *alias;
  }
}

static bool answered(struct builder *b, enum answer answer) {
  b->provider_failed |= answer == ANSWER_FAILED;
  return answer == ANSWER_KNOWN;
}

bool builder_ask(struct builder *b, uint32_t op, enum slot slot, void *part) {
  return answered(b, ask_one(op_at(b->s, op)->handle, &name_of(b->s, op)->by,
                             slot, part)) &&
         *(size_t *)part;
}

static bool returns_token(struct reply *r) {
  const struct snapshot *s = r->b->s;
  SPAN_EACH (results_of(s, r->op), result) {
    MlirType type = type_of(s, result);
    if (type.ptr == r->no_token.ptr)
      continue;
    if (traits_of_type(type) & TYPE_TOKEN)
      return true;
    r->no_token = type;
  }
  return false;
}

static void ask_effects(struct reply *r) {
  const struct snapshot *s = r->b->s;
  const struct op_name *name = name_of(s, r->op);
  MlirOperation handle = op_at(s, r->op)->handle;
  r->sync = (OpfxSync){0};
  bool known =
      name->is_plain
          ? bridge_native_effects(handle, take_effect, r)
          : answered(r->b,
                     ask_own_effects(handle, &name->by,
                                     &(struct effect_sinks){
                                         take_effect, take_access, .user = r},
                                     &r->sync));
  r->unknown = !known || returns_token(r);
  if (r->unknown) {
    r->effects.count = 0;
    r->access.kind = 0;
    r->sync.barrier = false;
    r->sync.minScope = OpfxSyncScopeNone;
  }
}

static void ask_aliases(struct reply *r) {
  const struct snapshot *s = r->b->s;
  const struct op_name *name = name_of(s, r->op);
  enum answer answer = may_answer(name, SLOT_ALIASING)
                           ? ask(op_at(s, r->op)->handle, &name->by,
                                 SLOT_ALIASING, take_alias, r)
                           : ANSWER_ABSENT;
  if (answer == ANSWER_ABSENT || answered(r->b, answer))
    return;
  // Any operand may be kept, and any result a view of several things.
  for (size_t i = 0; i < r->uses.count; i++)
    r->uses.items[i] = USE_CAPTURE;
  for (size_t i = 0; i < r->origins.count; i++)
    r->origins.items[i].views = 2;
}

static bool is_dynamic_tensor(MlirType type) {
  return mlirTypeIsATensor(type) && !mlirShapedTypeHasStaticShape(type);
}

/// Sizes that are known only at run time may not fit, which is undefined even
/// for the ops that MLIR calls pure. Those that only hand a tensor on, or ask
/// its shape, are safe.
static bool may_mismatch_sizes(const struct snapshot *s, uint32_t op) {
  const struct op_name *name = name_of(s, op);
  if ((name->traits & OpfxTraitTerminator) ||
      (op_at(s, op)->flags & OP_INSPECTS) ||
      is_provided(&name->by, SLOT_LOOP) || is_provided(&name->by, SLOT_BRANCH))
    return false;
  SPAN_EACH (results_of(s, op), result)
    if (is_dynamic_tensor(type_of(s, result)))
      return true;
  SPAN_EACH (operands_of(s, op), i)
    if (is_dynamic_tensor(type_of(s, s->operands.items[i])))
      return true;
  return false;
}

static void ask_about_traps(struct reply *r) {
  const struct snapshot *s = r->b->s;
  struct op *op = op_at(s, r->op);
  const struct op_name *name = name_of(s, r->op);
  MlirSpeculatability answer = MlirSpeculatabilityNotSpeculatable,
                      native = answer;
  if (name->is_plain)
    bridge_native_speculatability(op->handle, &answer);
  else
    answered(r->b, ask_speculatability(op->handle, &name->by, &answer));
  bool traps = answer == MlirSpeculatabilityNotSpeculatable;
  if (traps)
    op->own |= DOES_TRAP;
  // An op around it may take MLIR's word that it is speculatable.
  if (!name->described_speculatability &&
      (traps ? !name->is_plain &&
                   bridge_native_speculatability(op->handle, &native) &&
                   native != answer
             : may_mismatch_sizes(s, r->op)))
    op->own |= DOES_TRAP | DOES_TRAP_UNSEEN;
  // Some of MLIR's ops call themselves pure and run their regions. A terminator
  // with a region only describes what its parent does.
  bool runs_regions = !(name->traits & OpfxTraitTerminator);
  if (answer == MlirSpeculatabilityRecursivelySpeculatable ||
      (runs_regions && !name->described_speculatability))
    op->flags |= OP_TRAPS_RECURSIVELY;
  if (r->unknown || (name->traits & OpfxTraitRecursive) ||
      (runs_regions && !name->described_effects))
    op->flags |= OP_RECURSIVE;
}

static void ask_constraints(struct reply *r, OpfxConstraints *constraints) {
  struct snapshot *s = r->b->s;
  struct op *op = op_at(s, r->op);
  if (!(may_answer(name_of(s, r->op), SLOT_CONSTRAINTS) ||
        (op->flags & OP_FUNCTION)) ||
      !builder_ask(r->b, r->op, SLOT_CONSTRAINTS, constraints))
    return;
  op->flags |= constraints->isSealed ? OP_SEALED : 0;
  op->own |= constraints->isPerThread ? DOES_DEPEND_ON_THREAD : 0;
  const uint32_t *operands = s->operands.items + op->first_operand;
  for (intptr_t i = 0; i < constraints->dynamic.count; i++)
    value_at(s, operands[constraints->dynamic.first + i])->must_be_dynamic =
        true;
  for (intptr_t i = 0; i < constraints->positive.count; i++)
    value_at(s, operands[constraints->positive.first + i])->must_be_positive =
        true;
}

static void ask_destination(struct reply *r) {
  struct snapshot *s = r->b->s;
  OpfxTerminator terminator;
  if (r->op && is_provided(&name_of(s, r->op)->by, SLOT_TERMINATOR) &&
      builder_ask(r->b, r->op, SLOT_TERMINATOR, &terminator) &&
      terminator.destination != OpfxDestinationNext &&
      !(op_at(s, parent_of(s, r->op))->flags & OP_FUNCTION))
    op_at(s, r->op)->own |= DOES_JUMP | DOES_MATTER | DOES_SHOW | DOES_STOP |
                            DOES_TRAP | DOES_TRAP_UNSEEN;
}

static bool is_sealed(MlirOperation op) {
  struct describers by = describers_of(op);
  OpfxConstraints constraints;
  return is_provided(&by, SLOT_CONSTRAINTS) &&
         (is_doubtful(ask_one(op, &by, SLOT_CONSTRAINTS, &constraints)) ||
          constraints.isSealed);
}

static bool is_pinned(const struct snapshot *s, uint32_t op) {
  if (name_of(s, op)->traits & (OpfxTraitTerminator | OpfxTraitSymbol))
    return true;
  if (!op) {
    MlirOperation root = op_at(s, 0)->handle;
    MlirOperation parent = mlirOperationGetParentOperation(root);
    return mlirOperationGetNumSuccessors(root) ||
           (parent.ptr && is_sealed(parent));
  }
  const struct block *block = block_at(s, op_at(s, op)->block);
  return (op_at(s, parent_of(s, op))->flags & OP_SEALED) ||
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
  ask_about_traps(r);
  r->out_of_memory |= !note_function(r->b, op);
  OpfxConstraints constraints = {0};
  ask_constraints(r, &constraints);
  ask_destination(r);
  OpfxArithmetic arithmetic;
  if (!r->uses.count && may_answer(name_of(s, op), SLOT_ARITHMETIC) &&
      builder_ask(r->b, op, SLOT_ARITHMETIC, &arithmetic) &&
      arithmetic.kind == OpfxOperatorConstant)
    op_at(s, op)->flags |= OP_CONSTANT;
  if (r->out_of_memory || r->b->provider_failed || !reply_record(r))
    return false;
  if (is_pinned(s, op))
    op_at(s, op)->flags |= OP_PINNED;
  if (regions_of(s, op).first < regions_of(s, op).end)
    classify_regions(r->b, op, &constraints);
  return !r->b->provider_failed;
}

bool build_answers(struct builder *b) {
  struct snapshot *s = b->s;
  for (int kind = 0; kind < BUFFER_KIND_COUNT; kind++)
    if (!VECTOR_PUSH(&s->buffers, (struct buffer){kind, NONE, NONE}))
      return false;
  if (!VECTOR_PUSH(&s->resources, bridge_default_resource()))
    return false;
  announce_questions(op_at(s, 0)->handle);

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
