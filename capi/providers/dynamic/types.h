// The C types that cross a run-time interface, and how libffi passes them.

#ifndef OPFX_PROVIDERS_DYNAMIC_TYPES_H
#define OPFX_PROVIDERS_DYNAMIC_TYPES_H

#include "mlir-c/Opfx/Dynamic.h"

#include <ffi.h>

/// Room for a value of any type, at the start. Also fits libffi's results.
union c_value {
  bool boolean;
  uint32_t word;
  const void *pointer;
  MlirStringRef string;
  double real;
  ffi_arg widened;
};

struct c_type {
  const char *name;
  size_t size;
  ffi_type *ffi;
  bool is_handle;
};

/// Null if `type` is no OpfxCType.
const struct c_type *c_type_of(OpfxCType type);

/// Turns a result of ffi_call into a value of its type: libffi passes an
/// integer that is narrower than a register as a whole ffi_arg.
void c_value_narrow(OpfxCType type, union c_value *value);

/// Stores `value` where a libffi closure must leave its result.
void c_value_return(OpfxCType type, union c_value value, void *slot);

#endif
