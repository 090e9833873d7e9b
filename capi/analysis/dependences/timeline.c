#include "analysis/dependences/timeline.h"

/// How many slots the ops and their effects take.
static uint32_t count_slots(const struct snapshot *s, struct span ops) {
  return span_size(ops) + op_at(s, ops.end)->first_effect -
         op_at(s, ops.first)->first_effect;
}

struct span slots_of_op(const struct timeline *t, uint32_t op) {
  uint32_t block = op_at(t->s, op)->block;
  struct span before = {block_at(t->s, block)->ops.first, op};
  uint32_t first = t->starts[block] + count_slots(t->s, before);
  return (struct span){first,
                       first + count_slots(t->s, (struct span){op, op + 1})};
}

struct span slots_of_block(const struct timeline *t, uint32_t block) {
  uint32_t first = t->starts[block];
  return (struct span){first,
                       first + count_slots(t->s, block_at(t->s, block)->ops)};
}

uint32_t outermost_without(const struct timeline *t, uint32_t inner,
                           uint32_t slot) {
  uint32_t found = NONE;
  while (inner != NONE && !span_has(repetition_at(t, inner)->slots, slot)) {
    const struct repetition *at = repetition_at(t, found = inner);
    bool may_jump =
        at->depth && !span_has(repetition_at(t, at->jump)->slots, slot);
    inner = may_jump ? at->jump : at->parent;
  }
  return found;
}

//===----------------------------------------------------------------------===//
// Finding the cycles
//===----------------------------------------------------------------------===//

// A block that an edge points back to is a header. Its cycle has the later
// blocks that lead to such an edge. Headers are taken last to first, and each
// cycle is then passed in one step, so that an edge is followed only once.

/// A block, with the cycle that it heads.
struct block_group {
  /// The header of the cycle around it; or NONE.
  uint32_t header;
  /// Leads towards the header of the outermost cycle that is known to have it.
  uint32_t leader;
  /// The edges into it that are yet to be followed, as a list.
  uint32_t entries;
  /// How many slots it takes, and the first that is not given out.
  uint32_t size, vacant;
  bool is_cycle, is_irreducible;
};

struct cycle_finder {
  const struct snapshot *s;
  /// By block.
  struct block_group *groups;
  /// By edge: the next in its list, or NONE.
  uint32_t *next;
};

static uint32_t leader_of(struct cycle_finder *f, uint32_t block) {
  for (uint32_t up; (up = f->groups[block].leader) != block; block = up)
    f->groups[block].leader = f->groups[up].leader;
  return block;
}

static void push_edge(struct cycle_finder *f, uint32_t *list, uint32_t edge) {
  f->next[edge] = *list;
  *list = edge;
}

static uint32_t pop_edge(struct cycle_finder *f, uint32_t *list) {
  uint32_t edge = *list;
  *list = f->next[edge];
  return edge;
}

/// The later blocks of the region have been grouped.
static void group_block(struct cycle_finder *f, uint32_t number) {
  const struct snapshot *s = f->s;
  const struct block *block = block_at(s, number);
  struct block_group *group = &f->groups[number];
  *group = (struct block_group){NONE, number, NONE, count_slots(s, block->ops)};
  SPAN_EACH (block->successors, edge) {
    uint32_t to = edge_at(s, edge)->to;
    if (to > number && block->reachable)
      push_edge(f, &f->groups[leader_of(f, to)].entries, edge);
  }
  uint32_t pending = NONE;
  SPAN_EACH (block->predecessors, i) {
    uint32_t from = entry_at(s, i)->from;
    if (from < number)
      continue;
    group->is_cycle = true;
    group->is_irreducible |= !block_dominates(s, number, from);
    push_edge(f, &pending, s->entries.items[i]);
  }
  while (pending != NONE) {
    struct block_group *inner =
        &f->groups[leader_of(f, edge_at(s, pop_edge(f, &pending))->from)];
    if (inner == group)
      continue;
    inner->header = inner->leader = number;
    group->size += inner->size;
    while (inner->entries != NONE)
      push_edge(f, &pending, pop_edge(f, &inner->entries));
  }
}

