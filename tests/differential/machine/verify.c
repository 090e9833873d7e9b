// What MLIR's verifier does not check for described ops, but for the values
// that control flow passes on, which control.c checks as it runs.

#include "decode.h"
#include "machine.h"

static void expect(bool holds) {
  if (!holds)
    stop(STATUS_UNSUPPORTED, "operands that do not fit");
}

static const Type *type_at(const Type *types, const Op *op, int position) {
  expect(position >= 0 && position < op->num_operands);
  return &types[op->operands[position]];
}

static bool is_number(const Type *type, int bits) {
  return type->kind == TYPE_NUMBER && type->bits == bits;
}

static void verify_access(const Type *types, const Op *op) {
  const Roles *roles = &op->roles;
  const Type *memory = type_at(types, op, roles->memory);
  expect(memory->kind != TYPE_NUMBER && op->num_results == (op->code == LOAD));
  expect(memory->kind == TYPE_POINTER || op->map.ptr || op->code > STORE ||
         op->num_subscripts == memory->rank);
  for (int i = 0; i < op->num_subscripts; i++)
    expect(is_number(type_at(types, op, roles->subscripts + i), 64));
  expect(roles->mask == ABSENT ||
         is_number(type_at(types, op, roles->mask), 1));
  expect(op->code != COPY ||
         type_at(types, op, roles->value)->kind == memory->kind);
}

void verify(const Type *types, const Op *op) {
  const Type *result = &types[op->results];
  switch (op->code) {
  case ADD:
    expect(is_same_type(type_at(types, op, 0), result) &&
           is_same_type(type_at(types, op, 1), result));
    break;
  case OFFSET:
    expect(type_at(types, op, 0)->kind == TYPE_POINTER);
    for (int i = 1; i < op->num_operands; i++)
      expect(type_at(types, op, i)->kind == TYPE_NUMBER);
    break;
  case SAME:
  case FREE:
    expect(type_at(types, op, 0)->kind != TYPE_NUMBER);
    break;
  case PRINT:
    expect(is_number(type_at(types, op, 0), 32));
    break;
  case IF:
  case BRANCH:
    expect(is_number(type_at(types, op, 0), 1));
    break;
  case FOR:
    expect(op->regions[0] && op->regions[0]->num_arguments);
    for (int i = 0; i < 3; i++)
      expect(is_same_type(type_at(types, op, i),
                          &types[op->regions[0]->arguments]));
    break;
  case LOAD:
  case STORE:
  case FILL:
  case COPY:
    verify_access(types, op);
    break;
  default:
    break;
  }
}
