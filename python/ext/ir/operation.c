// opfx.ir.Operation, its attributes, and Region and Block.

#include "ir/ir.h"

#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/Opfx/IR.h"

//===----------------------------------------------------------------------===//
// Block
//===----------------------------------------------------------------------===//

static MlirBlock view_block(const View *view) { return (MlirBlock){view->ptr}; }

static PyObject *block_operations(PyObject *self, void *Py_UNUSED(closure)) {
  const View *view = (View *)self;
  PyObject *list = view_check(view) ? PyList_New(0) : NULL;
  if (!list)
    return NULL;
  for (MlirOperation op = mlirBlockGetFirstOperation(view_block(view));
       list && op.ptr; op = mlirOperationGetNextInBlock(op))
    if (!list_take(list, wrap_operation(view->lease, op)))
      Py_CLEAR(list);
  return list;
}

static PyObject *block_owner(PyObject *self, void *Py_UNUSED(closure)) {
  const View *view = (View *)self;
  if (!view_check(view))
    return NULL;
  return wrap_operation(view->lease,
                        mlirBlockGetParentOperation(view_block(view)));
}

static PyObject *block_iter(PyObject *self) {
  return iterator_of(block_operations(self, NULL));
}

static PyObject *block_repr(PyObject *self) {
  if (!view_is_valid((View *)self))
    return view_repr_invalid(self);
  PyObject *owner = block_owner(self, NULL);
  PyObject *text =
      owner ? PyUnicode_FromFormat("<opfx.ir.Block of %R>", owner) : NULL;
  Py_XDECREF(owner);
  return text;
}

//===----------------------------------------------------------------------===//
// Region
//===----------------------------------------------------------------------===//

static PyObject *region_blocks(PyObject *self, void *Py_UNUSED(closure)) {
  const View *view = (View *)self;
  if (!view_check(view) ||
      !lease_check_reach(view->lease, view_op(view), REACH_CHILDREN))
    return NULL;
  MlirRegion region = mlirOperationGetRegion(view_op(view), view->index);
  PyObject *list = PyList_New(0);
  for (MlirBlock block = mlirRegionGetFirstBlock(region); list && block.ptr;
       block = mlirBlockGetNextInRegion(block))
    if (!list_take(list,
                   (PyObject *)view_new(view->lease, VIEW_BLOCK, block.ptr)))
      Py_CLEAR(list);
  return list;
}

static PyObject *region_iter(PyObject *self) {
  return iterator_of(region_blocks(self, NULL));
}

static PyObject *region_repr(PyObject *self) {
  if (!view_is_valid((View *)self))
    return view_repr_invalid(self);
  PyObject *owner = view_get_part(self, PART(VIEW_OPERATION));
  PyObject *text = owner ? PyUnicode_FromFormat("<opfx.ir.Region %u of %R>",
                                                ((View *)self)->index, owner)
                         : NULL;
  Py_XDECREF(owner);
  return text;
}

//===----------------------------------------------------------------------===//
// The attributes of an op
//===----------------------------------------------------------------------===//

/// Sets `*found`, to null if the op has no attribute called `key`.
static bool find_attribute(PyObject *self, PyObject *key,
                           MlirAttribute *found) {
  const View *view = (View *)self;
  MlirStringRef name;
  if (!view_check(view) || !as_string(key, &name))
    return false;
  PyObject *narrowed = view->lease->key;
  int in_key = narrowed ? PySequence_Contains(narrowed, key) : 1;
  if (!in_key)
    PyErr_Format(PyExc_RuntimeError,
                 "the attribute %R is beyond the cache key %R; add it to "
                 "`cache`, or use cache=True",
                 key, narrowed);
  *found = opfxOperationGetAttributeByName(view_op(view), name);
  return in_key > 0;
}

static int attributes_contain(PyObject *self, PyObject *key) {
  MlirAttribute found;
  return find_attribute(self, key, &found) ? found.ptr != NULL : -1;
}

static PyObject *attributes_item(PyObject *self, PyObject *key) {
  MlirAttribute found;
  if (!find_attribute(self, key, &found))
    return NULL;
  if (found.ptr)
    return wrap_attribute(((View *)self)->lease->context, found);
  PyErr_SetObject(PyExc_KeyError, key);
  return NULL;
}

static PyObject *attributes_get(PyObject *self, PyObject *args) {
  PyObject *key, *fallback = Py_None;
  MlirAttribute found;
  if (!PyArg_UnpackTuple(args, "get", 1, 2, &key, &fallback) ||
      !find_attribute(self, key, &found))
    return NULL;
  return found.ptr ? wrap_attribute(((View *)self)->lease->context, found)
                   : Py_NewRef(fallback);
}

