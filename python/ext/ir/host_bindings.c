// Objects of upstream's Python bindings, the host. See also
// opfx/_host_bindings.py.

#include "providers/providers.h"

// The host trusts a capsule of its own name, so a build on another MLIR must
// not use that name.
#ifdef OPFX_HOST_BINDINGS
#define CAPSULE(kind) "mlir.ir." kind "._CAPIPtr"
#else
#define CAPSULE(kind) "opfx.ir." kind "._CAPIPtr"
#endif

static PyObject *capsule_new(const char *kind, const void *ptr) {
  static const char *const names[] = {CAPSULE("Context"),   CAPSULE("Module"),
                                      CAPSULE("Operation"), CAPSULE("Value"),
                                      CAPSULE("Attribute"), CAPSULE("Type"),
                                      CAPSULE("Location")};
  for (size_t i = 0; i < COUNT_OF(names); i++)
    if (!strncmp(names[i] + strlen("mlir.ir."), kind, strlen(kind)))
      return PyCapsule_New((void *)ptr, names[i], NULL);
  return PyErr_Format(PyExc_SystemError, "no capsule for %s", kind);
}

static void *capsule_pointer(PyObject *capsule) {
  return PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule));
}

bool host_borrow(PyObject *object, const char *kind, struct borrowed *out) {
  PyObject *parts =
      call_python("opfx._host_bindings", "borrow", "(Os)", object, kind);
  PyObject *owner, *capsule, *host, *host_capsule;
  bool ok = parts && PyArg_ParseTuple(parts, "OOOO", &owner, &capsule, &host,
                                      &host_capsule);
  MlirContext handle;
  ok = ok && (out->ptr = capsule_pointer(capsule)) &&
       (handle.ptr = capsule_pointer(host_capsule)) &&
       (out->context = context_of_host(handle, host));
  if (ok)
    out->owner = Py_NewRef(owner);
  Py_XDECREF(parts);
  return ok;
}

PyObject *host_wrap(const char *kind, const void *ptr) {
  return call_python("opfx._host_bindings", "wrap", "(sN)", kind,
                     capsule_new(kind, ptr));
}

#ifdef OPFX_HOST_BINDINGS
/// The host destroys any context or module that it makes an object for. So it
/// is made their one owner before it can see them.
static bool hand_over(Context *context, Lease *lease) {
  if (!context->host) {
    struct call call;
    if (!call_begin(&call, context, CALL_CONFIGURE))
      return false;
    // Workers that have run Python need the GIL to stop, and the host would
    // hold it.
    bool threads = context->threads && !context->providers;
    context_set_threads(context, false);
    context_set_threads(context, threads);
    if (!call_end(&call, true, NULL) ||
        !(context->host = host_wrap("Context", context->handle.ptr)))
      return false;
    providers_keep_context(context);
  }
  if (lease && lease->kind == LEASE_MODULE && !lease->host)
    return (lease->host = host_wrap("Module", lease->op.ptr)) != NULL;
  return true;
}
#endif

PyObject *host_export(Context *context, Lease *lease, const char *kind,
                      const void *ptr) {
#ifdef OPFX_HOST_BINDINGS
  if (!hand_over(context, lease))
    return NULL;
#else
  (void)context;
  (void)lease;
#endif
  return capsule_new(kind, ptr);
}

bool host_forget_inside(const View *op) {
  if (!op->lease->host)
    return true;
  PyObject *result = call_python("opfx._host_bindings", "forget_inside", "(N)",
                                 host_wrap("Operation", op->ptr));
  Py_XDECREF(result);
  return result != NULL;
}
