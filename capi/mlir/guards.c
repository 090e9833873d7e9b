// Some of MLIR's passes never ask an op for its effects or aliases. Each has a
// guard here, which looks for a described op that the pass would overlook.
// Native and unknown ops are left to MLIR, unless the pass would crash.

#include "mlir/guards.h"

#include "interfaces/effects.h"
#include "interfaces/types.h"
#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/Opfx/Call.h"
#include "mlir/placement.h"
#include "registry/resource.h"
#include "registry/state.h"

static enum answer ask_aliases(MlirOperation op, part_sink sink, void *user) {
  struct describers by = describers_of(op);
  return ask(op, &by, SLOT_ALIASING, sink, user);
}

typedef bool (*op_test)(MlirOperation op, const void *user);

struct op_search {
  op_test test;
  const void *user;
  MlirOperation found;
};

static MlirWalkResult search_step(MlirOperation op, void *user) {
  struct op_search *search = user;
  if (!search->test(op, search->user))
    return MlirWalkResultAdvance;
  search->found = op;
  return MlirWalkResultInterrupt;
}

/// The first op in `root`, itself included, that passes `test`; or null.
static MlirOperation find_op(MlirOperation root, op_test test,
                             const void *user) {
  struct op_search search = {test, user, {NULL}};
  mlirOperationWalk(root, search_step, &search, MlirWalkPreOrder);
  return search.found;
}

static MlirStringRef name_of(MlirOperation op) {
  return mlirIdentifierStr(mlirOperationGetName(op));
}

static bool is_named(MlirOperation op, const char *name) {
  return str_equal(name_of(op), mlirStringRefCreateFromCString(name));
}

//===----------------------------------------------------------------------===//
// Passes that end or share the life of a buffer
//===----------------------------------------------------------------------===//

/// Whether the value may be a buffer that its function allocates.
static bool may_be_local(MlirValue value) {
  if (!mlirValueIsABlockArgument(value))
    return true;
  MlirBlock block = mlirBlockArgumentGetOwner(value);
  MlirBlock entry = mlirRegionGetFirstBlock(mlirBlockGetParentRegion(block));
  return block.ptr != entry.ptr ||
         !(bridge_op_info(mlirBlockGetParentOperation(block)).models &
           MODEL_FUNCTION);
}

/// What an op says of its operands, and of one result.
struct buffer_flow {
  MlirOperation op;
  MlirValue result;
  bool captures, result_has_origin;
};

static void note_alias(const void *part, void *user) {
  const OpfxAlias *alias = part;
  struct buffer_flow *flow = user;
  if (alias->kind == OpfxAliasKindCapture)
    flow->captures |=
        may_be_local(mlirOperationGetOperand(flow->op, alias->operand));
  else if (alias->kind == OpfxAliasKindView &&
           mlirOperationGetResult(flow->op, alias->result).ptr ==
               flow->result.ptr)
    flow->result_has_origin = true;
}

static void note_allocation(const void *part, void *user) {
  const struct effect_instance *effect = part;
  struct buffer_flow *flow = user;
  if (effect->kind == EFFECT_ALLOCATE &&
      effect_value(effect).ptr == flow->result.ptr)
    flow->result_has_origin = true;
}

/// Whether a result is a memref that is neither a view nor new.
static bool returns_unexplained_memref(MlirOperation op) {
  for (intptr_t i = 0, n = mlirOperationGetNumResults(op); i < n; i++) {
    struct buffer_flow flow = {.op = op,
                               .result = mlirOperationGetResult(op, i)};
    if (!is_memref(flow.result))
      continue;
    ask_aliases(op, note_alias, &flow);
    ask_effects_for_mlir(op, note_allocation, &flow);
    if (!flow.result_has_origin)
      return true;
  }
  return false;
}

