// What a declaration answers about effects, accesses, views and
// synchronisation.

#include "providers/declare/providers.h"

#include "interfaces/speculatability.h"
#include "mlir-c/BuiltinAttributes.h"
#include "providers/declare/match.h"

/// An access with more indices than this is a plain read or write.
enum { INDEX_LIMIT = 64 };

/// As line_for, but an `unknown` line answers unknown.
static inline const struct line *
known_line(struct match *match, MlirOperation op,
           const struct declaration *declaration, uint32_t topics) {
  if (!match_op(match, declaration, op) || match->line->topics & TOPIC_UNKNOWN)
    opfxAnswerUnknown();
  else if (!(match->line->topics & topics))
    answer_absent();
  else
    return match->line;
  return NULL;
}

DECLARED_METHOD(effects) {
  struct match match;
  const struct line *line = known_line(&match, op, declaration, TOPIC_EFFECTS);
  for (const struct declared_effect *declared = line ? line->effects : NULL;
       declared; declared = declared->next) {
    const struct subject *target = &declared->target;
    struct effect_instance effect = {.kind = declared->kind,
                                     .resource = *declared->resource};
    if (target->kind == SUBJECT_SLOT) {
      struct positions at = match_span(&match, target->side, target->slot);
      for (intptr_t i = at.start; i < at.end; i++) {
        if (target->side == SIDE_OPERANDS) {
          effect.target_kind = TARGET_OPERAND;
          effect.target.operand = mlirOperationGetOpOperand(op, i);
        } else {
          effect.target_kind = TARGET_RESULT;
          effect.target.value = mlirOperationGetResult(op, i);
        }
        sink(&effect, user);
      }
      continue;
    }
    if (target->kind != SUBJECT_NONE) {
      effect.target_kind = TARGET_SYMBOL;
      effect.target.symbol = match_symbol(&match, target);
      if (!effect.target.symbol.ptr) {
        opfxAnswerUnknown();
        return;
      }
    }
    sink(&effect, user);
  }
}

DECLARED_METHOD(speculatability) {
  struct match match;
  const struct line *line =
      known_line(&match, op, declaration,
                 declared_interfaces[SLOT_SPECULATABILITY].topics);
  if (!line)
    return;
  struct speculatability part = {sizeof part,
                                 MlirSpeculatabilityNotSpeculatable};
  // The trait need not come from this line.
  if (line->topics & TOPIC_SPECULATABLE)
    part.value = entry_traits(frame_current()->entry) & OpfxTraitRecursive
                     ? MlirSpeculatabilityRecursivelySpeculatable
                     : MlirSpeculatabilitySpeculatable;
  sink(&part, user);
}

/// Whether the label has an operand, and its position.
static bool find_operand(const struct match *match, uint32_t slot,
                         intptr_t *position) {
  if (slot == NO_LABEL)
    return false;
  struct positions at = match_span(match, SIDE_OPERANDS, slot);
  *position = at.start;
  return at.start < at.end;
}

DECLARED_METHOD(access) {
  struct match match;
  const struct line *line =
      known_line(&match, op, declaration, TOPIC_EFFECTS | TOPIC_ACCESS);
  const struct declared_access *declared = line ? line->access : NULL;
  if (!declared || (declared->kind == OpfxAccessKindLoad &&
                    mlirOperationGetNumResults(op) != 1))
    return;
  intptr_t indices[INDEX_LIMIT];
  uint32_t flags = match_flags(&match);
  OpfxAccess access = {.size = sizeof access,
                       .kind = declared->kind,
                       .value = -1,
                       .indices = indices,
                       .numIgnoredAttributes = line->ignored_count,
                       .ignoredAttributes = line->ignored,
                       .resource = *declared->resource,
                       .isWide = flags & FLAG_WIDE,
                       .isScattered = flags & FLAG_SCATTERED};
  find_operand(&match, declared->memory, &access.memory);
  find_operand(&match, declared->value, &access.value);
  access.hasMask = find_operand(&match, declared->mask, &access.mask);
  access.hasFallback =
      find_operand(&match, declared->fallback, &access.fallback);
  access.hasLength = find_operand(&match, declared->length, &access.length);
  if (declared->map.data &&
      !(access.map = bridge_op_attribute(op, declared->map)).ptr)
    return;
  for (uint32_t i = 0; i < declared->index_count; i++) {
    struct positions at =
        match_span(&match, SIDE_OPERANDS, declared->indices[i]);
    if (at.end - at.start > INDEX_LIMIT - access.numIndices)
      return;
    while (at.start < at.end)
      indices[access.numIndices++] = at.start++;
  }
  sink(&access, user);
}

/// The terms of an alias, and the attributes that they take in.
struct alias_terms {
  struct term_list list;
  MlirStringRef attributes[16];
};

