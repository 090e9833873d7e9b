// opfx.ir.Attribute and its subclasses.

#include "ir/ir.h"

#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/BuiltinTypes.h"
#include "mlir-c/Opfx/IR.h"

static MlirAttribute attribute_of(PyObject *self) {
  return (MlirAttribute){((Uniqued *)self)->ptr};
}

#define GETTER(name, expression)                                               \
  static PyObject *get_##name(PyObject *self, void *Py_UNUSED(closure)) {      \
    MlirAttribute attribute = attribute_of(self);                              \
    return expression;                                                         \
  }

/// A table of properties that has only `value`.
#define VALUE(getter, doc)                                                     \
  (PyGetSetDef[]) { {"value", getter, NULL, doc, NULL}, {0} }

//===----------------------------------------------------------------------===//
// Scalars
//===----------------------------------------------------------------------===//

static PyObject *integer_value(PyObject *self) {
  MlirAttribute attribute = attribute_of(self);
  MlirType type = mlirAttributeGetType(attribute);
  bool sized = mlirTypeIsAInteger(type);
  if (sized && mlirIntegerTypeGetWidth(type) > 64) {
    // The C API cannot read one this wide; its text is "DIGITS : TYPE".
    PyObject *text = PyObject_Str(self);
    PyObject *words = text ? PyUnicode_Split(text, NULL, 1) : NULL;
    PyObject *value = words ? PyNumber_Long(PyList_GetItem(words, 0)) : NULL;
    Py_XDECREF(words);
    Py_XDECREF(text);
    return value;
  }
  if (sized && mlirIntegerTypeIsUnsigned(type))
    return PyLong_FromUnsignedLongLong(mlirIntegerAttrGetValueUInt(attribute));
  if (mlirAttributeIsABool(attribute))
    return PyLong_FromLong(mlirBoolAttrGetValue(attribute));
  return PyLong_FromLongLong(sized && mlirIntegerTypeIsSigned(type)
                                 ? mlirIntegerAttrGetValueSInt(attribute)
                                 : mlirIntegerAttrGetValueInt(attribute));
}

static PyObject *get_integer(PyObject *self, void *Py_UNUSED(closure)) {
  return integer_value(self);
}

static PyObject *float_value(PyObject *self) {
  return PyFloat_FromDouble(mlirFloatAttrGetValueDouble(attribute_of(self)));
}

static int bool_value(PyObject *self) {
  return mlirBoolAttrGetValue(attribute_of(self));
}

GETTER(type, wrap_type(uniqued_context(self), mlirAttributeGetType(attribute)))
GETTER(float, PyFloat_FromDouble(mlirFloatAttrGetValueDouble(attribute)))
GETTER(bool, PyBool_FromLong(mlirBoolAttrGetValue(attribute)))
GETTER(string, str_new(mlirStringAttrGetValue(attribute)))
GETTER(bytes,
       PyBytes_FromStringAndSize(STR_ARG(mlirStringAttrGetValue(attribute))))
GETTER(type_value,
       wrap_type(uniqued_context(self), mlirTypeAttrGetValue(attribute)))

//===----------------------------------------------------------------------===//
// Symbol references
//===----------------------------------------------------------------------===//

static PyObject *symbol_part(PyObject *self, Py_ssize_t index) {
  MlirAttribute symbol = attribute_of(self);
  if (index)
    symbol = mlirSymbolRefAttrGetNestedReference(symbol, index - 1);
  return str_new(mlirSymbolRefAttrGetRootReference(symbol));
}

GETTER(flat_symbol, str_new(mlirFlatSymbolRefAttrGetValue(attribute)))
GETTER(symbol,
       list_of(self, 1 + mlirSymbolRefAttrGetNumNestedReferences(attribute),
               symbol_part))

//===----------------------------------------------------------------------===//
// Containers
//===----------------------------------------------------------------------===//

static Py_ssize_t array_length(PyObject *self) {
  return mlirArrayAttrGetNumElements(attribute_of(self));
}

