// Turning what views and accesses say into addresses.

#include "analysis/memory/reply.h"

#include "bridge/layout.h"
#include "interfaces/access.h"
#include "interfaces/layout.h"
#include "interfaces/types.h"

#include "mlir-c/AffineMap.h"
#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/BuiltinTypes.h"

#include <inttypes.h>

enum {
  /// Past this, a view is taken as unrelated to the place that it starts from.
  MOST_STEPS = 96,
  /// An access with more subscripts is not exact, and a view is at an unknown
  /// place.
  MOST_DIMENSIONS = 64,
};

/// The subscripts of an access or a window, each with how many it covers.
struct subscripts {
  struct sum sums[MOST_DIMENSIONS];
  uint32_t extents[MOST_DIMENSIONS];
  intptr_t count;
};

//===----------------------------------------------------------------------===//
// Attributes and types
//===----------------------------------------------------------------------===//

MlirAttribute address_attributes(const struct reply *r,
                                 const MlirStringRef *ignored, intptr_t count) {
  uint64_t hash = 0;
  for (intptr_t i = 0; i < count; i++)
    hash = hash_word(hash + 1, hash_bytes(ignored[i].data, ignored[i].length));
  // Making the dictionary takes the context's lock, and ops mostly repeat.
  struct form unshared = {0}, *form = r->by.form;
  if (!form && !(form = form_of(&r->b->s->derived->forms,
                                op_at(r->b->s, r->op)->handle)))
    form = &unshared;
  if (!form->addressing.ptr || form->ignored != hash) {
    form->ignored = hash;
    form->addressing =
        addressing_attributes(op_at(r->b->s, r->op)->handle, ignored, count);
  }
  return mlirDictionaryAttrGetNumElements(form->addressing)
             ? form->addressing
             : (MlirAttribute){NULL};
}

/// Whether each stride is more than the smaller strides can add up to, so that
/// no two elements overlap.
static bool strides_are_injective(MlirType type, const int64_t *strides,
                                  intptr_t rank) {
  for (intptr_t i = 0; i < rank; i++)
    if (!strides[i] || mlirShapedTypeIsDynamicStrideOrOffset(strides[i]))
      return false;
  for (intptr_t i = 0; i < rank; i++) {
    int64_t stride = imaxabs(strides[i]), below = 0, width;
    if (mlirShapedTypeGetDimSize(type, i) == 1)
      continue;
    for (intptr_t k = 0; k < rank; k++)
      if (k != i && imaxabs(strides[k]) <= stride &&
          (mlirShapedTypeIsDynamicDim(type, k) ||
           __builtin_mul_overflow(mlirShapedTypeGetDimSize(type, k) - 1,
                                  imaxabs(strides[k]), &width) ||
           __builtin_add_overflow(below, width, &below)))
        return false;
    if (below >= stride)
      return false;
  }
  return true;
}

static bool is_injective(MlirType type) {
  if (!mlirTypeIsAMemRef(type) || !bridge_has_plain_layout(type) ||
      mlirShapedTypeGetRank(type) > MOST_DIMENSIONS)
    return false;
  MlirAttribute layout = mlirMemRefTypeGetLayout(type);
  if (mlirAttributeIsAAffineMap(layout) &&
      mlirAffineMapIsIdentity(mlirAffineMapAttrGetValue(layout)))
    return true;
  int64_t strides[MOST_DIMENSIONS], offset;
  return mlirLogicalResultIsSuccess(
             mlirMemRefTypeGetStridesAndOffset(type, strides, &offset)) &&
         strides_are_injective(type, strides, mlirShapedTypeGetRank(type));
}

/// Spaces are told apart only among the values of one attribute: the first
/// that is seen.
uint16_t spaces_named(struct builder *b, MlirStringRef text) {
  for (uint32_t i = 0; i < b->space_count; i++)
    if (str_equal(b->spaces[i], text))
      return 1u << i;
  MlirContext context = mlirOperationGetContext(op_at(b->s, 0)->handle);
  if (b->space_count == MOST_SPACES || !is_memory_space(context, text) ||
      (b->space_count &&
       !str_equal(printed_name(text), printed_name(b->spaces[0]))))
    return ALL_SPACES;
  text.data = arena_copy(&b->s->arena, text.data, text.length);
  if (!text.data)
    return ALL_SPACES;
  b->spaces[b->space_count] = text;
  return 1u << b->space_count++;
}

