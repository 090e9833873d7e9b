// What MLIR says about the structure of the IR. Nothing here changes it.

#ifndef OPFX_BRIDGE_STRUCTURE_H
#define OPFX_BRIDGE_STRUCTURE_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

enum region_order {
  ORDER_CONTROL_FLOW,
  ORDER_GRAPH,
  /// The one block of a region of an unregistered op, which may be either.
  ORDER_UNKNOWN,
};

enum region_order bridge_region_order(MlirRegion region);

/// The op whose symbol table resolves the references of `op`; may be null.
MlirOperation bridge_nearest_symbol_table(MlirOperation op);

/// Whether MLIR refuses to list the symbols that are used in or around `op`,
/// which for all that it knows is a symbol table.
bool bridge_may_be_unknown_table(MlirOperation op);

/// A symbol directly in `op` that MLIR allows only in a symbol table or an
/// unregistered op; or null.
MlirOperation bridge_misplaced_symbol(MlirOperation op);

/// An op in a single-block region of `op` that uses a value before its
/// definition, as only a graph region allows; or null.
MlirOperation bridge_early_use(MlirOperation op);

/// Whether the attribute is an affine map or set that divides by anything but a
/// positive constant.
bool bridge_may_divide_by_zero(MlirAttribute attribute);

/// Whether an affine map is among the entries of a dictionary, or in one.
bool bridge_holds_affine_map(MlirAttribute dictionary);

#ifdef __cplusplus
}
#endif

#endif
