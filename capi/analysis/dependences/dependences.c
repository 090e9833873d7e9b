// Each node has the set of nodes that it is known to come after. Its next
// dependence is on the last node that may conflict with it, may run before it,
// and is not in that set. The set then grows by that node's own.
//
// One sweep over the timeline finds the dependences within an iteration, and a
// second those that repetitions carry. All sets are of slots.

#include "analysis/dependences/dependences.h"

#include "analysis/dependences/candidates.h"
#include "analysis/dependences/timeline.h"
#include "analysis/memory/conflict.h"

struct node {
  /// The nodes that it comes after in one iteration, and itself.
  set_id after;
  /// Those too that it comes after when they run in an earlier iteration.
  set_id after_earlier;
  /// The places of its dependences that are not carried.
  struct span incoming;
};

struct finder {
  const struct snapshot *s;
  const uint32_t *ops;
  struct node *nodes;
  struct timeline timeline;
  struct sets sets;
  struct candidates candidates;
  /// By slot: its node plus one, or zero.
  uint32_t *owners;
  /// By block: what may run before it, without going round a repetition that
  /// the block is in.
  set_id *before;
  dependence_list *found;
};

static const struct region *region_around_op(const struct snapshot *s,
                                             uint32_t op) {
  return region_at(s, region_of(s, op));
}

//===----------------------------------------------------------------------===//
// What may run before a block
//===----------------------------------------------------------------------===//

/// The slots of the earlier ops of the op's block, if that has an order.
static struct span earlier_in_block(const struct finder *f, uint32_t op) {
  uint32_t start = f->timeline.starts[op_at(f->s, op)->block];
  return (struct span){start, region_around_op(f->s, op)->order == ORDER_GRAPH
                                  ? start
                                  : slots_of_op(&f->timeline, op).first};
}

static set_id before_region(struct finder *f, uint32_t number) {
  const struct region *region = region_at(f->s, number);
  if (region->scope == number)
    return SET_EMPTY;
  set_id before = set_with(&f->sets, f->before[op_at(f->s, region->op)->block],
                           earlier_in_block(f, region->op));
  struct span owner = slots_of_op(&f->timeline, region->op);
  if (region->flow != FLOW_BRANCH)
    owner.end = f->timeline.starts[region->blocks.first];
  return set_with(&f->sets, before, owner);
}

static void add_before(struct finder *f, uint32_t block, set_id set) {
  f->before[block] = set_union(&f->sets, f->before[block], set);
}

/// All of a cycle may run before what it leaves for, and after what enters it.
static void follow_edge(struct finder *f, const struct edge *edge) {
  const struct timeline *t = &f->timeline;
  uint32_t left =
      outermost_without(t, t->innermost[edge->from], t->starts[edge->to]);
  uint32_t entered =
      outermost_without(t, t->innermost[edge->to], t->starts[edge->from]);
  set_id passed =
      left == NONE
          ? set_with(&f->sets, f->before[edge->from],
                     slots_of_block(t, edge->from))
          : set_with(&f->sets, f->before[repetition_at(t, left)->header],
                     repetition_at(t, left)->slots);
  add_before(f, entered == NONE ? edge->to : repetition_at(t, entered)->header,
             passed);
}

/// An irreducible cycle has no iterations to speak of, and each of its blocks
/// may run after any other. So they are taken to run in the timeline's order,
/// which keeps their sets alike however the edges go.
static void follow_irreducible_cycle(struct finder *f, uint32_t block) {
  const struct timeline *t = &f->timeline;
  uint32_t around = t->innermost[block];
  if (around != NONE && repetition_at(t, around)->header == block)
    around = repetition_at(t, around)->parent;
  if (around == NONE || !repetition_at(t, around)->is_irreducible)
    return;
  const struct repetition *cycle = repetition_at(t, around);
  if (block_at(f->s, cycle->header)->region == block_at(f->s, block)->region)
    add_before(f, block,
               set_with(&f->sets, f->before[cycle->header],
                        (struct span){cycle->slots.first, t->starts[block]}));
}

