// Upstream's static methods that make simple attributes, and their types.

#include "ir/ir.h"

#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/BuiltinTypes.h"

#define CONSTRUCTOR(name)                                                      \
  static PyObject *name(PyObject *Py_UNUSED(self), PyObject *args,             \
                        PyObject *keywords)

/// PARSE(format, (keywords), destinations)
#define PARSE(format, names, ...)                                              \
  PyArg_ParseTupleAndKeywords(args, keywords, format,                          \
                              (char *[]){UNWRAP names, NULL}, __VA_ARGS__)
#define UNWRAP(...) __VA_ARGS__

/// Wraps `ptr`, which is null after an exception, and releases the context.
static PyObject *wrap_and_release(const struct class_family *family,
                                  Context *context, const void *ptr) {
  PyObject *result = ptr ? uniqued_new(family, context, ptr) : NULL;
  Py_DECREF(context);
  return result;
}

/// Returns `expression`, a handle of the family, which may use `handle`: the
/// MlirContext that the argument `context` stands for.
#define RETURN_IN_CONTEXT(family, expression)                                  \
  Context *resolved = context_from(context);                                   \
  if (!resolved)                                                               \
    return NULL;                                                               \
  MlirContext handle = resolved->handle;                                       \
  return wrap_and_release(&family##_family, resolved, (expression).ptr)

/// A converter for "O&" to a Uniqued that the caller releases.
static int as_type(PyObject *object, void *type) {
  if (!object) {
    Py_DECREF(*(Uniqued **)type);
    return 0;
  }
  *(Uniqued **)type = uniqued_from(&type_family, object);
  return *(Uniqued **)type ? Py_CLEANUP_SUPPORTED : 0;
}

/// Wraps an attribute, which is null after an exception, and releases its type.
static PyObject *wrap_and_release_type(Uniqued *type, MlirAttribute attribute) {
  PyObject *result =
      attribute.ptr ? wrap_attribute(type->context, attribute) : NULL;
  Py_DECREF(type);
  return result;
}

static MlirType type_in(const Uniqued *type) { return (MlirType){type->ptr}; }

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

#define PLAIN(name, family, get)                                               \
  CONSTRUCTOR(name) {                                                          \
    PyObject *context = NULL;                                                  \
    if (!PARSE("|O:get", ("context"), &context))                               \
      return NULL;                                                             \
    RETURN_IN_CONTEXT(family, get(handle));                                    \
  }

PLAIN(index_type, type, mlirIndexTypeGet)
PLAIN(bf16_type, type, mlirBF16TypeGet)
PLAIN(f16_type, type, mlirF16TypeGet)
PLAIN(f32_type, type, mlirF32TypeGet)
PLAIN(f64_type, type, mlirF64TypeGet)

static PyObject *integer_type(MlirType (*get)(MlirContext, unsigned),
                              PyObject *args, PyObject *keywords) {
  enum { WIDEST = (1 << 24) - 1 };
  int width;
  PyObject *context = NULL;
  if (!PARSE("i|O", ("width", "context"), &width, &context))
    return NULL;
  if (width < 0 || width > WIDEST)
    return PyErr_Format(PyExc_ValueError, "a width is from 0 to %d, not %d",
                        WIDEST, width);
  RETURN_IN_CONTEXT(type, get(handle, width));
}

CONSTRUCTOR(signless_type) {
  return integer_type(mlirIntegerTypeGet, args, keywords);
}

CONSTRUCTOR(signed_type) {
  return integer_type(mlirIntegerTypeSignedGet, args, keywords);
}

CONSTRUCTOR(unsigned_type) {
  return integer_type(mlirIntegerTypeUnsignedGet, args, keywords);
}

//===----------------------------------------------------------------------===//
// Scalars
//===----------------------------------------------------------------------===//

PLAIN(unit, attribute, mlirUnitAttrGet)

CONSTRUCTOR(boolean) {
  int value;
  PyObject *context = NULL;
  if (!PARSE("p|O:get", ("value", "context"), &value, &context))
    return NULL;
  RETURN_IN_CONTEXT(attribute, mlirBoolAttrGet(handle, value));
}

/// By way of text: the C API takes only 64 bits, and does not check the range.
CONSTRUCTOR(integer) {
  Uniqued *type;
  PyObject *value, *result = NULL;
  if (!PARSE("O&O:get", ("type", "value"), as_type, &type, &value))
    return NULL;
  if (!mlirTypeIsAInteger(type_in(type)) && !mlirTypeIsAIndex(type_in(type))) {
    PyErr_Format(PyExc_ValueError, "%S is no integer or index type", type);
  } else if ((value = PyNumber_Index(value))) {
    result = PyObject_CallMethod(
        (PyObject *)attribute_family.type, "parse", "NO",
        PyUnicode_FromFormat("%S : %S", value, type), type->context);
    Py_DECREF(value);
  }
  Py_DECREF(type);
  return result;
}

CONSTRUCTOR(floating) {
  Uniqued *type;
  double value;
  PyObject *location;
  if (!PARSE("O&d|O:get", ("type", "value", "loc"), as_type, &type, &value,
             &location))
    return NULL;
  MlirAttribute result = {NULL};
  if (mlirTypeIsAFloat(type_in(type)))
    result =
        mlirFloatAttrDoubleGet(type->context->handle, type_in(type), value);
  else
    PyErr_Format(PyExc_ValueError, "%S is no floating-point type", type);
  return wrap_and_release_type(type, result);
}

static PyObject *float_of(MlirType (*type)(MlirContext), PyObject *args,
                          PyObject *keywords) {
  double value;
  PyObject *context = NULL;
  if (!PARSE("d|O", ("value", "context"), &value, &context))
    return NULL;
  RETURN_IN_CONTEXT(attribute,
                    mlirFloatAttrDoubleGet(handle, type(handle), value));
}

CONSTRUCTOR(f32) { return float_of(mlirF32TypeGet, args, keywords); }
CONSTRUCTOR(f64) { return float_of(mlirF64TypeGet, args, keywords); }

static int as_string_or_bytes(PyObject *object, void *string) {
  return (PyBytes_Check(object) ? as_bytes : as_string)(object, string);
}

CONSTRUCTOR(string) {
  MlirStringRef value;
  PyObject *context = NULL;
  if (!PARSE("O&|O:get", ("value", "context"), as_string_or_bytes, &value,
             &context))
    return NULL;
  RETURN_IN_CONTEXT(attribute, mlirStringAttrGet(handle, value));
}

CONSTRUCTOR(typed_string) {
  Uniqued *type;
  MlirStringRef value;
  if (!PARSE("O&O&:get_typed", ("type", "value"), as_type, &type, as_string,
             &value))
    return NULL;
  return wrap_and_release_type(type,
                               mlirStringAttrTypedGet(type_in(type), value));
}

CONSTRUCTOR(type_attribute) {
  Uniqued *type;
  PyObject *context;
  if (!PARSE("O&|O:get", ("value", "context"), as_type, &type, &context))
    return NULL;
  return wrap_and_release_type(type, mlirTypeAttrGet(type_in(type)));
}

CONSTRUCTOR(splat) {
  Uniqued *type;
  PyObject *object;
  if (!PARSE("O&O:get_splat", ("shaped_type", "element_attr"), as_type, &type,
             &object))
    return NULL;
  MlirType shaped = type_in(type);
  MlirAttribute element, result = {NULL};
  if (!uniqued_in_context(type->context->handle, &attribute_family, object,
                          &element))
    return wrap_and_release_type(type, result);
  if (!(mlirTypeIsATensor(shaped) || mlirTypeIsAVector(shaped)) ||
      !mlirShapedTypeHasStaticShape(shaped))
    PyErr_Format(PyExc_ValueError,
                 "%S is no tensor or vector of a static shape", type);
  else if (!(mlirAttributeIsAInteger(element) ||
             mlirAttributeIsAFloat(element)) ||
           !mlirTypeEqual(mlirAttributeGetType(element),
                          mlirShapedTypeGetElementType(shaped)))
    PyErr_Format(PyExc_ValueError, "%S is no element of %S", object, type);
  else
    result = mlirDenseElementsAttrSplatGet(shaped, element);
  return wrap_and_release_type(type, result);
}

//===----------------------------------------------------------------------===//
// Containers
//===----------------------------------------------------------------------===//

/// An attribute that is made of a list of items.
struct container {
  /// The name of the parameter.
  char *keyword;
  size_t item_size;
  bool (*read)(MlirContext context, PyObject *object, void *item);
  MlirAttribute (*get)(MlirContext context, intptr_t count, const void *items);
};

/// Takes over `objects`, a tuple or null.
static PyObject *make_container(const struct container *kind, PyObject *objects,
                                PyObject *context_argument) {
  Context *context = objects ? context_from(context_argument) : NULL;
  if (!context) {
    Py_XDECREF(objects);
    return NULL;
  }
  Py_ssize_t count = PyTuple_Size(objects);
  char *items = PyMem_Calloc(count, kind->item_size);
  bool ok = items || PyErr_NoMemory();
  for (Py_ssize_t i = 0; ok && i < count; i++)
    ok = kind->read(context->handle, PyTuple_GetItem(objects, i),
                    items + i * kind->item_size);
  const void *ptr = ok ? kind->get(context->handle, count, items).ptr : NULL;
  PyMem_Free(items);
  Py_DECREF(objects);
  return wrap_and_release(&attribute_family, context, ptr);
}

static PyObject *from_sequence(const struct container *kind, PyObject *args,
                               PyObject *keywords) {
  PyObject *sequence, *context = NULL;
  if (!PARSE("O|O:get", (kind->keyword, "context"), &sequence, &context))
    return NULL;
  return make_container(kind,
                        PyUnicode_Check(sequence) ? PyTuple_Pack(1, sequence)
                                                  : PySequence_Tuple(sequence),
                        context);
}

#define SEQUENCE(name, keyword, Item, read, get)                               \
  static MlirAttribute name##_get(MlirContext context, intptr_t count,         \
                                  const void *items) {                         \
    return get(context, count, items);                                         \
  }                                                                            \
  CONSTRUCTOR(name) {                                                          \
    return from_sequence(                                                      \
        &(struct container){keyword, sizeof(Item), read, name##_get}, args,    \
        keywords);                                                             \
  }

#define DENSE_ARRAY(name, Kind, Item, format)                                  \
  static bool name##_read(MlirContext Py_UNUSED(context), PyObject *object,    \
                          void *item) {                                        \
    return PyArg_Parse(object, format, item);                                  \
  }                                                                            \
  SEQUENCE(name, "values", Item, name##_read, mlirDense##Kind##ArrayGet)

DENSE_ARRAY(bool_array, Bool, int, "p")
DENSE_ARRAY(i16_array, I16, int16_t, "h")
DENSE_ARRAY(i32_array, I32, int32_t, "i")
DENSE_ARRAY(i64_array, I64, int64_t, "L")
DENSE_ARRAY(f32_array, F32, float, "f")
DENSE_ARRAY(f64_array, F64, double, "d")

/// Python has no format for a signed byte.
static bool read_i8(MlirContext Py_UNUSED(context), PyObject *object,
                    void *item) {
  long value = PyLong_AsLong(object);
  if (value < INT8_MIN || value > INT8_MAX)
    PyErr_Format(PyExc_OverflowError, "%ld does not fit in a signed byte",
                 value);
  *(int8_t *)item = (int8_t)value;
  return !PyErr_Occurred();
}

SEQUENCE(i8_array, "values", int8_t, read_i8, mlirDenseI8ArrayGet)

static bool read_attribute(MlirContext context, PyObject *object, void *item) {
  return uniqued_in_context(context, &attribute_family, object, item);
}

SEQUENCE(array, "attributes", MlirAttribute, read_attribute, mlirArrayAttrGet)

static bool read_symbol(MlirContext context, PyObject *object, void *item) {
  MlirStringRef name;
  if (!as_string(object, &name))
    return false;
  *(MlirAttribute *)item = mlirFlatSymbolRefAttrGet(context, name);
  return true;
}

static MlirAttribute nest_symbols(MlirContext context, intptr_t count,
                                  const MlirAttribute *symbols) {
  if (!count)
    return (MlirAttribute){
        PyErr_Format(PyExc_ValueError, "a symbol reference needs a name")};
  return mlirSymbolRefAttrGet(context, mlirFlatSymbolRefAttrGetValue(*symbols),
                              count - 1, symbols + 1);
}

SEQUENCE(symbol, "symbols", MlirAttribute, read_symbol, nest_symbols)
SEQUENCE(flat_symbol, "value", MlirAttribute, read_symbol, nest_symbols)

static bool read_named(MlirContext context, PyObject *pair, void *item) {
  MlirNamedAttribute *named = item;
  MlirStringRef name;
  if (!as_string(PyTuple_GetItem(pair, 0), &name))
    return false;
  if (!name.length)
    return PyErr_Format(PyExc_ValueError, "an attribute needs a name");
  named->name = mlirIdentifierGet(context, name);
  return read_attribute(context, PyTuple_GetItem(pair, 1), &named->attribute);
}

static MlirAttribute dictionary_get(MlirContext context, intptr_t count,
                                    const void *items) {
  return mlirDictionaryAttrGet(context, count, items);
}

CONSTRUCTOR(dictionary) {
  static const struct container kind = {NULL, sizeof(MlirNamedAttribute),
                                        read_named, dictionary_get};
  PyObject *dict = NULL, *context = NULL;
  if (!PARSE("|O!O:get", ("value", "context"), &PyDict_Type, &dict, &context))
    return NULL;
  PyObject *pairs = dict ? PyDict_Items(dict) : PyList_New(0);
  PyObject *tuple = pairs ? PyList_AsTuple(pairs) : NULL;
  Py_XDECREF(pairs);
  return make_container(&kind, tuple, context);
}

//===----------------------------------------------------------------------===//
// The methods
//===----------------------------------------------------------------------===//

#define ROW(class, name, function, parameters, doc)                            \
  {                                                                            \
    #class, { #name, KEYWORDS(function), #name parameters "\n--\n\n" doc }     \
  }
#define TYPE_ROW(class, function)                                              \
  ROW(class, get, function, "(context=None)", "The type.")
#define WIDTH_ROW(name, function)                                              \
  ROW(IntegerType, name, function, "(width, context=None)",                    \
      "The type of that many bits.")
#define DENSE_ROW(Kind, function)                                              \
  ROW(Dense##Kind##ArrayAttr, get, function, "(values, context=None)",         \
      "An array of those values.")

static struct {
  const char *class_name;
  PyMethodDef method;
} constructors[] = {
    TYPE_ROW(IndexType, index_type),
    TYPE_ROW(BF16Type, bf16_type),
    TYPE_ROW(F16Type, f16_type),
    TYPE_ROW(F32Type, f32_type),
    TYPE_ROW(F64Type, f64_type),
    WIDTH_ROW(get_signless, signless_type),
    WIDTH_ROW(get_signed, signed_type),
    WIDTH_ROW(get_unsigned, unsigned_type),
    ROW(UnitAttr, get, unit, "(context=None)", "The attribute."),
    ROW(BoolAttr, get, boolean, "(value, context=None)", "`true` or `false`."),
    ROW(IntegerAttr, get, integer, "(type, value)",
        "Raises MLIRError if the value does not fit the type."),
    ROW(FloatAttr, get, floating, "(type, value, loc=None)",
        "The nearest number of that type."),
    ROW(FloatAttr, get_f32, f32, "(value, context=None)", "The nearest f32."),
    ROW(FloatAttr, get_f64, f64, "(value, context=None)", "That f64."),
    ROW(StringAttr, get, string, "(value, context=None)",
        "A string, from a str or bytes."),
    ROW(StringAttr, get_typed, typed_string, "(type, value)",
        "A string with a type."),
    ROW(TypeAttr, get, type_attribute, "(value, context=None)",
        "The type as an attribute, in the type's context."),
    ROW(DenseElementsAttr, get_splat, splat, "(shaped_type, element_attr)",
        "A tensor or vector whose elements are all equal."),
    ROW(FlatSymbolRefAttr, get, flat_symbol, "(value, context=None)",
        "A reference to the symbol of that name."),
    ROW(SymbolRefAttr, get, symbol, "(symbols, context=None)",
        "A reference with those names, outermost first."),
    ROW(ArrayAttr, get, array, "(attributes, context=None)",
        "An array of those attributes."),
    ROW(DictAttr, get, dictionary, "(value={}, context=None)",
        "A dictionary, from a dict of attributes."),
    DENSE_ROW(Bool, bool_array),
    DENSE_ROW(I8, i8_array),
    DENSE_ROW(I16, i16_array),
    DENSE_ROW(I32, i32_array),
    DENSE_ROW(I64, i64_array),
    DENSE_ROW(F32, f32_array),
    DENSE_ROW(F64, f64_array),
};

/// A built-in function in a class is not bound, so it acts as a static method.
bool constructors_init(PyObject *module) {
  bool ok = true;
  for (size_t i = 0; ok && i < COUNT_OF(constructors); i++) {
    PyMethodDef *method = &constructors[i].method;
    PyObject *type = PyObject_GetAttrString(module, constructors[i].class_name);
    PyObject *function = type ? PyCFunction_New(method, NULL) : NULL;
    ok = function && !PyObject_SetAttrString(type, method->ml_name, function);
    Py_XDECREF(function);
    Py_XDECREF(type);
  }
  return ok;
}
