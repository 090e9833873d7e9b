// The buffers of a snapshot, and the effects on them.

#ifndef OPFX_ANALYSIS_MEMORY_EFFECTS_H
#define OPFX_ANALYSIS_MEMORY_EFFECTS_H

#include "analysis/ir/control.h"

/// What an effect acts on. The first buffers of a snapshot are one of each
/// kind, in this order, each standing for the kind as a whole.
enum buffer_kind {
  /// An allocation, which has escaped or not.
  BUFFER_PRIVATE,
  BUFFER_ESCAPED,
  BUFFER_ARGUMENT,
  /// A parameter that overlaps no other parameter.
  BUFFER_DISTINCT_ARGUMENT,
  /// The caller's memory that no other name reaches; and the same, if the
  /// function lets the name escape.
  BUFFER_EXCLUSIVE,
  BUFFER_CAPTURED,
  BUFFER_GLOBAL,
  /// A global that is reached by its name alone, here or in a callee.
  BUFFER_NAMED,
  BUFFER_CONSTANT,
  /// A global that is not defined here.
  BUFFER_ANY_GLOBAL,
  /// What a value of unknown origin refers to.
  BUFFER_POINTEE,
  /// One of a few other buffers.
  BUFFER_CHOICE,
  /// Whatever a callee can reach without being given it.
  BUFFER_CALLED,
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
  /// For a global, its place among the program's symbols; otherwise NONE.
  uint32_t symbol;
  /// The first op that lets it escape, and the first position that may run
  /// after that. Both are NONE if it does not escape.
  uint32_t escape, escape_from;
  /// For an allocation, the first position that may run after a free of it.
  uint32_t freed_from;
  /// For a choice, places in `choices`, which holds buffers.
  struct span choices;
  /// What it is known to have room for: so many values of that type.
  MlirType holds;
  uint32_t count;
  /// The op that defines a global; otherwise null.
  MlirOperation definition;
  /// For a global, the function that this buffer stands for it in.
  uint32_t function;
  /// It escapes other than by being returned.
  bool is_kept;
  /// It is an allocation that escapes, if at all, only as the value of exact
  /// stores. If those all go, nothing else can refer to it.
  bool is_only_stored;
  bool is_external;
};

enum { ALL_SPACES = UINT16_MAX };

/// An effect, as the analysis sees it.
struct effect {
  uint32_t op, buffer;
  /// The value that it targets, or NONE.
  uint32_t value;
  /// Its place in `resources`; 0 for any of MLIR's own.
  uint32_t resource;
  /// Set if it is an exact access, which is then its op's first effect.
  uint32_t access;
  /// Where it is in its buffer; NONE if it may be anywhere. If that was found
  /// through a window, `window` is the window's address, and otherwise NONE.
  uint32_t address, window;
  /// Two effects of one family with different addresses do not overlap. May be
  /// NONE.
  uint32_t family;
  /// How many bytes it covers from its address on; 0 if that is not known.
  uint32_t size;
  /// A bit for each memory space that it may be in.
  uint16_t spaces;
  /// DOES_EFFECT bits. More than one only if unknown or synchronising.
  uint8_t does;
  /// The minimum scope of a synchronisation, which is its op's last effect.
  uint8_t scope : 6;
  /// It is the write of a fill or a copy, or the read of a copy, and so covers
  /// its `size` or, if that is 0, all that its value refers to.
  uint8_t is_whole : 1;
};

/// An exact load or store.
struct access {
  /// The value that is loaded or stored, and its type.
  MlirType type;
  uint32_t data;
  /// Values, or NONE.
  uint32_t mask, fallback;
  /// The position of the operand that a store stores.
  uint32_t operand;
  /// Two of its lanes may be one element.
  bool is_scattered;
  /// It is of the one value that its address points to.
  bool is_single;
  /// Its indices are the dimensions and symbols of an affine map.
  bool has_map;
};

/// An effect with no address.
static inline struct effect effect_on(uint32_t buffer, uint32_t op,
                                      uint8_t does) {
  return (struct effect){op,   buffer, NONE, 0,          NONE, NONE,
                         NONE, NONE,   0,    ALL_SPACES, does};
}

static inline struct buffer *buffer_at(const struct snapshot *s,
                                       uint32_t buffer) {
  return &s->buffers.items[buffer];
}

static inline struct effect *effect_at(const struct snapshot *s,
                                       uint32_t effect) {
  return &s->effects.items[effect];
}

static inline struct access *access_at(const struct snapshot *s,
                                       uint32_t access) {
  return &s->accesses.items[access];
}

static inline enum buffer_kind kind_of(const struct snapshot *s,
                                       const struct effect *effect) {
  return buffer_at(s, effect->buffer)->kind;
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

/// Whether the memory came from the caller, by a parameter or by an op that
/// says that no other name reaches it.
static inline bool is_parameter(const struct buffer *buffer) {
  return buffer->kind == BUFFER_ARGUMENT ||
         buffer->kind == BUFFER_DISTINCT_ARGUMENT ||
         buffer->kind == BUFFER_EXCLUSIVE || buffer->kind == BUFFER_CAPTURED;
}

static inline bool is_sync(const struct effect *effect) {
  return effect->buffer == BUFFER_BARRIER || effect->buffer == BUFFER_SYNC;
}

static inline bool has_target(const struct effect *effect) {
  return effect->buffer != BUFFER_UNTARGETED &&
         effect->buffer != BUFFER_CALLED && effect->buffer != BUFFER_POINTEE;
}

/// Whether the effect is on some buffer, rather than on state or on anything.
static inline bool is_on_buffer(const struct effect *effect) {
  return has_target(effect) && effect->buffer != BUFFER_STATE &&
         !is_sync(effect);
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