static PyObject *attributes_as_dict(PyObject *self) {
  const View *view = (View *)self;
  if (!view_check(view))
    return NULL;
  if (view->lease->key)
    return PyErr_Format(PyExc_RuntimeError,
                        "the list of all attributes is beyond the cache key "
                        "%R; use cache=True",
                        view->lease->key);
  MlirAttribute all = opfxOperationGetAttributes(view_op(view));
  PyObject *dict = PyDict_New();
  for (intptr_t i = 0; dict && i < mlirDictionaryAttrGetNumElements(all); i++) {
    MlirNamedAttribute named = mlirDictionaryAttrGetElement(all, i);
    PyObject *name = str_new(mlirIdentifierStr(named.name));
    PyObject *value =
        name ? wrap_attribute(view->lease->context, named.attribute) : NULL;
    if (!value || PyDict_SetItem(dict, name, value) < 0)
      Py_CLEAR(dict);
    Py_XDECREF(name);
    Py_XDECREF(value);
  }
  return dict;
}

/// Defines a function that does to the attributes what a dict would.
#define AS_DICT(Result, name, parameters, expression, failure)                 \
  static Result attributes_##name parameters {                                 \
    PyObject *dict = attributes_as_dict(self);                                 \
    Result result = dict ? (expression) : (failure);                           \
    Py_XDECREF(dict);                                                          \
    return result;                                                             \
  }

