// Asking the interfaces about each op.

#include "analysis/memory/reply.h"

#include "interfaces/arithmetic.h"
#include "interfaces/effects.h"
#include "interfaces/layout.h"
#include "interfaces/speculatability.h"
#include "interfaces/types.h"
#include "mlir-c/BuiltinTypes.h"

static void take_effect(const void *effect, void *user) {
  struct reply *r = user;
  r->out_of_memory |=
      !VECTOR_PUSH(&r->effects, *(const struct effect_instance *)effect);
}

static void take_access(const void *part, void *user) {
  struct reply *r = user;
  const OpfxAccess *access = part;
  r->access = *access;
  r->attributes = address_attributes(r, access->ignoredAttributes,
                                     access->numIgnoredAttributes);
  for (intptr_t i = 0; i < access->numIndices; i++)
    r->out_of_memory |= !VECTOR_PUSH(&r->indices, access->indices[i]);
}

/// If a space is not known, it is no barrier that another could stand in for.
static void take_spaces(const void *part, void *user) {
  struct reply *r = user;
  const OpfxSync *sync = part;
  for (intptr_t i = 0; i < sync->numMemorySpaces; i++)
    r->spaces |= spaces_named(r->b, sync->memorySpaces[i]);
  r->has_unknown_space = r->spaces == ALL_SPACES;
  if (r->has_unknown_space)
    r->spaces = 0;
}

static void take_view(struct reply *r, const OpfxAlias *alias) {
  struct origin *origin = &r->origins.items[alias->result];
  origin->views++;
  origin->view = *alias;
  origin->terms.first = r->terms.count;
  for (intptr_t i = 0; i < alias->numTerms; i++)
    r->out_of_memory |= !VECTOR_PUSH(&r->terms, alias->terms[i]);
  origin->terms.end = r->terms.count;
  if (alias->offsetKind == OpfxOffsetKindSubscripts && alias->numTerms)
    origin->attributes = address_attributes(r, alias->ignoredAttributes,
                                            alias->numIgnoredAttributes);
}

static void take_holds(struct reply *r, const OpfxAlias *alias) {
  const struct snapshot *s = r->b->s;
  OpfxTerm term = alias->numTerms ? alias->terms[0] : constant_term(1);
  struct sum count = constant_sum(0);
  if (!sum_add(s, &count,
               is_constant_term(term)
                   ? constant_sum(1)
                   : index_of(s, operand_of(s, r->op, term.operand)),
               term.factor) ||
      count.terms != NONE || count.constant < 0 || count.constant > INT32_MAX)
    return;
  r->origins.items[alias->result].holds = alias->type;
  r->origins.items[alias->result].count = count.constant;
}

static void take_alias(const void *part, void *user) {
  struct reply *r = user;
  const OpfxAlias *alias = part;
  switch (alias->kind) {
  case OpfxAliasKindView:
    take_view(r, alias);
    break;
  case OpfxAliasKindCapture:
    r->uses[alias->operand] |= USE_CAPTURE;
    break;
  case OpfxAliasKindInspect:
    r->uses[alias->operand] |= USE_SHAPE;
    op_at(r->b->s, r->op)->flags |= OP_INSPECTS;
    break;
  case OpfxAliasKindNoalias:
    r->origins.items[alias->result].is_noalias = true;
    break;
  case OpfxAliasKindDistinct:
    r->origins.items[alias->result].is_distinct = true;
    break;
  case OpfxAliasKindHolds:
    take_holds(r, alias);
    break;
  }
}

static bool answered(struct builder *b, enum answer answer) {
  b->s->derived->provider_failed |= answer == ANSWER_FAILED;
  return answer == ANSWER_KNOWN;
}

static bool returns_token(const struct snapshot *s, uint32_t op) {
  SPAN_EACH (results_of(s, op), result)
    if (type_traits_of(s, result) & TYPE_TOKEN)
      return true;
  return false;
}

static void ask_effects(struct reply *r) {
  const struct snapshot *s = r->b->s;
  const struct op_name *name = name_of(s, r->op);
  MlirOperation handle = op_at(s, r->op)->handle;
  r->sync = (OpfxSync){0};
  enum answer answer =
      !name->is_plain
          ? ask_own_effects(handle, &r->by,
                            &(struct effect_sinks){take_effect, take_access,
                                                   take_spaces, r},
                            &r->sync)
      : bridge_native_effects(handle, take_effect, r) ? ANSWER_KNOWN
                                                      : ANSWER_UNKNOWN;
  bool known = answered(r->b, answer);
  bool may_be_call = answer == ANSWER_ABSENT && may_answer(name, SLOT_CALL);
  bool is_async = (known || may_be_call) && returns_token(s, r->op);
  r->unknown = !known || is_async;
  if (r->unknown) {
    r->effects.count = 0;
    r->access.kind = 0;
    r->sync.barrier = false;
    r->sync.minScope = OpfxSyncScopeNone;
    r->spaces = 0;
  }
  if (may_be_call && !is_async)
    r->out_of_memory |= !reply_record_call(r);
}

