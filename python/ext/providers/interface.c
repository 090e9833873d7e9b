// Defining, implementing and calling run-time interfaces. Python knows one by
// a capsule, and a method by its position.

#include "providers/providers.h"

static const char capsule_name[] = "opfx.interface";

int as_interface(PyObject *object, void *interface) {
  OpfxInterface *out = interface;
  const struct builtin *builtin;
  if (is_builtin(object) && as_builtin(object, (void *)&builtin))
    *out = builtin->interface;
  else
    out->ptr = PyCapsule_GetPointer(object, capsule_name);
  return out->ptr != NULL;
}

/// Starts the message of a conversion's exception with where the value was.
static void locate_error(MlirStringRef interface, MlirStringRef method,
                         const char *place) {
  PyObject *kind = PyErr_Occurred();
  if (kind != PyExc_TypeError && kind != PyExc_OverflowError &&
      kind != PyExc_ValueError)
    return;
  PyObject *exception = exception_take();
  PyErr_Format(kind, "%s of %s.%s: %S", place, interface.data, method.data,
               exception);
  Py_DECREF(exception);
}

/// Python can keep alive only the IR that it was given a view of.
static bool raise_foreign_ir(void) {
  PyErr_SetString(PyExc_ValueError,
                  "it is in another module than the op and the arguments");
  return false;
}

//===----------------------------------------------------------------------===//
// Defining
//===----------------------------------------------------------------------===//

struct method_storage {
  OpfxCType parameters[MOST_PARAMETERS];
  union native_value default_result;
};

/// `row` is (name, result type, parameter types as bytes[, default]). What the
/// signature borrows beyond `row` is added to `owners`.
static bool read_method(MlirStringRef interface, PyObject *row,
                        OpfxMethodSignature *signature,
                        struct method_storage *storage, PyObject *owners) {
  int result;
  MlirStringRef name, types;
  PyObject *fallback = NULL;
  if (!PyArg_ParseTuple(row, "O&iO&|O", as_string, &name, &result, as_bytes,
                        &types, &fallback))
    return false;
  // opfxInterfaceDefine refuses more parameters before it reads any.
  for (size_t i = 0; i < types.length && i < MOST_PARAMETERS; i++)
    storage->parameters[i] = (OpfxCType)types.data[i];
  *signature = (OpfxMethodSignature){.size = sizeof *signature,
                                     .name = name,
                                     .result = (OpfxCType)result,
                                     .defaultResult = &storage->default_result,
                                     .numParameters = (intptr_t)types.length,
                                     .parameters = storage->parameters};
  if (!fallback ||
      list_take(owners, c_value_from(signature->result, fallback, NULL,
                                     &storage->default_result)))
    return true;
  locate_error(interface, name, "the default");
  return false;
}

static PyObject *define_interface(PyObject *Py_UNUSED(module), PyObject *args) {
  MlirStringRef name;
  PyObject *rows;
  if (!PyArg_ParseTuple(args, "O&O!:define_interface", as_string, &name,
                        &PyTuple_Type, &rows))
    return NULL;
  size_t count = (size_t)PyTuple_Size(rows);
  OpfxMethodSignature *signatures = calloc(count + 1, sizeof *signatures);
  struct method_storage *storage = calloc(count + 1, sizeof *storage);
  PyObject *owners = signatures && storage ? PyList_New(0) : PyErr_NoMemory();
  bool ok = signatures && storage && owners;
  for (size_t i = 0; ok && i < count; i++)
    ok = read_method(name, PyTuple_GetItem(rows, (Py_ssize_t)i), &signatures[i],
                     &storage[i], owners);
  struct byte_buffer why = {0};
  OpfxInterface interface = {NULL};
  if (ok)
    interface = opfxInterfaceDefine(name, (intptr_t)count, signatures,
                                    buffer_add, &why);
  if (ok && !interface.ptr) {
    PyObject *message = buffer_to_str(&why);
    if (message)
      PyErr_SetObject(PyExc_ValueError, message);
    Py_XDECREF(message);
    ok = false;
  }
  Py_XDECREF(owners);
  free(storage);
  free(signatures);
  return ok ? PyCapsule_New((void *)interface.ptr, capsule_name, NULL) : NULL;
}

//===----------------------------------------------------------------------===//
// Implementing
//===----------------------------------------------------------------------===//

struct invocation {
  intptr_t position;
  const void *const *arguments;
  void *result;
};

static PyObject *wrap_arguments(const OpfxMethodSignature *signature, View *op,
                                const void *const *arguments) {
  PyObject *tuple = PyTuple_New(signature->numParameters + 1);
  if (tuple)
    PyTuple_SetItem(tuple, 0, Py_NewRef((PyObject *)op));
  for (intptr_t i = 0; tuple && i < signature->numParameters; i++) {
    PyObject *item =
        c_value_wrap(signature->parameters[i], arguments[i], op->lease);
    if (!item || PyTuple_SetItem(tuple, i + 1, item) < 0)
      Py_CLEAR(tuple);
  }
  return tuple;
}

