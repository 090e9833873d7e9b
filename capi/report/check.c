// Descriptions that are probably wrong, as one op shows; and the order of the
// checks.

#include "report/check.h"

#include "interfaces/effects.h"
#include "registry/resource.h"
#include "report/words.h"

static bool has_regions(const struct snapshot *s, uint32_t op) {
  return regions_of(s, op).first < regions_of(s, op).end;
}

static bool is_recursive(const struct snapshot *s, uint32_t op) {
  return (name_of(s, op)->traits & OpfxTraitRecursive) && has_regions(s, op);
}

//===----------------------------------------------------------------------===//
// One op at a time
//===----------------------------------------------------------------------===//

struct view_search {
  intptr_t result;
  bool found;
};

static void take_alias(const void *part, void *user) {
  const OpfxAlias *alias = part;
  struct view_search *search = user;
  search->found |=
      alias->kind == OpfxAliasKindView && alias->result == search->result;
}

static bool is_view(const struct snapshot *s, uint32_t op, uint32_t result) {
  struct view_search search = {result - op_at(s, op)->first_result, false};
  return buffer_at(s, value_at(s, result)->buffer)->root != result ||
         (ask(op_at(s, op)->handle, &name_of(s, op)->by, SLOT_ALIASING,
              take_alias, &search) == ANSWER_KNOWN &&
          search.found);
}

/// A value of the user's own type counts if it is freed, or if it is written
/// and cannot have come from an operand.
static bool is_buffer(const struct snapshot *s, uint32_t op, uint32_t result,
                      const uint8_t *done_to) {
  uint8_t done = done_to[value_at(s, result)->buffer];
  if (is_memref(value_at(s, result)->handle) || (done & DOES_FREE))
    return true;
  SPAN_EACH (operands_of(s, op), i)
    if (!bridge_type_is_numeric(
            mlirValueGetType(value_at(s, s->operands.items[i])->handle)))
      return false;
  return done & DOES_WRITE;
}

static void check_returned_buffer(struct checker *c, uint32_t op,
                                  const uint8_t *done_to) {
  const struct snapshot *s = c->s;
  if ((op_at(s, op)->own & DOES_EFFECT) || is_recursive(s, op))
    return;
  SPAN_EACH (results_of(s, op), result) {
    if (!is_buffer(s, op, result, done_to) || is_view(s, op, result))
      continue;
    struct text *text =
        begin_finding(c, "pure-returns-buffer", op, SLOT_EFFECTS, 0);
    if (!text)
      return;
    text_add(text,
             STR("returns a buffer but has no effects and is no view, so two "
                 "such ops may merge into one buffer"));
    bool found_no_view =
        ask(op_at(s, op)->handle, &name_of(s, op)->by, SLOT_ALIASING,
            take_alias, &(struct view_search){0}) == ANSWER_UNKNOWN;
    end_finding(c,
                found_no_view
                    ? "what it is a view of is not known; in `view RESULT of "
                      ".attr`, the attribute must be a symbol such as @g"
                    : "say `allocate RESULT` if the buffer is new, or `view "
                      "RESULT of X` if it is not");
    return;
  }
}

static void check_allocation(struct checker *c, uint32_t op) {
  SPAN_EACH (effects_of(c->s, op), i) {
    const struct effect *effect = effect_at(c->s, i);
    if (effect->does != DOES_ALLOCATE || effect->buffer != BUFFER_UNTARGETED)
      continue;
    struct text *text =
        begin_finding(c, "allocate-without-target", op, SLOT_EFFECTS, 0);
    if (!text)
      return;
    text_add(
        text,
        STR("allocates without saying what, so its buffer may alias any other "
            "and is never removed"));
    end_finding(c, "name the result that is new: `allocate RESULT`");
  }
}

