// C functions that are made at run time.

#ifndef OPFX_FFI_CLOSURE_H
#define OPFX_FFI_CLOSURE_H

#include "ffi/types.h"

/// A zeroed one is empty.
struct closure {
  ffi_closure *writable;
  OpfxFunction function;
};

typedef void (*closure_body)(ffi_cif *cif, void *result, void **arguments,
                             void *data);

/// `cif` must outlive the closure. False if there is no memory for it, or none
/// that may be executed.
bool closure_create(struct closure *closure, const ffi_cif *cif,
                    closure_body body, void *data);

void closure_destroy(struct closure *closure);

/// For tests, since leak checkers do not see libffi's memory.
long closure_live_count(void);

#endif
