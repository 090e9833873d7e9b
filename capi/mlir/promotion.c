#include "mlir/promotion.h"

#include "interfaces/access.h"
#include "interfaces/effects.h"
#include "mlir-c/BuiltinAttributes.h"
#include "mlir/placement.h"

/// A load or a store of the one value at the start of `slot`.
struct whole_access {
  MlirOperation op;
  MlirValue slot;
  /// Null if the op is no such access.
  MlirType type;
  MlirSideEffectResource resource;
  size_t effect_count;
};

static void take_whole_access(const void *part, void *user) {
  const OpfxAccess *access = part;
  struct whole_access *found = user;
  MlirOperation op = found->op;
  bool is_load = access->kind == OpfxAccessKindLoad;
  if ((!is_load && access->kind != OpfxAccessKindStore) || access->numIndices ||
      access->map.ptr || access->isScattered || access->hasMask ||
      mlirOperationGetNumOperands(op) != 2 - is_load ||
      mlirOperationGetNumResults(op) != is_load ||
      mlirOperationGetOperand(op, access->memory).ptr != found->slot.ptr ||
      mlirDictionaryAttrGetNumElements(
          opfxAccessGetAddressingAttributes(op, access)))
    return;
  MlirValue value = is_load ? mlirOperationGetResult(op, 0)
                            : mlirOperationGetOperand(op, access->value);
  if (value.ptr != found->slot.ptr)
    found->type = mlirValueGetType(value);
  found->resource = access->resource;
}

static void count_effect(const void *effect, void *found) {
  ((struct whole_access *)found)->effect_count++;
}

static struct whole_access whole_access_of(MlirOperation op, MlirValue slot) {
  struct whole_access found = {op, slot};
  struct describers by = describers_of(op);
  OpfxSync sync;
  if (mlirOperationGetNumRegions(op) ||
      (traits_of(op, &by) & OpfxTraitTerminator) ||
      ask_own_effects(op, &by,
                      &(struct effect_sinks){count_effect, take_whole_access,
                                             .user = &found},
                      &sync) != ANSWER_KNOWN ||
      found.effect_count != 1 || sync.maxScope || sync.convergent)
    found.type.ptr = NULL;
  return found;
}

/// Accesses in different resources are to different memory, so all must agree
/// with the first.
static struct whole_access first_whole_access(MlirValue slot) {
  struct whole_access found = {0};
  for (MlirOpOperand use = mlirValueGetFirstUse(slot);
       use.ptr && !found.type.ptr; use = mlirOpOperandGetNextUse(use))
    found = whole_access_of(mlirOpOperandGetOwner(use), slot);
  return found;
}

static bool agree(struct whole_access a, struct whole_access b) {
  return a.type.ptr && a.type.ptr == b.type.ptr &&
         a.resource.ptr == b.resource.ptr;
}

bool is_slot_access(MlirOperation op, MlirValue slot, MlirType type) {
  struct whole_access access = whole_access_of(op, slot);
  return access.type.ptr == type.ptr && !is_in_sealed_region(op) &&
         agree(access, first_whole_access(slot));
}

bool may_synchronise(MlirOperation op) {
  OpfxSync sync;
  struct describers by = describers_of(op);
  if (!is_provided(&by, SLOT_SYNC))
    return false;
  return is_doubtful(ask_one(op, &by, SLOT_SYNC, &sync))
             ? user_provider(&by, SLOT_SYNC) != NULL
             : sync.maxScope != OpfxSyncScopeNone;
}

/// What an op with one result says of it.
struct slot_origin {
  MlirOperation op;
  bool is_allocated, does_more;
  /// What it is a view of, as a whole.
  MlirValue base;
};

static void note_origin_effect(const void *part, void *user) {
  const struct effect_instance *effect = part;
  struct slot_origin *origin = user;
  origin->does_more |= effect->kind != EFFECT_ALLOCATE;
  origin->is_allocated |= effect->target_kind == TARGET_RESULT;
}

static void note_origin_alias(const void *part, void *user) {
  const OpfxAlias *alias = part;
  struct slot_origin *origin = user;
  if (alias->kind == OpfxAliasKindView && !alias->symbol.ptr &&
      alias->offsetKind == OpfxOffsetKindSubscripts && !alias->numTerms &&
      !origin->base.ptr)
    origin->base = mlirOperationGetOperand(origin->op, alias->operand);
  else
    origin->does_more |=
        alias->kind == OpfxAliasKindView || alias->kind == OpfxAliasKindCapture;
}

static MlirRegion region_of(MlirOperation op) {
  return mlirBlockGetParentRegion(mlirOperationGetBlock(op));
}

/// Whether the op's result is new memory, or the only name of some.
static bool is_only_name(MlirOperation op) {
  enum { MOST_VIEWS = 8 };
  for (int views = 0; views < MOST_VIEWS; views++) {
    struct slot_origin origin = {op};
    struct describers by = describers_of(op);
    OpfxSync sync;
    if (mlirOperationGetNumResults(op) != 1 || mlirOperationGetNumRegions(op) ||
        (traits_of(op, &by) & OpfxTraitTerminator) ||
        ask_own_effects(
            op, &by,
            &(struct effect_sinks){note_origin_effect, .user = &origin},
            &sync) != ANSWER_KNOWN ||
        sync.maxScope || sync.convergent ||
        is_doubtful(ask(op, &by, SLOT_ALIASING, note_origin_alias, &origin)) ||
        origin.does_more)
      return false;
    if (!origin.base.ptr)
      return origin.is_allocated;
    if (!mlirValueIsAOpResult(origin.base) ||
        mlirOpOperandGetNextUse(mlirValueGetFirstUse(origin.base)).ptr)
      return false;
    // From another region, the memory may be shared by several threads.
    MlirOperation next = mlirOpResultGetOwner(origin.base);
    if (region_of(next).ptr != region_of(op).ptr)
      return false;
    op = next;
  }
  return false;
}

MlirType slot_type(MlirOperation op) {
  MlirType none = {NULL};
  if (!is_only_name(op) || is_in_sealed_region(op) ||
      bridge_region_order(region_of(op)) != ORDER_CONTROL_FLOW)
    return none;
  MlirValue slot = mlirOperationGetResult(op, 0);
  // Other threads may reach such memory, behind any op that nobody described.
  if (bridge_type_has_memory_space(mlirValueGetType(slot)))
    return none;
  struct whole_access first = {0};
  for (MlirOpOperand use = mlirValueGetFirstUse(slot); use.ptr;
       use = mlirOpOperandGetNextUse(use)) {
    struct whole_access access =
        whole_access_of(mlirOpOperandGetOwner(use), slot);
    first = first.type.ptr ? first : access;
    if (!agree(access, first) || region_of(access.op).ptr != region_of(op).ptr)
      return none;
  }
  return first.type;
}
