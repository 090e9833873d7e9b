// The public ways to attach and detach.

#include "mlir-c/Opfx/Deferred.h"
#include "registry/cached.h"
#include "registry/native.h"
#include "registry/registry.h"

/// Fills `options` from a caller's struct, which may be older or newer.
static bool read_options(MlirContext context, const OpfxAttachOptions *given,
                         OpfxAttachOptions *options) {
  *options = (OpfxAttachOptions){.size = sizeof *options};
  if (!given)
    return true;
  enum { LARGEST = 4096 };
  if (given->size <= offsetof(OpfxAttachOptions, overrideNative) ||
      given->size > LARGEST) {
    emit_error(mlirLocationUnknownGet(context),
               "OpfxAttachOptions.size is %zu; set it to "
               "sizeof(OpfxAttachOptions)",
               given->size);
    return false;
  }
  for (size_t i = sizeof *options; i < given->size; i++)
    if (((const char *)given)[i]) {
      emit_error(mlirLocationUnknownGet(context),
                 "OpfxAttachOptions sets a field that needs a newer opfx");
      return false;
    }
  memcpy(options, given,
         given->size < sizeof *options ? given->size : sizeof *options);
  return true;
}

static bool has_cache_settings(const OpfxAttachOptions *options) {
  return options->keyAttributes || options->numKeyAttributes ||
         options->cacheLimit || options->timeoutSeconds != 0 ||
         options->isInterrupted;
}

static MlirLogicalResult attach(MlirContext context, MlirStringRef opName,
                                OpfxInterface iface, const void *provider,
                                const OpfxAttachOptions *options,
                                bool deferred) {
  OpfxAttachOptions all;
  if (!registry_may_change(context) || !read_options(context, options, &all))
    return mlirLogicalResultFailure();
  if (!iface.ptr || !provider) {
    emit_error(mlirLocationUnknownGet(context),
               "cannot attach to '%.*s': the %s is null", STR_ARG(opName),
               iface.ptr ? "provider" : "interface");
    return mlirLogicalResultFailure();
  }
  struct change change = {.op_name = opName,
                          .interface = iface.ptr,
                          .callbacks = provider,
                          .source = all.source,
                          .override_native = all.overrideNative};
  if (all.cache || deferred)
    return result_of(cached_apply(context, &change, &all, deferred));
  if (has_cache_settings(&all)) {
    emit_error(mlirLocationUnknownGet(context),
               "cannot attach to '%.*s': the options have settings for a "
               "cache, but `cache` is false",
               STR_ARG(opName));
    return mlirLogicalResultFailure();
  }
  return result_of(registry_apply(context, &change, 1));
}

MlirLogicalResult opfxAttach(MlirContext context, MlirStringRef opName,
                             OpfxInterface iface, const void *provider,
                             const OpfxAttachOptions *options) {
  return attach(context, opName, iface, provider, options, false);
}

MlirLogicalResult opfxDeferredAttach(MlirContext context, MlirStringRef opName,
                                     OpfxInterface iface,
                                     OpfxDeferredCallbacks callbacks,
                                     const OpfxAttachOptions *options) {
  return attach(context, opName, iface, &callbacks, options, true);
}

MlirLogicalResult
opfxMemoryEffectsAttach(MlirContext context, MlirStringRef opName,
                        MlirMemoryEffectsOpInterfaceCallbacks callbacks,
                        const OpfxAttachOptions *options) {
  return opfxAttach(context, opName, opfxMemoryEffectsInterfaceGet(),
                    &callbacks, options);
}

MlirLogicalResult opfxSpeculatabilityAttach(
    MlirContext context, MlirStringRef opName,
    MlirConditionallySpeculatableOpInterfaceCallbacks callbacks,
    const OpfxAttachOptions *options) {
  return opfxAttach(context, opName, opfxSpeculatabilityInterfaceGet(),
                    &callbacks, options);
}

MlirLogicalResult opfxAccessAttach(MlirContext context, MlirStringRef opName,
                                   OpfxAccessCallbacks callbacks,
                                   const OpfxAttachOptions *options) {
  return opfxAttach(context, opName, opfxAccessInterfaceGet(), &callbacks,
                    options);
}

MlirLogicalResult opfxAliasingAttach(MlirContext context, MlirStringRef opName,
                                     OpfxAliasingCallbacks callbacks,
                                     const OpfxAttachOptions *options) {
  return opfxAttach(context, opName, opfxAliasingInterfaceGet(), &callbacks,
                    options);
}

MlirLogicalResult opfxSyncAttach(MlirContext context, MlirStringRef opName,
                                 OpfxSyncCallbacks callbacks,
                                 const OpfxAttachOptions *options) {
  return opfxAttach(context, opName, opfxSyncInterfaceGet(), &callbacks,
                    options);
}

/// A caller that gets no result cannot know that it must clean up.
static void discard_if_refused(MlirLogicalResult result,
                               void (*construct)(void *),
                               void (*destruct)(void *), void *user_data) {
  if (mlirLogicalResultIsSuccess(result))
    return;
  if (construct)
    construct(user_data);
  if (destruct)
    destruct(user_data);
}

void mlirMemoryEffectsOpInterfaceAttachFallbackModel(
    MlirContext context, MlirStringRef opName,
    MlirMemoryEffectsOpInterfaceCallbacks callbacks) {
  discard_if_refused(opfxMemoryEffectsAttach(context, opName, callbacks, NULL),
                     callbacks.construct, callbacks.destruct,
                     callbacks.userData);
}

void mlirConditionallySpeculatableOpInterfaceAttachFallbackModel(
    MlirContext context, MlirStringRef opName,
    MlirConditionallySpeculatableOpInterfaceCallbacks callbacks) {
  discard_if_refused(
      opfxSpeculatabilityAttach(context, opName, callbacks, NULL),
      callbacks.construct, callbacks.destruct, callbacks.userData);
}

MlirLogicalResult opfxDetach(MlirContext context, MlirStringRef opName,
                             OpfxInterface iface) {
  if (!registry_may_change(context))
    return mlirLogicalResultFailure();
  if (!iface.ptr ||
      !entry_provider(registry_find(context, opName), iface.ptr)) {
    MlirStringRef name = opfxInterfaceGetName(iface);
    emit_error(mlirLocationUnknownGet(context),
               "no %.*s provider is attached to '%.*s'", STR_ARG(name),
               STR_ARG(opName));
    return mlirLogicalResultFailure();
  }
  struct change change = {.op_name = opName, .interface = iface.ptr};
  return result_of(registry_apply(context, &change, 1));
}

MlirLogicalResult opfxTraitsSet(MlirContext context, MlirStringRef opName,
                                uint32_t traits) {
  struct change change = {.op_name = opName, .traits = traits};
  return result_of(registry_apply(context, &change, 1));
}