/// MLIR does not see that such an op returns, and would put a buffer that it
/// returns on the stack.
static bool ends_described_function(MlirOperation op) {
  MlirOperation parent = mlirOperationGetParentOperation(op);
  const struct entry *entry = parent.ptr ? entry_of(parent) : NULL;
  return entry && entry->native.origin != ORIGIN_CPP &&
         entry->providers[SLOT_FUNCTION] &&
         !mlirOperationGetNextInBlock(op).ptr;
}

/// Whether a local buffer may outlast the op other than as a described view.
static bool passes_buffer_on(MlirOperation op, const void *unused) {
  const struct entry *entry = entry_of(op);
  if (!entry_is_described(entry) && !ends_described_function(op))
    return false;
  bool local = false, local_memref = false;
  for (intptr_t i = 0, n = mlirOperationGetNumOperands(op); i < n; i++) {
    MlirValue operand = mlirOperationGetOperand(op, i);
    local |= may_be_local(operand);
    local_memref |= may_be_local(operand) && is_memref(operand);
  }
  struct buffer_flow flow = {.op = op};
  if (local &&
      (is_doubtful(ask_aliases(op, note_alias, &flow)) || flow.captures))
    return true;
  return local_memref && bridge_op_info(op).origin != ORIGIN_CPP &&
         ((op_traits(op) & OpfxTraitTerminator) ||
          returns_unexplained_memref(op));
}

static MlirOperation guard_lifetimes(MlirOperation root) {
  return find_op(root, passes_buffer_on, NULL);
}

static bool makes_memref(MlirOperation op, const void *unused) {
  for (intptr_t i = 0, n = mlirOperationGetNumResults(op); i < n; i++)
    if (is_memref(mlirOperationGetResult(op, i)) &&
        (own_effect_kinds(op) & 1u << EFFECT_ALLOCATE))
      return true;
  return false;
}

/// The pass takes a loop-like op to be sequential, and to carry no buffer.
static bool shares_buffer_if_hoisted(MlirOperation op, const void *unused) {
  return passes_buffer_on(op, NULL) || (bridge_op_has_external_loop(op) &&
                                        find_op(op, makes_memref, NULL).ptr);
}

static MlirOperation guard_buffer_hoisting(MlirOperation root) {
  return find_op(root, shares_buffer_if_hoisted, NULL);
}

//===----------------------------------------------------------------------===//
// Loop passes, which take each memref value for a buffer of its own
//===----------------------------------------------------------------------===//

static void note_view(const void *part, void *user) {
  const OpfxAlias *alias = part;
  *(bool *)user |= alias->kind == OpfxAliasKindView;
}

static bool is_described_view(MlirValue value) {
  if (!mlirValueIsAOpResult(value))
    return false;
  MlirOperation op = mlirOpResultGetOwner(value);
  const struct entry *entry = entry_of(op);
  bool view = false;
  return entry && entry->providers[SLOT_ALIASING] &&
         (is_doubtful(ask_aliases(op, note_view, &view)) || view);
}

struct write_search {
  MlirValue buffer;
  bool found;
};

static void note_write(const void *part, void *user) {
  const struct effect_instance *effect = part;
  struct write_search *search = user;
  MlirValue target = effect_value(effect);
  search->found |= effect->kind == EFFECT_WRITE &&
                   (!target.ptr || target.ptr == search->buffer.ptr);
}

static bool may_be_written(MlirValue buffer) {
  struct write_search search = {buffer, false};
  for (MlirOpOperand use = mlirValueGetFirstUse(buffer);
       use.ptr && !search.found; use = mlirOpOperandGetNextUse(use))
    if (ask_effects_for_mlir(mlirOpOperandGetOwner(use), note_write, &search) !=
        ANSWER_KNOWN)
      return true;
  return search.found;
}

/// An op's reads, writes and frees. The targets are kept for later, since no
/// provider may be asked while one is answering.
struct accesses {
  bool described, unknown, changes, hidden, state;
  size_t count;
  MlirValue targets[16];
};

