// Ops that compute pointers and views. None traps: only an access can.

#include "machine.h"

Value buffer_at(int object, int64_t offset, const Type *type) {
  Value buffer = {.offset = offset, .base = offset, .object = object};
  int64_t stride = 1;
  for (int i = type->rank - 1; i >= 0; i--) {
    buffer.sizes[i] = type->shape[i] != DYNAMIC ? type->shape[i]
                      : object == NULL_OBJECT   ? 0
                                                : 16;
    buffer.strides[i] = stride;
    stride *= buffer.sizes[i];
  }
  return buffer;
}

static bool is_within(const Value *pointer) {
  return pointer->offset >= 0 &&
         pointer->offset <= object_size(pointer->object);
}

static Value offset_pointer(Frame frame, const Op *op) {
  Value start = *operand(frame, op, 0), result = start;
  uint64_t offset = (uint64_t)start.offset + (uint64_t)op->number;
  for (int i = 1; i < op->num_operands; i++) {
    const Value *index = operand(frame, op, i);
    offset += (uint64_t)index->lanes[0] * (uint64_t)op->list[i - 1];
    result.poison |= index->poison;
  }
  result.offset = (int64_t)offset;
  if (op->flags & IN_BOUNDS && result.offset != start.offset)
    result.poison |= !is_within(&start) || !is_within(&result);
  return result;
}

// A subview counts from its source's first element, in its source's strides. A
// reinterpretation counts from the start of the buffer.
static Value window(Frame frame, const Op *op) {
  const Type *from = &frame.types[op->operands[0]];
  const Value *source = operand(frame, op, 0);
  Value result = *source;
  int64_t numbers[3 * MAX_RANK] = {0};
  for (int i = 0, next = 1; i < op->list_length; i++) {
    numbers[i] = op->list[i];
    if (numbers[i] == DYNAMIC) {
      result.poison |= operand(frame, op, next)->poison;
      numbers[i] = operand(frame, op, next++)->lanes[0];
    }
  }
  int rank = frame.types[op->results].rank;
  if (op->code == REINTERPRET) {
    result.offset = source->base + numbers[0] * from->element_bytes;
    for (int i = 0; i < rank; i++) {
      result.sizes[i] = numbers[1 + i];
      result.strides[i] = numbers[1 + rank + i];
    }
    return result;
  }
  for (int i = 0, kept = 0; i < from->rank; i++) {
    result.offset += numbers[i] * source->strides[i] * from->element_bytes;
    if (i - kept < from->rank - rank && op->list[from->rank + i] == 1)
      continue;
    result.sizes[kept] = numbers[from->rank + i];
    result.strides[kept++] = numbers[2 * from->rank + i] * source->strides[i];
  }
  return result;
}

Value address(Frame frame, const Op *op) {
  const Type *type = &frame.types[op->results];
  if (op->code == SYMBOL)
    return op->callee ? (Value){.function = op->callee}
                      : buffer_at((int)op->number, 0, type);
  Value source = *operand(frame, op, 0), result = source;
  switch (op->code) {
  case OFFSET:
    return offset_pointer(frame, op);
  case SUBVIEW:
  case REINTERPRET:
    return window(frame, op);
  case DISTINCT:
    require(source.object != operand(frame, op, 1)->object, "gets one object");
    frame.values[op->results + 1] = *operand(frame, op, 1);
    return result;
  case EXPAND:
    for (int i = 0, next = 1; i < 2; i++)
      result.sizes[i] = type->shape[i] != DYNAMIC
                            ? type->shape[i]
                            : defined(operand(frame, op, next++));
    result.strides[0] = source.strides[0] * result.sizes[1];
    result.strides[1] = source.strides[0];
    return result;
  case COLLAPSE:
    result.sizes[0] *= source.sizes[1];
    result.strides[0] = source.strides[1];
    return result;
  case TRANSPOSE:
    for (int i = 0; i < 2; i++) {
      result.sizes[i] = source.sizes[1 - i];
      result.strides[i] = source.strides[1 - i];
    }
    return result;
  case BYTE_VIEW:
    return buffer_at(source.object,
                     source.offset + operand(frame, op, 1)->lanes[0], type);
  case DIM:
    return (Value){
        .lanes = {source.sizes[operand(frame, op, 1)->lanes[0] != 0]},
        .poison = source.poison};
  default:
    return result;
  }
}
