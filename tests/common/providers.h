// Providers for tests, which count their calls.

#ifndef OPFX_TESTS_PROVIDERS_H
#define OPFX_TESTS_PROVIDERS_H

#include "fixture.h"

#include "mlir-c/Opfx/Query.h"
#include "mlir-c/Opfx/Registry.h"

#define OK(result) CHECK(mlirLogicalResultIsSuccess(result))

/// The call must fail with one error that contains `part`.
#define REFUSED(f, result, part)                                               \
  (fixture_clear_log(f), CHECK(mlirLogicalResultIsFailure(result)),            \
   CHECK_CONTAINS((f)->log.data, part), CHECK_EQ((f)->errors, 1))

typedef void (*get_effects)(MlirOperation, MlirMemoryEffectInstancesCallback,
                            void *, void *);

struct lives {
  int constructed, destructed;
};

static inline void count_construct(void *user) {
  ((struct lives *)user)->constructed++;
}

static inline void count_destruct(void *user) {
  ((struct lives *)user)->destructed++;
}

static inline void no_effects(MlirOperation op,
                              MlirMemoryEffectInstancesCallback callback,
                              void *to, void *user) {}

static inline MlirSpeculatability always(MlirOperation op, void *user) {
  return MlirSpeculatabilitySpeculatable;
}

static inline void report(MlirMemoryEffectInstance instance,
                          MlirMemoryEffectInstancesCallback callback,
                          void *to) {
  callback(1, &instance, to);
  mlirMemoryEffectInstanceDestroy(instance);
}

static inline MlirMemoryEffectInstance
on_operand(MlirMemoryEffect effect, MlirOperation op, intptr_t position) {
  return mlirMemoryEffectInstanceCreateForOpOperand(
      effect, mlirOperationGetOpOperand(op, position), (MlirAttribute){NULL}, 0,
      false, mlirSideEffectsDefaultResourceGet());
}

static inline void reads_first(MlirOperation op,
                               MlirMemoryEffectInstancesCallback callback,
                               void *to, void *user) {
  report(on_operand(mlirMemoryEffectsReadGet(), op, 0), callback, to);
}

static const OpfxAttachOptions overriding = {.size = sizeof overriding,
                                             .overrideNative = true};

static inline MlirLogicalResult attach_effects(struct fixture *f,
                                               const char *name,
                                               get_effects method, void *user) {
  return opfxMemoryEffectsAttach(
      f->context, ref(name),
      (MlirMemoryEffectsOpInterfaceCallbacks){NULL, NULL, method, user}, NULL);
}

static inline void attach_pure(struct fixture *f, const char *name) {
  OK(attach_effects(f, name, no_effects, NULL));
  OK(opfxSpeculatabilityAttach(
      f->context, ref(name),
      (MlirConditionallySpeculatableOpInterfaceCallbacks){NULL, NULL, always,
                                                          NULL},
      NULL));
}

/// An op's effects as letters (A, F, R, W), capital if they have a target.
struct letters {
  char text[64];
  int calls;
  OpfxOutcome outcome;
};

static inline void spell(intptr_t count, MlirMemoryEffectInstance *instances,
                         void *user) {
  struct letters *letters = user;
  letters->calls++;
  for (intptr_t i = 0; i < count && i < 63; i++) {
    void *kind = mlirMemoryEffectInstanceGetEffect(instances[i]).ptr;
    bool targeted = mlirMemoryEffectInstanceGetValue(instances[i]).ptr ||
                    mlirMemoryEffectInstanceGetSymbolRef(instances[i]).ptr;
    const char *pair = kind == mlirMemoryEffectsReadGet().ptr    ? "rR"
                       : kind == mlirMemoryEffectsWriteGet().ptr ? "wW"
                       : kind == mlirMemoryEffectsFreeGet().ptr  ? "fF"
                                                                 : "aA";
    letters->text[i] = pair[targeted];
  }
}

static inline bool has_effects(MlirOperation op, OpfxOutcome outcome,
                               const char *expected) {
  struct letters letters = {0};
  letters.outcome = opfxMemoryEffectsQuery(op, spell, &letters);
  if (letters.calls == 1 && letters.outcome == outcome &&
      !strcmp(letters.text, expected))
    return true;
  (void)fprintf(stderr, "outcome %d, effects '%s'\n", (int)letters.outcome,
                letters.text);
  return false;
}

#define CHECK_KNOWN(op, letters)                                               \
  CHECK(has_effects(op, OpfxOutcomeKnown, letters))
#define CHECK_UNKNOWN(op) CHECK(has_effects(op, OpfxOutcomeUnknown, "rwf"))

/// Asking for the op's effects must fail with one error that contains `part`.
#define CHECK_FAILS(f, op, part)                                               \
  (fixture_clear_log(f), CHECK(has_effects(op, OpfxOutcomeFailed, "rwf")),     \
   CHECK_CONTAINS((f)->log.data, part), CHECK_EQ((f)->errors, 1))

#endif
