// What is said of one op, between asking and recording it.

#ifndef OPFX_ANALYSIS_MEMORY_REPLY_H
#define OPFX_ANALYSIS_MEMORY_REPLY_H

#include "analysis/build.h"
#include "mlir-c/Opfx/Access.h"
#include "mlir-c/Opfx/Aliasing.h"
#include "mlir-c/Opfx/Sync.h"

/// What an op says of one of its results.
struct origin {
  bool allocated, is_noalias, is_distinct;
  uint32_t views;
  /// Of the last view: the answer, its terms as places in the reply's, and the
  /// attributes that are part of its address.
  OpfxAlias view;
  struct span terms;
  MlirAttribute attributes;
  /// As in a buffer.
  MlirType holds;
  uint32_t count;
};

/// The answers about one op. They count only once they are all in.
struct reply {
  struct builder *b;
  uint32_t op;
  struct describers by;
  bool out_of_memory, unknown;
  OpfxSync sync;
  /// The memory spaces that it is a barrier for, if it names any.
  uint16_t spaces;
  bool has_unknown_space;
  VECTOR(struct effect_instance) effects;
  /// The op's part of the builder's.
  uint8_t *uses;
  VECTOR(struct origin) origins;
  VECTOR(OpfxTerm) terms;
  /// Its kind is zero if there is none.
  OpfxAccess access;
  VECTOR(intptr_t) indices;
  MlirAttribute attributes;
};

/// Adds the op's views, allocations, effects and uses to the snapshot. False if
/// memory ran out.
bool reply_record(struct reply *r);

/// Adds an effect that the op did not report itself, on a buffer or on a value.
/// `resource` may be null.
bool reply_add_effect(struct reply *r, uint32_t buffer, uint32_t value,
                      MlirSideEffectResource resource, uint8_t does);

/// For an op whose effects nobody gives: if it is a call, gives it those of its
/// callee and sets OP_CALL. False if memory ran out.
bool reply_record_call(struct reply *r);

// Finding addresses.

/// The op's attributes that are part of an address; null for none.
MlirAttribute address_attributes(const struct reply *r,
                                 const MlirStringRef *ignored, intptr_t count);

/// Sets the address of a result that is a view.
void place_view(struct reply *r, uint32_t result, const struct origin *origin);

/// Makes `effect` the reply's exact load or store.
void place_access(struct reply *r, struct effect *effect);

/// Places an effect on a value that is no load or store.
void place_effect(struct reply *r, struct effect *effect, bool is_whole);

/// The bits of the memory spaces that a value may point into, and of one that
/// is printed so.
uint16_t spaces_of(struct builder *b, uint32_t value);
uint16_t spaces_named(struct builder *b, MlirStringRef text);

#endif
