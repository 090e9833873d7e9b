// What MLIR's traits and interfaces say about the structure of the IR. Nothing
// here changes it.

#ifndef OPFX_BRIDGE_STRUCTURE_H
#define OPFX_BRIDGE_STRUCTURE_H

#include "mlir-c/IR.h"
#include "mlir-c/IntegerSet.h"

#ifdef __cplusplus
extern "C" {
#endif

enum trait {
  /// An unregistered op may be either, and has both.
  TRAIT_TERMINATOR = 1 << 0,
  TRAIT_ISOLATED = 1 << 1,
  TRAIT_RECURSIVE = 1 << 2,
  TRAIT_COMMUTATIVE = 1 << 3,
  TRAIT_CONSTANT = 1 << 4,
  TRAIT_SYMBOL = 1 << 5,
  TRAIT_LOOP = 1 << 6,
  TRAIT_FUNCTION = 1 << 7,
  TRAIT_AFFINE_SCOPE = 1 << 8,
};

/// The `trait` bits, which all ops of one name share.
uint32_t bridge_op_traits(MlirOperation op);

enum region_order {
  ORDER_CONTROL_FLOW,
  ORDER_GRAPH,
  /// The one block of a region of an unregistered op, which may be either.
  ORDER_UNKNOWN,
};

enum region_order bridge_region_order(MlirRegion region);

/// Whether the region is one that its op, which is loop-like, repeats.
bool bridge_region_is_loop_body(MlirRegion region);

/// One dimension of a loop. What is not a known constant is not `known`.
struct loop_range {
  struct loop_bound {
    bool known;
    int64_t value;
  } lower, upper, step;
};

/// Calls `callback` for each dimension of a loop-like op. False, with no call,
/// if the op tells of none.
bool bridge_loop_ranges(MlirOperation op,
                        void (*callback)(const struct loop_range *, void *user),
                        void *user);

/// Whether the value is an integer or index constant that fits, sign-extended.
bool bridge_constant_integer(MlirValue value, int64_t *result);

/// Whether argument `index` of a function-like op has that attribute.
bool bridge_argument_has(MlirOperation op, size_t index,
                         MlirStringRef attribute);

/// The op whose symbol table resolves the references of `op`; may be null.
MlirOperation bridge_nearest_symbol_table(MlirOperation op);

bool bridge_op_has_discardable_attributes(MlirOperation op);

/// The set in an attribute, which may be null; or null.
MlirIntegerSet bridge_integer_set(MlirAttribute attribute);

/// Whether an affine map is among the entries of a dictionary, or in one.
bool bridge_holds_affine_map(MlirAttribute dictionary);

/// Whether the type is an integer, index, float or complex, or a vector of one.
bool bridge_type_is_numeric(MlirType type);

/// The name that the type's dialect registered it under, such as "llvm.ptr".
MlirStringRef bridge_type_name(MlirType type);

/// Whether the type, or one that is nested in it, has that name.
bool bridge_type_contains(MlirType type, MlirStringRef name);

/// Whether the type is a memref or an LLVM pointer outside the default memory
/// space.
bool bridge_type_has_memory_space(MlirType type);

#ifdef __cplusplus
}
#endif

#endif
