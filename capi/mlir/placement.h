// Where an op stands, and what besides its effects keeps it there. When a
// provider does not know, each of these gives the answer that moves nothing.

#ifndef OPFX_MLIR_PLACEMENT_H
#define OPFX_MLIR_PLACEMENT_H

#include "interfaces/ask.h"
#include "mlir-c/Opfx/Constraints.h"
#include "mlir-c/Opfx/Terminator.h"

/// ask_one, of whoever answers for the op. Whether there is a part.
bool has_answer(MlirOperation op, enum slot slot, void *part);

uint32_t op_traits(MlirOperation op);

OpfxConstraints constraints_of(MlirOperation op);

/// Whether `op` stands directly in a sealed region.
bool is_in_sealed_region(MlirOperation op);

/// A part_sink that adds `1 << kind` to the unsigned at `kinds`.
void note_effect_kind(const void *effect, void *kinds);

/// A set of effect kinds, as `1 << kind`, or EFFECTS_UNKNOWN. An op that
/// synchronises or is convergent counts as unknown.
unsigned own_effect_kinds(MlirOperation op);
enum { EFFECTS_UNKNOWN = (2 << EFFECT_KIND_COUNT) - 1 };

/// Whether the operands of `terminator` have the types of the results of `op`.
bool operands_fit_results(MlirOperation terminator, MlirOperation op);

/// The loop or function that a terminator with this destination leaves; null if
/// there is none around it.
MlirOperation exit_target(MlirOperation op, OpfxDestination destination);

/// Whether a provider says that control may go from `op` past its parent.
bool leaves_parent(MlirOperation op, const struct describers *by);

/// Whether a provider says that `op` means something else outside its region.
bool is_pinned(MlirOperation op, const struct describers *by);

/// Whether MLIR may hoist anything out of `op`, and whether it may hoist `op`.
bool is_open_loop(MlirOperation op);
bool licm_may_hoist(MlirOperation loop, MlirOperation op);

#endif
