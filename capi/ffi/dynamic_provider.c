// Turns one `invoke` into an ordinary provider, with a closure for each method.

#include "ffi/definition.h"
#include "support/memory.h"

struct stub {
  struct closure closure;
  const struct method *method;
  const OpfxDynamicCallbacks *callbacks;
};

struct dynamic_provider {
  OpfxDynamicCallbacks callbacks;
  size_t count;
  struct stub stubs[];
};

static void forward(ffi_cif *cif, void *result, void **arguments, void *data) {
  (void)cif;
  const struct stub *stub = data;
  const struct method *method = stub->method;
  union c_value value = method->default_result;
  stub->callbacks->invoke(
      *(MlirOperation *)arguments[0], (intptr_t)method->index,
      (const void *const *)arguments + 1, &value, stub->callbacks->userData);
  c_value_return(method->signature.result, value, result);
}

static void release(struct dynamic_provider *provider) {
  for (size_t i = 0; provider && i < provider->count; i++)
    closure_destroy(&provider->stubs[i].closure);
  mem_free(provider);
}

static void construct(void *data) {
  const struct dynamic_provider *provider = data;
  if (provider->callbacks.construct)
    provider->callbacks.construct(provider->callbacks.userData);
}

static void destruct(void *data) {
  struct dynamic_provider *provider = data;
  if (provider->callbacks.destruct)
    provider->callbacks.destruct(provider->callbacks.userData);
  release(provider);
}

static struct dynamic_provider *create(const struct definition *definition,
                                       OpfxDynamicCallbacks callbacks) {
  size_t count = definition->interface.method_count;
  struct dynamic_provider *provider =
      mem_calloc(1, sizeof *provider + count * sizeof(struct stub));
  if (!provider)
    return NULL;
  provider->callbacks = callbacks;
  provider->count = count;
  for (size_t i = 0; i < count; i++) {
    struct stub *stub = &provider->stubs[i];
    stub->method = &definition->methods[i];
    stub->callbacks = &provider->callbacks;
    if (!closure_create(&stub->closure, &stub->method->cif, forward, stub)) {
      release(provider);
      return NULL;
    }
  }
  return provider;
}

/// One field of {construct, destruct, methods..., userData}.
union field {
  void (*hook)(void *);
  OpfxFunction method;
  void *data;
};

/// The struct that opfxAttach takes. Null if memory ran out.
static union field *lay_out(struct dynamic_provider *provider) {
  union field *fields = mem_calloc(provider->count + 3, sizeof *fields);
  if (!fields)
    return NULL;
  fields[0].hook = construct;
  fields[1].hook = destruct;
  for (size_t i = 0; i < provider->count; i++)
    fields[i + 2].method = provider->stubs[i].closure.function;
  fields[provider->count + 2].data = provider;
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
  const struct definition *definition = definition_of(iface);
  if (!definition)
    return refuse(context, opName,
                  "the interface is not from opfxInterfaceDefine");
  if (!callbacks.invoke)
    return refuse(context, opName, "`invoke` is null");
  struct dynamic_provider *provider = create(definition, callbacks);
  union field *fields = provider ? lay_out(provider) : NULL;
  MlirLogicalResult result =
      fields ? opfxAttach(context, opName, iface, fields, options)
             : refuse(context, opName, "out of memory");
  mem_free(fields);
  if (mlirLogicalResultIsFailure(result))
    release(provider);
  return result;
}
