// Finding callbacks whose answer is no function of the op.

#include "registry/query.h"
#include "report/check.h"

/// Enough of an answer to tell it from another. Sums make the order in which
/// its parts came irrelevant.
struct digest {
  enum answer answer;
  uint64_t sum;
  /// For effects, a bit for each effect_kind; for speculatability, its value.
  unsigned gist;
};

static void take_effect(const struct effect *effect, void *user) {
  struct digest *digest = user;
  uint64_t hash = hash_word(1 + effect->kind, (uintptr_t)effect->resource.ptr);
  if (effect->target_kind == TARGET_SYMBOL)
    hash = hash_word(hash, (uintptr_t)effect->target.symbol.ptr);
  digest->sum += hash_word(hash, (uintptr_t)effect_value(effect).ptr);
  digest->gist |= 1u << effect->kind;
}

static void take_access(const OpfxAccess *access, void *user) {
  uint64_t hash = hash_word(access->kind, (uintptr_t)access->resource.ptr);
  hash = hash_word(hash_word(hash, access->memory), access->value);
  for (intptr_t i = 0; i < access->numIndices; i++)
    hash = hash_word(hash, access->indices[i]);
  for (intptr_t i = 0; i < access->numIgnoredAttributes; i++)
    hash += hash_bytes(access->ignoredAttributes[i].data,
                       access->ignoredAttributes[i].length);
  ((struct digest *)user)->sum += hash;
}

static void take_alias(const OpfxAlias *alias, void *user) {
  uint64_t hash = hash_word(1 + alias->kind, (uintptr_t)alias->symbol.ptr);
  ((struct digest *)user)->sum +=
      hash_word(hash_word(hash, alias->result), alias->operand);
}

static struct digest ask(MlirOperation op, enum builtin interface) {
  struct digest digest = {0};
  MlirSpeculatability speculatability;
  OpfxSync sync;
  switch (interface) {
  case BUILTIN_EFFECTS:
    digest.answer = query_own_effects(op, take_effect, NULL, &digest, &sync);
    break;
  case BUILTIN_SPECULATABILITY:
    digest.answer = query_speculatability(op, &speculatability);
    digest.sum = digest.gist = speculatability;
    break;
  case BUILTIN_ACCESS:
    digest.answer = query_access(op, take_access, &digest);
    break;
  case BUILTIN_ALIASING:
    digest.answer = query_aliases(op, take_alias, &digest);
    break;
  default:
    digest.answer = query_sync(op, &sync);
    digest.sum = (uint64_t)sync.minScope << 32 | (uint64_t)sync.maxScope << 2 |
                 (uint64_t)sync.barrier << 1 | sync.convergent;
  }
  return digest.answer == ANSWER_KNOWN ? digest
                                       : (struct digest){digest.answer, 0, 0};
}

static void add_gist(struct text *text, enum builtin interface,
                     struct digest digest) {
  static const char *const kinds[] = {"allocate", "free", "read", "write"};
  static const char *const speculatabilities[] = {
      "not speculatable", "speculatable", "recursively speculatable"};
  if (digest.answer != ANSWER_KNOWN)
    text_add(text, STR("unknown"));
  else if (interface == BUILTIN_SPECULATABILITY)
    text_printf(text, "%s", speculatabilities[digest.gist]);
  else if (!digest.gist)
    text_add(text,
             interface == BUILTIN_EFFECTS ? STR("no effects") : STR("known"));
  else
    for (unsigned kind = 0; kind < 4; kind++)
      if (digest.gist >> kind & 1)
        text_printf(text, "%s%s", kinds[kind],
                    digest.gist >> kind > 1 ? " and " : "");
}

/// A callback, and the first op that it was asked about.
struct witness {
  const struct provider *provider;
  MlirOperation op;
  struct digest digest;
  bool reported;
};

struct hearing {
  struct report *r;
  VECTOR(struct witness) witnesses;
  struct table index;
  bool provider_failed;
};

