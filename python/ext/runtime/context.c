// opfx.ir.Context.

#include "providers/providers.h"

#include "mlir-c/RegisterEverything.h"

#include <pthread.h>
#include <structmember.h>

PyTypeObject *ContextType;

/// Every live Context, so that one of the host's contexts gets only one.
static Context *contexts;

static unsigned forks;

static void count_fork(void) { forks++; }

/// Gives the context a pool that has no threads yet, and returns the old one.
static MlirLlvmThreadPool replace_pool(Context *self) {
  MlirLlvmThreadPool old = self->pool;
  self->pool = mlirLlvmThreadPoolCreate();
  mlirContextEnableMultithreading(self->handle, false);
  mlirContextSetThreadPool(self->handle, self->pool);
  mlirContextEnableMultithreading(self->handle, self->threads);
  return old;
}

bool context_survive_fork(Context *context) {
  if (context->forks == forks)
    return true;
  if (context->call)
    return raise_mlir_error("Another thread was using this context when the "
                            "process forked; make a new context");
  context->forks = forks;
  // A thread that was waiting for its turn may have been given it.
  (void)PyThread_acquire_lock(context->turn, NOWAIT_LOCK);
  PyThread_release_lock(context->turn);
  if (context->pool.ptr)
    replace_pool(context);
  requests_abandon(context);
  return true;
}

static Context *context_alloc(void) {
  Context *self = (Context *)PyType_GenericAlloc(ContextType, 0);
  if (!self)
    return NULL;
  self->next = contexts;
  self->link = &contexts;
  if (contexts)
    contexts->link = &self->next;
  contexts = self;
  self->threads = true;
  self->forks = forks;
  self->turn = PyThread_allocate_lock();
  if (self->turn)
    return self;
  Py_DECREF(self);
  return (Context *)PyErr_NoMemory();
}

static PyObject *context_new(PyTypeObject *Py_UNUSED(type), PyObject *args,
                             PyObject *keywords) {
  static char *names[] = {NULL};
  static MlirDialectRegistry dialects;
  if (!PyArg_ParseTupleAndKeywords(args, keywords, ":Context", names))
    return NULL;
  if (!dialects.ptr) {
    dialects = mlirDialectRegistryCreate();
    mlirRegisterAllDialects(dialects);
  }
  Context *self = context_alloc();
  if (!self)
    return NULL;
#ifdef OPFX_HOST_BINDINGS
  // The host may take the context over, and so its pool too.
  self->handle = mlirContextCreateWithRegistry(dialects, true);
#else
  self->handle = mlirContextCreateWithRegistry(dialects, false);
  replace_pool(self);
#endif
  return (PyObject *)self;
}

Context *context_of_host(MlirContext handle, PyObject *host) {
  for (Context *known = contexts; known; known = known->next)
    if (known->handle.ptr == handle.ptr)
      return (Context *)Py_NewRef((PyObject *)known);
  Context *self = context_alloc();
  if (!self)
    return NULL;
  self->handle = handle;
  self->host = Py_NewRef(host);
  self->kept_by_host =
      PyObject_SetAttrString(host, "_opfx_context", (PyObject *)self) == 0;
  PyErr_Clear();
  return self;
}

static int context_traverse(Context *self, visitproc visit, void *arg) {
  Py_VISIT(Py_TYPE((PyObject *)self));
  Py_VISIT(self->host);
  return providers_traverse(self, visit, arg);
}

/// Every cycle through a context passes through a provider or the host's
/// dictionary. So nothing else is cleared, and modules go before their context.
static int context_clear(Context *self) {
  providers_clear(self);
  return 0;
}

static void context_dealloc(Context *self) {
  PyObject_GC_UnTrack(self);
  *self->link = self->next;
  if (self->next)
    self->next->link = self->link;
  if (self->weak_references)
    PyObject_ClearWeakRefs((PyObject *)self);
  providers_clear(self);
  if (self->handle.ptr && !self->host) {
    PyThreadState *state = PyEval_SaveThread();
    mlirContextDestroy(self->handle);
    if (self->pool.ptr && self->forks == forks)
      mlirLlvmThreadPoolDestroy(self->pool);
    PyEval_RestoreThread(state);
  }
  Py_XDECREF(self->host);
  if (self->turn)
    PyThread_free_lock(self->turn);
  PyObject_GC_Del(self);
  Py_DECREF(ContextType);
}

