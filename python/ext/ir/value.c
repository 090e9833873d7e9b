// Values, their uses, and the lists of them that ops and blocks have.

#include "ir/ir.h"

//===----------------------------------------------------------------------===//
// Value
//===----------------------------------------------------------------------===//

static PyObject *value_type(PyObject *self, void *Py_UNUSED(closure)) {
  const View *view = (View *)self;
  if (!view_check(view))
    return NULL;
  return wrap_type(view->lease->context, mlirValueGetType(view_value(view)));
}

static PyObject *value_owner(PyObject *self, void *Py_UNUSED(closure)) {
  const View *view = (View *)self;
  if (view->kind == VIEW_RESULT ? !view_check(view)
                                : !view_check_real(view, "an operand's owner"))
    return NULL;
  MlirValue value = view_value(view);
  if (mlirValueIsAOpResult(value))
    return wrap_operation(view->lease, mlirOpResultGetOwner(value));
  return (PyObject *)view_new(view->lease, VIEW_BLOCK,
                              mlirBlockArgumentGetOwner(value).ptr);
}

static PyObject *value_uses(PyObject *self, void *Py_UNUSED(closure)) {
  const View *view = (View *)self;
  PyObject *list = view_check_real(view, "`uses`") ? PyList_New(0) : NULL;
  if (!list)
    return NULL;
  for (MlirOpOperand use = mlirValueGetFirstUse(view_value(view));
       list && use.ptr; use = mlirOpOperandGetNextUse(use))
    if (!list_take(list,
                   (PyObject *)view_new(view->lease, VIEW_OPERAND, use.ptr)))
      Py_CLEAR(list);
  return list;
}

static Py_ssize_t value_number(const View *view) {
  MlirValue value = view_value(view);
  return mlirValueIsAOpResult(value) ? mlirOpResultGetResultNumber(value)
                                     : mlirBlockArgumentGetArgNumber(value);
}

static PyObject *get_number(PyObject *self, void *Py_UNUSED(closure)) {
  const View *view = (View *)self;
  return view_check(view) ? PyLong_FromSsize_t(value_number(view)) : NULL;
}

static PyObject *value_repr(PyObject *self) {
  const View *view = (View *)self;
  if (!view_is_valid(view))
    return view_repr_invalid(self);
  PyObject *type = value_type(self, NULL), *text = NULL;
  if (type && view->kind == VIEW_VALUE)
    text = PyUnicode_FromFormat("<opfx.ir.Value: %S>", type);
  else if (type)
    text = PyUnicode_FromFormat("<opfx.ir.%s %zd: %S>",
                                view->kind == VIEW_RESULT ? "OpResult"
                                                          : "BlockArgument",
                                value_number(view), type);
  Py_XDECREF(type);
  return text;
}

static PyObject *value_str(PyObject *self) {
  const View *view = (View *)self;
  if (!view_check(view))
    return NULL;
  if (view->lease->stand_in)
    return value_repr(self);
  MlirValue value = view_value(view);
  PyObject *inner;
  if (mlirValueIsAOpResult(value)) {
    inner = print_operation(view, mlirOpResultGetOwner(value));
  } else {
    struct byte_buffer text = {0};
    mlirValuePrint(value, buffer_add, &text);
    inner = buffer_to_str(&text);
  }
  PyObject *text = inner ? PyUnicode_FromFormat("Value(%U)", inner) : NULL;
  Py_XDECREF(inner);
  return text;
}

/// Whether `object` is of the class `type`; -1 if that cannot be told.
static int value_is_a(PyObject *type, PyObject *object) {
  if (!is_value_view(object)) {
    raise_expected("a Value", object);
    return -1;
  }
  const View *view = (View *)object;
  bool plain = type == (PyObject *)view_types[VIEW_VALUE];
  if (plain || view->kind != VIEW_VALUE
          ? !view_check(view)
          : !view_check_real(view, "where an operand comes from"))
    return -1;
  return plain || (PyObject *)Py_TYPE(object) == type;
}

static PyObject *value_isinstance(PyObject *type, PyObject *object) {
  int result = value_is_a(type, object);
  return result < 0 ? NULL : PyBool_FromLong(result);
}

/// isinstance(object, type). For an operand of a stand-in, False would pass for
/// an answer.
static PyObject *instance_check(PyObject *type, PyObject *object) {
  if (Py_IS_TYPE(object, view_types[VIEW_VALUE]) &&
      ((View *)object)->lease->stand_in)
    return value_isinstance(type, object);
  return PyBool_FromLong(PyObject_TypeCheck(object, (PyTypeObject *)type));
}

static PyObject *value_cast(PyObject *type, PyObject *args,
                            PyObject *keywords) {
  static char *names[] = {"value", NULL};
  PyObject *object;
  if (!PyArg_ParseTupleAndKeywords(args, keywords, "O", names, &object))
    return NULL;
  int result = value_is_a(type, object);
  if (!result)
    PyErr_Format(PyExc_ValueError, "Cannot cast %R to %R", object, type);
  return result > 0 ? Py_NewRef(object) : NULL;
}

