// Ops that compute numbers. As in LLVM, an overflow that an op rules out gives
// poison, and a bad divisor is undefined at once.

#include "machine.h"

#include "mlir-c/AffineExpr.h"

__extension__ typedef __int128 Wide;
__extension__ typedef unsigned __int128 UnsignedWide;

static bool compare(int64_t predicate, int64_t a, int64_t b) {
  // Sign extension keeps the unsigned order.
  uint64_t x = (uint64_t)a, y = (uint64_t)b;
  bool answers[] = {
      a == b, a != b, a<b, a <= b, a> b, a >= b, x<y, x <= y, x> y, x >= y};
  return answers[predicate];
}

static UnsignedWide ring(Code code, UnsignedWide a, UnsignedWide b) {
  return code == ADD   ? a + b
         : code == SUB ? a - b
         : code == MUL ? a * b
                       : a << b;
}

// False for poison.
static bool binary(const Op *op, int bits, int64_t a, int64_t b, int64_t *out) {
  uint64_t x = unsign(a, bits), y = unsign(b, bits);
  if (op->code >= SHL && op->code <= SHRS && y >= (uint64_t)bits)
    return false;
  if (op->code <= SHL) {
    Wide as_signed = (Wide)ring(op->code, a, op->code == SHL ? (Wide)y : b);
    *out = wrap((uint64_t)as_signed, bits);
    return !(op->flags & NSW && as_signed != *out) &&
           !(op->flags & NUW && ring(op->code, x, y) != unsign(*out, bits));
  }
  if (op->code == DIVS || op->code == REMS)
    require(b != -1 || a != wrap(1ull << (bits - 1), bits), "overflows");
  if (op->flags & DISJOINT && x & y)
    return false;
  uint64_t result;
  switch (op->code) {
    // clang-format off
  case SHRU: result = x >> y; break;
  case SHRS: result = a >> y; break;
  case AND: result = x & y; break;
  case OR: result = x | y; break;
  case XOR: result = x ^ y; break;
  case DIVU: result = x / y; break;
  case DIVS: result = a / b; break;
  case REMU: result = x % y; break;
  case REMS: result = a % b; break;
  case MINS: result = a < b ? a : b; break;
  case MAXS: result = a > b ? a : b; break;
  case MINU: result = x < y ? x : y; break;
  case MAXU: result = x > y ? x : y; break;
  // clang-format on
  default:
    *out = -(int64_t)compare(op->number, a, b);
    return true;
  }
  *out = wrap(result, bits);
  return true;
}

static Value lanewise(Frame frame, const Op *op) {
  const Type *from = &frame.types[op->operands[0]];
  const Value *a = operand(frame, op, 0);
  Value result = {.poison = a->poison};
  if (op->code == SEXT || op->code == ZEXT) {
    for (int i = 0; i < from->lanes; i++)
      result.lanes[i] = wrap(op->code == SEXT ? (uint64_t)a->lanes[i]
                                              : unsign(a->lanes[i], from->bits),
                             frame.types[op->results].bits);
    return result;
  }
  const Value *b = operand(frame, op, 1);
  result.poison |= b->poison;
  if (from->kind == TYPE_POINTER) {
    result.lanes[0] =
        -(int64_t)(a->object == b->object
                       ? compare(op->number, a->offset, b->offset)
                       : compare(op->number, a->object, b->object));
    return result;
  }
  for (int i = 0; i < from->lanes; i++) {
    if (op->code >= DIVU && op->code <= REMS)
      require(!b->poison && b->lanes[i], "divides by zero or poison");
    if (!binary(op, from->bits, a->lanes[i], b->lanes[i], &result.lanes[i]))
      result.poison |= 1u << i;
  }
  return result;
}

static Value choose(Frame frame, const Op *op) {
  const Value *condition = operand(frame, op, 0);
  Value result = *operand(frame, op, condition->lanes[0] ? 1 : 2);
  int lanes = frame.types[op->operands[0]].lanes;
  for (int i = 1; i < lanes; i++) {
    const Value *side = operand(frame, op, condition->lanes[i] ? 1 : 2);
    result.lanes[i] = side->lanes[i];
    result.poison = (result.poison & ~(1u << i)) | (side->poison & 1u << i);
  }
  result.poison |= lanes == 1 && condition->poison ? ~0u : condition->poison;
  return result;
}

