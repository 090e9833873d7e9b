// A module in the form that the machine runs. It uses MLIR's C API only, and
// shares nothing with the optimiser that it checks.

#ifndef DIFFERENTIAL_PROGRAM_H
#define DIFFERENTIAL_PROGRAM_H

#include "mlir-c/AffineMap.h"
#include "mlir-c/IR.h"

enum { MAX_LANES = 4, MAX_RANK = 2, ABSENT = -1 };
#define DYNAMIC INT64_MIN

typedef enum TypeKind { TYPE_NUMBER, TYPE_POINTER, TYPE_MEMREF } TypeKind;

// A float is its bits, and a scalar has one lane.
typedef struct Type {
  TypeKind kind;
  int bits, lanes;
  int rank, element_bytes;
  int64_t shape[MAX_RANK];
} Type;

// clang-format off
typedef enum Code {
  // Numbers, lane by lane.
  ADD, SUB, MUL, SHL, SHRU, SHRS, AND, OR, XOR, DIVU, DIVS, REMU, REMS,
  MINS, MAXS, MINU, MAXU, COMPARE, SEXT, ZEXT, SELECT,
  // Other values.
  CONSTANT, POISON, BITCAST, BROADCAST, EXTRACT, INSERT, MASK, APPLY, LEAST,
  GREATEST,
  // Addresses.
  SAME, DISTINCT, SYMBOL, OFFSET, SUBVIEW, REINTERPRET, EXPAND, COLLAPSE,
  TRANSPOSE, BYTE_VIEW, DIM,
  // Memory.
  ALLOCA, ALLOC, FREE, LIFETIME, LOAD, STORE, FILL, COPY, PRINT, SYNC,
  // Ops that run other ops.
  CALL, FOR, AFFINE_FOR, FOREVER, WHILE, IF, AFFINE_IF, INDEX_SWITCH, ONCE,
  // Terminators.
  JUMP, BRANCH, SWITCH, UNREACHABLE, YIELD, BREAK, CONTINUE, RETURN,
} Code;
// clang-format on

enum {
  NSW = 1,
  NUW = 2,
  IN_BOUNDS = 4,
  VOLATILE = 8,
  CLIPPED = 16, // Lanes past the end of the memref are left out.
  MAY_OVERLAP = 32,
  INCLUSIVE = 64,
  UNSIGNED = 128,
  DISJOINT = 256,
};

// The positions of an access's operands, or ABSENT.
typedef struct Roles {
  int memory, value, subscripts, mask, fallback, length;
} Roles;

typedef struct Block Block;
typedef struct Function Function;

typedef struct Op {
  MlirOperation source;
  Code code;
  unsigned flags;
  // Values are slots of the function's frame. The results are adjacent.
  int *operands, num_operands, results, num_results;
  // The entry block of each region; null for an empty one.
  Block **regions, **successors;
  int num_regions, num_successors, num_subscripts;
  Roles roles;
  // A predicate, step, size, alignment, object or constant offset, by the code.
  int64_t number;
  // Lanes, cases, static offsets with sizes and strides, or operands' factors.
  int64_t *list;
  int list_length;
  MlirAffineMap map, upper_map;
  const Function *callee;
} Op;

struct Block {
  MlirBlock source;
  Op *ops;
  int num_ops, arguments, num_arguments;
};

struct Function {
  MlirStringRef name;
  // Null for a declaration, and for a body that the linker replaces.
  Block *entry;
  Type *types;
  int num_slots;
};

typedef struct Program {
  Function *functions;
  int num_functions;
  // Differs if the module does, but for attributes that the machine ignores.
  uint64_t fingerprint;
} Program;

// The result lasts until the next call. Stops the machine with
// STATUS_UNSUPPORTED at an op that it does not know.
Program *load_program(MlirOperation module);

bool is_named(MlirStringRef name, const char *text);

Type read_type(MlirType source);
bool is_same_type(const Type *a, const Type *b);
// The following take a type of the LLVM dialect, as MLIR prints it.
int64_t layout_size(const char *type);
// Moves `type` to its part number `index`, and gives that part's offset.
int64_t layout_enter(const char **type, int64_t index);

#endif
