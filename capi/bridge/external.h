// External models of MLIR's interfaces, for described ops.
//
// MLIR gives an interface to every op of a name, while a description may hold
// for some of them only. So each model has a harmless answer for the others.
// For three interfaces that answer is harmless to every pass. The other models
// exist only during the passes that bridge_watch_passes chooses.

#ifndef OPFX_BRIDGE_EXTERNAL_H
#define OPFX_BRIDGE_EXTERNAL_H

#include "mlir-c/Opfx/Answer.h"

#ifdef __cplusplus
extern "C" {
#endif

enum external_model {
  // To all passes, unless the op has a native model.
  EXTERNAL_LOOP = 1 << 0,
  EXTERNAL_ALLOCATION = 1 << 1,
  EXTERNAL_ACCESS = 1 << 2,

  // To chosen passes, and never for an op of a C++ dialect.
  EXTERNAL_SYMBOL = 1 << 3,
  EXTERNAL_FUNCTION = 1 << 4,
  EXTERNAL_CALL = 1 << 5,
  /// Only for a pass that analyses the IR forwards, before it changes any.
  EXTERNAL_BRANCH = 1 << 6,
  EXTERNAL_TERMINATOR = 1 << 7,
};

/// How control passes through an op.
struct flow_info {
  /// The i1 operand that chooses the first region or successor; or -1.
  intptr_t condition;
  /// One region runs, and each of its terminators that has no successor gives
  /// the op's results or else leaves the op.
  bool yields;
};

typedef void (*symbol_sink)(MlirAttribute reference, void *user);

/// Any of these may be asked about any op of a claimed name.
struct model_hooks {
  /// Whether the op is a loop that some ops may leave.
  bool (*is_open_loop)(MlirOperation op);
  /// For an op that MLIR finds pure and invariant.
  bool (*may_hoist)(MlirOperation loop, MlirOperation op);
  bool (*keeps_constants)(MlirOperation op);

  /// If the op's one result is memory that only loads and stores of one whole
  /// value use, the type of that; otherwise null.
  MlirType (*slot_type)(MlirOperation op);
  /// Whether the op loads from its one operand, or stores one of its two to the
  /// other, and may go if `slot` does.
  bool (*is_slot_access)(MlirOperation op, MlirValue slot, MlirType type);
  /// Whether the op may order memory between threads. It may be of any name.
  bool (*may_synchronise)(MlirOperation op);

  /// False unless the op runs at most one region, once.
  bool (*branch)(MlirOperation op, struct flow_info *flow);
  /// Fills in a range for each successor; false if those are not known.
  bool (*jump)(MlirOperation op, struct flow_info *flow, OpfxOperands *ranges);

  /// Whether the op is known to be a symbol. Sets `*is_private` if it is that
  /// whatever its `sym_visibility`.
  bool (*symbol)(MlirOperation op, bool *is_private);
  /// The symbols that the op's description names.
  void (*symbol_uses)(MlirOperation op, symbol_sink sink, void *user);

  /// A symbol reference; or null.
  MlirAttribute (*callee)(MlirOperation op);
  /// If so, all of the call's operands are arguments.
  bool (*may_inline_call)(MlirOperation call, MlirOperation callee);
  bool (*may_inline_into)(MlirRegion region, MlirRegion body);
  /// For an op at any depth in `callee`. For one that returns from a body of
  /// several blocks, sets `*jump` to the name of the op that replaces it.
  bool (*may_inline_op)(MlirOperation op, MlirOperation callee,
                        MlirIdentifier *jump);
};

struct claim;

/// Makes `enabled` the models of the claim's name. `hooks` must last.
void bridge_claim_set_models(struct claim *owner,
                             const struct model_hooks *hooks, uint32_t enabled);

/// Whether a terminator of this name is registered. Loads no dialect, so a pass
/// may ask.
bool bridge_name_is_terminator(MlirIdentifier name);

/// Whether MLIR takes the op for a loop only because opfx says so.
bool bridge_op_has_external_loop(MlirOperation op);

#ifdef __cplusplus
}
#endif

#endif
