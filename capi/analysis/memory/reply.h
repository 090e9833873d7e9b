// What is said of one op, between asking and recording it.

#ifndef OPFX_ANALYSIS_MEMORY_REPLY_H
#define OPFX_ANALYSIS_MEMORY_REPLY_H

#include "analysis/build.h"
#include "mlir-c/Opfx/Aliasing.h"
#include "mlir-c/Opfx/Sync.h"

/// How an op uses an operand.
enum use {
  USE_TARGET = 1 << 0,
  USE_BASE = 1 << 1,
  USE_CAPTURE = 1 << 2,
  USE_SHAPE = 1 << 3,
};

/// What an op says of one of its results.
struct origin {
  bool allocated;
  uint32_t views;
  /// Of the last view.
  OpfxAlias view;
};

/// The answers about one op. They count only once they are all in.
struct reply {
  struct builder *b;
  uint32_t op;
  bool out_of_memory, unknown;
  OpfxSync sync;
  VECTOR(struct effect_instance) effects;
  VECTOR(uint8_t) uses;
  VECTOR(struct origin) origins;
  /// Its kind is zero if there is none.
  OpfxAccess access;
  VECTOR(intptr_t) indices;
  MlirAttribute attributes;
  /// The last result type that was found to be no async token.
  MlirType no_token;
};

/// Adds the op's views, allocations, effects and escapes to the snapshot. False
/// if memory ran out.
bool reply_record(struct reply *r);

#endif
