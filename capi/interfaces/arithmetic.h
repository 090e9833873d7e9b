// What integers are, as far as their ops say.

#ifndef OPFX_INTERFACES_ARITHMETIC_H
#define OPFX_INTERFACES_ARITHMETIC_H

#include "interfaces/ask.h"
#include "mlir-c/Opfx/Arithmetic.h"

/// Whether the value is an integer or index constant, and its value
/// sign-extended. If a provider fails, so do the runs in progress.
bool integer_constant(MlirValue value, int64_t *result);

/// Zero unless there is an operand at that position, and it is an integer or an
/// index.
unsigned operand_width(MlirOperation op, intptr_t position);

static inline bool is_condition(MlirOperation op, intptr_t position) {
  return operand_width(op, position) == 1;
}

/// The low `width` bits, sign-extended. A width of zero changes nothing.
int64_t wrap_to_width(int64_t value, unsigned width);

#endif
