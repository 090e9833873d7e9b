#include "providers/cached/key.h"

#include "support/table.h"

struct key {
  /// Null for a narrowed key.
  const struct attribute_copy *all_attributes;
  size_t operand_count, type_count;
  /// The types, then the attributes of a narrowed key.
  const void *parts[];
};

bool probe_begin(struct key_probe *probe, const struct key_shape *shape,
                 MlirOperation op) {
  intptr_t operands = mlirOperationGetNumOperands(op);
  intptr_t results = mlirOperationGetNumResults(op);
  probe->op = op;
  probe->shape = shape;
  probe->operand_count = (size_t)operands;
  probe->types = (__typeof__(probe->types))VECTOR_IN(probe->type_room);
  probe->attributes =
      (__typeof__(probe->attributes))VECTOR_IN(probe->attribute_room);
  if (!VECTOR_RESERVE(&probe->types, operands + results) ||
      !VECTOR_RESERVE(&probe->attributes, shape->count))
    return false;

  uint64_t hash = hash_word((uint64_t)operands,
                            shape->names ? 0 : bridge_op_hash_attributes(op));
  for (intptr_t i = 0; i < operands + results; i++) {
    MlirType type = mlirValueGetType(
        i < operands ? mlirOperationGetOperand(op, i)
                     : mlirOperationGetResult(op, i - operands));
    probe->types.items[probe->types.count++] = type;
    hash = hash_word(hash, (uintptr_t)type.ptr);
  }
  for (size_t i = 0; shape->names && i < shape->count; i++) {
    MlirAttribute attribute = bridge_op_attribute(op, shape->names[i]);
    probe->attributes.items[probe->attributes.count++] = attribute;
    hash = hash_word(hash, (uintptr_t)attribute.ptr);
  }
  probe->hash = hash;
  return true;
}

void probe_end(struct key_probe *probe) {
  VECTOR_FREE(&probe->types);
  VECTOR_FREE(&probe->attributes);
}

struct key *key_create(const struct key_probe *probe) {
  size_t types = probe->types.count, attributes = probe->attributes.count;
  struct key *key =
      mem_alloc(sizeof *key + (types + attributes) * sizeof key->parts[0]);
  if (!key)
    return NULL;
  key->all_attributes =
      probe->shape->names ? NULL : bridge_attributes_copy(probe->op);
  key->operand_count = probe->operand_count;
  key->type_count = types;
  for (size_t i = 0; i < types; i++)
    key->parts[i] = probe->types.items[i].ptr;
  for (size_t i = 0; i < attributes; i++)
    key->parts[types + i] = probe->attributes.items[i].ptr;
  return key;
}

bool key_matches(const struct key *key, const struct key_probe *probe) {
  size_t types = key->type_count;
  if (key->operand_count != probe->operand_count || types != probe->types.count)
    return false;
  for (size_t i = 0; i < types; i++)
    if (key->parts[i] != probe->types.items[i].ptr)
      return false;
  for (size_t i = 0; i < probe->attributes.count; i++)
    if (key->parts[types + i] != probe->attributes.items[i].ptr)
      return false;
  return !key->all_attributes ||
         bridge_attributes_match(key->all_attributes, probe->op);
}
