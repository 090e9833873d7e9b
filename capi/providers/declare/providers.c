#include "providers/declare/providers.h"

#include "interfaces/signature.h"
#include "providers/declare/match.h"
#include "support/memory.h"

static DECLARED_METHOD(signature) {
  struct match match;
  bool holds = match_op(&match, declaration, op);
  if (holds) {
    const struct shape *operands = &match.line->shapes[SIDE_OPERANDS];
    bool is_open = !operands->arities ||
                   (operands->slots &&
                    operands->arities[operands->slots - 1] == ARITY_ANY);
    sink(&(struct signature){sizeof(struct signature), is_open}, user);
  }
  if (holds || match.fit == FIT_OK)
    return;
  struct text why = {0};
  match_explain(&match, ((const struct declaration *)declaration)->unit, &why);
  opfxAnswerFail(text_get(&why));
  text_free(&why);
}

const struct declared_interface declared_interfaces[SLOT_COUNT] = {
    [SLOT_EFFECTS] = {declared_effects, TOPIC_EFFECTS},
    [SLOT_SPECULATABILITY] = {declared_speculatability,
                              TOPIC_EFFECTS | TOPIC_SPECULATABLE | TOPIC_TRAPS},
    [SLOT_ACCESS] = {declared_access, TOPIC_ACCESS},
    [SLOT_ALIASING] = {declared_aliases,
                       TOPIC_VIEW | TOPIC_CAPTURES | TOPIC_VALUES,
                       TOPIC_CAPTURES},
    [SLOT_SYNC] = {declared_sync, TOPIC_SYNC | TOPIC_CONVERGENT,
                   TOPIC_SYNC | TOPIC_CONVERGENT},
    [SLOT_LOOP] = {declared_loop, TOPIC_LOOP, TOPIC_LOOP},
    [SLOT_BRANCH] = {declared_branch, TOPIC_BRANCH, TOPIC_BRANCH},
    [SLOT_TERMINATOR] = {declared_terminator, TOPIC_DESTINATION,
                         TOPIC_DESTINATION},
    [SLOT_FUNCTION] = {declared_function, TOPIC_FUNCTION, TOPIC_FUNCTION},
    [SLOT_CALL] = {declared_call, TOPIC_CALL, TOPIC_CALL},
    [SLOT_GLOBAL] = {declared_global, TOPIC_GLOBAL, TOPIC_GLOBAL},
    [SLOT_ARITHMETIC] = {declared_arithmetic, TOPIC_ARITHMETIC},
    [SLOT_CONSTRAINTS] = {declared_constraints,
                          TOPIC_CONSTRAINTS | TOPIC_FINITE, TOPIC_CONSTRAINTS},
    [SLOT_SIGNATURE] = {declared_signature},
};

struct unit *unit_create(MlirStringRef name) {
  struct unit *unit = mem_calloc(1, sizeof *unit);
  if (!unit)
    return NULL;
  unit->users = 1;
  unit->source_name = (MlirStringRef){
      arena_copy(&unit->arena, name.data, name.length), name.length};
  if (unit->source_name.data)
    return unit;
  unit_release(unit);
  return NULL;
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

struct answer_callbacks declared_callbacks(struct declaration *declaration,
                                           enum slot slot) {
  return (struct answer_callbacks){construct, destruct,
                                   (any_method)declared_interfaces[slot].method,
                                   declaration};
}

const struct declaration *declaration_behind(const struct provider *provider) {
  return provider && provider->destruct == destruct ? provider->user_data
                                                    : NULL;
}