//===----------------------------------------------------------------------===//
// OpOperand
//===----------------------------------------------------------------------===//

#define OPERAND_GETTER(name, expression)                                       \
  static PyObject *operand_##name(PyObject *self, void *Py_UNUSED(closure)) {  \
    const View *view = (View *)self;                                           \
    MlirOpOperand operand = {view->ptr};                                       \
    return view_check(view) ? (expression) : NULL;                             \
  }

OPERAND_GETTER(owner,
               wrap_operation(view->lease, mlirOpOperandGetOwner(operand)))
OPERAND_GETTER(number, PyLong_FromLong(mlirOpOperandGetOperandNumber(operand)))
OPERAND_GETTER(value, wrap_value(view->lease, mlirOpOperandGetValue(operand)))

static PyObject *operand_repr(PyObject *self) {
  const View *view = (View *)self;
  if (!view_is_valid(view))
    return view_repr_invalid(self);
  MlirOpOperand operand = {view->ptr};
  PyObject *name = str_new(real_name_of(mlirOpOperandGetOwner(operand)));
  PyObject *text =
      name ? PyUnicode_FromFormat("<opfx.ir.OpOperand %u of %U>",
                                  mlirOpOperandGetOperandNumber(operand), name)
           : NULL;
  Py_XDECREF(name);
  return text;
}

//===----------------------------------------------------------------------===//
// Lists
//===----------------------------------------------------------------------===//

static Py_ssize_t list_length(PyObject *self) {
  const View *view = (View *)self;
  if (!view_check(view))
    return -1;
  switch (view->kind) {
  case VIEW_ARGUMENTS:
    return mlirBlockGetNumArguments((MlirBlock){view->ptr});
  case VIEW_RESULTS:
    return mlirOperationGetNumResults(view_op(view));
  default:
    return mlirOperationGetNumOperands(view_op(view));
  }
}

static MlirValue value_at(const View *view, Py_ssize_t index) {
  switch (view->kind) {
  case VIEW_ARGUMENTS:
    return mlirBlockGetArgument((MlirBlock){view->ptr}, index);
  case VIEW_RESULTS:
    return mlirOperationGetResult(view_op(view), index);
  default:
    return mlirOperationGetOperand(view_op(view), index);
  }
}

/// `index` is in range.
static PyObject *item_at(PyObject *self, Py_ssize_t index) {
  const View *view = (View *)self;
  if (view->kind != VIEW_OPERANDS)
    return wrap_value(view->lease, value_at(view, index));
  return (PyObject *)view_new(
      view->lease, VIEW_OPERAND,
      mlirOperationGetOpOperand(view_op(view), index).ptr);
}

static PyObject *list_item(PyObject *self, Py_ssize_t index) {
  Py_ssize_t count = list_length(self);
  return count >= 0 && check_index(index, count) ? item_at(self, index) : NULL;
}

static PyObject *as_list(PyObject *self) {
  return list_of(self, list_length(self), item_at);
}

static PyObject *list_subscript(PyObject *self, PyObject *key) {
  if (!PyLong_CheckExact(key)) {
    PyObject *list = as_list(self);
    PyObject *item = list ? PyObject_GetItem(list, key) : NULL;
    Py_XDECREF(list);
    return item;
  }
  Py_ssize_t index = PyLong_AsSsize_t(key);
  if (index == -1 && PyErr_Occurred())
    return NULL;
  Py_ssize_t count = list_length(self);
  index += index < 0 ? count : 0;
  return count >= 0 && check_index(index, count) ? item_at(self, index) : NULL;
}

static PyObject *list_iter(PyObject *self) {
  return iterator_of(as_list(self));
}

static PyObject *type_at(PyObject *self, Py_ssize_t index) {
  const View *view = (View *)self;
  return wrap_type(view->lease->context,
                   mlirValueGetType(value_at(view, index)));
}

static PyObject *list_types(PyObject *self, void *Py_UNUSED(closure)) {
  return list_of(self, list_length(self), type_at);
}

static PyObject *list_repr(PyObject *self) {
  if (!view_is_valid((View *)self))
    return view_repr_invalid(self);
  PyObject *list = as_list(self);
  PyObject *text = list ? PyObject_Repr(list) : NULL;
  Py_XDECREF(list);
  return text;
}

//===----------------------------------------------------------------------===//
// The classes
//===----------------------------------------------------------------------===//

// NOLINTNEXTLINE(readability-redundant-declaration): an older MLIR lacks it.
__attribute__((weak)) MlirLocation mlirValueGetLocation(MlirValue v);

static PyObject *value_location(PyObject *self, void *Py_UNUSED(closure)) {
  const View *view = (View *)self;
  if (!view_check_real(view, "`location`"))
    return NULL;
  MlirValue value = view_value(view);
  return wrap_location(view->lease->context,
                       mlirValueGetLocation
                           ? mlirValueGetLocation(value)
                           : mlirOperationGetLocation(value_parent(value)));
}

