// The scope of one call into MLIR: its turn, diagnostics and first exception.

#include "providers/providers.h"

#include <sys/syscall.h>
#include <unistd.h>

_Thread_local struct thread this_thread;

bool raise_mlir_error(const char *message) {
  Py_XDECREF(call_python("opfx._diagnostics", "end_call", "(s[]OiO)", message,
                         Py_None, false, Py_None));
  return false;
}

PyObject *exception_take(void) {
  PyObject *type, *value, *traceback;
  PyErr_Fetch(&type, &value, &traceback);
  PyErr_NormalizeException(&type, &value, &traceback);
  if (traceback)
    PyException_SetTraceback(value, traceback);
  Py_XDECREF(type);
  Py_XDECREF(traceback);
  return value;
}

//===----------------------------------------------------------------------===//
// Diagnostics
//===----------------------------------------------------------------------===//

static bool keep(struct call *call, MlirDiagnostic diagnostic, bool is_note) {
  struct diagnostic *kept = calloc(1, sizeof *kept);
  if (!kept)
    return false;
  kept->location = mlirDiagnosticGetLocation(diagnostic);
  kept->severity = mlirDiagnosticGetSeverity(diagnostic);
  kept->is_note = is_note;
  mlirDiagnosticPrint(diagnostic, buffer_add, &kept->message);
  *call->diagnostics_end = kept;
  call->diagnostics_end = &kept->next;
  return true;
}

/// Runs under MLIR's lock on diagnostics, so it must not wait for the GIL.
static MlirLogicalResult collect(MlirDiagnostic diagnostic, void *user) {
  struct call *call = user;
  if (!call->has_turn && call->thread != &this_thread)
    return mlirLogicalResultFailure();
  if (!keep(call, diagnostic, false))
    return mlirLogicalResultFailure();
  for (intptr_t i = 0; i < mlirDiagnosticGetNumNotes(diagnostic); i++)
    keep(call, mlirDiagnosticGetNote(diagnostic, i), true);
  return mlirLogicalResultSuccess();
}

/// A list of (is note, severity, location, message). Frees the diagnostics.
static PyObject *take_diagnostics(struct call *call) {
  PyObject *list = PyList_New(0);
  for (struct diagnostic *d = call->diagnostics, *next; d; d = next) {
    next = d->next;
    if (list && !list_take(list, Py_BuildValue(
                                     "(iiNN)", d->is_note, d->severity,
                                     wrap_location(call->context, d->location),
                                     buffer_to_str(&d->message))))
      Py_CLEAR(list);
    free(d->message.data);
    free(d);
  }
  return list;
}

//===----------------------------------------------------------------------===//
// Beginning and ending
//===----------------------------------------------------------------------===//

/// Whether this thread is working for a call on `context` already.
static bool is_inside(const Context *context) {
  for (struct callback *c = this_thread.callback; c; c = c->outer)
    if (c->lease->context == context)
      return true;
  return context->call && context->call->thread == &this_thread;
}

static bool wait_for_turn(Context *context) {
  bool taken = PyThread_acquire_lock(context->turn, NOWAIT_LOCK);
  while (!taken) {
    PyThreadState *state = PyEval_SaveThread();
    taken =
        PyThread_acquire_lock_timed(context->turn, -1, 1) == PY_LOCK_ACQUIRED;
    PyEval_RestoreThread(state);
    if (!taken && PyErr_CheckSignals() < 0)
      return false;
  }
  return true;
}

/// The call that has the turn may be waiting for the method.
static bool check_outside_async_method(const Context *context) {
  PyObject *asking = requests_current_context();
  if (!asking)
    return false;
  bool inside = asking == (const PyObject *)context;
  Py_DECREF(asking);
  return !inside ||
         raise_mlir_error("An `async def` provider cannot attach, parse a "
                          "module, query or run passes in the context that is "
                          "waiting for its answer");
}

static bool is_main_thread(void) {
  static _Thread_local enum { UNASKED, MAIN, OTHER } answer;
  if (answer == UNASKED)
    answer = syscall(SYS_gettid) == getpid() ? MAIN : OTHER;
  return answer == MAIN;
}

/// Why a call is refused; or null.
static const char *refusal(const Context *context, enum call_mode mode) {
  const struct call *running = context->call;
  if (mode == CALL_REWRITE && (this_thread.callback || is_inside(context)))
    return "Cannot run passes from a provider's callback";
  if (mode == CALL_CONFIGURE && this_thread.callback)
    return "Cannot attach, detach or otherwise change a context from a "
           "provider's callback";
  if (mode == CALL_CONFIGURE && running && running->mode == CALL_REWRITE)
    return "Cannot attach, detach or otherwise change a context while a run "
           "is in progress";
  return NULL;
}