//===----------------------------------------------------------------------===//
// The current context
//===----------------------------------------------------------------------===//

/// The list of the contexts that this thread has entered. Borrowed.
static PyObject *entered_contexts(void) {
  PyObject *state = PyThreadState_GetDict();
  if (!state)
    return PyErr_NoMemory();
  PyObject *stack = PyDict_GetItem(state, (PyObject *)ContextType);
  if (stack)
    return stack;
  stack = PyList_New(0);
  bool kept = stack && !PyDict_SetItem(state, (PyObject *)ContextType, stack);
  Py_XDECREF(stack);
  return kept ? stack : NULL;
}

/// The current context, or None.
static PyObject *current_context(void) {
  if (this_thread.callback)
    return Py_NewRef((PyObject *)this_thread.callback->lease->context);
  PyObject *requested = requests_current_context();
  if (requested != Py_None)
    return requested;
  Py_DECREF(requested);
  PyObject *stack = entered_contexts();
  if (!stack)
    return NULL;
  if (PyList_Size(stack))
    return PySequence_GetItem(stack, -1);
#ifdef OPFX_HOST_BINDINGS
  PyObject *host = call_python("opfx._host_bindings", "current_context", "()");
  if (host == Py_None || !host)
    return host;
  Context *context = context_from(host);
  Py_DECREF(host);
  return (PyObject *)context;
#else
  Py_RETURN_NONE;
#endif
}

Context *context_from(PyObject *object) {
  if (object && Py_IS_TYPE(object, ContextType))
    return (Context *)Py_NewRef(object);
  if (object && object != Py_None) {
    struct borrowed borrowed;
    if (!host_borrow(object, "Context", &borrowed))
      return NULL;
    Py_DECREF(borrowed.owner);
    return borrowed.context;
  }
  PyObject *current = current_context();
  if (current != Py_None)
    return (Context *)current;
  Py_DECREF(current);
  return (Context *)call_python("opfx._host_bindings", "raise_no_context",
                                "()");
}

static PyObject *context_enter(PyObject *self, PyObject *Py_UNUSED(unused)) {
  PyObject *stack = entered_contexts();
  return stack && !PyList_Append(stack, self) ? Py_NewRef(self) : NULL;
}

static PyObject *context_exit(PyObject *self, PyObject *Py_UNUSED(args)) {
  PyObject *stack = entered_contexts();
  if (!stack)
    return NULL;
  Py_ssize_t last = PyList_Size(stack) - 1;
  if (last < 0 || PyList_GetItem(stack, last) != self)
    return PyErr_Format(PyExc_RuntimeError,
                        "this is not the context that was entered last");
  return PySequence_DelItem(stack, last) < 0 ? NULL : Py_NewRef(Py_None);
}

static PyObject *get_current(PyObject *Py_UNUSED(self),
                             PyObject *Py_UNUSED(instance),
                             PyObject *Py_UNUSED(owner)) {
  return current_context();
}

/// Sets Context.current, a property of the class itself.
static bool add_current(PyObject *module) {
  PyType_Slot slots[] = {{Py_tp_descr_get, get_current}, {0}};
  PyTypeObject *type = add_class(module, "opfx._opfx._CurrentContext",
                                 sizeof(PyObject), 0, slots, NULL);
  PyObject *property = type ? PyType_GenericAlloc(type, 0) : NULL;
  bool added = property && !PyObject_SetAttrString((PyObject *)ContextType,
                                                   "current", property);
  Py_XDECREF(property);
  return added;
}

//===----------------------------------------------------------------------===//
// Settings
//===----------------------------------------------------------------------===//

void context_set_threads(Context *context, bool threads) {
  context->threads = threads;
  PyThreadState *state = PyEval_SaveThread();
  if (context->pool.ptr && !threads)
    mlirLlvmThreadPoolDestroy(replace_pool(context));
  else
    mlirContextEnableMultithreading(context->handle, threads);
  PyEval_RestoreThread(state);
}

