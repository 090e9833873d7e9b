// Finding callbacks whose answer is no function of the op.

#include "interfaces/effects.h"
#include "interfaces/layout.h"
#include "interfaces/speculatability.h"
#include "report/check.h"

/// Enough of an answer to tell it from another. Sums make the order in which
/// its parts came irrelevant.
struct digest {
  enum answer answer;
  uint64_t sum;
  /// For effects, a bit for each effect_kind; for speculatability, its value.
  unsigned summary;
};

struct digesting {
  const struct descriptor *descriptor;
  struct digest digest;
};

static void digest_effect(const void *part, void *user) {
  const struct effect_instance *effect = part;
  struct digest *digest = &((struct digesting *)user)->digest;
  uint64_t hash = hash_word(1 + effect->kind, (uintptr_t)effect->resource.ptr);
  if (effect->target_kind == TARGET_SYMBOL)
    hash = hash_word(hash, (uintptr_t)effect->target.symbol.ptr);
  digest->sum += hash_word(hash, (uintptr_t)effect_value(effect).ptr);
  digest->summary |= 1u << effect->kind;
}

static void digest_part(const void *part, void *user) {
  struct digesting *d = user;
  d->digest.sum += layout_hash(&d->descriptor->layout, part);
  if (d->descriptor == &speculatability_interface)
    d->digest.summary = ((const struct speculatability *)part)->value;
}

static struct digest digest_of(MlirOperation op,
                               const struct provider *provider) {
  struct digesting d = {descriptor_of(provider->interface)};
  d.digest.answer = ask_provider(
      op, entry_of(op), provider,
      d.descriptor == &effects_interface ? digest_effect : digest_part, &d);
  return d.digest.answer == ANSWER_KNOWN
             ? d.digest
             : (struct digest){d.digest.answer, 0, 0};
}

static void add_summary(struct text *text, enum slot interface,
                        struct digest digest) {
  static const char *const kinds[] = {[EFFECT_ALLOCATE] = "allocate",
                                      [EFFECT_FREE] = "free",
                                      [EFFECT_READ] = "read",
                                      [EFFECT_WRITE] = "write"};
  static const char *const speculatabilities[] = {
      [MlirSpeculatabilityNotSpeculatable] = "not speculatable",
      [MlirSpeculatabilitySpeculatable] = "speculatable",
      [MlirSpeculatabilityRecursivelySpeculatable] =
          "recursively speculatable"};
  if (digest.answer != ANSWER_KNOWN)
    text_add(text, STR("unknown"));
  else if (interface == SLOT_SPECULATABILITY)
    text_printf(text, "%s", speculatabilities[digest.summary]);
  else if (!digest.summary)
    text_add(text,
             interface == SLOT_EFFECTS ? STR("no effects") : STR("known"));
  else
    for (unsigned kind = 0; kind < EFFECT_KIND_COUNT; kind++)
      if (digest.summary >> kind & 1)
        text_printf(text, "%s%s", kinds[kind],
                    digest.summary >> kind > 1 ? " and " : "");
}

/// A callback, and the first op that it was asked about.
struct sample {
  const struct provider *provider;
  MlirOperation op;
  struct digest digest;
  bool reported;
};

struct sampling {
  struct report *r;
  VECTOR(struct sample) samples;
  struct table index;
  bool provider_failed;
};

/// Asks again, and reports the callback if its answer is no longer `before`.
static void ask_again(struct sampling *sampling, struct sample *sample,
                      MlirOperation op, struct digest before) {
  enum slot interface = sample->provider->interface->slot;
  struct digest now =
      before.answer == ANSWER_FAILED ? before : digest_of(op, sample->provider);
  sampling->provider_failed |= now.answer == ANSWER_FAILED;
  if (sampling->provider_failed ||
      (now.answer == before.answer && now.sum == before.sum))
    return;
  sample->reported = true;
  struct text *text = remark_begin(sampling->r, "unstable-answer", op);
  add_author(text, author_of(sample->provider, op));
  text_printf(text, " gave two different answers about the %s of this '%.*s'",
              descriptors[interface]->topic, STR_ARG(op_name_of(op)));
  if (now.answer != before.answer || now.summary != before.summary) {
    text_add(text, STR(": "));
    add_summary(text, interface, before);
    text_add(text, STR(", then "));
    add_summary(text, interface, now);
  }
  text_add(text, STR("; an answer must depend on the op alone"));
  remark_end(sampling->r);
}

static struct sample *sample_for(struct sampling *sampling,
                                 const struct provider *provider) {
  uint32_t hash = hash_pointer(provider), number = sampling->samples.count;
  TABLE_EACH (&sampling->index, hash, i)
    if (sampling->samples.items[i].provider == provider)
      return &sampling->samples.items[i];
  return report_has(sampling->r,
                    VECTOR_PUSH(&sampling->samples,
                                (struct sample){.provider = provider}) &&
                        table_insert(&sampling->index, hash, number))
             ? &sampling->samples.items[number]
             : NULL;
}

static MlirWalkResult sample_op(MlirOperation op, void *user) {
  struct sampling *sampling = user;
  const struct entry *entry = entry_of(op);
  if (is_hidden_symbol(op, entry))
    entry = NULL;
  for (size_t slot = 0; entry && slot < SLOT_COUNT; slot++) {
    const struct provider *provider = entry->providers[slot];
    if (!is_callback(provider))
      continue;
    struct sample *sample = sample_for(sampling, provider);
    if (!sample || sampling->provider_failed)
      return MlirWalkResultInterrupt;
    if (!sample->reported) {
      struct digest first = digest_of(op, provider);
      if (!sample->op.ptr)
        *sample = (struct sample){provider, op, first, false};
      ask_again(sampling, sample, op, first);
    }
  }
  return MlirWalkResultAdvance;
}

bool check_callbacks(struct report *r) {
  struct sampling sampling = {.r = r};
  announce_questions(r->root);
  mlirOperationWalk(r->root, sample_op, &sampling, MlirWalkPreOrder);
  // An answer may also depend on what was asked in between.
  for (size_t i = 0; i < sampling.samples.count && !sampling.provider_failed;
       i++) {
    struct sample *sample = &sampling.samples.items[i];
    if (!sample->reported && sample->op.ptr)
      ask_again(&sampling, sample, sample->op, sample->digest);
  }
  VECTOR_FREE(&sampling.samples);
  table_free(&sampling.index);
  return !sampling.provider_failed;
}