static Value bitcast(const Value *value, const Type *from, const Type *to) {
  Value result = {0};
  for (int bit = 0; bit < from->bits * from->lanes; bit++) {
    int source = bit / from->bits, lane = bit / to->bits;
    uint64_t one = (uint64_t)value->lanes[source] >> bit % from->bits & 1;
    result.lanes[lane] =
        wrap((uint64_t)result.lanes[lane] | one << bit % to->bits, to->bits);
    result.poison |= (value->poison >> source & 1) << lane;
  }
  return result;
}

static int lane_of(Frame frame, const Op *op) {
  int64_t lane = op->list_length
                     ? op->list[0]
                     : defined(operand(frame, op, op->num_operands - 1));
  require(lane >= 0 && lane < MAX_LANES, "names no lane");
  return (int)lane;
}

int64_t evaluate(Frame frame, const Op *op, MlirAffineExpr expression,
                 int first, intptr_t dimensions) {
  if (mlirAffineExprIsAConstant(expression))
    return mlirAffineConstantExprGetValue(expression);
  if (!mlirAffineExprIsABinary(expression)) {
    intptr_t position =
        mlirAffineExprIsADim(expression)
            ? mlirAffineDimExprGetPosition(expression)
            : dimensions + mlirAffineSymbolExprGetPosition(expression);
    return operand(frame, op, first + (int)position)->lanes[0];
  }
  int64_t a = evaluate(frame, op, mlirAffineBinaryOpExprGetLHS(expression),
                       first, dimensions);
  int64_t b = evaluate(frame, op, mlirAffineBinaryOpExprGetRHS(expression),
                       first, dimensions);
  if (mlirAffineExprIsAAdd(expression))
    return (int64_t)((uint64_t)a + (uint64_t)b);
  if (mlirAffineExprIsAMul(expression))
    return (int64_t)((uint64_t)a * (uint64_t)b);
  require(b > 0, "divides by a number that is not positive");
  int64_t rest = (a % b + b) % b;
  if (mlirAffineExprIsAMod(expression))
    return rest;
  return (a - rest) / b + (mlirAffineExprIsACeilDiv(expression) && rest);
}

int64_t extreme(Frame frame, const Op *op, MlirAffineMap map, int first,
                bool is_greatest) {
  int64_t best = 0;
  for (intptr_t i = 0; i < mlirAffineMapGetNumResults(map); i++) {
    int64_t number = evaluate(frame, op, mlirAffineMapGetResult(map, i), first,
                              mlirAffineMapGetNumDims(map));
    if (i == 0 || (number > best) == is_greatest)
      best = number;
  }
  return best;
}

Value compute(Frame frame, const Op *op) {
  const Type *type = &frame.types[op->results];
  Value result = {0};
  switch (op->code) {
  case SELECT:
    return choose(frame, op);
  case CONSTANT:
    for (int i = 0; i < op->list_length; i++)
      result.lanes[i] = wrap(op->list[i], type->bits);
    return result;
  case POISON:
    return (Value){.poison = ~0u};
  case BITCAST:
    if (type->kind != TYPE_NUMBER)
      return *operand(frame, op, 0);
    return bitcast(operand(frame, op, 0), &frame.types[op->operands[0]], type);
  case BROADCAST:
  case MASK:
    for (int i = 0; i < type->lanes; i++) {
      int64_t number = operand(frame, op, 0)->lanes[0];
      result.lanes[i] = op->code == MASK ? -(int64_t)(i < number) : number;
    }
    result.poison = operand(frame, op, 0)->poison & 1 ? ~0u : 0;
    return result;
  case EXTRACT:
    result.lanes[0] = operand(frame, op, 0)->lanes[lane_of(frame, op)];
    result.poison = operand(frame, op, 0)->poison >> lane_of(frame, op) & 1;
    return result;
  case INSERT: {
    const Value *element = operand(frame, op, op->roles.value);
    int lane = lane_of(frame, op);
    result = *operand(frame, op, op->roles.memory);
    result.lanes[lane] = element->lanes[0];
    result.poison = (result.poison & ~(1u << lane)) | (element->poison & 1)
                                                          << lane;
    return result;
  }
  case APPLY:
  case LEAST:
  case GREATEST:
    result.lanes[0] = extreme(frame, op, op->map, 0, op->code == GREATEST);
    for (int i = 0; i < op->num_operands; i++)
      result.poison |= operand(frame, op, i)->poison;
    return result;
  default:
    return lanewise(frame, op);
  }
}
