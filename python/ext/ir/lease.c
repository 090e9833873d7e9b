// Leases, and what all views share: their memory, validity and equality.

#include "ir/ir.h"

#include "mlir-c/Opfx/IR.h"
#include "mlir-c/Opfx/Registry.h"

static PyTypeObject *LeaseType;
PyTypeObject *view_types[VIEW_KIND_COUNT];

// A callback makes a lease and a few views, and is over in well under a
// microsecond. Their memory is reused, and the collector does not track them:
// a closed lease refers to nothing, so they are in no cycle.
static Lease *spare_lease;
static View *spare_views[16];
static size_t spare_view_count;

//===----------------------------------------------------------------------===//
// Leases
//===----------------------------------------------------------------------===//

Lease *lease_new(enum lease_kind kind, Context *context, MlirOperation op) {
  Lease *self = spare_lease;
  spare_lease = NULL;
  if (!self && !(self = PyObject_GC_New(Lease, LeaseType)))
    return NULL;
  *self = (Lease){
      .ob_base = self->ob_base, .kind = kind, .context = context, .op = op};
  Py_INCREF((PyObject *)context);
  if (kind != LEASE_CALLBACK)
    PyObject_GC_Track(self);
  return self;
}

void lease_close(Lease *self) {
  self->barred = "this view was kept past the callback that it was made for; "
                 "keep names, types or attributes instead";
  Py_CLEAR(self->key);
  Py_CLEAR(self->context);
  if (!spare_lease && Py_REFCNT((PyObject *)self) == 1)
    spare_lease = self;
  else
    Py_DECREF(self);
}

static int lease_traverse(Lease *self, visitproc visit, void *arg) {
  Py_VISIT(Py_TYPE((PyObject *)self));
  Py_VISIT(self->context);
  Py_VISIT(self->host);
  return 0;
}

static void lease_dealloc(Lease *self) {
  PyObject_GC_UnTrack(self);
  if (self->kind == LEASE_MODULE && !self->host)
    mlirOperationDestroy(self->op);
  Py_XDECREF(self->host);
  Py_XDECREF(self->source);
  Py_XDECREF(self->key);
  Py_XDECREF((PyObject *)self->context);
  PyObject_GC_Del(self);
  Py_DECREF(LeaseType);
}

bool is_within(MlirOperation op, MlirOperation ancestor) {
  while (op.ptr && op.ptr != ancestor.ptr)
    op = mlirOperationGetParentOperation(op);
  return op.ptr != NULL;
}

MlirOperation value_parent(MlirValue value) {
  return mlirValueIsAOpResult(value)
             ? mlirOpResultGetOwner(value)
             : mlirBlockGetParentOperation(mlirBlockArgumentGetOwner(value));
}

/// The innermost op whose passes may erase what `view` shows. May be null.
static MlirOperation erasable_under(const View *view) {
  switch (view->kind) {
  case VIEW_BLOCK:
  case VIEW_ARGUMENTS:
    return mlirBlockGetParentOperation((MlirBlock){view->ptr});
  case VIEW_VALUE:
  case VIEW_ARGUMENT:
    return value_parent(view_value(view));
  case VIEW_RESULT:
    return mlirOperationGetParentOperation(value_parent(view_value(view)));
  case VIEW_OPERAND:
    return mlirOpOperandGetOwner((MlirOpOperand){view->ptr});
  default:
    return mlirOperationGetParentOperation(view_op(view));
  }
}

static void view_unlink(View *self) {
  *self->link = self->next;
  if (self->next)
    self->next->link = self->link;
  self->link = NULL;
}

void lease_end_views_inside(Lease *lease, MlirOperation anchor) {
  for (View *view = lease->views, *next; view; view = next) {
    next = view->next;
    if (is_within(erasable_under(view), anchor))
      view_unlink(view);
  }
}

