// The process's named resources. One resource has one handle, so handles
// compare by pointer, those of MLIR's own resources included.

#ifndef OPFX_REGISTRY_RESOURCE_H
#define OPFX_REGISTRY_RESOURCE_H

#include "mlir-c/Opfx/Resource.h"
#include "support/text.h"

/// Whether a user named it, rather than MLIR.
bool resource_is_named(MlirSideEffectResource resource);

/// Whether it is the state `opfx.hints`, or within it.
bool resource_is_hint(MlirSideEffectResource resource);

/// Whether one is the other or an ancestor of it. Takes no lock.
bool resources_related(MlirSideEffectResource a, MlirSideEffectResource b);

struct resource_definition {
  MlirStringRef name;
  /// Empty for none; otherwise defined before, in the process or in the list.
  MlirStringRef parent;
  bool addressable;
  /// Set by resources_define.
  MlirSideEffectResource handle;
};

/// Whether the name is free or defined in the same way. If not, adds the reason
/// to `why`.
bool resource_check(const struct resource_definition *definition,
                    struct text *why);

/// Defines all of them, or adds the reason to `why` and defines none.
bool resources_define(struct resource_definition *definitions, size_t count,
                      struct text *why);

#endif
