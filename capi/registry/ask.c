#include "registry/ask.h"

#include "mlir-c/BuiltinAttributes.h"

struct reply {
  struct frame *frame;
  union {
    effect_sink effect;
    OpfxAccessCallback access;
    OpfxAliasCallback alias;
  } sink;
  void *user;
  bool answered;
};

static bool is_foreign(MlirOperation op, MlirAttribute attribute) {
  return attribute.ptr && mlirAttributeGetContext(attribute).ptr !=
                              mlirOperationGetContext(op).ptr;
}

static bool is_symbol(MlirOperation op, MlirAttribute symbol) {
  return symbol.ptr && !is_foreign(op, symbol) &&
         mlirAttributeIsASymbolRef(symbol);
}

static bool is_operand(MlirOperation op, intptr_t position) {
  return position >= 0 && position < mlirOperationGetNumOperands(op);
}

//===----------------------------------------------------------------------===//
// Effects and speculatability
//===----------------------------------------------------------------------===//

/// Restates a target that is a value as what that value is to `op`. False if it
/// is nothing to it.
static bool place_value(MlirOperation op, struct effect *effect) {
  MlirValue value = effect->target.value;
  if (!value.ptr)
    return false;
  bool result = mlirValueIsAOpResult(value);
  MlirOperation owner =
      result ? mlirOpResultGetOwner(value)
             : mlirBlockGetParentOperation(mlirBlockArgumentGetOwner(value));
  if (owner.ptr == op.ptr) {
    effect->target_kind = result ? TARGET_RESULT : TARGET_BLOCK_ARGUMENT;
    return true;
  }
  for (intptr_t i = 0, n = mlirOperationGetNumOperands(op); i < n; i++)
    if (mlirOperationGetOperand(op, i).ptr == value.ptr) {
      effect->target_kind = TARGET_OPERAND;
      effect->target.operand = mlirOperationGetOpOperand(op, i);
      return true;
    }
  return false;
}

/// What is wrong with the effect, or null.
static const char *check_effect(MlirOperation op, struct effect *effect) {
  if ((unsigned)effect->kind > EFFECT_WRITE)
    return "an effect that is not allocate, free, read or write";
  if (is_foreign(op, effect->parameters))
    return "parameters from another context";
  switch (effect->target_kind) {
  case TARGET_NONE:
    return NULL;
  case TARGET_OPERAND:
    if (!effect->target.operand.ptr)
      return "an effect on a null operand";
    return mlirOpOperandGetOwner(effect->target.operand).ptr == op.ptr
               ? NULL
               : "an effect on another op's operand";
  case TARGET_SYMBOL:
    return is_symbol(op, effect->target.symbol)
               ? NULL
               : "an effect on an attribute that is no symbol reference";
  default:
    return place_value(op, effect)
               ? NULL
               : "an effect on a value that is no operand, result or block "
                 "argument of this op";
  }
}

static void take_effects(intptr_t count, MlirMemoryEffectInstance *instances,
                         void *user) {
  struct reply *reply = user;
  if (count < 0 || (count && !instances)) {
    frame_fail(reply->frame, "it reported %s",
               count < 0 ? "a negative number of effects" : "a null array");
    return;
  }
  for (intptr_t i = 0; i < count; i++) {
    if (!instances[i].ptr) {
      frame_fail(reply->frame, "it reported a null effect instance");
      return;
    }
    struct effect effect = *(const struct effect *)instances[i].ptr;
    const char *fault = check_effect(reply->frame->op, &effect);
    if (fault) {
      frame_fail(reply->frame, "it reported %s", fault);
      return;
    }
    reply->sink.effect(&effect, reply->user);
  }
}

/// The provider's one method, with the type that it has in `Callbacks`.
#define METHOD(frame, Callbacks, field)                                        \
  ((__typeof__(((Callbacks *)NULL)->field))(frame)->provider->methods[0])

void ask_effects(struct frame *frame, effect_sink sink, void *user) {
  struct reply reply = {frame, {.effect = sink}, user, false};
  METHOD(frame, MlirMemoryEffectsOpInterfaceCallbacks, getEffects)
  (frame->op, take_effects, &reply, frame->provider->user_data);
}

MlirSpeculatability ask_speculatability(struct frame *frame) {
  MlirSpeculatability result =
      METHOD(frame, MlirConditionallySpeculatableOpInterfaceCallbacks,
             getSpeculatability)(frame->op, frame->provider->user_data);
  if (frame->answer == ANSWER_KNOWN &&
      (unsigned)result > MlirSpeculatabilityRecursivelySpeculatable)
    frame_fail(frame, "it returned %d, which is no MlirSpeculatability",
               (int)result);
  return frame->answer == ANSWER_KNOWN ? result
                                       : MlirSpeculatabilityNotSpeculatable;
}

//===----------------------------------------------------------------------===//
// Answers that start with their size
//===----------------------------------------------------------------------===//

