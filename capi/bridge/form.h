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

/// All of a form but the properties, some of which count in `hash`. See
/// signature.h for comparing those.
struct form_key {
  uint32_t hash, count;
  const void *words[MOST_FORM_WORDS];
};

/// False if the op has regions, or too many values. Takes no lock.
bool bridge_op_form(MlirOperation op, struct form_key *key);

#ifdef __cplusplus
}
#endif

#endif
