// Contexts, and calls into MLIR. A call is the scope that collects diagnostics
// and the first exception from a Python provider.
//
// Throughout the extension, unless a comment says otherwise, a function needs
// the GIL, returns a new reference, and fails by returning null or false with
// an exception set.

#ifndef OPFX_PYTHON_RUNTIME_H
#define OPFX_PYTHON_RUNTIME_H

#include "runtime/stable_abi.h"

#include "mlir-c/Diagnostics.h"
#include "mlir-c/IR.h"
#include "mlir-c/Interfaces.h"
#include "mlir-c/Opfx/Report.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/// For a method table: a function that also takes keywords.
#define KEYWORDS(function)                                                     \
  (PyCFunction)(void (*)(void))(function), METH_VARARGS | METH_KEYWORDS

/// The two arguments that the format "s#" takes for an MlirStringRef.
#define STR_ARG(ref) ((ref).data ? (ref).data : ""), (Py_ssize_t)(ref).length

// See ir/ir.h.
typedef struct Lease Lease;
typedef struct View View;

// Each adds its file's types and functions to the module; module.c lists them.
bool analysis_init(PyObject *module);
bool context_init(PyObject *module);
bool crash_init(PyObject *module);
bool passes_init(PyObject *module);
bool report_init(PyObject *module);
bool source_init(PyObject *module);

//===----------------------------------------------------------------------===//
// Python objects (objects.c)
//===----------------------------------------------------------------------===//

/// Makes a class and adds it to the module under the last part of `name`. It
/// cannot be instantiated unless it has a Py_tp_new slot. `base` may be null.
PyTypeObject *add_class(PyObject *module, const char *name, size_t size,
                        unsigned flags, PyType_Slot *slots, PyTypeObject *base);

/// Calls a function of a Python module, which is imported when first needed.
/// `format` is that of Py_BuildValue, and must make a tuple.
PyObject *call_python(const char *module, const char *function,
                      const char *format, ...);

/// Raises TypeError: "expected WANTED, got TYPE". Returns null.
void *raise_expected(const char *wanted, PyObject *got);

/// Bytes that are not UTF-8 become surrogates, as in file names.
PyObject *str_new(MlirStringRef text);

/// (file, line, column); in source.c.
PyObject *wrap_place(const OpfxPlace *place);

/// Converters for "O&". The MlirStringRef borrows from the argument.
int as_string(PyObject *str, void *string);
int as_bytes(PyObject *bytes, void *string);

/// The UTF-8 of each str, which the tuple keeps. Free the array with
/// PyMem_Free.
MlirStringRef *strings_from(PyObject *tuple);

/// Refuses a pipeline, type or attribute whose brackets nest deep enough to
/// overflow the stack of MLIR's parser.
bool check_nesting(MlirStringRef text);

/// What `==` or `!=` returns, given whether its operands are `equal`.
PyObject *comparison_result(bool equal, int comparison);
Py_hash_t hash_address(const void *address);

/// Makes a list of `count` items, which `get` makes from `self` and an index.
PyObject *list_of(PyObject *self, Py_ssize_t count, ssizeargfunc get);

/// Iterates over `list`, which may be null, and takes over the reference to it.
PyObject *iterator_of(PyObject *list);

/// Raises IndexError unless 0 <= index < count.
bool check_index(Py_ssize_t index, Py_ssize_t count);

/// Appends `item`, which may be null, and takes over the reference to it.
bool list_take(PyObject *list, PyObject *item);

/// Collects what an MlirStringCallback receives. Needs no GIL. Zero it first.
struct byte_buffer {
  char *data;
  size_t length, capacity;
  bool failed;
};

void buffer_add(MlirStringRef more, void *user);
/// These two free the buffer.
PyObject *buffer_to_str(struct byte_buffer *buffer);
PyObject *buffer_to_bytes(struct byte_buffer *buffer);

//===----------------------------------------------------------------------===//
// Contexts (context.c)
//===----------------------------------------------------------------------===//

typedef struct Context {
  PyObject ob_base;
  MlirContext handle;
  /// The mlir.ir.Context that owns `handle`; null if this object does.
  PyObject *host;
  /// Whether `host` keeps this object alive. If not, each provider does.
  bool kept_by_host;
  /// Whether MLIR's threads are on, as far as opfx has set them.
  bool threads;
  /// Those threads; null beside upstream's bindings. MLIR cannot let go of a
  /// pool of its own without waiting for it, which after a fork never ends.
  MlirLlvmThreadPool pool;
  /// How many forks had led to this process when the context was last used.
  unsigned forks;
  /// The Python providers, whose references this object owns and traverses.
  struct python_provider *providers;
  /// The outermost call in progress. Its thread holds `turn`.
  struct call *call;
  PyThread_type_lock turn;
  /// How many calls may have changed its IR or its providers.
  unsigned long long changes;
  struct Context *next, **link;
  PyObject *weak_references;
} Context;

extern PyTypeObject *ContextType;