static PyObject *array_item(PyObject *self, Py_ssize_t index) {
  if (!check_index(index, array_length(self)))
    return NULL;
  return wrap_attribute(uniqued_context(self),
                        mlirArrayAttrGetElement(attribute_of(self), index));
}

static Py_ssize_t dense_length(PyObject *self) {
  return mlirDenseArrayGetNumElements(attribute_of(self));
}

static PyObject *dense_item(PyObject *self, Py_ssize_t i) {
  MlirAttribute array = attribute_of(self);
  if (!check_index(i, dense_length(self)))
    return NULL;
  if (mlirAttributeIsADenseBoolArray(array))
    return PyBool_FromLong(mlirDenseBoolArrayGetElement(array, i));
  if (mlirAttributeIsADenseI8Array(array))
    return PyLong_FromLong(mlirDenseI8ArrayGetElement(array, i));
  if (mlirAttributeIsADenseI16Array(array))
    return PyLong_FromLong(mlirDenseI16ArrayGetElement(array, i));
  if (mlirAttributeIsADenseI32Array(array))
    return PyLong_FromLong(mlirDenseI32ArrayGetElement(array, i));
  if (mlirAttributeIsADenseI64Array(array))
    return PyLong_FromLongLong(mlirDenseI64ArrayGetElement(array, i));
  return PyFloat_FromDouble(mlirAttributeIsADenseF32Array(array)
                                ? mlirDenseF32ArrayGetElement(array, i)
                                : mlirDenseF64ArrayGetElement(array, i));
}

static const PyType_Slot dense_slots[] = {{Py_sq_length, dense_length},
                                          {Py_sq_item, dense_item},
                                          {Py_tp_iter, PySeqIter_New},
                                          {0}};

static Py_ssize_t dict_length(PyObject *self) {
  return mlirDictionaryAttrGetNumElements(attribute_of(self));
}

static PyObject *dict_name(PyObject *self, Py_ssize_t index) {
  return str_new(mlirIdentifierStr(
      mlirDictionaryAttrGetElement(attribute_of(self), index).name));
}

static PyObject *dict_keys(PyObject *self, PyObject *Py_UNUSED(unused)) {
  return list_of(self, dict_length(self), dict_name);
}

static PyObject *dict_iter(PyObject *self) {
  return iterator_of(dict_keys(self, NULL));
}

static PyObject *dict_item(PyObject *self, PyObject *key) {
  MlirStringRef name;
  if (!as_string(key, &name))
    return NULL;
  MlirAttribute found =
      mlirDictionaryAttrGetElementByName(attribute_of(self), name);
  if (found.ptr)
    return wrap_attribute(uniqued_context(self), found);
  PyErr_SetObject(PyExc_KeyError, key);
  return NULL;
}

GETTER(is_splat, PyBool_FromLong(mlirDenseElementsAttrIsSplat(attribute)))

static PyObject *get_splat_value(PyObject *self, PyObject *Py_UNUSED(unused)) {
  if (!mlirDenseElementsAttrIsSplat(attribute_of(self)))
    return PyErr_Format(PyExc_ValueError, "the elements are not all the same");
  return wrap_attribute(uniqued_context(self),
                        mlirDenseElementsAttrGetSplatValue(attribute_of(self)));
}

//===----------------------------------------------------------------------===//
// The classes
//===----------------------------------------------------------------------===//

