// How control moves through regions, and what an op does with all that is in
// it.

#include "analysis/affine.h"
#include "analysis/build.h"
#include "registry/native.h"
#include "support/text.h"

bool traps_unseen(const struct snapshot *s, uint32_t op) {
  uint32_t facts = name_of(s, op)->facts;
  MlirOperation handle = op_at(s, op)->handle;
  if (facts & NATIVE_DIVISION) {
    int64_t divisor;
    for (intptr_t i = 1; i < mlirOperationGetNumOperands(handle); i++)
      if (!bridge_constant_integer(mlirOperationGetOperand(handle, i),
                                   &divisor) ||
          divisor <= 0)
        return true;
  }
  return (facts & NATIVE_MAY_TRAP) || ((facts & NATIVE_AFFINE_DIVISION) &&
                                       affine_may_divide_by_zero(handle));
}

struct trips {
  bool is_unsigned, runs, ends;
};

static void take_range(const struct loop_range *range, void *user) {
  struct trips *trips = user;
  int64_t lower = range->lower.value, upper = range->upper.value;
  trips->ends &= range->step.known && range->step.value > 0;
  trips->runs &=
      range->lower.known && range->upper.known &&
      (trips->is_unsigned ? (uint64_t)lower < (uint64_t)upper : lower < upper);
}

static struct trips trips_of(const struct snapshot *s, uint32_t op) {
  const struct op_name *name = name_of(s, op);
  MlirOperation handle = op_at(s, op)->handle;
  bool ends = name->facts & (NATIVE_ENDS | NATIVE_BRANCH);
  if (name->facts & NATIVE_AFFINE)
    return (struct trips){.runs = affine_loop_runs(handle), .ends = ends};
  if (!(name->traits & TRAIT_LOOP))
    return (struct trips){.ends = ends};
  struct trips trips = {bridge_op_attribute(handle, STR("unsignedCmp")).ptr,
                        true, true};
  if (!bridge_loop_ranges(handle, take_range, &trips))
    trips.runs = trips.ends = false;
  trips.ends |= ends;
  return trips;
}

static enum flow flow_of(const struct snapshot *s, uint32_t op) {
  const struct op_name *name = name_of(s, op);
  if (op_at(s, op)->own & DOES_UNKNOWN)
    return FLOW_OTHER;
  return name->facts & NATIVE_BRANCH  ? FLOW_BRANCH
         : name->facts & NATIVE_FOR   ? FLOW_FOR
         : name->facts & NATIVE_WHILE ? FLOW_WHILE
         : name->described_recursive  ? FLOW_ANY
                                      : FLOW_OTHER;
}

static bool is_kernel(const struct snapshot *s, uint32_t op) {
  const MlirStringRef marks[] = {STR("gpu.kernel"), STR("nvvm.kernel"),
                                 STR("rocdl.kernel")};
  const struct op_name *name = name_of(s, op);
  if (name->traits & TRAIT_FUNCTION)
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
      if (bridge_op_attribute(op_at(s, op)->handle, marks[i]).ptr)
        return true;
  return name->facts & NATIVE_KERNEL;
}

void classify_regions(struct snapshot *s, uint32_t op) {
  struct op *owner = op_at(s, op);
  const struct op_name *name = name_of(s, op);
  struct trips trips = trips_of(s, op);
  bool closed = !op || (name->traits & TRAIT_ISOLATED) ||
                (name->facts & NATIVE_SEALED) ||
                !block_at(s, owner->block)->reachable;
  enum flow flow =
      closed || !is_ordered(s, owner->block) ? FLOW_OTHER : flow_of(s, op);
  SPAN_EACH (regions_of(s, op), i)
    if (region_at(s, i)->order != ORDER_CONTROL_FLOW)
      flow = FLOW_OTHER;
  bool runs_once =
      flow == FLOW_BRANCH && regions_of(s, op).end == owner->first_region + 1;
  if (!trips.ends)
    owner->own |= DOES_LOOP_FOR_EVER;
  SPAN_EACH (regions_of(s, op), i) {
    struct region *region = region_at(s, i);
    uint32_t index = i - owner->first_region;
    region->flow = flow;
    region->scope = closed ? i : region_at(s, region->parent)->scope;
    region->domain =
        flow == FLOW_OTHER ? i : region_at(s, region->parent)->domain;
    region->is_loop_body = !closed && (name->traits & TRAIT_LOOP) &&
                           region->order == ORDER_CONTROL_FLOW &&
                           bridge_region_is_loop_body(
                               mlirOperationGetRegion(owner->handle, index));
    region->runs =
        !index && (trips.runs || runs_once || (name->facts & NATIVE_WHILE));
    region->is_kernel = is_kernel(s, op);
    if (op && !(name->traits & TRAIT_FUNCTION)) {
      const struct region *parent = region_at(s, region->parent);
      region->in_sequence = parent->in_sequence || flow != FLOW_OTHER;
      region->in_handler = parent->in_handler || flow == FLOW_ANY;
    }
    if (region->has_cycle)
      owner->own |= DOES_LOOP_FOR_EVER;
    // Each branch of a cycle is speculatable, but the cycle may not end.
    if (region->has_cycle && (owner->flags & OP_TRAPS_RECURSIVELY))
      owner->own |= DOES_TRAP;
  }
}