/// Asks again, and reports the callback if its answer is no longer `before`.
static void confront(struct hearing *h, struct witness *witness,
                     MlirOperation op, struct digest before) {
  static const char *const topics[] = {[BUILTIN_EFFECTS] = "effects",
                                       [BUILTIN_SPECULATABILITY] =
                                           "speculatability",
                                       [BUILTIN_ACCESS] = "access",
                                       [BUILTIN_ALIASING] = "aliasing",
                                       [BUILTIN_SYNC] = "synchronisation"};
  enum builtin interface = witness->provider->interface->builtin;
  struct digest now =
      before.answer == ANSWER_FAILED ? before : ask(op, interface);
  h->provider_failed |= now.answer == ANSWER_FAILED;
  if (h->provider_failed ||
      (now.answer == before.answer && now.sum == before.sum))
    return;
  witness->reported = true;
  struct text *text = remark_begin(h->r, "unstable-answer", op);
  add_author(text, author_of(witness->provider, op));
  text_printf(text, " gave two different answers about the %s of this '%.*s'",
              topics[interface], STR_ARG(op_name_of(op)));
  if (now.answer != before.answer || now.gist != before.gist) {
    text_add(text, STR(": "));
    add_gist(text, interface, before);
    text_add(text, STR(", then "));
    add_gist(text, interface, now);
  }
  text_add(text, STR("; an answer must depend on the op alone"));
  remark_end(h->r);
}

static struct witness *witness_for(struct hearing *h,
                                   const struct provider *provider) {
  uint32_t hash = hash_pointer(provider), number = h->witnesses.count;
  TABLE_EACH (&h->index, hash, i)
    if (h->witnesses.items[i].provider == provider)
      return &h->witnesses.items[i];
  return report_has(h->r, VECTOR_PUSH(&h->witnesses,
                                      (struct witness){.provider = provider}) &&
                              table_insert(&h->index, hash, number))
             ? &h->witnesses.items[number]
             : NULL;
}

static MlirWalkResult hear(MlirOperation op, void *user) {
  // An op's effects take in its access and its synchronisation, so if either of
  // those wavers, its effects tell nothing.
  static const enum builtin order[] = {BUILTIN_SPECULATABILITY,
                                       BUILTIN_ALIASING, BUILTIN_ACCESS,
                                       BUILTIN_SYNC, BUILTIN_EFFECTS};
  struct hearing *h = user;
  const struct entry *entry = entry_of(op);
  bool wavers = false;
  for (size_t i = 0; entry && i < sizeof order / sizeof *order; i++) {
    const struct provider *provider = entry->builtin[order[i]];
    if (!is_callback(provider) || (wavers && order[i] == BUILTIN_EFFECTS))
      continue;
    struct witness *witness = witness_for(h, provider);
    if (!witness || h->provider_failed)
      return MlirWalkResultInterrupt;
    if (!witness->reported) {
      struct digest first = ask(op, order[i]);
      if (!witness->op.ptr)
        *witness = (struct witness){provider, op, first, false};
      confront(h, witness, op, first);
    }
    wavers |= witness->reported &&
              (order[i] == BUILTIN_ACCESS || order[i] == BUILTIN_SYNC);
  }
  return MlirWalkResultAdvance;
}

static MlirWalkResult start(MlirOperation op, void *unused) {
  (void)unused;
  query_start(op);
  return MlirWalkResultAdvance;
}

bool check_callbacks(struct report *r) {
  struct hearing h = {.r = r};
  if (query_start_matters(mlirOperationGetContext(r->root)))
    mlirOperationWalk(r->root, start, NULL, MlirWalkPreOrder);
  mlirOperationWalk(r->root, hear, &h, MlirWalkPreOrder);
  // An answer may also depend on what was asked in between.
  for (size_t i = 0; i < h.witnesses.count && !h.provider_failed; i++) {
    struct witness *witness = &h.witnesses.items[i];
    if (!witness->reported && witness->op.ptr)
      confront(&h, witness, witness->op, witness->digest);
  }
  VECTOR_FREE(&h.witnesses);
  table_free(&h.index);
  return !h.provider_failed;
}
