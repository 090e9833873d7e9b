// What the files of the extension share.
//
// The extension wraps and decides nothing. It adds three things to the C API:
//
//   views    handles on IR that raise, instead of dangling, once it may be gone
//   calls    the scope of one call into MLIR, which collects its diagnostics
//            and the first exception from a Python provider
//   providers  Python callables in the shape of the C callback structs
//
// Unless a comment says otherwise, a function needs the GIL, returns a new
// reference, and fails by returning null or false with an exception set.

#ifndef OPFX_PYTHON_EXTENSION_H
#define OPFX_PYTHON_EXTENSION_H

#include "stable_abi.h"

#include "mlir-c/Diagnostics.h"
#include "mlir-c/IR.h"
#include "mlir-c/Interfaces.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/// For a method table: a function that also takes keywords.
#define KEYWORDS(function)                                                     \
  (PyCFunction)(void (*)(void))(function), METH_VARARGS | METH_KEYWORDS

/// The two arguments that the format "s#" takes for an MlirStringRef.
#define STR_ARG(ref) ((ref).data ? (ref).data : ""), (Py_ssize_t)(ref).length

//===----------------------------------------------------------------------===//
// The module (module.c)
//===----------------------------------------------------------------------===//

// Each file adds its types and functions to the module in one of these, which
// module.c lists.
bool analysis_init(PyObject *module);
bool answers_init(PyObject *module);
bool attribute_init(PyObject *module);
bool cached_init(PyObject *module);
bool constructors_init(PyObject *module);
bool context_init(PyObject *module);
bool crash_init(PyObject *module);
bool deferred_init(PyObject *module);
bool effects_init(PyObject *module);
bool interface_init(PyObject *module);
bool lease_init(PyObject *module);
bool operation_init(PyObject *module);
bool parse_init(PyObject *module);
bool passes_init(PyObject *module);
bool provider_init(PyObject *module);
bool query_init(PyObject *module);
bool registry_init(PyObject *module);
bool report_init(PyObject *module);
bool resource_init(PyObject *module);
bool type_init(PyObject *module);
bool value_init(PyObject *module);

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
// Views (lease.c, operation.c, value.c)
//===----------------------------------------------------------------------===//

enum lease_kind {
  /// Owns a module. A pass run ends the views inside the op that it runs on.
  LEASE_MODULE,
  /// Lends a provider its op, until the callback returns.
  LEASE_CALLBACK,
  /// Borrows from upstream's bindings, for the length of one function.
  LEASE_HOST,
};

/// The right to look at some IR. Every view holds one.
typedef struct Lease {
  PyObject ob_base;
  enum lease_kind kind;
  /// Null once a callback's lease is closed.
  Context *context;
  /// The module's op, or the op that the callback is asked about.
  MlirOperation op;
  /// Why no view may be used at present; or null.
  const char *barred;
  struct View *views;
  /// The object of upstream's bindings that owns the IR; or null.
  PyObject *host;
  /// (name, bytes) that a module was parsed from, for diagnostics; or null.
  PyObject *source;

  /// Other threads are rewriting the IR outside the op's isolated ancestor.
  bool shared;
  /// The op is a stand-in: only its name, attributes and types mean anything.
  bool stand_in;
  /// The tuple of attribute names that a stand-in is narrowed to; or null.
  PyObject *key;
} Lease;

enum view_kind {
  VIEW_MODULE,
  VIEW_OPERATION,
  VIEW_BLOCK,
  VIEW_VALUE,
  VIEW_RESULT,
  VIEW_ARGUMENT,
  VIEW_OPERAND,
  /// These five point to the op.
  VIEW_REGION,
  VIEW_ATTRIBUTES,
  VIEW_OPERAND_VALUES,
  VIEW_OPERANDS,
  VIEW_RESULTS,
  /// Points to the block.
  VIEW_ARGUMENTS,
  VIEW_KIND_COUNT,
};

typedef struct View {
  PyObject ob_base;
  Lease *lease;
  /// What the handle of its kind holds.
  void *ptr;
  /// The lease's list. `link` is null once a pass run has ended the view.
  struct View *next, **link;
  enum view_kind kind;
  /// Which region of the op it is.
  uint32_t index;
} View;