static void note_access(const void *part, void *user) {
  const struct effect_instance *effect = part;
  struct accesses *all = user;
  MlirValue target = effect_value(effect);
  if (effect->kind == EFFECT_ALLOCATE)
    return;
  all->changes |= effect->kind != EFFECT_READ;
  if (target.ptr && all->count < sizeof all->targets / sizeof *all->targets)
    all->targets[all->count++] = target;
  else if (opfxResourceIsAddressable(effect->resource))
    all->hidden = true;
  else
    all->state = true;
}

static struct accesses accesses_of(MlirOperation op) {
  const struct entry *entry = entry_of(op);
  struct accesses all = {.described = entry && entry_has_effects(entry)};
  all.unknown = ask_effects_for_mlir(op, note_access, &all) != ANSWER_KNOWN;
  return all;
}

static bool any_target(const struct accesses *all, bool (*test)(MlirValue)) {
  for (size_t i = 0; i < all->count; i++)
    if (test(all->targets[i]))
      return true;
  return false;
}

static bool is_hidden(const struct accesses *all) {
  return (all->described && (all->unknown || all->hidden)) ||
         any_target(all, is_described_view);
}

/// Whether the op may access a buffer under another name, or under none.
static bool has_hidden_access(MlirOperation op, const void *unused) {
  struct accesses all = accesses_of(op);
  return is_hidden(&all);
}

static bool has_hidden_or_described_access(MlirOperation op,
                                           const void *unused) {
  struct accesses all = accesses_of(op);
  return is_hidden(&all) || (all.described && all.count);
}

/// Whether it matters how often the op runs, or in what order with others.
static bool depends_on_order(MlirOperation op, const void *unused) {
  struct accesses all = accesses_of(op);
  return is_hidden(&all) ||
         (all.described &&
          (all.changes || all.state || any_target(&all, may_be_written)));
}

/// Whether the op is an affine load or store that does not use `*induction`.
static bool may_be_invariant_access(MlirOperation op, const void *induction) {
  if (!is_named(op, "affine.load") && !is_named(op, "affine.store") &&
      !is_named(op, "affine.vector_load") &&
      !is_named(op, "affine.vector_store"))
    return false;
  for (intptr_t i = 0, n = mlirOperationGetNumOperands(op); i < n; i++)
    if (mlirValueEqual(mlirOperationGetOperand(op, i),
                       *(const MlirValue *)induction))
      return false;
  return true;
}

static MlirOperation hoisting_obstacle(MlirOperation loop) {
  return find_op(loop,
                 bridge_affine_hoisting_asks_effects()
                     ? has_hidden_access
                     : has_hidden_or_described_access,
                 NULL);
}

static bool has_hoisting_obstacle(MlirOperation loop, const void *unused) {
  if (!is_named(loop, "affine.for"))
    return false;
  MlirValue induction = mlirBlockGetArgument(
      mlirRegionGetFirstBlock(mlirOperationGetRegion(loop, 0)), 0);
  return find_op(loop, may_be_invariant_access, &induction).ptr &&
         hoisting_obstacle(loop).ptr;
}

static MlirOperation guard_affine_hoisting(MlirOperation root) {
  MlirOperation loop = find_op(root, has_hoisting_obstacle, NULL);
  return loop.ptr ? hoisting_obstacle(loop) : loop;
}

struct fusion {
  const char *loop;
  /// Whether the pass moves a loop past an op that has effects.
  bool moves_loops;
};

/// An op that forbids fusing `first` with the next loop of its block; or null.
static MlirOperation fusion_obstacle(MlirOperation first,
                                     const struct fusion *fusion) {
  MlirOperation found = {NULL}, second = first;
  if (!is_named(first, fusion->loop))
    return found;
  while ((second = mlirOperationGetNextInBlock(second)).ptr &&
         !is_named(second, fusion->loop))
    if (fusion->moves_loops && !found.ptr)
      found = find_op(second, has_hidden_access, NULL);
  if (!second.ptr)
    return second;
  if (!found.ptr)
    found = find_op(first, depends_on_order, NULL);
  return found.ptr ? found : find_op(second, depends_on_order, NULL);
}

