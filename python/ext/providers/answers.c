// The methods of the built-in interfaces, answered by Python. Upstream's two
// have shapes of their own; one method serves all the others.

#include "providers/providers.h"

static bool raise_not_effects(PyObject *answer) {
  raise_expected("get_effects to return an iterable of MemoryEffectInstance "
                 "([] for no effects) or opfx.UNKNOWN",
                 answer);
  return false;
}

static bool read_effect(PyObject *item, MlirOperation op,
                        struct answer_sink sink) {
  bool ok = true;
  if (item == unknown_answer && sink.unknown)
    *sink.unknown = true;
  else if (item == unknown_answer)
    opfxAnswerUnknown();
  else
    ok = report_effect(
        item, op, (MlirMemoryEffectInstancesCallback)sink.callback, sink.data);
  return ok;
}

static bool read_effects(PyObject *answer, View *view,
                         struct answer_sink sink) {
  MlirOperation op = view_op(view);
  if (PyList_CheckExact(answer)) {
    for (Py_ssize_t i = 0; i < PyList_Size(answer); i++)
      if (!read_effect(PyList_GetItem(answer, i), op, sink))
        return false;
    return true;
  }
  // An empty one of these would pass for "no effects".
  if (PyUnicode_Check(answer) || PyBytes_Check(answer) ||
      PyByteArray_Check(answer) || PyDict_Check(answer))
    return raise_not_effects(answer);
  if (!PyType_GetSlot(Py_TYPE(answer), Py_tp_iter) && !PySequence_Check(answer))
    return raise_not_effects(answer);
  PyObject *iterator = PyObject_GetIter(answer), *item;
  bool ok = iterator != NULL;
  while (ok && (item = PyIter_Next(iterator))) {
    ok = read_effect(item, op, sink);
    Py_DECREF(item);
  }
  Py_XDECREF(iterator);
  return ok && !PyErr_Occurred();
}

static bool read_speculatability(PyObject *answer, View *Py_UNUSED(op),
                                 struct answer_sink sink) {
  static PyObject *enumeration;
  if (!enumeration && !(enumeration = call_python("opfx._interfaces.upstream",
                                                  "speculatability", "()")))
    return false;
  if ((PyObject *)Py_TYPE(answer) != enumeration) {
    raise_expected(
        "get_speculatability to return a Speculatability or opfx.UNKNOWN",
        answer);
    return false;
  }
  *(MlirSpeculatability *)sink.data =
      (MlirSpeculatability)PyLong_AsLong(answer);
  return true;
}

static bool read_parts(PyObject *answer, View *op, struct answer_sink sink) {
  PyObject *parts =
      PyObject_CallFunctionObjArgs(sink.builtin->encode, answer, op, NULL);
  Py_ssize_t count = parts ? PyTuple_Size(parts) : -1;
  bool ok = count >= 0;
  for (Py_ssize_t i = 0; ok && i < count; i++)
    ok = report_fields(sink.builtin->layout, PyTuple_GetItem(parts, i),
                       view_op(op), (OpfxAnswerCallback)sink.callback,
                       sink.data);
  Py_XDECREF(parts);
  return ok;
}

static MlirSpeculatability get_speculatability(MlirOperation op,
                                               void *provider) {
  MlirSpeculatability result = MlirSpeculatabilityNotSpeculatable;
  provider_ask(provider, op, read_speculatability,
               (struct answer_sink){NULL, &result});
  return result;
}

static void get_effects(MlirOperation op,
                        MlirMemoryEffectInstancesCallback callback, void *data,
                        void *provider) {
  provider_ask(provider, op, read_effects,
               (struct answer_sink){(void (*)(void))callback, data});
}

static void get_parts(MlirOperation op, OpfxAnswerCallback callback, void *data,
                      void *provider) {
  provider_ask(provider, op, read_parts,
               (struct answer_sink){
                   (void (*)(void))callback, data,
                   .builtin = ((struct python_provider *)provider)->builtin});
}

static const char capsule_name[] = "opfx.builtin_interface";

int as_builtin(PyObject *capsule, void *builtin) {
  return (*(void **)builtin = PyCapsule_GetPointer(capsule, capsule_name)) !=
         NULL;
}

bool is_builtin(PyObject *object) {
  return PyCapsule_IsValid(object, capsule_name);
}

/// The result lasts as long as the process, as the interface does.
static PyObject *builtin_interface(PyObject *Py_UNUSED(module),
                                   PyObject *args) {
  const char *name;
  PyObject *encode;
  if (!PyArg_ParseTuple(args, "sO:builtin_interface", &name, &encode))
    return NULL;
  OpfxInterface interface;
  for (intptr_t i = 0; (interface = opfxInterfaceGetBuiltin(i)).ptr; i++)
    if (mlirStringRefEqual(opfxInterfaceGetName(interface),
                           mlirStringRefCreateFromCString(name)))
      break;
  if (!interface.ptr)
    return PyErr_Format(PyExc_ValueError, "'%s' is no built-in interface",
                        name);
  struct builtin *self = malloc(sizeof *self);
  if (!self)
    return PyErr_NoMemory();
  *self =
      (struct builtin){interface, (void (*)(void))get_parts, read_parts,
                       opfxInterfaceGetLayout(interface), Py_NewRef(encode)};
  if (interface.ptr == opfxMemoryEffectsInterfaceGet().ptr) {
    self->method = (void (*)(void))get_effects;
    self->read = read_effects;
  } else if (interface.ptr == opfxSpeculatabilityInterfaceGet().ptr) {
    self->method = (void (*)(void))get_speculatability;
    self->read = read_speculatability;
  }
  return PyCapsule_New(self, capsule_name, NULL);
}

static PyObject *builtin_interface_names(PyObject *Py_UNUSED(module),
                                         PyObject *Py_UNUSED(unused)) {
  PyObject *names = PyList_New(0);
  OpfxInterface interface;
  for (intptr_t i = 0; names && (interface = opfxInterfaceGetBuiltin(i)).ptr;
       i++)
    if (!list_take(names, str_new(opfxInterfaceGetName(interface))))
      Py_CLEAR(names);
  return names;
}

bool answers_init(PyObject *module) {
  static PyMethodDef functions[] = {
      {"builtin_interface", builtin_interface, METH_VARARGS, NULL},
      {"builtin_interface_names", builtin_interface_names, METH_NOARGS, NULL},
      {0},
  };
  return !PyModule_AddFunctions(module, functions);
}
