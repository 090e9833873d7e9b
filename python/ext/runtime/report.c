// The reports, as lists of tuples that opfx.reports gives names to.

#include "ir/ir.h"

/// A report runs without the GIL, and takes it for each thing that it delivers.
struct collector {
  PyThreadState *state;
  /// Null once building an item has failed; `exception` is then set.
  PyObject *items;
  PyObject *exception;
  /// Takes a module as bytes, and returns (OpfxLoweringOutcome, bytes).
  PyObject *lowering;
};

/// Whether an item is wanted. Takes the GIL if so.
static bool begin_item(struct collector *c) {
  if (c->items)
    PyEval_RestoreThread(c->state);
  return c->items;
}

/// Takes over the reference to `item`, which may be null.
static void end_item(struct collector *c, PyObject *item) {
  if (!list_take(c->items, item)) {
    c->exception = exception_take();
    Py_CLEAR(c->items);
  }
  c->state = PyEval_SaveThread();
}

/// A list of what `convert` makes of each item of an array.
static PyObject *list_from(const void *array, intptr_t count, size_t size,
                           PyObject *(*convert)(const void *)) {
  PyObject *list = PyList_New(0);
  for (intptr_t i = 0; list && i < count; i++)
    if (!list_take(list, convert((const char *)array + i * size)))
      Py_CLEAR(list);
  return list;
}

#define LIST_FROM(array, count, convert)                                       \
  list_from((array), (count), sizeof *(array), (convert))

static PyObject *tally_new(const void *item) {
  const OpfxTally *tally = item;
  return Py_BuildValue("(Nn)", str_new(tally->text), tally->count);
}

static PyObject *note_new(const void *item) {
  const OpfxNote *note = item;
  return Py_BuildValue("(NNN)", wrap_place(&note->place), str_new(note->opName),
                       str_new(note->message));
}

static PyObject *region_new(const void *item) {
  const OpfxGraphRegion *region = item;
  return Py_BuildValue("(NNn)", wrap_place(&region->place),
                       str_new(region->label), region->parent);
}

static PyObject *node_new(const void *item) {
  const OpfxGraphNode *node = item;
  return Py_BuildValue("(NNNNNn)", wrap_place(&node->place),
                       str_new(node->opName), str_new(node->effects),
                       PyBool_FromLong(node->isUnknown),
                       PyBool_FromLong(node->isSync), node->region);
}

static PyObject *edge_new(const void *item) {
  const OpfxGraphEdge *edge = item;
  return Py_BuildValue("(nniNN)", edge->source, edge->target, (int)edge->kind,
                       str_new(edge->label), PyBool_FromLong(edge->carried));
}

static void take_summary(const OpfxOpSummary *row, void *c) {
  if (begin_item(c))
    end_item(
        c, Py_BuildValue("(NnNNN)", str_new(row->opName), row->count,
                         LIST_FROM(row->effects, row->numEffects, tally_new),
                         str_new(row->speculatable),
                         LIST_FROM(row->sources, row->numSources, tally_new)));
}

static void take_text(MlirStringRef text, void *c) {
  if (begin_item(c))
    end_item(c, str_new(text));
}

static void take_remark(const OpfxRemark *remark, void *c) {
  if (begin_item(c))
    end_item(c,
             Py_BuildValue("(NNNNNn)", wrap_place(&remark->place),
                           str_new(remark->name), str_new(remark->opName),
                           str_new(remark->message),
                           LIST_FROM(remark->notes, remark->numNotes, note_new),
                           remark->numOps));
}

static void take_graph(const OpfxGraph *graph, void *c) {
  if (begin_item(c))
    end_item(c, Py_BuildValue(
                    "(NNNn)",
                    LIST_FROM(graph->regions, graph->numRegions, region_new),
                    LIST_FROM(graph->nodes, graph->numNodes, node_new),
                    LIST_FROM(graph->edges, graph->numEdges, edge_new),
                    graph->numOmitted));
}

static OpfxLoweringOutcome call_lowering(MlirStringRef module,
                                         MlirStringCallback write,
                                         void *write_data, void *user) {
  struct collector *c = user;
  int outcome = OpfxLoweringOutcomeFailed;
  if (!begin_item(c))
    return outcome;
  MlirStringRef output;
  PyObject *reply = PyObject_CallFunction(
      c->lowering, "N",
      PyBytes_FromStringAndSize(module.data, (Py_ssize_t)module.length));
  if (reply && PyArg_ParseTuple(reply, "iO&", &outcome, as_bytes, &output)) {
    write(output, write_data);
  } else {
    outcome = OpfxLoweringOutcomeFailed;
    c->exception = exception_take();
    Py_CLEAR(c->items);
  }
  Py_XDECREF(reply);
  c->state = PyEval_SaveThread();
  return outcome;
}

static MlirLogicalResult run_report(const char *kind, MlirOperation op,
                                    const OpfxReportOptions *options,
                                    struct collector *c) {
  if (!strcmp(kind, "effects"))
    return opfxReportEffects(op, options, take_summary, c);
  if (!strcmp(kind, "template"))
    return opfxReportTemplate(op, options, take_text, c);
  if (!strcmp(kind, "explain"))
    return opfxReportExplain(op, options, take_remark, c);
  if (!strcmp(kind, "check"))
    return opfxReportCheck(op, options, take_remark, c);
  return opfxReportGraph(op, options, take_graph, c);
}

static PyObject *collect_report(const View *op, const char *kind,
                                OpfxReportOptions options, PyObject *lowering) {
  PyObject *source = op->lease->source;
  struct collector c = {.lowering = lowering};
  options.lowering = lowering == Py_None ? NULL : call_lowering;
  options.loweringData = &c;
  struct call call;
  if ((source &&
       !PyArg_ParseTuple(source, "O&O&", as_bytes, &options.sourceName,
                         as_bytes, &options.source)) ||
      !(c.items = PyList_New(0)))
    return NULL;
  if (!call_begin_on(&call, op, CALL_READ)) {
    Py_DECREF(c.items);
    return NULL;
  }
  interrupt_watch(&call);
  c.state = PyEval_SaveThread();
  bool ok =
      mlirLogicalResultIsSuccess(run_report(kind, view_op(op), &options, &c));
  PyEval_RestoreThread(c.state);
  if (!call_end(&call, ok, "Unable to make the report"))
    Py_CLEAR(c.items);
  if (c.exception) {
    PyErr_Clear();
    PyErr_SetObject((PyObject *)Py_TYPE(c.exception), c.exception);
  }
  Py_XDECREF(c.exception);
  return c.items;
}

static PyObject *make_report(PyObject *Py_UNUSED(module), PyObject *args,
                             PyObject *keywords) {
  static char *names[] = {"op",        "kind", "line",     "function",
                          "max_nodes", "file", "lowering", NULL};
  OpfxReportOptions options = {.size = sizeof options};
  PyObject *object, *lowering = Py_None;
  const char *kind;
  if (!PyArg_ParseTupleAndKeywords(args, keywords, "Os|$nO&nO&O:report", names,
                                   &object, &kind, &options.line, as_bytes,
                                   &options.function, &options.maxNodes,
                                   as_bytes, &options.file, &lowering))
    return NULL;
  View *op = operation_from(object);
  PyObject *items = op ? collect_report(op, kind, options, lowering) : NULL;
  Py_XDECREF((PyObject *)op);
  return items;
}

bool report_init(PyObject *module) {
  static PyMethodDef functions[] = {
      {"report", KEYWORDS(make_report), NULL},
      {0},
  };
  return !PyModule_AddFunctions(module, functions);
}
