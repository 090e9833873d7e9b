// opfx.ir.Location.

#include "ir/ir.h"

static void print_location(const void *ptr, struct byte_buffer *text) {
  mlirLocationPrint((MlirLocation){ptr}, buffer_add, text);
}

static PyObject *location_unknown(PyObject *Py_UNUSED(type), PyObject *args,
                                  PyObject *keywords) {
  static char *names[] = {"context", NULL};
  PyObject *argument = NULL;
  if (!PyArg_ParseTupleAndKeywords(args, keywords, "|O:unknown", names,
                                   &argument))
    return NULL;
  Context *context = context_from(argument);
  PyObject *location =
      context ? wrap_location(context, mlirLocationUnknownGet(context->handle))
              : NULL;
  Py_XDECREF((PyObject *)context);
  return location;
}

static PyObject *location_enter(PyObject *self, PyObject *Py_UNUSED(unused)) {
  return Py_NewRef(self);
}

static PyObject *location_exit(PyObject *Py_UNUSED(self),
                               PyObject *Py_UNUSED(args)) {
  Py_RETURN_NONE;
}

static PyMethodDef location_methods[] = {
    {"unknown", KEYWORDS(location_unknown) | METH_STATIC,
     "unknown(context=None)\n--\n\nThe location that is no place."},
    {"__enter__", location_enter, METH_NOARGS,
     "Does nothing, since opfx builds no IR. Scripts for upstream do this."},
    {"__exit__", location_exit, METH_VARARGS, NULL},
    {0},
};

struct class_family location_family = {
    .name = "opfx.ir.Location",
    .doc = "Where an op or a diagnostic comes from.",
    .kind = "Location",
    .print = print_location,
    .methods = location_methods,
    .properties = (PyGetSetDef[]){UNIQUED_PROPERTIES, {0}},
};

PyObject *wrap_location(Context *context, MlirLocation location) {
  return uniqued_new(&location_family, context, location.ptr);
}

bool location_init(PyObject *module) {
  return add_family(module, &location_family);
}
