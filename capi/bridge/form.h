// The form of an op is all that is written in it: its name, attributes and
// properties, and the types of its operands, of its results and of its
// successors' arguments.

#ifndef OPFX_BRIDGE_FORM_H
#define OPFX_BRIDGE_FORM_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { MOST_FORM_WORDS = 40 };

/// All of a form but the properties, which only count in `hash`.
struct form_key {
  uint32_t hash, count;
  const void *words[MOST_FORM_WORDS];
};

/// False if the op has regions, or too many values. Takes no lock.
bool bridge_op_form(MlirOperation op, struct form_key *key);

/// A copy of an op's properties, which outlives the op but not its context.
struct bridge_properties;

/// Null if the op can have none.
struct bridge_properties *bridge_properties_copy(MlirOperation op);
void bridge_properties_free(struct bridge_properties *copy);

/// `copy` is from an op of the same name.
bool bridge_op_has_properties(MlirOperation op, struct bridge_properties *copy);

#ifdef __cplusplus
}
#endif

#endif
