// Attributes that mean the same on the ops of every dialect.

#ifndef OPFX_INTERFACES_CONVENTIONS_H
#define OPFX_INTERFACES_CONVENTIONS_H

#include "mlir-c/IR.h"

/// Whether the attribute is neither null nor `false`.
bool is_set(MlirAttribute attribute);

/// The arguments of its first block; zero if it has none.
intptr_t parameter_count(MlirOperation function);

/// The op's `sym_name`; its data is null if it has none.
MlirStringRef symbol_name_of(MlirOperation op);

bool has_private_visibility(MlirOperation op);

/// The entries of `arg_attrs`.
intptr_t count_argument_attributes(MlirOperation function);

/// The dictionary that `arg_attrs` has for that argument; null if it is empty.
MlirAttribute attributes_of_argument(MlirOperation function, intptr_t index);

/// Whether the entry of `arg_attrs` for that argument sets the attribute.
bool argument_has(MlirOperation function, intptr_t index,
                  MlirStringRef attribute);

/// Whether the callee is given a copy of what the argument points to.
bool is_copied_argument(MlirOperation function, intptr_t index);

/// Of a function or a call. The call itself reads such an argument, whatever
/// its callee does.
bool copies_an_argument(MlirOperation op);

/// The OpfxPromise bits that LLVM's attributes on a function or a call stand
/// for.
uint32_t promises_in_attributes(MlirOperation op);

/// Each is of a function or a call. A call's promises are to be disregarded if
/// its callee is marked in either way.
bool is_marked_convergent(MlirOperation op);
bool is_marked_returns_twice(MlirOperation op);

/// All that the attributes of a call say.
struct call_marks {
  uint32_t promises;
  /// It has operand bundles, or must be a tail call.
  bool is_special;
  bool is_convergent, returns_twice, copies_an_argument;
};

struct call_marks read_call_marks(MlirOperation call);

/// Removes what an access promises about its memory, which need hold only where
/// it ran.
void drop_alias_promises(MlirOperation access);

/// It is quicker if the op is known to be of a C++ dialect.
bool is_marked_as_kernel(MlirOperation op, bool is_cpp);

/// Whether an attribute of a function or a call forbids inlining it.
bool is_marked_no_inline(MlirOperation op);

#endif
