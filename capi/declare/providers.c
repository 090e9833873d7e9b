#include "declare/providers.h"

#include "declare/match.h"
#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/Opfx/Access.h"
#include "mlir-c/Opfx/Aliasing.h"
#include "registry/frame.h"
#include "support/memory.h"

/// An access with more indices than this is a plain read or write.
enum { INDEX_LIMIT = 64 };

/// The line that speaks of one of `topics` for `op`. If there is none, the
/// answer has been given: unknown, or absent.
static inline const struct line *line_for(struct match *match, MlirOperation op,
                                          const struct declaration *declaration,
                                          uint32_t topics) {
  if (!match_op(match, declaration, op) || match->line->topics & TOPIC_UNKNOWN)
    opfxAnswerUnknown();
  else if (!(match->line->topics & topics))
    answer_absent();
  else
    return match->line;
  return NULL;
}

/// Null, and the answer unknown, if an attribute does not hold the symbol.
static MlirAttribute symbol_of(MlirOperation op,
                               const struct subject *subject) {
  if (subject->kind == SUBJECT_SYMBOL)
    return subject->symbol;
  MlirAttribute symbol = bridge_op_attribute(op, subject->attribute);
  if (symbol.ptr && mlirAttributeIsASymbolRef(symbol))
    return symbol;
  opfxAnswerUnknown();
  return (MlirAttribute){NULL};
}

static void get_effects(MlirOperation op,
                        MlirMemoryEffectInstancesCallback callback,
                        void *callback_data, void *declaration) {
  struct match match;
  const struct line *line = line_for(&match, op, declaration, TOPIC_EFFECTS);
  for (const struct declared_effect *declared = line ? line->effects : NULL;
       declared; declared = declared->next) {
    const struct subject *target = &declared->target;
    struct effect effect = {.kind = declared->kind,
                            .resource = *declared->resource};
    MlirMemoryEffectInstance instance = {&effect};
    if (target->kind == SUBJECT_SLOT) {
      struct span span = match_span(&match, target->side, target->slot);
      for (intptr_t i = span.start; i < span.end; i++) {
        if (target->side == SIDE_OPERANDS) {
          effect.target_kind = TARGET_OPERAND;
          effect.target.operand = mlirOperationGetOpOperand(op, i);
        } else {
          effect.target_kind = TARGET_RESULT;
          effect.target.value = mlirOperationGetResult(op, i);
        }
        callback(1, &instance, callback_data);
      }
      continue;
    }
    if (target->kind != SUBJECT_NONE) {
      effect.target_kind = TARGET_SYMBOL;
      effect.target.symbol = symbol_of(op, target);
      if (!effect.target.symbol.ptr)
        return;
    }
    callback(1, &instance, callback_data);
  }
}

static MlirSpeculatability get_speculatability(MlirOperation op,
                                               void *declaration) {
  struct match match;
  const struct line *line =
      line_for(&match, op, declaration, TOPIC_EFFECTS | TOPIC_SPECULATABLE);
  if (!line || !(line->topics & TOPIC_SPECULATABLE))
    return MlirSpeculatabilityNotSpeculatable;
  // The trait need not come from this line.
  const struct entry *entry = entry_of(op);
  return (entry->traits | entry->native.traits) & OpfxTraitRecursive
             ? MlirSpeculatabilityRecursivelySpeculatable
             : MlirSpeculatabilitySpeculatable;
}

static void get_access(MlirOperation op, OpfxAccessCallback callback,
                       void *callback_data, void *declaration) {
  struct match match;
  const struct line *line =
      line_for(&match, op, declaration, TOPIC_EFFECTS | TOPIC_ACCESS);
  const struct declared_access *declared = line ? line->access : NULL;
  if (!declared || (!declared->is_store && mlirOperationGetNumResults(op) != 1))
    return;
  intptr_t indices[INDEX_LIMIT];
  OpfxAccess access = {
      .size = sizeof access,
      .kind = declared->is_store ? OpfxAccessKindStore : OpfxAccessKindLoad,
      .memory = match_span(&match, SIDE_OPERANDS, declared->memory).start,
      .value = declared->is_store
                   ? match_span(&match, SIDE_OPERANDS, declared->value).start
                   : -1,
      .indices = indices,
      .numIgnoredAttributes = declared->ignored_count,
      .ignoredAttributes = declared->ignored,
      .resource = *declared->resource};
  for (uint32_t i = 0; i < declared->index_count; i++) {
    struct span span = match_span(&match, SIDE_OPERANDS, declared->indices[i]);
    if (span.end - span.start > INDEX_LIMIT - access.numIndices)
      return;
    while (span.start < span.end)
      indices[access.numIndices++] = span.start++;
  }
  callback(&access, callback_data);
}

