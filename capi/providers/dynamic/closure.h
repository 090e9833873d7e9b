// C functions that are made at run time, in pages that never change once they
// can run.
//
// Where writable code is forbidden, libffi's own allocator uses shared memory.
// A forked child and its parent would then overwrite each other's closures.

#ifndef OPFX_PROVIDERS_DYNAMIC_CLOSURE_H
#define OPFX_PROVIDERS_DYNAMIC_CLOSURE_H

#include "providers/dynamic/types.h"

/// A zeroed one is empty.
struct closures {
  ffi_closure *slots;
  size_t count, capacity;
};

typedef void (*closure_body)(ffi_cif *cif, void *result, void **arguments,
                             void *data);

/// False if memory ran out.
bool closures_reserve(struct closures *closures, size_t capacity);

/// A function that may be called after closures_seal; null if libffi refuses.
/// `cif` must outlive it.
OpfxFunction closures_add(struct closures *closures, const ffi_cif *cif,
                          closure_body body, void *data);

/// False if the system lets no new code run.
bool closures_seal(struct closures *closures);

void closures_destroy(struct closures *closures);

/// For tests, since leak checkers do not see mapped pages.
long closure_live_count(void);

#endif
