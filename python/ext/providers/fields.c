// Converting between an answer's C struct and a dict of its fields, by the
// layout that the library gives. The dict has C's names, and a tuple for an
// array; a field that it leaves out is zero.

#include "providers/providers.h"

#include "interfaces/item_size.h"

static void *raise_unsupported(const OpfxField *field) {
  return PyErr_Format(PyExc_SystemError, "cannot convert the field '%s'",
                      field->name);
}

//===----------------------------------------------------------------------===//
// From Python
//===----------------------------------------------------------------------===//

struct filling {
  MlirContext context;
  /// A list that keeps the memory.
  PyObject *keeper;
};

static void *allocate_zeroed(const struct filling *filling, size_t size) {
  PyObject *bytes = PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)size);
  return list_take(filling->keeper, bytes)
             ? memset(PyByteArray_AsString(bytes), 0, size)
             : NULL;
}

static bool fill_struct(const struct filling *filling, const OpfxLayout *layout,
                        PyObject *dict, char *to);

static bool fill_item(const struct filling *filling, const OpfxField *field,
                      PyObject *value, void *to) {
  switch (field->kind) {
  case OpfxFieldKindBool:
    *(bool *)to = PyObject_IsTrue(value) > 0;
    return !PyErr_Occurred();
  case OpfxFieldKindInt32:
    return PyArg_Parse(value, "i", to);
  case OpfxFieldKindInt64:
    *(int64_t *)to = PyLong_AsLongLong(value);
    return !PyErr_Occurred();
  case OpfxFieldKindStringRef:
    return as_string(value, to);
  case OpfxFieldKindAttribute:
    return value == Py_None ||
           uniqued_in_context(filling->context, &attribute_family, value, to);
  case OpfxFieldKindType:
    return value == Py_None ||
           uniqued_in_context(filling->context, &type_family, value, to);
  case OpfxFieldKindResource:
    return as_resource(value, to);
  case OpfxFieldKindStruct:
    return fill_struct(filling, field->layout, value, to);
  default:
    return raise_unsupported(field);
  }
}

static bool fill_field(const struct filling *filling, const OpfxField *field,
                       PyObject *value, char *to) {
  if (!field->isArray)
    return fill_item(filling, field, value, to + field->offset);
  Py_ssize_t count = PyTuple_Size(value);
  size_t size = item_size(field);
  char *items = count < 0 ? NULL : allocate_zeroed(filling, count * size);
  bool ok = items != NULL;
  for (Py_ssize_t i = 0; ok && i < count; i++)
    ok = fill_item(filling, field, PyTuple_GetItem(value, i), items + i * size);
  *(char **)(to + field->offset) = items;
  *(intptr_t *)(to + field->countOffset) = count;
  return ok;
}

static const OpfxField *find_field(const OpfxLayout *layout, PyObject *name) {
  for (intptr_t i = 0; PyUnicode_Check(name) && i < layout->numFields; i++)
    if (!PyUnicode_CompareWithASCIIString(name, layout->fields[i].name))
      return &layout->fields[i];
  PyErr_Format(PyExc_SystemError, "%s has no field %R", layout->name, name);
  return NULL;
}

static bool fill_struct(const struct filling *filling, const OpfxLayout *layout,
                        PyObject *dict, char *to) {
  if (!PyDict_Check(dict))
    return raise_expected("a dict of fields", dict);
  PyObject *name, *value;
  for (Py_ssize_t next = 0; PyDict_Next(dict, &next, &name, &value);) {
    const OpfxField *field = find_field(layout, name);
    if (!field || !fill_field(filling, field, value, to))
      return false;
  }
  return true;
}

bool report_fields(const OpfxLayout *layout, PyObject *dict, MlirOperation op,
                   OpfxAnswerCallback callback, void *user) {
  struct filling filling = {mlirOperationGetContext(op), PyList_New(0)};
  void *part = filling.keeper ? allocate_zeroed(&filling, layout->size) : NULL;
  bool ok = part && fill_struct(&filling, layout, dict, part);
  if (ok) {
    *(size_t *)part = layout->size;
    callback(part, user);
  }
  Py_XDECREF(filling.keeper);
  return ok;
}

//===----------------------------------------------------------------------===//
// To Python
//===----------------------------------------------------------------------===//

static PyObject *wrap_item(Context *context, const OpfxField *field,
                           const void *from) {
  switch (field->kind) {
  case OpfxFieldKindBool:
    return PyBool_FromLong(*(const bool *)from);
  case OpfxFieldKindInt32:
    return PyLong_FromLong(*(const int32_t *)from);
  case OpfxFieldKindInt64:
    return PyLong_FromLongLong(*(const int64_t *)from);
  case OpfxFieldKindStringRef:
    return str_new(*(const MlirStringRef *)from);
  case OpfxFieldKindAttribute:
    return wrap_attribute(context, *(const MlirAttribute *)from);
  case OpfxFieldKindType:
    return wrap_type(context, *(const MlirType *)from);
  case OpfxFieldKindResource:
    return wrap_resource(*(const MlirSideEffectResource *)from);
  case OpfxFieldKindStruct:
    return wrap_fields(context, field->layout, from);
  default:
    return raise_unsupported(field);
  }
}

static PyObject *wrap_field(Context *context, const OpfxField *field,
                            const char *from) {
  if (!field->isArray)
    return wrap_item(context, field, from + field->offset);
  const char *items = *(const char *const *)(from + field->offset);
  intptr_t count = *(const intptr_t *)(from + field->countOffset);
  PyObject *tuple = PyTuple_New(count);
  for (intptr_t i = 0; tuple && i < count; i++) {
    PyObject *item = wrap_item(context, field, items + i * item_size(field));
    if (!item || PyTuple_SetItem(tuple, i, item))
      Py_CLEAR(tuple);
  }
  return tuple;
}

PyObject *wrap_fields(Context *context, const OpfxLayout *layout,
                      const void *part) {
  PyObject *dict = PyDict_New();
  for (intptr_t i = 0; dict && i < layout->numFields; i++) {
    PyObject *value = wrap_field(context, &layout->fields[i], part);
    if (!value || PyDict_SetItemString(dict, layout->fields[i].name, value))
      Py_CLEAR(dict);
    Py_XDECREF(value);
  }
  return dict;
}
