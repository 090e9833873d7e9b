// Making, changing and erasing ops. New ops are in no block unless the comment
// says so.

#ifndef OPFX_BRIDGE_EDIT_H
#define OPFX_BRIDGE_EDIT_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Whether an op of that name can be made without loading a dialect, which a
/// pass may not do.
bool bridge_can_create(MlirContext context, MlirStringRef name);

/// Gives the op's place, regions and uses to a copy that has these results
/// after the others, and destroys it.
MlirOperation bridge_op_add_results(MlirOperation op, const MlirType *types,
                                    size_t count);

/// Adds an operand to a group: at `position`, or else, if the op counts its
/// operands by segment, at the end of `segment`, or of the last if it has
/// fewer.
void bridge_op_add_operand(MlirOperation op, intptr_t position,
                           intptr_t segment, MlirValue value);

/// Passes one more value to a successor. False, with nothing changed, unless
/// MLIR's own model knows the op's successors.
bool bridge_op_pass_to_successor(MlirOperation op, intptr_t successor,
                                 MlirValue value);

/// Erases an op whose remaining users are about to be erased too.
void bridge_op_erase(MlirOperation op);

void bridge_op_set_location(MlirOperation op, MlirLocation location);

/// Removes the attribute or property, which is optional, if the op has it.
void bridge_op_drop_attribute(MlirOperation op, MlirStringRef name);

// The ops that any pass may add, from the `arith` dialect.

/// Whether the context has them, and `type`, if it is not null, has constants.
bool bridge_has_arithmetic(MlirContext context, MlirType type);

/// Any number, or every element of a vector.
MlirOperation bridge_make_constant(MlirLocation location, MlirType type,
                                   int64_t number);

MlirOperation bridge_make_select(MlirLocation location, MlirValue condition,
                                 MlirValue a, MlirValue b);

/// Tests `a < b`, or `a <= b`.
MlirOperation bridge_make_less(MlirLocation location, MlirValue a, MlirValue b,
                               bool or_equal, bool is_unsigned);

/// The integer set in which each result of the map `lower` is less than each of
/// `upper`, or no more. It takes the dimensions of both, then the symbols.
MlirAttribute bridge_set_of_bounds(MlirAttribute lower, MlirAttribute upper,
                                   bool or_equal);

#ifdef __cplusplus
}
#endif

#endif
