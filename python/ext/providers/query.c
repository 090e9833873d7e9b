// Asking the built-in interfaces about an op. opfx/_interfaces is the front.

#include "providers/providers.h"

#include "mlir-c/Opfx/Access.h"

struct query {
  /// Runs without the GIL, and adds to `items`.
  OpfxOutcome (*ask)(struct query *query);
  /// For ask_parts.
  const OpfxLayout *layout;
  OpfxInterface interface;
  /// Whether what is reported for an unknown answer is worth having.
  bool answers_when_unknown;
  View *op;
  /// A list; or null once `exception` is set.
  PyObject *items, *exception;
};

/// Adds `item`, which may be null, and takes over the reference to it.
static void add_item(struct query *query, PyObject *item) {
  if (!list_take(query->items, item)) {
    query->exception = exception_take();
    Py_CLEAR(query->items);
  }
}

/// The list of items, or opfx.UNKNOWN.
static PyObject *run_query(PyObject *op, struct query *query) {
  struct call call;
  bool ok = (query->op = operation_from(op)) &&
            (query->items = PyList_New(0)) &&
            call_begin_on(&call, query->op, CALL_READ);
  if (ok) {
    PyThreadState *state = PyEval_SaveThread();
    OpfxOutcome outcome = query->ask(query);
    PyEval_RestoreThread(state);
    ok = call_end(&call, outcome != OpfxOutcomeFailed, "A provider failed") &&
         view_check(query->op);
    if (outcome != OpfxOutcomeKnown && !query->answers_when_unknown) {
      Py_XDECREF(query->items);
      query->items = Py_NewRef(unknown_answer);
    }
  }
  if (ok && query->exception) {
    PyErr_SetObject((PyObject *)Py_TYPE(query->exception), query->exception);
    ok = false;
  }
  if (!ok)
    Py_CLEAR(query->items);
  Py_XDECREF(query->exception);
  Py_XDECREF((PyObject *)query->op);
  return query->items;
}

static void add_effects(intptr_t count, MlirMemoryEffectInstance *instances,
                        void *user) {
  struct query *query = user;
  PyGILState_STATE gil = PyGILState_Ensure();
  for (intptr_t i = 0; query->items && i < count; i++)
    add_item(query, wrap_effect_instance(query->op->lease, instances[i]));
  PyGILState_Release(gil);
}

static OpfxOutcome ask_effects(struct query *query) {
  return opfxMemoryEffectsQuery(view_op(query->op), add_effects, query);
}

static PyObject *query_effects(PyObject *Py_UNUSED(module), PyObject *op) {
  return run_query(op,
                   &(struct query){ask_effects, .answers_when_unknown = true});
}

static OpfxOutcome ask_speculatability(struct query *query) {
  MlirSpeculatability result;
  OpfxOutcome outcome = opfxSpeculatabilityQuery(view_op(query->op), &result);
  PyGILState_STATE gil = PyGILState_Ensure();
  add_item(query, PyLong_FromLong(result));
  PyGILState_Release(gil);
  return outcome;
}

static PyObject *query_speculatability(PyObject *Py_UNUSED(module),
                                       PyObject *op) {
  return run_query(
      op, &(struct query){ask_speculatability, .answers_when_unknown = true});
}

static void add_part(const void *part, void *user) {
  struct query *query = user;
  PyGILState_STATE gil = PyGILState_Ensure();
  if (query->items)
    add_item(query,
             wrap_fields(query->op->lease->context, query->layout, part));
  PyGILState_Release(gil);
}

static OpfxOutcome ask_parts(struct query *query) {
  return opfxInterfaceQuery(query->interface, view_op(query->op), add_part,
                            query);
}

static PyObject *query_parts(PyObject *Py_UNUSED(module), PyObject *args) {
  PyObject *op;
  const struct builtin *builtin;
  if (!PyArg_ParseTuple(args, "OO&", &op, as_builtin, &builtin))
    return NULL;
  return run_query(
      op, &(struct query){ask_parts, builtin->layout, builtin->interface});
}

static PyObject *addressing_attributes(PyObject *Py_UNUSED(module),
                                       PyObject *args) {
  PyObject *object, *ignored;
  if (!PyArg_ParseTuple(args, "OO", &object, &ignored))
    return NULL;
  MlirStringRef *names = strings_from(ignored);
  View *op = names ? operation_from(object) : NULL;
  PyObject *attributes = NULL;
  if (op) {
    OpfxAccess access = {.size = sizeof access,
                         .kind = OpfxAccessKindLoad,
                         .numIgnoredAttributes = PyTuple_Size(ignored),
                         .ignoredAttributes = names};
    attributes =
        wrap_attribute(op->lease->context,
                       opfxAccessGetAddressingAttributes(view_op(op), &access));
  }
  Py_XDECREF((PyObject *)op);
  PyMem_Free(names);
  return attributes;
}

static PyObject *has_interface(PyObject *Py_UNUSED(module), PyObject *args) {
  PyObject *object;
  OpfxInterface interface;
  if (!PyArg_ParseTuple(args, "OO&", &object, as_interface, &interface))
    return NULL;
  View *op = operation_from(object);
  PyObject *has =
      op && view_check_real(op, "a query")
          ? PyBool_FromLong(opfxOperationHasInterface(view_op(op), interface))
          : NULL;
  Py_XDECREF((PyObject *)op);
  return has;
}

bool query_init(PyObject *module) {
  static PyMethodDef functions[] = {
      {"has_interface", has_interface, METH_VARARGS, NULL},
      {"query_effects", query_effects, METH_O, NULL},
      {"query_speculatability", query_speculatability, METH_O, NULL},
      {"query_parts", query_parts, METH_VARARGS, NULL},
      {"addressing_attributes", addressing_attributes, METH_VARARGS, NULL},
      {0},
  };
  return !PyModule_AddFunctions(module, functions);
}
