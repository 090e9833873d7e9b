// Python callables as providers. Every `attach` goes through provider_attach,
// and every question to Python through provider_run.

#ifndef OPFX_PYTHON_PROVIDERS_H
#define OPFX_PYTHON_PROVIDERS_H

#include "ir/ir.h"

#include "mlir-c/Opfx/Deferred.h"
#include "mlir-c/Opfx/Dynamic.h"

// Each adds its file's types and functions to the module; module.c lists them.
bool answers_init(PyObject *module);
bool attach_init(PyObject *module);
bool cached_init(PyObject *module);
bool deferred_init(PyObject *module);
bool effects_init(PyObject *module);
bool interface_init(PyObject *module);
bool query_init(PyObject *module);
bool registry_init(PyObject *module);
bool resource_init(PyObject *module);

//===----------------------------------------------------------------------===//
// Providers (provider.c, attach.c, native.c)
//===----------------------------------------------------------------------===//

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

//===----------------------------------------------------------------------===//
// The built-in interfaces (answers.c, fields.c)
//===----------------------------------------------------------------------===//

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

//===----------------------------------------------------------------------===//
// Cached and deferred providers (cached.c, deferred.c)
//===----------------------------------------------------------------------===//

OpfxFailureKind failure_kind_of(PyObject *exception);

/// Whether the call that this thread works for has an exception, which Ctrl-C
/// may give it here. Sets none itself.
bool wait_must_end(Context *context);

/// The `request` of a deferred provider. Needs no GIL.
void request_answer(MlirOperation signature, OpfxDeferredAnswer answer,
                    void *provider);

/// Starts the context's requests that were held back, and waits without the GIL
/// until all have ended. False if wait_must_end cut that short.
bool requests_finish(Context *context);

/// Tells the requests for deferred answers (deferred.c) that a call is over.
void requests_outlive(const struct call *call);
/// Ends the context's requests, so that a later query asks again.
void requests_abandon(const Context *context);
/// Inside an `async def` method, the context of its op; otherwise None.
PyObject *requests_current_context(void);

//===----------------------------------------------------------------------===//
// Interfaces defined at run time (interface.c, interface_value.c)
//===----------------------------------------------------------------------===//

/// The limit of OpfxMethodSignature.
enum { MOST_PARAMETERS = 32 };

/// A value of any OpfxCType.
union native_value {
  bool boolean;
  int32_t i32;
  uint32_t u32;
  int64_t i64;
  uint64_t u64;
  float f32;
  double f64;
  /// Also any handle.
  void *pointer;
  MlirStringRef string;
};

size_t c_type_size(OpfxCType type);

static inline bool is_ir_type(OpfxCType type) {
  return type == OpfxCTypeOperation || type == OpfxCTypeValue;
}

/// Converts `object`, or raises if it does not fit. A handle must be of
/// `context`. Returns what keeps `*out` alive, which for an op or a value that
/// is not None is its View.
PyObject *c_value_from(OpfxCType type, PyObject *object, Context *context,
                       union native_value *out);

/// `value` points to one of `type`. An op or a value is in the IR of `lease`.
PyObject *c_value_wrap(OpfxCType type, const void *value, Lease *lease);

/// The outermost op around the op or value that `value` points to. Null for a
/// null handle, or any other type.
void *c_value_root(OpfxCType type, const void *value);

#endif
