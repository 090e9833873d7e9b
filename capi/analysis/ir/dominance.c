// The edges and dominator tree of a region with several blocks, by Lengauer and
// Tarjan's algorithm: O(E log V) whatever the shape, and without recursion.

#include "analysis/build.h"

/// Edges by source: those of `v` are `to[starts[v]]` up to `to[starts[v + 1]]`.
struct adjacency {
  uint32_t *starts, *to;
};

/// A block is known by its place in the region, and while dominators are sought
/// by its depth-first number.
struct graph {
  struct arena arena;
  uint32_t count, reached;
  MlirBlock *handles;
  struct adjacency successors, predecessors;
  /// From place to number (NONE if unreachable), and back.
  uint32_t *numbers, *places;
  /// By number. Holds the depth-first parent until it holds the dominator.
  uint32_t *dominators;
  /// The numbers in postorder.
  uint32_t *finished;
};

static struct span edges_of(struct adjacency edges, uint32_t place) {
  return (struct span){edges.starts[place], edges.starts[place + 1]};
}

static uint32_t *words(struct arena *arena, size_t count) {
  return ARENA_NEW(arena, uint32_t, count);
}

static MlirOperation last_op(MlirBlock block) {
  MlirOperation last = mlirBlockGetTerminator(block);
  if (!last.ptr)
    for (MlirOperation op = mlirBlockGetFirstOperation(block); op.ptr;
         op = mlirOperationGetNextInBlock(op))
      last = op;
  return last;
}

static bool read_successors(struct graph *g, const struct table *places) {
  uint32_t *starts = g->successors.starts;
  g->successors.to = words(&g->arena, starts[g->count]);
  if (!g->successors.to)
    return false;
  for (uint32_t v = 0; v < g->count; v++) {
    MlirOperation last = last_op(g->handles[v]);
    SPAN_EACH (edges_of(g->successors, v), edge) {
      MlirBlock target = mlirOperationGetSuccessor(last, edge - starts[v]);
      TABLE_EACH (places, hash_pointer(target.ptr), place)
        if (g->handles[place].ptr == target.ptr)
          g->successors.to[edge] = place;
    }
  }
  return true;
}

static bool read_graph(struct graph *g, MlirRegion region) {
  MlirBlock entry = mlirRegionGetFirstBlock(region), block = entry;
  for (; block.ptr; block = mlirBlockGetNextInRegion(block))
    g->count++;
  g->handles = ARENA_NEW(&g->arena, MlirBlock, g->count);
  uint32_t *starts = g->successors.starts = words(&g->arena, g->count + 1);
  struct table places = {0};
  if (!g->handles || !starts || !table_reserve(&places, g->count))
    return false;
  block = entry;
  for (uint32_t v = 0; v < g->count; v++) {
    MlirOperation last = last_op(block);
    g->handles[v] = block;
    starts[v + 1] =
        starts[v] + (last.ptr ? mlirOperationGetNumSuccessors(last) : 0);
    table_insert(&places, hash_pointer(block.ptr), v);
    block = mlirBlockGetNextInRegion(block);
  }
  bool read = read_successors(g, &places);
  table_free(&places);
  return read;
}

/// Successors are followed last to first, so that in reverse postorder they
/// come as they are written.
static void search(struct graph *g, uint32_t *edges_left) {
  for (uint32_t v = 1; v < g->count; v++)
    g->numbers[v] = NONE;
  g->dominators[0] = NONE;
  g->reached = 1;
  edges_left[0] = g->successors.starts[1];
  for (uint32_t at = 0, done = 0; at != NONE;) {
    if (edges_left[at] == g->successors.starts[g->places[at]]) {
      g->finished[done++] = at;
      at = g->dominators[at];
      continue;
    }
    uint32_t place = g->successors.to[--edges_left[at]];
    if (g->numbers[place] != NONE)
      continue;
    g->dominators[g->reached] = at;
    at = g->numbers[place] = g->reached++;
    g->places[at] = place;
    edges_left[at] = g->successors.starts[place + 1];
  }
}

static bool find_predecessors(struct graph *g) {
  uint32_t *starts = words(&g->arena, g->count + 2);
  uint32_t *to = words(&g->arena, g->successors.starts[g->count]);
  if (!starts || !to)
    return false;
  for (uint32_t v = 0; v < g->reached; v++)
    SPAN_EACH (edges_of(g->successors, g->places[v]), edge)
      starts[g->successors.to[edge] + 2]++;
  for (uint32_t v = 0; v < g->count; v++)
    starts[v + 2] += starts[v + 1];
  for (uint32_t v = 0; v < g->reached; v++)
    SPAN_EACH (edges_of(g->successors, g->places[v]), edge)
      to[starts[g->successors.to[edge] + 1]++] = g->places[v];
  g->predecessors = (struct adjacency){starts, to};
  return true;
}

/// The forest of the vertices that are done, with compressed paths.
struct forest {
  uint32_t *semi, *ancestor, *best, *path;
};

/// The vertex with the least semidominator on the way from `v` to its root.
static uint32_t evaluate(struct forest *f, uint32_t v) {
  uint32_t length = 0;
  for (uint32_t at = v;
       f->ancestor[at] != NONE && f->ancestor[f->ancestor[at]] != NONE;
       at = f->ancestor[at])
    f->path[length++] = at;
  while (length--) {
    uint32_t at = f->path[length], above = f->ancestor[at];
    if (f->semi[f->best[above]] < f->semi[f->best[at]])
      f->best[at] = f->best[above];
    f->ancestor[at] = f->ancestor[above];
  }
  return f->best[v];
}

