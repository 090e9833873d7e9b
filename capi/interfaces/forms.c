#include "interfaces/forms.h"

#include "bridge/form.h"
#include "bridge/signature.h"
#include "interfaces/ask.h"
#include "interfaces/layout.h"

enum {
  MOST_FORMS = 4096,
  /// Forms that differ only in what the hash leaves out.
  MOST_ALIKE = 16,
};

struct kept_part {
  struct kept_part *next;
  /// As its descriptor records it.
  char bytes[];
};

struct kept_answer {
  struct kept_answer *next;
  const struct provider *provider;
  struct kept_part *parts;
  enum answer answer;
  /// If not, the provider is asked about each op.
  bool holds_for_all;
};

void forms_free(struct forms *forms) {

  VECTOR_FREE(&forms->list);
  table_free(&forms->numbers);
  arena_free(&forms->arena);
}

void forms_enter(struct forms *forms, MlirOperation scope) {
  if (forms->scope.ptr != scope.ptr || forms->list.count == MOST_FORMS)
    forms_free(forms);
  forms->scope = scope;
}

static struct form *add_form(struct forms *forms, MlirOperation op,
                             const struct form_key *key) {
  size_t number = forms->list.count;
  const struct attribute_copy *attributes =
      number < MOST_FORMS ? bridge_attributes_copy(op) : NULL;
  if (!attributes || !VECTOR_RESERVE(&forms->list, number + 1))
    return NULL;
  struct form *form = ARENA_NEW(&forms->arena, struct form, 1);
  void *words = arena_copy(&forms->arena, (const void *)key->words,
                           key->count * sizeof *key->words);
  if (!form || !words || !table_insert(&forms->numbers, key->hash, number))
    return NULL;
  *form = (struct form){forms, (const void **)words, key->count, attributes};
  return forms->list.items[forms->list.count++] = form;
}

struct form *form_of(struct forms *forms, MlirOperation op) {
  struct form_key key;
  if (!bridge_op_form(op, &key))
    return NULL;
  uint32_t alike = 0;
  TABLE_EACH (&forms->numbers, key.hash, i) {
    struct form *form = forms->list.items[i];
    if (form->count == key.count &&
        !memcmp((const void *)form->words, (const void *)key.words,
                key.count * sizeof *key.words) &&
        bridge_attributes_match(form->attributes, op))
      return form;
    alike++;
  }
  return alike < MOST_ALIKE ? add_form(forms, op, &key) : NULL;
}

struct call_marks call_marks_of(MlirOperation call, struct form *form) {
  if (form && !form->has_marks) {
    form->marks = read_call_marks(call);
    form->has_marks = true;
  }
  return form ? form->marks : read_call_marks(call);
}

/// Keeps parts as they go by.
struct keeper {
  const struct descriptor *descriptor;
  struct arena *arena;
  /// Null once memory has run out.
  struct kept_part **end;
  part_sink sink;
  void *user;
};

static void keep_part(const void *part, void *user) {
  struct keeper *k = user;
  const OpfxLayout *layout = &k->descriptor->layout;
  struct kept_part *kept =
      k->end ? arena_alloc(k->arena, 1, sizeof *kept + layout->size) : NULL;
  if (kept) {
    if (k->descriptor->record)
      k->descriptor->record(part, kept->bytes);
    else
      memcpy(kept->bytes, part, layout->size);
    *k->end = kept;
  }
  k->end =
      kept && layout_keep(layout, kept->bytes, k->arena) ? &kept->next : NULL;
  k->sink(part, k->user);
}

static enum answer ask_and_keep(struct form *form, MlirOperation op,
                                const struct entry *entry,
                                const struct provider *provider, part_sink sink,
                                void *user) {
  struct kept_answer *kept =
      ARENA_NEW(&form->all->arena, struct kept_answer, 1);
  if (!kept)
    return ask_provider(op, entry, provider, sink, user);
  *kept = (struct kept_answer){form->answers, provider};
  form->answers = kept;
  struct keeper keeper = {descriptor_of(provider->interface), &form->all->arena,
                          &kept->parts, sink, user};
  struct frame frame;
  if (frame_begin(&frame, op, entry, provider))
    ask_in_frame(&frame, keep_part, &keeper);
  kept->answer = frame_end(&frame);
  kept->holds_for_all =
      keeper.end && !frame.looked_around && kept->answer != ANSWER_FAILED;
  return kept->answer;
}

enum answer form_ask(struct form *form, MlirOperation op,
                     const struct entry *entry, const struct provider *provider,
                     part_sink sink, void *user) {
  const struct kept_answer *kept = form->answers;
  while (kept && kept->provider != provider)
    kept = kept->next;
  if (!kept)
    return ask_and_keep(form, op, entry, provider, sink, user);
  if (!kept->holds_for_all)
    return ask_provider(op, entry, provider, sink, user);
  const struct descriptor *descriptor = descriptor_of(provider->interface);
  for (const struct kept_part *p = kept->parts; p; p = p->next) {
    struct any_part part;
    // It suited one op of the form, so no fault is found.
    if (descriptor->replay)
      descriptor->replay(op, p->bytes, &part, NULL);
    sink(descriptor->replay ? part.bytes : p->bytes, user);
  }
  return kept->answer;
}
