// Python callables as providers. Every `attach` goes through provider_attach,
// and every question to Python through provider_ask.

#ifndef OPFX_PYTHON_PROVIDER_H
#define OPFX_PYTHON_PROVIDER_H

#include "extension.h"

#include "mlir-c/Opfx/Answer.h"

/// The `userData` of a Python provider. The registry owns the struct, and the
/// Context owns its references, so that the collector can see a provider that
/// refers to its context.
struct python_provider {
  /// Null once the context has let go; the answer is then unknown.
  Context *context;
  /// What is called with the op.
  PyObject *method;
  /// Whether it is asked about stand-ins, and their `key`; see Lease.
  bool stand_ins;
  PyObject *key;
  /// Null for an interface that was defined at run time.
  const struct builtin *builtin;
  /// In seconds, for a deferred provider, whose `method` starts a request.
  double timeout;
  /// Whether it holds a reference to `context`.
  bool keeps_context;
  /// Whether an exception that no call could raise has been reported.
  bool has_reported;
  struct python_provider *next, **link;
};

/// A provider that is not attached yet.
struct python_provider *provider_new(Context *context, PyObject *method);
/// The `destruct` of a Python provider. Needs no GIL.
void provider_destruct(void *provider);

/// opfxAttach, for `callbacks` whose `userData` is `provider` and whose
/// `destruct` ends it. A refusal ends it too.
bool provider_attach(struct python_provider *provider, MlirStringRef op_name,
                     OpfxInterface interface, const void *callbacks,
                     const OpfxAttachOptions *options);

typedef MlirLogicalResult (*attach_function)(MlirContext, MlirStringRef,
                                             OpfxInterface, const void *,
                                             const OpfxAttachOptions *);

/// provider_attach, with another function in the place of opfxAttach.
bool provider_attach_with(attach_function attach,
                          struct python_provider *provider,
                          MlirStringRef op_name, OpfxInterface interface,
                          const void *callbacks,
                          const OpfxAttachOptions *options);

/// The function of an opfx._native.Native. Its library stays loaded for good.
bool native_function(PyObject *native, void (**function)(void));

/// Where an answer goes.
struct answer_sink {
  /// The callback that the interface's method was given, and its data; or null
  /// and the address of the method's result.
  void (*callback)(void);
  void *data;
  /// Outside a provider's callback: where to note that a part is opfx.UNKNOWN.
  bool *unknown;
  /// For an interface with a layout.
  const struct builtin *builtin;
};

/// Hands on `answer`, which Python gave about `op` and is not opfx.UNKNOWN.
typedef bool (*answer_reader)(PyObject *answer, View *op,
                              struct answer_sink sink);

/// Does a provider's work in Python, given the view of the op.
typedef bool (*provider_body)(struct python_provider *provider, View *op,
                              void *data);

/// From a provider's method, on any thread and with or without the GIL: runs
/// `body` with the GIL. If it raises, the answer is a failure and the call that
/// led here raises the exception.
void provider_run(struct python_provider *provider, MlirOperation op,
                  provider_body body, void *data);

/// provider_run, to call the provider's method with the op and read its answer.
void provider_ask(struct python_provider *provider, MlirOperation op,
                  answer_reader read, struct answer_sink sink);

/// Sets `*message` to "TYPE: TEXT". Returns what keeps that alive, or null, and
/// raises nothing.
PyObject *exception_message(PyObject *exception, MlirStringRef *message);

/// Drops the references of the context's providers.
void providers_clear(Context *context);
int providers_traverse(Context *context, visitproc visit, void *arg);
/// Makes them keep the context alive, once nothing in Python may.
void providers_keep_context(Context *context);

/// The shape of every built-in interface's struct of callbacks.
struct builtin_callbacks {
  void (*construct)(void *), (*destruct)(void *), (*method)(void);
  void *user_data;
};

// For MLIR's worker threads (workers.c).

/// Before taking the GIL. If it returns true, call gate_leave after.
bool gate_enter(struct thread *thread);
void gate_leave(void);
/// Keeps this thread's Python state until it exits, instead of making one for
/// each callback. Whoever joins the thread must then not hold the GIL.
void keep_thread_state(void);

/// A built-in interface (answers.c).
struct builtin {
  OpfxInterface interface;
  /// The method of a Python provider.
  void (*method)(void);
  answer_reader read;
  /// Null for upstream's two interfaces.
  const OpfxLayout *layout;
  /// With a layout: takes an answer and the op, and gives a tuple with a dict
  /// of fields for each part.
  PyObject *encode;
};

bool is_builtin(PyObject *object);
/// A converter for "O&", from a capsule to a `const struct builtin *`.
int as_builtin(PyObject *capsule, void *builtin);
/// A converter for "O&" to an OpfxInterface, from such a capsule or from that
/// of an interface defined at run time (interface.c).
int as_interface(PyObject *object, void *interface);

/// Gives `callback` the struct that has the fields in `dict`, as a part of an
/// answer about `op` (fields.c).
bool report_fields(const OpfxLayout *layout, PyObject *dict, MlirOperation op,
                   OpfxAnswerCallback callback, void *user);
/// The dict of the fields of `part`.
PyObject *wrap_fields(Context *context, const OpfxLayout *layout,
                      const void *part);

#endif
