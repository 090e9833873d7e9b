// The reports, as lists of tuples that opfx.reports gives names to.

#include "ir/ir.h"

#include "mlir-c/Opfx/Report.h"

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

static PyObject *place_new(const OpfxPlace *place) {
  return Py_BuildValue("(Nnn)", str_new(place->file), place->line,
                       place->column);
}

static PyObject *tally_new(const void *item) {
  const OpfxTally *tally = item;
  return Py_BuildValue("(Nn)", str_new(tally->text), tally->count);
}

static PyObject *note_new(const void *item) {
  const OpfxNote *note = item;
  return Py_BuildValue("(NNN)", place_new(&note->place), str_new(note->opName),
                       str_new(note->message));
}

static PyObject *region_new(const void *item) {
  const OpfxGraphRegion *region = item;
  return Py_BuildValue("(NNn)", place_new(&region->place),
                       str_new(region->label), region->parent);
}

static PyObject *node_new(const void *item) {
  const OpfxGraphNode *node = item;
  return Py_BuildValue("(NNNNNn)", place_new(&node->place),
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
             Py_BuildValue("(NNNNNn)", place_new(&remark->place),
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

static OpfxLoweringOutcome lower(MlirStringRef module, MlirStringCallback write,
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

static MlirLogicalResult dispatch(const char *kind, MlirOperation op,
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

static PyObject *collect(const View *op, const char *kind,
                         OpfxReportOptions options, PyObject *lowering) {
  PyObject *source = op->lease->source;
  struct collector c = {.lowering = lowering};
  options.lowering = lowering == Py_None ? NULL : lower;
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
      mlirLogicalResultIsSuccess(dispatch(kind, view_op(op), &options, &c));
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

static PyObject *report(PyObject *Py_UNUSED(module), PyObject *args) {
  OpfxReportOptions options = {.size = sizeof options};
  PyObject *object, *lowering = Py_None;
  const char *kind;
  if (!PyArg_ParseTuple(args, "Os|nO&nO&O", &object, &kind, &options.line,
                        as_bytes, &options.function, &options.maxNodes,
                        as_bytes, &options.file, &lowering))
    return NULL;
  View *op = operation_from(object);
  PyObject *items = op ? collect(op, kind, options, lowering) : NULL;
  Py_XDECREF((PyObject *)op);
  return items;
}

static void take_place(const OpfxPlace *place, void *user) {
  PyObject **list = (PyObject **)user;
  if (*list && !list_take(*list, place_new(place)))
    Py_CLEAR(*list);
}

static PyObject *places(PyObject *Py_UNUSED(module), PyObject *object) {
  Uniqued *location = uniqued_from(&location_family, object);
  PyObject *list = location ? PyList_New(0) : NULL;
  if (list)
    opfxLocationWalkPlaces((MlirLocation){location->ptr}, take_place,
                           (void *)&list);
  Py_XDECREF((PyObject *)location);
  return list;
}

/// Replaces the bytes in `*user` by their text, with no copy if that is all of
/// them.
static void take_decoded(MlirStringRef text, void *user) {
  PyObject **bytes = (PyObject **)user, *old = *bytes;
  if (text.data == PyBytes_AsString(old))
    return;
  *bytes = PyBytes_FromStringAndSize(text.data, (Py_ssize_t)text.length);
  Py_DECREF(old);
}

/// What cannot be decoded stays as it is, for the parser to say why.
static PyObject *decode(PyObject *Py_UNUSED(module), PyObject *bytes) {
  MlirStringRef contents;
  if (!as_bytes(bytes, &contents))
    return NULL;
  Py_INCREF(bytes);
  (void)opfxSourceDecode(contents, take_decoded, (void *)&bytes);
  return bytes;
}

static PyObject *excerpt(PyObject *Py_UNUSED(module), PyObject *args) {
  MlirStringRef line;
  Py_ssize_t column;
  if (!PyArg_ParseTuple(args, "O&n", as_bytes, &line, &column))
    return NULL;
  struct byte_buffer text = {0};
  opfxSourcePrintExcerpt(line, column, buffer_add, &text);
  return buffer_to_str(&text);
}

bool report_init(PyObject *module) {
  static PyMethodDef functions[] = {
      {"report", report, METH_VARARGS, NULL},
      {"places", places, METH_O, NULL},
      {"decode", decode, METH_O, NULL},
      {"excerpt", excerpt, METH_VARARGS, NULL},
      {0},
  };
  return !PyModule_AddFunctions(module, functions);
}
