// The buffers of selects, block arguments, and the values that loops carry and
// branches yield. Each starts as a buffer of unknown origin. One that can only
// be some other buffer is replaced by it, and one that can be a few is a
// choice.

#include "analysis/build.h"

#include "interfaces/types.h"

#include <stdlib.h>

enum { MOST_ROOTS = 4, MOST_SWEEPS = 8 };

/// The operand at `place` in `s->operands` becomes the value `merge`.
struct input {
  uint32_t merge, place;
};

/// What a buffer may be.
struct roots {
  uint32_t buffers[MOST_ROOTS];
  uint8_t count;
  bool is_merge, is_unknown;
  /// It may be a root as that was in an earlier iteration.
  bool outlives;
};

struct merger {
  struct builder *b;
  VECTOR(struct input) inputs;
  struct roots *roots;
  bool out_of_memory;
};

/// The operands from `place` on become the values.
static void add_inputs(struct merger *m, struct span values, uint32_t place) {
  struct snapshot *s = m->b->s;
  SPAN_EACH (values, value) {
    struct input input = {value, place++};
    if (!(type_traits_of(s, value) & TYPE_PLAIN) &&
        !value_at(s, value)->has_origin)
      m->out_of_memory |=
          buffer_of_value(s, value) == NONE ||
          buffer_of_value(s, s->operands.items[input.place]) == NONE ||
          !VECTOR_PUSH(&m->inputs, input);
  }
}

static void add_edges(struct merger *m, const struct block *block) {
  const struct snapshot *s = m->b->s;
  SPAN_EACH (block->predecessors, i)
    if (entry_at(s, i)->first_operand == NONE)
      return;
  SPAN_EACH (block->predecessors, i) {
    const struct edge *edge = entry_at(s, i);
    add_inputs(m, block->arguments,
               op_at(s, block_at(s, edge->from)->last)->first_operand +
                   edge->first_operand);
  }
}

static void add_handover(struct merger *m, uint32_t number) {
  const struct snapshot *s = m->b->s;
  const struct region *region = region_at(s, number);
  const struct control *control = control_of(s, region->op);
  if (!control || !control->passes_values)
    return;
  struct handover to = handover_of(s, number);
  if (region->flow != FLOW_BRANCH &&
      number == regions_of(s, region->op).end - 1) {
    uint32_t first =
        op_at(s, region->op)->first_operand + control->carried.first;
    add_inputs(m, to.arguments, first);
    add_inputs(m, to.results, first);
  }
  uint32_t end = operands_of(s, entry_block(s, number)->last).end;
  add_inputs(m, to.arguments, end - span_size(to.arguments));
  add_inputs(m, to.results, end - span_size(to.results));
}

static int compare_inputs(const void *left, const void *right) {
  const struct input *a = left, *b = right;
  return a->place != b->place ? (a->place > b->place) - (a->place < b->place)
                              : (a->merge > b->merge) - (a->merge < b->merge);
}

/// In the order of the ops, so that only a cycle takes another sweep.
static void find_inputs(struct merger *m) {
  const struct snapshot *s = m->b->s;
  for (size_t i = 0; i < m->b->selects.count; i++) {
    struct select select = m->b->selects.items[i];
    add_inputs(m, results_of(s, select.op), select.first);
    add_inputs(m, results_of(s, select.op), select.second);
  }
  for (uint32_t i = 0; i < s->blocks.count; i++) {
    const struct block *block = block_at(s, i);
    if (i == region_at(s, block->region)->blocks.first)
      add_handover(m, block->region);
    else if (span_size(block->arguments))
      add_edges(m, block);
  }
  if (m->inputs.count)
    qsort(m->inputs.items, m->inputs.count, sizeof *m->inputs.items,
          compare_inputs);
}