/// Adds what an effect means for its op, now that escapes are known.
static void weigh_effect(struct snapshot *s, const struct touch *effect) {
  struct op *op = op_at(s, effect->op);
  const struct storage *buffer = buffer_at(s, effect->buffer);
  // A result that may be new or a view has no known buffer.
  bool may_be_new =
      buffer->kind <= BUFFER_ESCAPED ||
      (buffer->kind == BUFFER_POINTEE && effect->does == DOES_ALLOCATE);
  bool is_own_allocation =
      may_be_new && span_has(results_of(s, effect->op), buffer->root);
  if (effect->does == DOES_READ || is_own_allocation)
    return;
  op->own |= DOES_MATTER;
  if (buffer->kind != BUFFER_PRIVATE)
    op->own |= DOES_SHOW;
  if (buffer->kind >= BUFFER_UNTARGETED && (effect->does & DOES_CHANGE))
    op->own |= DOES_STOP;
}

/// An unknown terminator may be a `break`, and any unknown op may throw.
/// Outside sequential regions no path is followed that either could cut short.
static bool may_jump(const struct snapshot *s, uint32_t op) {
  const struct op *at = op_at(s, op);
  if (!(at->own & DOES_UNKNOWN))
    return false;
  const struct region *region = region_at(s, region_of(s, op));
  return region->in_handler ||
         (region->in_sequence && (name_of(s, op)->traits & TRAIT_TERMINATOR) &&
          at->end == block_at(s, at->block)->ops.end);
}

static bool find_jumps(struct snapshot *s) {
  for (uint32_t op = 1; op < s->ops.count; op++)
    if (may_jump(s, op)) {
      op_at(s, op)->own |= DOES_JUMP;
      if (!VECTOR_PUSH(&s->jumps, op))
        return false;
    }
  return true;
}

/// What a nested op's doing adds to that of the op around it.
static uint16_t inherited(const struct snapshot *s, uint32_t op,
                          const struct op *parent) {
  uint16_t does = op_at(s, op)->all;
  uint16_t kept = DOES_CONVERGE | DOES_DEPEND_ON_THREAD | DOES_TRAP_UNSEEN |
                  DOES_LOOP_FOR_EVER | DOES_JUMP;
  if (parent->flags & OP_RECURSIVE)
    kept |= DOES_EFFECT | DOES_UNKNOWN | DOES_SYNC | DOES_MATTER | DOES_SHOW |
            DOES_STOP;
  if ((parent->flags & OP_TRAPS_RECURSIVELY) || (does & DOES_TRAP_UNSEEN))
    kept |= DOES_TRAP;
  return does & kept;
}

static void summarise_ops(struct snapshot *s) {
  for (uint32_t i = 0; i < s->regions.count; i++)
    region_at(s, i)->first_stop = NONE;
  for (uint32_t i = s->ops.count; i-- > 0;) {
    struct op *op = op_at(s, i);
    op->all |= op->own;
    if (!(op->all & DOES_TRAP))
      op->all &= ~DOES_LOOP_FOR_EVER;
    if (!i)
      break;
    struct region *region = region_at(s, region_of(s, i));
    op_at(s, region->op)->all |= inherited(s, i, op_at(s, region->op));
    if ((op->all & (DOES_STOP | DOES_LOOP_FOR_EVER)) &&
        op->block == region->blocks.first)
      region->first_stop = i;
  }
}

/// A region comes after the one around it.
static void find_nests(struct snapshot *s) {
  for (uint32_t i = 0; i < s->regions.count; i++) {
    struct region *region = region_at(s, i);
    region->nest = region->certain_nest = i;
    bool runs_once = region->flow == FLOW_BRANCH && region->runs;
    if (!region->is_loop_body &&
        !(runs_once && region_at(s, region->parent)->nest != region->parent))
      continue;
    const struct region *parent = region_at(s, region->parent);
    const struct op *loop = op_at(s, region->op);
    region->nest = parent->nest;
    if (region->runs && !(loop->own & DOES_STOP))
      region->certain_nest = loop->block == parent->blocks.first &&
                                     region->op <= parent->first_stop
                                 ? parent->certain_nest
                                 : region->parent;
  }
}

bool build_summaries(struct snapshot *s) {
  if (!find_jumps(s))
    return false;
  for (uint32_t i = 0; i < s->effects.count; i++)
    weigh_effect(s, effect_at(s, i));
  summarise_ops(s);
  find_nests(s);
  for (uint32_t i = 0; i < s->blocks.count; i++) {
    struct block *block = block_at(s, i);
    block->exits = !block->successor_count;
    if (!block->exits) {
      uint32_t last = ancestor_at_depth(s, block->ops.end - 1,
                                        region_at(s, block->region)->depth);
      block->exits = op_at(s, last)->own & DOES_UNKNOWN;
    }
  }
  return true;
}
