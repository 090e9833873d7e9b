// Choosing the nodes of a graph of dependences, and labelling it.

#include "analysis/dependences/dependences.h"
#include "interfaces/conventions.h"
#include "report/words.h"
#include "support/nearest.h"

/// A node's label lists no more effects than this.
enum { MOST_CLAUSES = 6 };

struct drawing {
  struct report *r;
  VECTOR(uint32_t) ops;
  VECTOR(OpfxGraphRegion) regions;
  VECTOR(OpfxGraphNode) nodes;
  VECTOR(OpfxGraphEdge) edges;
  intptr_t omitted;
  /// By region of the snapshot: its place in `regions` plus one, or zero.
  uint32_t *places;
  /// By buffer; filled when first needed.
  MlirStringRef *names;
  struct text text;
};

static void choose_in(struct drawing *d, uint32_t outer) {
  const struct snapshot *s = &d->r->snapshot;
  size_t most = (size_t)d->r->options.maxNodes;
  for (uint32_t op = outer + 1; op < op_at(s, outer)->end; op++) {
    if (!(op_at(s, op)->own & DOES_EFFECT) || is_definition(s, op))
      continue;
    if (most && d->ops.count == most)
      d->omitted++;
    else
      report_has(d->r, VECTOR_PUSH(&d->ops, op));
  }
}

static bool choose_ops(struct drawing *d) {
  const struct snapshot *s = &d->r->snapshot;
  struct nearest nearest = {.word = d->r->options.function};
  if (!nearest.word.length) {
    choose_in(d, 0);
    return true;
  }
  bool found = false;
  for (uint32_t op = 0; op < s->ops.count; op++) {
    MlirStringRef name = regions_of(s, op).first < regions_of(s, op).end
                             ? symbol_name_of(op_at(s, op)->handle)
                             : (MlirStringRef){NULL, 0};
    if (name.data && str_equal(name, nearest.word)) {
      found = true;
      choose_in(d, op);
      op = op_at(s, op)->end - 1;
    } else if (name.data) {
      nearest_offer(&nearest, name);
    }
  }
  if (!found)
    emit_error(mlirOperationGetLocation(d->r->root),
               "there is no function called '%.*s'%s%.*s%s",
               STR_ARG(nearest.word),
               nearest.best.data ? "; the nearest is '" : "",
               STR_ARG(nearest.best), nearest.best.data ? "'" : "");
  return found;
}

static MlirStringRef label_region(struct drawing *d, uint32_t number) {
  const struct snapshot *s = &d->r->snapshot;
  const struct region *region = region_at(s, number);
  MlirOperation op = op_at(s, region->op)->handle;
  uint32_t index = number - op_at(s, region->op)->first_region;
  intptr_t count = mlirOperationGetNumRegions(op);
  MlirStringRef name = op_name_of(op);
  text_add(&d->text, name);
  if (symbol_name_of(op).data)
    text_printf(&d->text, " @%.*s", STR_ARG(symbol_name_of(op)));
  if (region->is_alternative)
    text_add(&d->text, index ? STR(", else") : STR(", then"));
  else if (count > 1)
    text_printf(&d->text, ", region %u", index);
  return report_keep(d->r, &d->text);
}

static bool is_drawn(const struct snapshot *s, uint32_t region) {
  return region != NONE && (region_at(s, region)->op ||
                            !mlirModuleFromOperation(op_at(s, 0)->handle).ptr);
}

/// The region's place in the graph, or -1. Adds those around it first.
static intptr_t place_region(struct drawing *d, uint32_t region) {
  const struct snapshot *s = &d->r->snapshot;
  uint32_t outer = region;
  while (is_drawn(s, outer) && !d->places[outer])
    outer = region_at(s, outer)->parent;
  intptr_t place = is_drawn(s, outer) ? (intptr_t)d->places[outer] - 1 : -1;
  for (uint32_t depth = outer == NONE ? 0 : region_at(s, outer)->depth + 1;
       depth <= region_at(s, region)->depth; depth++) {
    uint32_t at = region_at_depth(s, region, depth);
    OpfxGraphRegion drawn = {place,
                             place_of(op_at(s, region_at(s, at)->op)->handle),
                             label_region(d, at)};
    if (!report_has(d->r, VECTOR_PUSH(&d->regions, drawn)))
      return -1;
    d->places[at] = d->regions.count;
    place = (intptr_t)d->regions.count - 1;
  }
  return place;
}

