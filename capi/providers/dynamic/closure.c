#include "providers/dynamic/closure.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

static atomic_long live;

// The first slot stays empty: a caller built with clang's UBSan reads the bytes
// before a function, and the page before these may not be readable.
static size_t size_of(size_t capacity) {
  return (1 + capacity) * sizeof(ffi_closure);
}

bool closures_reserve(struct closures *closures, size_t capacity) {
  if (!capacity)
    return true;
  void *pages = mmap(NULL, size_of(capacity), PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED)
    return false;
  *closures = (struct closures){pages, 0, capacity};
  return true;
}

OpfxFunction closures_add(struct closures *closures, const ffi_cif *cif,
                          closure_body body, void *data) {
  union {
    ffi_closure *closure;
    OpfxFunction function;
  } code = {&closures->slots[1 + closures->count]};
  if (ffi_prep_closure_loc(code.closure, (ffi_cif *)cif, body, data,
                           code.closure) != FFI_OK)
    return NULL;
  closures->count++;
  live++;
  return code.function;
}

bool closures_seal(struct closures *closures) {
  size_t size = size_of(closures->capacity);
  if (!closures->slots ||
      !mprotect(closures->slots, size, PROT_READ | PROT_EXEC))
    return true;
  // A system that lets no page become code still maps code from a file.
  int file = memfd_create("opfx-closures", MFD_CLOEXEC);
  if (file < 0)
    return false;
  bool sealed = write(file, closures->slots, size) == (ssize_t)size &&
                mmap(closures->slots, size, PROT_READ | PROT_EXEC,
                     MAP_PRIVATE | MAP_FIXED, file, 0) != MAP_FAILED;
  close(file);
  return sealed;
}

void closures_destroy(struct closures *closures) {
  if (closures->slots)
    munmap(closures->slots, size_of(closures->capacity));
  live -= (long)closures->count;
  *closures = (struct closures){0};
}

long closure_live_count(void) { return live; }