bool call_begin(struct call *call, Context *context, enum call_mode mode) {
  const char *why = refusal(context, mode);
  if (why)
    return raise_mlir_error(why);
  bool needs_turn = mode != CALL_LOCAL && !is_inside(context);
  if (needs_turn && !(check_outside_async_method(context) &&
                      context_survive_fork(context) && wait_for_turn(context)))
    return false;
  *call = (struct call){.context = context,
                        .mode = mode,
                        .diagnostics_end = &call->diagnostics,
                        .thread = &this_thread,
                        .thread_id = PyThread_get_thread_ident(),
                        .on_main_thread = is_main_thread(),
                        .outer = this_thread.call,
                        .has_turn = needs_turn};
  if (needs_turn)
    context->call = call;
  context->changes += mode == CALL_REWRITE || mode == CALL_CONFIGURE;
  this_thread.call = call;
  call->handler =
      mlirContextAttachDiagnosticHandler(context->handle, collect, call, NULL);
  return true;
}

struct call *call_of_this_thread(Context *context) {
  struct call *own = this_thread.call, *outermost = context->call;
  if (outermost && outermost->thread != &this_thread &&
      !outermost->has_had_workers) {
    outermost->has_had_workers = true;
    interrupt_watch_workers(outermost);
  }
  return own && own->context == context ? own : outermost;
}

bool call_has_raised(const struct call *call) {
  const struct call *outermost = call ? call->context->call : NULL;
  return call && (call->exception || (outermost && outermost->exception));
}

static void leave(struct call *call) {
  mlirContextDetachDiagnosticHandler(call->context->handle, call->handler);
  call->was_interrupted = call->watches_interrupts && interrupt_unwatch();
  if (call->lease && call->mode == CALL_REWRITE)
    call->lease->barred = NULL;
  this_thread.call = call->outer;
  requests_outlive(call);
  if (call->has_turn) {
    call->context->call = NULL;
    PyThread_release_lock(call->context->turn);
  }
}

bool call_begin_on(struct call *call, const View *view, enum call_mode mode) {
  Lease *lease = view->lease;
  if (!view_check_real(view, "a query, a pass or verification"))
    return false;
  if (lease->kind == LEASE_CALLBACK && !is_inside(lease->context)) {
    PyErr_SetString(PyExc_RuntimeError,
                    "only the thread that runs a callback may print, verify "
                    "or query the IR that it was given");
    return false;
  }
  if (!call_begin(call, lease->context, mode))
    return false;
  // Another thread may have had a turn since the first check.
  if (!view_check(view) ||
      (mode == CALL_REWRITE && !host_forget_inside(view))) {
    leave(call);
    return false;
  }
  call->lease = lease;
  call->source = lease->source;
  if (mode == CALL_REWRITE) {
    lease_end_views_inside(lease, view_op(view));
    lease->barred = "passes are running on this module; a callback reaches "
                    "the IR through the op that it is given";
  }
  return true;
}

bool call_end(struct call *call, bool succeeded, const char *title) {
  leave(call);
  // Ctrl-C must be raised once, also if it has interrupted a worker's callback.
  if (call->watches_interrupts && PyErr_CheckSignals() < 0) {
    PyObject *interrupt = exception_take();
    Py_XDECREF(call->exception);
    call->exception = interrupt;
  }
  // A callback may have caught it, too late for the passes.
  if (call->was_interrupted && !succeeded && !call->exception)
    call->exception = PyObject_CallNoArgs(PyExc_KeyboardInterrupt);
  if (succeeded && !call->exception && !call->diagnostics)
    return true;
  PyObject *result =
      call_python("opfx._diagnostics", "end_call", "(zNOiN)",
                  succeeded ? NULL : title, take_diagnostics(call),
                  call->source ? call->source : Py_None, call->has_own_excerpts,
                  Py_NewRef(call->exception ? call->exception : Py_None));
  Py_XDECREF(result);
  // Raised here, its traceback has no frame of ours.
  if (result && call->exception)
    PyErr_Restore(Py_NewRef((PyObject *)Py_TYPE(call->exception)),
                  Py_NewRef(call->exception),
                  PyException_GetTraceback(call->exception));
  bool ok = result && !call->exception;
  Py_XDECREF(call->exception);
  return ok;
}