static MlirStringRef label_effects(struct drawing *d, uint32_t op) {
  const struct snapshot *s = &d->r->snapshot;
  struct text *text = &d->text;
  if (op_at(s, op)->own & DOES_UNKNOWN)
    return STR("unknown");
  unsigned listed = 0;
  SPAN_EACH (effects_of(s, op), i) {
    const struct effect *effect = effect_at(s, i);
    if (!instance_of(s, effect) || ++listed > MOST_CLAUSES)
      continue;
    text_printf(text, "%s%s ", listed > 1 ? ", " : "", clause_of(effect));
    add_target(d->r, text, effect, WORDING_BRIEF);
  }
  if (listed > MOST_CLAUSES)
    text_printf(text, " and %u more", listed - MOST_CLAUSES);
  if (op_at(s, op)->own & DOES_SYNC) {
    text_add(text, listed ? STR(", ") : STR(""));
    add_sync_clause(text, op_at(s, op)->handle);
  }
  return report_keep(d->r, text);
}

static void add_node(struct drawing *d, uint32_t op) {
  const struct snapshot *s = &d->r->snapshot;
  const struct op *at = op_at(s, op);
  OpfxGraphNode node = {.region = place_region(d, region_of(s, op)),
                        .place = place_of(at->handle),
                        .opName = op_name_of(at->handle),
                        .isUnknown = at->own & DOES_UNKNOWN,
                        .isSync = at->own & DOES_SYNC};
  node.effects = label_effects(d, op);
  report_has(d->r, VECTOR_PUSH(&d->nodes, node));
}

/// The name of the effect's buffer or resource; empty if it may be any.
static MlirStringRef name_memory(struct drawing *d,
                                 const struct effect *effect) {
  const struct snapshot *s = &d->r->snapshot;
  uint32_t root = buffer_at(s, effect->buffer)->root;
  if (!is_on_buffer(effect))
    return effect->resource
               ? bridge_resource_name(s->resources.items[effect->resource])
               : STR("");
  MlirStringRef *name = &d->names[effect->buffer];
  if (name->data && effect->buffer != BUFFER_ANY_GLOBAL)
    return *name;
  if (root != NONE)
    add_value(d->r, &d->text, root, WORDING_BRIEF);
  else
    add_target(d->r, &d->text, effect, WORDING_BRIEF);
  return *name = report_keep(d->r, &d->text);
}

static void add_edge(struct drawing *d, const struct dependence *dependence) {
  const struct effect *earlier = dependence->earlier,
                      *later = dependence->later;
  MlirStringRef first = name_memory(d, earlier), second = name_memory(d, later);
  OpfxGraphEdge edge = {
      .source = dependence->source,
      .target = dependence->target,
      .kind = is_sync(earlier) || is_sync(later) ? OpfxDependenceBarrier
              : earlier->does == DOES_READ       ? OpfxDependenceWriteAfterRead
              : later->does & DOES_READ ? OpfxDependenceReadAfterWrite
                                        : OpfxDependenceWriteAfterWrite,
      .carried = dependence->carried,
      .label = first.length ? first : second};
  if (first.length && second.length && !str_equal(first, second)) {
    text_printf(&d->text, "%.*s ~ %.*s", STR_ARG(first), STR_ARG(second));
    edge.label = report_keep(d->r, &d->text);
  }
  report_has(d->r, VECTOR_PUSH(&d->edges, edge));
}

/// False if the user interrupted.
static bool draw(struct drawing *d) {
  struct report *r = d->r;
  const struct snapshot *s = &r->snapshot;
  dependence_list dependences = {0};
  d->places = ARENA_NEW(&r->arena, uint32_t, s->regions.count + 1);
  d->names = ARENA_NEW(&r->arena, MlirStringRef, s->buffers.count);
  report_has(r,
             d->places && d->names &&
                 find_dependences(s, d->ops.items, d->ops.count, &dependences));
  bool is_sound = snapshot_is_sound(s);
  for (size_t i = 0; is_sound && !r->out_of_memory && i < d->ops.count; i++)
    add_node(d, d->ops.items[i]);
  for (size_t i = 0; is_sound && !r->out_of_memory && i < dependences.count;
       i++)
    add_edge(d, &dependences.items[i]);
  VECTOR_FREE(&dependences);
  return is_sound;
}

MlirLogicalResult opfxReportGraph(MlirOperation op,
                                  const OpfxReportOptions *options,
                                  OpfxGraphCallback callback, void *userData) {
  struct report r;
  if (!report_begin(&r, op, options, callback))
    return mlirLogicalResultFailure();
  struct drawing d = {.r = &r};
  bool done =
      report_take_snapshot(&r, SNAPSHOT_DETAILED) && choose_ops(&d) && draw(&d);
  if (done && !r.out_of_memory)
    callback(&(OpfxGraph){(intptr_t)d.regions.count, (intptr_t)d.nodes.count,
                          (intptr_t)d.edges.count, d.regions.items,
                          d.nodes.items, d.edges.items, d.omitted},
             userData);
  VECTOR_FREE(&d.ops);
  VECTOR_FREE(&d.regions);
  VECTOR_FREE(&d.nodes);
  VECTOR_FREE(&d.edges);
  text_free(&d.text);
  return report_end(&r, done);
}
