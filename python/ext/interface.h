// Interfaces defined at run time. opfx/interface.py is the front.

#ifndef OPFX_PYTHON_INTERFACE_H
#define OPFX_PYTHON_INTERFACE_H

#include "provider.h"

#include "mlir-c/Opfx/Dynamic.h"

/// The limit of OpfxMethodSignature.
enum { MOST_PARAMETERS = 32 };

/// A value of any OpfxCType.
union native_value {
  bool boolean;
  int32_t i32;
  uint32_t u32;
  int64_t i64;
  uint64_t u64;
  float f32;
  double f64;
  /// Also any handle.
  void *pointer;
  MlirStringRef string;
};

size_t c_type_size(OpfxCType type);

static inline bool is_ir_type(OpfxCType type) {
  return type == OpfxCTypeOperation || type == OpfxCTypeValue;
}

/// Converts `object`, or raises if it does not fit. A handle must be of
/// `context`. Returns what keeps `*out` alive, which for an op or a value that
/// is not None is its View.
PyObject *c_value_from(OpfxCType type, PyObject *object, Context *context,
                       union native_value *out);

/// `value` points to one of `type`. An op or a value is in the IR of `lease`.
PyObject *c_value_wrap(OpfxCType type, const void *value, Lease *lease);

/// The outermost op around the op or value that `value` points to. Null for a
/// null handle, or any other type.
void *c_value_root(OpfxCType type, const void *value);

#endif
