// Declares a text, and spells all that opfx answers about an op as one line.

#ifndef OPFX_TESTS_ANSWERS_H
#define OPFX_TESTS_ANSWERS_H

#include "fixture.h"

#include "mlir-c/Opfx/Access.h"
#include "mlir-c/Opfx/Aliasing.h"
#include "mlir-c/Opfx/Declare.h"
#include "mlir-c/Opfx/Resource.h"
#include "mlir-c/Opfx/Sync.h"

static inline bool declare_bytes(struct fixture *f, MlirStringRef text) {
  fixture_clear_log(f);
  return mlirLogicalResultIsSuccess(
      opfxDeclare(f->context, text, ref("t.opfx")));
}

static inline void must_declare(struct fixture *f, const char *text) {
  if (!declare_bytes(f, ref(text)))
    check_failed(__FILE__, __LINE__, f->log.data);
}

static inline void count_provider(const OpfxProviderInfo *info, void *count) {
  (void)info;
  ++*(int *)count;
}

static inline int count_providers(MlirContext context) {
  int count = 0;
  opfxContextForEachProvider(context, count_provider, &count);
  return count;
}

struct spelling {
  MlirOperation op;
  struct chars text;
};

static inline void spell(struct spelling *s, const char *words) {
  buffer_add(ref(words), &s->text);
}

static inline void spell_number(struct spelling *s, const char *before,
                                intptr_t number) {
  char digits[32];
  (void)snprintf(digits, sizeof digits, "%s%td", before, number);
  spell(s, digits);
}

static inline void spell_item(struct spelling *s, const char *first_word) {
  spell(s, s->text.length ? ", " : "");
  spell(s, first_word);
}

/// Operands are o0, o1, ... and results r0, r1, ...
static inline void spell_value(struct spelling *s, MlirValue value) {
  for (intptr_t i = 0; i < mlirOperationGetNumOperands(s->op); i++)
    if (mlirValueEqual(mlirOperationGetOperand(s->op, i), value)) {
      spell_number(s, " o", i);
      return;
    }
  spell_number(s, " r", mlirOpResultGetResultNumber(value));
}

static inline void spell_symbol(struct spelling *s, MlirAttribute symbol) {
  spell(s, " ");
  mlirAttributePrint(symbol, buffer_add, &s->text);
}

static inline void spell_effects(intptr_t count,
                                 MlirMemoryEffectInstance *effects, void *s) {
  for (intptr_t i = 0; i < count; i++) {
    void *kind = mlirMemoryEffectInstanceGetEffect(effects[i]).ptr;
    spell_item(s, kind == mlirMemoryEffectsReadGet().ptr    ? "read"
                  : kind == mlirMemoryEffectsWriteGet().ptr ? "write"
                  : kind == mlirMemoryEffectsFreeGet().ptr  ? "free"
                                                            : "allocate");
    MlirValue value = mlirMemoryEffectInstanceGetValue(effects[i]);
    MlirAttribute symbol = mlirMemoryEffectInstanceGetSymbolRef(effects[i]);
    MlirSideEffectResource resource =
        mlirMemoryEffectInstanceGetResource(effects[i]);
    if (value.ptr)
      spell_value(s, value);
    if (symbol.ptr)
      spell_symbol(s, symbol);
    if (resource.ptr != mlirSideEffectsDefaultResourceGet().ptr) {
      spell(s, " in ");
      buffer_add(opfxResourceGetName(resource), &((struct spelling *)s)->text);
    }
  }
}

static inline void spell_access(const OpfxAccess *access, void *s) {
  spell_item(s, access->kind == OpfxAccessKindLoad ? "load" : "store");
  spell_number(s, " o", access->memory);
  spell(s, "[");
  for (intptr_t i = 0; i < access->numIndices; i++)
    spell_number(s, i ? " o" : "o", access->indices[i]);
  spell(s, "]");
  if (access->kind == OpfxAccessKindStore)
    spell_number(s, " = o", access->value);
  for (intptr_t i = 0; i < access->numIgnoredAttributes; i++) {
    spell(s, " .");
    buffer_add(access->ignoredAttributes[i], &((struct spelling *)s)->text);
  }
}

static inline void spell_alias(const OpfxAlias *alias, void *s) {
  spell_item(s, alias->kind == OpfxAliasKindView ? "view" : "captures");
  if (alias->kind == OpfxAliasKindView)
    spell_number(s, " r", alias->result);
  if (alias->symbol.ptr)
    spell_symbol(s, alias->symbol);
  else
    spell_number(s, " o", alias->operand);
}

static inline void spell_sync(const OpfxSync *sync, void *s) {
  if (sync->maxScope) {
    spell_item(s, sync->barrier ? "barrier" : "sync");
    spell_number(s, " ", sync->minScope);
    spell_number(s, "..", sync->maxScope);
  }
  if (sync->convergent)
    spell_item(s, "convergent");
}

/// Empty for an op with no effects and nothing else to say. Lasts until the
/// next call.
static inline const char *answers(MlirOperation op) {
  static struct spelling s;
  s.op = op;
  s.text.length = 0;
  s.text.data[0] = 0;
  OpfxOutcome outcome = opfxMemoryEffectsQuery(op, spell_effects, &s);
  if (outcome != OpfxOutcomeKnown) {
    s.text.length = 0;
    spell(&s, outcome == OpfxOutcomeUnknown ? "unknown" : "failed");
  }
  opfxAccessQuery(op, spell_access, &s);
  opfxAliasingQuery(op, spell_alias, &s);
  opfxSyncQuery(op, spell_sync, &s);
  MlirSpeculatability speculatability;
  opfxSpeculatabilityQuery(op, &speculatability);
  if (speculatability != MlirSpeculatabilityNotSpeculatable)
    spell_item(&s, speculatability == MlirSpeculatabilitySpeculatable
                       ? "speculatable"
                       : "recursively speculatable");
  return s.text.data;
}

static inline void check_same(const char *about, const char *got,
                              const char *wanted) {
  if (!strcmp(got, wanted))
    return;
  (void)fprintf(stderr, "got:    %s\nwanted: %s\n", got, wanted);
  check_failed(__FILE__, __LINE__, about);
}

/// Parses `op` where %m and %n are memrefs, %t is a tensor, and %i, %j and %k
/// are of type index.
static inline MlirModule parse_op(struct fixture *f, const char *op) {
  char text[2048];
  (void)snprintf(text, sizeof text,
                 "!m = memref<4xf32>\n!t = tensor<4xf32>\n!i = index\n"
                 "%%m, %%n, %%t, %%i, %%j, %%k = \"test.values\"() : () -> "
                 "(!m, !m, !t, !i, !i, !i)\n%s\n\"test.end\"() : () -> ()",
                 op);
  return parse(f, text);
}

static inline MlirOperation op_in(MlirModule module) {
  return mlirOperationGetNextInBlock(
      mlirBlockGetFirstOperation(mlirModuleGetBody(module)));
}

#endif
