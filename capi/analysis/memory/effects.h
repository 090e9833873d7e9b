// The buffers of a snapshot, and the effects on them.

#ifndef OPFX_ANALYSIS_MEMORY_EFFECTS_H
#define OPFX_ANALYSIS_MEMORY_EFFECTS_H

#include "analysis/ir/control.h"

/// What an effect acts on. The first buffers of a snapshot are one of each
/// kind, in this order, each standing for the kind as a whole.
enum buffer_kind {
  /// An allocation that has not escaped.
  BUFFER_PRIVATE,
  BUFFER_ESCAPED,
  BUFFER_ARGUMENT,
  BUFFER_NOALIAS,
  BUFFER_GLOBAL,
  BUFFER_ANY_GLOBAL,
  /// What a value of unknown origin refers to.
  BUFFER_POINTEE,
  BUFFER_UNTARGETED,
  BUFFER_STATE,
  /// All memory, escaped or not: for whole barriers, and for other ops that
  /// synchronise.
  BUFFER_BARRIER,
  BUFFER_SYNC,
  BUFFER_KIND_COUNT,
};

struct buffer {
  enum buffer_kind kind;
  /// The value that all others are views of; NONE if there is no one value.
  uint32_t root;
  /// For an escaped allocation, the first op that lets it escape.
  uint32_t escape;
};

/// An effect, as the analysis sees it.
struct effect {
  uint32_t op, buffer;
  /// The value that it targets, or NONE.
  uint32_t value;
  /// Its place in `resources`; 0 for any of MLIR's own.
  uint32_t resource;
  /// Set if it is an exact access, which is then its op's first effect.
  uint32_t access;
  /// DOES_EFFECT bits. More than one only if unknown or synchronising.
  uint8_t does;
  /// The minimum scope of a synchronisation, which is its op's last effect.
  uint8_t scope;
};

static inline struct buffer *buffer_at(const struct snapshot *s,
                                       uint32_t buffer) {
  return &s->buffers.items[buffer];
}

static inline struct effect *effect_at(const struct snapshot *s,
                                       uint32_t effect) {
  return &s->effects.items[effect];
}

static inline struct span effects_in(const struct snapshot *s,
                                     struct span ops) {
  return (struct span){op_at(s, ops.first)->first_effect,
                       op_at(s, ops.end)->first_effect};
}

/// The op's own.
static inline struct span effects_of(const struct snapshot *s, uint32_t op) {
  return effects_in(s, (struct span){op, op + 1});
}

/// The op's exact access, or null.
static inline const struct effect *exact_effect_of(const struct snapshot *s,
                                                   uint32_t op) {
  struct span effects = effects_of(s, op);
  return effects.first < effects.end &&
                 effect_at(s, effects.first)->access != NONE
             ? effect_at(s, effects.first)
             : NULL;
}

static inline bool is_allocation(const struct buffer *buffer) {
  return buffer->kind == BUFFER_PRIVATE || buffer->kind == BUFFER_ESCAPED;
}

static inline bool is_parameter(const struct buffer *buffer) {
  return buffer->kind == BUFFER_ARGUMENT || buffer->kind == BUFFER_NOALIAS;
}

static inline bool is_sync(const struct effect *effect) {
  return effect->buffer == BUFFER_BARRIER || effect->buffer == BUFFER_SYNC;
}

/// Whether the effect is on some buffer, rather than on state or on anything.
static inline bool is_on_buffer(const struct effect *effect) {
  return effect->buffer != BUFFER_UNTARGETED &&
         effect->buffer != BUFFER_STATE && !is_sync(effect);
}

/// In a detailed snapshot, the effect as its op reported it; null if it did
/// not.
static inline const struct effect_instance *
instance_of(const struct snapshot *s, const struct effect *effect) {
  const struct effect_instance *instance =
      &s->instances.items[effect - s->effects.items];
  return instance->resource.ptr ? instance : NULL;
}

#endif
