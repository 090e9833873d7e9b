// Numbering the IR. Nothing here recurses, so depth costs no stack.

#include "analysis/build.h"
#include "bridge/layout.h"
#include "registry/registry.h"

/// Numbers leave room for a flag, and for those that a plan adds.
enum { MOST_ITEMS = 1 << 30 };

uint32_t number_name(struct snapshot *s, MlirOperation op) {
  MlirIdentifier identifier = mlirOperationGetName(op);
  uint32_t hash = hash_pointer(identifier.ptr);
  TABLE_EACH (&s->name_numbers, hash, i)
    if (s->names.items[i].identifier.ptr == identifier.ptr)
      return i;
  struct op_name name = {.identifier = identifier, .by = describers_of(op)};
  struct name_info native = name.native = bridge_op_info(op);
  const struct entry *user = name.by.user;
  name.traits = traits_of(op, &name.by);
  name.has_uniform_groups = native.origin == ORIGIN_IRDL;
  uint32_t provided = 0;
  for (enum slot slot = 0; slot < SLOT_COUNT; slot++) {
    provided |= (uint32_t)is_provided(&name.by, slot) << slot;
    const struct provider *own = user_provider(&name.by, slot);
    name.remembered |=
        (uint32_t)(own ? own->is_trusted : is_provided(&name.by, slot)) << slot;
    name.answered |=
        (uint32_t)((native.models & descriptors[slot]->interface.model) != 0)
        << slot;
  }
  name.answered |= provided;
  name.remembered |= name.answered & 1u << SLOT_CALL;
  if (user) {
    name.described_effects =
        native.origin != ORIGIN_CPP || user->providers[SLOT_EFFECTS];
    name.described_speculatability =
        native.origin != ORIGIN_CPP || user->providers[SLOT_SPECULATABILITY];
    name.described_recursive = user->traits & OpfxTraitRecursive;
  }
  uint32_t about_effects = 1u << SLOT_EFFECTS | 1u << SLOT_SPECULATABILITY |
                           1u << SLOT_ACCESS | 1u << SLOT_SYNC;
  name.is_plain = !user && (native.models & MODEL_EFFECTS) &&
                  !(name.traits & OpfxTraitRecursive) &&
                  !(provided & about_effects);
  uint32_t number = s->names.count;
  return VECTOR_PUSH(&s->names, name) &&
                 table_insert(&s->name_numbers, hash, number)
             ? number
             : NONE;
}

static bool add_value(struct snapshot *s, MlirValue handle, uint32_t owner,
                      bool is_argument) {
  return s->values.count < MOST_ITEMS &&
         VECTOR_PUSH(&s->values, (struct value){handle, owner, NONE, NONE, NONE,
                                                is_argument});
}

static bool add_region(struct snapshot *s, uint32_t op) {
  uint32_t number = s->regions.count;
  struct region region = {
      .op = op, .parent = NONE, .jump = number, .control = NONE};
  if (op) {
    region.parent = region.jump = region_of(s, op);
    const struct region *parent = region_at(s, region.parent);
    const struct region *far = region_at(s, parent->jump);
    region.depth = parent->depth + 1;
    region.has_other_layout = parent->has_other_layout ||
                              bridge_may_give_layout(op_at(s, op)->handle);
    if (parent->depth - far->depth ==
        far->depth - region_at(s, far->jump)->depth)
      region.jump = far->jump;
  }
  return VECTOR_PUSH(&s->regions, region);
}

static struct op next_op(const struct snapshot *s) {
  return (struct op){.end = s->ops.count + 1,
                     .first_result = s->values.count,
                     .first_region = s->regions.count};
}

static bool add_op(struct builder *b, MlirOperation handle, uint32_t block) {
  struct snapshot *s = b->s;
  uint32_t number = s->ops.count;
  struct op op = next_op(s);
  op.handle = handle;
  op.block = block;
  uint32_t name = number_name(s, handle);
  op.name = name;
  if (is_interrupted(s) || op.name != name || number >= MOST_ITEMS ||
      !VECTOR_PUSH(&s->ops, op))
    return false;
  if (number)
    block_at(s, block)->last = number;
  for (intptr_t i = 0, n = mlirOperationGetNumResults(handle); i < n; i++)
    if (!add_value(s, mlirOperationGetResult(handle, i), number, false))
      return false;
  for (intptr_t n = mlirOperationGetNumRegions(handle); n > 0; n--)
    if (!add_region(s, number))
      return false;
  return true;
}

/// Whether the op is a function that the snapshot is to leave out the body of.
static bool is_skipped(const struct builder *b, uint32_t op) {
  return op && b->detail == SNAPSHOT_OUTLINE &&
         program_has_body(b->program, op_at(b->s, op)->handle);
}

