// What integers are, as far as their ops say.

#ifndef OPFX_INTERFACES_ARITHMETIC_H
#define OPFX_INTERFACES_ARITHMETIC_H

#include "interfaces/ask.h"
#include "mlir-c/Opfx/Arithmetic.h"

/// Whether the value is an integer or index constant, and its value
/// sign-extended. If a provider fails, so do the runs in progress.
bool integer_constant(MlirValue value, int64_t *result);

/// Whether there is an operand at that position, of type i1.
bool is_condition(MlirOperation op, intptr_t position);

#endif
