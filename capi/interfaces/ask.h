// Asking about an op. The user's provider comes first, then the built-in
// description, then MLIR's own model; each may leave the answer to the next.
//
// Parts are checked, then streamed, so that nothing is allocated. Whatever a
// sink received must be discarded unless the result is ANSWER_KNOWN.

#ifndef OPFX_INTERFACES_ASK_H
#define OPFX_INTERFACES_ASK_H

#include "interfaces/forms.h"
#include "interfaces/list.h"

/// The same for all ops of one name. Takes no lock.
struct describers describers_of(MlirOperation op);

/// The same, for an op whose entry is at hand.
static inline struct describers describers_with(const struct entry *entry) {
  return (struct describers){entry, entry->built_in, entry->native.models};
}

static inline const struct provider *user_provider(const struct describers *by,
                                                   enum slot slot) {
  return by->user ? by->user->providers[slot] : NULL;
}

/// Of upstream's interfaces, an op of a C++ dialect keeps its own answer unless
/// the built-in description corrects that.
static inline const struct provider *
built_in_provider(const struct describers *by, enum slot slot) {
  const struct provider *provider =
      by->built_in ? by->built_in->providers[slot] : NULL;
  return provider && (provider->overrides_native || !descriptors[slot]->ask ||
                      !(by->models & descriptors[slot]->interface.model))
             ? provider
             : NULL;
}

/// The OpfxTrait bits of the op, whoever gives them. An op that is neither
/// registered nor described may be a terminator and isolated, and has both.
uint32_t traits_of(MlirOperation op, const struct describers *by);

/// Whether anyone but MLIR's own model may answer.
static inline bool is_provided(const struct describers *by, enum slot slot) {
  return user_provider(by, slot) || built_in_provider(by, slot);
}

/// One provider, which may be null, in a frame of its own.
enum answer ask_provider(MlirOperation op, const struct entry *entry,
                         const struct provider *provider, part_sink sink,
                         void *user);

/// The same, in a frame that the caller has begun.
void ask_in_frame(struct frame *frame, part_sink sink, void *user);

/// A provider, which may be null, of one of the describers' entries.
static inline enum answer ask_describer(MlirOperation op,
                                        const struct describers *by,
                                        const struct entry *entry,
                                        const struct provider *provider,
                                        part_sink sink, void *user) {
  return !provider ? ANSWER_ABSENT
         : by->form && provider->is_trusted
             ? form_ask(by->form, op, entry, provider, sink, user)
             : ask_provider(op, entry, provider, sink, user);
}

/// Asks the user's provider, the built-in description and MLIR's model, until
/// one answers.
enum answer ask_in_order(MlirOperation op, const struct describers *by,
                         enum slot slot, part_sink sink, void *user);

/// What the op answers, by the rules of its interface.
static inline enum answer ask(MlirOperation op, const struct describers *by,
                              enum slot slot, part_sink sink, void *user) {
  return descriptors[slot]->query ? descriptors[slot]->query(op, by, sink, user)
                                  : ask_in_order(op, by, slot, sink, user);
}

/// For an interface with at most one part: copies it to `part`, whose arrays
/// and strings are then of no use. If there is none, or the result is not
/// ANSWER_KNOWN, `part` is zero, its size included.
enum answer ask_one(MlirOperation op, const struct describers *by,
                    enum slot slot, void *part);

/// Copies a provider's struct, and checks what can be without an op. Says what
/// is wrong, or returns null. `scratch` may hold the message.
const char *read_part(const struct descriptor *descriptor, const void *given,
                      struct any_part *copy, struct text *scratch);

/// Tells the providers of all ops in `root` that they are about to be
/// asked, so that deferred ones can work at the same time.
void announce_questions(MlirOperation root);

/// Emits that memory ran out while asking about the op.
enum answer fail_for_memory(MlirOperation op);

/// Whether a public function may ask about the op. If not, says why.
bool may_query(MlirOperation op);

#endif
