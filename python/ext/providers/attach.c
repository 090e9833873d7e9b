// Attaching and detaching. The arguments are checked in opfx/_interfaces.

#include "providers/providers.h"

bool provider_attach(struct python_provider *provider, MlirStringRef op_name,
                     OpfxInterface interface, const void *callbacks,
                     const OpfxAttachOptions *options) {
  return provider_attach_with(opfxAttach, provider, op_name, interface,
                              callbacks, options);
}

bool provider_attach_with(attach_function attach,
                          struct python_provider *provider,
                          MlirStringRef op_name, OpfxInterface interface,
                          const void *callbacks,
                          const OpfxAttachOptions *options) {
  Context *context = provider->context;
  struct call call;
  if (!call_begin(&call, context, CALL_CONFIGURE)) {
    provider_destruct(provider);
    return false;
  }
  bool attached = mlirLogicalResultIsSuccess(
      attach(context->handle, op_name, interface, callbacks, options));
  if (!attached)
    provider_destruct(provider);
  // The host's pass manager holds the GIL, so its workers could never answer.
  else if (context->host)
    context_set_threads(context, false);
  return call_end(&call, attached, "Unable to attach");
}

static PyObject *attach_builtin(PyObject *Py_UNUSED(module), PyObject *args) {
  Context *context;
  MlirStringRef op_name;
  const struct builtin *builtin;
  PyObject *method;
  OpfxAttachOptions options = {.size = sizeof options};
  int override;
  if (!PyArg_ParseTuple(args, "O!O&O&OO&p:attach", ContextType, &context,
                        as_string, &op_name, as_builtin, &builtin, &method,
                        as_string, &options.source, &override))
    return NULL;
  options.overrideNative = override;
  void (*function)(void) = builtin->method;
  if (PyTuple_Check(method) && !native_function(method, &function))
    return NULL;
  struct python_provider *provider = provider_new(context, method);
  if (!provider)
    return NULL;
  provider->builtin = builtin;
  struct builtin_callbacks callbacks = {NULL, provider_destruct, function,
                                        provider};
  if (!provider_attach(provider, op_name, builtin->interface, &callbacks,
                       &options))
    return NULL;
  Py_RETURN_NONE;
}

static PyObject *detach(PyObject *Py_UNUSED(module), PyObject *args) {
  Context *context;
  MlirStringRef op_name;
  OpfxInterface interface;
  struct call call;
  if (!PyArg_ParseTuple(args, "O!O&O&:detach", ContextType, &context, as_string,
                        &op_name, as_interface, &interface) ||
      !call_begin(&call, context, CALL_CONFIGURE))
    return NULL;
  bool detached = mlirLogicalResultIsSuccess(
      opfxDetach(context->handle, op_name, interface));
  if (!call_end(&call, detached, "Unable to detach"))
    return NULL;
  Py_RETURN_NONE;
}

bool attach_init(PyObject *module) {
  static PyMethodDef functions[] = {
      {"attach", attach_builtin, METH_VARARGS, NULL},
      {"detach", detach, METH_VARARGS, NULL},
      {0},
  };
  return !PyModule_AddFunctions(module, functions);
}
