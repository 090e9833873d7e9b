// An interface that was defined at run time. It never changes or goes away.

#ifndef OPFX_PROVIDERS_DYNAMIC_DEFINITION_H
#define OPFX_PROVIDERS_DYNAMIC_DEFINITION_H

#include "providers/dynamic/closure.h"
#include "registry/registry.h"
#include "support/arena.h"

enum { MOST_PARAMETERS = 32 };

/// What an OpfxMethod points to.
struct method {
  const struct interface *interface;
  size_t index;
  /// Points into the definition; its name ends with a zero byte.
  OpfxMethodSignature signature;
  union c_value default_result;
  /// Of `R (MlirOperation, A..., void *)`.
  ffi_cif cif;
  /// Of that type. One returns the default, and the other is the method of
  /// every provider from opfxDynamicAttach.
  OpfxFunction fallback, forwarder;
};

struct defined_interface {
  struct interface interface;
  struct method *methods;
  /// The one that was defined before.
  const struct defined_interface *next;
  struct arena arena;
  struct closures closures;
};

/// Null for a null or built-in interface.
static inline const struct defined_interface *
definition_of(OpfxInterface iface) {
  const struct interface *interface = iface.ptr;
  return interface && interface->slot == NO_SLOT ? iface.ptr : NULL;
}

/// Checks and copies what opfxInterfaceDefine was given. Null, with the reason
/// added to `why`, if it is no interface or memory ran out.
struct defined_interface *definition_create(MlirStringRef name, intptr_t count,
                                            const OpfxMethodSignature *methods,
                                            struct text *why);

void definition_destroy(struct defined_interface *definition);

/// The closure_body of a forwarder, whose data is its method.
void dynamic_forward(ffi_cif *cif, void *result, void **arguments, void *data);

/// Whether the two have the same methods. If not, adds the first difference to
/// `why`.
bool definition_matches(const struct defined_interface *old,
                        const struct defined_interface *fresh,
                        struct text *why);

#endif
