// MLIR's effects and resources, as C sees them.

#ifndef OPFX_BRIDGE_EFFECTS_H
#define OPFX_BRIDGE_EFFECTS_H

#include "mlir-c/Interfaces.h"

#ifdef __cplusplus
extern "C" {
#endif

enum effect_kind { EFFECT_ALLOCATE, EFFECT_FREE, EFFECT_READ, EFFECT_WRITE };
enum { EFFECT_KIND_COUNT = 4 };

enum target_kind {
  TARGET_NONE,
  TARGET_OPERAND,
  TARGET_RESULT,
  TARGET_BLOCK_ARGUMENT,
  TARGET_SYMBOL,
};

/// What an MlirMemoryEffectInstance points to. A provider may report one from
/// its stack.
struct effect_instance {
  enum effect_kind kind;
  enum target_kind target_kind;
  union {
    MlirOpOperand operand;
    /// A result or a block argument.
    MlirValue value;
    MlirAttribute symbol;
  } target;
  /// Never null.
  MlirSideEffectResource resource;
  MlirAttribute parameters;
  int stage;
  bool full_region;
};

/// Receives one part of an answer, here a `struct effect_instance`. It lasts
/// until this returns.
typedef void (*part_sink)(const void *part, void *user);

MlirTypeID bridge_effect_id(enum effect_kind kind);

MlirSideEffectResource bridge_default_resource(void);

/// A resource for the rest of the process, which carries `data`. `name` must
/// last as long. Null if memory ran out.
MlirSideEffectResource bridge_resource_create(MlirStringRef name,
                                              const void *data);
/// Ends a resource that nobody has seen.
void bridge_resource_destroy(MlirSideEffectResource resource);
/// What the resource carries; null for one of MLIR's own.
const void *bridge_resource_data(MlirSideEffectResource resource);
MlirStringRef bridge_resource_name(MlirSideEffectResource resource);

/// Reports what the op's native model says, hidden by opfx or not. False if it
/// has none.
bool bridge_native_effects(MlirOperation op, part_sink sink, void *user);
bool bridge_native_speculatability(MlirOperation op,
                                   MlirSpeculatability *result);

/// The operand that the op's first result is a view of, if the op is view-like
/// for MLIR; otherwise -1.
intptr_t bridge_view_source(MlirOperation op);

#ifdef __cplusplus
}
#endif

#endif
