// opfx.passmanager.PassManager, and opfx.optimize.

#include "ir/ir.h"

#include "mlir-c/Opfx/Passes.h"
#include "mlir-c/Opfx/Run.h"
#include "mlir-c/RegisterEverything.h"

typedef struct PassManager {
  PyObject ob_base;
  Context *context;
  MlirPassManager handle;
  bool verifies, running;
} PassManager;

static PyTypeObject *PassManagerType;

static bool knows_mlirs_passes;

/// Registering takes milliseconds, so it waits until a pipeline needs it.
static void register_passes(void) {
  if (knows_mlirs_passes)
    return;
  knows_mlirs_passes = true;
#ifdef OPFX_HOST_BINDINGS
  // The host shares our registry of passes, and MLIR aborts on a second
  // pipeline of the same name in some builds; so the host fills it.
  PyObject *host = PyImport_ImportModule("mlir.passmanager");
  Py_XDECREF(host);
  PyErr_Clear();
  if (!host)
    mlirRegisterAllPasses();
#else
  mlirRegisterAllPasses();
#endif
}

static PassManager *manager_create(MlirStringRef anchor, PyObject *argument) {
  Context *context = context_from(argument);
  PassManager *self =
      context ? (PassManager *)PyType_GenericAlloc(PassManagerType, 0) : NULL;
  if (!self) {
    Py_XDECREF((PyObject *)context);
    return NULL;
  }
  self->context = context;
  self->handle = mlirPassManagerCreateOnOperation(context->handle, anchor);
  self->verifies = true;
  return self;
}

static PyObject *manager_new(PyTypeObject *Py_UNUSED(type), PyObject *args,
                             PyObject *keywords) {
  static char *names[] = {"anchor_op", "context", NULL};
  MlirStringRef anchor = mlirStringRefCreateFromCString("any");
  PyObject *context = NULL;
  if (!PyArg_ParseTupleAndKeywords(args, keywords, "|O&O:PassManager", names,
                                   as_string, &anchor, &context))
    return NULL;
  return (PyObject *)manager_create(anchor, context);
}

static void manager_dealloc(PassManager *self) {
  PyObject_GC_UnTrack(self);
  mlirPassManagerDestroy(self->handle);
  Py_DECREF(self->context);
  PyObject_GC_Del(self);
  Py_DECREF(PassManagerType);
}

static int manager_traverse(PassManager *self, visitproc visit, void *arg) {
  Py_VISIT(PassManagerType);
  Py_VISIT(self->context);
  return 0;
}

/// mlirParsePassPipeline or mlirOpPassManagerAddPipeline.
typedef MlirLogicalResult (*pipeline_parser)(MlirOpPassManager, MlirStringRef,
                                             MlirStringCallback, void *);

static void ignore_text(MlirStringRef Py_UNUSED(text), void *Py_UNUSED(data)) {}

static bool parse_pipeline(PassManager *self, MlirStringRef text,
                           pipeline_parser parse) {
  if (!check_nesting(text))
    return false;
  MlirOpPassManager passes = mlirPassManagerGetAsOpPassManager(self->handle);
  // opfx's own passes may be enough. Only this parser fails without a trace.
  if (!knows_mlirs_passes && parse == mlirParsePassPipeline &&
      mlirLogicalResultIsSuccess(parse(passes, text, ignore_text, NULL)))
    return true;
  register_passes();
  struct byte_buffer why = {0};
  if (mlirLogicalResultIsSuccess(parse(passes, text, buffer_add, &why))) {
    free(why.data);
    return true;
  }
  PyObject *message = buffer_to_str(&why);
  if (message)
    PyErr_SetObject(PyExc_ValueError, message);
  Py_XDECREF(message);
  return false;
}

static PyObject *manager_parse(PyObject *Py_UNUSED(type), PyObject *args,
                               PyObject *keywords) {
  static char *names[] = {"pipeline", "context", NULL};
  MlirStringRef text;
  PyObject *context = NULL;
  if (!PyArg_ParseTupleAndKeywords(args, keywords, "O&|O:parse", names,
                                   as_string, &text, &context))
    return NULL;
  PassManager *self =
      manager_create(mlirStringRefCreateFromCString("any"), context);
  if (self && !parse_pipeline(self, text, mlirParsePassPipeline))
    Py_CLEAR(self);
  return (PyObject *)self;
}

static bool check_idle(const PassManager *self) {
  return !self->running || raise_mlir_error("This pass manager is running");
}