static bool add_blocks(struct builder *b, MlirRegion handle, uint32_t region) {
  struct snapshot *s = b->s;
  uint32_t first = s->blocks.count;
  MlirBlock entry = mlirRegionGetFirstBlock(handle);
  if (entry.ptr && !is_skipped(b, region_at(s, region)->op) &&
      !(mlirBlockGetNextInRegion(entry).ptr
            ? build_control_flow(s, handle, region)
            : VECTOR_PUSH(&s->blocks, new_block(entry, region, first))))
    return false;
  struct region *r = region_at(s, region);
  r->blocks = (struct span){first, s->blocks.count};
  r->ops = (struct span){s->ops.count, s->ops.count};
  r->order = bridge_region_order(handle);
  return true;
}

/// Where the walk stands: before `next`, or at the end of `block` if that is
/// null. `block` is NONE once the root has ended.
struct cursor {
  uint32_t block;
  MlirOperation next;
};

static struct cursor enter_block(struct snapshot *s, uint32_t block) {
  block_at(s, block)->ops.first = s->ops.count;
  return (struct cursor){
      block, mlirBlockGetFirstOperation(block_at(s, block)->handle)};
}

/// Goes to the first block in the regions of `op` from `region` on, or else
/// past `op`.
static bool enter_regions(struct builder *b, uint32_t op, uint32_t region,
                          struct cursor *cursor) {
  struct snapshot *s = b->s;
  struct op *owner = op_at(s, op);
  for (; region < s->regions.count && region_at(s, region)->op == op;
       region++) {
    MlirRegion handle =
        mlirOperationGetRegion(owner->handle, region - owner->first_region);
    if (!add_blocks(b, handle, region))
      return false;
    struct span blocks = region_at(s, region)->blocks;
    if (blocks.first < blocks.end) {
      *cursor = enter_block(s, blocks.first);
      return true;
    }
  }
  owner->end = s->ops.count;
  *cursor = (struct cursor){owner->block,
                            op ? mlirOperationGetNextInBlock(owner->handle)
                               : (MlirOperation){NULL}};
  return true;
}

static bool leave_block(struct builder *b, struct cursor *cursor) {
  struct snapshot *s = b->s;
  struct block *block = block_at(s, cursor->block);
  struct region *region = region_at(s, block->region);
  block->ops.end = region->ops.end = s->ops.count;
  if (cursor->block + 1 == region->blocks.end)
    return enter_regions(b, region->op, block->region + 1, cursor);
  *cursor = enter_block(s, cursor->block + 1);
  return true;
}

static bool add_ops(struct builder *b, MlirOperation root) {
  struct snapshot *s = b->s;
  struct cursor cursor = {NONE, root};
  do {
    uint32_t op = s->ops.count, region = s->regions.count;
    if (!(cursor.next.ptr ? add_op(b, cursor.next, cursor.block) &&
                                enter_regions(b, op, region, &cursor)
                          : leave_block(b, &cursor)))
      return false;
  } while (cursor.block != NONE);
  if (!VECTOR_RESERVE(&s->ops, s->ops.count + 1))
    return false;
  s->ops.items[s->ops.count] = next_op(s);
  return true;
}

static bool add_arguments(struct snapshot *s) {
  for (uint32_t i = 0; i < s->blocks.count; i++) {
    struct block *block = block_at(s, i);
    block->arguments.first = s->values.count;
    for (intptr_t k = 0, n = mlirBlockGetNumArguments(block->handle); k < n;
         k++)
      if (!add_value(s, mlirBlockGetArgument(block->handle, k), i, true))
        return false;
    block->arguments.end = s->values.count;
  }
  return true;
}

/// Values that are near in memory are near in the table, so that a table too
/// large for the cache is still read and written in runs.
static uint32_t hash_value(MlirValue value) {
  uintptr_t address = (uintptr_t)value.ptr;
  return (uint32_t)hash_word(0, address >> 12) + ((address & 0xFFF) >> 5);
}

uint32_t snapshot_find_value(const struct snapshot *s, MlirValue value) {
  TABLE_EACH (&s->value_numbers, hash_value(value), i)
    if (value_at(s, i)->handle.ptr == value.ptr)
      return i;
  return NONE;
}

uint32_t number_value(struct snapshot *s, MlirValue value) {
  uint32_t found = snapshot_find_value(s, value), fresh = s->values.count;
  if (found != NONE)
    return found;
  return add_value(s, value, NONE, false) &&
                 table_insert(&s->value_numbers, hash_value(value), fresh)
             ? fresh
             : NONE;
}

bool build_structure(struct builder *b, MlirOperation root) {
  struct snapshot *s = b->s;
  if (!add_ops(b, root) || !add_arguments(s) ||
      !table_reserve(&s->value_numbers, s->values.count + s->values.count / 4))
    return false;
  for (uint32_t i = 0; i < s->values.count; i++)
    table_insert(&s->value_numbers, hash_value(value_at(s, i)->handle), i);
  return true;
}