bool lease_check_reach(const Lease *lease, MlirOperation op,
                       enum inspection reach) {
  if (!lease->shared)
    return true;
  // Passes run in parallel on isolated ops only, so the nearest is all ours.
  MlirOperation home = lease->op, parent;
  while ((parent = mlirOperationGetParentOperation(home)).ptr) {
    home = parent;
    if (opfxOperationGetTraits(home) & OpfxTraitIsolated)
      break;
  }
  if (is_within(op, home) || (reach == REACH_CHILDREN && is_within(home, op)))
    return true;
  PyErr_SetString(
      PyExc_RuntimeError,
      "other threads are running passes inside this op, so a callback may read "
      "only its name and attributes; to look inside, call "
      "enable_multithreading(False) on the context");
  return false;
}

//===----------------------------------------------------------------------===//
// Views
//===----------------------------------------------------------------------===//

View *view_new(Lease *lease, enum view_kind kind, const void *ptr) {
  View *self =
      spare_view_count
          ? (View *)PyObject_Init((PyObject *)spare_views[--spare_view_count],
                                  view_types[kind])
          : PyObject_GC_New(View, view_types[kind]);
  if (!self)
    return NULL;
  Py_INCREF((PyObject *)lease);
  self->lease = lease;
  self->ptr = (void *)ptr;
  self->kind = kind;
  self->index = 0;
  self->next = lease->views;
  self->link = &lease->views;
  if (lease->views)
    lease->views->link = &self->next;
  lease->views = self;
  if (lease->kind != LEASE_CALLBACK)
    PyObject_GC_Track(self);
  return self;
}

static void view_dealloc(View *self) {
  Lease *lease = self->lease;
  PyTypeObject *type = Py_TYPE((PyObject *)self);
  if (lease->kind != LEASE_CALLBACK)
    PyObject_GC_UnTrack(self);
  if (self->link)
    view_unlink(self);
  if (spare_view_count < COUNT_OF(spare_views))
    spare_views[spare_view_count++] = self;
  else
    PyObject_GC_Del(self);
  Py_DECREF(lease);
  Py_DECREF(type);
}

static int view_traverse(View *self, visitproc visit, void *arg) {
  Py_VISIT(Py_TYPE((PyObject *)self));
  Py_VISIT(self->lease);
  return 0;
}

bool view_raise_invalid(const View *view) {
  PyErr_SetString(PyExc_RuntimeError,
                  view->lease->barred
                      ? view->lease->barred
                      : "this view has been invalidated by a pass run, which "
                        "may have erased what it showed; get it again from "
                        "the module");
  return false;
}

bool view_check_real(const View *view, const char *what) {
  if (!view_check(view))
    return false;
  if (view->lease->stand_in)
    PyErr_Format(PyExc_RuntimeError,
                 "%s is beyond the cache key: a cached provider sees only the "
                 "op's name, attributes and operand and result types; attach "
                 "it without `cache` to see more",
                 what);
  return !view->lease->stand_in;
}

static PyObject *view_compare(PyObject *self, PyObject *other, int comparison) {
  bool values = is_value_view(self) && is_value_view(other);
  if (!values && Py_TYPE(self) != Py_TYPE(other))
    return Py_NewRef(Py_NotImplemented);
  const View *a = (View *)self, *b = (View *)other;
  // A stand-in's operands all differ, whatever those of the real op do.
  if (a->ptr != b->ptr && a->kind == VIEW_VALUE && b->kind == VIEW_VALUE &&
      !view_check_real(a, "whether two operands are the same value"))
    return NULL;
  return comparison_result(a->ptr == b->ptr && a->index == b->index,
                           comparison);
}

static Py_hash_t view_hash(View *self) {
  // A stand-in's operands share one hash, so that a set compares them, which
  // raises.
  return self->lease->stand_in && self->kind == VIEW_VALUE
             ? 0
             : hash_address(self->ptr);
}