static void check_always_dead(struct checker *c, uint32_t op) {
  const struct snapshot *s = c->s;
  const struct op *at = op_at(s, op);
  if (results_of(s, op).first < results_of(s, op).end ||
      (name_of(s, op)->traits & OpfxTraitTerminator) || is_recursive(s, op) ||
      (at->own & DOES_EFFECT & ~DOES_READ))
    return;
  struct text *text = begin_finding(c, "always-dead", op, SLOT_EFFECTS, 0);
  if (!text)
    return;
  text_printf(text, "has no results and %s, so every such op will be deleted",
              at->own & DOES_READ ? "only reads" : "no effects");
  end_finding(
      c, mlirOperationGetNextInBlock(at->handle).ptr
             ? "say what it changes, as in `write X` or `write STATE`"
             : "add `terminator` if it ends its block, or else say what it "
               "changes, as in `write X` or `write STATE`");
}

static void check_speculation(struct checker *c, uint32_t op) {
  const struct snapshot *s = c->s;
  if (op_at(s, op)->own & DOES_TRAP)
    return;
  SPAN_EACH (effects_of(s, op), i) {
    const struct effect *effect = effect_at(s, i);
    const struct buffer *buffer = buffer_at(s, effect->buffer);
    bool is_its_own = is_allocation(buffer) && buffer->root != NONE &&
                      value_at(s, buffer->root)->owner == op;
    if (!(effect->does & DOES_CHANGE) || is_its_own)
      continue;
    struct text *text =
        begin_finding(c, "speculatable-write", op, SLOT_SPECULATABILITY, 0);
    if (!text)
      return;
    if (is_sync(effect)) {
      text_add(text, STR("is speculatable but synchronises"));
    } else {
      text_printf(text, "is speculatable but %s ", verb_of(effect));
      add_target(c->r, text, effect, WORDING_FULL);
    }
    text_add(text,
             STR(", which is not safe to do where the program would not have"));
    end_finding(c, "drop `speculatable`");
  }
}

//===----------------------------------------------------------------------===//
// Regions
//===----------------------------------------------------------------------===//

static bool is_inside(const struct snapshot *s, uint32_t op, uint32_t value) {
  return value != NONE && position_of(s, value) > op &&
         position_of(s, value) < op_at(s, op)->end;
}

static bool resource_covers(const struct snapshot *s,
                            const struct effect *claim,
                            const struct effect *effect) {
  return !claim->resource || !effect->resource ||
         resources_related(s->resources.items[claim->resource],
                           s->resources.items[effect->resource]);
}

/// Whether the effects of `op` cover the kind `does` of a nested effect.
static bool claims_effect(const struct snapshot *s, uint32_t op,
                          const struct effect *effect, uint8_t does) {
  const struct buffer *buffer = buffer_at(s, effect->buffer);
  // A value that the region defines may refer to any buffer that the op names.
  bool is_local = is_inside(s, op, buffer->root);
  if (is_local && is_allocation(buffer))
    return true;
  SPAN_EACH (effects_of(s, op), i) {
    const struct effect *claim = effect_at(s, i);
    bool is_general = claim->buffer == BUFFER_UNTARGETED || is_sync(claim);
    if (is_sync(effect)
            ? is_sync(claim)
            : (claim->does & does) && resource_covers(s, claim, effect) &&
                  (is_general || is_local || claim->buffer == effect->buffer))
      return true;
  }
  return false;
}

/// The first effect in the regions of `op` that its own do not cover; or null.
static const struct effect *hidden_effect(const struct snapshot *s,
                                          uint32_t op) {
  for (uint32_t at = op + 1; at < op_at(s, op)->end;) {
    const struct op *nested = op_at(s, at);
    bool unknown = nested->own & DOES_UNKNOWN;
    // An op that ends a block and that nobody described mostly just yields.
    bool yields = unknown && nested->end == at + 1 && is_undescribed(s, at) &&
                  nested->end == block_at(s, nested->block)->ops.end &&
                  (nested->flags & OP_PINNED) &&
                  nested->first_result == nested[1].first_result;
    if (is_definition(s, at) || yields) {
      at = nested->end;
      continue;
    }
    SPAN_EACH (effects_of(s, at), i) {
      const struct effect *effect = effect_at(s, i);
      uint8_t does =
          effect->does & (unknown ? DOES_READ | DOES_WRITE : DOES_ACCESS);
      for (unsigned bit = DOES_READ; bit <= DOES_FREE; bit <<= 1)
        if ((does & bit) && !claims_effect(s, op, effect, bit))
          return effect;
    }
    at = nested->flags & OP_RECURSIVE ? at + 1 : nested->end;
  }
  return NULL;
}

