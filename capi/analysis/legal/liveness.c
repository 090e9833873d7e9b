#include "analysis/legal/liveness.h"

bool is_removable(const struct snapshot *s, uint32_t op) {
  return !(op_at(s, op)->flags & OP_PINNED) &&
         !(op_at(s, op)->all & DOES_MATTER);
}

/// The last effect in an allocation's life that synchronises; or NONE.
static uint32_t last_sync_in_life(const struct snapshot *s, uint32_t buffer) {
  uint32_t allocation = value_at(s, buffer_at(s, buffer)->root)->owner;
  return last_sync(s, effects_in(s, dominated_by(s, allocation)));
}

struct verdict may_drop_buffer(const struct snapshot *s, uint32_t buffer) {
  if (buffer_at(s, buffer)->kind != BUFFER_PRIVATE)
    return refuse(REASON_ESCAPES, buffer_at(s, buffer)->escape);
  uint32_t found = last_sync_in_life(s, buffer);
  return found == NONE ? LEGAL
                       : refuse(REASON_SYNCHRONISES, effect_at(s, found)->op);
}

bool is_only_written(const struct snapshot *s, uint32_t buffer) {
  for (uint32_t i = s->readers.starts[buffer];
       i < s->readers.starts[buffer + 1]; i++)
    if (effect_at(s, s->readers.in_order.entries[i])->does == DOES_READ)
      return false;
  SPAN_EACH (writers_of(s, buffer), i)
    if (effect_at(s, s->writers.in_order.entries[i])->does == DOES_WRITE)
      return true;
  return false;
}

struct marking {
  const struct snapshot *s;
  uint32_t dispensable;
  /// For each op; and for each buffer, whether its contents are needed.
  bool *live, *read;
  /// The live ops whose needs are still to be marked.
  uint32_t *pending, pending_count;
};

static void mark(struct marking *m, uint32_t op) {
  if (m->live[op] || is_erased(m->s, op))
    return;
  m->live[op] = true;
  m->pending[m->pending_count++] = op;
}

/// A buffer is taken as private until a store of its address is found live, so
/// that a chain of buffers, each kept in the next, goes at once.
static bool is_private(const struct snapshot *s, uint32_t buffer) {
  return buffer != NONE && buffer_at(s, buffer)->is_only_stored;
}

/// Whether the op allocates, views, writes or frees a private buffer.
static bool serves_private_buffer(const struct snapshot *s, uint32_t op) {
  if (op_at(s, op)->own & DOES_CHANGE)
    return true;
  SPAN_EACH (results_of(s, op), result)
    if (is_private(s, value_at(s, result)->buffer))
      return true;
  return false;
}

/// Whether the op must stay if the op around it does.
static bool is_needed(const struct marking *m, uint32_t op) {
  const struct snapshot *s = m->s;
  if (!(m->dispensable & UNREAD_BUFFERS))
    return !is_removable(s, op);
  return (op_at(s, op)->flags & OP_PINNED) || (op_at(s, op)->all & DOES_SHOW) ||
         !((m->dispensable & UNUSED_OPS) || serves_private_buffer(s, op));
}

static void mark_writers(struct marking *m, uint32_t buffer, uint32_t does) {
  SPAN_EACH (writers_of(m->s, buffer), i) {
    const struct effect *effect =
        effect_at(m->s, m->s->writers.in_order.entries[i]);
    if (effect->does & does)
      mark(m, effect->op);
  }
}

static void mark_read(struct marking *m, uint32_t buffer) {
  if (!m->read[buffer])
    mark_writers(m, buffer, DOES_WRITE);
  m->read[buffer] = true;
}

/// Anyone may read a buffer whose address the op stores, or is about to get in
/// place of one that it loaded.
static void mark_escapes(struct marking *m, uint32_t op) {
  const struct snapshot *s = m->s;
  SPAN_EACH (operands_of(s, op), i) {
    uint32_t operand = s->operands.items[i];
    uint32_t buffer = value_at(s, resolve(s, operand))->buffer;
    if (is_private(s, buffer) && buffer_at(s, buffer)->kind == BUFFER_ESCAPED &&
        ((op_at(s, op)->own & DOES_WRITE) ||
         buffer != value_at(s, operand)->buffer))
      mark_read(m, buffer);
  }
}

static void mark_needs(struct marking *m, uint32_t op) {
  const struct snapshot *s = m->s;
  for (uint32_t at = op + 1; at < op_at(s, op)->end; at = op_at(s, at)->end)
    if (is_needed(m, at))
      mark(m, at);
  if (!op)
    return;
  mark(m, parent_of(s, op));
  SPAN_EACH (operands_of(s, op), i) {
    const struct value *value = value_at(s, resolve(s, s->operands.items[i]));
    if (value->owner != NONE && !value->is_argument)
      mark(m, value->owner);
  }
  if (!(m->dispensable & UNREAD_BUFFERS))
    return;
  mark_escapes(m, op);
  SPAN_EACH (effects_of(s, op), i) {
    const struct effect *effect = effect_at(s, i);
    if (!is_private(s, effect->buffer))
      continue;
    if (effect->does == DOES_READ)
      mark_read(m, effect->buffer);
    else if (effect->does == DOES_ALLOCATE &&
             effect->value == buffer_at(s, effect->buffer)->root)
      mark_writers(m, effect->buffer, DOES_FREE);
  }
}

bool *find_live_ops(const struct snapshot *s, uint32_t dispensable) {
  struct marking m = {s,
                      dispensable,
                      mem_calloc(s->ops.count + s->buffers.count, sizeof(bool)),
                      NULL,
                      mem_alloc(s->ops.count * sizeof(uint32_t)),
                      0};
  if (m.live && m.pending) {
    m.read = m.live + s->ops.count;
    mark(&m, 0);
    if (dispensable & UNREAD_BUFFERS)
      for (uint32_t i = BUFFER_KIND_COUNT; i < s->buffers.count; i++)
        if (is_private(s, i) && last_sync_in_life(s, i) != NONE)
          mark_read(&m, i);
    while (m.pending_count)
      mark_needs(&m, m.pending[--m.pending_count]);
  } else {
    mem_free(m.live);
    m.live = NULL;
  }
  mem_free(m.pending);
  return m.live;
}
