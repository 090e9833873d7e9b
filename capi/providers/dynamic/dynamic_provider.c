// Turns one `invoke` into an ordinary provider, whose `userData` is a copy of
// the OpfxDynamicCallbacks.

#include "providers/dynamic/definition.h"
#include "support/memory.h"

void dynamic_forward(ffi_cif *cif, void *result, void **arguments, void *data) {
  const struct method *method = data;
  const OpfxDynamicCallbacks *callbacks = *(void **)arguments[cif->nargs - 1];
  union c_value value = method->default_result;
  callbacks->invoke(*(MlirOperation *)arguments[0], (intptr_t)method->index,
                    (const void *const *)arguments + 1, &value,
                    callbacks->userData);
  c_value_return(method->signature.result, value, result);
}

static void construct(void *data) {
  const OpfxDynamicCallbacks *callbacks = data;
  if (callbacks->construct)
    callbacks->construct(callbacks->userData);
}

static void destruct(void *data) {
  const OpfxDynamicCallbacks *callbacks = data;
  if (callbacks->destruct)
    callbacks->destruct(callbacks->userData);
  mem_free(data);
}

/// One field of {construct, destruct, methods..., userData}.
union field {
  void (*hook)(void *);
  OpfxFunction method;
  void *data;
};

/// The struct that opfxAttach takes. Null if memory ran out.
static union field *lay_out(const struct defined_interface *definition,
                            void *data) {
  size_t count = definition->interface.method_count;
  union field *fields = mem_calloc(count + 3, sizeof *fields);
  if (!fields)
    return NULL;
  fields[0].hook = construct;
  fields[1].hook = destruct;
  for (size_t i = 0; i < count; i++)
    fields[i + 2].method = definition->methods[i].forwarder;
  fields[count + 2].data = data;
  return fields;
}

static MlirLogicalResult refuse(MlirContext context, MlirStringRef op_name,
                                const char *why) {
  emit_error(mlirLocationUnknownGet(context), "cannot attach to '%.*s': %s",
             STR_ARG(op_name), why);
  return mlirLogicalResultFailure();
}

MlirLogicalResult opfxDynamicAttach(MlirContext context, MlirStringRef opName,
                                    OpfxInterface iface,
                                    OpfxDynamicCallbacks callbacks,
                                    const OpfxAttachOptions *options) {
  if (!registry_may_change(context))
    return mlirLogicalResultFailure();
  const struct defined_interface *definition = definition_of(iface);
  if (!definition)
    return refuse(context, opName,
                  "the interface is not from opfxInterfaceDefine");
  if (!callbacks.invoke)
    return refuse(context, opName, "`invoke` is null");
  OpfxDynamicCallbacks *copy = mem_alloc(sizeof *copy);
  if (copy)
    *copy = callbacks;
  union field *fields = copy ? lay_out(definition, copy) : NULL;
  MlirLogicalResult result =
      fields ? opfxAttach(context, opName, iface, fields, options)
             : refuse(context, opName, "out of memory");
  mem_free(fields);
  if (mlirLogicalResultIsFailure(result))
    mem_free(copy);
  return result;
}
