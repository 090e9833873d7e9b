// Op names: what MLIR knows of one, and making MLIR ask opfx about it.

#ifndef OPFX_BRIDGE_OPS_H
#define OPFX_BRIDGE_OPS_H

#include "bridge/effects.h"
#include "mlir-c/Opfx/Aliasing.h"

#ifdef __cplusplus
extern "C" {
#endif

enum op_origin {
  /// Of a dialect that MLIR has no definition of.
  ORIGIN_UNKNOWN,
  ORIGIN_IRDL,
  ORIGIN_CPP,
  /// Its dialect is defined, and has no such op.
  ORIGIN_MISSING,
};

/// Those of MLIR's interfaces that opfx asks.
enum model {
  MODEL_EFFECTS = 1 << 0,
  MODEL_SPECULATABILITY = 1 << 1,
  MODEL_VIEW = 1 << 2,
  MODEL_LOOP = 1 << 3,
  MODEL_SUCCESSORS = 1 << 4,
  MODEL_FUNCTION = 1 << 5,
  MODEL_CALL = 1 << 6,
  MODEL_CONSTANT = 1 << 7,
};

/// What an op name has of its own, leaving aside what opfx gave it.
struct name_info {
  enum op_origin origin;
  /// OpfxTrait bits.
  uint32_t traits;
  /// `model` bits. Recursive effects count as a model of effects.
  uint32_t models;
  /// It is only spelt like an op of a C++ dialect; see bridge/opaque.h.
  bool is_opaque;
};

/// Loads the name's dialect if the context can, and changes nothing else.
struct name_info bridge_name_info(MlirContext context, MlirStringRef name);
struct name_info bridge_op_info(MlirOperation op);

/// One trait of an op whose name is not claimed, at a tenth of the cost of all.
bool bridge_op_has_recursive_effects(MlirOperation op);

/// Lists the registered ops of a loaded dialect. The names last as long as the
/// context.
void bridge_each_op_name(MlirContext context, MlirStringRef dialect,
                         MlirStringCallback callback, void *user);

/// How MLIR reaches opfx. `data` is that of bridge_name_claim.
struct name_hooks {
  /// A null effect takes back those that `sink` was given before it.
  void (*effects)(MlirOperation op, void *data, part_sink sink, void *user);
  MlirSpeculatability (*speculatability)(MlirOperation op, void *data);
  /// False takes back the OpfxAlias parts that `sink` was given.
  bool (*aliases)(MlirOperation op, part_sink sink, void *user);
  /// Runs after the op's own verifier, unless it is of a C++ dialect. Emits its
  /// own errors.
  bool (*verify)(MlirOperation op, void *data);
};

/// An op name that opfx has claimed. Lasts as long as the context.
struct claim;

/// Claims a name that is neither missing nor claimed, in a prepared context.
/// MLIR treats its ops as before, and accepts those of an unknown dialect.
struct claim *bridge_name_claim(MlirContext context, MlirStringRef name,
                                const struct name_hooks *hooks, void *data);

/// Chooses which interfaces MLIR asks the hooks about; the others are native or
/// absent again. `traits` (OpfxTrait bits) are ignored for C++ ops. An op of an
/// unknown dialect becomes registered for good, existing ops included.
void bridge_claim_update(struct claim *owner, bool effects,
                         bool speculatability, bool views, uint32_t traits);

/// The `data` of the claim on the op's name, or null. Takes no lock.
void *bridge_op_data(MlirOperation op);

/// Whether the op has a `sym_name` and is not of a C++ dialect, so that MLIR
/// cannot tell that it is a symbol.
bool bridge_op_is_hidden_symbol(MlirOperation op, const struct claim *owner);

/// Whether the op is last in a block that needs a terminator.
bool bridge_op_must_terminate(MlirOperation op);

/// Whether the op is not of a C++ dialect and lacks the terminator trait, but
/// ends its block as one would: it has successors, or the block needs one, or
/// it has only operands and its parent is not of a C++ dialect either.
bool bridge_op_looks_like_terminator(MlirOperation op,
                                     const struct claim *owner);

#ifdef __cplusplus
}
#endif

#endif
