// Small helpers for making and reading Python objects.

#include "runtime/runtime.h"

#include "mlir-c/Opfx/IR.h"

PyTypeObject *add_class(PyObject *module, const char *name, size_t size,
                        unsigned flags, PyType_Slot *slots,
                        PyTypeObject *base) {
  flags |= Py_TPFLAGS_DISALLOW_INSTANTIATION;
  for (const PyType_Slot *slot = slots; slot->slot; slot++)
    if (slot->slot == Py_tp_new)
      flags &= ~Py_TPFLAGS_DISALLOW_INSTANTIATION;
  PyType_Spec spec = {name, (int)size, 0, flags, slots};
  PyObject *type = PyType_FromSpecWithBases(&spec, (PyObject *)base);
  if (type && PyModule_AddObjectRef(module, strrchr(name, '.') + 1, type) < 0)
    Py_CLEAR(type);
  return (PyTypeObject *)type;
}

PyObject *call_python(const char *module, const char *function,
                      const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  PyObject *tuple = Py_VaBuildValue(format, arguments);
  va_end(arguments);
  PyObject *imported = tuple ? PyImport_ImportModule(module) : NULL;
  PyObject *name = imported ? PyUnicode_InternFromString(function) : NULL;
  PyObject *callable = name ? PyObject_GetAttr(imported, name) : NULL;
  PyObject *result = callable ? PyObject_CallObject(callable, tuple) : NULL;
  Py_XDECREF(callable);
  Py_XDECREF(name);
  Py_XDECREF(imported);
  Py_XDECREF(tuple);
  return result;
}

void *raise_expected(const char *wanted, PyObject *got) {
  PyObject *name =
      got == Py_None ? PyObject_Repr(got) : PyType_GetName(Py_TYPE(got));
  if (name)
    PyErr_Format(PyExc_TypeError, "expected %s, got %U", wanted, name);
  Py_XDECREF(name);
  return NULL;
}

PyObject *str_new(MlirStringRef text) {
  return PyUnicode_DecodeUTF8(STR_ARG(text), "surrogateescape");
}

int as_string(PyObject *str, void *string) {
  if (!PyUnicode_Check(str))
    return raise_expected("a str", str) != NULL;
  Py_ssize_t length = 0;
  const char *data = PyUnicode_AsUTF8AndSize(str, &length);
  *(MlirStringRef *)string = mlirStringRefCreate(data, (size_t)length);
  return data != NULL;
}

int as_bytes(PyObject *bytes, void *string) {
  char *data;
  Py_ssize_t length;
  if (PyBytes_AsStringAndSize(bytes, &data, &length) < 0)
    return 0;
  *(MlirStringRef *)string = mlirStringRefCreate(data, (size_t)length);
  return 1;
}

MlirStringRef *strings_from(PyObject *tuple) {
  Py_ssize_t count = PyTuple_Size(tuple);
  if (count < 0)
    return NULL;
  MlirStringRef *strings = PyMem_Calloc((size_t)count + 1, sizeof *strings);
  if (!strings)
    return (MlirStringRef *)PyErr_NoMemory();
  for (Py_ssize_t i = 0; i < count; i++)
    if (!as_string(PyTuple_GetItem(tuple, i), &strings[i])) {
      PyMem_Free(strings);
      return NULL;
    }
  return strings;
}

bool check_nesting(MlirStringRef text) {
  bool too_deep = opfxTextNestsTooDeep(text);
  if (too_deep)
    PyErr_SetString(PyExc_ValueError, "nested more than 1000 deep");
  return !too_deep;
}

PyObject *comparison_result(bool equal, int comparison) {
  if (comparison != Py_EQ && comparison != Py_NE)
    return Py_NewRef(Py_NotImplemented);
  return PyBool_FromLong(equal == (comparison == Py_EQ));
}

Py_hash_t hash_address(const void *address) {
  return (Py_hash_t)((uintptr_t)address >> 3);
}

bool list_take(PyObject *list, PyObject *item) {
  bool added = item && PyList_Append(list, item) == 0;
  Py_XDECREF(item);
  return added;
}

PyObject *list_of(PyObject *self, Py_ssize_t count, ssizeargfunc get) {
  PyObject *list = count < 0 ? NULL : PyList_New(0);
  for (Py_ssize_t i = 0; list && i < count; i++)
    if (!list_take(list, get(self, i)))
      Py_CLEAR(list);
  return list;
}

PyObject *iterator_of(PyObject *list) {
  PyObject *iterator = list ? PyObject_GetIter(list) : NULL;
  Py_XDECREF(list);
  return iterator;
}

bool check_index(Py_ssize_t index, Py_ssize_t count) {
  if (index >= 0 && index < count)
    return true;
  PyErr_Format(PyExc_IndexError, "index out of range for %zd item%s", count,
               count == 1 ? "" : "s");
  return false;
}

void buffer_add(MlirStringRef more, void *user) {
  struct byte_buffer *buffer = user;
  if (buffer->failed || !more.length)
    return;
  if (more.length > buffer->capacity - buffer->length) {
    size_t capacity = 2 * buffer->capacity + more.length + 64;
    char *data = realloc(buffer->data, capacity);
    buffer->failed = !data;
    if (!data)
      return;
    buffer->data = data;
    buffer->capacity = capacity;
  }
  memcpy(buffer->data + buffer->length, more.data, more.length);
  buffer->length += more.length;
}

static PyObject *bytes_new(MlirStringRef bytes) {
  return PyBytes_FromStringAndSize(STR_ARG(bytes));
}

static PyObject *buffer_finish(struct byte_buffer *buffer,
                               PyObject *(*convert)(MlirStringRef)) {
  PyObject *result =
      buffer->failed
          ? PyErr_NoMemory()
          : convert(mlirStringRefCreate(buffer->data, buffer->length));
  free(buffer->data);
  *buffer = (struct byte_buffer){0};
  return result;
}

PyObject *buffer_to_str(struct byte_buffer *buffer) {
  return buffer_finish(buffer, str_new);
}

PyObject *buffer_to_bytes(struct byte_buffer *buffer) {
  return buffer_finish(buffer, bytes_new);
}