static bool has_fusion_obstacle(MlirOperation op, const void *fusion) {
  return fusion_obstacle(op, fusion).ptr;
}

static MlirOperation guard_fusion(MlirOperation root, struct fusion fusion) {
  MlirOperation loop = find_op(root, has_fusion_obstacle, &fusion);
  return loop.ptr ? fusion_obstacle(loop, &fusion) : loop;
}

static MlirOperation guard_affine_fusion(MlirOperation root) {
  return guard_fusion(root, (struct fusion){"affine.for", true});
}

static MlirOperation guard_parallel_fusion(MlirOperation root) {
  return guard_fusion(root, (struct fusion){"scf.parallel", false});
}

//===----------------------------------------------------------------------===//
// Passes that follow values out of regions and through calls
//===----------------------------------------------------------------------===//

/// Whether the op gives results to a native loop or function in `*root`, from
/// further in than MLIR looks.
static bool exits_with_values(MlirOperation op, const void *root) {
  OpfxTerminator terminator;
  const struct entry *entry = entry_of(op);
  if (!entry || !entry->providers[SLOT_TERMINATOR] ||
      !has_answer(op, SLOT_TERMINATOR, &terminator) ||
      terminator.destination == OpfxDestinationNext)
    return false;
  MlirOperation target = exit_target(op, terminator.destination);
  return target.ptr && target.ptr != mlirOperationGetParentOperation(op).ptr &&
         target.ptr != ((const MlirOperation *)root)->ptr &&
         bridge_op_info(target).origin == ORIGIN_CPP &&
         (mlirOperationGetNumOperands(op) ||
          mlirOperationGetNumResults(target));
}

static MlirOperation guard_propagation(MlirOperation root) {
  return find_op(root, exits_with_values, &root);
}

/// Whether the op would have to change with the type of a native function.
static bool calls_or_returns(MlirOperation op, const void *unused) {
  const struct entry *entry = entry_of(op);
  OpfxTerminator terminator;
  if (!entry || entry->native.origin == ORIGIN_CPP)
    return false;
  return entry->providers[SLOT_CALL] ||
         (entry->providers[SLOT_TERMINATOR] &&
          has_answer(op, SLOT_TERMINATOR, &terminator) &&
          terminator.destination == OpfxDestinationCaller);
}

static MlirOperation guard_signatures(MlirOperation root) {
  return find_op(root, calls_or_returns, NULL);
}

static bool may_call(MlirOperation op) {
  MlirAttribute all = bridge_op_attributes(op, NULL, NULL);
  for (intptr_t i = 0, n = mlirDictionaryAttrGetNumElements(all); i < n; i++)
    if (mlirAttributeIsASymbolRef(
            mlirDictionaryAttrGetElement(all, i).attribute))
      return own_effect_kinds(op);
  return false;
}

/// The pass takes a terminator with no effects to use nothing, and removes
/// arguments of blocks and functions without telling the op that passes them.
static bool passes_values_on(MlirOperation op, const void *unused) {
  const struct entry *entry = entry_of(op);
  if (!entry || !entry->was_ever_described ||
      entry->native.origin == ORIGIN_CPP)
    return false;
  return calls_or_returns(op, NULL) || may_call(op) ||
         ((entry_traits(entry) & OpfxTraitTerminator) &&
          (mlirOperationGetNumOperands(op) ||
           mlirOperationGetNumSuccessors(op)));
}

static MlirOperation guard_dead_values(MlirOperation root) {
  return find_op(root, passes_values_on, NULL);
}

/// Older versions of symbol-dce empty a table that is inside an op that is no
/// table.
static bool is_symbol_out_of_reach(MlirOperation op, const void *root) {
  const struct entry *entry = entry_of(op);
  if (!entry || entry->native.origin == ORIGIN_CPP ||
      !(entry_traits(entry) & OpfxTraitSymbol))
    return false;
  for (bool is_in_table = false;
       op.ptr != ((const MlirOperation *)root)->ptr;) {
    op = mlirOperationGetParentOperation(op);
    if (op_traits(op) & OpfxTraitSymbolTable)
      is_in_table = true;
    else
      return is_in_table;
  }
  return false;
}