/// Whether the buffer is the same one for as long as the value lives.
static bool is_older(const struct snapshot *s, uint32_t buffer,
                     uint32_t value) {
  uint32_t root = buffer_at(s, buffer)->root, at = position_of(s, value);
  return root == NONE ||
         (value_at(s, root)->is_argument &&
          is_parameter(buffer_at(s, buffer))) ||
         (position_of(s, root) < at && is_visible(s, root, at));
}

/// Returns whether the merge may now be more than before.
static bool take_input(struct merger *m, struct input input) {
  const struct snapshot *s = m->b->s;
  uint32_t buffer = value_at(s, s->operands.items[input.place])->buffer;
  struct roots *to = &m->roots[value_at(s, input.merge)->buffer], old = *to;
  struct roots from = m->roots[buffer].is_merge ? m->roots[buffer]
                                                : (struct roots){{buffer}, 1};
  to->is_unknown |= from.is_unknown;
  to->outlives |= from.outlives;
  for (int i = 0; i < from.count && !to->is_unknown; i++) {
    int at = 0;
    while (at < to->count && to->buffers[at] != from.buffers[i])
      at++;
    to->is_unknown = at == MOST_ROOTS;
    if (at < to->count || to->is_unknown)
      continue;
    to->buffers[to->count++] = from.buffers[i];
    to->outlives |= !is_older(s, from.buffers[i], input.merge);
  }
  return to->count != old.count || to->is_unknown != old.is_unknown ||
         to->outlives != old.outlives;
}

/// False if that takes too long.
static bool solve(struct merger *m) {
  for (size_t i = 0; i < m->inputs.count; i++)
    m->roots[value_at(m->b->s, m->inputs.items[i].merge)->buffer].is_merge =
        true;
  bool changed = true;
  for (int sweep = 0; changed && sweep < MOST_SWEEPS; sweep++) {
    changed = false;
    for (size_t i = 0; i < m->inputs.count; i++)
      changed |= take_input(m, m->inputs.items[i]);
  }
  return !changed;
}

static uint32_t final_buffer(const struct merger *m, uint32_t buffer) {
  const struct roots *roots = &m->roots[buffer];
  return roots->count == 1 && !roots->is_unknown && !roots->outlives
             ? roots->buffers[0]
             : buffer;
}

static bool settle(struct merger *m) {
  struct snapshot *s = m->b->s;
  for (uint32_t i = 0; i < s->buffers.count; i++) {
    const struct roots *roots = &m->roots[i];
    if (!roots->count || roots->is_unknown || final_buffer(m, i) != i)
      continue;
    buffer_at(s, i)->kind = BUFFER_CHOICE;
    buffer_at(s, i)->choices =
        (struct span){s->choices.count, s->choices.count + roots->count};
    for (int k = 0; k < roots->count; k++)
      if (!VECTOR_PUSH(&s->choices, roots->buffers[k]))
        return false;
  }
  for (uint32_t i = 0; i < s->values.count; i++)
    if (value_at(s, i)->buffer != NONE)
      value_at(s, i)->buffer = final_buffer(m, value_at(s, i)->buffer);
  for (uint32_t i = 0; i < s->effects.count; i++)
    effect_at(s, i)->buffer = final_buffer(m, effect_at(s, i)->buffer);
  for (size_t i = 0; i < m->inputs.count; i++) {
    struct input input = m->inputs.items[i];
    m->b->uses.items[input.place] |=
        value_at(s, input.merge)->buffer ==
                value_at(s, s->operands.items[input.place])->buffer
            ? USE_MERGE
            : USE_CAPTURE;
  }
  return true;
}

bool build_merges(struct builder *b) {
  struct merger m = {b};
  find_inputs(&m);
  bool built = !m.out_of_memory;
  if (built && m.inputs.count) {
    m.roots = mem_calloc(b->s->buffers.count, sizeof *m.roots);
    built = m.roots && (!solve(&m) || settle(&m));
  }
  mem_free(m.roots);
  VECTOR_FREE(&m.inputs);
  return built;
}
