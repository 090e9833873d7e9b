#include "analysis/build.h"
#include "bridge/layout.h"
#include "registry/run.h"

#define EACH_VECTOR(s, apply)                                                  \
  (apply(&(s)->ops), apply(&(s)->blocks), apply(&(s)->regions),                \
   apply(&(s)->values), apply(&(s)->edges), apply(&(s)->operands),             \
   apply(&(s)->entries), apply(&(s)->controls), apply(&(s)->tests),            \
   apply(&(s)->loops), apply(&(s)->buffers), apply(&(s)->choices),             \
   apply(&(s)->effects), apply(&(s)->accesses), apply(&(s)->resources),        \
   apply(&(s)->jumps), apply(&(s)->throws), apply(&(s)->stops),                \
   apply(&(s)->callees), apply(&(s)->instances),                               \
   apply(&(s)->derived_storage.definitions),                                   \
   apply(&(s)->derived_storage.terms), apply(&(s)->derived_storage.addresses))

#define EMPTY(vector) ((vector)->count = 0)

/// What is known of op names holds for the whole run, and stays.
static void forget(struct snapshot *s) {
  EACH_VECTOR(s, EMPTY);
  s->reach[BACKWARD] = s->reach[FORWARD] = NULL;
  s->derived = &s->derived_storage;
  s->derived->swept = 0;
  s->derived->out_of_memory = s->derived->provider_failed =
      s->derived->was_interrupted = false;
  table_free(&s->derived->term_numbers);
  table_free(&s->derived->address_numbers);
  table_free(&s->op_numbers);
  table_free(&s->value_numbers);
  arena_free(&s->arena);
}

void snapshot_free(struct snapshot *s) {
  forget(s);
  EACH_VECTOR(s, VECTOR_FREE);
  VECTOR_FREE(&s->names);
  table_free(&s->name_numbers);
  forms_free(&s->derived->forms);
  *s = (struct snapshot){0};
}

static void builder_free(struct builder *b) {
  table_free(&b->resources);
  table_free(&b->globals);
  table_free(&b->symbol_views);
  VECTOR_FREE(&b->uses);
  VECTOR_FREE(&b->selects);
  VECTOR_FREE(&b->windows);
  VECTOR_FREE(&b->window_dimensions);
  if (b->detail != SNAPSHOT_DETAILED)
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

static bool is_sound(const struct snapshot *s, MlirOperation root) {
  if (s->derived->provider_failed || s->derived->was_interrupted)
    return false;
  if (s->derived->out_of_memory)
    emit_error(mlirOperationGetLocation(root), "out of memory");
  return !s->derived->out_of_memory;
}

bool snapshot_is_sound(const struct snapshot *s) {
  return is_sound(s, op_at(s, 0)->handle);
}

bool snapshot_take_in(struct snapshot *s, struct program *program,
                      MlirOperation root, enum snapshot_detail detail) {
  forget(s);
  s->derived->interrupt_flag = interrupt_flag_of(context_of(root));
  forms_enter(&s->derived->forms, bridge_may_give_layout(root)
                                      ? root
                                      : mlirOperationGetParentOperation(root));
  struct builder b = {.s = s, .program = program, .detail = detail};
  bool built = build_structure(&b, root) && build_answers(&b) &&
               build_jumps(s) && build_reach(s) && build_merges(&b) &&
               build_relatives(&b);
  if (built)
    settle_escapes(&b);
  builder_free(&b);
  built = built && !is_interrupted(s) && build_loops(s);
  if (built)
    summarise_ops(s);
  s->derived->out_of_memory |=
      !(built && build_certainty(s) &&
        (detail != SNAPSHOT_DETAILED || add_details(s)) && build_indexes(s));
  return is_sound(s, root);
}

bool snapshot_take(struct snapshot *s, MlirOperation root,
                   enum snapshot_detail detail) {
  struct program program;
  snapshot_free(s);
  bool taken = program_open(&program, root) &&
               snapshot_take_in(s, &program, root, detail);
  if (taken && s->callees.count) {
    struct snapshot scratch = {0};
    for (size_t i = 0; taken && i < s->callees.count; i++)
      taken = program_visit(&program, s->callees.items[i], &scratch, NULL);
    snapshot_free(&scratch);
    taken = taken && snapshot_take_in(s, &program, root, detail);
  }
  program_close(&program);
  return taken;
}