extern PyTypeObject *view_types[VIEW_KIND_COUNT];

/// Makes the class of a kind of view. `slots` gains those that views share.
bool add_view_class(PyObject *module, enum view_kind kind, const char *name,
                    const PyType_Slot *slots, PyTypeObject *base);

Lease *lease_new(enum lease_kind kind, Context *context, MlirOperation op);
/// Ends a callback's lease, and releases the caller's reference to it.
void lease_close(Lease *self);
/// Ends the views of whatever a pass that runs on `anchor` could erase.
void lease_end_views_inside(Lease *lease, MlirOperation anchor);

View *view_new(Lease *lease, enum view_kind kind, const void *ptr);
bool view_raise_invalid(const View *view);

static inline bool view_is_valid(const View *view) {
  return view->link && !view->lease->barred;
}

/// Whether the view may be used now.
static inline bool view_check(const View *view) {
  return view_is_valid(view) || view_raise_invalid(view);
}

/// As view_check, and refuses a stand-in: `what` is no part of a signature.
bool view_check_real(const View *view, const char *what);

enum inspection {
  /// Listing the blocks of the op's regions.
  REACH_CHILDREN,
  /// Visiting all that is nested in the op.
  REACH_ALL,
};

/// Whether a look inside `op` is safe from the passes on other threads.
bool lease_check_reach(const Lease *lease, MlirOperation op,
                       enum inspection reach);

static inline MlirOperation view_op(const View *view) {
  return (MlirOperation){view->ptr};
}

static inline MlirValue view_value(const View *view) {
  return (MlirValue){view->ptr};
}

static inline bool is_value_view(PyObject *object) {
  PyTypeObject *type = Py_TYPE(object);
  return type == view_types[VIEW_RESULT] || type == view_types[VIEW_ARGUMENT] ||
         type == view_types[VIEW_VALUE];
}

/// A valid view of an argument: an Operation or a Module, ours or the host's.
View *operation_from(PyObject *object);
/// A valid view of an argument: a Value, ours or the host's.
View *value_from(PyObject *object);

/// What to give Python for an op or value in the IR of `lease`: a view, or the
/// host's own object if the host lent the IR. None for a null handle.
PyObject *wrap_operation(Lease *lease, MlirOperation op);
PyObject *wrap_value(Lease *lease, MlirValue value);

// Getters that several classes of views share.
PyObject *view_get_context(PyObject *self, void *closure);
/// `kind` names the class, as for host_export.
PyObject *view_get_capsule(PyObject *self, void *kind);
/// A view of the same thing, of the kind that the closure PART(kind) gives.
#define PART(kind) ((void *)(uintptr_t)(kind))
PyObject *view_get_part(PyObject *self, void *closure);
/// The repr of a view that may not be used.
PyObject *view_repr_invalid(PyObject *self);

/// The op that defines `value`, or whose region does.
MlirOperation value_parent(MlirValue value);

//===----------------------------------------------------------------------===//
// Types, attributes and locations (uniqued.c, attribute.c, type.c)
//===----------------------------------------------------------------------===//

/// Something that lasts as long as its context.
typedef struct Uniqued {
  PyObject ob_base;
  Context *context;
  const void *ptr;
} Uniqued;

/// One subclass of Attribute or Type.
struct subclass {
  const char *name;
  const char *doc;
  /// mlirAttributeIsA... or mlirTypeIsA...
  bool (*is_attribute)(MlirAttribute);
  bool (*is_type)(MlirType);
  PyGetSetDef *properties;
  PyMethodDef *methods;
  /// More slots, ending in zero; or null.
  const PyType_Slot *slots;
  /// How many rows above this one its base class is; 0 for the root.
  size_t base;
  PyTypeObject *type;
};

/// A root class and its subclasses. A handle's class is the last that fits it.
struct class_family {
  const char *name;
  const char *doc;
  /// The last part of `name`.
  const char *kind;
  void (*print)(const void *ptr, struct byte_buffer *text);
  /// Null if there is no `parse` method.
  const void *(*parse)(MlirContext context, MlirStringRef text);
  PyGetSetDef *properties;
  /// Instead of `parse` and the casts; or null.
  PyMethodDef *methods;
  struct subclass *subclasses;
  size_t count;
  PyTypeObject *type;
};

