// Python objects as the C values of a run-time interface, and back.

#include "providers/providers.h"

#include <math.h>

size_t c_type_size(OpfxCType type) {
  switch (type) {
  case OpfxCTypeVoid:
    return 0;
  case OpfxCTypeBool:
    return sizeof(bool);
  case OpfxCTypeInt32:
  case OpfxCTypeUInt32:
  case OpfxCTypeFloat:
    return 4;
  case OpfxCTypeInt64:
  case OpfxCTypeUInt64:
  case OpfxCTypeDouble:
    return 8;
  case OpfxCTypeStringRef:
    return sizeof(MlirStringRef);
  default:
    return sizeof(void *);
  }
}

static bool raise_unfit(PyObject *object, const char *what) {
  PyErr_Clear();
  PyObject *text = PyObject_Repr(object); // A huge int has none.
  PyErr_Clear();
  PyErr_Format(PyExc_OverflowError, "%V does not fit in %s", text, "the number",
               what);
  Py_XDECREF(text);
  return false;
}

static bool integer_from(OpfxCType type, PyObject *object,
                         union native_value *out) {
  if (!PyIndex_Check(object))
    return raise_expected("an int", object) != NULL;
  PyObject *number = PyNumber_Index(object);
  if (!number)
    return false;
  bool is_signed = type == OpfxCTypeInt32 || type == OpfxCTypeInt64;
  int64_t i = is_signed ? PyLong_AsLongLong(number) : 0;
  uint64_t u = is_signed ? 0 : PyLong_AsUnsignedLongLong(number);
  Py_DECREF(number);
  bool fits = !PyErr_Occurred();
  switch (type) {
  case OpfxCTypeInt32:
    out->i32 = (int32_t)i;
    return (fits && out->i32 == i) || raise_unfit(object, "int32_t");
  case OpfxCTypeUInt32:
    out->u32 = (uint32_t)u;
    return (fits && out->u32 == u) || raise_unfit(object, "uint32_t");
  case OpfxCTypeInt64:
    out->i64 = i;
    return fits || raise_unfit(object, "int64_t");
  case OpfxCTypeUInt64:
    out->u64 = u;
    return fits || raise_unfit(object, "uint64_t");
  default:
    out->pointer = (void *)(uintptr_t)u;
    return (fits && (uintptr_t)u == u) || raise_unfit(object, "a pointer");
  }
}

/// A float is rounded, unless that would make it zero or infinite. An int must
/// be exact.
static bool real_from(OpfxCType type, PyObject *object,
                      union native_value *out) {
  const char *name = type == OpfxCTypeFloat ? "float" : "double";
  double given = PyFloat_AsDouble(object), kept = given;
  if (given == -1 && PyErr_Occurred())
    return PyErr_ExceptionMatches(PyExc_OverflowError) &&
           raise_unfit(object, name);
  if (type == OpfxCTypeFloat)
    kept = out->f32 = (float)given;
  else
    out->f64 = given;
  if (!isinf(kept) != !isinf(given) || (kept == 0) != (given == 0))
    return raise_unfit(object, name);
  if (!PyLong_Check(object))
    return true;
  PyObject *back = PyFloat_FromDouble(kept);
  int exact = back ? PyObject_RichCompareBool(back, object, Py_EQ) : -1;
  Py_XDECREF(back);
  return exact > 0 || (!exact && raise_unfit(object, name));
}

static PyObject *string_from(PyObject *object, union native_value *out) {
  if (!PyUnicode_Check(object))
    return raise_expected("a str", object);
  PyObject *bytes =
      PyUnicode_AsEncodedString(object, "utf-8", "surrogateescape");
  if (bytes && !as_bytes(bytes, &out->string))
    Py_CLEAR(bytes);
  return bytes;
}

