// Changing and listing what a context knows. opfx/_registry.py is the front.

#include "providers/providers.h"

#include "mlir-c/Opfx/Declare.h"
#include "mlir-c/Opfx/IR.h"
#include "mlir-c/Opfx/Registry.h"
#include "mlir-c/Opfx/Run.h"

static PyObject *end_call_with_none(struct call *call, MlirLogicalResult result,
                                    const char *title) {
  return call_end(call, mlirLogicalResultIsSuccess(result), title)
             ? Py_NewRef(Py_None)
             : NULL;
}

static PyObject *declare(PyObject *Py_UNUSED(module), PyObject *args) {
  Context *context;
  MlirStringRef text, name;
  struct call call;
  if (!PyArg_ParseTuple(args, "O!O&O&", ContextType, &context, as_bytes, &text,
                        as_bytes, &name) ||
      !call_begin(&call, context, CALL_CONFIGURE))
    return NULL;
  call.has_own_excerpts = true;
  return end_call_with_none(&call, opfxDeclare(context->handle, text, name),
                            "Unable to apply declarations");
}

static PyObject *load_with(MlirLogicalResult (*load)(MlirContext,
                                                     MlirStringRef),
                           PyObject *args) {
  Context *context;
  MlirStringRef path;
  struct call call;
  if (!PyArg_ParseTuple(args, "O!O&", ContextType, &context, as_bytes, &path) ||
      !call_begin(&call, context, CALL_CONFIGURE))
    return NULL;
  call.has_own_excerpts = true;
  // A library may do anything, and a pipe may take its time.
  PyThreadState *state = PyEval_SaveThread();
  MlirLogicalResult result = load(context->handle, path);
  PyEval_RestoreThread(state);
  return end_call_with_none(&call, result, "Unable to load");
}

static PyObject *load(PyObject *Py_UNUSED(module), PyObject *args) {
  return load_with(opfxLoad, args);
}

static PyObject *load_dialect_plugin(PyObject *Py_UNUSED(module),
                                     PyObject *args) {
  return load_with(opfxLoadDialectPlugin, args);
}

static PyObject *load_irdl(PyObject *Py_UNUSED(module), PyObject *object) {
  View *op = operation_from(object);
  if (!op)
    return NULL;
  MlirModule definitions = mlirModuleFromOperation(view_op(op));
  PyObject *result = NULL;
  struct call call;
  if (!definitions.ptr) {
    raise_expected("a Module of IRDL", object);
  } else if (call_begin_on(&call, op, CALL_CONFIGURE)) {
    PyThreadState *state = PyEval_SaveThread();
    MlirLogicalResult loaded = opfxLoadIRDL(definitions);
    PyEval_RestoreThread(state);
    result = end_call_with_none(&call, loaded, "Unable to load IRDL");
  }
  Py_DECREF(op);
  return result;
}

static PyObject *set_traits(PyObject *Py_UNUSED(module), PyObject *args) {
  Context *context;
  MlirStringRef op_name;
  unsigned traits;
  struct call call;
  if (!PyArg_ParseTuple(args, "O!O&I", ContextType, &context, as_string,
                        &op_name, &traits) ||
      !call_begin(&call, context, CALL_CONFIGURE))
    return NULL;
  return end_call_with_none(&call,
                            opfxTraitsSet(context->handle, op_name, traits),
                            "Unable to set traits");
}

static PyObject *get_traits(PyObject *Py_UNUSED(module), PyObject *args) {
  Context *context;
  MlirStringRef op_name;
  struct call call;
  if (!PyArg_ParseTuple(args, "O!O&", ContextType, &context, as_string,
                        &op_name) ||
      !call_begin(&call, context, CALL_READ))
    return NULL;
  uint32_t traits = opfxTraitsGet(context->handle, op_name);
  return call_end(&call, true, NULL) ? PyLong_FromUnsignedLong(traits) : NULL;
}

static void add_provider(const OpfxProviderInfo *info, void *user) {
  PyObject **list = user;
  if (*list && !list_take(*list, Py_BuildValue(
                                     "(NNNN)", str_new(info->opName),
                                     str_new(opfxInterfaceGetName(info->iface)),
                                     str_new(info->source),
                                     PyBool_FromLong(info->overridesNative))))
    Py_CLEAR(*list);
}

static PyObject *providers(PyObject *Py_UNUSED(module), PyObject *args) {
  Context *context;
  struct call call;
  if (!PyArg_ParseTuple(args, "O!", ContextType, &context) ||
      !call_begin(&call, context, CALL_READ))
    return NULL;
  PyObject *list = PyList_New(0);
  opfxContextForEachProvider(context->handle, add_provider, (void *)&list);
  if (!call_end(&call, true, NULL))
    Py_CLEAR(list);
  return list;
}

static void add_statistic(MlirStringRef group, MlirStringRef name,
                          int64_t value, void *user) {
  PyObject **list = user;
  if (*list &&
      !list_take(*list, Py_BuildValue("(s#s#L)", STR_ARG(group), STR_ARG(name),
                                      (long long)value)))
    Py_CLEAR(*list);
}

static PyObject *statistics(PyObject *Py_UNUSED(module), PyObject *args) {
  Context *context;
  int reset;
  if (!PyArg_ParseTuple(args, "O!p", ContextType, &context, &reset))
    return NULL;
  PyObject *list = PyList_New(0);
  opfxContextForEachStatistic(context->handle, add_statistic, (void *)&list);
  if (list && reset)
    opfxContextResetStatistics(context->handle);
  return list;
}

/// Whether the op is registered, and the reader did not keep it as unknown,
/// which gives it an identifier of its own.
static PyObject *is_defined(PyObject *Py_UNUSED(module), PyObject *object) {
  View *op = operation_from(object);
  if (!op)
    return NULL;
  MlirContext context = op->lease->context->handle;
  MlirIdentifier identifier = mlirOperationGetName(view_op(op));
  MlirStringRef name = mlirIdentifierStr(identifier);
  Py_DECREF(op);
  return PyBool_FromLong(
      mlirContextIsRegisteredOperation(context, name) &&
      mlirIdentifierEqual(identifier, mlirIdentifierGet(context, name)));
}

bool registry_init(PyObject *module) {
  static PyMethodDef functions[] = {
      {"declare", declare, METH_VARARGS, NULL},
      {"load", load, METH_VARARGS, NULL},
      {"load_dialect_plugin", load_dialect_plugin, METH_VARARGS, NULL},
      {"load_irdl", load_irdl, METH_O, NULL},
      {"set_traits", set_traits, METH_VARARGS, NULL},
      {"get_traits", get_traits, METH_VARARGS, NULL},
      {"is_defined", is_defined, METH_O, NULL},
      {"providers", providers, METH_VARARGS, NULL},
      {"statistics", statistics, METH_VARARGS, NULL},
      {0},
  };
  return !PyModule_AddFunctions(module, functions);
}