/// Where the IR of `result` came from: -1 for the op, or an argument's
/// position, or the number of parameters for neither. What is no IR counts as
/// the op's.
static intptr_t origin_of(const OpfxMethodSignature *signature, View *op,
                          const void *const *arguments, const void *result) {
  void *root = c_value_root(signature->result, result);
  if (!root || root == c_value_root(OpfxCTypeOperation, &op->ptr))
    return -1;
  intptr_t i = 0;
  while (i < signature->numParameters &&
         root != c_value_root(signature->parameters[i], arguments[i]))
    i++;
  return i;
}

static bool store_result(const OpfxMethodSignature *signature, View *op,
                         const struct invocation *invocation,
                         PyObject *answer) {
  Context *context = op->lease->context;
  union native_value value;
  PyObject *owner = c_value_from(signature->result, answer, context, &value);
  bool ok = owner && (origin_of(signature, op, invocation->arguments, &value) <
                          signature->numParameters ||
                      raise_foreign_ir());
  // The context's table of strings makes it outlast the provider.
  if (ok && signature->result == OpfxCTypeStringRef)
    value.string =
        mlirIdentifierStr(mlirIdentifierGet(context->handle, value.string));
  if (ok)
    memcpy(invocation->result, &value, c_type_size(signature->result));
  Py_XDECREF(owner);
  return ok;
}

/// The provider's `method` is the pair (interface, tuple of functions).
static bool run_method(struct python_provider *provider, View *op, void *data) {
  const struct invocation *invocation = data;
  OpfxInterface interface;
  if (!as_interface(PyTuple_GetItem(provider->method, 0), &interface))
    return false;
  const OpfxMethodSignature *signature = opfxMethodGetSignature(
      opfxInterfaceGetMethod(interface, invocation->position));
  PyObject *function = PyTuple_GetItem(PyTuple_GetItem(provider->method, 1),
                                       invocation->position);
  PyObject *arguments =
      function ? wrap_arguments(signature, op, invocation->arguments) : NULL;
  PyObject *answer =
      arguments ? PyObject_CallObject(function, arguments) : NULL;
  bool ok = answer != NULL;
  if (answer == unknown_answer)
    opfxAnswerUnknown();
  else if (answer && !(ok = store_result(signature, op, invocation, answer)))
    locate_error(opfxInterfaceGetName(interface), signature->name,
                 "the result");
  Py_XDECREF(answer);
  Py_XDECREF(arguments);
  return ok;
}

static void invoke_python_method(MlirOperation op, intptr_t position,
                                 const void *const *arguments, void *result,
                                 void *provider) {
  provider_run(provider, op, run_method,
               &(struct invocation){position, arguments, result});
}

static MlirLogicalResult attach_dynamic(MlirContext context,
                                        MlirStringRef op_name,
                                        OpfxInterface interface,
                                        const void *callbacks,
                                        const OpfxAttachOptions *options) {
  return opfxDynamicAttach(context, op_name, interface,
                           *(const OpfxDynamicCallbacks *)callbacks, options);
}

/// `functions` are all native ones.
static bool attach_native(struct python_provider *provider,
                          MlirStringRef op_name, OpfxInterface interface,
                          PyObject *functions,
                          const OpfxAttachOptions *options) {
  intptr_t count = opfxInterfaceGetNumMethods(interface);
  union {
    void (*hook)(void *);
    OpfxFunction method;
    void *data;
  } *fields = calloc((size_t)count + 3, sizeof *fields);
  bool ok = fields || PyErr_NoMemory();
  for (intptr_t i = 0; fields && ok && i < count; i++) {
    PyObject *function = PyTuple_GetItem(functions, i);
    ok = function && native_function(function, &fields[i + 2].method);
  }
  if (fields && ok) {
    fields[1].hook = provider_destruct;
    fields[count + 2].data = provider;
    ok = provider_attach(provider, op_name, interface, fields, options);
  } else {
    provider_destruct(provider);
  }
  free(fields);
  return ok;
}

static PyObject *attach_methods(PyObject *Py_UNUSED(module), PyObject *args) {
  Context *context;
  MlirStringRef op_name;
  PyObject *capsule, *functions;
  OpfxInterface interface;
  OpfxAttachOptions options = {.size = sizeof options};
  int native;
  if (!PyArg_ParseTuple(args, "O!O&OO!pO&:attach_methods", ContextType,
                        &context, as_string, &op_name, &capsule, &PyTuple_Type,
                        &functions, &native, as_string, &options.source) ||
      !as_interface(capsule, &interface))
    return NULL;
  PyObject *pair = PyTuple_Pack(2, capsule, functions);
  struct python_provider *provider = pair ? provider_new(context, pair) : NULL;
  Py_XDECREF(pair);
  if (!provider)
    return NULL;
  OpfxDynamicCallbacks callbacks = {NULL, provider_destruct,
                                    invoke_python_method, provider};
  bool attached =
      native ? attach_native(provider, op_name, interface, functions, &options)
             : provider_attach_with(attach_dynamic, provider, op_name,
                                    interface, &callbacks, &options);
  return attached ? Py_NewRef(Py_None) : NULL;
}

