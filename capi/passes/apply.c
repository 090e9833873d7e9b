// Making additions in the IR.

#include "passes/additions.h"

#include "interfaces/conventions.h"

static MlirLocation location_at(const struct snapshot *s, uint32_t op) {
  return mlirOperationGetLocation(op_at(s, op)->handle);
}

static MlirValue handle_of_ref(const struct additions *a,
                               const struct snapshot *s, uint32_t ref) {
  const struct addition *added = addition_at(a, s, ref);
  return added ? added->value : value_at(s, ref)->handle;
}

static MlirOperationState state_of(MlirIdentifier name, MlirLocation location) {
  return mlirOperationStateGet(mlirIdentifierStr(name), location);
}

MlirOperation add_block_before(MlirBlock target, MlirIdentifier jump,
                               MlirLocation location) {
  MlirBlock block = mlirBlockCreate(0, NULL, NULL);
  MlirOperationState state = state_of(jump, location);
  for (intptr_t i = 0; i < mlirBlockGetNumArguments(target); i++) {
    MlirValue like = mlirBlockGetArgument(target, i);
    MlirValue argument =
        mlirBlockAddArgument(block, mlirValueGetType(like), location);
    mlirOperationStateAddOperands(&state, 1, &argument);
  }
  mlirOperationStateAddSuccessors(&state, 1, &target);
  MlirOperation end = mlirOperationCreate(&state);
  mlirBlockAppendOwnedOperation(block, end);
  mlirRegionInsertOwnedBlockBefore(mlirBlockGetParentRegion(target), target,
                                   block);
  return end;
}

static void append_operand(MlirOperation op, MlirValue value) {
  bridge_op_add_operand(op, mlirOperationGetNumOperands(op), INTPTR_MAX, value);
}

void pass_along(const struct snapshot *s, uint32_t number, uint32_t *gains,
                MlirValue value) {
  const struct edge *edge = edge_at(s, number);
  const struct block *from = block_at(s, edge->from);
  MlirOperation op = op_at(s, from->last)->handle;
  if (bridge_op_pass_to_successor(op, number - from->successors.first, value))
    return;
  uint32_t end =
      edge->first_operand + span_size(block_at(s, edge->to)->arguments);
  intptr_t position = end;
  SPAN_EACH (from->successors, other)
    if (edge_at(s, other)->first_operand < edge->first_operand ||
        (edge_at(s, other)->first_operand == edge->first_operand &&
         other <= number))
      position += gains[other];
  gains[number]++;
  bridge_op_add_operand(op, position, edge->segment, value);
}

//===----------------------------------------------------------------------===//
// Sites
//===----------------------------------------------------------------------===//

static MlirOperation *end_of(const struct additions *a,
                             const struct snapshot *s, struct site site) {
  return &a->ends[site.at + (site.kind == IN_REGION ? s->edges.count : 0)];
}

static MlirOperation split_edge(const struct additions *a,
                                const struct snapshot *s, uint32_t number) {
  const struct edge *edge = edge_at(s, number);
  const struct block *from = block_at(s, edge->from);
  MlirOperation jump =
      add_block_before(block_at(s, edge->to)->handle, a->jumps[number],
                       location_at(s, from->last));
  mlirOperationSetSuccessor(op_at(s, from->last)->handle,
                            number - from->successors.first,
                            mlirOperationGetBlock(jump));
  return jump;
}

/// The block ends as another region of its op does.
static MlirOperation fill_region(const struct snapshot *s, uint32_t region) {
  const struct op *owner = op_at(s, region_at(s, region)->op);
  MlirOperationState state =
      state_of(name_of(s, block_at(s, owner[1].block)->last)->identifier,
               mlirOperationGetLocation(owner->handle));
  MlirOperation end = mlirOperationCreate(&state);
  MlirBlock block = mlirBlockCreate(0, NULL, NULL);
  mlirBlockAppendOwnedOperation(block, end);
  mlirRegionAppendOwnedBlock(
      mlirOperationGetRegion(owner->handle, region - owner->first_region),
      block);
  return end;
}

static MlirOperation open_site(const struct additions *a,
                               const struct snapshot *s, struct site site) {
  if (site.kind == AT_OP)
    return op_at(s, site.at)->handle;
  MlirOperation *end = end_of(a, s, site);
  if (!end->ptr)
    *end = site.kind == ON_EDGE ? split_edge(a, s, site.at)
                                : fill_region(s, site.at);
  return *end;
}

