// Ops that allocate, read and write memory.

#include "machine.h"

static const Value *buffer_of(Frame frame, const Op *op, int position) {
  defined(operand(frame, op, position));
  return operand(frame, op, position);
}

// The offset of the first lane, and how many lanes are inside the memref.
static int64_t locate(Frame frame, const Op *op, int64_t *room) {
  const Type *type = &frame.types[op->operands[op->roles.memory]];
  const Value *buffer = buffer_of(frame, op, op->roles.memory);
  int first = op->roles.subscripts;
  int64_t offset = buffer->offset;
  *room = MAX_LANES;
  for (int i = 0; i < op->num_subscripts; i++)
    defined(operand(frame, op, first + i));
  if (type->kind == TYPE_POINTER && op->num_subscripts)
    offset += 4 * operand(frame, op, first)->lanes[0];
  for (int i = 0; i < type->rank; i++) {
    int64_t subscript =
        op->map.ptr ? evaluate(frame, op, mlirAffineMapGetResult(op->map, i),
                               first, mlirAffineMapGetNumDims(op->map))
                    : operand(frame, op, first + i)->lanes[0];
    *room = buffer->sizes[i] - subscript;
    require(subscript >= 0 && (*room > 0 || i == type->rank - 1),
            "has a subscript outside its memref");
    offset += subscript * buffer->strides[i] * type->element_bytes;
  }
  return offset;
}

static void trace_volatile(const Op *op, int object, int64_t offset) {
  if (op->flags & VOLATILE)
    trace(mix(mix(op->code, object < NUM_FIXED_OBJECTS ? object : 0), offset));
}

static void load_or_store(Frame frame, const Op *op) {
  const Roles *roles = &op->roles;
  bool is_load = op->code == LOAD;
  int slot = is_load ? op->results : op->operands[roles->value];
  const Type *type = &frame.types[slot];
  Value *value = &frame.values[slot];
  int object = operand(frame, op, roles->memory)->object, size = type->bits / 8;
  int64_t room, offset = locate(frame, op, &room);
  const Value *mask =
      roles->mask == ABSENT ? NULL : operand(frame, op, roles->mask);
  require(offset % op->number == 0, "is not aligned");
  trace_volatile(op, object, offset);
  if (type->kind != TYPE_NUMBER) {
    if (is_load)
      *value = read_pointer(object, offset, type);
    else
      write_pointer(object, offset, value);
    return;
  }
  if (is_load)
    *value = (Value){0};
  for (int i = 0; i < type->lanes; i++, offset += size) {
    require(!mask || !(mask->poison >> i & 1), "has poison in its mask");
    if ((mask && !mask->lanes[i]) || (op->flags & CLIPPED && i >= room)) {
      if (is_load && roles->fallback == ABSENT) {
        value->poison |= 1u << i;
      } else if (is_load) {
        const Value *fallback = operand(frame, op, roles->fallback);
        int lane = i % frame.types[op->operands[roles->fallback]].lanes;
        value->lanes[i] = fallback->lanes[lane];
        value->poison |= (fallback->poison >> lane & 1) << i;
      }
      continue;
    }
    require(i < room, "has a subscript outside its memref");
    if (!is_load)
      write_bytes(object, offset, size, value->lanes[i],
                  value->poison >> i & 1);
    else if (!read_bytes(object, offset, size, &value->lanes[i]))
      value->poison |= 1u << i;
    if (op->flags & VOLATILE) {
      require(!(value->poison >> i & 1), "is volatile, with poison");
      trace(value->lanes[i]);
    }
  }
}

// A fill or a copy goes over the elements of a memref, or else over bytes.
static int64_t offset_of_unit(const Value *buffer, const Type *type,
                              int64_t unit) {
  if (type->kind != TYPE_MEMREF)
    return buffer->offset + unit;
  int64_t offset = buffer->offset;
  for (int i = type->rank - 1; i >= 0; i--) {
    offset +=
        unit % buffer->sizes[i] * buffer->strides[i] * type->element_bytes;
    unit /= buffer->sizes[i];
  }
  return offset;
}

static void fill_or_copy(Frame frame, const Op *op) {
  enum { MAX_UNITS = 256 };
  const Type *type = &frame.types[op->operands[op->roles.memory]];
  const Value *target = buffer_of(frame, op, op->roles.memory);
  const Value *source = operand(frame, op, op->roles.value);
  int size = type->kind == TYPE_MEMREF ? type->element_bytes : 1;
  int64_t count = op->roles.length == ABSENT
                      ? 1
                      : defined(operand(frame, op, op->roles.length));
  for (int i = 0; i < type->rank; i++)
    count *= target->sizes[i];
  require(count >= 0 && count <= MAX_UNITS, "covers too much");
  trace_volatile(op, target->object, target->offset);

  int64_t numbers[MAX_UNITS], first = INT64_MAX, last = INT64_MIN;
  bool is_poison[MAX_UNITS];
  for (int i = 0; i < count; i++) {
    numbers[i] = source->lanes[0];
    is_poison[i] = source->poison;
    if (op->code == COPY) {
      defined(source);
      last = offset_of_unit(source, &frame.types[op->operands[op->roles.value]],
                            i);
      first = i ? first : last;
      is_poison[i] = !read_bytes(source->object, last, size, &numbers[i]);
    }
  }
  for (int i = 0; i < count; i++) {
    int64_t offset = offset_of_unit(target, type, i);
    require(op->flags & MAY_OVERLAP || source->object != target->object ||
                offset < first || offset > last,
            "copies onto its source");
    write_bytes(target->object, offset, size, numbers[i], is_poison[i]);
  }
}

void access_memory(Frame frame, const Op *op) {
  switch (op->code) {
  case ALLOCA:
  case ALLOC: {
    int64_t count = op->num_operands ? defined(operand(frame, op, 0)) : 1;
    int object = allocate(count * op->number, op->code == ALLOCA);
    frame.values[op->results] = buffer_at(object, 0, &frame.types[op->results]);
    break;
  }
  case FREE:
    release(buffer_of(frame, op, 0)->object);
    break;
  case LIFETIME:
    mark_lifetime(buffer_of(frame, op, 0)->object, op->number);
    break;
  case SYNC:
    run_another_thread();
    break;
  case PRINT:
    trace(defined(operand(frame, op, 0)));
    break;
  case LOAD:
  case STORE:
    machine.outcome->accesses++;
    load_or_store(frame, op);
    break;
  default:
    machine.outcome->accesses++;
    fill_or_copy(frame, op);
  }
}
