// Describing the fields of an answer, and what can be done with any answer
// given those.

#ifndef OPFX_INTERFACES_LAYOUT_H
#define OPFX_INTERFACES_LAYOUT_H

#include "mlir-c/Opfx/Answer.h"
#include "support/arena.h"

// A file defines ANSWER as the struct that these speak of.

#define FIELD(name, kind) {#name, OpfxFieldKind##kind, offsetof(ANSWER, name)}
#define STRUCT_FIELD(name, layout)                                             \
  {#name, OpfxFieldKindStruct, offsetof(ANSWER, name), false, 0, &(layout)}
#define ARRAY_FIELD(name, count, kind, layout)                                 \
  {#name, OpfxFieldKind##kind,     offsetof(ANSWER, name),                     \
   true,  offsetof(ANSWER, count), layout}

#define LAYOUT(type, fields)                                                   \
  {#type, sizeof(type), sizeof(fields) / sizeof *(fields), fields}

extern const OpfxLayout term_layout, operands_layout;

/// Whether no array has a negative or absurd length, and no array or string is
/// null and not empty.
bool layout_arrays_are_sound(const OpfxLayout *layout, const void *answer);

/// What does not fit the op, or null: a term or a range that is not among its
/// operands, or an attribute or a type from another context.
const char *layout_misfit(const OpfxLayout *layout, const void *answer,
                          MlirOperation op);

/// Makes the answer's arrays and strings copies in the arena. False if memory
/// ran out.
bool layout_keep(const OpfxLayout *layout, void *answer, struct arena *arena);

uint64_t layout_hash(const OpfxLayout *layout, const void *answer);

static inline bool is_operand(MlirOperation op, intptr_t position) {
  return position >= 0 && position < mlirOperationGetNumOperands(op);
}

static inline OpfxTerm constant_term(int64_t value) {
  return (OpfxTerm){-1, value};
}

static inline OpfxTerm operand_term(intptr_t position) {
  return (OpfxTerm){position, 1};
}

static inline bool is_constant_term(OpfxTerm term) {
  return term.operand < 0 || !term.factor;
}

/// Whether the term is a constant, or simply an operand.
static inline bool is_simple_term(OpfxTerm term) {
  return is_constant_term(term) || term.factor == 1;
}

#endif
