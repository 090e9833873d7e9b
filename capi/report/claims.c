#include "report/claims.h"

#include "mlir-c/Opfx/Aliasing.h"

static const uint8_t does_of_action[] = {[ACTION_READ] = DOES_READ,
                                         [ACTION_WRITE] = DOES_WRITE,
                                         [ACTION_FREE] = DOES_FREE};

//===----------------------------------------------------------------------===//
// Claims
//===----------------------------------------------------------------------===//

static uint32_t parameter_of(const struct snapshot *s,
                             const struct probe *probe, uint32_t buffer) {
  return entry_block(s, 0)->arguments.first + probe->buffers[buffer].parameter;
}

static void claim_effect(struct claims *claims, const struct snapshot *s,
                         const struct probe *probe,
                         const struct effect *effect) {
  // A free conflicts with all that a read or a write does.
  uint8_t does = effect->does & DOES_FREE ? DOES_ACCESS : effect->does;
  claims->synchronises |= is_sync(effect);
  claims->allocates |= effect->does == DOES_ALLOCATE;
  if (!has_target(effect) || is_sync(effect))
    claims->anywhere |= does;
  else if (effect->value == NONE)
    claims->by_name |= does;
  for (uint32_t i = 0; i < probe->buffer_count; i++)
    for (enum action_kind kind = ACTION_READ; kind <= ACTION_FREE; kind++)
      if ((does & does_of_action[kind]) &&
          effect->buffer == value_at(s, parameter_of(s, probe, i))->buffer)
        claims->does[kind] |= (uint64_t)1 << i;
}

struct alias_reply {
  const struct probe *probe;
  struct claims *claims;
};

static void claim_alias(const void *part, void *user) {
  const OpfxAlias *alias = part;
  const struct alias_reply *reply = user;
  if (alias->kind == OpfxAliasKindInspect ||
      (alias->kind == OpfxAliasKindView && !alias->symbol.ptr))
    for (uint32_t i = 0; i < reply->probe->buffer_count; i++)
      if (reply->probe->buffers[i].operand == alias->operand)
        reply->claims->unpacked |= (uint64_t)1 << i;
}

/// The buffers that the op's results are described as views of. All of them, if
/// a result may refer to other memory.
static uint64_t viewed_buffers(const struct snapshot *s,
                               const struct probe *probe, uint32_t op) {
  uint64_t viewed = 0;
  SPAN_EACH (results_of(s, op), result) {
    uint32_t i = 0;
    while (i < probe->buffer_count &&
           value_at(s, parameter_of(s, probe, i))->buffer !=
               value_at(s, result)->buffer)
      i++;
    if (may_refer_to_memory(type_of(s, result)))
      viewed |= i < probe->buffer_count ? (uint64_t)1 << i : UINT64_MAX;
  }
  return viewed;
}

struct claims claims_of(const struct snapshot *s, const struct probe *probe) {
  uint32_t op = snapshot_find_op(s, probe->copy);
  struct claims claims = {.traps = op_at(s, op)->all & DOES_TRAP};
  SPAN_EACH (effects_in(s, extent_of(s, op)), i)
    claim_effect(&claims, s, probe, effect_at(s, i));
  for (uint32_t i = 0; i < probe->buffer_count; i++) {
    const struct value *value = value_at(s, parameter_of(s, probe, i));
    const struct buffer *buffer = buffer_at(s, value->buffer);
    claims.returned |= (uint64_t)(buffer->escape != NONE) << i;
    claims.kept |= (uint64_t)buffer->is_kept << i;
    claims.memrefs |= (uint64_t)is_memref(value->handle) << i;
  }
  claims.returned &= viewed_buffers(s, probe, op);
  SPAN_EACH (results_of(s, op), result)
    claims.returns_memref |= is_memref(value_at(s, result)->handle);
  s->derived->provider_failed |=
      ask(probe->copy, &name_of(s, op)->by, SLOT_ALIASING, claim_alias,
          &(struct alias_reply){probe, &claims}) == ANSWER_FAILED;
  return claims;
}

//===----------------------------------------------------------------------===//
// Judging
//===----------------------------------------------------------------------===//

#define COVERED ((struct judgement){false, NULL})

static struct judgement doubt(const char *why) {
  return (struct judgement){false, why};
}

static struct judgement covered_if(bool is_covered, const struct action *action,
                                   const char *why) {
  return is_covered            ? COVERED
         : action->is_doubtful ? doubt(why)
                               : (struct judgement){true, NULL};
}

/// Whether the action is on one of several buffers, of which only some are
/// `claimed`. The lowering may choose among them, or the tracing may have mixed
/// them up.
static bool is_partly(const struct action *action, uint64_t claimed) {
  return (action->of.direct & claimed) && (action->of.direct & ~claimed);
}

static struct judgement judge_access(const struct claims *claims,
                                     const struct action *action) {
  static const char descriptor[] =
      "it reads through an operand that may be a descriptor";
  uint8_t does = does_of_action[action->kind];
  uint64_t claimed = claims->does[action->kind];
  struct provenance of = action->of;
  if (claims->anywhere & does)
    return COVERED;
  if (of.loaded & claimed)
    return doubt(descriptor);
  uint64_t named = claims->does[ACTION_READ] | claims->does[ACTION_WRITE];
  if (action->kind == ACTION_READ && !(of.direct & claimed) &&
      ((of.direct | of.loaded) & ~claims->memrefs &
       (claims->unpacked | (named & claims->followed))))
    return doubt(descriptor);
  if (is_partly(action, claimed))
    return doubt("it may use an operand other than the one described");
  // State may be kept anywhere that no operand reaches.
  bool is_elsewhere = !of.direct && !of.loaded;
  return covered_if(
      (of.direct & claimed) ||
          ((is_elsewhere || (of.places & (PLACE_GLOBAL | PLACE_VIA_GLOBAL))) &&
           (claims->by_name & does)),
      action, "it is not clear which memory it uses");
}

struct judgement judge_action(const struct claims *claims,
                              const struct action *action) {
  switch (action->kind) {
  case ACTION_CAPTURE:
    if (is_partly(action, claims->kept))
      return doubt("it may keep an operand other than the one described");
    return covered_if(action->of.direct & claims->kept, action,
                      "it may keep an operand");
  case ACTION_RETURN:
    if (is_partly(action, claims->returned))
      return doubt("it may return a view of an operand other than the one "
                   "described");
    return covered_if(!action->of.direct ||
                          (action->of.direct & claims->returned),
                      action, NULL);
  case ACTION_ALLOCATE:
    // A result that is filled in may be a value that is kept in memory.
    return (struct judgement){!claims->allocates &&
                              (claims->returns_memref || !action->is_doubtful)};
  case ACTION_SYNCHRONISE:
    return covered_if(claims->synchronises, action, NULL);
  case ACTION_TRAP:
    return covered_if(claims->traps, action,
                      "it cannot be shown never to trap");
  case ACTION_UNKNOWN:
    return doubt("it lowers to an op with unknown effects");
  default:
    return judge_access(claims, action);
  }
}