#define DENSE_ARRAY(kind)                                                      \
  {"opfx.ir.Dense" #kind "ArrayAttr", "A sequence of Python numbers.",         \
   mlirAttributeIsADense##kind##Array, .slots = dense_slots}

static struct subclass subclasses[] = {
    {"opfx.ir.DenseBoolArrayAttr", "A sequence of Python bools.",
     mlirAttributeIsADenseBoolArray, .slots = dense_slots},
    DENSE_ARRAY(I8),
    DENSE_ARRAY(I16),
    DENSE_ARRAY(I32),
    DENSE_ARRAY(I64),
    DENSE_ARRAY(F32),
    DENSE_ARRAY(F64),
    {"opfx.ir.DenseElementsAttr", "A constant tensor or vector.",
     mlirAttributeIsADenseElements,
     .properties = (PyGetSetDef[]){{"is_splat", get_is_splat, NULL,
                                    "Whether all elements are equal.", NULL},
                                   {0}},
     .methods =
         (PyMethodDef[]){{"get_splat_value", get_splat_value, METH_NOARGS,
                          "get_splat_value($self)\n--\n\n"
                          "The Attribute that all elements equal."},
                         {0}}},
    {"opfx.ir.DictAttr", "Attributes by name. Iterating gives the names.",
     mlirAttributeIsADictionary,
     .methods = (PyMethodDef[]){{"keys", dict_keys, METH_NOARGS,
                                 "keys($self)\n--\n\nThe names, sorted."},
                                {0}},
     .slots = (PyType_Slot[]){{Py_mp_length, dict_length},
                              {Py_mp_subscript, dict_item},
                              {Py_tp_iter, dict_iter},
                              {0}}},
    {"opfx.ir.ArrayAttr", "A sequence of attributes.", mlirAttributeIsAArray,
     .slots = (PyType_Slot[]){{Py_sq_length, array_length},
                              {Py_sq_item, array_item},
                              {Py_tp_iter, PySeqIter_New},
                              {0}}},
    {"opfx.ir.UnitAttr", "A flag, which is set by being there.",
     .is_attribute = mlirAttributeIsAUnit},
    {"opfx.ir.TypeAttr", "A type as an attribute.", mlirAttributeIsAType,
     .properties = VALUE(get_type_value, "The Type.")},
    {"opfx.ir.FloatAttr", "A floating-point number.", mlirAttributeIsAFloat,
     .properties = VALUE(get_float, "The nearest float."),
     .slots = (PyType_Slot[]){{Py_nb_float, float_value}, {0}}},
    {"opfx.ir.SymbolRefAttr", "A reference to a symbol, such as @a::@b.",
     mlirAttributeIsASymbolRef,
     .properties = VALUE(get_symbol, "The list of names, outermost first.")},
    {"opfx.ir.FlatSymbolRefAttr", "A reference with one name, such as @a.",
     mlirAttributeIsAFlatSymbolRef,
     .properties = VALUE(get_flat_symbol, "The name, without the @.")},
    {"opfx.ir.StringAttr", "A string.", mlirAttributeIsAString,
     .properties =
         (PyGetSetDef[]){{"value", get_string, NULL, "The str.", NULL},
                         {"value_bytes", get_bytes, NULL, "The bytes.", NULL},
                         {0}}},
    {"opfx.ir.IntegerAttr", "An integer.", mlirAttributeIsAInteger,
     .properties = VALUE(get_integer, "The int."),
     .slots = (PyType_Slot[]){{Py_nb_int, integer_value}, {0}}},
    {"opfx.ir.BoolAttr", "`true` or `false`.", mlirAttributeIsABool,
     .properties = VALUE(get_bool, "The bool."),
     .slots = (PyType_Slot[]){{Py_nb_bool, bool_value}, {0}}},
};

static void print_attribute(const void *ptr, struct byte_buffer *text) {
  mlirAttributePrint((MlirAttribute){ptr}, buffer_add, text);
}

static const void *parse_attribute(MlirContext context, MlirStringRef text) {
  return opfxAttributeParse(context, text).ptr;
}

struct class_family attribute_family = {
    .name = "opfx.ir.Attribute",
    .doc = "A constant. Calling a subclass on one is a checked cast.",
    .kind = "Attribute",
    .print = print_attribute,
    .parse = parse_attribute,
    .properties =
        (PyGetSetDef[]){UNIQUED_PROPERTIES,
                        {"type", get_type, NULL, "Its Type, or `none`.", NULL},
                        {0}},
    .subclasses = subclasses,
    .count = COUNT_OF(subclasses),
};

PyObject *wrap_attribute(Context *context, MlirAttribute attribute) {
  return uniqued_new(&attribute_family, context, attribute.ptr);
}

bool attribute_init(PyObject *module) {
  return add_family(module, &attribute_family);
}
