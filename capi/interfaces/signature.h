// The private interface by which a declaration holds ops to their signatures.

#ifndef OPFX_INTERFACES_SIGNATURE_H
#define OPFX_INTERFACES_SIGNATURE_H

#include "interfaces/ask.h"

/// The interface's part. Its provider fails if the op is ill-formed.
struct signature {
  size_t size;
  /// Whether it may be given more operands at the end.
  bool takes_more_operands;
};

/// Whether the op fits the signature that it was declared with, if any. If not,
/// adds the reason to `why`, and emits nothing.
bool fits_signature(MlirOperation op, struct text *why);

/// The same, with an error at the op if it does not fit.
bool verify_signature(MlirOperation op);

#endif