static PyObject *manager_add(PyObject *object, PyObject *pipeline) {
  PassManager *self = (PassManager *)object;
  MlirStringRef text;
  if (!as_string(pipeline, &text) || !check_idle(self) ||
      !parse_pipeline(self, text, mlirOpPassManagerAddPipeline))
    return NULL;
  Py_RETURN_NONE;
}

static PyObject *manager_enable_verifier(PyObject *self, PyObject *args,
                                         PyObject *keywords) {
  static char *names[] = {"enable", NULL};
  int enable;
  if (!PyArg_ParseTupleAndKeywords(args, keywords, "p:enable_verifier", names,
                                   &enable))
    return NULL;
  ((PassManager *)self)->verifies = enable;
  Py_RETURN_NONE;
}

/// Runs `manager` on an op or module, or opfx-optimize if `manager` is null.
static PyObject *run(PassManager *manager, PyObject *object) {
  View *op = operation_from(object);
  if (!op)
    return NULL;
  struct call call;
  bool ok = false;
  if (manager && manager->context != op->lease->context) {
    PyErr_SetString(PyExc_ValueError,
                    "the op and the pass manager belong to different contexts");
  } else if (call_begin_on(&call, op, CALL_REWRITE)) {
    bool verifies = manager && manager->verifies;
    if (manager)
      manager->running = true;
    interrupt_watch(&call);
    PyThreadState *state = PyEval_SaveThread();
    ok = mlirLogicalResultIsSuccess(
        manager ? opfxPassManagerRunOnOp(manager->handle, view_op(op), verifies)
                : opfxOptimize(view_op(op)));
    PyEval_RestoreThread(state);
    if (manager)
      manager->running = false;
    ok = call_end(&call, ok, "Failure while executing pass pipeline");
  }
  Py_DECREF(op);
  return ok ? Py_NewRef(Py_None) : NULL;
}

static PyObject *manager_run(PyObject *self, PyObject *args,
                             PyObject *keywords) {
  static char *names[] = {"operation", NULL};
  PyObject *op;
  if (!PyArg_ParseTupleAndKeywords(args, keywords, "O:run", names, &op))
    return NULL;
  return run((PassManager *)self, op);
}

static PyObject *optimize(PyObject *Py_UNUSED(module), PyObject *op) {
  return run(NULL, op);
}

static PyObject *manager_str(PassManager *self) {
  if (!check_idle(self))
    return NULL;
  struct byte_buffer text = {0};
  mlirPrintPassPipeline(mlirPassManagerGetAsOpPassManager(self->handle),
                        buffer_add, &text);
  return buffer_to_str(&text);
}

static PyObject *manager_repr(PassManager *self) {
  return self->running ? PyUnicode_FromString("<PassManager, running>")
                       : PyUnicode_FromFormat("<PassManager %S>", self);
}

bool passes_init(PyObject *module) {
  static PyMethodDef methods[] = {
      {"parse", KEYWORDS(manager_parse) | METH_STATIC,
       "parse(pipeline, context=None)\n--\n\n"
       "A pass manager for a pipeline such as 'builtin.module(cse)'.\n"
       "Raises ValueError if that is ill-formed."},
      {"add", manager_add, METH_O,
       "add($self, pipeline, /)\n--\n\n"
       "Appends passes, such as 'cse,func.func(opfx-licm)'."},
      {"enable_verifier", KEYWORDS(manager_enable_verifier),
       "enable_verifier($self, enable)\n--\n\n"
       "Whether to verify the IR first and after each pass, as by default."},
      {"run", KEYWORDS(manager_run),
       "run($self, operation)\n--\n\n"
       "Runs the passes on an op or module, and ends the views inside it.\n\n"
       "Raises the first exception from a provider, or MLIRError."},
      {0},
  };
  static PyMethodDef functions[] = {
      {"optimize", optimize, METH_O, NULL},
      {0},
  };
  PyType_Slot slots[] = {
      {Py_tp_doc, "PassManager(anchor_op='any', context=None)\n--\n\n"
                  "A pipeline of MLIR's passes and opfx's."},
      {Py_tp_new, manager_new},
      {Py_tp_dealloc, manager_dealloc},
      {Py_tp_traverse, manager_traverse},
      {Py_tp_methods, methods},
      {Py_tp_str, manager_str},
      {Py_tp_repr, manager_repr},
      {0},
  };
  // At once, since the host's pass manager may be the one to name them.
  opfxRegisterPasses();
  PassManagerType =
      add_class(module, "opfx.passmanager.PassManager", sizeof(PassManager),
                Py_TPFLAGS_HAVE_GC, slots, NULL);
  return PassManagerType && !PyModule_AddFunctions(module, functions);
}
