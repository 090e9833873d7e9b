// Planning additions.

#include "passes/additions.h"

#include "mlir-c/Opfx/Terminator.h"

enum { MOST_SWEEPS = 8 };

static bool has_memory(const struct snapshot *s, bool has) {
  s->derived->out_of_memory |= !has;
  return has;
}

uint32_t op_of_site(const struct snapshot *s, struct site site) {
  return site.kind == AT_OP ? site.at
         : site.kind == IN_REGION
             ? region_at(s, site.at)->op
             : block_at(s, edge_at(s, site.at)->from)->last;
}

bool additions_begin(struct additions *a, const struct snapshot *s) {
  a->replacements = ARENA_NEW(&a->arena, uint32_t, s->values.count);
  a->jumps = ARENA_NEW(&a->arena, MlirIdentifier, s->edges.count);
  return has_memory(s, a->replacements && a->jumps);
}

void additions_free(struct additions *a) {
  VECTOR_FREE(&a->all);
  VECTOR_FREE(&a->inputs);
  arena_free(&a->arena);
}

uint32_t additions_add(struct additions *a, const struct snapshot *s,
                       struct addition added, uint32_t inputs) {
  added.same_as = NONE;
  if (inputs)
    added.inputs = (struct span){a->inputs.count, a->inputs.count + inputs};
  if (!has_memory(s, VECTOR_RESERVE(&a->inputs, a->inputs.count + inputs) &&
                         VECTOR_PUSH(&a->all, added)))
    return NONE;
  while (inputs--)
    a->inputs.items[a->inputs.count++] = (struct input){NONE};
  return s->values.count + a->all.count - 1;
}

struct jump_reply {
  MlirContext context;
  MlirIdentifier name;
};

static void take_jump(const void *part, void *user) {
  MlirStringRef name = ((const OpfxTerminator *)part)->jump;
  struct jump_reply *r = user;
  if (name.length && bridge_can_create(r->context, name))
    r->name = mlirIdentifierGet(r->context, name);
}

MlirIdentifier jump_beside(const struct snapshot *s, uint32_t terminator) {
  MlirOperation op = op_at(s, terminator)->handle;
  struct jump_reply r = {mlirOperationGetContext(op)};
  enum answer answer =
      ask(op, &name_of(s, terminator)->by, SLOT_TERMINATOR, take_jump, &r);
  s->derived->provider_failed |= answer == ANSWER_FAILED;
  return answer == ANSWER_KNOWN ? r.name : (MlirIdentifier){NULL};
}

bool additions_can_split(struct additions *a, const struct snapshot *s,
                         uint32_t edge) {
  uint32_t last = block_at(s, edge_at(s, edge)->from)->last;
  if (!a->jumps[edge].ptr && edge_at(s, edge)->first_operand != NONE &&
      only_branches(s, last))
    a->jumps[edge] = jump_beside(s, last);
  return a->jumps[edge].ptr;
}

/// The ref that stands in for `ref` directly, or NONE.
static uint32_t stand_in(const struct additions *a, const struct snapshot *s,
                         uint32_t ref) {
  return ref < s->values.count ? a->replacements[ref] - 1
                               : addition_at(a, s, ref)->same_as;
}

static uint32_t final_ref(struct additions *a, const struct snapshot *s,
                          uint32_t ref) {
  uint32_t last = ref;
  while (stand_in(a, s, last) != NONE)
    last = stand_in(a, s, last);
  for (uint32_t next; ref != last; ref = next) {
    next = stand_in(a, s, ref);
    if (ref < s->values.count)
      a->replacements[ref] = last + 1;
    else
      addition_at(a, s, ref)->same_as = last;
  }
  return last;
}

static uint32_t position_of_ref(const struct additions *a,
                                const struct snapshot *s, uint32_t ref) {
  const struct addition *added = addition_at(a, s, ref);
  return !added                        ? position_of(s, ref)
         : added->kind == ADD_ARGUMENT ? block_at(s, added->owner)->ops.first
         : added->kind == ADD_RESULT   ? added->owner
                                       : op_of_site(s, added->site);
}