static struct type_memo memo_of(struct builder *b, MlirType type) {
  struct type_memo *memo = &b->type_memos[hash_pointer(type.ptr) % MEMO_COUNT];
  if (memo->type.ptr == type.ptr)
    return *memo;
  *memo = (struct type_memo){type, NONE, 0, ALL_SPACES, is_injective(type)};
  MlirAttribute space = {NULL};
  if (bridge_type_is_memref(type))
    space = mlirTypeIsAMemRef(type) ? mlirMemRefTypeGetMemorySpace(type)
                                    : mlirUnrankedMemrefGetMemorySpace(type);
  if (space.ptr)
    memo->spaces = spaces_named(b, bridge_attribute_text(space));
  return *memo;
}

uint16_t spaces_of(struct builder *b, uint32_t value) {
  return memo_of(b, type_of(b->s, value)).spaces;
}

static uint32_t narrow_size(int64_t size) {
  return size > 0 && size <= INT32_MAX ? size : 0;
}

/// A size depends on the data layout, which is the same throughout a function.
static uint32_t size_of(struct builder *b, uint32_t op, MlirType type) {
  uint32_t function = op ? region_at(b->s, region_of(b->s, op))->function : 0;
  struct type_memo memo = memo_of(b, type);
  if (memo.function != function) {
    memo.function = function;
    memo.size = narrow_size(bridge_type_size(op_at(b->s, op)->handle, type));
    b->type_memos[hash_pointer(type.ptr) % MEMO_COUNT] = memo;
  }
  return memo.size;
}

//===----------------------------------------------------------------------===//
// Subscripts
//===----------------------------------------------------------------------===//

static uint32_t add_step(const struct snapshot *s, uint32_t parent,
                         enum step step, uint64_t key, struct sum sum) {
  return address_step(s, (struct address){key, sum, 0, parent, .step = step});
}

static bool add_term(const struct reply *r, struct sum *sum, OpfxTerm term) {
  const struct snapshot *s = r->b->s;
  return is_constant_term(term)
             ? sum_add(s, sum, constant_sum(term.factor), 1)
             : sum_add(s, sum, index_of(s, operand_of(s, r->op, term.operand)),
                       term.factor);
}

/// Restates subscripts into a window as subscripts into its source.
static bool leave_window(const struct builder *b, const struct window *window,
                         struct subscripts *at) {
  struct subscripts outer;
  outer.count = 0;
  uint64_t left = 0;
  SPAN_EACH (window->dimensions, i) {
    struct window_dimension d = b->window_dimensions.items[i];
    int64_t extent = d.along < 0 ? 1 : at->extents[d.along];
    if (d.along >= 0 &&
        ((extent != 1 && d.stride != 1) || !d.stride ||
         !sum_add(b->s, &d.offset, at->sums[d.along], d.stride)))
      return false;
    left |= d.along < 0 ? 0 : (uint64_t)1 << d.along;
    outer.sums[outer.count] = d.offset;
    outer.extents[outer.count++] = extent;
  }
  for (intptr_t i = 0; i < at->count; i++)
    if (!(left >> i & 1) && at->extents[i] != 1)
      return false;
  at->count = outer.count;
  memcpy(at->sums, outer.sums, outer.count * sizeof *outer.sums);
  memcpy(at->extents, outer.extents, outer.count * sizeof *outer.extents);
  return true;
}

static bool is_in_bounds(MlirType memref, const struct subscripts *at) {
  for (intptr_t i = 0; i < at->count; i++) {
    int64_t size = mlirShapedTypeGetDimSize(memref, i);
    if (size >= 0 && at->extents[i] > size)
      return false;
    if (at->sums[i].terms == NONE &&
        (at->sums[i].constant < 0 ||
         (size >= 0 && at->sums[i].constant > size - at->extents[i])))
      return false;
  }
  return true;
}

/// With `are_elements`, the subscripts select elements of a memref, as its own
/// loads' do.
static uint32_t address_in(struct builder *b, uint32_t memory,
                           struct subscripts *at, MlirAttribute attributes,
                           bool are_elements) {
  const struct snapshot *s = b->s;
  uint32_t address = address_of(s, memory);
  while (are_elements && !attributes.ptr && address != NONE &&
         address_at(s, address)->step == STEP_WINDOW) {
    const struct window *window =
        &b->windows.items[address_at(s, address)->key];
    if (!leave_window(b, window, at))
      break;
    memory = window->source;
    address = address_of(s, memory);
  }
  if (!at->count && !attributes.ptr)
    return address;
  MlirType type = type_of(s, memory);
  bool differ = are_elements && memo_of(b, type).is_injective &&
                is_in_bounds(type, at) &&
                !(attributes.ptr && bridge_holds_affine_map(attributes));
  address = add_step(s, address, STEP_CONTEXT, (uintptr_t)attributes.ptr,
                     constant_sum(-1));
  for (intptr_t i = 0; i < at->count; i++)
    address = address_step(
        s, (struct address){0, at->sums[i], at->extents[i], address,
                            .step = differ ? STEP_SUBSCRIPT : STEP_OPERAND});
  return address;
}

