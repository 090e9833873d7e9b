// From the bytes of a file to its text, for declarations and IR alike.

#ifndef OPFX_BRIDGE_ENCODING_H
#define OPFX_BRIDGE_ENCODING_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

enum decoding {
  DECODING_DONE,
  /// The text has U+FFFD in place of what was not valid UTF-16.
  DECODING_DAMAGED,
  /// UTF-32, or wide text with no byte-order mark. There is no text.
  DECODING_REFUSED,
  DECODING_OUT_OF_MEMORY,
};

struct decoded {
  enum decoding outcome;
  /// A part of the bytes or of `memory`, with no byte-order mark at its start.
  MlirStringRef text;
  /// Null, or from `allocate` and the caller's to free.
  void *memory;
  /// If refused, iconv's name for the encoding.
  const char *encoding;
  /// If damaged, the offset in the bytes of the first damage.
  size_t damage;
};

/// Converts UTF-16 with a byte-order mark to UTF-8. Narrow text and bytecode
/// stay as they are.
struct decoded bridge_decode(MlirStringRef bytes, void *(*allocate)(size_t));

/// Emits why the outcome for the file called `name` is not DECODING_DONE.
void bridge_emit_decoding_error(MlirContext context, MlirStringRef name,
                                const struct decoded *decoded);

MlirStringRef bridge_skip_byte_order_marks(MlirStringRef utf8);

#ifdef __cplusplus
}
#endif

#endif