//===----------------------------------------------------------------------===//
// Giving out the slots
//===----------------------------------------------------------------------===//

/// Adds it inside `*around`, and leaves its number there.
static bool enter(struct timeline *t, uint32_t *around,
                  struct repetition repetition) {
  uint32_t number = repetition.jump = t->repetitions.count;
  repetition.parent = *around;
  if (*around != NONE) {
    const struct repetition *parent = repetition_at(t, *around);
    const struct repetition *far = repetition_at(t, parent->jump);
    uint32_t farther = repetition_at(t, far->jump)->depth;
    repetition.depth = parent->depth + 1;
    repetition.jump = parent->depth - far->depth == far->depth - farther
                          ? far->jump
                          : *around;
  }
  *around = number;
  return VECTOR_PUSH(&t->repetitions, repetition);
}

/// `around` is the repetition that all of the region is in.
static bool place_blocks(struct timeline *t, struct block_group *groups,
                         struct span blocks, uint32_t vacant, uint32_t around) {
  SPAN_EACH (blocks, block) {
    struct block_group *group = &groups[block];
    struct block_group *outer =
        group->header == NONE ? NULL : &groups[group->header];
    uint32_t *next = outer ? &outer->vacant : &vacant;
    struct span slots = {*next, *next + group->size};
    *next = slots.end;
    t->starts[block] = slots.first;
    t->innermost[block] = outer ? t->innermost[group->header] : around;
    group->vacant = slots_of_block(t, block).end;
    bool is_merged = group->is_irreducible && outer && outer->is_irreducible;
    if (group->is_cycle && !is_merged &&
        !enter(t, &t->innermost[block],
               (struct repetition){slots, block_at(t->s, block)->ops.first,
                                   block,
                                   .is_irreducible = group->is_irreducible}))
      return false;
  }
  return true;
}

/// The regions around it, and the earlier ones of its op, have been placed.
static bool place_region(struct timeline *t, struct cycle_finder *f,
                         uint32_t number) {
  const struct snapshot *s = t->s;
  const struct region *region = region_at(s, number);
  if (!span_size(region->blocks))
    return true;
  uint32_t op = region->op, inside = op ? slots_of_op(t, op).end : 0;
  uint32_t around = region->scope == number ? NONE : repetition_around(t, op);
  struct span nested = {op + 1, op_at(s, op)->end};
  struct span earlier = {op + 1, region->ops.first};
  if (region->flow == FLOW_FOR || region->flow == FLOW_WHILE ||
      region->flow == FLOW_ANY) {
    struct span slots = {inside, inside + count_slots(s, nested)};
    if (span_size(earlier)) {
      // The op's first block is in its repetition, and in no cycle.
      around = repetition_around(t, op + 1);
    } else if (!enter(t, &around, (struct repetition){slots, op + 1, NONE})) {
      return false;
    }
  }
  for (uint32_t block = region->blocks.end; block-- > region->blocks.first;)
    group_block(f, block);
  return place_blocks(t, f->groups, region->blocks,
                      inside + count_slots(s, earlier), around);
}

bool timeline_build(struct timeline *t, const struct snapshot *s,
                    struct arena *arena) {
  size_t blocks = s->blocks.count + 1;
  *t = (struct timeline){.s = s,
                         .slot_count = s->ops.count + s->effects.count,
                         .starts = ARENA_NEW(arena, uint32_t, blocks),
                         .innermost = ARENA_NEW(arena, uint32_t, blocks)};
  struct cycle_finder f = {s, mem_calloc(blocks, sizeof *f.groups),
                           mem_calloc(s->edges.count + 1, sizeof *f.next)};
  bool built = t->starts && t->innermost && f.groups && f.next &&
               s->ops.count + s->effects.count < NONE;
  for (uint32_t region = 0; built && region < s->regions.count; region++)
    built = place_region(t, &f, region);
  mem_free(f.groups);
  mem_free(f.next);
  return built;
}