//===----------------------------------------------------------------------===//
// Views
//===----------------------------------------------------------------------===//

/// Equal ops that view a symbol give one place, wherever they are.
static uint32_t address_of_symbol(struct reply *r, uint32_t result) {
  struct builder *b = r->b;
  const struct snapshot *s = b->s;
  const struct op *op = op_at(s, r->op);
  uint32_t buffer = value_at(s, result)->buffer;
  if (buffer == BUFFER_ANY_GLOBAL || r->unknown || r->effects.count ||
      r->origins.count != 1 || !only_computes(s, r->op) ||
      span_size(operands_of(s, r->op)))
    return NONE;
  uint32_t hash = hash_word(buffer, bridge_op_hash_attributes(op->handle));
  TABLE_EACH (&b->symbol_views, hash, first)
    if (value_at(s, first)->buffer == buffer &&
        type_of(s, first).ptr == type_of(s, result).ptr &&
        bridge_ops_same_attributes(op_at(s, value_at(s, first)->owner)->handle,
                                   op->handle))
      return value_at(s, first)->address;
  r->out_of_memory |= !table_insert(&b->symbol_views, hash, result);
  return add_step(s, NONE, STEP_SYMBOL, result, constant_sum(0));
}

/// Whether the type alone says what its subscripts mean, and how many there
/// are.
static bool has_static_layout(MlirType memref) {
  int64_t strides[MOST_DIMENSIONS], offset;
  if (!mlirTypeIsAMemRef(memref) || !mlirShapedTypeHasStaticShape(memref) ||
      !bridge_has_plain_layout(memref) ||
      mlirShapedTypeGetRank(memref) > MOST_DIMENSIONS ||
      mlirLogicalResultIsFailure(
          mlirMemRefTypeGetStridesAndOffset(memref, strides, &offset)))
    return false;
  for (intptr_t i = 0; i < mlirShapedTypeGetRank(memref); i++)
    if (mlirShapedTypeIsDynamicStrideOrOffset(strides[i]))
      return false;
  return true;
}

static uint32_t address_at_offset(const struct reply *r, uint32_t result,
                                  const struct origin *origin, uint32_t from) {
  const struct snapshot *s = r->b->s;
  MlirType type = type_of(s, result);
  struct sum sum = constant_sum(0);
  SPAN_EACH (origin->terms, i)
    if (!add_term(r, &sum, r->terms.items[i]))
      return NONE;
  sum.may_wrap |= sum.terms != NONE && !origin->view.isInBounds;
  return mlirTypeIsAVector(type) || mlirTypeIsATensor(type) ||
                 (bridge_type_is_memref(type) && !has_static_layout(type))
             ? NONE
             : address_offset(s, from,
                              origin->view.offsetKind == OpfxOffsetKindBytes
                                  ? STEP_BYTES
                                  : STEP_ELEMENTS,
                              sum, type);
}

static bool is_named(const struct reply *r, const struct origin *origin,
                     intptr_t operand) {
  SPAN_EACH (origin->terms, i)
    if (r->terms.items[i].operand == operand && r->terms.items[i].factor)
      return true;
  return operand == origin->view.operand;
}

static uint32_t address_of_part(const struct reply *r,
                                const struct origin *origin, uint32_t from) {
  const struct snapshot *s = r->b->s;
  uint32_t count = span_size(operands_of(s, r->op));
  if (!span_size(origin->terms))
    return from;
  if (count > MOST_DIMENSIONS)
    return NONE;
  from = add_step(s, from, STEP_CONTEXT, (uintptr_t)origin->attributes.ptr,
                  constant_sum(op_at(s, r->op)->name));
  for (uint32_t i = 0; i < count; i++)
    if (!is_named(r, origin, i))
      from = add_step(s, from, STEP_OPERAND, 0,
                      index_of(s, operand_of(s, r->op, i)));
  SPAN_EACH (origin->terms, i) {
    struct sum sum = constant_sum(0);
    if (!add_term(r, &sum, r->terms.items[i]))
      return NONE;
    from = address_step(
        s, (struct address){0, sum, 1, from, .step = STEP_SUBSCRIPT});
  }
  return from;
}

