// Remembering, for one run on one thread, what declarations said about each
// form of op (see bridge/form.h). A function has many ops and few forms, and is
// asked about again in each round.
//
// Callbacks and MLIR's models may look anywhere, so they are always asked.

#ifndef OPFX_INTERFACES_FORMS_H
#define OPFX_INTERFACES_FORMS_H

#include "interfaces/conventions.h"
#include "interfaces/descriptor.h"
#include "support/arena.h"
#include "support/table.h"
#include "support/vector.h"

struct form {
  struct forms *all;
  const void **words;
  uint32_t count;
  const struct attribute_copy *attributes;
  struct kept_answer *answers;
  /// The attributes that are part of an address, once they are known, and a
  /// hash of the names that were left out.
  MlirAttribute addressing;
  uint64_t ignored;
  /// See call_marks_of.
  bool has_marks;
  struct call_marks marks;
};

/// Zeroed, it is empty.
struct forms {
  VECTOR(struct form *) list;
  struct table numbers;
  struct arena arena;
  /// The op whose data layout holds for the answers.
  MlirOperation scope;
};

/// Readies it for ops with the data layout of `scope`. Earlier forms may be
/// freed.
void forms_enter(struct forms *forms, MlirOperation scope);
void forms_free(struct forms *forms);

/// Null if the op has no form, or there is no room for another.
struct form *form_of(struct forms *forms, MlirOperation op);

/// `form` is the call's, or null.
struct call_marks call_marks_of(MlirOperation call, struct form *form);

/// ask_provider for a trusted provider, which is called only for the first op
/// of the form.
enum answer form_ask(struct form *form, MlirOperation op,
                     const struct entry *entry, const struct provider *provider,
                     part_sink sink, void *user);

#endif