static void ask_aliases(struct reply *r) {
  const struct snapshot *s = r->b->s;
  const struct op_name *name = name_of(s, r->op);
  enum answer answer =
      may_answer(name, SLOT_ALIASING)
          ? ask(op_at(s, r->op)->handle, &r->by, SLOT_ALIASING, take_alias, r)
          : ANSWER_ABSENT;
  if (answer == ANSWER_ABSENT || answered(r->b, answer))
    return;
  // Any operand may be kept, and any result a view of several things.
  for (size_t i = 0; i < span_size(operands_of(s, r->op)); i++)
    r->uses[i] = USE_CAPTURE;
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
    answered(r->b, ask_speculatability(op->handle, &r->by, &answer));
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
      !ask_about(s, r->op, SLOT_CONSTRAINTS, constraints))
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

/// Only constants and selects of memory are needed at once.
static void ask_arithmetic(struct reply *r) {
  struct snapshot *s = r->b->s;
  struct span operands = operands_of(s, r->op);
  OpfxArithmetic told;
  if (!may_answer(name_of(s, r->op), SLOT_ARITHMETIC) ||
      r->origins.count != 1 ||
      (span_size(operands) &&
       (span_size(operands) != 3 ||
        (type_traits_of(s, op_at(s, r->op)->first_result) & TYPE_PLAIN))) ||
      !ask_about(s, r->op, SLOT_ARITHMETIC, &told))
    return;
  if (told.kind == OpfxOperatorConstant && !span_size(operands))
    op_at(s, r->op)->flags |= OP_CONSTANT;
  if (told.kind == OpfxOperatorSelect && !is_constant_term(told.b) &&
      !is_constant_term(told.c))
    r->out_of_memory |= !VECTOR_PUSH(
        &r->b->selects, (struct select){r->op, operands.first + told.b.operand,
                                        operands.first + told.c.operand});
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
         (span_size(block->successors) && block->last == op);
}

/// Numbers the op's operands, and makes room for what is said of it.
static bool begin_reply(struct reply *r, uint32_t op) {
  struct snapshot *s = r->b->s;
  MlirOperation handle = op_at(s, op)->handle;
  size_t operands = mlirOperationGetNumOperands(handle);
  size_t results = results_of(s, op).end - results_of(s, op).first;
  if (s->operands.count + operands >= NONE ||
      !VECTOR_RESERVE(&s->operands, s->operands.count + operands) ||
      !VECTOR_RESERVE(&r->b->uses, s->operands.count + operands + 1) ||
      !VECTOR_RESERVE(&r->origins, results))
    return false;
  for (size_t i = 0; i < operands; i++) {
    uint32_t value =
        number_value(s, mlirOperationGetOperand(handle, (intptr_t)i));
    if (value == NONE)
      return false;
    r->b->uses.items[s->operands.count] = 0;
    s->operands.items[s->operands.count++] = value;
  }
  for (size_t i = 0; i < results; i++)
    r->origins.items[i] = (struct origin){0};
  op_at(s, op + 1)->first_operand = s->operands.count;
  r->op = op;
  r->by = describers_at(s, op,
                        1u << SLOT_EFFECTS | 1u << SLOT_SPECULATABILITY |
                            1u << SLOT_ACCESS | 1u << SLOT_ALIASING |
                            1u << SLOT_CALL);
  r->b->uses.count = s->operands.count;
  r->uses = r->b->uses.items + op_at(s, op)->first_operand;
  s->derived->swept = op + 1;
  r->origins.count = results;
  r->effects.count = r->indices.count = r->terms.count = 0;
  r->access.kind = 0;
  r->spaces = 0;
  r->has_unknown_space = false;
  return true;
}

static bool answer_for(struct reply *r, uint32_t op) {
  struct snapshot *s = r->b->s;
  if (!begin_reply(r, op))
    return false;
  ask_effects(r);
  ask_aliases(r);
  ask_about_traps(r);
  r->out_of_memory |= !note_function(r->b, op);
  OpfxConstraints constraints = {0};
  ask_constraints(r, &constraints);
  note_terminator(s, op);
  ask_arithmetic(r);
  if (r->out_of_memory || s->derived->provider_failed || !reply_record(r))
    return false;
  if (is_pinned(s, op))
    op_at(s, op)->flags |= OP_PINNED;
  return (!span_size(regions_of(s, op)) ||
          classify_regions(s, op, &constraints)) &&
         !s->derived->provider_failed && !s->derived->out_of_memory;
}

bool build_answers(struct builder *b) {
  struct snapshot *s = b->s;
  for (int kind = 0; kind < BUFFER_KIND_COUNT; kind++)
    if (buffer_add(s, kind, NONE) == NONE)
      return false;
  if (!VECTOR_PUSH(&s->resources, bridge_default_resource()))
    return false;
  announce_questions(op_at(s, 0)->handle);

  struct reply r = {.b = b};
  uint32_t op = 0;
  while (op < s->ops.count && !is_interrupted(s) && answer_for(&r, op))
    op++;
  VECTOR_FREE(&r.effects);
  VECTOR_FREE(&r.terms);
  VECTOR_FREE(&r.origins);
  VECTOR_FREE(&r.indices);
  return op == s->ops.count;
}
