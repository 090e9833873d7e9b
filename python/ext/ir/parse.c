// opfx.ir.Module.

#include "ir/ir.h"

#include "mlir-c/Opfx/IR.h"
#include "mlir-c/Opfx/Run.h"

/// `source` is (name, contents), both bytes.
static PyObject *parse_source(Context *context, PyObject *source, bool verify) {
  MlirStringRef name, contents;
  struct call call;
  if (!PyArg_ParseTuple(source, "O&O&", as_bytes, &name, as_bytes, &contents) ||
      !call_begin(&call, context, CALL_READ))
    return NULL;
  call.source = source;
  PyThreadState *state = PyEval_SaveThread();
  MlirModule module = opfxModuleCreateParse(context->handle, contents, name);
  MlirOperation op = {NULL};
  if (module.ptr)
    op = mlirModuleGetOperation(module);
  bool valid = op.ptr &&
               (!verify || mlirLogicalResultIsSuccess(opfxOperationVerify(op)));
  PyEval_RestoreThread(state);

  Lease *lease = call_end(&call, valid, "Unable to parse module assembly")
                     ? lease_new(LEASE_MODULE, context, op)
                     : NULL;
  if (!lease) {
    if (op.ptr)
      mlirOperationDestroy(op);
    return NULL;
  }
  lease->source = Py_NewRef(source);
  View *view = view_new(lease, VIEW_MODULE, op.ptr);
  Py_DECREF(lease);
  return (PyObject *)view;
}

/// Takes over the reference to `source`, which may be null.
static PyObject *parse_in(PyObject *argument, PyObject *source, bool verify) {
  Context *context = source ? context_from(argument) : NULL;
  PyObject *module = context ? parse_source(context, source, verify) : NULL;
  Py_XDECREF((PyObject *)context);
  Py_XDECREF(source);
  return module;
}

static PyObject *module_parse(PyObject *Py_UNUSED(type), PyObject *args,
                              PyObject *keywords) {
  static char *names[] = {"asm", "context", "source_name", "verify", NULL};
  PyObject *text, *context = NULL, *name = Py_None;
  int verify = true;
  if (!PyArg_ParseTupleAndKeywords(args, keywords, "O|O$Op:parse", names, &text,
                                   &context, &name, &verify))
    return NULL;
  return parse_in(context,
                  call_python("opfx._sources", "of_text", "(OO)", text, name),
                  verify);
}

static PyObject *module_parse_file(PyObject *Py_UNUSED(type), PyObject *args,
                                   PyObject *keywords) {
  static char *names[] = {"path", "context", NULL};
  PyObject *path, *context = NULL;
  if (!PyArg_ParseTupleAndKeywords(args, keywords, "O|O:parseFile", names,
                                   &path, &context))
    return NULL;
  return parse_in(context, call_python("opfx._sources", "of_file", "(O)", path),
                  true);
}

static PyObject *module_body(PyObject *self, void *Py_UNUSED(closure)) {
  const View *view = (View *)self;
  if (!view_check(view))
    return NULL;
  // A module that has not been verified may have no block.
  MlirOperation op = view_op(view);
  MlirBlock body = {NULL};
  if (mlirOperationGetNumRegions(op))
    body = mlirRegionGetFirstBlock(mlirOperationGetRegion(op, 0));
  if (!body.ptr)
    return PyErr_Format(PyExc_ValueError, "the module has no body");
  return (PyObject *)view_new(view->lease, VIEW_BLOCK, body.ptr);
}

static PyObject *module_context(PyObject *self, void *Py_UNUSED(closure)) {
  return Py_NewRef((PyObject *)((View *)self)->lease->context);
}

static PyObject *module_str(PyObject *self) {
  return print_operation((View *)self, view_op((View *)self));
}

static PyObject *module_repr(View *self) {
  return PyUnicode_FromFormat(
      "<opfx.ir.Module from '%s'>",
      PyBytes_AsString(PyTuple_GetItem(self->lease->source, 0)));
}

bool parse_init(PyObject *module) {
  static PyMethodDef methods[] = {
      {"parse", KEYWORDS(module_parse) | METH_STATIC,
       "parse(asm, context=None, *, source_name=None, verify=True)\n--\n\n"
       "Parses text (str or bytes) or bytecode, or raises MLIRError.\n\n"
       "`source_name` is the file name in locations."},
      {"parseFile", KEYWORDS(module_parse_file) | METH_STATIC,
       "parseFile(path, context=None)\n--\n\n"
       "Parses a file of text or bytecode, or raises MLIRError."},
      {0},
  };
  static PyGetSetDef properties[] = {
      {"operation", view_get_part, NULL, "Its builtin.module op.",
       PART(VIEW_OPERATION)},
      {"body", module_body, NULL, "The Block of its top-level ops.", NULL},
      {"context", module_context, NULL, "Its Context.", NULL},
      {"_CAPIPtr", view_get_capsule, NULL, "A capsule of the MlirModule.",
       "Module"},
      {0},
  };
  PyType_Slot slots[] = {
      {Py_tp_doc, "Parsed IR. It lasts while this or any view of it does."},
      {Py_tp_methods, methods},
      {Py_tp_getset, properties},
      {Py_tp_str, module_str},
      {Py_tp_repr, module_repr},
      {0},
  };
  return add_view_class(module, VIEW_MODULE, "opfx.ir.Module", slots, NULL);
}