bool add_view_class(PyObject *module, enum view_kind kind, const char *name,
                    const PyType_Slot *slots, PyTypeObject *base) {
  PyType_Slot all[20] = {
      {Py_tp_dealloc, view_dealloc},
      {Py_tp_traverse, view_traverse},
      {Py_tp_richcompare, view_compare},
      {Py_tp_hash, view_hash},
  };
  for (size_t i = 0; slots[i].slot; i++)
    all[4 + i] = slots[i];
  unsigned flags = kind == VIEW_VALUE ? Py_TPFLAGS_BASETYPE : 0;
  view_types[kind] = add_class(module, name, sizeof(View),
                               flags | Py_TPFLAGS_HAVE_GC, all, base);
  return view_types[kind] != NULL;
}

PyObject *view_get_context(PyObject *self, void *Py_UNUSED(closure)) {
  const View *view = (View *)self;
  return view_check(view) ? Py_NewRef((PyObject *)view->lease->context) : NULL;
}

PyObject *view_get_capsule(PyObject *self, void *kind) {
  const View *view = (View *)self;
  if (!view_check_real(view, "the C handle"))
    return NULL;
  return host_export(view->lease->context, view->lease, kind, view->ptr);
}

PyObject *view_get_part(PyObject *self, void *closure) {
  const View *view = (View *)self;
  if (!view_check(view))
    return NULL;
  return (PyObject *)view_new(view->lease, (enum view_kind)(uintptr_t)closure,
                              view->ptr);
}

PyObject *view_repr_invalid(PyObject *self) {
  PyObject *name = PyType_GetName(Py_TYPE(self));
  PyObject *text =
      name ? PyUnicode_FromFormat("<opfx.ir.%U, not valid now>", name) : NULL;
  Py_XDECREF(name);
  return text;
}

static View *borrow_view(PyObject *object, const char *name,
                         enum view_kind kind) {
  struct borrowed borrowed;
  if (!host_borrow(object, name, &borrowed))
    return NULL;
  Lease *lease = lease_new(LEASE_HOST, borrowed.context, (MlirOperation){NULL});
  Py_DECREF(borrowed.context);
  if (!lease) {
    Py_DECREF(borrowed.owner);
    return NULL;
  }
  lease->host = borrowed.owner;
  View *view = view_new(lease, kind, borrowed.ptr);
  Py_DECREF(lease);
  return view;
}

View *operation_from(PyObject *object) {
  if (!Py_IS_TYPE(object, view_types[VIEW_OPERATION]) &&
      !Py_IS_TYPE(object, view_types[VIEW_MODULE]))
    return borrow_view(object, "Operation", VIEW_OPERATION);
  return view_check((View *)object) ? (View *)Py_NewRef(object) : NULL;
}

View *value_from(PyObject *object) {
  if (!is_value_view(object))
    return borrow_view(object, "Value", VIEW_VALUE);
  return view_check((View *)object) ? (View *)Py_NewRef(object) : NULL;
}

PyObject *wrap_operation(Lease *lease, MlirOperation op) {
  if (!op.ptr)
    Py_RETURN_NONE;
  if (lease->kind == LEASE_HOST)
    return host_wrap("Operation", op.ptr);
  return (PyObject *)view_new(lease, VIEW_OPERATION, op.ptr);
}

PyObject *wrap_value(Lease *lease, MlirValue value) {
  if (!value.ptr)
    Py_RETURN_NONE;
  if (lease->kind == LEASE_HOST)
    return host_wrap("Value", value.ptr);
  // A stand-in does not know where its operands come from.
  enum view_kind kind =
      mlirValueIsAOpResult(value) ? VIEW_RESULT : VIEW_ARGUMENT;
  if (lease->stand_in &&
      (kind != VIEW_RESULT || mlirOpResultGetOwner(value).ptr != lease->op.ptr))
    kind = VIEW_VALUE;
  return (PyObject *)view_new(lease, kind, value.ptr);
}

bool lease_init(PyObject *module) {
  PyType_Slot slots[] = {
      {Py_tp_dealloc, lease_dealloc},
      {Py_tp_traverse, lease_traverse},
      {0},
  };
  LeaseType = add_class(module, "opfx._opfx._Lease", sizeof(Lease),
                        Py_TPFLAGS_HAVE_GC, slots, NULL);
  return LeaseType != NULL;
}
