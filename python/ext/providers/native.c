// Native functions as methods. opfx/_native.py finds and checks the addresses.

#include "providers/providers.h"

#include <dlfcn.h>

bool native_function(PyObject *native, void (**function)(void)) {
  PyObject *number = PyTuple_GetItem(native, 0);
  void *address = number ? PyLong_AsVoidPtr(number) : NULL;
  if (PyErr_Occurred())
    return false;
  // cffi closes a library with its last Python reference, which a function
  // from it is not; a bare address holds nothing at all.
  Dl_info info;
  if (dladdr(address, &info) && info.dli_fname) {
    void *library =
        dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    if (library)
      dlclose(library);
  }
  memcpy((void *)function, (void *)&address, sizeof address);
  return true;
}
