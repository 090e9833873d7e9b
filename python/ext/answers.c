// The methods of the built-in interfaces, answered by Python.
//
// opfx/_answers.py checks answers about access, aliasing and synchronisation,
// and makes plain tuples of them.

#include "provider.h"

#include "mlir-c/Opfx/Access.h"
#include "mlir-c/Opfx/Aliasing.h"
#include "mlir-c/Opfx/Sync.h"

static bool raise_not_effects(PyObject *answer) {
  raise_expected("get_effects to return an iterable of MemoryEffectInstance "
                 "([] for no effects) or opfx.UNKNOWN",
                 answer);
  return false;
}

static bool read_effect(PyObject *item, MlirOperation op, struct reply reply) {
  bool ok = true;
  if (item == unknown_answer && reply.unknown)
    *reply.unknown = true;
  else if (item == unknown_answer)
    opfxAnswerUnknown();
  else
    ok = report_effect(item, op,
                       (MlirMemoryEffectInstancesCallback)reply.callback,
                       reply.data);
  return ok;
}

static bool read_effects(PyObject *answer, View *view, struct reply reply) {
  MlirOperation op = view_op(view);
  if (PyList_CheckExact(answer)) {
    for (Py_ssize_t i = 0; i < PyList_Size(answer); i++)
      if (!read_effect(PyList_GetItem(answer, i), op, reply))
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
    ok = read_effect(item, op, reply);
    Py_DECREF(item);
  }
  Py_XDECREF(iterator);
  return ok && !PyErr_Occurred();
}

static bool read_speculatability(PyObject *answer, View *Py_UNUSED(op),
                                 struct reply reply) {
  static PyObject *enumeration;
  if (!enumeration &&
      !(enumeration = call_python("opfx._answers", "speculatability", "()")))
    return false;
  if ((PyObject *)Py_TYPE(answer) != enumeration) {
    raise_expected(
        "get_speculatability to return a Speculatability or opfx.UNKNOWN",
        answer);
    return false;
  }
  *(MlirSpeculatability *)reply.data =
      (MlirSpeculatability)PyLong_AsLong(answer);
  return true;
}

static bool report_access(PyObject *answer, MlirOperation Py_UNUSED(op),
                          struct reply reply) {
  if (answer == Py_None)
    return true;
  OpfxAccess access = {.size = sizeof access, .kind = OpfxAccessKindLoad};
  int kind;
  Py_ssize_t memory, value;
  PyObject *indices, *ignored;
  if (!PyArg_ParseTuple(answer, "innO!O!O&", &kind, &memory, &value,
                        &PyTuple_Type, &indices, &PyTuple_Type, &ignored,
                        as_resource, &access.resource))
    return false;
  access.kind = (OpfxAccessKind)kind;
  access.memory = memory;
  access.value = value;
  access.numIndices = PyTuple_Size(indices);
  access.numIgnoredAttributes = PyTuple_Size(ignored);
  intptr_t *positions = PyMem_Calloc(access.numIndices, sizeof *positions);
  MlirStringRef *names =
      PyMem_Calloc(access.numIgnoredAttributes, sizeof *names);
  bool ok = positions && names;
  if (!ok)
    PyErr_NoMemory();
  for (intptr_t i = 0; ok && i < access.numIndices; i++) {
    positions[i] = PyLong_AsSsize_t(PyTuple_GetItem(indices, i));
    ok = !PyErr_Occurred();
  }
  for (intptr_t i = 0; ok && i < access.numIgnoredAttributes; i++)
    ok = as_string(PyTuple_GetItem(ignored, i), &names[i]);
  access.indices = positions;
  access.ignoredAttributes = names;
  if (ok)
    ((OpfxAccessCallback)reply.callback)(&access, reply.data);
  PyMem_Free(positions);
  PyMem_Free(names);
  return ok;
}

static bool report_aliases(PyObject *answer, MlirOperation op,
                           struct reply reply) {
  for (Py_ssize_t i = 0; i < PyTuple_Size(answer); i++) {
    int kind;
    Py_ssize_t result, operand;
    PyObject *symbol;
    if (!PyArg_ParseTuple(PyTuple_GetItem(answer, i), "innO", &kind, &result,
                          &operand, &symbol))
      return false;
    OpfxAlias alias = {sizeof alias, (OpfxAliasKind)kind, result, operand,
                       (MlirAttribute){NULL}};
    if (symbol != Py_None && !attribute_for(op, symbol, &alias.symbol))
      return false;
    ((OpfxAliasCallback)reply.callback)(&alias, reply.data);
  }
  return !PyErr_Occurred();
}

static bool report_sync(PyObject *answer, MlirOperation Py_UNUSED(op),
                        struct reply reply) {
  if (answer == Py_None)
    return true;
  int least, most, barrier, convergent;
  if (!PyArg_ParseTuple(answer, "iipp", &least, &most, &barrier, &convergent))
    return false;
  OpfxSync sync = {sizeof sync, (OpfxSyncScope)least, (OpfxSyncScope)most,
                   barrier, convergent};
  ((OpfxSyncCallback)reply.callback)(&sync, reply.data);
  return true;
}

#define ENCODING_READER(name)                                                  \
  static bool read_##name(PyObject *answer, View *op, struct reply reply) {    \
    PyObject *plain =                                                          \
        call_python("opfx._answers", "encode_" #name, "(OO)", answer, op);     \
    bool ok = plain && report_##name(plain, view_op(op), reply);               \
    Py_XDECREF(plain);                                                         \
    return ok;                                                                 \
  }

ENCODING_READER(access)
ENCODING_READER(aliases)
ENCODING_READER(sync)

static MlirSpeculatability get_speculatability(MlirOperation op,
                                               void *provider) {
  MlirSpeculatability result = MlirSpeculatabilityNotSpeculatable;
  provider_ask(provider, op, read_speculatability,
               (struct reply){NULL, &result});
  return result;
}

#define REPORTING_METHOD(name, Callback, read)                                 \
  static void name(MlirOperation op, Callback callback, void *data,            \
                   void *provider) {                                           \
    provider_ask(provider, op, read,                                           \
                 (struct reply){(void (*)(void))callback, data});              \
  }

REPORTING_METHOD(get_effects, MlirMemoryEffectInstancesCallback, read_effects)
REPORTING_METHOD(get_access, OpfxAccessCallback, read_access)
REPORTING_METHOD(get_aliases, OpfxAliasCallback, read_aliases)
REPORTING_METHOD(get_sync, OpfxSyncCallback, read_sync)

static const struct builtin builtins[] = {
    {"effects", opfxMemoryEffectsInterfaceGet, (void (*)(void))get_effects,
     read_effects},
    {"speculatability", opfxSpeculatabilityInterfaceGet,
     (void (*)(void))get_speculatability, read_speculatability},
    {"access", opfxAccessInterfaceGet, (void (*)(void))get_access, read_access},
    {"aliasing", opfxAliasingInterfaceGet, (void (*)(void))get_aliases,
     read_aliases},
    {"sync", opfxSyncInterfaceGet, (void (*)(void))get_sync, read_sync},
};

int as_builtin(PyObject *name, void *builtin) {
  for (size_t i = 0; PyUnicode_Check(name) && i < COUNT_OF(builtins); i++) {
    if (!PyUnicode_CompareWithASCIIString(name, builtins[i].name)) {
      *(const struct builtin **)builtin = &builtins[i];
      return 1;
    }
  }
  PyErr_Format(PyExc_ValueError, "%R is no built-in interface", name);
  return 0;
}
