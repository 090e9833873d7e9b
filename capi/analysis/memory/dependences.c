// Each node has the set of nodes that it is known to come after. Going back
// from a node, the search takes turns: the set skips what is implied, and the
// analysis's index skips what does not conflict. So neither a long chain nor
// many unrelated buffers make it look at every pair. Nor do chains that are
// interleaved, since the search stops at an earlier node that is like this one.

#include "analysis/memory/dependences.h"

#include "analysis/ir/loops.h"
#include "analysis/memory/conflict.h"

/// Some of the nodes from 64 * `words.first` up to 64 * `words.end`.
struct set {
  uint64_t *bits;
  struct span words;
};

/// What repeats: an op's regions, or the blocks of a cycle.
struct repetition {
  struct span ops;
  /// For a cycle, the depth of its region and the mark of its blocks.
  uint32_t depth, mark;
  /// Whether the targets at hand come after it, and not in a later iteration.
  bool is_left;
};

struct finder {
  const struct snapshot *s;
  const uint32_t *nodes;
  uint32_t count;
  /// By position: how many nodes come before it.
  uint32_t *ranks;
  /// By node: those that it comes after in one iteration, itself included; and
  /// its latest dependence.
  struct set *after;
  uint32_t *incoming;
  /// By node: the nearest that dominates it and conflicts with all the same
  /// ops; or NONE.
  uint32_t *models;
  dependence_list *found;
  /// By block.
  uint32_t *visited, *in_cycle, *work;
  uint32_t mark;
};

//===----------------------------------------------------------------------===//
// Sets
//===----------------------------------------------------------------------===//

static struct span words_for(struct span nodes) {
  return (struct span){nodes.first / 64, (nodes.end + 63) / 64};
}

static void set_add(struct set set, uint32_t node) {
  set.bits[node / 64 - set.words.first] |= (uint64_t)1 << node % 64;
}

static void set_merge(struct set into, struct set from) {
  uint32_t first =
      into.words.first > from.words.first ? into.words.first : from.words.first;
  uint32_t end =
      into.words.end < from.words.end ? into.words.end : from.words.end;
  // Pages that stay zero are never written, and so take no memory.
  for (uint32_t i = first; i < end; i++)
    if (from.bits[i - from.words.first])
      into.bits[i - into.words.first] |= from.bits[i - from.words.first];
}

/// Narrows `nodes` until the last of them is not in the set.
static struct span trim(struct span nodes, struct set set) {
  while (nodes.end > nodes.first) {
    uint32_t last = nodes.end - 1;
    uint64_t missing = ~set.bits[last / 64 - set.words.first]
                       << (63 - last % 64);
    nodes.end -= missing ? (uint32_t)__builtin_clzll(missing) : last % 64 + 1;
    if (missing)
      break;
  }
  return nodes;
}

