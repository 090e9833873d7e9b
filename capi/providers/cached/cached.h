// A provider that asks another once for each signature, and repeats the answer.

#ifndef OPFX_PROVIDERS_CACHED_H
#define OPFX_PROVIDERS_CACHED_H

#include "registry/registry.h"

/// As registry_apply for one change, with its provider behind a cache. If
/// `deferred`, the change's callbacks are OpfxDeferredCallbacks.
bool cached_apply(MlirContext context, const struct change *change,
                  const OpfxAttachOptions *options, bool deferred);

#endif