/// A dimension of size one has one subscript, so it does not matter which of
/// those a window drops. The others keep their order.
static intptr_t next_long_dimension(MlirType window, intptr_t from) {
  while (from < mlirShapedTypeGetRank(window) &&
         mlirShapedTypeGetDimSize(window, from) == 1)
    from++;
  return from;
}

static uint32_t address_of_window(struct reply *r, uint32_t result,
                                  const struct origin *origin) {
  struct builder *b = r->b;
  const struct snapshot *s = b->s;
  uint32_t source = operand_of(s, r->op, origin->view.operand);
  MlirType type = type_of(s, result), whole = type_of(s, source);
  struct subscripts hull;
  hull.count = span_size(origin->terms) / 3;
  if (!mlirTypeIsAMemRef(type) || !mlirTypeIsAMemRef(whole) || !hull.count ||
      mlirShapedTypeGetRank(whole) != hull.count ||
      mlirShapedTypeGetRank(type) > hull.count ||
      mlirShapedTypeGetElementType(type).ptr !=
          mlirShapedTypeGetElementType(whole).ptr)
    return NONE;
  const OpfxTerm *terms = r->terms.items + origin->terms.first;
  uint32_t first = b->window_dimensions.count;
  intptr_t along = -1;
  for (intptr_t i = 0; i < hull.count; i++) {
    struct sum sums[3];
    for (int k = 0; k < 3; k++) {
      sums[k] = constant_sum(0);
      if (!add_term(r, &sums[k], terms[k * hull.count + i]))
        return NONE;
    }
    OpfxTerm size = terms[hull.count + i];
    struct window_dimension d = {
        sums[0], sums[2].terms == NONE ? sums[2].constant : 0, -1};
    if (!is_constant_term(size) || size.factor != 1)
      d.along = along = next_long_dimension(type, along + 1);
    int64_t last = 0;
    bool is_known =
        sums[1].terms == NONE && narrow_size(sums[1].constant) &&
        d.stride > 0 &&
        !__builtin_mul_overflow(sums[1].constant - 1, d.stride, &last);
    hull.sums[i] = d.offset;
    hull.extents[i] = d.along < 0                    ? 1
                      : is_known && last < INT32_MAX ? last + 1
                                                     : 0;
    r->out_of_memory |= !VECTOR_PUSH(&b->window_dimensions, d);
  }
  if (along >= mlirShapedTypeGetRank(type) ||
      next_long_dimension(type, along + 1) != mlirShapedTypeGetRank(type))
    return NONE;
  uint32_t around = address_in(b, source, &hull, (MlirAttribute){NULL}, true);
  r->out_of_memory |= !VECTOR_PUSH(
      &b->windows,
      (struct window){source, {first, b->window_dimensions.count}});
  return r->out_of_memory ? NONE
                          : add_step(s, around, STEP_WINDOW,
                                     b->windows.count - 1, index_of(s, result));
}

void place_view(struct reply *r, uint32_t result, const struct origin *origin) {
  const struct snapshot *s = r->b->s;
  if (value_at(s, result)->address != NONE)
    return;
  if (origin->view.symbol.ptr) {
    value_at(s, result)->address = address_of_symbol(r, result);
    return;
  }
  uint32_t from = address_of(s, operand_of(s, r->op, origin->view.operand));
  if (from == NONE || address_at(s, from)->depth > MOST_STEPS)
    return;
  OpfxOffsetKind kind = span_size(origin->terms) > 2 * MOST_DIMENSIONS
                            ? OpfxOffsetKindUnknown
                            : origin->view.offsetKind;
  uint32_t address = kind == OpfxOffsetKindUnknown ? NONE
                     : kind == OpfxOffsetKindWindow
                         ? address_of_window(r, result, origin)
                     : kind == OpfxOffsetKindSubscripts
                         ? address_of_part(r, origin, from)
                         : address_at_offset(r, result, origin, from);
  value_at(s, result)->address =
      address != NONE ? address
                      : add_step(s, from, STEP_VIEW, result, constant_sum(0));
}

//===----------------------------------------------------------------------===//
// Effects
//===----------------------------------------------------------------------===//