/// The additions that have the same inputs as the merge at `index`.
static struct span group_of(const struct additions *a, uint32_t index) {
  struct span group = {index, index + 1};
  const struct addition *all = a->all.items;
  if (index && is_merge(&all[index - 1]) &&
      all[index - 1].inputs.first == all[index].inputs.first)
    group.first--;
  else if (group.end < a->all.count && is_merge(&all[group.end]) &&
           all[group.end].inputs.first == all[index].inputs.first)
    group.end++;
  return group;
}

/// Returns whether the merge was found to have just one value.
static bool simplify(struct additions *a, const struct snapshot *s,
                     struct span group) {
  const struct addition *last = &a->all.items[group.end - 1];
  uint32_t only = NONE;
  SPAN_EACH (last->inputs, i) {
    uint32_t ref = final_ref(a, s, a->inputs.items[i].ref);
    if (span_has(group, ref - s->values.count))
      continue;
    if (only != NONE && ref != only)
      return false;
    only = ref;
  }
  if (only == NONE ||
      (last->kind == ADD_RESULT &&
       span_has((struct span){last->owner + 1, op_at(s, last->owner)->end},
                position_of_ref(a, s, only))))
    return false;
  SPAN_EACH (group, i)
    a->all.items[i].same_as = only;
  return true;
}

static void mark(struct additions *a, const struct snapshot *s, uint32_t ref,
                 uint32_t *pending, uint32_t *count) {
  struct addition *added = addition_at(a, s, final_ref(a, s, ref));
  if (!added || added->is_live)
    return;
  uint32_t index = pending[(*count)++] = added - a->all.items;
  added->is_live = true;
  if (is_merge(added))
    SPAN_EACH (group_of(a, index), i)
      a->all.items[i].is_live = true;
}

static bool link_results(struct additions *a, const struct snapshot *s) {
  uint32_t *firsts = ARENA_NEW(&a->arena, uint32_t, s->regions.count);
  for (uint32_t i = a->all.count; firsts && i-- > 0;) {
    struct addition *added = &a->all.items[i];
    if (!added->is_live || added->kind != ADD_RESULT)
      continue;
    uint32_t *first = &firsts[op_at(s, added->owner)->first_region];
    added->next_result = *first - 1;
    *first = i + 1;
  }
  return has_memory(s, firsts);
}

bool additions_settle(struct additions *a, const struct snapshot *s) {
  bool changed = true;
  for (int sweep = 0; changed && sweep < MOST_SWEEPS; sweep++) {
    changed = false;
    // A merge is added before those that it needs.
    for (uint32_t i = a->all.count; i-- > 0;)
      if (is_merge(&a->all.items[i]) && a->all.items[i].same_as == NONE)
        changed |= simplify(a, s, group_of(a, i));
  }
  uint32_t *pending = ARENA_NEW(&a->arena, uint32_t, a->all.count), count = 0;
  a->ends =
      ARENA_NEW(&a->arena, MlirOperation, s->edges.count + s->regions.count);
  a->gains = ARENA_NEW(&a->arena, uint32_t, s->edges.count);
  a->types = ARENA_NEW(&a->arena, MlirType, a->all.count);
  if (!has_memory(s, pending && a->ends && a->gains && a->types))
    return false;
  for (uint32_t value = 0; value < s->values.count; value++)
    if (a->replacements[value])
      mark(a, s, value, pending, &count);
  for (uint32_t i = 0; i < a->all.count; i++)
    if (!a->all.items[i].type.ptr)
      mark(a, s, s->values.count + i, pending, &count);
  while (count) {
    struct span inputs = a->all.items[pending[--count]].inputs;
    SPAN_EACH (inputs, i) {
      a->inputs.items[i].ref = final_ref(a, s, a->inputs.items[i].ref);
      mark(a, s, a->inputs.items[i].ref, pending, &count);
    }
  }
  return link_results(a, s);
}
