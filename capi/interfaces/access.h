// Exact accesses.

#ifndef OPFX_INTERFACES_ACCESS_H
#define OPFX_INTERFACES_ACCESS_H

#include "interfaces/ask.h"
#include "mlir-c/Opfx/Access.h"

/// As `ask`, but also gives an access that leaves an operand unmentioned.
enum answer ask_any_access(MlirOperation op, const struct describers *by,
                           part_sink sink, void *user);

bool access_is_exact(MlirOperation op, const OpfxAccess *access);

/// A dictionary of the op's attributes and properties, but those that are
/// `ignored` and those that are never part of an address.
MlirAttribute addressing_attributes(MlirOperation op,
                                    const MlirStringRef *ignored,
                                    intptr_t count);

#endif