static PyGetSetDef value_properties[] = {
    {"location", value_location, NULL,
     "Its Location; on an MLIR whose C API lacks that, its op's.", NULL},
    {"type", value_type, NULL, "Its Type.", NULL},
    {"owner", value_owner, NULL,
     "The Operation of a result, or the Block of an argument.", NULL},
    {"uses", value_uses, NULL, "The list of its uses, as OpOperand.", NULL},
    {"context", view_get_context, NULL, "Its Context.", NULL},
    {"_CAPIPtr", view_get_capsule, NULL, "A capsule of the MlirValue.",
     "Value"},
    {0},
};

static PyMethodDef value_methods[] = {
    {"isinstance", value_isinstance, METH_O | METH_CLASS,
     "isinstance($type, other, /)\n--\n\n"
     "Whether `other` can be cast to this class."},
    {0},
};

static const PyType_Slot value_slots[] = {
    {Py_tp_doc, "A view of an SSA value."},
    {Py_tp_new, value_cast},
    {Py_tp_getset, value_properties},
    {Py_tp_methods, value_methods},
    {Py_tp_repr, value_repr},
    {Py_tp_str, value_str},
    {0},
};

static const PyType_Slot result_slots[] = {
    {Py_tp_doc, "A value that an op defines."},
    {Py_tp_new, value_cast},
    {Py_tp_getset,
     (PyGetSetDef[]){{"result_number", get_number, NULL, "Its position.", NULL},
                     {0}}},
    {0},
};

static const PyType_Slot argument_slots[] = {
    {Py_tp_doc, "A value that a block receives."},
    {Py_tp_new, value_cast},
    {Py_tp_getset,
     (PyGetSetDef[]){{"arg_number", get_number, NULL, "Its position.", NULL},
                     {0}}},
    {0},
};

static PyGetSetDef operand_properties[] = {
    {"owner", operand_owner, NULL, "The Operation that uses the value.", NULL},
    {"operand_number", operand_number, NULL, "Its position.", NULL},
    {"value", operand_value, NULL, "The Value that is used.", NULL},
    {0},
};

static const PyType_Slot operand_slots[] = {
    {Py_tp_doc, "A view of one use of a value: an operand of an op."},
    {Py_tp_getset, operand_properties},
    {Py_tp_repr, operand_repr},
    {0},
};

static const PyType_Slot list_slots[] = {
    {Py_tp_doc, "A read-only sequence of operands, results or arguments."},
    {Py_sq_length, list_length},
    {Py_sq_item, list_item},
    {Py_mp_subscript, list_subscript},
    {Py_tp_iter, list_iter},
    {Py_tp_repr, list_repr},
    {Py_tp_getset,
     (PyGetSetDef[]){{"types", list_types, NULL, "Their types.", NULL}, {0}}},
    {0},
};

/// The stable ABI of 3.11 can give a class its metaclass only afterwards.
static bool add_instance_check(PyObject *module) {
  static PyMethodDef methods[] = {
      {"__instancecheck__", instance_check, METH_O, NULL},
      {0},
  };
  PyType_Slot slots[] = {{Py_tp_methods, methods}, {0}};
  PyTypeObject *metaclass =
      add_class(module, "opfx._opfx._ValueKind", 0, 0, slots, &PyType_Type);
  static const enum view_kind kinds[] = {VIEW_RESULT, VIEW_ARGUMENT};
  for (size_t i = 0; metaclass && i < COUNT_OF(kinds); i++) {
    Py_INCREF((PyObject *)metaclass);
    Py_SET_TYPE((PyObject *)view_types[kinds[i]], metaclass);
  }
  return metaclass != NULL;
}

bool value_init(PyObject *module) {
  if (!add_view_class(module, VIEW_VALUE, "opfx.ir.Value", value_slots, NULL))
    return false;
  PyTypeObject *value = view_types[VIEW_VALUE];
  return add_view_class(module, VIEW_RESULT, "opfx.ir.OpResult", result_slots,
                        value) &&
         add_view_class(module, VIEW_ARGUMENT, "opfx.ir.BlockArgument",
                        argument_slots, value) &&
         add_instance_check(module) &&
         add_view_class(module, VIEW_OPERAND, "opfx.ir.OpOperand",
                        operand_slots, NULL) &&
         add_view_class(module, VIEW_OPERAND_VALUES, "opfx.ir.OpOperandList",
                        list_slots, NULL) &&
         add_view_class(module, VIEW_OPERANDS, "opfx.ir.OpOperands", list_slots,
                        NULL) &&
         add_view_class(module, VIEW_RESULTS, "opfx.ir.OpResultList",
                        list_slots, NULL) &&
         add_view_class(module, VIEW_ARGUMENTS, "opfx.ir.BlockArgumentList",
                        list_slots, NULL);
}
