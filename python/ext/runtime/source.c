// Source text and places in it, for opfx/_diagnostics.py and opfx/_sources.py.

#include "ir/ir.h"

PyObject *wrap_place(const OpfxPlace *place) {
  return Py_BuildValue("(Nnn)", str_new(place->file), place->line,
                       place->column);
}

static void take_place(const OpfxPlace *place, void *user) {
  PyObject **list = (PyObject **)user;
  if (*list && !list_take(*list, wrap_place(place)))
    Py_CLEAR(*list);
}

static PyObject *location_places(PyObject *Py_UNUSED(module),
                                 PyObject *object) {
  Uniqued *location = uniqued_from(&location_family, object);
  PyObject *list = location ? PyList_New(0) : NULL;
  if (list)
    opfxLocationWalkPlaces((MlirLocation){location->ptr}, take_place,
                           (void *)&list);
  Py_XDECREF((PyObject *)location);
  return list;
}

/// Replaces the bytes in `*user` by their text, with no copy if that is all of
/// them.
static void take_decoded(MlirStringRef text, void *user) {
  PyObject **bytes = (PyObject **)user, *old = *bytes;
  if (text.data == PyBytes_AsString(old))
    return;
  *bytes = PyBytes_FromStringAndSize(text.data, (Py_ssize_t)text.length);
  Py_DECREF(old);
}

/// What cannot be decoded stays as it is, for the parser to say why.
static PyObject *decode_source(PyObject *Py_UNUSED(module), PyObject *bytes) {
  MlirStringRef contents;
  if (!as_bytes(bytes, &contents))
    return NULL;
  Py_INCREF(bytes);
  (void)opfxSourceDecode(contents, take_decoded, (void *)&bytes);
  return bytes;
}

static PyObject *source_excerpt(PyObject *Py_UNUSED(module), PyObject *args) {
  MlirStringRef line;
  Py_ssize_t column;
  if (!PyArg_ParseTuple(args, "O&n", as_bytes, &line, &column))
    return NULL;
  struct byte_buffer text = {0};
  opfxSourcePrintExcerpt(line, column, buffer_add, &text);
  return buffer_to_str(&text);
}

bool source_init(PyObject *module) {
  static PyMethodDef functions[] = {
      {"places", location_places, METH_O, NULL},
      {"decode", decode_source, METH_O, NULL},
      {"excerpt", source_excerpt, METH_VARARGS, NULL},
      {0},
  };
  return !PyModule_AddFunctions(module, functions);
}
