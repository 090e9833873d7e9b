// Making guards in the IR. Operands are read from the IR, since one guard may
// replace a value that the next one uses.

#include "passes/guards.h"

#include "interfaces/layout.h"
#include "passes/additions.h"

#include "mlir-c/BuiltinAttributes.h"

static MlirValue insert_before(MlirOperation next, MlirOperation op) {
  mlirBlockInsertOwnedOperationBefore(mlirOperationGetBlock(next), next, op);
  return mlirOperationGetNumResults(op) ? mlirOperationGetResult(op, 0)
                                        : (MlirValue){NULL};
}

static void add_operands(MlirOperationState *state, MlirOperation from,
                         intptr_t first, intptr_t count) {
  for (intptr_t i = first; i < first + count; i++) {
    MlirValue operand = mlirOperationGetOperand(from, i);
    mlirOperationStateAddOperands(state, 1, &operand);
  }
}

//===----------------------------------------------------------------------===//
// Loop ops
//===----------------------------------------------------------------------===//

static void add_comparison(MlirOperationState *state, MlirOperation loop,
                           const struct guard *guard) {
  const OpfxTerm terms[] = {guard->range.lower, guard->range.upper};
  MlirType type = mlirValueGetType(
      mlirOperationGetOperand(loop, terms[is_constant_term(terms[0])].operand));
  MlirValue bounds[2];
  for (size_t i = 0; i < 2; i++)
    bounds[i ^ guard->counts_down] =
        is_constant_term(terms[i])
            ? insert_before(loop, bridge_make_constant(state->location, type,
                                                       terms[i].factor))
            : mlirOperationGetOperand(loop, terms[i].operand);
  MlirValue runs = insert_before(
      loop, bridge_make_less(state->location, bounds[0], bounds[1],
                             guard->is_inclusive, guard->is_unsigned));
  mlirOperationStateAddOperands(state, 1, &runs);
}

static void add_set(MlirOperationState *state, MlirOperation loop,
                    const struct guard *guard) {
  const OpfxRange *range = &guard->range;
  MlirAffineMap lower = mlirAffineMapAttrGetValue(range->lowerMap);
  MlirAffineMap upper = mlirAffineMapAttrGetValue(range->upperMap);
  intptr_t from = mlirAffineMapGetNumDims(lower),
           to = mlirAffineMapGetNumDims(upper);
  add_operands(state, loop, range->lower.operand, from);
  add_operands(state, loop, range->upper.operand, to);
  add_operands(state, loop, range->lower.operand + from,
               mlirAffineMapGetNumSymbols(lower));
  add_operands(state, loop, range->upper.operand + to,
               mlirAffineMapGetNumSymbols(upper));
  MlirNamedAttribute condition = mlirNamedAttributeGet(
      mlirIdentifierGet(mlirOperationGetContext(loop), STR("condition")),
      bridge_set_of_bounds(range->lowerMap, range->upperMap,
                           guard->is_inclusive));
  mlirOperationStateAddAttributes(state, 1, &condition);
}

static void wrap_loop(const struct snapshot *s, const struct guard *guard) {
  uint32_t number = loop_at(s, guard->loop)->op;
  MlirOperation loop = op_at(s, number)->handle;
  MlirLocation location = mlirOperationGetLocation(loop);
  intptr_t count = mlirOperationGetNumResults(loop);
  MlirOperationState state =
      mlirOperationStateGet(mlirIdentifierStr(guard->name), location);
  (guard->range.lowerMap.ptr ? add_set : add_comparison)(&state, loop, guard);
  MlirBlock blocks[2];
  MlirOperationState ends[2];
  for (size_t i = 0; i < 2; i++) {
    MlirRegion region = mlirRegionCreate();
    blocks[i] = (MlirBlock){NULL};
    if (!i || count) {
      blocks[i] = mlirBlockCreate(0, NULL, NULL);
      mlirRegionAppendOwnedBlock(region, blocks[i]);
    }
    mlirOperationStateAddOwnedRegions(&state, 1, &region);
    ends[i] =
        mlirOperationStateGet(mlirIdentifierStr(guard->terminator), location);
  }
  for (intptr_t i = 0; i < count; i++) {
    MlirValue result = mlirOperationGetResult(loop, i);
    MlirType type = mlirValueGetType(result);
    mlirOperationStateAddResults(&state, 1, &type);
    mlirOperationStateAddOperands(&ends[0], 1, &result);
  }
  add_operands(&ends[1], loop, control_of(s, number)->carried.first, count);
  MlirOperation branch = mlirOperationCreate(&state);
  insert_before(loop, branch);
  for (intptr_t i = 0; i < count; i++)
    mlirValueReplaceAllUsesOfWith(mlirOperationGetResult(loop, i),
                                  mlirOperationGetResult(branch, i));
  mlirOperationRemoveFromParent(loop);
  mlirBlockAppendOwnedOperation(blocks[0], loop);
  for (size_t i = 0; i < 2 && blocks[i].ptr; i++)
    mlirBlockAppendOwnedOperation(blocks[i], mlirOperationCreate(&ends[i]));
}

