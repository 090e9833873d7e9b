// The questions of the analysis. opfx/analysis.py is the front.

#include "providers/providers.h"

#include "mlir-c/Opfx/Analysis.h"
#include "mlir-c/Opfx/Call.h"
#include "mlir-c/Opfx/IR.h"
#include "mlir-c/Opfx/Registry.h"

/// It keeps its context, which the snapshot points into.
typedef struct Analysis {
  PyObject ob_base;
  Context *context;
  OpfxAnalysis handle;
} Analysis;

static PyTypeObject *AnalysisType;

static void analysis_dealloc(Analysis *self) {
  PyObject_GC_UnTrack(self);
  opfxAnalysisDestroy(self->handle);
  Py_DECREF(self->context);
  PyObject_GC_Del(self);
  Py_DECREF(AnalysisType);
}

static int analysis_traverse(Analysis *self, visitproc visit, void *arg) {
  Py_VISIT(AnalysisType);
  Py_VISIT(self->context);
  return 0;
}

static int as_analysis(PyObject *object, void *analysis) {
  if (!Py_IS_TYPE(object, AnalysisType))
    return raise_expected("an analysis", object) != NULL;
  *(OpfxAnalysis *)analysis = ((Analysis *)object)->handle;
  return 1;
}

/// Analyses `root`, which is in the IR of `view`. Null with an exception set.
static OpfxAnalysis create_analysis(const View *view, MlirOperation root) {
  OpfxAnalysis analysis = {NULL};
  struct call call;
  if (!view_check_real(view, "an analysis") ||
      !lease_check_reach(view->lease, root, REACH_ALL) ||
      !call_begin_on(&call, view, CALL_READ))
    return analysis;
  interrupt_watch(&call);
  PyThreadState *state = PyEval_SaveThread();
  analysis = opfxAnalysisCreate(root);
  PyEval_RestoreThread(state);
  if (call_end(&call, analysis.ptr, "The analysis failed") && view_check(view))
    return analysis;
  opfxAnalysisDestroy(analysis);
  return (OpfxAnalysis){NULL};
}

/// create_analysis, as a Python object.
static PyObject *analysis_new(const View *view, MlirOperation root) {
  OpfxAnalysis handle = create_analysis(view, root);
  Analysis *self =
      handle.ptr ? (Analysis *)PyType_GenericAlloc(AnalysisType, 0) : NULL;
  if (!self) {
    opfxAnalysisDestroy(handle);
    return NULL;
  }
  self->context = (Context *)Py_NewRef((PyObject *)view->lease->context);
  self->handle = handle;
  return (PyObject *)self;
}

static PyObject *analyse(PyObject *Py_UNUSED(module), PyObject *object) {
  View *root = operation_from(object);
  PyObject *analysis = root ? analysis_new(root, view_op(root)) : NULL;
  Py_XDECREF((PyObject *)root);
  return analysis;
}

/// The innermost isolated op that is or is around both; or the top of the IR of
/// `a`.
static MlirOperation isolated_around(MlirOperation a, MlirOperation b) {
  for (MlirOperation parent; (parent = mlirOperationGetParentOperation(a)).ptr;
       a = parent)
    if ((opfxOperationGetTraits(a) & OpfxTraitIsolated) && is_within(b, a))
      break;
  return a;
}

struct view_pair {
  View *a, *b;
};

static bool pair_from(PyObject *a, PyObject *b, bool are_values,
                      struct view_pair *pair) {
  View *(*from)(PyObject *) = are_values ? value_from : operation_from;
  pair->a = from(a);
  pair->b = pair->a ? from(b) : NULL;
  return pair->b && view_check_real(pair->a, "an analysis") &&
         view_check_real(pair->b, "an analysis");
}

static void pair_release(struct view_pair pair) {
  Py_XDECREF((PyObject *)pair.a);
  Py_XDECREF((PyObject *)pair.b);
}

static PyObject *analyse_around(PyObject *Py_UNUSED(module), PyObject *args) {
  PyObject *a, *b, *analysis = NULL;
  int are_values;
  if (!PyArg_ParseTuple(args, "OOp", &a, &b, &are_values))
    return NULL;
  struct view_pair pair;
  if (pair_from(a, b, are_values, &pair))
    analysis = analysis_new(
        pair.a, are_values ? isolated_around(value_parent(view_value(pair.a)),
                                             value_parent(view_value(pair.b)))
                           : isolated_around(view_op(pair.a), view_op(pair.b)));
  pair_release(pair);
  return analysis;
}

/// Takes a Context, or an op in one.
static PyObject *count_changes(PyObject *Py_UNUSED(module), PyObject *object) {
  if (Py_IS_TYPE(object, ContextType))
    return PyLong_FromUnsignedLongLong(((Context *)object)->changes);
  View *op = operation_from(object);
  PyObject *changes =
      op ? PyLong_FromUnsignedLongLong(op->lease->context->changes) : NULL;
  Py_XDECREF((PyObject *)op);
  return changes;
}

static PyObject *ask_op(PyObject *args,
                        bool (*question)(OpfxAnalysis, MlirOperation)) {
  OpfxAnalysis analysis;
  PyObject *object;
  if (!PyArg_ParseTuple(args, "O&O", as_analysis, &analysis, &object))
    return NULL;
  View *op = operation_from(object);
  PyObject *answer =
      op ? PyBool_FromLong(question(analysis, view_op(op))) : NULL;
  Py_XDECREF((PyObject *)op);
  return answer;
}

