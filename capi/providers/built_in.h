// The descriptions that are compiled into the library: those of MLIR's own
// dialects, which always apply, and bundled ones, which are loaded by name.

#ifndef OPFX_PROVIDERS_BUILT_IN_H
#define OPFX_PROVIDERS_BUILT_IN_H

#include "interfaces/list.h"

struct embedded_text {
  /// Of its file in dialects/, without the ending.
  const char *name;
  const char *text;
  size_t length;
};

enum { MOST_UPSTREAM_TEXTS = 128 };

/// Each ends with a null name. cmake/Embed.cmake writes them.
extern const struct embedded_text upstream_texts[], bundled_texts[];
extern const size_t upstream_text_count;

#endif