static PyObject *enable_multithreading(PyObject *object, PyObject *args,
                                       PyObject *keywords) {
  static char *names[] = {"enable", NULL};
  Context *self = (Context *)object;
  int enable;
  struct call call;
  if (!PyArg_ParseTupleAndKeywords(args, keywords, "p:enable_multithreading",
                                   names, &enable) ||
      !call_begin(&call, self, CALL_CONFIGURE))
    return NULL;
  bool allowed = !(enable && self->host && self->providers);
  if (allowed)
    context_set_threads(self, enable);
  if (!call_end(&call, allowed,
                "Threads must stay off: upstream's bindings hold the GIL, "
                "which this context's Python providers need"))
    return NULL;
  Py_RETURN_NONE;
}

static PyObject *get_allow_unregistered(PyObject *self,
                                        void *Py_UNUSED(closure)) {
  return PyBool_FromLong(
      mlirContextGetAllowUnregisteredDialects(((Context *)self)->handle));
}

static int set_allow_unregistered(PyObject *object, PyObject *value,
                                  void *Py_UNUSED(closure)) {
  Context *self = (Context *)object;
  if (!value) {
    PyErr_SetString(PyExc_AttributeError, "this setting cannot be deleted");
    return -1;
  }
  int allow = PyObject_IsTrue(value);
  struct call call;
  if (allow < 0 || !call_begin(&call, self, CALL_CONFIGURE))
    return -1;
  mlirContextSetAllowUnregisteredDialects(self->handle, allow);
  return call_end(&call, true, NULL) ? 0 : -1;
}

static PyObject *get_capsule(PyObject *object, void *Py_UNUSED(closure)) {
  Context *self = (Context *)object;
  return host_export(self, NULL, "Context", self->handle.ptr);
}

static PyObject *context_repr(Context *self) {
  return PyUnicode_FromFormat("<opfx.ir.Context at %p>", self->handle.ptr);
}

static PyObject *resolve_context(PyObject *Py_UNUSED(module),
                                 PyObject *object) {
  return (PyObject *)context_from(object);
}

bool context_init(PyObject *module) {
  static PyMethodDef methods[] = {
      {"__enter__", context_enter, METH_NOARGS,
       "Makes this the current context of the thread."},
      {"__exit__", context_exit, METH_VARARGS, NULL},
      {"enable_multithreading", KEYWORDS(enable_multithreading),
       "enable_multithreading($self, enable)\n--\n\n"
       "Turns MLIR's worker threads on or off."},
      {0},
  };
  static PyGetSetDef properties[] = {
      {"allow_unregistered_dialects", get_allow_unregistered,
       set_allow_unregistered,
       "Whether IR may use dialects that are neither known nor described.",
       NULL},
      {"_CAPIPtr", get_capsule, NULL, "A capsule of the MlirContext.", NULL},
      {0},
  };
  static PyMemberDef members[] = {
      {"__weaklistoffset__", T_PYSSIZET, offsetof(Context, weak_references),
       READONLY, NULL},
      {0},
  };
  static PyMethodDef functions[] = {
      {"resolve_context", resolve_context, METH_O, NULL},
      {0},
  };
  PyType_Slot slots[] = {
      {Py_tp_doc,
       "Context()\n--\n\n"
       "An MLIR context with all upstream dialects, and threads on.\n\n"
       "`with context:` makes it Context.current, the default of every\n"
       "`context` argument on this thread. Providers belong to a context."},
      {Py_tp_new, context_new},
      {Py_tp_dealloc, context_dealloc},
      {Py_tp_traverse, context_traverse},
      {Py_tp_clear, context_clear},
      {Py_tp_repr, context_repr},
      {Py_tp_methods, methods},
      {Py_tp_getset, properties},
      {Py_tp_members, members},
      {0},
  };
  if (pthread_atfork(NULL, NULL, count_fork))
    return PyErr_NoMemory();
  ContextType = add_class(module, "opfx.ir.Context", sizeof(Context),
                          Py_TPFLAGS_HAVE_GC, slots, NULL);
  return ContextType && add_current(module) &&
         !PyModule_AddFunctions(module, functions);
}