static void get_aliases(MlirOperation op, OpfxAliasCallback callback,
                        void *callback_data, void *declaration) {
  struct match match;
  const struct line *line =
      line_for(&match, op, declaration, TOPIC_VIEW | TOPIC_CAPTURES);
  for (const struct declared_alias *declared = line ? line->aliases : NULL;
       declared; declared = declared->next) {
    OpfxAlias alias = {.size = sizeof alias,
                       .kind = declared->is_view ? OpfxAliasKindView
                                                 : OpfxAliasKindCapture};
    // A position that the alias ignores is the one position -1.
    struct span operands = {-1, 0}, results = {-1, 0};
    if (declared->source.kind == SUBJECT_SLOT) {
      operands = match_span(&match, SIDE_OPERANDS, declared->source.slot);
    } else {
      alias.symbol = symbol_of(op, &declared->source);
      if (!alias.symbol.ptr)
        return;
    }
    if (declared->is_view)
      results = match_span(&match, SIDE_RESULTS, declared->result);
    for (alias.operand = operands.start; alias.operand < operands.end;
         alias.operand++)
      for (alias.result = results.start; alias.result < results.end;
           alias.result++)
        callback(&alias, callback_data);
  }
}

static void get_sync(MlirOperation op, OpfxSyncCallback callback,
                     void *callback_data, void *declaration) {
  struct match match;
  const struct line *line = line_for(
      &match, op, declaration, TOPIC_EFFECTS | TOPIC_SYNC | TOPIC_CONVERGENT);
  if (!line || !(line->topics & (TOPIC_SYNC | TOPIC_CONVERGENT)))
    return;
  OpfxSync sync = {.size = sizeof sync,
                   .minScope = line->min_scope,
                   .maxScope = line->max_scope,
                   .barrier = line->barrier,
                   .convergent = line->topics & TOPIC_CONVERGENT};
  callback(&sync, callback_data);
}

static void check_signature(MlirOperation op, void *user_data) {
  const struct declaration *declaration = user_data;
  struct match match;
  if (match_op(&match, declaration, op) || match.fit == FIT_OK)
    return;
  struct text why = {0};
  match_explain(&match, declaration->unit, &why);
  opfxAnswerFail(text_get(&why));
  text_free(&why);
}

// A unit belongs to one context, whose changes never race, so its count of
// users need not be atomic.

void unit_release(struct unit *unit) {
  if (--unit->users)
    return;
  arena_free(&unit->arena);
  mem_free(unit);
}

static void construct(void *declaration) {
  ((struct declaration *)declaration)->unit->users++;
}

static void destruct(void *declaration) {
  unit_release(((struct declaration *)declaration)->unit);
}

struct declared_callbacks declared_callbacks(struct declaration *declaration,
                                             enum builtin interface) {
  static const any_method methods[BUILTIN_COUNT] = {
      [BUILTIN_EFFECTS] = (any_method)get_effects,
      [BUILTIN_SPECULATABILITY] = (any_method)get_speculatability,
      [BUILTIN_ACCESS] = (any_method)get_access,
      [BUILTIN_ALIASING] = (any_method)get_aliases,
      [BUILTIN_SYNC] = (any_method)get_sync,
      [BUILTIN_SIGNATURE] = (any_method)check_signature,
  };
  return (struct declared_callbacks){construct, destruct, methods[interface],
                                     declaration};
}

const struct declaration *declaration_behind(const struct provider *provider) {
  return provider && provider->destruct == destruct ? provider->user_data
                                                    : NULL;
}