bool add_family(PyObject *module, struct class_family *family);
/// None for a null handle.
PyObject *uniqued_new(const struct class_family *family, Context *context,
                      const void *ptr);
/// An argument that is of the family, or of the host's class of that name.
Uniqued *uniqued_from(const struct class_family *family, PyObject *object);
PyObject *uniqued_get_context(PyObject *self, void *closure);
PyObject *uniqued_get_capsule(PyObject *self, void *closure);

/// The rows that every family's table of properties starts with.
#define UNIQUED_PROPERTIES                                                     \
  {"context", uniqued_get_context, NULL, "The Context that owns it.", NULL}, { \
    "_CAPIPtr", uniqued_get_capsule, NULL, "A capsule of the C handle.", NULL  \
  }

extern struct class_family attribute_family, location_family, type_family;

/// Sets `handle`, an MlirAttribute or an MlirType, from such an argument, which
/// must be of `context`.
bool uniqued_in_context(MlirContext context, const struct class_family *family,
                        PyObject *object, void *handle);

PyObject *wrap_attribute(Context *context, MlirAttribute attribute);
PyObject *wrap_type(Context *context, MlirType type);
PyObject *wrap_location(Context *context, MlirLocation location);

//===----------------------------------------------------------------------===//
// Upstream's bindings (host.c)
//===----------------------------------------------------------------------===//

/// What an object of upstream's bindings holds.
struct borrowed {
  void *ptr;
  /// These two are the caller's to release.
  Context *context;
  PyObject *owner;
};

/// Takes `object` as the host's `kind`, such as "Value". A Module passes for an
/// Operation. Anything else raises TypeError, which for an object of another
/// MLIR says so.
bool host_borrow(PyObject *object, const char *kind, struct borrowed *out);
/// The host's object for a handle.
PyObject *host_wrap(const char *kind, const void *ptr);
/// The `_CAPIPtr` of a handle. `lease` is null for what lasts with the context.
PyObject *host_export(Context *context, Lease *lease, const char *kind,
                      const void *ptr);
/// Invalidates the host's objects for the ops inside `op`.
bool host_forget_inside(const View *op);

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
  bool has_had_workers, watches_interrupts;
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

/// Tells the requests for deferred answers (deferred.c) that a call is over.
void requests_outlive(const struct call *call);
/// Ends the context's requests, so that a later query asks again.
void requests_abandon(const Context *context);
/// Inside an `async def` method, the context of its op; otherwise None.
PyObject *requests_current_context(void);

/// Raises an MLIRError with no diagnostics. Returns false.
bool raise_mlir_error(const char *message);
/// Takes the exception that is set, with its traceback.
PyObject *exception_take(void);

/// Python handles Ctrl-C on the main thread alone, which cannot while it waits
/// for workers. From here to the call's end, Ctrl-C reaches their callbacks.
void interrupt_watch(struct call *call);
void interrupt_unwatch(void);

//===----------------------------------------------------------------------===//
// Printing (print.c)
//===----------------------------------------------------------------------===//

/// str(op), for an op in the IR of `view`.
PyObject *print_operation(const View *view, MlirOperation op);

// Methods of Operation.
PyObject *operation_get_asm(PyObject *self, PyObject *args, PyObject *keywords);
PyObject *operation_print(PyObject *self, PyObject *args, PyObject *keywords);
PyObject *operation_write_bytecode(PyObject *self, PyObject *args,
                                   PyObject *keywords);
PyObject *operation_verify(PyObject *self, PyObject *unused);

//===----------------------------------------------------------------------===//
// Effects (effects.c, resource.c)
//===----------------------------------------------------------------------===//

/// opfx.UNKNOWN. Borrowed.
extern PyObject *unknown_answer;

/// A converter for "O&": a SideEffectResource, or None for a null handle.
int as_resource(PyObject *object, void *resource);
/// None for a null handle.
PyObject *wrap_resource(MlirSideEffectResource resource);
PyObject *wrap_effect_instance(Lease *lease, MlirMemoryEffectInstance from);

/// Gives `callback` the MemoryEffectInstance `object`, as an effect of `op`.
bool report_effect(PyObject *object, MlirOperation op,
                   MlirMemoryEffectInstancesCallback callback, void *user);

#endif