/// Copies a provider's struct. `size` is that of the struct's first release,
/// which is still its whole size. Fields of a newer one must be zero, since
/// they could change what the others mean.
static bool take_struct(struct reply *reply, const void *given, void *copy,
                        size_t size, const char *type) {
  enum { LARGEST = 4096 };
  size_t stated = 0;
  if (given)
    memcpy(&stated, given, sizeof stated);
  if (stated < size || stated > LARGEST) {
    frame_fail(reply->frame,
               "it reported an %s that is null or whose size is not sizeof(%s)",
               type, type);
    return false;
  }
  for (size_t i = size; i < stated; i++)
    if (((const char *)given)[i]) {
      frame_fail(reply->frame, "its %s needs a newer opfx", type);
      return false;
    }
  memcpy(copy, given, size);
  memcpy(copy, &size, sizeof size);
  return true;
}

/// Fails the frame if there is a fault.
static bool accept(struct reply *reply, const char *fault) {
  if (fault)
    frame_fail(reply->frame, "it reported %s", fault);
  reply->answered = true;
  return !fault;
}

static const char *check_access(MlirOperation op, const OpfxAccess *access) {
  if (access->kind != OpfxAccessKindLoad && access->kind != OpfxAccessKindStore)
    return "an access that is neither a load nor a store";
  if (access->kind == OpfxAccessKindLoad && mlirOperationGetNumResults(op) != 1)
    return "a load, but the op does not have exactly one result";
  if (!is_operand(op, access->memory))
    return "an access whose memory is no operand";
  if (access->kind == OpfxAccessKindStore && !is_operand(op, access->value))
    return "a store whose value is no operand";
  if (access->numIndices < 0 || (access->numIndices && !access->indices) ||
      access->numIgnoredAttributes < 0 ||
      (access->numIgnoredAttributes && !access->ignoredAttributes))
    return "an access with a negative count or a null array";
  for (intptr_t i = 0; i < access->numIndices; i++)
    if (!is_operand(op, access->indices[i]))
      return "an access with an index that is no operand";
  return NULL;
}

static void take_access(const OpfxAccess *given, void *user) {
  struct reply *reply = user;
  OpfxAccess access;
  if (!take_struct(reply, given, &access, sizeof access, "OpfxAccess") ||
      !accept(reply, reply->answered ? "two accesses"
                                     : check_access(reply->frame->op, &access)))
    return;
  if (!access.resource.ptr)
    access.resource = bridge_default_resource();
  if (access.kind == OpfxAccessKindLoad)
    access.value = -1;
  reply->sink.access(&access, reply->user);
}

void ask_access(struct frame *frame, OpfxAccessCallback callback, void *user) {
  struct reply reply = {frame, {.access = callback}, user, false};
  METHOD(frame, OpfxAccessCallbacks, getAccess)
  (frame->op, take_access, &reply, frame->provider->user_data);
}

static const char *check_alias(MlirOperation op, const OpfxAlias *alias) {
  if (alias->kind == OpfxAliasKindCapture)
    return is_operand(op, alias->operand) ? NULL : "a capture of no operand";
  if (alias->kind != OpfxAliasKindView)
    return "an alias that is neither a view nor a capture";
  if (alias->result < 0 || alias->result >= mlirOperationGetNumResults(op))
    return "a view that is no result";
  return (alias->symbol.ptr ? is_symbol(op, alias->symbol)
                            : is_operand(op, alias->operand))
             ? NULL
             : "a view of neither an operand nor a symbol reference";
}

static void take_alias(const OpfxAlias *given, void *user) {
  struct reply *reply = user;
  OpfxAlias alias;
  if (!take_struct(reply, given, &alias, sizeof alias, "OpfxAlias") ||
      !accept(reply, check_alias(reply->frame->op, &alias)))
    return;
  if (alias.kind == OpfxAliasKindCapture) {
    alias.result = -1;
    alias.symbol.ptr = NULL;
  } else if (alias.symbol.ptr) {
    alias.operand = -1;
  }
  reply->sink.alias(&alias, reply->user);
}

void ask_aliases(struct frame *frame, OpfxAliasCallback callback, void *user) {
  struct reply reply = {frame, {.alias = callback}, user, false};
  METHOD(frame, OpfxAliasingCallbacks, getAliases)
  (frame->op, take_alias, &reply, frame->provider->user_data);
}

static bool is_scope(OpfxSyncScope scope) {
  return (unsigned)scope <= OpfxSyncScopeSystem &&
         (unsigned)scope % OpfxSyncScopeThread == 0;
}

static const char *check_sync(const OpfxSync *sync) {
  if (!is_scope(sync->minScope) || !is_scope(sync->maxScope))
    return "a scope that is no OpfxSyncScope";
  if (sync->minScope > sync->maxScope)
    return "a minimum scope above the maximum";
  if (sync->barrier && (!sync->maxScope || sync->minScope != sync->maxScope))
    return "a barrier whose minimum and maximum are not one scope";
  return NULL;
}

static void take_sync(const OpfxSync *given, void *user) {
  struct reply *reply = user;
  OpfxSync sync;
  if (!take_struct(reply, given, &sync, sizeof sync, "OpfxSync"))
    return;
  if (sync.maxScope && !sync.minScope)
    sync.minScope = OpfxSyncScopeThread;
  if (accept(reply, reply->answered ? "two answers" : check_sync(&sync)))
    *(OpfxSync *)reply->user = sync;
}

void ask_sync(struct frame *frame, OpfxSync *sync) {
  struct reply reply = {.frame = frame, .user = sync};
  METHOD(frame, OpfxSyncCallbacks, getSync)
  (frame->op, take_sync, &reply, frame->provider->user_data);
}