//===----------------------------------------------------------------------===//
// Calling
//===----------------------------------------------------------------------===//

struct arguments {
  intptr_t count;
  union native_value values[MOST_PARAMETERS];
  const void *addresses[MOST_PARAMETERS];
  /// What c_value_from returned.
  PyObject *owners[MOST_PARAMETERS];
};

static bool read_arguments(OpfxInterface interface,
                           const OpfxMethodSignature *signature, View *op,
                           PyObject *given, struct arguments *out) {
  for (int i = 0; i < signature->numParameters; i++) {
    PyObject *item = PyTuple_GetItem(given, i);
    out->addresses[i] = &out->values[i];
    out->owners[i] = item ? c_value_from(signature->parameters[i], item,
                                         op->lease->context, &out->values[i])
                          : NULL;
    if (!out->owners[i]) {
      char place[32];
      PyOS_snprintf(place, sizeof place, "argument %d", i + 1);
      locate_error(opfxInterfaceGetName(interface), signature->name, place);
      return false;
    }
    out->count++;
  }
  return true;
}

/// The first of the views that may not be used now; or null.
static const View *find_invalid(const OpfxMethodSignature *signature,
                                const View *op,
                                const struct arguments *arguments) {
  for (intptr_t i = 0; i < arguments->count; i++)
    if (is_ir_type(signature->parameters[i]) && arguments->values[i].pointer &&
        !view_is_valid((View *)arguments->owners[i]))
      return (View *)arguments->owners[i];
  return view_is_valid(op) ? NULL : op;
}

static PyObject *wrap_result(const OpfxMethodSignature *signature, View *op,
                             const struct arguments *arguments,
                             const union native_value *result) {
  intptr_t origin = origin_of(signature, op, arguments->addresses, result);
  if (origin >= arguments->count) {
    raise_foreign_ir();
    return NULL;
  }
  const View *source = origin < 0 ? op : (View *)arguments->owners[origin];
  return c_value_wrap(signature->result, result, source->lease);
}

static PyObject *make_call(OpfxInterface interface, OpfxMethod method, View *op,
                           const struct arguments *arguments) {
  const OpfxMethodSignature *signature = opfxMethodGetSignature(method);
  struct call call;
  if (!call_begin_on(&call, op, CALL_READ))
    return NULL;
  // Another thread may have run passes while this one waited for its turn.
  const View *invalid = find_invalid(signature, op, arguments);
  if (invalid) {
    if (call_end(&call, true, NULL))
      view_raise_invalid(invalid);
    return NULL;
  }
  union native_value result;
  PyThreadState *state = PyEval_SaveThread();
  OpfxOutcome outcome = opfxMethodCall(method, view_op(op), arguments->count,
                                       arguments->addresses, &result);
  PyEval_RestoreThread(state);
  // Once the turn is over, the result's IR or provider may go.
  PyObject *answer = wrap_result(signature, op, arguments, &result);
  if (!answer) {
    locate_error(opfxInterfaceGetName(interface), signature->name,
                 "the result");
    PyObject *exception = exception_take();
    if (call.exception)
      Py_DECREF(exception);
    else
      call.exception = exception;
  }
  if (!call_end(&call, outcome != OpfxOutcomeFailed, "A provider failed"))
    Py_CLEAR(answer);
  return answer;
}

static PyObject *call_method(PyObject *Py_UNUSED(module), PyObject *args) {
  OpfxInterface interface;
  Py_ssize_t position;
  PyObject *object, *given;
  if (!PyArg_ParseTuple(args, "O&nOO!:call_method", as_interface, &interface,
                        &position, &object, &PyTuple_Type, &given) ||
      !check_index(position, opfxInterfaceGetNumMethods(interface)))
    return NULL;
  View *op = operation_from(object);
  if (!op)
    return NULL;
  OpfxMethod method = opfxInterfaceGetMethod(interface, position);
  struct arguments arguments;
  arguments.count = 0;
  PyObject *answer = read_arguments(interface, opfxMethodGetSignature(method),
                                    op, given, &arguments)
                         ? make_call(interface, method, op, &arguments)
                         : NULL;
  for (intptr_t i = 0; i < arguments.count; i++)
    Py_DECREF(arguments.owners[i]);
  Py_DECREF(op);
  return answer;
}

bool interface_init(PyObject *module) {
  static PyMethodDef functions[] = {
      {"define_interface", define_interface, METH_VARARGS, NULL},
      {"attach_methods", attach_methods, METH_VARARGS, NULL},
      {"call_method", call_method, METH_VARARGS, NULL},
      {0},
  };
  return !PyModule_AddFunctions(module, functions);
}
