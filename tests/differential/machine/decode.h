// What each op means, by its name and attributes.

#ifndef DIFFERENTIAL_DECODE_H
#define DIFFERENTIAL_DECODE_H

#include "program.h"

// Zeroed memory that lasts as long as the program.
void *program_allocate(size_t count, size_t size);
MlirAttribute find_attribute(MlirOperation op, const char *name);
// Completes an op whose source, operands and results are set.
void decode(const Program *program, const Type *types, Op *op);
// Stops the machine unless the operands of a decoded op fit it.
void verify(const Type *types, const Op *op);

#endif
