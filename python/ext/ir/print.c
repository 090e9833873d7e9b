// Printing and verifying ops. Both can reach a provider: printing verifies.

#include "ir/ir.h"

#include "mlir-c/Opfx/IR.h"
#include "mlir-c/Opfx/Registry.h"
#include "mlir-c/Opfx/Run.h"

struct printing {
  int binary, debug_info, pretty_debug_info, generic, local_scope,
      assume_verified, skip_regions;
  /// Negative for none.
  Py_ssize_t large_elements_limit;
};

static MlirOpPrintingFlags flags_for(struct printing options) {
  MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
  if (options.large_elements_limit >= 0)
    mlirOpPrintingFlagsElideLargeElementsAttrs(flags,
                                               options.large_elements_limit);
  if (options.debug_info)
    mlirOpPrintingFlagsEnableDebugInfo(flags, true, options.pretty_debug_info);
  if (options.generic)
    mlirOpPrintingFlagsPrintGenericOpForm(flags);
  if (options.local_scope)
    mlirOpPrintingFlagsUseLocalScope(flags);
  if (options.assume_verified)
    mlirOpPrintingFlagsAssumeVerified(flags);
  if (options.skip_regions)
    mlirOpPrintingFlagsSkipRegions(flags);
  return flags;
}

static void print_to(struct byte_buffer *text, MlirOperation op,
                     struct printing options) {
  MlirOpPrintingFlags flags = flags_for(options);
  if (mlirLogicalResultIsFailure(
          opfxOperationPrint(op, flags, buffer_add, text)))
    text->failed = true;
  mlirOpPrintingFlagsDestroy(flags);
}

/// Begins a call that reads all of `op`, which is in the IR of `view`.
static bool begin_reading(struct call *call, const View *view,
                          MlirOperation op) {
  return view_check(view) && lease_check_reach(view->lease, op, REACH_ALL) &&
         call_begin_on(call, view, CALL_READ);
}

static PyObject *print_with_options(const View *view, MlirOperation op,
                                    struct printing options) {
  struct byte_buffer text = {0};
  // Otherwise MLIR would number the values of the whole module, parts of which
  // other threads may be rewriting.
  options.local_scope |= view->lease->kind == LEASE_CALLBACK;
  if (view_is_valid(view) && view->lease->stand_in && !view->lease->key) {
    options.generic = options.assume_verified = true;
    print_to(&text, op, options);
  } else {
    struct call call;
    if (!view_check_real(view, "the text of the op") ||
        !begin_reading(&call, view, op))
      return NULL;
    PyThreadState *state = PyEval_SaveThread();
    print_to(&text, op, options);
    PyEval_RestoreThread(state);
    if (!call_end(&call, true, NULL)) {
      free(text.data);
      return NULL;
    }
  }
  return options.binary ? buffer_to_bytes(&text) : buffer_to_str(&text);
}

PyObject *print_operation(const View *view, MlirOperation op) {
  return print_with_options(view, op,
                            (struct printing){.large_elements_limit = -1});
}

/// A converter for "O&": a Py_ssize_t that is not negative, or None for -1.
static int as_optional_count(PyObject *object, void *out) {
  Py_ssize_t *count = out;
  *count = object == Py_None ? -1 : PyNumber_AsSsize_t(object, NULL);
  if (object != Py_None && *count < 0 && !PyErr_Occurred())
    PyErr_Format(PyExc_ValueError, "expected no negative number, got %R",
                 object);
  return !PyErr_Occurred();
}

#define OPTION_NAMES                                                           \
  "binary", "large_elements_limit", "enable_debug_info", "pretty_debug_info",  \
      "print_generic_op_form", "use_local_scope", "assume_verified",           \
      "skip_regions"
#define OPTION_FORMAT "pO&pppppp"
#define OPTION_FIELDS(o)                                                       \
  &o.binary, as_optional_count, &o.large_elements_limit, &o.debug_info,        \
      &o.pretty_debug_info, &o.generic, &o.local_scope, &o.assume_verified,    \
      &o.skip_regions

PyObject *operation_get_asm(PyObject *self, PyObject *args,
                            PyObject *keywords) {
  static char *names[] = {OPTION_NAMES, NULL};
  struct printing options = {.large_elements_limit = -1};
  if (!PyArg_ParseTupleAndKeywords(args, keywords, "|" OPTION_FORMAT ":get_asm",
                                   names, OPTION_FIELDS(options)))
    return NULL;
  return print_with_options((View *)self, view_op((View *)self), options);
}

/// Takes over the reference to `data`, which may be null.
static PyObject *write_to(PyObject *file, PyObject *data) {
  PyObject *result =
      data ? PyObject_CallMethod(file, "write", "(N)", data) : NULL;
  Py_XDECREF(result);
  return result ? Py_NewRef(Py_None) : NULL;
}

PyObject *operation_print(PyObject *self, PyObject *args, PyObject *keywords) {
  static char *names[] = {"file", OPTION_NAMES, NULL};
  struct printing options = {.large_elements_limit = -1};
  PyObject *file = Py_None;
  if (!PyArg_ParseTupleAndKeywords(args, keywords, "|$O" OPTION_FORMAT ":print",
                                   names, &file, OPTION_FIELDS(options)))
    return NULL;
  PyObject *text =
      print_with_options((View *)self, view_op((View *)self), options);
  PyObject *standard = PySys_GetObject("stdout");
  return write_to(file == Py_None && standard ? standard : file, text);
}

PyObject *operation_write_bytecode(PyObject *self, PyObject *args,
                                   PyObject *keywords) {
  static char *names[] = {"file", "desired_version", NULL};
  const View *view = (View *)self;
  PyObject *file;
  Py_ssize_t version = -1;
  struct call call;
  if (!PyArg_ParseTupleAndKeywords(args, keywords, "O|O&:write_bytecode", names,
                                   &file, as_optional_count, &version) ||
      !begin_reading(&call, view, view_op(view)))
    return NULL;
  // The writer takes every value and block to be defined inside the op.
  bool whole = !mlirOperationGetParentOperation(view_op(view)).ptr ||
               ((opfxOperationGetTraits(view_op(view)) & OpfxTraitIsolated) &&
                !mlirOperationGetNumOperands(view_op(view)) &&
                !mlirOperationGetNumSuccessors(view_op(view)));
  struct byte_buffer bytes = {0};
  PyThreadState *state = PyEval_SaveThread();
  bool written = whole && mlirLogicalResultIsSuccess(opfxOperationWriteBytecode(
                              view_op(view), version, buffer_add, &bytes));
  PyEval_RestoreThread(state);
  if (call_end(&call, written,
               whole ? "Unable to write bytecode"
                     : "Only an isolated op with no operands, such as a module "
                       "or a function, can be written as bytecode"))
    return write_to(file, buffer_to_bytes(&bytes));
  free(bytes.data);
  return NULL;
}

PyObject *operation_verify(PyObject *self, PyObject *Py_UNUSED(unused)) {
  const View *view = (View *)self;
  struct call call;
  if (!begin_reading(&call, view, view_op(view)))
    return NULL;
  PyThreadState *state = PyEval_SaveThread();
  bool valid = mlirLogicalResultIsSuccess(opfxOperationVerify(view_op(view)));
  PyEval_RestoreThread(state);
  return call_end(&call, valid, "Verification failed") ? Py_NewRef(Py_True)
                                                       : NULL;
}