static void pass_input(const struct additions *a, const struct snapshot *s,
                       struct input input) {
  MlirValue value = handle_of_ref(a, s, input.ref);
  uint32_t at = input.site.at;
  if (input.site.kind == ON_EDGE && !end_of(a, s, input.site)->ptr) {
    pass_along(s, at, a->gains, value);
  } else if (input.site.kind != AT_OP || !span_size(regions_of(s, at))) {
    append_operand(open_site(a, s, input.site), value);
  } else {
    OpfxOperands carried = control_of(s, at)->carried;
    MlirOperation loop = op_at(s, at)->handle;
    bridge_op_add_operand(loop,
                          carried.first + carried.count +
                              mlirOperationGetNumOperands(loop) -
                              span_size(operands_of(s, at)),
                          carried.segment, value);
  }
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

static void add_results(struct additions *a, const struct snapshot *s,
                        uint32_t first) {
  struct addition *all = a->all.items;
  struct op *op = op_at(s, all[first].owner);
  size_t count = 0;
  for (uint32_t i = first; i != NONE; i = all[i].next_result)
    a->types[count++] = all[i].type;
  op->handle = bridge_op_add_results(op->handle, a->types, count);
  intptr_t position = 0;
  SPAN_EACH (results_of(s, all[first].owner), result)
    value_at(s, result)->handle =
        mlirOperationGetResult(op->handle, position++);
  for (uint32_t i = first; i != NONE; i = all[i].next_result)
    all[i].value = mlirOperationGetResult(op->handle, position++);
}

static MlirOperation make_op(const struct snapshot *s,
                             const struct addition *added) {
  MlirLocation location = location_at(s, added->owner);
  if (added->kind == ADD_CONSTANT)
    return bridge_make_constant(location, added->type, added->constant);
  if (added->kind == ADD_COPY)
    return mlirOperationClone(op_at(s, added->owner)->handle);
  // Its operands are set once all values exist.
  MlirValue like = value_at(s, op_at(s, added->owner)->first_result)->handle;
  return bridge_make_select(location, like, like, like);
}

static void make_values(struct additions *a, const struct snapshot *s) {
  struct addition *all = a->all.items, *end = all + a->all.count;
  // A new block has the arguments that its target had at first.
  for (struct addition *added = all; added < end; added++)
    if (added->is_live && !is_merge(added))
      open_site(a, s, added->site);
  for (struct addition *added = all; added < end; added++)
    if (added->is_live && added->kind == ADD_ARGUMENT)
      added->value =
          mlirBlockAddArgument(block_at(s, added->owner)->handle, added->type,
                               location_at(s, added->stands_for));
    else if (added->is_live && added->kind == ADD_RESULT && !added->value.ptr)
      add_results(a, s, added - all);
  for (struct addition *added = all; added < end; added++) {
    if (!added->is_live || is_merge(added))
      continue;
    MlirOperation next = open_site(a, s, added->site);
    added->op = make_op(s, added);
    mlirBlockInsertOwnedOperationBefore(mlirOperationGetBlock(next), next,
                                        added->op);
    if (added->is_speculative)
      drop_alias_promises(added->op);
    if (added->type.ptr)
      added->value = mlirOperationGetResult(added->op, 0);
  }
}

void additions_apply(struct additions *a, const struct snapshot *s) {
  make_values(a, s);
  uint32_t passed = NONE;
  for (size_t k = 0; k < a->all.count; k++) {
    const struct addition *added = &a->all.items[k];
    if (!added->is_live || (is_merge(added) && added->inputs.first == passed))
      continue;
    SPAN_EACH (added->inputs, i)
      if (is_merge(added))
        pass_input(a, s, a->inputs.items[i]);
      else
        mlirOperationSetOperand(added->op, i - added->inputs.first,
                                handle_of_ref(a, s, a->inputs.items[i].ref));
    passed = is_merge(added) ? added->inputs.first : NONE;
  }
  for (uint32_t value = 0; value < s->values.count; value++)
    if (a->replacements[value])
      mlirValueReplaceAllUsesOfWith(
          value_at(s, value)->handle,
          handle_of_ref(a, s, a->replacements[value] - 1));
}