//===----------------------------------------------------------------------===//
// Cycles of blocks
//===----------------------------------------------------------------------===//

static void add_preheader(const struct snapshot *s, const struct guard *guard) {
  uint32_t number = loop_at(s, guard->loop)->header;
  const struct block *header = block_at(s, number);
  MlirBlock added = mlirOperationGetBlock(add_block_before(
      header->handle, guard->name,
      mlirOperationGetLocation(op_at(s, header->last)->handle)));
  SPAN_EACH (header->predecessors, i) {
    const struct block *from = block_at(s, entry_at(s, i)->from);
    if (!block_dominates(s, number, entry_at(s, i)->from))
      mlirOperationSetSuccessor(op_at(s, from->last)->handle,
                                s->entries.items[i] - from->successors.first,
                                added);
  }
}

/// The header's values, as they are in the first iteration.
struct first_values {
  MlirBlock header;
  MlirOperation jump;
  intptr_t first_operand, count;
  MlirValue originals[MOST_HEADER_OPS], copies[MOST_HEADER_OPS];
};

static MlirValue first_value(const struct first_values *f, MlirValue value) {
  if (mlirValueIsABlockArgument(value) &&
      mlirBlockArgumentGetOwner(value).ptr == f->header.ptr)
    return mlirOperationGetOperand(
        f->jump, f->first_operand + mlirBlockArgumentGetArgNumber(value));
  for (intptr_t i = 0; i < f->count; i++)
    if (f->originals[i].ptr == value.ptr)
      return f->copies[i];
  return value;
}

/// The preheader's jump moves to a block of its own, which the copy leads to.
static void copy_header(const struct snapshot *s, const struct guard *guard) {
  const struct loop *loop = loop_at(s, guard->loop);
  const struct block *header = block_at(s, loop->header);
  struct first_values f = {header->handle, op_at(s, loop->entrance)->handle,
                           edge_at(s, loop->entry)->first_operand};
  MlirOperation copy = {NULL};
  SPAN_EACH (header->ops, op) {
    copy = mlirOperationClone(op_at(s, op)->handle);
    for (intptr_t i = 0; i < mlirOperationGetNumOperands(copy); i++)
      mlirOperationSetOperand(
          copy, i, first_value(&f, mlirOperationGetOperand(copy, i)));
    f.copies[f.count] = insert_before(f.jump, copy);
    f.originals[f.count++] =
        op == header->last ? (MlirValue){NULL}
                           : value_at(s, op_at(s, op)->first_result)->handle;
  }
  intptr_t inward = guard->exit == header->successors.first;
  MlirBlock body = mlirOperationGetSuccessor(copy, inward);
  MlirBlock added = mlirBlockCreate(0, NULL, NULL);
  for (intptr_t i = 0; i < mlirBlockGetNumArguments(body); i++)
    mlirBlockAddArgument(added, mlirValueGetType(mlirBlockGetArgument(body, i)),
                         mlirOperationGetLocation(copy));
  mlirRegionInsertOwnedBlockBefore(mlirBlockGetParentRegion(f.header), f.header,
                                   added);
  mlirOperationSetSuccessor(copy, inward, added);
  mlirOperationRemoveFromParent(f.jump);
  mlirBlockAppendOwnedOperation(added, f.jump);
}

static void route_live_outs(struct guards *g, const struct snapshot *s) {
  struct live_out *all = g->live_outs.items, *end = all + g->live_outs.count;
  for (struct live_out *out = all; out < end; out++) {
    const struct guard *guard = &g->all.items[out->guard];
    if (!guard->is_refused)
      out->argument = mlirBlockAddArgument(
          block_at(s, edge_at(s, guard->exit)->to)->handle,
          type_of(s, out->value),
          mlirOperationGetLocation(
              op_at(s, position_of(s, out->value))->handle));
  }
  for (size_t i = 0; i < g->uses.count; i++) {
    struct late_use use = g->uses.items[i];
    if (all[use.live_out].argument.ptr)
      mlirOperationSetOperand(op_at(s, use.op)->handle, use.position,
                              all[use.live_out].argument);
  }
  for (struct live_out *out = all; out < end; out++) {
    uint32_t exit = edge_at(s, g->all.items[out->guard].exit)->to;
    SPAN_EACH (block_at(s, exit)->predecessors, i)
      if (out->argument.ptr)
        pass_along(s, s->entries.items[i], g->gains,
                   block_dominates(s, exit, entry_at(s, i)->from)
                       ? out->argument
                       : value_at(s, out->value)->handle);
  }
}

void guards_apply(struct guards *g, const struct snapshot *s) {
  if (g->live_outs.count)
    route_live_outs(g, s);
  for (size_t i = 0; i < g->all.count; i++) {
    const struct guard *guard = &g->all.items[i];
    if (guard->is_refused)
      continue;
    (guard->kind == GUARD_AROUND      ? wrap_loop
     : guard->kind == GUARD_PREHEADER ? add_preheader
                                      : copy_header)(s, guard);
  }
}
