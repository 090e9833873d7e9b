#include "interfaces/arithmetic.h"

#include "interfaces/layout.h"
#include "mlir-c/AffineMap.h"
#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/BuiltinTypes.h"

static unsigned width_of(MlirValue value) {
  return bridge_integer_width(mlirValueGetType(value));
}

unsigned operand_width(MlirOperation op, intptr_t position) {
  return is_operand(op, position)
             ? width_of(mlirOperationGetOperand(op, position))
             : 0;
}

int64_t wrap_to_width(int64_t value, unsigned width) {
  unsigned spare = width && width < 64 ? 64 - width : 0;
  return (int64_t)((uint64_t)value << spare) >> spare;
}

static bool widths_differ(unsigned a, unsigned b) { return a && b && a != b; }

static bool mixes_widths(MlirOperation op, const OpfxArithmetic *arithmetic) {
  OpfxTerm a = arithmetic->a, b = arithmetic->b;
  unsigned left = is_constant_term(a) ? 0 : operand_width(op, a.operand),
           right = is_constant_term(b) ? 0 : operand_width(op, b.operand),
           result = width_of(mlirOperationGetResult(op, 0));
  switch (arithmetic->kind) {
  case OpfxOperatorAdd:
  case OpfxOperatorSub:
  case OpfxOperatorMul:
    return widths_differ(left, result) || widths_differ(right, result);
  case OpfxOperatorShl:
    return widths_differ(left, result);
  case OpfxOperatorEq:
  case OpfxOperatorNe:
  case OpfxOperatorSlt:
  case OpfxOperatorSle:
  case OpfxOperatorUlt:
  case OpfxOperatorUle:
    return widths_differ(left, right);
  default:
    return false;
  }
}

static const char *check_arithmetic(MlirOperation op, void *part) {
  OpfxArithmetic *arithmetic = part;
  if (arithmetic->kind < OpfxOperatorConstant ||
      arithmetic->kind > OpfxOperatorMap)
    return "an operator that is no OpfxOperator";
  if (mlirOperationGetNumResults(op) != 1)
    return "arithmetic, but the op does not have exactly one result";
  if (!is_simple_term(arithmetic->a) || !is_simple_term(arithmetic->b) ||
      !is_simple_term(arithmetic->c))
    return "a term that is neither a constant nor simply an operand";
  if (arithmetic->kind == OpfxOperatorConstant) {
    if (!is_constant_term(arithmetic->a))
      return "a constant that is an operand";
    arithmetic->a.factor = wrap_to_width(
        arithmetic->a.factor, width_of(mlirOperationGetResult(op, 0)));
  }
  if (arithmetic->kind != OpfxOperatorMap)
    return mixes_widths(op, arithmetic)
               ? "arithmetic on integers of different widths"
               : NULL;
  bool is_map =
      arithmetic->map.ptr && mlirAttributeIsAAffineMap(arithmetic->map);
  MlirAffineMap map = is_map ? mlirAffineMapAttrGetValue(arithmetic->map)
                             : (MlirAffineMap){NULL};
  return is_map && mlirAffineMapGetNumResults(map) == 1 &&
                 mlirAffineMapGetNumInputs(map) ==
                     mlirOperationGetNumOperands(op)
             ? NULL
             : "a map that is no affine map from the operands to one result";
}

static enum answer native_constant(MlirOperation op, part_sink sink,
                                   void *user) {
  OpfxArithmetic constant = {sizeof constant, OpfxOperatorConstant,
                             constant_term(0)};
  if (!bridge_constant(op, &constant.a.factor))
    return ANSWER_ABSENT;
  sink(&constant, user);
  return ANSWER_KNOWN;
}

#define ANSWER OpfxArithmetic
static const OpfxField fields[] = {
    FIELD(kind, Int32),           STRUCT_FIELD(a, term_layout),
    STRUCT_FIELD(b, term_layout), STRUCT_FIELD(c, term_layout),
    FIELD(map, Attribute),        FIELD(noSignedWrap, Bool),
    FIELD(noUnsignedWrap, Bool)};

const struct descriptor arithmetic_interface = {
    INTERFACE(ARITHMETIC, Arithmetic, getArithmetic),
    .interface.model = MODEL_CONSTANT,
    .topic = "arithmetic",
    .two_parts = "two operators",
    .layout = LAYOUT(OpfxArithmetic, fields),
    .check = check_arithmetic,
    .native = native_constant};

EXPORT_INTERFACE(Arithmetic, arithmetic_interface)
EXPORT_QUERY(Arithmetic)

bool integer_constant(MlirValue value, int64_t *result) {
  answer_looks_around();
  if (!mlirValueIsAOpResult(value) || !width_of(value))
    return false;
  MlirOperation op = mlirOpResultGetOwner(value);
  if (mlirOperationGetNumOperands(op))
    return false;
  const struct entry *entry = entry_of(op);
  // No built-in description has a constant that MLIR does not know.
  if (!entry)
    return bridge_constant(op, result);
  struct describers by = describers_with(entry);
  OpfxArithmetic arithmetic;
  ask_one(op, &by, SLOT_ARITHMETIC, &arithmetic);
  *result = arithmetic.a.factor;
  return arithmetic.kind == OpfxOperatorConstant;
}
