// The built-in interfaces. Each has a file in this folder that defines its
// descriptor, and a line here.

#ifndef OPFX_INTERFACES_LIST_H
#define OPFX_INTERFACES_LIST_H

#include "interfaces/descriptor.h"

#define EACH_INTERFACE(X)                                                      \
  X(EFFECTS, effects)                                                          \
  X(SPECULATABILITY, speculatability)                                          \
  X(ACCESS, access)                                                            \
  X(ALIASING, aliasing)                                                        \
  X(SYNC, sync)                                                                \
  X(LOOP, loop)                                                                \
  X(BRANCH, branch)                                                            \
  X(TERMINATOR, terminator)                                                    \
  X(FUNCTION, function)                                                        \
  X(CALL, call)                                                                \
  X(GLOBAL, global)                                                            \
  X(ARITHMETIC, arithmetic)                                                    \
  X(CONSTRAINTS, constraints)                                                  \
  X(SIGNATURE, signature)

/// Where an entry keeps each interface's provider.
enum slot {
#define X(NAME, name) SLOT_##NAME,
  EACH_INTERFACE(X)
#undef X
      SLOT_COUNT
};

#define X(NAME, name) extern const struct descriptor name##_interface;
EACH_INTERFACE(X)
#undef X

extern const struct descriptor *const descriptors[SLOT_COUNT];

/// Null for an interface that was defined at run time.
static inline const struct descriptor *
descriptor_of(const struct interface *interface) {
  return interface && interface->slot != NO_SLOT ? descriptors[interface->slot]
                                                 : NULL;
}

#endif
