#include "ffi/closure.h"

#include <stdatomic.h>

static atomic_long live;

bool closure_create(struct closure *closure, const ffi_cif *cif,
                    closure_body body, void *data) {
  union {
    void *address;
    OpfxFunction function;
  } code;
  ffi_closure *writable = ffi_closure_alloc(sizeof *writable, &code.address);
  if (!writable)
    return false;
  if (ffi_prep_closure_loc(writable, (ffi_cif *)cif, body, data,
                           code.address) != FFI_OK) {
    ffi_closure_free(writable);
    return false;
  }
  *closure = (struct closure){writable, code.function};
  live++;
  return true;
}

void closure_destroy(struct closure *closure) {
  if (!closure->writable)
    return;
  ffi_closure_free(closure->writable);
  *closure = (struct closure){0};
  live--;
}

long closure_live_count(void) { return live; }
