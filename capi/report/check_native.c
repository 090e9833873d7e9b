// Descriptions that claim less than the op's own dialect says.

#include "interfaces/effects.h"
#include "report/check.h"
#include "report/words.h"

struct native_reply {
  struct checker *c;
  uint32_t op;
};

static const uint8_t does_of_kind[] = {[EFFECT_ALLOCATE] = DOES_ALLOCATE,
                                       [EFFECT_FREE] = DOES_FREE,
                                       [EFFECT_READ] = DOES_READ,
                                       [EFFECT_WRITE] = DOES_WRITE};

/// A description may give a target to a native effect that has none. A dialect
/// may also use such an effect only to keep the op in place, which an effect on
/// state does as well.
static bool covers_native(const struct snapshot *s, const struct effect *claim,
                          const struct effect *native) {
  if (native->value == NONE)
    return (claim->does & native->does) || claim->buffer == BUFFER_STATE;
  uint8_t does = claim->does & DOES_FREE ? DOES_ACCESS : claim->does;
  return (does & native->does) &&
         (!has_target(claim) || is_sync(claim) ||
          claim->buffer == value_at(s, native->value)->buffer);
}

static void take_native_effect(const void *part, void *user) {
  const struct effect_instance *instance = part;
  const struct native_reply *reply = user;
  struct checker *c = reply->c;
  const struct snapshot *s = c->s;
  struct effect native =
      effect_on(BUFFER_UNTARGETED, reply->op, does_of_kind[instance->kind]);
  MlirValue target = effect_value(instance);
  if (target.ptr && may_refer_to_memory(mlirValueGetType(target)))
    native.value = snapshot_find_value(s, target);
  SPAN_EACH (effects_in(s, extent_of(s, reply->op)), i)
    if (covers_native(s, effect_at(s, i), &native))
      return;
  struct text *text = begin_finding(c, "less-than-native", reply->op,
                                    SLOT_EFFECTS, native.does);
  if (!text)
    return;
  text_printf(text, "%s ", verb_of(&native));
  if (native.value != NONE)
    add_value(c->r, text, native.value, WORDING_FULL);
  else
    text_add(text, STR("memory"));
  text_add(text, STR(", says its own dialect, but the description leaves that "
                     "out"));
  end_finding(c, "add the effect, or leave the effects to the dialect with "
                 "`native`");
}

void check_against_native(struct checker *c, uint32_t op) {
  const struct op *at = op_at(c->s, op);
  const struct entry *entry = entry_of(at->handle);
  if (entry->native.origin != ORIGIN_CPP)
    return;
  if (entry->providers[SLOT_EFFECTS])
    bridge_native_effects(at->handle, take_native_effect,
                          &(struct native_reply){c, op});
  MlirSpeculatability native;
  if ((at->own & DOES_TRAP) || !entry->providers[SLOT_SPECULATABILITY] ||
      !bridge_native_speculatability(at->handle, &native) ||
      native != MlirSpeculatabilityNotSpeculatable)
    return;
  struct text *text =
      begin_finding(c, "less-than-native", op, SLOT_SPECULATABILITY, DOES_TRAP);
  if (!text)
    return;
  text_add(text, STR("may trap, says its own dialect, but is described as "
                     "speculatable"));
  end_finding(c, "drop `speculatable`, or say `none` for `pure`");
}
