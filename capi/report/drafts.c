#include "report/drafts.h"

#include "interfaces/conventions.h"
#include "mlir-c/BuiltinAttributes.h"
#include "report/shapes.h"

MlirAttribute segments_on(MlirOperation op, enum side side) {
  MlirAttribute sizes = segment_sizes_of(op, side);
  if (!sizes.ptr || !mlirAttributeIsADenseI32Array(sizes))
    return (MlirAttribute){NULL};
  intptr_t left = count_on(op, side);
  for (intptr_t i = 0; left >= 0 && i < mlirDenseArrayGetNumElements(sizes);
       i++) {
    int32_t size = mlirDenseI32ArrayGetElement(sizes, i);
    left = size < 0 ? -1 : left - size;
  }
  return left ? (MlirAttribute){NULL} : sizes;
}

static void summarise_side(struct side_summary *summary, MlirOperation op,
                           enum side side) {
  intptr_t count = count_on(op, side);
  MlirAttribute sizes = segments_on(op, side);
  intptr_t segments = sizes.ptr ? mlirDenseArrayGetNumElements(sizes) : 0;
  if (!summary->widest.ptr)
    *summary = (struct side_summary){op, count, count, segments, 0, 0};
  if (count > summary->most) {
    summary->most = count;
    summary->widest = op;
  }
  if (count < summary->least)
    summary->least = count;
  if (segments != summary->segments || segments > MOST_SEGMENTS)
    summary->segments = -1;
  for (intptr_t i = 0, at = 0; i < summary->segments; i++) {
    int32_t size = mlirDenseI32ArrayGetElement(sizes, i);
    summary->positions[i] |= positions_from(at) & ~positions_from(at + size);
    at += size;
    summary->empty |= (uint32_t)(size == 0) << i;
    summary->several |= (uint32_t)(size > 1) << i;
  }
}

static bool has_single_blocks(const struct snapshot *s, uint32_t op) {
  SPAN_EACH (regions_of(s, op), i)
    if (span_size(region_at(s, i)->blocks) > 1)
      return false;
  return true;
}

static unsigned features_of_regions(struct report *r, uint32_t op) {
  MlirOperation handle = op_at(&r->snapshot, op)->handle;
  if (!mlirOperationGetNumRegions(handle))
    return HAS_SINGLE_BLOCKS;
  bool is_unknown = name_of(&r->snapshot, op)->native.origin == ORIGIN_UNKNOWN;
  return HAS_REGIONS | (bridge_early_use(handle).ptr ? USES_EARLY : 0) |
         (has_single_blocks(&r->snapshot, op) ? HAS_SINGLE_BLOCKS : 0) |
         (is_unknown && bridge_misplaced_symbol(handle).ptr ? MUST_BE_TABLE
                                                            : 0) |
         (has_named_ops(handle) ? HAS_NAMED_OPS : 0) |
         (could_be_symbol_table(r, op) ? COULD_BE_TABLE : 0) |
         (looks_like_loop(handle) ? LIKE_LOOP : 0);
}

/// None for an op of a C++ dialect, whose traits no line changes.
static unsigned features_of(struct report *r, uint32_t op) {
  MlirOperation handle = op_at(&r->snapshot, op)->handle;
  if (is_cpp_op(&r->snapshot, op))
    return mlirOperationGetNumRegions(handle) ? HAS_REGIONS : 0;
  unsigned features = features_of_regions(r, op);
  if (mlirOperationGetNumSuccessors(handle))
    features |= HAS_SUCCESSORS;
  if ((features & HAS_SUCCESSORS) || bridge_op_must_terminate(handle))
    features |= MUST_TERMINATE;
  if (op && !mlirOperationGetNextInBlock(handle).ptr)
    features |= mlirOperationGetNumResults(handle) ||
                        is_cpp_op(&r->snapshot, parent_of(&r->snapshot, op))
                    ? IS_LAST
                    : IS_LAST | MAY_YIELD;
  if (!symbol_name_of(handle).data)
    return features;
  if (is_closed(&r->snapshot, op))
    features |= looks_like_function(handle) ? LIKE_FUNCTION
                : looks_like_global(handle) ? LIKE_GLOBAL
                                            : 0;
  return (features & ~LIKE_LOOP) | HAS_NAME;
}

static void observe(struct report *r, struct draft *draft, uint32_t op) {
  MlirOperation handle = op_at(&r->snapshot, op)->handle;
  unsigned features = features_of(r, op);
  draft->count++;
  draft->some |= features;
  draft->not_all |= ~features;
  summarise_side(&draft->sides[SIDE_OPERANDS], handle, SIDE_OPERANDS);
  summarise_side(&draft->sides[SIDE_RESULTS], handle, SIDE_RESULTS);
}

static bool wants_draft(const struct snapshot *s, uint32_t op) {
  const struct op *at = op_at(s, op);
  bool is_native = is_cpp_op(s, op);
  if (is_definition(s, op))
    return !is_native && can_be_described(at->handle) &&
           !entry_is_described(entry_of(at->handle));
  // No pass moves or erases MLIR's own terminators, so they need no line.
  return is_undescribed(s, op) && !(is_native && (at->flags & OP_PINNED));
}

bool gather_drafts(struct report *r, struct drafts *drafts) {
  const struct snapshot *s = &r->snapshot;
  drafts->items = ARENA_NEW(&r->arena, struct draft, s->names.count);
  drafts->count = s->names.count;
  if (!report_has(r, drafts->items &&
                         table_reserve(&drafts->index, drafts->count)))
    return false;
  for (uint32_t op = 0; op < s->ops.count; op++) {
    if (!wants_draft(s, op))
      continue;
    const struct op *at = op_at(s, op);
    struct draft *draft = &drafts->items[at->name];
    if (!draft->count) {
      MlirStringRef name = op_name_of(at->handle);
      *draft = (struct draft){.name = name,
                              .first = at->handle,
                              .order = op,
                              .describable = can_be_described(at->handle)};
      table_insert(&drafts->index, hash_bytes(name.data, name.length),
                   at->name);
    }
    observe(r, draft, op);
  }
  return !r->out_of_memory;
}

struct draft *find_draft(const struct drafts *drafts, MlirStringRef name) {
  TABLE_EACH (&drafts->index, hash_bytes(name.data, name.length), i)
    if (drafts->items[i].describable && str_equal(drafts->items[i].name, name))
      return &drafts->items[i];
  return NULL;
}
