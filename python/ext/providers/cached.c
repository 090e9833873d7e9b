// What a cache needs from a Python provider: its options, the kind of a
// failure, and whether to stop waiting for an answer.

#include "providers/providers.h"

static PyObject *TransientError;

OpfxFailureKind failure_kind_of(PyObject *exception) {
  if (PyErr_GivenExceptionMatches(exception, TransientError) ||
      PyErr_GivenExceptionMatches(exception, PyExc_MemoryError))
    return OpfxFailureKindTransient;
  return PyErr_GivenExceptionMatches(exception, PyExc_Exception)
             ? OpfxFailureKindPermanent
             : OpfxFailureKindInterrupted;
}

bool wait_must_end(Context *context) {
  struct call *call = call_of_this_thread(context);
  if (!call_has_raised(call) && PyErr_CheckSignals() < 0) {
    PyObject *exception = exception_take();
    if (call && !call->exception) {
      call->exception = exception;
      return true;
    }
    // Someone else's pass manager is waiting, and it cannot raise.
    if (!call &&
        PyErr_GivenExceptionMatches(exception, PyExc_KeyboardInterrupt))
      PyErr_SetInterrupt();
    Py_DECREF(exception);
    return true;
  }
  return call_has_raised(call);
}

static bool is_interrupted(void *provider) {
  if (!Py_IsInitialized())
    return true;
  PyGILState_STATE gil = PyGILState_Ensure();
  Context *context = ((struct python_provider *)provider)->context;
  // A caller that holds the GIL, as upstream's pass manager does, would keep
  // the event loop from answering. So the requests are finished here, without
  // it.
  bool interrupted = !context || wait_must_end(context) ||
                     ((gil == PyGILState_LOCKED || !context->threads) &&
                      !requests_finish(context));
  PyGILState_Release(gil);
  return interrupted;
}

static MlirLogicalResult attach_deferred(MlirContext context,
                                         MlirStringRef op_name,
                                         OpfxInterface interface,
                                         const void *callbacks,
                                         const OpfxAttachOptions *options) {
  return opfxDeferredAttach(context, op_name, interface,
                            *(const OpfxDeferredCallbacks *)callbacks, options);
}

static PyObject *attach_cached(PyObject *Py_UNUSED(module), PyObject *args) {
  Context *context;
  MlirStringRef op_name, *names = NULL;
  const struct builtin *builtin;
  PyObject *method, *key;
  OpfxAttachOptions options = {
      .size = sizeof options, .cache = true, .isInterrupted = is_interrupted};
  int override, deferred;
  if (!PyArg_ParseTuple(args, "O!O&O&O&pOOdp:attach_cached", ContextType,
                        &context, as_string, &op_name, as_builtin, &builtin,
                        as_string, &options.source, &override, &method, &key,
                        &options.timeoutSeconds, &deferred))
    return NULL;
  void (*function)(void) = builtin->method;
  if ((PyTuple_Check(method) && !native_function(method, &function)) ||
      (key != Py_None && !(names = strings_from(key))))
    return NULL;
  options.overrideNative = override;
  options.keyAttributes = names;
  options.numKeyAttributes = names ? PyTuple_Size(key) : 0;

  struct python_provider *provider = provider_new(context, method);
  bool attached = false;
  if (provider) {
    provider->stand_ins = true;
    provider->key = names ? Py_NewRef(key) : NULL;
    provider->builtin = builtin;
    provider->timeout = options.timeoutSeconds;
    struct builtin_callbacks now = {NULL, provider_destruct, function,
                                    provider};
    OpfxDeferredCallbacks later = {NULL, provider_destruct, request_answer,
                                   provider};
    attached = deferred
                   ? provider_attach_with(attach_deferred, provider, op_name,
                                          builtin->interface, &later, &options)
                   : provider_attach(provider, op_name, builtin->interface,
                                     &now, &options);
  }
  PyMem_Free(names);
  return attached ? Py_NewRef(Py_None) : NULL;
}

bool cached_init(PyObject *module) {
  static PyMethodDef functions[] = {
      {"attach_cached", attach_cached, METH_VARARGS, NULL},
      {0},
  };
  TransientError = PyErr_NewExceptionWithDoc(
      "opfx.TransientError",
      "From a cached or deferred provider: a failure that the cache must not "
      "remember.\n\n"
      "The provider is asked once more. If that fails too, the call that asked "
      "raises MLIRError.",
      NULL, NULL);
  return !PyModule_AddObjectRef(module, "TransientError", TransientError) &&
         !PyModule_AddFunctions(module, functions);
}
