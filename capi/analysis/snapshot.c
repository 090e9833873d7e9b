#include "analysis/build.h"
#include "registry/registry.h"

static void forget(struct snapshot *s) {
  s->ops.count = s->names.count = s->blocks.count = s->regions.count = 0;
  s->values.count = s->operands.count = s->edges.count = 0;
  s->subscripts.count = s->buffers.count = s->effects.count = 0;
  s->accesses.count = s->forms.count = s->resources.count = 0;
  s->instances.count = s->jumps.count = 0;
  s->reach[BACKWARD] = s->reach[FORWARD] = NULL;
  table_free(&s->op_numbers);
  table_free(&s->value_numbers);
  arena_free(&s->arena);
}

void snapshot_free(struct snapshot *s) {
  forget(s);
  VECTOR_FREE(&s->ops);
  VECTOR_FREE(&s->names);
  VECTOR_FREE(&s->blocks);
  VECTOR_FREE(&s->regions);
  VECTOR_FREE(&s->values);
  VECTOR_FREE(&s->operands);
  VECTOR_FREE(&s->edges);
  VECTOR_FREE(&s->subscripts);
  VECTOR_FREE(&s->buffers);
  VECTOR_FREE(&s->effects);
  VECTOR_FREE(&s->accesses);
  VECTOR_FREE(&s->forms);
  VECTOR_FREE(&s->resources);
  VECTOR_FREE(&s->instances);
  VECTOR_FREE(&s->jumps);
}

static void builder_free(struct builder *b) {
  table_free(&b->names);
  table_free(&b->resources);
  table_free(&b->forms);
  table_free(&b->families);
  table_free(&b->slots);
  table_free(&b->global_names);
  table_free(&b->tables);
  VECTOR_FREE(&b->globals);
  VECTOR_FREE(&b->scans);
  if (!b->detailed)
    table_free(&b->s->value_numbers);
}

static bool add_details(struct snapshot *s) {
  if (!table_reserve(&s->op_numbers, s->ops.count))
    return false;
  for (uint32_t op = 0; op < s->ops.count; op++)
    table_insert(&s->op_numbers, hash_pointer(op_at(s, op)->handle.ptr), op);
  for (uint32_t value = 0; value < s->values.count; value++)
    if (buffer_of_value(s, value) == NONE)
      return false;
  return true;
}

bool snapshot_take(struct snapshot *s, MlirOperation root,
                   enum snapshot_detail detail) {
  forget(s);
  struct builder b = {.s = s, .detailed = detail == SNAPSHOT_DETAILED};
  bool built = build_structure(&b, root) && build_answers(&b);
  builder_free(&b);
  if (b.provider_failed)
    return false;
  built = built && build_summaries(s) && (!b.detailed || add_details(s)) &&
          build_indexes(s) && build_reach(s);
  if (!built)
    emit_error(mlirOperationGetLocation(root), "out of memory");
  return built;
}