static PyObject *handle_from(OpfxCType type, PyObject *object, Context *context,
                             union native_value *out) {
  PyObject *owner;
  const Context *home;
  if (is_ir_type(type)) {
    View *view =
        type == OpfxCTypeValue ? value_from(object) : operation_from(object);
    if (!view || !view_check_real(view, "an argument of a method")) {
      Py_XDECREF((PyObject *)view);
      return NULL;
    }
    owner = (PyObject *)view;
    home = view->lease->context;
    out->pointer = view->ptr;
  } else {
    Uniqued *uniqued = uniqued_from(
        type == OpfxCTypeType ? &type_family : &attribute_family, object);
    if (!uniqued)
      return NULL;
    owner = (PyObject *)uniqued;
    home = uniqued->context;
    out->pointer = (void *)uniqued->ptr;
  }
  if (home == context)
    return owner;
  Py_DECREF(owner);
  PyErr_SetString(PyExc_ValueError,
                  context ? "it belongs to another context than the op"
                          : "it must be None, since an interface outlives "
                            "every context");
  return NULL;
}

PyObject *c_value_from(OpfxCType type, PyObject *object, Context *context,
                       union native_value *out) {
  *out = (union native_value){.string = {NULL, 0}};
  bool ok;
  switch (type) {
  case OpfxCTypeVoid:
    ok = object == Py_None || raise_expected("None", object);
    break;
  case OpfxCTypeBool:
    out->boolean = object == Py_True;
    ok = PyBool_Check(object) || raise_expected("a bool", object);
    break;
  case OpfxCTypeInt32:
  case OpfxCTypeUInt32:
  case OpfxCTypeInt64:
  case OpfxCTypeUInt64:
  case OpfxCTypePointer:
    ok = integer_from(type, object, out);
    break;
  case OpfxCTypeFloat:
  case OpfxCTypeDouble:
    ok = real_from(type, object, out);
    break;
  case OpfxCTypeStringRef:
    return string_from(object, out);
  default:
    if (object != Py_None)
      return handle_from(type, object, context, out);
    ok = true;
  }
  return ok ? Py_NewRef(Py_None) : NULL;
}

/// Reads no more than a value of that type holds.
static union native_value load_value(OpfxCType type, const void *value) {
  union native_value copy = {.string = {NULL, 0}};
  memcpy(&copy, value, c_type_size(type));
  return copy;
}

PyObject *c_value_wrap(OpfxCType type, const void *value, Lease *lease) {
  union native_value v = load_value(type, value);
  switch (type) {
  case OpfxCTypeVoid:
    break;
  case OpfxCTypeBool:
    return PyBool_FromLong(*(const uint8_t *)value);
  case OpfxCTypeInt32:
    return PyLong_FromLong(v.i32);
  case OpfxCTypeUInt32:
    return PyLong_FromUnsignedLong(v.u32);
  case OpfxCTypeInt64:
    return PyLong_FromLongLong(v.i64);
  case OpfxCTypeUInt64:
    return PyLong_FromUnsignedLongLong(v.u64);
  case OpfxCTypeFloat:
    return PyFloat_FromDouble(v.f32);
  case OpfxCTypeDouble:
    return PyFloat_FromDouble(v.f64);
  case OpfxCTypePointer:
    return PyLong_FromVoidPtr(v.pointer);
  case OpfxCTypeStringRef:
    if (!v.string.data && v.string.length)
      return PyErr_Format(PyExc_ValueError,
                          "a string has a length but no data");
    return str_new(v.string);
  case OpfxCTypeOperation:
    return wrap_operation(lease, (MlirOperation){v.pointer});
  case OpfxCTypeValue:
    return wrap_value(lease, (MlirValue){v.pointer});
  case OpfxCTypeType:
    return wrap_type(lease->context, (MlirType){v.pointer});
  case OpfxCTypeAttribute:
    return wrap_attribute(lease->context, (MlirAttribute){v.pointer});
  }
  Py_RETURN_NONE;
}

void *c_value_root(OpfxCType type, const void *value) {
  void *handle = is_ir_type(type) ? load_value(type, value).pointer : NULL;
  MlirOperation op = {handle}, root = {NULL};
  if (handle && type == OpfxCTypeValue)
    op = value_parent((MlirValue){handle});
  for (; op.ptr; op = mlirOperationGetParentOperation(op))
    root = op;
  return root.ptr;
}