#define DICT_METHOD(name)                                                      \
  AS_DICT(PyObject *, name, (PyObject * self, PyObject * Py_UNUSED(unused)),   \
          PyObject_CallMethod(dict, #name, NULL), NULL)

AS_DICT(Py_ssize_t, length, (PyObject * self), PyDict_Size(dict), -1)
AS_DICT(PyObject *, iter, (PyObject * self), PyObject_GetIter(dict), NULL)
AS_DICT(PyObject *, str, (PyObject * self), PyObject_Repr(dict), NULL)
DICT_METHOD(keys)
DICT_METHOD(values)
DICT_METHOD(items)

static PyObject *attributes_repr(PyObject *self) {
  const View *view = (View *)self;
  if (!view_is_valid(view))
    return view_repr_invalid(self);
  if (view->lease->key)
    return PyUnicode_FromFormat("<opfx.ir.OpAttributeMap, narrowed to %R>",
                                view->lease->key);
  return attributes_str(self);
}

//===----------------------------------------------------------------------===//
// Operation
//===----------------------------------------------------------------------===//

MlirStringRef real_name_of(MlirOperation op) {
  MlirStringRef name = mlirIdentifierStr(mlirOperationGetName(op));
  static const char prefix[] = "opfx_host.";
  size_t length = sizeof prefix - 1;
  const char *dot = name.length > length && !memcmp(name.data, prefix, length)
                        ? memchr(name.data + length, '.', name.length - length)
                        : NULL;
  return dot ? mlirStringRefCreate(dot + 1, name.data + name.length - dot - 1)
             : name;
}

static PyObject *get_name(PyObject *self, void *Py_UNUSED(closure)) {
  const View *view = (View *)self;
  if (!view_check(view))
    return NULL;
  return str_new(real_name_of(view_op(view)));
}

static PyObject *get_result(PyObject *self, void *Py_UNUSED(closure)) {
  const View *view = (View *)self;
  if (!view_check(view))
    return NULL;
  intptr_t count = mlirOperationGetNumResults(view_op(view));
  if (count != 1)
    return PyErr_Format(PyExc_ValueError,
                        "%R has %zd results, and `result` needs exactly one",
                        self, (Py_ssize_t)count);
  return wrap_value(view->lease, mlirOperationGetResult(view_op(view), 0));
}

static PyObject *region_at(PyObject *self, Py_ssize_t index) {
  View *region = (View *)view_get_part(self, PART(VIEW_REGION));
  if (region)
    region->index = (uint32_t)index;
  return (PyObject *)region;
}

static PyObject *get_regions(PyObject *self, void *Py_UNUSED(closure)) {
  const View *view = (View *)self;
  if (!view_check_real(view, "`regions`"))
    return NULL;
  return list_of(self, mlirOperationGetNumRegions(view_op(view)), region_at);
}

static PyObject *successor_at(PyObject *self, Py_ssize_t index) {
  const View *view = (View *)self;
  MlirBlock block = mlirOperationGetSuccessor(view_op(view), index);
  return (PyObject *)view_new(view->lease, VIEW_BLOCK, block.ptr);
}

static PyObject *get_successors(PyObject *self, void *Py_UNUSED(closure)) {
  const View *view = (View *)self;
  if (!view_check_real(view, "`successors`"))
    return NULL;
  return list_of(self, mlirOperationGetNumSuccessors(view_op(view)),
                 successor_at);
}

static PyObject *get_parent(PyObject *self, void *Py_UNUSED(closure)) {
  const View *view = (View *)self;
  if (!view_check_real(view, "`parent`"))
    return NULL;
  return wrap_operation(view->lease,
                        mlirOperationGetParentOperation(view_op(view)));
}

static PyObject *get_location(PyObject *self, void *Py_UNUSED(closure)) {
  const View *view = (View *)self;
  if (!view_check_real(view, "`location`"))
    return NULL;
  return wrap_location(view->lease->context,
                       mlirOperationGetLocation(view_op(view)));
}

static PyObject *get_self(PyObject *self, void *Py_UNUSED(closure)) {
  return view_check((View *)self) ? Py_NewRef(self) : NULL;
}

static PyObject *operation_walk(PyObject *self, PyObject *args,
                                PyObject *keywords) {
  static char *names[] = {"callback", "walk_order", NULL};
  PyObject *callback, *order = Py_None;
  if (!PyArg_ParseTupleAndKeywords(args, keywords, "O|O:walk", names, &callback,
                                   &order))
    return NULL;
  return call_python("opfx._walk", "walk", "(OOO)", self, callback, order);
}

static PyObject *operation_has_trait(PyObject *self, PyObject *args,
                                     PyObject *keywords) {
  static char *names[] = {"trait_cls", NULL};
  PyObject *trait;
  if (!PyArg_ParseTupleAndKeywords(args, keywords, "O:has_trait", names,
                                   &trait))
    return NULL;
  PyObject *bit = call_python("opfx._traits", "bit_of", "(O)", trait);
  PyObject *has =
      bit && view_check((View *)self)
          ? PyBool_FromLong(PyLong_AsLong(bit) &
                            opfxOperationGetTraits(view_op((View *)self)))
          : NULL;
  Py_XDECREF(bit);
  return has;
}

static PyObject *operation_str(PyObject *self) {
  return print_operation((View *)self, view_op((View *)self));
}

static PyObject *operation_repr(PyObject *self) {
  const View *view = (View *)self;
  if (!view_is_valid(view))
    return view_repr_invalid(self);
  struct byte_buffer text = {0};
  MlirOperation op = view_op(view);
  buffer_add(mlirStringRefCreateFromCString("<opfx.ir.Operation "), &text);
  buffer_add(real_name_of(op), &text);
  if (!view->lease->stand_in) {
    buffer_add(mlirStringRefCreateFromCString(" at "), &text);
    mlirLocationPrint(mlirOperationGetLocation(op), buffer_add, &text);
  }
  buffer_add(mlirStringRefCreateFromCString(">"), &text);
  return buffer_to_str(&text);
}

//===----------------------------------------------------------------------===//
// The classes
//===----------------------------------------------------------------------===//

#define PRINTING_OPTIONS                                                       \
  "binary=False, large_elements_limit=None, enable_debug_info=False, "         \
  "pretty_debug_info=False, print_generic_op_form=False, "                     \
  "use_local_scope=False, assume_verified=False, skip_regions=False"

static PyMethodDef operation_methods[] = {
    {"walk", KEYWORDS(operation_walk),
     "walk($self, callback, walk_order=None)\n--\n\n"
     "Calls `callback` with this op and every op in it, by default in\n"
     "WalkOrder.POST_ORDER. It may return a WalkResult."},
    {"has_trait", KEYWORDS(operation_has_trait),
     "has_trait($self, trait_cls)\n--\n\n"
     "Whether it has a trait such as IsTerminatorTrait, whoever gave it."},
    {"verify", operation_verify, METH_NOARGS,
     "verify($self)\n--\n\n"
     "Returns True, or raises MLIRError. Checks declared signatures too."},
    {"get_asm", KEYWORDS(operation_get_asm),
     "get_asm($self, " PRINTING_OPTIONS ")\n--\n\n"
     "The op as text: a str or, with `binary`, bytes."},
    {"print", KEYWORDS(operation_print),
     "print($self, *, file=None, " PRINTING_OPTIONS ")\n--\n\n"
     "Writes what get_asm returns to `file`, by default sys.stdout."},
    {"write_bytecode", KEYWORDS(operation_write_bytecode),
     "write_bytecode($self, file, desired_version=None)\n--\n\n"
     "Writes the op as bytecode to a binary file object."},
    {0},
};

static PyGetSetDef operation_properties[] = {
    {"name", get_name, NULL, "Such as 'arith.addi'.", NULL},
    {"operands", view_get_part, NULL, "The values that it uses.",
     PART(VIEW_OPERAND_VALUES)},
    {"op_operands", view_get_part, NULL,
     "Its uses of them, as OpOperand: the targets of effects.",
     PART(VIEW_OPERANDS)},
    {"results", view_get_part, NULL, "The values that it defines.",
     PART(VIEW_RESULTS)},
    {"result", get_result, NULL, "Its only result.", NULL},
    {"attributes", view_get_part, NULL,
     "Its attributes and properties, by name.", PART(VIEW_ATTRIBUTES)},
    {"regions", get_regions, NULL, "The list of its regions.", NULL},
    {"successors", get_successors, NULL, "The blocks that it may branch to.",
     NULL},
    {"parent", get_parent, NULL, "The op around it, or None.", NULL},
    {"location", get_location, NULL, "Its Location.", NULL},
    {"context", view_get_context, NULL, "Its Context.", NULL},
    {"operation", get_self, NULL, "This op.", NULL},
    {"opview", get_self, NULL, "This op.", NULL},
    {"_CAPIPtr", view_get_capsule, NULL, "A capsule of the MlirOperation.",
     "Operation"},
    {0},
};

static const PyType_Slot operation_slots[] = {
    {Py_tp_doc, "A read-only view of an op.\n\n"
                "It raises RuntimeError once the op may be gone: after passes "
                "have run on\n"
                "an op around it, or after the callback that it was given to."},
    {Py_tp_getset, operation_properties},
    {Py_tp_methods, operation_methods},
    {Py_tp_str, operation_str},
    {Py_tp_repr, operation_repr},
    {0},
};

static PyMethodDef attributes_methods[] = {
    {"get", attributes_get, METH_VARARGS,
     "get($self, name, default=None, /)\n--\n\n"
     "The attribute of that name, or `default`."},
    {"keys", attributes_keys, METH_NOARGS, "keys($self)\n--\n\nAs for a dict."},
    {"values", attributes_values, METH_NOARGS,
     "values($self)\n--\n\nAs for a dict."},
    {"items", attributes_items, METH_NOARGS,
     "items($self)\n--\n\nAs for a dict."},
    {0},
};

static const PyType_Slot attributes_slots[] = {
    {Py_tp_doc, "A read-only mapping of an op's attributes and properties."},
    {Py_mp_subscript, attributes_item},
    {Py_mp_length, attributes_length},
    {Py_sq_contains, attributes_contain},
    {Py_tp_iter, attributes_iter},
    {Py_tp_repr, attributes_repr},
    {Py_tp_methods, attributes_methods},
    {0},
};

static PyGetSetDef region_properties[] = {
    {"blocks", region_blocks, NULL, "The list of its blocks.", NULL},
    {"owner", view_get_part, NULL, "Its Operation.", PART(VIEW_OPERATION)},
    {0},
};

static const PyType_Slot region_slots[] = {
    {Py_tp_doc, "A view of a region. Iterating gives its blocks."},
    {Py_tp_getset, region_properties},
    {Py_tp_iter, region_iter},
    {Py_tp_repr, region_repr},
    {0},
};

static PyGetSetDef block_properties[] = {
    {"operations", block_operations, NULL, "The list of its ops.", NULL},
    {"arguments", view_get_part, NULL, "Its arguments.", PART(VIEW_ARGUMENTS)},
    {"owner", block_owner, NULL, "The Operation whose region it is in.", NULL},
    {0},
};

static const PyType_Slot block_slots[] = {
    {Py_tp_doc, "A view of a block. Iterating gives its ops."},
    {Py_tp_getset, block_properties},
    {Py_tp_iter, block_iter},
    {Py_tp_repr, block_repr},
    {0},
};

bool operation_init(PyObject *module) {
  return add_view_class(module, VIEW_OPERATION, "opfx.ir.Operation",
                        operation_slots, NULL) &&
         add_view_class(module, VIEW_ATTRIBUTES, "opfx.ir.OpAttributeMap",
                        attributes_slots, NULL) &&
         add_view_class(module, VIEW_REGION, "opfx.ir.Region", region_slots,
                        NULL) &&
         add_view_class(module, VIEW_BLOCK, "opfx.ir.Block", block_slots, NULL);
}
