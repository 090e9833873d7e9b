// Asking about an op or a value of a snapshot, with what the run remembers.

#include "analysis/ir/control.h"

#include "interfaces/types.h"

uint32_t type_traits_of(const struct snapshot *s, uint32_t value) {
  MlirType type = type_of(s, value);
  struct known_type *all = s->derived->types;
  struct known_type *known =
      &all[hash_pointer(type.ptr) % (sizeof s->derived->types / sizeof *all)];
  if (known->type.ptr != type.ptr)
    *known = (struct known_type){type, traits_of_type(type)};
  return known->traits;
}

struct describers describers_at(const struct snapshot *s, uint32_t op,
                                uint32_t slots) {
  struct describers by = name_of(s, op)->by;
  if ((name_of(s, op)->remembered & slots) && op &&
      !region_at(s, region_of(s, op))->has_other_layout)
    by.form = form_of(&s->derived->forms, op_at(s, op)->handle);
  return by;
}

bool ask_about(const struct snapshot *s, uint32_t op, enum slot slot,
               void *part) {
  struct describers by = describers_at(s, op, 1u << slot);
  enum answer answer = ask_one(op_at(s, op)->handle, &by, slot, part);
  s->derived->provider_failed |= answer == ANSWER_FAILED;
  return answer == ANSWER_KNOWN && *(size_t *)part;
}