static void check_regions(struct checker *c, uint32_t op) {
  const struct snapshot *s = c->s;
  const struct effect *effect =
      name_of(s, op)->traits & OpfxTraitRecursive ? NULL : hidden_effect(s, op);
  struct text *text =
      effect ? begin_finding(c, "hidden-region-effects", op, SLOT_EFFECTS, 0)
             : NULL;
  if (!text)
    return;
  text_add(
      text,
      STR("claims fewer effects than the ops in its regions have, so it may be "
          "deleted or moved with them"));
  text = remark_note(c->r, op_at(s, effect->op)->handle);
  text_printf(text, "'%.*s' ", OP_ARG(s, effect->op));
  if (is_sync(effect)) {
    text_add(text, STR("synchronises"));
  } else if (op_at(s, effect->op)->own & DOES_UNKNOWN) {
    text_add(text, STR("has unknown effects"));
  } else {
    text_printf(text, "%s ", verb_of(effect));
    add_target(c->r, text, effect, WORDING_FULL);
  }
  end_finding(
      c, "add `recursive` if it runs its regions before it ends, or else their "
         "effects");
}

/// `done_to` has, by buffer, the `does` bits of the effects that target it.
static void check_op(struct checker *c, uint32_t op, const uint8_t *done_to) {
  const struct op *at = op_at(c->s, op);
  const struct entry *entry = entry_of(at->handle);
  // The effects of a call are its callee's, and no description's.
  if (!main_provider(entry) || (at->own & DOES_UNKNOWN) ||
      (at->flags & OP_CALL))
    return;
  if (has_described_effects(c->s, op)) {
    check_returned_buffer(c, op, done_to);
    check_allocation(c, op);
    check_always_dead(c, op);
    check_regions(c, op);
  }
  if (entry->providers[SLOT_EFFECTS] ||
      entry->providers[SLOT_SPECULATABILITY] ||
      !(entry->native.models & MODEL_EFFECTS))
    check_speculation(c, op);
  check_against_native(c, op);
}

static void check_descriptions(struct report *r) {
  const struct snapshot *s = &r->snapshot;
  struct checker c = {r, s};
  uint8_t *done_to = ARENA_NEW(&r->arena, uint8_t, s->buffers.count);
  if (!report_has(r, done_to))
    return;
  // A callee may use an argument only where that is not null.
  for (uint32_t i = 0; i < s->effects.count; i++)
    if (!(op_at(s, effect_at(s, i)->op)->flags & OP_CALL))
      done_to[effect_at(s, i)->buffer] |= effect_at(s, i)->does;
  for (uint32_t op = 0; op < s->ops.count; op++)
    check_op(&c, op, done_to);
  check_pure_reads(&c);
  check_control(&c);
  check_names(&c);
  checker_free(&c);
}

MlirLogicalResult opfxReportCheck(MlirOperation op,
                                  const OpfxReportOptions *options,
                                  OpfxRemarkCallback callback, void *userData) {
  struct report r;
  if (!report_begin(&r, op, options, callback))
    return mlirLogicalResultFailure();
  r.callback = callback;
  r.user = userData;
  enum validity validity = check_signatures(&r);
  if (validity != IR_VALID)
    return report_end(&r, validity == IR_UNVERIFIED);
  bool done =
      check_callbacks(&r) && snapshot_take(&r.snapshot, op, SNAPSHOT_DETAILED);
  if (done) {
    check_descriptions(&r);
    check_lifetimes(&r);
    done = snapshot_is_sound(&r.snapshot) &&
           (!r.options.lowering || check_lowering(&r));
  }
  return report_end(&r, done);
}