/// False if the place is not known.
static bool fill_terms(const struct match *match,
                       const struct declared_alias *declared, OpfxAlias *alias,
                       struct alias_terms *room) {
  enum { MOST_NAMED = sizeof room->attributes / sizeof *room->attributes };
  room->list.count = 0;
  intptr_t named = 0, rank = 0, lists = 0;
  for (const struct declared_term *term = declared->terms; term;
       term = term->next) {
    if (!expand_term(match, term, &room->list) || named == MOST_NAMED)
      return false;
    rank = lists++ ? rank : room->list.count;
    if (declared->offset_kind == OpfxOffsetKindWindow &&
        room->list.count != lists * rank)
      return false;
    if (term->attribute.data)
      room->attributes[named++] = term->attribute;
  }
  for (uint32_t i = 0; i < match->line->ignored_count && named < MOST_NAMED;
       i++)
    room->attributes[named++] = match->line->ignored[i];
  alias->terms = room->list.terms;
  alias->numTerms = room->list.count;
  alias->ignoredAttributes = room->attributes;
  alias->numIgnoredAttributes = named;
  return true;
}

/// Variadic views of variadic bases go in pairs.
static void report_alias(const struct match *match,
                         const struct declared_alias *declared,
                         OpfxAlias *alias, part_sink sink, void *user) {
  // A position that the alias ignores is the one position -1.
  struct positions operands = {-1, 0}, results = {-1, 0};
  if (declared->source.kind == SUBJECT_SLOT)
    operands = match_span(match, SIDE_OPERANDS, declared->source.slot);
  if (alias->kind != OpfxAliasKindCapture &&
      alias->kind != OpfxAliasKindInspect)
    results = match_span(match, SIDE_RESULTS, declared->result);
  bool in_pairs =
      alias->kind == OpfxAliasKindView &&
      declared->source.kind == SUBJECT_SLOT &&
      match->line->shapes[SIDE_OPERANDS].arities[declared->source.slot] ==
          ARITY_ANY;
  if (in_pairs &&
      operands.end - operands.start != results.end - results.start) {
    opfxAnswerUnknown();
    return;
  }
  for (alias->operand = operands.start; alias->operand < operands.end;
       alias->operand++)
    for (alias->result = results.start; alias->result < results.end;
         alias->result++) {
      sink(alias, user);
      if (in_pairs) {
        results.start++;
        break;
      }
    }
}

DECLARED_METHOD(aliases) {
  struct match match;
  const struct line *line = known_line(
      &match, op, declaration, declared_interfaces[SLOT_ALIASING].topics);
  bool is_in_bounds = line && match_flags(&match) & FLAG_IN_BOUNDS;
  for (const struct declared_alias *declared = line ? line->aliases : NULL;
       declared; declared = declared->next) {
    struct alias_terms room;
    OpfxAlias alias = {.size = sizeof alias, .kind = declared->kind};
    bool has_terms = fill_terms(&match, declared, &alias, &room);
    if (alias.kind == OpfxAliasKindHolds) {
      alias.type = match_type(&match, declared->source.attribute);
      if (!alias.type.ptr || !has_terms || alias.numTerms > 1)
        continue;
    } else if (alias.kind == OpfxAliasKindView &&
               declared->source.kind != SUBJECT_SLOT) {
      alias.symbol = match_symbol(&match, &declared->source);
      if (!alias.symbol.ptr) {
        opfxAnswerUnknown();
        return;
      }
    } else if (alias.kind == OpfxAliasKindView && has_terms) {
      alias.offsetKind = declared->offset_kind;
      alias.isInBounds = is_in_bounds;
    }
    report_alias(&match, declared, &alias, sink, user);
  }
}

/// With none found, the barrier is taken as a plain `sync`.
static intptr_t find_spaces(const struct match *match, MlirStringRef *spaces,
                            intptr_t room) {
  spaces[0] = match->line->spaces;
  if (!match->line->spaces_in_attribute)
    return 1;
  MlirAttribute list = bridge_op_attribute(match->op, match->line->spaces);
  intptr_t count = list.ptr && mlirAttributeIsAArray(list)
                       ? mlirArrayAttrGetNumElements(list)
                       : 0;
  for (intptr_t i = 0; i < count && count <= room; i++)
    spaces[i] = bridge_attribute_text(mlirArrayAttrGetElement(list, i));
  return count <= room ? count : 0;
}

DECLARED_METHOD(sync) {
  struct match match;
  const struct line *line = line_for(
      &match, op, declaration, TOPIC_EFFECTS | TOPIC_SYNC | TOPIC_CONVERGENT);
  if (!line || !(line->topics & (TOPIC_SYNC | TOPIC_CONVERGENT))) {
    if (line && (line->topics & TOPIC_UNKNOWN))
      opfxAnswerUnknown();
    return;
  }
  MlirStringRef spaces[8];
  OpfxSync sync = {.size = sizeof sync,
                   .minScope = line->min_scope,
                   .maxScope = line->max_scope,
                   .barrier = line->barrier,
                   .convergent = line->topics & TOPIC_CONVERGENT,
                   .memorySpaces = spaces};
  if (line->spaces.data) {
    sync.barrier = false;
    sync.minScope = OpfxSyncScopeThread;
    sync.numMemorySpaces =
        find_spaces(&match, spaces, sizeof spaces / sizeof *spaces);
  }
  sink(&sync, user);
}