static bool find_dominators(struct graph *g) {
  size_t n = g->reached;
  uint32_t *room = mem_calloc(n, 6 * sizeof *room), *dominators = g->dominators;
  if (!room)
    return false;
  struct forest f = {room, room + n, room + 2 * n, room + 3 * n};
  uint32_t *bucket = room + 4 * n, *next = room + 5 * n;
  for (uint32_t v = 0; v < n; v++) {
    f.semi[v] = f.best[v] = v;
    f.ancestor[v] = bucket[v] = NONE;
  }
  for (uint32_t w = n - 1; w > 0; w--) {
    SPAN_EACH (edges_of(g->predecessors, g->places[w]), edge) {
      uint32_t u = evaluate(&f, g->numbers[g->predecessors.to[edge]]);
      if (f.semi[u] < f.semi[w])
        f.semi[w] = f.semi[u];
    }
    next[w] = bucket[f.semi[w]];
    bucket[f.semi[w]] = w;
    uint32_t parent = f.ancestor[w] = dominators[w];
    for (uint32_t v = bucket[parent]; v != NONE; v = next[v]) {
      uint32_t u = evaluate(&f, v);
      dominators[v] = f.semi[u] < f.semi[v] ? u : parent;
    }
    bucket[parent] = NONE;
  }
  for (uint32_t w = 1; w < n; w++)
    if (dominators[w] != f.semi[w])
      dominators[w] = dominators[dominators[w]];
  mem_free(room);
  return true;
}

/// Turns `numbers` into each block's offset in a preorder of the dominator tree
/// whose siblings are in reverse postorder, so only edges in cycles point back.
/// `sizes` gets the size of each subtree, by place.
static void order_blocks(struct graph *g, uint32_t *sizes, uint32_t *vacant) {
  for (uint32_t v = 0; v < g->count; v++)
    sizes[v] = g->numbers[v] != NONE;
  for (uint32_t v = g->reached - 1; v > 0; v--)
    sizes[g->places[g->dominators[v]]] += sizes[g->places[v]];
  vacant[0] = 1;
  for (uint32_t i = g->reached - 1; i-- > 0;) {
    uint32_t v = g->finished[i], place = g->places[v];
    g->numbers[place] = vacant[g->dominators[v]];
    vacant[g->dominators[v]] += sizes[place];
    vacant[v] = g->numbers[place] + 1;
  }
  for (uint32_t v = 0, next = g->reached; v < g->count; v++)
    if (g->numbers[v] == NONE)
      g->numbers[v] = next++;
}

/// Lists each block's edges from reachable blocks, in order.
static void add_entries(struct snapshot *s, struct span blocks) {
  SPAN_EACH (blocks, from)
    SPAN_EACH (block_at(s, from)->successors, edge) {
      struct block *to = block_at(s, edge_at(s, edge)->to);
      if (block_at(s, from)->reachable)
        s->entries.items[to->predecessors.end++] = edge;
      else
        to->has_dead_entry = true;
    }
}

static bool add_blocks(struct snapshot *s, const struct graph *g,
                       const uint32_t *sizes, uint32_t region) {
  uint32_t base = s->blocks.count;
  size_t edges = s->edges.count + (size_t)g->successors.starts[g->count];
  if (edges >= NONE || !VECTOR_RESERVE(&s->blocks, base + g->count) ||
      !VECTOR_RESERVE(&s->edges, edges) || !VECTOR_RESERVE(&s->entries, edges))
    return false;
  s->blocks.count += g->count;
  for (uint32_t v = 0; v < g->count; v++) {
    uint32_t number = base + g->numbers[v];
    struct block *block = block_at(s, number);
    *block = new_block(g->handles[v], region,
                       number + (sizes[v] ? sizes[v] - 1 : 0));
    block->reachable = sizes[v] != 0;
    block->successors.first = s->edges.count;
    SPAN_EACH (edges_of(g->successors, v), edge) {
      uint32_t target = base + g->numbers[g->successors.to[edge]];
      s->edges.items[s->edges.count++] = (struct edge){number, target, NONE};
      region_at(s, region)->has_cycle |= sizes[v] && target <= number;
    }
    block->successors.end = s->edges.count;
    block->predecessors = (struct span){s->entries.count, s->entries.count};
    s->entries.count += span_size(edges_of(g->predecessors, v));
  }
  for (uint32_t v = 1; v < g->reached; v++)
    block_at(s, base + g->numbers[g->places[v]])->dominator =
        base + g->numbers[g->places[g->dominators[v]]];
  add_entries(s, (struct span){base, s->blocks.count});
  return true;
}

static bool analyse(struct snapshot *s, struct graph *g, uint32_t region) {
  size_t n = g->count;
  uint32_t *room = words(&g->arena, 6 * n);
  if (!room)
    return false;
  g->numbers = room;
  g->places = room + n;
  g->dominators = room + 2 * n;
  g->finished = room + 3 * n;
  uint32_t *sizes = room + 4 * n, *scratch = room + 5 * n;
  search(g, scratch);
  if (!find_predecessors(g) || !find_dominators(g))
    return false;
  order_blocks(g, sizes, scratch);
  return add_blocks(s, g, sizes, region);
}

bool build_control_flow(struct snapshot *s, MlirRegion handle,
                        uint32_t region) {
  struct graph g = {0};
  bool built = read_graph(&g, handle) && analyse(s, &g, region);
  arena_free(&g.arena);
  return built;
}
