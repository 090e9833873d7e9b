#include "interfaces/list.h"

_Static_assert((int)SLOT_COUNT <= (int)MOST_SLOTS, "an entry needs more slots");

const struct descriptor *const descriptors[SLOT_COUNT] = {
#define X(NAME, name) [SLOT_##NAME] = &name##_interface,
    EACH_INTERFACE(X)
#undef X
};

OpfxInterface opfxInterfaceGetBuiltin(intptr_t pos) {
  for (size_t slot = 0; slot < SLOT_COUNT; slot++)
    if (!descriptors[slot]->interface.is_private && !pos--)
      return (OpfxInterface){&descriptors[slot]->interface};
  return (OpfxInterface){NULL};
}

const OpfxLayout *opfxInterfaceGetLayout(OpfxInterface iface) {
  const struct descriptor *descriptor = descriptor_of(iface.ptr);
  return descriptor && !descriptor->ask ? &descriptor->layout : NULL;
}
