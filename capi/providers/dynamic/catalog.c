// The interfaces that this process has defined, by name.

#include "providers/dynamic/definition.h"

#include <stdatomic.h>

/// A list that only grows, at its head.
static const struct definition *_Atomic newest;

static const struct definition *find(const struct definition *list,
                                     MlirStringRef name) {
  while (list && !str_equal(list->interface.name, name))
    list = list->next;
  return list;
}

/// Takes over `fresh`, and returns the definition that holds for its name.
static const struct definition *publish(struct definition *fresh,
                                        struct text *why) {
  const struct definition *head = newest, *old;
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
  struct definition *fresh = definition_create(name, numMethods, methods, &why);
  const struct definition *definition = fresh ? publish(fresh, &why) : NULL;
  if (!definition && onError)
    onError(text_get(&why), userData);
  text_free(&why);
  return (OpfxInterface){definition};
}

OpfxInterface opfxInterfaceLookup(MlirStringRef name) {
  return (OpfxInterface){name.data ? find(newest, name) : NULL};
}

intptr_t opfxInterfaceGetNumMethods(OpfxInterface iface) {
  const struct definition *definition = definition_of(iface);
  return definition ? (intptr_t)definition->interface.method_count : 0;
}

OpfxMethod opfxInterfaceGetMethod(OpfxInterface iface, intptr_t pos) {
  bool exists = pos >= 0 && pos < opfxInterfaceGetNumMethods(iface);
  return (OpfxMethod){exists ? &definition_of(iface)->methods[pos] : NULL};
}

OpfxMethod opfxInterfaceGetMethodByName(OpfxInterface iface,
                                        MlirStringRef name) {
  const struct definition *definition = name.data ? definition_of(iface) : NULL;
  for (size_t i = 0; definition && i < definition->interface.method_count; i++)
    if (str_equal(definition->methods[i].signature.name, name))
      return (OpfxMethod){&definition->methods[i]};
  return (OpfxMethod){NULL};
}

const OpfxMethodSignature *opfxMethodGetSignature(OpfxMethod method) {
  const struct method *found = method.ptr;
  return found ? &found->signature : NULL;
}