static void order_region(struct finder *f, uint32_t number) {
  const struct snapshot *s = f->s;
  struct span blocks = region_at(s, number)->blocks;
  set_id outside = span_size(blocks) ? before_region(f, number) : SET_EMPTY;
  SPAN_EACH (blocks, block) {
    add_before(f, block, outside);
    follow_irreducible_cycle(f, block);
    SPAN_EACH (block_at(s, block)->successors, edge)
      if (edge_at(s, edge)->to > block)
        follow_edge(f, edge_at(s, edge));
  }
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

/// The outermost repetition around the effect whose iterations share its
/// buffer; or NONE. Further out, each iteration allocates its own.
static uint32_t outermost_sharing(const struct finder *f,
                                  const struct effect *effect) {
  const struct timeline *t = &f->timeline;
  uint32_t inner = repetition_around(t, effect->op);
  uint32_t allocator = allocator_of(f->s, effect);
  if (allocator == NONE || !allocator)
    return outermost_without(t, inner, NONE);
  uint32_t sharing =
      outermost_without(t, inner, slots_of_op(t, allocator).first);
  uint32_t next = sharing == NONE ? inner : repetition_at(t, sharing)->parent;
  // A way round an irreducible cycle may pass the allocation by.
  return next != NONE && repetition_at(t, next)->is_irreducible ? next
                                                                : sharing;
}

/// The `same_before` for `later` and the op `earlier`, in one iteration of what
/// both are in. A cycle that has been left may have defined its values again
/// since `earlier` used them.
static uint32_t same_in_iteration(const struct finder *f, uint32_t earlier,
                                  const struct effect *later) {
  const struct timeline *t = &f->timeline;
  uint32_t left = outermost_without(t, repetition_around(t, earlier),
                                    slots_of_op(t, later->op).first);
  return left == NONE || repetition_at(t, left)->header == NONE
             ? SAME_VALUES
             : repetition_at(t, left)->first_op;
}

/// The `same_before` for two effects in different iterations of `carrier`, or
/// of a repetition around it. NONE if each iteration has memory of its own.
static uint32_t same_across(const struct finder *f,
                            const struct effect *earlier,
                            const struct effect *later, uint32_t carrier) {
  const struct timeline *t = &f->timeline;
  uint32_t outermost = outermost_without(t, carrier, NONE);
  if (earlier->buffer == later->buffer ||
      kind_of(f->s, later) == BUFFER_PRIVATE)
    outermost = outermost_sharing(f, later);
  else if (kind_of(f->s, earlier) == BUFFER_PRIVATE)
    outermost = outermost_sharing(f, earlier);
  return outermost == NONE || repetition_at(t, outermost)->depth >
                                  repetition_at(t, carrier)->depth
             ? NONE
             : repetition_at(t, outermost)->first_op;
}

/// How much two effects say about the order of their ops; 0 if nothing.
/// `carrier` is NONE for one iteration.
static int weigh(const struct finder *f, const struct effect *earlier,
                 const struct effect *later, uint32_t carrier) {
  if (!(later->does & DOES_ACCESS))
    return 0;
  if (earlier->does == DOES_ALLOCATE)
    return carrier == NONE && earlier->buffer == later->buffer &&
           allocator_of(f->s, later) == earlier->op;
  if (!((earlier->does | later->does) & DOES_CHANGE))
    return 0;
  uint32_t same_before = carrier == NONE
                             ? same_in_iteration(f, earlier->op, later)
                             : same_across(f, earlier, later, carrier);
  if ((carrier != NONE && same_before == NONE) ||
      !may_overlap(f->s, earlier, later, same_before))
    return 0;
  enum { WRITE_AFTER_READ = 2, WRITE_AFTER_WRITE, READ_AFTER_WRITE };
  int kind = !(earlier->does & DOES_CHANGE) ? WRITE_AFTER_READ
             : later->does & DOES_READ      ? READ_AFTER_WRITE
                                            : WRITE_AFTER_WRITE;
  return kind + (earlier->buffer == later->buffer ? READ_AFTER_WRITE - 1 : 0);
}

/// Adds the dependence for the pair of effects that says the most, if any
/// conflict.
static bool add_dependence(struct finder *f, uint32_t source, uint32_t target,
                           uint32_t carrier) {
  const struct snapshot *s = f->s;
  if (region_around_op(s, f->ops[source])->scope !=
      region_around_op(s, f->ops[target])->scope)
    return false;
  struct dependence found = {source, target, .carried = carrier != NONE};
  int best = 0;
  SPAN_EACH (effects_of(s, f->ops[source]), i)
    SPAN_EACH (effects_of(s, f->ops[target]), k) {
      int weight = weigh(f, effect_at(s, i), effect_at(s, k), carrier);
      if (weight > best) {
        best = weight;
        found.earlier = effect_at(s, i);
        found.later = effect_at(s, k);
      }
    }
  if (best && !(f->found->count < NONE && VECTOR_PUSH(f->found, found)))
    f->sets.out_of_memory = true;
  return best;
}

/// Links the nodes in `slots` that pass the filter, last to first. Each link
/// adds what it implies to the filter's exceptions.
static void link_all(struct finder *f, uint32_t target,
                     struct set_filter *filter, struct span slots,
                     uint32_t carrier) {
  for (uint32_t slot; (slot = set_last(&f->sets, *filter, slots)) != NONE;) {
    uint32_t source = f->owners[slot] - 1;
    slots.end = slots_of_op(&f->timeline, f->ops[source]).first;
    if (add_dependence(f, source, target, carrier))
      filter->except =
          set_union(&f->sets, filter->except, f->nodes[source].after);
  }
}

//===----------------------------------------------------------------------===//
// Within an iteration
//===----------------------------------------------------------------------===//

static void connect_forward(struct finder *f, uint32_t node) {
  const struct snapshot *s = f->s;
  uint32_t op = f->ops[node], first = f->found->count;
  struct set_filter filter = {SET_EMPTY, SET_FULL, SET_EMPTY};
  SPAN_EACH (effects_of(s, op), i) {
    const struct effect *effect = effect_at(s, i);
    uint32_t defined =
        effect->address == NONE ? 0 : address_at(s, effect->address)->position;
    set_id candidates = candidates_for(&f->candidates, effect,
                                       same_in_iteration(f, defined, effect));
    filter.wanted = set_union(&f->sets, filter.wanted, candidates);
  }
  struct span in_block = earlier_in_block(f, op);
  link_all(f, node, &filter, in_block, NONE);
  filter.within = f->before[op_at(s, op)->block];
  link_all(f, node, &filter, (struct span){0, in_block.first}, NONE);
  f->nodes[node].after =
      set_with(&f->sets, filter.except, slots_of_op(&f->timeline, op));
  f->nodes[node].incoming = (struct span){first, f->found->count};
}

//===----------------------------------------------------------------------===//
// From one iteration to a later one
//===----------------------------------------------------------------------===//

static set_id candidates_across(struct finder *f, const struct effect *effect) {
  const struct timeline *t = &f->timeline;
  uint32_t sharing = outermost_sharing(f, effect);
  struct repetition shared = {.first_op = SAME_VALUES};
  if (sharing != NONE)
    shared = *repetition_at(t, sharing);
  set_id candidates = candidates_for(&f->candidates, effect, shared.first_op);
  if (allocator_of(f->s, effect) == NONE)
    return candidates;
  set_id renewed = kind_of(f->s, effect) == BUFFER_PRIVATE
                       ? SET_FULL
                       : f->candidates.all.of_buffer[effect->buffer];
  return set_minus(&f->sets, candidates,
                   set_without(&f->sets, renewed, shared.slots));
}

/// What the node comes after through its dependences within an iteration. One
/// from outside a repetition says nothing about that one's iterations.
static set_id inherit(struct finder *f, uint32_t node) {
  const struct timeline *t = &f->timeline;
  set_id known = f->nodes[node].after;
  SPAN_EACH (f->nodes[node].incoming, i) {
    uint32_t source = f->found->items[i].source;
    uint32_t entered = outermost_without(t, repetition_around(t, f->ops[node]),
                                         slots_of_op(t, f->ops[source]).first);
    set_id implied = f->nodes[source].after_earlier;
    if (entered != NONE)
      implied =
          set_without(&f->sets, implied, repetition_at(t, entered)->slots);
    known = set_union(&f->sets, known, implied);
  }
  return known;
}

/// Whether a slot of `outer` that is not one of `inner`'s passes the filter.
static bool has_candidate(struct finder *f, struct set_filter filter,
                          uint32_t outer, struct span inner) {
  struct span slots = repetition_at(&f->timeline, outer)->slots;
  struct span before = {slots.first, inner.first};
  struct span after = {inner.end, slots.end};
  return set_last(&f->sets, filter, after) != NONE ||
         set_last(&f->sets, filter, before) != NONE;
}

/// The innermost repetition around `inner` that has more candidates; or NONE.
static uint32_t next_carrier(struct finder *f, struct set_filter filter,
                             uint32_t inner) {
  struct span done = repetition_at(&f->timeline, inner)->slots;
  uint32_t outermost = outermost_without(&f->timeline, inner, NONE);
  if (!has_candidate(f, filter, outermost, done))
    return NONE;
  for (;;) {
    const struct repetition *at = repetition_at(&f->timeline, inner);
    if (at->parent == outermost || has_candidate(f, filter, at->parent, done))
      return at->parent;
    inner = at->jump != at->parent && !has_candidate(f, filter, at->jump, done)
                ? at->jump
                : at->parent;
  }
}

/// Goes outwards, so that a dependence which an inner repetition carries is not
/// taken to follow from a way round an outer one.
static void connect_carried(struct finder *f, uint32_t node) {
  const struct timeline *t = &f->timeline;
  uint32_t op = f->ops[node], carrier = repetition_around(t, op);
  if (carrier == NONE)
    return;
  struct set_filter filter = {SET_EMPTY, SET_FULL, inherit(f, node)};
  SPAN_EACH (effects_of(f->s, op), i)
    filter.wanted = set_union(&f->sets, filter.wanted,
                              candidates_across(f, effect_at(f->s, i)));
  for (struct span done = slots_of_op(t, op); carrier != NONE;
       carrier = next_carrier(f, filter, carrier)) {
    struct span slots = repetition_at(t, carrier)->slots;
    link_all(f, node, &filter, (struct span){done.end, slots.end}, carrier);
    link_all(f, node, &filter, (struct span){slots.first, done.first}, carrier);
    done = slots;
  }
  f->nodes[node].after_earlier = filter.except;
}

//===----------------------------------------------------------------------===//
// The sweeps
//===----------------------------------------------------------------------===//

static void add_node(struct finder *f, uint32_t node) {
  uint32_t slot = slots_of_op(&f->timeline, f->ops[node]).first;
  f->owners[slot] = node + 1;
  SPAN_EACH (effects_of(f->s, f->ops[node]), i) {
    f->owners[++slot] = node + 1;
    candidates_add(&f->candidates, effect_at(f->s, i), slot);
  }
}

static void sweep(struct finder *f,
                  void (*connect)(struct finder *, uint32_t)) {
  for (uint32_t slot = 0, last = 0;
       slot < f->timeline.slot_count && !f->sets.out_of_memory &&
       !is_interrupted(f->s);
       last = f->owners[slot++])
    if (f->owners[slot] && f->owners[slot] != last)
      connect(f, f->owners[slot] - 1);
}

bool find_dependences(const struct snapshot *s, const uint32_t *nodes,
                      uint32_t count, dependence_list *found) {
  struct arena arena = {0};
  struct finder f = {.s = s, .ops = nodes, .found = found};
  bool done = timeline_build(&f.timeline, s, &arena) &&
              candidates_begin(&f.candidates, s, &f.sets, &arena) &&
              (f.nodes = ARENA_NEW(&arena, struct node, count + 1)) &&
              (f.owners = ARENA_NEW(&arena, uint32_t, f.timeline.slot_count)) &&
              (f.before = ARENA_NEW(&arena, set_id, s->blocks.count + 1));
  if (done) {
    f.sets = sets_begin(f.timeline.slot_count);
    for (uint32_t node = 0; node < count; node++)
      add_node(&f, node);
    for (uint32_t region = 0; region < s->regions.count; region++)
      order_region(&f, region);
    sweep(&f, connect_forward);
    sweep(&f, connect_carried);
    done = !f.sets.out_of_memory;
  }
  sets_free(&f.sets);
  VECTOR_FREE(&f.timeline.repetitions);
  arena_free(&arena);
  return done;
}