static bool set_has(struct set set, uint32_t node) {
  return set.bits[node / 64 - set.words.first] >> node % 64 & 1;
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

/// Marks `block`, and those from `least` on that lead to it. A path does not go
/// on from the block `header`, nor round `loop` or a loop around that; each may
/// be NONE. Returns where the last of the marked blocks ends.
static uint32_t mark_back(struct finder *f, uint32_t *marks, uint32_t block,
                          uint32_t least, uint32_t header, uint32_t loop) {
  uint32_t pending = 0, end = 0;
  marks[block] = f->mark;
  for (f->work[pending++] = block; pending;) {
    uint32_t at = f->work[--pending], headed = loop_headed_by(f->s, at);
    const struct block *b = block_at(f->s, at);
    bool may_go_round = headed == NONE || !loop_has_loop(f->s, headed, loop);
    end = b->ops.end > end ? b->ops.end : end;
    SPAN_EACH (b->predecessors, i) {
      uint32_t before = entry_at(f->s, i)->from;
      if (at != header && before >= least && (before < at || may_go_round) &&
          marks[before] != f->mark) {
        marks[before] = f->mark;
        f->work[pending++] = before;
      }
    }
  }
  return end;
}

/// The first block that a path from `a` to `b`, of one region, may pass.
static uint32_t first_on_the_way(const struct snapshot *s, uint32_t a,
                                 uint32_t b) {
  uint32_t first = op_at(s, a)->block;
  for (uint32_t loop = loop_around(s, a);
       loop != NONE && !loop_has_loop(s, loop, loop_around(s, b));
       loop = loop_at(s, loop)->parent)
    first = loop_at(s, loop)->header;
  return first;
}

/// Whether `later` may run after `earlier`, which has the smaller number,
/// without going round a loop that both are in.
static bool may_follow(struct finder *f, uint32_t earlier, uint32_t later) {
  const struct snapshot *s = f->s;
  if (later < op_at(s, earlier)->end)
    return true;
  uint32_t a = earlier, b = later;
  if (!climb_to_meet(s, &a, &b))
    return region_at(s, region_of(s, a))->flow != FLOW_BRANCH;
  if (region_at(s, region_of(s, a))->order == ORDER_GRAPH)
    return false;
  if (span_has(dominated_by(s, a), b))
    return true;
  f->mark++;
  mark_back(f, f->visited, op_at(s, b)->block, first_on_the_way(s, a, b), NONE,
            loop_around(s, b));
  return f->visited[op_at(s, a)->block] == f->mark;
}

static bool is_in(const struct finder *f, const struct repetition *loop,
                  uint32_t op) {
  return span_has(loop->ops, op) &&
         (!loop->mark ||
          f->in_cycle[op_at(f->s, ancestor_at_depth(f->s, op, loop->depth))
                          ->block] == loop->mark);
}

static uint32_t scope_of(const struct snapshot *s, uint32_t op) {
  return region_at(s, region_of(s, op))->scope;
}

//===----------------------------------------------------------------------===//
// Conflicts
//===----------------------------------------------------------------------===//

/// The op that allocates the effect's buffer, or NONE.
static uint32_t allocator_of(const struct snapshot *s,
                             const struct effect *effect) {
  const struct buffer *buffer = buffer_at(s, effect->buffer);
  return is_allocation(buffer) ? value_at(s, buffer->root)->owner : NONE;
}

/// Whether each iteration has a buffer of its own for the effect.
static bool is_renewed(const struct snapshot *s, const struct effect *effect,
                       const struct repetition *loop) {
  return loop && !loop->is_left && span_has(loop->ops, allocator_of(s, effect));
}

/// A value that the loop defines is another in each iteration.
static uint32_t same_before(const struct repetition *loop) {
  return loop ? loop->ops.first : SAME_VALUES;
}

/// The last of `ops` that may conflict with `op`; or NONE.
static uint32_t last_candidate(const struct snapshot *s, uint32_t op,
                               struct span ops, const struct repetition *loop) {
  uint32_t last = NONE;
  SPAN_EACH (effects_of(s, op), i) {
    const struct effect *probe = effect_at(s, i);
    if (is_renewed(s, probe, loop))
      continue;
    uint32_t found =
        last_conflict(s, probe, same_before(loop), effects_in(s, ops));
    found = found == NONE ? allocator_of(s, probe) : effect_at(s, found)->op;
    if (span_has(ops, allocator_of(s, probe)) && allocator_of(s, probe) > found)
      found = allocator_of(s, probe);
    if (span_has(ops, found))
      ops.first = last = found;
  }
  return last;
}

/// How much two effects say about the order of their ops; 0 if nothing.
static int weigh(const struct snapshot *s, const struct effect *earlier,
                 const struct effect *later, const struct repetition *loop) {
  if (is_renewed(s, earlier, loop) || is_renewed(s, later, loop) ||
      !(later->does & DOES_ACCESS))
    return 0;
  if (earlier->does == DOES_ALLOCATE)
    return earlier->buffer == later->buffer &&
           allocator_of(s, later) == earlier->op;
  if (!((earlier->does | later->does) & DOES_CHANGE) ||
      !may_overlap(s, earlier, later, same_before(loop)))
    return 0;
  int kind = !(earlier->does & DOES_CHANGE) ? 2
             : later->does & DOES_READ      ? 4
                                            : 3;
  return kind + (earlier->buffer == later->buffer ? 3 : 0);
}

/// Sets the two effects to the pair that says the most, if any conflict.
static bool find_cause(const struct finder *f, struct dependence *d,
                       const struct repetition *loop) {
  const struct snapshot *s = f->s;
  int best = 0;
  SPAN_EACH (effects_of(s, f->nodes[d->source]), i)
    SPAN_EACH (effects_of(s, f->nodes[d->target]), k) {
      int weight = weigh(s, effect_at(s, i), effect_at(s, k), loop);
      if (weight > best) {
        best = weight;
        d->earlier = effect_at(s, i);
        d->later = effect_at(s, k);
      }
    }
  return best;
}

/// Adds the dependence, if there is one and `source` is not yet in `known`, and
/// adds to that what it implies. The source is in `loop`, unless that is null.
static bool add_link(struct finder *f, uint32_t source, uint32_t target,
                     struct set known, const struct repetition *loop) {
  uint32_t earlier = f->nodes[source], later = f->nodes[target];
  struct dependence d = {
      source, target, NULL, NULL, loop && !loop->is_left, f->incoming[target]};
  if (set_has(known, source) ||
      scope_of(f->s, earlier) != scope_of(f->s, later) ||
      !(loop ? is_in(f, loop, earlier) : may_follow(f, earlier, later)) ||
      !find_cause(f, &d, loop))
    return true;
  f->incoming[target] = f->found->count;
  set_merge(known, f->after[source]);
  return f->found->count < NONE && VECTOR_PUSH(f->found, d);
}

/// Links each of `sources` that conflicts with `target`, last to first.
static bool search(struct finder *f, uint32_t target, struct span sources,
                   struct set known, const struct repetition *loop) {
  while (sources = trim(sources, known), sources.end > sources.first) {
    struct span ops = {f->nodes[sources.first], f->nodes[sources.end - 1] + 1};
    uint32_t other = last_candidate(f->s, f->nodes[target], ops, loop);
    if (other == NONE)
      break;
    sources.end = f->ranks[other];
    if (f->nodes[sources.end] == other &&
        !add_link(f, sources.end, target, known, loop))
      return false;
  }
  return true;
}

/// All that decides what a node with one effect conflicts with.
struct likeness {
  uint32_t scope, buffer, resource, address, window, size, spaces, does;
};

static struct likeness likeness_of(const struct finder *f, uint32_t node) {
  const struct snapshot *s = f->s;
  const struct effect *effect =
      effect_at(s, effects_of(s, f->nodes[node]).first);
  return (struct likeness){scope_of(s, effect->op), effect->buffer,
                           effect->resource,        effect->address,
                           effect->window,          effect->size,
                           effect->spaces,          effect->does};
}

static bool find_models(struct finder *f) {
  struct table latest = {0};
  if (!table_reserve(&latest, f->count))
    return false;
  for (uint32_t node = 0; node < f->count; node++) {
    struct span effects = effects_of(f->s, f->nodes[node]);
    uint32_t model = f->models[node] = NONE;
    if (effects.end - effects.first != 1)
      continue;
    struct likeness likeness = likeness_of(f, node);
    uint32_t hash = hash_bytes(&likeness, sizeof likeness);
    TABLE_EACH (&latest, hash, i) {
      struct likeness other = likeness_of(f, i);
      if (!memcmp(&likeness, &other, sizeof other))
        model = i;
    }
    if (model != NONE)
      table_remove(&latest, hash, model);
    table_insert(&latest, hash, node);
    while (model != NONE &&
           !span_has(dominated_by(f->s, f->nodes[model]), f->nodes[node]))
      model = f->models[model];
    f->models[node] = model;
  }
  table_free(&latest);
  return true;
}

/// Of the nodes before its model, `node` can depend only on those that its
/// model does. Those are in a row, last source first.
static bool connect_like_model(struct finder *f, uint32_t node) {
  uint32_t model = f->models[node], last = f->incoming[model], first = last;
  if (!search(f, node, (struct span){model, node}, f->after[node], NULL))
    return false;
  while (first != NONE && f->found->items[first].next != NONE)
    first--;
  for (uint32_t i = first; first != NONE && i <= last; i++)
    if (!add_link(f, f->found->items[i].source, node, f->after[node], NULL))
      return false;
  return true;
}

/// The nodes that `node` may come after in one iteration, and itself.
static struct span scope_up_to(const struct finder *f, uint32_t node) {
  return (struct span){
      f->ranks[region_at(f->s, scope_of(f->s, f->nodes[node]))->ops.first],
      node + 1};
}

/// Sets `*bits` to the memory of the sets, for the caller to free.
static bool connect_forward(struct finder *f, uint64_t **bits) {
  size_t total = 1;
  for (uint32_t i = 0; i < f->count; i++) {
    f->after[i].words = words_for(scope_up_to(f, i));
    total += f->after[i].words.end - f->after[i].words.first;
  }
  uint64_t *next = *bits = mem_calloc(total, sizeof **bits);
  for (uint32_t i = 0; next && i < f->count; i++) {
    f->after[i].bits = next;
    next += f->after[i].words.end - f->after[i].words.first;
    f->incoming[i] = NONE;
    set_add(f->after[i], i);
    if (!(f->models[i] == NONE
              ? search(f, i, scope_up_to(f, i), f->after[i], NULL)
              : connect_like_model(f, i)))
      return false;
  }
  return next;
}

/// Loops inside this one have been connected.
static bool connect_around(struct finder *f, const struct repetition *loop,
                           uint32_t scope) {
  struct span nodes = {f->ranks[loop->ops.first], f->ranks[loop->ops.end]};
  if (nodes.end - nodes.first < 2)
    return true;
  struct span words = words_for(nodes);
  size_t width = words.end - words.first;
  // For each node, those of the iteration before that it is known to come
  // after.
  uint64_t *bits = mem_calloc(nodes.end - nodes.first, width * sizeof *bits);
  bool ok = bits;
  for (uint32_t node = nodes.first; ok && node < nodes.end; node++) {
    if (!is_in(f, loop, f->nodes[node]) ||
        scope_of(f->s, f->nodes[node]) != scope)
      continue;
    struct set known = {bits + (node - nodes.first) * width, words};
    set_merge(known, f->after[node]);
    for (uint32_t i = f->incoming[node]; i != NONE;
         i = f->found->items[i].next) {
      const struct dependence *d = &f->found->items[i];
      if (d->carried)
        set_merge(known, f->after[d->source]);
      else if (d->source >= nodes.first)
        set_merge(known, (struct set){bits + (d->source - nodes.first) * width,
                                      words});
    }
    // If the node comes after its model, the model's carried dependences imply
    // its own.
    uint32_t model = f->models[node];
    if (model == NONE || model < nodes.first || !set_has(f->after[node], model))
      ok = search(f, node, nodes, known, loop);
  }
  mem_free(bits);
  return ok;
}

/// The cycle that starts at `header`, whose blocks it marks. Its ops end at 0
/// if there is none.
static struct repetition mark_cycle(struct finder *f, uint32_t header) {
  const struct block *block = block_at(f->s, header);
  struct repetition cycle = {
      {block->ops.first, 0}, region_at(f->s, block->region)->depth, ++f->mark};
  SPAN_EACH (block->predecessors, i) {
    uint32_t latch = entry_at(f->s, i)->from;
    uint32_t end = latch < header
                       ? 0
                       : mark_back(f, f->in_cycle, latch, header, header, NONE);
    cycle.ops.end = end > cycle.ops.end ? end : cycle.ops.end;
  }
  return cycle;
}

/// Whether an address of the op depends on a value that the cycle may define.
static bool has_address_from(const struct snapshot *s, uint32_t op,
                             const struct repetition *cycle) {
  SPAN_EACH (effects_of(s, op), i)
    if (effect_at(s, i)->address != NONE &&
        span_has(cycle->ops, address_position(s, effect_at(s, i))))
      return true;
  return false;
}

/// An op after a cycle may be numbered before some of the cycle's, and may use
/// the last of the values that the cycle defined anew in each iteration. Going
/// back from it shows neither.
static bool connect_exits(struct finder *f, uint32_t header) {
  const struct snapshot *s = f->s;
  struct repetition cycle = mark_cycle(f, header);
  if (!cycle.ops.end)
    return true;
  cycle.is_left = true;
  struct span nodes = {f->ranks[cycle.ops.first], f->ranks[cycle.ops.end]};
  uint32_t end = block_at(s, block_at(s, header)->last_dominated)->ops.end;
  struct set known = {NULL, words_for(nodes)};
  size_t size = (span_size(known.words) + 1) * sizeof *known.bits;
  bool ok = (known.bits = mem_alloc(size));
  for (uint32_t node = nodes.first; ok && node < f->ranks[end]; node++) {
    if (is_in(f, &cycle, f->nodes[node]) ||
        (node >= nodes.end && !has_address_from(s, f->nodes[node], &cycle)))
      continue;
    memset(known.bits, 0, size);
    set_merge(known, f->after[node]);
    for (uint32_t i = f->incoming[node]; i != NONE; i = f->found->items[i].next)
      if (!f->found->items[i].carried)
        set_merge(known, f->after[f->found->items[i].source]);
    ok = search(f, node, nodes, known, &cycle);
  }
  mem_free(known.bits);
  return ok;
}

/// Connects the cycle that starts at `header`, then the loop op that does.
static bool connect_loops_at(struct finder *f, uint32_t header) {
  const struct snapshot *s = f->s;
  const struct block *block = block_at(s, header);
  const struct region *region = region_at(s, block->region);
  struct repetition cycle = mark_cycle(f, header);
  if (cycle.ops.end && !connect_around(f, &cycle, region->scope))
    return false;
  const struct op *owner = op_at(s, region->op);
  bool repeats = region->flow == FLOW_FOR || region->flow == FLOW_WHILE ||
                 region->flow == FLOW_ANY;
  return !repeats || block->ops.first != region->op + 1 ||
         connect_around(
             f, &(struct repetition){{region->op + 1, owner->end}, 0, 0},
             region->scope);
}

bool find_dependences(const struct snapshot *s, const uint32_t *nodes,
                      uint32_t count, dependence_list *found) {
  struct arena arena = {0};
  size_t blocks = s->blocks.count + 1;
  struct finder f = {.s = s,
                     .nodes = nodes,
                     .count = count,
                     .ranks = ARENA_NEW(&arena, uint32_t, s->ops.count + 1),
                     .after = ARENA_NEW(&arena, struct set, count + 1),
                     .incoming = ARENA_NEW(&arena, uint32_t, count + 1),
                     .models = ARENA_NEW(&arena, uint32_t, count + 1),
                     .found = found,
                     .visited = ARENA_NEW(&arena, uint32_t, blocks),
                     .in_cycle = ARENA_NEW(&arena, uint32_t, blocks),
                     .work = ARENA_NEW(&arena, uint32_t, blocks)};
  bool ok = f.ranks && f.after && f.incoming && f.models && f.visited &&
            f.in_cycle && f.work;
  for (uint32_t op = 0, rank = 0; ok && op <= s->ops.count; op++) {
    f.ranks[op] = rank;
    rank += rank < count && nodes[rank] == op;
  }
  uint64_t *bits = NULL;
  ok = ok && find_models(&f) && connect_forward(&f, &bits);
  // A block comes after those of the regions around it.
  for (uint32_t block = s->blocks.count; ok && block-- > 0;)
    ok = connect_loops_at(&f, block);
  for (uint32_t block = s->blocks.count; ok && block-- > 0;)
    ok = connect_exits(&f, block);
  mem_free(bits);
  arena_free(&arena);
  return ok;
}
