// The interfaces that this process has defined, by name.

#include "providers/dynamic/definition.h"

#include <stdatomic.h>

/// A list that only grows, at its head.
static const struct defined_interface *_Atomic newest;

static const struct defined_interface *
find(const struct defined_interface *list, MlirStringRef name) {
  while (list && !str_equal(list->interface.name, name))
    list = list->next;
  return list;
}

/// Takes over `fresh`, and returns the definition that holds for its name.
static const struct defined_interface *publish(struct defined_interface *fresh,
                                               struct text *why) {
  const struct defined_interface *head = newest, *old;
  while (!(old = find(head, fresh->interface.name))) {
    fresh->next = head;
    if (atomic_compare_exchange_weak(&newest, &head, fresh))
      return fresh;
  }
  bool matches = definition_matches(old, fresh, why);
  definition_destroy(fresh);
  return matches ? old : NULL;
}

OpfxInterface opfxInterfaceDefine(MlirStringRef name, intptr_t numMethods,
                                  const OpfxMethodSignature *methods,
                                  MlirStringCallback onError, void *userData) {
  struct text why = {0};
  text_printf(&why, "cannot define the interface '%.*s': ", STR_ARG(name));
  struct defined_interface *fresh =
      definition_create(name, numMethods, methods, &why);
  const struct defined_interface *definition =
      fresh ? publish(fresh, &why) : NULL;
  if (!definition && onError)
    onError(text_get(&why), userData);
  text_free(&why);
  return (OpfxInterface){definition};
}

OpfxInterface opfxInterfaceLookup(MlirStringRef name) {
  return (OpfxInterface){name.data ? find(newest, name) : NULL};
}

intptr_t opfxInterfaceGetNumMethods(OpfxInterface iface) {
  const struct defined_interface *definition = definition_of(iface);
  return definition ? (intptr_t)definition->interface.method_count : 0;
}

OpfxMethod opfxInterfaceGetMethod(OpfxInterface iface, intptr_t pos) {
  bool exists = pos >= 0 && pos < opfxInterfaceGetNumMethods(iface);
  return (OpfxMethod){exists ? &definition_of(iface)->methods[pos] : NULL};
}

OpfxMethod opfxInterfaceGetMethodByName(OpfxInterface iface,
                                        MlirStringRef name) {
  const struct defined_interface *definition =
      name.data ? definition_of(iface) : NULL;
  for (size_t i = 0; definition && i < definition->interface.method_count; i++)
    if (str_equal(definition->methods[i].signature.name, name))
      return (OpfxMethod){&definition->methods[i]};
  return (OpfxMethod){NULL};
}

const OpfxMethodSignature *opfxMethodGetSignature(OpfxMethod method) {
  const struct method *found = method.ptr;
  return found ? &found->signature : NULL;
}
