// The life of a Python provider, and the way from MLIR's threads into Python.

#include "providers/providers.h"

//===----------------------------------------------------------------------===//
// Lifetime
//===----------------------------------------------------------------------===//

struct python_provider *provider_new(Context *context, PyObject *method) {
  struct python_provider *self = calloc(1, sizeof *self);
  if (!self)
    return (struct python_provider *)PyErr_NoMemory();
  self->context = context;
  self->method = Py_NewRef(method);
  self->next = context->providers;
  self->link = &context->providers;
  if (self->next)
    self->next->link = &self->next;
  context->providers = self;
  if (context->host && !context->kept_by_host)
    providers_keep_context(context);
  return self;
}

void providers_keep_context(Context *context) {
  for (struct python_provider *p = context->providers; p && !p->keeps_context;
       p = p->next) {
    p->keeps_context = true;
    Py_INCREF((PyObject *)context);
  }
}

static void provider_clear(struct python_provider *self) {
  *self->link = self->next;
  if (self->next)
    self->next->link = self->link;
  // Releasing these can run any code, even the provider's `destruct`.
  PyObject *references[] = {self->method, self->key,
                            self->keeps_context ? (PyObject *)self->context
                                                : NULL};
  *self = (struct python_provider){0};
  for (size_t i = 0; i < COUNT_OF(references); i++)
    Py_XDECREF(references[i]);
}

void providers_clear(Context *context) {
  while (context->providers)
    provider_clear(context->providers);
}

int providers_traverse(Context *context, visitproc visit, void *arg) {
  for (struct python_provider *p = context->providers; p; p = p->next) {
    Py_VISIT(p->method);
    Py_VISIT(p->key);
  }
  return 0;
}

void provider_destruct(void *provider) {
  struct python_provider *self = provider;
  if (self->context) {
    PyGILState_STATE gil = PyGILState_Ensure();
    if (self->context)
      provider_clear(self);
    PyGILState_Release(gil);
  }
  free(self);
}

//===----------------------------------------------------------------------===//
// Asking
//===----------------------------------------------------------------------===//

PyObject *exception_message(PyObject *exception, MlirStringRef *message) {
  PyObject *name = PyType_GetName(Py_TYPE(exception));
  PyObject *text = name ? PyObject_Str(exception) : NULL;
  PyErr_Clear();
  PyObject *whole = text && PyUnicode_GetLength(text)
                        ? PyUnicode_FromFormat("%U: %U", name, text)
                        : Py_XNewRef(name);
  PyObject *bytes =
      whole ? PyUnicode_AsEncodedString(whole, "utf-8", "replace") : NULL;
  *message = mlirStringRefCreateFromCString("a Python exception");
  if (bytes)
    as_bytes(bytes, message);
  PyErr_Clear();
  Py_XDECREF(whole);
  Py_XDECREF(text);
  Py_XDECREF(name);
  return bytes;
}

/// Answers with the exception that is set, and passes it to the call that
/// asked, or else to sys.unraisablehook.
static void answer_with_exception(struct python_provider *provider,
                                  struct call *call) {
  PyObject *exception = exception_take();
  OpfxFailureKind kind = failure_kind_of(exception);
  MlirStringRef message;
  PyObject *keeper = exception_message(exception, &message);
  opfxAnswerFailWithKind(kind, message);
  Py_XDECREF(keeper);
  // The cache will ask again, and a call that holds an exception asks no
  // provider.
  if (provider->stand_ins && kind == OpfxFailureKindTransient) {
    Py_DECREF(exception);
    return;
  }
  if (call && !call->exception) {
    call->exception = exception;
    return;
  }
  // With no call, someone else's pass manager asked, and it cannot raise.
  if (!call &&
      PyErr_GivenExceptionMatches(exception, PyExc_KeyboardInterrupt)) {
    PyErr_SetInterrupt();
  } else if (!call && !provider->has_reported) {
    provider->has_reported = true;
    PyErr_Restore(Py_NewRef((PyObject *)Py_TYPE(exception)),
                  Py_NewRef(exception), PyException_GetTraceback(exception));
    PyErr_WriteUnraisable(provider->method);
  }
  Py_DECREF(exception);
}

static void worker_leave(struct call *call, struct worker_callback *worker) {
  struct worker_callback **link = &call->workers;
  while (*link != worker)
    link = &(*link)->next;
  *link = worker->next;
  if (worker->interrupted)
    PyThreadState_SetAsyncExc(worker->thread, NULL);
}

static void run_with_gil(struct thread *thread,
                         struct python_provider *provider, MlirOperation op,
                         provider_body body, void *data) {
  Context *context = provider->context;
  struct call *call = context ? call_of_this_thread(context) : NULL;
  struct call *outermost = context ? context->call : NULL;
  bool on_worker = outermost && outermost->thread != thread;
  if (!context || call_has_raised(call)) {
    // A cache would remember "unknown".
    if (provider->stand_ins)
      opfxAnswerFailWithKind(OpfxFailureKindInterrupted, (MlirStringRef){0});
    else
      opfxAnswerUnknown();
    return;
  }

  Lease *lease = lease_new(LEASE_CALLBACK, context, op);
  if (!lease) {
    answer_with_exception(provider, call);
    return;
  }
  lease->stand_in = provider->stand_ins;
  lease->key = Py_XNewRef(provider->key);
  lease->shared = on_worker && outermost->mode == CALL_REWRITE;
  struct worker_callback worker;
  if (on_worker) {
    worker = (struct worker_callback){PyThread_get_thread_ident(), false,
                                      outermost->workers};
    outermost->workers = &worker;
  }
  struct callback callback = {lease, thread->callback};
  thread->callback = &callback;

  View *view = view_new(lease, VIEW_OPERATION, op.ptr);
  if (!view || !body(provider, view, data))
    answer_with_exception(provider, call);
  Py_XDECREF((PyObject *)view);

  thread->callback = callback.outer;
  if (on_worker)
    worker_leave(outermost, &worker);
  lease_close(lease);
}

void provider_run(struct python_provider *provider, MlirOperation op,
                  provider_body body, void *data) {
  if (!Py_IsInitialized()) {
    opfxAnswerUnknown();
    return;
  }
  struct thread *thread = &this_thread;
  bool is_new = !thread->seen && !PyGILState_GetThisThreadState();
  thread->seen = true;
  bool in_gate = !thread->call && !thread->callback && gate_enter(thread);
  PyGILState_STATE gil = PyGILState_Ensure();
  const Context *context = provider->context;
  if (is_new && context && context->call && !context->host)
    keep_thread_state();
  run_with_gil(thread, provider, op, body, data);
  PyGILState_Release(gil);
  if (in_gate)
    gate_leave();
}

struct answer_route {
  answer_reader read;
  struct answer_sink sink;
};

static bool call_method(struct python_provider *provider, View *op,
                        void *data) {
  const struct answer_route *route = data;
  PyObject *answer = PyObject_CallFunctionObjArgs(provider->method, op, NULL);
  bool ok = answer != NULL;
  if (answer == unknown_answer)
    opfxAnswerUnknown();
  else if (answer)
    ok = route->read(answer, op, route->sink);
  Py_XDECREF(answer);
  return ok;
}

void provider_ask(struct python_provider *provider, MlirOperation op,
                  answer_reader read, struct answer_sink sink) {
  provider_run(provider, op, call_method, &(struct answer_route){read, sink});
}