/// The context that a `context=` argument means: ours, the host's, or the
/// current one if `object` is null or None.
Context *context_from(PyObject *object);

/// The one Context of a context that `host` owns.
Context *context_of_host(MlirContext handle, PyObject *host);

/// Lets go of the GIL, since threads that stop may need it.
void context_set_threads(Context *context, bool threads);

/// In the child of a fork, lets go of what depends on the parent's threads.
/// Raises if one of them was in a call on the context.
bool context_survive_fork(Context *context);

//===----------------------------------------------------------------------===//
// Calls (call.c, interrupt.c)
//===----------------------------------------------------------------------===//
//
//   struct call call;
//   if (!call_begin_on(&call, op, CALL_READ))
//     return NULL;
//   PyThreadState *state = PyEval_SaveThread();
//   bool ok = mlirLogicalResultIsSuccess(opfxOperationVerify(view_op(op)));
//   PyEval_RestoreThread(state);
//   if (!call_end(&call, ok, "Verification failed"))
//     return NULL;
//
// Whatever can reach a provider must run without the GIL, as above. Calls from
// several threads on one context take turns; those from its callbacks nest.

enum call_mode {
  /// Stays on this thread and asks no provider, so it needs no turn.
  CALL_LOCAL,
  /// Changes no IR that has views.
  CALL_READ,
  /// Runs passes on the op. Refused from a callback.
  CALL_REWRITE,
  /// Changes the context. Refused from a callback, and during a run.
  CALL_CONFIGURE,
};

struct diagnostic {
  MlirLocation location;
  MlirDiagnosticSeverity severity;
  /// Whether it belongs to the last diagnostic that is no note.
  bool is_note;
  struct byte_buffer message;
  struct diagnostic *next;
};

/// A callback in progress on one of MLIR's worker threads.
struct worker_callback {
  unsigned long thread;
  bool interrupted;
  struct worker_callback *next;
};

struct call {
  Context *context;
  enum call_mode mode;
  /// The lease of the op that the call is on; or null.
  Lease *lease;
  /// (name, bytes) of the text that diagnostics may point into; borrowed.
  PyObject *source;
  /// Its diagnostics quote their source lines themselves, as those about
  /// declarations do.
  bool has_own_excerpts;
  /// The first exception from a callback. From then on, Python providers
  /// answer unknown without being asked.
  PyObject *exception;
  struct diagnostic *diagnostics, **diagnostics_end;
  MlirDiagnosticHandlerID handler;
  struct thread *thread;
  unsigned long thread_id;
  /// Whether that is the main thread.
  bool on_main_thread;
  /// The call on the same thread that this one is nested in.
  struct call *outer;
  struct worker_callback *workers;
  /// Whether it is the outermost call on its context, and so collects the
  /// diagnostics of all threads.
  bool has_turn;
  bool has_had_workers, watches_interrupts, was_interrupted;
};

/// What a thread is in the middle of.
struct thread {
  struct call *call;
  /// Of the innermost callback, which is in `outer` ones.
  struct callback {
    Lease *lease;
    struct callback *outer;
  } *callback;
  /// Whether a provider has been asked on it before.
  bool seen;
  /// Its recent contention at the gate; see workers.c.
  unsigned collisions, calm, gave_up_on;
};

extern _Thread_local struct thread this_thread;

/// The caller keeps `context` alive until the call has ended.
bool call_begin(struct call *call, Context *context, enum call_mode mode);
/// For a call on the IR of a view. CALL_REWRITE ends the views inside it.
bool call_begin_on(struct call *call, const View *view, enum call_mode mode);
/// Raises the first exception from a callback; otherwise, unless `succeeded`,
/// MLIRError with the diagnostics under `title`. Those of a call that
/// succeeded go to sys.stderr.
bool call_end(struct call *call, bool succeeded, const char *title);

/// The call on `context` that this thread makes or works for; or null.
struct call *call_of_this_thread(Context *context);
/// Whether `call`, which may be null, or the outermost one has an exception.
bool call_has_raised(const struct call *call);

/// Raises an MLIRError with no diagnostics. Returns false.
bool raise_mlir_error(const char *message);
/// Takes the exception that is set, with its traceback.
PyObject *exception_take(void);

/// From here to the call's end, Ctrl-C stops opfx's passes and analyses.
void interrupt_watch(struct call *call);
/// The same, and it reaches the callbacks on MLIR's workers too.
void interrupt_watch_workers(struct call *call);
/// Whether there was a Ctrl-C.
bool interrupt_unwatch(void);

//===----------------------------------------------------------------------===//
// MLIR's worker threads (workers.c)
//===----------------------------------------------------------------------===//

/// Before taking the GIL. If it returns true, call gate_leave after.
bool gate_enter(struct thread *thread);
void gate_leave(void);
/// Keeps this thread's Python state until it exits, instead of making one for
/// each callback. Whoever joins the thread must then not hold the GIL.
void keep_thread_state(void);

#endif