/// False if the access has a map that is not linear.
static bool apply_map(const struct reply *r, struct subscripts *at) {
  const struct snapshot *s = r->b->s;
  MlirAffineMap map = mlirAffineMapAttrGetValue(r->access.map);
  uint32_t operands[MOST_DIMENSIONS];
  for (size_t i = 0; i < r->indices.count; i++)
    operands[i] = operand_of(s, r->op, r->indices.items[i]);
  struct application applied = {operands, mlirAffineMapGetNumDims(map), false};
  at->count = mlirAffineMapGetNumResults(map);
  bool is_linear = at->count <= MOST_DIMENSIONS;
  for (intptr_t i = 0; is_linear && i < at->count; i++)
    is_linear =
        sum_of_affine(s, mlirAffineMapGetResult(map, i), applied, &at->sums[i]);
  return is_linear;
}

/// Sets the extents. False unless the subscripts select elements of a memref.
static bool find_extents(const struct reply *r, MlirType memory, MlirType data,
                         struct subscripts *at) {
  for (intptr_t i = 0; i < at->count; i++)
    at->extents[i] = 1;
  if (!mlirTypeIsAMemRef(memory) || r->access.isScattered ||
      mlirShapedTypeGetRank(memory) != at->count)
    return false;
  if (!r->access.isWide || !mlirTypeIsAVector(data))
    return mlirShapedTypeGetElementType(memory).ptr == data.ptr;
  intptr_t rank = mlirShapedTypeGetRank(data);
  for (intptr_t i = 0; i < rank; i++)
    at->extents[at->count - rank + i] =
        mlirVectorTypeIsDimScalable(data, i)
            ? 0
            : narrow_size(mlirShapedTypeGetDimSize(data, i));
  return true;
}

void place_access(struct reply *r, struct effect *effect) {
  struct builder *b = r->b;
  struct snapshot *s = b->s;
  const OpfxAccess *told = &r->access;
  uint32_t data = told->kind == OpfxAccessKindLoad
                      ? op_at(s, r->op)->first_result
                      : operand_of(s, r->op, told->value);
  struct access access = {
      type_of(s, data),
      data,
      told->hasMask ? operand_of(s, r->op, told->mask) : NONE,
      told->hasMask && told->hasFallback && told->kind == OpfxAccessKindLoad
          ? operand_of(s, r->op, told->fallback)
          : NONE,
      told->value,
      told->isScattered,
      !told->isScattered && !told->isWide,
      told->map.ptr};
  if (r->indices.count > MOST_DIMENSIONS)
    return;
  struct subscripts at;
  bool is_mapped = told->map.ptr && apply_map(r, &at);
  if (!is_mapped)
    for (at.count = 0; at.count < (intptr_t)r->indices.count; at.count++)
      at.sums[at.count] =
          index_of(s, operand_of(s, r->op, r->indices.items[at.count]));
  uint32_t memory = address_of(s, effect->value), address = memory;
  bool are_elements =
      find_extents(r, type_of(s, effect->value), access.type, &at);
  if (told->map.ptr && !is_mapped) {
    address = add_step(s, address, STEP_CONTEXT, (uintptr_t)r->attributes.ptr,
                       constant_sum(-1));
    address = add_step(s, address, STEP_CONTEXT, (uintptr_t)told->map.ptr,
                       constant_sum(-1));
    for (intptr_t i = 0; i < at.count; i++)
      address = add_step(s, address, STEP_OPERAND, 0, at.sums[i]);
  } else {
    address = address_in(b, effect->value, &at, r->attributes, are_elements);
  }
  if (s->derived->out_of_memory || !VECTOR_PUSH(&s->accesses, access)) {
    r->out_of_memory = true;
    return;
  }
  effect->access = s->accesses.count - 1;
  // The window must not depend on a value that the address does not.
  const struct address *start = address_at(s, memory);
  if (start->step == STEP_WINDOW && address_at(s, start->parent)->position <=
                                        address_at(s, address)->position)
    effect->window = memory;
  if (address == memory && !told->isScattered)
    effect->size = size_of(b, r->op, access.type);
  effect_place(s, effect, address);
}

void place_effect(struct reply *r, struct effect *effect, bool is_whole) {
  const struct snapshot *s = r->b->s;
  if (effect->does & (DOES_READ | DOES_WRITE))
    effect->address = address_of(s, effect->value);
  if (is_whole && r->access.hasLength) {
    struct sum length =
        sum_of(s, operand_of(s, r->op, r->access.length), READ_UNSIGNED);
    effect->size = length.terms == NONE ? narrow_size(length.constant) : 0;
    is_whole = effect->size;
  }
  effect->is_whole = is_whole;
}