static PyObject *is_speculatable(PyObject *Py_UNUSED(module), PyObject *args) {
  return ask_op(args, opfxAnalysisIsSpeculatable);
}

static PyObject *is_pure(PyObject *Py_UNUSED(module), PyObject *args) {
  return ask_op(args, opfxAnalysisIsPure);
}

static PyObject *is_dead(PyObject *Py_UNUSED(module), PyObject *args) {
  return ask_op(args, opfxAnalysisIsDead);
}

typedef bool (*op_question)(OpfxAnalysis, MlirOperation, MlirOperation);

/// Without a question about ops, asks whether two values may alias.
static PyObject *ask_pair(PyObject *args, op_question question) {
  bool are_values = !question;
  OpfxAnalysis analysis;
  PyObject *a, *b, *answer = NULL;
  if (!PyArg_ParseTuple(args, "O&OO", as_analysis, &analysis, &a, &b))
    return NULL;
  struct view_pair pair;
  if (pair_from(a, b, are_values, &pair))
    answer = PyBool_FromLong(
        are_values ? opfxAnalysisMayAlias(analysis, view_value(pair.a),
                                          view_value(pair.b))
                   : question(analysis, view_op(pair.a), view_op(pair.b)));
  pair_release(pair);
  return answer;
}

static PyObject *may_alias(PyObject *Py_UNUSED(module), PyObject *args) {
  return ask_pair(args, NULL);
}

static PyObject *may_conflict(PyObject *Py_UNUSED(module), PyObject *args) {
  return ask_pair(args, opfxAnalysisMayConflict);
}

static PyObject *is_same_location(PyObject *Py_UNUSED(module), PyObject *args) {
  return ask_pair(args, opfxAnalysisIsSameLocation);
}

struct effect_list {
  Lease *lease;
  PyObject *list;
};

static void list_effects(intptr_t count, MlirMemoryEffectInstance *instances,
                         void *user) {
  struct effect_list *listing = user;
  listing->list = PyList_New(0);
  for (intptr_t i = 0; listing->list && i < count; i++)
    if (!list_take(listing->list,
                   wrap_effect_instance(listing->lease, instances[i])))
      Py_CLEAR(listing->list);
}

static void note_call(const OpfxCallInfo *Py_UNUSED(call), void *found) {
  *(bool *)found = true;
}

static MlirWalkResult find_call(MlirOperation op, void *found) {
  opfxCallQuery(op, note_call, found);
  return *(bool *)found ? MlirWalkResultInterrupt : MlirWalkResultAdvance;
}

/// What to analyse for the effects of `op`: `op` alone, unless it holds a call,
/// whose callee may be elsewhere in `root`.
/// Null with an exception set.
static const View *scope_of(const View *op, const View *root) {
  struct call call;
  bool has_call = false;
  if (op == root || !view_check_real(op, "an analysis") ||
      !is_within(view_op(op), view_op(root)))
    return PyErr_Occurred() ? NULL : op;
  if (!call_begin_on(&call, op, CALL_READ))
    return NULL;
  PyThreadState *state = PyEval_SaveThread();
  mlirOperationWalk(view_op(op), find_call, &has_call, MlirWalkPreOrder);
  PyEval_RestoreThread(state);
  return !call_end(&call, true, "The analysis failed") ? NULL
         : has_call                                    ? root
                                                       : op;
}

static PyObject *recursive_effects(PyObject *Py_UNUSED(module),
                                   PyObject *args) {
  PyObject *a, *b;
  if (!PyArg_ParseTuple(args, "OO", &a, &b))
    return NULL;
  View *op = operation_from(a), *root = op ? operation_from(b) : NULL;
  const View *scope = root ? scope_of(op, root) : NULL;
  struct effect_list listing = {op ? op->lease : NULL, NULL};
  OpfxAnalysis analysis =
      scope ? create_analysis(scope, view_op(scope)) : (OpfxAnalysis){NULL};
  if (analysis.ptr)
    opfxAnalysisGetRecursiveEffects(analysis, view_op(op), list_effects,
                                    &listing);
  opfxAnalysisDestroy(analysis);
  pair_release((struct view_pair){op, root});
  return listing.list;
}

bool analysis_init(PyObject *module) {
  static PyMethodDef functions[] = {
      {"analyse", analyse, METH_O, NULL},
      {"analyse_around", analyse_around, METH_VARARGS, NULL},
      {"count_changes", count_changes, METH_O, NULL},
      {"analysis_is_speculatable", is_speculatable, METH_VARARGS, NULL},
      {"analysis_is_pure", is_pure, METH_VARARGS, NULL},
      {"analysis_is_dead", is_dead, METH_VARARGS, NULL},
      {"analysis_may_alias", may_alias, METH_VARARGS, NULL},
      {"analysis_may_conflict", may_conflict, METH_VARARGS, NULL},
      {"analysis_is_same_location", is_same_location, METH_VARARGS, NULL},
      {"recursive_effects", recursive_effects, METH_VARARGS, NULL},
      {0},
  };
  PyType_Slot slots[] = {
      {Py_tp_dealloc, analysis_dealloc},
      {Py_tp_traverse, analysis_traverse},
      {0},
  };
  AnalysisType = add_class(module, "opfx._opfx._Analysis", sizeof(Analysis),
                           Py_TPFLAGS_HAVE_GC, slots, NULL);
  return AnalysisType && !PyModule_AddFunctions(module, functions);
}
