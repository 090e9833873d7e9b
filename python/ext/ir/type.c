// opfx.ir.Type and its subclasses.

#include "ir/ir.h"

#include "mlir-c/BuiltinTypes.h"
#include "mlir-c/Opfx/IR.h"

static MlirType type_of(PyObject *self) {
  return (MlirType){((Uniqued *)self)->ptr};
}

#define GETTER(name, expression)                                               \
  static PyObject *get_##name(PyObject *self, void *Py_UNUSED(closure)) {      \
    MlirType type = type_of(self);                                             \
    return expression;                                                         \
  }

static bool check_ranked(MlirType type) {
  if (!mlirShapedTypeHasRank(type))
    PyErr_SetString(PyExc_ValueError, "the type has no rank");
  return mlirShapedTypeHasRank(type);
}

static PyObject *dimension_at(PyObject *self, Py_ssize_t index) {
  return PyLong_FromLongLong(mlirShapedTypeGetDimSize(type_of(self), index));
}

static PyObject *input_at(PyObject *self, Py_ssize_t index) {
  return wrap_type(uniqued_context(self),
                   mlirFunctionTypeGetInput(type_of(self), index));
}

static PyObject *result_at(PyObject *self, Py_ssize_t index) {
  return wrap_type(uniqued_context(self),
                   mlirFunctionTypeGetResult(type_of(self), index));
}

GETTER(integer_width, PyLong_FromLong(mlirIntegerTypeGetWidth(type)))
GETTER(is_signless, PyBool_FromLong(mlirIntegerTypeIsSignless(type)))
GETTER(is_signed, PyBool_FromLong(mlirIntegerTypeIsSigned(type)))
GETTER(is_unsigned, PyBool_FromLong(mlirIntegerTypeIsUnsigned(type)))
GETTER(float_width, PyLong_FromLong(mlirFloatTypeGetWidth(type)))
GETTER(element_type,
       wrap_type(uniqued_context(self), mlirShapedTypeGetElementType(type)))
GETTER(has_rank, PyBool_FromLong(mlirShapedTypeHasRank(type)))
GETTER(has_static_shape, PyBool_FromLong(mlirShapedTypeHasStaticShape(type)))
GETTER(rank, check_ranked(type)
                 ? PyLong_FromLongLong(mlirShapedTypeGetRank(type))
                 : NULL)
GETTER(shape, check_ranked(type)
                  ? list_of(self, mlirShapedTypeGetRank(type), dimension_at)
                  : NULL)
GETTER(memory_space, wrap_attribute(uniqued_context(self),
                                    mlirTypeIsAMemRef(type)
                                        ? mlirMemRefTypeGetMemorySpace(type)
                                    : mlirTypeIsAUnrankedMemRef(type)
                                        ? mlirUnrankedMemrefGetMemorySpace(type)
                                        : (MlirAttribute){NULL}))
GETTER(layout,
       wrap_attribute(uniqued_context(self), mlirMemRefTypeGetLayout(type)))
GETTER(encoding, wrap_attribute(uniqued_context(self),
                                mlirRankedTensorTypeGetEncoding(type)))
GETTER(inputs, list_of(self, mlirFunctionTypeGetNumInputs(type), input_at))
GETTER(results, list_of(self, mlirFunctionTypeGetNumResults(type), result_at))

static PyObject *is_dynamic_dim(PyObject *self, PyObject *argument) {
  MlirType type = type_of(self);
  Py_ssize_t index = PyNumber_AsSsize_t(argument, PyExc_IndexError);
  if (PyErr_Occurred() || !check_ranked(type) ||
      !check_index(index, mlirShapedTypeGetRank(type)))
    return NULL;
  return PyBool_FromLong(mlirShapedTypeIsDynamicDim(type, index));
}

static PyObject *get_dynamic_size(PyObject *Py_UNUSED(type),
                                  PyObject *Py_UNUSED(unused)) {
  return PyLong_FromLongLong(mlirShapedTypeGetDynamicSize());
}