static MlirOperation guard_symbols(MlirOperation root) {
  return find_op(root, is_symbol_out_of_reach, &root);
}

/// The inliner crashes where it cannot list the uses of symbols.
static bool may_be_unknown_table(MlirOperation op, const void *unused) {
  return bridge_may_be_unknown_table(op);
}

static MlirOperation guard_unknown_tables(MlirOperation root) {
  return find_op(root, may_be_unknown_table, NULL);
}

/// A caller of `setjmp` must keep its own frame, or the second return would
/// find the variables of the function that it was inlined into out of date.
static bool returns_twice(MlirOperation op, const void *unused) {
  const struct entry *entry = entry_of(op);
  OpfxFunctionInfo function;
  OpfxCallInfo call;
  if (!entry)
    return false;
  return (entry->providers[SLOT_FUNCTION] &&
          has_answer(op, SLOT_FUNCTION, &function) && function.returnsTwice) ||
         (entry->providers[SLOT_CALL] && has_answer(op, SLOT_CALL, &call) &&
          call.returnsTwice);
}

static MlirOperation guard_frames(MlirOperation root) {
  return find_op(root, returns_twice, NULL);
}

//===----------------------------------------------------------------------===//

#define CALLS "calls a function or returns from one"
#define EXITS "leaves several regions at once"
#define KEEPS_BUFFER "may keep a buffer or pass it on"
#define ORDERS_MEMORY "has an effect that limits how ops may be reordered"

static const struct guard {
  const char *pass;
  /// An op that the pass would overlook; or null.
  MlirOperation (*find_obstacle)(MlirOperation root);
  const char *overlooked;
} guards[] = {
    {"optimize-allocation-liveness", guard_lifetimes, KEEPS_BUFFER},
    {"promote-buffers-to-stack", guard_lifetimes, KEEPS_BUFFER},
    {"buffer-loop-hoisting", guard_buffer_hoisting, KEEPS_BUFFER},
    {"affine-loop-invariant-code-motion", guard_affine_hoisting, ORDERS_MEMORY},
    {"affine-loop-fusion", guard_affine_fusion, ORDERS_MEMORY},
    {"scf-parallel-loop-fusion", guard_parallel_fusion, ORDERS_MEMORY},
    {"remove-dead-values", guard_dead_values, "passes values on"},
    {"drop-equivalent-buffer-results", guard_signatures, CALLS},
    {"buffer-results-to-out-params", guard_signatures, CALLS},
    {"duplicate-function-elimination", guard_signatures, CALLS},
    {"symbol-dce", guard_symbols, "is a symbol that may be in use"},
    {"inline", guard_unknown_tables, "may be a symbol table"},
    {"inline", guard_frames, "may return twice"},
    {"sccp", guard_propagation, EXITS},
    {"int-range-optimizations", guard_propagation, EXITS},
    {"arith-int-range-narrowing", guard_propagation, EXITS},
    {"arith-unsigned-when-equivalent", guard_propagation, EXITS},
};

bool guards_allow(MlirStringRef pass, MlirOperation root) {
  for (size_t i = 0; i < sizeof guards / sizeof *guards; i++) {
    if (!str_equal(pass, mlirStringRefCreateFromCString(guards[i].pass)))
      continue;
    MlirOperation obstacle = guards[i].find_obstacle(root);
    if (!obstacle.ptr)
      continue;
    struct text why = {0};
    text_printf(&why,
                "%s is skipped on the enclosing '%.*s': it would not see that "
                "'%.*s' %s",
                guards[i].pass, STR_ARG(name_of(root)),
                STR_ARG(name_of(obstacle)), guards[i].overlooked);
    bridge_emit(MlirDiagnosticWarning, mlirOperationGetLocation(obstacle),
                text_get(&why), NULL, 0);
    text_free(&why);
    return false;
  }
  return true;
}
