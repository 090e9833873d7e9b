// What MLIR's own interfaces say of an op, in the terms of opfx's.

#ifndef OPFX_BRIDGE_MODELS_H
#define OPFX_BRIDGE_MODELS_H

#include "mlir-c/Opfx/Loop.h"

#ifdef __cplusplus
extern "C" {
#endif

/// -1 unless the op is loop-like, with one region that it repeats. Otherwise
/// how many ranges it filled in: all of them, or none if they are not known or
/// there is no room.
intptr_t bridge_loop_ranges(MlirOperation op, OpfxRange *ranges, size_t room);

/// Fills in a range for each successor. False unless the op is a branch that
/// passes only its own operands.
bool bridge_successor_operands(MlirOperation op, OpfxOperands *ranges);

/// Whether the op is a call. The callee is null if it is a value.
bool bridge_call(MlirOperation op, MlirAttribute *callee,
                 OpfxOperands *arguments);

/// Whether the attribute is an integer that fits, and its value sign-extended.
bool bridge_integer_attribute(MlirAttribute attribute, int64_t *integer);

/// Whether the op is a constant, other than an integer that does not fit. Gives
/// an integer sign-extended.
bool bridge_constant(MlirOperation op, int64_t *integer);

#ifdef __cplusplus
}
#endif

#endif