static struct subclass subclasses[] = {
    {"opfx.ir.IntegerType", "An integer type.", .is_type = mlirTypeIsAInteger,
     .properties =
         (PyGetSetDef[]){
             {"width", get_integer_width, NULL, "In bits.", NULL},
             {"is_signless", get_is_signless, NULL, "As i32 is.", NULL},
             {"is_signed", get_is_signed, NULL, "As si32 is.", NULL},
             {"is_unsigned", get_is_unsigned, NULL, "As ui32 is.", NULL},
             {0}}},
    {"opfx.ir.IndexType", "The type `index`.", .is_type = mlirTypeIsAIndex},
    {"opfx.ir.FloatType", "A floating-point type.", .is_type = mlirTypeIsAFloat,
     .properties =
         (PyGetSetDef[]){{"width", get_float_width, NULL, "In bits.", NULL},
                         {0}}},
    {"opfx.ir.BF16Type", "The type `bf16`.", .is_type = mlirTypeIsABF16,
     .base = 1},
    {"opfx.ir.F16Type", "The type `f16`.", .is_type = mlirTypeIsAF16,
     .base = 2},
    {"opfx.ir.F32Type", "The type `f32`.", .is_type = mlirTypeIsAF32,
     .base = 3},
    {"opfx.ir.F64Type", "The type `f64`.", .is_type = mlirTypeIsAF64,
     .base = 4},
    {"opfx.ir.FunctionType", "The type of a function.",
     .is_type = mlirTypeIsAFunction,
     .properties =
         (PyGetSetDef[]){
             {"inputs", get_inputs, NULL, "The types of its arguments.", NULL},
             {"results", get_results, NULL, "The types of its results.", NULL},
             {0}}},
    {"opfx.ir.ShapedType", "A memref, tensor or vector type.",
     .is_type = mlirTypeIsAShaped,
     .properties =
         (PyGetSetDef[]){
             {"element_type", get_element_type, NULL, "Its elements' Type.",
              NULL},
             {"has_rank", get_has_rank, NULL, "Whether it has a shape.", NULL},
             {"rank", get_rank, NULL, "The number of dimensions.", NULL},
             {"shape", get_shape, NULL,
              "The sizes; a dynamic one is ShapedType.get_dynamic_size().",
              NULL},
             {"has_static_shape", get_has_static_shape, NULL,
              "Whether all sizes are known.", NULL},
             {"memory_space", get_memory_space, NULL,
              "A memref's memory space, if it has one; otherwise None.", NULL},
             {0}},
     .methods =
         (PyMethodDef[]){{"is_dynamic_dim", is_dynamic_dim, METH_O,
                          "is_dynamic_dim($self, dim, /)\n--\n\n"
                          "Whether the size of that dimension is dynamic."},
                         {"get_dynamic_size", get_dynamic_size,
                          METH_NOARGS | METH_STATIC,
                          "get_dynamic_size()\n--\n\n"
                          "What stands for a dynamic size in a shape."},
                         {0}}},
    {"opfx.ir.VectorType", "A vector type.", .is_type = mlirTypeIsAVector,
     .base = 1},
    {"opfx.ir.UnrankedTensorType", "A tensor type with no rank.",
     .is_type = mlirTypeIsAUnrankedTensor, .base = 2},
    {"opfx.ir.UnrankedMemRefType", "A memref type with no rank.",
     .is_type = mlirTypeIsAUnrankedMemRef, .base = 3},
    {"opfx.ir.RankedTensorType", "A tensor type with a rank.",
     .is_type = mlirTypeIsARankedTensor, .base = 4,
     .properties = (PyGetSetDef[]){{"encoding", get_encoding, NULL,
                                    "An Attribute, or None.", NULL},
                                   {0}}},
    {"opfx.ir.MemRefType", "A memref type with a rank.",
     .is_type = mlirTypeIsAMemRef, .base = 5,
     .properties = (PyGetSetDef[]){{"layout", get_layout, NULL,
                                    "Its layout, an Attribute.", NULL},
                                   {0}}},
};

static void print_type(const void *ptr, struct byte_buffer *text) {
  mlirTypePrint((MlirType){ptr}, buffer_add, text);
}

static const void *parse_type(MlirContext context, MlirStringRef text) {
  return opfxTypeParse(context, text).ptr;
}

struct class_family type_family = {
    .name = "opfx.ir.Type",
    .doc = "The type of a value. Calling a subclass on one is a checked cast.",
    .kind = "Type",
    .print = print_type,
    .parse = parse_type,
    .properties = (PyGetSetDef[]){UNIQUED_PROPERTIES, {0}},
    .subclasses = subclasses,
    .count = COUNT_OF(subclasses),
};

PyObject *wrap_type(Context *context, MlirType type) {
  return uniqued_new(&type_family, context, type.ptr);
}

bool type_init(PyObject *module) { return add_family(module, &type_family); }
